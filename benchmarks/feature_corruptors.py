"""The feature corruptors against plain NumPy and pyampute, and on frames."""

import logging
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from pyampute.ampute import MultivariateAmputation

from benchmarks._harness import Ratio, peak_bytes, race, versus
from sklearn_synth import MARMasker, MCARMasker

RATE = 0.1


def run(n_rows: int = 1_000_000) -> Iterator[Ratio]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 20))
    yield from _against_numpy(X)
    yield _against_pyampute(X[: n_rows // 10])
    yield from _frames(X)
    yield from _frames(rng.normal(size=(n_rows // 500, 5000)))


def _mask(X: object) -> object:
    return MCARMasker(RATE, random_state=0).fit_transform(X)


def _size(X: np.ndarray) -> str:
    return f"{X.shape[0]:,} x {X.shape[1]:,}"


def _against_numpy(X: np.ndarray) -> Iterator[Ratio]:
    def plain() -> np.ndarray:
        masked = X.copy()
        masked[np.random.default_rng(0).random(X.shape) < RATE] = np.nan
        return masked

    ours, theirs = race(partial(_mask, X), plain)
    name = f"MCARMasker, {_size(X)}"
    yield Ratio(
        f"{name}: speed over plain NumPy",
        theirs / ours,
        at_least=1,
        detail=versus(ours, theirs),
    )
    peak = peak_bytes(partial(_mask, X))
    yield Ratio(f"{name}: peak memory over its output", peak / X.nbytes, at_most=1.5)


def _against_pyampute(X: np.ndarray) -> Ratio:
    # pyampute's share is one of rows, each of which loses all of a pattern's columns.
    pattern = {"incomplete_vars": list(range(1, X.shape[1])), "mechanism": "MAR"}

    def ampute() -> np.ndarray:
        amputer = MultivariateAmputation(prop=RATE, patterns=[dict(pattern)], seed=0)
        return amputer.fit_transform(X)

    logging.disable(logging.WARNING)
    with warnings.catch_warnings(action="ignore"):
        ours, theirs = race(
            lambda: MARMasker(RATE, random_state=0).fit_transform(X), ampute
        )
    logging.disable(logging.NOTSET)
    return Ratio(
        f"MARMasker, {_size(X)}: speed over pyampute",
        theirs / ours,
        at_least=5,
        detail=versus(ours, theirs),
    )


def _frames(X: np.ndarray) -> Iterator[Ratio]:
    columns = {f"x{j}": column.copy() for j, column in enumerate(X.T)}
    for library in pd, pl:
        frame = library.DataFrame(columns)
        on_frame, on_array = race(partial(_mask, frame), partial(_mask, X))
        yield Ratio(
            f"MCARMasker, {_size(X)}: time on {library.__name__} over the array",
            on_frame / on_array,
            at_most=1.5,
            detail=versus(on_frame, on_array),
        )

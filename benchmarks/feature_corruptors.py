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
from sklearn_synth import (
    CovariateShift,
    FunctionCorruptor,
    GaussianNoise,
    LabelFlipper,
    LabelShift,
    MARMasker,
    MCARMasker,
    RandomRotation,
    TypoInjector,
    UnitError,
)
from sklearn_synth.corruption._chains import apply_to_all

RATE = 0.1


def run(n_rows: int = 1_000_000) -> Iterator[Ratio]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 20))
    for n_columns in 5, 15, 50:
        yield _against_numpy(rng.normal(size=(n_rows, n_columns)))
    peak = peak_bytes(partial(_mask, X)) / X.nbytes
    yield Ratio(
        f"MCARMasker, {_size(X)}: peak memory over its output", peak, at_most=1.5
    )
    yield _against_pyampute(X[: n_rows // 10])
    yield from _frames(X)
    yield from _frames(rng.normal(size=(n_rows // 500, 5000)))
    yield from _beside_the_masker(X[:, :10])


def _mask(X: object) -> object:
    return MCARMasker(RATE, random_state=0).fit_transform(X)


def _size(X: np.ndarray) -> str:
    return f"{X.shape[0]:,} x {X.shape[1]:,}"


def _against_numpy(X: np.ndarray) -> Ratio:
    def plain() -> np.ndarray:
        masked = X.copy()
        masked[np.random.default_rng(0).random(X.shape) < RATE] = np.nan
        return masked

    ours, theirs = race(partial(_mask, X), plain)
    return Ratio(
        f"MCARMasker, {_size(X)}: speed over plain NumPy",
        theirs / ours,
        at_least=1,
        detail=versus(ours, theirs),
    )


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


def _beside_the_masker(X: np.ndarray) -> Iterator[Ratio]:
    """Time other corruptors on a frame of numbers and one column of text."""
    y = (X[:, 0] > 0).astype(int)
    frame = pd.DataFrame(X).add_prefix("x").assign(city=np.take(["Oslo", "Lima"], y))
    corruptors = {
        "MCARMasker with a sentinel": MCARMasker(RATE, missing_value=-999),
        "GaussianNoise, plausible": GaussianNoise(plausible=True),
        "UnitError": UnitError(RATE, factor=1000),
        "TypoInjector": TypoInjector(RATE),
        "FunctionCorruptor": FunctionCorruptor(
            lambda v, rng: -v, RATE, columns=slice(-1)
        ),
        "RandomRotation": RandomRotation(),
        "CovariateShift": CovariateShift(),
        "LabelShift": LabelShift([0.8, 0.2]),
        "LabelFlipper, instance": LabelFlipper(RATE, mechanism="instance"),
    }
    jobs = [partial(apply_to_all, c, frame, y) for c in corruptors.values()]
    masker, *others = race(partial(_mask, frame), *jobs, repeats=3)
    for name, time in zip(corruptors, others, strict=True):
        yield Ratio(
            f"{name}, {_size(frame)} in pandas: time over MCARMasker",
            time / masker,
            detail=versus(time, masker),
        )

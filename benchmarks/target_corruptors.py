"""The corruptors of the target: against cleanlab, across containers, and at scale."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from cleanlab.benchmarking.noise_generation import generate_noisy_labels

from benchmarks._harness import Ratio, race, versus
from sklearn_synth import LabelFlipper, ResponseContaminator

N_SAMPLES = 1_000_000
RATE = 0.1


def against_cleanlab(n_classes: int) -> Iterator[Ratio]:
    y = np.random.default_rng(0).integers(n_classes, size=N_SAMPLES)
    X = np.empty((N_SAMPLES, 1))
    # Symmetric, so it is also in cleanlab's layout, where columns are the true classes.
    matrix = np.full((n_classes, n_classes), RATE / (n_classes - 1))
    np.fill_diagonal(matrix, 1 - RATE)
    by_rate, by_matrix, theirs = race(
        lambda: LabelFlipper(RATE, random_state=0).fit_resample(X, y),
        lambda: LabelFlipper(transition_matrix=matrix).fit_resample(X, y),
        lambda: generate_noisy_labels(y, matrix),
    )
    for given, ours in [("a rate", by_rate), ("a matrix", by_matrix)]:
        yield Ratio(
            f"LabelFlipper with {given}, {n_classes} classes: speed-up on cleanlab",
            theirs / ours,
            at_least=2,
            detail=versus(ours, theirs),
        )


def series_against_array() -> Iterator[Ratio]:
    rng = np.random.default_rng(0)
    X = np.empty((N_SAMPLES, 1))
    for corruptor, y in [
        (LabelFlipper(), rng.integers(3, size=N_SAMPLES)),
        (ResponseContaminator(), rng.normal(size=N_SAMPLES)),
    ]:
        targets = y, pd.Series(y), pl.Series(y)
        array, *series = race(*(partial(corruptor.fit_resample, X, t) for t in targets))
        for library, time in zip(["pandas", "polars"], series, strict=True):
            yield Ratio(
                f"{corruptor!r}: time of a {library} Series over an array",
                time / array,
                at_most=1.5,
                detail=versus(time, array),
            )


def growth() -> Iterator[Ratio]:
    """Linear growth gives 10, and quadratic growth 100."""
    X = np.random.default_rng(0).normal(size=(N_SAMPLES, 10))
    y = (X[:, 0] > 0).astype(np.int64)
    tenth = slice(N_SAMPLES // 10)
    for corruptor in (
        LabelFlipper(mechanism="boundary"),
        ResponseContaminator(mechanism="leverage"),
    ):
        large, small = race(
            partial(corruptor.fit_resample, X, y),
            partial(corruptor.fit_resample, X[tenth], y[tenth]),
            repeats=1,
        )
        yield Ratio(
            f"{corruptor!r}: time at ten times the rows",
            large / small,
            detail=versus(large, small),
        )


def run() -> Iterator[Ratio]:
    for n_classes in (2, 10):
        yield from against_cleanlab(n_classes)
    yield from series_against_array()
    yield from growth()

"""How every public operation grows with its input, and what each interface costs.

Growth is the time for ten times the rows, or columns, so 10 is linear. Memory is the
peak that tracemalloc sees, which leaves out the buffers of torch and polars.
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV

import sklearn_synth as synth
from benchmarks._harness import Ratio, peak_bytes, race, seconds, versus
from benchmarks._operations import Job, Operation, operations

ROWS = 100, 100_000, 1_000_000
WIDE_ROWS, COLUMNS = 1000, (500, 5000)


@cache
def data(n_rows: int, n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Skewed columns with ties, and three classes that depend on the first."""
    rng = np.random.default_rng(7)
    X = rng.gamma(2, 0.3, size=(n_rows, n_columns)).round(3)
    return X, np.digitize(X[:, 0] + rng.normal(0, 0.2, n_rows), [0.3, 0.7])


def best(job: Job) -> float:
    """Return the least time of as many calls as fit in a moment, and at least two."""
    times = [seconds(job), seconds(job)]
    while sum(times) < 0.2 and len(times) < 9:
        times.append(seconds(job))
    return min(times)


def ms(time: float) -> str:
    return f"{time * 1e3:,.1f} ms"


def growth(operation: Operation, axis: str, shapes: list[tuple[int, int]]) -> Ratio:
    times, peaks = [], []
    for shape in shapes:
        job = operation.prepare(*data(*shape))
        times.append(best(job))
        peaks.append(peak_bytes(job))
    timings = ", ".join(map(ms, times))
    memory = f"{peaks[-1] / 2**20:,.0f} MiB, {peaks[-1] / peaks[-2]:.1f} times as much"
    name = f"{operation.name}: ten times the {axis}"
    return Ratio(name, times[-1] / times[-2], detail=f"{timings}; {memory}")


def as_steps(estimator: Any, X: Any, y: Any) -> dict[str, Job]:
    last = [] if hasattr(estimator, "predict") else [DummyRegressor()]
    pipeline = synth.make_pipeline(clone(estimator), *last)
    # One split that trains on every row, so that the work is that of one fit.
    cv = [(np.arange(len(y)), np.arange(3))]
    search = GridSearchCV(pipeline, {}, cv=cv, refit=False, error_score="raise")
    return {
        "Pipeline": partial(pipeline.fit, X, y),
        "search": partial(search.fit, X, y),
    }


def interfaces(operation: Operation, shape: tuple[int, int]) -> Ratio:
    X, y = data(*shape)
    jobs = {
        "array": operation.prepare(X, y),
        "pandas": operation.prepare(pd.DataFrame(X), pd.Series(y)),
        "polars": operation.prepare(pl.DataFrame(X, orient="row"), pl.Series(y)),
    }
    if operation.estimator is not None:
        jobs |= as_steps(operation.estimator, X, y)
    times = {interface: best(job) for interface, job in jobs.items()}
    detail = ", ".join(f"{interface} {ms(time)}" for interface, time in times.items())
    name = f"{operation.name}: slowest interface, {shape[0]:,} x {shape[1]:,}"
    return Ratio(name, max(times.values()) / times["array"], detail=detail)


def measure(operation: Operation) -> Iterator[Ratio]:
    tall = [(n_rows, operation.n_features) for n_rows in ROWS]
    wide = [(WIDE_ROWS, n_columns) for n_columns in COLUMNS]
    yield growth(operation, "rows", tall)
    shapes = [tall[0], tall[-1]]
    if operation.any_width:
        yield growth(operation, "columns", wide)
        shapes.append(wide[-1])
    if operation.takes_data:
        yield from (interfaces(operation, shape) for shape in shapes)


def fixed_costs() -> Iterator[Ratio]:
    def python(code: str) -> Job:
        return partial(subprocess.run, [sys.executable, "-c", code], check=True)

    names = "make_spirals, LabelFlipper, MCARMasker, make_pipeline"
    theirs, bare, core = race(
        python("import sklearn.datasets, sklearn.pipeline"),
        python("import sklearn_synth"),
        python(f"from sklearn_synth import {names}"),
    )
    name = "import sklearn_synth / sklearn.datasets and sklearn.pipeline"
    yield Ratio(name, bare / theirs, at_most=1.15, detail=versus(bare, theirs))
    yield Ratio(f"the same, with {names}", core / theirs, detail=versus(core, theirs))

    def bayes_error() -> float:
        return synth.make_spirals(return_truth=True)[2].bayes_error_

    yield Ratio("bayes_error_ of the spirals, seconds", best(bayes_error))
    calibration = partial(synth.calibrate_noise, synth.make_spirals, 0.1)
    yield Ratio("calibrate_noise for the spirals, seconds", best(calibration))


def run() -> Iterator[Ratio]:
    yield from fixed_costs()
    with (
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        for operation in operations(Path(folder)):
            yield from measure(operation)

"""The generators and their truths, against scikit-learn and against bare draws."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn import datasets
from sklearn.svm import SVC

import sklearn_synth as synth
from benchmarks._harness import Ratio, peak_bytes, race, versus

N_ROWS = 1_000_000
N_IMAGES = 10_000
GRID_SIDE = 300


def run() -> Iterator[Ratio]:
    yield from _rows()
    yield _images()
    yield from _posterior()


def _rows() -> Iterator[Ratio]:
    moons = partial(datasets.make_moons, N_ROWS, noise=0.1, random_state=0)
    for make in (
        synth.make_spirals,
        synth.make_xor,
        synth.make_curve,
        synth.make_time_series,
        synth.make_mixed_table,
    ):
        ours, theirs = race(partial(make, N_ROWS, random_state=0), moons, repeats=9)
        name = f"{make.__name__} / scikit-learn's make_moons, time for {N_ROWS:,} rows"
        yield Ratio(name, ours / theirs, at_most=0.5, detail=versus(ours, theirs))


def _images() -> Ratio:
    ours, theirs = race(
        lambda: synth.make_shapes(N_IMAGES, random_state=0),
        lambda: np.random.default_rng(0).standard_normal(
            (N_IMAGES, 32, 32), dtype=np.float32
        ),
    )
    name = f"make_shapes / its float32 noise, time for {N_IMAGES:,} images"
    return Ratio(name, ours / theirs, at_most=2, detail=versus(ours, theirs))


def _posterior() -> Iterator[Ratio]:
    X, y, truth = synth.make_spirals(600, random_state=0, return_truth=True)
    svc = SVC().fit(X, y)

    def grid(side: int) -> np.ndarray:
        axes = np.linspace(X.min(axis=0), X.max(axis=0), side).T
        return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)

    def working_bytes(points: np.ndarray) -> int:
        result = 8 * len(points) * len(truth.classes_)
        return peak_bytes(lambda: truth.predict_proba(points)) - result

    points = grid(GRID_SIDE)
    ours, theirs = race(
        lambda: truth.predict_proba(points), lambda: svc.predict(points), repeats=3
    )
    name = f"spirals' posterior, speed-up over SVC on a {GRID_SIDE} x {GRID_SIDE} grid"
    yield Ratio(name, theirs / ours, at_least=2, detail=versus(ours, theirs))

    few, many = (
        working_bytes(truth.sample(n, random_state=1)[0])
        for n in (N_ROWS // 10, N_ROWS)
    )
    yield Ratio(
        "spirals' posterior, working memory for ten times the points",
        many / few,
        at_most=1.1,
        detail=f"{many / 2**20:.1f} MiB against {few / 2**20:.1f} MiB",
    )

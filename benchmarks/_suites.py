"""Small problems with a known truth, on which default models are compared.

The networks' search for a penalty was developed on the first suite. Keep the second for
judging, and tune nothing on it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import sklearn_synth as synth

_TEST_ROWS = 10_000


class Sample(NamedTuple):
    """Training rows, fresh clean rows, and the truth's predictions for those."""

    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray
    best: np.ndarray
    best_proba: np.ndarray | None


class Case(NamedTuple):
    """A generator, with a share of flipped training labels and useless columns."""

    generator: Callable[..., Any]
    flips: float = 0.0
    n_noise: int = 0

    def draw(self, seed: int) -> Sample:
        X, y, truth = self.generator(random_state=seed, return_truth=True)
        X_test, y_test = truth.sample(_TEST_ROWS, random_state=seed)
        best = truth.predict(X_test)
        proba = truth.predict_proba(X_test) if hasattr(truth, "predict_proba") else None
        if self.flips:
            X, y = synth.LabelFlipper(self.flips, random_state=seed).fit_resample(X, y)
        rng = np.random.default_rng([seed, 1])
        X, X_test = (
            np.column_stack([part, rng.normal(size=(len(part), self.n_noise))])
            for part in (X, X_test)
        )
        return Sample(X, y, X_test, y_test, best, proba)


def _case(
    name: str, n_rows: int, *, flips: float = 0.0, n_noise: int = 0, **params: Any
) -> Case:
    generator = partial(getattr(synth, f"make_{name}"), n_rows, **params)
    return Case(generator, flips, n_noise)


FIRST = {
    "moons": _case("moons", 300, noise=0.25),
    "moons, 20% flips": _case("moons", 300, noise=0.25, flips=0.2),
    "moons, 10 noise columns": _case("moons", 500, noise=0.2, n_noise=10),
    "xor": _case("xor", 200, noise=0.1),
    "xor, 8 noise columns": _case("xor", 500, noise=0.05, n_noise=8),
    "spirals": _case("spirals", 600),
    "spirals, 30% flips": _case("spirals", 720, noise=0.05, flips=0.3),
    "circles": _case("circles", 100, noise=0.15, factor=0.5),
    "margin": _case("margin", 200, n_features=20, noise=0.5),
    "sine": _case("curve", 100),
    "piecewise": _case("curve", 400, shape="piecewise"),
    "friedman1, 300 rows": _case("friedman1", 300, noise=1),
    "friedman1, 1,000 rows": _case("friedman1", 1000, noise=1),
}

SECOND = {
    "mixture, 15% flips": _case("gaussian_mixture", 300, flips=0.15),
    "five blobs": _case("blobs", 250, n_features=6, centers=5, cluster_std=5.0),
    "circles, 5 noise columns": _case(
        "circles", 400, noise=0.12, factor=0.6, n_noise=5
    ),
    "two spirals, 10% flips": _case("spirals", 400, n_classes=2, noise=0.06, flips=0.1),
    "uneven moons": _case("moons", [360, 40], noise=0.3),
    "make_classification": _case("classification", 600, n_features=15, n_informative=5),
    "linear table": _case("tabular", 300, signal="linear", correlation=0.5),
    "additive table": _case("tabular", 800, signal="additive", bayes_error=0.1),
    "table of trees": _case("tabular", 800, signal="trees", bayes_error=0.1),
    "interactions": _case(
        "tabular", 600, signal="interactions", task="regression", noise=0.5
    ),
    "make_regression": _case("regression", 150, n_features=30, noise=50),
    "heteroscedastic quadratic": _case(
        "curve", 150, shape="quadratic", heteroscedastic=True
    ),
    "friedman2": _case("friedman2", 200, noise=125),
    "friedman3": _case("friedman3", 400, noise=0.1),
}

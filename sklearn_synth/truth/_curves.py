"""Regression on independent rows: curves of one feature, and Friedman's surface."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sklearn_synth._shares import check_numbers
from sklearn_synth.truth._arrays import blocks, unit_circle
from sklearn_synth.truth._regression import RegressionTruth

CURVES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "linear": lambda x: 1 + 2 * x,
    "quadratic": lambda x: 0.6 * x**2 - 1,
    "sine": lambda x: unit_circle(x / np.pi).imag + 0.4 * x,
    "piecewise": lambda x: np.maximum(-0.5 * x, 1.5 * x),
}


@dataclass(eq=False, repr=False)
class CurveTruth(RegressionTruth):
    """A function of one feature that is uniform on [-3, 3]."""

    shape: str | Callable[[np.ndarray], np.ndarray]
    noise: float
    heteroscedastic: bool = False
    as_frame: bool = False

    @property
    def n_features_in_(self) -> int:
        return 1

    @property
    def bayes_error_(self) -> float:
        # The mean of (1 + |x|)^2 on [-3, 3] is 7.
        return super().bayes_error_ * (7 if self.heteroscedastic else 1)

    def _feature_names(self) -> list[str]:
        return ["x"]

    def _mean(self, X: np.ndarray) -> np.ndarray:
        if not isinstance(self.shape, str):
            return _call(self.shape, X[:, 0])
        mean = np.empty(len(X))
        for rows in blocks(len(X), 4):
            mean[rows] = CURVES[self.shape](X[rows, 0])
        return mean

    def _std(self, X: np.ndarray) -> np.ndarray | float:
        return self.noise * (1 + abs(X[:, 0])) if self.heteroscedastic else self.noise

    def _draw(self, n_samples: Any, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
        return self._add_noise(rng.uniform(-3, 3, (int(n_samples), 1)), rng)


@dataclass(eq=False, repr=False)
class Friedman1Truth(RegressionTruth):
    """Friedman's first function: five features matter, and the others do not."""

    n_features: int
    noise: float
    as_frame: bool = False

    @property
    def n_features_in_(self) -> int:
        return self.n_features

    def _mean(self, X: np.ndarray) -> np.ndarray:
        x0, x1, x2, x3, x4 = X.T[:5]
        return 10 * np.sin(np.pi * x0 * x1) + 20 * (x2 - 0.5) ** 2 + 10 * x3 + 5 * x4

    def _draw(self, n_samples: Any, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
        return self._add_noise(rng.random((int(n_samples), self.n_features)), rng)


def _call(function: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
    # A copy, in case the user's function works in place.
    mean = check_numbers(function(x.copy()), "The result of shape(x)")
    if mean.shape not in (x.shape, ()):
        raise ValueError(
            f"shape(x) must return one value for each x, an array of shape {x.shape}, "
            f"got {mean.shape}."
        )
    return np.full(x.shape, mean)

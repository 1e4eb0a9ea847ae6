"""The XOR problem."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtr

from sklearn_synth.distributions._classes import LEAST_NOISE, Planar

# From this distance or variance on, differences of the normal distribution function
# lose more digits than the asymptotic form does.
_ASYMPTOTIC = 1e7


@dataclass(eq=False)
class XOR(Planar):
    """Class 1 fills the quadrants of a square where the signs agree."""

    noise: float
    priors: tuple[float, ...] | None = None

    n_placing, length = 2, 2.0

    def clean_points(self, y: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        points = 2 * uniform - 1
        np.copysign(points[:, 1], points[:, 0] * (y - 0.5), out=points[:, 1])
        return points

    def log_likelihood(self, X: np.ndarray) -> np.ndarray:
        first, second = self._odds_of_crossing(np.abs(X)).T
        # The label looks right if neither coordinate crossed its axis, or both did.
        odds = np.maximum(first + second, np.finfo(float).tiny) / (1 + first * second)
        sign = np.sign(X[:, 0]) * np.sign(X[:, 1])
        return np.column_stack([sign * np.log(odds), np.zeros(len(X))])

    def _odds_of_crossing(self, distance: np.ndarray) -> np.ndarray:
        """Return the odds that a coordinate began on the other side of zero."""
        noise = max(self.noise, LEAST_NOISE)
        odds = np.exp(-distance / noise / noise)
        near = distance + noise * noise < _ASYMPTOTIC
        low, middle, high = (
            log_ndtr((edge - distance[near]) / noise) for edge in (-1, 0, 1)
        )
        step = middle - high
        odds[near] = np.exp(step) * np.expm1(low - middle) / np.expm1(step)
        return odds

    def bayes_error(self) -> float:
        if np.ptp(self.class_shares()):
            return super().bayes_error()
        if self.noise == 0:
            return 0.0
        z = 1 / self.noise
        crossed = ndtr(-z) - math.expm1(-z * z / 2) / (z * math.sqrt(2 * math.pi))
        return float(2 * crossed * (1 - crossed))

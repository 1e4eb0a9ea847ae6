"""Two classes on either side of an empty band."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtri

from sklearn_synth.truth._conditional import (
    LEAST_NOISE,
    ConditionalTruth,
    bayes_rule,
)
from sklearn_synth.truth._integration import pick


@dataclass(eq=False, repr=False)
class MarginTruth(ConditionalTruth):
    """A standard normal cloud, cut along a hyperplane and pulled apart."""

    normal: np.ndarray
    intercept: float
    margin: float
    noise: float
    priors: tuple[float, ...] | None = None
    as_frame: bool = False

    @property
    def n_features_in_(self) -> int:
        return len(self.normal)

    @property
    def coef_(self) -> np.ndarray:
        """The hyperplane's unit normal, towards class 1, of shape (1, n_features)."""
        return self.normal[None].copy()

    @property
    def intercept_(self) -> np.ndarray:
        """The hyperplane's constant term, of shape (1,)."""
        return np.array([self.intercept])

    def _signed_distance(self, y: np.ndarray, depth: np.ndarray) -> np.ndarray:
        return (2 * y - 1) * (self.margin / 2 + np.abs(depth))

    def _draw_features(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        X = rng.standard_normal((len(y), self.n_features_in_))
        # Two points that face each other across the band admit no wider separator,
        # and no other one as wide.
        edges = [y.argmin(), y.argmax()]
        X[edges] = X[edges[0]]
        height = X @ self.normal
        distance = self._signed_distance(y, height)
        distance[edges] = self._signed_distance(y[edges], np.zeros(2))
        X += np.outer(distance - height - self.intercept, self.normal)
        X += rng.normal(scale=self.noise, size=X.shape)
        return X

    def _log_likelihood(self, X: np.ndarray) -> np.ndarray:
        return self._log_likelihood_across(X @ self.normal + self.intercept)

    def _log_likelihood_across(self, distance: np.ndarray) -> np.ndarray:
        # A half-normal depth plus normal noise is skew-normal.
        noise = max(self.noise, LEAST_NOISE)
        spread = math.hypot(1, noise)
        inwards = distance[:, None] * [-1, 1] / spread
        edge = self.margin / 2 / spread
        return inwards * edge + log_ndtr((inwards - edge) / noise)

    @property
    def _n_latent(self) -> int:
        return 3

    def _latent_posterior(self, unit: np.ndarray) -> np.ndarray:
        y = pick(self.priors_, unit[:, 0])
        distance = self._signed_distance(y, ndtri(unit[:, 1] / 2))
        distance += self.noise * ndtri(unit[:, 2])
        return bayes_rule(self._log_likelihood_across(distance), self.priors_)

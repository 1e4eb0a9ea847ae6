"""Two classes on either side of an empty band."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from sklearn_synth.distributions._classes import LEAST_NOISE, NoisyClasses, bayes_rule
from sklearn_synth.distributions._counts import class_counts, draw_labels, pick
from sklearn_synth.distributions._latent import Latent


@dataclass(eq=False)
class Margin(NoisyClasses):
    """A standard normal cloud, cut along a hyperplane and pulled apart."""

    normal: np.ndarray
    intercept: float
    margin: float
    noise: float
    priors: tuple[float, ...] | None = None

    @property
    def n_features(self) -> int:
        return len(self.normal)

    def _signed_distance(self, y: np.ndarray, depth: np.ndarray) -> np.ndarray:
        return (2 * y - 1) * (self.margin / 2 + np.abs(depth))

    def sample_features(
        self, y: np.ndarray, rng: np.random.Generator, facing: bool = False
    ) -> np.ndarray:
        X = rng.standard_normal((len(y), self.n_features))
        # Two points that face each other across the band admit no wider separator,
        # and no other one as wide.
        edges = [y.argmin(), y.argmax()] if facing else []
        X[edges] = X[edges[:1]]
        height = X @ self.normal
        distance = self._signed_distance(y, height)
        distance[edges] = self._signed_distance(y[edges], np.zeros(len(edges)))
        X += np.outer(distance - height - self.intercept, self.normal)
        X += rng.normal(scale=self.noise, size=X.shape)
        return X

    def generate(
        self, n_samples: Any, rng: np.random.Generator, shuffle: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        y = draw_labels(class_counts(n_samples, self.class_shares()), rng, shuffle)
        return self.sample_features(y, rng, facing=True), y

    def log_likelihood(self, X: np.ndarray) -> np.ndarray:
        return self._log_likelihood_across(X @ self.normal + self.intercept)

    def _log_likelihood_across(self, distance: np.ndarray) -> np.ndarray:
        # A half-normal depth plus normal noise is skew-normal.
        noise = max(self.noise, LEAST_NOISE)
        spread = math.hypot(1, noise)
        inwards = distance[:, None] * [-1, 1] / spread
        edge = self.margin / 2 / spread
        return inwards * edge + log_ndtr((inwards - edge) / noise)

    def latent(self) -> Latent:
        """Cut each half of the cloud into thin slices, and make each a Gaussian."""
        step = min(max(0.5 * self.noise, 0.025), 0.25)
        edges = np.arange(0, 5.5, step)
        shares = 2 * np.diff(ndtr(edges))
        depths = -np.diff(np.exp(-0.5 * edges**2)) * np.sqrt(2 / np.pi) / shares
        points = [
            np.outer(side * (self.margin / 2 + depths) - self.intercept, self.normal)
            for side in (-1, 1)
        ]
        across = max(self.noise**2 + step**2 / 12, (0.55 * step) ** 2)
        covariance = (1 + self.noise**2) * np.eye(self.n_features)
        covariance += (across - 1 - self.noise**2) * np.outer(self.normal, self.normal)
        weights = [prior * shares for prior in self.class_shares()]
        return Latent.of_points(points, weights, covariance)

    @property
    def n_uniform(self) -> int:
        return 3

    def conditional_at(self, unit: np.ndarray) -> np.ndarray:
        y = pick(self.class_shares(), unit[:, 0])
        distance = self._signed_distance(y, ndtri(unit[:, 1] / 2))
        distance += self.noise * ndtri(unit[:, 2])
        return bayes_rule(self._log_likelihood_across(distance), self.class_shares())

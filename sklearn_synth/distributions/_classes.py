"""Distributions that draw the class first: a prior, and a density for each class."""

import copy
import math
from abc import abstractmethod
from typing import Any, Self

import numpy as np
from scipy.special import ndtri, softmax

from sklearn_synth.distributions._arrays import blocks
from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._counts import (
    class_counts,
    draw_labels,
    pick,
    sample_labels,
)
from sklearn_synth.distributions._latent import Latent

# Between these, the square of a distance over a deviation stays finite. The floor
# also turns "no noise" into the limit of vanishing noise.
FARTHEST = 1e100
LEAST_NOISE = 1e-40


class Classes(Distribution):
    """A class, and X given the class. `priors` of None stands for equal ones."""

    priors: tuple[float, ...] | None

    @property
    def classes(self) -> np.ndarray:
        return np.arange(2, dtype=np.int64)

    @property
    def takes_counts(self) -> bool:
        return True

    def class_shares(self) -> np.ndarray:
        if self.priors is None:
            return np.full(len(self.classes), 1 / len(self.classes))
        return np.array(self.priors)

    def log_likelihood(self, X: np.ndarray) -> np.ndarray:
        """Return each class's log density, less any constant for each row.

        Without noise the densities are infinite or zero, and only their ratios exist.
        A subclass writes this, or else `conditional`.
        """
        raise NotImplementedError

    @abstractmethod
    def sample_features(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return one row of X for each position in `classes`."""

    def conditional(self, X: np.ndarray) -> np.ndarray:
        return bayes_rule(self.log_likelihood(within_reach(X)), self.class_shares())

    def sample(
        self, n_samples: Any, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        y = sample_labels(n_samples, self.class_shares(), rng)
        return self.sample_features(y, rng), self.classes.take(y)

    def generate(
        self, n_samples: Any, rng: np.random.Generator, shuffle: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return a generator's rows, which meet the priors to the nearest count."""
        y = draw_labels(class_counts(n_samples, self.class_shares()), rng, shuffle)
        return self.sample_features(y, rng), y


class NoisyClasses(Classes):
    """Clean points, plus Gaussian noise of one deviation in every direction."""

    noise: float

    def blurred(self, std: float) -> Self:
        blurred = copy.copy(self)
        blurred.noise = math.hypot(self.noise, std)
        return blurred


class Planar(NoisyClasses):
    """Clean points in the plane, placed by `n_placing` uniform variables."""

    n_placing = 1

    @property
    @abstractmethod
    def length(self) -> float:
        """How far a clean point can move as one of those goes from 0 to 1."""

    @property
    def n_features(self) -> int:
        return 2

    @abstractmethod
    def clean_points(self, y: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """Map labels and uniform values of shape (n, n_placing) to points."""

    def sample_features(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        X = rng.standard_normal((len(y), 2))
        for rows in blocks(len(y), 4):
            block = X[rows]
            block *= self.noise
            uniform = rng.random((len(block), self.n_placing))
            block += self.clean_points(y[rows], uniform)
        return X

    @property
    def n_uniform(self) -> int:
        return 3 + self.n_placing

    def conditional_at(self, unit: np.ndarray) -> np.ndarray:
        clean = self.clean_points(pick(self.class_shares(), unit[:, 0]), unit[:, 3:])
        return self.conditional(clean + self.noise * ndtri(unit[:, 1:3]))

    def latent(self) -> Latent:
        """Put a Gaussian at each node of a grid that is finer than the noise."""
        is_area = self.n_placing == 2
        spacing, most = (1.3, 50) if is_area else (0.4, 750)
        wanted = self.length / max(spacing * self.noise, LEAST_NOISE) / 2
        n_nodes = 2 * max(math.ceil(min(wanted, most)), 12)
        axes = [(np.arange(n_nodes) + 0.5) / n_nodes] * self.n_placing
        grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, self.n_placing)
        points = [
            np.unique(self.clean_points(np.full(len(grid), k), grid).round(12), axis=0)
            for k in range(len(self.classes))
        ]
        weights = [
            np.full(len(own), share / len(own))
            for own, share in zip(points, self.class_shares(), strict=True)
        ]
        # A node stands for its cell, and must overlap its neighbours.
        step = self.length / n_nodes
        variance = max(self.noise**2 + is_area * step**2 / 12, (0.55 * step) ** 2)
        return Latent.of_points(points, weights, variance * np.eye(2))


def within_reach(X: np.ndarray) -> np.ndarray:
    """Return points as float64, near enough that their squares do not overflow."""
    return np.clip(X.astype(np.float64, copy=False), -FARTHEST, FARTHEST)


def bayes_rule(log_likelihood: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Return the posterior."""
    possible = priors > 0
    log_joint = np.where(possible, log_likelihood, -np.inf)
    # Centre first: beside a huge log density, the priors would be rounded away.
    log_joint -= log_joint.max(axis=1, keepdims=True)
    log_joint += np.log(np.where(possible, priors, 1))
    return softmax(log_joint, axis=1)

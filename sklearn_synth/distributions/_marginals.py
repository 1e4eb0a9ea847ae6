"""Distributions of single columns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from sklearn_synth.distributions._counts import pick


class Marginal(ABC):
    """A column, as a non-decreasing function of a standard normal variable."""

    @abstractmethod
    def from_normal(self, z: np.ndarray) -> np.ndarray:
        """Return the quantiles that have the ranks of z."""

    def sample(self, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        return self.from_normal(rng.standard_normal(n_samples))


@dataclass(frozen=True)
class Normal(Marginal):
    mean: float = 0.0
    std: float = 1.0

    def from_normal(self, z: np.ndarray) -> np.ndarray:
        return z if self == Normal() else self.mean + self.std * z


@dataclass(frozen=True)
class Uniform(Marginal):
    low: float = 0.0
    high: float = 1.0

    def from_normal(self, z: np.ndarray) -> np.ndarray:
        return self.low + (self.high - self.low) * ndtr(z)

    def sample(self, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        return rng.uniform(self.low, self.high, n_samples)


@dataclass(frozen=True, eq=False)
class Discrete(Marginal):
    """Ascending values with their shares. For categories, the values are 0, 1, ..."""

    values: np.ndarray
    shares: np.ndarray

    def from_normal(self, z: np.ndarray) -> np.ndarray:
        return self.values.take(pick(self.shares, np.minimum(ndtr(z), 1 - 1e-15)))

    def sample(self, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        return self.values.take(pick(self.shares, rng.random(n_samples)))

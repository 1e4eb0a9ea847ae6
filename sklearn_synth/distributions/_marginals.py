"""Distributions of single columns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from sklearn_synth.distributions._counts import pick

_STEPS_PER_UNIT = 512
_REACH = 6
#: The normal values at which `Quantiles` are tabulated. One row in 5e8 lies beyond.
KNOTS = np.linspace(-_REACH, _REACH, 2 * _REACH * _STEPS_PER_UNIT + 1)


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
        return z if (self.mean, self.std) == (0, 1) else self.mean + self.std * z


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

    @cached_property
    def _edges(self) -> np.ndarray:
        below = self.shares.cumsum()
        return ndtri(below[:-1] / below[-1])

    def from_normal(self, z: np.ndarray) -> np.ndarray:
        return self.values.take(np.searchsorted(self._edges, z, side="right"))

    def sample(self, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        return self.values.take(pick(self.shares, rng.random(n_samples)))


@dataclass(frozen=True, eq=False)
class Quantiles(Marginal):
    """Any other column: its quantiles at `KNOTS`, joined by straight lines."""

    values: np.ndarray

    @cached_property
    def _rises(self) -> np.ndarray:
        return np.diff(self.values, append=self.values[-1])

    def from_normal(self, z: np.ndarray) -> np.ndarray:
        position = (np.clip(z, -_REACH, _REACH) + _REACH) * _STEPS_PER_UNIT
        knot = position.astype(np.intp)
        return self.values.take(knot) + (position - knot) * self._rises.take(knot)

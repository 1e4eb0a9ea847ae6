"""Classes that lie along arcs: spirals, moons and circles."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import i0e

from sklearn_synth.distributions._arrays import unit_circle
from sklearn_synth.distributions._classes import LEAST_NOISE, Planar
from sklearn_synth.distributions._quadrature import Arcs


class AlongArcs(Planar):
    """One arc per class, covered at a constant rate of turning."""

    @cached_property
    @abstractmethod
    def _arcs(self) -> Arcs:
        """The arcs, in the order of the classes."""

    @property
    def width(self) -> int:
        return len(self.classes) * self._arcs.n_panels

    @property
    def length(self) -> float:
        return float(
            np.hypot(1 - self._arcs.start_radius, 2 * np.pi * self._arcs.turns)
        )

    def clean_points(self, y: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        arcs, progress = self._arcs, uniform[:, 0]
        points = unit_circle(arcs.starts.take(y) + arcs.turns * progress)
        points *= arcs.start_radius + (1 - arcs.start_radius) * progress
        if arcs.centers.any():
            points += arcs.centers.take(y)
        return _as_columns(points)

    def log_likelihood(self, X: np.ndarray) -> np.ndarray:
        likelihood = self._arcs.likelihood(X, self.noise, self.class_shares())
        with np.errstate(divide="ignore"):
            return np.log(likelihood)


@dataclass(eq=False)
class Spirals(AlongArcs):
    """Interleaved Archimedean spirals."""

    n_classes: int
    n_turns: float
    noise: float
    priors: tuple[float, ...] | None = None

    @property
    def classes(self) -> np.ndarray:
        return np.arange(self.n_classes, dtype=np.int64)

    @cached_property
    def _arcs(self) -> Arcs:
        start_radius = 0.15
        return Arcs(
            centers=np.zeros(self.n_classes, dtype=complex),
            starts=self.n_turns * start_radius + self.classes / self.n_classes,
            start_radius=start_radius,
            turns=self.n_turns * (1 - start_radius),
        )


@dataclass(eq=False)
class Moons(AlongArcs):
    """scikit-learn's two half circles, covered uniformly."""

    noise: float
    priors: tuple[float, ...] | None = None

    @cached_property
    def _arcs(self) -> Arcs:
        return Arcs(
            centers=np.array([0, 1 + 0.5j]),
            starts=np.array([0, 0.5]),
            start_radius=1.0,
            turns=0.5,
        )


@dataclass(eq=False)
class Circles(Planar):
    """scikit-learn's two concentric circles, covered uniformly."""

    factor: float
    noise: float
    priors: tuple[float, ...] | None = None

    length = 2 * np.pi

    def clean_points(self, y: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        return _as_columns(unit_circle(uniform[:, 0]) * np.where(y, self.factor, 1.0))

    def log_likelihood(self, X: np.ndarray) -> np.ndarray:
        # The Rice density, without the factors that both circles share.
        precision = (1 / max(self.noise, LEAST_NOISE)) ** 2
        radii = np.array([1.0, self.factor])
        distance = np.hypot(X[:, :1], X[:, 1:])
        gaussian = precision * (radii - 1) * (distance - (radii + 1) / 2)
        return gaussian + np.log(i0e(precision * distance * radii))


def _as_columns(points: np.ndarray) -> np.ndarray:
    return points.view(np.float64).reshape(-1, 2)

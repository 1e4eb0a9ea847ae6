"""Another distribution, whose target was damaged whatever X is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._counts import pick, pick_each, sample_accepted
from sklearn_synth.distributions._responses import Responses


@dataclass(eq=False)
class NoisyTarget(Distribution):
    """The features of `clean`, with a changed p(y | x)."""

    clean: Any

    @property
    def n_features(self) -> int:
        return self.clean.n_features

    @property
    def classes(self) -> Any:
        return self.clean.classes

    @property
    def n_times(self) -> int | None:
        return self.clean.n_times

    @property
    def width(self) -> int:
        return self.clean.width

    @property
    def takes_counts(self) -> bool:
        return self.clean.takes_counts

    def describe(self) -> str:
        return f"{self.clean.describe()} after {type(self).__name__}"

    def support(self) -> np.ndarray:
        return self.clean.support()

    def log_density(self, X: np.ndarray) -> np.ndarray:
        return self.clean.log_density(X)

    def rows_at(self, unit: np.ndarray) -> np.ndarray:
        return self.clean.rows_at(unit)

    def observe(self, clean: Any) -> Any:
        """Return the damaged p(y | x), given the clean one."""
        raise NotImplementedError

    def conditional(self, X: np.ndarray) -> Any:
        return self.observe(self.clean.conditional(X))

    def average(self, function: Callable[[Any], Any]) -> Any:
        return self.clean.average(lambda clean: function(self.observe(clean)))

    def map_features(self, damage: Callable[[Distribution], Any]) -> Distribution:
        # Damage to the features does not look at y, so the order does not matter.
        return replace(self, clean=self.clean.map_features(damage))


@dataclass(eq=False)
class LabelNoise(NoisyTarget):
    """Labels seen through a transition matrix."""

    matrix: np.ndarray

    def observe(self, clean: np.ndarray) -> np.ndarray:
        # Rounding can pass 1, and scikit-learn's metrics refuse that.
        return np.minimum(clean @ self.matrix, 1)

    def class_shares(self) -> np.ndarray:
        return self.clean.class_shares() @ self.matrix

    def sample(
        self, n_samples: Any, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        X, y = self.clean.sample(n_samples, rng)
        chances = self.matrix[np.searchsorted(self.classes, y)]
        return X, self.classes.take(pick_each(chances, rng))


@dataclass(eq=False)
class ClassSelection(NoisyTarget):
    """Rows that are kept with a chance for each class."""

    chances: np.ndarray

    @cached_property
    def _kept(self) -> np.ndarray:
        return self.clean.class_shares() * self.chances

    def observe(self, clean: np.ndarray) -> np.ndarray:
        # Where only dropped classes could occur, no row does.
        kept = np.maximum(clean, 1e-300) * self.chances
        return kept / kept.sum(axis=1, keepdims=True)

    def class_shares(self) -> np.ndarray:
        return self._kept / self._kept.sum()

    def average(self, function: Callable[[Any], Any]) -> Any:
        ratios = self.chances / self._kept.sum()
        return self.clean.average(
            lambda clean: (function(self.observe(clean)).T * (clean @ ratios)).T
        )

    def log_density(self, X: np.ndarray) -> np.ndarray:
        kept = self.clean.evaluate(X, lambda clean: clean @ self.chances)
        return self.clean.log_density(X) + np.log(kept / self._kept.sum() + 1e-300)

    rows_at = Distribution.rows_at

    def sample(
        self, n_samples: Any, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        if np.ndim(n_samples):
            return self.clean.sample(n_samples, rng)

        def propose(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
            X, y = self.clean.sample(n_rows, rng)
            kept = rng.random(len(y)) < self.chances[np.searchsorted(self.classes, y)]
            return X[kept], y[kept]

        return sample_accepted(int(n_samples), propose)


@dataclass(eq=False)
class Contamination(NoisyTarget):
    """Responses to which one of some `shifts`, zero among them, is added."""

    shifts: np.ndarray
    chances: np.ndarray

    def observe(self, clean: Responses) -> Responses:
        parts = [
            part._replace(center=part.center + shift, weights=part.weights * chance)
            for shift, chance in zip(self.shifts, self.chances, strict=True)
            for part in clean.parts
            if chance
        ]
        return Responses(clean.n_rows, parts)

    def bayes_error(self) -> float:
        deviations = self.shifts - self.chances @ self.shifts
        return self.clean.bayes_error() + float(self.chances @ deviations**2)

    def sample(
        self, n_samples: Any, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        X, y = self.clean.sample(n_samples, rng)
        return X, y + self.shifts[pick(self.chances, rng.random(len(y)))]

"""Another distribution, whose labels were changed at random whatever X is."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._counts import pick_each


@dataclass(eq=False)
class LabelNoise(Distribution):
    """Labels seen through a transition matrix."""

    clean: Any
    matrix: np.ndarray

    @property
    def source(self) -> Distribution:
        return getattr(self.clean, "source", self.clean)

    @property
    def n_features(self) -> int:
        return self.clean.n_features

    @property
    def classes(self) -> np.ndarray:
        return self.clean.classes

    @property
    def width(self) -> int:
        return self.clean.width

    def _observe(self, posterior: np.ndarray) -> np.ndarray:
        # Rounding can pass 1, and scikit-learn's metrics refuse that.
        return np.minimum(posterior @ self.matrix, 1)

    def conditional(self, X: np.ndarray) -> np.ndarray:
        return self._observe(self.clean.conditional(X))

    def average(self, function: Any) -> Any:
        return self.clean.average(lambda posterior: function(self._observe(posterior)))

    def sample(
        self, n_samples: Any, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        X, y = self.clean.sample(n_samples, rng)
        chances = self.matrix[np.searchsorted(self.classes, y)]
        return X, self.classes.take(pick_each(chances, rng))

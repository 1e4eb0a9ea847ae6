"""Gaussian clusters in a few columns, among others that add nothing to them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sklearn_synth.distributions._mixture import Mixture


@dataclass(eq=False)
class Clusters(Mixture):
    """A mixture whose `informative` columns hold all that X tells about the class.

    Redundant columns make the covariances singular. Leaving them out gives the exact
    posterior, also for rows that rounding has moved off their subspace.
    """

    informative: np.ndarray = field(kw_only=True)

    @cached_property
    def _core(self) -> Mixture:
        kept = self.informative
        covariances = self.covariances[:, kept][:, :, kept]
        return Mixture(self.means[:, kept], covariances, self.labels, self.weights)

    def conditional(self, X: np.ndarray) -> np.ndarray:
        return self._core.conditional(X[:, self.informative])

    def average(self, function: Callable[[Any], Any]) -> Any:
        return self._core.average(function)

    def bayes_error(self) -> float:
        return self._core.bayes_error()

    def support(self) -> np.ndarray:
        return self.informative.copy()

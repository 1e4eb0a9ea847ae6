"""Distributions that draw X first, and y from a function of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sklearn_synth.distributions._arrays import blocks
from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._copula import Copula
from sklearn_synth.distributions._counts import pick_each
from sklearn_synth.distributions._latent import Latent
from sklearn_synth.distributions._responses import Components, Responses, StandardNormal

Function = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Labels:
    """A class label, drawn with the chances that `posterior` gives."""

    posterior: Function
    classes: np.ndarray

    def conditional(self, X: np.ndarray) -> np.ndarray:
        return self.posterior(X)

    def sample(self, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.classes.take(pick_each(self.posterior(X), rng))


@dataclass(frozen=True, eq=False)
class Response:
    """A number: ``signal(X) + scale * error``, where `scale` may be a function of X."""

    signal: Function
    scale: float | Function = 1.0
    error: Any = field(default_factory=StandardNormal)
    classes = None

    def _scale(self, X: np.ndarray) -> Any:
        return self.scale(X)[:, None] if callable(self.scale) else self.scale

    def conditional(self, X: np.ndarray) -> Responses:
        part = Components(self.signal(X)[:, None], self._scale(X), self.error)
        return Responses(len(X), [part])

    def sample(self, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        errors = self.error.rvs(size=len(X), random_state=rng)
        return errors * np.ravel(self._scale(X)) + self.signal(X)


@dataclass(frozen=True, eq=False)
class DrawnFeatures:
    """Features that are known only through a function that draws them."""

    sample: Callable[[int, np.random.Generator], np.ndarray]


@dataclass(eq=False)
class Mechanism(Distribution):
    """Features, and a target that is a function of those that `inputs` marks.

    The target's functions are given those columns alone. They must not write to them.
    """

    features: Copula | DrawnFeatures
    target: Labels | Response
    inputs: np.ndarray
    title: str

    @property
    def n_features(self) -> int:
        return len(self.inputs)

    @property
    def classes(self) -> np.ndarray | None:
        return self.target.classes

    def describe(self) -> str:
        return f"{self.title}Truth(n_features={self.n_features})"

    @property
    def width(self) -> int:
        return 2 + min(self.n_uniform // 2, 14)  # Each call has a cost of its own.

    def _read(self, X: np.ndarray) -> np.ndarray:
        return X if self.inputs.all() else X[:, self.inputs]

    def conditional(self, X: np.ndarray) -> Any:
        return self.target.conditional(self._read(X))

    def sample(
        self, n_samples: Any, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        X = self.features.sample(int(n_samples), rng)
        y = np.empty(len(X), float if self.classes is None else self.classes.dtype)
        for rows in blocks(len(X), self.width):
            y[rows] = self.target.sample(self._read(X[rows]), rng)
        return X, y

    @cached_property
    def n_uniform(self) -> int:
        return int(self.inputs.sum())

    @cached_property
    def _inputs_at(self) -> Function:
        """Map points of the unit cube to the inputs of random rows."""
        features = self.features
        if isinstance(features, Copula):
            return features.select(np.flatnonzero(self.inputs)).rows_at
        return _SeededRows(features)

    def conditional_at(self, unit: np.ndarray) -> Any:
        return self.target.conditional(self._inputs_at(unit))

    def rows_at(self, unit: np.ndarray) -> np.ndarray:
        if isinstance(self.features, Copula):
            return self.features.rows_at(unit)
        return super().rows_at(unit)

    def latent(self) -> Latent:
        if isinstance(self.features, Copula):
            return Latent.of_copula(self.features)
        return super().latent()

    def support(self) -> np.ndarray:
        """Take some of the columns at their word; of all, try which ones matter."""
        if not self.inputs.all():
            return self.inputs.copy()

        def summary(y: Any) -> np.ndarray:
            return np.c_[y.mean(), y.quantile(0.9)] if self.classes is None else y

        X, others = np.split(self.features.sample(2**13, np.random.default_rng(0)), 2)
        usual, support = self.evaluate(X, summary), np.zeros_like(self.inputs)
        for j in range(self.n_features):
            changed = np.where(np.arange(self.n_features) == j, others, X)
            change = abs(self.evaluate(changed, summary) - usual)
            support[j] = change.max() > 1e-12 * abs(usual).max()
        return support

    def bayes_error(self) -> float:
        target = self.target
        if isinstance(target, Response) and not callable(target.scale):
            return float(target.scale * target.scale * target.error.var())
        return super().bayes_error()


@dataclass(frozen=True)
class _SeededRows:
    """Plain Monte Carlo in place of quasi-random rows; the points give the seed."""

    features: DrawnFeatures

    def __call__(self, unit: np.ndarray) -> np.ndarray:
        rng = np.random.default_rng(unit[:4, 0].copy().view(np.uint64))
        return self.features.sample(len(unit), rng)

"""Classes that are mixtures of Gaussians."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import chdtri, ndtr, ndtri

from sklearn_synth._shares import apportion
from sklearn_synth.distributions._arrays import blocks
from sklearn_synth.distributions._classes import Classes, bayes_rule, within_reach
from sklearn_synth.distributions._counts import class_counts, draw_labels, pick
from sklearn_synth.distributions._gaussians import Gaussians
from sklearn_synth.distributions._latent import Latent

# Blocks shrink no further than this: matrix products need many rows to be fast.
_WIDEST = 128


@dataclass(eq=False)
class Mixture(Classes):
    """Gaussian components, each of which belongs to a class.

    `covariances` has one variance or one matrix for each component. `weights` gives
    the components' shares; `priors`, if given, rescales them class by class.
    """

    means: np.ndarray
    covariances: np.ndarray
    labels: np.ndarray
    weights: np.ndarray | None = None
    priors: tuple[float, ...] | None = None

    @property
    def n_features(self) -> int:
        return self.means.shape[1]

    @cached_property
    def classes(self) -> np.ndarray:
        return np.unique(self.labels)

    def class_shares(self) -> np.ndarray:
        if self.priors is None and self.weights is not None:
            return np.bincount(self._class_index, self.weights)
        return super().class_shares()

    @cached_property
    def _class_index(self) -> np.ndarray:
        return np.searchsorted(self.classes, self.labels)

    @cached_property
    def _shares_of_class(self) -> np.ndarray:
        weights = np.ones(len(self.means)) if self.weights is None else self.weights
        totals = np.bincount(self._class_index, weights)[self._class_index]
        return weights / np.where(totals > 0, totals, 1)

    @cached_property
    def _shares(self) -> np.ndarray:
        return self.class_shares()[self._class_index] * self._shares_of_class

    @cached_property
    def _gaussians(self) -> Gaussians:
        return Gaussians.from_moments(self.means, self.covariances)

    @property
    def width(self) -> int:
        return len(self.means) + min(self.n_features, _WIDEST)

    def _members(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the components of a class that rows are asked of, and their shares."""
        members = np.flatnonzero(self._class_index == index)
        if not self._shares_of_class[members].any():
            raise ValueError(
                f"n_samples asks for rows of class {self.classes[index]}, but its "
                "weights are all 0."
            )
        return members, self._shares_of_class[members]

    def _component_counts(self, n_samples: Any) -> np.ndarray:
        if self.weights is not None and self.priors is None:
            return apportion(int(n_samples), self.weights)
        totals = class_counts(n_samples, self.class_shares())
        counts = np.zeros(len(self.means), dtype=np.int64)
        for index in np.flatnonzero(totals).tolist():
            members, shares = self._members(index)
            counts[members] = apportion(totals[index], shares)
        return counts

    def generate(
        self, n_samples: Any, rng: np.random.Generator, shuffle: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.labels, kind="stable")
        counts = self._component_counts(n_samples)[order]
        components = order.take(draw_labels(counts, rng, shuffle))
        return self._place(components, rng), self.labels.take(components)

    def sample_features(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        components = np.empty_like(y)
        for index in np.unique(y).tolist():
            members, shares = self._members(index)
            rows = np.flatnonzero(y == index)
            components[rows] = members[pick(shares, rng.random(len(rows)))]
        return self._place(components, rng)

    def _place(self, components: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        X = rng.standard_normal((len(components), self.n_features))
        for rows in blocks(*X.shape):
            X[rows] = self._gaussians.place(components[rows], X[rows])
        return X

    def conditional(self, X: np.ndarray) -> np.ndarray:
        return self._by_class(self._gaussians.log_density(within_reach(X)))

    def _by_class(self, log_density: np.ndarray) -> np.ndarray:
        by_component = bayes_rule(log_density, self._shares)
        posterior = np.zeros((len(self.classes), len(by_component)))
        for index, column in zip(self._class_index, by_component.T, strict=True):
            posterior[index] += column
        return (posterior / posterior.sum(axis=0)).T

    def latent(self) -> Latent:
        spreads, groups = self._gaussians.spreads, np.empty(len(self.means), dtype=int)
        for group, spread in enumerate(spreads):
            groups[spread.members] = group
        covariances = self.covariances[[spread.members[0] for spread in spreads]]
        if covariances.ndim == 1:
            covariances = covariances[:, None, None] * np.eye(self.n_features)
        return Latent(self.means, covariances, groups, self._shares, self._class_index)

    def support(self) -> np.ndarray:
        if self.covariances.ndim == 1:
            return (np.ptp(self.means, axis=0) > 0) | (np.ptp(self.covariances) > 0)
        # A column counts if its terms in the log density differ between components.
        latent = self.latent()
        quadratic = latent.precisions[latent.groups]
        terms = np.hstack([quadratic, latent.standard_means[:, None] @ quadratic])
        differs = np.ptp(terms, axis=0) > 1e-9 * abs(terms).max(axis=(0, 1))
        return differs.any(axis=0)

    @cached_property
    def _essential(self) -> Gaussians:
        """The components in as few dimensions as keep the Bayes error."""
        if self.covariances.ndim == 1 and self.n_features > len(self.means) + 1:
            return self._gaussians.in_span_of_means()
        return self._gaussians

    @property
    def n_uniform(self) -> int:
        return 1 + self._essential.means.shape[1]

    def conditional_at(self, unit: np.ndarray) -> np.ndarray:
        normal = ndtri(unit[:, 1:])
        if self._essential is not self._gaussians:
            n_others = self.n_features - len(self.means)
            normal[:, -1] = np.sqrt(chdtri(n_others, unit[:, -1]))
        X = self._essential.place(pick(self._shares, unit[:, 0]), normal)
        return self._by_class(self._essential.log_density(X))

    def bayes_error(self) -> float:
        spread, *others = self._gaussians.spreads
        if others or not len(self.means) == len(self.classes) == 2:
            return super().bayes_error()
        # Two Gaussians with one covariance have a closed form.
        gap = np.linalg.norm(np.dot(self.means[1] - self.means[0], spread.whiten))
        shares = self._shares
        if gap == 0 or not shares.all():
            return float(shares.min())
        return float(shares @ ndtr(np.log(shares[::-1] / shares) / gap - gap / 2))

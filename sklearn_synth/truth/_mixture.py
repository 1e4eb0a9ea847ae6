"""Classes that are mixtures of Gaussians."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import chdtri, ndtr, ndtri

from sklearn_synth._shares import apportion
from sklearn_synth.truth._arrays import blocks
from sklearn_synth.truth._classification import ClassificationTruth
from sklearn_synth.truth._conditional import bayes_rule, within_reach
from sklearn_synth.truth._counts import Sizes, class_counts, draw_labels
from sklearn_synth.truth._gaussians import Gaussians
from sklearn_synth.truth._integration import pick

# Blocks shrink no further than this: matrix products need many rows to be fast.
_WIDEST = 128


@dataclass(eq=False, repr=False)
class MixtureTruth(ClassificationTruth):
    """Gaussian components, each of which belongs to a class.

    `covariances` has one variance or one matrix for each component. `weights` gives
    the components' shares; `priors`, if given, rescales them class by class.
    """

    means: np.ndarray
    covariances: np.ndarray
    labels: np.ndarray
    weights: np.ndarray | None = None
    priors: tuple[float, ...] | None = None
    as_frame: bool = False

    @property
    def n_features_in_(self) -> int:
        return self.means.shape[1]

    @property
    def classes_(self) -> np.ndarray:
        return np.unique(self.labels)

    @property
    def priors_(self) -> np.ndarray:
        """The probability of each class before X is seen."""
        if self.priors is not None:
            return np.array(self.priors)
        if self.weights is not None:
            return np.bincount(self._class_index, self.weights)
        return np.full(len(self.classes_), 1 / len(self.classes_))

    @cached_property
    def _class_index(self) -> np.ndarray:
        return np.searchsorted(self.classes_, self.labels)

    @cached_property
    def _shares_of_class(self) -> np.ndarray:
        weights = np.ones(len(self.means)) if self.weights is None else self.weights
        totals = np.bincount(self._class_index, weights)[self._class_index]
        return weights / np.where(totals > 0, totals, 1)

    @cached_property
    def _shares(self) -> np.ndarray:
        return self.priors_[self._class_index] * self._shares_of_class

    @cached_property
    def _gaussians(self) -> Gaussians:
        return Gaussians.from_moments(self.means, self.covariances)

    @property
    def _width(self) -> int:
        return len(self.means) + min(self.n_features_in_, _WIDEST)

    def _check_n_samples(self, n_samples: Sizes) -> None:
        self._check_size(n_samples)

    def _component_counts(self, n_samples: Any) -> np.ndarray:
        if self.weights is not None and self.priors is None and np.isscalar(n_samples):
            return apportion(int(n_samples), self.weights)  # type: ignore[arg-type]
        counts = np.zeros(len(self.means), dtype=np.int64)
        for index, total in enumerate(class_counts(n_samples, self.priors_)):
            members = self._class_index == index
            if total and not self._shares_of_class[members].any():
                raise ValueError(
                    f"n_samples asks for rows of class {self.classes_[index]}, but "
                    "its weights are all 0."
                )
            counts[members] = apportion(total, self._shares_of_class[members])
        return counts

    def _draw(
        self, n_samples: Any, rng: np.random.Generator, shuffle: bool = True
    ) -> tuple[Any, np.ndarray]:
        order = np.argsort(self.labels, kind="stable")
        counts = self._component_counts(n_samples)[order]
        components = order.take(draw_labels(counts, rng, shuffle))
        X = rng.standard_normal((len(components), self.n_features_in_))
        for rows in blocks(*X.shape):
            X[rows] = self._gaussians.place(components[rows], X[rows])
        return X, self.labels.take(components)

    def _posterior(self, X: np.ndarray) -> np.ndarray:
        return self._by_class(self._gaussians.log_density(within_reach(X)))

    def _by_class(self, log_density: np.ndarray) -> np.ndarray:
        by_component = bayes_rule(log_density, self._shares)
        posterior = np.zeros((len(self.classes_), len(by_component)))
        for index, column in zip(self._class_index, by_component.T, strict=True):
            posterior[index] += column
        return (posterior / posterior.sum(axis=0)).T

    @cached_property
    def _essential(self) -> Gaussians:
        """The components in as few dimensions as keep the Bayes error."""
        if self.covariances.ndim == 1 and self.n_features_in_ > len(self.means) + 1:
            return self._gaussians.in_span_of_means()
        return self._gaussians

    @property
    def _n_latent(self) -> int:
        return 1 + self._essential.means.shape[1]

    def _latent_posterior(self, unit: np.ndarray) -> np.ndarray:
        normal = ndtri(unit[:, 1:])
        if self._essential is not self._gaussians:
            n_others = self.n_features_in_ - len(self.means)
            normal[:, -1] = np.sqrt(chdtri(n_others, unit[:, -1]))
        X = self._essential.place(pick(self._shares, unit[:, 0]), normal)
        return self._by_class(self._essential.log_density(X))

    def _bayes_error(self) -> float:
        spread, *others = self._gaussians.spreads
        if others or not len(self.means) == len(self.classes_) == 2:
            return super()._bayes_error()
        # Two Gaussians with one covariance have a closed form.
        gap = np.linalg.norm(np.dot(self.means[1] - self.means[0], spread.whiten))
        shares = self._shares
        if gap == 0 or not shares.all():
            return float(shares.min())
        return float(shares @ ndtr(np.log(shares[::-1] / shares) / gap - gap / 2))

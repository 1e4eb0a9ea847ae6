"""The form in which hidden cells are integrated out: Gaussians behind the columns.

Every distribution that can be conditioned describes its rows as a mixture of Gaussians,
some of whose variables pass through a non-decreasing function. Gaussian classes and
copulas are exactly that; curves in the plane are covered with many small components.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import logsumexp, ndtr, ndtri

from sklearn_synth.distributions._arrays import blocks
from sklearn_synth.distributions._copula import Copula
from sklearn_synth.distributions._marginals import (
    KNOTS,
    Discrete,
    Marginal,
    Normal,
    Quantiles,
)

REACH = KNOTS[-1]
# This much variance, in a variable's own units, makes a singular covariance regular.
_JITTER = 1e-8


class Transform:
    """A column's values as a function of a standard normal z, and its inverse."""

    def __init__(self, marginal: Marginal) -> None:
        self.is_discrete = isinstance(marginal, Discrete)
        if isinstance(marginal, Discrete):
            below = np.append(0, marginal.shares.cumsum())
            cuts = np.clip(ndtri(below / below[-1]), -REACH, REACH)
            self.z, self.x = cuts.repeat(2)[1:-1], marginal.values.repeat(2)
        else:
            self.z, self.x = KNOTS, marginal.from_normal(KNOTS)
            marginal = Quantiles(self.x)
        self.values = marginal.from_normal

    def interval(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the lowest and highest z that give x; they differ at an atom."""
        return np.interp(-x, -self.x[::-1], self.z[::-1]), np.interp(x, self.x, self.z)


@dataclass(frozen=True, eq=False)
class Latent:
    """Gaussian components, grouped by the covariances that they share.

    A variable with one of the `transforms` is standard normal, and its column is that
    function of it. Any other variable is its column.
    """

    means: np.ndarray  # (n_components, n_variables)
    covariances: np.ndarray  # (n_groups, n_variables, n_variables)
    groups: np.ndarray  # (n_components,)
    weights: np.ndarray  # (n_components,)
    labels: np.ndarray  # (n_components,), as positions among the classes
    transforms: dict[int, Transform] = field(default_factory=dict)

    @classmethod
    def of_copula(cls, copula: Copula) -> Self:
        marginals, matrix = copula.marginals, copula.correlation
        normals = [m if isinstance(m, Normal) else Normal() for m in marginals]
        stds = np.array([normal.std for normal in normals])
        covariance = (
            np.diag(stds**2) if matrix is None else matrix * np.outer(stds, stds)
        )
        tables = {m: Transform(m) for m in {*marginals} - {*normals}}
        transforms = {j: tables[m] for j, m in enumerate(marginals) if m in tables}
        means, zero = np.array([[normal.mean for normal in normals]]), np.zeros(1, int)
        return cls(means, covariance[None], zero, np.ones(1), zero, transforms)

    @classmethod
    def of_points(
        cls, points: list[np.ndarray], weights: list[np.ndarray], covariance: np.ndarray
    ) -> Self:
        """Blur the weighted points of each class alike."""
        labels = np.arange(len(points)).repeat([len(own) for own in points])
        means, groups = np.vstack(points), np.zeros_like(labels)
        return cls(means, covariance[None], groups, np.concatenate(weights), labels)

    @property
    def n_variables(self) -> int:
        return self.means.shape[1]

    def append(self, matrix: np.ndarray, offset: np.ndarray, std: np.ndarray) -> Self:
        """Add the variables ``old @ matrix + offset + std * Z``."""
        linear = np.hstack([np.eye(self.n_variables), matrix])
        covariances = linear.T @ self.covariances @ linear
        covariances += np.diag(np.append(np.zeros(self.n_variables), std**2))
        means = np.hstack([self.means, self.means @ matrix + offset])
        return replace(self, means=means, covariances=covariances)

    def select(self, variables: np.ndarray) -> Self:
        """Integrate all other variables out."""
        return replace(
            self,
            means=self.means[:, variables],
            covariances=self.covariances[:, variables][:, :, variables],
            transforms={
                new: self.transforms[old]
                for new, old in enumerate(variables.tolist())
                if old in self.transforms
            },
        )

    @cached_property
    def _cliques(self) -> np.ndarray:
        """A number for each variable, shared by those that correlation connects."""
        return connected_components(self.covariances.any(axis=0), directed=False)[1]

    @cached_property
    def is_isolated(self) -> np.ndarray:
        return np.bincount(self._cliques)[self._cliques] == 1

    def related_to(self, variables: np.ndarray) -> np.ndarray:
        """Mark the variables that can tell about the given ones, or the component."""
        telling = np.ptp(self.means, axis=0) > 0
        telling |= np.ptp(self.covariances, axis=0).any(axis=0)
        telling[variables] = True
        return np.isin(self._cliques, self._cliques[telling])

    @cached_property
    def center(self) -> np.ndarray:
        return self.weights @ self.means

    @cached_property
    def variances(self) -> np.ndarray:
        """The variance of each variable within each component."""
        return np.diagonal(self.covariances, axis1=1, axis2=2)[self.groups]

    @cached_property
    def scale(self) -> np.ndarray:
        """A unit for each variable: its deviation within a component, if it has one."""
        within = np.sqrt(self.weights @ self.variances)
        between = np.ptp(self.means, axis=0)
        return np.where(within > 0, within, np.where(between > 0, between, 1))

    @cached_property
    def standard_means(self) -> np.ndarray:
        return (self.means - self.center) / self.scale

    @cached_property
    def precisions(self) -> np.ndarray:
        """The inverse covariances of the variables, in units of `scale`."""
        standard = self.covariances / np.outer(self.scale, self.scale)
        values, vectors = np.linalg.eigh(standard)
        inverse = 1 / np.maximum(values, _JITTER)
        return vectors * inverse[:, None] @ vectors.swapaxes(1, 2)

    @cached_property
    def log_heights(self) -> np.ndarray:
        """The log of each component's weight times its density at its own mean."""
        log_volumes = np.linalg.slogdet(self.precisions / (2 * np.pi)).logabsdet
        with np.errstate(divide="ignore"):
            return np.log(self.weights) + 0.5 * log_volumes[self.groups]

    def log_joint(self, points: np.ndarray, group: int) -> np.ndarray:
        """Return the weighted log densities of a group's components, in those units."""
        members = self.groups == group
        means, precision = self.standard_means[members], self.precisions[group]
        pulls = points @ precision
        log_joint = pulls @ means.T
        squares = (means @ precision * means).sum(axis=1)
        log_joint += self.log_heights[members] - 0.5 * squares
        log_joint -= 0.5 * (pulls * points).sum(axis=1, keepdims=True)
        return log_joint

    def log_density(self, X: np.ndarray) -> np.ndarray:
        """Return the log density of complete rows; atoms count with their chance."""
        points = (X - self.center) / self.scale
        total = np.full(len(X), -np.log(self.scale).sum())
        for j, transform in self.transforms.items():
            low, high = transform.interval(X[:, j])
            atoms = high - low > 1e-9
            if atoms.any() and not self.is_isolated[j]:
                raise NotImplementedError(
                    "The density of correlated discrete columns has no closed form."
                )
            points[:, j] = z = (low + high) / 2
            slope = (transform.values(z + 1e-3) - transform.values(z - 1e-3)) / 2e-3
            inside = (transform.x[0] <= X[:, j]) & (X[:, j] <= transform.x[-1])
            with np.errstate(divide="ignore"):
                mass = np.log(ndtr(high) - ndtr(low)) + (z * z + np.log(2 * np.pi)) / 2
                own = np.where(atoms | transform.is_discrete, mass, -np.log(slope))
            total += np.where(inside, own, -np.inf)
        groups = range(len(self.covariances))
        for rows in blocks(len(X), len(self.means) + self.n_variables):
            log_joint = np.hstack([self.log_joint(points[rows], g) for g in groups])
            total[rows] += logsumexp(log_joint, axis=1)
        return total

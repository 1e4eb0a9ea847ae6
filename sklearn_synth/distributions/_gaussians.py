"""A set of Gaussian components: their points and their log densities."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sklearn_synth.distributions._classes import LEAST_NOISE

# A singular matrix gets this much variance, relative to its columns' own, in the
# directions where it has none. That is far above the rounding in its samples.
_LEAST_EIGENVALUE = 1e-13


@dataclass(frozen=True)
class _Spread:
    """A covariance, with the components that share it. Factors are 0-D or 2-D."""

    members: np.ndarray
    color: np.ndarray
    whiten: np.ndarray
    log_volume: float

    @classmethod
    def factorize(
        cls, members: list[int], covariance: np.ndarray, units: np.ndarray
    ) -> Self:
        """`units` has a scale for each column that all the components share."""
        if covariance.ndim == 0:
            scale = np.sqrt(covariance)
            floored = np.maximum(scale, LEAST_NOISE)
            return cls(
                np.array(members), scale, 1 / floored, len(units) * np.log(floored)
            )
        scale, correlation = split_covariance(covariance)
        floored = np.maximum(scale, LEAST_NOISE)
        values, vectors = np.linalg.eigh(correlation)
        roots = np.sqrt(np.maximum(values, _LEAST_EIGENVALUE))
        # The symmetric root does not depend on how LAPACK chooses eigenvectors.
        color = (vectors * np.where(values > _LEAST_EIGENVALUE, roots, 0)) @ vectors.T
        whiten = vectors / roots / floored[:, None]
        # Components in one subspace must count as equally thick across it.
        across = vectors[:, values <= _LEAST_EIGENVALUE] * (units / floored)[:, None]
        log_volume = np.log(roots * floored).sum()
        log_volume += np.log(np.linalg.svd(across, compute_uv=False)).sum()
        return cls(np.array(members), color * scale, whiten, log_volume)


@dataclass(frozen=True)
class Gaussians:
    """Components, grouped by the covariances that they share."""

    means: np.ndarray
    spreads: list[_Spread]

    @classmethod
    def from_moments(cls, means: np.ndarray, covariances: np.ndarray) -> Self:
        """Take one variance or one matrix for each row of `means`."""
        groups: dict[bytes, list[int]] = {}
        for component, covariance in enumerate(covariances):
            groups.setdefault(covariance.tobytes(), []).append(component)
        units = np.ones(means.shape[1])
        if covariances.ndim == 3:
            units = np.sqrt(np.diagonal(covariances, 0, 1, 2).max(axis=0))
        spreads = [
            _Spread.factorize(members, covariances[members[0]], units)
            for members in groups.values()
        ]
        return cls(means, spreads)

    def place(self, components: np.ndarray, normal: np.ndarray) -> np.ndarray:
        """Turn standard normal rows into points of the given components."""
        points = self.means.take(components, axis=0)
        if len(self.spreads) == 1:
            points += np.dot(normal, self.spreads[0].color)
            return points
        for spread in self.spreads:
            rows = np.flatnonzero(np.isin(components, spread.members))
            points[rows] += np.dot(normal[rows], spread.color)
        return points

    def log_density(self, X: np.ndarray) -> np.ndarray:
        """Return each component's log density, up to a constant for each row."""
        nearest = np.empty((len(X), len(self.means)))
        relative = np.empty_like(nearest)
        for spread in self.spreads:
            squares, gaps = _distances(X, self.means[spread.members], spread.whiten)
            nearest[:, spread.members] = squares[:, None]
            relative[:, spread.members] = -0.5 * gaps - spread.log_volume
        return relative - 0.5 * (nearest - nearest.min(axis=1, keepdims=True))

    def in_span_of_means(self) -> Self:
        """Return spherical components in n_components + 1 coordinates.

        The last coordinate stands for the distance from the span of the means, which
        is all that the remaining directions tell about the component.
        """
        coordinates = np.linalg.qr((self.means - self.means[0]).T).R.T
        return replace(self, means=np.pad(coordinates, [(0, 0), (0, 1)]))


def split_covariance(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return deviations and correlations, whose accuracy does not depend on units."""
    scale = np.sqrt(np.diag(covariance))
    floored = np.maximum(scale, LEAST_NOISE)
    correlation = covariance / np.outer(floored, floored)
    np.fill_diagonal(correlation, 1)
    return scale, correlation


def _distances(
    X: np.ndarray, means: np.ndarray, whiten: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the squared distance to the nearest mean, and each mean's excess over it.

    Far from the data, the sum of the two would round the excess away.
    """
    points, centers = np.dot(X - means[0], whiten), np.dot(means - means[0], whiten)
    gaps = _excess(points, centers)
    nearest = gaps.argmin(axis=1)
    for origin in np.unique(nearest[nearest > 0]):
        rows = np.flatnonzero(nearest == origin)
        points[rows] -= centers[origin]
        gaps[rows] = _excess(points[rows], centers - centers[origin])
    return np.einsum("ij,ij->i", points, points), gaps


def _excess(points: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", centers, centers) - 2 * points @ centers.T

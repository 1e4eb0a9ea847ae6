"""The Gaussians of a `Latent` given the evidence of some rows, and points from them."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from sklearn_synth.distributions._latent import Latent
from sklearn_synth.distributions.damage._evidence import Evidence


@lru_cache(maxsize=64)
def sobol_points(
    n_dims: int, n_points: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return uniform values, and standard normal ones of shape (n_dims, n_points).

    The normal ones have the exact means and covariances, so linear and quadratic
    functions come out exactly. The last coordinates, used most, are the best spread.
    """
    unit = qmc.Sobol(n_dims + 1, seed=seed).random(n_points).T
    strata = (unit * n_points).astype(np.intp)
    nodes = ndtri((np.arange(n_points) + 0.5) / n_points)
    nodes[-1] = np.sqrt((n_points - nodes[1:-1] @ nodes[1:-1]) / 2)
    nodes[0] = -nodes[-1]
    normals = nodes[strata[:-1]]
    if 2 * n_dims <= n_points:
        root = np.linalg.cholesky(normals @ normals.T / n_points)
        normals = np.linalg.solve(root, normals)
    return (strata[-1] + 0.5) / n_points, normals[::-1].copy()


class Conditioned:
    """One group of components, at rows that have equally many soft variables."""

    def __init__(
        self, latent: Latent, group: int, evidence: Evidence, rows: np.ndarray
    ) -> None:
        self.evidence, self.rows = evidence, rows
        #: The soft variables of each row, of shape (n_rows, k).
        _, found = evidence.is_soft[rows].nonzero()
        self.variables = found.reshape(len(rows), len(found) // len(rows))
        cells = rows[:, None], self.variables
        self._anchor, precision = evidence.anchor[cells], evidence.precision[cells]
        soft, matrix = self.variables, latent.precisions[group]
        if (soft == soft[0]).all() and (precision == precision[0]).all():
            soft, precision = soft[:1], precision[:1]  # One factorization serves all.
        self._prior = matrix[soft[:, :, None], soft[:, None]]
        posterior = self._prior + precision[:, None] * np.eye(soft.shape[1])
        lower = np.linalg.cholesky(posterior)
        self._whiten = np.linalg.inv(lower)

        # The gradient of each component's log density at the anchor, and its whitened
        # sum with that of the evidence: (n_rows, k, n_components).
        members = latent.groups == group
        anchors = evidence.anchor[rows]
        pulls = np.take_along_axis(anchors @ matrix, self.variables, axis=1)
        self._gradient = (matrix @ latent.standard_means[members].T)[self.variables]
        self._gradient -= pulls[:, :, None]
        self._shift = self._whiten @ (
            self._gradient + evidence.slope[cells][:, :, None]
        )

        #: The log of each component's weight times the evidence's Gaussian part.
        self.log_joint = latent.log_joint(anchors, group)
        self.log_joint += 0.5 * np.einsum("ijk,ijk->ik", self._shift, self._shift)
        self.log_joint -= np.log(np.diagonal(lower, 0, 1, 2)).sum(1, keepdims=True)

    def draw(
        self, components: np.ndarray, normals: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Return points of shape (n_rows, k, n_points), and their log weights if any.

        `components` names one for each row, or for each row and point.
        """
        shift = np.take_along_axis(self._shift, components[:, None], axis=2)
        color = self._whiten.swapaxes(1, 2)
        points = np.broadcast_to(color, (len(shift), *color.shape[1:])) @ normals
        points += color @ shift + self._anchor[:, :, None]
        log_weights = None
        if self.evidence.has_factors:
            log_weights = self.evidence.log_weights(self.rows, self.variables, points)
        if self.evidence.transports:
            correction = self._transport(points)
            log_weights = (
                correction if log_weights is None else log_weights + correction
            )
        return points, log_weights

    def _transport(self, points: np.ndarray) -> np.ndarray:
        """Give points their exact marginal posteriors, and return the log weights.

        Independent variables need no more. For correlated ones, the weight is the
        change in the density of the copula.
        """
        moves = np.zeros_like(points)
        for transport in self.evidence.transports:
            tables = transport.tables[self.rows]
            cells = np.nonzero(
                (self.variables == transport.variable) & (tables >= 0)[:, None]
            )
            moves[cells] = transport(tables[cells[0]], points[cells]) - points[cells]
        midway = points + moves / 2
        points += moves
        gradient = self._gradient - self._prior @ (midway - self._anchor[:, :, None])
        return np.einsum("ijk,ijk->ik", moves, gradient + midway)

"""What damaged rows say about each clean variable, in a form that can be sampled.

A cell is either known exactly, or it is soft. A soft cell's likelihood is split into a
Gaussian part, which is integrated in closed form, and a rest, which becomes an
importance weight. The Gaussian part matches the mean and the variance that the
likelihood gives the variable by itself, as in one step of Minka's expectation
propagation (2001).
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from sklearn_synth.distributions._latent import REACH, Latent, Transform

#: From row numbers, and values with one row or one for each, to their likelihoods.
Factor = Callable[[np.ndarray, np.ndarray], np.ndarray]

_N_BINS = 512
# Bins of a continuous marginal: even in rank, finer in the tails, and around a reading.
_EDGES = np.union1d(ndtri(np.arange(1, 40) / 40), np.linspace(-REACH, REACH, 30))
_AROUND = np.linspace(-5, 5, 51)
_TINY = 1e-200


@dataclass
class Likelihood:
    """For one column: a reading with a Gaussian error, times any other factor."""

    reading: np.ndarray  # NaN where there is none
    std: float = 0.0
    factor: Factor | None = None
    keys: list[np.ndarray] = field(default_factory=list)  # equal keys, equal factor

    @property
    def is_exact(self) -> np.ndarray:
        return ~np.isnan(self.reading) & (self.std == 0)

    def distinct(
        self, rows: np.ndarray, *keys: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return a row for each likelihood among `rows`, and the one of each row."""
        table = np.column_stack([key[rows] for key in (*self.keys, *keys)])
        table = np.ascontiguousarray(table, dtype=float)
        records = table.view(f"V{8 * table.shape[1]}").ravel()
        _, first, index = np.unique(records, return_index=True, return_inverse=True)
        return rows[first], index

    def of_reading(self, rows: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Return the likelihood of the reading alone, up to a constant for each row."""
        distance = np.nan_to_num(self.reading[rows, None] - x)
        if self.std == 0:
            return (distance == 0) * 1.0
        squares = (distance / self.std) ** 2
        return np.exp(0.5 * (squares.min(axis=1, keepdims=True) - squares))


class Transport(NamedTuple):
    """Maps Gaussians with the moments of some marginal posteriors onto those."""

    variable: int
    tables: np.ndarray  # the table of each row, or -1
    mean: np.ndarray
    std: np.ndarray
    posterior_ranks: np.ndarray  # all tables in one, each raised by twice its number
    prior_ranks: np.ndarray

    def __call__(self, tables: np.ndarray, z: np.ndarray) -> np.ndarray:
        tables = tables[:, None]
        ranks = ndtr((z - self.mean[tables]) / self.std[tables]).clip(1e-9, 1 - 1e-9)
        return ndtri(
            np.interp(ranks + 2 * tables, self.posterior_ranks, self.prior_ranks)
        )


class Evidence:
    """The likelihoods of all the variables of a `Latent`, in its standard units.

    The Gaussian part is ``exp(slope * d - precision * d**2 / 2)``, where d is the
    distance from `anchor`.
    """

    def __init__(self, latent: Latent, likelihoods: list[Likelihood]) -> None:
        self._latent = latent
        shape = len(likelihoods[0].reading), len(likelihoods)
        self.anchor, self.precision, self.slope = np.zeros((3, *shape))
        self.is_soft = np.ones(shape, dtype=bool)
        self.known = np.column_stack(
            [np.where(each.is_exact, each.reading, np.nan) for each in likelihoods]
        )
        self.transports: list[Transport] = []
        # Log weights, in bins along each normal variable. Table 0 is flat.
        self._tables = [np.zeros((1, _N_BINS))]
        self._table_of = np.zeros(shape, dtype=np.intp)
        reach = 5 * np.sqrt(latent.variances) / latent.scale + 1e-3
        self._low = (latent.standard_means - reach).min(axis=0)
        self._step = ((latent.standard_means + reach).max(axis=0) - self._low) / _N_BINS
        for j, likelihood in enumerate(likelihoods):
            if j in latent.transforms:
                self._add_transformed(j, likelihood, latent.transforms[j])
            else:
                self._add_normal(j, likelihood)
        self._log_weights = np.concatenate(self._tables).ravel()

    @property
    def has_factors(self) -> bool:
        return len(self._tables) > 1

    def log_weights(
        self, rows: np.ndarray, variables: np.ndarray, points: np.ndarray
    ) -> np.ndarray:
        """Return the rest of the factors, at points of shape (n_rows, k, n_points)."""
        places = points - self._low[variables, None]
        places /= self._step[variables, None]
        bins = places.clip(0, _N_BINS - 1, out=places).astype(np.intp)
        bins += _N_BINS * self._table_of[rows[:, None], variables, None]
        return self._log_weights.take(bins).sum(axis=1)

    def _add_normal(self, j: int, likelihood: Likelihood) -> None:
        latent = self._latent
        center, scale = latent.center[j], latent.scale[j]
        self.anchor[:, j] = np.nan_to_num((likelihood.reading - center) / scale)
        self.is_soft[:, j] = ~likelihood.is_exact
        if likelihood.std:
            has_reading = ~np.isnan(likelihood.reading)
            self.precision[has_reading, j] = (scale / likelihood.std) ** 2
        rows = np.flatnonzero(self.is_soft[:, j])
        if likelihood.factor is None or not len(rows):
            return
        distinct, index = likelihood.distinct(rows)
        grid = self._low[j] + self._step[j] * (np.arange(_N_BINS) + 0.5)
        factor = likelihood.factor(distinct, center + scale * grid[None]) + _TINY
        prior = 1 + latent.weights @ latent.standard_means[:, j] ** 2
        tilted = factor * np.exp(-0.5 * grid**2 / prior)
        tilted /= tilted.sum(axis=1, keepdims=True)
        mean = tilted @ grid
        # A narrower Gaussian would give the weights heavy tails.
        variance = np.clip(tilted @ grid**2 - mean**2, 0.7 * prior, prior)
        precision, slope = 1 / variance - 1 / prior, mean / variance
        gaussian = np.outer(slope, grid) - 0.5 * np.outer(precision, grid**2)
        self._table_of[rows, j] = index + sum(map(len, self._tables))
        self._tables.append(np.log(factor) - gaussian)
        self._multiply(j, rows, precision[index], slope[index])

    def _multiply(
        self, j: int, rows: np.ndarray, precision: np.ndarray, slope: np.ndarray
    ) -> None:
        """Take in a Gaussian part whose slope is given at zero."""
        self.precision[rows, j] += precision
        self.slope[rows, j] += slope - precision * self.anchor[rows, j]

    def _add_transformed(
        self, j: int, likelihood: Likelihood, transform: Transform
    ) -> None:
        reading, exact = likelihood.reading, likelihood.is_exact
        low, high = transform.interval(np.nan_to_num(reading))
        # An atom pins z to an interval only, which matters to correlated variables.
        pinned = exact & ((high - low < 1e-6) | self._latent.is_isolated[j])
        self.anchor[:, j] = np.where(pinned, (low + high) / 2, 0)
        self.is_soft[:, j] = ~pinned
        if len(rows := np.flatnonzero(exact & ~pinned)):
            distinct, index = Likelihood(reading).distinct(rows, reading)
            edges = np.column_stack([low[distinct], high[distinct]])
            self._add_transport(j, rows, index, edges, np.ones((len(edges), 1)))
        informed = ~np.isnan(reading) | (likelihood.factor is not None)
        if len(rows := np.flatnonzero(informed & ~exact)):
            distinct, index = likelihood.distinct(rows, reading)
            edges = _edges(transform, reading[distinct], likelihood.std)
            ranks = ndtr(edges)
            x = transform.values(ndtri((ranks[:, 1:] + ranks[:, :-1]) / 2))
            heights = likelihood.of_reading(distinct, x)
            if likelihood.factor is not None:
                heights *= likelihood.factor(distinct, x)
            edges = np.broadcast_to(edges, (len(distinct), edges.shape[1]))
            self._add_transport(j, rows, index, edges, heights + _TINY)

    def _add_transport(
        self,
        j: int,
        rows: np.ndarray,
        index: np.ndarray,
        edges: np.ndarray,
        heights: np.ndarray,
    ) -> None:
        """Take in likelihoods that have one height between each two edges."""
        ranks, density = ndtr(edges), np.exp(-0.5 * edges**2) / np.sqrt(2 * np.pi)
        below = np.pad((heights * np.diff(ranks)).cumsum(axis=1), [(0, 0), (1, 0)])
        total = below[:, -1]
        mean = -(heights * np.diff(density)).sum(axis=1) / total
        square = 1 - (heights * np.diff(edges * density)).sum(axis=1) / total
        variance = np.clip(square - mean**2, 1e-8, 1)
        below = below / total[:, None] + 2 * np.arange(len(below))[:, None]
        table_of = np.full(len(self.anchor), -1)
        table_of[rows] = index
        self.transports.append(
            Transport(j, table_of, mean, variance**0.5, below.ravel(), ranks.ravel())
        )
        self._multiply(j, rows, (1 / variance - 1)[index], (mean / variance)[index])


def _edges(transform: Transform, readings: np.ndarray, std: float) -> np.ndarray:
    """Return values of z between which the likelihood of each reading is about flat."""
    if transform.is_discrete:
        return np.unique(transform.z)[None]
    if std == 0:
        return _EDGES[None]
    _, near = transform.interval(np.nan_to_num(readings)[:, None] + std * _AROUND)
    return np.sort(np.hstack([near, np.tile(_EDGES, (len(near), 1))]), axis=1)

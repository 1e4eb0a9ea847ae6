"""Chances that rise with a column's ranks and average to a given rate.

Ranks make a strength mean the same on any scale, and on heavy tails and ties too.
"""

from numbers import Real

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from sklearn_synth._frames import Block
from sklearn_synth._sklearn import Interval
from sklearn_synth.corruption._columns import UnsuitableColumn, observed_levels

STRENGTH = Interval(Real, -100, 100, closed="both")

# Ranks are kept to this many steps, so a fitted corruptor stays small.
_N_STEPS = 128


class Ranking:
    """The training distribution of some numbers, as bins with a score each.

    A score is the bin's middle rank, scaled so that untied data has mean 0 and
    variance 1. One more bin, the last, is for NaN, and has no score.
    """

    def __init__(self, numbers: np.ndarray) -> None:
        ordered = np.sort(numbers[~np.isnan(numbers)])
        n = len(ordered)
        if n == 0:
            raise UnsuitableColumn("has only missing values")
        if ordered[0] == ordered[-1]:
            raise UnsuitableColumn("is constant")
        # Cutting on both sides of a quantile gives a much repeated value its own bin.
        quantiles = ordered[np.arange(_N_STEPS + 1) * (n - 1) // _N_STEPS]
        edges = np.union1d(
            ordered.searchsorted(quantiles, "left"),
            ordered.searchsorted(quantiles, "right"),
        )
        below, above = ordered[edges[1:-1] - 1], ordered[edges[1:-1]]
        with np.errstate(invalid="ignore"):  # Halfway from -inf to inf.
            halfway = below / 2 + above / 2
        cuts = np.where((below <= halfway) & (halfway < above), halfway, below)
        self._cuts = np.append(cuts, np.inf)  # Only NaN sorts after infinity.
        self.counts = np.diff(edges)
        self.scores = ((edges[:-1] + edges[1:]) / (2 * n) - 0.5) * np.sqrt(12)

    def bins(self, numbers: np.ndarray) -> np.ndarray:
        return self._cuts.searchsorted(numbers)

    def chances(self, rate: float, strength: float, weights: np.ndarray) -> np.ndarray:
        """Return a logistic chance for each bin, with `rate` as the weighted mean.

        The bin of NaN gets `rate` itself.
        """
        return np.append(expit(self.log_odds(rate, strength, weights)[:-1]), rate)

    def log_odds(self, rate: float, strength: float, weights: np.ndarray) -> np.ndarray:
        """Return the log-odds of `chances`, which still differ where those reach 1."""
        overall = logit(float(rate))
        if min(rate, 1 - rate) < 1e-12:  # Finer than any draw, and than the solver.
            return np.full(len(self.scores) + 1, overall)
        log_odds = overall + float(strength) * self.scores
        shares = weights / weights.sum()
        reach = 2 * abs(float(strength)) + 1  # No score is as large as 2.
        shift = brentq(lambda s: shares @ expit(log_odds + s) - rate, -reach, reach)
        return np.append(log_odds + shift, overall)


class ColumnRanking:
    """A `Ranking` of any column. Levels rank as declared, or else in sorted order."""

    def __init__(self, column: Block) -> None:
        self._levels = None
        if column.levels is not None:
            levels = column.levels if column.ordered else _recurring_levels(column)
            self._levels = pd.Index(levels, dtype=object, tupleize_cols=False)
        self.ranking = Ranking(self._numbers(column, slice(None)))

    def bins(self, column: Block, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Return each row's bin: the last for a gap, or a level not seen in fit."""
        return self.ranking.bins(self._numbers(column, rows))

    def _numbers(self, column: Block, rows: slice | np.ndarray) -> np.ndarray:
        if self._levels is None:
            return column.numbers()[:, 0][rows]
        places = column.find_in(self._levels, rows)
        return np.where(places < 0, np.nan, places)


def _recurring_levels(column: Block) -> np.ndarray:
    levels = observed_levels(column)
    counts = np.bincount(column.values[column.observed()])
    if len(levels) > 1 and 2 * np.count_nonzero(counts == 1) > counts.sum():
        raise UnsuitableColumn(
            "is like an identifier: most of its values occur once, so they would say "
            "nothing about new rows"
        )
    return levels

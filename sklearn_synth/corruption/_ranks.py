"""Chances that rise with the ranks of some columns, and average to a given rate.

Ranks make a strength mean the same on any scale, and on heavy tails and ties too.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from sklearn_synth._frames import Block, Table, holds_dates, is_identifier, is_key_name
from sklearn_synth.corruption._columns import (
    UnsuitableColumn,
    learn_columns,
    observed_levels,
)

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

    def chances(self, rate: float, strength: float, weights: Any = None) -> np.ndarray:
        """Return a logistic chance for each bin, with `rate` as the weighted mean.

        The bin of NaN gets `rate` itself.
        """
        return np.append(expit(self.log_odds(rate, strength, weights)[:-1]), rate)

    def log_odds(self, rate: float, strength: float, weights: Any = None) -> np.ndarray:
        """Return the log-odds of `chances`, which still differ where those reach 1."""
        overall = logit(float(rate))
        if min(rate, 1 - rate) < 1e-12:  # Finer than any draw, and than the solver.
            return np.full(len(self.scores) + 1, overall)
        log_odds = overall + float(strength) * self.scores
        weights = self.counts if weights is None else weights
        shares = weights / weights.sum()
        reach = 2 * abs(float(strength)) + 1  # No score is as large as 2.
        shift = brentq(lambda s: shares @ expit(log_odds + s) - rate, -reach, reach)
        return np.append(log_odds + shift, overall)


class ColumnRanking:
    """A `Ranking` of any column. Levels rank as declared, or else in sorted order."""

    def __init__(self, column: Block) -> None:
        self._levels = None
        if column.levels is not None:
            if is_identifier(column):
                raise UnsuitableColumn(
                    "is like an identifier: most of its values occur once, so they "
                    "would say nothing about new rows"
                )
            levels = column.levels if column.ordered else observed_levels(column)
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


class Drivers:
    """A ranking of the rows by the sum of their ranks in some columns.

    Without `depends_on`, the driver is the first usable one of `candidates`.
    """

    def __init__(
        self, table: Table, depends_on: Any, candidates: np.ndarray, owner: str
    ) -> None:
        if depends_on is None:
            order = _measurements_first(table, candidates)
            failure = f"{owner} finds no driver"
            found = learn_columns(table, order, ColumnRanking, failure, at_most=1)
        else:
            named = np.unique(table.find(depends_on, "depends_on"))
            failure = f"{owner} cannot depend on all of `depends_on`"
            found = learn_columns(table, named, ColumnRanking, failure, strict=True)
        self._columns = found
        self.positions = np.array(list(self._columns))
        self.kinds = {j: table.kinds[j] for j in self._columns}
        self.description = ", ".join(map(table.describe, self.positions[:5]))
        if len(self.positions) == 1:
            self.ranking = self._columns[self.positions[0]].ranking
            return
        try:
            self.ranking = Ranking(self._total_score(table))
        except UnsuitableColumn:
            raise ValueError(
                f"{owner} cannot depend on {self.description} together: their ranks "
                "cancel in every row, as those of a full set of one-hot columns do. "
                "Leave one out of `depends_on`."
            ) from None

    def bins(self, table: Table) -> np.ndarray:
        """Return each row's bin in `ranking`: the last if no driver is known."""
        if len(self.positions) > 1:
            return self.ranking.bins(self._total_score(table))
        position = self.positions[0]
        return self._columns[position].bins(table.column(position))

    def _total_score(self, table: Table) -> np.ndarray:
        total, any_known = np.zeros(table.shape[0]), np.zeros(table.shape[0], bool)
        for position, driver in self._columns.items():
            bins, scores = driver.bins(table.column(position)), driver.ranking.scores
            total += np.append(scores, 0)[bins]
            any_known |= bins < len(scores)
        # Sums that differ by rounding alone are ties.
        return np.where(any_known, total.round(9), np.nan)


def _measurements_first(table: Table, positions: np.ndarray) -> Iterator[int]:
    """Yield the positions, with those that say which row it is, or when, last."""
    labels = []
    for j in positions:
        column, name = table.column(j), table.names and table.names[j]
        # A key's name is enough here, as the key of another table may repeat.
        if is_key_name(name) or holds_dates(column) or is_identifier(column):
            labels.append(j)
        else:
            yield j
    yield from labels

"""The columns on which a row's chance depends, in MARMasker and CovariateShift."""

import re
from typing import Any

import numpy as np

from sklearn_synth._frames import Table
from sklearn_synth.corruption._columns import (
    UnsuitableColumn,
    learn_columns,
    resolve_columns,
)
from sklearn_synth.corruption._ranks import ColumnRanking, Ranking

_ID_NAME = re.compile(r"(.*[_ .-])?(?i:id|index)|.*[a-z](Id|ID)|Unnamed: 0")
_DATE_TEXT = re.compile(r"\d{4}[-/]\d\d\b|\d\d?[-./]\w{1,3}[-./]\d\d")


class Drivers:
    """A ranking of the rows by the sum of their ranks in some columns.

    Without `depends_on`, the driver is the first usable one of `candidates`.
    """

    def __init__(
        self, table: Table, depends_on: Any, candidates: np.ndarray, owner: str
    ) -> None:
        named = depends_on is not None
        problem = "cannot depend on all of `depends_on`" if named else "finds no driver"
        self._columns = learn_columns(
            table,
            resolve_columns(table, depends_on, "depends_on")
            if named
            else _measurements_first(table, candidates),
            ColumnRanking,
            strict=named,
            failure=f"{owner} {problem}",
            at_most=None if named else 1,
        )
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


def _measurements_first(table: Table, positions: np.ndarray) -> Any:
    """Yield the positions, with those of counters, identifiers and dates last."""
    labels = []
    for position in positions:
        if _labels_rows(table, position):
            labels.append(position)
        else:
            yield position
    yield from labels


def _labels_rows(table: Table, position: int) -> bool:
    """Tell if a column says which row this is or when it came, and not what it is."""
    column = table.column(position)
    if table.names is not None and _ID_NAME.fullmatch(str(table.names[position])):
        return True
    if column.levels is not None:
        return all(_DATE_TEXT.match(str(level)) for level in column.levels[:20])
    if column.kind != "number":
        return column.kind == "time" and not column.is_duration
    values = column.values[column.observed()]
    is_whole = np.isfinite(values).all() and (values == values.round()).all()
    return len(values) >= 3 and is_whole and _is_numbering(values)


def _is_numbering(values: np.ndarray) -> bool:
    """Tell counters, time stamps and random keys from measured whole numbers."""
    n, ordered = len(values), np.sort(values)
    low, high = float(ordered[0]), float(ordered[-1])
    is_sorted = n >= 10 and any((values == v).all() for v in (ordered, ordered[::-1]))
    is_long = n >= 10 and max(-low, high) >= 1e7  # as 20240131, or a Unix time
    if (ordered[1:] == ordered[:-1]).any():
        return is_sorted and is_long
    # n draws from a range of n**2 / 6 hold a repeat 95 times in 100.
    is_crowded = n**2 > 6 * (high - low)
    # Random keys are uniform: this is Kolmogorov's test, at a level of 0.001.
    distance = np.abs(ordered - np.linspace(low, high, n)).max() / max(high - low, 1)
    return is_sorted or is_crowded or (is_long and distance < 1.95 / n**0.5)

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
_DATE_TEXT = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}")


class Drivers:
    """A ranking of the rows by the sum of their ranks in some columns.

    Without `depends_on`, the driver is the first usable one of `candidates`.
    """

    def __init__(
        self, table: Table, depends_on: Any, candidates: np.ndarray, owner: str
    ) -> None:
        if depends_on is None:
            self._columns = learn_columns(
                table,
                _measurements_first(table, candidates),
                ColumnRanking,
                strict=False,
                failure=f"{owner} finds no column to depend on",
                at_most=1,
            )
        else:
            self._columns = learn_columns(
                table,
                resolve_columns(table, depends_on, "depends_on"),
                ColumnRanking,
                strict=True,
                failure=f"{owner} cannot depend on all of `depends_on`",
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
    if (
        len(values) < 3
        or not np.isfinite(values).all()
        or (values != values.round()).any()
    ):
        return False
    ordered = np.sort(values)
    if (ordered[1:] == ordered[:-1]).any():
        return False
    # Whole numbers that merely happen to differ are neither sorted nor this crowded:
    # n draws from a range of n**2 / 6 hold a repeat 95 times in 100.
    is_sorted = len(values) >= 10 and (values == ordered).all()
    return is_sorted or len(values) ** 2 > 6 * (float(ordered[-1]) - float(ordered[0]))

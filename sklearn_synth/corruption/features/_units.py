"""A corruptor that gives values in the wrong unit."""

from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._frames import Block, Table, read_table
from sklearn_synth._random import RandomStateLike
from sklearn_synth._validation import FINITE
from sklearn_synth.corruption._columns import UnsuitableColumn, finite_numbers
from sklearn_synth.corruption.features._cells import ValueCorruptor
from sklearn_synth.corruption.features._draws import Draws

# Times are held as microseconds. This many fit every dtype, nanoseconds included.
_TIME_LIMIT = 2**63 // 1000


class UnitError(ValueCorruptor):
    """Give random cells in another unit: ``value * factor + offset``.

    Grams for kilograms, Fahrenheit for Celsius, local time for UTC. Integers stay
    integers if every result is whole. Cells that it cannot change, such as zeros under
    a factor alone, are not counted in `realized_rate`.

    Parameters
    ----------
    rate : float, default=0.1
        The chance that a cell changes, from 0 to 1.
    factor : float, default=None
        What values are multiplied by: by default 1000, or 1 if `offset` is given. For
        dates it multiplies the time since 1970, so 0.001 reads seconds as milliseconds.
    offset : float, str or timedelta, default=None
        What is added then: a number for numbers, and for dates and durations what
        :class:`pandas.Timedelta` takes, such as "1D" or "-5h". Dates keep their
        resolution, so a column of days needs whole days.
    columns : int, str, slice, array-like or callable, default=None
        The columns to corrupt, as :class:`~sklearn.compose.ColumnTransformer` takes
        them. By default, all dates and durations if `offset` is a length of time, and
        otherwise all numeric ones (not booleans) that it can change.
    apply_to : {"both", "train", "test"}, default="both"
        "train" corrupts in `fit_transform` only, "test" in `transform` only.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, a higher rate changes the same cells and more.

    Attributes
    ----------
    {common_attributes}

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_synth import UnitError
    >>> days = pd.date_range("2024-03-01", periods=2)
    >>> X = pd.DataFrame({"kg": [61, 80], "day": days})
    >>> UnitError(1, factor=1000).fit_transform(X)["kg"].tolist()
    [61000, 80000]
    >>> UnitError(1, offset="-1D").fit_transform(X)["day"].dt.day.tolist()
    [29, 1]
    """

    _parameter_constraints = {
        **ValueCorruptor._parameter_constraints,
        "factor": [FINITE, None],
        "offset": [np.timedelta64, timedelta, str, FINITE, None],
    }

    def __init__(
        self,
        rate: float = 0.1,
        factor: float | None = None,
        offset: Any = None,
        *,
        columns: Any = None,
        apply_to: str = "both",
        random_state: RandomStateLike = None,
    ) -> None:
        self.rate = rate
        self.factor = factor
        self.offset = offset
        self.columns = columns
        self.apply_to = apply_to
        self.random_state = random_state

    def _learn(self, table: Table, candidates: np.ndarray) -> np.ndarray:
        self._shifts_times = isinstance(self.offset, np.timedelta64 | timedelta | str)
        offset = 0 if self.offset is None else self.offset
        self._offset = _microseconds(offset) if self._shifts_times else float(offset)
        factor = 1000 if self.offset is None else 1
        self._factor = float(factor if self.factor is None else self.factor)
        learned = self._learn_each(table, candidates, self._check, self._shifts_times)
        return np.array(list(learned))

    def _check(self, column: Block) -> None:
        if self._shifts_times:
            if column.kind != "time":
                raise UnsuitableColumn("holds no dates or durations to add a time to")
        elif column.kind != "time":
            finite_numbers(column)
        elif self.columns is None or self._offset:
            raise UnsuitableColumn(
                "holds dates or durations (give `offset` as a time, such as '1D')"
            )
        if len(column.too_large_for_floats()):
            raise UnsuitableColumn("holds integers above 2**53, which floats round")
        is_control = (self._factor, self._offset) == (1, 0)
        if not is_control and not self._eligible(column).any():
            raise UnsuitableColumn("has no value that this factor and offset change")

    def _corrupt(self, table: Table, draws: Draws) -> Any:
        changes = dict(self._changes(table, draws))
        result = table.with_values(changes)
        if self._shifts_times:
            written = read_table(result)
            for j, (rows, _) in changes.items():
                if np.array_equal(
                    *(t.column(j).values[rows] for t in (written, table))
                ):
                    raise ValueError(
                        f"offset={self.offset!r} is finer than {table.describe(j)} can "
                        "hold. Give a longer one, or leave the column out of `columns`."
                    )
        return result

    def _eligible(self, cells: Block) -> np.ndarray:
        old = cells.numbers()
        with np.errstate(over="ignore", invalid="ignore"):
            new = (old * self._factor + self._offset).astype(cells.float_dtype)
        return np.isfinite(old) & (new != old)

    def _new_values(self, column: Block, rows: np.ndarray, draws: Draws) -> np.ndarray:
        old = column.values[rows, 0].astype(np.float64)
        with np.errstate(over="ignore"):
            new = old * self._factor + self._offset
        is_time = column.kind == "time"
        if not (np.abs(new) < (_TIME_LIMIT if is_time else np.inf)).all():
            raise UnsuitableColumn("would overflow at this factor and offset")
        if is_time:
            return column.labels(rows) + np.rint(new - old).astype("m8[us]")
        return new


def _microseconds(offset: Any) -> float:
    try:
        return pd.Timedelta(offset) / pd.Timedelta(1, "us")
    except ValueError as error:
        raise ValueError(
            f"offset should be a number, or a time such as '1D', got {offset!r}."
        ) from error

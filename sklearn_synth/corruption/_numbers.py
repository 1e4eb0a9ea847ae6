"""Wrong numbers: all of them moved a little, a few moved far, or in another unit."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._frames import Block, Table, are_whole, is_flag, read_table
from sklearn_synth._random import RandomStateLike
from sklearn_synth._validation import FINITE, NON_NEGATIVE, POSITIVE
from sklearn_synth.corruption._base import (
    CONSTRAINTS,
    CellCorruptor,
    RateCorruptor,
    ValueCorruptor,
)
from sklearn_synth.corruption._columns import (
    UnsuitableColumn,
    finite_numbers,
    mean_and_std,
    robust_std,
    varying_numbers,
)
from sklearn_synth.corruption._draws import Draws

# Times are held as microseconds. This many fit every dtype, nanoseconds included.
_TIME_LIMIT = 2**63 // 1000


class NumberCorruptor(CellCorruptor):
    """A corruptor that computes new values for finite numbers."""

    plausible: bool = False

    @abstractmethod
    def _move(self, tile: Block, draws: Draws) -> np.ndarray:
        """Return the tile's new values; gaps and infinities stay what they are."""

    def _learn_limits(self, table: Table) -> None:
        """Find the columns that are whole, never negative, and only 0 or 1."""
        self._whole, self._amounts, self._flags = np.zeros((3, table.shape[1]), bool)
        for j in self.columns_.tolist() if self.plausible else ():
            values = finite_numbers(table.column(j))
            self._whole[j] = are_whole(values)
            self._amounts[j] = values.min() >= 0
            self._flags[j] = self._whole[j] and is_flag(values)

    def _corrupt(self, table: Table, draws: Draws) -> Any:
        blocks = list(table.select(self.columns_))
        table.check_exact_as_float(blocks)
        moved = [b.map(lambda tile: self._moved(table, tile, draws)) for b in blocks]
        if not self.plausible or all(b.values.dtype.kind == "f" for b in blocks):
            return table.with_numbers(moved)
        changes = {}  # Written cell by cell, integers keep their dtype.
        for old, new in zip(blocks, moved, strict=True):
            changed = (new.values != old.values) & old.observed()
            for i in np.flatnonzero(changed.any(axis=0)):
                rows = np.flatnonzero(changed[:, i])
                changes[int(old.positions[i])] = rows, new.values[rows, i]
        return table.with_values(changes)

    def _moved(self, table: Table, tile: Block, draws: Draws) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            moved = self._move(tile, draws).astype(tile.float_dtype, copy=False)
        if not np.isfinite(moved).all():
            overflowed = (np.isfinite(tile.numbers()) & ~np.isfinite(moved)).any(axis=0)
            if overflowed.any():
                raise ValueError(
                    f"{type(self).__name__} would move values of "
                    f"{table.describe(tile.positions[overflowed][0])} past the range "
                    f"of {moved.dtype}. Rescale the column, or move it less far."
                )
        return moved

    def _check_precision(self, table: Table, steps: np.ndarray) -> None:
        """Refuse steps, one for each column of X, that rounding would undo."""
        stride = max(1, table.shape[0] // 100)
        for block in table.select(np.flatnonzero(steps)):
            sample = block.cut(slice(None, None, stride), slice(None))
            values = np.abs(sample.numbers()).astype(block.float_dtype)
            with np.errstate(over="ignore", invalid="ignore"):
                n_lost = (np.spacing(values) > abs(steps[block.positions])).sum(axis=0)
            if (lost := 2 * n_lost > np.isfinite(values).sum(axis=0)).any():
                position = block.positions[lost][0]
                raise ValueError(
                    f"{type(self).__name__} would move {table.describe(position)} by "
                    f"about {steps[position]:g}, which {values.dtype} cannot resolve "
                    "at the size of its values. Move it farther, centre it, or leave "
                    "it out of `columns`."
                )


@dataclass(eq=False, repr=False)
class GaussianNoise(NumberCorruptor):
    """Add independent normal noise to numbers: ``X + scale * Z``.

    Integers become floats, and float32 stays float32. Gaps and infinities stay.

    Parameters
    ----------
    scale : float, default=0.1
        The standard deviation of the noise, in the units of the columns.
    relative : bool, default=False
        If True, `scale` counts standard deviations of each training column.
    plausible : bool, default=False
        If True, a column keeps the traits of its training values. If none was negative,
        noise bounces back from 0, and in a column of 0 and 1 from 1 as well. If all
        were whole, integers stay integers, and are rounded up or down at random, so
        that small noise does not vanish.
    columns : int, str, slice, array-like or callable, default=None
        The columns to corrupt, as :class:`~sklearn.compose.ColumnTransformer` takes
        them. By default, all numeric ones (not booleans), less the constant ones if
        `relative`.
    apply_to : {"both", "train", "test"}, default="both"
        "train" corrupts in `fit_transform` only, "test" in `transform` only.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, every scale has the same Z.

    Attributes
    ----------
    scale_ : ndarray of shape (`n_features_in_`,)
        The standard deviation of the noise in each column; 0 where there is none.
    columns_ : ndarray of shape (n_columns,)
        The positions of the columns that it acts on.
    distinct_rows_ : bool
        Whether no two training rows were equal; see :ref:`batches`.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if those were distinct strings.

    See Also
    --------
    OutlierInjector : Moves a few cells far.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import GaussianNoise
    >>> X = np.array([[1.0, 100.0], [3.0, 300.0]])
    >>> noise = GaussianNoise(0.1, relative=True, random_state=0)
    >>> noise.fit_transform(X).round(2)
    array([[  0.86,  89.38],
           [  3.  , 309.34]])
    >>> noise.scale_
    array([ 0.1, 10. ])
    """

    scale: float = 0.1
    _: KW_ONLY
    relative: bool = False
    plausible: bool = False
    columns: Any = None
    apply_to: str = "both"
    random_state: RandomStateLike = None

    strength_parameter = "scale"
    _parameter_constraints = CONSTRAINTS | {
        "scale": [NON_NEGATIVE],
        "relative": ["boolean"],
    }

    def _learn(self, table: Table) -> None:
        learn = mean_and_std if self.relative else _own_units
        self.scale_ = float(self.scale) * self._learn_spreads(table, learn)[1]
        self._check_precision(table, self.scale_)
        self._learn_limits(table)

    def _move(self, tile: Block, draws: Draws) -> np.ndarray:
        old, moved = tile.numbers(), draws.normal(tile.rows, tile.positions)
        moved *= self.scale_[tile.positions]
        moved += old
        if not self.plausible:
            return moved
        # A test value that is out of bounds already stays on its side of them.
        np.abs(moved, out=moved, where=self._amounts[tile.positions] & (old >= 0))
        if (flags := self._flags[tile.positions]).any():
            flags = flags & (old >= 0) & (old <= 1)
            moved[flags] = 1 - np.abs(moved[flags] % 2 - 1)
        if (whole := self._whole[tile.positions]).any():
            dither = draws.second.uniform(tile.rows, tile.positions)
            np.floor(moved + dither, out=moved, where=whole)
        return moved


def _own_units(column: Block) -> tuple[float, float]:
    """Check that a column holds numbers, and give it a centre of 0 and a scale of 1."""
    # A finite number is nearly always at the top, which spares reading the rest.
    top = column.cut(slice(1), slice(None))
    if column.kind != "number" or not np.isfinite(top.numbers()[0, 0]):
        finite_numbers(column)
    return 0.0, 1.0


@dataclass(eq=False, repr=False)
class OutlierInjector(NumberCorruptor, RateCorruptor):
    """Move random cells far out.

    A cell's distance from the training median of its column grows by `magnitude`
    robust standard deviations, and it lands on either side with equal chance. So it
    ends at least that far out, wherever it began. Integers become floats, and float32
    stays float32. Gaps and infinities stay, and are not counted.

    Parameters
    ----------
    rate : float, default=0.05
        The chance that a cell becomes an outlier, from 0 to 1.
    magnitude : float, default=10.0
        How far, in robust standard deviations: the median absolute deviation of the
        training column, scaled to match a normal's. Where most values are equal or
        nearly so, it is taken over the others.
    plausible : bool, default=False
        If True, a column keeps the traits of its training values. If none was negative,
        an outlier goes up where down would pass zero. If all were whole, outliers are
        rounded outwards, and integers stay integers. Columns of 0 and 1 count as
        booleans.
    columns : int, str, slice, array-like or callable, default=None
        The columns to corrupt, as :class:`~sklearn.compose.ColumnTransformer` takes
        them. By default, all numeric ones (not booleans) that are not constant.
    apply_to : {"both", "train", "test"}, default="both"
        "train" corrupts in `fit_transform` only, "test" in `transform` only.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, a higher rate makes the same outliers and more.

    Attributes
    ----------
    center_ : ndarray of shape (`n_features_in_`,)
        The median of each column; 0 for those it leaves alone.
    scale_ : ndarray of shape (`n_features_in_`,)
        The robust standard deviation of each column; 0 for those it leaves alone.
    columns_ : ndarray of shape (n_columns,)
        The positions of the columns that it acts on.
    distinct_rows_ : bool
        Whether no two training rows were equal; see :ref:`batches`.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if those were distinct strings.

    See Also
    --------
    GaussianNoise : Moves every cell a little.
    ResponseContaminator : Makes outliers in the target.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import OutlierInjector
    >>> X = np.arange(10.0).reshape(-1, 1)
    >>> OutlierInjector(0.2, random_state=0).fit_transform(X).ravel().round()
    array([  0., -36.,   2.,  43.,   4.,  42.,   6.,   7.,   8.,   9.])
    """

    rate: float = 0.05
    _: KW_ONLY
    magnitude: float = 10.0
    plausible: bool = False
    columns: Any = None
    apply_to: str = "both"
    random_state: RandomStateLike = None

    _parameter_constraints = CONSTRAINTS | {"magnitude": [POSITIVE]}

    def _learn(self, table: Table) -> None:
        self.center_, self.scale_ = self._learn_spreads(table, self._center_and_scale)
        self._check_precision(table, float(self.magnitude) * self.scale_)
        self._learn_limits(table)

    def _center_and_scale(self, column: Block) -> tuple[float, float]:
        numbers = varying_numbers(column)
        if self.plausible and is_flag(numbers):
            raise UnsuitableColumn("holds only 0 and 1, so no outlier is plausible")
        return float(np.median(numbers)), robust_std(numbers)

    def _eligible(self, cells: Block) -> np.ndarray:
        return np.isfinite(cells.numbers())

    def _move(self, tile: Block, draws: Draws) -> np.ndarray:
        moved = np.array(tile.numbers())
        picked = draws.below(tile.rows, tile.positions, float(self.rate))
        rows, offsets = np.nonzero(picked & np.isfinite(moved))
        columns = tile.positions[offsets]
        center = self.center_[columns]
        distance = np.abs(moved[rows, offsets] - center)
        distance += float(self.magnitude) * self.scale_[columns]
        upwards = draws.second.below(rows[None] + tile.first_row, columns, 0.5)[0]
        upwards |= self._amounts[columns] & (distance > center)
        outliers = center + np.where(upwards, distance, -distance)
        rounded = np.where(upwards, np.ceil(outliers), np.floor(outliers))
        moved[rows, offsets] = np.where(self._whole[columns], rounded, outliers)
        return moved


@dataclass(eq=False, repr=False)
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
    columns_ : ndarray of shape (n_columns,)
        The positions of the columns that it acts on.
    distinct_rows_ : bool
        Whether no two training rows were equal; see :ref:`batches`.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if those were distinct strings.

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

    rate: float = 0.1
    factor: float | None = None
    offset: Any = None
    _: KW_ONLY
    columns: Any = None
    apply_to: str = "both"
    random_state: RandomStateLike = None

    _parameter_constraints = CONSTRAINTS | {
        "factor": [FINITE, None],
        "offset": [np.timedelta64, timedelta, str, FINITE, None],
    }

    def _learn(self, table: Table) -> None:
        self._shifts_times = isinstance(self.offset, np.timedelta64 | timedelta | str)
        offset = 0 if self.offset is None else self.offset
        self._offset = _microseconds(offset) if self._shifts_times else float(offset)
        factor = 1000 if self.offset is None else 1
        self._factor = float(factor if self.factor is None else self.factor)
        self._learn_each(table, self._check, any_text=self._shifts_times)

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
                if (written.column(j).values == table.column(j).values)[rows].all():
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

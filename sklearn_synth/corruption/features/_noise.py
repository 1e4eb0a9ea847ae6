"""Corruptors that move numbers: all of them a little, or a few of them far."""

from typing import Any

import numpy as np

from sklearn_synth._frames import Block, Table
from sklearn_synth._random import RandomStateLike
from sklearn_synth._validation import NON_NEGATIVE, POSITIVE
from sklearn_synth.corruption._columns import (
    UnsuitableColumn,
    finite_numbers,
    mean_and_std,
    varying_numbers,
)
from sklearn_synth.corruption._robust import robust_std
from sklearn_synth.corruption.features._cells import RateCorruptor
from sklearn_synth.corruption.features._draws import Draws
from sklearn_synth.corruption.features._numeric import NumberCorruptor, is_flag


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
    {common_attributes}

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

    strength_parameter = "scale"
    _parameter_constraints = {
        **NumberCorruptor._parameter_constraints,
        "scale": [NON_NEGATIVE],
        "relative": ["boolean"],
    }

    def __init__(
        self,
        scale: float = 0.1,
        *,
        relative: bool = False,
        plausible: bool = False,
        columns: Any = None,
        apply_to: str = "both",
        random_state: RandomStateLike = None,
    ) -> None:
        self.scale = scale
        self.relative = relative
        self.plausible = plausible
        self.columns = columns
        self.apply_to = apply_to
        self.random_state = random_state

    def _learn(self, table: Table, candidates: np.ndarray) -> np.ndarray:
        units = self._learn_each(table, candidates, self._unit)
        columns = np.array(list(units))
        self.scale_ = np.zeros(table.shape[1])
        self.scale_[columns] = [float(self.scale) * unit for unit in units.values()]
        self._check_precision(table, self.scale_)
        self._learn_limits(table, columns)
        return columns

    def _unit(self, column: Block) -> float:
        if self.relative:
            return mean_and_std(column)[1]
        # A finite number is nearly always at the top, which spares reading the rest.
        top = column.cut(slice(1), slice(None))
        if column.kind != "number" or not np.isfinite(top.numbers()[0, 0]):
            finite_numbers(column)
        return 1.0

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
    {common_attributes}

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

    _parameter_constraints = {
        **NumberCorruptor._parameter_constraints,
        **RateCorruptor._parameter_constraints,
        "magnitude": [POSITIVE],
    }

    def __init__(
        self,
        rate: float = 0.05,
        *,
        magnitude: float = 10.0,
        plausible: bool = False,
        columns: Any = None,
        apply_to: str = "both",
        random_state: RandomStateLike = None,
    ) -> None:
        self.rate = rate
        self.magnitude = magnitude
        self.plausible = plausible
        self.columns = columns
        self.apply_to = apply_to
        self.random_state = random_state

    def _learn(self, table: Table, candidates: np.ndarray) -> np.ndarray:
        learned = self._learn_each(table, candidates, self._center_and_scale)
        columns = np.array(list(learned))
        self.center_, self.scale_ = np.zeros((2, table.shape[1]))
        self.center_[columns], self.scale_[columns] = zip(
            *learned.values(), strict=True
        )
        self._check_precision(table, float(self.magnitude) * self.scale_)
        self._learn_limits(table, columns)
        return columns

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

"""Missing values, whose chance depends on nothing, on other columns or on the value."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._frames import Block, Table, is_text, read_array
from sklearn_synth._random import RandomStateLike
from sklearn_synth._validation import COUNT
from sklearn_synth.corruption._base import CONSTRAINTS, ValueCorruptor
from sklearn_synth.corruption._columns import CONTENTS, UnsuitableColumn
from sklearn_synth.corruption._draws import Draws, as_limits
from sklearn_synth.corruption._ranks import ColumnRanking, Drivers


class Masker(ValueCorruptor):
    """A corruptor that removes the cells it picks, or writes a sentinel in them."""

    missing_value: Any = None
    _sentinel: Any = None  # `missing_value` as a block of one cell

    def propensity(self, X: Any) -> np.ndarray:
        """Return the chance that each cell goes missing, whatever `apply_to` is.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The data. It may have gaps; where they hide what a chance depends on, that
            chance is `rate`.

        Returns
        -------
        chances : ndarray of shape (n_samples, n_features)
            From 0 to 1, and 0 outside `columns_`.
        """
        table = self._read_fitted(X)
        chances = np.zeros(table.shape)
        chances[:, self.columns_] = self._chances(table)
        return chances[:, 0] if table.is_series else chances

    def _chances(self, table: Table) -> np.ndarray | float:
        """Return what broadcasts to the chances of the cells in `columns_`."""
        return self.rate

    def _learn(self, table: Table) -> None:
        self._sentinel = None
        if pd.isna(self.missing_value):
            return
        self._sentinel = sentinel = read_array(np.array([self.missing_value], object))

        def check(column: Block) -> None:
            is_alike = column.kind == sentinel.kind and not column.is_duration
            if not is_alike or is_text(column) != is_text(sentinel):
                raise UnsuitableColumn(
                    f"holds {CONTENTS[column.kind]}, unlike "
                    f"missing_value={self.missing_value!r}"
                )

        self._learn_each(table, check, any_text=is_text(sentinel))

    def _eligible(self, cells: Block) -> np.ndarray:
        """A cell that holds the sentinel is missing already."""
        if self._sentinel is None:
            return cells.observed()
        if cells.levels is None:
            return cells.observed() & (cells.values != self._sentinel.values.item())
        return np.append(cells.levels != self.missing_value, False)[cells.values]

    def _mask(self, table: Table, draws: Draws) -> np.ndarray:
        return self._picked(table, draws)

    def _corrupt(self, table: Table, draws: Draws) -> Any:
        if self._sentinel is not None:
            return super()._corrupt(table, draws)
        return table.with_gaps(self.columns_, self._picked(table, draws))

    def _new_values(self, column: Block, rows: np.ndarray, draws: Draws) -> np.ndarray:
        return self._sentinel.labels(np.zeros_like(rows))


@dataclass(eq=False, repr=False)
class MCARMasker(Masker):
    """Remove cells completely at random.

    Each cell goes missing independently of all values, seen or hidden. A gap is null in
    polars. Elsewhere it looks as :func:`pandas.read_csv` gives it: NaN, for which
    integers become floats, unless the dtype has a missing value of its own.

    Parameters
    ----------
    rate : float, default=0.1
        The chance that a cell goes missing, from 0 to 1.
    missing_value : number, str, date or None, default=None
        A sentinel such as -999 or "n/a" to write in place of a gap. Only columns of its
        kind can then be masked.
    columns : int, str, slice, array-like or callable, default=None
        The columns to corrupt, as :class:`~sklearn.compose.ColumnTransformer` takes
        them. By default, all.
    apply_to : {"both", "train", "test"}, default="both"
        "train" corrupts in `fit_transform` only, "test" in `transform` only.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, a higher rate removes the same cells and more.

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

    See Also
    --------
    MARMasker : The chance depends on other columns.
    MNARMasker : The chance depends on the hidden value.
    BlockMasker : Gaps come in runs of rows.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import MCARMasker
    >>> X = np.arange(12).reshape(4, 3)
    >>> masker = MCARMasker(0.25, random_state=0)
    >>> masker.fit_transform(X)
    array([[nan, nan,  2.],
           [ 3., nan,  5.],
           [ 6.,  7., nan],
           [ 9., 10., 11.]])
    >>> masker.realized_rate(X)
    0.3333333333333333
    """

    rate: float = 0.1
    _: KW_ONLY
    missing_value: Any = None
    columns: Any = None
    apply_to: str = "both"
    random_state: RandomStateLike = None


@dataclass(eq=False, repr=False)
class BlockMasker(Masker):
    """Remove runs of consecutive rows, as when a sensor fails for a while.

    Each column is cut into blocks from an offset of its own, and each block goes
    missing independently. Neighbouring blocks may merge into a longer run, and the
    first and last block of a batch may be short.

    The damage depends on the order of the rows, and so on the batch. It fails
    scikit-learn's two checks of row order, which `expected_failed_checks` lists in the
    form that :func:`~sklearn.utils.estimator_checks.check_estimator` takes.

    Parameters
    ----------
    rate : float, default=0.1
        The expected share of cells that go missing, from 0 to 1.
    block_length : int, default=10
        The number of rows in an outage. The fewer blocks the data holds, the more the
        share that goes missing varies.
    missing_value : number, str, date or None, default=None
        A sentinel such as -999 or "n/a" to write in place of a gap. Only columns of its
        kind can then be masked.
    columns : int, str, slice, array-like or callable, default=None
        The columns to corrupt, as :class:`~sklearn.compose.ColumnTransformer` takes
        them. By default, all.
    apply_to : {"both", "train", "test"}, default="both"
        "train" corrupts in `fit_transform` only, "test" in `transform` only.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, a higher rate removes the same blocks and more.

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

    See Also
    --------
    MCARMasker : Cells go missing one by one.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import BlockMasker
    >>> X = np.arange(12.0).reshape(-1, 1)
    >>> BlockMasker(0.3, block_length=3, random_state=0).fit_transform(X).ravel()
    array([ 0.,  1.,  2.,  3., nan, nan, nan,  7.,  8.,  9., 10., 11.])
    """

    rate: float = 0.1
    _: KW_ONLY
    block_length: int = 10
    missing_value: Any = None
    columns: Any = None
    apply_to: str = "both"
    random_state: RandomStateLike = None

    expected_failed_checks = {
        "check_methods_sample_order_invariance": "An outage is a run of rows.",
        "check_methods_subset_invariance": "An outage is a run of rows.",
    }
    _parameter_constraints = CONSTRAINTS | {"block_length": [COUNT]}
    _damages_runs = True

    def _choose(self, table: Table, draws: Draws) -> Iterator[tuple[Block, np.ndarray]]:
        # A longer block would cover any batch just the same, and overflow.
        length = min(int(self.block_length), 2**60)
        phases = draws.second.uniform(slice(1), np.arange(table.shape[1]))[0]
        offsets = (phases * length).astype(np.int64)
        for tile in table.tiles(self.columns_):
            # Every cell takes the draw of its block's first row.
            rows = np.arange(tile.rows.start, tile.rows.stop)[:, None]
            shifts = offsets[tile.positions]
            starts = np.maximum((rows + shifts) // length * length - shifts, 0)
            yield tile, draws.below(starts, tile.positions, float(self.rate))


@dataclass(eq=False, repr=False)
class MARMasker(Masker):
    """Remove cells at random, with a chance that depends on other columns.

    The log-odds that a row loses a cell rise in a straight line with the rank of its
    driver in the training data, from an intercept at which the training data meets
    `rate`. Given the drivers, cells go missing independently of their own values and
    of each other. Drivers are never masked.

    Parameters
    ----------
    rate : float, default=0.1
        The expected share of cells that go missing in the masked columns, from 0 to 1.
    depends_on : int, str, slice, array-like or callable, default=None
        The drivers, given like `columns`. They may hold numbers, booleans, dates or
        categories, whose levels rank in their declared order or else alphabetically.
        Several drivers count through the sum of their ranks. A row whose drivers are
        all missing or unseen levels has the chance `rate`. By default, the first
        column outside `columns` that varies; a counter, an identifier or a date only if
        there is no other.
    strength : float, default=1.5
        The rise in log-odds per standard deviation of rank, from -100 to 100. The two
        groups of a binary driver lie 1.73 of those apart. A negative strength masks
        rows with low drivers, and 0 is completely at random.
    missing_value : number, str, date or None, default=None
        A sentinel such as -999 or "n/a" to write in place of a gap. Only columns of its
        kind can then be masked.
    columns : int, str, slice, array-like or callable, default=None
        The columns to corrupt, as :class:`~sklearn.compose.ColumnTransformer` takes
        them. By default, all but the drivers.
    apply_to : {"both", "train", "test"}, default="both"
        "train" corrupts in `fit_transform` only, "test" in `transform` only.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, a higher rate removes the same cells and more.

    Attributes
    ----------
    drivers_ : ndarray of shape (n_drivers,)
        The positions of the drivers.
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
    MCARMasker : The chance is the same everywhere.
    MNARMasker : The chance depends on the hidden value.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from sklearn_synth import MARMasker
    >>> X = pd.DataFrame({"site": ["a", "b"] * 5000, "income": np.arange(10000.0)})
    >>> masked = MARMasker(0.2, depends_on="site", random_state=0).fit_transform(X)
    >>> masked["income"].isna().groupby(X["site"]).mean().round(2).to_dict()
    {'a': 0.04, 'b': 0.36}
    """

    rate: float = 0.1
    _: KW_ONLY
    depends_on: Any = None
    strength: float = 1.5
    missing_value: Any = None
    columns: Any = None
    apply_to: str = "both"
    random_state: RandomStateLike = None

    def _learn(self, table: Table) -> None:
        self._drivers = self._learn_drivers(table)
        self._kinds.update(self._drivers.kinds)
        self.drivers_ = self._drivers.positions
        self.columns_ = np.setdiff1d(self.columns_, self.drivers_)
        if len(self.columns_) == 0:
            raise ValueError(
                "MARMasker has no column to mask, since drivers are never masked and "
                f"`depends_on` takes them all (n_features={table.shape[1]})."
            )
        super()._learn(table)
        ranking = self._drivers.ranking
        n_bins, eligible = len(ranking.scores), self._eligible_per_row(table)
        weights = np.bincount(self._drivers.bins(table), eligible, n_bins)[:n_bins]
        if np.count_nonzero(weights) < 2:
            raise ValueError(
                f"MARMasker cannot depend on {self._drivers.description}: the rows "
                "that have cells to mask do not differ in it, or every cell is missing."
            )
        self._bin_chances = ranking.chances(self.rate, self.strength, weights)

    def _learn_drivers(self, table: Table) -> Drivers:
        named = self.columns_[:0] if self.columns is None else self.columns_
        free = np.setdiff1d(np.arange(table.shape[1]), named)
        if len(free) == 0 and self.depends_on is None:
            raise ValueError(
                "MARMasker needs a driver that it never masks, but `columns` takes "
                "every column of X. Leave one out."
            )
        drivers = Drivers(table, self.depends_on, free, "MARMasker")
        if len(both := np.intersect1d(drivers.positions, named)):
            raise ValueError(
                f"`columns` and `depends_on` both have {table.describe(both[0])}, but "
                "a driver is never masked. MNARMasker hides values by their own size."
            )
        return drivers

    def _eligible_per_row(self, table: Table) -> np.ndarray:
        counts = np.full(table.shape[0], float(len(self.columns_)))
        for tile in table.tiles(self.columns_):
            if not (eligible := self._eligible(tile)).all():
                counts[tile.rows] -= np.count_nonzero(~eligible, axis=1)
        return counts

    def _chances(self, table: Table) -> np.ndarray:
        return self._bin_chances[self._drivers.bins(table), None]

    def _choose(self, table: Table, draws: Draws) -> Iterator[tuple[Block, np.ndarray]]:
        limits = as_limits(self._bin_chances)[self._drivers.bins(table), None]
        for tile in table.tiles(self.columns_):
            yield tile, draws.bits(tile.rows, tile.positions) <= limits[tile.rows]


@dataclass(eq=False, repr=False)
class MNARMasker(Masker):
    """Remove cells with a chance that grows with their own value.

    The log-odds that a cell goes missing rise in a straight line with its rank among
    the training values of its column, from an intercept at which that column meets
    `rate`. The values that remain are therefore a biased sample.

    Parameters
    ----------
    rate : float, default=0.1
        The expected share of cells that go missing in each column, from 0 to 1.
    strength : float, default=1.5
        The rise in log-odds per standard deviation of rank, from -100 to 100. A
        negative strength hides low values, 0 is completely at random, and 100 is
        nearly a sharp cut-off.
    missing_value : number, str, date or None, default=None
        A sentinel such as -999 or "n/a" to write in place of a gap. Only columns of its
        kind can then be masked.
    columns : int, str, slice, array-like or callable, default=None
        The columns to corrupt, as :class:`~sklearn.compose.ColumnTransformer` takes
        them. By default, all that have an order and are not constant: numbers,
        booleans, dates and ordered categories.
    apply_to : {"both", "train", "test"}, default="both"
        "train" corrupts in `fit_transform` only, "test" in `transform` only.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, a higher rate removes the same cells and more.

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

    See Also
    --------
    MCARMasker : The chance is the same everywhere.
    MARMasker : The chance depends on other columns.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import MNARMasker
    >>> X = np.linspace(0, 100, 10000).reshape(-1, 1)
    >>> masked = MNARMasker(0.3, random_state=0).fit_transform(X)
    >>> round(X.mean()), round(np.nanmean(masked))
    (50, 40)
    """

    rate: float = 0.1
    _: KW_ONLY
    strength: float = 1.5
    missing_value: Any = None
    columns: Any = None
    apply_to: str = "both"
    random_state: RandomStateLike = None

    def _learn(self, table: Table) -> None:
        super()._learn(table)
        self._rankings = self._learn_each(table, _rank_ordered)
        # Columns without ties or gaps all have the same bins, so one solution serves.
        solved: dict[bytes, np.ndarray] = {}
        self._bin_chances = {}
        for position, column in self._rankings.items():
            weights = column.ranking.counts
            if self._sentinel is not None:  # Its cells cannot go missing again.
                cells = table.column(position)
                bins = column.bins(cells, np.flatnonzero(self._eligible(cells)))
                weights = np.bincount(bins, minlength=len(weights))
            key = column.ranking.counts.tobytes() + weights.tobytes()
            if key not in solved:
                solved[key] = column.ranking.chances(self.rate, self.strength, weights)
            self._bin_chances[position] = solved[key]

    def _chances(self, table: Table) -> np.ndarray:
        bins = {j: rank.bins(table.column(j)) for j, rank in self._rankings.items()}
        return np.column_stack([self._bin_chances[j][bins[j]] for j in bins])

    def _choose(self, table: Table, draws: Draws) -> Iterator[tuple[Block, np.ndarray]]:
        for position, ranking in self._rankings.items():
            limits = as_limits(self._bin_chances[position])
            for tile in table.column(position).tiles():
                bits = draws.bits(tile.rows, tile.positions)[:, 0]
                # Ranking is the slow part, and no rank picks a cell past every limit.
                picked = bits <= limits.max()
                rows = np.flatnonzero(picked)
                picked[rows] = bits[rows] <= limits[ranking.bins(tile, rows)]
                yield tile, picked[:, None]


def _rank_ordered(column: Block) -> ColumnRanking:
    if column.kind == "category" and not column.ordered:
        raise UnsuitableColumn(
            "holds text or categories without an order (make it an ordered categorical)"
        )
    return ColumnRanking(column)

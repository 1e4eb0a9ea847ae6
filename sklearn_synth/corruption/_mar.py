"""Missing values whose chance depends on other, observed columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sklearn_synth._frames import Block, Table
from sklearn_synth._random import RandomStateLike
from sklearn_synth.corruption._columns import (
    COLUMNS,
    UnsuitableColumn,
    learn_columns,
    resolve_columns,
)
from sklearn_synth.corruption._draws import Draws, as_limits
from sklearn_synth.corruption._maskers import Masker
from sklearn_synth.corruption._ranks import STRENGTH, ColumnRanking, Ranking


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
        column outside `columns` that is neither constant nor a text identifier.
    strength : float, default=1.5
        The rise in log-odds per standard deviation of rank, from -100 to 100. The two
        groups of a binary driver lie 1.73 of those apart. A negative strength masks
        rows with low drivers, and 0 is completely at random.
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
        Whether no two training rows were equal. If so, a row meets the same fate in
        any batch and order. If not, every different batch is corrupted afresh.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns seen in `fit`.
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

    _parameter_constraints = {
        **Masker._parameter_constraints,
        "depends_on": COLUMNS,
        "strength": [STRENGTH],
    }

    def __init__(
        self,
        rate: float = 0.1,
        *,
        depends_on: Any = None,
        strength: float = 1.5,
        columns: Any = None,
        apply_to: str = "both",
        random_state: RandomStateLike = None,
    ) -> None:
        self.rate = rate
        self.depends_on = depends_on
        self.strength = strength
        self.columns = columns
        self.apply_to = apply_to
        self.random_state = random_state

    def _learn(self, table: Table, candidates: np.ndarray) -> np.ndarray:
        self._drivers = self._learn_drivers(table, candidates)
        self._kinds.update((j, table.kinds[j]) for j in self._drivers)
        self.drivers_ = np.array(list(self._drivers))
        columns = np.setdiff1d(candidates, self.drivers_)
        if len(columns) == 0:
            raise ValueError(
                "MARMasker has no column to mask, since drivers are never masked and "
                f"`depends_on` takes them all (n_features={table.shape[1]})."
            )
        self._ranking = self._learn_ranking(table)
        n_bins = len(self._ranking.scores)
        eligible = _observed_per_row(table, columns)
        weights = np.bincount(self._bins(table), eligible, n_bins)[:n_bins]
        if np.count_nonzero(weights) < 2:
            raise ValueError(
                f"MARMasker cannot depend on {self._describe_drivers(table)}: the rows "
                "that have cells to mask do not differ in it, or every cell is missing."
            )
        self._chances = self._ranking.chances(self.rate, self.strength, weights)
        return columns

    def _learn_drivers(
        self, table: Table, candidates: np.ndarray
    ) -> dict[int, ColumnRanking]:
        taken = candidates[:0] if self.columns is None else candidates
        if self.depends_on is not None:
            positions = resolve_columns(table, self.depends_on, "depends_on")
            if len(both := np.intersect1d(positions, taken)):
                raise ValueError(
                    f"`columns` and `depends_on` both have {table.describe(both[0])}, "
                    "but a driver is never masked. MNARMasker hides values by their "
                    "own size."
                )
            failure = "MARMasker cannot depend on all of `depends_on`"
            return learn_columns(
                table, positions, ColumnRanking, strict=True, failure=failure
            )
        positions = np.setdiff1d(np.arange(table.shape[1]), taken)
        if len(positions) == 0:
            raise ValueError(
                "MARMasker needs a driver that it never masks, but `columns` takes "
                "every column of X. Leave one out."
            )
        failure = "MARMasker finds no column to depend on"
        return learn_columns(
            table, positions, ColumnRanking, strict=False, failure=failure, at_most=1
        )

    def _learn_ranking(self, table: Table) -> Ranking:
        if len(self._drivers) == 1:
            return self._drivers[self.drivers_[0]].ranking
        try:
            return Ranking(self._total_score(table))
        except UnsuitableColumn:
            raise ValueError(
                f"MARMasker cannot depend on {self._describe_drivers(table)} together: "
                "their ranks cancel in every row, as those of a full set of one-hot "
                "columns do. Leave one out of `depends_on`."
            ) from None

    def _describe_drivers(self, table: Table) -> str:
        return ", ".join(map(table.describe, self.drivers_[:5]))

    def _total_score(self, table: Table) -> np.ndarray:
        """Sum the scores of each row's known drivers; NaN if it has none."""
        total, any_known = np.zeros(table.shape[0]), np.zeros(table.shape[0], bool)
        for position, driver in self._drivers.items():
            bins, scores = driver.bins(table.column(position)), driver.ranking.scores
            total += np.append(scores, 0)[bins]
            any_known |= bins < len(scores)
        # Sums that differ by rounding alone are ties.
        return np.where(any_known, total.round(9), np.nan)

    def _bins(self, table: Table) -> np.ndarray:
        if len(self._drivers) > 1:
            return self._ranking.bins(self._total_score(table))
        position = self.drivers_[0]
        return self._drivers[position].bins(table.column(position))

    def _choose(self, table: Table, draws: Draws) -> Iterator[tuple[Block, np.ndarray]]:
        limits = as_limits(self._chances)[self._bins(table), None]
        for tile in table.tiles(self.columns_):
            yield tile, draws.bits(tile.rows, tile.positions) <= limits[tile.rows]


def _observed_per_row(table: Table, columns: np.ndarray) -> np.ndarray:
    counts = np.full(table.shape[0], float(len(columns)))
    for tile in table.tiles(columns):
        observed = tile.observed()
        if not observed.all():
            counts[tile.rows] -= np.count_nonzero(~observed, axis=1)
    return counts

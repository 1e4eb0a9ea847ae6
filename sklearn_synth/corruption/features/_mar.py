"""Missing values whose chance depends on other, observed columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sklearn_synth._frames import Block, Table
from sklearn_synth._random import RandomStateLike
from sklearn_synth.corruption._columns import COLUMNS
from sklearn_synth.corruption._drivers import Drivers
from sklearn_synth.corruption._ranks import STRENGTH
from sklearn_synth.corruption.features._draws import Draws, as_limits
from sklearn_synth.corruption.features._maskers import Masker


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
    {common_attributes}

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
        missing_value: Any = None,
        columns: Any = None,
        apply_to: str = "both",
        random_state: RandomStateLike = None,
    ) -> None:
        self.rate = rate
        self.depends_on = depends_on
        self.strength = strength
        self.missing_value = missing_value
        self.columns = columns
        self.apply_to = apply_to
        self.random_state = random_state

    def _learn(self, table: Table, candidates: np.ndarray) -> np.ndarray:
        self._drivers = self._learn_drivers(table, candidates)
        self._kinds.update(self._drivers.kinds)
        self.drivers_ = self._drivers.positions
        columns = np.setdiff1d(candidates, self.drivers_)
        if len(columns) == 0:
            raise ValueError(
                "MARMasker has no column to mask, since drivers are never masked and "
                f"`depends_on` takes them all (n_features={table.shape[1]})."
            )
        columns = super()._learn(table, columns)
        ranking = self._drivers.ranking
        n_bins, eligible = len(ranking.scores), self._eligible_per_row(table, columns)
        weights = np.bincount(self._drivers.bins(table), eligible, n_bins)[:n_bins]
        if np.count_nonzero(weights) < 2:
            raise ValueError(
                f"MARMasker cannot depend on {self._drivers.description}: the rows "
                "that have cells to mask do not differ in it, or every cell is missing."
            )
        self._bin_chances = ranking.chances(self.rate, self.strength, weights)
        return columns

    def _learn_drivers(self, table: Table, candidates: np.ndarray) -> Drivers:
        named = candidates[:0] if self.columns is None else candidates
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

    def _eligible_per_row(self, table: Table, columns: np.ndarray) -> np.ndarray:
        counts = np.full(table.shape[0], float(len(columns)))
        for tile in table.tiles(columns):
            if not (eligible := self._eligible(tile)).all():
                counts[tile.rows] -= np.count_nonzero(~eligible, axis=1)
        return counts

    def _chances(self, table: Table) -> np.ndarray:
        return self._bin_chances[self._drivers.bins(table), None]

    def _choose(self, table: Table, draws: Draws) -> Iterator[tuple[Block, np.ndarray]]:
        limits = as_limits(self._bin_chances)[self._drivers.bins(table), None]
        for tile in table.tiles(self.columns_):
            yield tile, draws.bits(tile.rows, tile.positions) <= limits[tile.rows]

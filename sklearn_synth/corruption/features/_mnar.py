"""Missing values whose chance depends on the value that is hidden."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sklearn_synth._frames import Block, Table
from sklearn_synth._random import RandomStateLike
from sklearn_synth.corruption._columns import UnsuitableColumn
from sklearn_synth.corruption._ranks import STRENGTH, ColumnRanking
from sklearn_synth.corruption.features._draws import Draws, as_limits
from sklearn_synth.corruption.features._maskers import Masker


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
    {common_attributes}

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

    _parameter_constraints = {**Masker._parameter_constraints, "strength": [STRENGTH]}

    def __init__(
        self,
        rate: float = 0.1,
        *,
        strength: float = 1.5,
        missing_value: Any = None,
        columns: Any = None,
        apply_to: str = "both",
        random_state: RandomStateLike = None,
    ) -> None:
        self.rate = rate
        self.strength = strength
        self.missing_value = missing_value
        self.columns = columns
        self.apply_to = apply_to
        self.random_state = random_state

    def _learn(self, table: Table, candidates: np.ndarray) -> np.ndarray:
        candidates = super()._learn(table, candidates)
        self._rankings = self._learn_each(table, candidates, _rank_ordered)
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
        return np.array(list(self._rankings))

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

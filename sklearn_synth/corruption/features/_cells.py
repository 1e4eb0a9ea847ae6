"""The bases of the corruptors that change cells and keep the shape of X."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin

from sklearn_synth._frames import Block, Table, read_table
from sklearn_synth._sklearn import StrOptions
from sklearn_synth._validation import RATE
from sklearn_synth.corruption._columns import UnsuitableColumn
from sklearn_synth.corruption.features._base import FeatureCorruptor
from sklearn_synth.corruption.features._draws import Draws


class CellCorruptor(OneToOneFeatureMixin, FeatureCorruptor):
    """A corruptor that can act on one side only, and say which cells it changes."""

    _parameter_constraints = {
        **FeatureCorruptor._parameter_constraints,
        "apply_to": [StrOptions({"both", "train", "test"})],
    }
    apply_to: str

    def get_mask(self, X: Any) -> np.ndarray:
        """Return the cells that corrupting X changes, whatever `apply_to` is.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The clean data.

        Returns
        -------
        mask : ndarray of bool of shape (n_samples, n_features)
            True where a cell changes. A cell that is already missing never does.
        """
        table = self._read_fitted(X)
        mask = self._mask_for(table)
        return mask[:, 0] if table.is_series else mask

    def _is_idle(self) -> bool:
        return getattr(self, self.strength_parameter) == 0

    def _acts_on(self, part: str) -> bool:
        return not self._is_idle() and self.apply_to in ("both", part)

    def _mask_for(self, table: Table) -> np.ndarray:
        if self._is_idle():
            return table.empty_mask()
        return self._mask(table, self._draws_for(table))

    def _mask(self, table: Table, draws: Draws) -> np.ndarray:
        """Corrupt the table, and compare."""
        mask, result = table.empty_mask(), read_table(self._corrupt(table, draws))
        for old in table.select(self.columns_):
            if old.levels is None:
                changed = result.numbers(old.positions) != old.numbers()
            else:
                levels = pd.Index(old.levels, dtype=object, tupleize_cols=False)
                codes = result.column(old.positions[0]).find_in(levels)
                changed = codes[:, None] != old.values
            mask[old.index] = changed & old.observed()
        return mask


class RateCorruptor(CellCorruptor):
    """A corruptor that changes a share of the cells."""

    strength_parameter = "rate"
    _parameter_constraints = {**CellCorruptor._parameter_constraints, "rate": [RATE]}
    rate: float

    def realized_rate(self, X: Any) -> float:
        """Return the share of eligible cells that corrupting X changes.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The clean data.

        Returns
        -------
        rate : float
            The cells in `get_mask`, over the cells of the chosen columns that could
            have been. NaN if there are none of those.
        """
        table = self._read_fitted(X)
        tiles = table.tiles(self.columns_)
        n_eligible = sum(np.count_nonzero(self._eligible(tile)) for tile in tiles)
        n_changed = np.count_nonzero(self._mask_for(table))
        return float(n_changed / n_eligible) if n_eligible else np.nan

    def _eligible(self, cells: Block) -> np.ndarray:
        """Tell which cells the corruptor could change."""
        return cells.observed()

    def _choose(self, table: Table, draws: Draws) -> Iterator[tuple[Block, np.ndarray]]:
        """Yield parts of the chosen columns, each with the cells picked in it."""
        for tile in table.tiles(self.columns_):
            yield tile, draws.below(tile.rows, tile.positions, float(self.rate))

    def _picked(self, table: Table, draws: Draws, every: bool = False) -> np.ndarray:
        """Return the mask of the picked cells: the eligible ones, or `every` one."""
        mask = table.empty_mask()
        for cells, picked in self._choose(table, draws):
            if not every and not (eligible := self._eligible(cells)).all():
                picked = picked & eligible
            mask[cells.index] = picked
        return mask


class ValueCorruptor(RateCorruptor):
    """A corruptor that gives the picked cells of each column new values."""

    @abstractmethod
    def _new_values(self, column: Block, rows: np.ndarray, draws: Draws) -> np.ndarray:
        """Return a value of the column's kind for each of the rows."""

    def _corrupt(self, table: Table, draws: Draws) -> Any:
        return table.with_values(dict(self._changes(table, draws)))

    def _changes(
        self, table: Table, draws: Draws
    ) -> Iterator[tuple[int, tuple[np.ndarray, np.ndarray]]]:
        picked = self._picked(table, draws)
        for position in self.columns_.tolist():
            if len(rows := np.flatnonzero(picked[:, position])):
                try:
                    values = self._new_values(table.column(position), rows, draws)
                except UnsuitableColumn as problem:
                    name, column = type(self).__name__, table.describe(position)
                    raise ValueError(f"{name}: {column} {problem}.") from None
                yield position, (rows, values)

"""The base of the corruptors that move numbers."""

from abc import abstractmethod
from typing import Any

import numpy as np

from sklearn_synth._frames import Block, Table
from sklearn_synth.corruption.features._cells import CellCorruptor
from sklearn_synth.corruption.features._draws import Draws


class NumberCorruptor(CellCorruptor):
    """A corruptor that computes new values for finite numbers."""

    _parameter_constraints = {
        **CellCorruptor._parameter_constraints,
        "plausible": ["boolean"],
    }
    plausible: bool = False

    @abstractmethod
    def _move(self, tile: Block, draws: Draws) -> np.ndarray:
        """Return the tile's new values; gaps and infinities stay what they are."""

    def _learn_limits(self, table: Table, columns: np.ndarray) -> None:
        """Find the columns of whole numbers, and those that are never negative."""
        self._whole, self._amounts = np.zeros((2, table.shape[1]), dtype=bool)
        if not self.plausible:
            return
        self._whole[columns] = self._amounts[columns] = True
        for tile in table.tiles(columns):
            values, positions = tile.numbers(), tile.positions
            if self._whole[positions].any():
                self._whole[positions] &= ~(np.floor(values) < values).any(axis=0)
            if self._amounts[positions].any():
                self._amounts[positions] &= ~(values < 0).any(axis=0)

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

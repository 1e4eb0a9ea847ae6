"""The base of the corruptors that move numbers."""

from abc import abstractmethod
from typing import Any

import numpy as np

from sklearn_synth._frames import Block, Table
from sklearn_synth.corruption._columns import finite_numbers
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
        """Find the columns that are whole, never negative, and only 0 or 1."""
        self._whole, self._amounts, self._flags = np.zeros((3, table.shape[1]), bool)
        for j in columns.tolist() if self.plausible else ():
            values = finite_numbers(table.column(j))
            self._whole[j] = (values == values.round()).all()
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


def is_flag(values: np.ndarray) -> bool:
    """Tell if numbers stand for no and yes."""
    return bool(((values == 0) | (values == 1)).all())

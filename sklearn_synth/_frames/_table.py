"""What a corruptor may ask of a table, whatever its container."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from sklearn_synth._frames._block import Block, as_slice, is_column_major

# Past this, float64 no longer holds every integer.
EXACT_LIMIT: Any = 2**53


class Table(ABC):
    """A user's array or frame, seen as blocks of numbers.

    Nothing here writes to the source. Methods that change cells return a new
    container of the source's type.
    """

    source: Any  # two-dimensional, even if a series was given
    names: Sequence[Hashable] | None = None
    is_series = False
    gaps_are_alike = False  # as NaN in a float array, and unlike None beside NaN

    @cached_property
    def blocks(self) -> list[Block]:
        """Every column, once."""
        return list(self._read())

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape

    @cached_property
    def kinds(self) -> np.ndarray:
        """The `Kind` of each column."""
        kinds = np.empty(self.shape[1], dtype="U8")
        for block in self.blocks:
            kinds[block.positions] = block.kind
        return kinds

    @cached_property
    def _homes(self) -> dict[int, tuple[Block, int]]:
        return {
            position: (block, offset)
            for block in self.blocks
            for offset, position in enumerate(block.positions.tolist())
        }

    def describe(self, position: int) -> str:
        """Name a column for an error message."""
        if self.names is None:
            return f"column {position}"
        return f"column {self.names[position]!r}"

    def holds_objects(self, position: int) -> bool:
        """Tell if a column can take a value of any type."""
        return False

    def column(self, position: int) -> Block:
        block, offset = self._homes[position]
        return block.cut(slice(None), slice(offset, offset + 1))

    def select(self, columns: np.ndarray) -> Iterator[Block]:
        """Yield the blocks, narrowed to the given columns."""
        wanted = np.zeros(self.shape[1], dtype=bool)
        wanted[columns] = True
        for block in self.blocks:
            offsets = np.flatnonzero(wanted[block.positions])
            if len(offsets):
                yield block.cut(slice(None), as_slice(offsets))

    def tiles(self, columns: np.ndarray) -> Iterator[Block]:
        """Yield the given columns in cache-sized parts."""
        for block in self.select(columns):
            yield from block.tiles()

    def empty_mask(self) -> np.ndarray:
        """Return an all-False array with the table's shape and layout in memory."""
        by_column = len(self.blocks) > 1 or is_column_major(self.blocks[0].values)
        return np.zeros(self.shape, dtype=bool, order="F" if by_column else "C")

    def check_exact_as_float(self, blocks: Iterable[Block]) -> None:
        """Refuse to turn integers into floats that would round them."""
        for block in blocks:
            values = block.values
            if values.dtype.kind not in "iu" or values.itemsize < 8:
                continue
            if values.max() > EXACT_LIMIT or values.min() < -EXACT_LIMIT:
                large = (values > EXACT_LIMIT) | (values < -EXACT_LIMIT)
                row, offset = np.argwhere(large)[0]
                raise ValueError(
                    f"The result would hold {self.describe(block.positions[offset])} "
                    f"as floats, which round integers as large as {values[row, offset]}"
                    ". Convert it to float yourself, or leave it out of `columns` in a "
                    "DataFrame, where each column keeps its own type."
                )

    @abstractmethod
    def _read(self) -> Iterator[Block]: ...

    @abstractmethod
    def copy(self) -> Any:
        """Return the source's values in a container that is safe to modify."""

    @abstractmethod
    def with_gaps(self, columns: np.ndarray, mask: np.ndarray) -> Any:
        """Return a copy without the cells in `mask`, all of which are in `columns`."""

    @abstractmethod
    def with_numbers(self, blocks: Sequence[Block]) -> Any:
        """Return a copy in which blocks of floats replace their columns."""

    @abstractmethod
    def with_labels(self, changes: Mapping[int, tuple[np.ndarray, np.ndarray]]) -> Any:
        """Return a copy with new values, given as ``{column: (rows, values)}``."""

    @abstractmethod
    def with_appended(
        self, numbers: np.ndarray, copies: np.ndarray, names: Sequence[str]
    ) -> Any:
        """Return a copy followed by `numbers`, then by the columns in `copies`."""


def floats_with_gaps(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return a 2-D array of numbers as floats, with NaN where `mask` is true."""
    if is_column_major(values):
        return _rows_with_gaps(values.T, mask.T).T
    return _rows_with_gaps(values, mask)


def _rows_with_gaps(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    result = np.empty(values.shape, values.dtype if values.dtype.kind == "f" else float)
    # Indexing by a random mask mispredicts a branch at every gap; listing the gaps
    # first does not. In steps, the gaps go in while the copy is still in the cache.
    step = 2**16
    n_rows = max(step // values.shape[1], 1)
    for top, left in product(
        range(0, len(values), n_rows), range(0, values.shape[1], step)
    ):
        part = slice(top, top + n_rows), slice(left, left + step)
        result[part] = values[part]
        result[part].reshape(-1)[np.flatnonzero(mask[part])] = np.nan
    return result

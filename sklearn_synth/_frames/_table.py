"""What may be asked of a table, whatever its container."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from sklearn_synth._frames._block import (
    EXACT_LIMIT,
    Block,
    as_slice,
    is_column_major,
    read_array,
)

# For each column that changes, its rows and their new values.
Changes: TypeAlias = Mapping[int, tuple[np.ndarray, np.ndarray]]


class Table(ABC):
    """A user's array or frame, seen as blocks of numbers.

    Nothing here writes to the source. Methods that change cells return a new
    container of the source's type.
    """

    source: Any  # two-dimensional, even if a series was given
    names: Sequence[Hashable] | None = None
    sparse: Sequence[int] = ()  # the positions of sparse columns
    is_series = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape

    @cached_property
    def kinds(self) -> np.ndarray:
        """The `Kind` of each column."""
        kinds = np.empty(self.shape[1], dtype="U8")
        for block in self.select():
            kinds[block.positions] = block.kind
        return kinds

    @cached_property
    def _blocks(self) -> list[Block]:
        return list(self._read())

    @cached_property
    def _homes(self) -> dict[int, tuple[Block, int]]:
        return {
            position: (block, offset)
            for block in self._blocks
            for offset, position in enumerate(block.positions.tolist())
        }

    def describe(self, position: int) -> str:
        """Name a column for an error message."""
        if self.names is None:
            return f"column {position}"
        return f"column {self.names[position]!r}"

    def column(self, position: int) -> Block:
        block, offset = self._homes[position]
        return block.cut(slice(None), slice(offset, offset + 1))

    def select(self, columns: np.ndarray | slice = slice(None)) -> Iterator[Block]:
        """Yield the given columns in blocks. Sparse ones turn dense one at a time."""
        wanted = np.zeros(self.shape[1], dtype=bool)
        wanted[columns] = True
        for block in self._blocks:
            offsets = np.flatnonzero(wanted[block.positions])
            if len(offsets):
                yield block.cut(slice(None), as_slice(offsets))
        yield from (self.column(j) for j in self.sparse if wanted[j])

    def tiles(self, columns: np.ndarray) -> Iterator[Block]:
        """Yield the given columns in cache-sized parts."""
        for block in self.select(columns):
            yield from block.tiles()

    def numbers(self, columns: np.ndarray) -> np.ndarray:
        """Return ascending columns as a new array of float64, with NaN for gaps."""
        numbers = np.empty((self.shape[0], len(columns)), order=self._order)
        for block in self.select(columns):
            numbers[:, as_slice(columns.searchsorted(block.positions))] = (
                block.numbers()
            )
        return numbers

    def empty_mask(self) -> np.ndarray:
        """Return an all-False array with the table's shape and layout in memory."""
        return np.zeros(self.shape, dtype=bool, order=self._order)

    @property
    def _order(self) -> Any:
        by_row = len(self._blocks) == 1 and not is_column_major(self._blocks[0].values)
        return "C" if by_row else "F"

    def check_exact_as_float(self, blocks: Iterable[Block]) -> None:
        """Refuse to turn integers into floats that would round them."""
        for block in blocks:
            if len(large := too_large_for_floats(block.values)):
                raise ValueError(
                    f"The result would hold {self.describe(block.positions[large[0]])} "
                    "as floats, which round integers above 2**53. Convert it to float "
                    "yourself, or leave it out of `columns` in a DataFrame, where each "
                    "column keeps its own type."
                )

    def with_floats(self, columns: np.ndarray, numbers: np.ndarray) -> Any:
        """Return a copy with a 2-D array in these columns; float32 stays float32."""
        blocks = []
        for old in self.select(columns):
            part = numbers[:, as_slice(columns.searchsorted(old.positions))]
            floats = part.astype(old.float_dtype, copy=False)
            blocks.append(Block(floats, old.positions, "number"))
        return self.with_numbers(blocks)

    def with_values(self, changes: Changes) -> Any:
        """Return a copy with new values, each of its column's kind and none a gap.

        A column of numbers keeps its dtype if that holds them, and widens if not.
        """
        typed = {}
        for position, (rows, values) in changes.items():
            column = self.column(position)
            if column.kind in ("number", "boolean"):
                values = as_dtype_or_wider(values, column.values.dtype)
                if values.dtype.kind == "f":
                    self.check_exact_as_float([column])
            typed[position] = rows, values
        return self._put(typed) if typed else self.copy()

    @abstractmethod
    def _read(self) -> Iterator[Block]:
        """Yield every column that is not sparse, once."""

    @abstractmethod
    def _put(self, changes: Changes) -> Any: ...

    @abstractmethod
    def copy(self) -> Any:
        """Return the source's values in a container that is safe to modify."""

    @abstractmethod
    def with_gaps(self, columns: np.ndarray, mask: np.ndarray) -> Any:
        """Return a copy without the cells in `mask`, all of which are in `columns`."""

    @abstractmethod
    def with_numbers(self, blocks: Sequence[Block]) -> Any:
        """Return a copy in which blocks of numbers replace their columns."""

    @abstractmethod
    def with_appended(
        self, numbers: np.ndarray, copies: np.ndarray, names: Sequence[str]
    ) -> Any:
        """Return a copy followed by `numbers`, then by the columns in `copies`."""


def too_large_for_floats(values: np.ndarray) -> np.ndarray:
    """Return the offsets of the columns that hold integers which float64 rounds."""
    is_long = values.dtype.kind in "iu" and values.itemsize == 8
    if is_long and (values.max() > EXACT_LIMIT or values.min() < -EXACT_LIMIT):
        return np.nonzero((values > EXACT_LIMIT) | (values < -EXACT_LIMIT))[1]
    return np.empty(0, dtype=np.intp)


def as_dtype_or_wider(numbers: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Cast to the first of `dtype`, int64 and float64 that holds the numbers."""
    if numbers.dtype == object:
        if read_array(numbers).levels is not None:  # Text beside numbers.
            return numbers
        numbers = np.array(numbers.tolist())
    with np.errstate(over="ignore", invalid="ignore"):
        if dtype.kind == "f":
            cast = numbers.astype(dtype)
            if (np.isinf(cast) == np.isinf(numbers)).all():
                return cast
        else:
            for cast in numbers.astype(dtype), numbers.astype(np.int64):
                if (cast == numbers).all():
                    return cast
    return numbers.astype(np.float64)

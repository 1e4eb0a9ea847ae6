"""A table seen as blocks of numbers, and how an array takes new values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sklearn_synth._frames._block import Block, as_slice, number_block, read_array

# For each column that changes, its rows and their new values.
Changes: TypeAlias = Mapping[int, tuple[np.ndarray, np.ndarray]]
_NO_NAMES = (
    "X is not a DataFrame. Give positions, or call set_output(transform='pandas') on "
    "earlier steps."
)


class Table:
    """A user's 2-D array, whose columns share one dtype and change it together.

    Nothing here writes to the source. Methods that change cells return a new container
    of the source's type. `FrameTable` does the same for frames.
    """

    names: Sequence[Any] | None = None
    sparse: Sequence[int] = ()  # the positions of sparse columns
    is_series = False

    def __init__(self, source: Any) -> None:
        self.given = self.source = source  # `source` differs for a series, or Arrow
        self.shape: tuple[int, int] = source.shape

    @cached_property
    def kinds(self) -> np.ndarray:
        """The `Kind` of each column."""
        kinds = np.empty(self.shape[1], dtype="U8")
        for block in self.select():
            kinds[block.positions] = block.kind
        return kinds

    @cached_property
    def _blocks(self) -> list[Block]:
        if self.source.dtype.kind in "biuf":
            return [number_block(self.source, np.arange(self.shape[1]))]
        return list(map(read_array, self.source.T, range(self.shape[1])))

    @cached_property
    def _homes(self) -> dict[int, tuple[Block, int]]:
        return {
            position: (block, offset)
            for block in self._blocks
            for offset, position in enumerate(block.positions.tolist())
        }

    def describe(self, position: int) -> str:
        """Name a column for an error message."""
        return f"column {self.names[position] if self.names else int(position)!r}"

    def find(self, key: Any, parameter: str) -> list[int]:
        """Return the positions that a key stands for, as in a ``ColumnTransformer``.

        A name that repeats stands for all its columns. scikit-learn's own parser
        refuses such a frame, even for a key of positions, and so is not used.
        """
        key = key(self.source) if callable(key) else key
        try:
            positions = np.arange(self.shape[1])[_by_position(key, self.names or ())]
        except IndexError:
            raise ValueError(
                f"`{parameter}`={key!r} does not fit the {self.shape[1]} columns of X. "
                "An integer is always a position, and a mask has an entry for each."
            ) from None
        except KeyError as name:
            known = self.names and f"the columns of X begin with {self.names[:10]}."
            problem = f"`{parameter}` has the name {name}, but {known or _NO_NAMES}"
            raise ValueError(problem) from None
        if len(positions) == 0:
            raise ValueError(f"`{parameter}`={key!r} selects no column of X.")
        return positions.tolist()

    def series(self, position: int) -> pd.Series:
        """Return a column in pandas, with its time zone or its order of categories."""
        block = self.column(position)
        if block.levels is not None:
            values = pd.Categorical.from_codes(block.values[:, 0], block.levels)
            # Of polars' categories, only those of an Enum have an order.
            is_pandas = isinstance(self.source, pd.DataFrame)
            has_order = block.ordered or (block.declared and is_pandas)
            return pd.Series(values, dtype=None if has_order else object)
        series = pd.Series(block.labels(slice(None)))
        if block.zone:
            return series.dt.tz_localize("UTC").dt.tz_convert(block.zone)
        gaps = ~block.observed()[:, 0] & series.notna()
        return series.convert_dtypes().mask(gaps) if gaps.any() else series

    def like(self, numbers: np.ndarray) -> Any:
        """Return new rows in a container like `source`, under the same names."""
        return numbers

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
            places = as_slice(columns.searchsorted(block.positions))
            numbers[:, places] = block.numbers()
        return numbers

    def empty_mask(self) -> np.ndarray:
        """Return an all-False array, laid out along the longer side of the tiles."""
        return np.zeros(self.shape, bool, self._order if self.shape[1] > 256 else "F")

    @property
    def _order(self) -> Any:
        by_row = len(self._blocks) == 1 and self._blocks[0].values.flags.c_contiguous
        return "C" if by_row else "F"

    def check_exact_as_float(self, blocks: Iterable[Block]) -> None:
        """Refuse to turn integers into floats that would round them."""
        for block in blocks:
            if len(large := block.too_large_for_floats()):
                raise ValueError(
                    f"The result would hold {self.describe(large[0])} "
                    "as floats, which round integers above 2**53. Convert it to float "
                    "yourself, or leave it out of `columns` in a DataFrame, where each "
                    "column keeps its own type."
                )

    def copy(self) -> Any:
        """Return the source's values in a container that is safe to modify."""
        return self.source.copy(order="K")

    def with_gaps(self, columns: np.ndarray, mask: np.ndarray) -> Any:
        """Return a copy without the cells in `mask`, all of which are in `columns`."""
        if self._dtype_beside(np.nan).kind == "f":
            return self._blocks[0].with_nan(mask).values
        return others_with_gaps(self.source, mask)

    def with_numbers(self, blocks: Sequence[Block]) -> Any:
        """Return a copy in which blocks of floats replace their columns."""
        if self.source.dtype != object and blocks[0].values.shape == self.shape:
            return blocks[0].values
        result = self.source.astype(self._dtype_beside(blocks[0].values))
        for block in blocks:
            result[block.index] = block.values
        return result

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
                values = _as_dtype_or_wider(values, column.values.dtype)
                if values.dtype.kind == "f":
                    self.check_exact_as_float([column])
            typed[position] = rows, values
        return self._put(typed) if typed else self.copy()

    def with_appended(
        self, numbers: np.ndarray, copies: np.ndarray, names: Sequence[str]
    ) -> Any:
        """Return a copy followed by `numbers`, then by the columns in `copies`."""
        parts = [self.source, numbers, self.source[:, copies]]
        return np.concatenate(parts, axis=1, dtype=self._dtype_beside(numbers))

    def _put(self, changes: Changes) -> Any:
        dtype = self._dtype_beside(*{values.dtype for _, values in changes.values()})
        kind = self.source.dtype.kind
        result = self.copy() if kind in "mM" else self.source.astype(dtype)
        for position, (rows, values) in changes.items():
            put(result[:, position], rows, values)
        return result.astype(kind) if kind in "US" else result  # as wide as it needs

    def _dtype_beside(self, *numbers: Any) -> np.dtype:
        """Return the dtype of an array that holds the source and some numbers."""
        if self.source.dtype.kind not in "biuf":
            return np.dtype(object)
        dtype = np.result_type(self.source, *numbers)
        if dtype.kind == "f":
            self.check_exact_as_float(self._blocks)
        return dtype


def _by_position(key: Any, names: Sequence[Any]) -> slice | list[Any]:
    """Replace the names in a key. An integer is always a position."""
    places: dict[Any, list[int]] = {}
    for position, name in enumerate(names):
        places.setdefault(name, []).append(position)
    if isinstance(key, slice):  # A slice of names includes its end.
        start = places[key.start][0] if isinstance(key.start, str) else key.start
        stop = places[key.stop][-1] + 1 if isinstance(key.stop, str) else key.stop
        return slice(start, stop, key.step)
    positions: list[Any] = []
    for item in [key] if isinstance(key, str | Integral) else key:
        positions += [item] if isinstance(item, Integral | np.bool_) else places[item]
    return positions


def others_with_gaps(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return times with NaT where `mask` is true, or anything as objects with NaN."""
    is_time = values.dtype.kind in "mM"
    result = values.copy() if is_time else values.astype(object)
    result[mask] = "NaT" if is_time else np.nan
    return result


def put(cells: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
    """Write into a 1-D array. Times held as objects keep their class and zone."""
    if cells.dtype == object and values.dtype.kind in "mM":
        steps = values - read_array(cells[rows]).labels(slice(None))
        values = cells[rows] + steps.astype(object)
    cells[rows] = values


def _as_dtype_or_wider(numbers: np.ndarray, dtype: np.dtype) -> np.ndarray:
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

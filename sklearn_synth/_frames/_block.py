"""Columns of any type, held as NumPy numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from numbers import Number
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

Kind: TypeAlias = Literal["number", "boolean", "time", "category", "nested"]

# Past this, float64 no longer holds every integer.
EXACT_LIMIT: Any = 2**53
# A tile and the temporaries made from it stay in the cache.
_TILE_CELLS = 2**17


@dataclass(slots=True)
class Block:
    """A rectangle of cells of one type, and where it lies in its table.

    Times are held as microseconds and categories as indices into `levels`. A block
    of categories has one column. Nested values (lists, dicts) are held in the same way,
    with their text as the levels.
    """

    values: np.ndarray  # (n_rows, n_columns); may be the caller's memory
    positions: np.ndarray  # (n_columns,), ascending
    kind: Kind
    missing: np.ndarray | None = None  # only for types that have no NaN
    levels: np.ndarray | None = None
    declared: bool = False  # the levels are those of a categorical dtype
    ordered: bool = False
    is_duration: bool = False  # times are lengths of time, not dates
    zone: str | None = None  # of dates, which are held in UTC
    first_row: int = 0

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + len(self.values))

    @property
    def index(self) -> tuple[slice, slice | np.ndarray]:
        """The index of these cells in an array of the table's shape."""
        return self.rows, as_slice(self.positions)

    @property
    def float_dtype(self) -> np.dtype:
        """The type in which arithmetic on these cells is returned."""
        if self.values.dtype.kind == "f":
            return np.promote_types(self.values.dtype, np.float32)
        return np.dtype(np.float64)

    def observed(self) -> np.ndarray:
        """Tell which cells are not missing."""
        return self.values == self.values if self.missing is None else ~self.missing

    def numbers(self) -> np.ndarray:
        """Return the cells as float64, with NaN for gaps. Do not write to it."""
        numbers = self.values.astype(np.float64, copy=False)
        if self.missing is None:
            return numbers
        return np.where(self.missing, np.nan, numbers)

    def labels(self, rows: slice | np.ndarray) -> np.ndarray:
        """Return what the first column holds in the given rows, none of them a gap."""
        values = self.values[rows, 0]
        if self.levels is not None:
            return self.levels[values]
        if self.kind == "time":
            return values.view("m8[us]" if self.is_duration else "M8[us]")
        return values.astype(self.float_dtype) if values.dtype.kind == "f" else values

    def find_in(
        self, levels: pd.Index, rows: slice | np.ndarray = slice(None)
    ) -> np.ndarray:
        """Return where each cell of the first column is among levels, or else -1."""
        if self.levels is not None:
            own = pd.Index(self.levels, dtype=object, tupleize_cols=False)
            return np.append(levels.get_indexer(own), -1)[self.values[rows, 0]]
        labels = self.labels(rows)
        # pandas tells True from 1.
        if (labels.dtype == bool) != (levels.dtype == bool):
            labels, levels = labels.astype(object) * 1, levels.astype(object) * 1
        return np.where(self.observed()[rows, 0], levels.get_indexer(labels), -1)

    def cut(self, rows: slice, columns: slice | np.ndarray) -> "Block":
        """Return a part, by offsets within this block."""
        return replace(
            self,
            values=self.values[rows, columns],
            positions=self.positions[columns],
            missing=None if self.missing is None else self.missing[rows, columns],
            first_row=self.first_row + (rows.start or 0),
        )

    def tiles(self) -> Iterator["Block"]:
        """Cut into cache-sized parts that follow the layout in memory."""
        n_rows, n_columns = self.values.shape
        if n_columns == 1 or np.less(*np.abs(self.values.strides)):
            height = min(n_rows, _TILE_CELLS)
            width = _TILE_CELLS // height
        else:
            width = min(n_columns, _TILE_CELLS)
            height = _TILE_CELLS // width
        for top in range(0, n_rows, height):
            for left in range(0, n_columns, width):
                yield self.cut(slice(top, top + height), slice(left, left + width))

    def map(self, function: Callable[["Block"], np.ndarray]) -> "Block":
        """Return a block of floats, computed from this one a tile at a time."""
        floats = np.empty_like(self.values, self.float_dtype)
        result = Block(floats, self.positions, "number")
        for source, target in zip(self.tiles(), result.tiles(), strict=True):
            target.values[...] = function(source)
        return result

    def with_nan(self, mask: np.ndarray) -> "Block":
        """Return these numbers as floats, with NaN where the table's `mask` is true."""
        floats = np.empty_like(self.values, np.result_type(self.values, np.nan))
        result = Block(floats, self.positions, "number")
        for source, target in zip(self.tiles(), result.tiles(), strict=True):
            # A product with 1 or NaN takes half as long as indexing by a random mask.
            kept = (~mask[source.index]).astype(np.float32)
            with np.errstate(invalid="ignore"):
                kept /= kept
            target.values[...] = np.abs(kept, out=kept)  # 0 / 0 is a negative NaN
            target.values *= source.values
        return result

    def too_large_for_floats(self) -> np.ndarray:
        """Return the positions of columns with integers that float64 would round."""
        values = self.values
        if self.kind != "number" or values.dtype.kind == "f" or values.itemsize < 8:
            return self.positions[:0]
        is_large = (values > EXACT_LIMIT) | (values < -EXACT_LIMIT)
        return self.positions[is_large.any(axis=0) if is_large.any() else slice(0)]


def as_slice(positions: np.ndarray) -> slice | np.ndarray:
    """Return ascending positions as a slice if they have no hole, to spare a copy."""
    if len(positions) and positions[-1] - positions[0] == len(positions) - 1:
        return slice(int(positions[0]), int(positions[-1]) + 1)
    return positions


def number_block(
    values: np.ndarray, positions: Any, missing: np.ndarray | None = None
) -> Block:
    """Hold a 2-D array of floats, integers or booleans."""
    kind: Kind = "boolean" if values.dtype == bool else "number"
    return Block(values, np.asarray(positions), kind, missing)


def category_block(codes: np.ndarray, levels: np.ndarray, position: int) -> Block:
    """Hold one column of indices into `levels`, with -1 for a gap."""
    codes = codes[:, None]
    return Block(codes, np.array([position]), "category", codes < 0, levels)


def read_array(values: np.ndarray, position: int = 0) -> Block:
    """Hold a 1-D array of any dtype as one column."""
    kind = values.dtype.kind
    if kind in "biuf":
        return number_block(values[:, None], [position])
    if kind not in "mM":
        return _read_objects(values.astype(object, copy=False), position)
    ticks = values.astype(f"{kind}8[us]").view(np.int64)[:, None]
    missing = np.isnat(values)[:, None]
    return Block(ticks, np.array([position]), "time", missing, is_duration=kind == "m")


def _read_objects(objects: np.ndarray, position: int) -> Block:
    """Hold Python objects as the type that all of them share."""
    missing = pd.isna(objects)
    shared = pd.api.types.infer_dtype(objects[~missing])
    if shared in ("mixed", "mixed-integer"):  # Perhaps decimals beside other numbers.
        is_number = (isinstance(x, Number) for x in objects[~missing])
        shared = "floating" if all(is_number) else shared
    if shared in ("integer", "boolean"):
        dtype = bool if shared == "boolean" else np.int64
        try:
            values = np.where(missing, 0, objects).astype(dtype)
        except OverflowError:  # Integers this long are identifiers.
            return _factorize(objects, position)
        return number_block(values[:, None], [position], missing[:, None])
    if shared in ("floating", "mixed-integer-float", "decimal", "empty"):
        return read_array(np.where(missing, np.nan, objects).astype(float), position)
    if shared in ("datetime", "datetime64", "date"):
        times = pd.to_datetime(objects, utc=True, errors="coerce").tz_localize(None)
        if times.isna().sum() == missing.sum():
            return read_array(times.to_numpy(), position)
    if shared == "timedelta":
        return read_array(pd.to_timedelta(objects).to_numpy(), position)
    return _factorize(objects, position)


def _factorize(objects: np.ndarray, position: int) -> Block:
    try:
        codes, levels = pd.factorize(objects)
    except TypeError:  # Lists and dicts have no hash, so their text stands for them.
        texts = np.frompyfunc(str, 1, 1)(objects)
        codes, levels = pd.factorize(np.where(pd.isna(objects), None, texts))
        return replace(category_block(codes, levels, position), kind="nested")
    return category_block(codes, levels, position)

"""Tables that come as frames or series of pandas or polars, or as Arrow tables.

Columns go by position, since names may repeat. Plain numeric columns are read a dtype
at a time, since a wide frame has thousands. A pandas column in one of NumPy's dtypes is
treated as an array; any other column is a narwhals series. An Arrow table is held as a
pandas frame over the same buffers.

narwhals reads and casts all libraries' columns alike. Each library writes its own
cells, which narwhals does several times slower, and gives the codes of categories,
which narwhals hides.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from narwhals.dependencies import get_polars, get_pyarrow, is_pyarrow_table

from sklearn_synth._frames._block import (
    Block,
    as_slice,
    category_block,
    number_block,
    read_array,
)
from sklearn_synth._frames._table import Changes, Table, others_with_gaps, put

_POLARS_WHOLE = {"Boolean", *(f"{u}Int{n}" for u in ("", "U") for n in (8, 16, 32, 64))}


class FrameTable(Table):
    """A table that keeps its library, index, names and the dtype of each column."""

    names: list[Any]

    def __init__(self, X: Any) -> None:
        frame = X
        if is_pyarrow_table(X):
            frame = X.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
        self.is_series = len(X.shape) == 1
        super().__init__(X.to_frame() if self.is_series else frame)
        self.given = X
        self._is_pandas = isinstance(self.source, pd.DataFrame)
        self.names = np.asarray(self.source.columns, dtype=object).tolist()
        self._dtypes = list(self.source.dtypes)
        self._is_array = [isinstance(dtype, np.dtype) for dtype in self._dtypes]
        self.sparse = [
            j for j, dtype in enumerate(self._dtypes) if type(dtype) is pd.SparseDtype
        ]

    def _cells(self, position: int) -> nw.Series:
        """Return a column without its index, and its name, which may be no text."""
        native = self._native(position)
        if not self._is_pandas:
            return nw.from_native(native.alias("cells"), series_only=True)
        if _is_arrow_dictionary(native.dtype):
            native = native.__arrow_array__().to_pandas().array
        native = pd.Series(native, dtype=native.dtype, name="cells", copy=False)
        return nw.from_native(native, series_only=True)

    def _native(self, position: int) -> Any:
        """Return a column as a pandas array or a polars series."""
        if self._is_pandas:
            return self.source.iloc[:, position].array
        return self.source.to_series(position)

    def _array(self, position: int) -> np.ndarray:
        return np.asarray(self._native(position))

    def _is_plain(self, position: int) -> bool:
        """Tell if a column turns into NumPy numbers without loss."""
        dtype = self._dtypes[position]
        if self._is_pandas:
            return self._is_array[position] and dtype.kind in "biuf"
        return dtype.is_float() or (
            str(dtype) in _POLARS_WHOLE and not self._native(position).has_nulls()
        )

    def _take(self, positions: np.ndarray) -> Any:
        if len(positions) == self.shape[1]:
            return self.source
        if self._is_pandas:
            return self.source.iloc[:, as_slice(positions)]
        return type(self.source)(list(map(self._native, positions.tolist())))

    def has_times(self) -> bool:
        if self._is_pandas:
            return any(dtype.kind in "mM" for dtype in self._dtypes)
        return any(dtype.is_temporal() for dtype in self._dtypes)

    def to_pandas(self) -> pd.DataFrame:
        """Convert from polars, with no integer rounded for the sake of a gap."""
        result = self.source.to_pandas()
        for block in self._blocks:
            if block.missing is not None and len(block.too_large_for_floats()):
                cells = block.values[:, 0].copy(), block.missing[:, 0].copy()
                result.isetitem(block.positions[0], pd.arrays.IntegerArray(*cells))
        return result

    def column(self, position: int) -> Block:
        if type(self._dtypes[position]) is pd.SparseDtype:
            return read_array(self._array(position), position)
        return super().column(position)

    @cached_property
    def _blocks(self) -> list[Block]:
        blocks, numbers = [], defaultdict(list)
        for j, dtype in enumerate(self._dtypes):
            if self._is_plain(j):
                numbers[dtype].append(j)
            elif self._is_array[j]:
                blocks.append(read_array(self._array(j), j))
            elif type(dtype) is not pd.SparseDtype:
                blocks.append(_read_series(self._cells(j), j))
        for positions in map(np.array, numbers.values()):
            blocks.append(number_block(self._take(positions).to_numpy(), positions))
        return blocks

    def copy(self) -> Any:
        frame = self.source.copy() if self._is_pandas else self.source.clone()
        return self._as_given(frame)

    def like(self, numbers: np.ndarray) -> Any:
        if self._is_pandas:
            return pd.DataFrame(numbers, columns=self.source.columns)
        return type(self.source)(numbers, self.names, orient="row")

    def _as_given(self, frame: Any) -> Any:
        """Return a frame like `source` in the kind of container that the user gave."""
        if is_pyarrow_table(self.given):
            columns = [get_pyarrow().array(cells) for _, cells in frame.items()]
            return type(self.given).from_arrays(columns, list(frame.columns))
        if self.is_series and self._is_pandas:
            return frame.iloc[:, 0].rename(self.given.name)
        return frame.to_series() if self.is_series else frame

    def with_gaps(self, columns: np.ndarray, mask: np.ndarray) -> Any:
        """Gaps look as ``read_csv`` gives them, unless the column is nullable."""
        blocks, singles = [], {}
        for block in self.select(columns):
            others = block.positions
            if self._is_array[others[0]] and self._dtypes[others[0]].kind in "iuf":
                others = block.too_large_for_floats()
                exact = as_slice(np.flatnonzero(~np.isin(block.positions, others)))
                if len(others) < len(block.positions):
                    blocks.append(block.cut(slice(None), exact).with_nan(mask))
            for j in others.tolist():
                if self._is_array[j]:
                    singles[j] = others_with_gaps(self._array(j), mask[:, j])
                else:
                    singles[j] = _native_with_gaps(self._native(j), mask[:, j])
        return self._assemble(blocks, singles)

    def with_numbers(self, blocks: Sequence[Block]) -> Any:
        arrays, singles = [], {}
        for block in blocks:
            if self._is_array[block.positions[0]]:
                arrays.append(block)
                continue
            for values, j in zip(block.values.T, block.positions.tolist(), strict=True):
                if self._is_pandas or self._native(j).has_nulls():
                    rows = np.flatnonzero(self.column(j).observed())
                    singles[j] = self._series_with(j, rows, values[rows])
                else:
                    singles[j] = type(self._native(j))(values)
        return self._assemble(arrays, singles)

    def _put(self, changes: Changes) -> Any:
        singles = {}
        for j, (rows, values) in changes.items():
            if self._is_array[j]:
                old = self._array(j)
                singles[j] = old.astype((values if self._is_plain(j) else old).dtype)
                put(singles[j], rows, values)
            else:
                singles[j] = self._series_with(j, rows, values)
        return self._assemble([], singles)

    def _series_with(self, position: int, rows: np.ndarray, values: np.ndarray) -> Any:
        new = _native_with_values(self._cells(position), rows, values)
        if _is_arrow_dictionary(dtype := self._dtypes[position]):
            return pd.array(new.to_numpy(object), dtype)
        return new

    def with_appended(
        self, numbers: np.ndarray, copies: np.ndarray, names: Sequence[str]
    ) -> Any:
        if self._is_pandas:
            parts = [self.source, pd.DataFrame(numbers), self.source.iloc[:, copies]]
            frame = self._join(parts, self.source.columns.append(self._labels(names)))
            return frame if self.is_series else self._as_given(frame)
        added = [*numbers.T, *map(self.source.to_series, copies.tolist())]
        return self.source.hstack(type(self.source)(added, names, orient="col"))

    def _labels(self, names: Sequence[str]) -> pd.Index:
        """Match the existing labels: scikit-learn refuses text beside other types."""
        columns = self.source.columns
        if isinstance(columns, pd.MultiIndex):
            blanks = [[""] * len(names)] * (columns.nlevels - 1)
            return pd.MultiIndex.from_arrays([names, *blanks], names=columns.names)
        if any(isinstance(name, str) for name in self.names):
            return pd.Index(names, name=columns.name)
        numbered = (int(name) for name in self.names if isinstance(name, Integral))
        start = max(numbered, default=len(columns) - 1) + 1
        return pd.RangeIndex(start, start + len(names), name=columns.name)

    def _assemble(self, blocks: Sequence[Block], singles: Mapping[int, Any]) -> Any:
        """Put new blocks and new single columns among the untouched ones."""
        if not self._is_pandas:
            columns = dict(zip(self.names, self.source.get_columns(), strict=True))
            columns.update((self.names[j], new) for j, new in singles.items())
            return self._as_given(type(self.source)(columns))
        parts = [pd.DataFrame(block.values, copy=False) for block in blocks]
        placed = [j for block in blocks for j in block.positions.tolist()]
        if singles:
            # Given a bare array, pandas would turn objects into text or dates.
            columns = {
                j: pd.Series(new, dtype=object) if new.dtype == object else new
                for j, new in singles.items()
            }
            parts.append(pd.DataFrame(columns, copy=False))
            placed += singles
        untouched = np.delete(np.arange(self.shape[1]), placed)
        if len(untouched):
            parts.append(self._take(untouched))
        order = np.argsort(np.append(placed, untouched))
        return self._as_given(self._join(parts, self.source.columns, order))

    def _join(self, parts: list[Any], columns: pd.Index, order: Any = None) -> Any:
        """Join pandas frames by row number, which unlike an index never repeats."""
        parts = [part.copy(deep=False) for part in parts]
        for part in parts:
            part.index, part.columns = map(pd.RangeIndex, part.shape)
        result = pd.concat(parts, axis=1, ignore_index=True) if parts[1:] else parts[0]
        if order is not None and (np.diff(order) < 0).any():
            result = result.iloc[:, order]
        result.index, result.columns = self.source.index.copy(), columns.copy()
        result.attrs = deepcopy(self.source.attrs)
        return result


def _is_arrow_dictionary(dtype: Any) -> bool:
    return isinstance(dtype, pd.ArrowDtype) and dtype.type is pd.CategoricalDtype.type


def _read_series(series: nw.Series, position: int) -> Block:
    dtype, native = series.dtype, series.to_native()
    is_integer = dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)
    if is_integer or dtype == nw.Boolean:
        if not series.null_count():
            return read_array(series.to_numpy(), position)
        values = series.fill_null(0 if is_integer else False).to_numpy()
        missing = series.is_null().to_numpy()
        return number_block(values[:, None], [position], missing[:, None])
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        block = category_block(*_codes_and_levels(series), position)
        return replace(block, declared=dtype != nw.String, ordered=dtype == nw.Enum)
    if isinstance(native.dtype, pd.PeriodDtype):
        return read_array(native.dt.to_timestamp().to_numpy(), position)
    if dtype.is_float() or dtype in (nw.Date, nw.Datetime, nw.Duration):
        block = read_array(series.to_numpy(), position)
        return replace(block, zone=getattr(dtype, "time_zone", None))
    return read_array(np.fromiter(series.to_list(), object), position)


def _codes_and_levels(series: nw.Series) -> tuple[np.ndarray, np.ndarray]:
    native = series.to_native()
    if isinstance(native.dtype, pd.CategoricalDtype):
        return native.array.codes, native.dtype.categories.to_numpy(object)
    if isinstance(native, pd.Series):
        codes, levels = native.array.factorize()
        return codes, levels.to_numpy(object)
    pl = get_polars()
    if series.dtype != nw.Enum:
        texts = native.cast(pl.String)
        native = texts.cast(pl.Enum(texts.drop_nulls().unique()))
    codes = native.to_physical().cast(pl.Int64).fill_null(-1)
    return codes.to_numpy(), native.dtype.categories.to_numpy()


def _native_with_gaps(native: Any, gaps: np.ndarray) -> Any:
    """Return a pandas array or a polars series with its own missing value in `gaps`."""
    if isinstance(native, pd.api.extensions.ExtensionArray):
        return native.take(np.where(gaps, -1, np.arange(len(gaps))), allow_fill=True)
    return native.zip_with(type(native)(~gaps), _null(native.dtype))


@lru_cache
def _null(dtype: Any) -> Any:
    return get_polars().Series([None], dtype=dtype)


def _native_with_values(series: nw.Series, rows: np.ndarray, values: np.ndarray) -> Any:
    """Numbers impose their dtype. Categories gain the levels that they need."""
    if values.dtype.kind in "biuf" and series.dtype not in (nw.Categorical, nw.Enum):
        like = nw.new_series("", values[:1], backend=series.implementation)
        series = series.cast(like.dtype)
    elif series.dtype == nw.Time and isinstance(values[0], str):  # an unseen level
        series = series.cast(nw.String)
    native = series.to_native()
    if not isinstance(native, pd.Series):
        if series.dtype == nw.Enum:
            levels = dict.fromkeys([*native.dtype.categories, *sorted(set(values))])
            native = series.cast(nw.String).cast(nw.Enum(levels)).to_native()
        new = type(native)(values.tolist() if values.dtype == object else values)
        return native.clone().scatter(rows, new.cast(native.dtype))
    array = native.array.copy()
    if isinstance(array, pd.Categorical):
        known = set(array.categories)
        added = [level for level in pd.unique(values) if level not in known]
        array = array.add_categories(added) if added else array
    elif values.dtype.kind in "mM":
        times = pd.Series(values)
        if getattr(series.dtype, "time_zone", None):
            times = times.dt.tz_localize("UTC")
        values = times.astype(array.dtype).array
    array[rows] = values
    return array

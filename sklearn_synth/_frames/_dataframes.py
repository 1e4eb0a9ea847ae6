"""Tables that come as pandas or polars frames or series.

Columns go by position, since names may repeat. Plain numeric columns are read a dtype
at a time, since a wide frame has thousands. A pandas column in one of NumPy's dtypes is
treated as an array; any other column is a narwhals series.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from sklearn_synth._frames._arrays import floats_with_gaps, others_with_gaps, put
from sklearn_synth._frames._block import Block, as_slice, number_block, read_array
from sklearn_synth._frames._series import (
    native_with_gaps,
    native_with_values,
    read_series,
)
from sklearn_synth._frames._table import Changes, Table, too_large_for_floats

_POLARS_WHOLE = {"Boolean", *(f"{u}Int{n}" for u in ("", "U") for n in (8, 16, 32, 64))}


class FrameTable(Table):
    """A table that keeps its library, index, names and the dtype of each column."""

    names: list[Any]

    def __init__(self, X: Any) -> None:
        self._given = X
        self.is_series = len(X.shape) == 1
        self.source = X.to_frame() if self.is_series else X
        self._is_pandas = isinstance(self.source, pd.DataFrame)
        self.names = np.asarray(self.source.columns, dtype=object).tolist()
        self._dtypes = list(self.source.dtypes)
        self._natives: dict[int, Any] = {}
        self.sparse = [
            j for j, dtype in enumerate(self._dtypes) if type(dtype) is pd.SparseDtype
        ]

    def series(self, position: int) -> nw.Series:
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
        if position not in self._natives:
            self._natives[position] = (
                self.source.iloc[:, position].array
                if self._is_pandas
                else self.source.to_series(position)
            )
        return self._natives[position]

    def has_times(self) -> bool:
        if self._is_pandas:
            return any(dtype.kind in "mM" for dtype in self._dtypes)
        return any(dtype.is_temporal() for dtype in self._dtypes)

    def to_pandas(self) -> pd.DataFrame:
        """Convert from polars, with no integer rounded for the sake of a gap."""
        result = self.source.to_pandas()
        for block in self._blocks:
            if block.missing is None or block.kind != "number":
                continue
            if len(too_large_for_floats(block.values)):
                cells = block.values[:, 0].copy(), block.missing[:, 0].copy()
                result.isetitem(block.positions[0], pd.arrays.IntegerArray(*cells))
        return result

    def column(self, position: int) -> Block:
        if type(self._dtypes[position]) is pd.SparseDtype:
            return read_array(self._array(position), position)
        return super().column(position)

    def _read(self) -> Iterator[Block]:
        plain = defaultdict(list)
        for position, dtype in enumerate(self._dtypes):
            if self._is_plain(position):
                plain[dtype].append(position)
            elif self._is_array(position):
                yield read_array(self._array(position), position)
            elif type(dtype) is not pd.SparseDtype:
                yield read_series(self.series(position), position)
        for positions in map(np.array, plain.values()):
            yield number_block(self._take(positions).to_numpy(), positions)

    def _is_plain(self, position: int) -> bool:
        """Tell if a column turns into NumPy numbers without loss."""
        dtype = self._dtypes[position]
        if self._is_pandas:
            return isinstance(dtype, np.dtype) and dtype.kind in "biuf"
        has_no_gap = not self._native(position).has_nulls()
        return dtype.is_float() or (has_no_gap and str(dtype) in _POLARS_WHOLE)

    def _is_array(self, position: int) -> bool:
        return isinstance(self._dtypes[position], np.dtype)

    def _array(self, position: int) -> np.ndarray:
        return np.asarray(self._native(position))

    def _take(self, positions: np.ndarray) -> Any:
        if len(positions) == self.shape[1]:
            return self.source
        if self._is_pandas:
            return self.source.iloc[:, as_slice(positions)]
        return type(self.source)(list(map(self._native, positions.tolist())))

    def copy(self) -> Any:
        return self._given.copy() if self._is_pandas else self._given.clone()

    def with_gaps(self, columns: np.ndarray, mask: np.ndarray) -> Any:
        """Gaps look as ``read_csv`` gives them, unless the column is nullable."""
        blocks, singles = [], dict[int, Any]()
        for block in self.select(columns):
            first, gaps = block.positions[0], mask[block.index]
            if not self._is_array(first):
                for j in block.positions.tolist():
                    singles[j] = native_with_gaps(self._native(j), mask[:, j])
            elif not self._is_plain(first):
                singles[first] = others_with_gaps(self._array(first), gaps[:, 0])
            elif block.kind == "number" and not len(too_large_for_floats(block.values)):
                dtype = np.result_type(block.values, np.nan)
                floats = floats_with_gaps(block.values, gaps, dtype)
                blocks.append(number_block(floats, block.positions))
            else:
                for values, j in zip(block.values.T, block.positions, strict=True):
                    singles[j] = _whole_with_gaps(values, mask[:, j])
        return self._assemble(blocks, singles)

    def with_numbers(self, blocks: Sequence[Block]) -> Any:
        singles = {}
        for block in blocks:
            if self._is_array(block.positions[0]):
                continue
            for values, j in zip(block.values.T, block.positions.tolist(), strict=True):
                if self._is_pandas or self._native(j).has_nulls():
                    rows = np.flatnonzero(self.column(j).observed())
                    singles[j] = self._series_with(j, rows, values[rows])
                else:
                    singles[j] = type(self._native(j))(values)
        return self._assemble(
            [b for b in blocks if b.positions[0] not in singles], singles
        )

    def _put(self, changes: Changes) -> Any:
        singles: dict[int, Any] = {}
        for j, (rows, values) in changes.items():
            if not self._is_array(j):
                singles[j] = self._series_with(j, rows, values)
                continue
            if self._is_plain(j):
                singles[j] = self.column(j).values[:, 0].astype(values.dtype)
            else:
                singles[j] = self._array(j).copy()
            put(singles[j], rows, values)
        return self._assemble([], singles)

    def _series_with(self, position: int, rows: np.ndarray, values: np.ndarray) -> Any:
        new = native_with_values(self.series(position), rows, values)
        if _is_arrow_dictionary(dtype := self._dtypes[position]):
            return pd.array(new.to_numpy(object), dtype)
        return new

    def with_appended(
        self, numbers: np.ndarray, copies: np.ndarray, names: Sequence[str]
    ) -> Any:
        if self._is_pandas:
            parts = [self.source, pd.DataFrame(numbers), self.source.iloc[:, copies]]
            return self._join(parts, self.source.columns.append(self._labels(names)))
        added = [*numbers.T, *map(self.source.to_series, copies.tolist())]
        return self.source.hstack(
            type(self.source)(dict(zip(names, added, strict=True)))
        )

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
            result = type(self.source)(columns)
            return result.to_series() if self.is_series else result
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
        result = self._join(parts, self.source.columns, order)
        return result.iloc[:, 0].rename(self._given.name) if self.is_series else result

    def _join(self, parts: list[Any], columns: pd.Index, order: Any = None) -> Any:
        """Join pandas frames by row number, which unlike an index never repeats."""
        parts = [part.copy(deep=False) for part in parts]
        for part in parts:
            part.index, part.columns = map(pd.RangeIndex, part.shape)
        result = pd.concat(parts, axis=1, ignore_index=True) if parts[1:] else parts[0]
        if order is not None and (np.diff(order) < 0).any():
            result = result.iloc[:, order]
        result.index, result.columns = self.source.index.copy(), columns.copy()
        result.attrs = deepcopy(self._given.attrs)
        return result


def _whole_with_gaps(values: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Booleans, and integers that floats would round, become objects beside NaN."""
    if values.dtype == bool or len(too_large_for_floats(values[:, None])):
        return others_with_gaps(values, gaps)
    return np.where(gaps, np.nan, values)


def _is_arrow_dictionary(dtype: Any) -> bool:
    return isinstance(dtype, pd.ArrowDtype) and dtype.type is pd.CategoricalDtype.type

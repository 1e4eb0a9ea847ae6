"""Tables that come as pandas frames or series.

Columns go by position throughout, since names may repeat, and plain numeric columns
move a dtype at a time, since a wide frame has thousands.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from datetime import date
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._frames._block import (
    Block,
    as_slice,
    category_block,
    nullable_block,
    number_block,
    object_block,
    time_block,
)
from sklearn_synth._frames._table import Table, floats_with_gaps


class PandasTable(Table):
    """A table that keeps its index, its names and the dtype of each column."""

    names: list[Any]

    def __init__(self, X: pd.DataFrame | pd.Series) -> None:
        self._given = X
        self.is_series = X.ndim == 1
        self.source = X.to_frame() if self.is_series else X
        self.names = self.source.columns.tolist()
        self._dtypes = self.source.dtypes.tolist()

    def _read(self) -> Iterator[Block]:
        plain = defaultdict(list)
        for position, dtype in enumerate(self._dtypes):
            if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
                plain[dtype].append(position)
            else:
                yield self._read_column(position)
        for positions in map(np.array, plain.values()):
            yield number_block(self._take(positions).to_numpy(), positions)

    def _read_column(self, position: int) -> Block:
        array, dtype = _in_common_dtype(self._array(position), self._dtypes[position])
        if isinstance(dtype, pd.SparseDtype):
            raise TypeError(
                f"X has the sparse {self.describe(position)}, and corrupting X would "
                "make it dense. Call .sparse.to_dense() on it if that fits in memory."
            )
        if isinstance(dtype, pd.CategoricalDtype):
            levels, ordered = dtype.categories.to_numpy(object), bool(dtype.ordered)
            return category_block(
                array.codes, levels, position, declared=True, ordered=ordered
            )
        if dtype.kind == "f":
            floats = array.to_numpy(dtype.numpy_dtype, na_value=np.nan)
            return number_block(floats[:, None], np.array([position]))
        if dtype.kind in "biu":
            values = array.to_numpy(dtype.numpy_dtype, na_value=dtype.type(0))
            return nullable_block(values, array.isna(), position)
        if dtype.kind in "mM" and dtype.type is not date:
            unit = np.dtype(f"{dtype.kind}8[us]")
            times = array.to_numpy(unit, na_value=unit.type("NaT", "us"))
            return time_block(times, position)
        if dtype.type is str:
            codes, levels = array.factorize()
            return category_block(codes, levels.to_numpy(object), position)
        return object_block(array.to_numpy(object), position)

    def _array(self, position: int) -> Any:
        return self.source.iloc[:, position].array

    def _take(self, positions: np.ndarray) -> pd.DataFrame:
        if len(positions) == self.shape[1]:
            return self.source
        return self.source.iloc[:, as_slice(positions)]

    def holds_objects(self, position: int) -> bool:
        return pd.api.types.is_object_dtype(self._dtypes[position])

    def copy(self) -> pd.DataFrame | pd.Series:
        return self._given.copy()

    def with_gaps(self, columns: np.ndarray, mask: np.ndarray) -> Any:
        floats, arrays = [], {}
        for block in self.select(columns):
            dtype = self._dtypes[block.positions[0]]
            if isinstance(dtype, np.dtype) and dtype.kind == "f":
                values = floats_with_gaps(block.values, mask[block.index])
                floats.append(number_block(values, block.positions))
            elif isinstance(dtype, np.dtype) and dtype.kind in "biu":
                for values, j in zip(block.values.T, block.positions, strict=True):
                    arrays[j] = nullable_array(values.copy(), mask[:, j].copy())
            else:
                j = block.positions[0]
                rows = np.where(mask[:, j], -1, np.arange(len(mask)))
                arrays[j] = self._array(j).take(rows, allow_fill=True)
        return self._assemble(floats, arrays)

    def with_numbers(self, blocks: Sequence[Block]) -> Any:
        floats, arrays = [], {}
        for block in blocks:
            position, values = block.positions[0], block.values[:, 0]
            dtype = self._dtypes[position]
            if isinstance(dtype, np.dtype):
                floats.append(block)
                continue
            arrays[position] = pd.arrays.FloatingArray(values, np.isnan(values))
            if isinstance(dtype, pd.ArrowDtype):
                arrays[position] = arrays[position].astype(f"{values.dtype}[pyarrow]")
        return self._assemble(floats, arrays)

    def with_labels(self, changes: Mapping[int, tuple[np.ndarray, np.ndarray]]) -> Any:
        arrays = {}
        for position, (rows, labels) in changes.items():
            array = self._array(position).copy()
            if isinstance(array, pd.Categorical):
                known = array.categories
                new = [label for label in pd.unique(labels) if label not in known]
                array = array.add_categories(new) if new else array
            elif isinstance(array.dtype, pd.ArrowDtype):  # Its dictionaries are frozen.
                array = array.to_numpy(object)
            array[rows] = labels
            if isinstance(array, np.ndarray):
                array = pd.array(array, dtype=self._dtypes[position])
            arrays[position] = array
        return self._assemble([], arrays)

    def with_appended(
        self, numbers: np.ndarray, copies: np.ndarray, names: Sequence[str]
    ) -> pd.DataFrame:
        parts = [self.source, pd.DataFrame(numbers), self.source.iloc[:, copies]]
        columns = self.source.columns.append(self._labels_for(names))
        return self._label(_side_by_side(parts), columns)

    def _labels_for(self, names: Sequence[str]) -> pd.Index:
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

    def _assemble(self, floats: Sequence[Block], arrays: Mapping[int, Any]) -> Any:
        """Put new blocks and new single columns among the untouched ones."""
        parts = [pd.DataFrame(block.values, copy=False) for block in floats]
        placed = [block.positions for block in floats]
        if arrays:
            columns = {j: _without_inference(array) for j, array in arrays.items()}
            parts.append(pd.DataFrame(columns, copy=False))
            placed.append(np.array(list(arrays)))
        untouched = np.ones(self.shape[1], dtype=bool)
        for positions in placed:
            untouched[positions] = False
        if untouched.any():
            placed.append(np.flatnonzero(untouched))
            parts.append(self._take(placed[-1]))
        result = _side_by_side(parts) if untouched.any() or parts[1:] else parts[0]
        order = np.concatenate(placed)
        if (np.diff(order) < 0).any():
            result = result.iloc[:, np.argsort(order)]
        result = self._label(result, self.source.columns)
        return result.iloc[:, 0].rename(self._given.name) if self.is_series else result

    def _label(self, result: pd.DataFrame, columns: pd.Index) -> pd.DataFrame:
        result.index, result.columns = self.source.index.copy(), columns.copy()
        result.attrs = deepcopy(self._given.attrs)
        return result


def nullable_array(values: np.ndarray, missing: np.ndarray) -> Any:
    """Return integers or booleans with gaps, as the matching pandas array."""
    if values.dtype == bool:
        return pd.arrays.BooleanArray(values, missing)
    return pd.arrays.IntegerArray(values, missing)


def _in_common_dtype(array: Any, dtype: Any) -> tuple[Any, Any]:
    """Return periods as dates, and an Arrow dictionary as a categorical."""
    if isinstance(dtype, pd.PeriodDtype):
        array = array.to_timestamp()
    elif isinstance(dtype, pd.ArrowDtype) and dtype.type is pd.CategoricalDtype.type:
        array = array.__arrow_array__().to_pandas().array
    else:
        return array, dtype
    return array, array.dtype


def _without_inference(array: Any) -> Any:
    """Keep a column of objects from being turned into text or dates."""
    if (
        isinstance(array, pd.arrays.NumpyExtensionArray)
        and array.dtype.name == "object"
    ):
        return pd.Series(np.asarray(array), dtype=object)
    return array


def _side_by_side(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Join frames by row number, which unlike an index never repeats."""
    unlabelled = [part.copy(deep=False) for part in parts]
    for part in unlabelled:
        part.index, part.columns = map(pd.RangeIndex, part.shape)
    return pd.concat(unlabelled, axis=1, ignore_index=True)

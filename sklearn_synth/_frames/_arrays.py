"""Tables that come as NumPy arrays or lists."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from sklearn_synth._frames._block import Block, as_slice, number_block, read_array
from sklearn_synth._frames._table import Changes, Table


class ArrayTable(Table):
    """A table whose columns share one dtype, so that they change it together."""

    def __init__(self, X: Any) -> None:
        if sparse.issparse(X):
            raise TypeError(
                "X is a sparse matrix, and corrupting it would make it dense. "
                "Pass X.toarray() if that fits in memory."
            )
        if np.ma.is_masked(X):
            raise TypeError(
                "X is a masked array, whose gaps would be lost. "
                "Pass X.astype(float).filled(np.nan)."
            )
        self.source = check_array(X, dtype=None, ensure_all_finite=False)
        if self.source.dtype.kind in "US" and isinstance(X, list | tuple):
            # NumPy has turned the numbers beside the text into text as well.
            self.source = np.array(X, dtype=object)
        self._is_numeric = self.source.dtype.kind in "biuf"

    def _read(self) -> Iterator[Block]:
        if self._is_numeric:
            yield number_block(self.source, np.arange(self.shape[1]))
        else:
            yield from map(read_array, self.source.T, range(self.shape[1]))

    def copy(self) -> np.ndarray:
        return self.source.copy(order="K")

    def with_gaps(self, columns: np.ndarray, mask: np.ndarray) -> np.ndarray:
        if self._is_numeric:
            return floats_with_gaps(self.source, mask, self._dtype_beside(np.nan))
        return others_with_gaps(self.source, mask)

    def with_numbers(self, blocks: Sequence[Block]) -> np.ndarray:
        if self._is_numeric and blocks[0].values.shape == self.shape:
            return blocks[0].values
        result = self.source.astype(self._dtype_beside(blocks[0].values))
        for block in blocks:
            result[:, as_slice(block.positions)] = block.values
        return result

    def _put(self, changes: Changes) -> np.ndarray:
        kind = self.source.dtype.kind
        if self._is_numeric:
            result = self.source.astype(
                self._dtype_beside(*{values.dtype for _, values in changes.values()})
            )
        else:  # Text of a fixed width would cut a longer label short.
            result = self.source.astype(object) if kind in "US" else self.copy()
        for position, (rows, values) in changes.items():
            put(result[:, position], rows, values)
        return result.astype(kind) if kind in "US" else result

    def with_appended(
        self, numbers: np.ndarray, copies: np.ndarray, names: Sequence[str]
    ) -> np.ndarray:
        parts = [self.source, numbers, self.source[:, copies]]
        return np.concatenate(parts, axis=1, dtype=self._dtype_beside(numbers))

    def _dtype_beside(self, *numbers: Any) -> np.dtype:
        """Return the dtype of an array that holds the source and some numbers."""
        if not self._is_numeric:
            return np.dtype(object)
        dtype = np.result_type(self.source, *numbers)
        if dtype.kind == "f":
            self.check_exact_as_float(self._blocks)
        return dtype


def floats_with_gaps(values: np.ndarray, mask: np.ndarray, dtype: Any) -> np.ndarray:
    """Return a 2-D array of numbers as floats, with NaN where `mask` is true."""
    if abs(values.strides[0]) < abs(values.strides[1]):
        return floats_with_gaps(values.T, mask.T, dtype).T
    result = np.empty(values.shape, dtype)
    # Indexing by a random mask mispredicts a branch at every gap; listing the gaps
    # first does not. In steps, the gaps go in while the copy is still in the cache.
    step = max(2**16 // values.shape[1], 1)
    for top in range(0, len(values), step):
        part = result[top : top + step]
        part[...] = values[top : top + step]
        part.ravel()[np.flatnonzero(mask[top : top + step])] = np.nan
    return result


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

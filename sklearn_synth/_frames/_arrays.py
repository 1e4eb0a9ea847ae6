"""Tables that come as NumPy arrays or lists."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from sklearn_synth._frames._block import (
    Block,
    as_slice,
    number_block,
    object_block,
    time_block,
)
from sklearn_synth._frames._table import Table, floats_with_gaps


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
        self.gaps_are_alike = self._is_numeric = self.source.dtype.kind in "biuf"

    def _read(self) -> Iterator[Block]:
        if self._is_numeric:
            yield number_block(self.source, np.arange(self.shape[1]))
            return
        for position, values in enumerate(self.source.T):
            if values.dtype.kind in "mM":
                yield time_block(values, position)
            else:
                yield object_block(values.astype(object, copy=False), position)

    def holds_objects(self, position: int) -> bool:
        return self.source.dtype == object

    def copy(self) -> np.ndarray:
        return self.source.copy(order="K")

    def with_gaps(self, columns: np.ndarray, mask: np.ndarray) -> np.ndarray:
        if self._is_numeric:
            self.check_exact_as_float(self.blocks)
            return floats_with_gaps(self.source, mask)
        if self.source.dtype.kind in "mM":
            return np.where(mask, np.array("NaT", self.source.dtype), self.source)
        result = self.source.astype(object)
        result[mask] = np.nan
        return result

    def with_numbers(self, blocks: Sequence[Block]) -> np.ndarray:
        if self._is_numeric and blocks[0].values.shape == self.shape:
            return blocks[0].values
        result = self.source.astype(self._dtype_beside(blocks[0].values))
        for block in blocks:
            result[:, as_slice(block.positions)] = block.values
        return result

    def with_labels(
        self, changes: Mapping[int, tuple[np.ndarray, np.ndarray]]
    ) -> np.ndarray:
        # Text of a fixed width would cut a longer label short.
        is_text = self.source.dtype.kind in "US"
        result = self.source.astype(object) if is_text else self.copy()
        for position, (rows, labels) in changes.items():
            result[rows, position] = labels
        return result.astype(self.source.dtype.kind) if is_text else result

    def with_appended(
        self, numbers: np.ndarray, copies: np.ndarray, names: Sequence[str]
    ) -> np.ndarray:
        parts = [self.source, numbers, self.source[:, copies]]
        return np.concatenate(parts, axis=1, dtype=self._dtype_beside(numbers))

    def _dtype_beside(self, floats: np.ndarray) -> np.dtype:
        """Return the dtype of an array that holds the source and some floats."""
        if not self._is_numeric:
            return np.dtype(object)
        self.check_exact_as_float(self.blocks)
        return floats.dtype

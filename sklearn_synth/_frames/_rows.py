"""Counting, taking, stacking and comparing the rows of any container."""

from collections.abc import Iterator, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from narwhals.dependencies import get_polars, is_polars_dataframe, is_polars_series
from scipy import sparse
from sklearn.utils import indexable

from sklearn_synth._sklearn import safe_indexing


def count_rows(data: Any) -> int:
    """Return the number of rows; a sparse matrix has no ``len``."""
    return data.shape[0] if hasattr(data, "shape") else len(data)


def take_rows(data: Any, rows: np.ndarray) -> Any:
    """Return some rows of any container, also of a sparse format without indexing."""
    # On a small array, scikit-learn's dispatch takes ten times as long as the copy.
    if isinstance(data, np.ndarray):
        return data[rows]
    return None if data is None else safe_indexing(*indexable(data), rows)


def are_equal(first: Any, second: Any) -> bool:
    """Tell whether two tables or targets have the same cells."""
    if np.shape(first) != np.shape(second):
        return False
    if sparse.issparse(first) and sparse.issparse(second):
        return (first != second).nnz == 0
    return not differences(first, second).any()


def stack(blocks: Sequence[Any], keep_index: bool = True) -> Any:
    """Join blocks of rows into one container of their kind."""
    first = blocks[0]
    if isinstance(first, pd.DataFrame | pd.Series):
        return pd.concat(blocks, ignore_index=not keep_index)
    if sparse.issparse(first):
        return sparse.vstack(blocks, format="csr")
    if isinstance(first, list):
        return [row for block in blocks for row in block]
    if is_polars_series(first):
        return stack([series.to_frame() for series in blocks]).to_series()
    if is_polars_dataframe(first):
        return get_polars().concat(blocks, how="vertical_relaxed")
    return np.concatenate(blocks)


def named_columns(X: Any) -> Iterator[tuple[Any, pd.Series]]:
    """Yield the columns of a frame of any library, and nothing for other data."""
    if isinstance(X, pd.DataFrame):  # narwhals would refuse duplicate names.
        yield from X.items()
    elif isinstance(frame := nw.from_native(X, pass_through=True), nw.DataFrame):
        yield from ((c.name, pd.Series(c.to_numpy())) for c in frame.iter_columns())


def differences(before: Any, after: Any) -> np.ndarray:
    """Compare cell by cell. A gap equals a gap; further columns count as changed."""
    old, new = (_cells(data) for data in (before, after))
    mask = np.ones(new.shape, dtype=bool)
    if old.ndim == new.ndim and all(np.less_equal(old.shape, new.shape)):
        shared = tuple(map(slice, old.shape))
        old_gaps, new_gaps = pd.isna(old), pd.isna(new[shared])
        both = ~(old_gaps | new_gaps)
        changed = old_gaps != new_gaps
        changed[both] = old[both] != new[shared][both]
        mask[shared] = changed
    return mask


def _cells(data: Any) -> np.ndarray:
    return data.toarray() if sparse.issparse(data) else np.asarray(data)

"""Any container that a user holds: reading it, taking parts of it, comparing it."""

import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from narwhals.dependencies import (
    get_polars,
    get_pyarrow,
    is_polars_dataframe,
    is_polars_lazyframe,
    is_polars_series,
    is_pyarrow_table,
)
from pandas.api.types import union_categoricals
from scipy import sparse
from sklearn.utils import check_array, indexable

from sklearn_synth._frames._dataframes import FrameTable
from sklearn_synth._frames._table import Table
from sklearn_synth._sklearn import safe_indexing


def is_frame(X: Any) -> bool:
    """Tell if X is a frame or a series of pandas or polars, or an Arrow table."""
    is_pandas = isinstance(X, pd.DataFrame | pd.Series)
    return is_pandas or _is_polars(X) or is_pyarrow_table(X)


def _is_polars(X: Any) -> bool:
    return is_polars_dataframe(X) or is_polars_series(X)


def read_table(X: Any) -> Table:
    """Return X as a `Table`, which shares its memory where it can."""
    if is_polars_lazyframe(X):
        raise TypeError("X is a polars LazyFrame; pass X.collect().")
    if is_frame(X):
        return FrameTable(X)
    if sparse.issparse(X):
        raise TypeError("X is a sparse matrix. Pass X.toarray() if it fits in memory.")
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "biuf":
        return Table(X)  # On small data, the check below takes as long as the damage.
    return Table(check_array(as_array(X), dtype=None, ensure_all_finite=False))


def as_array(data: Any, name: str = "X") -> np.ndarray:
    """Convert as NumPy does, but lose no mask, and make no text of numbers."""
    if np.ma.is_masked(data):
        raise TypeError(
            f"{name} is a masked array, whose gaps would be lost. "
            f"Pass {name}.astype(float).filled(np.nan)."
        )
    array = np.asarray(data)
    is_spoiled = isinstance(data, list | tuple) and array.dtype.kind in "US"
    return np.array(data, dtype=object) if is_spoiled else array


def read_target(y: Any) -> np.ndarray:
    """Return y as a 1-D or 2-D array, which may share its memory."""
    if sparse.issparse(y):
        raise ValueError("y is sparse. Pass y.toarray() if it fits in memory.")
    y = read_table(y).source if is_pyarrow_table(y) else y
    if isinstance(y, pd.DataFrame) and y.shape[1]:
        # Column by column, nullable numbers stay numbers.
        values = np.column_stack([column.to_numpy() for _, column in y.items()])
    else:
        values = y.to_numpy() if is_frame(y) else as_array(y, "y")
    if values.ndim not in (1, 2) or values.size == 0:
        raise ValueError(
            "y should have shape (n_samples,) or (n_samples, n_outputs) and not be "
            f"empty, got shape {values.shape}."
        )
    return values


def header(table: Table) -> np.ndarray | pd.DataFrame:
    """Return a table without rows, from which ``validate_data`` records the columns.

    scikit-learn refuses names that repeat or mix types, so only distinct text is shown
    to it. That goes as pandas, since scikit-learn 1.8 finds no names in polars 2.
    """
    empty, names = np.empty((0, table.shape[1])), table.names or ()
    if len(set(names)) == len(names) and set(map(type, names)) == {str}:
        return pd.DataFrame(empty, columns=names)
    return empty


def for_set_output(X: Any, library: str, names: Sequence[Hashable]) -> Any:
    """Make the conversions in which ``set_output`` would lose dtypes, or fail."""
    if _is_polars(X):
        return FrameTable(X).to_pandas() if library == "pandas" else X
    X = read_table(X).source if is_pyarrow_table(X) else X
    if library == "polars" and (is_frame(X) or X.dtype == object):
        # polars takes a frame with distinct names, and makes nulls of its NaN.
        return pd.DataFrame(X).set_axis(names, axis=1)
    return X


@contextmanager
def reading_numbers(X: Any) -> Iterator[None]:
    """Wrap scikit-learn's conversion of X to floats, which names no faulty column.

    It would also read masked cells and missing dates as numbers; those are refused.
    """
    if isinstance(X, np.ma.MaskedArray) and np.ma.is_masked(X):
        raise ValueError("X has masked values. Impute them, or drop their rows.")
    table = FrameTable(X) if is_frame(X) else None
    is_time = isinstance(X, np.ndarray) and X.dtype.kind in "mM"
    try:
        if is_time or (table and table.has_times()):
            raise ValueError("X holds dates or times. Turn them into numbers first.")
        yield
    except (TypeError, ValueError) as error:
        if table is not None and not table.is_series:
            _check_each_column(table, error)
        raise


def _check_each_column(table: FrameTable, error: Exception) -> None:
    for position, name in enumerate(table.names):
        cells = table.series(position).to_numpy()
        try:
            if table.kinds[position] == "time":
                raise TypeError("It holds dates or times.")
            if pd.isna(cells).any():
                raise ValueError("It contains NaN or another missing value.")
            check_array(cells[:, None], dtype=np.float64, ensure_min_samples=0)
        except (TypeError, ValueError) as cause:
            raise ValueError(
                f"Column {name!r} of X must hold finite numbers; encode or impute it "
                f"first. {cause}"
            ) from error


def count_rows(data: Any) -> int:
    """Return the number of rows; a sparse matrix has no ``len``."""
    return data.shape[0] if hasattr(data, "shape") else len(data)


def take_rows(data: Any, rows: np.ndarray | slice) -> Any:
    """Return some rows of any container, also of a sparse format without indexing."""
    # On a small array, scikit-learn's dispatch takes ten times as long as the copy.
    # In release 1.8 it also fails on an open or overlong slice of an Arrow table.
    is_arrow_slice = isinstance(rows, slice) and is_pyarrow_table(data)
    if isinstance(data, np.ndarray | pd.Index) or is_arrow_slice:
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
        return _keep_categories(pd.concat(blocks, ignore_index=not keep_index), blocks)
    if sparse.issparse(first):
        return sparse.vstack(blocks, format="csr")
    if isinstance(first, list):
        return [row for block in blocks for row in block]
    if is_polars_series(first):
        return stack([series.to_frame() for series in blocks]).to_series()
    if is_polars_dataframe(first):
        return _stack_polars(blocks)
    if is_pyarrow_table(first):
        return get_pyarrow().concat_tables(blocks, promote_options="permissive")
    return np.concatenate(blocks)


def _stack_polars(blocks: Sequence[Any]) -> Any:
    """Join frames whose columns a corruptor has widened, or given new levels."""
    pl, enums = get_polars(), {}
    for name, dtype in blocks[0].schema.items():
        if dtype == pl.Enum:
            levels = pl.concat(block.schema[name].categories for block in blocks)
            enums[name] = pl.Enum(levels.unique(maintain_order=True))
    return pl.concat([block.cast(enums) for block in blocks], how="vertical_relaxed")


def _keep_categories(joined: Any, blocks: Sequence[Any]) -> Any:
    """pandas makes text of categories unless all blocks declare the same levels."""
    for j, dtype in enumerate(blocks[0].dtypes if joined.ndim == 2 else ()):
        if isinstance(dtype, pd.CategoricalDtype):
            columns = [block.iloc[:, j].astype("category") for block in blocks]
            levels = union_categoricals(columns, ignore_order=True)
            joined.isetitem(j, levels.as_ordered() if dtype.ordered else levels)
    return joined


def column_names(X: Any) -> Sequence[Any]:
    """Return the names of a frame's columns, or the positions of an array's."""
    if len(X.shape) == 1:
        return [getattr(X, "name", None) or 0]
    return FrameTable(X).names if is_frame(X) else range(math.prod(X.shape[1:]))


def take_column(X: Any, position: int) -> Any:
    """Return a table of one column."""
    return X if len(X.shape) == 1 else safe_indexing(X, [position], axis=1)


def with_column(X: Any, position: int, column: Any) -> Any:
    """Return X with a table of one column in that place, and the others unread."""
    if isinstance(X, np.ndarray):
        X = X.astype(np.result_type(X, column))
        X[:, [position]] = column
    elif isinstance(X, pd.DataFrame):
        X = X.copy(deep=False)
        X.isetitem(position, column.iloc[:, 0])
    else:
        X = nw.from_native(X).with_columns(nw.from_native(column)[:, 0]).to_native()
    return X


def cell_at(X: Any, row: int, column: int) -> Any:
    """Return one cell as its container shows it. The pixels of an image are a row."""
    if is_pyarrow_table(X):
        return X[column][row].as_py()
    cells = X.tocsr() if sparse.issparse(X) else getattr(pixels(X), "iloc", pixels(X))
    return cells[row] if len(X.shape) == 1 else cells[row, column]


def pixels(X: Any) -> Any:
    """Return images as a table with a column for each pixel, and a table as it is."""
    return X.reshape(len(X), -1) if getattr(X, "ndim", 2) > 2 else X


def differences(before: Any, after: Any, tol: float = 0) -> np.ndarray:
    """Compare cell by cell. A gap equals a gap; further columns count as changed.

    Floats may differ by `tol`, both absolute and relative.
    """
    old, new = (_cells(data) for data in (before, after))
    mask = np.ones(new.shape, dtype=bool)
    if old.ndim != new.ndim or any(np.greater(old.shape, new.shape)):
        return mask
    shared = tuple(map(slice, old.shape))
    new = new[shared]
    if old.dtype.kind == new.dtype.kind == "f":
        mask[shared] = ~np.isclose(old, new, rtol=tol, atol=tol, equal_nan=True)
        return mask
    changed = pd.isna(old) != pd.isna(new)
    both = ~(pd.isna(old) | changed)
    changed[both] = old[both] != new[both]
    mask[shared] = changed
    return mask


def _cells(data: Any) -> np.ndarray:
    return data.toarray() if sparse.issparse(data) else np.asarray(data)


def copy_of(data: Any) -> Any:
    """Return data for a model, which may write into it even as it predicts."""
    return data.copy() if hasattr(data, "copy") else data

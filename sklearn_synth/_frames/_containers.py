"""From a user's container to a table, and what scikit-learn needs to know of it."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from narwhals.dependencies import (
    is_polars_dataframe,
    is_polars_lazyframe,
    is_polars_series,
    is_pyarrow_table,
)
from scipy import sparse
from sklearn.utils import check_array

from sklearn_synth._frames._dataframes import FrameTable
from sklearn_synth._frames._table import Table


def is_frame(X: Any) -> bool:
    """Tell if X is a pandas or polars frame or series."""
    is_pandas = isinstance(X, pd.DataFrame | pd.Series)
    return is_pandas or is_polars_dataframe(X) or is_polars_series(X)


def read_table(X: Any) -> Table:
    """Return X as a `Table`, which shares its memory where it can."""
    if is_polars_lazyframe(X):
        raise TypeError("X is a polars LazyFrame; pass X.collect().")
    if is_frame(X):
        return FrameTable(X)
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
    return Table(_keep_types(X, check_array(X, dtype=None, ensure_all_finite=False)))


def _keep_types(given: Any, array: np.ndarray) -> np.ndarray:
    """In a list that holds text, NumPy turns numbers and NaN into text as well."""
    is_spoiled = isinstance(given, list | tuple) and array.dtype.kind in "US"
    return np.array(given, dtype=object) if is_spoiled else array


def read_target(y: Any) -> np.ndarray:
    """Return y as a 1-D or 2-D array, which may share its memory."""
    if sparse.issparse(y):
        raise ValueError("y is sparse. Pass y.toarray() if it fits in memory.")
    if isinstance(y, pd.DataFrame) and y.shape[1]:
        # Column by column, nullable numbers stay numbers.
        values = np.column_stack([column.to_numpy() for _, column in y.items()])
    else:
        values = y.to_numpy() if is_frame(y) else _keep_types(y, np.asarray(y))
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
    if is_polars_dataframe(X) or is_polars_series(X):
        return FrameTable(X).to_pandas() if library == "pandas" else X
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
    frame = X.to_pandas() if is_pyarrow_table(X) else X
    table = FrameTable(frame) if is_frame(frame) else None
    try:
        if table.has_times() if table else _is_times(X):
            raise ValueError("X holds dates or times. Turn them into numbers first.")
        yield
    except (TypeError, ValueError) as error:
        if table is not None and not table.is_series:
            _check_each_column(table, error)
        raise


def _is_times(X: Any) -> bool:
    return isinstance(X, np.ndarray) and X.dtype.kind in "mM"


def _check_each_column(table: FrameTable, error: Exception) -> None:
    for position, name in enumerate(table.names):
        cells = table.series(position).to_numpy()
        try:
            if _is_times(cells):
                raise TypeError("It holds dates or times.")
            if pd.isna(cells).any():
                raise ValueError("It contains NaN or another missing value.")
            check_array(cells[:, None], dtype=np.float64, ensure_min_samples=0)
        except (TypeError, ValueError) as cause:
            raise ValueError(
                f"Column {name!r} of X must hold finite numbers; encode or impute it "
                f"first. {cause}"
            ) from error

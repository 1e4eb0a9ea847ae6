"""A target from the user's container to an array, and back."""

from typing import Any

import numpy as np
import pandas as pd
from narwhals.dependencies import is_polars_dataframe, is_polars_series
from scipy import sparse


def read_target(y: Any) -> np.ndarray:
    """Return y as a 1-D or 2-D array, which may share its memory."""
    if sparse.issparse(y):
        raise ValueError("y is sparse. Pass y.toarray() if it fits in memory.")
    if isinstance(y, pd.DataFrame) and y.shape[1]:
        # Column by column, nullable numbers stay numbers.
        values = np.column_stack([column.to_numpy() for _, column in y.items()])
    elif isinstance(y, pd.Series) or is_polars_series(y):
        values = y.to_numpy()
    else:
        values = np.asarray(y)
        if isinstance(y, list | tuple) and values.dtype.kind == "U":
            # NumPy has just turned any number or NaN among the text into text.
            values = np.asarray(y, dtype=object)
    if values.ndim not in (1, 2) or values.size == 0:
        raise ValueError(
            "y should have shape (n_samples,) or (n_samples, n_outputs) and not be "
            f"empty, got shape {values.shape}."
        )
    return values


def write_target(values: np.ndarray, like: Any, *, floating: bool = False) -> Any:
    """Put values in a container with the type, index, names and dtypes of `like`.

    With `floating`, a column that is not of a floating dtype becomes so.
    """
    if isinstance(like, pd.Series):
        dtype = _floating_dtype(like.dtype) if floating else like.dtype
        return pd.Series(values, like.index, dtype, like.name, copy=False)
    if isinstance(like, pd.DataFrame):
        columns = {
            j: write_target(values[:, j], column, floating=floating).array
            for j, (_, column) in enumerate(like.items())
        }
        return pd.DataFrame(columns, like.index).set_axis(like.columns, axis=1)
    if is_polars_series(like):
        series = type(like)(like.name, values)
        if like.dtype.is_float() or not floating:
            series = series.cast(like.dtype)
        if like.has_nulls():
            series = series.scatter(like.is_null().arg_true(), None)
        return series
    if is_polars_dataframe(like):
        return like.with_columns(
            write_target(values[:, j], column, floating=floating)
            for j, column in enumerate(like)
        )
    return values.tolist() if isinstance(like, list | tuple) else values


def _floating_dtype(dtype: Any) -> Any:
    """Return the floating pandas dtype that marks gaps as `dtype` does."""
    if dtype.kind == "f":
        return dtype
    if isinstance(dtype, pd.ArrowDtype):
        return "float64[pyarrow]"
    return "Float64" if getattr(dtype, "na_value", None) is pd.NA else np.float64

"""A target from the user's container to an array, and back."""

from typing import Any

import numpy as np
import pandas as pd
from narwhals.dependencies import is_polars_dataframe, is_polars_series
from scipy import sparse

from sklearn_synth._frames import Block, read_table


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


def write_target(values: np.ndarray, like: Any) -> Any:
    """Put values in a container with the type, index, names and dtypes of `like`."""
    if isinstance(like, pd.Series):
        return pd.Series(values, like.index, like.dtype, like.name, copy=False)
    if is_polars_series(like):
        return type(like)(like.name, values).cast(like.dtype)
    if isinstance(like, pd.DataFrame):
        columns = [
            write_target(values[:, j], c) for j, (_, c) in enumerate(like.items())
        ]
        return pd.concat(columns, axis=1).set_axis(like.columns, axis=1)
    if is_polars_dataframe(like):
        return like.with_columns(map(write_target, values.T, like))
    return values.tolist() if isinstance(like, list | tuple) else values


def write_floats(values: np.ndarray, like: Any) -> Any:
    """Do as `write_target`, but turn columns of integers into floats, as in X."""
    is_polars = is_polars_series(like) or is_polars_dataframe(like)
    if not (is_polars or isinstance(like, pd.Series | pd.DataFrame)):
        return write_target(values, like)
    table, values = read_table(like), values.reshape(len(values), -1)
    return table.with_numbers(
        [
            Block(
                values[b.index].astype(b.float_dtype, copy=False), b.positions, b.kind
            )
            for b in table.blocks
        ]
    )

"""Checks of parameters and inputs."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import psutil
from sklearn.utils import check_array

from sklearn_synth._sklearn import Interval, safe_indexing

# Entries for tables of parameter constraints. The intervals refuse NaN and infinity.
COUNT = Interval(Integral, 1, None, closed="left")
FINITE = Interval(Real, None, None, closed="neither")
NON_NEGATIVE = Interval(Real, 0, None, closed="left")
POSITIVE = Interval(Real, 0, None, closed="neither")
RATE = Interval(Real, 0, 1, closed="both")
RANDOM_STATE = ["random_state", np.random.Generator]


def check_size(what: str, *shape: int, itemsize: int = 8) -> None:
    """Refuse to create an array that the machine cannot hold, before any work is done.

    The operating system may grant such an allocation and kill the process later.
    """
    n_bytes = math.prod(int(length) for length in shape) * itemsize
    memory = psutil.virtual_memory().total
    if n_bytes > memory:
        raise ValueError(
            f"{what} would take {n_bytes // 2**30:,} GiB or more, and the limit is "
            f"this machine's memory, {memory // 2**30} GiB. Ask for less, or work in "
            "batches."
        )


def check_complete(values: Any, name: str) -> np.ndarray:
    """Return targets or groups as an array, if none of them is missing."""
    cells = np.asarray(values)
    if isinstance(values, np.ma.MaskedArray):
        missing = pd.isna(cells) | values.mask
    elif cells.dtype.kind == "U" and isinstance(values, list | tuple):
        # Among texts, NumPy has turned a NaN into the label "nan".
        missing = pd.isna(np.array(values, dtype=object))
    else:
        missing = pd.isna(cells)
    if cells.ndim and missing.any():
        raise ValueError(
            f"Input {name} contains NaN or another missing value in row "
            f"{missing.nonzero()[0][0]}. Drop the rows with missing labels or values."
        )
    return cells


@contextmanager
def reading_numbers(X: Any) -> Iterator[None]:
    """Wrap scikit-learn's conversion of X to floats, which names no faulty column.

    It would also read masked cells and missing dates as numbers; those are refused.
    """
    if isinstance(X, np.ma.MaskedArray) and np.ma.is_masked(X):
        raise ValueError("X has masked values. Impute them, or drop their rows.")
    try:
        if _holds_times(X):  # With no other column they would pass, and NaT as -9e18.
            raise ValueError("X holds dates or times. Turn them into numbers first.")
        yield
    except (TypeError, ValueError) as error:
        for position, name in enumerate(getattr(_as_frame(X), "columns", ())):
            try:
                _check_column(safe_indexing(X, [position], axis=1))
            except (TypeError, ValueError) as cause:
                raise ValueError(
                    f"Column {name!r} of X must hold finite numbers; encode or impute "
                    f"it first. {cause}"
                ) from error
        raise


def _as_frame(X: Any) -> Any:
    """Wrap frames in narwhals, except pandas', whose names may be duplicates."""
    native = isinstance(X, np.ndarray | pd.DataFrame)
    return X if native else nw.from_native(X, eager_only=True, pass_through=True)


def _holds_times(X: Any) -> bool:
    X = _as_frame(X)
    if isinstance(X, nw.DataFrame):
        return any(dtype.is_temporal() for dtype in X.schema.dtypes())
    if isinstance(X, pd.DataFrame):
        return any(dtype.kind in "mM" for dtype in X.dtypes)
    return isinstance(X, np.ndarray) and X.dtype.kind in "mM"


def _check_column(column: Any) -> None:
    cells = np.asarray(column)
    if cells.dtype.kind in "mM":
        raise TypeError("It holds dates or times.")
    if pd.isna(cells).any():
        raise ValueError("It contains NaN or another missing value.")
    check_array(cells, dtype=np.float64, ensure_min_samples=0)

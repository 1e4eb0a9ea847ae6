"""Checks of parameters and inputs."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import psutil
from scipy import sparse

from sklearn_synth._sklearn import Interval

# Entries for tables of parameter constraints. The intervals refuse NaN and infinity.
COUNT = Interval(Integral, 1, None, closed="left")
COUNT_OR_ZERO = Interval(Integral, 0, None, closed="left")
FINITE = Interval(Real, None, None, closed="neither")
NON_NEGATIVE = Interval(Real, 0, None, closed="left")
POSITIVE = Interval(Real, 0, None, closed="neither")
RATE = Interval(Real, 0, 1, closed="both")
RANDOM_STATE = ["random_state", np.random.Generator]
DATA = ["array-like", "sparse matrix"]

_NUMBERS = ("boolean", "integer", "floating", "mixed-integer-float")
_MEMORY = psutil.virtual_memory().total


def check_size(what: str, *shape: int, itemsize: int = 8) -> None:
    """Refuse to create an array that the machine cannot hold, before any work is done.

    The operating system may grant such an allocation and kill the process later.
    """
    n_bytes = math.prod(int(length) for length in shape) * itemsize
    if n_bytes > _MEMORY:
        raise ValueError(
            f"{what} would take {n_bytes // 2**30:,} GiB or more, and the limit is "
            f"this machine's memory, {_MEMORY // 2**30} GiB. Ask for less, or work in "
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


def check_labels(labels: Any, name: str) -> Any:
    """Refuse gaps and mixed types, and give numbers held as objects their own dtype."""
    if labels is None or sparse.issparse(labels):
        return labels
    cells = check_complete(labels, name)
    if cells.dtype != object or cells.ndim != 1:
        return labels
    kind = pd.api.types.infer_dtype(cells)
    if kind in ("mixed", "mixed-integer") and any(isinstance(c, str) for c in cells):
        raise ValueError(f"{name} mixes text with other values. Use one type.")
    if isinstance(labels, pd.Series):
        return labels.infer_objects()
    numbers = isinstance(labels, np.ndarray) and kind in _NUMBERS
    return np.array(cells.tolist()) if numbers else labels

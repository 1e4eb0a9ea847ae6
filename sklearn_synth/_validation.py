"""Checks of parameters and inputs; the only importer of private scikit-learn names."""

import math
from numbers import Integral, Real

import numpy as np
from sklearn.base import _fit_context as fit_context
from sklearn.utils import _safe_indexing as safe_indexing
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    StrOptions,
    validate_params,
)
from sklearn.utils._set_output import _get_output_config as get_output_config
from sklearn.utils._user_interface import _print_elapsed_time as print_elapsed_time

__all__ = [
    "COUNT",
    "FINITE",
    "NON_NEGATIVE",
    "POSITIVE",
    "RANDOM_STATE",
    "RATE",
    "HasMethods",
    "Interval",
    "StrOptions",
    "check_size",
    "fit_context",
    "get_output_config",
    "print_elapsed_time",
    "safe_indexing",
    "validate_params",
]

# Entries for tables of parameter constraints. The intervals refuse NaN and infinity.
COUNT = Interval(Integral, 1, None, closed="left")
FINITE = Interval(Real, None, None, closed="neither")
NON_NEGATIVE = Interval(Real, 0, None, closed="left")
POSITIVE = Interval(Real, 0, None, closed="neither")
RATE = Interval(Real, 0, 1, closed="both")
RANDOM_STATE = ["random_state", np.random.Generator]

MAX_BYTES = 2**33


def check_size(what: str, *shape: int, itemsize: int = 8) -> None:
    """Refuse to create an array past the size limit, before any work is done.

    The operating system may grant such an allocation and kill the process later.
    """
    n_bytes = math.prod(int(length) for length in shape) * itemsize
    if n_bytes > MAX_BYTES:
        raise ValueError(
            f"{what} would take {n_bytes // 2**30:,} GiB or more, and the limit is "
            f"{MAX_BYTES // 2**30} GiB. Ask for less, or work in batches."
        )

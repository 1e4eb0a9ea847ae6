"""Checks of the data given to a network, with errors that point to the place."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import _safe_indexing, check_array
from sklearn.utils.validation import validate_data

_FORMAT = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


def check_features(estimator: BaseEstimator, X: Any) -> np.ndarray | sparse.csr_array:
    """Return X as numbers that the fitted estimator can take."""
    # check_array takes longer than the network does on a few rows.
    plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64
    if plain and 0 < X.size < 10_000 and np.isfinite(X).all():
        return validate_data(estimator, X, reset=False, skip_check_array=True)
    with _naming_columns(X):
        return validate_data(estimator, X, reset=False, **_FORMAT)


def check_training_data(
    estimator: BaseEstimator, X: Any, y: Any, sample_weight: Any, reset: bool
) -> tuple[np.ndarray | sparse.csr_array, np.ndarray, np.ndarray]:
    """Return X as numbers, y as a dense array without gaps, and the row weights."""
    if y is not None:
        # Converted here, nullable integers and booleans do not turn into floats.
        y = y.toarray() if sparse.issparse(y) else np.asarray(y)
        if y.ndim and (missing := pd.isna(y)).any():
            raise ValueError(
                f"Input y contains NaN or another missing value in row "
                f"{missing.nonzero()[0][0]}. Drop the rows that have no target."
            )
    with _naming_columns(X):
        X, y = validate_data(estimator, X, y, reset=reset, multi_output=True, **_FORMAT)
    return X, y, _check_weights(sample_weight, len(y))


@contextmanager
def _naming_columns(X: Any) -> Iterator[None]:
    """If a frame is refused, find the column at fault: scikit-learn does not say."""
    try:
        yield
    except (TypeError, ValueError) as error:
        for position, name in enumerate(getattr(X, "columns", ())):
            try:
                column = _safe_indexing(X, [position], axis=1)
                values = check_array(column, dtype=None, ensure_min_samples=0)
                if values.dtype.kind in "mM":
                    raise TypeError("It holds dates or times.")
                check_array(values, dtype=np.float64, ensure_min_samples=0)
            except (TypeError, ValueError) as cause:
                raise ValueError(
                    f"Column {name!r} of X must hold finite numbers; encode or impute "
                    f"it first. {cause}"
                ) from error
        raise


def _check_weights(sample_weight: ArrayLike | None, n_samples: int) -> np.ndarray:
    """Return one finite, non-negative weight per row."""
    if sample_weight is None:
        return np.ones(n_samples)
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_samples, sample_weight)
    weights = check_array(
        sample_weight,
        dtype=np.float64,
        ensure_2d=False,
        ensure_non_negative=True,
        input_name="sample_weight",
    )
    if weights.shape != (n_samples,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}, but X has {n_samples} rows. "
            "Give one weight per row."
        )
    return weights

"""Checks of the data given to a network, with errors that point to the place."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from sklearn_synth._frames import reading_numbers
from sklearn_synth._validation import check_complete

_FORMAT = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


def check_features(estimator: BaseEstimator, X: Any) -> np.ndarray | sparse.csr_array:
    """Return X as numbers that the fitted estimator can take."""
    if _is_small_and_clean(X):
        return validate_data(estimator, X, reset=False, skip_check_array=True)
    with reading_numbers(X):
        return validate_data(estimator, X, reset=False, **_FORMAT)


def check_training_data(
    estimator: BaseEstimator, X: Any, y: Any, sample_weight: Any, reset: bool
) -> tuple[np.ndarray | sparse.csr_array, np.ndarray, np.ndarray]:
    """Return X as numbers, y as a dense array without gaps, and the row weights."""
    if y is not None:
        # Converted here, nullable integers and booleans do not turn into floats.
        y = y.toarray() if sparse.issparse(y) else check_complete(y, "y")
    clean = _is_small_and_clean(X) and _is_small_and_clean(y, target=True)
    with reading_numbers(X):
        X, y = validate_data(
            estimator,
            X,
            y,
            reset=reset,
            skip_check_array=clean and len(X) == len(y),
            multi_output=True,
            **_FORMAT,
        )
    return X, y, _check_weights(sample_weight, len(y))


def _is_small_and_clean(values: Any, target: bool = False) -> bool:
    """Tell if check_array can be skipped: on a few rows it is most of the time."""
    return (
        type(values) is np.ndarray
        and values.ndim == (1 if target else 2)
        and (values.dtype.kind in "if" if target else values.dtype == np.float64)
        and 0 < values.size < 100_000
        and bool(np.isfinite(values).all())
    )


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
    total = weights.sum()
    if 0 < total < 1 + 1e-6:
        # These are shares. As counts they would make all the data weigh less than one
        # row, and the penalty would flatten the network.
        return weights / total * np.count_nonzero(weights)
    return weights

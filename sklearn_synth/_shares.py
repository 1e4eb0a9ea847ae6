"""Shares that sum to one: checking them, and turning them into exact counts."""

import numpy as np
from numpy.typing import ArrayLike

# Wide enough for shares that were stored as float32.
_SUM_TOLERANCE = 1e-6


def check_numbers(values: ArrayLike, name: str) -> np.ndarray:
    """Return a parameter as a new float array, or say that it is not all finite."""
    try:
        array = np.array(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must be a regular array of numbers: {error}"
        ) from error
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, got {array}.")
    return array


def check_shares(values: ArrayLike, name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Return shares that sum to 1 along the last axis."""
    shares = check_numbers(values, name)
    if shares.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, got {shares.shape}.")
    if (shares < 0).any():
        raise ValueError(f"{name} must not be negative, got {shares}.")
    totals = shares.sum(axis=-1)
    if (abs(totals - 1) > _SUM_TOLERANCE).any():
        subject = name if shares.ndim == 1 else f"Each row of {name}"
        raise ValueError(f"{subject} must sum to 1, got {totals.round(7)}.")
    return shares / totals[..., None]


def apportion(totals: ArrayLike, shares: np.ndarray) -> np.ndarray:
    """Split each total by its row of shares, by largest remainder.

    A tie goes to the earlier share.
    """
    totals = np.asarray(totals)[..., np.newaxis]
    quotas = totals * shares
    counts = quotas.astype(np.int64)
    places = np.argsort((counts - quotas).round(9), kind="stable").argsort()
    return counts + (places < totals - counts.sum(axis=-1, keepdims=True))

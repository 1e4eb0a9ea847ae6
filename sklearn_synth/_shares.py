"""Shares that sum to one: checking them, and turning them into exact counts."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Sizes: TypeAlias = int | Sequence[int] | np.ndarray

MAX_CLASSES = 100_000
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


def total_rows(n_samples: Any) -> int:
    """Return the number of rows in a total, or in one count per class."""
    sizes = np.array([n_samples] if np.isscalar(n_samples) else n_samples, dtype=object)
    if not (
        sizes.ndim == 1
        and all(isinstance(size, int | np.integer) and size >= 0 for size in sizes)
        and any(sizes)
    ):
        raise ValueError(
            "n_samples must be a positive integer, or one non-negative integer per "
            f"class with a positive sum, got {n_samples!r}."
        )
    return sum(int(size) for size in sizes)


def class_priors(n_samples: Sizes, n_classes: int) -> tuple[float, ...] | None:
    """Return the priors that counts per class imply, or None for equal priors.

    A total implies equal priors even where it does not divide evenly, so that the
    problem does not change with the number of rows.
    """
    if n_classes > MAX_CLASSES:
        raise ValueError(f"Got {n_classes:,} classes; the limit is {MAX_CLASSES:,}.")
    total = total_rows(n_samples)
    if np.isscalar(n_samples):
        return None
    counts = np.asarray(n_samples)
    if len(counts) != n_classes:
        raise ValueError(
            f"n_samples must be a total, or one count for each of the {n_classes} "
            f"classes, got {len(counts)} counts."
        )
    return tuple(int(count) / total for count in counts)


def apportion(totals: ArrayLike, shares: np.ndarray) -> np.ndarray:
    """Split each total by its row of shares, by largest remainder.

    A tie goes to the earlier share.
    """
    totals = np.asarray(totals)[..., np.newaxis]
    quotas = totals * shares
    counts = quotas.astype(np.int64)
    places = np.argsort((counts - quotas).round(9), kind="stable").argsort()
    return counts + (places < totals - counts.sum(axis=-1, keepdims=True))

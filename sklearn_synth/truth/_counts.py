"""From sizes and shares to exact class counts, and from counts to labels."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from sklearn_synth._shares import apportion
from sklearn_synth._validation import check_size

Sizes: TypeAlias = int | Sequence[int] | np.ndarray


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
    check_size("So many classes", n_classes)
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


def class_counts(n_samples: Sizes, priors: np.ndarray) -> np.ndarray:
    """Return the rows of each class, for a total or for counts as given."""
    if class_priors(n_samples, len(priors)) is None:
        return apportion(total_rows(n_samples), priors)
    return np.array(n_samples, dtype=np.int64)


def draw_labels(
    counts: np.ndarray, rng: np.random.Generator, shuffle: bool
) -> np.ndarray:
    """Return `counts[k]` times the label k: sorted, or in uniformly random order.

    A full shuffle costs about as much as all the noise. Instead, one random byte
    gives each row a label or leaves it open, at odds that keep every class just short
    of its count, and only the labels still owed are shuffled into the open rows. No
    step favours a position, so every order is equally likely.
    """
    labels = np.arange(len(counts), dtype=np.int64)
    if not shuffle:
        return labels.repeat(counts)
    n_rows, open_row = counts.sum(), len(counts)
    safe = np.maximum(counts - 4 * np.sqrt(counts), 0)
    slots = labels.repeat((256 * safe / n_rows).astype(np.intp))
    table = np.full(256, open_row, dtype=np.int64)
    table[: len(slots)] = slots
    while True:
        y = table.take(rng.integers(256, size=n_rows, dtype=np.uint8))
        owed = counts - np.bincount(y, minlength=open_row + 1)[:open_row]
        if (owed >= 0).all():
            y[y == open_row] = rng.permutation(labels.repeat(owed))
            return y

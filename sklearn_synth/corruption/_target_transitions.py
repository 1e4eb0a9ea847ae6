"""Label noise that follows a transition matrix."""

from typing import Any

import numpy as np
import pandas as pd


def check_transition_matrix(matrix: Any, classes: np.ndarray) -> np.ndarray:
    """Return the matrix as floats in the order of `classes`, or say what is wrong."""
    if isinstance(matrix, pd.DataFrame) and (
        set(matrix.index) == set(matrix.columns) == set(classes)
    ):
        matrix = matrix.reindex(index=classes, columns=classes)
    try:
        shares = np.asarray(matrix, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"transition_matrix should be a square table of numbers: {error}"
        ) from error
    if shares.shape != (len(classes),) * 2:
        raise ValueError(
            f"transition_matrix has shape {shares.shape}, but it needs a row and a "
            f"column for each of the {len(classes)} classes in y: {classes}."
        )
    if not (shares >= 0).all():
        raise ValueError(
            f"transition_matrix should hold shares from 0 to 1, got {shares.min()}."
        )
    totals = shares.sum(axis=1)
    if not np.allclose(totals, 1):
        raise ValueError(
            f"Each row of transition_matrix should sum to 1, got {totals}. Rows are "
            "the true classes, and columns the observed ones."
        )
    return shares / totals[:, None]


def follow_transitions(
    shares: np.ndarray, codes: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the cells that change class, and their new classes."""
    n_classes = len(shares)
    # Staying comes last, so that a class's flips grow from the front of its queue.
    targets = (np.arange(n_classes)[:, None] + np.arange(1, n_classes + 1)) % n_classes
    sizes = np.bincount(codes, minlength=n_classes)
    counts = _apportion(sizes, np.take_along_axis(shares, targets, axis=1))
    observed = np.repeat(targets.ravel(), counts.ravel())
    queue = rng.permutation(len(codes))
    queue = queue[np.argsort(codes[queue], kind="stable")]
    changed = observed != np.repeat(np.arange(n_classes), sizes)
    return queue[changed], observed[changed]


def _apportion(sizes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Split each size by its row of shares, by largest remainder."""
    quotas = sizes[:, None] * shares
    counts = np.floor(quotas).astype(np.intp)
    places = np.argsort(counts - quotas, axis=1, kind="stable").argsort(axis=1)
    return counts + (places < (sizes - counts.sum(axis=1))[:, None])

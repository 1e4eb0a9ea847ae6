"""Label noise that follows a transition matrix."""

from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth.corruption._target import draw_lowest


def check_transition_matrix(matrix: Any, classes: np.ndarray) -> np.ndarray:
    """Return the matrix as floats in the order of `classes`, or say what is wrong."""
    if isinstance(matrix, pd.DataFrame):
        matrix = _in_order(_in_order(matrix.T, classes).T, classes)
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


def _in_order(matrix: pd.DataFrame, classes: np.ndarray) -> pd.DataFrame:
    """Order the rows by label, unless they are merely numbered."""
    labels = matrix.index
    if labels.is_unique and set(labels) == set(classes):
        return matrix.reindex(classes)
    if not labels.equals(pd.RangeIndex(len(labels))):
        raise ValueError(
            f"transition_matrix has the labels {labels.tolist()}, but the classes in y "
            f"are {classes.tolist()}. Use those, or pass an array in that order."
        )
    return matrix


def follow_transitions(
    shares: np.ndarray, sizes: np.ndarray, codes: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the cells that change class, and their new classes."""
    n_classes = len(shares)
    counts = _apportion(sizes, shares)
    np.fill_diagonal(counts, 0)
    n_flips = counts.sum(axis=1)
    pool, keys = draw_lowest(rng, n_flips, sizes)
    # In the order of their keys, so that the new class owes nothing to position.
    pool = pool[np.argsort(keys)]
    classes = codes[pool].astype(np.min_scalar_type(n_classes))  # sorts by radix
    pool = pool[np.argsort(classes, kind="stable")]
    found = np.bincount(classes, minlength=n_classes)
    starts = found.cumsum() - found
    flips = [pool[start : start + n] for start, n in zip(starts, n_flips, strict=True)]
    observed = np.repeat(np.tile(np.arange(n_classes), n_classes), counts.ravel())
    return np.concatenate(flips), observed


def _apportion(sizes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Split each size by its row of shares, by largest remainder."""
    quotas = sizes[:, None] * shares
    counts = np.floor(quotas).astype(np.intp)
    order = np.argsort((counts - quotas).round(9), axis=1, kind="stable")
    return counts + (order.argsort(axis=1) < (sizes - counts.sum(axis=1))[:, None])

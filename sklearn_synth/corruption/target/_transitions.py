"""Label noise that follows a transition matrix."""

from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._shares import apportion, check_numbers, check_shares
from sklearn_synth.corruption._selection import lowest_in_groups


def check_transition_matrix(matrix: Any, classes: np.ndarray) -> np.ndarray:
    """Return the matrix as floats in the order of `classes`, or say what is wrong."""
    if isinstance(matrix, pd.DataFrame):
        matrix = _in_order(_in_order(matrix.T, classes).T, classes)
    shares = check_numbers(matrix, "transition_matrix")
    if shares.shape != (len(classes),) * 2:
        raise ValueError(
            f"transition_matrix has shape {shares.shape}, but it needs a row and a "
            f"column for each of the {len(classes)} classes in y: {classes}."
        )
    return check_shares(shares, "transition_matrix", shares.shape)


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
    counts = apportion(sizes, shares)
    np.fill_diagonal(counts, 0)
    # In the order of their keys, so that the new class owes nothing to position.
    cells = lowest_in_groups(rng, counts.sum(axis=1), sizes, codes)
    return cells, np.repeat(np.tile(np.arange(n_classes), n_classes), counts.ravel())

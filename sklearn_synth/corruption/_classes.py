"""From class labels to their positions among the sorted classes."""

import numpy as np
import pandas as pd


def encode_labels(
    y: np.ndarray, owner: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sorted classes, their sizes, and each cell's position among them."""
    if y.shape[1] == 1 and y.dtype == np.intp and 0 <= y.min() < y.max() < len(y):
        sizes = np.bincount(y[:, 0])
        if sizes.all():  # The usual labels, 0 to k - 1, are their own positions.
            return np.arange(len(sizes)), sizes, y[:, 0]
    # Told to expect few labels, pandas does not size its table for one a row.
    codes, found = pd.factorize(y.ravel(), size_hint=1024)
    if codes.min() < 0:
        raise ValueError(
            f"y has {np.sum(codes < 0)} missing labels. Drop or fill those rows first."
        )
    if y.shape[1] > 1:
        classes = _indicator_values(found)
    else:
        classes = _sorted_classes(found, len(y), owner)
    positions = np.searchsorted(classes, found)
    sizes = np.zeros(len(classes), dtype=np.intp)
    sizes[positions] = np.bincount(codes)
    return classes, sizes, positions.astype(np.min_scalar_type(len(classes)))[codes]


def _indicator_values(found: np.ndarray) -> np.ndarray:
    if others := [value for value in found.tolist() if value not in (0, 1)]:
        raise ValueError(
            f"A y of several columns should be a multilabel matrix of 0 and 1, but it "
            f"holds {others[0]!r}. Flip columns of other labels one at a time."
        )
    return np.array([0, 1]).astype(found.dtype)


def _sorted_classes(found: np.ndarray, n_samples: int, owner: str) -> np.ndarray:
    kind = pd.api.types.infer_dtype(found)
    if kind in ("floating", "mixed-integer-float"):
        numbers = found.astype(np.float64)
        fractions = numbers[(numbers != numbers.round()) | np.isinf(numbers)]
        if len(fractions):
            raise ValueError(
                f"y is continuous (it holds {fractions[0]}), and {owner} needs class "
                "labels. For a regression target use ResponseContaminator or "
                "CovariateShift."
            )
    if len(found) == 1:
        raise ValueError(
            f"y has one class only ({found.tolist()[0]!r}, n_samples={n_samples}), and "
            f"{owner} needs two or more."
        )
    try:
        return np.sort(found)
    except TypeError as error:
        raise ValueError(
            f"y mixes labels of types that cannot be sorted ({error}). Convert them to "
            "one type."
        ) from error

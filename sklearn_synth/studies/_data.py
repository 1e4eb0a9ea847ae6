"""The rows of a study: checking them, and taking parts of them."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import indexable

from sklearn_synth._sklearn import safe_indexing
from sklearn_synth._validation import check_complete

DATA = ["array-like", "sparse matrix"]
_NUMBERS = ("boolean", "integer", "floating", "mixed-integer-float")


class Part(NamedTuple):
    """Rows to train or to score on."""

    X: Any
    y: Any
    groups: Any = None

    @classmethod
    def check(cls, X: Any, y: Any, groups: Any = None) -> Self:
        """Return a user's data, if every row has a target and, if any has, a group."""
        X, y, groups = indexable(X, y, groups)
        if groups is not None:
            groups = _check_labels(groups, "groups")
            if (shape := np.shape(groups))[1:] not in [(), (1,)]:
                raise ValueError(f"groups must be one label a row, got shape {shape}.")
        return cls(X, _check_labels(y, "y"), groups)

    def take(self, rows: Any) -> "Part":
        return Part(*(None if a is None else _take(a, rows) for a in self))

    def copies(self) -> list[Any]:
        """Return X and y for a model, which may write into them even as it predicts."""
        return [a.copy() if hasattr(a, "copy") else a for a in (self.X, self.y)]


def count_rows(data: Any) -> int:
    """Return the number of rows; a sparse matrix has no ``len``."""
    return data.shape[0] if hasattr(data, "shape") else len(data)


def _take(data: Any, rows: Any) -> Any:
    # On a small array, scikit-learn's dispatch takes ten times as long as the copy.
    return data[rows] if isinstance(data, np.ndarray) else safe_indexing(data, rows)


def _check_labels(labels: Any, name: str) -> Any:
    """Refuse gaps and mixed types, and give numbers held as objects their own dtype."""
    if sparse.issparse(labels):
        return labels
    cells = check_complete(labels, name)
    if cells.dtype != object or cells.ndim != 1:
        return labels
    kind = pd.api.types.infer_dtype(cells)
    if kind in ("mixed", "mixed-integer") and any(isinstance(c, str) for c in cells):
        raise ValueError(f"{name} mixes text with other values. Use one type.")
    if isinstance(labels, pd.Series):
        return labels.infer_objects()
    numbers = isinstance(labels, np.ndarray) and kind in _NUMBERS
    return np.array(cells.tolist()) if numbers else labels

"""Training rows: inputs, targets and weights that stay aligned."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_array

# Below this many cells a sparse matrix is faster as a dense one, and fits the same.
_SMALL_CELLS = 2**20


def check_weights(sample_weight: ArrayLike | None, n_samples: int) -> np.ndarray:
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


class Rows(NamedTuple):
    """Inputs ``(n, n_features)``, targets ``(n, n_outputs)`` and weights ``(n,)``."""

    X: np.ndarray | sparse.csr_array
    Y: np.ndarray
    weights: np.ndarray

    @classmethod
    def weighted(
        cls, X: np.ndarray | sparse.csr_array, Y: np.ndarray, weights: np.ndarray
    ) -> Self:
        """Return the rows that have any weight."""
        if not weights.any():
            raise ValueError(
                "The weights of all rows are zero. Check sample_weight and "
                "class_weight: at least one row must have a positive weight."
            )
        if sparse.issparse(X):
            X = sparse.csr_array(X)
            if X.shape[0] * X.shape[1] <= max(_SMALL_CELLS, 4 * X.nnz):
                X = X.toarray()
        rows = cls(X, Y, weights)
        return rows if weights.all() else rows.take(np.flatnonzero(weights))

    def take(self, index: np.ndarray) -> Self:
        """Return the rows at the given positions."""
        return type(self)(self.X[index], self.Y[index], self.weights[index])

    def merged(self) -> Self:
        """Sort the rows and merge equal ones into one, with their total weight.

        Training amplifies rounding. In this form the order of the rows, and the choice
        between repeating a row and weighting it, cannot change the fit at all.
        """
        if not isinstance(self.X, np.ndarray):
            return self
        cells = np.ascontiguousarray(np.hstack([self.X, self.Y], dtype=np.float64))
        keys = cells.view(f"V{cells[0].nbytes}").ravel()
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        return self.take(first)._replace(weights=np.bincount(group, self.weights))

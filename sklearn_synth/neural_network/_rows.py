"""Training rows: inputs, targets and weights that stay aligned."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

# Below this many cells a sparse matrix is faster as a dense one, and fits the same.
_SMALL_CELLS = 2**20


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
        if not 0 < weights.sum() < np.inf:
            raise ValueError(
                f"The weights of the rows sum to {weights.sum():g}. Check "
                "sample_weight and class_weight: the sum must be finite and above zero."
            )
        if sparse.issparse(X):
            X = sparse.csr_array(X)
            if X.shape[0] * X.shape[1] <= max(_SMALL_CELLS, 4 * X.nnz):
                X = X.toarray()
        rows = cls(X, Y, weights)
        return rows if weights.all() else rows.take(np.flatnonzero(weights))

    def take(self, index: np.ndarray) -> Self:
        """Return the rows at the given positions, or under the mask."""
        return type(self)(self.X[index], self.Y[index], self.weights[index])

    def merged(self) -> Self:
        """Sort the rows and merge equal ones into one, with their total weight.

        Training amplifies rounding. In this form the order of the rows, and the choice
        between repeating a row and weighting it, cannot change the fit at all.
        """
        if not isinstance(self.X, np.ndarray):
            return self
        cells = np.ascontiguousarray(np.hstack([self.X, self.Y], dtype=np.float64))
        return self.merged_by(cells.view(f"V{cells[0].nbytes}").ravel())

    def merged_by(self, keys: np.ndarray) -> Self:
        """Return the first row of each key, with the total weight of its rows."""
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        return self.take(first)._replace(weights=np.bincount(group, self.weights))

"""Columns with any marginals, joined by a Gaussian copula."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from sklearn_synth.distributions._arrays import blocks
from sklearn_synth.distributions._marginals import Marginal


@dataclass(frozen=True, eq=False)
class Copula:
    """Each column is a function of one of some correlated standard normals.

    With a `correlation` of None, they are independent and each draws in its own way.
    """

    marginals: Sequence[Marginal]
    correlation: np.ndarray | None = None

    @cached_property
    def _root(self) -> np.ndarray:
        """The symmetric root, which does not depend on LAPACK's choice of vectors."""
        values, vectors = np.linalg.eigh(cast(np.ndarray, self.correlation))
        return vectors * _roots(values) @ vectors.T

    @cached_property
    def _common(self) -> float | None:
        """The correlation of all pairs, if they have the same."""
        matrix = self.correlation
        if matrix is None or len(matrix) < 2:
            return 0.0
        pairs = matrix[~np.eye(len(matrix), dtype=bool)]
        return None if np.ptp(pairs) else float(pairs[0])

    def select(self, columns: np.ndarray) -> "Copula":
        """Return the distribution of some of the columns."""
        matrix = self.correlation
        return Copula(
            [self.marginals[j] for j in columns],
            None if matrix is None else matrix[np.ix_(columns, columns)],
        )

    def sample(self, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        if self.correlation is not None:
            return self._transform(
                rng.standard_normal((len(self.marginals), n_samples))
            )
        X = np.empty((n_samples, len(self.marginals)), order="F")
        for column, marginal in zip(X.T, self.marginals, strict=True):
            for rows in blocks(n_samples, 2):
                column[rows] = marginal.sample(rows.stop - rows.start, rng)
        return X

    def rows_at(self, unit: np.ndarray) -> np.ndarray:
        """Map uniform points of the unit cube to random rows."""
        return self._transform(np.ascontiguousarray(ndtri(unit).T))

    def even_rows(self, n_rows: int) -> Iterator[np.ndarray]:
        """Yield blocks of the same quasi-random rows on each call; `n_rows` is 2**k.

        Seeded data rests on them, so the points are shifted here, not scrambled in a
        way that SciPy may change.
        """
        engine = qmc.Sobol(len(self.marginals), scramble=False)
        shift = np.random.default_rng(0).random(engine.d)
        size = min(n_rows, 2**13 if engine.d <= 128 else 2**10)
        for _ in range(n_rows // size):
            unit = engine.random(size) + shift
            unit -= unit >= 1
            yield self.rows_at(unit)

    def _transform(self, normals: np.ndarray) -> np.ndarray:
        """Turn independent normals, with a row for each column, into X in place."""
        if common := self._common:  # Then the root has only two eigenvalues.
            across, along = _roots(1 + common * np.array([-1, len(normals) - 1]))
            shared = (along - across) * normals.mean(axis=0)
            normals *= across
            normals += shared
        elif common is None:
            for rows in blocks(normals.shape[1], min(len(normals), 32)):
                normals[:, rows] = self._root @ normals[:, rows]
        for column, marginal in zip(normals, self.marginals, strict=True):
            column[:] = marginal.from_normal(column)
        return normals.T


def _roots(eigenvalues: np.ndarray) -> np.ndarray:
    return np.sqrt(np.where(eigenvalues > 1e-12, eigenvalues, 0))

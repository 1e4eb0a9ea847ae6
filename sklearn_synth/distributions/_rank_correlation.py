"""The Gaussian copula that gives columns a wanted rank correlation.

Ties weaken a rank correlation, so the normals behind a boolean column must correlate
more than the column does. This is the matching step of NORTA (Cario and Nelson, 1997),
solved through Mehler's formula: if two functions of normals with correlation r have the
Hermite coefficients a and b, their covariance is the sum of ``a[k] b[k] r**k``.
"""

from collections.abc import Sequence

import numpy as np

from sklearn_synth.distributions._marginals import KNOTS, Marginal

_N_TERMS = 48
_N_BISECTIONS = 20


def latent_correlation(
    marginals: Sequence[Marginal], spearman: np.ndarray
) -> np.ndarray:
    """Return the valid correlation matrix that comes closest to giving `spearman`."""
    terms = _hermite_coefficients(marginals)
    first, second = np.triu_indices(len(marginals), 1)
    wanted, r = spearman[first, second], np.zeros(len(first))
    for step in 0.5 ** np.arange(1, _N_BISECTIONS + 1):
        reached = np.zeros_like(r)
        for term in terms[::-1]:
            reached = (reached + term[first] * term[second]) * r
        r += step * np.sign(wanted - reached)
    matrix = np.eye(len(marginals))
    matrix[first, second] = matrix[second, first] = r
    return _make_valid(matrix)


def _hermite_coefficients(marginals: Sequence[Marginal]) -> np.ndarray:
    """Expand each column's standardised mid-ranks, from the first degree up."""
    weights = np.exp(-(KNOTS**2) / 2)
    weights /= weights.sum()
    ranks = np.empty((len(KNOTS), len(marginals)))
    for column, marginal in zip(ranks.T, marginals, strict=True):
        _, ties = np.unique(marginal.from_normal(KNOTS), return_inverse=True)
        shares = np.bincount(ties, weights)
        column[:] = (shares.cumsum() - shares / 2 - shares.sum() / 2)[ties]
    ranks /= np.sqrt(np.maximum(weights @ ranks**2, 1e-300))
    hermite = [np.ones_like(KNOTS), KNOTS]
    for k in range(1, _N_TERMS):
        hermite.append((KNOTS * hermite[k] - k**0.5 * hermite[k - 1]) / (k + 1) ** 0.5)
    return (np.array(hermite[1:]) * weights) @ ranks


def _make_valid(matrix: np.ndarray) -> np.ndarray:
    """Raise the eigenvalues that matching each pair on its own left below zero."""
    values, vectors = np.linalg.eigh(matrix)
    matrix = vectors * np.maximum(values, 1e-6) @ vectors.T
    scale = np.sqrt(np.diag(matrix))
    matrix = (matrix + matrix.T) / 2 / np.outer(scale, scale)
    np.fill_diagonal(matrix, 1)
    return matrix

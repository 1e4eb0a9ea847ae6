"""Standardisation, which the first and last layers absorb after training."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from sklearn_synth.neural_network._network import Architecture
from sklearn_synth.neural_network._rows import Rows


class Moments(NamedTuple):
    """Weighted means and variances of columns, and the weight behind them."""

    mean: np.ndarray
    variance: np.ndarray
    weight: float

    @classmethod
    def of(cls, X: np.ndarray | sparse.csr_array, weights: np.ndarray) -> Self:
        """Measure the columns of X."""
        total = weights.sum()
        if isinstance(X, np.ndarray):
            # Measured from the first row, a constant column has no variance at all.
            deviations = np.subtract(X, X[0], dtype=np.float64, order="C")
            # Unlike a BLAS product, einsum rounds alike on any number of threads.
            shift = np.einsum("i,ij->j", weights, deviations) / total
            deviations -= shift
            np.square(deviations, out=deviations)
            variance = np.einsum("i,ij->j", weights, deviations) / total
            mean = X[0] + shift
        else:
            mean, variance = mean_variance_axis(X.astype(np.float64), 0, weights)
        if not np.isfinite(variance).all():
            raise ValueError(
                f"Column {np.argmin(np.isfinite(variance))} of X or y holds values too "
                "large to standardise: its variance overflows. Rescale it."
            )
        return cls(mean, variance, total)

    @classmethod
    def neutral(cls, n_columns: int) -> Self:
        """Return moments that leave columns as they are."""
        return cls(np.zeros(n_columns), np.ones(n_columns), 1.0)

    @property
    def scale(self) -> np.ndarray:
        """The standard deviations, and 1 where a column varies by rounding alone."""
        deviation = np.sqrt(self.variance)
        return np.where(deviation > 1e-14 * np.abs(self.mean), deviation, 1.0)

    def pooled(self, other: Self) -> Self:
        """Return the moments of both samples together."""
        total = self.weight + other.weight
        share, gap = other.weight / total, other.mean - self.mean
        within = self.variance + share * (other.variance - self.variance)
        variance = within + share * (1 - share) * gap**2
        return type(self)(self.mean + share * gap, variance, total)

    def transform(
        self, X: np.ndarray | sparse.csr_array
    ) -> np.ndarray | sparse.csr_array:
        """Return a centred and scaled copy of X."""
        if isinstance(X, np.ndarray):
            centred = np.subtract(X, self.mean, order="C")
            return np.divide(centred, self.scale, out=centred)
        ones = sparse.csr_array(np.ones((X.shape[0], 1)))
        centred = X - ones @ sparse.csr_array(self.mean[np.newaxis])
        return centred @ sparse.diags_array(1 / self.scale)


class Scaling(NamedTuple):
    """The change of units between the user's data and the solver's."""

    inputs: Moments
    outputs: Moments

    @classmethod
    def of(cls, rows: Rows, *, inputs: bool, outputs: bool) -> Self:
        """Measure the chosen sides of the rows, and leave the others alone."""
        X, Y, weights = rows
        return cls(
            Moments.of(X, weights) if inputs else Moments.neutral(X.shape[1]),
            Moments.of(Y, weights) if outputs else Moments.neutral(Y.shape[1]),
        )

    def pooled(self, other: Self) -> Self:
        """Return the scaling of both samples together."""
        return type(self)(*map(Moments.pooled, self, other))

    def keeping_sparsity(self) -> Self:
        """Centre only the columns that need it; those are mostly non-zero anyway."""
        mean, variance, _ = self.inputs
        mean = np.where(mean**2 > variance, mean, 0.0)
        return self._replace(inputs=self.inputs._replace(mean=mean))

    def transform(self, rows: Rows) -> Rows:
        """Return the rows in the solver's units."""
        X, Y, weights = rows
        return Rows(self.inputs.transform(X), self.outputs.transform(Y), weights)

    def to_user_units(
        self, architecture: Architecture, parameters: np.ndarray
    ) -> np.ndarray:
        """Return parameters that compute the same function in the user's units."""
        parameters = parameters.copy()
        layers = architecture.layers(parameters)
        first, last = layers[0], layers[-1]
        first[:-1] /= self.inputs.scale[:, np.newaxis]
        first[-1] -= self.inputs.mean @ first[:-1]
        last *= self.outputs.scale
        last[-1] += self.outputs.mean
        return parameters

    def to_solver_units(
        self, architecture: Architecture, parameters: np.ndarray
    ) -> np.ndarray:
        """Undo `to_user_units`."""
        parameters = parameters.copy()
        layers = architecture.layers(parameters)
        first, last = layers[0], layers[-1]
        last[-1] -= self.outputs.mean
        last /= self.outputs.scale
        first[-1] += self.inputs.mean @ first[:-1]
        first[:-1] *= self.inputs.scale[:, np.newaxis]
        return parameters

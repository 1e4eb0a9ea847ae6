"""The truth of a regression problem with Gaussian errors."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri
from sklearn.base import RegressorMixin
from sklearn.utils import column_or_1d

from sklearn_synth._shares import check_numbers
from sklearn_synth._validation import check_size
from sklearn_synth.truth._base import Truth


class RegressionTruth(RegressorMixin, Truth):
    """The best possible regressor for a generated problem, already fitted.

    A generator returns one with ``return_truth=True``; this base class is public for
    ``isinstance`` and type annotations. A truth goes wherever a fitted regressor does.
    `fit` learns nothing and :func:`~sklearn.base.clone` keeps it whole, so it can
    stand beside real models in cross-validation.

    It takes complete rows, in the units that the generator gave them.

    See Also
    --------
    ClassificationTruth : The same for classes.

    Examples
    --------
    >>> from sklearn_synth import make_curve
    >>> X, y, truth = make_curve(shape="linear", noise=0.5, return_truth=True)
    >>> truth.predict([[0.0], [1.0]], return_std=True)
    (array([1., 3.]), array([0.5, 0.5]))
    >>> truth.predict_quantiles([[1.0]], [0.025, 0.975]).round(2)
    array([[2.02, 3.98]])
    >>> truth.bayes_error_
    0.25
    """

    noise: float

    @abstractmethod
    def _mean(self, X: np.ndarray) -> np.ndarray:
        """Return the conditional mean, as a new array."""

    def _std(self, X: np.ndarray) -> np.ndarray | float:
        return self.noise

    @property
    def bayes_error_(self) -> float:
        """The lowest mean squared error that any function of X can reach."""
        return self.noise * self.noise

    def predict(
        self, X: ArrayLike, return_std: bool = False
    ) -> np.ndarray | tuple[np.ndarray, np.ndarray]:
        """Return the true mean of y at each point.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Any points.
        return_std : bool, default=False
            Whether to return the standard deviation too.

        Returns
        -------
        mean : ndarray of shape (n_samples,)
            The conditional mean of y.
        std : ndarray of shape (n_samples,)
            The conditional standard deviation of y, if `return_std` is true.
        """
        points = self._check_X(X).astype(np.float64, copy=False)
        mean = self._mean(points)
        return (mean, np.full(len(mean), self._std(points))) if return_std else mean

    def predict_quantiles(self, X: ArrayLike, quantiles: ArrayLike) -> np.ndarray:
        """Return true quantiles of y at each point.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Any points.
        quantiles : float or array-like of shape (n_quantiles,)
            Probabilities, strictly between 0 and 1.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_quantiles)
            One-dimensional if `quantiles` is a single number.
        """
        levels = check_numbers(quantiles, "quantiles")
        if levels.ndim > 1 or not ((levels > 0) & (levels < 1)).all():
            raise ValueError(
                "quantiles must be a number or a list of numbers strictly between 0 "
                f"and 1, got {quantiles!r}."
            )
        mean, std = self.predict(X, return_std=True)
        check_size("So many quantiles", len(mean), levels.size)
        return (mean + np.multiply.outer(ndtri(levels), std)).T

    def _check_target(self, y: ArrayLike) -> None:
        check_numbers(column_or_1d(y, input_name="y"), "y")

    def _add_noise(self, X: np.ndarray, rng: np.random.Generator) -> tuple[Any, Any]:
        y = rng.standard_normal(len(X))
        y *= self._std(X)
        y += self._mean(X)
        return X, y

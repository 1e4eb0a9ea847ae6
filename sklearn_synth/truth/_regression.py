"""The truth of a regression problem."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import column_or_1d

from sklearn_synth._shares import check_numbers
from sklearn_synth._sklearn import validate_params
from sklearn_synth.distributions._mechanism import Mechanism
from sklearn_synth.distributions._responses import Responses
from sklearn_synth.truth._base import Truth
from sklearn_synth.truth._user_functions import (
    UserFunction,
    noisy_response,
    user_features,
)


class RegressionTruth(RegressorMixin, Truth):
    """The best possible regressor for a generated problem, already fitted.

    A generator returns one with ``return_truth=True``, and `from_functions` makes one
    for a problem of your own. A truth goes wherever a fitted regressor does. `fit`
    learns nothing and :func:`~sklearn.base.clone` keeps it whole, so it can stand
    beside real models in cross-validation.

    It takes rows as the generator gave them; `after` gives the truth of damaged ones.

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

    @classmethod
    @validate_params({"sample_X": [callable], "mean": [callable]})
    def from_functions(
        cls,
        sample_X: Callable[[int, np.random.Generator], Any],
        mean: Callable[[Any], ArrayLike],
        noise: Any = 1.0,
    ) -> Self:
        """Return the truth of a problem of your own.

        Parameters
        ----------
        sample_X : callable
            ``sample_X(n, rng)`` returns n independent rows, as an array or a frame,
            drawn with the NumPy ``Generator`` `rng`. A column of text whose levels
            are rarer than 1 in 1,000 needs a categorical dtype.
        mean : callable
            ``mean(X)`` returns y before the noise, of shape (n_samples,).
        noise : float, callable or frozen distribution, default=1.0
            The standard deviation of a Gaussian error, a function of X that gives
            one, or a SciPy distribution whose draws are added.

        Returns
        -------
        truth : RegressionTruth
            It can be pickled if the functions can.

        Examples
        --------
        >>> from sklearn_synth import RegressionTruth
        >>> truth = RegressionTruth.from_functions(
        ...     lambda n, rng: rng.random((n, 1)),
        ...     mean=lambda X: 2 * X[:, 0],
        ...     noise=lambda X: X[:, 0],
        ... )
        >>> round(truth.bayes_error_, 2)
        0.33
        """
        features, schema = user_features(sample_X)
        target = noisy_response(UserFunction(mean, schema, "mean"), noise, schema)
        target.conditional(features.sample(7, np.random.default_rng(0)))  # Fail early.
        inputs = np.ones(schema.n_columns, dtype=bool)
        return cls(Mechanism(features, target, inputs, "Functions"), schema)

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
        if not return_std:
            return self._evaluate(X, Responses.mean)
        mean, variance = self._evaluate(
            X, lambda y: np.column_stack([y.mean(), y.variance()]), 2
        ).T
        return mean, np.sqrt(variance)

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
        if (
            levels.ndim > 1
            or not levels.size
            or not ((levels > 0) & (levels < 1)).all()
        ):
            raise ValueError(
                "quantiles must be a number or a list of numbers strictly between 0 "
                f"and 1, got {quantiles!r}."
            )
        result = self._evaluate(
            X,
            lambda y: np.column_stack([y.quantile(level) for level in levels.flat]),
            levels.size,
        )
        return result if levels.ndim else result[:, 0]

    def _check_target(self, y: ArrayLike) -> None:
        check_numbers(column_or_1d(y, input_name="y"), "y")

"""Regression on known functions: curves, linear models and Friedman's surfaces."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

from sklearn_synth._frames import Schema
from sklearn_synth._random import RandomStateLike
from sklearn_synth._sklearn import StrOptions
from sklearn_synth._validation import COUNT
from sklearn_synth.datasets._generator import call_sklearn, deliver, draw, generator
from sklearn_synth.distributions._copula import Copula
from sklearn_synth.distributions._functions import (
    CURVES,
    curve,
    friedman1,
    friedman2,
    friedman3,
    linear,
)
from sklearn_synth.distributions._gaussians import split_covariance
from sklearn_synth.distributions._marginals import Normal
from sklearn_synth.truth._user_functions import UserFunction


@generator(shape=[StrOptions(set(CURVES)), callable], heteroscedastic=["boolean"])
def make_curve(
    n_samples: int = 400,
    *,
    shape: str | Callable[[np.ndarray], np.ndarray] = "sine",
    noise: float = 0.3,
    heteroscedastic: bool = False,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate a noisy function of one feature, which is uniform on [-3, 3].

    Parameters
    ----------
    n_samples : int, default=400
        Number of rows.
    shape : {"linear", "quadratic", "sine", "piecewise"} or callable, default="sine"
        The mean of y: ``1 + 2 x``, ``0.6 x**2 - 1``, ``sin(2 x) + 0.4 x``, or
        ``-0.5 x`` below zero and ``1.5 x`` above. A callable maps a 1-D array of x to
        the mean at each; the truth can be pickled if the callable can.
    noise : float, default=0.3
        Standard deviation of the Gaussian error.
    heteroscedastic : bool, default=False
        Whether the standard deviation is ``noise * (1 + abs(x))`` instead.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, only the noise differs between levels.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, 1)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The responses.
    truth : RegressionTruth
        The best possible regressor, if `return_truth` is true.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import make_curve
    >>> X, y, truth = make_curve(shape=np.tanh, random_state=0, return_truth=True)
    >>> X.shape
    (400, 1)
    >>> truth.predict([[0.0], [1.0]]).round(3)
    array([0.   , 0.762])
    """
    mean = shape if isinstance(shape, str) else UserFunction(shape, Schema(1), "shape")
    problem = curve(mean, float(noise), bool(heteroscedastic))
    X, y = draw(problem, n_samples, random_state)
    return deliver(X, y, problem, return_truth, as_frame, Schema(1, "array", ["x"]))


@generator(seed_shapes_problem=True, n_targets=[COUNT], coef=["boolean"])
def make_regression(
    n_samples: int = 100,
    n_features: int = 100,
    *,
    n_informative: int = 10,
    n_targets: int = 1,
    bias: float = 0.0,
    effective_rank: int | None = None,
    tail_strength: float = 0.5,
    noise: float = 0.0,
    shuffle: bool = True,
    coef: bool = False,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate the data of :func:`sklearn.datasets.make_regression`, with its truth.

    The coefficients depend on the seed and also on `n_samples`, so for more rows of
    the same problem, as in a learning curve, use ``truth.sample``.

    Parameters
    ----------
    n_samples : int, default=100
        Number of rows.
    n_features : int, default=100
        Number of columns.
    n_informative : int, default=10
        Number of columns with a coefficient, which is uniform on [0, 100].
    n_targets : int, default=1
        Number of columns of y. A truth needs 1.
    bias : float, default=0.0
        The intercept.
    effective_rank : int, default=None
        About how many directions hold most of the variance of X. By default the
        columns are independent and standard normal.
    tail_strength : float, default=0.5
        With `effective_rank`, the weight of the other directions, in [0, 1].
    noise : float, default=0.0
        Standard deviation of the Gaussian error.
    shuffle : bool, default=True
        Whether rows and columns come in random order.
    coef : bool, default=False
        Whether to return the coefficients too.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness, for the problem as well as the rows. With one seed, only
        the noise differs between levels, but a `noise` of 0 is shuffled differently.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series, or a DataFrame of several targets.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, n_features)
        The features.
    y : ndarray, Series or DataFrame of shape (n_samples,) or (n_samples, n_targets)
        The responses.
    coef : ndarray of shape (n_features,) or (n_features, n_targets)
        The coefficients, if `coef` is true.
    truth : RegressionTruth
        The best possible regressor, with ``coef_`` and ``intercept_``, if
        `return_truth` is true.

    Notes
    -----
    With `effective_rank`, scikit-learn makes the rows together, so that X has given
    singular values. The truth's predictions stay exact. It takes the rows for
    independent Gaussians with the covariance of X, which is their limit for many rows.

    Examples
    --------
    >>> from sklearn_synth import make_regression
    >>> X, y, truth = make_regression(
    ...     450, 1, bias=3, noise=10, random_state=42, return_truth=True
    ... )
    >>> truth.coef_.round(3), truth.intercept_, truth.bayes_error_
    (array([89.679]), 3.0, 100.0)
    """
    if return_truth and n_targets > 1:
        raise ValueError(
            f"return_truth needs n_targets=1, got {n_targets}, as a truth describes one"
            " target. With coef=True, the best prediction of all is X @ coef + bias."
        )
    X, y, slopes = call_sklearn(datasets.make_regression, locals() | {"coef": True})
    problem: Any = None
    if return_truth:
        features = _features(X, is_independent=effective_rank is None)
        problem = linear(features, slopes.flatten(), float(bias), float(noise))
    y = y.reshape(len(X), n_targets)  # scikit-learn squeezes a single row away.
    line = {"coef_": slopes.flatten(), "intercept_": float(bias)}
    X, first, *truth = deliver(X, y[:, 0], problem, return_truth, as_frame, **line)
    if n_targets == 1:
        y = first
    elif as_frame:
        y = pd.DataFrame(y).add_prefix("target")
    return (X, y, slopes, *truth) if coef else (X, y, *truth)


def _features(X: np.ndarray, is_independent: bool) -> Copula:
    if is_independent:
        return Copula([Normal()] * X.shape[1])
    # The singular values were set, so this is the covariance and no estimate of it.
    stds, correlation = split_covariance(X.T @ X / len(X))
    return Copula([Normal(0.0, std) for std in stds.tolist()], correlation)


@generator()
def make_friedman1(
    n_samples: int = 100,
    n_features: int = 10,
    *,
    noise: float = 0.0,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate the data of :func:`sklearn.datasets.make_friedman1`, with its truth.

    Features are uniform on [0, 1], and the mean of y is
    ``10 sin(pi x0 x1) + 20 (x2 - 0.5)**2 + 10 x3 + 5 x4``.

    Parameters
    ----------
    n_samples : int, default=100
        Number of rows.
    n_features : int, default=10
        Number of features, at least 5. Only the first five matter.
    noise : float, default=0.0
        Standard deviation of the Gaussian error.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, only the noise differs between levels.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, n_features)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The responses.
    truth : RegressionTruth
        The best possible regressor, if `return_truth` is true.

    Examples
    --------
    >>> from sklearn_synth import make_friedman1
    >>> X, y, truth = make_friedman1(noise=1.5, random_state=0, return_truth=True)
    >>> truth.bayes_error_
    2.25
    """
    X, y = call_sklearn(datasets.make_friedman1, locals())
    return deliver(X, y, friedman1(X.shape[1], float(noise)), return_truth, as_frame)


@generator()
def make_friedman2(
    n_samples: int = 100,
    *,
    noise: float = 0.0,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate the data of :func:`sklearn.datasets.make_friedman2`, with its truth.

    The features are uniform on [0, 100], [40 pi, 560 pi], [0, 1] and [1, 11]. The mean
    of y is a circuit's impedance, ``sqrt(x0**2 + (x1 x2 - 1 / (x1 x3))**2)``.

    Parameters
    ----------
    n_samples : int, default=100
        Number of rows.
    noise : float, default=0.0
        Standard deviation of the Gaussian error.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, only the noise differs between levels.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, 4)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The responses.
    truth : RegressionTruth
        The best possible regressor, if `return_truth` is true.

    Examples
    --------
    >>> from sklearn_synth import make_friedman2
    >>> X, y, truth = make_friedman2(random_state=0, return_truth=True)
    >>> truth.predict([[50, 200, 0.5, 5]]).round(2)
    array([111.8])
    """
    X, y = call_sklearn(datasets.make_friedman2, locals())
    return deliver(X, y, friedman2(float(noise)), return_truth, as_frame)


@generator()
def make_friedman3(
    n_samples: int = 100,
    *,
    noise: float = 0.0,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate the data of :func:`sklearn.datasets.make_friedman3`, with its truth.

    The features are those of :func:`make_friedman2`. The mean of y is the circuit's
    phase shift, ``arctan((x1 x2 - 1 / (x1 x3)) / x0)``.

    Parameters
    ----------
    n_samples : int, default=100
        Number of rows.
    noise : float, default=0.0
        Standard deviation of the Gaussian error.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, only the noise differs between levels.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, 4)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The responses.
    truth : RegressionTruth
        The best possible regressor, if `return_truth` is true.

    Examples
    --------
    >>> from sklearn_synth import make_friedman3
    >>> X, y, truth = make_friedman3(random_state=0, return_truth=True)
    >>> truth.predict([[50, 200, 0.5, 5]]).round(2)
    array([1.11])
    """
    X, y = call_sklearn(datasets.make_friedman3, locals())
    return deliver(X, y, friedman3(float(noise)), return_truth, as_frame)

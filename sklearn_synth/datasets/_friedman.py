"""scikit-learn's three problems of Friedman (1991), with their truths."""

from numbers import Integral
from typing import Any

from sklearn import datasets

from sklearn_synth._random import RandomStateLike
from sklearn_synth._sklearn import Interval
from sklearn_synth.datasets._generator import deliver, generator, sklearn_seed
from sklearn_synth.distributions._functions import friedman1, friedman2, friedman3
from sklearn_synth.truth._base import check_rows
from sklearn_synth.truth._schema import Schema


@generator(n_features=[Interval(Integral, 5, None, closed="left")])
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
    check_rows(n_samples, n_features)
    X, y = datasets.make_friedman1(
        n_samples, n_features, noise=noise, random_state=sklearn_seed(random_state)
    )
    surface = friedman1(X.shape[1], float(noise))
    return deliver(X, y, surface, Schema.numeric(X.shape[1], as_frame), return_truth)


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
    check_rows(n_samples, 4)
    seed = sklearn_seed(random_state)
    X, y = datasets.make_friedman2(n_samples, noise=noise, random_state=seed)
    schema = Schema.numeric(4, as_frame)
    return deliver(X, y, friedman2(float(noise)), schema, return_truth)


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
    check_rows(n_samples, 4)
    seed = sklearn_seed(random_state)
    X, y = datasets.make_friedman3(n_samples, noise=noise, random_state=seed)
    schema = Schema.numeric(4, as_frame)
    return deliver(X, y, friedman3(float(noise)), schema, return_truth)

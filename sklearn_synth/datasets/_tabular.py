"""Tables with any columns, correlations and signal."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklearn_synth._random import RandomStateLike, as_generator
from sklearn_synth._shares import check_shares
from sklearn_synth._sklearn import HasMethods, Interval, StrOptions
from sklearn_synth._validation import COUNT, FINITE, NON_NEGATIVE
from sklearn_synth.datasets import _targets
from sklearn_synth.datasets._features import is_table, read_features
from sklearn_synth.datasets._generator import deliver, generator
from sklearn_synth.distributions._mechanism import Mechanism
from sklearn_synth.distributions._signals import SIGNALS
from sklearn_synth.truth._base import check_rows
from sklearn_synth.truth._schema import Schema

_WIDEST_CACHED = 256


def _holds_real_data(arguments: dict[str, Any]) -> bool:
    is_model = hasattr(arguments.get("signal"), "predict")
    return is_model or is_table(arguments.get("features", 1))


@generator(
    holds_real_data=_holds_real_data,
    features=[COUNT, Mapping, "array-like"],
    correlation=[FINITE, "array-like"],
    signal=[StrOptions(set(SIGNALS)), callable, HasMethods(["fit", "predict"])],
    n_informative=[COUNT, None],
    task=[StrOptions({"classification", "regression"})],
    weights=["array-like", None],
    noise=[NON_NEGATIVE, callable, HasMethods("ppf")],
    bayes_error=[NON_NEGATIVE, None],
    problem_seed=[Interval(Integral, 0, None, closed="left")],
)
def make_tabular(
    n_samples: int = 1000,
    *,
    features: Any = 10,
    correlation: ArrayLike = 0.0,
    signal: Any = "additive",
    n_informative: int | None = None,
    task: str = "classification",
    weights: ArrayLike | None = None,
    noise: Any = 1.0,
    bayes_error: float | None = None,
    problem_seed: int = 0,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate a table of correlated columns, with a target of known difficulty.

    With a real table as `features` and a fitted model as `signal`, the result is a twin
    of that data whose ceiling is known. Read more in the :ref:`User Guide <realistic>`.

    Parameters
    ----------
    n_samples : int, default=1000
        Number of rows.
    features : int, dict, DataFrame or ndarray, default=10
        A number of standard normal columns; a dict from each name to a frozen SciPy
        distribution or to ``{level: share}``; or a real table, whose dtypes, marginals
        and rank correlations are learned. Its gaps are not repeated, nor its rows.
    correlation : float or array-like of shape (n_features, n_features), default=0.0
        The correlation of the normal variables behind the columns (a Gaussian copula),
        for every pair or as a matrix; a frame is read by its names. A category rises in
        the order of its levels.
    signal : str, callable or fitted estimator, default="additive"
        The logits of the classes, or the mean of y.

        - "linear", "additive", "interactions", "trees" or "network": a random
          function of that kind, with a standard deviation of about 3.
        - A function of X, as it is returned, that treats each row on its own and
          draws nothing. For classes it gives the log-odds of class 1, or one column
          of logits for each class.
        - An estimator, whose probabilities or predictions become the truth.

    n_informative : int, default=None
        The number of columns that a named signal uses; by default, half.
    task : {"classification", "regression"}, default="classification"
        Whether y is a class or a number.
    weights : array-like of shape (n_classes,), default=None
        The share of each class, met on average by shifting the logits. By default a
        named signal has two equal classes, and your own is not shifted.
    noise : float, callable or frozen distribution, default=1.0
        For classes, a number that divides the logits. For regression, the standard
        deviation of a Gaussian error, a function of X that gives one, or a SciPy
        distribution whose draws are added.
    bayes_error : float, default=None
        The error rate, or mean squared error, of the best possible model. It sets
        `noise`, or scales a function or distribution given there.
    problem_seed : int, default=0
        Picks the informative columns and draws a named signal.
    random_state : int, RandomState, Generator or None, default=None
        Draws the rows, and never changes the problem. With one seed, the same random
        numbers serve every correlation, signal and level of noise.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series. A dict or a frame as `features` always
        gives those.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, n_features)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The class labels or the responses.
    truth : ClassificationTruth or RegressionTruth
        The best possible model, if `return_truth` is true. Its ``noise_`` is the noise
        that was used, or the factor on a function or distribution.

    Examples
    --------
    >>> from scipy import stats
    >>> from sklearn_synth import make_tabular
    >>> X, y, truth = make_tabular(
    ...     features={
    ...         "income": stats.lognorm(0.6, scale=30_000),
    ...         "visits": stats.poisson(3),
    ...         "plan": {"free": 0.7, "paid": 0.3},
    ...     },
    ...     correlation=0.4,
    ...     signal="trees",
    ...     n_informative=3,
    ...     weights=[0.8, 0.2],
    ...     bayes_error=0.1,
    ...     random_state=0,
    ...     return_truth=True,
    ... )
    >>> X.dtypes.astype(str).tolist()
    ['float64', 'int64', 'category']
    >>> round(truth.bayes_error_, 2), truth.priors_.round(2)
    (0.1, array([0.8, 0.2]))
    """
    if bayes_error is not None and isinstance(noise, Real) and noise != 1:
        raise ValueError(
            f"bayes_error={bayes_error} sets the noise, so noise={noise} would have no "
            "effect. Give one of them."
        )
    if n_informative is not None and not isinstance(signal, str):
        raise ValueError(
            "n_informative is for a named signal; your own picks its columns itself."
        )
    shares = _check_weights(weights, task, signal)
    is_plain = isinstance(signal, str) and all(
        isinstance(value, Real) for value in (features, correlation, noise)
    )
    build = _cached_problem if is_plain and features <= _WIDEST_CACHED else _problem
    problem, schema, noise = build(
        features,
        correlation,
        signal,
        n_informative,
        task,
        shares,
        noise,
        None if bayes_error is None else float(bayes_error),
        int(problem_seed),
        as_frame,
    )
    check_rows(n_samples, problem.n_features)
    X, y = problem.sample(n_samples, as_generator(random_state))
    return deliver(X, y, problem, schema, return_truth, noise_=noise)


def _check_weights(weights: Any, task: str, signal: Any) -> tuple[float, ...] | None:
    if weights is None:
        is_named = isinstance(signal, str)
        return (0.5, 0.5) if is_named and task == "classification" else None
    if task == "regression":
        raise ValueError("weights are class shares, and task='regression' has none.")
    shares = check_shares(weights, "weights", (np.size(weights),))
    if len(shares) < 2 or not shares.all():
        raise ValueError(
            f"weights must be two or more positive shares, got {shares.tolist()}."
        )
    return tuple(shares.tolist())


def _problem(
    features: Any,
    correlation: Any,
    signal: Any,
    n_informative: int | None,
    task: str,
    weights: tuple[float, ...] | None,
    noise: Any,
    bayes_error: float | None,
    problem_seed: int,
    as_frame: bool,
) -> tuple[Mechanism, Schema, float]:
    """Return the distribution, its schema and its noise."""
    copula, given = read_features(features, correlation)
    needs_frame = as_frame and given.container == "array"
    schema = replace(given, container="pandas") if needs_frame else given
    if isinstance(signal, str):
        n_classes = None if weights is None else len(weights)
        source = _targets.draw_source(
            signal, copula, schema, n_informative, n_classes, problem_seed
        )
    elif hasattr(signal, "predict") and not hasattr(signal, "feature_names_in_"):
        # It was fitted without names, and would warn about those of `as_frame`.
        source = _targets.users_source(signal, copula, given, task)
    else:
        source = _targets.users_source(signal, copula, schema, task)
    if task == "regression":
        problem, noise = _targets.regression(copula, schema, source, noise, bayes_error)
    else:
        shares = None if weights is None else np.array(weights)
        problem, noise = _targets.classification(
            copula, source, shares, noise, bayes_error
        )
    return problem, schema, noise


# A study draws from one problem many times.
_cached_problem: Any = lru_cache(maxsize=128)(_problem)

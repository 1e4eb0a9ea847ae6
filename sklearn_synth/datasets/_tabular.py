"""Tables with any columns and correlations, a signal, and the noise around it."""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from sklearn_synth._frames import Schema
from sklearn_synth._random import RandomStateLike, derive_generator
from sklearn_synth._shares import check_shares
from sklearn_synth._sklearn import HasMethods, StrOptions
from sklearn_synth._validation import COUNT, COUNT_OR_ZERO, FINITE, NON_NEGATIVE
from sklearn_synth.datasets._features import is_table, read_features
from sklearn_synth.datasets._generator import deliver, draw, generator
from sklearn_synth.distributions._copula import Copula
from sklearn_synth.distributions._marginals import KNOTS, Marginal
from sklearn_synth.distributions._mechanism import Function, Labels, Mechanism
from sklearn_synth.distributions._signals import SIGNALS, Signal
from sklearn_synth.distributions._softmax import Softmax, Tuner
from sklearn_synth.truth._user_functions import UserFunction, noisy_response

_WIDEST_CACHED = 256
# Enough quasi-random rows to meet class shares and an error rate within about 0.001.
_N_PILOT = 2**17
_N_TRIAL = 128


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
    problem_seed=[COUNT_OR_ZERO],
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
    design = _Design(
        signal, n_informative, task, shares, noise, bayes_error, problem_seed
    )
    is_plain = isinstance(signal, str) and all(
        isinstance(value, Real) for value in (features, correlation, noise)
    )
    build = _cached_problem if is_plain and features <= _WIDEST_CACHED else _problem
    problem, schema, noise = build(features, correlation, design, as_frame)
    X, y = draw(problem, n_samples, random_state)
    return deliver(X, y, problem, return_truth, as_frame, schema, noise_=noise)


class _Design(NamedTuple):
    """The arguments of `make_tabular` that describe y."""

    signal: Any
    n_informative: int | None
    task: str
    weights: tuple[float, ...] | None
    noise: Any
    bayes_error: float | None
    problem_seed: int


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
    features: Any, correlation: Any, design: _Design, as_frame: bool
) -> tuple[Mechanism, Schema, float]:
    """Return the distribution, its schema and its noise."""
    copula, given = read_features(features, correlation)
    schema, signal = given.framed(as_frame), design.signal
    if isinstance(signal, str):
        source = _draw_source(design, copula, schema)
    else:
        # A model that was fitted without names would warn about those of `as_frame`.
        takes_names = callable(signal) or hasattr(signal, "feature_names_in_")
        source = _users_source(design, copula, schema if takes_names else given)
    if design.task == "regression":
        problem, noise = _regression(design, copula, source, schema)
    else:
        problem, noise = _classification(design, copula, source)
    return problem, schema, noise


# A study draws from one problem many times.
_cached_problem: Any = lru_cache(maxsize=128)(_problem)


class _Source(NamedTuple):
    """A signal, the columns that it reads, and the classes, if it gives logits."""

    signal: Function
    inputs: np.ndarray
    classes: np.ndarray


def _draw_source(design: _Design, features: Copula, schema: Schema) -> _Source:
    """Return a named signal on columns picked at random."""
    kind, seed, n_columns = design.signal, int(design.problem_seed), schema.n_columns
    least = 2 if kind == "interactions" else 1
    count = design.n_informative or max(n_columns // 2, least)
    n_classes = len(design.weights or ())
    if not least <= count <= n_columns:
        raise ValueError(
            f"n_informative must be at least {least} for signal={kind!r}, and at most "
            f"the number of features, {n_columns}; got {count}."
        )
    order = derive_generator(seed, "columns").permutation(n_columns).tolist()
    order.sort(key=lambda j: _is_constant(features.marginals[j]))  # Those come last.
    columns = np.sort(order[:count])
    signal = Signal(
        kind,
        features.select(columns),
        [i for i, j in enumerate(columns.tolist()) if j in schema.levels],
        n_classes if n_classes > 2 else 1,
        derive_generator(seed, "signal"),
    )
    return _Source(signal, np.isin(np.arange(n_columns), columns), np.arange(n_classes))


def _is_constant(marginal: Marginal) -> bool:
    lowest, highest = marginal.from_normal(KNOTS[[0, -1]])
    return lowest == highest


def _users_source(design: _Design, features: Copula, schema: Schema) -> _Source:
    """Return a user's function or fitted estimator, which may read every column."""
    signal, classes, n_outputs = design.signal, None, None
    if hasattr(signal, "predict"):
        signal, classes = _read_estimator(signal, design.task)
    if design.task == "classification":
        n_outputs = _count_logits(signal(schema.decode(_trial_rows(features))))
    classes = np.arange(n_outputs or 2) if classes is None else classes
    function = UserFunction(signal, schema, "signal", n_outputs)
    _check_row_by_row(function, features, "signal")
    return _Source(function, np.ones(schema.n_columns, dtype=bool), classes)


def _trial_rows(features: Copula) -> np.ndarray:
    return features.sample(_N_TRIAL, np.random.default_rng(0))


def _count_logits(result: Any) -> int | None:
    """Return the number of columns of logits, or None for the log-odds alone."""
    logits = np.asarray(result)
    if logits.dtype == bool:
        raise ValueError(
            "signal(X) must return log-odds, and True and False would count as the "
            "weak log-odds 1 and 0. For a rule, return np.where(rule, 3, -3); with "
            "noise=0 it always holds."
        )
    return logits.shape[1] if logits.ndim == 2 and logits.shape[1] > 1 else None


def _check_row_by_row(function: Function, features: Copula, name: str) -> None:
    """Refuse a function whose value at a row is not fixed, as it has no truth."""
    X = _trial_rows(features)
    together = function(X)
    apart = np.concatenate([function(rows) for rows in np.split(X, 4)])
    rounding = 1e-3 * np.ptp(together) + 1e-5 * abs(together).max()  # of float32
    if abs(together - apart).max() > rounding:
        raise ValueError(
            f"{name}(X) gave two results for the same row. It must not draw random "
            "numbers, nor use statistics of X such as its mean. Use fixed numbers, "
            "and leave chance to noise."
        )


def _read_estimator(estimator: Any, task: str) -> tuple[Any, np.ndarray | None]:
    check_is_fitted(estimator, msg="signal must be fitted, and this %(name)s is not.")
    kind = "classification" if is_classifier(estimator) else "regression"
    if kind != task:
        raise ValueError(
            f"signal is a {type(estimator).__name__} for {kind}, so pass task={kind!r}."
        )
    estimator = copy.deepcopy(estimator)  # A later fit must not change the truth.
    if task == "regression":
        return partial(_predict, estimator), None
    if not hasattr(estimator, "predict_proba") or np.ndim(estimator.classes_[0]):
        raise ValueError(
            "signal must have predict_proba, for one target. Wrap this "
            f"{type(estimator).__name__} in CalibratedClassifierCV, or pass its "
            "decision_function as the logits."
        )
    return partial(_log_proba, estimator), np.array(estimator.classes_)


def _predict(estimator: Any, X: Any) -> np.ndarray:
    """Return one number for each row, also if y was a table of one column."""
    predictions = np.asarray(estimator.predict(X))
    return predictions[:, 0] if predictions.shape[1:] == (1,) else predictions


def _log_proba(estimator: Any, X: Any) -> np.ndarray:
    return np.log(np.maximum(estimator.predict_proba(X), 1e-16, dtype=np.float64))


def _classification(
    design: _Design, features: Copula, source: _Source
) -> tuple[Mechanism, float]:
    """Return the problem, and the noise that divides its logits."""
    noise, bayes_error = design.noise, design.bayes_error
    shares = None if design.weights is None else np.array(design.weights)
    if not isinstance(noise, Real):
        raise ValueError(
            "noise divides the logits of classes, so it must be a number, got "
            f"{noise!r}. For a numeric target, pass task='regression'."
        )
    temperature, intercepts = float(noise), np.zeros(len(source.classes))
    if shares is not None and len(shares) != len(intercepts):
        raise ValueError(
            f"weights has {len(shares)} shares, but signal gives {len(intercepts)} "
            "classes. For more than two, it must return a column of logits for each."
        )
    if shares is not None or bayes_error is not None:
        rows = features.select(np.flatnonzero(source.inputs)).even_rows(_N_PILOT)
        logits = np.concatenate([source.signal(block) for block in rows])
        tuner = Tuner(np.asfortranarray(logits), shares)
        if bayes_error is None:
            tuner.move_to(temperature)
        else:
            temperature = tuner.reach(float(bayes_error))
        intercepts = tuner.intercepts
    target = Labels(Softmax(source.signal, temperature, intercepts), source.classes)
    return Mechanism(features, target, source.inputs, "Tabular"), temperature


def _regression(
    design: _Design, features: Copula, source: _Source, schema: Schema
) -> tuple[Mechanism, float]:
    """Return the problem, and its deviation or the factor on another kind of noise."""
    target = noisy_response(source.signal, design.noise, schema)
    inputs, bayes_error = source.inputs, design.bayes_error
    if callable(target.scale):  # It may read any column.
        _check_row_by_row(target.scale, features, "noise")
        target = replace(target, signal=partial(_of_columns, source.signal, inputs))
        inputs = np.ones_like(inputs)
    problem = Mechanism(features, target, inputs, "Tabular")
    if bayes_error is None:
        return problem, 1.0 if callable(target.scale) else target.scale
    if not 0 < (variance := problem.bayes_error()) < np.inf:
        raise ValueError(
            f"bayes_error={bayes_error} cannot be reached by scaling a noise whose "
            f"variance is {variance}."
        )
    factor, scale = math.sqrt(float(bayes_error) / variance), target.scale
    scaled = partial(_times, factor, scale) if callable(scale) else factor * scale
    return replace(problem, target=replace(target, scale=scaled)), factor


def _of_columns(function: Function, columns: np.ndarray, X: np.ndarray) -> np.ndarray:
    return function(X[:, columns])


def _times(factor: float, function: Function, X: np.ndarray) -> np.ndarray:
    return factor * function(X)

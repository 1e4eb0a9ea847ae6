"""The target of `make_tabular`: a signal, and the noise around it."""

import copy
import math
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from sklearn_synth._random import derive_generator
from sklearn_synth._validation import check_size
from sklearn_synth.distributions._copula import Copula
from sklearn_synth.distributions._marginals import KNOTS, Marginal
from sklearn_synth.distributions._mechanism import Function, Labels, Mechanism
from sklearn_synth.distributions._signals import Signal
from sklearn_synth.distributions._softmax import Softmax, Tuner
from sklearn_synth.truth._schema import Schema
from sklearn_synth.truth._user_functions import UserFunction, noisy_response

# Enough quasi-random rows to meet class shares and an error rate within about 0.001.
_N_PILOT = 2**17
_N_TRIAL = 128


@dataclass(frozen=True)
class Source:
    """A signal, the columns that it reads, and the classes that its logits are of."""

    signal: Function
    inputs: np.ndarray
    classes: np.ndarray | None


def draw_source(
    kind: str,
    features: Copula,
    schema: Schema,
    n_informative: int | None,
    n_classes: int | None,
    problem_seed: int,
) -> Source:
    """Return a named signal on columns picked at random."""
    n_columns, least = schema.n_columns, 2 if kind == "interactions" else 1
    count = max(n_columns // 2, least) if n_informative is None else n_informative
    if not least <= count <= n_columns:
        raise ValueError(
            f"n_informative must be at least {least} for signal={kind!r}, and at most "
            f"the number of features, {n_columns}; got {count}."
        )
    order = derive_generator(problem_seed, "columns").permutation(n_columns).tolist()
    order.sort(key=lambda j: _is_constant(features.marginals[j]))  # Those come last.
    columns = np.sort(order[:count])
    signal = Signal(
        kind,
        features.select(columns),
        [i for i, j in enumerate(columns.tolist()) if j in schema.levels],
        1 if n_classes in (None, 2) else n_classes,
        derive_generator(problem_seed, "signal"),
    )
    classes = None if n_classes is None else np.arange(n_classes, dtype=np.int64)
    return Source(signal, np.isin(np.arange(n_columns), columns), classes)


def _is_constant(marginal: Marginal) -> bool:
    lowest, highest = marginal.from_normal(KNOTS[[0, -1]])
    return lowest == highest


def users_source(signal: Any, features: Copula, schema: Schema, task: str) -> Source:
    """Return a user's function or fitted estimator, which may read every column."""
    classes, inputs = None, np.ones(schema.n_columns, dtype=bool)
    if hasattr(signal, "predict"):
        signal, classes = _read_estimator(signal, task)
    n_outputs = None
    if task == "classification":
        n_outputs = _count_logits(signal(schema.decode(_trial_rows(features))))
        if classes is None:
            classes = np.arange(n_outputs or 2, dtype=np.int64)
    function = UserFunction(signal, schema, "signal", n_outputs)
    _check_row_by_row(function, features, "signal")
    return Source(function, inputs, classes)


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


def classification(
    features: Copula,
    source: Source,
    shares: np.ndarray | None,
    noise: Any,
    bayes_error: float | None,
) -> tuple[Mechanism, float]:
    """Return the problem, and the noise that divides its logits."""
    assert source.classes is not None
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
        check_size("Meeting so many weights", 3 * _N_PILOT, len(intercepts))
        rows = features.select(np.flatnonzero(source.inputs)).even_rows(_N_PILOT)
        logits = np.concatenate([source.signal(block) for block in rows])
        tuner = Tuner(np.asfortranarray(logits), shares)
        if bayes_error is None:
            tuner.move_to(temperature)
        else:
            temperature = tuner.reach(bayes_error)
        intercepts = tuner.intercepts
    target = Labels(Softmax(source.signal, temperature, intercepts), source.classes)
    return Mechanism(features, target, source.inputs, "Tabular"), temperature


def regression(
    features: Copula,
    schema: Schema,
    source: Source,
    noise: Any,
    bayes_error: float | None,
) -> tuple[Mechanism, float]:
    """Return the problem, and its deviation or the factor on another kind of noise."""
    target, inputs = noisy_response(source.signal, noise, schema), source.inputs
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
    factor, scale = math.sqrt(bayes_error / variance), target.scale
    scaled = partial(_times, factor, scale) if callable(scale) else factor * scale
    return replace(problem, target=replace(target, scale=scaled)), factor


def _of_columns(function: Function, columns: np.ndarray, X: np.ndarray) -> np.ndarray:
    return function(X[:, columns])


def _times(factor: float, function: Function, X: np.ndarray) -> np.ndarray:
    return factor * function(X)

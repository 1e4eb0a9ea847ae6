"""How an audit reads a model: as a classifier or a regressor, and by which scorer."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.utils import get_tags

from sklearn_synth._frames import are_whole, holds_classes
from sklearn_synth._metrics import bare_score
from sklearn_synth._scoring import Predictions, Scorer, make_scorers

_RANKING = metrics.roc_auc_score, metrics.average_precision_score


class Reading(NamedTuple):
    """The models of an audit, and what it scores them by."""

    models: dict[str, tuple[Any, np.ndarray]]  # each with y, as its scorers take it
    scorer: Scorer
    plain: Scorer  # the default, if there were no `scoring` and no search
    decisions: Scorer | None  # for what a default that only ranks would miss
    positive: Any  # the class that the scorer looks for, or None


def read_models(model: Any, X: Any, y: np.ndarray, scoring: Any) -> Reading:
    """Read the `model` and the `scoring` of an audit."""
    given = _name_models(model)
    scorer = _search_scorer(given) if scoring is None else Scorer(scoring)
    models = {
        name: _as_estimator(model, y, _predict_clean(name, model, X, y), scorer)
        for name, model in given.items()
    }
    estimators = {name: estimator for name, (estimator, _) in models.items()}
    first, y = next(iter(models.values()))
    has_classes = is_classifier(first) and y.ndim == 1
    classes = np.union1d(getattr(first, "classes_", y), y) if has_classes else ()
    plain = _plain_scorer(estimators, y, classes) or scorer
    plain = plain or make_scorers(None, estimators)[0]
    scorer, positive = _with_positive_class(scorer or plain, classes)
    is_blind = scoring is None and has_classes and scorer.function in (*_RANKING, _auc)
    decisions = Scorer("balanced_accuracy") if is_blind else None
    return Reading(models, scorer, plain, decisions, positive)


def _name_models(model: Any) -> dict[str, Any]:
    """Return objects with ``predict``. A single one is named after its last step."""
    if not isinstance(model, Mapping):
        last = _last_step(model)
        model = {getattr(last, "__name__", type(last).__name__): model}
    are_models = [hasattr(one, "predict") or callable(one) for one in model.values()]
    if not are_models or not all(are_models):
        raise TypeError("A dict of models must hold fitted models or functions.")
    return {
        str(name): one if hasattr(one, "predict") else SimpleNamespace(predict=one)
        for name, one in model.items()
    }


def _last_step(model: Any) -> Any:
    return _last_step(model.steps[-1][1]) if hasattr(model, "steps") else model


def _predict_clean(name: str, model: Any, X: Any, y: np.ndarray) -> np.ndarray:
    try:
        predicted = np.asarray(Predictions(model, X, y).get("predict"))
    except NotFittedError as error:
        raise NotFittedError(
            f"audit needs a fitted model, and {name} is not. Fit it first, or use "
            "robustness_curve, which fits it for you."
        ) from error
    except Exception as error:
        error.add_note(f"Model {name!r} fails on the clean rows of X.")
        raise
    if predicted.shape[:1] != y.shape[:1] or pd.isna(predicted).any():
        raise ValueError(
            f"Model {name!r} should predict a value for each of the {len(y)} rows. It "
            f"gave the shape {predicted.shape}, and {pd.isna(predicted).sum()} gaps."
        )
    return predicted


def _search_scorer(models: Mapping[str, Any]) -> Scorer | None:
    """Return the scorer that the fitted searches among the models were tuned by."""
    found = {}
    for model in map(_last_step, models.values()):
        scoring = getattr(model, "scoring", None)
        if not hasattr(model, "best_params_") or scoring is None:
            continue
        if not getattr(model, "multimetric_", False):
            scorer = Scorer(scoring)
        elif isinstance(model.scorer_, dict) and isinstance(model.refit, str):
            scorer = Scorer(model.scorer_[model.refit], model.refit)
        else:
            raise ValueError("The search has several scorers. Pass one as scoring.")
        found[scorer.name] = scorer
    if len(found) > 1:
        raise ValueError(f"The models were tuned by {[*found]}. Pass one as scoring.")
    return next(iter(found.values()), None)


def _plain_scorer(models: Mapping[str, Any], y: np.ndarray, classes: Any) -> Any:
    """Return ROC AUC for scores, balanced accuracy for labels, and R² for numbers."""
    if not all(map(is_classifier, models.values())) or y.ndim > 1:
        return next(iter(make_scorers(None, models, required=False)), None)

    def all_have(*methods: str) -> bool:
        return all(any(hasattr(m, name) for name in methods) for m in models.values())

    n_present = len(np.unique(y))
    is_binary = n_present == len(classes) == 2
    if is_binary and all_have("predict_proba", "decision_function"):
        return Scorer("roc_auc")
    if n_present > 1 and all_have("predict_proba"):
        each = metrics.make_scorer(_auc, response_method="predict_proba", of=classes)
        return Scorer(each, "roc_auc_ovr")
    return Scorer("balanced_accuracy")


def _auc(y: Any, chances: np.ndarray, of: Any, sample_weight: Any = None) -> float:
    """Return the mean ROC AUC of one class against the rest, over the classes in y."""
    aucs = [
        metrics.roc_auc_score(y == label, scores, sample_weight=sample_weight)
        if sample_weight is not None
        else bare_score(metrics.roc_auc_score, y == label, scores)
        for label, scores in zip(of, chances.T, strict=True)
        if label in y
    ]
    return np.mean(np.array(aucs, dtype=float))


def _with_positive_class(scorer: Scorer, classes: Any) -> tuple[Scorer, Any]:
    """Return a scorer that knows the positive class, and that class if it has one."""
    function, options = scorer.function, scorer.options
    if "sample_weight" in options:
        raise ValueError(
            "An audit scores parts of the rows, so weights cannot be fixed in the "
            "scorer. Pass them as audit's own sample_weight."
        )
    takes_label = function and "pos_label" in inspect.signature(function).parameters
    is_binary = len(classes) == 2 and options.get("average", "binary") == "binary"
    if not (takes_label and is_binary):
        return scorer, None
    labels = np.asarray(classes).tolist()
    positive = options.get("pos_label")
    if positive is None and labels[1] != 1:
        positive = 1 if 1 in labels else labels[1]
        scorer = Scorer(scorer.remade(pos_label=positive), scorer.name)
    return scorer, labels[1] if positive is None else positive


def _as_estimator(
    model: Any, y: np.ndarray, output: np.ndarray, scorer: Any
) -> tuple[Any, np.ndarray]:
    """Return a model and a y that scorers accept, given the model's clean `output`.

    An object with only ``predict`` is read as the scorer needs it, and without a scorer
    by what it returns.
    """
    labels = y.ravel() if y.shape[1:] == (1,) else y
    with suppress(AttributeError):  # It has no tags.
        if get_tags(model).estimator_type is not None:
            return model, labels if is_classifier(model) else y
    function = scorer and scorer.function
    library = getattr(function, "__module__", "").rpartition(".")
    if library == ("sklearn.metrics", ".", "_regression"):
        return PlainRegressor(model), y
    has_scores = output.dtype.kind == "f" and not are_whole(output)
    if has_scores and scorer and not function and y.dtype.kind in "biuf":
        return PlainRegressor(model), y  # A user's function gets what the model gives.
    if has_scores and labels.ndim == 2 and _is_one_hot(labels):
        labels = labels.argmax(axis=1)
    is_declared = hasattr(model, "classes_") or library[0] == "sklearn.metrics"
    if not holds_classes(labels.ravel(), is_declared or None):
        return PlainRegressor(model), y
    classes = np.asarray(getattr(model, "classes_", np.unique(labels)))
    if not has_scores:
        if scorer is None and not holds_classes(labels, is_declared or None, False):
            _ask("y and the predictions may be classes or counts")
        return PlainClassifier(model, classes), labels
    n_columns = output[0].size
    if labels.ndim > 1 or (n_columns == 1 and len(classes) > 2):
        if labels.dtype.kind not in "biuf":
            _ask(f"it gives one number a row for {len(classes)} classes")
        return PlainRegressor(model), y
    is_unknown = function and not is_declared and scorer.methods == ("predict",)
    if is_unknown and n_columns == 1:
        raise ValueError(
            "audit cannot tell whether the scoring wants the model's numbers, or "
            "labels made from them. For the numbers, make it with response_method="
            "'predict_proba'. For labels, pass a model that predicts them."
        )
    classes = _all_classes(classes, max(n_columns, 2))
    totals = output.reshape(len(output), -1).sum(axis=1, dtype=float)
    sums_to_one = n_columns == 1 or np.allclose(totals, 1, atol=0.01)  # as float16 does
    are_chances = sums_to_one and output.min() >= 0 and output.max() <= 1
    if n_columns == 1 and not are_chances and function not in _RANKING:
        _check_logits(totals, np.mean(labels == classes[1]))
    return (ProbabilityModel if are_chances else LogitModel)(model, classes), labels


def _check_logits(scores: np.ndarray, share: float) -> None:
    """Refuse what looks like percentages, or like a straight line through 0 and 1."""
    is_linear = abs(scores.mean() - share) < 0.1 and np.abs(scores - 0.5).max() < 2
    if is_linear or scores.min() >= 0:
        _ask(
            f"its scores, from {scores.min():.3g} to {scores.max():.3g}, are no "
            "probabilities, and seem to be no logits"
        )


def _is_one_hot(y: np.ndarray) -> bool:
    return bool(np.isin(y, [0, 1]).all() and (y.sum(axis=1) == 1).all())


def _ask(doubt: str) -> None:
    raise ValueError(
        f"audit cannot tell how to read what the model predicts: {doubt}. Pass a "
        "scoring that needs no guess, such as 'r2', 'accuracy' or 'roc_auc', or have "
        "the model give probabilities."
    )


def _all_classes(seen: np.ndarray, n_classes: int) -> np.ndarray:
    """Return a class for each column of scores. Codes from 0 may be absent from y."""
    if len(seen) == n_classes:
        return seen
    if seen.dtype.kind in "biuf" and np.isin(seen, range(n_classes)).all():
        return np.arange(n_classes).astype(seen.dtype)
    raise ValueError(
        f"The model scores {n_classes} classes, and y has {seen.tolist()}. Give the "
        "model an attribute classes_, with the class of each column."
    )


class _Plain(BaseEstimator):
    def __init__(self, model: Any, classes_: Any = None) -> None:
        self.model = model
        if classes_ is not None:
            self.classes_ = classes_

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # pickle must not take the model's hooks for ours
            raise AttributeError(name)
        return getattr(self.model, name)


class PlainRegressor(RegressorMixin, _Plain):
    """An object that predicts numbers."""


class PlainClassifier(ClassifierMixin, _Plain):
    """An object that predicts labels."""


class ProbabilityModel(PlainClassifier):
    """An object whose ``predict`` gives probabilities, as a Keras model's does."""

    def predict_proba(self, X: Any) -> np.ndarray:
        p = self._scores(X)
        return np.hstack([1 - p, p]) if p.shape[1] == 1 else p / p.sum(axis=1)[:, None]

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _scores(self, X: Any) -> np.ndarray:
        scores = np.asarray(self.model.predict(X), dtype=float)
        if np.isnan(scores).any():
            raise ValueError("The model predicts missing values.")
        return scores.reshape(len(scores), -1)


class LogitModel(ProbabilityModel):
    """An object whose ``predict`` gives log-odds, or a logit for each class."""

    def decision_function(self, X: Any) -> np.ndarray:
        logits = self._logits(X)
        return logits[:, 1] - logits[:, 0] if logits.shape[1] == 2 else logits

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(self._logits(X), axis=1)

    def _logits(self, X: Any) -> np.ndarray:
        z = self._scores(X)
        return np.hstack([np.zeros_like(z), z]) if z.shape[1] == 1 else z

"""The best possible model for test rows as they were damaged, and for each scorer."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sklearn import metrics

from sklearn_synth._scoring import Predictions, Scorer
from sklearn_synth.truth import ClassificationTruth, RegressionTruth
from sklearn_synth.truth._excess import excess_risk

BAYES = "Bayes"
UNDAMAGED = " (undamaged)"
# The built-in metrics. After "excess_" comes a loss of `excess_risk`.
EXCESS = ["excess_error", "excess_log_loss", "excess_brier", "excess_squared_error"]

# From a truth's predictions and a metric's options, to what it should predict.
Rule = Callable[[Predictions, Mapping[str, Any]], Any]


def is_truth(model: Any) -> bool:
    return isinstance(model, ClassificationTruth | RegressionTruth)


class Ceiling(Predictions):
    """A truth's predictions on rows that a chain of corruptors has damaged.

    If the truth cannot follow the damage, they are those on the `clean` rows, and
    `refusal` says why.
    """

    def __init__(self, truth: Any, clean: Any, damaged: Any) -> None:
        self.refusal = None
        try:
            corruptors = [step.corruptor for step in damaged.steps]
            truth = truth.after(*corruptors) if corruptors else truth
        except NotImplementedError as error:
            damaged, self.refusal = clean, str(error)
        super().__init__(truth, damaged.X, damaged.y)

    def _compute(self, method: str) -> Any:
        # Labels come from the probabilities, whose integrals are slow after damage.
        if method == "predict" and isinstance(self.model, ClassificationTruth):
            return _likeliest(self, {})
        return super()._compute(method)


def best_predictions(truth: Predictions, scorer: Scorer) -> Predictions:
    """Return a truth's predictions under a scorer's best rule, if one is known."""
    rule = best_rule(scorer)
    if rule is None or "predict" not in scorer.methods:
        return truth
    best = rule(truth, scorer.options)
    return Predictions(truth.model, truth.X, truth.y, predict=best)


def check_excess(metric: str, ceiling: Ceiling | None) -> None:
    """Refuse a built-in metric that has no truth to be measured against."""
    kind = RegressionTruth if metric == "excess_squared_error" else ClassificationTruth
    if ceiling is None or not isinstance(ceiling.model, kind):
        raise ValueError(
            f"{metric} needs a {kind.__name__}. Use a generator that has one, or put "
            "the truth of the data among the models."
        )
    if ceiling.refusal is not None:
        raise ValueError(f"{metric} needs the truth after damage. {ceiling.refusal}")


def excess(metric: str, predictions: Predictions, ceiling: Ceiling | None) -> float:
    """Return a model's expected loss on the test rows, less that of their truth."""
    check_excess(metric, ceiling)
    loss = metric.removeprefix("excess_")
    return excess_risk(ceiling, predictions, loss, predictions.X)


def best_rule(scorer: Scorer) -> Rule | None:
    """Return the rule that gives the highest expected score, or None if unknown."""
    options = dict(scorer.options)
    if options.keys() & {"labels", "sample_weight"}:
        return None
    if "predict" not in scorer.methods:
        # One against one, classes are best ranked by a ratio of two probabilities.
        is_proper = scorer.function in _PROPER and options.get("multi_class") != "ovo"
        return _likeliest if is_proper and "predict_proba" in scorer.methods else None
    if scorer.function in _AVERAGED:
        average = options.get("average", "binary")
        if average == "micro":  # the accuracy, or a rising function of it
            return _likeliest
        return _AVERAGED[scorer.function].get(average)
    return _RULES.get(scorer.function)


def _likeliest(truth: Predictions, options: Mapping[str, Any]) -> np.ndarray:
    return truth.classes_[truth.get("predict_proba").argmax(axis=1)]


def _balanced(truth: Predictions, options: Mapping[str, Any]) -> np.ndarray:
    """Take the class under which the row is likeliest, whatever the classes' shares."""
    priors = np.maximum(truth.model.priors_, np.finfo(float).tiny)
    return truth.classes_[(truth.get("predict_proba") / priors).argmax(axis=1)]


def _f_threshold(truth: Predictions, options: Mapping[str, Any]) -> np.ndarray:
    """Call the likeliest rows positive, as many as give the highest expected F score.

    See Ye et al. (2012), "Optimizing F-measure: a tale of two approaches".
    """
    classes = truth.classes_
    is_positive = classes == options.get("pos_label", 1)
    chances = truth.get("predict_proba") @ is_positive
    order = np.argsort(-chances, kind="stable")
    found, n_called = chances[order].cumsum(), np.arange(1, len(order) + 1)
    scores = found / (n_called + options.get("beta", 1) ** 2 * found[-1])
    labels = np.full(len(order), classes[is_positive.argmin()], dtype=classes.dtype)
    labels[order[: scores.argmax() + 1]] = classes[is_positive.argmax()]
    return labels


def _mean(truth: Predictions, options: Mapping[str, Any]) -> np.ndarray:
    return truth.get("predict")


def _quantile(truth: Predictions, options: Mapping[str, Any]) -> np.ndarray:
    return truth.model.predict_quantiles(truth.X, options.get("alpha", 0.5))


# Metrics of probabilities for which the true ones are the best.
_PROPER = {
    metrics.average_precision_score,
    metrics.brier_score_loss,
    metrics.d2_brier_score,
    metrics.d2_log_loss_score,
    metrics.log_loss,
    metrics.roc_auc_score,
    metrics.top_k_accuracy_score,
}
_RULES: dict[Any, Rule] = {
    metrics.accuracy_score: _likeliest,
    metrics.zero_one_loss: _likeliest,
    metrics.balanced_accuracy_score: _balanced,
    metrics.explained_variance_score: _mean,
    metrics.mean_squared_error: _mean,
    metrics.r2_score: _mean,
    metrics.root_mean_squared_error: _mean,
    metrics.d2_absolute_error_score: _quantile,
    metrics.d2_pinball_score: _quantile,
    metrics.mean_absolute_error: _quantile,
    metrics.mean_pinball_loss: _quantile,
}
# Metrics whose best rule depends on their `average`.
_AVERAGED: dict[Any, dict[str, Rule]] = {
    metrics.f1_score: {"binary": _f_threshold},
    metrics.fbeta_score: {"binary": _f_threshold},
    metrics.jaccard_score: {"binary": _f_threshold},  # a rising function of F1
    metrics.precision_score: {},
    metrics.recall_score: {"macro": _balanced, "weighted": _likeliest},
}

"""Metrics: measures that see more of a fit than a scorer does."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sklearn_synth._scoring import Predictions
from sklearn_synth.studies._ceiling import Ceiling
from sklearn_synth.truth import ClassificationTruth, RegressionTruth
from sklearn_synth.truth._excess import excess_risk

# The built-in metrics: the loss of `excess_risk`, and the truth that it needs.
EXCESS = {
    "excess_error": ("error", ClassificationTruth),
    "excess_log_loss": ("log_loss", ClassificationTruth),
    "excess_brier": ("brier", ClassificationTruth),
    "excess_squared_error": ("squared_error", RegressionTruth),
}


class Clean(NamedTuple):
    """The rows of a run before any damage, and their truth."""

    X_train: Any
    y_train: Any
    X_test: Any
    y_test: Any
    truth: Any


@dataclass(frozen=True, eq=False)
class Run:
    """What a user's metric gets; `run_study` describes the attributes."""

    model: Any
    params: dict[str, Any]
    X_train: Any
    y_train: Any
    X_test: Any
    y_test: Any
    clean: Clean
    kept_train: np.ndarray
    kept_test: np.ndarray
    _ceiling: Callable[[], Ceiling | None]  # computed only if a metric asks

    @property
    def truth(self) -> Any:
        ceiling = self._ceiling()
        return self.clean.truth if ceiling is None else ceiling.truth


def name_metrics(metrics: Any) -> dict[str, str | Callable[[Run], float]]:
    """Return the metrics by the names of their columns."""
    if isinstance(metrics, Mapping):
        named = {str(name): metric for name, metric in metrics.items()}
    else:
        is_one = isinstance(metrics, str) or callable(metrics)
        listed = [metrics] if is_one else list(metrics or ())
        named = {
            m if isinstance(m, str) else getattr(m, "__name__", ""): m for m in listed
        }
        if len(named) < len(listed) or named.keys() & {"<lambda>", ""}:
            raise ValueError(
                "Each metric needs a name of its own, which a lambda lacks. Pass a "
                "dict from name to metric."
            )
    for metric in named.values():
        if not (metric in EXCESS if isinstance(metric, str) else callable(metric)):
            raise ValueError(
                f"A metric is a function of a run or one of {list(EXCESS)}, got "
                f"{metric!r}. Names of scorers belong in scoring."
            )
    return named


def check_excess(metric: str, ceiling: Ceiling | None) -> None:
    """Refuse a built-in metric that has no truth to be measured against."""
    kind = EXCESS[metric][1]
    if ceiling is None or not isinstance(ceiling.clean_truth, kind):
        raise ValueError(
            f"{metric} needs a {kind.__name__}. Use a generator that has one, or put "
            "the truth of the data among the models."
        )
    if ceiling.is_undamaged:
        raise ValueError(f"{metric} needs the truth after damage. {ceiling.refusal}")


def excess(metric: str, predictions: Predictions, ceiling: Ceiling) -> float:
    """Return a model's expected loss on the test rows, less that of their truth."""
    check_excess(metric, ceiling)
    return excess_risk(
        ceiling.predictions, predictions, EXCESS[metric][0], predictions.X
    )

"""The commonest metrics, without scikit-learn's checks of the input.

Studies and audits score thousands of times, and on small data the checks take as long
as a fit. A formula here gives NaN for any case that it leaves to scikit-learn, such as
one that is undefined.
"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn import metrics


def bare_score(function: Any, y: Any, output: Any) -> float | None:
    """Return ``function(y, output)`` if a formula here covers that case, else None."""
    if (y := np.asarray(y)).ndim != 1 or y.shape != (
        output := np.asarray(output)
    ).shape:
        return None
    formula, kinds = FORMULAS[function]
    if (_kind(y), _kind(output)) not in kinds:
        return None
    with np.errstate(all="ignore"):
        score = float(formula(y, output))
    return score if np.isfinite(score) else None


def _kind(values: np.ndarray) -> str:
    """Return "whole" or "real" for finite numbers, and "string" for text."""
    if values.dtype.kind not in "biuf":
        return infer_dtype(values, skipna=False)
    if not np.isfinite(values).all():
        return "gaps"
    return "real" if values.dtype.kind == "f" and (values % 1).any() else "whole"


def _accuracy(y: np.ndarray, predicted: np.ndarray) -> float:
    return np.mean(y == predicted)


def _balanced_accuracy(y: np.ndarray, predicted: np.ndarray) -> float:
    codes = pd.factorize(y)[0]
    return (np.bincount(codes, y == predicted) / np.bincount(codes)).mean()


def _f1(y: np.ndarray, predicted: np.ndarray) -> float:
    if min(y.min(), predicted.min()) < 0 or max(y.max(), predicted.max()) > 1:
        return np.nan
    return 2 * np.sum(y * predicted) / (y.sum() + predicted.sum())


def _squared_error(y: np.ndarray, predicted: np.ndarray) -> float:
    return np.mean(np.subtract(y, predicted, dtype=float) ** 2)


def _r2(y: np.ndarray, predicted: np.ndarray) -> float:
    return 1 - _squared_error(y, predicted) / y.var(dtype=float)


def _roc_auc(y: np.ndarray, scores: np.ndarray) -> float:
    """Return the share of pairs that are in the right order; a tie counts half."""
    is_positive = y == y[y.argmax()]  # `max` refuses text
    others = y[~is_positive]
    if (others != others[:1]).any():
        return np.nan
    positive, negative = np.sort(scores[is_positive]), np.sort(scores[~is_positive])
    beaten = np.searchsorted(negative, positive, side="left").sum()
    beaten_or_tied = np.searchsorted(negative, positive, side="right").sum()
    return (beaten + beaten_or_tied) / (2 * len(positive) * len(negative))


_LABELS = {("whole", "whole"), ("string", "string")}
_NUMBERS = set(product(["whole", "real"], repeat=2))
# With each formula come the kinds that it takes: of y, and of the model's output.
FORMULAS: dict[Any, Any] = {
    metrics.accuracy_score: (_accuracy, _LABELS),
    metrics.balanced_accuracy_score: (_balanced_accuracy, _LABELS),
    metrics.f1_score: (_f1, {("whole", "whole")}),
    metrics.mean_squared_error: (_squared_error, _NUMBERS),
    metrics.r2_score: (_r2, _NUMBERS),
    metrics.roc_auc_score: (
        _roc_auc,
        {*product(["whole", "string"], ["whole", "real"])},
    ),
}

"""The commonest metrics, without scikit-learn's checks of the input.

An audit scores the same targets thousands of times, and the checks take many times as
long as the arithmetic.
"""

from collections.abc import Callable

import numpy as np
from sklearn import metrics


def _accuracy(y: np.ndarray, predicted: np.ndarray) -> float:
    return np.mean(y == predicted)


def _squared_error(y: np.ndarray, predicted: np.ndarray) -> float:
    return np.mean(np.subtract(y, predicted, dtype=float) ** 2)


def _r2(y: np.ndarray, predicted: np.ndarray) -> float:
    return 1 - _squared_error(y, predicted) / y.var(dtype=float)


def _roc_auc(y: np.ndarray, scores: np.ndarray) -> float:
    """Return the share of pairs that are in the right order; a tie counts half."""
    is_positive = y == y[y.argmax()]  # `max` refuses text
    scores = scores[:, -1] if scores.ndim == 2 else scores
    positive, negative = np.sort(scores[is_positive]), np.sort(scores[~is_positive])
    beaten = np.searchsorted(negative, positive, side="left").sum()
    beaten_or_tied = np.searchsorted(negative, positive, side="right").sum()
    return (beaten + beaten_or_tied) / (2 * len(positive) * len(negative))


# Each takes a target of one output, and no options.
BARE_METRICS: dict[Callable, Callable[[np.ndarray, np.ndarray], float]] = {
    metrics.accuracy_score: _accuracy,
    metrics.mean_squared_error: _squared_error,
    metrics.r2_score: _r2,
    metrics.roc_auc_score: _roc_auc,
}

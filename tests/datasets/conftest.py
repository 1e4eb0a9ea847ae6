import numpy as np
import pytest
from sklearn.base import is_classifier


def _assert_calibrated(truth, X, y):
    """Among rows with like predictions, what is predicted happens at its rate."""
    y = np.asarray(y)
    if is_classifier(truth):
        chances, happened = truth.predict_proba(X), y[:, None] == truth.classes_
        order = chances
    else:
        levels = np.array([0.05, 0.5, 0.8])
        order = truth.predict_quantiles(X, levels)
        chances, happened = np.broadcast_to(levels, order.shape), y[:, None] <= order
    for key, p, hit in zip(order.T, chances.T, happened.T, strict=True):
        for rows in np.array_split(np.argsort(key, kind="stable"), 8):
            error = np.sqrt((p[rows] * (1 - p[rows])).sum())
            assert abs(hit[rows].sum() - p[rows].sum()) <= 4.5 * error + 2


@pytest.fixture
def assert_calibrated():
    return _assert_calibrated

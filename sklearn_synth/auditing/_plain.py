"""Any object with ``predict``, as a classifier or a regressor of scikit-learn."""

from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import get_tags

from sklearn_synth._frames import are_whole, holds_classes


def as_estimator(model: Any, y: np.ndarray, predicted: np.ndarray) -> Any:
    """Return a model that scorers accept. A plain object is judged by its output."""
    with suppress(AttributeError):  # it has no tags
        if get_tags(model).estimator_type is not None:
            return model
    classes = np.asarray(getattr(model, "classes_", np.unique(y)))
    if _are_probabilities(predicted, len(classes)) and holds_classes(y.ravel(), True):
        return ProbabilityModel(model, classes)
    predicts_labels = holds_classes(y.ravel()) and not _has_fractions(predicted)
    if predicts_labels or hasattr(model, "classes_"):
        return PlainClassifier(model, classes)
    return PlainRegressor(model)


def _has_fractions(values: np.ndarray) -> bool:
    return values.dtype.kind == "f" and not are_whole(values)


def _are_probabilities(predicted: np.ndarray, n_classes: int) -> bool:
    """They come for each class, or for the second of two."""
    if not _has_fractions(predicted) or predicted.min() < 0 or predicted.max() > 1:
        return False
    if predicted[0].size == 1:
        return n_classes == 2
    return predicted[0].size == n_classes and np.allclose(predicted.sum(axis=1), 1)


class _Plain(BaseEstimator):
    def __init__(self, model: Any) -> None:
        self.model = model

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # pickle must not take the model's hooks for ours
            raise AttributeError(name)
        return getattr(self.model, name)


class PlainRegressor(RegressorMixin, _Plain):
    """An object that predicts numbers."""


class PlainClassifier(ClassifierMixin, _Plain):
    """An object that predicts labels."""

    def __init__(self, model: Any, classes_: np.ndarray) -> None:
        self.model, self.classes_ = model, classes_


class ProbabilityModel(PlainClassifier):
    """An object whose ``predict`` gives probabilities, as a Keras model's does."""

    def predict_proba(self, X: Any) -> np.ndarray:
        p = np.asarray(self.model.predict(X))
        return np.column_stack([1 - p, p]) if p[0].size == 1 else p

    def predict(self, X: Any) -> np.ndarray:
        probabilities = self.predict_proba(X)
        if np.isnan(probabilities).any():
            raise ValueError("The model predicts missing values.")
        return self.classes_[probabilities.argmax(axis=1)]

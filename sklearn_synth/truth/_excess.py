"""A model's expected loss less the truth's, from the two sets of predictions."""

from typing import Any

import numpy as np
from scipy.special import kl_div

CLASS_LOSSES = ("error", "log_loss", "brier")
# scikit-learn's log loss clips probabilities here too.
_LEAST_CHANCE = np.finfo(float).eps


def excess_risk(truth: Any, model: Any, loss: str, X: Any) -> float:
    """Return the mean over the rows of X; either model may be any predicting object."""
    has_classes = hasattr(truth, "classes_")
    if has_classes != (loss in CLASS_LOSSES):
        choices = CLASS_LOSSES if has_classes else ("squared_error",)
        raise ValueError(f"loss must be one of {choices} for this truth, got {loss!r}.")
    if not has_classes:
        mean = truth.predict(X)
        return float(np.mean((np.reshape(model.predict(X), mean.shape) - mean) ** 2))
    posterior = truth.predict_proba(X)
    if loss == "error":
        chosen = _positions(np.ravel(model.predict(X)), truth.classes_)
        rows = np.arange(len(posterior))
        return float(np.mean(posterior.max(axis=1) - posterior[rows, chosen]))
    chances = np.zeros_like(posterior)  # The model may have seen fewer classes.
    chances[:, _positions(model.classes_, truth.classes_)] = model.predict_proba(X)
    if loss == "log_loss":
        return float(divergence(posterior, chances, _LEAST_CHANCE).mean())
    # As in scikit-learn, the Brier score of two classes counts one of them.
    squares = ((chances - posterior) ** 2).sum(axis=1)
    return float(squares.mean() / (2 if posterior.shape[1] == 2 else 1))


def divergence(posterior: np.ndarray, chances: np.ndarray, least: float) -> np.ndarray:
    """Return each row's excess log loss, where no chance counts as below `least`."""
    chances = np.maximum(chances, np.minimum(posterior, least))
    return np.maximum(kl_div(posterior, chances).sum(axis=1), 0)


def _positions(labels: Any, classes: np.ndarray) -> np.ndarray:
    labels = np.asarray(labels)
    if not (known := np.isin(labels, classes)).all():
        raise ValueError(
            f"The model has the label {labels[~known].tolist()[0]!r}, but this truth "
            f"is of a problem with the classes {classes}."
        )
    return np.searchsorted(classes, labels)

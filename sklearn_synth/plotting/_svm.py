"""What a support vector machine adds to its picture."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC

from sklearn_synth._sklearn import safe_indexing
from sklearn_synth.plotting._columns import Features
from sklearn_synth.plotting._overlays import on_grid
from sklearn_synth.plotting._points import Points, ring

_EDGE: dict[str, Any] = {"color": "C0", "linestyle": ":", "linewidth": 1.2}


def draw_margins(ax: Axes, model: Any, features: Features, grid: np.ndarray) -> None:
    """Draw where the decision function of a two-class SVM is -1 and 1."""
    svm = _unwrap(model)[1]
    if isinstance(svm, SVC | NuSVC | LinearSVC) and len(svm.classes_) == 2:
        values = on_grid(model.decision_function, features, grid)[..., 0]
        ax.contour(*grid, values, [-1, 1], colors="C0", linestyles=":", linewidths=1.2)
        ax.plot([], [], label="Margin", **_EDGE)


def draw_tube(ax: Axes, model: Any, x: np.ndarray, fitted: np.ndarray) -> None:
    """Draw the band in which a support vector regressor ignores errors."""
    svm = _unwrap(model)[1]
    if isinstance(svm, SVR | LinearSVR) and svm.epsilon > 0:
        for edge in (fitted - svm.epsilon, fitted + svm.epsilon):
            ax.plot(x, edge, label="Epsilon tube", zorder=3, **_EDGE)


def ring_support_vectors(
    ax: Axes, model: Any, features: Features, points: Points
) -> None:
    """Circle the drawn rows that are support vectors.

    They are found by value, since ``support_`` numbers the rows that the model was
    fitted on, and those need not be the rows of the plot.
    """
    heads, svm = _unwrap(model)
    vectors = getattr(svm, "support_vectors_", None)
    if vectors is None or 0 in vectors.shape:
        return
    rows = safe_indexing(features.source, points.rows)
    for head in heads:
        rows = head.transform(rows)
    distances = pairwise_distances_argmin_min(rows, vectors, metric="manhattan")[1]
    spread = abs(vectors - vectors[[0] * vectors.shape[0]]).max()
    if (found := distances <= 1e-6 * spread).any():
        ring(ax, points.xy[found], len(points.rows), "Support vectors")


def _unwrap(model: Any) -> tuple[list[Any], Any]:
    """Return the transformers in pipelines and searches, and the model they feed."""
    if hasattr(model, "best_estimator_"):
        return _unwrap(model.best_estimator_)
    if not isinstance(model, Pipeline):
        return [], model
    heads, final = _unwrap(model[-1])
    steps = [step for _, step in model.steps[:-1] if hasattr(step, "transform")]
    return steps + heads, final

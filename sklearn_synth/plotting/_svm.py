"""What a support vector machine adds to its picture."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC

from sklearn_synth.plotting._columns import View
from sklearn_synth.plotting._overlays import along, make_grid, on_grid
from sklearn_synth.plotting._points import Points, ring

_EDGE: dict[str, Any] = {"color": "C0", "linestyle": ":", "linewidth": 1.5}


def draw_support(
    ax: Axes, model: Any, view: View, points: Points, limits: np.ndarray
) -> None:
    """Draw the margins or the tube of a support vector machine, and its vectors."""
    heads, svm = _unwrap(model)
    if isinstance(svm, SVC | NuSVC | LinearSVC) and len(svm.classes_) == 2:
        grid = make_grid(limits)
        values = on_grid(model.decision_function, view, grid)[..., 0]
        ax.contour(*grid, values, [-1, 1], colors="C0", linestyles=":", linewidths=1.5)
        ax.plot([], [], label="Margin", **_EDGE)
    if isinstance(svm, SVR | LinearSVR) and svm.epsilon > 0:
        x = along(limits)
        fitted = model.predict(view.rows_at(x[:, None]))
        for edge in (fitted - svm.epsilon, fitted + svm.epsilon):
            ax.plot(x, edge, label="Epsilon tube", zorder=3, **_EDGE)
    vectors = getattr(svm, "support_vectors_", None)
    if vectors is not None and 0 not in vectors.shape:
        _ring_vectors(ax, heads, vectors, view, points)


def _ring_vectors(
    ax: Axes, heads: list[Any], vectors: Any, view: View, points: Points
) -> None:
    """Circle the drawn rows that are support vectors.

    They are found by value, since ``support_`` numbers the rows that the model was
    fitted on, and those need not be the rows of the plot.
    """
    rows = view.table.take(points.rows).source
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

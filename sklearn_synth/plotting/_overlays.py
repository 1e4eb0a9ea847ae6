"""What is drawn over the points: class borders, and a true mean with its band."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sklearn_synth.plotting._columns import View
from sklearn_synth.plotting._style import ink, truth_style

_RESOLUTION = 200
_BAYES = "Bayes boundary"


def make_grid(limits: np.ndarray) -> np.ndarray:
    """Return both coordinates of a grid, with shape (2, n_up, n_across)."""
    return np.array(np.meshgrid(*np.linspace(limits[0], limits[1], _RESOLUTION).T))


def on_grid(method: Any, view: View, grid: np.ndarray) -> np.ndarray:
    """Evaluate a model's method, with one layer for each column of its result."""
    values = method(view.rows_at(grid.reshape(2, -1).T))
    return np.asarray(values).reshape(*grid.shape[1:], -1)


def along(limits: np.ndarray) -> np.ndarray:
    """Return closely spaced positions from the left limit to the right one."""
    return np.linspace(limits[0, 0], limits[1, 0], 1000)


def draw_borders(ax: Axes, grid: np.ndarray, scores: np.ndarray, **style: Any) -> None:
    """Draw each line where the class with the highest score changes, once."""
    winner = scores.argmax(axis=2)
    n_classes = scores.shape[2]
    touch = np.zeros((n_classes, n_classes), dtype=bool)
    touch[winner[1:], winner[:-1]] = touch[winner[:, 1:], winner[:, :-1]] = True
    for a, b in np.argwhere(np.triu(touch | touch.T, 1)):
        elsewhere = (winner != a) & (winner != b)
        lead = np.ma.array(scores[..., a] - scores[..., b], mask=elsewhere)
        ax.contour(*grid, lead, levels=[0], **style)


def draw_bayes_boundary(ax: Axes, truth: Any, view: View, limits: np.ndarray) -> None:
    """Draw the best boundary: a line in two features, or thresholds in one."""
    if len(view.positions) == 1:
        x = along(limits)
        best = np.asarray(truth.predict(view.rows_at(x[:, None])))
        for change in np.flatnonzero(best[1:] != best[:-1]):
            ax.axvline(x[change : change + 2].mean(), label=_BAYES, **truth_style())
        return
    grid = make_grid(limits)
    posterior = on_grid(truth.predict_proba, view, grid)
    # Logarithms place the line between grid points even where the posterior is steep.
    scores = np.log(np.maximum(posterior, np.finfo(float).tiny))
    draw_borders(
        ax, grid, scores, colors=[ink()], linestyles="--", linewidths=1.3, zorder=4
    )
    ax.plot([], [], label=_BAYES, **truth_style())


def draw_true_mean(ax: Axes, truth: Any, X: Any, x: np.ndarray | None = None) -> None:
    """Draw the mean and the central 95% at the rows X, over `x` or over the mean."""
    mean = truth.predict(X)
    x = mean if x is None else x
    order = np.argsort(x)
    low, high = truth.predict_quantiles(X, [0.025, 0.975])[order].T
    ax.plot(x[order], mean[order], label="True mean", **truth_style())
    label = "True 95% range"
    ax.fill_between(x[order], low, high, color=ink(0.12), lw=0, label=label, zorder=0)

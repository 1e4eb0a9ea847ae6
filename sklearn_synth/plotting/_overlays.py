"""What is drawn over the points: class borders, and a true mean with its band."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sklearn_synth.plotting._columns import Features
from sklearn_synth.plotting._style import ink, truth_style

RESOLUTION = 200
BAYES = "Bayes boundary"


def make_grid(limits: np.ndarray) -> np.ndarray:
    """Return both coordinates of a grid, with shape (2, RESOLUTION, RESOLUTION)."""
    return np.array(np.meshgrid(*np.linspace(limits[0], limits[1], RESOLUTION).T))


def on_grid(method: Any, features: Features, grid: np.ndarray) -> np.ndarray:
    """Evaluate a model's method, with one layer for each column of its result."""
    values = method(features.like(grid.reshape(2, -1).T))
    return np.asarray(values).reshape(*grid.shape[1:], -1)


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


def draw_bayes_boundary(
    ax: Axes, truth: Any, features: Features, limits: np.ndarray, swap: bool = False
) -> None:
    """Draw the best boundary in two features, the second across if `swap`."""
    grid = make_grid(limits)
    posterior = on_grid(truth.predict_proba, features, grid[::-1] if swap else grid)
    # Logarithms place the line between grid points even where the posterior is steep.
    scores = np.log(np.maximum(posterior, np.finfo(float).tiny))
    draw_borders(
        ax, grid, scores, colors=[ink()], linestyles="--", linewidths=1.3, zorder=4
    )
    ax.plot([], [], label=BAYES, **truth_style())


def draw_bayes_thresholds(
    ax: Axes, truth: Any, features: Features, limits: np.ndarray
) -> None:
    """Draw the best boundary in a single feature."""
    x = along(limits)
    best = np.asarray(truth.predict(features.like(x[:, None])))
    for change in np.flatnonzero(best[1:] != best[:-1]):
        ax.axvline(x[change : change + 2].mean(), label=BAYES, **truth_style())


def along(limits: np.ndarray) -> np.ndarray:
    """Return closely spaced positions from the left of a view to its right."""
    return np.linspace(limits[0, 0], limits[1, 0], 2000)


def draw_true_curve(ax: Axes, truth: Any, features: Features, x: np.ndarray) -> None:
    draw_band(ax, x, *truth.predict(features.like(x[:, None]), return_std=True))


def draw_band(ax: Axes, x: np.ndarray, mean: np.ndarray, std: np.ndarray) -> None:
    ax.plot(x, mean, label="True mean", **truth_style())
    low, high = mean - 2 * std, mean + 2 * std
    label = "± 2 std. dev."
    ax.fill_between(x, low, high, color=ink(0.12), lw=0, label=label, zorder=0)

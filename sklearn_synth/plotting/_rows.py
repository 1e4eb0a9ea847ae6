"""A scatter of rows with their target, and the truth where it can be drawn."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sklearn_synth.plotting._classes import Classes
from sklearn_synth.plotting._columns import Column, Features, View
from sklearn_synth.plotting._overlays import along, draw_bayes_boundary, draw_true_mean
from sklearn_synth.plotting._points import Points, dots
from sklearn_synth.plotting._style import NEUTRAL, PLAIN, get_axes

_MOST_TICKS = 500


def draw_unlabelled(view: View, ax: Any) -> Axes:
    across, up = [Column.of_rows(view.table.n_rows), *view.columns][-2:]
    points = Points.pick(across, up)
    ax = draw_plain(points, ax)
    points.frame(ax, to_scale=len(view.positions) == 2)
    return ax


def draw_plain(points: Points, ax: Any) -> Axes:
    ax = get_axes(ax)
    ax.scatter(*points.xy.T, color=NEUTRAL, **dots(ax, len(points.rows)))
    return ax


def draw_classes(
    view: View, y: pd.Series, classes: Classes, truth: Any, ax: Any
) -> Axes:
    """Draw two features, or one with a strip for each class."""
    codes = classes.encode(y)
    across, up = [*view.columns, Column.of_levels(str(y.name), codes, classes.labels)][
        :2
    ]
    points = Points.pick(across, up, codes)
    ax = get_axes(ax)
    classes.draw(ax, points.xy, codes[points.rows], dots(ax, len(points.rows)))
    if len(view.positions) == 2:
        _draw_gaps(ax, points, classes, codes)
    if view.determines(truth):
        draw_bayes_boundary(ax, truth, view, points.limits_on(ax))
    points.frame(ax, to_scale=True)
    return ax


def _draw_gaps(ax: Axes, points: Points, classes: Classes, codes: np.ndarray) -> None:
    """Put a tick on the edge for each row that has only one of its coordinates."""
    xy = np.column_stack([points.across.values, points.up.values])
    edges = {"|": ax.get_xaxis_transform(), "_": ax.get_yaxis_transform()}
    for known, (tick, edge) in enumerate(edges.items()):
        alone = np.isfinite(xy[:, known]) & np.isnan(xy[:, 1 - known]) & (codes >= 0)
        rows = np.flatnonzero(alone)[:: 1 + alone.sum() // _MOST_TICKS]
        if len(rows):
            x, y = np.nan_to_num(xy[rows], nan=0.02).T
            shades = classes.colors[codes[rows]]
            ax.scatter(x, y, c=shades, marker=tick, linewidths=1, transform=edge)
            ax.plot([], [], "|", color=NEUTRAL, label="One value missing")


def draw_response(view: View, y: Column, truth: Any, ax: Any) -> Axes:
    """Draw a response against one feature."""
    points = Points.pick(view.columns[0], y)
    ax = draw_plain(points, ax)
    if view.determines(truth):
        x = along(points.limits_on(ax))
        draw_true_mean(ax, truth, view.rows_at(x[:, None]), x)
        ax.margins(x=0)
    points.frame(ax)
    return ax


def draw_against_mean(table: Features, y: Column, truth: Any, ax: Any) -> Axes:
    """Draw a response against its true mean, which is computed for drawn rows only."""
    rows = Points.pick(y, y).rows
    X, mean = table.take(rows).source, np.zeros(table.n_rows)
    mean[rows] = truth.predict(X)
    points = Points.pick(Column("True mean", mean), y)
    ax = draw_plain(points, ax)
    draw_true_mean(ax, truth, X)
    points.frame(ax)
    return ax


def draw_shaded(view: View, y: Column, ax: Any, colorbar: bool) -> Axes:
    """Draw two features, coloured by the response."""
    across, up = view.columns
    points = Points.pick(across, up, np.where(np.isfinite(y.values), 0, -1))
    ax = get_axes(ax)
    style = dots(ax, len(points.rows))
    shaded = ax.scatter(*points.xy.T, c=y.values[points.rows], **style)
    if colorbar:
        ax.figure.colorbar(shaded, ax=ax).set_label(y.name, **PLAIN)
    points.frame(ax, to_scale=True)
    return ax

"""Rows as points that stay legible at any number, and the truth drawn over them."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from sklearn_synth.plotting._columns import Column, View
from sklearn_synth.plotting._style import (
    CLASS_COLORS,
    NEUTRAL,
    class_color,
    get_axes,
    ink,
    is_ours,
    marker,
    paper,
    shorten,
    truth_style,
)

_MOST_POINTS = 5000
_FEWEST_PER_CLASS = 10
_MOST_CLASSES = 100
_RARE_SHARE = 0.2  # of the largest class
_RESOLUTION = 200
_BAYES = "Bayes boundary"


@dataclass(frozen=True)
class Points:
    """Two coordinates for every row, and the rows that are drawn."""

    across: Column
    up: Column
    rows: np.ndarray
    n_complete: int

    @classmethod
    def pick(cls, across: Column, up: Column, codes: np.ndarray | None = None) -> Self:
        """Choose a fixed random sample of the complete rows, with every class in it."""
        complete = np.isfinite(across.values) & np.isfinite(up.values)
        rows = np.flatnonzero(complete if codes is None else complete & (codes >= 0))
        if len(rows) == 0:
            raise ValueError(
                f"No row can be drawn: each has a gap in {across.name!r}, "
                f"{up.name!r} or y."
            )
        if len(rows) <= _MOST_POINTS:
            return cls(across, up, rows, len(rows))
        rng = np.random.default_rng(0)
        sample = rng.choice(rows, _MOST_POINTS, replace=False)
        if codes is not None:
            counts = np.bincount(codes[sample], minlength=codes.max() + 1)
            for rare in np.flatnonzero(counts < _FEWEST_PER_CLASS):
                members = rows[codes[rows] == rare]
                sample = np.append(sample, members[:_FEWEST_PER_CLASS])
        return cls(across, up, np.unique(sample), len(rows))

    @property
    def xy(self) -> np.ndarray:
        return np.column_stack([c.values[self.rows] for c in (self.across, self.up)])

    @property
    def limits(self) -> np.ndarray:
        """The lower left and upper right corner of a view with a margin."""
        low, high = self.xy.min(axis=0), self.xy.max(axis=0)
        margin = np.where(high > low, 0.06 * (high - low), 0.5)
        return np.array([low - margin, high + margin])

    def limits_on(self, ax: Axes) -> np.ndarray:
        """Widen `limits` to those that the user, or a panel that shares them, fixed."""
        low, high = self.limits
        fixed = np.array([ax.get_xlim(), ax.get_ylim()])
        fixed[[ax.get_autoscalex_on(), ax.get_autoscaley_on()]] = np.nan
        return np.array([np.fmin(low, fixed.min(1)), np.fmax(high, fixed.max(1))])

    @property
    def aspect(self) -> float | None:
        """Height over width if drawn to scale; None if the units seem to differ."""
        width, height = np.ptp(self.limits, axis=0)
        numeric = self.across.is_numeric and self.up.is_numeric
        return height / width if numeric and 0.5 < height / width < 1.5 else None

    def frame(self, ax: Axes, *, to_scale: bool = False) -> None:
        """Label the axes, and say which rows are left out."""
        self.across.label(ax.xaxis)
        self.up.label(ax.yaxis)
        # Circles should look round. But a user's panels keep their shape, which would
        # otherwise vary with the data.
        if to_scale and self.aspect and is_ours(ax):
            ax.set_aspect("equal")
        n_rows = len(self.across.values)
        if len(self.rows) < n_rows:
            n_gaps = n_rows - self.n_complete
            gaps = f"; {n_gaps:,} with gaps" if n_gaps else ""
            ax.annotate(
                f"{len(self.rows):,} of {n_rows:,} rows shown{gaps}",
                (0.5, -0.2),
                xycoords=ax.xaxis.label,
                ha="center",
                va="top",
                fontsize="small",
                color=ink(0.7),
            )


def dots(ax: Axes, n_points: int) -> dict[str, Any]:
    """Return scatter settings that keep few points visible and many apart."""
    inches = math.sqrt(ax.bbox.width * ax.bbox.height) / ax.figure.dpi
    size = float(np.clip(140 * inches / math.sqrt(max(n_points, 1)), 6, 40))
    return {"s": size, "edgecolors": paper(), "linewidths": size / 60, "zorder": 2}


def ring(ax: Axes, points: np.ndarray, n_points: int, label: str) -> None:
    """Circle some of a scatter's `n_points`."""
    # Many rings would hide what they circle, so they get closer and finer.
    size = dots(ax, n_points)["s"] * np.interp(len(points), [40, 250], [2.8, 1.3])
    width = np.interp(len(points), [40, 250], [0.9, 0.3])
    x, y = points.T
    ax.scatter(x, y, size, fc="none", ec=[ink()], lw=width, label=label, zorder=3)


@dataclass(frozen=True)
class Palette:
    """Labels, and the place of each among the colours and markers."""

    labels: list[Any]
    slots: list[int]

    @classmethod
    def find(cls, y: pd.Series, declared: Any, *owners: Any) -> Self:
        """Gather the classes of y and of fitted `owners`, in a stable order.

        A figure that lacks a class cannot tell from its rows alone. So small integers
        are their own slots, and all else goes by the fullest list there is.
        """
        if declared is not None:
            labels = list(dict.fromkeys(declared))
            if stray := [v for v in y.dropna().unique() if v not in labels]:
                raise ValueError(f"classes lacks labels of y: {shorten(stray, 200)}.")
        elif isinstance(y.dtype, pd.CategoricalDtype):
            labels = list(y.cat.categories)
        else:
            labels = list(y.dropna().unique())
        for owner in owners:
            labels += list(getattr(owner, "classes_", []))
        labels = list(dict.fromkeys(labels))
        if len(labels) > _MOST_CLASSES:
            raise ValueError(
                f"y has {len(labels):,} classes, and a plot can tell {_MOST_CLASSES} "
                "apart. Merge or select some."
            )
        if declared is None and not isinstance(y.dtype, pd.CategoricalDtype):
            labels.sort(key=lambda label: (isinstance(label, str), label))
        small = range(
            len(CLASS_COLORS) if len(labels) <= len(CLASS_COLORS) else _MOST_CLASSES
        )
        if declared is None and all(label in small for label in labels):
            return cls(labels, [int(label) for label in labels])
        return cls(labels, list(range(len(labels))))

    @property
    def names(self) -> list[str]:
        """The labels as a legend shows them."""
        return [
            f"Class {label}" if isinstance(label, Real) else shorten(label) or "''"
            for label in self.labels
        ]

    @property
    def colors(self) -> np.ndarray:
        return to_rgba_array([class_color(slot) for slot in self.slots])

    def encode(self, y: Any) -> np.ndarray:
        """Return the position of each label in `labels`, and -1 for a gap."""
        codes, found = pd.factorize(pd.Series(y))
        return np.array([*map(self.labels.index, found), -1])[codes]

    def draw(self, ax: Axes, xy: np.ndarray, codes: np.ndarray) -> None:
        """Scatter points in the colours and markers of their classes."""
        colors, style, paths = self.colors, dots(ax, len(xy)), {}
        for code in np.unique(codes):
            look = {"color": colors[code], "marker": marker(self.slots[code])}
            key = ax.scatter([], [], label=self.names[code], **look, **style)
            paths[code] = key.get_paths()[0]
        # Drawn one after another, the last class would seem to own every overlap.
        # So the classes are interleaved, with the rare ones on top.
        counts = np.bincount(codes)
        is_rare = counts[codes] < _RARE_SHARE * counts.max(initial=0)
        order = np.argsort(is_rare + np.random.default_rng(0).random(len(codes)))
        drawn = ax.scatter(*xy[order].T, color=colors[codes[order]], **style)
        drawn.set_paths([paths[code] for code in codes[order]])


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
        best = np.asarray(truth.predict(view.rows_at(x)))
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


def draw_plain(points: Points, ax: Any) -> Axes:
    ax = get_axes(ax)
    ax.scatter(*points.xy.T, color=NEUTRAL, **dots(ax, len(points.rows)))
    return ax

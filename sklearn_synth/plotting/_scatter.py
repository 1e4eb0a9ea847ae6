"""Rows as points that stay legible at any number, in the colours of their classes."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb, to_rgba_array

from sklearn_synth.plotting._columns import Column
from sklearn_synth.plotting._style import (
    NEUTRAL,
    get_axes,
    ink,
    is_ours,
    marker,
    paper,
    shorten,
)

# Of middle brightness, to show on light and dark backgrounds alike.
_CLASS_COLORS = (
    *("#8e5fd3", "#e2b100", "#12b0a0", "#ec6aa8", "#94613c"),
    *("#86c5f5", "#7f8f1c", "#ff9e7d", "#b0246e", "#9aa0a8"),
)
_MOST_POINTS = 5000
_FEWEST_PER_CLASS = 10
_MOST_CLASSES = 100
_RARE_SHARE = 0.2  # of the largest class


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

    def draw(self, ax: Any) -> Axes:
        """Scatter the points in one colour."""
        ax = get_axes(ax)
        ax.scatter(*self.xy.T, color=NEUTRAL, **dots(ax, len(self.rows)))
        return ax

    def ring(self, ax: Axes, xy: np.ndarray, label: str) -> None:
        """Circle some of the points."""
        # Many rings would hide what they circle, so they get closer and finer.
        size = dots(ax, len(self.rows))["s"] * np.interp(len(xy), [40, 250], [2.8, 1.3])
        width = np.interp(len(xy), [40, 250], [0.9, 0.3])
        x, y = xy.T
        ax.scatter(x, y, size, fc="none", ec=[ink()], lw=width, label=label, zorder=3)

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
            text = f"{len(self.rows):,} of {n_rows:,} rows shown{gaps}"
            note = ax.annotate(text, (0.5, -0.2), xycoords=ax.xaxis.label)
            note.set(ha="center", va="top", fontsize="small", color=ink(0.7))


def dots(ax: Axes, n_points: int) -> dict[str, Any]:
    """Return scatter settings that keep few points visible and many apart."""
    inches = math.sqrt(ax.bbox.width * ax.bbox.height) / ax.figure.dpi
    size = float(np.clip(140 * inches / math.sqrt(max(n_points, 1)), 6, 40))
    return {"s": size, "edgecolors": paper(), "linewidths": size / 60, "zorder": 2}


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
        n_colors = len(_CLASS_COLORS)
        n_slots = _MOST_CLASSES if len(labels) > n_colors else n_colors
        if declared is None and all(label in range(n_slots) for label in labels):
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
        return to_rgba_array([_class_color(slot) for slot in self.slots])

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


def _class_color(slot: int) -> Any:
    if slot < len(_CLASS_COLORS):
        return _CLASS_COLORS[slot]
    # Steps of the golden ratio round the colour wheel never meet an earlier hue.
    saturation, value = [(0.85, 0.9), (0.45, 0.95), (0.8, 0.6)][slot % 3]
    return tuple(hsv_to_rgb([slot * 0.618034 % 1, saturation, value]))

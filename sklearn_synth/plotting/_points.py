"""Scatter plots that stay quick and legible on any number of rows."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from sklearn_synth.plotting._columns import Column
from sklearn_synth.plotting._style import ink, is_ours, paper

_MOST_POINTS = 5000
_FEWEST_PER_CLASS = 10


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

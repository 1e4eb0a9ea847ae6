"""A scatter of where rows were, and where corruption took them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from sklearn_synth.plotting._classes import Classes, holds_classes
from sklearn_synth.plotting._columns import Column, Features, read_target
from sklearn_synth.plotting._points import Points, dots
from sklearn_synth.plotting._style import DAMAGE, NEUTRAL, get_axes, ink

Coloring = tuple[Classes, np.ndarray] | None


def draw_changed_features(
    before: Features,
    after: Features,
    mask: np.ndarray,
    chosen: list[int],
    y: Any,
    declared: Any,
    ax: Any,
) -> Axes:
    """Draw the chosen columns before and after corruption."""
    columns = [before.column(position) for position in chosen]
    if unsuitable := [column.name for column in columns if not column.is_numeric]:
        raise ValueError(f"A scatter needs numbers in {unsuitable}; use kind='cells'.")
    points, coloring = _pick(columns, y, declared)
    ends = points.xy
    for column, position in zip(columns, chosen, strict=True):
        changed = mask[points.rows, position]
        values = after.column(position).values[points.rows]
        ends[changed, int(column is points.up)] = values[changed]
    ax = get_axes(ax)
    draw_moves(ax, points, ends, coloring)
    points.frame(ax)
    return ax


def _pick(columns: list[Column], y: Any, declared: Any) -> tuple[Points, Coloring]:
    """Lay out two features, or one against the target or the row number."""
    n_rows = len(columns[0].values)
    if y is None:
        columns = [Column("row", np.arange(n_rows, dtype=float)), *columns][-2:]
    elif holds_classes(target := read_target(y, n_rows), declared, None):
        classes = Classes.find(target, declared)
        codes = classes.encode(target)
        points = Points.of_classes(columns, str(target.name), classes, codes)
        return points, (classes, codes)
    else:
        columns = [*columns, Column.read(target.name, target)]
    return Points.pick(columns[0], columns[1]), None


def draw_moves(
    ax: Axes, points: Points, ends: np.ndarray, coloring: Coloring = None
) -> None:
    """Draw each row where it ends up, or where it was if it lost a value."""
    starts, style = points.xy, dots(ax, len(ends))
    lost = np.isnan(ends).any(axis=1)
    moved = ~lost & (ends != starts).any(axis=1)
    if coloring is not None:
        points.draw_classes(ax, *coloring, xy=np.where(lost[:, None], starts, ends))
    else:
        kinds = {"Unchanged": (~lost & ~moved, NEUTRAL), "Changed": (moved, DAMAGE)}
        for label, (rows, shade) in kinds.items():
            if rows.any():
                ax.scatter(*ends[rows].T, color=shade, label=label, **style)
    if moved.any():
        ties = list(np.stack([starts[moved], ends[moved]], axis=1))
        label = "From the clean value"
        ax.add_collection(
            LineCollection(ties, colors="0.55", lw=0.6, zorder=1, label=label)
        )
        ax.autoscale_view()
    if lost.any():
        x, y = starts[lost].T
        label = "Lost a value"
        ax.scatter(x, y, style["s"], [ink()], marker="x", lw=1, zorder=3, label=label)

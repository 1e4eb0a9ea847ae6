"""A scatter of where rows were, and where corruption took them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from sklearn_synth.plotting._changes import Changes
from sklearn_synth.plotting._classes import Classes, holds_classes
from sklearn_synth.plotting._columns import Column, read_target
from sklearn_synth.plotting._points import Points, dots, ring
from sklearn_synth.plotting._style import DAMAGE, NEUTRAL, get_axes, ink

# A clean column, and its values after corruption.
Coordinate = tuple[Column, np.ndarray]


def draw_moves(changes: Changes, chosen: list[int], declared: Any, ax: Any) -> Axes:
    """Draw the chosen columns, or one and the target, before and after corruption."""
    coordinates = [_moved(changes, position) for position in chosen]
    classes = codes = None
    has_target = changes.targets.shape[1] == 1 or changes.targets.any()
    if changes.y is not None and has_target:
        classes, codes, target = _read_target(changes, declared)
        if len(chosen) == 1 or (classes is None and changes.targets.any()):
            coordinates[1:] = [target]
    elif len(chosen) == 1:
        rows = Column.of_rows(changes.before.n_rows)
        coordinates.insert(0, (rows, rows.values))
    (across, up), ends = zip(*coordinates, strict=True)
    points = Points.pick(across, up, codes)
    ax = get_axes(ax)
    _draw(ax, points, np.column_stack(ends)[points.rows], changes, classes, codes)
    points.frame(ax, to_scale=not changes.cells.any() and len(chosen) == 2)
    return ax


def _moved(changes: Changes, position: int) -> Coordinate:
    column, changed = changes.before.column(position), changes.cells[:, position]
    if not changed.any():
        return column, column.values
    after = changes.after.column(position)
    if column.levels is not None or after.levels is not None:
        raise ValueError(
            f"A scatter needs numbers in {column.name!r}; use kind='cells'."
        )
    return column, changes.line_up(after.values, column.values)


def _read_target(
    changes: Changes, declared: Any
) -> tuple[Classes | None, np.ndarray | None, Coordinate]:
    """Return the classes, each row's new one, and the target as a coordinate."""
    clean = read_target(changes.y, changes.before.n_rows)
    new = read_target(changes.result.y, changes.after.n_rows)
    # Whole numbers that were moved to new values are counts, not labels.
    are_counts = clean.dtype.kind in "iuf" and not new.isin(clean).all()
    if any(hasattr(step, "classes_") for step in changes.result.corruptors) or (
        holds_classes(clean, declared, None) and not are_counts
    ):
        classes = Classes.find(pd.concat([clean, new]), declared)
        codes = changes.line_up(classes.encode(new), classes.encode(clean))
        strips = Column.of_levels(str(clean.name), codes, classes.labels)
        return classes, codes, (strips, strips.values)
    response = Column.read(clean.name, clean)
    moved = changes.line_up(Column.read("", new).values, response.values)
    return None, None, (response, moved)


def _draw(
    ax: Axes,
    points: Points,
    ends: np.ndarray,
    changes: Changes,
    classes: Classes | None,
    codes: Any,
) -> None:
    """Draw each row where it ends up, or where it was if it lost a value."""
    starts, style = points.xy, dots(ax, len(ends))
    kept, lost = changes.kept[points.rows], np.isnan(ends).any(axis=1)
    ends = np.where(lost[:, None], starts, ends)
    moved = (ends != starts).any(axis=1)

    def mark(rows: np.ndarray, label: str, **look: Any) -> None:
        if rows.any():
            ax.scatter(*ends[rows].T, label=label, **style | look)

    if classes is None:
        mark(kept & ~lost & ~moved, "Unchanged", color=NEUTRAL)
        mark(moved, "Changed", color=DAMAGE)
    else:
        classes.draw(ax, ends[kept], codes[points.rows[kept]], style)
        if (flipped := changes.targets[points.rows, 0]).any():
            ring(ax, ends[flipped], len(ends), "Flipped")
    cross = {"marker": "x", "edgecolors": None, "linewidths": 1, "zorder": 3}
    mark(lost, "Lost a value", color=DAMAGE if classes is None else ink(), **cross)
    hollow = {"facecolors": "none", "edgecolors": [ink(0.35)], "linewidths": 0.7}
    mark(~kept, "Dropped", zorder=1, **hollow)
    if moved.any():
        ties = list(np.stack([starts[moved], ends[moved]], axis=1))
        label = "From the clean value"
        ax.add_collection(
            LineCollection(ties, colors=[ink(0.4)], lw=0.6, zorder=1, label=label)
        )
        ax.autoscale_view()

"""What a corruptor does to data: a scatter of moves, or a matrix of cells."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from sklearn_synth._frames import Table, holds_classes
from sklearn_synth.corruption._chains import apply_to_all, is_sampler
from sklearn_synth.plotting._columns import (
    Column,
    axis_labels,
    choose_columns,
    read_X,
    read_y,
    validate_plot,
)
from sklearn_synth.plotting._scatter import Palette, Points, dots
from sklearn_synth.plotting._style import (
    DAMAGE,
    NEUTRAL,
    PLAIN,
    add_legend,
    get_axes,
    in_words,
    ink,
    paper,
    set_title,
    shorten,
)

# A clean column, and its values after corruption.
Coordinate = tuple[Column, np.ndarray]
_MOST_ROWS = 300
_MOST_COLUMNS = 24


@validate_plot
def plot_corruption(
    corruptor: Any,
    X: Any,
    y: Any = None,
    *,
    kind: Literal["auto", "scatter", "cells"] = "auto",
    features: Any = None,
    classes: Any = None,
    legend: bool = True,
    ax: Any = None,
) -> Axes:
    """Draw what a corruptor changes, with the count in the title.

    In a scatter, flipped labels are circled, moved points are tied to where they were,
    a cross marks the true place of a row that lost a value, and dropped rows are
    hollow. The matrix of cells shows which rows of which columns changed. Appended
    columns are shown by their correlations.

    Parameters
    ----------
    corruptor : estimator or list of them
        A corruptor, any transformer or sampler, or a chain of them as a list or a
        pipeline. A clone is fitted and applied, whatever its ``apply_to``; seed it to
        see the same draw each time.
    X : array-like or data frame of shape (n_samples, n_features)
        The clean features.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs), default=None
        The clean target, which a corruptor of targets or rows needs. Classes
        colour the points, and a response goes up the side of a single feature.
    kind : {"auto", "scatter", "cells"}, default="auto"
        "auto" takes the matrix of cells for several targets, for changed categories,
        and where some cells of more than two columns changed; otherwise a scatter.
    features : one or two column names or positions, default=None
        The columns of a scatter; by default the first two numeric ones, beginning
        with those that changed or that chose the rows.
    classes : array-like, default=None
        All labels, in the order of their colours; see :func:`plot_dataset`.
    legend : bool, default=True
        Whether to add a legend or a colour bar.
    ax : matplotlib Axes, default=None
        Where to draw; by default in a new figure.

    Returns
    -------
    ax : matplotlib Axes
        The axes drawn on.

    Examples
    --------
    >>> from sklearn_synth import LabelFlipper, make_moons, plot_corruption
    >>> X, y = make_moons(600, noise=0.1, random_state=0)
    >>> plot_corruption(LabelFlipper(0.1, random_state=0), X, y).get_title()
    'Label flipper: 60 of 600 targets changed (10.0%)'
    """
    if features is not None and kind == "cells":
        raise ValueError("features chooses the axes of a scatter, not of 'cells'.")
    table = read_X(X)
    changes = _Changes(corruptor, table, y)
    picture = "scatter" if features is not None else kind
    picture = _choose_picture(changes) if picture == "auto" else picture
    if picture == "scatter":
        chosen = choose_columns(table, features, changes.involved_columns())
        chosen = sorted(chosen) if features is None else chosen
        ax = _draw_moves(changes, chosen, classes, ax)
    elif picture == "cells":
        ax = _draw_cells(changes, ax)
    else:
        ax = _draw_correlations(changes, ax, legend)
    if legend:
        add_legend(ax)
    set_title(ax, changes.describe(), fontsize="medium")
    return ax


class _Changes:
    """Data before and after corruption. The masks have a row for each clean row."""

    def __init__(self, corruptor: Any, before: Table, y: Any) -> None:
        self.result = apply_to_all(corruptor, before.source, y)
        self.corruptors = [step.corruptor for step in self.result.steps]
        if not self.corruptors:
            raise ValueError("corruptor is an empty chain, so nothing can be drawn.")
        self.name = ", ".join(in_words(type(step).__name__) for step in self.corruptors)
        self.before, self.after, self.y = before, read_X(self.result.X), y
        n_rows, n_columns = len(self.result.rows), before.shape[1]
        self.n_added = self.after.shape[1] - n_columns
        if self.n_added < 0:
            raise ValueError(
                f"{self.name} turned {n_columns} columns into {self.after.shape[1]}, "
                "so its cells cannot be matched with X's."
            )
        self.kept = self.line_up(np.ones(n_rows, dtype=bool), False)
        self.cells = self.line_up(self.result.X_mask[:, :n_columns], False)
        self.targets = self.line_up(self.result.y_mask.reshape(n_rows, -1), False)
        self.changed_columns = np.flatnonzero(self.cells.any(axis=0))

    def line_up(self, new: np.ndarray, dropped: Any) -> np.ndarray:
        """Move values of the new rows to their clean places; others get `dropped`."""
        values = np.empty((self.before.shape[0], *new.shape[1:]), new.dtype)
        values[...] = dropped
        values[self.result.rows] = new
        return values

    def involved_columns(self) -> list[int]:
        """Return the numeric columns that changed, then those that chose the rows."""
        drivers = [j for step in self.corruptors for j in getattr(step, "drivers_", [])]
        numeric = np.flatnonzero(self.before.kinds == "number")
        return [j for j in [*self.changed_columns, *drivers] if j in numeric]

    def describe(self) -> str:
        """Count each kind of change that the corruptor is made for."""
        eligible, counts = np.zeros(self.after.shape[1], dtype=bool), []
        eligible[self.changed_columns] = True
        samplers = [step for step in self.result.steps if is_sampler(step.corruptor)]
        for step in self.result.steps:
            if step not in samplers and np.shape(step.X) == np.shape(step.before.X):
                # A rate is a share of the columns that the corruptor acts on.
                eligible[getattr(step.corruptor, "columns_", ...)] = True
        if (eligible := eligible[: self.before.shape[1]]).any():
            cells = self.cells[self.kept][:, eligible]
            # A lone corruptor with a rate knows which cells it could have changed.
            own = self.result.count_changes() if len(self.corruptors) == 1 else None
            counts.append(_count(cells, "cells changed", own[1] if own else 0))
        if not all(step.picks_rows for step in samplers):
            counts.append(_count(self.targets[self.kept], "targets changed"))
        if any(step.picks_rows for step in samplers):
            counts.append(_count(self.kept, "rows kept"))
        if n_repeats := self.after.shape[0] - self.kept.sum():
            counts.append(f"{n_repeats:,} rows repeated")
        if self.n_added:
            counts.append(f"{self.n_added:,} column{'s' * (self.n_added > 1)} added")
        return (": " if len(counts) == 1 else "\n").join([self.name, *counts])


def _choose_picture(changes: _Changes) -> Any:
    table, changed = changes.before, changes.changed_columns
    if changes.targets.shape[1] > 1 and changes.targets.any():
        return "cells"
    if len(changed) == 0:
        rows_are_intact = changes.kept.all() and not changes.targets.any()
        return "correlations" if changes.n_added and rows_are_intact else "scatter"
    if (table.kinds[changed] != "number").any():
        return "cells"
    # Where every cell changed, as under noise, the matrix would be one red block.
    everywhere = changes.result.X_mask[:, changed].all()
    return "scatter" if table.shape[1] <= 2 or everywhere else "cells"


def _count(mask: np.ndarray, what: str, total: int = 0) -> str:
    total = total or mask.size
    return f"{mask.sum():,} of {total:,} {what} ({mask.sum() / total:.1%})"


def _draw_moves(changes: _Changes, chosen: list[int], declared: Any, ax: Any) -> Axes:
    """Draw the chosen columns, or one and the target, before and after corruption."""
    coordinates = [_moved(changes, position) for position in chosen]
    classes = codes = None
    has_target = changes.targets.shape[1] == 1 or changes.targets.any()
    if changes.y is not None and has_target:
        classes, codes, target = _read_target(changes, declared)
        if len(chosen) == 1 or (classes is None and changes.targets.any()):
            coordinates[1:] = [target]
    elif len(chosen) == 1:
        rows = Column.of_rows(changes.before.shape[0])
        coordinates.insert(0, (rows, rows.values))
    (across, up), ends = zip(*coordinates, strict=True)
    points = Points.pick(across, up, codes)
    ax = get_axes(ax)
    _draw(ax, points, np.column_stack(ends)[points.rows], changes, classes, codes)
    points.frame(ax, to_scale=not changes.cells.any() and len(chosen) == 2)
    return ax


def _moved(changes: _Changes, position: int) -> Coordinate:
    column, changed = Column.of(changes.before, position), changes.cells[:, position]
    if not changed.any():
        return column, column.values
    after = Column.of(changes.after, position)
    if column.levels is not None or after.levels is not None:
        raise ValueError(
            f"A scatter needs numbers in {column.name!r}; use kind='cells'."
        )
    return column, changes.line_up(after.values, column.values)


def _read_target(
    changes: _Changes, declared: Any
) -> tuple[Palette | None, np.ndarray | None, Coordinate]:
    """Return the classes, each row's new one, and the target as a coordinate."""
    clean = read_y(changes.y, changes.before.shape[0])
    new = read_y(changes.result.y, changes.after.shape[0])
    # Whole numbers that were moved to new values are counts, not labels.
    are_counts = clean.dtype.kind in "iuf" and not new.isin(clean).all()
    is_declared = any(hasattr(step, "classes_") for step in changes.corruptors)
    could_be = declared is not None or holds_classes(clean, if_unsure=False)
    if is_declared or (could_be and not are_counts):
        classes = Palette.find(pd.concat([clean, new]), declared)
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
    changes: _Changes,
    classes: Palette | None,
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
        classes.draw(ax, ends[kept], codes[points.rows[kept]])
        if (flipped := changes.targets[points.rows, 0]).any():
            points.ring(ax, ends[flipped], "Flipped")
    cross = {"marker": "x", "edgecolors": None, "linewidths": 1, "zorder": 3}
    mark(lost, "Lost a value", color=DAMAGE if classes is None else ink(), **cross)
    hollow = {"facecolors": "none", "edgecolors": [ink(0.35)], "linewidths": 0.7}
    mark(~kept, "Dropped", zorder=1, **hollow)
    if moved.any():
        ties = list(np.stack([starts[moved], ends[moved]], axis=1))
        lines = LineCollection(ties, colors=[ink(0.4)], lw=0.6, zorder=1)
        ax.add_collection(lines).set_label("From the clean value")
        ax.autoscale_view()


def _draw_cells(changes: _Changes, ax: Any) -> Axes:
    """Mark the changed cells of the first rows, with each column's overall share."""
    mask, names = _cells_and_targets(changes)
    columns = np.sort(np.argsort(~mask.any(axis=0), kind="stable")[:_MOST_COLUMNS])
    shown = np.where(changes.kept[:_MOST_ROWS], mask[:_MOST_ROWS, columns].T, 2)
    ax = get_axes(ax, (7.6, 2.2 + 0.2 * max(len(columns), 8)))
    shades: dict = {"Unchanged": ink(0.1), "Changed": DAMAGE, "Dropped": ink(0.45)}
    palette = ListedColormap([*shades.values()])
    ax.imshow(shown, palette, vmin=0, vmax=2, aspect="auto", interpolation="none")
    for value, (label, shade) in enumerate(shades.items()):
        if value in shown:
            ax.fill([], [], color=shade, linewidth=0, label=label)
    ax.hlines(np.arange(1, len(columns)) - 0.5, *ax.get_xlim(), colors=paper(), lw=2)
    ax.grid(False)
    shares = mask[:, columns].sum(axis=0) / changes.kept.sum()
    labels = [
        f"{shorten(names[j], 24)} ({share:.0%})"
        for j, share in zip(columns, shares, strict=True)
    ]
    ax.set_yticks(range(len(columns)), labels, **PLAIN)
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    ax.set_xlabel("Row" + _of(shown.shape[1], len(mask)))
    ax.set_ylabel("Column" + _of(len(columns), len(names)))
    return ax


def _cells_and_targets(changes: _Changes) -> tuple[np.ndarray, list[Any]]:
    """Return the mask and names of X's columns, of y's, or of both if both changed."""
    cells, names = changes.cells, axis_labels(changes.before)
    if not changes.targets.any():
        return cells, names
    targets = axis_labels(read_X(changes.y), "Target")
    if not cells.any():
        return changes.targets, targets
    return np.hstack([cells, changes.targets]), names + targets


def _draw_correlations(changes: _Changes, ax: Any, colorbar: bool) -> Axes:
    """Show how appended columns relate to the original ones."""
    table, n_original = changes.after, changes.before.shape[1]
    n_added = min(changes.n_added, _MOST_COLUMNS // 2)
    added = np.linspace(n_original, table.shape[1] - 1, n_added, dtype=int)
    positions = [*range(min(n_original, _MOST_COLUMNS - n_added)), *added]
    numeric = [j for j in positions if table.kinds[j] == "number"]
    values = {j: table.column(j).numbers()[:, 0] for j in numeric}
    names, last = axis_labels(table), changes.corruptors[-1]
    if table.names is None and hasattr(last, "get_feature_names_out"):
        names = last.get_feature_names_out()
    names = [shorten(names[j], 24) for j in values]

    ax = get_axes(ax, (6.2, 5))
    image = ax.imshow(pd.DataFrame(values).corr(), "RdBu_r", vmin=-1, vmax=1)
    ax.grid(False)
    border = sum(j < n_original for j in values) - 0.5
    ax.axhline(border, color="black", linewidth=1)  # the map is light in any theme
    ax.axvline(border, color="black", linewidth=1)
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(names)), names, **slanted, **PLAIN)
    ax.set_yticks(range(len(names)), names, **PLAIN)
    ax.set_ylabel("Column" + _of(len(names), table.shape[1]))
    if colorbar:
        ax.figure.colorbar(image, ax=ax, label="Correlation")
    return ax


def _of(n_shown: int, n_total: int) -> str:
    return "" if n_shown == n_total else f" ({n_shown:,} of {n_total:,} shown)"

"""Corruption that is too wide for a scatter, drawn as a matrix."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from sklearn_synth.plotting._changes import Changes
from sklearn_synth.plotting._columns import Features
from sklearn_synth.plotting._style import DAMAGE, PLAIN, get_axes, ink, paper, shorten

_MOST_ROWS = 300
_MOST_COLUMNS = 24
_ROWS_FOR_CORRELATION = 100_000


def draw_cells(changes: Changes, ax: Any) -> Axes:
    """Mark the changed cells of the first rows, with each column's overall share."""
    mask, names = _cells_and_targets(changes)
    columns = np.sort(np.argsort(~mask.any(axis=0), kind="stable")[:_MOST_COLUMNS])
    shown = np.where(changes.kept[:_MOST_ROWS], mask[:_MOST_ROWS, columns].T, 2)
    ax = get_axes(ax, (7.6, 2.2 + 0.2 * max(len(columns), 8)))
    shades: dict[str, Any] = {
        "Unchanged": ink(0.1),
        "Changed": DAMAGE,
        "Dropped": ink(0.45),
    }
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


def _cells_and_targets(changes: Changes) -> tuple[np.ndarray, list[Any]]:
    """Return the mask and names of X's columns, of y's, or of both if both changed."""
    cells, names = changes.cells[:, : changes.before.n_columns], changes.before.labels
    if not changes.targets.any():
        return cells, names
    targets = Features(changes.y, "Target").labels
    if not cells.any():
        return changes.targets, targets
    return np.hstack([cells, changes.targets]), names + targets


def draw_correlations(changes: Changes, ax: Any, colorbar: bool) -> Axes:
    """Show how appended columns relate to the original ones."""
    table, n_original = changes.after, changes.before.n_columns
    n_added = min(changes.n_added, _MOST_COLUMNS // 2)
    added = np.linspace(n_original, table.n_columns - 1, n_added, dtype=int)
    positions = [*range(min(n_original, _MOST_COLUMNS - n_added)), *added]
    step = 1 + table.n_rows // _ROWS_FOR_CORRELATION
    values = {
        j: table.column(j).values[::step] for j in positions if table.is_numeric(j)
    }
    names, last = table.labels, changes.result.corruptors[-1]
    if not table.is_frame and hasattr(last, "get_feature_names_out"):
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
    ax.set_ylabel("Column" + _of(len(names), table.n_columns))
    if colorbar:
        ax.figure.colorbar(image, ax=ax, label="Correlation")
    return ax


def _of(n_shown: int, n_total: int) -> str:
    return "" if n_shown == n_total else f" ({n_shown:,} of {n_total:,} shown)"

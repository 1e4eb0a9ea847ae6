"""Corruption that is too wide for a scatter, drawn as a matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from sklearn_synth.plotting._columns import Features, is_numeric
from sklearn_synth.plotting._style import DAMAGE, PLAIN, get_axes, ink, paper, shorten

_MOST_ROWS = 300
_MOST_COLUMNS = 24
_ROWS_FOR_CORRELATION = 100_000


def draw_cells(mask: np.ndarray, names: Sequence[Any], ax: Any) -> Axes:
    """Mark the changed cells of the first rows, with each column's overall share."""
    n_rows, n_columns = mask.shape
    hit = mask.any(axis=0)
    columns = np.sort(np.argsort(~hit, kind="stable")[:_MOST_COLUMNS])
    shown = mask[:_MOST_ROWS, columns].T
    ax = get_axes(ax, (7.6, 1.5 + 0.2 * max(len(columns), 6)))
    shades = ListedColormap([ink(0.1), DAMAGE])
    ax.imshow(shown, shades, vmin=0, vmax=1, aspect="auto", interpolation="none")
    ax.hlines(np.arange(1, len(columns)) - 0.5, *ax.get_xlim(), colors=paper(), lw=2)
    labels = [f"{shorten(names[j], 24)} ({mask[:, j].mean():.0%})" for j in columns]
    ax.set_yticks(range(len(columns)), labels, **PLAIN)
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    ax.set_xlabel("Row" + _of(shown.shape[1], n_rows) + "; changed cells are red")
    ax.set_ylabel("Column" + _of(len(columns), n_columns))
    return ax


def draw_correlations(
    table: Features, n_original: int, ax: Any, colorbar: bool
) -> Axes:
    """Show how appended columns relate to the original ones."""
    n_added = min(table.n_columns - n_original, _MOST_COLUMNS // 2)
    positions = [*range(min(n_original, _MOST_COLUMNS - n_added))]
    positions += np.linspace(
        n_original, table.n_columns - 1, n_added, dtype=int
    ).tolist()
    step = 1 + table.n_rows // _ROWS_FOR_CORRELATION
    series = {j: table.series(j).iloc[::step] for j in positions}
    values = {
        j: s.to_numpy(float, na_value=np.nan)
        for j, s in series.items()
        if is_numeric(s)
    }
    names = [shorten(table.names[j], 24) for j in values]

    ax = get_axes(ax, (6.2, 5))
    image = ax.imshow(pd.DataFrame(values).corr(), "RdBu_r", vmin=-1, vmax=1)
    border = sum(j < n_original for j in values) - 0.5
    ax.axhline(border, color="black", linewidth=1)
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

"""The drawing behind `Audit.plot`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sklearn_synth.plotting._style import (
    DAMAGE,
    NEUTRAL,
    PLAIN,
    add_grid,
    get_axes,
    in_words,
    ink,
    set_title,
    shorten,
)


def draw_audit(
    worst: pd.DataFrame, top: int, scoring: str, baseline: float, ax: Any
) -> Axes:
    """Draw a bar for each column's worst finding, and name its fault at the right."""
    worst, n_hidden = worst[:top], worst["crashes"][top:].map(bool).sum()
    ax = get_axes(ax, (7.6, 1.4 + 0.36 * len(worst)))
    places = np.arange(len(worst))
    ax.barh(places, worst["drop"].fillna(0), 0.62, color=NEUTRAL)
    ax.hlines(places, worst["low"], worst["high"], color=ink())
    drops = worst["drop"][worst["low"] > 0]
    if drops.max() > 100 * drops.min():  # one bar would hide all the others
        ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(drops.min())))
        ax.xaxis.get_major_locator().set_params(numticks=7)
    ax.axvline(0, color=ink(0.5), linewidth=0.8)
    names = [c if isinstance(c, str) else f"Column {c}" for c in worst["column"]]
    ax.set_yticks(places, [shorten(name, 30) for name in names], **PLAIN)
    ax.set_ylim(len(worst) - 0.4, -0.6)
    for place, finding in enumerate(worst.itertuples()):
        lines: list[tuple[str, Any]] = []
        if pd.isna(finding.error):
            cause = f"{finding.corruptor}, {finding.level}"
            lines.append((cause if finding.drop > 0 else "no drop", ink()))
        if finding.crashes:
            lines.append((f"crashes: {', '.join(finding.crashes)}", DAMAGE))
        for i, (text, color) in enumerate(lines):
            ax.text(
                1.02,
                place + 0.42 * (i - (len(lines) - 1) / 2),
                shorten(text, 40),
                color=color,
                fontsize="small",
                verticalalignment="center",
                transform=ax.get_yaxis_transform(),
                **PLAIN,
            )
    add_grid(ax)
    ax.set_xlabel(
        f"{in_words(scoring)}: drop from {baseline:.3g}, with 95% interval", **PLAIN
    )
    more = f" ({n_hidden} more columns have crashes)" if n_hidden else ""
    set_title(ax, f"The worst fault in each column{more}")
    return ax

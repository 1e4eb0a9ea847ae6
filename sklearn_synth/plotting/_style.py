"""The look that all plots share: colours, markers, axes, legends and plain text."""

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import color_sequences
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb

# Petroff's ten colours stay apart under the common kinds of colour blindness.
COLORS = color_sequences["petroff10"]
MARKERS = "os^DvPX<>p"
BLUE, ORANGE, RED, GREY = COLORS[:4]

TRUTH: dict[str, Any] = {"linestyle": "--", "linewidth": 1.5, "zorder": 4}
# Names come from users, and "$" in one must not start a formula.
PLAIN: dict[str, Any] = {"parse_math": False}

AXES = [Axes, "array-like", None]
_LONGEST_NAME = 60
_OURS = "sklearn_synth"
_UNLABELLED = ("_child", "_nolegend_")


def color(slot: int) -> Any:
    return COLORS[slot % len(COLORS)]


def marker(slot: int) -> str:
    """Return a marker such that no two of 100 slots look alike."""
    return MARKERS[sum(divmod(slot, len(COLORS))) % len(MARKERS)]


def tint(shade: Any, strength: float) -> np.ndarray:
    """Mix a colour with white."""
    return 1 - strength * (1 - np.array(to_rgb(shade)))


def shorten(name: Any, length: int = _LONGEST_NAME) -> str:
    """Return a name as text that leaves room for the plot."""
    text = str(name)
    return text if len(text) <= length else f"{text[: length - 1]}…"


def get_axes(ax: Any, size: tuple[float, float] = (6.8, 4.2)) -> Axes:
    """Return the one axes to draw on."""
    return get_panels(ax, 1, size)[0]


def get_panels(
    ax: Any, n_panels: int, size: tuple[float, float], **grid: Any
) -> np.ndarray:
    """Return a flat array of the user's axes, or of those of a new figure."""
    if ax is None:
        figure = plt.figure(figsize=size, layout="compressed")
        axes = figure.subplots(squeeze=False, **grid)
        figure.set_gid(_OURS)
        for spare in axes.flat[n_panels:]:
            spare.remove()
        return axes.ravel()[:n_panels]
    axes = np.ravel(ax)
    if len(axes) != n_panels or not all(isinstance(a, Axes) for a in axes):
        raise ValueError(
            f"ax must be {n_panels} matplotlib Axes, one for each panel; got "
            f"{len(axes)} of type {sorted({type(a).__name__ for a in axes})}."
        )
    return axes


def is_ours(ax: Axes) -> bool:
    """Tell whether a plot made this figure, and so may decide its layout."""
    return ax.figure.get_gid() == _OURS


def dots(ax: Axes, n_points: int) -> dict[str, Any]:
    """Return scatter settings that keep few points visible and many apart."""
    inches = math.sqrt(ax.bbox.width * ax.bbox.height) / ax.figure.dpi
    size = float(np.clip(140 * inches / math.sqrt(max(n_points, 1)), 6, 40))
    return {"s": size, "edgecolors": "white", "linewidths": size / 60, "zorder": 2}


def ring(ax: Axes, points: np.ndarray, n_points: int, label: str) -> None:
    """Circle some of a scatter's `n_points`."""
    size = dots(ax, n_points)["s"]
    x, y = points.T
    # Many rings would hide what they circle, so they get closer and finer.
    scale = np.interp(len(x), [40, 250], [2.8, 1.3])
    width = np.interp(len(x), [40, 250], [0.9, 0.3])
    ax.scatter(x, y, scale * size, fc="none", ec="k", lw=width, label=label, zorder=3)


def note(ax: Axes, text: str) -> None:
    """Say in a corner what the plot leaves out."""
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 2}
    place: dict[str, Any] = {
        "ha": "right",
        "va": "bottom",
        "transform": ax.transAxes,
        "zorder": 6,
    }
    ax.text(0.99, 0.015, text, fontsize="small", color="0.25", bbox=box, **place)


def _has_room_beside(ax: Axes) -> bool:
    """Tell whether the layout can fit a legend to the right, clear of any data."""
    cell = ax.get_subplotspec()
    is_managed = ax.figure.figure.get_layout_engine() is not None
    return is_ours(ax) or (is_managed and cell is not None and cell.is_last_col())


def add_legend(*axes: Axes, title: str | None = None) -> None:
    """Give the last axes a legend of what is labelled in any of them."""
    handles = {}
    for artist in (child for ax in axes for child in ax.get_children()):
        label = None if isinstance(artist, Axis) else artist.get_label()
        # matplotlib would also skip a user's name that starts with an underscore.
        if label and not str(label).startswith(_UNLABELLED):
            handles[str(label)] = artist
    if not handles:
        return
    options: dict[str, Any] = {"fontsize": "small", "framealpha": 0.9, "loc": "best"}
    if _has_room_beside(axes[-1]) or len(handles) > 6:
        options = {
            "loc": "center left",
            "bbox_to_anchor": (1.01, 0.5),
            "frameon": False,
        }
        options["ncols"] = math.ceil(len(handles) / 14)
    legend = axes[-1].legend(handles.values(), handles, title=title, **options)
    legend.set_zorder(7)
    for text in [*legend.get_texts(), legend.get_title()]:
        text.set(**PLAIN)
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set_sizes([45])
            handle.set_linewidth(0.8)

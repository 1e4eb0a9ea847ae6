"""The look that all plots share: colours, markers, axes, legends and text.

Models take their colours from the matplotlib theme and have hollow markers. Classes
have filled markers and a palette of their own, so that neither is read as the other.
A truth is dashed, in the colour of the text.
"""

import math
import re
import textwrap
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.legend import Legend
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike

NEUTRAL = "#8494a7"  # rows that have no class
DAMAGE = "#e0402a"
# Names come from users, and "$" in one must not start a formula.
PLAIN: dict[str, Any] = {"parse_math": False}

_MARKERS = "os^DvPX<>p"
_SIZE = 6.8, 4.2  # of one panel, in inches
_OURS = "sklearn_synth"
_UNLABELLED = ("_child", "_nolegend_")
_PHRASES = {
    "n_samples": "Number of rows",
    "n_features": "Number of columns",
    "n_informative": "Number of informative columns",
    "n_noise": "Number of noise columns",
    "n_redundant": "Number of redundant columns",
    "n_repeated": "Number of repeated columns",
}
_WORDS = {
    "n": "number of",
    "std": "standard deviation",
    "r2": "R²",
    "d2": "D²",
    "f1": "F1",
    "roc": "ROC",
    "auc": "AUC",
    "bayes": "Bayes",
    "brier": "Brier",
}


def ink(strength: float = 1.0) -> tuple[float, float, float, float]:
    """Return the theme's colour of text, faded if `strength` is below 1."""
    return to_rgba(plt.rcParams["text.color"], strength)


def paper() -> Any:
    """Return the theme's background."""
    return plt.rcParams["axes.facecolor"]


def marker(slot: int) -> str:
    """Return a marker that differs from the one ten slots before."""
    return _MARKERS[sum(divmod(slot, len(_MARKERS))) % len(_MARKERS)]


def model_style(slot: int) -> dict[str, Any]:
    """Return the arguments of ``Axes.plot`` for the model in a slot."""
    return {
        "color": to_rgba(f"C{slot}"),
        "marker": marker(slot),
        "markerfacecolor": paper(),
        "markeredgewidth": 1.5,
        "linewidth": 2,
    }


def truth_style() -> dict[str, Any]:
    """Return the arguments of ``Axes.plot`` for the best possible model."""
    return {"color": ink(), "linestyle": "--", "linewidth": 1.5, "zorder": 4}


def shorten(name: Any, length: int = 60) -> str:
    """Return a name as text that leaves room for the plot."""
    text = str(name)
    return text if len(text) <= length else f"{text[: length - 1]}…"


def in_words(name: str) -> str:
    """Spell out a name from code: "MCARMasker" as "MCAR masker", and so on."""
    if (parameter := name.rpartition("__")[2]) in _PHRASES:
        return _PHRASES[parameter]
    parts = re.split(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", name)
    words = [w if w.isupper() else _WORDS.get(w.lower(), w.lower()) for w in parts]
    text = " ".join(words).strip()
    return shorten(text[:1].upper() + text[1:])


def get_axes(ax: Any, size: ArrayLike = _SIZE) -> Axes:
    """Return the one axes to draw on."""
    return get_panels(ax, 1, size)[0]


def get_panels(ax: Any, n_panels: int, size: ArrayLike, **grid: Any) -> np.ndarray:
    """Return a flat array of the user's axes, or of those of a new figure."""
    if ax is None:
        # Large text needs a larger figure, but should still look large in it.
        growth = max(plt.rcParams["font.size"] / 10, 1) ** 0.6
        figure = plt.figure(figsize=np.multiply(size, growth), layout="compressed")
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


def get_grid(ax: Any, n_panels: int, height: float, ncols: int = 0, **grid: Any) -> Any:
    """Return panels of a `height` in inches that share their y-axis.

    Without `ncols` they fill a square.
    """
    ncols = ncols or math.ceil(math.sqrt(n_panels))
    nrows = math.ceil(n_panels / ncols)
    legend = 2.2 if n_panels == nrows * ncols else 0.6  # or it takes the empty cell
    size = (3.5 * ncols + legend, height * nrows + 0.5) if n_panels > 1 else _SIZE
    return get_panels(ax, n_panels, size, nrows=nrows, ncols=ncols, sharey=True, **grid)


def drop_inner_labels(axes: np.ndarray) -> None:
    """Keep only the labels at the left and the bottom of a new grid."""
    ncols = axes[0].get_gridspec().ncols
    for panel in axes[:-ncols]:
        panel.set_xlabel("")
    for panel in np.delete(axes, np.s_[::ncols]):
        panel.set_ylabel("")


def is_ours(ax: Axes) -> bool:
    """Tell whether a plot made this figure, and so may decide its layout."""
    return ax.figure.get_gid() == _OURS


def set_title(ax: Axes, text: str, **style: Any) -> None:
    """Set a title, broken into lines that are no wider than the axes."""
    title = ax.set_title(text, **PLAIN, **style)
    # The layout has yet to take room from the axes, for labels and a legend.
    n_widths = title.get_window_extent().width / (0.85 * ax.bbox.width)
    if n_widths > 1:
        width = max(int(max(map(len, text.splitlines())) / n_widths), 12)
        lines = text.replace(": ", ":\n").splitlines()
        title.set_text("\n".join(textwrap.fill(line, width) for line in lines))


def add_grid(ax: Axes) -> None:
    """Add a faint grid, unless the theme has its own."""
    if not plt.rcParams["axes.grid"]:
        ax.grid(color=ink(), alpha=0.1)
        ax.set_axisbelow(True)


def add_legend(*axes: Axes, title: str | None = None) -> None:
    """Put a legend of what is labelled in any of the axes beside the last of them."""
    handles = {}
    for artist in (child for ax in axes for child in ax.get_children()):
        label = None if isinstance(artist, Axis) else artist.get_label()
        # matplotlib would also skip a user's name that starts with an underscore.
        if label and not str(label).startswith(_UNLABELLED):
            handles[str(label)] = artist
    if not handles:
        return
    legend = axes[-1].legend(
        handles.values(),
        handles,
        title=title,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        frameon=False,
        ncols=math.ceil(len(handles) / 14),
    )
    for text in [*legend.get_texts(), legend.get_title()]:
        text.set(**PLAIN)
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set_sizes([45])
            handle.set_linewidth(0.8)
    if axes[-1].figure.figure.get_layout_engine() is None:
        _make_room(axes[-1], legend)
    elif is_ours(axes[-1]) and _is_before_empty_cell(axes[-1]):
        legend.set_in_layout(False)


def _is_before_empty_cell(ax: Axes) -> bool:
    cell = ax.get_subplotspec()
    return cell is not None and not cell.is_last_col() and ax is ax.figure.axes[-1]


def _make_room(ax: Axes, legend: Legend) -> None:
    """Shrink axes that no layout engine manages, as a colour bar does."""
    box, needed = ax.get_position(original=True), legend.get_window_extent().padded(5)
    across, up = needed.width / ax.bbox.width, needed.height / ax.bbox.height
    if across < 0.35:
        ax.set_position(box.shrunk(1 - across, 1))
    else:  # Narrow axes get their legend below the labels.
        depth = (ax.xaxis.get_tightbbox() or ax.bbox).y0 - ax.bbox.y0
        below = ScaledTranslation(0, depth / ax.figure.dpi, ax.figure.dpi_scale_trans)
        legend.set_loc("upper center")
        legend.set_bbox_to_anchor((0.5, 0), ax.transAxes + below)
        ax.set_position(box.shrunk(1, max(1 - up, 0.3)).anchored("N", box))
    ax.set_in_layout(True)  # set_position turns it off, and tight_layout needs it

"""The picture of a robustness or difficulty curve."""

from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from sklearn_synth.plotting._style import (
    PLAIN,
    add_grid,
    add_legend,
    get_axes,
    in_words,
    model_style,
    set_title,
    shorten,
    truth_style,
)

_MOST_TICKS = 8
_SPELLINGS = {"r2": "R²", "d2": "D²", "f1": "F1", "roc": "ROC", "auc": "AUC"}


def draw_curve(curve: Any, side: str, ax: Any, legend: bool) -> Axes:
    """Draw a `Curve`'s scores on the given side, "test" or "train"."""
    ax = get_axes(ax, (7.2, 4.2))
    summary = curve.summary()
    levels = curve.scores["level"].drop_duplicates()
    positions = _place_levels(ax, levels)
    order = np.argsort(positions)
    is_loss = curve.score_name.startswith("neg_")
    names, slots = curve.scores["model"].unique(), count()
    shifts = min(0.1, 0.6 / len(names)) * (np.arange(len(names)) - (len(names) - 1) / 2)
    for name, shift in zip(names, shifts, strict=True):
        rows = summary.loc[name].reindex(levels).iloc[order]
        mean, std = rows[f"{side}_mean"] * (-1 if is_loss else 1), rows[f"{side}_std"]
        style = _line_style(None if name in curve.truths else next(slots))
        style["label"], x = shorten(name), positions[order]
        if _are_numbers(levels):
            ax.plot(x, mean, **style)
            alpha = 0.08 if name in curve.truths else 0.15
            ax.fill_between(x, mean - std, mean + std, fc=style["color"], alpha=alpha)
        else:
            # Nothing lies between two named levels, so no line joins them.
            ax.plot(x + shift, mean, **style | {"linestyle": "none", "markersize": 7})
            ax.vlines(x + shift, mean - std, mean + std, color=style["color"])

    set_title(ax, shorten(curve.description))
    ax.set_xlabel(in_words(curve.param_name), **PLAIN)
    ax.set_ylabel(_score_label(curve.score_name, side), **PLAIN)
    add_grid(ax)
    if legend:
        add_legend(ax, title="Mean ± 1 std. dev.")
    return ax


def _line_style(slot: int | None) -> dict[str, Any]:
    """Return the look of the model in a slot, or of a truth, which has none."""
    if slot is None:
        return truth_style() | {"marker": "."}
    return model_style(slot)


def _are_numbers(levels: pd.Series) -> bool:
    return levels.dtype.kind in "iuf" and bool(np.isfinite(levels).all())


def _place_levels(ax: Axes, levels: pd.Series) -> np.ndarray:
    """Set up the horizontal axis, and return where each level lies on it."""
    if not _are_numbers(levels):
        names = [shorten(level, 24) for level in levels]
        slanted: dict[str, Any] = {"rotation": 30, "ha": "right"}
        crowded = max(map(len, names)) * len(names) > 55
        ax.set_xticks(range(len(names)), names, **(slanted if crowded else {}), **PLAIN)
        return np.arange(len(names))
    positions = levels.to_numpy(float)
    spots = np.sort(positions)
    if (
        len(spots) > 2
        and spots[0] > 0
        and _unevenness(np.log(spots)) * 2 < _unevenness(spots)
    ):
        ax.set_xscale("log")
        ax.xaxis.set_minor_locator(NullLocator())
        spots = np.log(spots)
    if len(spots) <= _MOST_TICKS and np.all(np.diff(spots) > np.ptp(spots) / 12):
        ax.set_xticks(
            positions, [f"{v:,.0f}" if v >= 1e3 else f"{v:.3g}" for v in positions]
        )
    return positions


def _unevenness(ascending: np.ndarray) -> float:
    steps = np.diff(ascending)
    return steps.max() / steps.min()


def _score_label(score_name: str, side: str) -> str:
    words = score_name.removeprefix("neg_").split("_")
    name = " ".join(_SPELLINGS.get(word, word) for word in words)
    label = f"{'Test' if side == 'test' else 'Training'} {name}"
    return f"{label}\n(lower is better)" if score_name.startswith("neg_") else label

"""A time series and the parts it is made of."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sklearn_synth.plotting._columns import Column, Features
from sklearn_synth.plotting._overlays import draw_true_mean
from sklearn_synth.plotting._style import NEUTRAL, add_legend, get_axes, get_panels, ink

_MOST_STRETCHES = 1500


def is_series(time: Column, truth: Any) -> bool:
    """Tell whether a lone feature counts time: dates in order, or steps of one."""
    if truth is not None:
        return truth.is_series_
    steps = np.diff(time.values)
    return len(steps) > 0 and bool(np.all(steps > 0 if time.is_date else steps == 1))


def draw_series(
    features: Features, time: Column, y: Column, truth: Any, ax: Any, legend: bool
) -> Any:
    """Draw the series and, if there are axes for them, its components below it."""
    components = getattr(truth, "components_", None)
    if components is None or isinstance(ax, Axes):
        components, axes = {}, np.array([get_axes(ax, (8, 3.4))])
    else:
        heights = [3] + [1] * components.shape[1]
        grid = {"nrows": len(heights), "sharex": True, "height_ratios": heights}
        axes = get_panels(ax, len(heights), (8.6, 5.6), **grid)

    order = np.argsort(time.values, kind="stable")
    order = order[np.isfinite(time.values[order])]
    rows = order[_extremes(y.values[order])]
    x = time.values[rows]
    axes[0].plot(x, y.values[rows], color=NEUTRAL, linewidth=1.3, label="Observed")
    y.label(axes[0].yaxis)
    if truth is not None:
        draw_true_mean(axes[0], truth, features.like(x[:, None]), x)
        axes[0].lines[-1].set(linewidth=0.9)
        if legend:
            add_legend(axes[0])
    for panel, name in zip(axes[1:], components, strict=True):
        part = components[name].loc[x[0] : x[-1]]
        panel.plot(
            part.iloc[_extremes(part.to_numpy())], color=ink(0.75), linewidth=1.1
        )
        panel.set_ylabel(name.capitalize())
    if not features.is_frame and time.is_numeric:
        time = Column("Time", time.values)
    time.label(axes[-1].xaxis)
    for panel in axes:
        panel.margins(x=0)
    axes[0].figure.align_ylabels(axes)
    return axes if len(axes) > 1 else axes[0]


def _extremes(values: np.ndarray) -> np.ndarray:
    """Return the positions that decide a line's look: each stretch's low and high."""
    length = len(values) // _MOST_STRETCHES
    if length < 3:
        return np.arange(len(values))
    starts = np.arange(0, len(values), length)
    padding = (0, -len(values) % length)
    stretches = np.pad(values, padding, constant_values=np.nan).reshape(-1, length)
    lows = np.nan_to_num(stretches, nan=np.inf).argmin(axis=1)
    highs = np.nan_to_num(stretches, nan=-np.inf).argmax(axis=1)
    return np.unique([0, *(starts + lows), *(starts + highs), len(values) - 1])

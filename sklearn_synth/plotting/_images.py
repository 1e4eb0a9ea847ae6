"""A sheet of example images."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sklearn_synth.plotting._scatter import Palette
from sklearn_synth.plotting._style import NEUTRAL, PLAIN, get_axes

_PER_ROW = 8
_MOST_ROWS = 20
_ROWS_WITHOUT_LABELS = 4


def draw_images(X: Any, y: Any, declared: Any, truth: Any, ax: Axes | None) -> Axes:
    """Draw the first images of each class in a row, framed in the class's colour."""
    images = np.asarray(X)
    if images.ndim < 3:
        images = images.reshape(len(X), truth.size, truth.size)
    images = _channels_last(images)
    left_out = ""
    if y is None:
        first = np.arange(min(len(images), _PER_ROW * _ROWS_WITHOUT_LABELS))
        lines = np.split(first, first[_PER_ROW::_PER_ROW])
        names, edges = [], [NEUTRAL] * len(lines)
    else:
        classes = Palette.find(y, declared, truth)
        codes = classes.encode(y)
        present = np.unique(codes[codes >= 0])
        shown = present[:_MOST_ROWS]
        lines = [np.flatnonzero(codes == code)[:_PER_ROW] for code in shown]
        names = [_class_names(classes, truth)[code] for code in shown]
        edges = list(classes.colors[shown])
        if len(present) > len(shown):
            left_out = f", from {len(shown)} of {len(present)} classes"

    n_across = max(map(len, lines))
    side = min(0.8, 5.6 / len(lines))
    ax = get_axes(ax, (side * n_across + 1.3, side * len(lines) + 0.6))
    _draw_sheet(ax, images, lines, edges)
    ax.set(xlim=(-0.52, n_across - 0.48), ylim=(len(lines) - 0.48, -0.52), xticks=[])
    ax.set_yticks(range(len(names)), names, **PLAIN)
    ax.set_xlabel(f"{sum(map(len, lines))} of {len(images):,} images{left_out}")
    ax.tick_params(length=0)
    ax.grid(False)
    ax.spines[:].set_visible(False)
    return ax


def _draw_sheet(ax: Axes, images: np.ndarray, lines: list, edges: list) -> None:
    shown = images[np.concatenate(lines)].astype(float)
    finite = shown[np.isfinite(shown)]
    # One scale for all, which is [0, 1] for images that stay within it.
    low, high = finite.min(initial=0), finite.max(initial=1)
    tiles = iter((shown - low) / (high - low))
    half = 0.45
    for row, (line, edge) in enumerate(zip(lines, edges, strict=True)):
        for place in range(len(line)):
            tile = next(tiles)
            extent = (place - half, place + half, row + half, row - half)
            ax.imshow(tile, "gray", vmin=0, vmax=1, extent=extent, interpolation="none")
            ax.bar(place, 2 * half, 2 * half, row - half, fc="none", ec=edge, lw=2)
    ax.set_aspect(images.shape[1] / images.shape[2])


def _class_names(classes: Palette, truth: object) -> list[str]:
    if not hasattr(truth, "geometry_"):
        return classes.names
    shapes = dict(enumerate(truth.geometry_["shape"].cat.categories))
    return [
        shapes.get(*pair) for pair in zip(classes.labels, classes.names, strict=True)
    ]


def _channels_last(X: np.ndarray) -> np.ndarray:
    if X.ndim == 3 and X.size:
        return X[..., None]
    if X.ndim == 4 and X.size:
        if X.shape[3] in (1, 3, 4) and X.shape[3] <= X.shape[1]:
            return X
        if X.shape[1] in (1, 3, 4):
            return np.moveaxis(X, 1, 3)
    raise ValueError(
        "Images must have shape (n, height, width), with or without an axis of 1, 3 "
        f"or 4 channels after n or at the end; got shape {X.shape}."
    )

"""Datasets: classes, responses, drifts, series and images."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sklearn_synth._frames import (
    Table,
    holds_classes,
    read_table,
    take_rows,
    time_order,
)
from sklearn_synth.plotting._columns import (
    Column,
    View,
    axis_labels,
    choose_columns,
    draw_true_mean,
    read_X,
    read_y,
    used_columns,
    validate_plot,
)
from sklearn_synth.plotting._scatter import Palette, Points, dots
from sklearn_synth.plotting._style import (
    NEUTRAL,
    PLAIN,
    add_legend,
    drop_inner_labels,
    get_axes,
    get_grid,
    get_panels,
    ink,
    set_title,
)

_MOST_PERIODS = 9
_MOST_TICKS = 500
_MOST_STRETCHES = 1500
_PER_ROW = 8
_MOST_ROWS = 20
_ROWS_WITHOUT_LABELS = 4


@validate_plot
def plot_dataset(
    X: Any,
    y: Any = None,
    truth: Any = None,
    *,
    features: Any = None,
    classes: Any = None,
    legend: bool = True,
    ax: Any = None,
) -> Any:
    """Draw a dataset in the way that suits it.

    ============================ ====================================================
    data                         picture, and what `truth` adds
    ============================ ====================================================
    classes                      a scatter; the Bayes boundary, if its features show
    a response to one feature    a scatter; the true mean, and the range of 95%
    a response to more features  a scatter coloured by y; or y against its true mean
    a time series                a line; the true mean, and a panel per component
    a drift                      with `truth`, a panel for each concept's period
    images                       a row of examples per class; the shapes' names
    ============================ ====================================================

    A scatter shows at most about 5,000 rows, a fixed sample with every class in it,
    and says how many it leaves out. A row of a class that lacks one of the two
    features is a tick on the axis of the other. Without a `truth`, a lone column is
    drawn as time if a study would take it for a :ref:`plain series <study_folds>`.

    Parameters
    ----------
    X : array-like or data frame of shape (n_samples, n_features), or images
        Images have shape (n_samples, height, width), perhaps with channels first or
        last. Flat images need their `truth`.
    y : array-like of shape (n_samples,), default=None
        The target. Without `truth` or `classes`, it is taken for classes if it is not
        numeric, or holds at most 20 distinct whole numbers.
    truth : truth, default=None
        What the generator returned with ``return_truth=True``, or for damaged rows
        its ``after(...)``.
    features : one or two column names or positions, default=None
        The columns to draw; by default the first two, numeric ones first. With a
        `truth`, those that it depends on come before the others.
    classes : array-like, default=None
        All labels, in the order of their colours. Without it the labels 0 to 9 always
        have the same colours, and others go by the categories of y or in sorted
        order; so give it to match figures that lack some text labels.
    legend : bool, default=True
        Whether to add a legend or a colour bar.
    ax : matplotlib Axes or array of them, default=None
        Where to draw; by default in a new figure. A series with its truth takes five
        axes, or one to leave out the components. A drift takes one for each concept,
        or any other number, for equal periods.

    Returns
    -------
    ax : matplotlib Axes or ndarray of them
        The axes drawn on: several only for a series with its components, or a drift.

    Examples
    --------
    >>> from sklearn_synth import make_spirals, plot_dataset
    >>> X, y, truth = make_spirals(random_state=0, return_truth=True)
    >>> ax = plot_dataset(X, y, truth)
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['Class 0', 'Class 1', 'Class 2', 'Bayes boundary']
    """
    if np.ndim(X) > 2 or hasattr(truth, "geometry_"):
        if features is not None:
            raise ValueError("features chooses columns of a table, and X holds images.")
        return _draw_images(X, y, classes, truth, ax)

    table = read_X(X)
    if truth is not None and truth.n_features_in_ != table.shape[1]:
        raise ValueError(
            f"X has {table.shape[1]} columns, and truth has {truth.n_features_in_}. "
            "Pass all of X, and choose the columns to draw with features."
        )
    if y is None:
        if truth is not None:
            raise ValueError("truth is drawn over labelled rows: pass y too.")
        return _draw_unlabelled(View(table, choose_columns(table, features)), ax)

    target = read_y(y, table.shape[0])
    declared = None if truth is None else hasattr(truth, "classes_")
    palette = None
    if classes is not None or holds_classes(target, declared, if_unsure=False):
        palette = Palette.find(target, classes, truth)
    elif table.shape[1] == 1 and _is_time(table, truth):
        return _draw_series(table, Column.read(target.name, target), truth, ax, legend)

    is_drift = getattr(truth, "is_series_", False)
    used = [] if truth is None else used_columns(truth, is_drift)
    chosen = choose_columns(table, features, used, first=int(is_drift))

    def draw(view: View, y: pd.Series, ax: Any) -> Axes:
        if palette is not None:
            return _draw_classes(view, y, palette, truth, ax)
        if len(chosen) == 2 and (truth is None or features is not None):
            return _draw_shaded(view, Column.read(y.name, y), ax, legend)
        return _draw_response(view, Column.read(y.name, y), truth, ax)

    if is_drift:
        axes = _draw_drift(table, chosen, target, truth, draw, ax)
    else:
        axes = np.array([draw(View(table, chosen), target, ax)])
    if legend:
        add_legend(*axes)
    return axes if len(axes) > 1 else axes[0]


def _is_time(table: Table, truth: Any) -> bool:
    """Tell whether a lone column is time. Its index, which is not drawn, has no say."""
    alone = table.series(0).to_frame(axis_labels(table)[0])
    return table.kinds[0] != "category" and time_order(alone, truth=truth) is not None


def _draw_unlabelled(view: View, ax: Any) -> Axes:
    across, up = [Column.of_rows(view.table.shape[0]), *view.columns][-2:]
    points = Points.pick(across, up)
    ax = points.draw(ax)
    points.frame(ax, to_scale=len(view.positions) == 2)
    return ax


def _draw_drift(
    table: Table, chosen: list[int], y: pd.Series, truth: Any, draw: Callable, ax: Any
) -> np.ndarray:
    """Draw a panel for each period, with the truth at its middle."""
    time = Column.of(table, 0).values
    periods = _periods(time, truth, None if ax is None else np.size(ax))
    axes = get_grid(ax, len(periods), height=2.7, sharex=True)
    for panel, rows in zip(axes, periods, strict=True):
        part = read_table(take_rows(table.source, rows))
        draw(View(part, chosen, np.median(time[rows])), y.iloc[rows], panel)
        set_title(panel, f"Time {time[rows[0]]:,.0f} to {time[rows[-1]]:,.0f}")
    if ax is None:
        drop_inner_labels(axes)
    return axes


def _periods(time: np.ndarray, truth: Any, n_wanted: int | None) -> list[np.ndarray]:
    """Split the rows at the change points, or else into equal periods."""
    order = np.argsort(time)
    changes = getattr(truth, "change_points_", np.quantile(time, [0.25, 0.5, 0.75]))
    cuts = np.searchsorted(time[order], changes)
    periods = [rows for rows in np.split(order, cuts) if len(rows)]
    n_periods = n_wanted or min(len(periods), _MOST_PERIODS)
    return periods if len(periods) == n_periods else np.array_split(order, n_periods)


def _draw_classes(
    view: View, y: pd.Series, classes: Palette, truth: Any, ax: Any
) -> Axes:
    """Draw two features, or one with a strip for each class."""
    codes = classes.encode(y)
    strips = Column.of_levels(str(y.name), codes, classes.labels)
    points = Points.pick(view.columns[0], [*view.columns, strips][1], codes)
    ax = get_axes(ax)
    classes.draw(ax, points.xy, codes[points.rows])
    if len(view.positions) == 2:
        _draw_gaps(ax, points, classes, codes)
    if view.determines(truth):
        view.draw_truth(ax, truth, points.limits_on(ax))
    points.frame(ax, to_scale=True)
    return ax


def _draw_gaps(ax: Axes, points: Points, classes: Palette, codes: np.ndarray) -> None:
    """Put a tick on the edge for each row that has only one of its coordinates."""
    xy = np.column_stack([points.across.values, points.up.values])
    edges = {"|": ax.get_xaxis_transform(), "_": ax.get_yaxis_transform()}
    for known, (tick, edge) in enumerate(edges.items()):
        alone = np.isfinite(xy[:, known]) & np.isnan(xy[:, 1 - known]) & (codes >= 0)
        rows = np.flatnonzero(alone)[:: 1 + alone.sum() // _MOST_TICKS]
        if len(rows):
            x, y = np.nan_to_num(xy[rows], nan=0.02).T
            shades = classes.colors[codes[rows]]
            ax.scatter(x, y, c=shades, marker=tick, linewidths=1, transform=edge)
            ax.plot([], [], "|", color=NEUTRAL, label="One value missing")


def _draw_response(view: View, y: Column, truth: Any, ax: Any) -> Axes:
    """Draw a response against one feature, or else against its true mean."""
    first = View(view.table, view.positions[:1], view.time)
    has_curve, across = first.determines(truth), first.columns[0]
    if is_wide := len(view.positions) > 1 and not has_curve:
        rows = Points.pick(y, y).rows  # The mean is computed for drawn rows only.
        X = take_rows(view.table.source, rows)
        across = Column("True mean", 0 * y.values)
        across.values[rows] = truth.predict(X)
    points = Points.pick(across, y)
    ax = points.draw(ax)
    if is_wide:
        draw_true_mean(ax, truth, X)
    elif has_curve:
        first.draw_truth(ax, truth, points.limits_on(ax))
        ax.margins(x=0)
    points.frame(ax)
    return ax


def _draw_shaded(view: View, y: Column, ax: Any, colorbar: bool) -> Axes:
    """Draw two features, coloured by the response."""
    across, up = view.columns
    points = Points.pick(across, up, np.where(np.isfinite(y.values), 0, -1))
    ax = get_axes(ax)
    style = dots(ax, len(points.rows))
    shaded = ax.scatter(*points.xy.T, c=y.values[points.rows], **style)
    if colorbar:
        ax.figure.colorbar(shaded, ax=ax).set_label(y.name, **PLAIN)
    points.frame(ax, to_scale=True)
    return ax


def _draw_series(table: Table, y: Column, truth: Any, ax: Any, legend: bool) -> Any:
    """Draw the series and, if there are axes for them, its components below it."""
    time, components = Column.of(table, 0), getattr(truth, "components_", None)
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
        draw_true_mean(axes[0], truth, table.like(x[:, None]), x)
        axes[0].lines[-1].set(linewidth=0.9)
        if legend:
            add_legend(axes[0])
    for panel, name in zip(axes[1:], components, strict=True):
        part = components[name].loc[x[0] : x[-1]]
        panel.plot(part.iloc[_extremes(part.to_numpy())], color=ink(0.75), lw=1.1)
        panel.set_ylabel(name.capitalize())
    if table.names is None and time.is_numeric:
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


def _draw_images(X: Any, y: Any, declared: Any, truth: Any, ax: Axes | None) -> Axes:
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
        classes = Palette.find(y := read_y(y, len(X)), declared, truth)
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

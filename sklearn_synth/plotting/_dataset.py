"""A first look at any generated data."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sklearn_synth._sklearn import HasMethods, validate_params
from sklearn_synth.plotting._classes import Classes, holds_classes
from sklearn_synth.plotting._columns import FEATURES, Column, Features, read_target
from sklearn_synth.plotting._images import draw_images
from sklearn_synth.plotting._overlays import (
    along,
    draw_band,
    draw_bayes_boundary,
    draw_bayes_thresholds,
    draw_true_curve,
)
from sklearn_synth.plotting._points import Points, dots
from sklearn_synth.plotting._series import draw_series, is_series
from sklearn_synth.plotting._style import AXES, NEUTRAL, PLAIN, add_legend, get_axes


@validate_params(
    {
        "X": ["array-like", "sparse matrix"],
        "y": ["array-like", None],
        "truth": [HasMethods(["sample"]), None],
        "features": FEATURES,
        "classes": ["array-like", None],
        "legend": ["boolean"],
        "ax": AXES,
    },
    prefer_skip_nested_validation=True,
)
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
    classes                      a scatter; the Bayes boundary, if all features show
    a response to one feature    a scatter; the true mean and a band round it
    a response to more features  a scatter coloured by y; or y against its true mean
    a time series                a line; the true mean, and a panel per component
    images                       a row of examples per class; the shapes' names
    ============================ ====================================================

    A scatter shows at most about 5,000 rows, a fixed sample with every class in it,
    and says how many it leaves out.

    Parameters
    ----------
    X : array-like or data frame of shape (n_samples, n_features), or images
        Images have shape (n_samples, height, width), perhaps with channels first or
        last. Flat images need their `truth`.
    y : array-like of shape (n_samples,), default=None
        The target. Without `truth` or `classes`, it is taken for classes if it is not
        numeric, or holds at most 20 distinct whole numbers.
    truth : truth, default=None
        What the generator returned with ``return_truth=True``.
    features : one or two column names or positions, default=None
        The columns to draw; by default the first two, numeric ones first.
    classes : array-like, default=None
        All labels, in the order of their colours. Without it the labels 0 to 9 always
        have the same colours, and others go by the categories of y or in sorted
        order; so give it to match figures that lack some text labels.
    legend : bool, default=True
        Whether to add a legend or a colour bar.
        The legend goes beside the axes if the figure has a layout engine and they are
        in its last column, and otherwise inside them.
    ax : matplotlib Axes or array of them, default=None
        Where to draw; by default in a new figure. A series with its truth takes five
        axes, or one to leave out the components.

    Returns
    -------
    ax : matplotlib Axes or ndarray of them
        The axes drawn on: several only for a series with its components.

    Examples
    --------
    >>> from sklearn_synth import make_spirals, plot_dataset
    >>> X, y, truth = make_spirals(random_state=0, return_truth=True)
    >>> ax = plot_dataset(X, y, truth)
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['Class 0', 'Class 1', 'Class 2', 'Bayes boundary']
    """
    if (images := _as_images(X, truth)) is not None:
        if features is not None:
            raise ValueError("features chooses columns of a table, and X holds images.")
        labels = None if y is None else read_target(y, len(images))
        return draw_images(images, labels, classes, truth, ax)

    table = Features(X)
    if truth is not None and truth.n_features_in_ != table.n_columns:
        raise ValueError(
            f"X has {table.n_columns} columns, and truth has {truth.n_features_in_}. "
            "Pass all of X, and choose the columns to draw with features."
        )
    chosen = table.choose(features)
    columns = [table.column(position) for position in chosen]
    if y is None:
        ax = _draw_unlabelled(table, chosen, columns, truth, ax)
    elif holds_classes(target := read_target(y, table.n_rows), classes, truth):
        known = Classes.find(target, classes, truth)
        ax = _draw_classes(table, chosen, columns, target, known, truth, ax)
    else:
        response = Column.read(target.name, target)
        if table.n_columns == 1 and (
            hasattr(truth, "components_") or (truth is None and is_series(columns[0]))
        ):
            return draw_series(table, columns[0], response, truth, ax, legend)
        if len(columns) == 1:
            ax = _draw_response(table, columns[0], response, truth, ax)
        elif truth is not None and features is None:
            ax = _draw_against_mean(table, response, truth, ax)
        else:
            ax = _draw_shaded(columns, response, ax, legend)
    if legend:
        add_legend(ax)
    return ax


def _as_images(X: Any, truth: Any) -> np.ndarray | None:
    if len(X.shape if hasattr(X, "shape") else np.shape(X)) > 2:
        return np.asarray(X)
    if hasattr(truth, "geometry_"):
        return np.asarray(X).reshape(len(X), truth.size, truth.size)
    return None


def _draw_unlabelled(
    table: Features, chosen: list[int], columns: list[Column], truth: Any, ax: Any
) -> Axes:
    if truth is not None:
        raise ValueError("truth is drawn over labelled rows: pass y too.")
    if len(columns) == 1:
        columns = [Column("row", np.arange(table.n_rows, dtype=float)), *columns]
    points = Points.pick(columns[0], columns[1])
    ax = get_axes(ax)
    ax.scatter(*points.xy.T, color=NEUTRAL, **dots(ax, len(points.rows)))
    points.frame(ax, to_scale=len(chosen) == 2)
    return ax


def _draw_classes(
    table: Features,
    chosen: list[int],
    columns: list[Column],
    y: pd.Series,
    classes: Classes,
    truth: Any,
    ax: Any,
) -> Axes:
    codes = classes.encode(y)
    points = Points.of_classes(columns, str(y.name), classes, codes)
    ax = get_axes(ax)
    points.draw_classes(ax, classes, codes)
    shows_all = sorted(chosen) == list(range(table.n_columns))
    if truth is not None and shows_all and all(c.is_numeric for c in columns):
        if len(columns) == 1:
            draw_bayes_thresholds(ax, truth, table, points.view(ax))
        else:
            draw_bayes_boundary(ax, truth, table, points.view(ax), swap=chosen[0] == 1)
    points.frame(ax, to_scale=True)
    return ax


def _draw_response(table: Features, x: Column, y: Column, truth: Any, ax: Any) -> Axes:
    points = Points.pick(x, y)
    ax = get_axes(ax)
    ax.scatter(*points.xy.T, color=NEUTRAL, **dots(ax, len(points.rows)))
    if truth is not None and table.n_columns == 1:
        draw_true_curve(ax, truth, table, along(points.view(ax)))
        ax.margins(x=0)
    points.frame(ax)
    return ax


def _draw_against_mean(table: Features, y: Column, truth: Any, ax: Any) -> Axes:
    mean, std = truth.predict(table.source, return_std=True)
    points = Points.pick(Column(f"True mean of {y.name}", mean), y)
    ax = get_axes(ax)
    ax.scatter(*points.xy.T, color=NEUTRAL, **dots(ax, len(points.rows)))
    rows = points.rows[np.argsort(mean[points.rows])]
    draw_band(ax, mean[rows], mean[rows], std[rows])
    points.frame(ax)
    return ax


def _draw_shaded(columns: list[Column], y: Column, ax: Any, colorbar: bool) -> Axes:
    points = Points.pick(columns[0], columns[1], np.where(np.isfinite(y.values), 0, -1))
    ax = get_axes(ax)
    style = dots(ax, len(points.rows)) | {"c": y.values[points.rows], "cmap": "viridis"}
    shaded = ax.scatter(*points.xy.T, **style)
    if colorbar:
        ax.figure.colorbar(shaded, ax=ax).set_label(y.name, **PLAIN)
    points.frame(ax, to_scale=True)
    return ax

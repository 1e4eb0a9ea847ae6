"""What models have learned, beside the best that they could have."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from scipy.ndimage import gaussian_filter
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.utils.validation import check_is_fitted

from sklearn_synth._sklearn import HasMethods, validate_params
from sklearn_synth.plotting._classes import Classes
from sklearn_synth.plotting._columns import Column, Features, read_target
from sklearn_synth.plotting._overlays import (
    RESOLUTION,
    along,
    draw_bayes_boundary,
    draw_borders,
    draw_true_curve,
)
from sklearn_synth.plotting._points import Points, dots
from sklearn_synth.plotting._style import (
    AXES,
    NEUTRAL,
    add_legend,
    class_color,
    get_panels,
    in_words,
    set_title,
    shorten,
)
from sklearn_synth.plotting._svm import draw_margins, draw_tube, ring_support_vectors


@validate_params(
    {
        "models": [Mapping, HasMethods(["fit"])],
        "X": ["array-like", "sparse matrix"],
        "y": ["array-like"],
        "truth": [HasMethods(["predict"]), None],
        "classes": ["array-like", None],
        "support_vectors": ["boolean"],
        "legend": ["boolean"],
        "ax": AXES,
    },
    prefer_skip_nested_validation=False,
)
def plot_boundaries(
    models: Any,
    X: Any,
    y: Any,
    truth: Any = None,
    *,
    classes: Any = None,
    support_vectors: bool = True,
    legend: bool = True,
    ax: Any = None,
) -> Any:
    """Draw the decision regions of classifiers over their data, one panel each.

    Regressors of a single feature are drawn as curves. A support vector machine,
    alone or at the end of a pipeline or a search, also shows its margins (for two
    classes) or its tube.

    Parameters
    ----------
    models : estimator or dict of str to estimator
        A fitted model is drawn as it is. Of any other, a clone is fitted on X and y.
    X : array-like or data frame of shape (n_samples, 2), or (n_samples, 1)
        Two numeric features for classifiers, one for regressors.
    y : array-like of shape (n_samples,)
        The target.
    truth : truth, default=None
        The generator's truth, to draw the Bayes boundary or the true mean.
    classes : array-like, default=None
        All labels, in the order of their colours; see :func:`plot_dataset`.
    support_vectors : bool, default=True
        Whether to circle the rows of X that are support vectors.
    legend : bool, default=True
        Whether to add a legend, which serves all panels.
        The legend goes beside the axes if the figure has a layout engine and they are
        in its last column, and otherwise inside them.
    ax : matplotlib Axes or array of them, default=None
        One for each model; by default in a new figure.

    Returns
    -------
    ax : matplotlib Axes or ndarray of shape (n_models,)
        The axes drawn on: an array if `models` is a dict.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.svm import SVC
    >>> from sklearn_synth import make_moons, plot_boundaries
    >>> X, y, truth = make_moons(200, noise=0.2, random_state=0, return_truth=True)
    >>> models = {"linear": LogisticRegression(), "RBF": SVC(C=10)}
    >>> [ax.get_title() for ax in plot_boundaries(models, X, y, truth)]
    ['linear', 'RBF']
    """
    named = models if isinstance(models, Mapping) else {_class_name(models): models}
    table = Features(X)
    target = read_target(y, table.n_rows)
    columns = _check_problem(named, table)
    fitted = [_fitted(model, table.source, y) for model in named.values()]
    if len(columns) == 2:
        known = Classes.find(target, classes, truth, *fitted)
        codes = known.encode(target)
        points = Points.pick(columns[0], columns[1], codes)
    else:
        points = Points.pick(columns[0], Column.read(target.name, target))

    axes = _panels(ax, len(named), points.aspect if len(columns) == 2 else None)
    for panel, name, model in zip(axes, named, fitted, strict=True):
        if len(columns) == 2:
            points.draw_classes(panel, known, codes)
            _draw_regions(panel, model, table, points, known, truth)
        else:
            _draw_fit(panel, model, table, points, truth)
        if support_vectors:
            ring_support_vectors(panel, model, table, points)
        points.frame(panel, to_scale=len(columns) == 2)
        set_title(panel, shorten(name))
        if ax is None and panel.get_subplotspec().colspan.start > 0:
            panel.set_ylabel("")
    if legend:
        host = axes[_n_across(len(axes)) - 1 if ax is None else -1]
        add_legend(*axes, host)
    return axes if isinstance(models, Mapping) else axes[0]


def _class_name(model: Any) -> str:
    return (
        _class_name(model[-1])
        if hasattr(model, "steps")
        else in_words(type(model).__name__)
    )


def _check_problem(models: Mapping[str, Any], table: Features) -> list[Column]:
    if not models:
        raise ValueError("models is empty; give an estimator or a dict of named ones.")
    for name, model in models.items():
        needed = 2 if is_classifier(model) else 1 if is_regressor(model) else None
        if needed != table.n_columns:
            raise ValueError(
                f"Cannot draw model {name!r} on {table.n_columns} features: a "
                "classifier needs exactly two, and a regressor one."
            )
    columns = [table.column(position) for position in range(table.n_columns)]
    for column in columns:
        if not column.is_numeric:
            raise ValueError(f"Column {column.name!r} must be numeric to span a grid.")
    return columns


def _fitted(model: Any, X: Any, y: Any) -> Any:
    try:
        check_is_fitted(model)
    except NotFittedError:
        return clone(model).fit(X.copy() if hasattr(X, "copy") else X, y)
    return model


def _n_across(n_panels: int) -> int:
    return 2 if n_panels == 4 else min(n_panels, 3)


def _panels(ax: Any, n_panels: int, aspect: float | None) -> np.ndarray:
    ncols = _n_across(n_panels)
    nrows = math.ceil(n_panels / ncols)
    height = 3 * min(aspect or 0.9, 1) + 0.8
    size = (6.8, 4.2) if n_panels == 1 else (3.1 * ncols + 2.2, height * nrows)
    return get_panels(ax, n_panels, size, nrows=nrows, ncols=ncols, sharey=True)


def _draw_regions(
    ax: Axes, model: Any, table: Features, points: Points, classes: Classes, truth: Any
) -> None:
    view = points.view(ax)
    # From predict, since a tuned threshold moves the boundary away from the scores'.
    display = DecisionBoundaryDisplay.from_estimator(
        model,
        table.like(view),
        grid_resolution=RESOLUTION,
        eps=0,
        response_method="predict",
        plot_method="pcolormesh",
        xlabel="",
        ylabel="",
        ax=ax,
        zorder=0,
        rasterized=True,
    )
    slots = [classes.slots[code] for code in classes.encode(model.classes_)]
    shades = ListedColormap([(class_color(slot), 0.25) for slot in slots])
    display.surface_.set(cmap=shades, clim=(-0.5, len(slots) - 0.5))

    grid = np.array([display.xx0, display.xx1])
    # A slight blur takes the grid's steps out of the line.
    regions = gaussian_filter(np.eye(len(slots))[display.response], 1, axes=(0, 1))
    draw_borders(ax, grid, regions, colors="0.35", linewidths=0.9, zorder=1)
    ax.plot([], [], color="0.35", linewidth=0.9, label="Model boundary")
    if truth is not None:
        draw_bayes_boundary(ax, truth, table, view)
    draw_margins(ax, model, table, grid)
    ax.set(xlim=view[:, 0], ylim=view[:, 1])


def _draw_fit(
    ax: Axes, model: Any, table: Features, points: Points, truth: Any
) -> None:
    ax.scatter(*points.xy.T, color=NEUTRAL, **dots(ax, len(points.rows)))
    x = along(points.view(ax))
    fitted = np.ravel(model.predict(table.like(x[:, None].copy())))
    ax.plot(x, fitted, color="C0", linewidth=2, label="Model", zorder=4)
    if truth is not None:
        draw_true_curve(ax, truth, table, x)
    draw_tube(ax, model, x, fitted)
    ax.margins(x=0)

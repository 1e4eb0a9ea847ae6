"""What models have learned, beside the best that they could have."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from scipy.ndimage import gaussian_filter
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from sklearn_synth._sklearn import HasMethods, validate_params
from sklearn_synth.plotting._classes import Classes
from sklearn_synth.plotting._columns import Column, Features, View, read_target
from sklearn_synth.plotting._overlays import (
    along,
    draw_bayes_boundary,
    draw_borders,
    draw_true_mean,
    make_grid,
    on_grid,
)
from sklearn_synth.plotting._points import Points, dots
from sklearn_synth.plotting._rows import draw_plain
from sklearn_synth.plotting._style import (
    AXES,
    add_legend,
    get_panels,
    in_words,
    set_title,
    shorten,
)
from sklearn_synth.plotting._svm import draw_support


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
    alone or at the end of a pipeline or a search, also shows its support vectors, and
    its margins (for two classes) or its tube.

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
        Whether to circle the rows of X that are support vectors, and to draw the
        margins or the tube.
    legend : bool, default=True
        Whether to add a legend, which serves all panels.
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
    view = _check_problem(named, table)
    fitted = [_fitted(model, table.source, y) for model in named.values()]
    if is_plane := table.n_columns == 2:
        known = Classes.find(target, classes, truth, *fitted)
        codes = known.encode(target)
        points = Points.pick(view.columns[0], view.columns[1], codes)
    else:
        points = Points.pick(view.columns[0], Column.read(target.name, target))

    axes = _panels(ax, len(named), points.aspect if is_plane else None)
    for panel, name, model in zip(axes, named, fitted, strict=True):
        limits = points.limits_on(panel)
        if is_plane:
            style = dots(panel, len(points.rows))
            known.draw(panel, points.xy, codes[points.rows], style)
            _draw_regions(panel, model, view, limits, known, truth)
        else:
            _draw_fit(draw_plain(points, panel), model, view, along(limits), truth)
        if support_vectors:
            draw_support(panel, model, view, points, limits)
        points.frame(panel, to_scale=is_plane)
        set_title(panel, shorten(name))
    if ax is None:
        _drop_inner_labels(axes)
    if legend:
        add_legend(*axes)
    return axes if isinstance(models, Mapping) else axes[0]


def _class_name(model: Any) -> str:
    return (
        _class_name(model[-1])
        if hasattr(model, "steps")
        else in_words(type(model).__name__)
    )


def _check_problem(models: Mapping[str, Any], table: Features) -> View:
    if not models:
        raise ValueError("models is empty; give an estimator or a dict of named ones.")
    for name, model in models.items():
        needed = 2 if is_classifier(model) else 1 if is_regressor(model) else None
        if needed != table.n_columns:
            raise ValueError(
                f"Cannot draw model {name!r} on {table.n_columns} features: a "
                "classifier needs exactly two, and a regressor one."
            )
    view = View(table, list(range(table.n_columns)))
    for column in view.columns:
        if not column.is_numeric:
            raise ValueError(f"Column {column.name!r} must be numeric to span a grid.")
    return view


def _fitted(model: Any, X: Any, y: Any) -> Any:
    try:
        check_is_fitted(model)
    except NotFittedError:
        return clone(model).fit(X.copy() if hasattr(X, "copy") else X, y)
    return model


def _panels(ax: Any, n_panels: int, aspect: float | None) -> np.ndarray:
    ncols = min(n_panels, 2 if n_panels <= 4 else 3)
    nrows = math.ceil(n_panels / ncols)
    width = 3.6 * ncols + (0.6 if n_panels < nrows * ncols else 2.2)
    height = (3.5 * min(aspect or 0.8, 1) + 0.8) * nrows
    size = (6.8, 4.2) if n_panels == 1 else (width, height)
    return get_panels(ax, n_panels, size, nrows=nrows, ncols=ncols, sharey=True)


def _drop_inner_labels(axes: np.ndarray) -> None:
    n_across = axes[0].get_gridspec().ncols
    for panel in axes[:-n_across]:
        panel.set_xlabel("")
    for panel in np.delete(axes, np.s_[::n_across]):
        panel.set_ylabel("")


def _draw_regions(
    ax: Axes, model: Any, view: View, limits: np.ndarray, classes: Classes, truth: Any
) -> None:
    grid = make_grid(limits)
    # From predict, since a tuned threshold moves the boundary away from the scores'.
    winner = on_grid(lambda X: classes.encode(model.predict(X)), view, grid)[..., 0]
    shades = to_rgba_array(classes.colors, alpha=0.2)[winner]
    extent: Any = limits.T.ravel()
    ax.imshow(shades, origin="lower", extent=extent, aspect=ax.get_aspect(), zorder=0)
    # A slight blur takes the grid's steps out of the line.
    regions = gaussian_filter(np.eye(len(classes.labels))[winner], 1, axes=(0, 1))
    draw_borders(ax, grid, regions, colors="C0", linewidths=1.8, zorder=3)
    ax.plot([], [], color="C0", linewidth=1.8, label="Model boundary")
    if truth is not None:
        draw_bayes_boundary(ax, truth, view, limits)
    ax.set(xlim=limits[:, 0], ylim=limits[:, 1])


def _draw_fit(ax: Axes, model: Any, view: View, x: np.ndarray, truth: Any) -> None:
    fitted = np.ravel(model.predict(view.rows_at(x[:, None])))
    ax.plot(x, fitted, color="C0", linewidth=2.2, label="Model", zorder=4)
    if truth is not None:
        draw_true_mean(ax, truth, view.rows_at(x[:, None]), x)
    ax.margins(x=0)

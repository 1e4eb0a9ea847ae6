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
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC
from sklearn.utils.validation import check_is_fitted

from sklearn_synth._frames import Table, copy_of, take_rows
from sklearn_synth.plotting._columns import (
    Column,
    View,
    read_features,
    read_y,
    validate_plot,
)
from sklearn_synth.plotting._scatter import (
    Palette,
    Points,
    along,
    draw_bayes_boundary,
    draw_borders,
    draw_plain,
    draw_true_mean,
    make_grid,
    on_grid,
    ring,
)
from sklearn_synth.plotting._style import (
    add_legend,
    get_panels,
    in_words,
    set_title,
    shorten,
)

_EDGE: dict[str, Any] = {"color": "C0", "linestyle": ":", "linewidth": 1.5}


@validate_plot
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
    table = read_features(X)
    target = read_y(y, table.shape[0])
    view = _check_problem(named, table)
    fitted = [_fitted(model, table.source, y) for model in named.values()]
    if is_plane := table.shape[1] == 2:
        known = Palette.find(target, classes, truth, *fitted)
        codes = known.encode(target)
        points = Points.pick(view.columns[0], view.columns[1], codes)
    else:
        points = Points.pick(view.columns[0], Column.read(target.name, target))

    axes = _panels(ax, len(named), points.aspect if is_plane else None)
    for panel, name, model in zip(axes, named, fitted, strict=True):
        limits = points.limits_on(panel)
        if is_plane:
            known.draw(panel, points.xy, codes[points.rows])
            _draw_regions(panel, model, view, limits, known, truth)
        else:
            _draw_fit(draw_plain(points, panel), model, view, along(limits), truth)
        if support_vectors:
            _draw_support(panel, model, view, points, limits)
        points.frame(panel, to_scale=is_plane)
        set_title(panel, shorten(name))
    if ax is None:
        _drop_inner_labels(axes)
    if legend:
        add_legend(*axes)
    return axes if isinstance(models, Mapping) else axes[0]


def _class_name(model: Any) -> str:
    while hasattr(model, "steps"):
        model = model[-1]
    return in_words(type(model).__name__)


def _check_problem(models: Mapping[str, Any], table: Table) -> View:
    if not models:
        raise ValueError("models is empty; give an estimator or a dict of named ones.")
    for name, model in models.items():
        needed = 2 if is_classifier(model) else 1 if is_regressor(model) else None
        if needed != table.shape[1]:
            raise ValueError(
                f"Cannot draw model {name!r} on {table.shape[1]} features: a "
                "classifier needs exactly two, and a regressor one."
            )
    view = View(table, list(range(table.shape[1])))
    for column in view.columns:
        if not column.is_numeric:
            raise ValueError(f"Column {column.name!r} must be numeric to span a grid.")
    return view


def _fitted(model: Any, X: Any, y: Any) -> Any:
    try:
        check_is_fitted(model)
    except NotFittedError:
        return clone(model).fit(copy_of(X), y)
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
    ax: Axes, model: Any, view: View, limits: np.ndarray, classes: Palette, truth: Any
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
    fitted = np.ravel(model.predict(view.rows_at(x)))
    ax.plot(x, fitted, color="C0", linewidth=2.2, label="Model", zorder=4)
    if truth is not None:
        draw_true_mean(ax, truth, view.rows_at(x), x)
    ax.margins(x=0)


def _draw_support(
    ax: Axes, model: Any, view: View, points: Points, limits: np.ndarray
) -> None:
    """Draw the margins or the tube of a support vector machine, and its vectors."""
    heads, svm = _unwrap(model)
    if isinstance(svm, SVC | NuSVC | LinearSVC) and len(svm.classes_) == 2:
        grid = make_grid(limits)
        values = on_grid(model.decision_function, view, grid)[..., 0]
        ax.contour(*grid, values, [-1, 1], colors="C0", linestyles=":", linewidths=1.5)
        ax.plot([], [], label="Margin", **_EDGE)
    if isinstance(svm, SVR | LinearSVR) and svm.epsilon > 0:
        x = along(limits)
        fitted = model.predict(view.rows_at(x))
        for edge in (fitted - svm.epsilon, fitted + svm.epsilon):
            ax.plot(x, edge, label="Epsilon tube", zorder=3, **_EDGE)
    vectors = getattr(svm, "support_vectors_", None)
    if vectors is not None and 0 not in vectors.shape:
        _ring_vectors(ax, heads, vectors, view, points)


def _ring_vectors(
    ax: Axes, heads: list[Any], vectors: Any, view: View, points: Points
) -> None:
    """Circle the drawn rows that are support vectors.

    They are found by value, since ``support_`` numbers the rows that the model was
    fitted on, and those need not be the rows of the plot.
    """
    rows = take_rows(view.table.source, points.rows)
    for head in heads:
        rows = head.transform(rows)
    distances = pairwise_distances_argmin_min(rows, vectors, metric="manhattan")[1]
    spread = abs(vectors - vectors[[0] * vectors.shape[0]]).max()
    if (found := distances <= 1e-6 * spread).any():
        ring(ax, points.xy[found], len(points.rows), "Support vectors")


def _unwrap(model: Any) -> tuple[list[Any], Any]:
    """Return the transformers in pipelines and searches, and the model they feed."""
    if hasattr(model, "best_estimator_"):
        return _unwrap(model.best_estimator_)
    if not isinstance(model, Pipeline):
        return [], model
    heads, final = _unwrap(model[-1])
    steps = [step for _, step in model.steps[:-1] if hasattr(step, "transform")]
    return steps + heads, final

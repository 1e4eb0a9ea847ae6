"""What models have learned, beside the best that they could have."""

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
    draw_borders,
    read_X,
    read_y,
    validate_plot,
)
from sklearn_synth.plotting._scatter import Palette, Points
from sklearn_synth.plotting._style import (
    add_legend,
    drop_inner_labels,
    get_grid,
    in_words,
    set_title,
    shorten,
)

_EDGE: dict[str, Any] = {"color": "C0", "linestyle": ":"}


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
    named = models
    if not isinstance(models, Mapping):
        named = {in_words(type(_unwrap(models)[1]).__name__): models}
    table = read_X(X)
    target = read_y(y, table.shape[0])
    view = _check_problem(named, table)
    fitted = [_fitted(model, table.source, y) for model in named.values()]
    if is_plane := table.shape[1] == 2:
        known = Palette.find(target, classes, truth, *fitted)
        codes = known.encode(target)
        points = Points.pick(view.columns[0], view.columns[1], codes)
    else:
        points = Points.pick(view.columns[0], Column.read(target.name, target))

    aspect = (is_plane and points.aspect) or 0.8
    axes = get_grid(ax, len(named), height=3.5 * min(aspect, 1) + 0.5)
    for panel, name, model in zip(axes, named, fitted, strict=True):
        limits = points.limits_on(panel)
        if is_plane:
            known.draw(panel, points.xy, codes[points.rows])
            _draw_regions(panel, model, view, limits, known)
        else:
            _draw_fit(points.draw(panel), model, *view.along(limits))
        if truth is not None:
            view.draw_truth(panel, truth, limits)
        if support_vectors:
            _draw_support(panel, model, view, points, limits)
        points.frame(panel, to_scale=is_plane)
        set_title(panel, shorten(name))
    if ax is None:
        drop_inner_labels(axes)
    if legend:
        add_legend(*axes)
    return axes if isinstance(models, Mapping) else axes[0]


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


def _draw_regions(
    ax: Axes, model: Any, view: View, limits: np.ndarray, classes: Palette
) -> None:
    # From predict, since a tuned threshold moves the boundary away from the scores'.
    grid, codes = view.on_grid(lambda X: classes.encode(model.predict(X)), limits)
    shades = to_rgba_array(classes.colors, alpha=0.2)[codes[..., 0]]
    extent: Any = limits.T.ravel()
    ax.imshow(shades, origin="lower", extent=extent, aspect=ax.get_aspect(), zorder=0)
    # A slight blur takes the grid's steps out of the line.
    regions = gaussian_filter(1.0 * (codes == range(len(classes.labels))), (1, 1, 0))
    draw_borders(ax, grid, regions, colors="C0", linewidths=1.8, zorder=3)
    ax.plot([], [], color="C0", linewidth=1.8, label="Model boundary")
    ax.set(xlim=limits[:, 0], ylim=limits[:, 1])


def _draw_fit(ax: Axes, model: Any, x: np.ndarray, rows: Any) -> None:
    ax.plot(x, np.ravel(model.predict(rows)), "C0", lw=2.2, label="Model", zorder=4)
    ax.margins(x=0)


def _draw_support(
    ax: Axes, model: Any, view: View, points: Points, limits: np.ndarray
) -> None:
    """Draw the margins or the tube of a support vector machine, and its vectors."""
    heads, svm = _unwrap(model)
    if isinstance(svm, SVC | NuSVC | LinearSVC) and len(svm.classes_) == 2:
        grid, values = view.on_grid(model.decision_function, limits)
        ax.contour(*grid, values[..., 0], [-1, 1], colors="C0", linestyles=":")
        ax.plot([], [], label="Margin", **_EDGE)
    if isinstance(svm, SVR | LinearSVR) and svm.epsilon > 0:
        x, rows = view.along(limits)
        fitted = model.predict(rows)
        for edge in (fitted - svm.epsilon, fitted + svm.epsilon):
            ax.plot(x, edge, label="Epsilon tube", zorder=3, **_EDGE)
    vectors = getattr(svm, "support_vectors_", None)
    if vectors is not None and 0 not in vectors.shape:
        rows = take_rows(view.table.source, points.rows)
        if (found := _are_vectors(rows, heads, vectors)).any():
            points.ring(ax, points.xy[found], "Support vectors")


def _are_vectors(rows: Any, heads: list[Any], vectors: Any) -> np.ndarray:
    """Tell which rows are support vectors, once the `heads` have transformed them.

    They are found by value, since ``support_`` numbers the rows that the model was
    fitted on, and those need not be the rows of the plot.
    """
    for head in heads:
        rows = head.transform(rows)
    distances = pairwise_distances_argmin_min(rows, vectors, metric="manhattan")[1]
    return distances <= 1e-6 * abs(vectors - vectors[[0] * vectors.shape[0]]).max()


def _unwrap(model: Any) -> tuple[list[Any], Any]:
    """Return the transformers in pipelines and searches, and the model they feed."""
    if hasattr(model, "best_estimator_"):
        return _unwrap(model.best_estimator_)
    if not isinstance(model, Pipeline):
        return [], model
    heads, final = _unwrap(model[-1])
    steps = [step for _, step in model.steps[:-1] if hasattr(step, "transform")]
    return steps + heads, final

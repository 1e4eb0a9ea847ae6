"""A first look at any generated data."""

from typing import Any

import numpy as np

from sklearn_synth._sklearn import HasMethods, validate_params
from sklearn_synth.plotting._classes import Classes, holds_classes
from sklearn_synth.plotting._columns import (
    FEATURES,
    Column,
    Features,
    View,
    read_target,
)
from sklearn_synth.plotting._images import draw_images
from sklearn_synth.plotting._labelled import Labelled
from sklearn_synth.plotting._rows import draw_unlabelled
from sklearn_synth.plotting._series import draw_series, is_series
from sklearn_synth.plotting._style import AXES, add_legend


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
    classes                      a scatter; the Bayes boundary, if its features show
    a response to one feature    a scatter; the true mean, and the range of 95%
    a response to more features  a scatter coloured by y; or y against its true mean
    a time series                a line; the true mean, and a panel per component
    a drift                      with `truth`, a panel for each concept's period
    images                       a row of examples per class; the shapes' names
    ============================ ====================================================

    A scatter shows at most about 5,000 rows, a fixed sample with every class in it,
    and says how many it leaves out. A row of a class that lacks one of the two
    features is a tick on the axis of the other.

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
        `truth`, they are those of its columns that say most about the class.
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
    if y is None:
        if truth is not None:
            raise ValueError("truth is drawn over labelled rows: pass y too.")
        return draw_unlabelled(View(table, table.choose(features)), ax)

    target = read_target(y, table.n_rows)
    known = None
    if holds_classes(target, classes, truth):
        known = Classes.find(target, classes, truth)
    elif table.n_columns == 1 and is_series(time := table.column(0), truth):
        response = Column.read(target.name, target)
        return draw_series(table, time, response, truth, ax, legend)
    data = Labelled(table, target, known, truth, features, colorbar=legend)
    is_drift = getattr(truth, "is_series_", False)
    axes = data.draw_drift(ax) if is_drift else [data.draw(ax)]
    if legend:
        add_legend(*axes)
    return axes if len(axes) > 1 else axes[0]


def _as_images(X: Any, truth: Any) -> np.ndarray | None:
    if len(X.shape if hasattr(X, "shape") else np.shape(X)) > 2:
        return np.asarray(X)
    if hasattr(truth, "geometry_"):
        return np.asarray(X).reshape(len(X), truth.size, truth.size)
    return None

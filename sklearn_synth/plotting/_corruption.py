"""What a corruptor does to data."""

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from sklearn.base import clone

from sklearn_synth._sklearn import HasMethods, StrOptions, validate_params
from sklearn_synth.plotting._cells import draw_cells, draw_correlations
from sklearn_synth.plotting._classes import Classes
from sklearn_synth.plotting._columns import (
    FEATURES,
    Column,
    Features,
    is_numeric,
    read_target,
)
from sklearn_synth.plotting._moves import draw_changed_features, draw_moves
from sklearn_synth.plotting._points import Points, ring
from sklearn_synth.plotting._style import (
    AXES,
    PLAIN,
    add_legend,
    get_axes,
)


@validate_params(
    {
        "corruptor": [
            HasMethods(["get_params", "fit_resample"]),
            HasMethods(["get_params", "fit_transform"]),
        ],
        "X": ["array-like", "sparse matrix"],
        "y": ["array-like", None],
        "kind": [StrOptions({"auto", "scatter", "cells"})],
        "features": FEATURES,
        "classes": ["array-like", None],
        "legend": ["boolean"],
        "ax": AXES,
    },
    prefer_skip_nested_validation=False,
)
def plot_corruption(
    corruptor: Any,
    X: Any,
    y: Any = None,
    *,
    kind: Literal["auto", "scatter", "cells"] = "auto",
    features: Any = None,
    classes: Any = None,
    legend: bool = True,
    ax: Any = None,
) -> Axes:
    """Draw what a corruptor changes, with the count in the title.

    In a scatter, flipped labels are circled, moved points are tied to where they were,
    and a cross marks the true place of a row that lost a value. The matrix of cells
    shows which rows of which columns changed. Appended columns are shown by their
    correlations.

    Parameters
    ----------
    corruptor : estimator
        A corruptor of features or of the target. A clone is fitted and applied,
        whatever its ``apply_to``; seed it to see the same draw each time.
    X : array-like or data frame of shape (n_samples, n_features)
        The clean features.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs), default=None
        The clean target, which a target corruptor needs. With a corruptor of features,
        classes colour the points, and a response goes up the side of a single feature.
    kind : {"auto", "scatter", "cells"}, default="auto"
        "auto" takes a scatter for a single target, for one or two numeric features
        and when `features` is given, and the matrix of cells otherwise.
    features : one or two column names or positions, default=None
        The columns of a scatter; by default the first two, numeric ones first.
    classes : array-like, default=None
        All labels, in the order of their colours; see :func:`plot_dataset`.
    legend : bool, default=True
        Whether to add a legend or a colour bar.
        The legend goes beside the axes if the figure has a layout engine and they are
        in its last column, and otherwise inside them.
    ax : matplotlib Axes, default=None
        Where to draw; by default in a new figure.

    Returns
    -------
    ax : matplotlib Axes
        The axes drawn on.

    Examples
    --------
    >>> from sklearn_synth import LabelFlipper, make_moons, plot_corruption
    >>> X, y = make_moons(600, noise=0.1, random_state=0)
    >>> plot_corruption(LabelFlipper(0.1, random_state=0), X, y).get_title()
    'LabelFlipper: 60 of 600 targets changed (10.0%)'
    """
    table = Features(X)
    chosen = table.choose(features)
    if features is not None:
        if kind == "cells":
            raise ValueError("features chooses the axes of a scatter, not of 'cells'.")
        kind = "scatter"
    corruptor = clone(corruptor)
    if hasattr(corruptor, "fit_resample"):
        ax, what = _draw_target(corruptor, table, chosen, y, kind, classes, ax)
    else:
        if "apply_to" in corruptor.get_params():
            corruptor.set_params(apply_to="both")
        after = Features(corruptor.fit_transform(table.source, y))
        if hasattr(corruptor, "get_mask"):
            mask = np.asarray(corruptor.get_mask(table.source))
            # The rate is a share of the columns that the corruptor acts on.
            what = _count(mask[:, getattr(corruptor, "columns_", ...)], "cells")
            if kind == "scatter" or (kind == "auto" and _suits_scatter(table)):
                ax = draw_changed_features(table, after, mask, chosen, y, classes, ax)
            else:
                ax = draw_cells(mask, table.names, ax)
        else:
            ax, what = _draw_appended(corruptor, table, after, kind, ax, legend)
    ax.set_title(f"{type(corruptor).__name__}: {what}", fontsize="medium", **PLAIN)
    if legend:
        add_legend(ax)
    return ax


def _count(mask: np.ndarray, what: str) -> str:
    n_changed = np.count_nonzero(mask)
    return (
        f"{n_changed:,} of {mask.size:,} {what} changed ({n_changed / mask.size:.1%})"
    )


def _suits_scatter(table: Features) -> bool:
    positions = range(table.n_columns)
    return len(positions) <= 2 and all(is_numeric(table.series(j)) for j in positions)


def _draw_appended(
    corruptor: Any, before: Features, after: Features, kind: str, ax: Any, legend: bool
) -> tuple[Axes, str]:
    if kind != "auto" or not hasattr(corruptor, "get_feature_names_out"):
        raise ValueError(
            f"{type(corruptor).__name__} has no get_mask, so it has no changed cells "
            "to draw. Appended columns are drawn without kind and features."
        )
    after.names = list(corruptor.get_feature_names_out())
    ax = draw_correlations(after, before.n_columns, ax, legend)
    return ax, f"{after.n_columns - before.n_columns:,} columns added"


def _draw_target(
    corruptor: Any,
    table: Features,
    chosen: list[int],
    y: Any,
    kind: str,
    declared: Any,
    ax: Any,
) -> tuple[Axes, str]:
    if y is None:
        raise ValueError(f"{type(corruptor).__name__} corrupts the target: pass y.")
    corrupted = corruptor.fit_resample(table.source, y)[1]
    mask = np.reshape(corruptor.mask_, (table.n_rows, -1))
    what = _count(mask, "targets")
    if kind == "cells" or (kind == "auto" and mask.shape[1] > 1):
        names = getattr(y, "columns", [f"y{j}" for j in range(mask.shape[1])])
        return draw_cells(mask, list(names), ax), what

    before, after = (read_target(values, table.n_rows) for values in (y, corrupted))
    columns = [table.column(position) for position in chosen]
    if hasattr(corruptor, "classes_"):
        classes = Classes.find(before, declared)
        codes = classes.encode(after)
        points = Points.of_classes(columns, str(before.name), classes, codes)
        ax = get_axes(ax)
        points.draw_classes(ax, classes, codes)
        ring(ax, points.xy[mask[points.rows, 0]], len(points.rows), "Flipped")
        points.frame(ax, to_scale=True)
    else:
        points = Points.pick(columns[0], Column.read(before.name, before))
        ends = Column.read(before.name, after).values[points.rows]
        ax = get_axes(ax)
        draw_moves(ax, points, np.column_stack([points.xy[:, 0], ends]))
        points.frame(ax)
    return ax, what

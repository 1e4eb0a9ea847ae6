"""What a corruptor does to data."""

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes

from sklearn_synth._sklearn import HasMethods, StrOptions, validate_params
from sklearn_synth.plotting._cells import draw_cells, draw_correlations
from sklearn_synth.plotting._changes import Changes
from sklearn_synth.plotting._columns import FEATURES, Features
from sklearn_synth.plotting._moves import draw_moves
from sklearn_synth.plotting._style import AXES, add_legend, set_title


@validate_params(
    {
        "corruptor": [HasMethods(["get_params"]), list, tuple],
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
    a cross marks the true place of a row that lost a value, and dropped rows are
    hollow. The matrix of cells shows which rows of which columns changed. Appended
    columns are shown by their correlations.

    Parameters
    ----------
    corruptor : estimator or list of them
        A corruptor, any transformer or sampler, or a chain of them as a list or a
        pipeline. A clone is fitted and applied, whatever its ``apply_to``; seed it to
        see the same draw each time.
    X : array-like or data frame of shape (n_samples, n_features)
        The clean features.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs), default=None
        The clean target, which a corruptor of targets or rows needs. Classes
        colour the points, and a response goes up the side of a single feature.
    kind : {"auto", "scatter", "cells"}, default="auto"
        "auto" takes the matrix of cells for several targets, for changed categories,
        and where some cells of more than two columns changed; otherwise a scatter.
    features : one or two column names or positions, default=None
        The columns of a scatter; by default the first two numeric ones, beginning
        with those that changed or that chose the rows.
    classes : array-like, default=None
        All labels, in the order of their colours; see :func:`plot_dataset`.
    legend : bool, default=True
        Whether to add a legend or a colour bar.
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
    'Label flipper: 60 of 600 targets changed (10.0%)'
    """
    if features is not None and kind == "cells":
        raise ValueError("features chooses the axes of a scatter, not of 'cells'.")
    table = Features(X)
    changes = Changes(corruptor, table, y)
    picture = "scatter" if features is not None else kind
    picture = _choose_picture(changes) if picture == "auto" else picture
    if picture == "scatter":
        involved = [*changes.changed_columns, *_drivers(changes)]
        chosen = table.choose(features, filter(table.is_numeric, involved))
        ax = draw_moves(
            changes, sorted(chosen) if features is None else chosen, classes, ax
        )
    elif picture == "cells":
        ax = draw_cells(changes, ax)
    else:
        ax = draw_correlations(changes, ax, legend)
    if legend:
        add_legend(ax)
    set_title(ax, changes.describe(), fontsize="medium")
    return ax


def _choose_picture(changes: Changes) -> Any:
    table, changed = changes.before, changes.changed_columns
    if changes.targets.shape[1] > 1 and changes.targets.any():
        return "cells"
    if len(changed) == 0:
        only_added = (
            changes.n_added and changes.kept.all() and not changes.targets.any()
        )
        return "correlations" if only_added else "scatter"
    if not all(map(table.is_numeric, changed)):
        return "cells"
    # Where every cell changed, as under noise, the matrix would be one red block.
    everywhere = changes.result.X_mask[:, changed].all()
    return "scatter" if table.n_columns <= 2 or everywhere else "cells"


def _drivers(changes: Changes) -> list[int]:
    """Return the columns by which rows or gaps were chosen."""
    found = (getattr(step, "drivers_", []) for step in changes.result.corruptors)
    return [j for part in found for j in np.ravel(part) if j < changes.before.n_columns]

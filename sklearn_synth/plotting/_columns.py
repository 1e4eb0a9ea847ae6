"""From a plot's arguments to its axes, and what a model or truth says over them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from sklearn_synth._frames import Table, as_array, is_frame, read_table
from sklearn_synth._sklearn import HasMethods, StrOptions, validate_params
from sklearn_synth._validation import DATA
from sklearn_synth.plotting._style import PLAIN, ink, shorten, truth_style

_MOST_LEVELS = 40
_RESOLUTION = 200
_BAYES = "Bayes boundary"

validate_plot = validate_params(
    {
        "models": [Mapping, HasMethods(["fit"])],
        "corruptor": [HasMethods(["get_params"]), list, tuple],
        "X": DATA,
        "y": ["array-like", None],
        "truth": [HasMethods(["predict"]), HasMethods(["sample"]), None],
        "kind": [StrOptions({"auto", "scatter", "cells"})],
        "features": [Integral, str, "array-like", None],
        "classes": ["array-like", None],
        "support_vectors": ["boolean"],
        "legend": ["boolean"],
        "ax": [Axes, "array-like", None],
    }
)


@dataclass(frozen=True)
class Column:
    """Coordinates along one axis, with NaN for gaps."""

    name: str
    values: np.ndarray
    levels: Sequence[Any] | None = None
    is_date: bool = False
    zone: tzinfo | None = None

    @classmethod
    def read(cls, name: Any, series: pd.Series) -> Self:
        name = shorten(name)
        if series.dtype.kind == "M":
            # Coordinates are in UTC, since local time repeats an hour each autumn.
            days = dates.date2num(series.to_numpy("datetime64[us]"))
            return cls(name, days, is_date=True, zone=series.dt.tz)
        if series.dtype.kind == "m":
            name, series = f"{name} (seconds)", series.dt.total_seconds()
        if series.dtype.kind in "iuf":
            return cls(name, series.to_numpy(float, na_value=np.nan))
        codes, levels = pd.factorize(series, sort=True)
        if len(levels) > _MOST_LEVELS:
            raise ValueError(
                f"Column {name!r} has {len(levels):,} levels, and an axis has room for "
                f"{_MOST_LEVELS}. Choose other features."
            )
        return cls.of_levels(name, codes, list(levels))

    @classmethod
    def of(cls, table: Table, position: int) -> Self:
        return cls.read(axis_labels(table)[position], table.series(position))

    @classmethod
    def of_levels(cls, name: str, codes: np.ndarray, levels: Sequence[Any]) -> Self:
        """Spread each level's rows over a strip, so that all of them show."""
        jitter = np.random.default_rng(list(name.encode())).uniform(-1, 1, len(codes))
        return cls(name, np.where(codes < 0, np.nan, codes + 0.3 * jitter), levels)

    @classmethod
    def of_rows(cls, n_rows: int) -> Self:
        return cls("Row", np.arange(n_rows, dtype=float))

    @property
    def is_numeric(self) -> bool:
        return self.levels is None and not self.is_date

    def label(self, axis: Axis) -> None:
        axis.set_label_text(self.name, **PLAIN)
        if self.levels is not None:
            names = [shorten(level, 24) for level in self.levels]
            axis.set_ticks(range(len(names)), names, **PLAIN)
        elif self.is_date:
            locator = dates.AutoDateLocator(self.zone)
            axis.set_major_locator(locator)
            axis.set_major_formatter(dates.ConciseDateFormatter(locator, self.zone))


def read_X(X: Any) -> Table:
    """Return a user's X as a table. One dimension is one column."""
    if not is_frame(X) and np.ndim(X) == 1:
        X = as_array(X)[:, None]
    if 0 in (table := read_table(X)).shape:
        raise ValueError(f"X must not be empty, got shape {table.shape}.")
    return table


def read_y(y: Any, n_rows: int) -> pd.Series:
    """Return y as one named column."""
    if np.shape(y) not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"y must be one column with the {n_rows} rows of X, got shape "
            f"{np.shape(y)}. Draw several outputs one at a time."
        )
    name = getattr(y, "name", None)
    return read_X(y).series(0).rename("Target" if name in (None, "") else name)


def axis_labels(table: Table, word: str = "Feature") -> list[Any]:
    """Return the names of a frame's columns, or words for those of an array."""
    numbered = [f"{word} {j}" for j in range(table.shape[1])]
    return list(table.names or (numbered if len(numbered) > 1 else [word]))


def choose_columns(
    table: Table, features: Any, preferred: Iterable[int] = (), first: int = 0
) -> list[int]:
    """Return the positions of `features`, or else of two columns from the `first` on.

    The `preferred` ones lead if they fit on an axis. Among equals, numbers lead.
    """
    if features is not None:
        if len(positions := table.find(features, "features")) > 2:
            raise ValueError(f"features must be one or two columns, got {features!r}.")
        return positions
    levels: dict[int, Any] = {j: table.column(j).levels for j in preferred}
    fitting = [j for j in levels if np.size(levels[j]) <= _MOST_LEVELS]
    order: list[int] = []
    for group in fitting, range(first, table.shape[1]):
        order += sorted(group, key=lambda j: table.kinds[j] != "number")
    return list(dict.fromkeys(order))[:2]


def used_columns(truth: Any, without_time: bool = False) -> list[int]:
    """Return the columns that a truth depends on; a drift's time is its first."""
    used = np.flatnonzero(getattr(truth, "support_", np.ones(truth.n_features_in_)))
    return used[used >= without_time].tolist()


class View:
    """The one or two columns of a table on the axes, and what models say over them.

    In the rows that a model is asked about, the time of a drift is held at `time`.
    """

    def __init__(
        self, table: Table, positions: list[int], time: float | None = None
    ) -> None:
        self.table, self.positions, self.time = table, positions, time
        self.columns = [Column.of(table, position) for position in positions]

    def determines(self, truth: Any) -> bool:
        """Tell whether a truth is a function of these axes, and so can be drawn."""
        if truth is None or (self.table.kinds != "number").any():
            return False
        return set(used_columns(truth, self.time is not None)) <= set(self.positions)

    def rows_at(self, points: np.ndarray) -> Any:
        """Return the rows that lie at some points of the picture, for a model."""
        rows = np.zeros((len(points), self.table.shape[1]))
        rows[:, 0] = self.time or 0
        rows[:, self.positions] = points.reshape(len(points), -1)
        return self.table.like(rows)

    def along(self, limits: np.ndarray) -> tuple[np.ndarray, Any]:
        """Return close positions from the left limit to the right, and their rows."""
        x = np.linspace(limits[0, 0], limits[1, 0], 1000)
        return x, self.rows_at(x)

    def on_grid(self, method: Any, limits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a grid of shape (2, n_up, n_across), and a method's values on it.

        Those have shape (n_up, n_across, n_outputs).
        """
        grid = np.array(np.meshgrid(*np.linspace(limits[0], limits[1], _RESOLUTION).T))
        values = method(self.rows_at(grid.reshape(2, -1).T))
        return grid, np.asarray(values).reshape(*grid.shape[1:], -1)

    def draw_truth(self, ax: Axes, truth: Any, limits: np.ndarray) -> None:
        """Draw the Bayes boundary, or its thresholds in one feature, or the mean."""
        if len(self.positions) == 2:
            grid, posterior = self.on_grid(truth.predict_proba, limits)
            # Logarithms place the line between grid points, however steep the rise.
            scores = np.log(np.maximum(posterior, np.finfo(float).tiny))
            dashes = {"colors": [ink()], "linestyles": "--", "linewidths": 1.3}
            draw_borders(ax, grid, scores, zorder=4, **dashes)
            ax.plot([], [], label=_BAYES, **truth_style())
            return
        x, rows = self.along(limits)
        if not hasattr(truth, "classes_"):
            draw_true_mean(ax, truth, rows, x)
            return
        best = np.asarray(truth.predict(rows))
        for change in np.flatnonzero(best[1:] != best[:-1]):
            ax.axvline(x[change : change + 2].mean(), label=_BAYES, **truth_style())


def draw_borders(ax: Axes, grid: np.ndarray, scores: np.ndarray, **style: Any) -> None:
    """Draw each line where the class with the highest score changes, once."""
    winner, n_classes = scores.argmax(axis=2), scores.shape[2]
    touch = np.zeros((n_classes, n_classes), dtype=bool)
    touch[winner[1:], winner[:-1]] = touch[winner[:, 1:], winner[:, :-1]] = True
    for a, b in np.argwhere(np.triu(touch | touch.T, 1)):
        elsewhere = (winner != a) & (winner != b)
        lead = np.ma.array(scores[..., a] - scores[..., b], mask=elsewhere)
        ax.contour(*grid, lead, levels=[0], **style)


def draw_true_mean(ax: Axes, truth: Any, X: Any, x: np.ndarray | None = None) -> None:
    """Draw the mean and the central 95% at the rows X, over `x` or over the mean."""
    mean = truth.predict(X)
    x = mean if x is None else x
    order = np.argsort(x)
    low, high = truth.predict_quantiles(X, [0.025, 0.975])[order].T
    ax.plot(x[order], mean[order], label="True mean", **truth_style())
    label = "True 95% range"
    ax.fill_between(x[order], low, high, color=ink(0.12), lw=0, label=label, zorder=0)

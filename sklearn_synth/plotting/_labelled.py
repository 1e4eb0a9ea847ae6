"""Which picture suits a table with a target: which columns, and which periods."""

import math
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.feature_selection import mutual_info_classif

from sklearn_synth.plotting._classes import Classes
from sklearn_synth.plotting._columns import Column, Features, View, used_columns
from sklearn_synth.plotting._rows import (
    draw_against_mean,
    draw_classes,
    draw_response,
    draw_shaded,
)
from sklearn_synth.plotting._style import get_panels, set_title

_COLUMNS_RANKED = 50
_ROWS_RANKED = 2000
_MOST_PERIODS = 9


@dataclass(frozen=True)
class Labelled:
    """A table and its target, which is a response if `classes` is None."""

    table: Features
    y: pd.Series
    classes: Classes | None
    truth: Any
    features: Any  # the user's choice of columns, if any
    colorbar: bool

    def draw(self, ax: Any) -> Axes:
        return self._draw_view(View(self.table, self._choose()), ax)

    def draw_drift(self, ax: Any) -> np.ndarray:
        """Draw a panel for each period, with the truth at its middle."""
        time, chosen = self.table.column(0).values, self._choose(first=1)
        periods = self._periods(time, None if ax is None else np.size(ax))
        ncols = math.ceil(math.sqrt(len(periods)))
        nrows = math.ceil(len(periods) / ncols)
        grid = {"nrows": nrows, "ncols": ncols, "sharex": True, "sharey": True}
        axes = get_panels(
            ax, len(periods), (3.4 * ncols + 2, 2.6 * nrows + 0.6), **grid
        )
        for panel, rows in zip(axes, periods, strict=True):
            part = replace(self, table=self.table.take(rows), y=self.y.iloc[rows])
            part._draw_view(View(part.table, chosen, {0: np.median(time[rows])}), panel)
            set_title(panel, f"Time {time[rows[0]]:,.0f} to {time[rows[-1]]:,.0f}")
            if ax is None and not panel.get_subplotspec().is_first_col():
                panel.set_ylabel("")
        return axes

    def _periods(self, time: np.ndarray, n_wanted: int | None) -> list[np.ndarray]:
        """Split the rows at the change points, or else into equal periods."""
        order = np.argsort(time)
        quarters = np.quantile(time, [0.25, 0.5, 0.75])
        changes = getattr(self.truth, "change_points_", quarters)
        cuts = np.searchsorted(time[order], changes)
        periods = [rows for rows in np.split(order, cuts) if len(rows)]
        n_periods = n_wanted or min(len(periods), _MOST_PERIODS)
        return (
            periods if len(periods) == n_periods else np.array_split(order, n_periods)
        )

    def _choose(self, first: int = 0) -> list[int]:
        """Return the columns to draw; by default, none before the `first`."""
        if self.features is not None or self.truth is None:
            return self.table.choose(self.features)
        fitting = filter(self.table.fits_an_axis, used_columns(self.truth))
        used = [j for j in fitting if j >= first][:_COLUMNS_RANKED]
        if len(used) > 2 and self.classes is not None and not self.y.is_unique:
            used = self._most_telling(used, self.classes)
        numeric = filter(self.table.is_numeric, range(first, self.table.n_columns))
        return list(dict.fromkeys([*used, *islice(numeric, 2), first]))[:2]

    def _most_telling(self, positions: list[int], classes: Classes) -> list[int]:
        """Return the two columns that say most about the class, each by itself."""
        rows = np.random.default_rng(0).permutation(len(self.y))[:_ROWS_RANKED]
        columns = View(self.table.take(rows), positions).columns
        values = np.nan_to_num(np.column_stack([column.values for column in columns]))
        codes = classes.encode(self.y.iloc[rows])
        information = mutual_info_classif(values, codes, random_state=0)
        return sorted(positions[j] for j in np.argsort(information)[-2:])

    def _draw_view(self, view: View, ax: Any) -> Axes:
        if self.classes is not None:
            return draw_classes(view, self.y, self.classes, self.truth, ax)
        response = Column.read(self.y.name, self.y)
        if len(view.positions) == 1:
            return draw_response(view, response, self.truth, ax)
        if self.features is not None or self.truth is None:
            return draw_shaded(view, response, ax, self.colorbar)
        first = replace(view, positions=view.positions[:1])
        if first.determines(self.truth):
            return draw_response(first, response, self.truth, ax)
        return draw_against_mean(self.table, response, self.truth, ax)

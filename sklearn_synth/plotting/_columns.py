"""From a user's array or frame to the columns that go on a plot's axes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property
from itertools import islice
from numbers import Integral
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axis import Axis
from scipy import sparse

from sklearn_synth._frames import is_frame, read_table, take_rows
from sklearn_synth.plotting._style import PLAIN, shorten

FEATURES = [Integral, str, "array-like", None]
_MOST_LEVELS = 40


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


class Features:
    """A user's X, read one column at a time."""

    def __init__(self, X: Any, word: str = "Feature") -> None:
        if sparse.issparse(X):
            raise TypeError("X is sparse. Pass the columns to draw as a dense array.")
        self.is_frame = is_frame(X)
        if not self.is_frame and np.ndim(X) == 1:
            X = X[:, None] if isinstance(X, np.ndarray) else [[value] for value in X]
        self._table: Any = read_table(X)
        self.source = self._table.source
        self.n_rows, self.n_columns = self._table.shape
        if 0 in self._table.shape:
            raise ValueError(f"X must not be empty, got shape {self._table.shape}.")
        positions = range(self.n_columns)
        self.names: Any = self._table.names or [f"x{j}" for j in positions]
        numbered = [f"{word} {j}" for j in positions] if len(positions) > 1 else [word]
        self.labels: Any = self._table.names or numbered

    def take(self, rows: np.ndarray) -> "Features":
        return Features(take_rows(self.source, rows))

    def is_numeric(self, position: int) -> bool:
        return self._table.kinds[position] == "number"

    def fits_an_axis(self, position: int) -> bool:
        levels = self._table.column(position).levels
        return levels is None or len(levels) <= _MOST_LEVELS

    def series(self, position: int) -> pd.Series:
        """Return a column in pandas, with its time zone or its order of categories."""
        block = self._table.column(position)
        if block.levels is not None:
            values = pd.Categorical.from_codes(block.values[:, 0], block.levels)
            has_order = block.declared and isinstance(self.source, pd.DataFrame)
            return pd.Series(
                values, dtype=None if has_order or block.ordered else object
            )
        series = pd.Series(block.labels(slice(None)))
        if block.kind != "time":
            gaps = ~block.observed()[:, 0]
            return series.convert_dtypes().mask(gaps) if gaps.any() else series
        dtype = self._table.series(position).dtype if self.is_frame else None
        zone = getattr(dtype, "time_zone", None)
        return series.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else series

    def column(self, position: int) -> Column:
        return Column.read(self.labels[position], self.series(position))

    def choose(self, features: Any, preferred: Iterable[int] = ()) -> list[int]:
        """Return one or two positions; by default preferred, then numeric ones."""
        if features is None:
            columns = range(self.n_columns)
            numeric = islice(filter(self.is_numeric, columns), 2)
            return list(dict.fromkeys([*preferred, *numeric, *columns[:2]]))[:2]
        features = [features] if isinstance(features, str | Integral) else [*features]
        if len(features) not in (1, 2):
            raise ValueError(f"features must be one or two columns, got {features!r}.")
        return [self._position(feature) for feature in features]

    def like(self, values: np.ndarray) -> Any:
        """Return new rows in X's container, so that a model finds its column names."""
        if not self.is_frame:
            return values
        if isinstance(self.source, pd.DataFrame):
            return pd.DataFrame(values, columns=self.source.columns)
        backend = nw.get_native_namespace(self.source)
        return nw.from_numpy(values, self.names, backend=backend).to_native()

    def _position(self, feature: Any) -> int:
        if isinstance(feature, Integral):
            if -self.n_columns <= int(feature) < self.n_columns:
                return int(feature) % self.n_columns
        elif self.names.count(feature) == 1:
            return self.names.index(feature)
        raise ValueError(
            f"features must be positions or unique names of X's {self.n_columns} "
            f"columns, {shorten(self.names, 200)}; got {feature!r}."
        )


@dataclass(frozen=True)
class View:
    """The one or two columns of a table that go on the axes."""

    table: Features
    positions: list[int]
    held: dict[int, float] = field(default_factory=dict)  # values of other columns

    @cached_property
    def columns(self) -> list[Column]:
        return [self.table.column(position) for position in self.positions]

    def determines(self, truth: Any) -> bool:
        """Tell whether a truth is a function of these axes, and so can be drawn."""
        return (
            truth is not None
            and set(used_columns(truth)) <= {*self.positions, *self.held}
            and all(map(self.table.is_numeric, range(self.table.n_columns)))
        )

    def rows_at(self, points: np.ndarray) -> Any:
        """Return the rows that lie at some points of the picture, for a model."""
        rows = np.zeros((len(points), self.table.n_columns))
        rows[:, list(self.held)] = list(self.held.values())
        rows[:, self.positions] = points
        return self.table.like(rows)


def used_columns(truth: Any) -> list[int]:
    everything = np.ones(truth.n_features_in_)
    return np.flatnonzero(getattr(truth, "support_", everything)).tolist()


def read_target(y: Any, n_rows: int) -> pd.Series:
    """Return y as one named column."""
    shape = y.shape if hasattr(y, "shape") else np.shape(y)
    if shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"y must be one column with the {n_rows} rows of X, got shape {shape}. "
            "Draw several outputs one at a time."
        )
    name = getattr(y, "name", None)
    return Features(y).series(0).rename("Target" if name in (None, "") else name)

"""From a user's array or frame to the columns that go on a plot's axes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property
from itertools import chain, islice
from numbers import Integral
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axis import Axis
from pandas.api import types
from scipy import sparse

from sklearn_synth.corruption._apply import take_rows
from sklearn_synth.plotting._style import PLAIN, shorten

FEATURES = [Integral, str, "array-like", None]
_MOST_LEVELS = 40
_DATES = ("date", "datetime")
_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal")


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
        if isinstance(series.dtype, pd.PeriodDtype):
            series = series.dt.start_time
        if series.dtype.kind == "M" or types.infer_dtype(series) in _DATES:
            # Coordinates are in UTC, since local time repeats an hour each autumn.
            moments = pd.DatetimeIndex(series)
            days = dates.date2num(moments.to_numpy("datetime64[us]"))
            return cls(name, days, is_date=True, zone=moments.tz)
        if series.dtype.kind == "m":
            name, series = f"{name} (seconds)", series.dt.total_seconds()
        if is_numeric(series):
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
        if hasattr(X, "to_frame"):
            X = X.to_frame()
        self.is_frame = hasattr(X, "columns")
        if not self.is_frame:
            # As objects, the numbers in rows of mixed types stay numbers.
            X = np.asarray(X, dtype=None if hasattr(X, "dtype") else object)
            X = X[:, None] if X.ndim == 1 else X
        if len(X.shape) != 2 or 0 in X.shape:
            raise ValueError(
                f"X must have shape (n_samples, n_features) and not be empty, got "
                f"shape {X.shape}."
            )
        self.source = X
        self.n_rows, self.n_columns = X.shape
        self.names = (
            list(X.columns) if self.is_frame else [f"x{j}" for j in range(X.shape[1])]
        )
        numbered = [f"{word} {j}" for j in range(self.n_columns)]
        self.labels = (
            self.names if self.is_frame else numbered if numbered[1:] else [word]
        )

    def take(self, rows: np.ndarray) -> "Features":
        return Features(take_rows(self.source, rows))

    def is_numeric(self, position: int) -> bool:
        return is_numeric(self.series(position))

    def series(self, position: int) -> pd.Series:
        X = self.source
        return as_series(X.iloc[:, position] if hasattr(X, "iloc") else X[:, position])

    def column(self, position: int) -> Column:
        return Column.read(self.labels[position], self.series(position))

    def choose(self, features: Any, preferred: Iterable[int] = ()) -> list[int]:
        """Return one or two positions; by default preferred, then numeric ones."""
        if features is None:
            columns = range(self.n_columns)
            numeric = islice(filter(self.is_numeric, chain(preferred, columns)), 4)
            return list(dict.fromkeys([*numeric, *columns[:2]]))[:2]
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


def as_series(values: Any) -> pd.Series:
    """Return a column of any container in pandas, with its declared categories."""
    if not isinstance(values, pd.Series):
        native = nw.from_native(values, series_only=True, pass_through=True)
        if isinstance(native, nw.Series):
            values = native.to_numpy()
            if isinstance(native.dtype, nw.Enum):
                values = pd.Categorical(values, native.dtype.categories)
        values = pd.Series(values)
    if values.dtype == object and types.infer_dtype(values) in _NUMBERS:
        return pd.to_numeric(values)
    return values


def is_numeric(series: pd.Series) -> bool:
    return series.dtype.kind in "iuf"


def read_target(y: Any, n_rows: int) -> pd.Series:
    """Return y as one named column."""
    shape = y.shape if hasattr(y, "shape") else np.shape(y)
    if shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"y must be one column with the {n_rows} rows of X, got shape {shape}. "
            "Draw several outputs one at a time."
        )
    name = getattr(y, "name", None)
    series = Features(y).series(0) if len(shape) == 2 else as_series(y)
    return series.rename("Target" if name in (None, "") else name)

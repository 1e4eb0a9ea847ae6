"""The rows of a study: checking them, taking parts of them, and ordering them."""

import datetime
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import indexable

from sklearn_synth._frames import named_columns, take_rows
from sklearn_synth._validation import check_complete

DATA = ["array-like", "sparse matrix"]
_NUMBERS = ("boolean", "integer", "floating", "mixed-integer-float")
_ISO_DATE = re.compile(r"\d{4}-\d{2}(-\d{2}\b|-\d{2}T|$)")


class Part(NamedTuple):
    """Rows to train or to score on."""

    X: Any
    y: Any
    groups: Any = None

    @classmethod
    def check(cls, X: Any, y: Any, groups: Any = None) -> Self:
        """Return a user's data, if no row lacks its target or its group."""
        X, y, groups = indexable(X, y, groups)
        return cls(X, _check_labels(y, "y"), check_groups(groups))

    def take(self, rows: Any) -> "Part":
        return Part(*(take_rows(data, rows) for data in self))


def copy_of(data: Any) -> Any:
    """Return data for a model, which may write into it even as it predicts."""
    return data.copy() if hasattr(data, "copy") else data


def check_groups(groups: Any) -> Any:
    """Return group labels, if there is one for each row."""
    groups = _check_labels(groups, "groups")
    if (shape := np.shape(groups))[1:] not in [(), (1,)]:
        raise ValueError(f"groups must be one label a row, got shape {shape}.")
    return groups


def _check_labels(labels: Any, name: str) -> Any:
    """Refuse gaps and mixed types, and give numbers held as objects their own dtype."""
    if labels is None or sparse.issparse(labels):
        return labels
    cells = check_complete(labels, name)
    if cells.dtype != object or cells.ndim != 1:
        return labels
    kind = pd.api.types.infer_dtype(cells)
    if kind in ("mixed", "mixed-integer") and any(isinstance(c, str) for c in cells):
        raise ValueError(f"{name} mixes text with other values. Use one type.")
    if isinstance(labels, pd.Series):
        return labels.infer_objects()
    numbers = isinstance(labels, np.ndarray) and kind in _NUMBERS
    return np.array(cells.tolist()) if numbers else labels


def time_order(data: Part) -> np.ndarray | None:
    """Return the rows of a plain series from first to last, and None for other data.

    A plain series has no groups, and is sorted by dates in its index or in a column, or
    by even steps in a column that stands alone or is named "time".
    """
    for times in _possible_times(data) if data.groups is None else ():
        rows, known = np.arange(len(times)), times.dropna()
        if known.is_monotonic_increasing != known.is_monotonic_decreasing:
            return rows if known.is_monotonic_increasing else rows[::-1]
    return None


def _possible_times(data: Part) -> Iterator[pd.Series]:
    for table in (data.X, data.y):
        if isinstance(table, pd.DataFrame | pd.Series):
            levels = map(table.index.get_level_values, range(table.index.nlevels))
            yield from filter(_holds_dates, map(pd.Series, levels))
    X = data.X
    if isinstance(X, np.ndarray | list):
        X = np.asarray(X, dtype=object if isinstance(X, list) else None)
        may_hold_times = X.ndim == 2 and (X.shape[1] == 1 or X.dtype.kind in "MOU")
        X = pd.DataFrame(X).infer_objects() if may_hold_times else None
    for name, cells in named_columns(X):
        is_clock = X.shape[1] == 1 or name == "time"
        if _holds_dates(cells) or (is_clock and _has_even_steps(cells)):
            yield cells


def _holds_dates(cells: pd.Series) -> bool:
    """Dates count as text too, as ``read_csv`` gives them; they sort alike."""
    first = next(iter(cells.dropna()), None) if cells.dtype.kind in "MO" else None
    if isinstance(first, str):
        return bool(_ISO_DATE.match(first))
    return isinstance(first, datetime.date | pd.Period)


def _has_even_steps(cells: pd.Series) -> bool:
    if cells.dtype.kind not in "iuf" or len(cells) < 3:
        return False
    steps = np.diff(cells.to_numpy(float, na_value=np.nan))
    return bool(np.allclose(steps, steps[0], rtol=0.01, atol=0))


def spread_evenly(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a random order in which any stretch has each stratum's share of rows."""
    order = rng.permutation(len(strata))
    by_stratum = pd.Series(order).groupby(strata[order])
    place = (by_stratum.cumcount() + 0.5) / by_stratum.transform("size")
    return order[np.argsort(place.to_numpy(), kind="stable")]


def encode(labels: Any) -> np.ndarray:
    """Number labels, or rows of labels, in sorted order."""
    table = pd.DataFrame(np.asarray(labels))
    return table.groupby(list(table.columns)).ngroup().to_numpy()

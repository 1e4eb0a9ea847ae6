"""What values stand for: classes, time, identifiers, or numbers that became text.

Only `time_order` looks at the order of the rows.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from scipy import sparse

from sklearn_synth._frames._block import Block, read_array
from sklearn_synth._frames._containers import is_frame, read_table, read_target
from sklearn_synth._frames._table import Table

_FEW_CLASSES = 20
_KEY_NAME = re.compile(r"(.*[_ .-])?(?i:id|index)|.*[a-z](Id|ID)|Unnamed: 0")
_DATE = re.compile(r"\d{4}[-/]\d\d\b|\d\d?[-./]\w{1,3}[-./]\d\d")
_SORTABLE_DATE = re.compile(r"\d{4}-\d{2}(-\d{2}\b|-\d{2}T|$)")
# Also as spreadsheets write them: 1,234.5 or 1.234,5, with a currency or percent sign.
_NUMBER = re.compile(
    r"[\s(+\-\N{MINUS SIGN}$€£]*"
    r"(\d{1,3}([,.'\s]\d{3})+([.,]\d+)?|(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?)"
    r"[\s)%$€£]*"
)
# A file has a few ways to say "unknown". With more words than this, it is real text.
_MAX_WORDS = 5
# The ranges of dates such as 20240131, and of Unix times from 1998 to 2039 in seconds,
# milliseconds, microseconds or nanoseconds.
_STAMPS = [(1.9e7, 2.1e7), *((9e8 * 1000**k, 2.2e9 * 1000**k) for k in range(4))]
# Whole numbers from here on are as long as 20240131, a Unix time or a random key.
_LONG = 1e7


def holds_classes(y: Any, declared: bool | None = None, if_unsure: bool = True) -> bool:
    """Tell whether y is one class label for each row.

    Text, booleans and categoricals are, and fractions are not. Whole numbers are what a
    model, a truth or the user has `declared`. Failing that, up to 20 different ones are
    classes, and many that seldom repeat are amounts. Those between give `if_unsure`:
    they recur often, or run from 0 or 1 without a gap, as codes and counts both do.
    """
    if y is None or declared is False or sparse.issparse(y):
        return False
    if np.shape(y)[1:] not in [(), (1,)]:
        return False
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return True
    labels = read_target(y).ravel()
    distinct = read_array(pd.unique(labels))
    if distinct.kind != "number":
        return True
    numbers = distinct.numbers()[distinct.observed()]
    if not are_whole(numbers):
        return False
    if declared or len(numbers) <= _FEW_CLASSES:
        return True
    are_codes = numbers.min() in (0, 1) and np.ptp(numbers) < len(numbers) < len(labels)
    return if_unsure and bool(are_codes or len(numbers) ** 2 <= len(labels))


def time_order(
    X: Any, y: Any = None, truth: Any = None, ask_for: str | None = None
) -> np.ndarray | None:
    """Return the rows of a series from first to last, and None for other data.

    A truth knows which it is. Without one, a series is sorted by dates in its index or
    a column, by even steps in a column named "time", or by a lone column of consecutive
    whole numbers. Another lone column of even steps may as well be a grid. That is no
    series, or, with the arguments to `ask_for`, an error.
    """
    if truth is not None and not truth.is_series_:
        return None
    if truth is not None:
        return read_table(X).column(0).numbers()[:, 0].argsort(kind="stable")
    for times in _clocks(X, y, ask_for):
        steps, rows = np.diff(times[~np.isnan(times)]), np.arange(len(times))
        if (steps >= 0).all() != (steps <= 0).all():
            return rows if (steps >= 0).all() else rows[::-1]
    return None


def _clocks(X: Any, y: Any, ask_for: str | None) -> Iterator[np.ndarray]:
    """Yield each level of an index and each column that counts time, as numbers."""
    for data in X, y:
        if isinstance(data, pd.DataFrame | pd.Series):
            for level in map(data.index.get_level_values, range(data.index.nlevels)):
                yield from _dates_in(read_table(pd.Series(level)))
    if not is_frame(X):
        X = np.asarray(X, dtype=object if isinstance(X, list) else None)
        if X.ndim != 2:
            return
    table = read_table(X)
    yield from _dates_in(table)
    for position, name in enumerate(table.names or [None]):
        if name != "time" and table.shape[1] > 1:
            continue
        column = table.column(position)
        steps = np.diff(times := column.numbers()[:, 0])
        if column.kind != "number" or len(steps) < 2 or steps[0] == 0:
            continue
        if np.allclose(steps, steps[0], rtol=0.01, atol=0):
            if name == "time" or (abs(steps[0]) == 1 and are_whole(times)):
                yield times
            elif ask_for:
                raise ValueError(
                    "X is one column in even steps, which may be time or a grid, and "
                    f"the two need different splits. Pass {ask_for}."
                )


def _dates_in(table: Table) -> Iterator[np.ndarray]:
    """Yield the columns that are plainly dates, as numbers in the same order."""
    for block in table.select(np.delete(np.arange(table.shape[1]), list(table.sparse))):
        if block.kind == "time" and not block.is_duration:
            yield block.numbers()[:, 0]
        elif block.levels is not None and _are_spelled(block.levels, _SORTABLE_DATE):
            ranks = block.levels.astype(str).argsort().argsort()
            yield np.append(ranks, np.nan)[block.values[:, 0]]


def holds_dates(column: Block) -> bool:
    """Tell whether a column holds dates, also as text or as numbers like 20240131."""
    if column.levels is not None:
        return _are_spelled(column.levels, _DATE)
    values = column.values[column.observed()]
    if column.kind == "number" and len(values) >= 10 and are_whole(values):
        return any(low < values.min() <= values.max() < high for low, high in _STAMPS)
    return column.kind == "time" and not column.is_duration


def _are_spelled(levels: np.ndarray, pattern: re.Pattern) -> bool:
    """Tell whether the text of every level begins with a pattern."""
    return all(pattern.match(str(level)) for level in levels)


def is_key_name(name: Any) -> bool:
    """Tell whether a column's name is like "id", "customerID" or "Unnamed: 0"."""
    return bool(_KEY_NAME.fullmatch(str(name)))


def is_identifier(column: Block, name: Any = None, if_unsure: bool = True) -> bool:
    """Tell whether a column's values label the rows, and measure nothing.

    Text does if most rows have a value of their own. Whole numbers do if none repeats,
    although they lie so close that measurements would. Under a key's `name`, it is
    enough that there are more than half as many values as rows. Whole numbers that are
    evenly spaced, or as uniform and long as random keys, could be either.
    """
    cells, is_number = column.values[column.observed()], column.kind == "number"
    if column.levels is None and not (is_number and are_whole(cells)):
        return False
    (values, counts), n_rows = np.unique_counts(cells), len(cells)
    if len(values) < 2 or column.ordered or misread_number(column):
        return False
    if is_key_name(name) and 2 * len(values) > n_rows:
        return True
    if not is_number:
        return 2 * int(np.sum(counts == 1)) > n_rows
    if len(values) < max(n_rows, 3):
        return False
    # n draws from a range of n**2 / 6 hold a repeat 95 times in 100, and from a third
    # of that range, all but once in 8,000 times.
    low, high = float(values[0]), float(values[-1])
    if n_rows**2 > (6 if if_unsure else 18) * (high - low):
        return True
    # For random keys, this is Kolmogorov's test at a level of 0.001.
    limit = 1.95 / n_rows**0.5 if max(-low, high) >= _LONG else 1e-12
    distance = np.abs(values - np.linspace(low, high, n_rows)).max() / (high - low)
    return if_unsure and n_rows >= 10 and distance < limit


def are_whole(numbers: np.ndarray) -> bool:
    """Tell whether all are finite, and have no fraction."""
    return bool(np.isfinite(numbers).all() and (numbers == numbers.round()).all())


def is_text(column: Block) -> bool:
    """Tell whether a column holds strings, as text or as categories."""
    return column.kind == "category" and infer_dtype(column.levels) == "string"


def is_flag(numbers: np.ndarray) -> bool:
    """Tell whether numbers stand for no and yes."""
    return bool(((numbers == 0) | (numbers == 1)).all())


def misread_number(column: Block, is_target: bool = False) -> str | None:
    """Return the cell, such as "?" or "1,5", for which numbers were read as text.

    Text of digits alone passes, since no reader makes that unless it is told to. A
    feature with as many words as numbers may be real text; a numeric target may not.
    """
    if column.levels is None or column.declared:
        return None
    words, example = [], None
    for text in map(str, column.levels):
        if text.isdigit():
            continue
        example = text
        if not _NUMBER.fullmatch(text):
            words.append(text)
            if len(words) > _MAX_WORDS:
                return None
    are_numbers = len(column.levels) - len(words) > (0 if is_target else len(words))
    return min(words, default=example) if are_numbers else None


def check_not_misread(table: Table, position: int, name: str = "X") -> None:
    """Refuse numbers that were read as text, or they would be taken for categories."""
    if (cell := misread_number(table.column(position), name == "y")) is not None:
        codes = " If these are codes, make it a categorical column." * (name != "y")
        raise ValueError(
            f"{name} has numbers stored as text in {table.describe(position)}, which "
            f"holds {cell!r}. Convert it with pandas.to_numeric, or with read_csv's "
            f"na_values, decimal or thousands.{codes}"
        )

"""From a user's choice of columns to positions, and to errors that name a column."""

import re
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from pandas.api.types import infer_dtype

from sklearn_synth._frames import Block, Table

T = TypeVar("T")

COLUMNS = [None, Integral, str, slice, "array-like", callable]
CONTENTS = {
    "boolean": "booleans",
    "category": "text or categories",
    "nested": "lists or dicts",
    "number": "numbers",
    "time": "dates or durations",
}
# Also as spreadsheets write them: 1,234.5 or 1.234,5, with a currency or percent sign.
_NUMBER = re.compile(
    r"[\s(+\-\N{MINUS SIGN}$€£]*"
    r"(\d{1,3}([,.'\s]\d{3})+([.,]\d+)?|(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?)"
    r"[\s)%$€£]*"
)
# A file has a few ways to say "unknown". With more words than this, it is real text.
_MAX_WORDS = 5


class UnsuitableColumn(Exception):
    """A mechanism cannot hold on a column. The message completes "column 3 ..."."""


def resolve_columns(table: Table, key: Any, parameter: str) -> np.ndarray:
    """Return the ascending positions that a ``ColumnTransformer`` key stands for."""
    if callable(key):
        key = key(table.source)
    everything = np.arange(table.shape[1])
    if isinstance(key, slice):
        start, stop = key.start, key.stop
        if isinstance(start, str):
            start = _find(table, [start], parameter)[0]
        if isinstance(stop, str):  # A slice of names includes its end.
            stop = _find(table, [stop], parameter)[-1] + 1
        positions = everything[start : stop : key.step]
    else:
        items = [key] if isinstance(key, str | Integral) else list(key)
        if items and all(isinstance(item, bool | np.bool_) for item in items):
            if len(items) != len(everything):
                raise ValueError(
                    f"`{parameter}` is a boolean mask of length {len(items)}, but X "
                    f"has {len(everything)} columns."
                )
            positions = np.flatnonzero(np.array(items))
        else:
            positions = np.array(_find(table, items, parameter), dtype=np.intp)
    if len(positions) == 0:
        raise ValueError(f"`{parameter}`={key!r} selects no column of X.")
    return np.unique(positions)


def _find(table: Table, items: list[Any], parameter: str) -> list[int]:
    """Look up positions and names. A name that repeats stands for all its columns."""
    n_columns = table.shape[1]
    by_name: dict[Any, list[int]] = {}
    for position, name in enumerate(table.names or ()):
        by_name.setdefault(name, []).append(position)
    positions = []
    for item in items:
        if isinstance(item, Integral):
            if not -n_columns <= int(item) < n_columns:
                raise ValueError(
                    f"`{parameter}` has the position {item}, but X has {n_columns} "
                    "columns. An integer is always a position, never a name."
                )
            positions.append(int(item) % n_columns)
        elif table.names is None:
            raise ValueError(
                f"`{parameter}` has the name {item!r}, but X is not a DataFrame. Give "
                "positions, or call set_output(transform='pandas') on earlier steps."
            )
        elif item not in by_name:
            raise ValueError(
                f"`{parameter}` has the name {item!r}, which is not a column of X. "
                f"Its first columns are {list(table.names[:10])}."
            )
        else:
            positions.extend(by_name[item])
    return positions


def learn_columns(
    table: Table,
    positions: Iterable[int],
    learn: Callable[[Block], T],
    *,
    strict: bool,
    failure: str,
    at_most: int | None = None,
    any_text: bool = False,
) -> dict[int, T]:
    """Return what `learn` finds in each column that it does not call unsuitable.

    An unsuitable column is an error if `strict`, as when the user asked for it, or if
    no other is left. `failure` opens the message. Numbers stored as text are always an
    error, unless `any_text`.
    """
    learned, problems = {}, {}
    for position in map(int, positions):
        if not any_text:
            check_not_misread(table, position)
        try:
            learned[position] = learn(table.column(position))
        except UnsuitableColumn as problem:
            problems[position] = str(problem)
        if len(learned) == at_most:
            break
    if not learned or (strict and problems):
        raise ValueError(f"{failure}: {_explain(table, problems)}")
    return learned


def _explain(table: Table, problems: Mapping[int, str]) -> str:
    causes = [f"{table.describe(j)} {why}" for j, why in list(problems.items())[:3]]
    if len(problems) > 3:
        causes.append(f"and {len(problems) - 3} more")
    return f"{'; '.join(causes)} (n_samples={table.shape[0]})."


def finite_numbers(column: Block) -> np.ndarray:
    """Return the finite values of a numeric column."""
    if column.kind != "number":
        raise UnsuitableColumn(f"holds {CONTENTS[column.kind]}, not numbers")
    numbers = column.numbers()[:, 0]
    numbers = numbers[np.isfinite(numbers)]
    if len(numbers) == 0:
        raise UnsuitableColumn("has only missing or infinite values")
    return numbers


def varying_numbers(column: Block) -> np.ndarray:
    """Return the finite values of a numeric column that has a spread."""
    numbers = finite_numbers(column)
    if numbers.min() == numbers.max():
        raise UnsuitableColumn("is constant, so it has no spread to go by")
    return numbers


def mean_and_std(column: Block) -> tuple[float, float]:
    """Return the moments of a numeric column that has a spread."""
    numbers = varying_numbers(column)
    return float(numbers.mean()), float(numbers.std())


def observed_levels(column: Block) -> np.ndarray:
    """Return a column's distinct values, in an order that no container affects."""
    if column.kind == "nested":
        raise UnsuitableColumn(f"holds {CONTENTS['nested']}, not levels")
    rows = np.flatnonzero(column.observed())
    if len(rows) == 0:
        raise UnsuitableColumn("has only missing values")
    if column.levels is None:
        return np.unique(column.labels(rows))
    levels = column.levels[np.flatnonzero(np.bincount(column.values[rows, 0]))]
    try:
        return np.sort(levels)
    except TypeError:  # Text beside numbers.
        return levels[np.argsort(np.frompyfunc(str, 1, 1)(levels), kind="stable")]


def is_text(column: Block) -> bool:
    """Tell if a column holds strings, as text or as categories."""
    return column.kind == "category" and infer_dtype(column.levels) == "string"


def check_not_misread(table: Table, position: int, name: str = "X") -> None:
    """Refuse a column of numbers that a stray "?" or a decimal comma has made text.

    A corruptor would skip it, or rank it alphabetically, and nobody would notice. Text
    of digits alone passes, since no reader makes that unless it is told to.
    """
    column = table.column(position)
    if column.levels is None or column.declared:
        return
    words, example = [], None
    for text in map(str, column.levels):
        if text.isdigit():
            continue
        example = text
        if not _NUMBER.fullmatch(text):
            words.append(text)
            if len(words) > _MAX_WORDS:
                return
    # A feature with as many words as numbers may be text; a response may not.
    n_numbers = len(column.levels) - len(words)
    if example is not None and n_numbers > (len(words) if name == "X" else 0):
        codes = " If these are codes, make it a categorical column." * (name == "X")
        raise ValueError(
            f"{name} has numbers stored as text in {table.describe(position)}, which "
            f"holds {min(words, default=example)!r}. Convert it with "
            "pandas.to_numeric, or with read_csv's na_values, decimal or thousands."
            f"{codes}"
        )

"""What a corruptor learns from each column, and the errors that name a column."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from sklearn_synth._frames import Block, Table, check_not_misread

CONTENTS = {
    "boolean": "booleans",
    "category": "text or categories",
    "nested": "lists or dicts",
    "number": "numbers",
    "time": "dates or durations",
}
# The median of |Z|, for a standard normal Z.
_NORMAL_MAD = 0.6744897501960817
# A median deviation describes only a spike, and not the column, if more than this share
# of the values lies this many times as far out. A Cauchy sample has 6% and 0.6% there.
_SPIKE_LIMITS = ((0.25, 10), (0.05, 100))


class UnsuitableColumn(Exception):
    """A mechanism cannot hold on a column. The message completes "column 3 ..."."""


def learn_columns(
    table: Table,
    positions: Iterable[int],
    learn: Callable[[Block], Any],
    failure: str,
    strict: bool = False,
    any_text: bool = False,
    at_most: int | None = None,
) -> dict[int, Any]:
    """Return what `learn` finds in each column that it does not call unsuitable.

    An unsuitable column is an error if `strict`, as when the user asked for it, or if
    no other is left. `failure` opens the message. Numbers stored as text are always an
    error, unless `any_text`.
    """
    learned, problems = {}, []
    for position in map(int, positions):
        if not any_text:
            check_not_misread(table, position)
        try:
            learned[position] = learn(table.column(position))
        except UnsuitableColumn as problem:
            problems.append(f"{table.describe(position)} {problem}")
        if len(learned) == at_most:
            break
    if not learned or (strict and problems):
        if len(problems) > 3:
            problems[3:] = [f"and {len(problems) - 3} more"]
        causes = "; ".join(problems)
        raise ValueError(f"{failure}: {causes} (n_samples={table.shape[0]}).")
    return learned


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


def robust_std(values: np.ndarray) -> float:
    """Return the median absolute deviation, scaled to match a normal's deviation.

    That median collapses once most values are equal or nearly so, as in a column of
    rainfall. It is then taken over the other values, so the result is zero only for
    constant or empty data. NaN and infinity are left out.
    """
    finite = values[np.isfinite(values)].astype(np.float64, copy=False)
    if finite.size == 0:
        return 0.0
    deviations = np.abs(finite - np.median(finite))
    while True:
        typical = np.median(deviations)
        for share, reach in _SPIKE_LIMITS:
            far = deviations[deviations > reach * typical]
            # One or two values are outliers, however few the others.
            if len(far) > (max(share * len(finite), 2) if typical else 0):
                deviations = far
                break
        else:
            return float(typical / _NORMAL_MAD)

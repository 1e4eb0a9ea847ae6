"""Damage to features as plain numbers: a kind of step for each kind of mechanism.

A step acts on the `columns` of X as the steps before left it. Its `name` is that of its
corruptor, for error messages.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np


class Tabulated(NamedTuple):
    """A function of one column, linear between its knots."""

    x: np.ndarray
    y: np.ndarray
    at_gap: float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(x), self.at_gap, np.interp(x, self.x, self.y))


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    columns: np.ndarray

    def without_time(self) -> Self:
        """Return the step for X without its first column, which it must not touch."""
        changes: dict[str, Any] = {}
        for name, value in vars(self).items():
            if name in ("columns", "drivers"):
                changes[name] = value - 1
            elif name == "stds":
                changes[name] = value[1:]
            elif isinstance(value, dict):
                changes[name] = {column - 1: value[column] for column in value}
        return replace(self, **changes)


@dataclass(frozen=True, eq=False)
class Gaps(Step):
    """Cells go missing at a `rate`, or with a chance that their own value sets."""

    rate: float
    by_value: dict[int, Tabulated] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Driven(Step):
    """Other columns set a chance. For a single driver, `chance` is its function."""

    drivers: np.ndarray
    chance: Tabulated | None


class DrivenGaps(Driven):
    """The chance is that of a gap in each of `columns`."""


class Selection(Driven):
    """The chance is in proportion to that of keeping the row. No column changes."""


@dataclass(frozen=True, eq=False)
class Noise(Step):
    """Gaussian noise, with a standard deviation for every column of X."""

    stds: np.ndarray


@dataclass(frozen=True, eq=False)
class Swaps(Step):
    """Cells take one of their column's other `choices`, each as likely."""

    rate: float
    choices: dict[int, np.ndarray]


@dataclass(frozen=True, eq=False)
class Sentinels(Step):
    """The gaps of the step before are written as a value, one for each column."""

    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Linear(Step):
    """`columns` become ``X[:, sources] @ matrix + offset + stds * Z``."""

    sources: np.ndarray
    matrix: np.ndarray
    offset: np.ndarray
    stds: np.ndarray


@dataclass(frozen=True, eq=False)
class Rotation(Linear):
    """The columns are their own sources. A gap stays one, and counts as `center`."""

    center: np.ndarray
    #: For each column, the values that many rows share, and how near counts as equal.
    atoms: list[np.ndarray]
    tolerance: np.ndarray

    def undo(self, turned: np.ndarray) -> np.ndarray:
        turned, seen = turned - self.center, ~np.isnan(turned)
        cells = turned @ np.linalg.inv(self.matrix)
        for row in np.flatnonzero(~seen.all(axis=1)):
            kept = seen[row]
            cells[row, kept] = np.linalg.solve(
                self.matrix[kept][:, kept].T, turned[row, kept]
            )
        cells += self.center
        for column, atoms, near in zip(
            cells.T, self.atoms, self.tolerance, strict=True
        ):
            if len(atoms):  # A rounding error would make a zero count as positive.
                nearest = atoms[np.searchsorted((atoms[1:] + atoms[:-1]) / 2, column)]
                if not (atoms % 1).any():
                    nearest = np.rint(column)
                np.copyto(column, nearest, where=abs(column - nearest) < near)
        return cells


class Appended(Linear):
    """The columns are new."""


def find_intact(steps: Sequence[Step]) -> set[Step]:
    """Return the steps whose drivers, sources or results no later step damages."""
    intact: set[Step] = set()
    damaged: set[int] = set()
    mixed: set[int] = set()  # the sources of linear steps that are not intact
    for step in reversed(steps):
        columns, survives = set(step.columns.tolist()), False
        if isinstance(step, Driven):
            survives = damaged.isdisjoint(step.drivers.tolist())
        elif isinstance(step, Linear):
            read = set(step.sources[step.matrix.any(axis=1)].tolist())
            survives = damaged.isdisjoint(read) and mixed.isdisjoint(columns)
            mixed |= set() if survives else read
        elif isinstance(step, Sentinels):
            survives = damaged.isdisjoint(columns)
        if survives:
            intact.add(step)
        if isinstance(step, DrivenGaps) or not (survives or isinstance(step, Appended)):
            damaged |= columns
    return intact


def find_lossy(steps: Sequence[Step]) -> list[Step]:
    """Return the steps that can be neither undone nor ignored."""
    intact = find_intact(steps)
    return [s for s in steps if isinstance(s, DrivenGaps) or s not in intact]


class NoAnswer(NotImplementedError):
    """Two things that the truth cannot be had for together."""

    @classmethod
    def of(cls, first: str, second: str, why: str) -> "NoAnswer":
        return cls(f"There is no truth for {first} followed by {second}: {why}.")

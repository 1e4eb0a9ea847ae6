"""Damage to features as plain numbers: a kind of step for each kind of mechanism.

A step acts on the `columns` of X as the steps before left it. Its `name` is that of its
corruptor, for error messages.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np


class Curve(NamedTuple):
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


@dataclass(frozen=True, eq=False)
class Gaps(Step):
    """Cells go missing at a `rate`, or with a chance that their own value sets."""

    rate: float
    by_value: dict[int, Curve] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Driven(Step):
    """Other columns set a chance. For a single driver, `chance` is its function."""

    drivers: np.ndarray
    chance: Curve | None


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
    magnitude: np.ndarray  # of each column's values before

    def undo(self, turned: np.ndarray) -> np.ndarray:
        turned, seen = turned - self.center, ~np.isnan(turned)
        cells = turned @ np.linalg.inv(self.matrix)
        for row in np.flatnonzero(~seen.all(axis=1)):
            kept = seen[row]
            cells[row, kept] = np.linalg.solve(
                self.matrix[kept][:, kept].T, turned[row, kept]
            )
        # Whole numbers and other exact values must come back without a rounding error.
        unit = 10.0 ** (11 - np.ceil(np.log10(self.magnitude)))
        return np.rint((cells + self.center) * unit) / unit


class Appended(Linear):
    """The columns are new."""


class NoAnswer(NotImplementedError):
    """Two things that the truth cannot be had for together."""

    @classmethod
    def of(cls, first: str, second: str, why: str) -> "NoAnswer":
        return cls(f"There is no truth for {first} followed by {second}: {why}.")

"""Wrong categories and mistyped text."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import count
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._frames import Block, Table, is_text, read_array
from sklearn_synth._random import RandomStateLike
from sklearn_synth.corruption._base import CONSTRAINTS, ValueCorruptor
from sklearn_synth.corruption._columns import (
    CONTENTS,
    UnsuitableColumn,
    observed_levels,
)
from sklearn_synth.corruption._draws import Draws

_KEYS = "1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm"
_NEIGHBORS = {
    key: row[max(i - 1, 0) : i] + row[i + 1 : i + 2]
    for row in (*_KEYS, *map(str.upper, _KEYS))
    for i, key in enumerate(row)
}


@dataclass(eq=False, repr=False)
class CategorySwapper(ValueCorruptor):
    """Replace random cells with another level of their column.

    Every other level seen in training is equally likely. Columns keep their dtype; a
    categorical one gains any level that it needs.

    Parameters
    ----------
    rate : float, default=0.1
        The chance that a cell changes, from 0 to 1.
    unseen : bool, default=False
        If True, cells get a level that the training data never had: the text "unseen",
        or among numbers the smallest free one of 0, 1, 2 and so on. With
        ``apply_to="test"`` this tries a model on new categories. Booleans have no
        level to spare.
    columns : int, str, slice, array-like or callable, default=None
        The columns to corrupt, as :class:`~sklearn.compose.ColumnTransformer` takes
        them. By default, the text, categorical and boolean columns of a frame, and
        every column of an array, less those that have no other level.
    apply_to : {"both", "train", "test"}, default="both"
        "train" corrupts in `fit_transform` only, "test" in `transform` only.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, a higher rate makes the same swaps and more.

    Attributes
    ----------
    categories_ : list of ndarray
        The training levels of each of `columns_`, sorted.
    columns_ : ndarray of shape (n_columns,)
        The positions of the columns that it acts on.
    distinct_rows_ : bool
        Whether no two training rows were equal; see :ref:`batches`.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if those were distinct strings.

    See Also
    --------
    LabelFlipper : Does the same to the target.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_synth import CategorySwapper
    >>> X = pd.DataFrame({"colour": ["red", "green", "blue"] * 2, "size": range(6)})
    >>> CategorySwapper(0.3, random_state=0).fit_transform(X)["colour"].tolist()
    ['red', 'green', 'blue', 'blue', 'green', 'blue']
    >>> swapper = CategorySwapper(0.3, unseen=True, random_state=0)
    >>> swapper.fit_transform(X)["colour"].tolist()
    ['red', 'green', 'blue', 'unseen', 'green', 'blue']
    """

    rate: float = 0.1
    _: KW_ONLY
    unseen: bool = False
    columns: Any = None
    apply_to: str = "both"
    random_state: RandomStateLike = None

    _parameter_constraints = CONSTRAINTS | {"unseen": ["boolean"]}

    def _learn(self, table: Table) -> None:
        takes_numbers = self.columns is not None or table.names is None
        levels_of = partial(self._levels, takes_numbers=takes_numbers)
        learned = self._learn_each(table, levels_of, any_text=takes_numbers)
        self.categories_ = list(learned.values())
        self._choices = {
            position: _unseen_level(levels) if self.unseen else levels
            for position, levels in learned.items()
        }

    def _levels(self, column: Block, takes_numbers: bool) -> np.ndarray:
        if column.kind == "time":
            raise UnsuitableColumn("holds dates or durations, not categories")
        if column.kind == "number" and not takes_numbers:
            raise UnsuitableColumn(
                "holds numbers (name it in `columns` if they are codes)"
            )
        if column.kind == "boolean" and self.unseen:
            raise UnsuitableColumn("holds booleans, which have no unseen level")
        levels = observed_levels(column)
        if column.kind == "boolean":
            return np.array([False, True])
        if len(levels) == 1 and not self.unseen:
            raise UnsuitableColumn("is constant, so it has no other level")
        return levels

    def _eligible(self, cells: Block) -> np.ndarray:
        if not self.unseen:
            return cells.observed()
        # A test cell may hold the new level already.
        eligible = cells.observed()
        for i in range(len(cells.positions)):
            eligible[:, i] &= self._find(cells.cut(slice(None), slice(i, i + 1))) < 0
        return eligible

    def _mask(self, table: Table, draws: Draws) -> np.ndarray:
        return self._picked(table, draws)

    def _find(self, column: Block, rows: Any = slice(None)) -> np.ndarray:
        choices = self._choices[column.positions[0]]
        levels = pd.Index(choices, dtype=choices.dtype, tupleize_cols=False)
        return column.find_in(levels, rows)

    def _new_values(self, column: Block, rows: np.ndarray, draws: Draws) -> np.ndarray:
        choices, current = self._choices[column.positions[0]], self._find(column, rows)
        known = current >= 0
        uniform = draws.second.uniform(rows, column.positions)[:, 0]
        new = (uniform * (len(choices) - known)).astype(np.intp)
        if column.kind != "category" and is_text(read_array(choices)):
            raise UnsuitableColumn(f"holds no text, but had levels like {choices[0]!r}")
        return choices[new + (known & (new >= current))]


def _unseen_level(levels: np.ndarray) -> np.ndarray:
    """Return an array of one level that is not among the given ones."""
    taken = set(levels.tolist())
    if all(isinstance(level, Real) for level in taken):
        return np.array([next(n for n in count() if n not in taken)])
    texts = (f"unseen_{n}" if n else "unseen" for n in count())
    return np.array([next(text for text in texts if text not in taken)], dtype=object)


@dataclass(eq=False, repr=False)
class TypoInjector(ValueCorruptor):
    """Mistype random cells of text.

    Each gets one fault, and never stays as it was. A third are slips of a key (the next
    key on a QWERTY keyboard, or a character dropped, doubled or swapped with the next),
    a third change case, and a third gain a space at one end. Where a fault is
    impossible, as with case in digits, a character is doubled. Columns keep their
    dtype; a categorical one gains the levels that it needs.

    Parameters
    ----------
    rate : float, default=0.1
        The chance that a cell changes, from 0 to 1.
    columns : int, str, slice, array-like or callable, default=None
        The columns to corrupt, as :class:`~sklearn.compose.ColumnTransformer` takes
        them. By default, all that hold text, or every column of a numeric array. In a
        number, one digit slips to the next key; floats are written with six digits.
    apply_to : {"both", "train", "test"}, default="both"
        "train" corrupts in `fit_transform` only, "test" in `transform` only.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, a higher rate makes the same typos and more.

    Attributes
    ----------
    columns_ : ndarray of shape (n_columns,)
        The positions of the columns that it acts on.
    distinct_rows_ : bool
        Whether no two training rows were equal; see :ref:`batches`.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if those were distinct strings.

    See Also
    --------
    CategorySwapper : Gives cells another valid level.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_synth import TypoInjector
    >>> cities = pd.Series(["Oslo", "Bern", "Lima", "Rome", "Kyiv"])
    >>> TypoInjector(1, random_state=0).fit_transform(cities).tolist()
    ['oslo', 'Bernn', 'Liam', 'rome', 'Kyiv ']
    """

    rate: float = 0.1
    _: KW_ONLY
    columns: Any = None
    apply_to: str = "both"
    random_state: RandomStateLike = None

    def _learn(self, table: Table) -> None:
        is_numeric_array = table.names is None and "category" not in table.kinds
        check = partial(_check, numbers=self.columns is not None or is_numeric_array)
        self._learn_each(table, check, any_text=True)

    def _eligible(self, cells: Block) -> np.ndarray:
        return np.isfinite(cells.numbers())

    def _new_values(self, column: Block, rows: np.ndarray, draws: Draws) -> np.ndarray:
        _check(column, numbers=True)
        mistype = _mistype_number if column.kind == "number" else _mistype
        choices = draws.second.bits(rows, column.positions)[:, 0].tolist()
        return np.fromiter(map(mistype, column.labels(rows).tolist(), choices), object)


def _check(column: Block, numbers: bool) -> None:
    if column.kind == "number":
        if not numbers:
            raise UnsuitableColumn(
                "holds numbers (name it in `columns` to mistype them)"
            )
    elif not is_text(column):
        held = "other things" if column.kind == "category" else CONTENTS[column.kind]
        raise UnsuitableColumn(f"holds {held}, not text")


def _mistype(text: str, choice: int) -> str:
    """Make the fault that a random integer stands for."""
    choice, fault = divmod(choice, 12)
    choice, side = divmod(choice, 2)
    i = choice % max(len(text), 1)
    head, key, tail = text[:i], text[i : i + 1], text[i + 1 :]
    if fault >= 8:
        new = text + " " if side else " " + text
    elif fault >= 4:
        cases = [
            new for new in (text.upper(), text.lower(), text.title()) if new != text
        ]
        new = cases[side % len(cases)] if cases else text
    else:
        slips = (
            _next_key(key, side) + tail,
            tail,
            key * 2 + tail,
            tail[:1] + key + tail[1:],
        )
        new = head + slips[fault]
    return new if new not in (text, "") else head + (key * 2 or " ") + tail


def _mistype_number(number: float, choice: int) -> float:
    text = str(number) if isinstance(number, int) else f"{number:.6g}"
    digits = [i for i, key in enumerate(text.partition("e")[0]) if key.isdigit()]
    i = digits[choice // 2 % len(digits)]
    return type(number)(text[:i] + _next_key(text[i], choice % 2) + text[i + 1 :])


def _next_key(key: str, side: int) -> str:
    neighbors = _NEIGHBORS.get(key, key)
    return neighbors[-1:] if side else neighbors[:1]

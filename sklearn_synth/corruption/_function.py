"""A corruptor made of a user's function."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._frames import Block, Table, is_text, read_array, read_table
from sklearn_synth._random import RandomStateLike
from sklearn_synth.corruption._base import CONSTRAINTS, ValueCorruptor
from sklearn_synth.corruption._columns import CONTENTS, UnsuitableColumn
from sklearn_synth.corruption._draws import Draws


@dataclass(eq=False, repr=False)
class FunctionCorruptor(ValueCorruptor):
    """Change random cells with a function of your own.

    It picks the cells and handles containers, columns and seeds, so the result works
    in pipelines, studies and plots as the built-in corruptors do. A recipe can name it
    once the function is :func:`registered <sklearn_synth.register>`.

    Parameters
    ----------
    func : callable
        ``func(values, rng)`` gets the picked cells of one column, in a random order and
        without gaps, and a NumPy ``Generator``. It returns a new value for each, or one
        for all. Numbers come as floats or 64-bit integers, text as objects, dates as
        ``datetime64`` in UTC. They must stay of that kind, but integers may turn into
        floats, and None or NaN makes a gap.
    rate : float, default=1.0
        The chance that a cell is picked, from 0 to 1.
    columns : int, str, slice, array-like or callable, default=None
        The columns to corrupt, as :class:`~sklearn.compose.ColumnTransformer` takes
        them. By default, all.
    apply_to : {"both", "train", "test"}, default="both"
        "train" corrupts in `fit_transform` only, "test" in `transform` only.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, a higher rate passes the same cells first and then
        more, with the same `rng`.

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

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_synth import FunctionCorruptor
    >>> X = pd.DataFrame({"age": [23, 38, 41, 57], "city": ["Oslo", "Bern"] * 2})
    >>> def to_decades(values, rng):
    ...     return values // 10 * 10
    >>> FunctionCorruptor(to_decades, columns="age").fit_transform(X)["age"].tolist()
    [20, 30, 40, 50]
    """

    func: Callable[[np.ndarray, np.random.Generator], Any]
    rate: float = 1.0
    columns: Any = None
    _: KW_ONLY
    apply_to: str = "both"
    random_state: RandomStateLike = None

    _parameter_constraints = CONSTRAINTS | {"func": [callable]}

    def _learn(self, table: Table) -> None:
        self._learn_each(table, _flat, any_text=True)

    def _new_values(self, column: Block, rows: np.ndarray, draws: Draws) -> np.ndarray:
        # In the order of their draws, the cells of a lower rate come first. With its
        # place in the low bits of each key, a plain sort does for a stable argsort.
        keys = draws.bits(rows, column.positions)[:, 0].astype(np.uint64) << 32
        order = np.sort(keys | np.arange(len(rows), dtype=np.uint64)).astype(np.uint32)
        rng = draws.generator(rows[order[0]], column.positions[0])
        cells = column.labels(rows[order])
        if cells.dtype.kind in "iu" and cells.itemsize < 8:  # These would wrap around.
            cells = cells.astype(np.int64)
        try:
            returned = self.func(cells, rng)
        except Exception as error:
            error.add_note(
                f"FunctionCorruptor called func on column {column.positions[0]}, which "
                f"holds {CONTENTS[column.kind]}. Choose its columns with `columns`."
            )
            raise
        is_array = hasattr(returned, "dtype")
        values = np.asarray(returned) if is_array else np.array(returned, dtype=object)
        if values.shape not in ((), rows.shape):
            raise UnsuitableColumn(
                f"has {len(rows)} picked cells, but func returned shape {values.shape}"
            )
        by_row = np.empty(rows.shape, values.dtype)
        by_row[order] = values
        return by_row

    def _corrupt(self, table: Table, draws: Draws) -> Any:
        changes, gaps = {}, table.empty_mask()
        for position, (rows, values) in self._changes(table, draws):
            missing = pd.isna(values)
            gaps[rows[missing], position] = True
            if not missing.all():
                labels = _of_its_kind(table, position, values[~missing])
                changes[position] = rows[~missing], labels
        result = table.with_values(changes)
        if not gaps.any():
            return result
        return read_table(result).with_gaps(np.flatnonzero(gaps.any(axis=0)), gaps)


def _flat(column: Block) -> None:
    if column.kind == "nested":
        raise UnsuitableColumn(f"holds {CONTENTS['nested']}")


def _of_its_kind(table: Table, position: int, values: np.ndarray) -> np.ndarray:
    """Return what a function gave, if the column can hold it."""
    old, new = table.column(position), read_array(values)
    if old.kind == "category":
        fits = new.kind != "nested" and (is_text(new) or not is_text(old))
    elif old.kind == "time":
        fits = new.kind == "time" and new.is_duration == old.is_duration
    else:
        fits = new.kind in ("number", "boolean")
    if not fits:
        raise ValueError(
            f"func returned {values[0]!r} for {table.describe(position)}, which holds "
            f"{CONTENTS[old.kind]}. A column must keep its kind of value."
        )
    return new.labels(slice(None))

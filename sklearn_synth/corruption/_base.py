"""What every corruptor promises, and the bases of those that damage features.

A corruptor never modifies its input, and returns the kind of container that it got.
It draws from a stream of its own, and at one seed a higher strength does the same
damage and more. It is a dataclass of its parameters, which gives it the constructor
that scikit-learn expects: one that stores its arguments and does nothing else.

Each base adds one promise to the one before it. A `FeatureCorruptor` is a transformer,
a `CellCorruptor` keeps the shape of X, a `RateCorruptor` picks a share of the cells,
and a `ValueCorruptor` writes new values into those.
"""

from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from sklearn_synth._frames import Block, Table, for_set_output, header, read_table
from sklearn_synth._random import RandomStateLike, derive_seed, resolve_seed
from sklearn_synth._sklearn import Interval, StrOptions, fit_context, get_output_config
from sklearn_synth._validation import RANDOM_STATE, RATE
from sklearn_synth.corruption._columns import UnsuitableColumn, learn_columns
from sklearn_synth.corruption._draws import (
    Draws,
    has_repeats,
    hash_rows,
    smallest_batch,
)

_COLUMNS = [None, Integral, str, slice, "array-like", callable]
#: The constraints of the parameters that several corruptors have.
CONSTRAINTS: dict[str, list[Any]] = {
    "rate": [RATE],
    "strength": [Interval(Real, -100, 100, closed="both")],
    "depends_on": _COLUMNS,
    "missing_value": [None, Real, str, date, np.datetime64],
    "plausible": ["boolean"],
    "columns": _COLUMNS,
    "apply_to": [StrOptions({"both", "train", "test"})],
    "random_state": RANDOM_STATE,
}


class Corruptor(BaseEstimator, metaclass=ABCMeta):
    """An estimator with a seed, a strength, and a record of the columns of X."""

    #: The parameter that a robustness curve varies by default.
    strength_parameter: ClassVar[str]
    _parameter_constraints = CONSTRAINTS
    random_state: RandomStateLike
    _kinds: dict[int, str]  # of the columns whose values were learned

    @classmethod
    @cache  # It reads the signature, several times for each clone and each fit.
    def _get_param_names(cls) -> list[str]:
        return super()._get_param_names()

    def _read(self, X: Any, *, reset: bool) -> Table:
        table = read_table(X)
        if 0 in table.shape:
            raise ValueError(f"X is empty: its shape is {table.shape}.")
        validate_data(self, header(table), reset=reset, skip_check_array=True)
        return table

    def _read_fitted(self, X: Any) -> Table:
        check_is_fitted(self)
        table = self._read(X, reset=False)
        for position, then in self._kinds.items():
            now = table.kinds[position]
            # Any value can be looked up among levels, and a boolean is 0 or 1.
            if then in (now, "category") or {then, now} == {"boolean", "number"}:
                continue
            if table.column(position).observed().any():
                raise ValueError(
                    f"X has {now} values in {table.describe(position)}, which had "
                    f"{then} values in fit. Convert it to the type it had then."
                )
        return table


class FeatureCorruptor(TransformerMixin, Corruptor):
    """A transformer whose randomness follows the rows. See `Draws` for how."""

    columns: Any
    # A study sets these in place of the hashes of the rows, so that its conditions are
    # damaged in the same places even where their values differ.
    _row_keys: np.ndarray | None = None
    _damages_runs = False  # of rows, so that the damage always depends on the batch

    @fit_context(prefer_skip_nested_validation=True)
    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the columns, learn their statistics and fix the seed.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The training data. A series counts as one column.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted corruptor.
        """
        self._fit(X)
        return self

    @fit_context(prefer_skip_nested_validation=True)
    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and corrupt X as training data.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The training data. It is not modified.
        y : None
            Ignored.

        Returns
        -------
        X_new : ndarray or DataFrame of shape (n_samples, n_features_out)
            A new container of the same type as X.
        """
        table, hashes = self._fit(X)
        if not self._acts_on("train"):
            return self._output(table.copy())
        return self._output(self._corrupt(table, self._draws_for(table, hashes)))

    def transform(self, X: Any) -> Any:
        """Corrupt X as test data.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The data. It is not modified.

        Returns
        -------
        X_new : ndarray or DataFrame of shape (n_samples, n_features_out)
            A new container of the same type as X.
        """
        table = self._read_fitted(X)
        if not self._acts_on("test"):
            return self._output(table.copy())
        return self._output(self._corrupt(table, self._draws_for(table)))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "distinct_rows_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _learn(self, table: Table) -> None:
        """Learn what the mechanism needs. This may narrow ``columns_``."""

    @abstractmethod
    def _corrupt(self, table: Table, draws: Draws) -> Any:
        """Return the corrupted container."""

    def _acts_on(self, part: str) -> bool:
        return True

    def _learn_each(
        self, table: Table, learn: Callable[[Block], Any], any_text: bool = False
    ) -> dict[int, Any]:
        """Learn from each of ``columns_``, and narrow those to the suitable ones.

        Only a default choice may skip a column.
        """
        strict = self.columns is not None
        what = "all of `columns`" if strict else "any column of X"
        failure = f"{type(self).__name__} cannot act on {what}"
        learned = learn_columns(table, self.columns_, learn, failure, strict, any_text)
        self._kinds.update((j, table.kinds[j]) for j in learned)
        self.columns_: np.ndarray = np.array(list(learned))
        return learned

    def _learn_spreads(self, table: Table, learn: Callable[[Block], Any]) -> np.ndarray:
        """Learn a centre and a scale, as two rows with 0 for the columns left alone."""
        spreads, learned = np.zeros((2, table.shape[1])), self._learn_each(table, learn)
        spreads[:, self.columns_] = np.transpose(list(learned.values()))
        return spreads

    def _fit(self, X: Any) -> tuple[Table, np.ndarray]:
        self.__dict__.pop("distinct_rows_", None)  # A failed fit leaves nothing usable.
        table = self._read(X, reset=True)
        self.seed_ = resolve_seed(self.random_state)
        self._stream_seed = derive_seed(self.seed_, type(self).__name__)
        self.columns_, self._kinds = self._candidates(table), {}
        self._learn(table)
        if not any(tile.observed().any() for tile in table.tiles(self.columns_)):
            raise ValueError(
                f"{type(self).__name__} has nothing to corrupt: every cell is missing "
                f"in {table.describe(self.columns_[0])} and in any other chosen column."
            )
        hashes = hash_rows(table)
        self.distinct_rows_ = not has_repeats(hashes)
        self._smallest_batch = 1 if self.distinct_rows_ else smallest_batch(hashes)
        return table, hashes

    def _candidates(self, table: Table) -> np.ndarray:
        if self.columns is None and len(table.sparse) < table.shape[1]:
            return np.delete(np.arange(table.shape[1]), list(table.sparse))
        key = slice(None) if self.columns is None else self.columns
        positions = np.unique(table.find(key, "columns"))
        if len(sparse := np.intersect1d(positions, table.sparse).astype(int)):
            raise TypeError(
                f"X has the sparse {table.describe(sparse[0])}, which would turn "
                "dense. Call .sparse.to_dense() on it if that fits in memory."
            )
        return positions

    def _draws_for(self, table: Table, known: np.ndarray | None = None) -> Draws:
        """Return the draws for a batch. Those of `fit` come with `known` hashes."""
        if self._row_keys is not None:
            return Draws.by_row(self._row_keys, self._stream_seed)
        if table.shape[0] < self._smallest_batch:
            raise ValueError(
                f"{type(self).__name__} was fitted on rows that often repeat, and "
                f"needs batches of at least {self._smallest_batch} rows, got "
                f"{table.shape[0]}. Smaller ones would recur, each time with the same "
                "damage, and miss the rate. Transform the rows together, and split "
                "them afterwards."
            )
        hashes = hash_rows(table) if known is None else known
        if self._damages_runs or not self.distinct_rows_:
            return Draws.by_batch(hashes, self._stream_seed)
        return Draws.by_row(hashes, self._stream_seed, distinct=known is not None)

    def _output(self, result: Any) -> Any:
        library = get_output_config("transform", self)["dense"]
        if library == "default":
            return result
        return for_set_output(result, library, self.get_feature_names_out())


class CellCorruptor(OneToOneFeatureMixin, FeatureCorruptor):
    """A corruptor that can act on one side only, and say which cells it changes."""

    apply_to: str

    def get_mask(self, X: Any) -> np.ndarray:
        """Return the cells that corrupting X changes, whatever `apply_to` is.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The clean data.

        Returns
        -------
        mask : ndarray of bool of shape (n_samples, n_features)
            True where a cell changes. A cell that is already missing never does.
        """
        table = self._read_fitted(X)
        mask = self._mask_for(table)
        return mask[:, 0] if table.is_series else mask

    def _is_idle(self) -> bool:
        return getattr(self, self.strength_parameter) == 0

    def _acts_on(self, part: str) -> bool:
        return not self._is_idle() and self.apply_to in ("both", part)

    def _mask_for(self, table: Table) -> np.ndarray:
        if self._is_idle():
            return table.empty_mask()
        return self._mask(table, self._draws_for(table))

    def _mask(self, table: Table, draws: Draws) -> np.ndarray:
        """Corrupt the table, and compare."""
        mask, result = table.empty_mask(), read_table(self._corrupt(table, draws))
        for old in table.select(self.columns_):
            if old.levels is None:
                changed = result.numbers(old.positions) != old.numbers()
            else:
                levels = pd.Index(old.levels, dtype=object, tupleize_cols=False)
                codes = result.column(old.positions[0]).find_in(levels)
                changed = codes[:, None] != old.values
            mask[old.index] = changed & old.observed()
        return mask


class RateCorruptor(CellCorruptor):
    """A corruptor that changes a share of the cells."""

    strength_parameter = "rate"
    rate: float

    def realized_rate(self, X: Any) -> float:
        """Return the share of eligible cells that corrupting X changes.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The clean data.

        Returns
        -------
        rate : float
            The cells in `get_mask`, over the cells of the chosen columns that could
            have been. NaN if there are none of those.
        """
        n_changed, n_eligible = self._count_changes(X)
        return float(n_changed / n_eligible) if n_eligible else np.nan

    def _count_changes(self, X: Any) -> tuple[int, int]:
        """Return how many cells change, and how many could."""
        table = self._read_fitted(X)
        tiles = table.tiles(self.columns_)
        n_eligible = sum(np.count_nonzero(self._eligible(tile)) for tile in tiles)
        return int(np.count_nonzero(self._mask_for(table))), int(n_eligible)

    def _eligible(self, cells: Block) -> np.ndarray:
        """Tell which cells the corruptor could change."""
        return cells.observed()

    def _choose(self, table: Table, draws: Draws) -> Iterator[tuple[Block, np.ndarray]]:
        """Yield parts of the chosen columns, each with the cells picked in it."""
        for tile in table.tiles(self.columns_):
            yield tile, draws.below(tile.rows, tile.positions, float(self.rate))

    def _picked(self, table: Table, draws: Draws) -> np.ndarray:
        """Return the mask of the picked cells that are eligible."""
        mask = table.empty_mask()
        for cells, picked in self._choose(table, draws):
            if not (eligible := self._eligible(cells)).all():
                picked = picked & eligible
            mask[cells.index] = picked
        return mask


class ValueCorruptor(RateCorruptor):
    """A corruptor that gives the picked cells of each column new values."""

    @abstractmethod
    def _new_values(self, column: Block, rows: np.ndarray, draws: Draws) -> np.ndarray:
        """Return a value of the column's kind for each of the rows."""

    def _corrupt(self, table: Table, draws: Draws) -> Any:
        return table.with_values(dict(self._changes(table, draws)))

    def _changes(
        self, table: Table, draws: Draws
    ) -> Iterator[tuple[int, tuple[np.ndarray, np.ndarray]]]:
        picked = self._picked(table, draws)
        for position in self.columns_.tolist():
            if len(rows := np.flatnonzero(picked[:, position])):
                try:
                    values = self._new_values(table.column(position), rows, draws)
                except UnsuitableColumn as problem:
                    name, column = type(self).__name__, table.describe(position)
                    raise ValueError(f"{name}: {column} {problem}.") from None
                yield position, (rows, values)

"""The bases of the feature corruptors: containers, columns, seeds and ``apply_to``."""

from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from narwhals.dependencies import is_polars_dataframe, is_polars_series
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from sklearn_synth._frames import Block, Table, header, polars_to_pandas, read_table
from sklearn_synth._random import RandomStateLike, derive_seed, resolve_seed
from sklearn_synth._sklearn import StrOptions, fit_context, get_output_config
from sklearn_synth._validation import RANDOM_STATE, RATE
from sklearn_synth.corruption._columns import COLUMNS, T, learn_columns, resolve_columns
from sklearn_synth.corruption._draws import Draws, has_repeats, hash_rows


class FeatureCorruptor(TransformerMixin, BaseEstimator, metaclass=ABCMeta):
    """A transformer whose randomness follows the rows. See `Draws` for how."""

    #: The parameter that a robustness curve varies by default.
    strength_parameter: ClassVar[str]
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "columns": COLUMNS,
        "random_state": RANDOM_STATE,
    }
    columns: Any
    random_state: RandomStateLike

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
            return self._deliver(table.copy())
        draws = self._draws(hashes, repeats=not self.distinct_rows_)
        return self._deliver(self._corrupt(table, draws))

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
            return self._deliver(table.copy())
        return self._deliver(self._corrupt(table, self._draws_for(table)))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "distinct_rows_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _learn(self, table: Table, candidates: np.ndarray) -> np.ndarray:
        """Learn what the mechanism needs, and return the columns it will act on."""
        return candidates

    @abstractmethod
    def _corrupt(self, table: Table, draws: Draws) -> Any:
        """Return the corrupted container."""

    def _acts_on(self, part: str) -> bool:
        return True

    def _learn_each(
        self,
        table: Table,
        candidates: np.ndarray,
        learn: Callable[[Block], T],
        any_text: bool = False,
    ) -> dict[int, T]:
        """Learn column by column. Only a default choice may skip unsuitable ones."""
        strict = self.columns is not None
        what = "all of `columns`" if strict else "any column of X"
        failure = f"{type(self).__name__} cannot act on {what}"
        learned = learn_columns(
            table, candidates, learn, strict=strict, failure=failure, any_text=any_text
        )
        self._kinds.update((j, table.kinds[j]) for j in learned)
        return learned

    def _fit(self, X: Any) -> tuple[Table, np.ndarray]:
        self.__dict__.pop("distinct_rows_", None)  # A failed fit leaves nothing usable.
        table = self._read(X, reset=True)
        self.seed_ = resolve_seed(self.random_state)
        self._stream_seed = derive_seed(self.seed_, type(self).__name__)
        self._kinds: dict[int, str] = {}
        if self.columns is None:
            candidates = np.arange(table.shape[1])
        else:
            candidates = resolve_columns(table, self.columns, "columns")
        self.columns_ = self._learn(table, candidates)
        if not any(tile.observed().any() for tile in table.tiles(self.columns_)):
            raise ValueError(
                f"{type(self).__name__} has nothing to corrupt: every cell is missing "
                f"in {table.describe(self.columns_[0])} and in any other chosen column."
            )
        hashes = hash_rows(table)
        self.distinct_rows_ = not has_repeats(hashes)
        return table, hashes

    def _read(self, X: Any, *, reset: bool) -> Table:
        table = read_table(X)
        if 0 in table.shape:
            raise ValueError(f"X is empty: its shape is {table.shape}.")
        columns = header(table.names or (), table.shape[1])
        validate_data(self, columns, reset=reset, skip_check_array=True)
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

    def _draws_for(self, table: Table) -> Draws:
        hashes = hash_rows(table)
        return self._draws(hashes, self.distinct_rows_ and has_repeats(hashes))

    def _draws(self, hashes: np.ndarray, repeats: bool) -> Draws:
        if self.distinct_rows_:
            return Draws.by_row(hashes, self._stream_seed, repeats)
        return Draws.by_batch(hashes, self._stream_seed)

    def _deliver(self, result: Any) -> Any:
        """Make the conversions in which `set_output` would lose dtypes, or fail."""
        output = get_output_config("transform", self)["dense"]
        is_polars = is_polars_dataframe(result) or is_polars_series(result)
        if output == "pandas" and is_polars:
            return polars_to_pandas(result)
        has_objects = isinstance(result, np.ndarray) and result.dtype == object
        is_pandas = isinstance(result, pd.DataFrame | pd.Series)
        if output == "polars" and (has_objects or is_pandas):
            # polars takes a frame with distinct names, and makes nulls of its NaN.
            return pd.DataFrame(result).set_axis(self.get_feature_names_out(), axis=1)
        return result


class CellCorruptor(OneToOneFeatureMixin, FeatureCorruptor):
    """A corruptor that changes cells and keeps the shape."""

    _parameter_constraints = {
        **FeatureCorruptor._parameter_constraints,
        "apply_to": [StrOptions({"both", "train", "test"})],
    }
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

    @abstractmethod
    def _choose(self, table: Table, draws: Draws) -> Iterator[tuple[Block, np.ndarray]]:
        """Yield parts of the chosen columns, each with the cells picked in it."""

    def _eligible(self, cells: Block) -> np.ndarray:
        return cells.observed()

    def _acts_on(self, part: str) -> bool:
        is_active = getattr(self, self.strength_parameter) > 0
        return is_active and self.apply_to in ("both", part)

    def _mask_for(self, table: Table) -> np.ndarray:
        if getattr(self, self.strength_parameter) == 0:
            return table.empty_mask()
        return self._mask(table, self._draws_for(table))

    def _mask(
        self, table: Table, draws: Draws, only_eligible: bool = True
    ) -> np.ndarray:
        mask = table.empty_mask()
        for cells, picked in self._choose(table, draws):
            if only_eligible and not (eligible := self._eligible(cells)).all():
                picked = picked & eligible
            mask[cells.index] = picked
        return mask


class RateCorruptor(CellCorruptor):
    """A corruptor that changes a share of the cells; by default, independently."""

    strength_parameter = "rate"
    _parameter_constraints = {**CellCorruptor._parameter_constraints, "rate": [RATE]}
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
        table = self._read_fitted(X)
        tiles = table.tiles(self.columns_)
        n_eligible = sum(np.count_nonzero(self._eligible(tile)) for tile in tiles)
        n_changed = np.count_nonzero(self._mask_for(table))
        return float(n_changed / n_eligible) if n_eligible else np.nan

    def _choose(self, table: Table, draws: Draws) -> Iterator[tuple[Block, np.ndarray]]:
        for tile in table.tiles(self.columns_):
            yield tile, draws.below(tile.rows, tile.positions, float(self.rate))

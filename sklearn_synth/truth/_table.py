"""A logistic model of categorical and numeric columns."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from sklearn_synth._shares import check_numbers
from sklearn_synth.truth._arrays import blocks
from sklearn_synth.truth._classification import ClassificationTruth
from sklearn_synth.truth._integration import pick

# Up to here, one comparison per level beats a binary search.
_FEW_LEVELS = 32


@dataclass(eq=False, repr=False)
class TableTruth(ClassificationTruth):
    """Independent columns whose effects add up to the log-odds of class 1."""

    categorical: dict[str, dict[Hashable, tuple[float, float]]]
    numeric: dict[str, float]
    intercept: float

    as_frame = True

    @property
    def classes_(self) -> np.ndarray:
        return np.arange(2, dtype=np.int64)

    @property
    def n_features_in_(self) -> int:
        return len(self.categorical) + len(self.numeric)

    @property
    def _width(self) -> int:
        return 2  # columns are added up one at a time

    def _feature_names(self) -> list[str]:
        return [*self.categorical, *self.numeric]

    def _levels(self, name: str) -> tuple[pd.Index, np.ndarray, np.ndarray]:
        """Return a column's levels, their frequencies and their effects."""
        levels = self.categorical[name]
        frequencies, effects = np.array(list(levels.values())).T
        return pd.Index(list(levels), tupleize_cols=False), frequencies, effects

    def _draw(self, n_samples: Any, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
        n_rows = int(n_samples)
        columns = {}
        log_odds = np.full(n_rows, self.intercept)
        for name in self.categorical:
            levels, frequencies, effects = self._levels(name)
            codes = np.empty(n_rows, dtype=np.min_scalar_type(-len(levels)))
            for rows in blocks(n_rows, 2):
                codes[rows] = _choose(frequencies, rng.random(rows.stop - rows.start))
                log_odds[rows] += effects.take(codes[rows])
            columns[name] = pd.Categorical.from_codes(codes, levels, validate=False)
        for name, slope in self.numeric.items():
            columns[name] = values = rng.standard_normal(n_rows)
            for rows in blocks(n_rows, 2):
                log_odds[rows] += slope * values[rows]
        y = np.empty(n_rows, dtype=np.int64)
        for rows in blocks(n_rows, 2):
            y[rows] = _bernoulli(log_odds[rows], rng)
        return pd.DataFrame(columns, copy=False), y

    def _check_X(self, X: Any) -> Any:
        X = self._check_columns(X)
        return X if isinstance(X, np.ndarray) else nw.from_native(X, eager_only=True)

    def _posterior(self, X: Any) -> np.ndarray:
        if isinstance(X, np.ndarray):
            columns = iter(X.T)
        else:
            # pandas' own arrays spare a categorical column from being spelled out.
            native = X.implementation.is_pandas()
            columns = (
                column.to_native().array if native else column.to_numpy()
                for column in X.iter_columns()
            )
        log_odds = np.full(len(X), self.intercept)
        for name, values in zip(self._feature_names(), columns, strict=True):
            if pd.isna(values).any():
                raise ValueError(
                    f"Column {name!r} has missing values; a truth needs complete rows."
                )
            log_odds += self._effects(name, values)
        return _from_log_odds(log_odds)

    def _effects(self, name: str, values: Any) -> np.ndarray:
        if name in self.numeric:
            return self.numeric[name] * check_numbers(values, f"Column {name!r}")
        levels, _, effects = self._levels(name)
        codes = levels.get_indexer(values)
        if (codes < 0).any():
            raise ValueError(
                f"Column {name!r} holds the unknown level "
                f"{values[codes < 0].tolist()[0]!r}; its levels are {levels.tolist()}."
            )
        return effects[codes]

    @property
    def _n_latent(self) -> int:
        return 1 + len(self.categorical)

    def _latent_posterior(self, unit: np.ndarray) -> np.ndarray:
        # The numeric terms add up to one normal variable.
        spread = math.hypot(*self.numeric.values())
        log_odds = self.intercept + spread * ndtri(unit[:, 0])
        for name, uniform in zip(self.categorical, unit.T[1:], strict=True):
            _, frequencies, effects = self._levels(name)
            log_odds += effects[pick(frequencies, uniform)]
        return _from_log_odds(log_odds)


def _from_log_odds(log_odds: np.ndarray) -> np.ndarray:
    return expit(np.column_stack([-log_odds, log_odds]))


def _choose(frequencies: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """Return what ``Generator.choice`` with `p` makes of these uniform draws."""
    if len(frequencies) > _FEW_LEVELS:
        return pick(frequencies, uniform)
    edges = frequencies.cumsum()
    codes = np.zeros(len(uniform), dtype=np.int8)
    for edge in edges[:-1] / edges[-1]:
        codes += (uniform >= edge).view(np.int8)
    return codes


def _bernoulli(log_odds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return ``rng.binomial(1, expit(log_odds))``, without its set-up for each row.

    It gives the less likely outcome when one uniform draw exceeds the other's chance.
    """
    surprise = rng.random(len(log_odds)) * (1 + np.exp(-np.abs(log_odds))) > 1
    return surprise ^ (log_odds > 0)

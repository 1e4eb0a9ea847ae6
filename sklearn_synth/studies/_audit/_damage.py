"""One draw of a trial's damage."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from sklearn_synth._random import combine_seeds, derive_seed
from sklearn_synth.corruption._apply import apply_corruptor, flatten


class Trial(NamedTuple):
    """One corruptor to try, and how its finding is labelled."""

    corruptor: Any
    name: str
    column: Any
    level: str
    phrase: str
    # If set, the corruptor needs this column alone, and is spared reading the others.
    position: int | None = None


class Damaged(NamedTuple):
    X: Any
    mask: np.ndarray  # (n_samples, n_cells): what changed

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.mask.any(axis=1))


def damage(trial: Trial, X: Any, seed: int, draw: int) -> Damaged:
    """Draw the damage. The two levels of a fault share a seed, and so are nested."""
    steps = clone(flatten(trial.corruptor))
    for index, step in enumerate(steps):
        if hasattr(step, "random_state"):
            outer = derive_seed(seed, draw, index)
            step.random_state = combine_seeds(outer, step.random_state)
    if trial.position is None or len(X.shape) == 1:
        result = apply_corruptor(steps, X, ignore_apply_to=True)
        return Damaged(result.X, result.X_mask.reshape(X.shape[0], -1))
    steps[0].columns = 0
    result = apply_corruptor(steps, take_column(X, trial.position))
    mask = np.zeros(X.shape, dtype=bool, order="F")
    mask[:, trial.position] = result.X_mask[:, 0]
    return Damaged(_with_column(X, trial.position, result.X), mask)


def take_column(X: Any, position: int) -> Any:
    """Return a table of one column."""
    return X if len(X.shape) == 1 else getattr(X, "iloc", X)[:, [position]]


def _with_column(X: Any, position: int, column: Any) -> Any:
    if isinstance(X, np.ndarray):
        X = X.astype(np.result_type(X, column))
        X[:, [position]] = column
    elif isinstance(X, pd.DataFrame):
        X = X.copy(deep=False)
        X.isetitem(position, column.iloc[:, 0])
    else:
        X = X.with_columns(column.to_series())
    return X

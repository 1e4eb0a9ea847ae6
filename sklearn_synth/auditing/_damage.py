"""One draw of a trial's damage."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sklearn_synth._frames import take_column, with_column
from sklearn_synth._random import RandomStateLike, combine_seeds, derive_seed, reseeded
from sklearn_synth.corruption._chains import apply_chain, apply_to_all, flatten


class Trial(NamedTuple):
    """One corruptor to try, and how its finding is labelled."""

    corruptor: Any
    name: str
    column: Any
    level: str
    phrase: str
    # If set, the corruptor needs this column alone, and is spared reading the others.
    position: int | None = None


class DamagedRows(NamedTuple):
    X: Any
    mask: np.ndarray  # (n_samples, n_cells): what changed

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.mask.any(axis=1))


def damage(trial: Trial, X: Any, seed: int, draw: int) -> DamagedRows:
    """Draw the damage. The two levels of a fault share a seed, and so are nested."""
    steps = [
        reseeded(step, partial(_seed_of, derive_seed(seed, draw, index)))
        for index, step in enumerate(flatten(trial.corruptor))
    ]
    if trial.position is None or len(X.shape) == 1:
        result = apply_to_all(steps, X)
        return DamagedRows(result.X, result.X_mask.reshape(X.shape[0], -1))
    steps[0].columns = 0
    (result,) = apply_chain(steps, (take_column(X, trial.position), None))
    mask = np.zeros(X.shape, dtype=bool, order="F")
    mask[:, trial.position] = result.X_mask[:, 0]
    return DamagedRows(with_column(X, trial.position, result.X), mask)


def _seed_of(seed: int, path: str, own: RandomStateLike) -> RandomStateLike:
    return combine_seeds(derive_seed(seed, path) if path else seed, own)

"""The draws of a trial's damage."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sklearn_synth._frames import (
    differences,
    stack,
    take_column,
    take_rows,
    with_column,
)
from sklearn_synth._random import RandomStateLike, combine_seeds, derive_seed, reseeded
from sklearn_synth.auditing._faults import Trial
from sklearn_synth.corruption._chains import apply_to_all, flatten


class Draw(NamedTuple):
    """X as one draw damaged it, or only its column at `position`."""

    cells: Any
    mask: np.ndarray  # of shape (n_samples, n_cells): what changed
    position: int | None

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.mask.any(axis=1))


def draw(trial: Trial, X: Any, seed: int, number: int) -> Draw:
    """Draw the damage. The two levels of a fault share a seed, and so are nested."""
    steps = [
        reseeded(step, partial(_seed_of, derive_seed(seed, number, index)))
        for index, step in enumerate(flatten(trial.corruptor))
    ]
    position = trial.position if len(X.shape) == 2 else None
    if position is not None:
        steps[0].columns, X = 0, take_column(X, position)
    result = apply_to_all(steps, X)
    # On one column, comparing is quicker than the corruptor's own mask.
    mask = result.X_mask if position is None else differences(X, result.X)
    return Draw(result.X, mask.reshape(X.shape[0], -1), position)


def damaged_rows(X: Any, draws: Sequence[Draw], rows: Sequence[np.ndarray]) -> Any:
    """Return one table with some `rows` of each draw."""
    cells = stack([take_rows(d.cells, r) for d, r in zip(draws, rows, strict=True)])
    if draws[0].position is None:
        return cells
    return with_column(take_rows(X, np.concatenate(rows)), draws[0].position, cells)


def _seed_of(seed: int, path: str, own: RandomStateLike) -> RandomStateLike:
    return combine_seeds(derive_seed(seed, path) if path else seed, own)

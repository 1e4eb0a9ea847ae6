"""The folds of a robustness curve."""

import copy
from collections.abc import Iterable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    check_cv,
)

from sklearn_synth._random import derive_seed
from sklearn_synth._validation import check_size
from sklearn_synth.studies._data import Part, count_rows
from sklearn_synth.studies._models import needs_groups
from sklearn_synth.studies._seeding import is_unseeded, seeded_clone


class Fold(NamedTuple):
    """One split of one repeat, as row positions."""

    repeat: int
    number: int
    train: np.ndarray
    test: np.ndarray


def make_folds(
    cv: Any, data: Part, stratified: bool, n_repeats: int, seed: int
) -> tuple[list[Fold], bool]:
    """Return the folds of all repeats, and whether each repeat has new ones."""
    if cv is None or isinstance(cv, Integral):  # None means 5, as in scikit-learn.
        cv = _default_splitter(int(cv or 5), stratified, data.groups is not None)
    splitter = check_cv(cv)
    if data.groups is None and needs_groups(splitter):
        raise ValueError(f"cv={cv!r} needs groups: pass one label per row.")

    reshuffled = is_unseeded(splitter)
    n_draws = n_repeats if reshuffled else 1
    n_splits = splitter.get_n_splits(*data)
    if n_splits == 0:
        raise ValueError("cv gives no folds. If it is a generator, it is used up.")
    n_rows = count_rows(data.X)
    check_size(f"The row numbers of cv's {n_splits} folds", n_draws, n_splits, n_rows)

    draws = []
    for repeat in range(n_draws):
        # A copy, so that a RandomState inside the user's splitter does not advance.
        drawn = (
            seeded_clone(splitter, derive_seed(seed, "folds", repeat))
            if reshuffled
            else copy.deepcopy(splitter)
        )
        draws.append(_positions(drawn.split(*data), n_rows))
    folds = [
        Fold(repeat, number, *split)
        for repeat in range(n_repeats)
        for number, split in enumerate(draws[repeat % n_draws])
    ]
    return folds, reshuffled


def _default_splitter(n_splits: int, stratified: bool, grouped: bool) -> Any:
    if grouped:
        splitter = StratifiedGroupKFold if stratified else GroupKFold
    else:
        splitter = StratifiedKFold if stratified else KFold
    return splitter(n_splits, shuffle=True)


def _positions(splits: Iterable[Any], n_rows: int) -> list[list[np.ndarray]]:
    """Turn masks, lists and slices into positions, which checks them too."""
    rows = np.arange(n_rows)
    try:
        positions = [[rows[train], rows[test]] for train, test in splits]
    except IndexError as error:
        raise ValueError(f"cv must give row positions or masks: {error}") from error
    if not all(len(part) for split in positions for part in split):
        raise ValueError("cv gives a fold with no training rows or no test rows.")
    return positions

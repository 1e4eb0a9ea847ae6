"""Cross-validation folds, and the standard errors that they allow."""

import copy
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection

from sklearn_synth._frames import count_rows
from sklearn_synth._random import derive_generator, derive_seed, seeded_clone
from sklearn_synth._validation import check_size
from sklearn_synth.studies._data import Part, codes_of
from sklearn_synth.studies._models import needs_groups

_N_SPLITS = 5


@dataclass(frozen=True, eq=False)
class Fold:
    """One split of one repeat, as row positions; generated data has no positions."""

    repeat: int
    number: int = 0
    train: Any = None
    test: Any = None

    @property
    def key(self) -> tuple[int, ...]:
        """What the seeds of this fold are derived from."""
        return (self.repeat,) if self.train is None else (self.repeat, self.number)

    def __str__(self) -> str:
        place = f"repeat {self.repeat}"
        return place if self.train is None else f"{place}, fold {self.number}"


@dataclass(frozen=True)
class Overlap:
    """How far the folds of a study share rows. By default they are independent."""

    test_train_ratio: float = 0.0
    splits: Mapping[tuple[int, int], int] | None = None  # equal for equal folds
    n_groups: int | None = None

    def estimate(self, values: pd.Series) -> pd.DataFrame:
        """Return ``mean``, ``se`` and ``df`` over the last two levels: repeat, fold.

        The variance has the correction of Nadeau and Bengio (2003), "Inference for the
        generalization error". A fold that recurs is averaged first, and counts once.
        """
        in_order = values.index.droplevel([-2, -1]).unique()
        table = values.unstack([-2, -1]).reindex(in_order)
        cells = table.to_numpy(float)
        if self.splits is not None:
            splits = np.array([self.splits[fold] for fold in table.columns])
            means = [cells[:, splits == s].mean(axis=1) for s in np.unique(splits)]
            cells = np.column_stack(means)
        n_folds, mean = cells.shape[1], cells.mean(axis=1)
        with np.errstate(invalid="ignore"):
            variance = ((cells - mean[:, None]) ** 2).sum(axis=1) / (n_folds - 1)
        error = np.sqrt(variance * (1 / n_folds + self.test_train_ratio))
        df = min(n_folds, self.n_groups or n_folds) - 1
        return pd.DataFrame({"mean": mean, "se": error, "df": df}, index=table.index)


class Folds:
    """The folds of all repeats, drawn when they are needed and the same each time.

    `order` holds the rows of a series from first to last, and then replaces `cv`.
    """

    def __init__(
        self,
        cv: Any,
        data: Part,
        order: np.ndarray | None,
        stratified: bool,
        n_repeats: int,
        seed: int,
    ) -> None:
        self.data, self.n_repeats, self.seed = data, n_repeats, seed
        self.n_groups = None if data.groups is None else codes_of(data.groups).max() + 1
        self.in_time_order = order is not None
        if order is not None:
            splits = model_selection.TimeSeriesSplit(min(_N_SPLITS, len(order) - 1))
            cv = [(order[train], order[test]) for train, test in splits.split(order)]
        elif cv is None or isinstance(cv, Integral):
            n_splits = _N_SPLITS if cv is None else int(cv)
            cv = _ShuffledFolds(min(n_splits, self.n_groups or n_splits), stratified)
        self.splitter = model_selection.check_cv(cv)
        if data.groups is None and needs_groups(self.splitter):
            raise ValueError(f"cv={cv!r} needs groups: pass one label per row.")
        self.reshuffled = _is_unseeded(self.splitter)
        self.n_splits = self.splitter.get_n_splits(*data)
        if self.n_splits == 0:
            raise ValueError("cv gives no folds. If it is a generator, it is used up.")
        what = f"The row numbers of cv's {self.n_splits} folds"
        check_size(what, self.n_splits, count_rows(data.X))
        self._first = self._draw(0)

    def __iter__(self) -> Iterator[Fold]:
        for repeat in range(self.n_repeats):
            splits = self._draw(repeat) if repeat and self.reshuffled else self._first
            yield from (Fold(repeat, k, *split) for k, split in enumerate(splits))

    def overlap(self) -> Overlap:
        seen: dict[bytes, int] = {}
        splits, ratios = {}, []
        for fold in self:
            roles = np.zeros(count_rows(self.data.X), dtype=np.int8)
            roles[fold.train], roles[fold.test] = 1, 2
            split = seen.setdefault(hashlib.sha256(roles.data).digest(), len(seen))
            splits[fold.repeat, fold.number] = split
            ratios.append(len(fold.test) / len(fold.train))
        return Overlap(float(np.mean(ratios)), splits, self.n_groups)

    def _draw(self, repeat: int) -> list[list[np.ndarray]]:
        # A copy, so that a RandomState inside the user's splitter does not advance.
        splitter = (
            seeded_clone(self.splitter, derive_seed(self.seed, "folds", repeat))
            if self.reshuffled
            else copy.deepcopy(self.splitter)
        )
        return _positions(splitter.split(*self.data), count_rows(self.data.X))


@dataclass
class _ShuffledFolds:
    """scikit-learn's shuffled folds, also where classes or groups are too few."""

    n_splits: int
    stratified: bool
    random_state: Any = None

    def get_n_splits(self, *data: Any) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any, groups: Any) -> Iterable[Any]:
        options = {"shuffle": True, "random_state": self.random_state}
        strata = codes_of(y) if self.stratified else None
        has_enough = strata is not None and np.bincount(strata).min() >= self.n_splits

        def splits(kind: type, *labels: Any) -> list[Any]:
            return list(kind(self.n_splits, **options).split(X, *labels))

        if groups is not None:
            if has_enough:
                folds = splits(model_selection.StratifiedGroupKFold, y, groups)
                if all(len(test) for _, test in folds):
                    return folds
            return splits(model_selection.GroupKFold, y, groups)
        if has_enough:
            return splits(model_selection.StratifiedKFold, y)
        if strata is None or len(strata) < self.n_splits:
            return splits(model_selection.KFold)
        # Deal the rows out in turn, class by class.
        shuffled = derive_generator(self.random_state).permutation(len(strata))
        fold_of = np.lexsort((shuffled, strata)).argsort() % self.n_splits
        return [(fold_of != k, fold_of == k) for k in range(self.n_splits)]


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


def _is_unseeded(splitter: Any) -> bool:
    """Tell whether a splitter would draw from the global state."""
    has_no_seed = getattr(splitter, "random_state", 0) is None
    return has_no_seed and getattr(splitter, "shuffle", True)

"""The folds of given data, and the standard errors that they allow."""

import copy
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn import model_selection
from sklearn.base import is_classifier
from sklearn.utils import indexable
from sklearn.utils.metadata_routing import get_routing_for_object

from sklearn_synth._frames import count_rows, holds_classes, take_rows, time_order
from sklearn_synth._random import derive_generator, derive_seed, seeded_clone
from sklearn_synth._scoring import labels_in
from sklearn_synth._validation import check_labels, check_size
from sklearn_synth.studies._split import check_groups, codes_of

_N_SPLITS = 5
_MOST_KEPT = 100_000  # row positions
_ASK_FOR_CV = "cv=5 to shuffle the rows, or cv=TimeSeriesSplit() to keep their order"


class Rows(NamedTuple):
    """Rows to train or to score on."""

    X: Any
    y: Any
    groups: Any = None

    @classmethod
    def check(cls, X: Any, y: Any, groups: Any = None) -> Self:
        """Return a user's data, if no row lacks its target or its group."""
        X, y, groups = indexable(X, y, groups)
        return cls(X, check_labels(y, "y"), check_groups(groups))

    def take(self, rows: Any) -> "Rows":
        return Rows(*(take_rows(data, rows) for data in self))

    def classes(self, models: Mapping[str, Any]) -> list[Any]:
        """Return the classes whose shares a split should keep, if y has any."""
        is_declared = any(map(is_classifier, models.values()))
        return labels_in(self.y) if holds_classes(self.y, is_declared) else []

    def time_order(self, models: Mapping[str, Any], ask_for: str) -> Any:
        """Return the order of a series, or None. A truth among the models decides."""
        if self.groups is not None:
            return None
        truth = next((m for m in models.values() if hasattr(m, "is_series_")), None)
        return time_order(self.X, self.y, truth, ask_for)


class Fold(NamedTuple):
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
    """How far the folds of a study share rows."""

    splits: Mapping[tuple[int, int], int]  # by repeat and fold; equal for equal folds
    test_train_ratio: float = 0.0
    n_groups: int | None = None
    reshuffled: bool = True

    def estimate(self, values: pd.Series, skipna: bool = False) -> pd.DataFrame:
        """Return ``mean``, ``se`` and ``df`` over the last two levels: repeat, fold.

        Over J folds, the variance of the values is multiplied by 1 / J plus the ratio
        of test to training rows: Nadeau and Bengio (2003), "Inference for the
        generalization error". A fold that recurs is averaged first, and counts once.
        """
        in_order = values.index.droplevel([-2, -1]).unique()
        table = values.astype(float).unstack([-2, -1]).reindex(in_order).T
        if not skipna:
            table.loc[:, table.isna().any()] = np.nan
        table = table.groupby(table.index.map(self.splits)).mean()
        n_folds = table.count()
        with np.errstate(invalid="ignore"):  # An infinite score has no variance.
            error = np.sqrt(table.var() * (1 / n_folds + self.test_train_ratio))
        df = n_folds.clip(upper=self.n_groups) - 1
        return pd.DataFrame({"mean": table.mean(), "se": error, "df": df})


class Folds:
    """The folds of all repeats, drawn when they are needed and the same each time.

    Its public attributes and methods are those of `Samples`, which stands in its place
    for generated data.
    """

    def __init__(
        self,
        data: Any,
        models: Mapping[str, Any],
        n_repeats: int,
        seed: int,
        cv: Any = None,
        groups: Any = None,
    ) -> None:
        self.data = rows = Rows.check(data[0], data[1], groups)
        self._n_repeats, self._seed = n_repeats, seed
        self._n_groups = None if groups is None else codes_of(rows.groups).max() + 1
        self.classes, self.description = rows.classes(models), "Cross-validation"
        self.draw = partial(_divide, rows)  # Workers get this, and not all folds.
        order = rows.time_order(models, _ASK_FOR_CV) if cv is None else None
        if order is not None:
            self.description += ", in time order"
            splits = model_selection.TimeSeriesSplit(min(_N_SPLITS, len(order) - 1))
            cv = [(order[train], order[test]) for train, test in splits.split(order)]
        elif cv is None or isinstance(cv, Integral):
            n_splits = _N_SPLITS if cv is None else int(cv)
            n_splits = min(n_splits, self._n_groups or n_splits)
            cv = _ShuffledFolds(n_splits, stratified=bool(self.classes))
        self._splitter = model_selection.check_cv(cv)
        if groups is None and needs_groups(self._splitter):
            raise ValueError(f"cv={cv!r} needs groups: pass one label per row.")
        self.n_splits = self._splitter.get_n_splits(*rows)
        if self.n_splits == 0:
            raise ValueError("cv gives no folds. If it is a generator, it is used up.")
        what = f"The row numbers of cv's {self.n_splits} folds"
        check_size(what, self.n_splits, count_rows(rows.X))
        has_no_seed = getattr(self._splitter, "random_state", 0) is None
        self._reshuffled = has_no_seed and getattr(self._splitter, "shuffle", True)
        # A study goes through its folds more than once, so small ones are kept.
        n_kept = max(1, _MOST_KEPT // (self.n_splits * count_rows(rows.X)))
        self._splits = lru_cache(int(n_kept))(self._split)

    def __iter__(self) -> Iterator[Fold]:
        for repeat in range(self._n_repeats):
            splits = self._splits(repeat if self._reshuffled else 0)
            yield from (Fold(repeat, k, *split) for k, split in enumerate(splits))

    def identity(self, levels: Mapping[str, Any]) -> None:
        """The rows of a fold are the same in every condition."""

    def overlap(self) -> Overlap:
        seen: dict[bytes, int] = {}
        splits, ratios = {}, []
        for fold in self:
            roles = np.zeros(count_rows(self.data.X), dtype=np.int8)
            roles[fold.train], roles[fold.test] = 1, 2
            digest = hashlib.sha256(roles.data).digest()
            splits[fold.repeat, fold.number] = seen.setdefault(digest, len(seen))
            ratios.append(len(fold.test) / len(fold.train))
        return Overlap(splits, float(np.mean(ratios)), self._n_groups, self._reshuffled)

    def _split(self, repeat: int) -> list[list[np.ndarray]]:
        """Return positions for masks, lists and slices too, which also checks them."""
        # A copy, so that a RandomState inside the user's splitter does not advance.
        splitter = (
            seeded_clone(self._splitter, derive_seed(self._seed, "folds", repeat))
            if self._reshuffled
            else copy.deepcopy(self._splitter)
        )
        rows = np.arange(count_rows(self.data.X))
        try:
            splits = [[rows[a], rows[b]] for a, b in splitter.split(*self.data)]
        except IndexError as error:
            raise ValueError(f"cv must give row positions or masks: {error}") from error
        if not all(len(part) for split in splits for part in split):
            raise ValueError("cv gives a fold with no training rows or no test rows.")
        return splits


def _divide(rows: Rows, fold: Fold, levels: Any) -> tuple[Rows, Rows, None, dict]:
    return rows.take(fold.train), rows.take(fold.test), None, {}


def needs_groups(splitter: Any) -> bool:
    """Tell whether a splitter asks for ``groups``."""
    return bool(get_routing_for_object(splitter).consumes("split", ["groups"]))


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

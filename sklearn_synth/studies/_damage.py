"""Applying a corruptor of either kind to the chosen side of a fold."""

import copy
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from sklearn_synth._random import derive_seed, resolve_seed
from sklearn_synth.studies._blame import blame
from sklearn_synth.studies._data import Part
from sklearn_synth.studies._folds import Fold
from sklearn_synth.studies._levels import Level
from sklearn_synth.studies._seeding import walk


class Damaged(NamedTuple):
    """Both sides of a fold, and the share that changed on the corrupted ones."""

    train: Part
    test: Part
    rate: float | None

    @property
    def sides(self) -> tuple[Part, Part]:
        return self.train, self.test


@dataclass(frozen=True)
class Damage:
    """A corruptor, the parameter to vary, and where it applies."""

    corruptor: Any
    param_name: str
    apply_to: str
    seed: int

    @property
    def on_target(self) -> bool:
        return hasattr(self.corruptor, "fit_resample")

    def apply(self, data: Part, fold: Fold, level: Level) -> Damaged:
        """Corrupt one fold. Its seed is the same at every level."""
        train, test = data.take(fold.train), data.take(fold.test)
        with blame(f"The corruptor failed {self.locate(fold, level)}"):
            if self.on_target:
                train, test, rates = self._corrupt_y(train, test, data, fold, level)
            else:
                train, test, rates = self._corrupt_X(train, test, fold, level)
        rate = None
        if rates:
            weights = [len(getattr(fold, side)) for side in rates]
            rate = float(np.average(list(rates.values()), weights=weights))
        return Damaged(train, test, rate)

    def locate(self, fold: Fold, level: Level) -> str:
        return (
            f"at level {self.param_name}={level.label}, repeat {fold.repeat}, "
            f"fold {fold.number}"
        )

    def rehearse(
        self, data: Part, folds: Sequence[Fold], levels: Sequence[Level]
    ) -> None:
        """Try every level before any model is fitted, and refuse a flat curve."""
        for fold in folds:
            outcomes: set[int] = set()
            for level in levels:
                damaged = self.apply(data, fold, level)
                self._check_columns(damaged)
                if len(outcomes) < 2:
                    changed = [p.y if self.on_target else p.X for p in damaged.sides]
                    outcomes.add(hash(pickle.dumps(changed)))
            if len(outcomes) > 1 or len(levels) == 1:
                return
        raise ValueError(
            f"Every level of {self.param_name!r} gives the same data with "
            f"{self.corruptor!r}. Widen param_range, or name another param_name."
        )

    def _check_columns(self, damaged: Damaged) -> None:
        train, test = (getattr(part.X, "shape", ())[1:] for part in damaged.sides)
        if train and test and train != test:
            raise ValueError(
                f"{type(self.corruptor).__name__} changes the number of columns, which "
                f"must agree in training and test. Use apply_to='both', not "
                f"{self.apply_to!r}."
            )

    def _corrupt_X(
        self, train: Part, test: Part, fold: Fold, level: Level
    ) -> tuple[Part, Part, dict[str, float]]:
        corruptor = self._build(fold, level, "train")
        clean = {}
        if self.apply_to == "test":
            corruptor.fit(train.X, train.y)
        else:
            clean["train"] = train.X
            train = train._replace(X=corruptor.fit_transform(train.X, train.y))
        if self.apply_to != "train":
            clean["test"] = test.X
            test = test._replace(X=corruptor.transform(test.X))
        if not hasattr(corruptor, "realized_rate"):
            return train, test, {}
        return train, test, {s: corruptor.realized_rate(X) for s, X in clean.items()}

    def _corrupt_y(
        self, train: Part, test: Part, data: Part, fold: Fold, level: Level
    ) -> tuple[Part, Part, dict[str, float]]:
        rates = {}
        if self.apply_to != "test":
            train, mask = _resample(self._build(fold, level, "train"), train)
            rates["train"] = mask.mean()
        if self.apply_to != "train":
            # A test fold alone may lack classes, or be too small for a rate or a
            # scale. So a second corruptor sees all rows, and only the test rows count.
            pooled = data.take(np.concatenate([fold.train, fold.test]))
            pooled, mask = _resample(self._build(fold, level, "test"), pooled)
            rows = len(fold.train) + np.arange(len(fold.test))
            test, rates["test"] = pooled.take(rows), mask[rows].mean()
        return train, test, rates

    def _build(self, fold: Fold, level: Level, side: str) -> Any:
        corruptor = clone(self.corruptor)
        corruptor.set_params(**{self.param_name: copy.deepcopy(level.value)})
        seed = derive_seed(self.seed, "corruptor", side, fold.repeat, fold.number)
        for path, part in walk(corruptor):
            if hasattr(part, "random_state"):
                # Its own seed counts, but alone it would hit the same positions in
                # every fold and repeat.
                own = part.random_state
                key = "unseeded" if own is None else resolve_seed(own)
                part.random_state = derive_seed(seed, path, key)
        return corruptor


def _resample(corruptor: Any, part: Part) -> tuple[Part, np.ndarray]:
    X, y = corruptor.fit_resample(part.X, part.y)
    if not hasattr(corruptor, "mask_"):
        raise ValueError(
            f"{type(corruptor).__name__} has no mask_ of the targets it changed. A "
            "sampler that adds or drops rows belongs in the model's pipeline."
        )
    return Part(X, y, part.groups), np.asarray(corruptor.mask_)


def check_corruptor(corruptor: Any, param_name: str | None, apply_to: str) -> str:
    """Return the name of the parameter to vary, if the corruptor can do as asked."""
    if isinstance(corruptor, type):
        raise TypeError(f"corruptor must be an instance: {corruptor.__name__}().")
    params = corruptor.get_params()
    settings = {name: name.rpartition("__")[2] for name in params}
    for name, setting in settings.items():
        if setting == "apply_to" and params[name] not in ("both", apply_to):
            raise ValueError(
                f"The corruptor has {name}={params[name]!r}, but the study has "
                f"apply_to={apply_to!r}. Leave the corruptor's at its default."
            )
    if param_name is None:
        param_name = getattr(corruptor, "strength_parameter", None)
    choices = [n for n in params if settings[n] not in ("apply_to", "random_state")]
    if param_name is None or param_name not in choices:
        raise ValueError(
            f"param_name must name the parameter of {type(corruptor).__name__} to "
            f"vary, one of {choices}; got {param_name!r}."
        )
    return param_name

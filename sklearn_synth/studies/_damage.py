"""A study's corruptors: their settings in a condition, and the side they damage."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from sklearn_synth._frames import count_rows, stack, take_rows
from sklearn_synth._random import resolve_seed
from sklearn_synth.corruption import MARMasker, MNARMasker
from sklearn_synth.corruption._apply import Step, apply_step, flatten, is_sampler
from sklearn_synth.studies._data import Part
from sklearn_synth.studies._folds import Fold
from sklearn_synth.studies._seeding import cached_seed, walk
from sklearn_synth.studies._sources import Sample

SIDES = {"train": "training", "test": "test", "both": "training and test"}
_SET_BY_STUDY = ("apply_to", "random_state")


class Side(NamedTuple):
    """The training or test rows of a fold, as damaged so far."""

    part: Part
    rows: np.ndarray  # the position of each row among the clean ones
    corruptors: list[Any]  # those that acted, fitted and in order

    def after(self, step: Step) -> "Side":
        part = Part(step.X, step.y, take_rows(self.part.groups, step.rows))
        return Side(part, self.rows[step.rows], [*self.corruptors, step.corruptor])


@dataclass(frozen=True)
class Damage:
    """Named corruptors or chains, in order, each with its side.

    A factor is a corruptor's name, or ``name__parameter``. The one corruptor of a curve
    has the name "", and its factor is the bare parameter.
    """

    corruptors: Mapping[str, Any]
    sides: Mapping[str, str]
    seed: int

    @property
    def is_two_sided(self) -> bool:
        return all(side == "both" for side in self.sides.values())

    def owner(self, factor: str) -> str | None:
        """Return the name of the corruptor that a factor belongs to, if any."""
        name = "" if "" in self.corruptors else factor.partition("__")[0]
        return name if name in self.corruptors else None

    def acts_on_training(self, factor: str) -> bool:
        owner = self.owner(factor)
        return owner is None or self.sides[owner] != "test"

    def configure(self, values: Mapping[str, Any]) -> dict[str, list[Any]]:
        """Return clones of the steps of each corruptor, set as in one condition."""
        chains = {}
        for name, corruptor in self.corruptors.items():
            chain = _as_estimator(values.get(name, corruptor))
            _check_side(chain, self.sides[name])
            for factor, value in values.items():
                if chain is not None and factor != name and self.owner(factor) == name:
                    _set(chain, factor.removeprefix(f"{name}__"), value, factor)
            chains[name] = flatten(chain)
        return chains

    def apply(
        self, sample: Sample, fold: Fold, chains: Mapping[str, list]
    ) -> tuple[Side, Side, dict[str, float]]:
        """Return both sides as damaged, and the realised rates by their columns."""
        train, test = (Side(p, np.arange(count_rows(p.X)), []) for p in sample[:2])
        rates: dict[str, float] = {}
        for name, chain in chains.items():
            side = self.sides[name]
            for label, single in _name_steps(name, chain).items():
                steps = self._run(single, label, side, train, test, fold)
                train = train.after(steps["train"]) if "train" in steps else train
                test = test.after(steps["test"]) if "test" in steps else test
                rates |= _rates(f"realized_{label or 'rate'}", steps)
        _check_columns(train, test)
        return train, test, rates

    def _run(
        self, single: Any, label: str, side: str, train: Side, test: Side, fold: Fold
    ) -> dict[str, Step]:
        """Return what one corruptor does on each side that it damages."""
        steps, corruptor = {}, self._seeded(single, label, fold, "train")
        if side != "test":
            keys = _keys(train, 0) if label else None
            steps["train"] = _step(corruptor, train.part, keys=keys)
        if side != "train" and is_sampler(single):
            sampler = self._seeded(single, label, fold, "test")
            steps["test"] = _resample_test(sampler, train.part, test.part, side)
        elif side != "train":
            fitted = (
                steps["train"].corruptor
                if steps
                else _fit_for_test(corruptor, train, test)
            )
            keys = _keys(test, 1) if label or _would_recur(fitted, test) else None
            steps["test"] = _step(fitted, test.part, fit=False, keys=keys)
        return steps

    def _seeded(self, single: Any, label: str, fold: Fold, side: str) -> Any:
        """Return a copy with the seeds of this fold, the same in every condition."""
        single = copy.deepcopy(single)
        seed = cached_seed(self.seed, "corruptor", side, *fold.key)
        for path, part in walk(single, label):
            if hasattr(part, "random_state"):
                # Its own seed counts, but alone it would hit the same positions in
                # every fold and repeat.
                own = part.random_state
                key = "unseeded" if own is None else resolve_seed(own)
                part.random_state = cached_seed(seed, path, key)
        return single


def _as_estimator(corruptor: Any) -> Any:
    """Return a clone; a list becomes a Pipeline, which gives its steps names."""
    steps = flatten(corruptor)
    if not steps:
        return None
    return clone(
        corruptor if hasattr(corruptor, "get_params") else make_pipeline(*steps)
    )


def _parameters(chain: Any) -> dict[str, list[tuple[Any, str]]]:
    """Map what can be varied to its owners. A bare name is that of every step."""
    found: dict[str, list[tuple[Any, str]]] = {}
    for single in flatten(chain):
        for name in single.get_params():
            found.setdefault(name, []).append((single, name))
    found |= {name: [(chain, name)] for name in chain.get_params() if "__" in name}
    return {n: o for n, o in found.items() if n.split("__")[-1] not in _SET_BY_STUDY}


def _set(chain: Any, parameter: str, value: Any, factor: str) -> None:
    choices = _parameters(chain)
    if parameter not in choices:
        what = "param_name" if factor == parameter else "A factor"
        raise ValueError(
            f"{what} must name a parameter of {describe(chain)} to vary, one of "
            f"{list(choices)}; got {factor!r}."
        )
    for owner, name in choices[parameter]:
        owner.set_params(**{name: copy.deepcopy(value)})


def describe(corruptor: Any) -> str:
    return " + ".join(type(single).__name__ for single in flatten(corruptor))


def _check_side(chain: Any, side: str) -> None:
    for single in flatten(chain):
        if getattr(single, "apply_to", "both") not in ("both", side):
            raise ValueError(
                f"{type(single).__name__} has apply_to={single.apply_to!r}, but the "
                f"study has apply_to={side!r}. Leave the corruptor's at its default."
            )


def _name_steps(name: str, chain: list[Any]) -> dict[str, Any]:
    """Name a single corruptor as the user did, and add the class in a chain."""
    if len(chain) < 2:
        return {name: chain[0]} if chain else {}
    steps = make_pipeline(*chain).steps
    return {f"{name}_{step}" if name else step: single for step, single in steps}


def _step(corruptor: Any, part: Part, **options: Any) -> Step:
    return apply_step(corruptor, part.X, part.y, **options)


def _keys(side: Side, parity: int) -> np.ndarray:
    """Key rows on their positions, as their values may differ between conditions.

    The lone corruptor of a curve always sees the same values, and draws from those.
    """
    return (2 * side.rows + parity).astype(np.uint64)


def _would_recur(fitted: Any, test: Side) -> bool:
    """Tell whether rows are so few and so alike that values cannot key their draws."""
    return len(test.rows) < 10 and not getattr(fitted, "distinct_rows_", True)


def _fit_for_test(corruptor: Any, train: Side, test: Side) -> Any:
    """Fit a corruptor of test features alone.

    Chances that depend on the values meet their rate only on rows like those they were
    set on, and data may drift. So they are set on the test rows, if those are enough.
    """
    if hasattr(corruptor, "apply_to"):
        corruptor.apply_to = "test"
    if isinstance(corruptor, MARMasker | MNARMasker):
        with suppress(ValueError):
            return _step(corruptor, test.part).corruptor
    return _step(corruptor, train.part).corruptor


def _resample_test(sampler: Any, train: Part, test: Part, side: str) -> Step:
    """Damage test targets, or pick test rows.

    A test fold alone may lack classes, or be too small for a rate or a scale. So a
    sampler with a rate sees all rows, and only the test rows count. One that chooses by
    the features would then miss its rate on drifting data, and first tries them alone.
    """
    if not hasattr(sampler, "rate"):
        return _step(sampler, test)
    is_random = getattr(sampler, "mechanism", "random") in ("random", "uniform")
    n_train, n_test = count_rows(train.X), count_rows(test.X)
    if side == "test" and not is_random and sampler.rate * n_test >= 1:
        with suppress(ValueError):
            return _step(sampler, test)
    pooled = _step(sampler, Part(stack([train.X, test.X]), stack([train.y, test.y])))
    if pooled.X is not pooled.X_before:  # It picks rows, or changes features too.
        return _step(sampler, test)
    y = take_rows(pooled.y, n_train + np.arange(n_test))
    return Step(pooled.corruptor, test.X, test.y, test.X, y, np.arange(n_test))


def _rates(column: str, steps: dict[str, Step]) -> dict[str, float]:
    """Return the rate over the damaged sides and, if they are two, that of each."""
    rates = {side: step.rate for side, step in steps.items() if step.rate is not None}
    if len(rates) < 2:
        return {column: rates.popitem()[1]} if rates else {}
    sizes = [len(step.rows) for step in steps.values()]
    overall = float(np.average(list(rates.values()), weights=sizes))
    return {column: overall} | {f"{column}_{side}": r for side, r in rates.items()}


def _check_columns(train: Side, test: Side) -> None:
    shapes = [getattr(side.part.X, "shape", ())[1:] for side in (train, test)]
    if all(shapes) and shapes[0] != shapes[1]:
        raise ValueError(
            "A corruptor changes the number of columns, which must agree in training "
            "and test. Give it apply_to='both'."
        )

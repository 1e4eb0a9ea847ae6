"""A study's corruptors: their settings in a condition, and the side they damage."""

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from sklearn_synth._frames import take_rows
from sklearn_synth._random import RandomStateLike, derive_seed, reseeded, resolve_seed
from sklearn_synth.corruption._chains import (
    Corrupted,
    apply_chain,
    chain_name,
    flatten,
    is_sampler,
)
from sklearn_synth.studies._data import Part
from sklearn_synth.studies._folds import Fold
from sklearn_synth.studies._sources import Sample

SIDES = {"train": "training", "test": "test", "both": "training and test"}
ALL_CELLS = "_all_cells"  # ends the name of a share of all cells of X
_SET_BY_STUDY = ("apply_to", "random_state")


class Side(NamedTuple):
    """The training or test rows of a fold, as damaged so far."""

    part: Part
    rows: np.ndarray  # the position of each row among the clean ones
    corruptors: list[Any]  # those that acted, fitted and in order

    @classmethod
    def of(cls, result: Corrupted, clean: Part) -> "Side":
        part = Part(result.X, result.y, take_rows(clean.groups, result.rows))
        return cls(part, result.rows, [step.corruptor for step in result.steps])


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
        labels, chain, sides = [], [], []
        for name, singles in chains.items():
            for label, single in _name_steps(name, singles).items():
                labels.append(f"realized_{label or 'rate'}")
                chain.append(self._seeded(single, label, fold))
                sides.append(self.sides[name])
        results = apply_chain(chain, sample.train[:2], sample.test[:2], sides=sides)
        train, test = map(Side.of, results, sample[:2])
        _check_columns(train, test)
        rates: dict[str, float] = {}
        for position, column in enumerate(labels):
            steps = {
                side: step
                for side, result in zip(("train", "test"), results, strict=True)
                for step in result.steps
                if step.position == position
            }
            rates |= _rates(column, steps)
        return train, test, rates

    def _seeded(self, single: Any, label: str, fold: Fold) -> Any:
        """Return a clone with the seeds of this fold, the same in every condition."""
        seed = derive_seed(self.seed, "corruptor", "train", *fold.key)

        # Its own seed counts, but alone it would hit the same positions in every fold.
        def choose(path: str, own: RandomStateLike) -> int:
            key = "unseeded" if own is None else resolve_seed(own)
            return derive_seed(seed, label + path, key)

        return reseeded(single, choose)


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
            f"{what} must name a parameter of {chain_name(chain)} to vary, one of "
            f"{list(choices)}; got {factor!r}."
        )
    for owner, name in choices[parameter]:
        owner.set_params(**{name: copy.deepcopy(value)})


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


def _rates(column: str, steps: dict[str, Corrupted]) -> dict[str, float]:
    """Return a step's rate over the damaged sides and, if they are two, that of each.

    A rate counts the cells that a corruptor can change. Those differ from one corruptor
    to another, so the share of all cells of X comes with it.
    """
    counts = {side: n for side, step in steps.items() if (n := step.count_changes())}
    if not counts:
        return {}
    each = {s: changed / n if n else np.nan for s, (changed, n) in counts.items()}
    sizes = [len(step.rows) for step in steps.values()]
    rates = {column: float(next(iter(each.values())))}
    if len(each) > 1:
        rates[column] = float(np.average(list(each.values()), weights=sizes))
        rates |= {f"{column}_{side}": float(rate) for side, rate in each.items()}
    if not any(is_sampler(step.corruptor) for step in steps.values()):
        n_cells = sum(math.prod(np.shape(step.X)) for step in steps.values())
        rates[column + ALL_CELLS] = float(sum(n for n, _ in counts.values()) / n_cells)
    return rates


def _check_columns(train: Side, test: Side) -> None:
    shapes = [getattr(side.part.X, "shape", ())[1:] for side in (train, test)]
    if all(shapes) and shapes[0] != shapes[1]:
        raise ValueError(
            "A corruptor changes the number of columns, which must agree in training "
            "and test. Give it apply_to='both'."
        )

"""A study's corruptors: setting them to a condition, and applying them to a fold."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from sklearn_synth._random import (
    RandomStateLike,
    derive_seed,
    reseeded,
    resolve_seed,
    walk,
)
from sklearn_synth.corruption._chains import (
    Corrupted,
    apply_chain,
    chain_name,
    flatten,
    is_sampler,
)
from sklearn_synth.studies._folds import Rows

SIDES = {"train": "training", "test": "test", "both": "training and test"}
ALL_CELLS = "_all_cells"  # ends the name of a share of all cells of X
_SET_BY_STUDY = ("apply_to", "random_state")
_COLUMN_KEYS = ("columns", "depends_on", "transformers")


def configure(
    name: str, corruptor: Any, side: str, levels: Mapping[str, Any]
) -> list[Any]:
    """Return clones of the steps of a corruptor, set to the levels of its factors.

    Such a factor is the `name`, whose level replaces the corruptor, or
    ``name__parameter``. The corruptor of a curve has the name "", and its factor is the
    bare parameter.
    """
    corruptor = levels.get(name, corruptor)
    if not (steps := flatten(corruptor)):
        return []
    # A list becomes a Pipeline, which gives its steps names.
    chain = clone(
        corruptor if hasattr(corruptor, "get_params") else make_pipeline(*steps)
    )
    for step in steps:
        if getattr(step, "apply_to", "both") not in ("both", side):
            raise ValueError(
                f"{type(step).__name__} has apply_to={step.apply_to!r}, but the "
                f"study has apply_to={side!r}. Leave the corruptor's at its default."
            )
    for factor, value in levels.items():
        if factor != name:
            _set(chain, factor.removeprefix(f"{name}__"), value, factor)
    return flatten(chain)


def _set(chain: Any, parameter: str, value: Any, factor: str) -> None:
    """Set ``step__parameter`` on one step, and a bare name on each step that has it."""
    owners: dict[str, list[Any]] = {}
    for step in flatten(chain):
        for name in step.get_params():
            owners.setdefault(name, []).append(step)
    owners |= {name: [chain] for name in chain.get_params() if "__" in name}
    choices = [name for name in owners if name.split("__")[-1] not in _SET_BY_STUDY]
    if parameter not in choices:
        what = "param_name" if factor == parameter else "A factor"
        raise ValueError(
            f"{what} must name a parameter of {chain_name(chain)} to vary, one of "
            f"{choices}; got {factor!r}."
        )
    for owner in owners[parameter]:
        owner.set_params(**{parameter: copy.deepcopy(value)})


def names_columns(chains: Any) -> bool:
    """Tell whether any corruptor has been told which columns to damage or to follow."""
    parts = (part for _, part in walk(chains))
    return any(getattr(p, key, None) is not None for p in parts for key in _COLUMN_KEYS)


def damage(
    chains: Mapping[str, list], sides: Mapping[str, str], clean: list[Rows], seed: int
) -> tuple[list[Corrupted], dict[str, list[Any]], dict[str, float]]:
    """Return both sides as damaged, each chain's fitted steps, and the realised rates.

    Seeds follow a corruptor's place among the others. Its name changes nothing.
    """
    names, columns, steps = [], [], []
    for place, (name, chain) in enumerate(chains.items()):
        labelled = (
            make_pipeline(*chain).steps if chain[1:] else [("", s) for s in chain]
        )
        for label, step in labelled:
            names.append(name)
            columns.append("_".join(filter(None, [name, label])) or "rate")
            steps.append(_seeded(step, seed, f"{place or ''}{label}"))
    parts = (rows[:2] for rows in clean)
    results = apply_chain(steps, *parts, sides=[sides[name] for name in names])
    shapes = [getattr(result.X, "shape", ())[1:] for result in results]
    if all(shapes) and shapes[0] != shapes[1]:
        raise ValueError(
            "A corruptor changes the number of columns, which must agree in training "
            "and test. Give it apply_to='both'."
        )
    fitted: dict[str, list[Any]] = {name: [] for name in chains}
    rates: dict[str, float] = {}
    for position, (name, column) in enumerate(zip(names, columns, strict=True)):
        acts = {
            side: step
            for side, result in zip(("train", "test"), results, strict=True)
            for step in result.steps
            if step.position == position
        }
        fitted[name].append(next(iter(acts.values())).corruptor)
        rates |= _rates(f"realized_{column}", acts)
    return results, fitted, rates


def _seeded(step: Any, seed: int, label: str) -> Any:
    # Its own seed counts, but alone it would hit the same positions in every fold.
    def choose(path: str, own: RandomStateLike) -> int:
        key = "unseeded" if own is None else resolve_seed(own)
        return derive_seed(seed, label + path, key)

    return reseeded(step, choose)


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

"""The one way to apply a corruptor: ours, a chain, or any transformer or sampler."""

import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone

from sklearn_synth._frames import count_rows, differences, take_rows
from sklearn_synth._random import separate_seeds


def flatten(corruptor: Any) -> list[Any]:
    """Return the single corruptors of a list or a Pipeline, at any depth, in order."""
    if isinstance(corruptor, list | tuple):
        return [step for part in corruptor for step in flatten(part)]
    if isinstance(corruptor, type):
        raise TypeError(f"A corruptor must be an instance: {corruptor.__name__}().")
    if hasattr(corruptor, "steps"):
        return flatten([step for _, step in corruptor.steps])
    if corruptor is None or (isinstance(corruptor, str) and corruptor == "passthrough"):
        return []
    if not (is_sampler(corruptor) or hasattr(corruptor, "transform")):
        raise TypeError(
            f"A corruptor needs transform or fit_resample; {corruptor!r} has neither."
        )
    return [corruptor]


def is_sampler(corruptor: Any) -> bool:
    """Tell whether a single corruptor changes the target or picks rows."""
    return hasattr(corruptor, "fit_resample")


@dataclass(frozen=True, eq=False)
class Step:
    """What one fitted corruptor did. Masks and rates are computed on first use."""

    corruptor: Any
    X_before: Any
    y_before: Any
    X: Any
    y: Any
    rows: np.ndarray  # for each new row, its position before this step
    acted: bool = True  # False if its `apply_to` left these rows alone
    keys: np.ndarray | None = None

    @cached_property
    def X_mask(self) -> np.ndarray:
        """True for the cells of X that changed, and for appended columns."""
        if not self.acted or self.X is self.X_before:
            return np.zeros(np.shape(self.X), dtype=bool)
        if hasattr(self.corruptor, "get_mask"):
            mask = _keyed(self.corruptor, self.keys).get_mask(_pixels(self.X_before))
            return np.reshape(mask, np.shape(self.X))
        return differences(take_rows(self.X_before, self.rows), self.X)

    @cached_property
    def y_mask(self) -> np.ndarray:
        """True for the targets that changed; all False if there is no y."""
        if self.y is self.y_before:
            shape = len(self.rows) if self.y is None else np.shape(self.y)
            return np.zeros(shape, dtype=bool)
        return differences(take_rows(self.y_before, self.rows), self.y)

    @cached_property
    def rate(self) -> float | None:
        """The share of eligible cells or targets that changed, if there is a rate."""
        if hasattr(self.corruptor, "realized_rate"):
            rate = _keyed(self.corruptor, self.keys).realized_rate
            return rate(_pixels(self.X_before)) if self.acted else 0.0
        if is_sampler(self.corruptor) and not self.picks_rows:
            return float(self.y_mask.mean())
        return None

    @property
    def picks_rows(self) -> bool:
        return hasattr(self.corruptor, "sample_indices_")


@dataclass(frozen=True, eq=False)
class Corrupted:
    """New X and y, the rows that were kept, and what changed in them."""

    X: Any
    y: Any
    rows: np.ndarray  # for each new row, its position in the clean data
    steps: list[Step]

    @property
    def corruptors(self) -> list[Any]:
        """The fitted chain, to be applied to other rows with ``fit=False``."""
        return [step.corruptor for step in self.steps]

    @cached_property
    def X_mask(self) -> np.ndarray:
        """True for the cells of X that any step changed or appended."""
        return self._combine("X_mask", np.shape(self.X))

    @cached_property
    def y_mask(self) -> np.ndarray:
        """True for the targets that any step changed."""
        shape = (len(self.rows),) if self.y is None else np.shape(self.y)
        return self._combine("y_mask", shape)

    def _combine(self, name: str, shape: tuple[int, ...]) -> np.ndarray:
        mask, rows = np.zeros(shape, dtype=bool), np.arange(shape[0])
        for step in reversed(self.steps):
            own = getattr(step, name)[rows]
            shared = tuple(map(slice, map(min, own.shape, shape)))
            mask[shared] |= own[shared]
            rows = step.rows[rows]
        return mask


def apply_corruptor(
    corruptor: Any,
    X: Any,
    y: Any = None,
    *,
    fit: bool = True,
    ignore_apply_to: bool = False,
) -> Corrupted:
    """Corrupt X and y. Neither they nor the corruptor are modified.

    With `fit`, clones are fitted on these rows, which count as training data. Without,
    the corruptor must be fitted, and the rows count as test data. A sampler has nothing
    like ``transform``, so a clone of it runs on the rows in both cases; to leave test
    targets clean, pass only the steps that are no samplers.
    """
    chain, rows = flatten(corruptor), np.arange(count_rows(X))
    if fit:
        chain = clone(chain)
        separate_seeds(chain, X)
    steps = []
    for single in chain:
        if is_sampler(single):
            single = single if fit else clone(single)
        elif ignore_apply_to and hasattr(single, "apply_to"):
            single = copy.copy(single)
            single.apply_to = "both"
        step = apply_step(single, X, y, fit)
        X, y, rows = step.X, step.y, rows[step.rows]
        steps.append(step)
    return Corrupted(X, y, rows, steps)


def apply_step(
    single: Any, X: Any, y: Any, fit: bool = True, keys: np.ndarray | None = None
) -> Step:
    """Apply a single corruptor, which is fitted in place.

    Our corruptors of features draw their random numbers from each row's values. With
    `keys`, a distinct uint64 for each row, they draw from those instead.
    """
    if is_sampler(single):
        return _resample(single, X, y)
    return _transform(single, X, y, fit, keys)


def _resample(sampler: Any, X: Any, y: Any) -> Step:
    name = type(sampler).__name__
    if y is None:
        raise ValueError(f"{name} changes the target or picks rows, so it needs a y.")
    X_new, y_new = sampler.fit_resample(*_protected(sampler, X, y))
    rows = np.asarray(getattr(sampler, "sample_indices_", np.arange(count_rows(X))))
    if len(rows) != count_rows(X_new):
        raise ValueError(
            f"{name} returned other rows than it got, and has no sample_indices_ to "
            "say which. A sampler that makes up rows belongs in the model's pipeline."
        )
    return Step(sampler, X, y, X_new, y_new, rows)


def _transform(transformer: Any, X: Any, y: Any, fit: bool, keys: Any) -> Step:
    given, target = _protected(transformer, X, y)
    table = _pixels(given) if _is_ours(transformer) else given
    if fit and _is_ours(transformer):
        transformer.set_output(transform="default")  # the container that X came in
    keyed = _keyed(transformer, keys)
    new = keyed.fit_transform(table, target) if fit else keyed.transform(table)
    if keyed is not transformer and fit:
        transformer = copy.copy(keyed)
        del transformer._row_keys
    if table is not given:
        if new.shape != table.shape:
            raise ValueError(
                f"{transformer!r} cannot append columns to images. Use layout='flat'."
            )
        new = new.reshape(X.shape)
    side = "train" if fit else "test"
    acted = getattr(transformer, "apply_to", "both") in ("both", side)
    return Step(transformer, X, y, new, y, np.arange(count_rows(X)), acted, keys)


def _keyed(corruptor: Any, keys: np.ndarray | None) -> Any:
    if keys is not None and _is_ours(corruptor):
        corruptor = copy.copy(corruptor)
        corruptor._row_keys = keys
    return corruptor


def _is_ours(corruptor: Any) -> bool:
    return hasattr(corruptor, "strength_parameter")


def _protected(corruptor: Any, X: Any, y: Any) -> tuple[Any, Any]:
    """Return copies for a corruptor of another library, which may work in place."""
    return (X, y) if _is_ours(corruptor) else (copy.deepcopy(X), copy.deepcopy(y))


def _pixels(X: Any) -> Any:
    """Return images as a table with a column for each pixel, and a table as it is."""
    return X.reshape(len(X), -1) if getattr(X, "ndim", 2) > 2 else X

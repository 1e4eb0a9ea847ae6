"""Applying a chain of corruptors: ours, or any transformers and samplers.

Studies, audits, recipes, plots and truths all fit their corruptors through
`apply_chain`. Only our Pipeline has a loop of its own, as it must route metadata and
call callbacks.
"""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from sklearn_synth._frames import count_rows, differences, pixels, stack, take_rows
from sklearn_synth._random import (
    RandomStateLike,
    combine_seeds,
    derive_seed,
    reseeded,
    resolve_seed,
    walk,
)
from sklearn_synth.corruption._base import Corruptor
from sklearn_synth.corruption._maskers import MARMasker, MNARMasker


def flatten(corruptor: Any) -> list[Any]:
    """Return the single corruptors of a list or a Pipeline, at any depth, in order."""
    if isinstance(corruptor, list | tuple):
        return [step for part in corruptor for step in flatten(part)]
    if isinstance(corruptor, type):
        raise TypeError(f"A corruptor must be an instance: {corruptor.__name__}().")
    if hasattr(corruptor, "steps"):
        return flatten([step for _, step in corruptor.steps])
    if is_passthrough(corruptor):
        return []
    if not (is_sampler(corruptor) or hasattr(corruptor, "transform")):
        raise TypeError(
            f"A corruptor needs transform or fit_resample; {corruptor!r} has neither."
        )
    return [corruptor]


def chain_name(corruptor: Any) -> str:
    return " + ".join(type(single).__name__ for single in flatten(corruptor))


def is_passthrough(step: object) -> bool:
    return step is None or (isinstance(step, str) and step == "passthrough")


def is_sampler(step: object) -> bool:
    """Tell whether a single step changes the target or picks rows."""
    return hasattr(step, "fit_resample") and not isinstance(step, Pipeline | type)


@dataclass(frozen=True, eq=False)
class Corrupted:
    """Rows as one step of a chain left them, with the rows as they were `before` it.

    Clean rows have nothing before them. Masks are computed on first use.
    """

    X: Any
    y: Any
    before: Any = None
    corruptor: Any = None  # fitted
    position: int = -1  # of the corruptor in its chain
    kept: Any = field(default_factory=lambda: slice(None))  # of the rows before
    keys: np.ndarray | None = None  # what the draws followed, if not the values

    @property
    def steps(self) -> list["Corrupted"]:
        """The result of each step that acted on these rows, in order."""
        return [*self.before.steps, self] if self.before else []

    @cached_property
    def rows(self) -> np.ndarray:
        """For each row, its position among the clean ones."""
        if not self.before:
            return np.arange(count_rows(self.X))
        return self.before.rows[self.kept]

    @property
    def picks_rows(self) -> bool:
        return hasattr(self.corruptor, "sample_indices_")

    @cached_property
    def X_mask(self) -> np.ndarray:
        """True for the cells of X that any step changed or appended."""
        if not self.before:
            return np.zeros(np.shape(self.X), dtype=bool)
        earlier = self.before.X_mask[self.kept]
        if self.X is self.before.X:
            return earlier
        if hasattr(self.corruptor, "get_mask"):
            with _drawing_from(self.keys, self.corruptor):
                mask = self.corruptor.get_mask(pixels(self.before.X))
            mask = np.reshape(mask, np.shape(self.X))
        else:
            mask = differences(take_rows(self.before.X, self.kept), self.X)
        shared = tuple(map(slice, map(min, earlier.shape, mask.shape)))
        mask[shared] |= earlier[shared]
        return mask

    @cached_property
    def y_mask(self) -> np.ndarray:
        """True for the targets that any step changed; all False if there is no y."""
        if not self.before:
            return np.zeros(np.shape(self.rows if self.y is None else self.y), bool)
        earlier = self.before.y_mask[self.kept]
        return earlier if self.y is self.before.y else earlier | self._changed_targets()

    def count_changes(self) -> tuple[int, int] | None:
        """Return how many cells or targets this step changed, and how many it could.

        A step without a rate gives None.
        """
        if hasattr(self.corruptor, "_count_changes"):
            with _drawing_from(self.keys, self.corruptor):
                return self.corruptor._count_changes(pixels(self.before.X))
        if is_sampler(self.corruptor) and not self.picks_rows:
            return self._changed_targets().sum(), np.size(self.y)
        return None

    def _changed_targets(self) -> np.ndarray:
        return differences(take_rows(self.before.y, self.kept), self.y)


def apply_chain(
    chain: Sequence[Any], *parts: tuple[Any, Any], sides: Sequence[str] | None = None
) -> list[Corrupted]:
    """Fit single corruptors in place, in order, and return each part as they leave it.

    A part is an X and a y, which are not modified. The first holds the training rows,
    and any others test rows. By default the steps act as in a pipeline: a sampler
    reaches the training rows only, and a transformer follows its ``apply_to``.

    A study gives `sides` instead: "train", "test" or "both" for each step. Draws then
    follow a row's position and not its values, so that conditions whose values differ
    are damaged in the same places.
    """
    train, *tests = (Corrupted(X, y) for X, y in parts)
    uses: list[SeedUse] = []
    for position, step in enumerate(chain):
        uses += separate_seeds(step, train.X, uses)
        own = "train" if is_sampler(step) else getattr(step, "apply_to", "both")
        side = sides[position] if sides else own
        transform = partial(_transform, step, position, by_position=bool(sides))
        if is_sampler(step):
            if side != "train":
                tests = [_resample_test(step, position, train, t, side) for t in tests]
            if side != "test":
                train = _resample(step, position, train)
        else:
            if side == "test":
                _fit_for_test(step, train, tests if sides else [])
            else:
                train = transform(train, is_test=False)
            if side != "train":
                tests = [transform(test, is_test=True) for test in tests]
    return [train, *tests]


def apply_to_all(corruptor: Any, X: Any, y: Any = None) -> Corrupted:
    """Fit clones of a chain on these rows, and damage them whatever ``apply_to``."""
    chain = clone(flatten(corruptor))
    for step in chain:
        if hasattr(step, "apply_to"):
            step.apply_to = "both"
    return apply_chain(chain, (X, y))[0]


def _transform(
    transformer: Any, position: int, part: Corrupted, by_position: bool, is_test: bool
) -> Corrupted:
    is_ours, keys = isinstance(transformer, Corruptor), None
    if by_position and is_ours:
        keys = (2 * part.rows + is_test).astype(np.uint64)
    X, y = _inputs(transformer, part)
    with _drawing_from(keys, transformer):
        new = transformer.transform(X) if is_test else transformer.fit_transform(X, y)
    if is_ours and X is not part.X:
        if new.shape != X.shape:
            raise ValueError(
                f"{transformer!r} cannot append columns to images. Use layout='flat'."
            )
        new = new.reshape(part.X.shape)
    return Corrupted(new, part.y, part, transformer, position, keys=keys)


def _fit_for_test(transformer: Any, train: Corrupted, tests: list[Corrupted]) -> None:
    """Fit a corruptor of test features alone.

    Chances that depend on the values meet their rate only on rows like those they were
    set on, and data may drift. So they are set on `tests`, if those are enough.
    """
    if tests and isinstance(transformer, MARMasker | MNARMasker):
        with suppress(ValueError):
            transformer.fit(*_inputs(transformer, tests[0]))
            return
    transformer.fit(*_inputs(transformer, train))


def _resample(sampler: Any, position: int, part: Corrupted) -> Corrupted:
    name, is_ours = type(sampler).__name__, isinstance(sampler, Corruptor)
    if part.y is None and (not is_ours or get_tags(sampler).target_tags.required):
        raise ValueError(f"{name} needs a y and has none: pass y, or leave it out.")
    X, y = sampler.fit_resample(*_inputs(sampler, part))
    if hasattr(sampler, "sample_indices_"):
        kept = np.asarray(sampler.sample_indices_)
        return Corrupted(X, y, part, sampler, position, kept)
    if count_rows(X) != count_rows(part.X):
        raise ValueError(
            f"{name} returned other rows than it got, and has no sample_indices_ to "
            "say which. A sampler that makes up rows belongs in the model's pipeline."
        )
    return Corrupted(X, y, part, sampler, position)


def _resample_test(
    sampler: Any, position: int, train: Corrupted, test: Corrupted, side: str
) -> Corrupted:
    """Damage test targets, or pick test rows, with a stream of their own.

    A test fold alone may lack classes, or be too small for a rate or a scale. So a
    sampler with a rate sees all rows, and only the test rows count. One that chooses by
    the features would then miss its rate on drifting data, and first tries them alone.
    """
    sampler = reseeded(sampler, lambda _, own: derive_seed(resolve_seed(own), "test"))
    if not hasattr(sampler, "rate"):
        return _resample(sampler, position, test)
    is_random = getattr(sampler, "mechanism", "random") in ("random", "uniform")
    if side == "test" and not is_random:
        with suppress(ValueError):
            alone = _resample(sampler, position, test)
            if alone._changed_targets().sum() > 1:
                return alone
    pooled = Corrupted(stack([train.X, test.X]), stack([train.y, test.y]))
    result = _resample(sampler, position, pooled)
    if result.X is not pooled.X:  # It picks rows, or changes features too.
        return _resample(sampler, position, test)
    y = take_rows(result.y, np.arange(len(train.rows), len(pooled.rows)))
    return Corrupted(test.X, y, test, sampler, position)


def _inputs(corruptor: Any, part: Corrupted) -> tuple[Any, Any]:
    """Return the X and y to give a corruptor. Another library's may work in place."""
    if not isinstance(corruptor, Corruptor):
        return copy.deepcopy(part.X), copy.deepcopy(part.y)
    if is_sampler(corruptor):
        return part.X, part.y
    corruptor.set_output(transform="default")  # the container that X came in
    return pixels(part.X), part.y


@contextmanager
def _drawing_from(keys: np.ndarray | None, corruptor: Any) -> Iterator[None]:
    """Have a corruptor of ours draw from a key for each row, if there are `keys`."""
    if keys is not None:
        corruptor._row_keys = keys
    try:
        yield
    finally:
        vars(corruptor).pop("_row_keys", None)


# A corruptor, its path in a model, the seed that it draws from, and the X that it sees.
SeedUse: TypeAlias = tuple[Any, list[str], Any, Any]


def separate_seeds(
    model: Any, X: Any, earlier: Sequence[SeedUse] = ()
) -> list[SeedUse]:
    """Reseed, in place, each corruptor that would repeat or undo an earlier one.

    A corruptor's stream comes from its class and its seed. With both in common, the
    second picks the cells that the first did: it adds too little, or flips labels back.
    The first keeps its seed, and so do corruptors on different columns of X. The result
    can be passed as `earlier` with the model that comes next.
    """
    uses: list[SeedUse] = []
    wrappers: dict[str, int | None] = {}  # the seed of each, by its corruptor's path
    for path, part in walk(model):
        if hasattr(part, "corruptor"):
            wrappers[f"{path}/corruptor"] = _peek(getattr(part, "random_state", None))
        # Noise needs no new seed: its draws hash values that the first has changed.
        picks = isinstance(part, Corruptor) and (
            part.strength_parameter == "rate" or is_sampler(part)
        )
        if not picks or any(part is use[0] for use in uses):
            continue
        outer = next((s for p, s in wrappers.items() if path.startswith(p)), None)
        seed, keys = combine_seeds(outer, _peek(part.random_state)), path.split("/")
        before = [*earlier, *(use for use in uses if _in_series(use[1], keys))]
        while seed is not None and any(
            seed == other_seed and _overlap(other, other_X, part, X)
            for other, _, other_seed, other_X in before
        ):
            part.random_state = derive_seed(seed, "again")
            seed = combine_seeds(outer, part.random_state)
        uses.append((part, keys, seed, X))
    return uses


def _peek(random_state: RandomStateLike) -> int | None:
    """Return the seed that a source would give next, and leave the source as it is."""
    return None if random_state is None else resolve_seed(copy.deepcopy(random_state))


def _in_series(first: list[str], second: list[str]) -> bool:
    """Tell whether two paths part in a pipeline or a wrapper, not in an ensemble."""
    fork = next(i for i, key in enumerate([*first, None]) if [key] != second[i : i + 1])
    return first[fork - 1] == "steps" or "corruptor" in first[: fork + 1]


def _overlap(a: Any, X_a: Any, b: Any, X_b: Any) -> bool:
    """Tell whether two corruptors are of one class, and can reach the same cell."""
    if type(a) is not type(b) or is_sampler(a):
        return type(a) is type(b)
    if {a.apply_to, b.apply_to} == {"train", "test"}:
        return False
    try:
        return bool({*clone(a).fit(X_a).columns_} & {*clone(b).fit(X_b).columns_})
    except (TypeError, ValueError):  # Other steps must transform X first.
        return True

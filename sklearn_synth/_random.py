"""From a user's ``random_state`` to seeds and independent streams."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_random_state

RandomStateLike: TypeAlias = int | np.random.RandomState | np.random.Generator | None

# scikit-learn's estimators accept no seed from here upwards.
_SEED_LIMIT = 2**32


def resolve_seed(random_state: RandomStateLike) -> int:
    """Return an integer seed as it is, or draw one from the given source.

    None draws from NumPy's global state, as in scikit-learn.
    """
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(_SEED_LIMIT))
    return int(check_random_state(random_state).randint(_SEED_LIMIT, dtype=np.int64))


def as_generator(random_state: RandomStateLike) -> np.random.Generator:
    """Return the stream that data generators draw from: ``default_rng(seed)``."""
    if isinstance(random_state, np.random.Generator):
        return random_state
    return np.random.default_rng(resolve_seed(random_state))


def derive_generator(seed: int, *purpose: str | int) -> np.random.Generator:
    """Return a stream independent of ``default_rng(seed)`` and of other purposes.

    People pass one seed to everything. If a masker shared its stream with the
    generator of the data, it would remove exactly the smallest values.
    """
    key = [zlib.crc32(p.encode()) if isinstance(p, str) else p for p in purpose]
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def derive_seed(seed: int, *purpose: str | int) -> int:
    """Return an integer seed for one purpose; see `derive_generator`."""
    return resolve_seed(derive_generator(seed, *purpose))


def combine_seeds(outer: int | None, own: RandomStateLike) -> RandomStateLike:
    """Return the seed of a corruptor inside a wrapper; either may have none."""
    if outer is None:
        return own
    return outer if own is None else derive_seed(outer, resolve_seed(own))


class SeedUse(NamedTuple):
    """A corruptor, the seed that it will draw from, and the data that it will see."""

    corruptor: Any
    seed: int
    X: Any
    given: RandomStateLike  # its random_state before `separate_seeds`


def separate_seeds(
    chain: Any, X: Any = None, earlier: Sequence[SeedUse] = (), outer: int | None = None
) -> list[SeedUse]:
    """Reseed, in place, each corruptor that would repeat or undo an earlier one.

    A corruptor's stream comes from its class and its seed. With both in common, the
    second picks the cells that the first did: it adds too little, or flips labels back.
    The first keeps its seed, and so do corruptors on different columns of X.

    `chain` is a list, a pipeline or any estimator that holds others. The result can be
    passed as `earlier` with what comes next. `outer` is the seed of a wrapper.
    """
    if hasattr(type(chain), "strength_parameter"):
        return _separate_one(chain, X, earlier, outer)
    is_wrapper = hasattr(chain, "corruptor")
    in_series = is_wrapper or isinstance(chain, list) or hasattr(chain, "steps")
    uses: list[SeedUse] = []
    for key, part in _parts(chain):
        before = [*earlier, *uses] if in_series else earlier
        if any(part is use.corruptor for use in before):  # one object, used twice
            part = clone(part)
            if isinstance(chain, list):
                chain[key] = part
            else:
                chain.set_params(**{key: part})
        seed = _peek(chain.random_state) if is_wrapper and key == "corruptor" else outer
        uses += separate_seeds(part, X, before, seed)
    return uses


@contextmanager
def seeds_separated(chain: Any, X: Any) -> Iterator[None]:
    """Apply `separate_seeds` for the time of a fit."""
    uses = separate_seeds(chain, X)
    try:
        yield
    finally:
        for use in uses:
            use.corruptor.random_state = use.given


def _parts(chain: Any) -> list[tuple[Any, Any]]:
    if isinstance(chain, list):
        return list(enumerate(chain))
    if isinstance(chain, type | FrozenEstimator) or not hasattr(chain, "get_params"):
        return []
    if hasattr(chain, "steps"):
        return list(chain.steps)
    return [  # by name, which puts a wrapper's corruptor before its estimator
        (name, part)
        for name, part in sorted(chain.get_params().items())
        if "__" not in name and (hasattr(part, "get_params") or name == "corruptor")
    ]


def _peek(random_state: RandomStateLike) -> int | None:
    """Return the seed that a source would give next, and leave the source as it is."""
    return None if random_state is None else resolve_seed(deepcopy(random_state))


def _separate_one(
    corruptor: Any, X: Any, earlier: Sequence[SeedUse], outer: int | None
) -> list[SeedUse]:
    given = corruptor.random_state
    # Noise and new columns are drawn from the rows' values, which the first changes.
    picks = corruptor.strength_parameter == "rate" or hasattr(corruptor, "fit_resample")
    seed = _peek(combine_seeds(outer, _peek(given))) if picks else None
    if seed is None:
        return []
    use = SeedUse(corruptor, seed, X, given)
    while any(_collide(other, use) for other in earlier):
        corruptor.random_state = own = derive_seed(use.seed, "again")
        use = use._replace(seed=resolve_seed(combine_seeds(outer, own)))
    return [use]


def _collide(first: SeedUse, second: SeedUse) -> bool:
    a, b = first.corruptor, second.corruptor
    if type(a) is not type(b) or first.seed != second.seed:
        return False
    if hasattr(a, "fit_resample"):
        return True
    if {a.apply_to, b.apply_to} == {"train", "test"}:
        return False
    try:
        columns = [clone(u.corruptor).fit(u.X).columns_ for u in (first, second)]
    except (TypeError, ValueError):  # no X, or other steps must transform it first
        return True
    return bool(np.isin(*columns).any())

"""Seeds: from a user's ``random_state`` to streams, and to the parts of a model."""

import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_random_state

RandomStateLike: TypeAlias = int | np.random.RandomState | np.random.Generator | None

# scikit-learn's estimators accept no seed from here upwards.
_SEED_LIMIT = 2**32
_LEAVES = (type(None), int, float, str, type, FrozenEstimator)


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


@lru_cache(maxsize=256)  # Every condition of a study's fold asks for the same seeds.
def derive_seed(seed: int, *purpose: str | int) -> int:
    """Return an integer seed for one purpose; see `derive_generator`."""
    return resolve_seed(derive_generator(seed, *purpose))


def combine_seeds(outer: int | None, own: RandomStateLike) -> RandomStateLike:
    """Return a seed that depends on a part's own and on that of what holds it."""
    if outer is None:
        return own
    return outer if own is None else derive_seed(outer, resolve_seed(own))


def walk(part: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every estimator and splitter in a model, with a path like "/steps/0/1".

    ``get_params(deep=True)`` would miss splitters and the candidates of a grid.
    """
    if isinstance(part, _LEAVES):
        return
    if isinstance(part, list | tuple):
        part = dict(enumerate(part))
    elif hasattr(part, "get_params"):
        yield path, part
        part = part.get_params(deep=False)
    elif hasattr(part, "get_n_splits"):
        yield path, part
    if isinstance(part, dict):
        for key, value in part.items():
            yield from walk(value, f"{path}/{key}")


def reseeded(model: Any, choose: Callable[[str, Any], RandomStateLike]) -> Any:
    """Return a clone in which ``choose(path, random_state)`` seeds each random part."""
    model = clone(model, safe=False)
    for path, part in walk(model):
        if hasattr(part, "random_state"):
            _set_seed(part, choose(path, part.random_state))
    return model


def seeded_clone(model: Any, seed: int) -> Any:
    """Return a clone in which each unseeded part has a stream of its own."""
    return reseeded(
        model, lambda path, own: derive_seed(seed, path) if own is None else own
    )


def _set_seed(part: Any, seed: RandomStateLike) -> None:
    # The standard set_params only assigns, after inspecting every signature.
    standard = BaseEstimator.set_params
    is_custom = getattr(type(part), "set_params", standard) is not standard
    if is_custom and "random_state" in part.get_params(deep=False):
        part.set_params(random_state=seed)
    else:
        part.random_state = seed

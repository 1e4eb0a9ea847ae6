"""From a user's ``random_state`` to seeds and independent streams."""

import zlib
from typing import TypeAlias

import numpy as np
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

"""Seeds for the estimators and splitters that a user left unseeded."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator

from sklearn_synth._random import derive_seed

_LEAVES = (type(None), int, float, str, type, FrozenEstimator)

# Every condition of a fold asks for the same seeds, which shows on short fits.
cached_seed = lru_cache(maxsize=256)(derive_seed)


def walk(part: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every estimator and splitter in a model, with a path that names it.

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


def is_unseeded(part: Any) -> bool:
    """Tell whether an estimator or splitter would draw from the global state."""
    if getattr(part, "random_state", 0) is not None:
        return False
    return hasattr(part, "get_params") or getattr(part, "shuffle", True)


def seeded_clone(model: Any, seed: int) -> Any:
    """Return a clone in which each unseeded part has a stream of its own."""
    model = clone(model, safe=False)
    for path, part in walk(model):
        if is_unseeded(part):
            _set_seed(part, cached_seed(seed, path))
    return model


def _set_seed(part: Any, seed: int) -> None:
    # The standard set_params only assigns, after inspecting every signature.
    standard = BaseEstimator.set_params
    is_custom = getattr(type(part), "set_params", standard) is not standard
    if is_custom and "random_state" in part.get_params(deep=False):
        part.set_params(random_state=seed)
    else:
        part.random_state = seed

"""The handling of parameters that the generators share."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from sklearn_synth._random import RandomStateLike, resolve_seed
from sklearn_synth._sklearn import validate_params
from sklearn_synth._validation import COUNT, NON_NEGATIVE, RANDOM_STATE

_Function = TypeVar("_Function", bound=Callable[..., Any])

CLASS_SIZES = [COUNT, "array-like"]

_SHARED = {
    "n_samples": [COUNT],
    "noise": [NON_NEGATIVE],
    "shuffle": ["boolean"],
    "random_state": RANDOM_STATE,
    "return_truth": ["boolean"],
    "as_frame": ["boolean"],
}


def validate_generator(**constraints: list[Any]) -> Callable[[_Function], _Function]:
    """Check a generator's own parameters, and those of the shared ones that it has."""
    return validate_params(_SHARED | constraints, prefer_skip_nested_validation=False)


def sklearn_seed(random_state: RandomStateLike) -> RandomStateLike:
    """Pass on untouched all that scikit-learn takes, so that its data results."""
    if isinstance(random_state, np.random.Generator):
        return resolve_seed(random_state)
    return random_state


def sklearn_sizes(n_samples: Any) -> int | tuple[int, ...]:
    """Return a total, or counts as the tuple that scikit-learn insists on."""
    if isinstance(n_samples, Integral):
        return int(n_samples)
    return tuple(int(count) for count in n_samples)

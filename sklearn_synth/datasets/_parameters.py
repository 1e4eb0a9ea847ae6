"""The parameter constraints that the generators share."""

from collections.abc import Callable
from typing import Any, TypeVar

from sklearn_synth._validation import (
    COUNT,
    NON_NEGATIVE,
    RANDOM_STATE,
    validate_params,
)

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

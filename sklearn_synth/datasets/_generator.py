"""What the generators share: their common parameters, and what they return."""

import copy
import functools
import inspect
from collections.abc import Callable
from numbers import Integral
from typing import Any, TypeVar, cast

import numpy as np

from sklearn_synth._random import RandomStateLike, as_generator, resolve_seed
from sklearn_synth._shares import Sizes
from sklearn_synth._sklearn import validate_params
from sklearn_synth._validation import COUNT, NON_NEGATIVE, RANDOM_STATE
from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._classes import Classes
from sklearn_synth.truth import ClassificationTruth, RegressionTruth
from sklearn_synth.truth._base import check_rows
from sklearn_synth.truth._schema import Schema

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


def generator(
    *,
    seed_shapes_problem: bool = False,
    holds_real_data: Callable[[dict[str, Any]], bool] = lambda arguments: False,
    **constraints: list[Any],
) -> Callable[[_Function], _Function]:
    """Check a generator's own and shared parameters, and note its call in its truth.

    The note lets a recipe record the truth. If `seed_shapes_problem`, as when centres
    are drawn, only a call with an integer seed can be repeated. Arguments that
    hold real data are not noted, as a truth must not pass them on.
    """
    validate = validate_params(
        _SHARED | constraints, prefer_skip_nested_validation=False
    )

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)

        @functools.wraps(function)
        def make(*args: Any, **kwargs: Any) -> tuple[Any, ...]:
            outputs = function(*args, **kwargs)
            if kwargs.pop("return_truth", False):
                arguments = signature.bind(*args, **kwargs).arguments
                if holds_real_data(arguments):
                    return outputs
                if not isinstance(arguments.get("random_state"), Integral):
                    if seed_shapes_problem:
                        return outputs
                    arguments["random_state"] = 0
                outputs[-1]._origin = function.__name__, copy.deepcopy(arguments)
            return outputs

        return cast(_Function, validate(make))

    return decorate


def deliver(
    X: np.ndarray,
    y: np.ndarray,
    distribution: Distribution,
    schema: Schema,
    return_truth: bool,
    **attributes: Any,
) -> tuple[Any, ...]:
    """Return X and y in their containers, then a truth with further `attributes`."""
    data = schema.decode(X), schema.decode_target(y)
    if not return_truth:
        return data
    kind = RegressionTruth if distribution.classes is None else ClassificationTruth
    truth = kind(distribution, schema)
    for name, value in attributes.items():
        setattr(truth, name, value)
    return *data, truth


def generate_classes(
    distribution: Classes,
    n_samples: Sizes,
    shuffle: bool,
    random_state: RandomStateLike,
    return_truth: bool,
    as_frame: bool,
    **attributes: Any,
) -> tuple[Any, ...]:
    """Return what a generator of classes returns."""
    check_rows(n_samples, distribution.n_features)
    X, y = distribution.generate(n_samples, as_generator(random_state), shuffle)
    schema = Schema.numeric(distribution.n_features, as_frame)
    return deliver(X, y, distribution, schema, return_truth, **attributes)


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

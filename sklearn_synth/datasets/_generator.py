"""What the generators share: their parameters, their size limit, what they return."""

import copy
import functools
import inspect
from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any, cast

import numpy as np

from sklearn_synth._frames import Schema
from sklearn_synth._random import RandomStateLike, as_generator, resolve_seed
from sklearn_synth._shares import Sizes, class_priors, total_rows
from sklearn_synth._sklearn import Decorated, validate_params
from sklearn_synth._validation import COUNT, NON_NEGATIVE, RANDOM_STATE, check_size
from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._classes import Classes
from sklearn_synth.truth import ClassificationTruth, RegressionTruth
from sklearn_synth.truth._base import check_rows

CLASS_SIZES = [COUNT, "array-like"]

_SHARED = {
    "n_samples": [COUNT],
    "noise": [NON_NEGATIVE],
    "shuffle": ["boolean"],
    "random_state": RANDOM_STATE,
    "return_truth": ["boolean"],
    "as_frame": ["boolean"],
}
# The arguments of scikit-learn's generators that set the two sides of an array.
_HEIGHTS = ("n_samples", "centers", "n_clusters_per_class", "n_dim")
_WIDTHS = ("n_features", "n_targets", "n_dim")


def generator(
    *,
    seed_shapes_problem: bool = False,
    holds_real_data: Callable[[dict[str, Any]], bool] = lambda arguments: False,
    **constraints: list[Any],
) -> Callable[[Decorated], Decorated]:
    """Check a generator's own and shared parameters, and note its call in its truth.

    The note lets a recipe record the truth. If `seed_shapes_problem`, as when centres
    are drawn, only a call with an integer seed can be repeated. Arguments that
    hold real data are not noted, as a truth must not pass them on.
    """
    validate = validate_params(_SHARED | constraints)

    def decorate(function: Decorated) -> Decorated:
        signature = inspect.signature(function)

        @functools.wraps(function)
        def make(*args: Any, **kwargs: Any) -> tuple[Any, ...]:
            outputs = function(*args, **kwargs)
            if kwargs.pop("return_truth", False):
                call = signature.bind(*args, **kwargs).arguments
                if not (is_seeded := isinstance(call.get("random_state"), Integral)):
                    call["random_state"] = 0
                if (is_seeded or not seed_shapes_problem) and not holds_real_data(call):
                    outputs[-1]._origin = function.__name__, copy.deepcopy(call)
            return outputs

        return cast(Decorated, validate(make))

    return decorate


def deliver(
    X: np.ndarray,
    y: np.ndarray,
    distribution: Distribution,
    return_truth: bool,
    as_frame: bool,
    schema: Schema | None = None,
    **attributes: Any,
) -> tuple[Any, ...]:
    """Return X and y in their containers, then a truth with further `attributes`."""
    schema = (schema or Schema(X.shape[1])).framed(as_frame)
    data = schema.decode(X), schema.decode_target(y)
    if not return_truth:
        return data
    kind = RegressionTruth if distribution.classes is None else ClassificationTruth
    truth = kind(distribution, schema)
    truth.__dict__.update(attributes)
    return *data, truth


def draw(
    distribution: Any, n_samples: Sizes, random_state: RandomStateLike, **options: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return a generator's rows. Classes meet their shares to the nearest count."""
    check_rows(n_samples, distribution.n_features)
    is_counted = isinstance(distribution, Classes)
    sample = distribution.generate if is_counted else distribution.sample
    return sample(n_samples, as_generator(random_state), **options)


def call_sklearn(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Any:
    """Pass the arguments of one of our generators on to its namesake in scikit-learn.

    Whatever it takes goes through untouched, so that its own data results.
    """
    options = dict(arguments)
    del options["return_truth"], options["as_frame"]
    sizes, total = options["n_samples"], total_rows(options["n_samples"])
    check_request(options | {"n_samples": total})
    options["n_samples"] = total if np.isscalar(sizes) else tuple(map(int, sizes))
    if isinstance(options["random_state"], np.random.Generator):
        options["random_state"] = resolve_seed(options["random_state"])
    return function(**options)


def check_request(arguments: Mapping[str, Any]) -> None:
    """Refuse sizes that the machine cannot hold, which scikit-learn would attempt."""
    sizes = {k: int(v) for k, v in arguments.items() if isinstance(v, Integral)}
    # This is called only for its limit on the number of classes.
    class_priors(1, sizes.get("n_classes", sizes.get("centers", 1)))
    shape = [max(sizes.get(name, 2) for name in side) for side in (_HEIGHTS, _WIDTHS)]
    check_size(f"An array of shape {tuple(shape)}", *shape)

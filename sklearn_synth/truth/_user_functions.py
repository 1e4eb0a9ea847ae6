"""A user's functions, called with containers and checked for what they return."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sklearn_synth._frames import Schema
from sklearn_synth._shares import check_numbers, check_shares
from sklearn_synth._validation import NON_NEGATIVE
from sklearn_synth.distributions._mechanism import DrawnFeatures, Function, Response

# Enough rows to meet every level of a column of text.
_N_PILOT = 20_000


@dataclass(frozen=True, eq=False)
class UserFunction:
    """A function of X that gives a number, or `n_outputs` numbers, for each row."""

    function: Callable[[Any], Any]
    schema: Schema
    name: str
    n_outputs: int | None = None

    def __call__(self, X: np.ndarray) -> np.ndarray:
        # A copy, in case the function works in place.
        result = self.function(self.schema.decode(X.copy()))
        result = check_numbers(result, f"The result of {self.name}(X)")
        shape = (len(X),) if self.n_outputs is None else (len(X), self.n_outputs)
        if result.shape not in (shape, ()):
            raise ValueError(
                f"{self.name}(X) must return an array of shape {shape} for {len(X)} "
                f"rows, got {result.shape}."
            )
        return np.broadcast_to(result, shape)


class UserPosterior(UserFunction):
    """A function that gives the chance of each class, or of the second of two."""

    def __call__(self, X: np.ndarray) -> np.ndarray:
        chances = super().__call__(X)
        if chances.ndim == 1:
            chances = np.column_stack([1 - chances, chances])
        return check_shares(chances, f"the result of {self.name}(X)", chances.shape)


class _UserDeviation(UserFunction):
    def __call__(self, X: np.ndarray) -> np.ndarray:
        if ((scale := super().__call__(X)) < 0).any():
            raise ValueError(f"noise(X) must not be negative, got {scale.min()}.")
        return scale


def noisy_response(signal: Function, noise: Any, schema: Schema) -> Response:
    """Add a standard deviation, a function that gives one, or a distribution."""
    if hasattr(noise, "dist") and hasattr(noise, "ppf"):
        if not np.isfinite(noise.mean()):
            raise ValueError(
                f"noise must have a finite mean, or there is no best prediction; this "
                f"{noise.dist.name} has {noise.mean()}."
            )
        return Response(signal, 1.0, noise)
    if callable(noise) and not hasattr(noise, "ppf"):
        return Response(signal, _UserDeviation(noise, schema, "noise"))
    if not NON_NEGATIVE.is_satisfied_by(noise):
        raise ValueError(
            "noise must be a standard deviation, a function of X that gives one, or a "
            f"frozen SciPy distribution such as scipy.stats.t(3); got {noise!r}."
        )
    return Response(signal, float(noise))


@dataclass(frozen=True, eq=False)
class _UserRows:
    sample_X: Callable[[int, np.random.Generator], Any]
    schema: Schema

    def __call__(self, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        return self.schema.encode(_draw(self.sample_X, n_samples, rng))


def user_features(sample_X: Callable[..., Any]) -> tuple[DrawnFeatures, Schema]:
    """Return the features that a function draws, and their schema."""
    schema = Schema.learn(_draw(sample_X, _N_PILOT, np.random.default_rng(0)))
    return DrawnFeatures(_UserRows(sample_X, schema)), schema


def _draw(sample_X: Callable[..., Any], n_samples: int, rng: Any) -> Any:
    X = sample_X(n_samples, rng)
    if len(shape := np.shape(X)) != 2 or shape[0] != n_samples:
        raise ValueError(
            f"sample_X({n_samples}, rng) must return an array or a frame of shape "
            f"({n_samples}, n_features), got shape {shape}."
        )
    return X

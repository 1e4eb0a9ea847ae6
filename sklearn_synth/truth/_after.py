"""From a truth's distribution and a corruptor to the damaged distribution."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from sklearn_synth import corruption
from sklearn_synth._frames import Schema
from sklearn_synth._random import derive_seed, reseeded, resolve_seed
from sklearn_synth.corruption._chains import apply_to_all, flatten, is_sampler
from sklearn_synth.corruption._labels import check_transition_matrix
from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions.damage._damaged import Damaged
from sklearn_synth.distributions.damage._noisy_target import (
    ClassSelection,
    Contamination,
    LabelNoise,
)
from sklearn_synth.distributions.damage._steps import NoAnswer, Noise, Selection
from sklearn_synth.truth._translation import TRANSLATIONS, Pilot, Untranslatable

# The rows and cells that a corruptor is fitted on, and the rows that show its effects.
_N_FITTING, _MAX_CELLS = 100_000, 10_000_000
_N_PILOT = 2048


def after(
    distribution: Distribution, schema: Schema, corruptors: Any
) -> tuple[Distribution, Schema]:
    """Return the distribution and the schema of rows that a chain has damaged."""
    for position, corruptor in enumerate(flatten(corruptors)):
        name = type(corruptor).__name__
        try:
            kind = type(corruptor)  # A subclass may have another mechanism.
            _check_kind(kind, distribution)
            rng = np.random.default_rng(derive_seed(position, "pilot"))
            corruptor = _fitted(corruptor, distribution, schema, rng)
            if kind in _TARGET_DAMAGE:
                _check_classes(corruptor, distribution.classes)
                distribution = _TARGET_DAMAGE[kind](corruptor, distribution)
            else:
                distribution, schema = _damage(corruptor, distribution, schema, rng)
        except Untranslatable as error:
            raise NoAnswer.of(distribution.describe(), name, str(error)) from None
    return distribution, schema


def _check_kind(kind: type, distribution: Distribution) -> None:
    if kind not in TRANSLATIONS and kind not in _TARGET_DAMAGE:
        raise Untranslatable("its mechanism is not among those that are integrated")
    has_classes = distribution.classes is not None
    if kind in _TARGET_DAMAGE and has_classes == (
        kind is corruption.ResponseContaminator
    ):
        raise Untranslatable(
            f"the target is a {'class' if has_classes else 'response'}"
        )
    picks_rows = kind in (corruption.CovariateShift, corruption.LabelShift)
    if picks_rows and distribution.n_times is not None:
        raise Untranslatable("a series has a row at every time")


def _check_classes(sampler: Any, classes: Any) -> None:
    """A sampler may have met fewer classes than there are, but no others."""
    if classes is not None and {*sampler.classes_.tolist()} - {*classes.tolist()}:
        raise ValueError(
            f"{type(sampler).__name__} was fitted on the classes {sampler.classes_}, "
            f"but this truth is of a problem with the classes {classes}."
        )


def _fitted(
    corruptor: Any, distribution: Distribution, schema: Schema, rng: np.random.Generator
) -> Any:
    """Return a fitted copy that damages all rows, and keeps their container."""
    try:
        check_is_fitted(corruptor)
    except NotFittedError:
        seeded = reseeded(
            corruptor, lambda _, own: resolve_seed(rng) if own is None else own
        )
        n_rows = min(_N_FITTING, max(_MAX_CELLS // schema.n_columns, _N_PILOT))
        X, y = distribution.sample(distribution.n_times or n_rows, rng)
        return apply_to_all(seeded, schema.decode(X), y).corruptor
    corruptor = copy.deepcopy(corruptor)
    if hasattr(corruptor, "apply_to"):
        corruptor.apply_to = "both"
    return (
        corruptor
        if is_sampler(corruptor)
        else corruptor.set_output(transform="default")
    )


def _damage(
    corruptor: Any, distribution: Distribution, schema: Schema, rng: np.random.Generator
) -> tuple[Distribution, Schema]:
    pilot = Pilot(distribution.sample(distribution.n_times or _N_PILOT, rng)[0], schema)
    steps, damaged = TRANSLATIONS[type(corruptor)](corruptor, pilot)
    action: Any = _Transformation(corruptor, schema, damaged)
    if steps and isinstance(steps[0], Selection):
        bound = corruptor.density_ratio(schema.decode(pilot.X)).max()
        action = _Rejection(corruptor.density_ratio, schema, bound)

    def add_steps(inner: Distribution) -> Distribution:
        first, blurred = steps[0], None
        if isinstance(first, Noise) and not np.ptp(first.stds):
            blurred = inner.blurred(first.stds[0])
        return blurred or Damaged.of(inner, steps, action)

    return distribution.map_features(add_steps) if steps else distribution, damaged


@dataclass(frozen=True, eq=False)
class _Transformation:
    """The real corruptor, on rows in their containers."""

    corruptor: Any
    before: Schema
    after: Schema

    def __call__(self, X: np.ndarray, y: np.ndarray, rng: Any) -> tuple[Any, Any]:
        # Its draws follow the rows' values. A new stream makes each sample a fresh one.
        corruptor = copy.copy(self.corruptor)
        corruptor._stream_seed = int(rng.integers(2**32))
        if isinstance(corruptor, corruption.BlockMasker):
            corruptor.block_length = 1  # Averages need rows that are independent.
        return self.after.encode(corruptor.transform(self.before.decode(X))), y


@dataclass(frozen=True, eq=False)
class _Rejection:
    """Keeps each row independently, with a chance in proportion to a density ratio."""

    ratio: Callable[[Any], np.ndarray]
    schema: Schema
    bound: float

    def __call__(self, X: np.ndarray, y: np.ndarray, rng: Any) -> tuple[Any, Any]:
        ratios = self.ratio(self.schema.decode(X))
        kept = rng.random(len(y)) * max(self.bound, ratios.max()) < ratios
        return X[kept], y[kept]


def uniform_flips(rate: float, n_classes: int) -> np.ndarray:
    """Return the transition matrix of flips to any other class alike."""
    return np.where(
        np.eye(n_classes, dtype=bool), 1 - rate, rate / max(n_classes - 1, 1)
    )


def _flip(flipper: Any, distribution: Any) -> Distribution:
    classes = distribution.classes
    if flipper.mechanism != "uniform":
        raise Untranslatable(f"{flipper.mechanism!r} flips depend on the rows at hand")
    if flipper.transition_matrix is None:
        matrix = uniform_flips(flipper._rate, len(classes))
    else:
        matrix = check_transition_matrix(flipper.transition_matrix, classes)
    return LabelNoise(distribution, matrix)


def _contaminate(contaminator: Any, distribution: Distribution) -> Distribution:
    if contaminator.mechanism != "random":
        raise Untranslatable("'leverage' depends on the rows at hand")
    down = contaminator.rate / 2 if contaminator.symmetric else 0
    chances = np.array([1 - contaminator.rate, contaminator.rate - down, down])
    shifts = np.array([0, 1, -1]) * contaminator.shift_
    return Contamination(distribution, shifts, chances)


def _shift_labels(shift: Any, distribution: Any) -> Distribution:
    classes = distribution.classes
    wanted = dict(zip(shift.classes_.tolist(), shift.priors_, strict=True))
    ratios = np.array([wanted.get(label, 0) for label in classes.tolist()])
    ratios = ratios / np.maximum(distribution.class_shares(), 1e-300)
    return ClassSelection(distribution, ratios / ratios.max())


_TARGET_DAMAGE: dict[type, Callable[[Any, Distribution], Distribution]] = {
    corruption.LabelFlipper: _flip,
    corruption.LabelShift: _shift_labels,
    corruption.ResponseContaminator: _contaminate,
}

"""What each fitted corruptor of features or rows does, as steps of plain numbers."""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sklearn_synth import corruption
from sklearn_synth._frames import Schema
from sklearn_synth.distributions.damage._steps import (
    Appended,
    DrivenGaps,
    Gaps,
    Noise,
    Rotation,
    Selection,
    Sentinels,
    Step,
    Swaps,
    Tabulated,
)

Translation = tuple[list[Step], Schema]
# In standard deviations: more than a rotation in float32 and its undoing can be off by.
_ROUNDING = 1e-4


class Untranslatable(Exception):
    """A corruptor that no step describes. The message says why."""


class Pilot(NamedTuple):
    """Rows as they reach a corruptor, to read its effects from."""

    X: np.ndarray
    schema: Schema

    def schema_after(self, corruptor: Any, has_gaps: bool = False) -> Schema:
        """Return the schema of damaged rows, in which old levels keep their place."""
        new = Schema.learn(corruptor.transform(self.schema.decode(self.X)))
        for j, old in self.schema.levels.items():
            found = new.levels.get(j, old)
            new.levels[j] = old.append(found[~found.isin(old)])
            if isinstance(dtype := new.dtypes.get(j), pd.CategoricalDtype):
                new.dtypes[j] = pd.CategoricalDtype(new.levels[j], dtype.ordered)
        return replace(new, has_gaps=has_gaps or self.schema.has_gaps)

    def curves(
        self, function: Callable[[Any], np.ndarray], columns: np.ndarray
    ) -> list[Tabulated]:
        """Tabulate column i of ``function(X)`` against ``columns[i]`` of X."""
        X = np.vstack([self.X, self.X[:1]])
        for j in self.schema.levels.keys() & set(columns.tolist()):
            X[:, j] = np.arange(len(X)) % len(self.schema.levels[j])
        X[-1, columns] = np.nan
        values = function(self.schema.decode(X)).reshape(len(X), -1)
        curves = []
        for x, y in zip(X.T[columns], values.T, strict=True):
            knots, rows = np.unique(x, return_index=True)  # NaN comes last
            curves.append(Tabulated(knots[:-1], y[rows[:-1]], y[-1]))
        return curves

    def driver_curve(self, function: Callable, drivers: np.ndarray) -> Tabulated | None:
        return self.curves(function, drivers)[0] if len(drivers) == 1 else None


def _name(corruptor: Any) -> str:
    return type(corruptor).__name__


def _masked(masker: Any, pilot: Pilot, step: Step) -> Translation:
    """Return a masker's step, and that of its sentinel if it has one."""
    sentinel = getattr(masker, "missing_value", None)
    if sentinel is None or pd.isna(sentinel):
        return [step], pilot.schema_after(masker, has_gaps=True)
    everywhere = corruption.MCARMasker(1, columns=step.columns, missing_value=sentinel)
    schema = pilot.schema_after(everywhere.fit(rows := pilot.schema.decode(pilot.X)))
    values = np.fmax.reduce(schema.encode(everywhere.transform(rows))[:, step.columns])
    if (pilot.X[:, step.columns] == values).any():
        raise Untranslatable(f"missing_value={sentinel!r} is also a real value")
    return [step, Sentinels(step.name, step.columns, values)], schema


def _at_random(masker: Any, pilot: Pilot) -> Translation:
    return _masked(masker, pilot, Gaps(_name(masker), masker.columns_, masker.rate))


def _by_drivers(masker: Any, pilot: Pilot) -> Translation:
    columns, drivers = masker.columns_, masker.drivers_
    chance = pilot.driver_curve(lambda X: masker.propensity(X)[:, columns[0]], drivers)
    return _masked(masker, pilot, DrivenGaps(_name(masker), columns, drivers, chance))


def _by_value(masker: Any, pilot: Pilot) -> Translation:
    columns = masker.columns_
    curves = pilot.curves(lambda X: masker.propensity(X)[:, columns], columns)
    by_value = dict(zip(columns.tolist(), curves, strict=True))
    return _masked(masker, pilot, Gaps(_name(masker), columns, masker.rate, by_value))


def _noise(noise: Any, pilot: Pilot) -> Translation:
    if getattr(noise, "plausible", False):
        raise Untranslatable("plausible=True rounds and clips the noise")
    columns = np.flatnonzero(noise.scale_)
    steps: list[Step] = [Noise(_name(noise), columns, noise.scale_)]
    return steps if len(columns) else [], pilot.schema_after(noise)


def _swaps(swapper: Any, pilot: Pilot) -> Translation:
    everywhere = copy.copy(swapper)
    everywhere.rate = 1  # so that any new level shows
    schema = pilot.schema_after(everywhere)
    choices = {
        j: schema.levels[j].get_indexer(levels) if j in schema.levels else levels
        for j, levels in swapper._choices.items()
    }
    choices = {j: values.astype(float) for j, values in choices.items()}
    step = Swaps(_name(swapper), swapper.columns_, swapper.rate, choices)
    return [step] if swapper.rate else [], schema


def _distractors(distractors: Any, pilot: Pilot) -> Translation:
    n_old, sources = pilot.schema.n_columns, distractors.sources_
    means, stds = distractors._means, distractors._stds
    n_noise, n_new = int(distractors.n_noise), len(sources)
    n_imitated = n_noise + int(distractors.n_redundant)
    redundant, copies = slice(n_noise, n_imitated), np.arange(n_imitated, n_new)
    matrix = np.zeros((n_old, n_new))
    matrix[:, redundant] = distractors.weights_ * stds[sources[redundant]]
    matrix[sources[copies], copies] = 1
    offset = means[sources] - means @ matrix
    noise = np.where(np.arange(n_new) < n_noise, stds[sources], 0)
    old, new = np.arange(n_old), n_old + np.arange(n_new)
    step = Appended(_name(distractors), new, old, matrix, offset, noise)
    return [step] if n_new else [], pilot.schema_after(distractors)


def _rotation(rotation: Any, pilot: Pilot) -> Translation:
    columns, center, scale = rotation.columns_, rotation.center_, rotation.scale_
    matrix = rotation.rotation_ / scale[:, None] * scale
    offset, noise = center - center @ matrix, np.zeros(len(columns))
    counted = (
        np.unique(x[~np.isnan(x)], return_counts=True) for x in pilot.X.T[columns]
    )
    atoms = [values[counts > 1] for values, counts in counted]
    linear = columns, columns, matrix, offset, noise
    step = Rotation(_name(rotation), *linear, center, atoms, _ROUNDING * scale)
    return [step] if rotation.amount else [], pilot.schema_after(rotation)


def _selection(shift: Any, pilot: Pilot) -> Translation:
    ratio = pilot.driver_curve(shift.density_ratio, shift.drivers_)
    return [Selection(_name(shift), np.arange(0), shift.drivers_, ratio)], pilot.schema


TRANSLATIONS: dict[type, Callable[[Any, Pilot], Translation]] = {
    corruption.BlockMasker: _at_random,
    corruption.CategorySwapper: _swaps,
    corruption.CovariateShift: _selection,
    corruption.DistractorFeatures: _distractors,
    corruption.GaussianNoise: _noise,
    corruption.MARMasker: _by_drivers,
    corruption.MCARMasker: _at_random,
    corruption.MNARMasker: _by_value,
    corruption.RandomRotation: _rotation,
}

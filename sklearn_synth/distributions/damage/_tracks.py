"""The likelihood of one clean column, from the steps that its cells went through."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from sklearn_synth.distributions.damage._evidence import Factor, Likelihood
from sklearn_synth.distributions.damage._steps import (
    Driven,
    DrivenGaps,
    Gaps,
    Noise,
    Selection,
    Step,
    Swaps,
)

# A rule for a standard normal. Even nodes follow a steep chance better than Gauss's do.
_NODES = np.linspace(-4, 4, 25)
_WEIGHTS = softmax(-0.5 * _NODES**2)


@dataclass(eq=False)
class Track:
    """A variable, its column, and the steps that change it or that it drives."""

    variable: int
    column: int
    steps: list[Step] = field(default_factory=list)
    is_final: bool = True  # False once another variable has taken over the column

    def drives(self, step: Step) -> bool:
        return isinstance(step, Driven) and self.column in step.drivers

    def maskers(self) -> list[Step]:
        """Return the steps that make gaps in this column."""
        gaps = [step for step in self.steps if isinstance(step, Gaps | DrivenGaps)]
        return [step for step in gaps if not self.drives(step)]

    def telling_steps(self) -> list[Step]:
        """Return the steps that tell about the clean value, other than by a reading."""
        return [
            step
            for step in self.steps
            if self.drives(step)
            or isinstance(step, Swaps)
            or (isinstance(step, Gaps) and step.by_value)
        ]

    def likelihood(self, X: np.ndarray, known: dict[Step, Any]) -> Likelihood:
        """Pass the column's final reading back through the steps.

        For a masker whose drivers are intact, `known` has each row's chance of a gap.
        For one that this column drives, it has the chance that each missing cell
        would have escaped the other maskers, and NaN for the other cells.
        """
        reading = X[:, self.column] if self.is_final else np.full(len(X), np.nan)
        if not self.telling_steps():
            stds = [s.stds[self.column] for s in self.steps if isinstance(s, Noise)]
            return Likelihood(reading, float(np.linalg.norm(stds)))
        seen = 1.0 - np.isnan(reading) * self.is_final
        message = _Message(reading, 0.0, _constant(seen), [seen], if_missing=1 - seen)
        for step in reversed(self.steps):
            if isinstance(step, Noise):
                message = message.before_noise(step.stds[self.column])
            elif isinstance(step, Swaps):
                message = message.before_swaps(step.rate, step.choices[self.column])
            elif isinstance(step, Gaps):
                message = message.before_gaps(self._chance(step, len(reading)))
            elif isinstance(step, Driven) and self.drives(step):
                message = message.before_driving(step, known.get(step))
            else:
                message = message.before_gaps(_constant(known[step]), known[step])
        return message

    def _chance(self, step: Gaps, n_rows: int) -> Factor:
        if step.by_value:
            return lambda rows, x: step.by_value[self.column](x)
        return _constant(np.full(n_rows, step.rate))


def _constant(values: np.ndarray) -> Factor:
    return lambda rows, x: values[rows, None] * np.ones(x.shape[1])


@dataclass(kw_only=True)
class _Message(Likelihood):
    """The likelihood of a cell's value at some stage, and of a gap by then."""

    if_missing: np.ndarray

    def _factor(self, rows: np.ndarray, x: np.ndarray) -> np.ndarray:
        assert self.factor is not None
        return self.factor(rows, x)

    def before_gaps(self, chance: Factor, *keys: np.ndarray) -> "_Message":
        def factor(rows: np.ndarray, x: np.ndarray) -> np.ndarray:
            lost, if_lost = chance(rows, x), self.if_missing[rows, None]
            return (1 - lost) * self._factor(rows, x) + lost * if_lost

        return replace(self, factor=factor, keys=[*self.keys, *keys])

    def before_noise(self, std: float) -> "_Message":
        """Average the factor over the noisy value, given all else."""
        total = float(np.hypot(std, self.std))
        has_reading, is_exact = ~np.isnan(self.reading), self.is_exact

        def factor(rows: np.ndarray, x: np.ndarray) -> np.ndarray:
            # At an exact reading, the factor is the same whatever the clean value.
            mean, soft = np.ones((len(rows), x.shape[1])), ~is_exact[rows]
            rows, x = rows[soft], np.broadcast_to(x, mean.shape)[soft]
            gain = has_reading[rows, None] * (std / total) ** 2
            center = x + gain * np.nan_to_num(self.reading[rows, None] - x)
            spread = std * np.sqrt(1 - gain)
            mean[soft] = sum(
                weight * self._factor(rows, center + node * spread)
                for node, weight in zip(_NODES, _WEIGHTS, strict=True)
            )
            return mean

        keys = [*self.keys, self.reading] if self.std else self.keys
        return replace(self, std=total, factor=factor, keys=keys)

    def before_swaps(self, rate: float, choices: np.ndarray) -> "_Message":
        """Mix over the levels; the reading becomes a part of the factor."""

        def factor(rows: np.ndarray, x: np.ndarray) -> np.ndarray:
            values = np.hstack([x, np.tile(choices, (len(x), 1))])
            heights = self.of_reading(rows, values) * self._factor(rows, values)
            own, of_choices = np.split(heights, [x.shape[1]], axis=1)
            is_choice = np.isin(x, choices)
            others = of_choices.sum(axis=1, keepdims=True) - is_choice * own
            n_others = np.maximum(len(choices) - is_choice, 1)
            return (1 - rate) * own + rate * np.maximum(others, 0) / n_others

        none, keys = np.full(len(self.reading), np.nan), [*self.keys, self.reading]
        return replace(self, reading=none, std=0.0, factor=factor, keys=keys)

    def before_driving(self, step: Driven, escapes: Any) -> "_Message":
        """Weigh each value by the chance of what it drove: being kept, or the gaps."""
        curve = step.chance
        assert curve is not None
        if isinstance(step, DrivenGaps):
            escapes = np.sort(escapes, axis=1)  # Their order does not matter.

        def outcome(rows: np.ndarray, chance: Any) -> Any:
            if isinstance(step, Selection):
                return chance
            product = 1.0
            for escape in escapes[rows].T[:, :, None]:
                kept = 1 - chance
                product = product * np.where(np.isnan(escape), kept, 1 - kept * escape)
            return product

        at_gap = np.ravel(outcome(np.arange(len(self.reading)), curve.at_gap))
        return replace(
            self,
            factor=lambda rows, x: self._factor(rows, x) * outcome(rows, curve(x)),
            keys=self.keys if escapes is None else [*self.keys, escapes],
            if_missing=self.if_missing * at_gap,
        )

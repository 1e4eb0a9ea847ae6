"""Another distribution, whose features went through some steps."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._counts import sample_accepted
from sklearn_synth.distributions._drift import Drift
from sklearn_synth.distributions.damage._channel import Channel
from sklearn_synth.distributions.damage._hidden import FINE, ROUGH, Accuracy
from sklearn_synth.distributions.damage._steps import (
    Appended,
    Linear,
    NoAnswer,
    Rotation,
    Selection,
    Step,
    find_lossy,
)

#: Damages X and y as the steps describe it. It may drop rows.
Action = Callable[[np.ndarray, np.ndarray, np.random.Generator], tuple[Any, Any]]

# An average over rows stops at this standard error; a squared error at a relative one.
_RATE_ERROR = 6e-4
_RELATIVE_ERROR = 1.5e-3
_BATCH = 2**11
_MIN_BATCHES, _MAX_BATCHES = 4, 128


@dataclass(eq=False)
class Damaged(Distribution):
    """`actions` damage the rows that are sampled, and `steps` say what they do."""

    clean: Distribution
    steps: tuple[Step, ...] = ()
    actions: tuple[Action, ...] = ()
    accuracy: Accuracy = FINE

    def __post_init__(self) -> None:
        self._is_lossless = not find_lossy(self.steps)
        self._drops_rows = any(isinstance(step, Selection) for step in self.steps)
        self.channel: Channel | Drift
        if isinstance(self.clean, Drift) and not self._is_lossless:
            self.channel = self._damage_concepts(self.clean)
        else:
            self.channel = Channel(self.clean, self.steps, self.accuracy)

    def _damage_concepts(self, drift: Drift) -> Drift:
        """While the time is intact, each concept can take the damage by itself."""
        for step in self.steps:
            if 0 in step.columns or 0 in getattr(step, "drivers", ()):
                why = "it involves the time, so name the other columns in `columns`"
            elif isinstance(step, Linear):
                why = "it mixes columns, beside gaps or noise"
            elif drift.duration > 1 and drift.features_change.any():
                why = "the features change gradually"
            else:
                continue
            raise NoAnswer.of(drift.describe(), step.name, why)
        steps = [step.without_time() for step in self.steps]
        damage = partial(Damaged.of, steps=steps, accuracy=self.accuracy)
        damaged = replace(
            drift, concepts=[c.map_features(damage) for c in drift.concepts]
        )
        damaged.features_change = drift.features_change
        return damaged

    @classmethod
    def of(
        cls,
        inner: Distribution,
        steps: list[Step],
        *actions: Action,
        accuracy: Accuracy = FINE,
    ) -> "Damaged":
        """Add steps to a distribution, which may have some already."""
        if isinstance(inner, Damaged):
            steps, actions = [*inner.steps, *steps], (*inner.actions, *actions)
            inner = inner.clean
        return cls(inner, tuple(steps), actions, accuracy)

    @property
    def n_features(self) -> int:
        added = [len(s.columns) for s in self.steps if isinstance(s, Appended)]
        return self.clean.n_features + sum(added)

    @property
    def classes(self) -> np.ndarray | None:
        return self.clean.classes

    @property
    def n_times(self) -> int | None:
        return self.clean.n_times

    @property
    def takes_counts(self) -> bool:
        return self.clean.takes_counts and not self._drops_rows

    @property
    def width(self) -> int:
        if self._is_lossless:
            return self.clean.width
        # Large blocks spread the cost of each call. A response keeps all its points.
        return 32 if self.classes is None else 4

    def describe(self) -> str:
        names = dict.fromkeys(step.name for step in self.steps)
        return f"{self.clean.describe()} after {', '.join(names)}"

    def support(self) -> np.ndarray:
        support = np.zeros(self.n_features, dtype=bool)
        support[: self.clean.n_features] = self.clean.support()
        for step in self.steps:
            if isinstance(step, Rotation):
                support[step.columns] = support[step.columns] @ (step.matrix != 0)
        return support

    def conditional(self, X: np.ndarray) -> Any:
        return self.channel.conditional(X)

    def sample(
        self, n_samples: Any, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        def propose(n_rows: Any) -> tuple[np.ndarray, np.ndarray]:
            X, y = self.clean.sample(n_rows, rng)
            for action in self.actions:
                X, y = action(X, y, rng)
            return X, y

        if np.ndim(n_samples) or self.n_times is not None:
            return propose(n_samples)
        return sample_accepted(int(n_samples), propose)

    def class_shares(self) -> np.ndarray:
        return super().class_shares() if self._drops_rows else self.clean.class_shares()

    def bayes_error(self) -> float:
        if self._is_lossless and not self._drops_rows:
            return self.clean.bayes_error()
        return super().bayes_error()

    def average(self, function: Callable[[Any], Any]) -> Any:
        if self._is_lossless and not self._drops_rows:
            return self.clean.average(function)
        rng = np.random.default_rng(0)
        means: list[Any] = []
        for seed in range(_MAX_BATCHES):
            # The rows of a batch share their points, and so a part of their error.
            rough = replace(self, accuracy=ROUGH._replace(seed=seed))
            values = rough.evaluate(self.sample(_BATCH, rng)[0], function)
            means.append(values.mean(axis=0))
            mean = np.mean(means, axis=0)
            if not np.isfinite(mean).all():
                break
            spread = max(np.std(means, 0).max(), values.std(0).max() / _BATCH**0.5)
            enough = _RELATIVE_ERROR * mean if self.classes is None else _RATE_ERROR
            if len(means) >= _MIN_BATCHES and spread <= enough * len(means) ** 0.5:
                break
        return mean

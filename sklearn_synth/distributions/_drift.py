"""Concepts that take over from one another in time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from sklearn_synth.distributions._arrays import blocks
from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._classes import bayes_rule
from sklearn_synth.distributions._responses import Responses

_N_COMPARED = 2**13
# If all times were in a transition, so many rows give a standard error of 2e-4.
_N_AVERAGED = 2**20


@dataclass(eq=False)
class Drift(Distribution):
    """The time, then a row of a concept that is drawn with the chances of that time.

    A concept's chance rises linearly over the `duration` rows around its change point;
    a duration of 1 is an abrupt change.
    """

    concepts: Sequence[Distribution]
    change_points: np.ndarray
    duration: float
    length: int

    @property
    def n_features(self) -> int:
        return 1 + self.concepts[0].n_features

    @cached_property
    def classes(self) -> np.ndarray | None:
        labels: list[Any] = [concept.classes for concept in self.concepts]
        return None if labels[0] is None else np.unique(np.concatenate(labels))

    @property
    def n_times(self) -> int:
        return self.length

    @property
    def width(self) -> int:
        return len(self.concepts) + max(concept.width for concept in self.concepts)

    def describe(self) -> str:
        return f"DriftTruth(n_concepts={len(self.concepts)}, n_times={self.length})"

    def support(self) -> np.ndarray:
        used = np.any([concept.support() for concept in self.concepts], axis=0)
        return np.append(len(self.concepts) > 1, used)

    def chances(self, times: np.ndarray) -> np.ndarray:
        """Return each concept's chance at each time."""
        since = np.floor(times)[:, None] + 0.5 - self.change_points
        begun = np.clip(since / self.duration + 0.5, 0, 1)
        return abs(np.diff(begun, prepend=1, append=0))

    def sample(
        self, n_samples: Any, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Spread the rows evenly over all the times, however many rows there are."""
        return self.run(_spread(int(n_samples), self.length), rng)[:2]

    def run(
        self, times: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return X, y and the concept of one row for each of some sorted times."""
        X = np.empty((len(times), self.n_features), order="F")
        y = np.empty(len(times), float if self.classes is None else self.classes.dtype)
        active = np.empty(len(times), np.min_scalar_type(-len(self.concepts)))
        X[:, 0] = times
        for block in blocks(len(times), 3):
            first, last = self._concepts_at(times[block][[0, -1]], np.array([0, 1]))
            if first == last:
                active[block] = first
                n_rows = block.stop - block.start
                X[block, 1:], y[block] = self.concepts[first].sample(n_rows, rng)
                continue
            uniform = rng.random(block.stop - block.start)
            active[block] = self._concepts_at(times[block], uniform)
            for index in range(first, last + 1):
                if len(rows := block.start + np.flatnonzero(active[block] == index)):
                    own, y[rows] = self.concepts[index].sample(len(rows), rng)
                    for column, cells in zip(X.T[1:], own.T, strict=True):
                        column[rows] = cells  # Faster than one index into X.
        return X, y, active

    def _concepts_at(self, times: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """Turn uniform values into concepts that have the `chances` of these times."""
        moved = times + 0.5 + self.duration * (uniform - 0.5)
        return np.searchsorted(self.change_points, moved)

    def conditional(self, X: np.ndarray) -> Any:
        chances, parts = self._chances_given(X), []
        posterior = np.zeros((len(X), 0 if self.classes is None else len(self.classes)))
        for index in np.flatnonzero(chances.any(axis=0)).tolist():
            concept, rows = self.concepts[index], np.flatnonzero(chances[:, index])
            own = self._on_all_classes(concept, concept.conditional(X[rows, 1:]))
            if self.classes is not None:
                posterior[rows] += chances[rows, index, None] * own
                continue
            parts += [
                part._replace(weights=part.weights * chances[part.rows, index, None])
                for part in own.parts_at(rows)
            ]
        return Responses(len(X), parts) if parts else np.minimum(posterior, 1)

    def _on_all_classes(self, concept: Distribution, conditional: Any) -> Any:
        if self.classes is None:
            return conditional
        return conditional @ np.equal.outer(np.asarray(concept.classes), self.classes)

    def _chances_given(self, X: np.ndarray) -> np.ndarray:
        """Weigh concepts by how well they explain the features, where those differ."""
        chances = self.chances(X[:, 0])
        possible = chances > 0
        if len(rows := np.flatnonzero(possible.sum(axis=1) > 1)):
            begins = possible[rows, :-1] & possible[rows, 1:] & self.features_change
            rows = rows[begins.any(axis=1)]
        log_joint = np.full((len(rows), len(self.concepts)), -np.inf)
        for index in np.flatnonzero(possible[rows].any(axis=0)).tolist():
            own = possible[rows, index]
            # Finite, so that time decides about a row that no concept can give.
            log_density = self.concepts[index].log_density(X[rows[own], 1:])
            log_joint[own, index] = np.maximum(log_density, -1e300)
        joint = bayes_rule(log_joint, np.ones(len(self.concepts))) * chances[rows]
        chances[rows] = joint / joint.sum(axis=1, keepdims=True)
        return chances

    @cached_property
    def features_change(self) -> np.ndarray:
        """For each change, whether one seed gives other features after it."""
        samples = (
            concept.sample(_N_COMPARED, np.random.default_rng(0))[0]
            for concept in self.concepts
        )
        pairs = pairwise(samples)
        return np.array([not np.array_equal(*pair, equal_nan=True) for pair in pairs])

    def average(self, function: Callable[[Any], Any]) -> Any:
        """Ask each concept about its own times, and draw rows in the transitions."""
        n_own, mixed = np.zeros(len(self.concepts)), []
        for rows in blocks(self.length, len(self.concepts)):
            times = np.arange(rows.start, rows.stop)
            is_own = self.chances(times) == 1
            n_own += is_own.sum(axis=0)
            mixed.append(times[~is_own.any(axis=1)])
        total = sum(
            count * self._average_of(concept, function)
            for count, concept in zip(n_own, self.concepts, strict=True)
            if count
        )
        if len(times := np.concatenate(mixed)):
            total += len(times) * self._average_at(times, function)
        return total / self.length

    def _average_of(self, concept: Distribution, function: Callable[[Any], Any]) -> Any:
        return concept.average(lambda y: function(self._on_all_classes(concept, y)))

    def _average_at(self, times: np.ndarray, function: Callable[[Any], Any]) -> Any:
        n_rows = max(int(_N_AVERAGED * (len(times) / self.length) ** 2), 2**14)
        times, rng = times[_spread(n_rows, len(times))], np.random.default_rng(0)
        samples = (self.run(times[rows], rng)[0] for rows in blocks(n_rows, 2))
        return sum(self.evaluate(X, function).sum(axis=0) for X in samples) / n_rows


def _spread(n_rows: int, length: int) -> np.ndarray:
    """Return evenly spaced whole numbers below `length`."""
    return ((np.arange(n_rows) + 0.5) * (length / n_rows)).astype(np.intp)

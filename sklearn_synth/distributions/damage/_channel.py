"""p(y | damaged row), for any distribution and any chain of steps.

Steps that can be reversed are undone. Linear steps that cannot, because gaps or noise
follow them, add their results to the Gaussian variables. What remains acts on single
columns, and gives each variable a likelihood.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._mechanism import Labels, Mechanism
from sklearn_synth.distributions._responses import Responses
from sklearn_synth.distributions.damage import _hidden
from sklearn_synth.distributions.damage._evidence import Evidence
from sklearn_synth.distributions.damage._steps import (
    Appended,
    Driven,
    DrivenGaps,
    Gaps,
    Linear,
    NoAnswer,
    Noise,
    Rotation,
    Sentinels,
    Step,
    Swaps,
    find_intact,
    find_lossy,
)
from sklearn_synth.distributions.damage._tracks import Track

MAX_COLUMNS = 2000


class Channel:
    """A clean distribution, seen through steps."""

    def __init__(
        self, clean: Distribution, steps: Sequence[Step], accuracy: _hidden.Accuracy
    ) -> None:
        self._clean, self._steps, self._accuracy = clean, steps, accuracy
        self._intact, lossy = find_intact(steps), find_lossy(steps)
        self._is_lossless = not lossy
        if self._is_lossless:
            return
        try:
            if clean.n_features > MAX_COLUMNS:
                raise NotImplementedError(f"the limit is {MAX_COLUMNS:,} columns")
            self._latent = clean.latent()
        except NotImplementedError as error:
            raise NoAnswer.of(clean.describe(), lossy[0].name, str(error)) from None
        self._centers = self._latent.center[: clean.n_features]
        self._tracks = [Track(j, j) for j in range(clean.n_features)]
        self._final = dict(enumerate(self._tracks))
        for step in steps:
            self._follow(step)
        self._check_maskers()
        self._keep_relevant()

    def _follow(self, step: Step) -> None:
        """Add a step to the tracks of the columns that it concerns."""
        if isinstance(step, Linear):
            self._follow_linear(step)
        if isinstance(step, Sentinels):
            self._check_sentinels(step)
        if isinstance(step, Driven) and step not in self._intact:
            if step.chance is None:
                why = "one of several drivers is damaged later"
                raise NoAnswer.of(step.name, self._after(step), why)
            self._final[step.drivers[0]].steps.append(step)
        if isinstance(step, Gaps | DrivenGaps | Noise | Swaps):
            for column in step.columns.tolist():
                track = self._final[column]
                if isinstance(step, Swaps):
                    self._check_discrete(track, step)
                track.steps.append(step)

    def _follow_linear(self, step: Linear) -> None:
        columns, used = step.columns.tolist(), step.matrix.any(axis=1)
        if step not in self._intact:
            sources = [self._variable_of(j, step) for j in step.sources[used].tolist()]
            self._append(columns, sources, step.matrix[used], step.offset, step.stds)
        elif isinstance(step, Appended):
            # They tell nothing, so any noise can stand in.
            self._append(columns, [], 0, step.offset, np.ones(len(columns)))

    def _variable_of(self, column: int, step: Step) -> int:
        """Return the Gaussian variable that a column holds now, noise included."""
        track = self._final[column]
        if track.variable in self._latent.transforms:
            why = f"it mixes columns that are not normal, before {self._after(step)}"
            raise NoAnswer.of(self._clean.describe(), step.name, why)
        for earlier in track.steps:
            if not (isinstance(earlier, Noise) or track.drives(earlier)):
                why = f"it mixes columns with gaps, before {self._after(step)}"
                raise NoAnswer.of(earlier.name, step.name, why)
        stds = [s.stds[column] for s in track.steps if isinstance(s, Noise)]
        if stds:
            if driven := track.telling_steps():
                raise NoAnswer.of(driven[0].name, step.name, "it mixes a noisy driver")
            std = np.array([np.linalg.norm(stds)])
            self._append([column], [track.variable], np.ones((1, 1)), np.zeros(1), std)
        return self._final[column].variable

    def _append(
        self, columns: list[int], sources: list[int], rows: Any, offset: Any, stds: Any
    ) -> None:
        first = self._latent.n_variables
        matrix = np.zeros((first, len(columns)))
        matrix[sources] = rows
        self._latent = self._latent.append(matrix, offset, stds)
        for variable, column in enumerate(columns, first):
            if column in self._final:
                self._final[column].is_final = False
            self._final[column] = Track(variable, column)
            self._tracks.append(self._final[column])

    def _after(self, step: Step) -> str:
        """Name the next step that loses something."""
        return find_lossy(self._steps[self._steps.index(step) + 1 :])[0].name

    def _check_sentinels(self, step: Sentinels) -> None:
        if step not in self._intact:
            why = "it would damage the values that stand for gaps"
            raise NoAnswer.of(step.name, self._after(step), why)
        for track in (self._final[column] for column in step.columns.tolist()):
            gaps = track.maskers()
            hidden = [
                s for s in gaps if isinstance(s, Driven) and s not in self._intact
            ]
            if len(gaps) > 1 and (hidden or track.telling_steps()):
                why = "its missing_value would tell which of the two hid a cell"
                raise NoAnswer.of(gaps[0].name, step.name, why)

    def _check_discrete(self, track: Track, step: Step) -> None:
        transform = self._latent.transforms.get(track.variable)
        noise = [s.name for s in track.steps if isinstance(s, Noise)]
        if noise or transform is None or not transform.is_discrete:
            first = noise[0] if noise else self._clean.describe()
            raise NoAnswer.of(first, step.name, f"column {track.column} is continuous")

    def _check_maskers(self) -> None:
        """Refuse gaps whose chance ties two unknown values together."""
        for track in self._tracks:
            telling = [s for s in track.telling_steps() if not isinstance(s, Swaps)]
            driven = [s for s in track.maskers() if isinstance(s, DrivenGaps)]
            unknown = [s for s in driven if s not in self._intact or s.chance is None]
            for step in unknown:
                rivals = [
                    s for s in driven if s is not step and step not in self._intact
                ]
                if clash := telling or [s for s in rivals if s in unknown]:
                    pair = sorted([step, clash[0]], key=self._steps.index)
                    why = "the chance of a gap would depend on several hidden values"
                    raise NoAnswer.of(pair[0].name, pair[1].name, why)
            if not telling:  # Then why a cell is missing says nothing about it.
                track.steps = [s for s in track.steps if s not in driven]

    def _keep_relevant(self) -> None:
        """Drop the variables that cannot matter, and put a mechanism's inputs last."""
        clean = self._clean
        inputs = np.flatnonzero(clean.inputs if isinstance(clean, Mechanism) else [])
        related = self._latent.related_to(inputs)
        others = [
            track
            for track in self._tracks
            if related[track.variable]
            and track.variable not in inputs
            and (track.is_final or track.telling_steps())
        ]
        self._tracks = others + [self._tracks[j] for j in inputs]
        self._tracks = self._tracks or [self._final[0]]
        self._n_inputs = len(inputs)
        decisive = (
            inputs if len(inputs) else np.flatnonzero(related[: clean.n_features])
        )
        self._decisive = np.isin(np.arange(self._latent.n_variables), decisive)
        self._latent = self._latent.select(np.array([t.variable for t in self._tracks]))

    @property
    def telling_columns(self) -> list[int]:
        """The columns that can tell about y, where some step is lossy."""
        return [track.column for track in self._tracks]

    def conditional(self, X: np.ndarray) -> Any:
        X, known = self._undo(X)
        n_clean = self._clean.n_features
        if self._is_lossless:
            return self._clean.conditional(X[:, :n_clean])
        likelihoods = [track.likelihood(X, known) for track in self._tracks]
        # Where all that matters is intact, the clean distribution has the exact answer.
        n_exact = np.zeros(len(X), dtype=int)
        for track, likelihood in zip(self._tracks, likelihoods, strict=True):
            n_exact += likelihood.is_exact & self._decisive[track.variable]
        exact = n_exact == self._decisive.sum()
        rows, others = np.flatnonzero(exact), np.flatnonzero(~exact)
        complete = np.where(self._decisive[:n_clean], X[rows, :n_clean], self._centers)
        direct = self._clean.conditional(complete) if len(rows) else None
        if not len(others):
            return direct
        if len(rows):
            rest = X[others], {step: values[others] for step, values in known.items()}
            likelihoods = [track.likelihood(*rest) for track in self._tracks]
        hidden = self._integrate(Evidence(self._latent, likelihoods))
        if direct is None:
            return hidden
        if isinstance(hidden, Responses):
            return Responses(len(X), direct.parts_at(rows) + hidden.parts_at(others))
        return np.vstack([direct, hidden])[np.argsort(np.append(rows, others))]

    def _undo(self, X: np.ndarray) -> tuple[np.ndarray, dict[Step, np.ndarray]]:
        """Reverse what can be, and return what `Track.likelihood` needs to know."""
        X = np.array(X, order="F")
        known: dict[Step, Any] = {}
        for step in reversed(self._steps):
            if isinstance(step, Sentinels):
                cells = X[:, step.columns]
                X[:, step.columns] = np.where(cells == step.values, np.nan, cells)
            elif isinstance(step, Rotation) and step in self._intact:
                X[:, step.columns] = step.undo(X[:, step.columns])
            elif isinstance(step, DrivenGaps) and step in self._intact and step.chance:
                known[step] = step.chance(X[:, step.drivers[0]])
        chances = known | {s: s.rate for s in self._steps if isinstance(s, Gaps)}
        for step in self._steps:
            if isinstance(step, DrivenGaps) and step not in self._intact:
                escapes = np.where(np.isnan(X), 1.0, np.nan)
                for other, chance in chances.items():
                    escapes[:, other.columns] *= 1 - np.reshape(chance, (-1, 1))
                known[step] = escapes[:, step.columns]
        return X, known

    def _integrate(self, evidence: Evidence) -> Any:
        clean: Any = self._clean
        accuracy = self._accuracy
        if not isinstance(clean, Mechanism):
            n_classes = len(clean.classes)
            return _hidden.class_posterior(self._latent, evidence, n_classes, accuracy)
        arguments: Any = self._latent, evidence, clean.target, self._n_inputs, accuracy
        if isinstance(clean.target, Labels):
            return _hidden.mechanism_posterior(*arguments)
        return Responses(len(evidence.anchor), _hidden.mechanism_responses(*arguments))

"""What a corruptor changed, lined up with the clean rows."""

from typing import Any

import numpy as np

from sklearn_synth.corruption import CovariateShift
from sklearn_synth.corruption._apply import apply_corruptor, flatten, is_sampler
from sklearn_synth.plotting._columns import Features
from sklearn_synth.plotting._style import in_words


class Changes:
    """Data before and after corruption. The masks have a row for each clean row."""

    def __init__(self, corruptor: Any, before: Features, y: Any) -> None:
        chain = flatten(corruptor)
        if not chain:
            raise ValueError(
                "corruptor is an empty chain, so there is nothing to draw."
            )
        self.name = ", ".join(in_words(type(step).__name__) for step in chain)
        samplers = [step for step in chain if is_sampler(step)]
        if y is None and not all(isinstance(s, CovariateShift) for s in samplers):
            raise ValueError(f"{self.name}: pass y, which the corruptor needs.")
        given = np.zeros(before.n_rows) if y is None and samplers else y
        self.result = apply_corruptor(chain, before.source, given, ignore_apply_to=True)
        self.before, self.after, self.y = before, Features(self.result.X), y
        self.n_added = self.after.n_columns - before.n_columns
        if self.n_added < 0:
            raise ValueError(
                f"{self.name} turned {before.n_columns} columns into "
                f"{self.after.n_columns}, so its cells cannot be matched with X's."
            )
        self.kept = self.line_up(np.ones(self.after.n_rows, dtype=bool), False)
        self.cells = self.line_up(self.result.X_mask, False)
        targets = self.result.y_mask.reshape(self.after.n_rows, -1)
        self.targets = self.line_up(targets, False)

    def line_up(self, new: np.ndarray, dropped: Any) -> np.ndarray:
        """Move values of the new rows to their clean places; others get `dropped`."""
        values = np.empty((self.before.n_rows, *new.shape[1:]), new.dtype)
        values[...] = dropped
        values[self.result.rows] = new
        return values

    @property
    def changed_columns(self) -> np.ndarray:
        """The positions of the columns of X in which some cell changed."""
        return np.flatnonzero(self.cells[:, : self.before.n_columns].any(axis=0))

    def describe(self) -> str:
        """Count each kind of change that the corruptor is made for."""
        eligible = np.zeros(self.after.n_columns, dtype=bool)
        picks_rows = changes_targets = False
        for step in self.result.steps:
            if is_sampler(step.corruptor):
                picks_rows |= step.picks_rows
                changes_targets |= not step.picks_rows
            elif np.shape(step.X) == np.shape(step.X_before):
                # A rate is a share of the columns that the corruptor acts on.
                eligible[getattr(step.corruptor, "columns_", ...)] = True
        eligible[self.changed_columns] = True
        eligible[self.before.n_columns :] = False
        counts = []
        if eligible.any():
            counts.append(_count(self.cells[self.kept][:, eligible], "cells changed"))
        if changes_targets:
            counts.append(_count(self.targets[self.kept], "targets changed"))
        if picks_rows:
            counts.append(_count(self.kept, "rows kept"))
        if n_repeats := self.after.n_rows - self.kept.sum():
            counts.append(f"{n_repeats:,} rows repeated")
        if self.n_added:
            counts.append(f"{self.n_added:,} column{'s' * (self.n_added > 1)} added")
        return (": " if len(counts) == 1 else "\n").join([self.name, *counts])


def _count(mask: np.ndarray, what: str) -> str:
    return f"{mask.sum():,} of {mask.size:,} {what} ({mask.mean():.1%})"

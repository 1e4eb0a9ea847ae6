"""The uncertainty of a drop, for any scorer.

The rows are dealt into groups at random, and the drop is scored again on subsets, clean
and damaged rows alike. Large groups are scored one by one: the method of random groups.
Small ones could lack a class, so each is left out in turn: the delete-a-group
jackknife.
"""

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import is_classifier

from sklearn_synth.auditing._model import AuditedModel, Draw

_N_GROUPS = 20
# With this many rows the intervals are narrow, and half the groups save half the time.
_LARGE = 2000
_LARGE_CLASS = 200


class DropInterval:
    """Subsets of the test rows, with their clean scores."""

    def __init__(self, model: AuditedModel, rng: np.random.Generator) -> None:
        n_rows = len(model.y)
        self.model, self.is_large = model, n_rows >= _LARGE
        if is_classifier(model.model):
            rarest = pd.Series(model.y.ravel()).value_counts().min()
            self.is_large &= model.y.ndim == 1 and rarest >= _LARGE_CLASS
        self.n_groups = _N_GROUPS // 2 if self.is_large else min(_N_GROUPS, n_rows)
        group = rng.permutation(n_rows) % self.n_groups
        self.subsets = [
            np.flatnonzero(group == g if self.is_large else group != g)
            for g in range(self.n_groups)
        ]
        self.t = stats.t.ppf(0.975, self.n_groups - 1)
        self.clean = self._scores([(model.X, model.clean)])

    def half_width(self, draws: list[Draw], scores: list[float]) -> float:
        """Return half the 95% interval of the mean drop, given each draw's score.

        It is NaN if a subset has no score, as when it lacks the one row of a class:
        that row may make the whole drop.
        """
        drops = self.clean - self._scores(draws)
        n = self.n_groups
        variance = drops.var(ddof=1) / n * (1 if self.is_large else (n - 1) ** 2)
        # That includes the draws' share if rows are damaged independently. If they are
        # not, as in an outage, the draws differ by more.
        if len(scores) > 1:
            variance = max(variance, np.var(scores, ddof=1) / len(scores))
        return float(self.t * np.sqrt(variance))

    def _scores(self, draws: list[Draw]) -> np.ndarray:
        scores = np.full(self.n_groups, np.nan)
        with warnings.catch_warnings(action="ignore"), suppress(ValueError):
            scores[:] = [self.model.score(draws, rows) for rows in self.subsets]
        return np.where(np.isfinite(scores), scores, np.nan)

"""The drop of a score on some rows, and its interval, for any scorer.

The rows are dealt into 10 or 20 parts at random, and the drop is scored again on
subsets. Large parts are scored one by one: the method of random groups. Small ones
could lack a class, so each is left out in turn: the delete-a-group jackknife. That
gives the variance.

A drop is the harm to some rows less the help to others, and each of these is a sum of
terms that are never negative. Each gets the gamma interval of Fay and Feuer (1997),
which allows for one more term than was seen. The distances to their ends add in
squares. With many terms that is the t interval, and with few it is skewed as they are.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from sklearn_synth._frames import take_rows
from sklearn_synth._scoring import Predictions
from sklearn_synth.auditing._model import AuditedModel, Outputs

# From this many rows the intervals are narrow, and half the parts save half the time.
_LARGE = 2000
_LARGE_CLASS = 200
# A wrong unit gives errors with a heavy tail. So a harm that was not seen may be this
# many times the largest one that was.
_UNSEEN = 4


class Evidence(NamedTuple):
    """What an interval is made of. Two models have theirs on the same subsets."""

    harm: float
    help: float
    # Scores on the subsets, scaled to vary as independent estimates would.
    clean: np.ndarray
    damaged: np.ndarray
    draws: np.ndarray  # the score of each draw on all the rows


class Yardstick:
    """Scores one model on one group of rows, which may be all of them.

    Outputs hold the clean rows and then each draw's, and `picks` are positions in them.
    """

    def __init__(self, model: AuditedModel, rows: np.ndarray, seed: int) -> None:
        self.model, self.rows = model, rows
        clean = model.clean | ({"X": model.X} if model.keeps_X else {})
        self.baseline = self._score(clean, rows) if len(rows) > 1 else np.nan
        rng, rarest = np.random.default_rng(seed), rows
        if model.labels:
            codes = pd.factorize(model.y[rows])[0]
            rarest = rows[codes == np.bincount(codes).argmin()]
        is_large = len(rows) >= _LARGE and len(rarest) >= _LARGE_CLASS
        n_parts = 10 if is_large else min(20, len(rows))
        parts = rng.permutation(len(rows)) % n_parts
        self._subsets = [rows[(parts == p) == is_large] for p in range(n_parts)]
        self._spread = 1 if is_large else n_parts - 1
        self._degree = self._one_row = 0.0
        self._clean: dict[int, np.ndarray] = {}  # on the subsets, by number of draws
        with suppress(ValueError, ZeroDivisionError):
            self._calibrate(clean, rarest, rng.permutation(rows))

    def _calibrate(self, clean: Outputs, rarest: np.ndarray, wrong: np.ndarray) -> None:
        """Learn what the scorer makes of errors, from outputs of the `wrong` rows."""
        rows, twice = self.rows, np.tile(self.rows, 2)
        loss = self.baseline - self._score(clean, wrong, rows)
        doubled = self._score(clean, twice) - self._score(
            clean, np.tile(wrong, 2), twice
        )
        # On twice the rows a mean stays, and a sum doubles: their degrees are 0 and 1.
        self._degree = np.log2(doubled / loss).round(1) if doubled / loss > 0 else 0
        self._one_row = abs(loss) / len(rows)
        if self.model.labels:
            # Give all rows of the rarest class one output that is right for them.
            is_rare, label = np.isin(rows, rarest), self.model.y[rarest[0]]
            right = np.argmax(clean["predict"] == label)
            is_right = np.arange(len(self.model.y)) == right
            clean = clean | {"predict": np.where(is_right, label, clean["predict"])}
            best, worse = (np.where(is_rare, picks, rows) for picks in (right, wrong))
            swing = self._score(clean, best, rows) - self._score(clean, worse, rows)
            self._one_row = max(2 * self._one_row, abs(swing) / len(rarest))

    def _score(
        self, outputs: Outputs, picks: Any, rows: Any = None, scorer: Any = None
    ) -> float:
        """Score the picked outputs against the targets of `rows`, or their own."""
        model = self.model
        rows = picks % len(model.y) if rows is None else rows
        known = {method: take_rows(output, picks) for method, output in outputs.items()}
        X, weights = known.pop("X", None), take_rows(model.weights, rows)
        predictions = Predictions(model.model, X, model.y[rows], model.labels, **known)
        return (scorer or model.scorer)(predictions, weights)

    def scores(self, outputs: Outputs, scorer: Any = None) -> np.ndarray:
        """Return the score of the clean rows, and then that of each draw."""
        starts = range(0, len(outputs["predict"]), len(self.model.y))
        picks = (start + self.rows for start in starts)
        return np.array([self._score(outputs, p, self.rows, scorer) for p in picks])

    def measure(self, outputs: Outputs, harms: np.ndarray, share: float) -> dict:
        """Return the mean score of the draws, its drop, and the interval of that.

        `harms` is positive for each output that got worse, and negative if it got
        better. `share` is the share of the rows that a draw damaged.
        """
        scores = self.scores(outputs)[1:]
        if not np.isfinite(scores).all():
            raise ValueError(f"The score is {scores.sum()}.")
        drop, n_rows = np.mean(self.baseline - scores), len(self.model.y)
        starts = n_rows * np.arange(1, len(scores) + 1)
        picks, help_ = np.add.outer(starts, self.rows).ravel(), 0.0
        if (is_helped := harms[picks] < 0).any():
            helped = np.where(is_helped, picks, picks % n_rows)
            gain = self._score(outputs, helped) - self._score(outputs, picks % n_rows)
            help_ = max(gain / len(scores) ** self._degree, 0)
        harm, help_ = max(drop + help_, 0), max(help_, -drop)
        if len(scores) not in self._clean:
            self._clean[len(scores)] = self._on_subsets(outputs, 0 * starts)
        clean, damaged = self._clean[len(scores)], self._on_subsets(outputs, starts)
        # A row that can go wrong does so in the draws that hit it, and at least in one.
        one_row = self._one_row * max(share, 1 / len(scores))
        largest = 0 if self.model.labels else _largest_share(harms[picks])
        low, high = _bounds(harm, help_, clean - damaged, scores, one_row, largest)
        evidence = Evidence(harm, help_, clean, damaged, scores)
        found = {"score": self.baseline - drop, "drop": drop, "evidence": evidence}
        return found | {"low": low, "high": high}

    def _on_subsets(self, outputs: Outputs, starts: np.ndarray) -> np.ndarray:
        """Score each subset, pooled over the draws that begin at `starts`."""
        scores = np.full(len(self._subsets), np.nan)
        with suppress(ValueError):
            for i, rows in enumerate(self._subsets):
                picks = np.add.outer(starts, rows).ravel()
                scale = (len(self.rows) / len(picks)) ** self._degree
                scores[i] = self._spread * scale * self._score(outputs, picks)
        return scores


def _largest_share(harms: np.ndarray) -> float:
    return harms.max() / harms[harms > 0].sum() if harms.max() > 0 else 0


def difference(a: Evidence, b: Evidence) -> np.ndarray:
    """Return how far a 95% interval of a's damaged score less b's reaches each way."""
    # The two may differ on clean rows too, and that part is not skewed. Ten of its
    # standard errors in both sums make the interval symmetric where it dominates.
    even = 10 * np.std(a.clean - b.clean) / np.sqrt(len(a.clean))
    up, down = b.harm + a.help + even, a.harm + b.help + even
    with np.errstate(all="ignore"):
        ends = _bounds(up, down, a.damaged - b.damaged, a.draws - b.draws)
    return np.subtract(ends, up - down)


def _bounds(
    harm: float,
    help_: float,
    subsets: np.ndarray,
    draws: np.ndarray,
    one_row: float = 0,
    largest: float = 0,
) -> tuple[float, float]:
    """Return a 95% interval of `harm` less `help_`, given that on subsets and draws.

    The term that was not seen weighs as much as a typical one that was, and where few
    were seen, as much as `one_row`. `largest` is one term's largest share of the harm.
    """
    unit = max(harm, help_, one_row) or 1.0  # In these units nothing overflows.
    sums = np.array([harm, help_]) / unit
    # The subsets include the draws' variance if rows are damaged independently. If they
    # are not, as in runs of gaps, the draws differ by more.
    samples = [values / unit for values in (subsets, draws) if len(values) > 1]
    variance = np.max([np.var(values, ddof=1) / len(values) for values in samples])
    variances = variance * sums**2 / (sums @ sums or 1)
    n_terms = sums.sum() ** 2 / variance if variance > 0 else 0
    least = np.maximum([_UNSEEN * largest * sums[0], 0], one_row / unit / (1 + n_terms))
    unseen = np.maximum(variances / np.where(sums > 0, sums, 1), least)
    tail = special.ndtr(special.stdtrit(len(subsets) - 1, 0.025))
    below = sums - _gamma_quantile(tail, sums, variances)
    above = _gamma_quantile(1 - tail, sums + unseen, variances + unseen**2) - sums
    low = harm - help_ - unit * np.hypot(below[0], above[1])
    high = harm - help_ + unit * np.hypot(above[0], below[1])
    return float(np.maximum(low, 0) if help_ == 0 else low), float(high)


def _gamma_quantile(share: float, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    quantile = special.gammaincinv(mean**2 / variance, share) * variance / mean
    return np.where(variance < 1e-24, mean, quantile)

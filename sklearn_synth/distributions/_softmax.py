"""Class probabilities from logits, tuned to class shares and to an error rate."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import brentq

from sklearn_synth.distributions._logistic import from_log_odds
from sklearn_synth.distributions._mechanism import Function

# "No noise" is the limit of little noise, in which tied rows still meet the shares.
_COLDEST = 1e-9
_HOTTEST = 1e6  # in deviations of the logits
_COOLING = 4
_SHARE_TOLERANCE = 2e-5
_ERROR_TOLERANCE = 5e-4
_MAX_STEPS = 200


@dataclass(frozen=True, eq=False)
class Softmax:
    """The softmax of ``logits(X) / temperature + intercepts``.

    For two classes, `logits` may give the log-odds of the second alone.
    """

    logits: Function
    temperature: float
    intercepts: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return _chances(self.logits(X), self.temperature, self.intercepts)


def _chances(
    logits: np.ndarray, temperature: float, intercepts: np.ndarray
) -> np.ndarray:
    scores = np.multiply(logits.T, 1 / max(temperature, _COLDEST), order="C")
    if scores.ndim == 1:
        scores += intercepts[1] - intercepts[0]
        return from_log_odds(scores)
    scores += intercepts[:, None]
    scores -= scores.max(axis=0)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=0)
    return scores.T


class Tuner:
    """Finds a `Softmax`'s numbers from the logits of many rows.

    It holds a temperature, with the intercepts that meet `shares` there; without
    shares they are zero.
    """

    def __init__(self, logits: np.ndarray, shares: np.ndarray | None) -> None:
        self.logits, self.shares = logits, shares
        self.spread = self.temperature = max(float(logits.std(axis=0).max()), 1e-3)
        means = np.array([0, logits.mean()]) if logits.ndim == 1 else logits.mean(0)
        self.intercepts = np.zeros(len(means))
        if shares is not None:
            self.intercepts = np.log(shares) - means / self.temperature

    def move_to(self, temperature: float) -> float:
        """Set the temperature and its intercepts, and return the Bayes error there."""
        temperature = max(temperature, _COLDEST)
        if self.shares is None:
            self.temperature = temperature
            chances = _chances(self.logits, temperature, self.intercepts)
        else:
            # A cold softmax is nearly a step, so each solution must start the next.
            while self.temperature > temperature * _COOLING:
                self._meet(self.shares, self.temperature / _COOLING)
            chances = self._meet(self.shares, temperature)
        return 1 - chances.max(axis=1).mean()

    def _meet(self, shares: np.ndarray, temperature: float) -> np.ndarray:
        """Solve for the intercepts by Newton's method, damped by the gap itself."""
        prior, ratio = np.log(shares), self.temperature / temperature
        self.intercepts = prior + (self.intercepts - prior) * ratio
        self.temperature = temperature
        tolerance = min(_SHARE_TOLERANCE, shares.min() / 100)
        for _ in range(_MAX_STEPS):
            chances = _chances(self.logits, temperature, self.intercepts)
            reached = chances.mean(axis=0)
            gap = np.linalg.norm(shares - reached)
            if gap < tolerance:
                return chances
            slope = np.diag(reached + gap / 2) - chances.T @ chances / len(chances)
            self.intercepts += np.linalg.solve(slope, shares - reached)
        raise ValueError(
            f"weights={shares.tolist()} cannot be met with this signal at a noise of "
            f"{temperature:.3g}. Use more noise, or logits of a moderate size."
        )

    def reach(self, bayes_error: float) -> float:
        """Move to the temperature that has this Bayes error, and return it."""
        n_classes = len(self.intercepts)
        chance = 1 - (1 / n_classes if self.shares is None else self.shares.max())
        # Each temperature is solved once: brentq must see the signs that were seen.
        error_at, high = cache(self.move_to), self.temperature
        while bayes_error >= round(chance, 12) or error_at(high) < bayes_error:
            high *= _COOLING
            if high > _HOTTEST * self.spread:
                raise ValueError(
                    f"bayes_error={bayes_error} cannot be reached: the error only "
                    f"approaches {chance:.4g}, that of always guessing the largest "
                    "class, as the noise grows. Ask for less."
                )
        low = high / _COOLING if bayes_error else 0.0
        while (least := error_at(low)) > bayes_error and low > _COLDEST:
            low, high = low / _COOLING, low
        if low > _COLDEST:
            low = brentq(lambda t: error_at(t) - bayes_error, low, high, rtol=1e-4)
            self.move_to(low)
            return low
        if least > bayes_error + _ERROR_TOLERANCE:
            raise ValueError(
                f"bayes_error={bayes_error} cannot be reached: the error is "
                f"{least:.4g} without any noise, as rows with equal logits fall in "
                "different classes. Ask for more, or change the weights."
            )
        return 0.0

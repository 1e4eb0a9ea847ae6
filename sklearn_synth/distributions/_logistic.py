"""A logistic model of independent categorical and numeric columns."""

from functools import partial

import numpy as np

from sklearn_synth.distributions._copula import Copula
from sklearn_synth.distributions._marginals import Discrete, Marginal, Normal
from sklearn_synth.distributions._mechanism import Labels, Mechanism


def logistic_table(
    levels: list[np.ndarray], slopes: list[float], intercept: float
) -> Mechanism:
    """Return categorical columns, then standard normal ones, whose effects add up.

    Each of `levels` has a row of a frequency and an effect for each level.
    """
    marginals: list[Marginal] = [
        Discrete(np.arange(len(table), dtype=float), table[:, 0]) for table in levels
    ]
    marginals += [Normal()] * len(slopes)
    posterior = partial(_posterior, [t[:, 1].copy() for t in levels], slopes, intercept)
    target = Labels(posterior, np.arange(2, dtype=np.int64))
    return Mechanism(Copula(marginals), target, np.ones(len(marginals), bool), "Table")


def _posterior(
    effects: list[np.ndarray], slopes: list[float], intercept: float, X: np.ndarray
) -> np.ndarray:
    log_odds = np.full(len(X), intercept)
    for effect, codes in zip(effects, X.T, strict=False):
        log_odds += effect.take(codes.astype(np.intp))
    for slope, values in zip(slopes, X.T[len(effects) :], strict=True):
        log_odds += slope * values
    return from_log_odds(log_odds)


def from_log_odds(log_odds: np.ndarray) -> np.ndarray:
    """Return the chances of two classes, each accurate however small it is."""
    chances = np.empty((2, len(log_odds)))
    odds = np.exp(np.minimum(log_odds, 700, out=chances[1]), out=chances[1])
    total = np.add(odds, 1, out=chances[0])
    np.divide(odds, total, out=chances[1])
    np.divide(1, total, out=chances[0])
    return chances.T

"""How much of the best loss each column explains.

Learning one more column lowers the best loss by the expected divergence between the
predictions with and without it. That is never negative, and needs no drawn labels.
"""

from typing import Any

import numpy as np
from scipy.stats import qmc

from sklearn_synth._parallel import progress_bar
from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._responses import Responses
from sklearn_synth.distributions.damage._channel import Channel
from sklearn_synth.distributions.damage._damaged import Damaged
from sklearn_synth.distributions.damage._hidden import ROUGH
from sklearn_synth.distributions.damage._steps import DrivenGaps, Gaps, NoAnswer
from sklearn_synth.truth._excess import divergence

_NAME = "feature_importances"
# An integral over some hundreds of points cannot tell smaller chances from zero.
_LEAST_CHANCE = 1e-4


def feature_importances(distribution: Distribution, method: str) -> np.ndarray:
    n_columns = distribution.n_features
    hidden = distribution.map_features(_with_hidden_columns)
    summary: Any = Responses.mean if distribution.classes is None else np.asarray
    tells = np.isin(np.arange(n_columns), _telling_columns(hidden))
    n_rows = 2**14 if n_columns <= 10 else 2**13
    unit = qmc.Sobol(2 * n_columns, seed=0).random(n_rows) + 2.0**-31
    X = distribution.rows_at(unit[:, :n_columns])
    # Shapley's values: each row loses its columns in an order of its own.
    orders = unit[:, n_columns:].argsort(axis=1)
    importances, informed = np.zeros(n_columns), hidden.evaluate(X, summary)
    with progress_bar("Importances", n_columns) as bar:
        for step in range(n_columns):
            columns = orders[:, step] if method == "shapley" else np.full(n_rows, step)
            if len(rows := np.flatnonzero(tells[columns])):
                fewer = X[rows]
                fewer[np.arange(len(rows)), columns[rows]] = np.nan
                without = hidden.evaluate(fewer, summary)
                rise = _rise_in_loss(informed[rows], without)
                importances += np.bincount(columns[rows], rise, n_columns) / n_rows
                if method == "shapley":
                    X[rows], informed[rows] = fewer, without
            bar.update()
    return importances


def _with_hidden_columns(inner: Distribution) -> Distribution:
    for step in getattr(inner, "steps", ()):
        if isinstance(step, DrivenGaps) or getattr(step, "by_value", None):
            why = "a gap that tells something is not the same as an unobserved cell"
            raise NoAnswer.of(step.name, _NAME, why)
    if inner.n_times is not None:
        raise NoAnswer.of(inner.describe(), _NAME, "the time cannot be hidden")
    gaps = Gaps(_NAME, np.arange(inner.n_features), 0.5)
    return Damaged.of(inner, [gaps], accuracy=ROUGH)


def _telling_columns(hidden: Any) -> list[int]:
    while not isinstance(hidden, Damaged):  # Look beneath the damage to the target.
        hidden = hidden.clean
    assert isinstance(hidden.channel, Channel)
    return hidden.channel.telling_columns


def _rise_in_loss(informed: np.ndarray, without: np.ndarray) -> np.ndarray:
    if without.ndim == 1:
        return (informed - without) ** 2
    return divergence(informed, without, _LEAST_CHANCE)

"""A table of categorical and numeric columns."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._frames import Schema
from sklearn_synth._random import RandomStateLike
from sklearn_synth._shares import check_numbers, check_shares
from sklearn_synth._validation import FINITE
from sklearn_synth.datasets._generator import deliver, draw, generator
from sklearn_synth.distributions._logistic import logistic_table

_CATEGORICAL = {
    "channel": {"web": (0.5, 0.5), "store": (0.3, -0.3), "phone": (0.2, 0.0)},
    "segment": {"new": (0.6, 0.0), "returning": (0.4, 0.7)},
}
_NUMERIC = {"intensity": 0.8}


@generator(categorical=[Mapping, None], numeric=[Mapping, None], intercept=[FINITE])
def make_mixed_table(
    n_samples: int = 600,
    *,
    categorical: Mapping[str, Mapping[Any, tuple[float, float]]] | None = None,
    numeric: Mapping[str, float] | None = None,
    intercept: float = -1.0,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = True,
) -> tuple[Any, ...]:
    """Generate a DataFrame of mixed types, with a binary target of known odds.

    The columns are independent, and numeric ones are standard normal. The log-odds of
    class 1 are the intercept, plus the effect of each level, plus each numeric value
    times its slope.

    Parameters
    ----------
    n_samples : int, default=600
        Number of rows.
    categorical : dict, default=None
        ``{column: {level: (frequency, effect)}}``, where a column's frequencies sum to
        1. Pass ``{}`` for no such columns. None stands for::

            {
                "channel": {"web": (0.5, 0.5), "store": (0.3, -0.3), "phone": (0.2, 0)},
                "segment": {"new": (0.6, 0), "returning": (0.4, 0.7)},
            }

    numeric : dict, default=None
        ``{column: slope}``. Pass ``{}`` for no such columns. None stands for
        ``{"intensity": 0.8}``.
    intercept : float, default=-1.0
        The log-odds before any effect.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=True
        Must be true, as no array holds these types. It is accepted so that one call
        can serve all tabular generators.

    Returns
    -------
    X : DataFrame of shape (n_samples, n_columns)
        The categorical columns, then the numeric ones. Each category dtype declares
        every level, drawn or not.
    y : Series of shape (n_samples,)
        The class labels.
    truth : ClassificationTruth
        The best possible classifier, if `return_truth` is true.

    Examples
    --------
    >>> from sklearn_synth import make_mixed_table
    >>> X, y, truth = make_mixed_table(random_state=81, return_truth=True)
    >>> X.head(1)
      channel segment  intensity
    0     web     new   0.014582
    >>> truth.predict_proba(X.head(1)).round(2)
    array([[0.62, 0.38]])
    """
    if not as_frame:
        raise ValueError(
            "make_mixed_table always gives a DataFrame, so as_frame cannot be False. "
            "Use X.to_numpy() for an array of objects."
        )
    columns = _CATEGORICAL if categorical is None else categorical
    slopes = _NUMERIC if numeric is None else numeric
    _check_names([*columns, *slopes])
    table = logistic_table(
        [_check_levels(name, levels) for name, levels in columns.items()],
        [_check_slope(name, slope) for name, slope in slopes.items()],
        float(intercept),
    )
    levels = {
        j: pd.Index(list(names), tupleize_cols=False)
        for j, names in enumerate(columns.values())
    }
    dtypes = {j: pd.CategoricalDtype(names) for j, names in levels.items()}
    schema = Schema(table.n_features, "pandas", [*columns, *slopes], dtypes, levels)
    X, y = draw(table, n_samples, random_state)
    return deliver(X, y, table, return_truth, as_frame, schema)


def _check_names(names: list[str]) -> None:
    if not names:
        raise ValueError("categorical and numeric are both empty; give one a column.")
    counts = Counter(names)
    if wrong := [n for n in names if counts[n] > 1 or not isinstance(n, str)]:
        raise ValueError(
            "The columns of categorical and numeric, defaults included, need distinct "
            f"strings as names, got {wrong[0]!r}."
        )


def _check_levels(name: str, levels: Any) -> np.ndarray:
    where = f"categorical[{name!r}]"
    pairs = list(levels.values()) if isinstance(levels, Mapping) else []
    numbers = check_numbers(pairs, where)
    if numbers.shape[1:] != (2,) or any(pd.isna(level) for level in levels):
        raise ValueError(
            f"{where} must map each level, which cannot be a missing value, to a pair "
            f"(frequency, effect), got {levels!r}."
        )
    check_shares(numbers[:, 0], f"The frequencies in {where}", (len(numbers),))
    return numbers


def _check_slope(name: str, slope: Any) -> float:
    if not FINITE.is_satisfied_by(slope):
        raise ValueError(f"numeric[{name!r}] must be a finite slope, got {slope!r}.")
    return float(slope)

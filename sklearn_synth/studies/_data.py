"""The rows of a study: checking them, and taking parts of them."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.utils import indexable

from sklearn_synth._frames import take_rows
from sklearn_synth._validation import check_labels


class Part(NamedTuple):
    """Rows to train or to score on."""

    X: Any
    y: Any
    groups: Any = None

    @classmethod
    def check(cls, X: Any, y: Any, groups: Any = None) -> Self:
        """Return a user's data, if no row lacks its target or its group."""
        X, y, groups = indexable(X, y, groups)
        return cls(X, check_labels(y, "y"), check_groups(groups))

    def take(self, rows: Any) -> "Part":
        return Part(*(take_rows(data, rows) for data in self))


def check_groups(groups: Any) -> Any:
    """Return group labels, if there is one for each row."""
    groups = check_labels(groups, "groups")
    if (shape := np.shape(groups))[1:] not in [(), (1,)]:
        raise ValueError(f"groups must be one label a row, got shape {shape}.")
    return groups


def spread_evenly(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a random order in which any stretch has each stratum's share of rows."""
    order = rng.permutation(len(strata))
    by_stratum = pd.Series(order).groupby(strata[order])
    place = (by_stratum.cumcount() + 0.5) / by_stratum.transform("size")
    return order[np.argsort(place.to_numpy(), kind="stable")]


def codes_of(labels: Any) -> np.ndarray:
    """Number labels, or rows of labels, in sorted order."""
    table = pd.DataFrame(np.asarray(labels))
    return table.groupby(list(table.columns)).ngroup().to_numpy()

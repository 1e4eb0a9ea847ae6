"""A sample with other shares of the classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._frames import read_target
from sklearn_synth._random import RandomStateLike
from sklearn_synth._shares import apportion, check_shares
from sklearn_synth._sklearn import StrOptions
from sklearn_synth.corruption._classes import encode_labels
from sklearn_synth.corruption._selection import lowest_in_groups
from sklearn_synth.corruption.rows._base import RowCorruptor


class LabelShift(RowCorruptor):
    """Drop random rows of each class, until the classes have the given shares.

    The distribution of y changes, and that of X given y does not. It keeps as many rows
    as the shares allow, in their order, and repeats none.

    Parameters
    ----------
    priors : "balanced", dict or array-like of shape (n_classes,), default="balanced"
        The share of each class, by label or in the order of `classes_`. They sum to 1,
        and are met to the nearest row. "balanced" makes them equal.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, a class that keeps more rows keeps the same and more.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels found in y.
    priors_ : ndarray of shape (n_classes,)
        The shares that were asked for.
    {common_attributes}

    See Also
    --------
    CovariateShift : Changes the distribution of the features.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import LabelShift
    >>> X, y = np.arange(200).reshape(-1, 1), np.repeat(["cat", "dog"], 100)
    >>> _, y_kept = LabelShift({"cat": 0.8, "dog": 0.2}).fit_resample(X, y)
    >>> np.unique(y_kept, return_counts=True)[1]
    array([100,  25])
    """

    strength_parameter = "priors"
    _parameter_constraints = {
        **RowCorruptor._parameter_constraints,
        "priors": [StrOptions({"balanced"}), Mapping, "array-like"],
    }

    def __init__(
        self, priors: Any = "balanced", *, random_state: RandomStateLike = None
    ) -> None:
        self.priors = priors
        self.random_state = random_state

    def _keep(self, X: Any, y: Any, rng: np.random.Generator) -> np.ndarray:
        labels = read_target(y)
        if labels.size != len(labels):
            raise ValueError(
                f"LabelShift needs one label a row, but y has shape {labels.shape}."
            )
        self.classes_, sizes, codes = encode_labels(labels.reshape(-1, 1), "LabelShift")
        self.priors_ = self._shares(self.classes_.tolist())
        wanted = self.priors_ > 0
        # Rounded first, as 70 / 0.07 falls just short of 1000.
        total = int(np.min(sizes[wanted] / self.priors_[wanted]).round(6))
        counts = np.minimum(apportion(total, self.priors_), sizes)
        return lowest_in_groups(rng, counts, sizes, codes)

    def _shares(self, classes: list[Any]) -> np.ndarray:
        priors = self.priors
        if isinstance(priors, str):
            return np.full(len(classes), 1 / len(classes))
        if isinstance(priors, Mapping | pd.Series):
            if set(labels := list(priors.keys())) != set(classes):
                raise ValueError(
                    f"priors has the labels {labels}, but the classes in y are "
                    f"{classes}. Give each class a share; 0 drops it."
                )
            priors = [priors[label] for label in classes]
        return check_shares(priors, "priors", (len(classes),))

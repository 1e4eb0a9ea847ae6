"""Biased samples: other features under the same mechanism, or other class shares."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length

from sklearn_synth._frames import read_target, take_rows
from sklearn_synth._random import RandomStateLike
from sklearn_synth._shares import apportion, check_shares
from sklearn_synth._sklearn import Interval, StrOptions
from sklearn_synth.corruption._base import CONSTRAINTS
from sklearn_synth.corruption._ranks import Drivers
from sklearn_synth.corruption._samplers import (
    Sampler,
    count_of,
    encode_labels,
    lowest,
    lowest_in_groups,
)


class RowCorruptor(Sampler):
    """Checks and containers for a subclass that writes `_keep`."""

    _effect, _record = "drops rows", "sample_indices_"

    @abstractmethod
    def _keep(self, X: Any, y: Any, rng: np.random.Generator) -> np.ndarray:
        """Return the positions of the rows to keep, each once."""

    def _resample(self, X: Any, y: Any, rng: np.random.Generator) -> tuple[Any, Any]:
        check_consistent_length(X, y)
        self.sample_indices_ = rows = np.sort(self._keep(X, y, rng))
        return take_rows(X, rows), take_rows(y, rows)


@dataclass(eq=False, repr=False)
class CovariateShift(RowCorruptor):
    """Keep a share of the rows, with a chance that depends on their features.

    The distribution of X changes, and that of y given X does not. The log-odds that a
    row is kept rise in a straight line with the rank of its driver, as in
    :class:`MARMasker`. Rows keep their order, and none is repeated.

    Parameters
    ----------
    strength : float, default=1.5
        The rise in log-odds per standard deviation of rank, from -100 to 100. A
        negative strength keeps rows with low drivers, and 0 keeps a random sample.
    depends_on : int, str, slice, array-like or callable, default=None
        The drivers, as in :class:`MARMasker`. By default, the first column that
        varies; a counter, an identifier or a date only if there is no other.
    keep : float, default=0.5
        Exactly ``round(keep * n_samples)`` rows are kept; above 0, and at most 1.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, every strength uses the same random numbers.

    Attributes
    ----------
    drivers_ : ndarray of shape (n_drivers,)
        The positions of the drivers.
    sample_indices_ : ndarray of shape (n_samples_new,)
        The positions of the rows that were kept, ascending.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if those were distinct strings.

    See Also
    --------
    LabelShift : Changes the shares of the classes.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import CovariateShift
    >>> X = np.linspace(0, 1, 1000).reshape(-1, 1)
    >>> shift = CovariateShift(random_state=0)
    >>> X_kept, _ = shift.fit_resample(X)
    >>> print(len(X_kept), X_kept.mean().round(1))
    500 0.7
    >>> shift.density_ratio([[0.1], [0.5], [0.9]]).round(1)
    array([0.2, 1. , 1.8])
    """

    strength: float = 1.5
    depends_on: Any = None
    keep: float = 0.5
    _: KW_ONLY
    random_state: RandomStateLike = None

    strength_parameter = "strength"
    _parameter_constraints = CONSTRAINTS | {
        "keep": [Interval(Real, 0, 1, closed="right")]
    }

    def density_ratio(self, X: Any) -> np.ndarray:
        """Return the density of the kept rows over that of all rows.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The rows at which to take it.

        Returns
        -------
        ratio : ndarray of shape (n_samples,)
            A row's chance of being kept, over `keep`. Weights of ``1 / ratio`` on the
            kept rows undo the shift.
        """
        table = self._read_fitted(X)
        return self._ratios[self._drivers.bins(table)]

    def _keep(self, X: Any, y: Any, rng: np.random.Generator) -> np.ndarray:
        table = self._read(X, reset=True)
        n_rows, everything = table.shape[0], np.arange(table.shape[1])
        self._drivers = Drivers(table, self.depends_on, everything, "CovariateShift")
        self.drivers_, self._kinds = self._drivers.positions, self._drivers.kinds
        if (count := count_of(self.keep, n_rows)) == 0:
            raise ValueError(f"keep={self.keep} leaves none of the {n_rows} rows.")
        ranking = self._drivers.ranking
        log_odds = ranking.log_odds(self.keep, self.strength)
        self._ratios = expit(log_odds) / self.keep
        # Pareto sampling (Rosén, 1997): a fixed number of rows, each at its chance.
        keys = rng.logistic(size=n_rows) - log_odds[self._drivers.bins(table)]
        return lowest(keys, count)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = False
        return tags


@dataclass(eq=False, repr=False)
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
    sample_indices_ : ndarray of shape (n_samples_new,)
        The positions of the rows that were kept, ascending.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if those were distinct strings.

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

    priors: Any = "balanced"
    _: KW_ONLY
    random_state: RandomStateLike = None

    strength_parameter = "priors"
    _parameter_constraints = CONSTRAINTS | {
        "priors": [StrOptions({"balanced"}), Mapping, "array-like"]
    }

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

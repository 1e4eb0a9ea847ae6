"""A sample whose features are biased, and whose mechanism is not."""

from numbers import Real
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.utils import Tags

from sklearn_synth._random import RandomStateLike
from sklearn_synth._sklearn import Interval
from sklearn_synth.corruption._columns import COLUMNS
from sklearn_synth.corruption._drivers import Drivers
from sklearn_synth.corruption._ranks import STRENGTH
from sklearn_synth.corruption._selection import count_of, lowest
from sklearn_synth.corruption.rows._base import RowCorruptor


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
    {common_attributes}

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

    strength_parameter = "strength"
    _parameter_constraints = {
        **RowCorruptor._parameter_constraints,
        "strength": [STRENGTH],
        "depends_on": COLUMNS,
        "keep": [Interval(Real, 0, 1, closed="right")],
    }

    def __init__(
        self,
        strength: float = 1.5,
        depends_on: Any = None,
        keep: float = 0.5,
        *,
        random_state: RandomStateLike = None,
    ) -> None:
        self.strength = strength
        self.depends_on = depends_on
        self.keep = keep
        self.random_state = random_state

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
        log_odds = ranking.log_odds(self.keep, self.strength, ranking.counts)
        self._ratios = expit(log_odds) / self.keep
        # Pareto sampling (Rosén, 1997): a fixed number of rows, each at its chance.
        keys = rng.logistic(size=n_rows) - log_odds[self._drivers.bins(table)]
        return lowest(keys, count)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = False
        return tags

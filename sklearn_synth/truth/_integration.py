"""Expectations by quasi-Monte Carlo, to a known accuracy."""

from collections.abc import Callable

import numpy as np
from scipy.stats import qmc

from sklearn_synth.truth._arrays import blocks

# Independent scramblings give an honest standard error. Five of them make 5e-4.
_N_SCRAMBLINGS = 16
_STANDARD_ERROR = 1e-4
_FIRST_ROUND = 2**11
_BITS = 30


def integrate_unit_cube(
    integrand: Callable[[np.ndarray], np.ndarray], n_dims: int, width: int
) -> float:
    """Return the mean over the open unit cube of a function with values in [0, 1].

    The points double until the standard error is small enough, which bounded values
    guarantee. `width` is the integrand's working memory per point, in cells.
    """
    engines = [qmc.Sobol(n_dims, bits=_BITS, seed=i) for i in range(_N_SCRAMBLINGS)]
    totals = np.zeros(_N_SCRAMBLINGS)
    n_points = 0
    while True:
        n_new = max(n_points, _FIRST_ROUND)
        for i, engine in enumerate(engines):
            for _ in range(n_new // _FIRST_ROUND):
                # Off the faces of the cube, where normal quantiles are infinite.
                unit = engine.random(_FIRST_ROUND) + 0.5 ** (_BITS + 1)
                for rows in blocks(_FIRST_ROUND, width):
                    totals[i] += integrand(unit[rows]).sum()
        n_points += n_new
        means = totals / n_points
        if means.std(ddof=1) <= _STANDARD_ERROR * np.sqrt(_N_SCRAMBLINGS):
            return float(means.mean())


def pick(shares: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """Turn uniform values into indices that have the given shares."""
    edges = shares.cumsum()
    return np.searchsorted(edges[:-1] / edges[-1], uniform, side="right")

"""Expectations by quasi-Monte Carlo, to a known accuracy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import qmc

from sklearn_synth.distributions._arrays import blocks

# Independent scramblings give an honest standard error. Five of them make 5e-4.
_N_SCRAMBLINGS = 16
_STANDARD_ERROR = 1e-4
_FIRST_ROUND = 2**11
# With so many points in each scrambling, even plain Monte Carlo would do for a rate.
_LAST_ROUND = 2**18
_BITS = 30


def integrate_unit_cube(
    integrand: Callable[[np.ndarray], np.ndarray],
    n_dims: int,
    width: int,
    relative: bool = False,
) -> Any:
    """Return the mean of a function over the open unit cube.

    The points double until the standard error, or if `relative` its ratio to the mean,
    is small enough. `width` is the integrand's working memory per point, in cells.
    """
    engines = [qmc.Sobol(n_dims, bits=_BITS, seed=i) for i in range(_N_SCRAMBLINGS)]

    def add_up(engine: qmc.Sobol, size: int) -> Any:
        # Off the faces of the cube, where normal quantiles are infinite.
        unit = engine.random(size) + 0.5 ** (_BITS + 1)
        parts = blocks(size, width)
        return sum(integrand(unit[rows]).sum(axis=0) for rows in parts)

    totals: Any = 0
    n_points = 0
    while True:
        n_new = max(n_points, _FIRST_ROUND)
        size = min(n_new, 2**14 if n_dims <= 32 else _FIRST_ROUND)
        for _ in range(n_new // size):
            totals += np.array([add_up(engine, size) for engine in engines])
        n_points += n_new
        means = totals / n_points
        mean = means.mean(axis=0)
        if n_points >= _LAST_ROUND or not np.isfinite(mean).all():
            return mean
        error = means.std(axis=0, ddof=1).max() / np.sqrt(_N_SCRAMBLINGS)
        if error <= _STANDARD_ERROR * (abs(mean) if relative else 1):
            return mean

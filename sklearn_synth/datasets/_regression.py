"""Regression problems: curves and time series."""

from collections.abc import Callable, Mapping
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._random import RandomStateLike, as_generator
from sklearn_synth._shares import check_numbers
from sklearn_synth._sklearn import Interval, StrOptions
from sklearn_synth._validation import FINITE, POSITIVE
from sklearn_synth.datasets._generator import deliver, generator
from sklearn_synth.distributions._functions import CURVES, curve
from sklearn_synth.distributions._series import Series
from sklearn_synth.truth._base import check_rows
from sklearn_synth.truth._schema import Schema


@generator(shape=[StrOptions(set(CURVES)), callable], heteroscedastic=["boolean"])
def make_curve(
    n_samples: int = 400,
    *,
    shape: str | Callable[[np.ndarray], np.ndarray] = "sine",
    noise: float = 0.3,
    heteroscedastic: bool = False,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate a noisy function of one feature, which is uniform on [-3, 3].

    Parameters
    ----------
    n_samples : int, default=400
        Number of rows.
    shape : {"linear", "quadratic", "sine", "piecewise"} or callable, default="sine"
        The mean of y: ``1 + 2 x``, ``0.6 x**2 - 1``, ``sin(2 x) + 0.4 x``, or
        ``-0.5 x`` below zero and ``1.5 x`` above. A callable maps a 1-D array of x to
        the mean at each; the truth can be pickled if the callable can.
    noise : float, default=0.3
        Standard deviation of the Gaussian error.
    heteroscedastic : bool, default=False
        Whether the standard deviation is ``noise * (1 + abs(x))`` instead.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, only the noise differs between levels.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, 1)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The responses.
    truth : RegressionTruth
        The best possible regressor, if `return_truth` is true.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import make_curve
    >>> X, y, truth = make_curve(shape=np.tanh, random_state=0, return_truth=True)
    >>> X.shape
    (400, 1)
    >>> truth.predict([[0.0], [1.0]]).round(3)
    array([0.   , 0.762])
    """
    check_rows(n_samples, 1)
    mean = shape if isinstance(shape, str) else partial(_call_shape, shape)
    problem = curve(mean, float(noise), bool(heteroscedastic))
    X, y = problem.sample(n_samples, as_generator(random_state))
    return deliver(X, y, problem, Schema.numeric(1, as_frame, ["x"]), return_truth)


def _call_shape(shape: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
    # A copy, in case the user's function works in place.
    mean = check_numbers(shape(x.copy()), "The result of shape(x)")
    if mean.shape not in (x.shape, ()):
        raise ValueError(
            f"shape(x) must return one value for each x, an array of shape {x.shape}, "
            f"got {mean.shape}."
        )
    return np.full(x.shape, mean)


@generator(
    period=[POSITIVE],
    slope=[FINITE],
    amplitude=[FINITE],
    rho=[Interval(Real, -1, 1, closed="neither")],
    level_shifts=[Mapping, None],
)
def make_time_series(
    n_samples: int = 480,
    *,
    period: float = 24,
    slope: float = 0.003,
    amplitude: float = 1.2,
    noise: float = 0.2,
    rho: float = 0.6,
    level_shifts: Mapping[int, float] | None = None,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate a series with a trend, a season, level shifts and correlated errors.

    The value at time t is ``slope t + amplitude sin(2 pi t / period)``, plus the
    jumps up to and including t, plus an error ``e[t] = rho e[t - 1] + u[t]`` that is
    stationary from the start.

    Parameters
    ----------
    n_samples : int, default=480
        Number of time steps, counted from 0.
    period : float, default=24
        Length of the season, in steps.
    slope : float, default=0.003
        Rise of the trend per step.
    amplitude : float, default=1.2
        Height of the seasonal wave above its middle.
    noise : float, default=0.2
        Standard deviation of the innovations u. That of the error is
        ``noise / sqrt(1 - rho**2)``.
    rho : float, default=0.6
        Correlation of neighbouring errors, strictly between -1 and 1.
    level_shifts : dict of {int: float}, default=None
        Lasting jumps, as ``{time: jump}``.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, only the noise differs between levels.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, 1)
        The time.
    y : ndarray or Series of shape (n_samples,)
        The series.
    truth : RegressionTruth
        The best possible function of time, if `return_truth` is true. Its
        ``components_`` is a DataFrame whose columns ``trend``, ``seasonal``, ``level``
        and ``error`` add up to y. Its ``sample`` draws another run from time 0.

    Notes
    -----
    The truth sees only the time, so its spread and Bayes error are those of the whole
    error. A forecast that also sees the previous value can do better, down to a mean
    squared error of ``noise**2``.

    Examples
    --------
    >>> from sklearn_synth import make_time_series
    >>> X, y, truth = make_time_series(
    ...     level_shifts={336: 1.4}, random_state=0, return_truth=True
    ... )
    >>> truth.components_["level"].iloc[335:337].tolist()
    [0.0, 1.4]
    """
    check_rows(n_samples, 1)
    series = Series(
        int(n_samples),
        float(period),
        float(slope),
        float(amplitude),
        float(noise),
        float(rho),
        _check_level_shifts(level_shifts or {}, n_samples),
    )
    errors = series.sample_errors(series.length, as_generator(random_state))
    X, y = series.run(errors)
    components = None
    if return_truth:
        terms = {**series.components(X[:, 0]), "error": errors}
        components = pd.DataFrame(terms).rename_axis("time")
    schema = Schema.numeric(1, as_frame, ["time"])
    return deliver(X, y, series, schema, return_truth, components_=components)


def _check_level_shifts(shifts: Mapping[Any, Any], n_samples: int) -> dict[int, float]:
    for time, jump in shifts.items():
        if not (isinstance(time, Integral) and 0 <= int(time) < n_samples):
            raise ValueError(
                "The times in level_shifts must be integers from 0 to "
                f"{n_samples - 1}, got {time!r}."
            )
        if not FINITE.is_satisfied_by(jump):
            raise ValueError(
                f"The jumps in level_shifts must be finite numbers, got {jump!r}."
            )
    return {int(time): float(shifts[time]) for time in sorted(shifts)}

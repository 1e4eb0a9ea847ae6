"""From a wanted difficulty to the noise that gives it."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from scipy.optimize import brentq

from sklearn_synth._sklearn import validate_params
from sklearn_synth._validation import NON_NEGATIVE
from sklearn_synth.truth import ClassificationTruth, RegressionTruth

_FIRST_NOISE = 0.25
_GROWTH = 4
_MAX_NOISE = 1e100


@validate_params({"generator": [callable], "bayes_error": [NON_NEGATIVE]})
def calibrate_noise(
    generator: Callable[..., tuple[Any, ...]], bayes_error: float, **params: Any
) -> float:
    """Return the `noise` at which a generator's problem has a given Bayes error.

    This makes problems of different shapes equally hard for the best possible model.

    Parameters
    ----------
    generator : callable
        A generator that has a `noise` parameter and a truth with a Bayes error, such
        as :func:`make_spirals` or :func:`make_curve`.
    bayes_error : float
        The error rate for classes, or the mean squared error for regression. A rate
        is met to within 5e-4, so one much below 0.001 only means "nearly separable".
    **params : dict
        The generator's other parameters.

    Returns
    -------
    float
        The value to pass to the generator, with the same `params`.

    Raises
    ------
    ValueError
        If no noise gives that error. With classes, the error stays below that of
        always guessing the largest class.

    Examples
    --------
    >>> from sklearn_synth import calibrate_noise, make_curve, make_xor
    >>> round(calibrate_noise(make_xor, 0.0391), 3)
    0.05
    >>> round(calibrate_noise(make_curve, 0.25, shape="linear"), 3)
    0.5
    """
    name = getattr(generator, "__name__", repr(generator))
    _check_generator(generator, name, params)
    # Seeded, so that the search neither wanders nor draws from the global state.
    params = {"random_state": 0, **params}

    @cache
    def truth_at(noise: float) -> Any:
        return generator(noise=noise, return_truth=True, **params)[-1]

    _check_reachable(truth_at, name, bayes_error)
    # An integrated error rate is too rough, and too slow, to be worth more digits.
    is_rate = isinstance(truth_at(0.0), ClassificationTruth)
    tolerance = min(2e-4, 1e-3 * bayes_error) if is_rate else 0

    def excess(noise: float) -> float:
        gap = truth_at(noise).bayes_error_ - float(bayes_error)
        return gap if abs(gap) > tolerance else 0.0

    if excess(0.0) == 0:
        return 0.0
    low, high = 0.0, _FIRST_NOISE
    while excess(high) < 0:
        low, high = high, high * _GROWTH
        if high > _MAX_NOISE:
            raise ValueError(
                f"bayes_error={bayes_error} cannot be reached: {name} has only "
                f"{truth_at(low).bayes_error_:.4g} at noise={low:.3g}."
            )
    rtol = 1e-5 if is_rate else 1e-12
    return brentq(excess, low, high, xtol=1e-30, rtol=rtol, maxiter=500)


def _check_generator(generator: Callable[..., Any], name: str, params: dict) -> None:
    for reserved in ("noise", "return_truth"):
        if reserved in params:
            raise ValueError(f"calibrate_noise sets {reserved} itself; leave it out.")
        try:
            inspect.signature(generator).bind_partial(**{reserved: None})
        except TypeError:
            raise ValueError(
                f"The generator {name} has no {reserved} parameter. Use one of "
                "sklearn_synth that has, such as make_moons or make_curve."
            ) from None


def _check_reachable(
    truth_at: Callable[[float], Any], name: str, bayes_error: float
) -> None:
    noiseless = truth_at(0.0)
    if not isinstance(noiseless, ClassificationTruth | RegressionTruth):
        raise ValueError(f"The truth of {name} has no Bayes error to calibrate.")
    unreachable = f"bayes_error={bayes_error} cannot be reached: {name}"
    if bayes_error < noiseless.bayes_error_:
        raise ValueError(
            f"{unreachable} has {noiseless.bayes_error_:.4g} without any noise."
        )
    if bayes_error > 0 and isinstance(noiseless, ClassificationTruth):
        # Noise that divides logits also moves the class shares.
        chance = round(1 - truth_at(_MAX_NOISE).priors_.max(), 12)
        if bayes_error >= chance:
            raise ValueError(
                f"{unreachable} only approaches {chance:.4g}, the error of always "
                "guessing the largest class, as the noise grows. Ask for less."
            )

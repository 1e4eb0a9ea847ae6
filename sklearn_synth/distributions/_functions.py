"""Regression on known functions: curves of one feature, and Friedman's surfaces."""

from functools import partial

import numpy as np

from sklearn_synth.distributions._arrays import unit_circle
from sklearn_synth.distributions._copula import Copula
from sklearn_synth.distributions._marginals import Uniform
from sklearn_synth.distributions._mechanism import Function, Mechanism, Response

CURVES: dict[str, Function] = {
    "linear": lambda x: 1 + 2 * x,
    "quadratic": lambda x: 0.6 * x**2 - 1,
    "sine": lambda x: unit_circle(x / np.pi).imag + 0.4 * x,
    "piecewise": lambda x: np.maximum(-0.5 * x, 1.5 * x),
}


def curve(shape: str | Function, noise: float, heteroscedastic: bool) -> Mechanism:
    """Return a function of one feature that is uniform on [-3, 3]."""
    scale = partial(_widening, noise) if heteroscedastic else noise
    target = Response(partial(_curve, shape), scale)
    return Mechanism(Copula([Uniform(-3, 3)]), target, np.ones(1, bool), "Curve")


def _curve(shape: str | Function, X: np.ndarray) -> np.ndarray:
    return (CURVES[shape] if isinstance(shape, str) else shape)(X[:, 0])


def _widening(noise: float, X: np.ndarray) -> np.ndarray:
    return noise * (1 + abs(X[:, 0]))


def friedman1(n_features: int, noise: float) -> Mechanism:
    """Return the first function of Friedman (1991), of five among some features."""
    features, inputs = Copula([Uniform()] * n_features), np.arange(n_features) < 5
    return Mechanism(features, Response(_friedman1, noise), inputs, "Friedman1")


def _friedman1(X: np.ndarray) -> np.ndarray:
    x0, x1, x2, x3, x4 = X.T
    return 10 * np.sin(np.pi * x0 * x1) + 20 * (x2 - 0.5) ** 2 + 10 * x3 + 5 * x4

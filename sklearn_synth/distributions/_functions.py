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


def friedman2(noise: float) -> Mechanism:
    """Return the second function of Friedman (1991): a circuit's impedance."""
    return _circuit(Response(_impedance, noise), "Friedman2")


def friedman3(noise: float) -> Mechanism:
    """Return the third function of Friedman (1991): that circuit's phase shift."""
    return _circuit(Response(_phase_shift, noise), "Friedman3")


def _circuit(target: Response, title: str) -> Mechanism:
    ranges = [(0, 100), (40 * np.pi, 560 * np.pi), (0, 1), (1, 11)]
    features = Copula([Uniform(*ends) for ends in ranges])
    return Mechanism(features, target, np.ones(4, bool), title)


def _reactance(X: np.ndarray) -> np.ndarray:
    return X[:, 1] * X[:, 2] - 1 / (X[:, 1] * X[:, 3])


def _impedance(X: np.ndarray) -> np.ndarray:
    return np.sqrt(X[:, 0] ** 2 + _reactance(X) ** 2)


def _phase_shift(X: np.ndarray) -> np.ndarray:
    return np.arctan2(_reactance(X), X[:, 0])


def linear(features: Copula, coef: np.ndarray, bias: float, noise: float) -> Mechanism:
    """Return a linear function of the features, with Gaussian noise."""
    inputs = (coef != 0) | ~coef.any()  # A mechanism reads at least one column.
    target = Response(partial(_linear, coef[inputs], bias), noise)
    return Mechanism(features, target, inputs, "Linear")


def _linear(coef: np.ndarray, bias: float, X: np.ndarray) -> np.ndarray:
    return X @ coef + bias

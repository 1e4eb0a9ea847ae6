"""Estimates of the inverse Hessian, learned from steps and changes of the gradient.

They only steer the search, so single precision is enough and halves their cost.
"""

from collections import deque

import numpy as np
from scipy.linalg.blas import saxpy, sdot, ssymv, ssyr2

_MEMORY = 20


class DenseCurvature:
    """Self-scaled BFGS (Oren and Luenberger's scaling, in Al-Baali's one-sided form).

    A network's loss gets flatter as training goes on. Plain BFGS keeps its early, short
    steps for a long time; here the whole estimate grows whenever it proves too timid.
    """

    def __init__(self, gradient: np.ndarray) -> None:
        # The estimate is ``_scale * _matrix``, of which BLAS keeps the upper triangle.
        self._matrix = np.eye(len(gradient), dtype=np.float32, order="F")
        self._scale = 1.0
        self._gradient = gradient.astype(np.float32)
        self.direction = -self._gradient

    def update(self, length: float, gradient: np.ndarray) -> None:
        """Learn from a step of ``length * direction`` that ended at `gradient`."""
        gradient = gradient.astype(np.float32)
        change, old = gradient - self._gradient, self.direction
        slope, rise = sdot(self._gradient, old), sdot(change, old)
        new = ssymv(-self._scale, self._matrix, gradient)
        if rise > 0:
            # With s = length * old, the update is H <- growth * H + old w' + w old'.
            # H @ change is old - new, which saves a second product with the matrix.
            growth = max(1.0, -length * slope / rise)
            w = old - new
            weight = (growth * sdot(change, w) / rise + length) / (2 * rise)
            w *= -growth / rise
            saxpy(old, w, a=weight)
            self._scale *= growth
            ssyr2(1 / self._scale, old, w, a=self._matrix, overwrite_a=True)
            new *= growth
            saxpy(old, new, a=-sdot(w, gradient))
            saxpy(w, new, a=-sdot(old, gradient))
        if self._scale > 1e6:
            self._matrix *= self._scale
            self._scale = 1.0
        self._gradient, self.direction = gradient, new


class LimitedCurvature:
    """L-BFGS: the same estimate from the latest steps alone, in linear memory."""

    def __init__(self, gradient: np.ndarray) -> None:
        self._pairs: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=_MEMORY)
        self._scale = 1.0
        self._gradient = gradient.astype(np.float32)
        self.direction = -self._gradient

    def update(self, length: float, gradient: np.ndarray) -> None:
        """Learn from a step of ``length * direction`` that ended at `gradient`."""
        gradient = gradient.astype(np.float32)
        step, change = length * self.direction, gradient - self._gradient
        rise, size = sdot(step, change), sdot(change, change)
        if rise > 0 and size > 0:
            self._pairs.appendleft((step, change, rise))
            self._scale = rise / size
        direction, shares = -gradient, []
        for step, change, rise in self._pairs:
            shares.append(sdot(step, direction) / rise)
            saxpy(change, direction, a=-shares[-1])
        direction *= self._scale
        for step, change, rise in reversed(self._pairs):
            saxpy(step, direction, a=shares.pop() - sdot(change, direction) / rise)
        self._gradient, self.direction = gradient, direction

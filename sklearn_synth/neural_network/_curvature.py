"""Estimates of the inverse Hessian, learned from steps and changes of the gradient.

They only steer the search, so single precision is enough and halves their cost. On
vectors this short, a direct BLAS call takes a third of the time of a NumPy operator.
"""

import numpy as np
from scipy.linalg.blas import saxpy, sdot, sscal, ssymv, ssyr2


class DenseCurvature:
    """Self-scaled BFGS.

    A network's loss gets flatter as training goes on. Plain BFGS keeps its early, short
    steps for a long time; here the whole estimate grows whenever it proves too timid.
    """

    def __init__(self, gradient: np.ndarray) -> None:
        # The estimate is ``_scale * _matrix``, of which BLAS keeps the upper triangle.
        self._matrix = np.eye(len(gradient), dtype=np.float32, order="F")
        self._scale = 1.0
        self._gradient = np.asarray(gradient, np.float32)
        self.direction = -self._gradient

    def update(self, length: float, gradient: np.ndarray) -> None:
        """Learn from a step of ``length * direction`` that ended at `gradient`."""
        gradient = np.asarray(gradient, np.float32)
        change, old = gradient - self._gradient, self.direction
        slope, rise = sdot(self._gradient, old), sdot(change, old)
        new = ssymv(-self._scale, self._matrix, gradient)
        if rise > 0:
            # The update is H <- growth * H + old w' + w old'. H @ change is old - new,
            # which saves a second product with the matrix.
            growth = max(1.0, -length * slope / rise)
            w = old - new
            weight = (growth * sdot(change, w) / rise + length) / (2 * rise)
            saxpy(old, sscal(-growth / rise, w), a=weight)
            self._scale *= growth
            ssyr2(1 / self._scale, old, w, a=self._matrix, overwrite_a=True)
            saxpy(old, sscal(growth, new), a=-sdot(w, gradient))
            saxpy(w, new, a=-sdot(old, gradient))
        if self._scale > 1e6:
            self._matrix *= self._scale
            self._scale = 1.0
        self._gradient, self.direction = gradient, new


class LimitedCurvature:
    """L-BFGS: an estimate from the latest steps alone, in linear memory.

    Each loop of the usual two-loop recursion solves a system with the triangular matrix
    of the products of steps and later changes. Keeping its inverse turns both loops
    into a few matrix products, however many steps are remembered.
    """

    def __init__(self, gradient: np.ndarray) -> None:
        memory = min(max(2**14 // len(gradient), 12), 40)
        # Rings of rows. Each step is divided by its product with its own change.
        self._steps, self._changes = np.zeros((2, memory, len(gradient)), np.float32)
        self._products = np.zeros(memory, np.float32)
        self._inverse = np.zeros((memory, memory), np.float32)
        self._oldest = 0
        self._scale = 1.0
        self._gradient = np.asarray(gradient, np.float32)
        self.direction = -self._gradient

    def update(self, length: float, gradient: np.ndarray) -> None:
        """Learn from a step of ``length * direction`` that ended at `gradient`."""
        gradient = np.asarray(gradient, np.float32)
        steps, changes, inverse = self._steps, self._changes, self._inverse
        change = gradient - self._gradient
        rise, size = sdot(self.direction, change), sdot(change, change)
        if rise > 0 and size > 0:
            slot, self._oldest = self._oldest, (self._oldest + 1) % len(steps)
            inverse[slot] = 0
            inverse[:, slot] = sscal(-1, inverse.dot(steps.dot(change)))
            inverse[slot, slot] = 1
            steps[slot], changes[slot] = sscal(1 / rise, self.direction), change
            self._products[slot], self._scale = length * rise, length * rise / size
        first = inverse.dot(steps.dot(gradient))
        direction = sscal(self._scale, saxpy(gradient, first.dot(changes), a=-1))
        second = saxpy(first * self._products, changes.dot(direction)).dot(inverse)
        self._gradient = gradient
        self.direction = saxpy(second.dot(steps), direction, a=-1)

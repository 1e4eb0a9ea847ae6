"""Estimates of the inverse Hessian, learned from steps and changes of the gradient.

They only steer the search, so single precision is enough and halves their cost. Large
products go through torch, whose threads a fit can limit for itself alone; those of
NumPy's BLAS belong to the whole process. The rest works on NumPy views of the same
memory, where a call costs less.
"""

from typing import Any

import numpy as np
import torch
from scipy.linalg.blas import saxpy, sdot, sscal

# Updates of the dense matrix are collected, and applied in one product.
_PENDING = 16


def _zeros(*shape: int) -> tuple[torch.Tensor, np.ndarray]:
    tensor = torch.zeros(shape, dtype=torch.float32, device="cpu")
    return tensor, tensor.numpy()


class Curvature:
    """An estimate that gives a `direction`, and is copied and pickled as arrays."""

    direction: np.ndarray

    def __init__(self, gradient: np.ndarray) -> None:
        self._gradient_tensor, self._gradient = _zeros(len(gradient))
        self._gradient[:] = gradient

    def update(self, length: float, gradient: np.ndarray) -> None:
        """Learn from a step of ``length * direction`` that ended at `gradient`."""
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        items = vars(self).items()
        return {k: v for k, v in items if not isinstance(v, torch.Tensor | tuple)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Arrays are filled in place, as they share their memory with tensors.
        type(self).__init__(self, state["_gradient"])
        for name, value in state.items():
            if isinstance(value, np.ndarray):
                getattr(self, name)[:] = value
            else:
                setattr(self, name, value)


class DenseCurvature(Curvature):
    """Self-scaled BFGS, after Oren and Luenberger (1974) and Al-Baali (1998).

    A network's loss gets flatter as training goes on. Plain BFGS keeps its early, short
    steps for a long time; here the whole estimate is scaled up whenever its step was
    too short.
    """

    def __init__(self, gradient: np.ndarray) -> None:
        super().__init__(gradient)
        n = len(gradient)
        # The estimate is ``scale * (matrix + left.T @ right)``. `right` lies below
        # `matrix`, so that one product multiplies both by the gradient.
        self._stack, stack = _zeros(n + _PENDING, n)
        np.fill_diagonal(stack, 1)
        self._matrix, self._right = stack[:n], stack[n:]
        left, self._left = _zeros(_PENDING, n)
        self._left_columns = left.T
        self._scale, self._n_pending = 1.0, 0
        self._product, product = _zeros(n + _PENDING)
        self._head, self._tail = self._product.split([n, _PENDING])
        self._unscaled = product[:n]
        self.direction = -self._gradient

    def update(self, length: float, gradient: np.ndarray) -> None:
        old, current = self.direction, self._gradient
        slope = sdot(current, old)
        change = np.subtract(gradient, current, dtype=np.float32)
        rise = sdot(change, old)
        current[:] = gradient
        torch.mv(self._stack, self._gradient_tensor, out=self._product)
        self._head.addmv_(self._left_columns, self._tail)
        new = self.direction = sscal(-self._scale, self._unscaled.copy())
        if not rise > 0:
            return
        # The update is H <- growth * H + old w' + w old'. H @ change is old - new,
        # which saves a second product with the matrix.
        growth = max(1.0, -length * slope / rise)
        w = old - new
        weight = (growth * sdot(change, w) / rise + length) / (2 * rise)
        saxpy(old, sscal(-growth / rise, w), a=weight)
        saxpy(old, sscal(growth, new), a=-sdot(w, current))
        saxpy(w, new, a=-sdot(old, current))
        self._scale *= growth
        self._add_symmetric(old, sscal(1 / self._scale, w))

    def _add_symmetric(self, first: np.ndarray, second: np.ndarray) -> None:
        row = self._n_pending
        self._left[row] = self._right[row + 1] = first
        self._left[row + 1] = self._right[row] = second
        self._n_pending += 2
        if self._n_pending == _PENDING:
            matrix, right = self._stack.split([len(first), _PENDING])
            scale = self._scale if self._scale > 1e4 else 1.0  # Keeps it within range.
            matrix.addmm_(self._left_columns, right, beta=scale, alpha=scale)
            self._left[:] = 0
            self._scale, self._n_pending = self._scale / scale, 0


class LimitedCurvature(Curvature):
    """L-BFGS (Nocedal, 1980): an estimate from the latest steps, in linear memory.

    Each loop of the usual two-loop recursion solves a system with the triangular matrix
    of the products of steps and later changes. Keeping its inverse turns both loops
    into a few matrix products, however many steps are remembered; compare the compact
    form of Byrd, Nocedal and Schnabel (1994).
    """

    def __init__(self, gradient: np.ndarray) -> None:
        super().__init__(gradient)
        n = len(gradient)
        memory = min(max(2**14 // n, 12), 40)
        # Circular buffers. Each step is divided by its product with its own change.
        steps, self._steps = _zeros(memory, n)
        changes, self._changes = _zeros(memory, n)
        self._buffers = steps, steps.T, changes, changes.T
        self._products = np.zeros(memory, np.float32)
        self._slopes = np.zeros(memory, np.float32)  # of the steps, at the gradient
        self._inverse = np.zeros((memory, memory), np.float32)
        self._oldest, self._scale = 0, 1.0
        self._shares_tensor, self._shares = _zeros(memory)
        self._direction_tensor, self.direction = _zeros(n)
        self.direction -= self._gradient

    def update(self, length: float, gradient: np.ndarray) -> None:
        steps, step_columns, changes, change_columns = self._buffers
        shares, direction = self._shares_tensor, self._direction_tensor
        change = np.subtract(gradient, self._gradient, dtype=np.float32)
        self._gradient[:] = gradient
        torch.mv(steps, self._gradient_tensor, out=shares)
        self._remember(length, change, self._shares.copy())

        first = self._shares[:] = self._inverse.dot(self._slopes)
        scale, current = self._scale, self._gradient_tensor
        torch.addmv(
            current, change_columns, shares, beta=-scale, alpha=scale, out=direction
        )
        torch.mv(changes, direction, out=shares)
        self._shares[:] = saxpy(self._shares, first * self._products).dot(self._inverse)
        direction.addmv_(step_columns, shares, alpha=-1)

    def _remember(self, length: float, change: np.ndarray, slopes: np.ndarray) -> None:
        """Replace the oldest step by the latest, if the loss curved upwards."""
        rise, size = sdot(self.direction, change), sdot(change, change)
        if rise > 0 and size > 0:
            slot, inverse = self._oldest, self._inverse
            inverse[slot] = 0
            inverse[:, slot] = inverse.dot(self._slopes - slopes)
            inverse[slot, slot] = 1
            step = sscal(1 / rise, self.direction)
            self._steps[slot], self._changes[slot] = step, change
            slopes[slot] = sdot(step, self._gradient)
            self._products[slot], self._scale = length * rise, length * rise / size
            self._oldest = (slot + 1) % len(slopes)
        self._slopes = slopes

"""The full-batch solver."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np
import torch
from scipy.linalg.blas import dnrm2, idamax

from sklearn_synth.neural_network._curvature import start_curvature
from sklearn_synth.neural_network._line_search import Point, search_line
from sklearn_synth.neural_network._objective import Objective, Problem

# The relative change of the loss that each precision can still tell from rounding.
_RESOLUTION = {torch.float32: 1e-6, torch.float64: 1e-14}
_STALL_WINDOW = 10
# A first trial moves the parameters by at most this share of their norm. Longer ones
# mostly fail, or saturate units and end in a worse minimum.
_REACH = 0.05


class QuasiNewton:
    """BFGS with a line search. Iterating yields the loss after each step.

    It has converged when no entry of the gradient exceeds `tol`, or when ten steps
    together lowered the loss by less than that share of it; with ReLU the minimum lies
    on kinks, where the gradient never gets small. Nearly all steps are taken in
    float32. Float64 takes over from there, and decides whether the solver is done.
    """

    def __init__(self, problem: Problem, parameters: np.ndarray, tol: float) -> None:
        self._problem = problem
        self._tol = tol
        self._recent: deque[float] = deque(maxlen=_STALL_WINDOW + 1)
        self.parameters = parameters
        self.loss = math.inf

    def __iter__(self) -> Iterator[float]:
        curvature = None
        for dtype, resolution in _RESOLUTION.items():
            objective = Objective(self._problem, dtype)
            point = objective(self.parameters)
            self.loss = point.value
            while not self._has_converged(point):
                fresh = curvature is None
                curvature = curvature or start_curvature(point.gradient)
                direction = curvature.direction.astype(np.float64)
                reach = _REACH * max(dnrm2(point.parameters), 1.0)
                length = reach / max(dnrm2(direction), reach)
                found = search_line(objective, point, direction, length, resolution)
                if found is None:
                    curvature = None
                    if fresh:
                        break
                    continue
                length, point = found
                curvature.update(length, point.gradient)
                self.parameters, self.loss = point.parameters, point.value
                self._recent.append(self.loss)
                yield self.loss
        if not self._recent and not self._has_converged(point):
            self._check_start(point)

    def _has_converged(self, point: Point) -> bool:
        if abs(point.gradient[idamax(point.gradient)]) <= self._tol:
            return True
        recent = self._recent
        full = len(recent) > _STALL_WINDOW
        return full and recent[0] - recent[-1] <= self._tol * recent[-1]

    def _check_start(self, point: Point) -> None:
        """Tell a start that is already a minimum from one where nothing works."""
        if not abs(point.gradient).max() < 1e3:
            raise ValueError(
                f"Training diverged at its first step, with a loss of {point.value:g}. "
                "The values in X or y are too large: use standardize=True."
            )

"""The full-batch solver.

See Nocedal and Wright (2006), "Numerical Optimization", chapters 3, 6 and 7.
"""

import math
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg.blas import get_blas_funcs, isamax

from sklearn_synth.neural_network._curvature import (
    Curvature,
    DenseCurvature,
    LimitedCurvature,
)
from sklearn_synth.neural_network._line_search import Point, Probe, search_line
from sklearn_synth.neural_network._objective import Evaluator, Objective

# The relative change of the loss that each precision can still tell from rounding.
_RESOLUTION = {torch.float32: 1e-6, torch.float64: 1e-14}
# The curvature holds products of gradients in float32.
_OVERFLOW = 1e15
# A first trial moves the parameters by at most this share of their norm. Longer ones
# mostly fail, or saturate units.
_REACH = 0.1
_MAX_DENSE_PARAMETERS = 1500
# A stall is no minimum if the gradient is this many times the tolerance, or the usual
# tolerance. On ReLU's kinks it stays larger.
_STEEP, _STEEP_ON_KINKS, _USUAL_TOL = 1e3, 1e5, 1e-5


def _n_limited_steps(n_parameters: int) -> float:
    """Return how many steps use limited memory, before dense curvature takes over.

    Easy problems end within them. Hard ones need far fewer steps with dense curvature,
    but it costs more the larger the network, and from the start it finds worse minima.
    """
    if n_parameters > _MAX_DENSE_PARAMETERS:
        return math.inf
    return max(60, n_parameters // 4)


class QuasiNewtonState(NamedTuple):
    """What the solver has learned about an evaluate, and the loss that it reached."""

    curvature: Curvature | None
    n_limited: float  # The steps left before dense curvature takes over.
    first_length: float  # The step length that a line search tries first.
    loss: float


class QuasiNewton:
    """BFGS with a line search. Iterating yields the loss after each step.

    It has converged when no entry of the gradient exceeds `tol`, or when `window` steps
    together lowered the loss by less than that share of it; with ReLU the minimum lies
    on kinks, where the gradient never gets small. Nearly all steps are taken in
    float32. Float64 takes over from there, and decides whether the solver is done. If
    it ends on a steep slope, `stuck_at` is the largest entry of the gradient.
    """

    def __init__(
        self, objective: Objective, parameters: np.ndarray, *, tol: float, window: float
    ) -> None:
        self._objective, self._tol, self._window = objective, tol, window
        self._n_limited = _n_limited_steps(len(parameters))
        self._first_length = 1.0
        self._history: list[float] = []
        self._curvature: Curvature | None = None
        self._parameters = parameters
        self.loss = math.inf
        self.stuck_at: float | None = None

    @property
    def parameters(self) -> np.ndarray:
        return self._parameters.astype(np.float64)

    @property
    def state(self) -> QuasiNewtonState:
        return QuasiNewtonState(
            self._curvature, self._n_limited, self._first_length, self.loss
        )

    def resume(self, state: QuasiNewtonState) -> None:
        """Go on from an earlier run, unless the objective or the weights differ."""
        loss = Evaluator(self._objective, torch.float32)(self._parameters).value
        if math.isclose(loss, state.loss, rel_tol=1e-5):
            self._curvature = copy(state.curvature)
            self._n_limited, self._first_length = state.n_limited, state.first_length

    def __iter__(self) -> Iterator[float]:
        yield from self._descend(torch.float32)
        if self._tol < _RESOLUTION[torch.float32]:
            self._history.clear()  # A stall so far may have been rounding.
        yield from self._descend(torch.float64)

    def _descend(self, dtype: torch.dtype) -> Iterator[float]:
        """Step until converged, or until this precision finds no way down."""
        evaluate = Evaluator(self._objective, dtype)
        point = evaluate(self._parameters.astype(evaluate.dtype))
        self.loss, finest = point.value, dtype == torch.float64
        norm = get_blas_funcs("nrm2", dtype=evaluate.dtype)
        while not self._has_converged(point):
            known = self._curvature
            curvature = self._curvature = known or self._start_curvature(point)
            direction = np.asarray(curvature.direction, evaluate.dtype)
            reach = _REACH * max(norm(point.parameters), 1.0)
            length = reach / max(norm(direction), reach / self._first_length)
            found = search_line(evaluate, point, direction, length, _RESOLUTION[dtype])
            if found is not None:
                point = found.end
                curvature.update(found.length, point.gradient)
                yield self._accept(found)
            elif known and (finest or not point.gradient @ direction < 0):
                self._curvature = None  # Its direction failed: start a new estimate.
            else:
                break
        if finest:
            self._check_end(point)

    def _check_end(self, point: Point) -> None:
        slope = abs(point.gradient).max()
        if not point.value + slope < _OVERFLOW:
            raise ValueError(
                f"Training diverged, with a loss of {point.value:g}. The values in X "
                "or y, or alpha, are too large: use standardize=True, or a lower alpha."
            )
        kinks = self._objective.architecture.activation == "relu"
        if slope > (_STEEP_ON_KINKS if kinks else _STEEP) * max(self._tol, _USUAL_TOL):
            self.stuck_at = slope

    def _start_curvature(self, point: Point) -> Curvature:
        kind = LimitedCurvature if self._n_limited > 0 else DenseCurvature
        return kind(point.gradient)

    def _accept(self, step: Probe) -> float:
        self._parameters, self.loss, _ = step.end
        if self._n_limited < 0:
            # The dense estimate only ever grows, and tends to overshoot. Following the
            # lengths that would have been best saves most of the second trials.
            length = self._first_length**0.7 * step.ideal_length**0.3
            self._first_length = min(max(length, 0.5), 2.0)
        self._history.append(self.loss)
        self._n_limited -= 1
        if self._n_limited == 0:
            self._curvature = None
        return self.loss

    def _has_converged(self, point: Point) -> bool:
        if abs(point.gradient[isamax(point.gradient)]) <= self._tol:
            return True
        history = self._history
        if len(history) <= self._window:
            return False
        return history[-1 - int(self._window)] - history[-1] <= self._tol * history[-1]

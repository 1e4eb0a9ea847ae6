"""The loop that drives either solver, and the rules that end it early."""

import math
import sys
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np
import torch
from tqdm import tqdm

from sklearn_synth.neural_network._inference import forward
from sklearn_synth.neural_network._losses import LOSSES
from sklearn_synth.neural_network._network import Architecture
from sklearn_synth.neural_network._rows import Rows


class Solver(Protocol):
    """Yields the loss after each iteration, and stops if it has converged."""

    loss: float

    @property
    def parameters(self) -> np.ndarray: ...

    def __iter__(self) -> Iterator[float]: ...


class Patience:
    """Counts the iterations since any of some quantities last fell by `tol`."""

    def __init__(self, limit: float, tol: float) -> None:
        self._limit, self._tol = limit, tol
        self._lowest: dict[str, float] = {}
        self._n_idle = 0

    def runs_out(self, **quantities: float) -> bool:
        """Record one iteration, and say whether to stop."""
        self._n_idle += 1
        for name, value in quantities.items():
            lowest = self._lowest.get(name, math.inf)
            if value < lowest - self._tol:
                self._n_idle = 0
            self._lowest[name] = min(lowest, value)
        return self._n_idle > self._limit


class Validation(NamedTuple):
    """Held-out rows on which a network is judged."""

    architecture: Architecture
    rows: Rows

    def __call__(self, parameters: np.ndarray) -> tuple[float, float]:
        """Return the score and the mean loss."""
        (X, Y, weights), loss = self.rows, LOSSES[self.architecture.output]
        layers = self.architecture.unpack(parameters)
        outputs = forward(X, *layers, self.architecture.activation).T
        constants = loss.constants(Y.T, weights / weights.sum())
        step = loss.bind(*(torch.from_numpy(a.copy()) for a in (outputs, constants)))
        return float(loss.score(outputs, Y.T, weights)), step().item()


class Outcome(NamedTuple):
    """The chosen parameters with their loss, and the course of the training."""

    parameters: np.ndarray
    loss: float
    losses: list[float]
    scores: list[float]
    unconverged: str | None  # When it ended short of a minimum, and what would help.


def train(
    solver: Solver,
    max_iter: int,
    patience: Patience | None,
    validation: Validation | None,
    verbose: bool,
) -> Outcome:
    """Iterate until the solver converges, patience runs out or `max_iter` is reached.

    With validation rows the outcome is the iteration that scored best on them. A
    small set's accuracy moves in coarse steps, so a falling validation loss also
    counts as progress, and breaks ties.
    """
    losses: list[float] = []
    scores: list[float] = []
    best, chosen, stopped = (-math.inf, -math.inf), None, False
    iterations = islice(solver, max_iter)
    for loss in (
        _show_progress(iterations, max_iter) if verbose and sys.stderr else iterations
    ):
        losses.append(loss)
        watched = {"loss": loss}
        if validation is not None:
            parameters = solver.parameters
            score, held_out_loss = validation(parameters)
            scores.append(score)
            watched = {"error": -score, "loss": held_out_loss}
            if (score, -held_out_loss) > best:
                best, chosen = (score, -held_out_loss), (parameters, loss)
        stopped = patience is not None and patience.runs_out(**watched)
        if stopped:
            break
    parameters, loss = chosen or (solver.parameters, solver.loss)
    unconverged = None
    if not stopped and len(losses) == max_iter:
        unconverged = (
            f"after max_iter={max_iter} iterations. Raise max_iter, tol or alpha."
        )
    return Outcome(parameters, loss, losses, scores, unconverged)


def _show_progress(losses: Iterator[float], max_iter: int) -> Iterator[float]:
    with tqdm(total=max_iter, desc="Training") as bar:
        for loss in losses:
            bar.set_postfix(loss=loss, refresh=False)
            bar.update()
            yield loss

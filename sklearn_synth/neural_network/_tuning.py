"""The choice of the penalty for ``alpha="auto"``.

Short fits on three folds judge each candidate. From ``alpha=1`` the search walks up and
then down, by a constant factor, while the held-out loss falls. Each fit starts from its
neighbour's weights.

There are two kinds of penalty. The uniform one treats all inputs alike. The adaptive
one raises the penalty of inputs whose weights are small, in rounds, which removes
useless columns; it is the adaptive ridge of Grandvalet (1998), "Least absolute
shrinkage is equivalent to quadratic penalization", with a steeper power.
"""

import math
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from sklearn_synth.neural_network._folds import independent_rows, split
from sklearn_synth.neural_network._inference import forward
from sklearn_synth.neural_network._losses import LOSSES
from sklearn_synth.neural_network._objective import Objective, Penalty
from sklearn_synth.neural_network._quasi_newton import QuasiNewton
from sklearn_synth.neural_network._rows import Rows

# The penalty where cross-validation is impossible or needless.
FALLBACK_ALPHA = 0.01
_MIN_ROWS, _MAX_ROWS, _SAMPLE_ROWS = 10, 20_000, 4000
_AMPLE_ROWS_PER_PARAMETER = 50

_N_FOLDS = 3
# A candidate's alpha is _FACTOR ** level: from 0.001 to 1,000.
_FACTOR, _MAX_LEVEL = math.sqrt(10), 6
# The steps in each round: of a fold's first fit, of its later ones, and on all rows.
_FIRST_ROUNDS, _LATER_ROUNDS, _FINAL_ROUNDS = (20, 20, 20, 50), (20, 30), (30, 30)
# The standard errors by which the loss must fall, to move up or down a level. A fold
# has fewer rows than the final fit, and so leans to too simple a network.
_EVIDENCE = {1: 1.5, -1: 0.75}
# Units that a penalty has zeroed get no gradient. This share of the random first
# weights is added to revive them.
_REVIVAL = 0.6


class Candidate(NamedTuple):
    """A candidate penalty, with the folds' networks and their held-out losses."""

    level: int
    adaptive: bool
    networks: list[np.ndarray]
    losses: np.ndarray  # of each row
    constant: bool  # Whether the penalty has flattened every network.


def choose_penalty(
    objective: Objective, tol: float, rng: np.random.Generator
) -> tuple[Penalty, np.ndarray | None]:
    """Return a penalty for the objective, and parameters near its minimum if known."""
    rows, n_rows = objective.rows, len(objective.rows.Y)
    if n_rows > _MAX_ROWS:
        if n_rows > _AMPLE_ROWS_PER_PARAMETER * objective.architecture.n_parameters:
            return Penalty(FALLBACK_ALPHA), None
        rows = rows.take(rng.choice(n_rows, _SAMPLE_ROWS, replace=False))
    share = len(rows.Y) / n_rows
    rows = independent_rows(rows, rng)
    if len(rows.Y) < _MIN_ROWS:
        return Penalty(FALLBACK_ALPHA), None
    unit = rows.weights.mean()
    rows = rows._replace(weights=rows.weights / unit)
    penalty, parameters = Search(replace(objective, rows=rows), tol, rng).run()
    # A sample can miss a signal that all the rows show, so its choice is weakened.
    return penalty._replace(alpha=float(penalty.alpha * unit * share)), parameters


class Search:
    """Cross-validation of penalties, on independent rows whose weights average 1."""

    def __init__(
        self, objective: Objective, tol: float, rng: np.random.Generator
    ) -> None:
        self._objective, self._tol = objective, max(tol, 1e-4)
        self._architecture = architecture = objective.architecture
        self._loss = LOSSES[architecture.output]
        self._folds = split(objective.rows, _N_FOLDS, rng)
        weights = np.concatenate([held_out.weights for _, held_out in self._folds])
        self._shares = weights / weights.sum()
        self._starts = [architecture.initialize(rng, biases=True) for _ in self._folds]
        for start in self._starts:
            # Steep first units find fine structure before the penalty flattens them.
            architecture.layers(start)[0][:] *= 3
        Y, weights = objective.rows.Y, objective.rows.weights
        guess = np.average(Y, axis=0, weights=weights)
        self._guessing = np.average(self._loss.row_losses(guess, Y), weights=weights)
        self._spread = Y.std(axis=0).max()
        self._mean_losses: dict[tuple[int, bool], float] = {}

    def run(self) -> tuple[Penalty, np.ndarray]:
        """Return the best penalty, and a network that has begun to train with it."""
        top = self._walk(self._try(0, adaptive=True), 1)
        # With many useless columns a weak penalty overfits at first. So go down again
        # from the strongest one tried, which has removed them.
        best = self._walk(self._latest if top.level > 0 else top, -1)
        best = best if self._beats(best, top, _EVIDENCE[-1]) else top
        if self._factors(*best.networks).max() > 10:
            uniform = self._challenge(top if top.level > 0 else best)
            # The uniform penalty is the safer one, and wins a near tie.
            best = best if self._beats(best, uniform, 0.5) else uniform

        rows = self._objective.rows.merged()
        start = min(best.networks, key=lambda n: self._judge(n, rows)[0] @ rows.weights)
        factors = self._factors(*best.networks) if best.adaptive else 1.0
        penalty = Penalty(_FACTOR ** self._interpolate(best), factors)
        start = start + _REVIVAL * self._starts[0]
        return self._train(rows, penalty, start, _FINAL_ROUNDS, best.adaptive)

    def _walk(self, start: Candidate, direction: int) -> Candidate:
        """Return the best trial on the way up (1) or down (-1) from `start`."""
        best = last = start
        while abs(last.level + direction) <= _MAX_LEVEL:
            if last.constant and direction > 0:
                break
            last = self._try(last.level + direction, last.adaptive, last)
            # The loss changes little among networks that memorise, or that are flat.
            memorises = self._shares @ last.losses > self._guessing
            if self._beats(last, best, _EVIDENCE[direction]):
                best = last
            elif not (memorises if direction > 0 else last.constant):
                break
        return best

    def _challenge(self, adaptive: Candidate) -> Candidate:
        """Return the best uniform penalty, unless the first is clearly no match."""
        first = self._try(adaptive.level, adaptive=False, neighbour=adaptive)
        if self._beats(adaptive, first, 2.0):
            return first
        top = self._walk(first, 1)
        return self._walk(first, -1) if top is first else top

    def _try(
        self, level: int, adaptive: bool, neighbour: Candidate | None = None
    ) -> Candidate:
        """Train a network on each fold, and judge it on the rows held out."""
        # On a fold's fewer rows, the same alpha would weigh more against the loss.
        alpha = _FACTOR**level * (1 - 1 / _N_FOLDS) ** 0.75
        networks, verdicts = [], []
        for fold, (training, held_out) in enumerate(self._folds):
            start, penalty = self._starts[fold], Penalty(alpha)
            if neighbour:
                known = neighbour.networks[fold]
                start = known + _REVIVAL * start * (level <= neighbour.level)
                penalty = Penalty(alpha, self._factors(known) if adaptive else 1.0)
            rounds = _LATER_ROUNDS if neighbour else _FIRST_ROUNDS
            networks.append(self._train(training, penalty, start, rounds, adaptive)[1])
            verdicts.append(self._judge(networks[-1], held_out))
        by_fold, constant = zip(*verdicts, strict=True)
        losses = np.concatenate(by_fold)
        lowest = self._mean_losses.get((level, adaptive), math.inf)
        self._mean_losses[level, adaptive] = min(lowest, self._shares @ losses)
        self._latest = Candidate(level, adaptive, networks, losses, all(constant))
        return self._latest

    def _train(
        self,
        rows: Rows,
        penalty: Penalty,
        parameters: np.ndarray,
        rounds: tuple[int, ...],
        adaptive: bool,
    ) -> tuple[Penalty, np.ndarray]:
        """Take the steps of each round; an adaptive penalty changes after each."""
        adaptive = adaptive and rows.X.shape[1] > 1
        for n_steps in rounds if adaptive else [sum(rounds)]:
            objective = replace(self._objective, rows=rows, penalty=penalty)
            solver = QuasiNewton(objective, parameters, tol=self._tol, window=10)
            list(islice(solver, n_steps))
            parameters = solver.parameters
            if adaptive:
                penalty = penalty._replace(factors=self._factors(parameters))
        return penalty, parameters

    def _factors(self, *networks: np.ndarray) -> np.ndarray:
        """Return each input's factor: near 1 if its weights are large, up to 320."""
        firsts = [self._architecture.layers(network)[0][:-1] for network in networks]
        # The constant keeps the factors of a flattened network at 1.
        sizes = np.square(firsts).sum(axis=2).mean(axis=0) + 1e-4
        relative = sizes / np.average(sizes, weights=sizes)
        return (1.01 / (relative + 0.01)) ** 1.25

    def _judge(self, network: np.ndarray, rows: Rows) -> tuple[np.ndarray, bool]:
        """Return each row's loss, and whether the predictions are all alike."""
        layers = self._architecture.unpack(network)
        activation = self._architecture.activation
        predicted = forward(rows.X, *layers, activation, self._loss.predict)
        constant = predicted.std(axis=0).max() <= 0.01 * self._spread
        return self._loss.row_losses(predicted, rows.Y), constant

    def _beats(self, trial: Candidate, other: Candidate, n_errors: float) -> bool:
        """Tell if the loss is lower by that many standard errors, or by a tenth."""
        gains = other.losses - trial.losses
        gain = self._shares @ gains
        error = np.linalg.norm(self._shares * (gains - gain))
        needed = min(n_errors * error, 0.1 * (self._shares @ other.losses))
        return gain > needed + 1e-4 * self._guessing

    def _interpolate(self, best: Candidate) -> float:
        """Return the level at which a parabola through the nearest losses is lowest."""
        below, at, above = (
            self._mean_losses.get((best.level + step, best.adaptive), math.nan)
            for step in (-1, 0, 1)
        )
        bend = below + above - 2 * at
        if math.isnan(bend):
            return best.level
        # Far upwards a network can suddenly go flat. Below a high level, short fits
        # keep the smoothness of the stronger penalty, and look better than they are.
        least = 0.0 if best.level > 0 and best.adaptive else -0.5
        return best.level + np.clip((below - above) / max(2 * bend, 1e-12), least, 0.3)

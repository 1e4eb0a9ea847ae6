"""From an estimator's parameters and its checked rows to trained weights."""

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sklearn.base import is_classifier, is_regressor

from sklearn_synth._random import derive_generator, derive_seed, resolve_seed
from sklearn_synth.neural_network._adam import Adam, AdamState
from sklearn_synth.neural_network._objective import Penalty, Problem
from sklearn_synth.neural_network._parameters import check_device
from sklearn_synth.neural_network._quasi_newton import QuasiNewton, QuasiNewtonState
from sklearn_synth.neural_network._rows import Rows
from sklearn_synth.neural_network._scaling import Scaling
from sklearn_synth.neural_network._training import (
    Outcome,
    Patience,
    Validation,
    hold_out,
    train,
)
from sklearn_synth.neural_network._tuning import FALLBACK_ALPHA, choose_penalty

if TYPE_CHECKING:
    from sklearn_synth.neural_network._base import BaseMLP

_MAX_FULL_BATCH_ROWS = 20_000
_AUTO_BATCH_SIZE = 200


class Checkpoint(NamedTuple):
    """What the next call needs, beside the weights, to go on training."""

    scaling: Scaling
    standardize: bool
    streamed: bool  # Whether all training so far was by partial_fit.
    solver: AdamState | QuasiNewtonState | None
    penalty: Penalty
    tuned_on: float | None  # The weight of the rows that chose the penalty, if any did.


class Fitting:
    """One call of ``fit`` or ``partial_fit``, which only reads the estimator.

    `earlier` is None for a fresh start.
    """

    def __init__(
        self, model: "BaseMLP", n_rows: int, earlier: Checkpoint | None, partial: bool
    ) -> None:
        self._model, self._earlier, self._partial = model, earlier, partial
        self._architecture = model._architecture
        self._seed = resolve_seed(model.random_state)
        self._streamed = partial and (earlier is None or earlier.streamed)
        auto = model.batch_size == "auto"
        self._batch_size = _AUTO_BATCH_SIZE if auto else int(model.batch_size)
        self.solver = self._choose_solver(n_rows)

    def run(self, rows: Rows) -> tuple[np.ndarray, Outcome, Checkpoint]:
        """Train, and return the parameters in the user's units first."""
        model, architecture = self._model, self._architecture
        held_out = None
        if model.early_stopping:
            rows, held_out = hold_out(
                rows,
                model.validation_fraction,
                stratify=is_classifier(model) and not model._multilabel,
                seed=derive_seed(self._seed, "validation"),
            )
        self.n_rows = len(rows.Y)
        if self.solver == "lbfgs" or len(rows.Y) <= self._batch_size:
            rows = rows.merged()
        units = scaling = self._measure(rows)
        if not isinstance(rows.X, np.ndarray):
            scaling = units.keeping_sparsity()
        device = check_device(model.device)
        problem = Problem(architecture, scaling.standardize(rows), Penalty(0), device)
        penalty, tuned_on, start = self._choose_penalty(problem)
        # A chosen penalty keeps its strength per row, however small a batch is.
        share = rows.weights.sum() / tuned_on if self._partial and tuned_on else 1.0
        problem = replace(
            problem, penalty=penalty._replace(alpha=share * penalty.alpha)
        )
        if self._earlier is not None:
            start = scaling.unfold(architecture, self._resume(self._earlier, units))
        elif start is None or self.solver == "adam":
            start = self._draw()
        validation = held_out and Validation(
            architecture, scaling.standardize(held_out)
        )
        solve = self._run_quasi_newton if self.solver == "lbfgs" else self._run_adam
        outcome, state = solve(problem, start, validation)

        parameters = scaling.fold(architecture, outcome.parameters)
        if not np.isfinite(parameters).all():
            raise ValueError(
                "Training diverged: the weights overflow. Rescale X and y."
            )
        checkpoint = Checkpoint(
            units, model.standardize, self._streamed, state, penalty, tuned_on
        )
        return parameters, outcome, checkpoint

    def _choose_solver(self, n_rows: int) -> str:
        """Return the solver to run, and warn of the settings that it cannot use."""
        model = self._model
        for_adam = model._changed("batch_size", "learning_rate_init", "shuffle")
        unused = [] if model.early_stopping else model._changed("validation_fraction")
        solver = model.solver
        if solver == "auto":
            large = n_rows > _MAX_FULL_BATCH_ROWS
            solver = "adam" if self._partial or for_adam or large else "lbfgs"
        if solver == "lbfgs":
            unused += for_adam
        if unused:
            warnings.warn(
                f"Setting {' or '.join(unused)} has no effect with solver={solver!r} "
                f"and early_stopping={model.early_stopping}.",
                stacklevel=6,
            )
        return solver

    def _choose_penalty(
        self, problem: Problem
    ) -> tuple[Penalty, float | None, np.ndarray | None]:
        """Return the penalty, the weight that chose it, and weights that suit it."""
        model, earlier = self._model, self._earlier
        if model.alpha != "auto":
            return Penalty(float(model.alpha)), None, None
        if earlier and earlier.tuned_on:
            return earlier.penalty, earlier.tuned_on, None
        if self._partial:
            return Penalty(FALLBACK_ALPHA), None, None
        rng = derive_generator(self._seed, "penalty")
        penalty, start = choose_penalty(problem, float(model.tol), rng)
        return penalty, problem.rows.weights.sum(), start

    def _measure(self, rows: Rows) -> Scaling:
        """Return the units to train in."""
        on, earlier = self._model.standardize, self._earlier
        scaling = Scaling.of(rows, inputs=on, outputs=on and is_regressor(self._model))
        if earlier is None or not self._partial:
            return scaling
        if on != earlier.standardize:
            raise ValueError(
                f"partial_fit cannot go on with standardize={on}: the network was "
                f"trained with {earlier.standardize}. Set it back, or call fit."
            )
        return earlier.scaling.pooled(scaling) if self._streamed else earlier.scaling

    def _resume(self, earlier: Checkpoint, units: Scaling) -> np.ndarray:
        """Return the parameters to go on from, in the user's units."""
        architecture = self._architecture
        fitted = architecture.pack(self._model.coefs_, self._model.intercepts_)
        if not self._streamed:
            return fitted
        # A stream's weights follow the running moments, as after a StandardScaler, so
        # that a small first batch does not fix the units for good. That would warp a
        # function which fit has found.
        return units.fold(architecture, earlier.scaling.unfold(architecture, fitted))

    def _draw(self) -> np.ndarray:
        # With zero biases a tanh network is an odd function, and Adam's small steps
        # take hundreds of epochs to break that symmetry.
        rng = derive_generator(self._seed, "weights")
        return self._architecture.initialize(rng, biases=self.solver == "adam")

    def _run_quasi_newton(
        self, problem: Problem, start: np.ndarray, validation: Validation | None
    ) -> tuple[Outcome, QuasiNewtonState | None]:
        model = self._model
        tol, n_idle = float(model.tol), float(model.n_iter_no_change)
        solver = QuasiNewton(problem, start, tol=tol, window=n_idle)
        if self._earlier and isinstance(self._earlier.solver, QuasiNewtonState):
            solver.resume(self._earlier.solver)
        # An epoch is many steps. Ten single ones do not get across a plateau.
        patience = Patience(10 * n_idle, tol) if validation else None
        outcome = train(solver, model.max_iter, patience, validation, model.verbose)
        if solver.stuck_at is not None:
            outcome = outcome._replace(
                shortfall=f"when it stalled, with a gradient of "
                f"{solver.stuck_at:.2g}. Use standardize=True."
            )
        # The state can be far larger than the network, so it is kept only for use.
        unfinished = model.warm_start and len(outcome.losses) == model.max_iter
        return outcome, solver.state if unfinished else None

    def _run_adam(
        self, problem: Problem, start: np.ndarray, validation: Validation | None
    ) -> tuple[Outcome, AdamState | None]:
        model, earlier = self._model, self._earlier
        epoch = len(model.loss_curve_) if earlier else 0
        rng = derive_generator(self._seed, "batches", epoch) if model.shuffle else None
        state = earlier and earlier.solver
        adam = Adam(
            problem,
            start,
            state if isinstance(state, AdamState) else AdamState.start(len(start)),
            batch_size=self._batch_size,
            learning_rate=float(model.learning_rate_init),
            rng=rng,
        )
        max_iter = 1 if self._partial else model.max_iter
        patience = Patience(model.n_iter_no_change, float(model.tol))
        outcome = train(adam, max_iter, patience, validation, model.verbose)
        adam.check_outcome()
        return outcome, adam.state

"""From an estimator's settings and its checked rows to trained weights."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sklearn_synth._random import derive_generator, derive_seed, resolve_seed
from sklearn_synth.neural_network._adam import Adam, AdamState
from sklearn_synth.neural_network._folds import hold_out
from sklearn_synth.neural_network._network import Architecture
from sklearn_synth.neural_network._objective import Objective, Penalty
from sklearn_synth.neural_network._quasi_newton import QuasiNewton, QuasiNewtonState
from sklearn_synth.neural_network._rows import Rows
from sklearn_synth.neural_network._scaling import Scaling
from sklearn_synth.neural_network._settings import Settings, check_device
from sklearn_synth.neural_network._training import Outcome, Patience, Validation, train
from sklearn_synth.neural_network._tuning import FALLBACK_ALPHA, choose_penalty

_MAX_FULL_BATCH_ROWS = 20_000
_AUTO_BATCH_SIZE = 200


class Checkpoint(NamedTuple):
    """What the next call needs, beside the weights, to go on training."""

    scaling: Scaling
    standardize: bool
    streamed: bool  # Whether all training so far was by partial_fit.
    solver_state: AdamState | QuasiNewtonState | None
    penalty: Penalty
    tuned_on: float | None  # The weight of the rows that chose the penalty, if any did.
    n_iterations: int
    n_rows_seen: int


class Trainer:
    """One call of ``fit`` or ``partial_fit``. `earlier` is None for a fresh start."""

    def __init__(
        self,
        settings: Settings,
        architecture: Architecture,
        earlier: Checkpoint | None,
        partial: bool,
    ) -> None:
        self._settings, self._architecture = settings, architecture
        self._earlier, self._partial = earlier, partial
        self._seed = resolve_seed(settings.random_state)
        self._streamed = partial and (earlier is None or earlier.streamed)
        auto = settings.batch_size == "auto"
        self._batch_size = _AUTO_BATCH_SIZE if auto else int(settings.batch_size)

    def run(self, rows: Rows, fitted: np.ndarray | None) -> tuple[Outcome, Checkpoint]:
        """Train from `fitted`, if given. It and the outcome are in the user's units."""
        settings, architecture = self._settings, self._architecture
        self.solver = self._choose_solver(len(rows.Y))
        rows, held_out = self._hold_out(rows)
        n_rows = len(rows.Y)
        if self.solver == "lbfgs" or n_rows <= self._batch_size:
            rows = rows.merged()
        measured = self._measure(rows)
        dense = isinstance(rows.X, np.ndarray)
        scaling = measured if dense else measured.keeping_sparsity()
        device = check_device(settings.device)
        objective = Objective(architecture, scaling.transform(rows), Penalty(0), device)

        penalty, tuned_on, start = self._choose_penalty(objective)
        # A chosen penalty keeps its strength per row, however small a batch is.
        share = rows.weights.sum() / tuned_on if self._partial and tuned_on else 1.0
        applied = penalty._replace(alpha=share * penalty.alpha)
        if fitted is not None:
            start = scaling.to_solver_units(
                architecture, self._follow(fitted, measured)
            )
        elif start is None or self.solver == "adam":
            # With zero biases a tanh network is an odd function, and Adam's small
            # steps take hundreds of epochs to break that symmetry.
            rng = derive_generator(self._seed, "weights")
            start = architecture.initialize(rng, biases=self.solver == "adam")

        validation = held_out and Validation(architecture, scaling.transform(held_out))
        solve = self._run_quasi_newton if self.solver == "lbfgs" else self._run_adam
        outcome, state = solve(replace(objective, penalty=applied), start, validation)
        parameters = scaling.to_user_units(architecture, outcome.parameters)
        earlier, n_iter = self._earlier, len(outcome.losses)
        return outcome._replace(parameters=parameters), Checkpoint(
            measured,
            settings.standardize,
            self._streamed,
            state,
            penalty,
            tuned_on,
            n_iterations=n_iter + (earlier.n_iterations if earlier else 0),
            n_rows_seen=n_iter * n_rows + (earlier.n_rows_seen if earlier else 0),
        )

    def _choose_solver(self, n_rows: int) -> str:
        """Return the solver to run, and warn of the settings that it cannot use."""
        settings, changed = self._settings, self._settings._changed
        for_adam = changed("batch_size", "learning_rate_init", "shuffle")
        unused = [] if settings.early_stopping else changed("validation_fraction")
        solver = settings.solver
        if solver == "auto":
            large = n_rows > _MAX_FULL_BATCH_ROWS
            solver = "adam" if self._partial or for_adam or large else "lbfgs"
        if solver == "lbfgs":
            unused += for_adam
        if unused:
            warnings.warn(
                f"Setting {' or '.join(unused)} has no effect with solver={solver!r} "
                f"and early_stopping={settings.early_stopping}.",
                stacklevel=6,
            )
        return solver

    def _hold_out(self, rows: Rows) -> tuple[Rows, Rows | None]:
        if not self._settings.early_stopping:
            return rows, None
        output, n_outputs = self._architecture.output, rows.Y.shape[1]
        return hold_out(
            rows,
            self._settings.validation_fraction,
            stratify=output == "softmax" or (output, n_outputs) == ("logistic", 1),
            seed=derive_seed(self._seed, "validation"),
        )

    def _measure(self, rows: Rows) -> Scaling:
        """Return the units to train in."""
        on, earlier = self._settings.standardize, self._earlier
        regression = self._architecture.output == "identity"
        scaling = Scaling.of(rows, inputs=on, outputs=on and regression)
        if earlier is None or not self._partial:
            return scaling
        if on != earlier.standardize:
            raise ValueError(
                f"partial_fit cannot go on with standardize={on}: the network was "
                f"trained with {earlier.standardize}. Set it back, or call fit."
            )
        return earlier.scaling.pooled(scaling) if self._streamed else earlier.scaling

    def _follow(self, fitted: np.ndarray, scaling: Scaling) -> np.ndarray:
        """Move a stream's weights with its running moments, as after a StandardScaler.

        Then a small first batch does not fix the units for good. The weights that `fit`
        found stay as they are, since moving them would change its function.
        """
        if not (self._earlier and self._streamed):
            return fitted
        scaled = self._earlier.scaling.to_solver_units(self._architecture, fitted)
        return scaling.to_user_units(self._architecture, scaled)

    def _choose_penalty(
        self, objective: Objective
    ) -> tuple[Penalty, float | None, np.ndarray | None]:
        """Return the penalty, `Checkpoint.tuned_on`, and any weights to start from."""
        settings, earlier = self._settings, self._earlier
        if settings.alpha != "auto":
            return Penalty(float(settings.alpha)), None, None
        if earlier and earlier.tuned_on:
            return earlier.penalty, earlier.tuned_on, None
        if self._partial:
            return Penalty(FALLBACK_ALPHA), None, None
        rng = derive_generator(self._seed, "penalty")
        penalty, start = choose_penalty(objective, float(settings.tol), rng)
        return penalty, objective.rows.weights.sum(), start

    def _run_quasi_newton(
        self, objective: Objective, start: np.ndarray, validation: Validation | None
    ) -> tuple[Outcome, QuasiNewtonState | None]:
        settings, state = self._settings, self._earlier and self._earlier.solver_state
        tol, n_idle = float(settings.tol), float(settings.n_iter_no_change)
        solver = QuasiNewton(objective, start, tol=tol, window=n_idle)
        if isinstance(state, QuasiNewtonState):
            solver.resume(state)
        # A step achieves much less than an epoch of Adam, so more of them may be idle.
        patience = Patience(10 * n_idle, tol) if validation else None
        outcome = train(
            solver, settings.max_iter, patience, validation, settings.verbose
        )
        if solver.stuck_at is not None:
            outcome = outcome._replace(
                unconverged=f"when it stalled, with a gradient of "
                f"{solver.stuck_at:.2g}. Use standardize=True."
            )
        # The state is far larger than the network, so it is kept only if it is needed.
        needed = settings.warm_start and len(outcome.losses) == settings.max_iter
        return outcome, solver.state if needed else None

    def _run_adam(
        self, objective: Objective, start: np.ndarray, validation: Validation | None
    ) -> tuple[Outcome, AdamState]:
        settings, state = self._settings, self._earlier and self._earlier.solver_state
        epoch = self._earlier.n_iterations if self._earlier else 0
        adam = Adam(
            objective,
            start,
            state if isinstance(state, AdamState) else AdamState.start(len(start)),
            batch_size=self._batch_size,
            learning_rate=float(settings.learning_rate_init),
            rng=derive_generator(self._seed, "batches", epoch)
            if settings.shuffle
            else None,
        )
        max_iter = 1 if self._partial else settings.max_iter
        patience = Patience(settings.n_iter_no_change, float(settings.tol))
        outcome = train(adam, max_iter, patience, validation, settings.verbose)
        adam.check_outcome()
        return outcome, adam.state

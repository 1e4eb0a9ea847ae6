"""Everything that the classifier and the regressor share."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_synth._random import (
    RandomStateLike,
    derive_generator,
    derive_seed,
    resolve_seed,
)
from sklearn_synth._validation import check_size, fit_context
from sklearn_synth.neural_network._adam import Adam, AdamState
from sklearn_synth.neural_network._inference import build_module, forward
from sklearn_synth.neural_network._inputs import check_features
from sklearn_synth.neural_network._network import Architecture
from sklearn_synth.neural_network._objective import Problem
from sklearn_synth.neural_network._parameters import (
    CONSTRAINTS,
    check_device,
    check_hidden_layer_sizes,
)
from sklearn_synth.neural_network._quasi_newton import QuasiNewton
from sklearn_synth.neural_network._rows import Rows
from sklearn_synth.neural_network._scaling import Scaling
from sklearn_synth.neural_network._threads import torch_threads
from sklearn_synth.neural_network._training import (
    Outcome,
    Patience,
    Validation,
    hold_out,
    train,
)

_MAX_FULL_BATCH_ROWS = 20_000
_AUTO_BATCH_SIZE = 200


class BaseMLP(BaseEstimator, ABC):
    """A multi-layer perceptron; a subclass says how to read its targets."""

    _parameter_constraints = CONSTRAINTS

    def __init__(
        self,
        hidden_layer_sizes: ArrayLike = (12, 12),
        activation: str = "tanh",
        *,
        solver: str = "auto",
        alpha: float = 0.01,
        max_iter: int = 5000,
        tol: float = 1e-5,
        batch_size: int | str = "auto",
        learning_rate_init: float = 0.001,
        shuffle: bool = True,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 10,
        standardize: bool = True,
        warm_start: bool = False,
        device: str | torch.device = "cpu",
        verbose: bool = False,
        random_state: RandomStateLike = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
        self.batch_size = batch_size
        self.learning_rate_init = learning_rate_init
        self.shuffle = shuffle
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.standardize = standardize
        self.warm_start = warm_start
        self.device = device
        self.verbose = verbose
        self.random_state = random_state

    @fit_context(prefer_skip_nested_validation=True)
    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Train the network. If that fails, the estimator stays as it was.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The features.

        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The targets.

        sample_weight : array-like of shape (n_samples,), default=None
            How many times each row counts.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        return self._learn(X, y, sample_weight, partial=False)

    def to_module(self) -> torch.nn.Sequential:
        """Return a copy of the network as a torch module.

        Returns
        -------
        module : torch.nn.Sequential
            A float64 module on the CPU. It maps features in their original units to
            logits or predictions of shape (n_samples, n_outputs_).
        """
        check_is_fitted(self)
        return build_module(
            self.coefs_, self.intercepts_, self._architecture.activation
        )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coefs_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @abstractmethod
    def _read(
        self, X: Any, y: Any, sample_weight: Any, *, reset: bool, **options: Any
    ) -> Rows:
        """Validate the training data, and set `out_activation_`."""

    def _outputs(self, X: Any, head: Callable | None = None) -> np.ndarray:
        """Return the output units' values, or what `head` makes of them."""
        check_is_fitted(self)
        X = check_features(self, X)
        activation = self._architecture.activation
        return forward(X, self.coefs_, self.intercepts_, activation, head)

    def _has_partial_fit(self) -> bool:
        if self.solver == "lbfgs":
            raise AttributeError("partial_fit needs solver='adam' or 'auto'.")
        return True

    def _learn(
        self, X: Any, y: Any, sample_weight: Any, *, partial: bool, **options: Any
    ) -> Self:
        if partial and self.early_stopping:
            raise ValueError("partial_fit does not support early_stopping=True.")
        resume = self.__sklearn_is_fitted__() and (partial or self.warm_start)
        before = vars(self).copy()
        try:
            rows = self._read(X, y, sample_weight, reset=not resume, **options)
            self._set_architecture(rows, resume)
            self.solver_ = self._choose_solver(len(rows.Y), partial)
            with (
                torch.inference_mode(),
                torch_threads(self._architecture.n_parameters),
                np.errstate(over="ignore", invalid="ignore"),  # The solvers check.
            ):
                outcome = self._train(rows, resume, partial)
        except BaseException:
            self.__dict__ = before
            raise
        if not (outcome.converged or partial):
            warnings.warn(
                f"The {self.solver_} solver had not converged after max_iter="
                f"{self.max_iter} iterations. Raise max_iter, tol or alpha.",
                ConvergenceWarning,
                stacklevel=4,
            )
        return self

    def _set_architecture(self, rows: Rows, resume: bool) -> None:
        hidden = check_hidden_layer_sizes(self.hidden_layer_sizes)
        sizes = (rows.X.shape[1], *hidden, rows.Y.shape[1])
        architecture = Architecture(sizes, self.activation, self.out_activation_)
        if resume and architecture != self._architecture:
            old = self._architecture
            raise ValueError(
                f"Cannot go on training a {old.activation} network with layers "
                f"{old.sizes} as a {self.activation} network with layers {sizes}. Keep "
                "hidden_layer_sizes, activation and the shape of y, or fit afresh."
            )
        check_size(
            f"Training with hidden_layer_sizes={hidden} on {sizes[0]} features",
            architecture.n_parameters,
            itemsize=256,  # The solvers keep that many bytes for each parameter.
        )
        self._architecture: Architecture = architecture
        self.n_layers_, self.n_outputs_ = len(sizes), sizes[-1]

    def _choose_solver(self, n_rows: int, partial: bool) -> str:
        """Return the solver to run, and warn of the settings that it cannot use."""
        for_adam = self._changed("batch_size", "learning_rate_init", "shuffle")
        unused = [] if self.early_stopping else self._changed("validation_fraction")
        solver = self.solver
        if solver == "auto":
            large = n_rows > _MAX_FULL_BATCH_ROWS
            solver = "adam" if partial or for_adam or large else "lbfgs"
        if solver == "lbfgs":
            unused += for_adam
        if unused:
            warnings.warn(
                f"Setting {' or '.join(unused)} has no effect with solver={solver!r} "
                f"and early_stopping={self.early_stopping}.",
                stacklevel=5,
            )
        return solver

    def _changed(self, *names: str) -> list[str]:
        defaults = BaseMLP.__init__.__kwdefaults__ or {}
        return [name for name in names if getattr(self, name) != defaults[name]]

    def _train(self, rows: Rows, resume: bool, partial: bool) -> Outcome:
        architecture, seed = self._architecture, resolve_seed(self.random_state)
        held_out = None
        if self.early_stopping:
            rows, held_out = hold_out(
                rows,
                self.validation_fraction,
                stratify=is_classifier(self) and not self._multilabel,
                seed=derive_seed(seed, "validation"),
            )
        if self.solver_ == "lbfgs" or len(rows.Y) <= self._batch_rows:
            rows = rows.merged()
        if not resume:
            self.loss_curve_: list[float] = []
            self._adam_state: AdamState | None = None
        scaling, start = self._starting_point(rows, seed, resume, partial)
        device = check_device(self.device)
        problem = Problem(architecture, scaling.standardize(rows), self.alpha, device)
        validation = held_out and Validation(
            architecture, scaling.standardize(held_out)
        )
        outcome = self._solve(problem, start, validation, seed, partial)

        parameters = scaling.fold(architecture, outcome.parameters)
        if not np.isfinite(parameters).all():
            raise ValueError(
                "Training diverged: the weights overflow. Rescale X and y."
            )
        self.coefs_, self.intercepts_ = architecture.unpack(parameters)
        self.loss_, self.n_iter_ = outcome.loss, len(outcome.losses)
        self.loss_curve_ = self.loss_curve_ + outcome.losses
        self.validation_scores_ = outcome.scores if self.early_stopping else None
        self.best_validation_score_ = max(outcome.scores, default=None)
        return outcome

    @property
    def _batch_rows(self) -> int:
        return _AUTO_BATCH_SIZE if self.batch_size == "auto" else int(self.batch_size)

    def _starting_point(
        self, rows: Rows, seed: int, resume: bool, partial: bool
    ) -> tuple[Scaling, np.ndarray]:
        """Return the solver's units, and its first parameters in them."""
        architecture, on = self._architecture, self.standardize
        scaling = Scaling.of(rows, inputs=on, outputs=on and is_regressor(self))
        if resume:
            fitted = architecture.pack(self.coefs_, self.intercepts_)
            if partial:
                # The weights follow the running moments, as after a StandardScaler, so
                # that a small first batch does not fix the units for good.
                scaling = self._scaling.pooled(scaling)
                start = self._scaling.unfold(architecture, fitted)
                fitted = scaling.fold(architecture, start)
        self._scaling: Scaling = scaling
        if not isinstance(rows.X, np.ndarray):
            scaling = scaling.keeping_sparsity()
        if resume:
            return scaling, scaling.unfold(architecture, fitted)
        # With zero biases a tanh network is an odd function, and Adam's small steps
        # take hundreds of epochs to break that symmetry.
        rng, biases = derive_generator(seed, "weights"), self.solver_ == "adam"
        return scaling, architecture.initialize(rng, biases=biases)

    def _solve(
        self,
        problem: Problem,
        start: np.ndarray,
        validation: Validation | None,
        seed: int,
        partial: bool,
    ) -> Outcome:
        tol, n_idle = self.tol, self.n_iter_no_change
        if self.solver_ == "lbfgs":
            self._adam_state = None
            solver = QuasiNewton(problem, start, tol=tol, window=n_idle)
            # An epoch is many steps. Ten single ones do not get across a plateau.
            patience = Patience(10 * n_idle, tol) if validation else None
            return train(solver, self.max_iter, patience, validation, self.verbose)
        epoch = len(self.loss_curve_)
        adam = Adam(
            problem,
            start,
            self._adam_state or AdamState.start(len(start)),
            batch_size=self._batch_rows,
            learning_rate=float(self.learning_rate_init),
            rng=derive_generator(seed, "batches", epoch) if self.shuffle else None,
        )
        max_iter = 1 if partial else self.max_iter
        outcome = train(adam, max_iter, Patience(n_idle, tol), validation, self.verbose)
        adam.check_outcome()
        self._adam_state = adam.state
        return outcome

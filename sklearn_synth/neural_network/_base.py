"""Everything that the classifier and the regressor share."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_synth._sklearn import fit_context
from sklearn_synth._validation import check_size
from sklearn_synth.neural_network._fitting import Checkpoint, Trainer
from sklearn_synth.neural_network._inference import build_module, forward
from sklearn_synth.neural_network._inputs import check_features
from sklearn_synth.neural_network._network import Architecture
from sklearn_synth.neural_network._rows import Rows
from sklearn_synth.neural_network._settings import (
    CONSTRAINTS,
    Settings,
    check_hidden_layer_sizes,
)
from sklearn_synth.neural_network._threads import torch_threads
from sklearn_synth.neural_network._training import Outcome


class BaseMLP(Settings, BaseEstimator, ABC):
    """A multi-layer perceptron; a subclass says how to read its targets."""

    _parameter_constraints = CONSTRAINTS
    _architecture: Architecture
    _checkpoint: Checkpoint
    loss_curve_: list[float]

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
            How many times each row counts. Weights that sum to 1 or less are taken as
            shares, and scaled to average 1.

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
            logits or predictions of shape (n_samples, `n_outputs_`).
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

    def _validate_params(self) -> None:
        # Studies call this to refuse a model before their first fit.
        super()._validate_params()
        check_hidden_layer_sizes(self.hidden_layer_sizes)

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
            # Overflow is not warned of here, as it ends in an error that says more.
            with torch.inference_mode(), np.errstate(over="ignore", invalid="ignore"):
                rows = self._read(X, y, sample_weight, reset=not resume, **options)
                architecture = self._architecture = self._lay_out(rows, resume)
                earlier, fitted = None, None
                if resume:
                    earlier = self._checkpoint
                    fitted = architecture.pack(self.coefs_, self.intercepts_)
                trainer = Trainer(self, architecture, earlier, partial)
                with torch_threads(architecture.n_parameters):
                    outcome, self._checkpoint = trainer.run(rows, fitted)
        except BaseException:
            self.__dict__ = before
            raise
        self.solver_ = trainer.solver
        self._record(outcome, resume)
        if outcome.unconverged and not partial:
            warnings.warn(
                f"The {self.solver_} solver had not converged {outcome.unconverged}",
                ConvergenceWarning,
                stacklevel=4,
            )
        return self

    def _lay_out(self, rows: Rows, resume: bool) -> Architecture:
        hidden = tuple(map(int, np.ravel(self.hidden_layer_sizes)))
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
        return architecture

    def _record(self, outcome: Outcome, resume: bool) -> None:
        sizes, checkpoint = self._architecture.sizes, self._checkpoint
        self.n_layers_, self.n_outputs_ = len(sizes), sizes[-1]
        self.coefs_, self.intercepts_ = self._architecture.unpack(outcome.parameters)
        self.alpha_ = checkpoint.penalty.alpha
        self.penalty_factors_ = np.ones(sizes[0]) * checkpoint.penalty.factors
        self.n_iter_, self.t_ = len(outcome.losses), checkpoint.n_rows_seen
        self.loss_ = outcome.loss
        self.loss_curve_ = (self.loss_curve_ if resume else []) + outcome.losses
        lowest = min(self.loss_curve_, default=self.loss_)
        self.best_loss_ = None if self.early_stopping else lowest
        self.validation_scores_ = outcome.scores if self.early_stopping else None
        self.best_validation_score_ = max(outcome.scores, default=None)

"""The minibatch solver.

Kingma and Ba (2015), "Adam: a method for stochastic optimization".
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sklearn_synth.neural_network._network import Network
from sklearn_synth.neural_network._objective import Evaluator, Objective
from sklearn_synth.neural_network._torch import fused_adam

# A fit has diverged if it ends at this many times the loss that it started from.
_DIVERGENCE = 100


class AdamState(NamedTuple):
    """Running means of the gradient and of its square, and the number of steps."""

    mean: np.ndarray
    mean_square: np.ndarray
    n_steps: np.ndarray

    @classmethod
    def start(cls, n_parameters: int) -> "AdamState":
        """Return the state before the first step."""
        return cls(np.zeros(n_parameters), np.zeros(n_parameters), np.zeros(()))


class Adam:
    """Adam in float32. Iterating yields the mean loss of each epoch, without end."""

    def __init__(
        self,
        objective: Objective,
        parameters: np.ndarray,
        state: AdamState,
        *,
        batch_size: int,
        learning_rate: float,
        rng: np.random.Generator | None,
    ) -> None:
        self._objective, self._start = objective, parameters
        self._learning_rate, self._rng = learning_rate, rng
        self._n_rows = objective.rows.X.shape[0]
        self._batch_size = min(batch_size, self._n_rows)

        network = self._network = Network(
            objective.architecture, torch.float32, objective.device
        )
        network.parameters.copy_(torch.from_numpy(parameters))
        self._state = [network.tensor(part) for part in state]
        self._decay = network.tensor(objective.decay())
        # Scaled so that a batch's loss estimates the mean over all rows.
        self._constants = network.tensor(
            objective.constants(self._n_rows / self._batch_size)
        )
        if isinstance(objective.rows.X, np.ndarray):
            self._inputs = network.parameters.new_ones(
                (self._n_rows, objective.rows.X.shape[1] + 1)
            )
            self._inputs[:, :-1] = torch.from_numpy(objective.rows.X)
        self.loss = math.inf

    @property
    def parameters(self) -> np.ndarray:
        return self._network.parameters.to("cpu", torch.float64).numpy()

    @property
    def state(self) -> AdamState:
        return AdamState(*(part.cpu().numpy() for part in self._state))

    def __iter__(self) -> Iterator[float]:
        order = torch.arange(self._n_rows, device=self._objective.device)
        batches = order.split(self._batch_size)
        steps = {size: self._bind(size) for size in {len(batches[0]), len(batches[-1])}}
        schedule = [(steps[len(batch)], batch) for batch in batches]
        total = self._network.parameters.new_zeros(())
        while True:
            if self._rng is not None:
                order.copy_(torch.from_numpy(self._rng.permutation(self._n_rows)))
            total.zero_()
            for step, batch in schedule:
                total.add_(step(batch))
            parameters = self._network.parameters
            penalty = (self._decay * parameters).dot(parameters).item() / 2
            self.loss = total.item() * self._batch_size / self._n_rows + penalty
            if not math.isfinite(self.loss):
                raise self._divergence()
            yield self.loss

    def check_outcome(self) -> None:
        """Raise if training made the network far worse than it was."""
        if self.loss > _DIVERGENCE:
            start = Evaluator(self._objective, torch.float64)(self._start)
            if self.loss > _DIVERGENCE * start.value:
                raise self._divergence()

    def _divergence(self) -> ValueError:
        return ValueError(
            f"Training diverged: the loss reached {self.loss:g}. Use a lower "
            f"learning_rate_init than {self._learning_rate:g}, and standardize=True."
        )

    def _bind(self, n_rows: int) -> Callable[[Tensor], Tensor]:
        """Return a step that learns from a batch of this size and gives its loss."""
        parameters, gradient = self._network.parameters, self._network.gradient
        backpropagate = self._bind_batch(n_rows)
        mean, mean_square, n_steps = self._state
        operands = [parameters], [gradient], [mean], [mean_square]
        decay, one, rate = self._decay, torch.ones_like(n_steps), self._learning_rate

        def step(batch: Tensor) -> Tensor:
            torch.mul(decay, parameters, out=gradient)
            loss = backpropagate(batch)
            fused_adam(
                *operands,
                [],
                [n_steps.add_(one)],
                lr=rate,
                beta1=0.9,
                beta2=0.999,
                weight_decay=0.0,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )
            return loss

        return step

    def _bind_batch(self, n_rows: int) -> Callable[[Tensor], Tensor]:
        """Return a step that gives the chosen rows' loss and adds to the gradient."""
        network, X = self._network, self._objective.rows.X
        constants = self._constants.new_empty((len(self._constants), n_rows))
        if not isinstance(X, np.ndarray):
            return lambda batch: network.bind(
                network.inputs(X[batch.cpu().numpy()]),
                torch.index_select(self._constants, 1, batch, out=constants),
            )()
        inputs = self._inputs.new_empty((n_rows, X.shape[1] + 1))
        backpropagate = network.bind(inputs.T, constants)

        def step(batch: Tensor) -> Tensor:
            torch.index_select(self._inputs, 0, batch, out=inputs)
            torch.index_select(self._constants, 1, batch, out=constants)
            return backpropagate()

        return step

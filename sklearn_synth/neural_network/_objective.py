"""What a solver minimises: the penalised loss on the training rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from sklearn.utils import gen_even_slices

from sklearn_synth.neural_network._line_search import Point
from sklearn_synth.neural_network._losses import LOSSES
from sklearn_synth.neural_network._network import Architecture, Network
from sklearn_synth.neural_network._rows import Rows

# On a CPU, a block of rows should keep its activations in the cache.
_BLOCK_CELLS = {"cpu": 2**17, "cuda": 2**27}
_MIN_BLOCK_ROWS = 512


class Penalty(NamedTuple):
    """``alpha * sum(W**2) / (2 * n)``, where ``n`` is the sum of the row weights.

    The squares of the weights that leave an input are multiplied by its factor.
    """

    alpha: float
    factors: np.ndarray | float = 1.0


@dataclass(frozen=True)
class Objective:
    """Minimise the weighted mean loss plus the penalty."""

    architecture: Architecture
    rows: Rows
    penalty: Penalty
    device: torch.device

    def constants(self, total: float = 1.0) -> np.ndarray:
        """Return the loss's constants, for row weights that sum to `total`."""
        shares = self.rows.weights * (total / self.rows.weights.sum())
        return LOSSES[self.architecture.output].constants(self.rows.Y.T, shares)

    def decay(self) -> np.ndarray:
        """Return the penalty's curvature along each parameter."""
        decay = np.zeros(self.architecture.n_parameters)
        coefs, _ = self.architecture.unpack(decay)
        for coef in coefs:
            coef[:] = self.penalty.alpha / self.rows.weights.sum()
        coefs[0] *= np.reshape(self.penalty.factors, (-1, 1))
        return decay


class Evaluator:
    """Computes an objective's value and gradient on all its rows, in one precision."""

    def __init__(self, objective: Objective, dtype: torch.dtype) -> None:
        network = self._network = Network(
            objective.architecture, dtype, objective.device
        )
        X, constants = objective.rows.X, objective.constants()
        block_rows = _BLOCK_CELLS[objective.device.type] // sum(
            objective.architecture.sizes[1:]
        )
        n_blocks = -(-X.shape[0] // max(block_rows, _MIN_BLOCK_ROWS))
        self._steps = [
            network.bind(network.inputs(X[block]), network.tensor(constants[:, block]))
            for block in gen_even_slices(X.shape[0], n_blocks)
        ]
        # On a CPU these are the network's own tensors, and nothing needs copying.
        self._host = network.parameters.cpu(), network.gradient.cpu()
        self._remote = objective.device.type != "cpu"
        self._parameters, self._gradient = (tensor.numpy() for tensor in self._host)
        self.dtype = self._parameters.dtype
        self._decay = objective.decay().astype(self.dtype)

    def __call__(self, parameters: np.ndarray) -> Point:
        self._parameters[:] = parameters
        np.multiply(self._decay, self._parameters, self._gradient)
        value = 0.5 * float(self._gradient.dot(self._parameters))
        if self._remote:
            self._network.parameters.copy_(self._host[0])
            self._network.gradient.copy_(self._host[1])
        for step in self._steps:
            value += step().item()
        if self._remote:
            self._host[1].copy_(self._network.gradient)
        return Point(parameters, value, self._gradient.copy())

"""The network's shape, and its explicit forward and backward pass."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from sklearn_synth.neural_network._activations import ACTIVATIONS
from sklearn_synth.neural_network._losses import LOSSES

Vector = TypeVar("Vector", np.ndarray, Tensor)


@dataclass(frozen=True)
class Architecture:
    """The layers of a network, whose parameters lie in one flat vector.

    Each layer is a matrix of shape ``(fan_in + 1, fan_out)`` with the biases as its
    last row. Its inputs end in a row of ones, so one product handles both.
    """

    sizes: tuple[int, ...]
    activation: str
    output: str

    @property
    def n_parameters(self) -> int:
        return sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(self.sizes))

    def layers(self, flat: Vector) -> list[Vector]:
        """Return a view of each layer's matrix."""
        views, start = [], 0
        for fan_in, fan_out in pairwise(self.sizes):
            stop = start + (fan_in + 1) * fan_out
            views.append(flat[start:stop].reshape(fan_in + 1, fan_out))
            start = stop
        return views

    def pack(self, coefs: list[np.ndarray], biases: list[np.ndarray]) -> np.ndarray:
        """Return the flat vector of the given weights and biases."""
        layers = zip(coefs, biases, strict=True)
        return np.concatenate([np.ravel(part) for layer in layers for part in layer])

    def unpack(self, flat: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Return views of the weights and of the biases."""
        layers = self.layers(flat)
        return [layer[:-1] for layer in layers], [layer[-1] for layer in layers]

    def initialize(self, rng: np.random.Generator, *, biases: bool) -> np.ndarray:
        """Draw weights as Glorot and Bengio (2010) do; biases alike, or else zeros."""
        flat = np.zeros(self.n_parameters)
        for layer in self.layers(flat):
            bound = np.sqrt(6 / sum(layer[:-1].shape))
            drawn = layer if biases else layer[:-1]
            drawn[:] = rng.uniform(-bound, bound, drawn.shape)
        if self.activation == "logistic":
            # Start from the function of a tanh network: tanh(z) = 2 sigmoid(2 z) - 1.
            # As drawn, the signal fades with each layer and training stalls at once.
            for below, above in pairwise(self.layers(flat)):
                below *= 2
                above[-1] -= above[:-1].sum(axis=0)
                above[:-1] *= 2
        return flat


class Network:
    """Parameters and their gradient as tensors, with reusable working space.

    A small network's step is a few dozen microseconds, most of them the overhead of
    calls. So buffers and views are made once, in `bind`, and a step only fills them.
    Activations are units by rows, which makes the long axis the contiguous one.
    """

    def __init__(
        self, architecture: Architecture, dtype: torch.dtype, device: torch.device
    ) -> None:
        self.architecture = architecture
        self.parameters, self.gradient = (
            torch.zeros(architecture.n_parameters, dtype=dtype, device=device)
            for _ in range(2)
        )
        self._layers = architecture.layers(self.parameters)
        self._gradients = architecture.layers(self.gradient)
        self._spaces: dict[int, tuple[list[Tensor], list[Tensor]]] = {}

    def tensor(self, array: np.ndarray) -> Tensor:
        """Copy an array to the network's dtype and device."""
        # Memory of torch's own is aligned alike in every fit, and so rounds alike.
        return self.parameters.new_tensor(array).contiguous()

    def inputs(self, X: np.ndarray | sparse.csr_array) -> Tensor:
        """Return rows of data as the first layer takes them: features by rows."""
        n_rows, n_features = X.shape
        if isinstance(X, np.ndarray):
            inputs = self.parameters.new_ones((n_features + 1, n_rows))
            inputs[:-1] = torch.from_numpy(X.T)
            return inputs
        cells = sparse.hstack([X, sparse.csr_array(np.ones((n_rows, 1)))]).tocoo()
        return torch.sparse_coo_tensor(
            torch.from_numpy(np.array([cells.col, cells.row], dtype=np.int64)),
            self.tensor(cells.data),
            (n_features + 1, n_rows),
            device=self.parameters.device,
            check_invariants=False,
        )

    def bind(self, inputs: Tensor, constants: Tensor) -> Callable[[], Tensor]:
        """Return a step that gives these rows' loss and adds to `gradient`."""
        gain, activate, differentiate, _ = ACTIVATIONS[self.architecture.activation]
        hidden, deltas = self._space(inputs.shape[1])
        below = [inputs, *hidden]
        units = [layer[:-1] for layer in hidden]
        measure = LOSSES[self.architecture.output].bind(deltas[-1], constants)

        # In transposed form because a sparse factor has to come first.
        forward = [
            (below[i].T, self._layers[i], here.T, here) for i, here in enumerate(units)
        ]
        top, top_layer, outputs = below[-1].T, self._layers[-1], deltas[-1].T
        backward = [
            (self._layers[i + 1][:-1], deltas[i + 1], deltas[i], units[i])
            for i in reversed(range(len(units)))
        ]
        products = list(zip(self._gradients, below, [d.T for d in deltas], strict=True))

        def step() -> Tensor:
            for source, layer, destination, here in forward:
                destination.addmm_(source, layer, beta=0, alpha=gain)
                activate(here)
            outputs.addmm_(top, top_layer, beta=0)
            loss = measure()
            for weights, above, delta, here in backward:
                differentiate(torch.mm(weights, above, out=delta), here)
            for gradient, source, delta in products:
                gradient.addmm_(source, delta)
            return loss

        return step

    def _space(self, n_rows: int) -> tuple[list[Tensor], list[Tensor]]:
        """Return the activations and derivatives that blocks of this size share."""
        if n_rows not in self._spaces:
            sizes = self.architecture.sizes
            self._spaces[n_rows] = (
                [self.parameters.new_ones((n + 1, n_rows)) for n in sizes[1:-1]],
                [self.parameters.new_zeros((n, n_rows)) for n in sizes[1:]],
            )
        return self._spaces[n_rows]

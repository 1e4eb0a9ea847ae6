"""The hidden activations and their derivatives, as in-place tensor operations."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sklearn_synth.neural_network._torch import (
    sigmoid_backward,
    tanh_backward,
    threshold_backward,
)

# A 0-d tensor combines with any dtype and device, and skips the wrapping of a float.
_MINUS_ONE = torch.tensor(-1.0, device="cpu")


class Activation(NamedTuple):
    """An activation ``f``, split so that a matrix product can absorb its gain."""

    gain: float
    # Overwrites ``gain * z`` with ``f(z)``.
    apply: Callable[[Tensor], object]
    # Given ``(delta, f(z))``, multiplies delta by ``f'(z)``.
    backward: Callable[[Tensor, Tensor], object]
    module: type[nn.Module]


def _tanh_of_half(z: Tensor) -> Tensor:
    # tanh(z / 2) = 2 sigmoid(z) - 1, and torch's CPU sigmoid is several times faster.
    return torch.add(_MINUS_ONE, z.sigmoid_(), alpha=2, out=z)


ACTIVATIONS = {
    "identity": Activation(1, lambda z: z, lambda delta, f: delta, nn.Identity),
    "logistic": Activation(
        1,
        Tensor.sigmoid_,
        lambda delta, f: sigmoid_backward(delta, f, grad_input=delta),
        nn.Sigmoid,
    ),
    "tanh": Activation(
        2,
        _tanh_of_half,
        lambda delta, f: tanh_backward(delta, f, grad_input=delta),
        nn.Tanh,
    ),
    "relu": Activation(
        1,
        Tensor.relu_,
        lambda delta, f: threshold_backward(delta, f, 0, grad_input=delta),
        nn.ReLU,
    ),
}

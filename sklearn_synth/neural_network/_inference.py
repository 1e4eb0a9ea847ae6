"""A fitted network's outputs, in float64 and in the user's units."""

from collections.abc import Callable
from contextlib import nullcontext

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from sklearn_synth.neural_network._activations import ACTIVATIONS
from sklearn_synth.neural_network._threads import torch_threads

_BLOCK_CELLS = 2**15
_MIN_BLOCK_ROWS = 256


def forward(
    X: np.ndarray | sparse.csr_array,
    coefs: list[np.ndarray],
    intercepts: list[np.ndarray],
    activation: str,
    head: Callable[[Tensor], Tensor] | None = None,
) -> np.ndarray:
    """Return the last layer's values, working through X in blocks of rows.

    `head` is applied to each block of them, as a tensor of units by rows.
    """
    gain, activate, _, _ = ACTIVATIONS[activation]
    gains = [gain] * (len(coefs) - 1) + [1]
    layers = [
        (_share(intercept[:, np.newaxis]), _share(coef.T), layer_gain)
        for intercept, coef, layer_gain in zip(intercepts, coefs, gains, strict=True)
    ]

    def compute(block: np.ndarray | sparse.csr_array) -> np.ndarray:
        bias, weights, gain = layers[0]
        if isinstance(block, np.ndarray):
            units = torch.addmm(bias, weights, _share(block.T), beta=gain, alpha=gain)
        else:
            units = _share(gain * (block @ coefs[0] + intercepts[0]).T)
        for bias, weights, gain in layers[1:]:
            activate(units)
            units = torch.addmm(bias, weights, units, beta=gain, alpha=gain)
        return (head(units) if head else units).numpy().T

    n_rows = X.shape[0]
    size = max(_BLOCK_CELLS // max(map(len, intercepts)), _MIN_BLOCK_ROWS)
    # One row of a small network is never shared among threads.
    with torch_threads(sum(c.size for c in coefs)) if n_rows > 1 else nullcontext():
        first = compute(X[:size])
        outputs = np.empty((n_rows, first.shape[1]))
        outputs[:size] = first
        for start in range(size, n_rows, size):
            outputs[start : start + size] = compute(X[start : start + size])
    return outputs


def _share(array: np.ndarray) -> Tensor:
    """Return a float64 tensor, on the array's own memory where torch can use that."""
    # torch takes neither read-only memory, as joblib hands out, nor negative strides.
    usable = (
        array.dtype == np.float64 and array.flags.behaved and min(array.strides) >= 0
    )
    return torch.from_numpy(array if usable else array.astype(np.float64, order="F"))


def build_module(
    coefs: list[np.ndarray], intercepts: list[np.ndarray], activation: str
) -> nn.Sequential:
    """Return a trainable module that computes what `forward` does."""
    layers: list[nn.Module] = []
    with torch.inference_mode(False):
        for coef, intercept in zip(coefs, intercepts, strict=True):
            # On "meta" the layer draws no weights from torch's global generator.
            linear = nn.Linear(len(coef), len(intercept), device="meta")
            linear.weight = nn.Parameter(_share(coef.T.copy()))
            linear.bias = nn.Parameter(_share(intercept.copy()))
            layers += [linear, ACTIVATIONS[activation].module()]
    return nn.Sequential(*layers[:-1])

"""A fitted network's outputs, in float64 and in the user's units."""

import numpy as np
import torch
from scipy import sparse
from torch import nn

from sklearn_synth.neural_network._activations import ACTIVATIONS
from sklearn_synth.neural_network._threads import torch_threads

_BLOCK_CELLS = 2**16
_MIN_BLOCK_ROWS = 256


def forward(
    X: np.ndarray | sparse.csr_array,
    coefs: list[np.ndarray],
    intercepts: list[np.ndarray],
    activation: str,
) -> np.ndarray:
    """Return the last layer's values, working through X in blocks of rows."""
    gain, activate, _, _ = ACTIVATIONS[activation]
    weights = [_as_tensor(coef) for coef in coefs]
    biases = [_as_tensor(intercept) for intercept in intercepts]
    gains = [gain] * (len(coefs) - 1) + [1]
    outputs = np.empty((X.shape[0], len(intercepts[-1])))
    n_rows = max(_BLOCK_CELLS // max(map(len, intercepts)), _MIN_BLOCK_ROWS)
    with torch_threads(sum(coef.size for coef in coefs)):
        for start in range(0, X.shape[0], n_rows):
            block = X[start : start + n_rows]
            if isinstance(block, np.ndarray):
                units = torch.addmm(
                    biases[0],
                    _as_tensor(block),
                    weights[0],
                    beta=gains[0],
                    alpha=gains[0],
                )
            else:
                units = torch.from_numpy(gains[0] * (block @ coefs[0] + intercepts[0]))
            for weight, bias, g in zip(weights[1:], biases[1:], gains[1:], strict=True):
                activate(units)
                units = torch.addmm(bias, units, weight, beta=g, alpha=g)
            outputs[start : start + n_rows] = units.numpy()
    return outputs


def _as_tensor(array: np.ndarray) -> torch.Tensor:
    # torch takes neither read-only memory, as joblib hands out, nor negative strides.
    return torch.from_numpy(np.array(array, dtype=np.float64, order="C"))


def build_module(
    coefs: list[np.ndarray], intercepts: list[np.ndarray], activation: str
) -> nn.Sequential:
    """Return a trainable module that computes what `forward` does."""
    layers: list[nn.Module] = []
    with torch.inference_mode(False):
        for coef, intercept in zip(coefs, intercepts, strict=True):
            # On "meta" the layer draws no weights from torch's global generator.
            linear = nn.Linear(len(coef), len(intercept), device="meta")
            linear.weight = nn.Parameter(_as_tensor(coef.T))
            linear.bias = nn.Parameter(_as_tensor(intercept))
            layers += [linear, ACTIVATIONS[activation].module()]
    return nn.Sequential(*layers[:-1])

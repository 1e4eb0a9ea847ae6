"""The default network as people would write it with PyTorch or skorch."""

import numpy as np
import skorch
import torch
from torch import nn


def _prepare(X: np.ndarray, y: np.ndarray, seed: int) -> tuple:
    """Return a module, its criterion and the data, in torch's usual float32."""
    torch.manual_seed(seed)
    regression = y.dtype.kind == "f"
    module = nn.Sequential(
        nn.Linear(X.shape[1], 12),
        nn.Tanh(),
        nn.Linear(12, 12),
        nn.Tanh(),
        nn.Linear(12, 1 if regression else int(y.max()) + 1),
    )
    targets = y.astype(np.float32)[:, np.newaxis] if regression else y
    criterion = nn.MSELoss if regression else nn.CrossEntropyLoss
    return module, criterion, X.astype(np.float32), targets


def fit_torch_lbfgs(X: np.ndarray, y: np.ndarray, seed: int) -> None:
    module, criterion, *arrays = _prepare(X, y, seed)
    inputs, targets = map(torch.from_numpy, arrays)
    measure, factor = criterion(), 0.5 if criterion is nn.MSELoss else 1.0
    optimizer = torch.optim.LBFGS(
        module.parameters(),
        max_iter=5000,
        tolerance_grad=1e-5,
        history_size=10,  # As SciPy's; torch's default of 100 is slower.
        line_search_fn="strong_wolfe",
    )

    def closure() -> torch.Tensor:
        optimizer.zero_grad()
        penalty = sum(layer.weight.square().sum() for layer in module[::2])
        loss = factor * measure(module(inputs), targets) + 0.01 * penalty / (2 * len(X))
        loss.backward()
        return loss

    optimizer.step(closure)


def fit_skorch(X: np.ndarray, y: np.ndarray, epochs: int, seed: int) -> None:
    module, criterion, inputs, targets = _prepare(X, y, seed)
    skorch.NeuralNet(
        module,
        criterion,
        optimizer=torch.optim.Adam,
        lr=0.001,
        max_epochs=epochs,
        batch_size=200,
        iterator_train__shuffle=True,
        train_split=None,
        callbacks="disable",
    ).fit(inputs, targets)

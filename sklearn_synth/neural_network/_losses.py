"""The losses, each with its derivative with respect to the network's outputs.

Tensors here are outputs by rows. Targets and row weights are combined into constants
once per fit, so that a weighted step costs no more than a plain one.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

# Held-out probabilities count as at least this, so that no one row decides a choice.
_FLOOR = 1e-3


class Loss(Protocol):
    """A weighted sum over rows."""

    def constants(self, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the constants that `bind` needs, one column per row."""

    def bind(self, outputs: Tensor, constants: Tensor) -> Callable[[], Tensor]:
        """Return a step that gives the loss and turns `outputs` into its derivative."""

    def score(
        self, outputs: np.ndarray, targets: np.ndarray, weights: np.ndarray
    ) -> float:
        """Return what the estimator's ``score`` would."""

    def predict(self, outputs: Tensor) -> Tensor:
        """Return the expected targets."""

    def row_losses(self, predicted: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return each held-out row's loss. These arrays are rows by outputs."""


class LogisticLoss:
    """Cross-entropy with one logit for each yes-or-no label."""

    def constants(self, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
        signs = 1.0 - 2.0 * targets
        return np.vstack([signs, signs * weights, np.tile(weights, (len(signs), 1))])

    def bind(self, outputs: Tensor, constants: Tensor) -> Callable[[], Tensor]:
        logits = outputs.view(-1)
        signs, signed_weights, weights = constants.view(3, -1)

        def step() -> Tensor:
            # On signed logits, small losses do not drown in the rounding of large ones.
            loss = softplus(logits.mul_(signs), 1, 40).dot(weights)
            logits.sigmoid_().mul_(signed_weights)
            return loss

        return step

    def score(
        self, outputs: np.ndarray, targets: np.ndarray, weights: np.ndarray
    ) -> float:
        return np.average(((outputs > 0) == targets).all(axis=0), weights=weights)

    def predict(self, outputs: Tensor) -> Tensor:
        return outputs.sigmoid()

    def row_losses(self, predicted: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return -np.log(np.maximum(1 - abs(targets - predicted), _FLOOR)).sum(axis=1)


class SoftmaxLoss:
    """Cross-entropy with one logit for each of several exclusive classes."""

    def constants(self, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.vstack([targets * -weights, weights])

    def bind(self, outputs: Tensor, constants: Tensor) -> Callable[[], Tensor]:
        minus_targets, weights = constants[:-1], constants[-1]
        shares = torch.empty_like(outputs)
        flat_shares, flat_minus_targets = shares.view(-1), minus_targets.view(-1)

        def step() -> Tensor:
            torch.log_softmax(outputs, 0, out=shares)
            loss = flat_shares.dot(flat_minus_targets)
            torch.softmax(outputs, 0, out=shares)
            torch.addcmul(minus_targets, shares, weights, out=outputs)
            return loss

        return step

    def score(
        self, outputs: np.ndarray, targets: np.ndarray, weights: np.ndarray
    ) -> float:
        return np.average(outputs.argmax(0) == targets.argmax(0), weights=weights)

    def predict(self, outputs: Tensor) -> Tensor:
        return outputs.softmax(0)

    def row_losses(self, predicted: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return -np.log(np.maximum((targets * predicted).sum(axis=1), _FLOOR))


class SquaredLoss:
    """Half the squared error, summed over the outputs."""

    def constants(self, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
        halves = np.tile(weights / 2, (len(targets), 1))
        return np.vstack([targets, halves])

    def bind(self, outputs: Tensor, constants: Tensor) -> Callable[[], Tensor]:
        predictions = outputs.view(-1)
        targets, half_weights = constants.view(2, -1)

        def step() -> Tensor:
            weighted = predictions.sub_(targets) * half_weights
            loss = weighted.dot(predictions)
            torch.add(weighted, weighted, out=predictions)
            return loss

        return step

    def score(
        self, outputs: np.ndarray, targets: np.ndarray, weights: np.ndarray
    ) -> float:
        mean = np.average(targets, axis=1, weights=weights, keepdims=True)
        unexplained = (targets - outputs) ** 2 @ weights
        total = (targets - mean) ** 2 @ weights
        # As r2_score has it, a constant target scores 0.
        share = np.divide(unexplained, total, out=np.ones_like(total), where=total > 0)
        return 1 - share.mean()

    def predict(self, outputs: Tensor) -> Tensor:
        return outputs

    def row_losses(self, predicted: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return np.square(targets - predicted).sum(axis=1)


# By the name of the output activation.
LOSSES: dict[str, Loss] = {
    "logistic": LogisticLoss(),
    "softmax": SoftmaxLoss(),
    "identity": SquaredLoss(),
}

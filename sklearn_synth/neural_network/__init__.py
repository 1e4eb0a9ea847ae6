"""Small multi-layer perceptrons that fit quickly, on torch tensors."""

from sklearn_synth.neural_network._classifier import TorchMLPClassifier
from sklearn_synth.neural_network._regressor import TorchMLPRegressor

__all__ = ["TorchMLPClassifier", "TorchMLPRegressor"]

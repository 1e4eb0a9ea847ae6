"""The distributions behind the generators: sampling, posterior and Bayes error."""

from sklearn_synth.truth._classification import ClassificationTruth
from sklearn_synth.truth._regression import RegressionTruth

__all__ = ["ClassificationTruth", "RegressionTruth"]

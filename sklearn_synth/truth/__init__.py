"""The best possible model of a distribution, as a fitted estimator."""

from sklearn_synth.truth._classification import ClassificationTruth
from sklearn_synth.truth._regression import RegressionTruth

__all__ = ["ClassificationTruth", "RegressionTruth"]

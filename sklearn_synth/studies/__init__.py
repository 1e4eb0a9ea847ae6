"""Splits, model comparison, and robustness and difficulty curves."""

from sklearn_synth.studies._comparison import Comparison, compare_models
from sklearn_synth.studies._curve import Curve
from sklearn_synth.studies._difficulty import difficulty_curve
from sklearn_synth.studies._robustness import robustness_curve
from sklearn_synth.studies._split import Split, train_validation_test_split

__all__ = [
    "Comparison",
    "Curve",
    "Split",
    "compare_models",
    "difficulty_curve",
    "robustness_curve",
    "train_validation_test_split",
]

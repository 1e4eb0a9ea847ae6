"""Studies, robustness and difficulty curves, model comparison and splits."""

from sklearn_synth.studies._comparison import Comparison, compare_models
from sklearn_synth.studies._curves import Curve, difficulty_curve, robustness_curve
from sklearn_synth.studies._run_study import run_study
from sklearn_synth.studies._split import Split, train_validation_test_split
from sklearn_synth.studies._study import Study

__all__ = [
    "Comparison",
    "Curve",
    "Split",
    "Study",
    "compare_models",
    "difficulty_curve",
    "robustness_curve",
    "run_study",
    "train_validation_test_split",
]

"""Splits, model comparison, and robustness and difficulty curves."""

from sklearn_synth.studies._split import train_validation_test_split

__all__ = ["train_validation_test_split"]

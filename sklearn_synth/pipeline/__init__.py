"""Ways to train on a changed y: a Pipeline that carries it, and two wrappers."""

from sklearn_synth.pipeline._pipeline import Pipeline, make_pipeline
from sklearn_synth.pipeline._wrappers import (
    CorruptedTargetClassifier,
    CorruptedTargetRegressor,
)

__all__ = [
    "CorruptedTargetClassifier",
    "CorruptedTargetRegressor",
    "Pipeline",
    "make_pipeline",
]

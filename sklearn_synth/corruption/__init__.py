"""Corruptors: transformers that damage features, samplers for the target and rows."""

from sklearn_synth.corruption._categories import CategorySwapper, TypoInjector
from sklearn_synth.corruption._function import FunctionCorruptor
from sklearn_synth.corruption._labels import LabelFlipper
from sklearn_synth.corruption._maskers import (
    BlockMasker,
    MARMasker,
    MCARMasker,
    MNARMasker,
)
from sklearn_synth.corruption._mixing import DistractorFeatures, RandomRotation
from sklearn_synth.corruption._numbers import GaussianNoise, OutlierInjector, UnitError
from sklearn_synth.corruption._responses import ResponseContaminator
from sklearn_synth.corruption._shifts import CovariateShift, LabelShift

__all__ = [
    "BlockMasker",
    "CategorySwapper",
    "CovariateShift",
    "DistractorFeatures",
    "FunctionCorruptor",
    "GaussianNoise",
    "LabelFlipper",
    "LabelShift",
    "MARMasker",
    "MCARMasker",
    "MNARMasker",
    "OutlierInjector",
    "RandomRotation",
    "ResponseContaminator",
    "TypoInjector",
    "UnitError",
]

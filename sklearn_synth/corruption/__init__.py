"""Corruptors: transformers that damage features, samplers that damage the target."""

from sklearn_synth.corruption._categories import CategorySwapper
from sklearn_synth.corruption._distractors import DistractorFeatures
from sklearn_synth.corruption._labels import LabelFlipper
from sklearn_synth.corruption._mar import MARMasker
from sklearn_synth.corruption._maskers import BlockMasker, MCARMasker
from sklearn_synth.corruption._mnar import MNARMasker
from sklearn_synth.corruption._noise import GaussianNoise, OutlierInjector
from sklearn_synth.corruption._responses import ResponseContaminator

__all__ = [
    "BlockMasker",
    "CategorySwapper",
    "DistractorFeatures",
    "GaussianNoise",
    "LabelFlipper",
    "MARMasker",
    "MCARMasker",
    "MNARMasker",
    "OutlierInjector",
    "ResponseContaminator",
]

"""Corruptors: transformers that damage features, samplers for the target and rows."""

from sklearn_synth.corruption.features._categories import CategorySwapper
from sklearn_synth.corruption.features._distractors import DistractorFeatures
from sklearn_synth.corruption.features._function import FunctionCorruptor
from sklearn_synth.corruption.features._mar import MARMasker
from sklearn_synth.corruption.features._maskers import BlockMasker, MCARMasker
from sklearn_synth.corruption.features._mnar import MNARMasker
from sklearn_synth.corruption.features._noise import GaussianNoise, OutlierInjector
from sklearn_synth.corruption.features._rotation import RandomRotation
from sklearn_synth.corruption.features._typos import TypoInjector
from sklearn_synth.corruption.features._units import UnitError
from sklearn_synth.corruption.rows._covariates import CovariateShift
from sklearn_synth.corruption.rows._priors import LabelShift
from sklearn_synth.corruption.target._labels import LabelFlipper
from sklearn_synth.corruption.target._responses import ResponseContaminator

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

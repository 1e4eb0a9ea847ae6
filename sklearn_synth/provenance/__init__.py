"""Recipes for datasets, and the file that keeps a dataset with its recipe."""

from sklearn_synth.provenance._catalog import register
from sklearn_synth.provenance._dataset import Dataset
from sklearn_synth.provenance._loading import load_dataset
from sklearn_synth.provenance._recipe import Recipe

__all__ = ["Dataset", "Recipe", "load_dataset", "register"]

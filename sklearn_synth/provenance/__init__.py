"""Recipes for datasets, and the file that keeps a dataset with its recipe."""

from sklearn_synth.provenance._dataset import Dataset, load_dataset
from sklearn_synth.provenance._recipe import Recipe

__all__ = ["Dataset", "Recipe", "load_dataset"]

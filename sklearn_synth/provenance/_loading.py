"""From a file of any released format to a dataset with its recipe."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from sklearn_synth._frames import holds_classes
from sklearn_synth.corruption import LabelFlipper
from sklearn_synth.provenance._archive import read_archive
from sklearn_synth.provenance._codec import decode
from sklearn_synth.provenance._dataset import Dataset
from sklearn_synth.provenance._recipe import BY_DTYPE, Recipe, has_class_dtype
from sklearn_synth.studies import Split


def load_dataset(path: str | os.PathLike[str]) -> Dataset:
    """Read a file that :meth:`Dataset.save` wrote.

    Loading unpickles nothing and runs no generator. To check that the recipe still
    gives the data, call :meth:`Dataset.verify`. See :ref:`file_format` for the limits.

    Parameters
    ----------
    path : str or path-like
        The file.

    Returns
    -------
    dataset : Dataset
        The data with its dtypes, and its recipe.

    Raises
    ------
    ValueError
        If the file is truncated, altered, of a newer format or past a size limit.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_synth import LabelFlipper, Recipe, load_dataset
    >>> recipe = Recipe("make_spirals", {"n_samples": 90}, [LabelFlipper(0.1)])
    >>> with TemporaryDirectory() as folder:
    ...     recipe.build().save(f"{folder}/spirals.zip")
    ...     dataset = load_dataset(f"{folder}/spirals.zip")
    >>> dataset.verify()
    >>> dataset
    Dataset from sklearn_synth.make_spirals
      X: (90, 2)
      y: (90,)
      LabelFlipper: 9 cells
    """
    with Path(path).open("rb") as file:
        try:
            return _assemble(*read_archive(file))
        except ImportError:  # The file is sound, but holds a polars frame.
            raise
        # zipfile, json, NumPy and pandas each have their own ways to reject bad bytes.
        except Exception as error:
            cause = str(error).rstrip(".")
            if type(error) is not ValueError:
                cause = f"it is damaged ({type(error).__name__}: {cause})"
            raise ValueError(f"Cannot load {path}: {cause}.") from error


def _assemble(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Dataset:
    recipe = Recipe._decode(manifest["recipe"], arrays)
    data = {name: decode(node, arrays) for name, node in manifest["data"].items()}
    data["split"] = None if data["split"] is None else Split(*data["split"])
    data["masks"], data["extras"] = tuple(data["masks"]), tuple(data["extras"])
    dataset = Dataset(**data, recipe=recipe, versions=dict(manifest["versions"]))
    if manifest["format_version"] < 3:
        _upgrade(dataset)
    return dataset


def _upgrade(dataset: Dataset) -> None:
    """Write into a recipe of format 1 or 2 what it meant when it was saved."""
    recipe = dataset.recipe
    if recipe.split is not None and "stratify" not in recipe.split:
        is_random = recipe.split.get("shuffle", True)
        recipe.split["stratify"] = is_random and _was_stratified(dataset)
    for step in recipe.corruptors:
        if isinstance(step, LabelFlipper) and step.transition_matrix is not None:
            step.rate = None


def _was_stratified(dataset: Dataset) -> bool | str:
    """Apply the old rule, unless a sampler may have made floats of the clean y."""
    if has_class_dtype(dataset.y):
        return True
    is_changed = any(mask.shape == np.shape(dataset.y) for mask in dataset.masks)
    clean = dataset.part("test")[1]
    return BY_DTYPE if is_changed and holds_classes(clean, declared=True) else False

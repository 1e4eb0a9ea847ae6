"""Files that release 0.1.0 saved. They must never be written again."""

from pathlib import Path

import pytest

from sklearn_synth import load_dataset

FILES = sorted((Path(__file__).parent / "data").glob("format_1*.zip"))
RELEASED_CORRUPTORS = """
BlockMasker CategorySwapper DistractorFeatures GaussianNoise LabelFlipper MARMasker
MCARMasker MNARMasker OutlierInjector ResponseContaminator
"""


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_released_file_loads_and_verifies(path):
    dataset = load_dataset(path)
    dataset.verify(tol=1e-5 if "images" in path.stem else 1e-9)
    assert dataset.versions["sklearn_synth"] == "0.1.0"
    assert all(mask.any() for mask in dataset.masks)


def test_the_files_hold_every_released_corruptor():
    recipes = [load_dataset(path).recipe for path in FILES]
    names = {type(c).__name__ for recipe in recipes for c in recipe.corruptors}
    assert names == set(RELEASED_CORRUPTORS.split())

"""What y and a column are taken for, wherever the package needs to know."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from sklearn_synth import Recipe, datasets
from sklearn_synth._frames import holds_classes

RNG = np.random.default_rng(0)
CODES = np.arange(600) % 30


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pl.Series])
@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (["a", "b", "a"], True),
        ([True, False], True),
        ([0, 1, 2], True),
        ([-1.0, 1.0], True),
        (CODES.tolist(), True),
        ([0.5, 1.5], False),
        (RNG.integers(50_000, 900_000, 600).tolist(), False),
    ],
)
def test_classes_are_told_from_responses(y, expected, wrap):
    assert holds_classes(wrap(y)) is expected


def test_what_is_declared_settles_whole_numbers():
    assert holds_classes(np.arange(100) * 7, declared=True)
    assert not holds_classes([0, 1], declared=False)
    assert not holds_classes([0.5, 1.5], declared=True)
    assert not holds_classes(CODES, if_unsure=False)


@pytest.mark.parametrize(
    "name", [name for name in datasets.__all__ if name.startswith("make_")]
)
def test_a_recipe_shuffles_unless_the_truth_is_of_a_series(name):
    recipe = Recipe(name, split=(0.6, 0.2, 0.2))
    is_series = getattr(recipe.build().truth, "is_series_", False)
    assert recipe.split.get("shuffle", True) is not is_series

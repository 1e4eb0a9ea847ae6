"""Files that releases 0.1.0 and 0.2.0 saved. They must never be written again.

To add a file, give its recipe here and run this module as a script, with the release
that should write it first on the path.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sklearn_synth as synth
from sklearn_synth import Recipe, load_dataset

FOLDER = Path(__file__).parent / "data"
RELEASES = {1: "0.1.0", 2: "0.2.0"}
FILES = sorted(FOLDER.glob("format_*.zip"))
SORTED_PRICES = FOLDER / "format_2_sorted_prices.zip"
SIZES = (0.6, 0.2, 0.2)
CORRUPTORS_OF_FORMAT_1 = """
BlockMasker CategorySwapper DistractorFeatures GaussianNoise LabelFlipper MARMasker
MCARMasker MNARMasker OutlierInjector ResponseContaminator
"""


def make_visits(n_samples=40, dtype="int64", random_state=None):
    """Dated rows, with a count as the target."""
    rng = np.random.default_rng(random_state)
    days = pd.date_range("2024-01-01", periods=n_samples, unit="s", tz="Europe/Oslo")
    X = pd.DataFrame({"day": days, "age": rng.integers(18, 90, n_samples)})
    return X, rng.poisson(1.5, n_samples).astype(dtype)


def make_sales(n_samples=40, random_state=None):
    """Rows that are sorted by a price."""
    rng = np.random.default_rng(random_state)
    prices = np.sort(rng.choice(np.arange(50_000, 900_000), n_samples, replace=False))
    X = pd.DataFrame({"price": prices, "area": rng.random(n_samples)})
    return X.assign(rooms=rng.random(n_samples)), rng.random(n_samples)


def floor(values, rng):
    return np.floor(values)


def register_all():
    for obj in make_visits, make_sales, floor:
        synth.register(obj, obj.__name__)


def recipes_of_both_formats():
    rows, matrix = {"n_samples": 40}, [[0.7, 0.3], [0.2, 0.8]]
    contaminator = synth.ResponseContaminator(0.2, shift=0.5)
    return {
        "matrix": ("make_xor", rows, [synth.LabelFlipper(transition_matrix=matrix)]),
        "shifted_labels": ("make_xor", rows, [contaminator]),
        "shifted_signs": ("make_hastie_10_2", rows, [contaminator]),
        "many_classes": ("make_blobs", {"n_samples": 150, "centers": 25}, []),
    }


def recipes_of_format_2():
    rows, visits = {"n_samples": 40}, "make_visits"
    both = {"noise": 1.0, "bayes_error": 0.2, "features": 2}
    concepts = [
        synth.make_xor(return_truth=True)[-1],
        synth.make_tabular(**both, return_truth=True)[-1],
    ]
    columns = {"pay": stats.gamma(2), "plan": {"free": 0.7, "paid": 0.3}}
    real = synth.make_mixed_table(30, random_state=0)[0]
    return {
        "arcs": (
            "make_moons",
            rows,
            [synth.RandomRotation(0.5), synth.LabelShift([0.7, 0.3])],
        ),
        "blobs": ("make_blobs", rows, [synth.LabelFlipper(0.2, mechanism="instance")]),
        "boundary": ("make_spirals", rows, [synth.LabelFlipper(mechanism="boundary")]),
        "circles": ("make_circles", rows, [synth.MARMasker(0.3)]),
        "classification": ("make_classification", rows, [synth.CovariateShift()]),
        "curve": ("make_curve", rows, [synth.FunctionCorruptor(floor, 0.5)]),
        "drift": ("make_drift", rows | {"concepts": concepts}, [synth.LabelFlipper()]),
        "friedman1": ("make_friedman1", rows, [synth.DistractorFeatures(2)]),
        "friedman2": ("make_friedman2", rows, [synth.OutlierInjector(0.2)]),
        "friedman3": ("make_friedman3", rows, [synth.MNARMasker(0.2)]),
        "images": ("make_shapes", {"n_samples": 8, "size": 16}, [synth.MCARMasker()]),
        "margin": ("make_margin", rows, [synth.GaussianNoise(apply_to="test")]),
        "mixture": (
            "make_gaussian_mixture",
            rows,
            [synth.MCARMasker(0.2, random_state=0)] * 2,
        ),
        "regression": (
            "make_regression",
            rows | {"n_features": 3, "coef": True},
            [synth.ResponseContaminator(mechanism="leverage")],
        ),
        "series": ("make_time_series", rows, [synth.BlockMasker(0.4, block_length=3)]),
        "table": (
            "make_mixed_table",
            rows,
            [synth.TypoInjector(0.3), synth.CategorySwapper(0.2, unseen=True)],
        ),
        "tabular": ("make_tabular", rows | {"features": columns}, [synth.UnitError()]),
        "tabular_noise": ("make_tabular", rows | both, []),
        "twin": ("make_tabular", rows | {"features": real}, []),
        "counts": (visits, {}, [synth.UnitError(0.3, offset="1D")]),
        "shifted_counts": (visits, {}, [synth.ResponseContaminator(0.2, shift=9)]),
        "float_counts": (visits, {"dtype": "float64"}, []),
        "shifted_float_counts": (
            visits,
            {"dtype": "float64"},
            [synth.ResponseContaminator(0.2, shift=9), synth.CovariateShift()],
        ),
        "sorted_prices": ("make_sales", {}, [synth.MARMasker(0.3)]),
    }


def format_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("manifest.json"))["format_version"]


@pytest.fixture(autouse=True)
def _registered():
    register_all()


def test_a_file_whose_driver_has_changed_loads_and_says_why_it_fails_to_verify():
    dataset = load_dataset(SORTED_PRICES)
    assert (dataset.X.isna() == dataset.masks[0]).all(axis=None)
    with pytest.raises(ValueError, match=r"default driver has changed .* 0\.2\.0"):
        dataset.verify()
    (masker,) = dataset.recipe.corruptors
    masker.set_params(depends_on="area")  # the changelog's step
    dataset.verify()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("1_many_classes", True),
        ("1_series", False),
        ("2_counts", True),
        ("2_float_counts", False),
        ("2_regression", False),
        ("2_shifted_counts", "by dtype"),
    ],
)
def test_loading_fills_in_how_an_old_file_was_stratified(name, expected):
    recipe = load_dataset(FOLDER / f"format_{name}.zip").recipe
    assert recipe.split["stratify"] == expected


@pytest.mark.parametrize(
    "old", [path for path in FILES if path != SORTED_PRICES], ids=lambda path: path.stem
)
def test_a_released_file_loads_and_verifies_also_when_saved_again(old, path):
    dataset = load_dataset(old)
    dataset.save(path)
    for loaded in dataset, load_dataset(path):
        loaded.verify(tol=1e-5 if "images" in old.stem else 1e-9)
    assert old.stem.startswith(f"format_{format_of(old)}")
    assert dataset.versions["sklearn_synth"] == RELEASES[format_of(old)]
    assert all(mask.any() for mask in dataset.masks) or dataset.rows is not None


def test_the_files_hold_every_released_corruptor_and_generator():
    recipes = {
        version: [load_dataset(p).recipe for p in FILES if format_of(p) == version]
        for version in RELEASES
    }
    first, second = (
        {type(c).__name__ for recipe in own for c in recipe.corruptors}
        for own in recipes.values()
    )
    assert first == set(CORRUPTORS_OF_FORMAT_1.split())
    assert len(second) == 16
    generators = {recipe.generator for recipe in recipes[2]}
    assert sum(name.startswith("sklearn_synth.") for name in generators) == 18


if __name__ == "__main__":
    version = {release: n for n, release in RELEASES.items()}[synth.__version__]
    recipes = recipes_of_both_formats()
    if version == 2:
        register_all()
        recipes |= recipes_of_format_2()
    for name, arguments in recipes.items():
        if not (path := FOLDER / f"format_{version}_{name}.zip").exists():
            np.random.seed(0)
            Recipe(*arguments, SIZES).build().save(path)

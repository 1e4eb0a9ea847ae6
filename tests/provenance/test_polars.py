"""polars frames among a recipe's parameters, and as its data."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal, assert_series_equal

from sklearn_synth import (
    LabelFlipper,
    MCARMasker,
    Recipe,
    TypoInjector,
    load_dataset,
    register,
)
from sklearn_synth.provenance import _catalog

SIZES = (0.6, 0.2, 0.2)
RNG = np.random.default_rng(0)
START = dt.datetime(2024, 3, 30, 12)
TIMES = pl.Series(
    [START + dt.timedelta(hours=int(h)) for h in RNG.integers(99, size=60)]
)
WORDS = pl.Series(RNG.choice(["ash", "birch", "élm"], 60))
FRAME = pl.DataFrame(
    {
        "real": RNG.normal(size=60).astype(np.float32),
        "not a number": np.where(RNG.random(60) < 0.2, np.nan, 1.0),
        "long": RNG.integers(2**62, size=60, dtype=np.uint64),
        "flag": RNG.random(60) < 0.5,
        "text": WORDS,
        "category": WORDS.cast(pl.Categorical),
        "grade": WORDS.cast(pl.Enum(["élm", "unused", "birch", "ash"])),
        "day": TIMES.dt.date(),
        "moment": TIMES.dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/Oslo"),
        "wait": (TIMES - START).dt.cast_time_unit("ms"),
        "nothing": pl.Series([None] * 60, dtype=pl.String),
    }
)


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    monkeypatch.setattr(_catalog, "_registered", [])


def make_frame(random_state=None):
    return FRAME, pl.Series("label", ["no", "yes"] * 30)


def reloaded(dataset, path):
    dataset.save(path)
    loaded = load_dataset(path)
    loaded.verify()
    assert loaded.recipe == dataset.recipe
    assert_frame_equal(loaded.X, dataset.X, check_exact=True)
    assert_series_equal(loaded.y, dataset.y, check_exact=True)
    return loaded


def test_a_twin_of_a_polars_frame_is_saved(path):
    real = FRAME.select("real", "flag", "text", "grade")
    dataset = Recipe("make_tabular", {"features": real}, split=SIZES).build()
    assert_frame_equal(reloaded(dataset, path).recipe.params["features"], real)


@pytest.mark.parametrize("split", [None, SIZES])
@pytest.mark.parametrize("apply_to", ["both", "train"])
def test_damaged_polars_data_is_saved_whole(split, apply_to, path):
    corruptors = [
        TypoInjector(0.3, columns=["text", "category", "grade"], apply_to=apply_to),
        MCARMasker(0.2, apply_to=apply_to),
        LabelFlipper(0.25),
    ]
    generator = register(make_frame, "frame")
    loaded = reloaded(Recipe(generator, {}, corruptors, split).build(), path)
    assert isinstance(loaded.X.schema["grade"], pl.Enum)
    assert loaded.X.drop("grade").schema == FRAME.drop("grade").schema
    assert loaded.X["long"].null_count() == loaded.masks[1][:, 2].sum() > 0


def test_for_other_dtypes_the_advice_to_register_works(path):
    nested = pl.DataFrame({"tags": [[1], [2, 3]]})

    def make(table, random_state=None):
        return FRAME.head(len(table)), FRAME["flag"].head(len(table))

    register(make, "make")
    with pytest.raises(ValueError, match=r"sklearn_synth\.register"):
        Recipe(make, {"table": nested})
    reloaded(Recipe(make, {"table": register(nested, "nested")}).build(), path)

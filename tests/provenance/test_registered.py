"""A user's own generators, corruptors and functions in recipes and files."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.preprocessing import Binarizer, FunctionTransformer

from sklearn_synth import MCARMasker, Recipe, load_dataset, make_xor, register
from sklearn_synth.provenance import _catalog

SIZES = (0.6, 0.2, 0.2)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    """The registrations of one test. Clearing them is like starting another program."""
    monkeypatch.setattr(_catalog, "_registered", [])
    return _catalog._registered


def make_days(n_samples=50, random_state=None, return_truth=False):
    x = np.random.default_rng(random_state).random(n_samples)
    X = pd.DataFrame({"x": x}, index=pd.date_range("2020", periods=n_samples))
    return (X, (x > 0.5).tolist(), "truth")[: 2 + return_truth]


class EverySecondRow(BaseEstimator):
    def fit_resample(self, X, y):
        self.sample_indices_ = np.arange(0, len(y), 2)
        return X[::2], y[::2]


def double(X):
    return 2 * X


NEEDED = {"days": make_days, "transformer": FunctionTransformer, "double": double}


@pytest.mark.parametrize("missing", NEEDED)
def test_a_file_loads_without_what_it_names_and_verifies_with_it(
    missing, path, registered
):
    for name, obj in NEEDED.items():
        register(obj, name)
    recipe = Recipe(make_days, {}, [FunctionTransformer(double), MCARMasker()], SIZES)
    dataset = recipe.build()
    dataset.save(path)
    first = path.read_bytes()

    registered[:] = [pair for pair in registered if pair[1] is not NEEDED[missing]]
    loaded = load_dataset(path)
    assert loaded.X.equals(dataset.X)
    assert "MCARMasker" in repr(loaded)
    loaded.save(path)
    assert path.read_bytes() == first
    with pytest.raises(ValueError, match=rf"register\(obj, '{missing}'\)"):
        loaded.verify()

    register(NEEDED[missing], missing)
    loaded.verify()


def test_a_generator_keeps_its_index_target_and_truth():
    register(make_days, "days")
    dataset = Recipe("days", {"random_state": 0}, [MCARMasker()], SIZES).build()
    X, y = make_days(random_state=0)
    assert dataset.X.equals(X.mask(dataset.masks[0]))
    assert (dataset.y.tolist(), dataset.truth) == (y, "truth")


def test_another_function_under_the_name_fails_to_verify(path):
    Recipe("make_curve", {"shape": register(np.square, "curve")}).build().save(path)
    register(np.sin, "curve")
    with pytest.raises(ValueError, match="y differs"):
        load_dataset(path).verify()


def test_the_mask_of_a_foreign_transformer_is_what_changed():
    register(Binarizer, "binarizer")
    dataset = Recipe(make_xor, {}, [MCARMasker(0), Binarizer()], SIZES).build()
    assert set(dataset.X.ravel()) == {0, 1}
    assert [mask.mean() for mask in dataset.masks] == [0, 1]


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_sampler_drops_training_rows_only(as_frame, path):
    register(EverySecondRow, "halve")
    params = {"random_state": 0, "as_frame": as_frame}
    split = {"sizes": SIZES, "random_state": 0}
    masker = MCARMasker(random_state=0)
    full = Recipe(make_xor, params, [masker], split).build()
    steps = [masker, EverySecondRow(), EverySecondRow()]
    Recipe(make_xor, params, steps, split).build().save(path)
    dataset = load_dataset(path)
    dataset.verify()
    expected = [np.sort(full.split.train)[::4], *map(np.sort, full.split[1:])]
    for rows, kept in zip(dataset.split, expected, strict=True):
        np.testing.assert_array_equal(dataset.rows[rows], kept)
    np.testing.assert_array_equal(dataset.X, np.asarray(full.X)[dataset.rows])
    np.testing.assert_array_equal(dataset.y, np.asarray(full.y)[dataset.rows])
    np.testing.assert_array_equal(dataset.masks[0], np.isnan(dataset.X))


def test_loading_never_calls_a_registered_function(path, registered):
    Recipe(make_xor, {}, [register(Binarizer, "step")()]).build().save(path)
    register(lambda **params: pytest.fail("called"), "step")
    with pytest.raises(ValueError, match="it is no class"):
        load_dataset(path)


@pytest.mark.parametrize("name", ["make_xor", "MCARMasker", "", None])
def test_bad_names_are_refused(name):
    with pytest.raises((TypeError, ValueError), match="name"):
        register(make_days, name)


def test_a_generator_must_return_a_table():
    with pytest.raises(TypeError, match="should return X as a NumPy array"):
        Recipe(register(lambda random_state: [[1]], "lists")).build()


@pytest.mark.parametrize("dtype", [int, "category"])
def test_many_integer_classes_are_stratified(dtype):
    def make_products(random_state=None):
        labels = pd.Series(np.repeat(np.arange(100, 130), 10), dtype=dtype)
        return np.arange(300.0)[:, None], labels

    dataset = Recipe(register(make_products, "products"), split=SIZES).build()
    assert set(dataset.part("test")[1].value_counts()) == {2}

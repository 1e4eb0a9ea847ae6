import json
import pickle
import zipfile
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
import sklearn
import sklearn.datasets
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_selector
from sklearn.preprocessing import StandardScaler

import sklearn_synth
from sklearn_synth import (
    BlockMasker,
    CategorySwapper,
    DistractorFeatures,
    GaussianNoise,
    LabelFlipper,
    MCARMasker,
    Recipe,
    ResponseContaminator,
    load_dataset,
    make_pipeline,
    make_xor,
    register,
    train_validation_test_split,
)
from sklearn_synth._frames import take_rows
from sklearn_synth.provenance._catalog import CORRUPTORS

SIZES = (0.6, 0.2, 0.2)
GENERATORS = [
    getattr(library, name)
    for library in (sklearn_synth, sklearn.datasets)
    for name in library.__all__
    if name.startswith("make_") and name != "make_pipeline"
]
REQUIRED = {
    "make_biclusters": {"shape": (20, 8), "n_clusters": 2},
    "make_checkerboard": {"shape": (20, 8), "n_clusters": (2, 3)},
    "make_sparse_coded_signal": {
        "n_samples": 20,
        "n_components": 20,
        "n_features": 5,
        "n_nonzero_coefs": 2,
    },
    "make_spd_matrix": {"n_dim": 10},
    "make_sparse_spd_matrix": {"n_dim": 10, "sparse_format": "coo"},
    "make_multilabel_classification": {"sparse": True, "return_indicator": "sparse"},
    "make_regression": {"coef": True, "n_targets": 2},
}
ARGUMENTS = {
    "FunctionCorruptor": {
        "func": register(lambda values, rng: rng.permutation(values), "permute")
    },
    "LabelShift": {"priors": [0.8, 0.2]},
    "UnitError": {"factor": 1000},
}


def assert_same(a, b):
    assert (type(a), a.shape) == (type(b), b.shape)
    if isinstance(a, pd.DataFrame | pd.Series):
        pd.testing.assert_frame_equal(
            pd.DataFrame(a), pd.DataFrame(b), check_exact=True
        )
    elif sparse.issparse(a):
        assert_same(a.toarray(), b.toarray())
    else:
        np.testing.assert_array_equal(a, b, strict=True)


@pytest.mark.parametrize("generator", GENERATORS, ids=lambda f: f.__name__)
def test_every_generator_is_built_saved_and_verified(generator, path):
    params = REQUIRED.get(generator.__name__, {})
    Recipe(generator, params, split=SIZES).build().save(path)
    dataset = load_dataset(path)
    dataset.verify()
    expected = generator(**params, random_state=dataset.recipe.params["random_state"])
    expected = [expected] if hasattr(expected, "shape") else expected
    kept = [v for v in (dataset.X, dataset.y, *dataset.extras) if v is not None]
    for pair in zip(kept, expected, strict=True):
        assert_same(*pair)
    assert dataset.part("test")[0].shape[0] == dataset.X.shape[0] // 5


def test_a_second_output_is_not_always_a_target():
    params = REQUIRED["make_sparse_coded_signal"]
    assert Recipe("make_sparse_coded_signal", params).build().y is None


def test_ragged_labels_are_kept_as_an_extra(path):
    Recipe("make_multilabel_classification", {"return_indicator": False}).build().save(
        path
    )
    dataset = load_dataset(path)
    dataset.verify()
    assert (dataset.y, len(dataset.extras[0])) == (None, 100)


@pytest.mark.parametrize("generator", ["make_xor", "make_hastie_10_2"])
def test_classes_are_stratified_by_default(generator):
    dataset = Recipe(generator, {"n_samples": 10_000}, split=SIZES).build()
    counts = [np.sum(dataset.y[rows] == 1) for rows in dataset.split]
    np.testing.assert_allclose(counts, np.multiply(SIZES, sum(counts)), atol=1)


def test_a_bare_name_prefers_this_library():
    assert Recipe("make_moons") == Recipe(sklearn_synth.make_moons)
    assert Recipe("make_moons") != Recipe(sklearn.datasets.make_moons)
    assert Recipe("make_s_curve").generator == "sklearn.datasets.make_s_curve"


@pytest.mark.parametrize("split", [None, SIZES])
@pytest.mark.parametrize("generator", ["make_mixed_table", "make_classification"])
@pytest.mark.parametrize("cls", CORRUPTORS.values())
def test_every_corruptor_reports_what_it_changed(cls, generator, split, path):
    params = {"n_samples": 200}
    if generator == "make_mixed_table":
        params["numeric"] = {"a": 1.0, "b": -1.0}
    elif cls.__name__ == "TypoInjector":
        pytest.skip("there is no text")
    corruptor = cls(**ARGUMENTS.get(cls.__name__, {}))
    Recipe(generator, params, [corruptor], split).build().save(path)
    dataset = load_dataset(path)
    dataset.verify()
    clean = replace(dataset.recipe, corruptors=()).build()
    if dataset.rows is not None:
        assert len(dataset.rows) < 200
        assert not dataset.masks[0].any()
        for name in ("X", "y"):
            expected = take_rows(getattr(clean, name), dataset.rows)
            assert_same(getattr(dataset, name), expected)
        return
    assert dataset.masks[0].any()
    changed, kept = ("y", "X") if hasattr(cls, "fit_resample") else ("X", "y")
    assert_same(getattr(dataset, kept), getattr(clean, kept))
    after, before = (pd.DataFrame(getattr(d, changed)) for d in (dataset, clean))
    expected = after.astype(object) != before.reindex_like(after).astype(object)
    np.testing.assert_array_equal(dataset.masks[0].reshape(after.shape), expected)


def test_unseeded_parts_get_seeds_and_the_recipe_keeps_none():
    recipe = Recipe(make_xor, None, [MCARMasker(), LabelFlipper()], SIZES)
    first, second = recipe.build(), recipe.build()
    seeds = [
        first.recipe.params["random_state"],
        first.recipe.split["random_state"],
        *(corruptor.random_state for corruptor in first.recipe.corruptors),
    ]
    assert len(set(map(int, seeds))) == 4
    assert first.recipe != second.recipe
    assert recipe == Recipe(make_xor, None, [MCARMasker(), LabelFlipper()], SIZES)
    assert first.recipe.build().recipe == first.recipe


@pytest.mark.parametrize("source", [np.random.RandomState, np.random.default_rng])
def test_sources_of_randomness_become_integers(source):
    def recipe(rng):
        seed = {"random_state": rng}
        return Recipe(make_xor, seed, [LabelFlipper(**seed)], seed)

    state = pickle.dumps(np.random.get_state())
    dataset = recipe(source(0)).build()
    assert dataset.recipe == recipe(source(0))
    assert dataset.recipe.params["random_state"] != dataset.recipe.split["random_state"]
    assert pickle.dumps(np.random.get_state()) == state


def test_later_edits_do_not_reach_a_recipe():
    params, flipper = {"n_samples": [10, 20]}, LabelFlipper(0.1)
    recipe = Recipe(make_xor, params, [flipper])
    params["n_samples"][0], flipper.rate = 0, 1
    assert recipe.build().masks[0].sum() == 3
    assert not hasattr(flipper, "mask_")
    assert pickle.loads(pickle.dumps(recipe)) == recipe


def test_labels_are_flipped_in_the_training_part_only():
    flipper, seed = LabelFlipper(0.2, random_state=0), {"random_state": 0}
    dataset = Recipe(make_xor, {**seed, "as_frame": True}, [flipper], seed).build()
    X, y = make_xor(**seed, as_frame=True)
    parts = train_validation_test_split(y, stratify=y, **seed)
    assert (dataset.part("train")[1] != parts[0]).sum() == 72
    assert_same(dataset.part("validation")[1], parts[1])
    assert_same(dataset.part("test")[1], parts[2])
    assert_same(dataset.X, X)


@pytest.mark.parametrize("apply_to", ["train", "test", "both"])
def test_features_are_corrupted_as_in_a_pipeline(apply_to):
    noise = GaussianNoise(1, relative=True, apply_to=apply_to, random_state=0)
    dataset = Recipe(make_xor, {"random_state": 0}, [noise], SIZES).build()
    X, _ = make_xor(random_state=0)
    train, _, test = (np.sort(rows) for rows in dataset.split)
    noise = clone(noise)
    assert_same(dataset.X[train], noise.fit_transform(X[train]))
    assert_same(dataset.X[test], noise.transform(X[test]))
    np.testing.assert_array_equal(dataset.masks[0], dataset.X != X)


def test_a_level_of_the_held_out_parts_alone_stays_a_category():
    swapper = CategorySwapper(1, unseen=True, apply_to="test", columns="channel")
    dataset = Recipe("make_mixed_table", {}, [swapper], SIZES).build()
    assert dataset.X["channel"].dtype == "category"
    train, test = (set(dataset.part(name)[0]["channel"]) for name in ("train", "test"))
    assert len(train) == 3
    assert train | test == set(dataset.X["channel"].cat.categories)
    assert not train & test


def test_a_series_is_split_in_order():
    corruptors = [BlockMasker(), ResponseContaminator()]
    dataset = Recipe("make_time_series", {}, corruptors, SIZES).build()
    np.testing.assert_array_equal(np.concatenate(dataset.split), np.arange(480))
    assert dataset.masks[1][:288].sum() == dataset.masks[1].sum() == 29


def test_images_are_corrupted_pixel_by_pixel():
    dataset = Recipe("make_shapes", {"n_samples": 20}, [MCARMasker()], SIZES).build()
    assert (dataset.X.shape, dataset.X.dtype) == ((20, 1, 32, 32), np.float32)
    np.testing.assert_array_equal(np.isnan(dataset.X), dataset.masks[0])


def test_each_mask_has_the_shape_of_its_step():
    corruptors = [MCARMasker(), DistractorFeatures(3), MCARMasker(), LabelFlipper()]
    masks = Recipe(make_xor, {}, corruptors, SIZES).build().masks
    assert [mask.shape for mask in masks] == [(600, 2), (600, 5), (600, 5), (600,)]


def test_global_output_setting_does_not_change_the_data():
    dataset = Recipe(make_xor, {}, [MCARMasker()], SIZES).build()
    with sklearn.config_context(transform_output="pandas"):
        assert_same(dataset.recipe.build().X, dataset.X)


class Subclass(LabelFlipper):
    pass


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["make_curve", {"shape": lambda x: x}], "Cannot record params/shape.*lambda"),
        (["make_blobs", {"centers": [[0, {1}]]}], "Cannot record params/centers/0/1"),
        (
            [make_xor, {}, [MCARMasker(columns=make_column_selector("x"))]],
            "Cannot record corruptors/0/columns",
        ),
        ([lambda: None], "generator should be a make_"),
        ([partial(make_xor, 10)], "generator should be a make_"),
        (["make_pipeline"], "generator should be a make_"),
        ([sklearn.datasets.load_iris], "generator should be a make_"),
        ([make_xor, [600]], "params should be a dict"),
        ([make_xor, {"return_truth": True}], "leave return_truth"),
        (["make_classification", {"return_X_y": False}], "return_X_y"),
        ([make_xor, {}, LabelFlipper()], "corruptors should be a list"),
        ([make_xor, {}, [StandardScaler()]], "Cannot record the corruptor Standard"),
        ([make_xor, {}, [Subclass()]], "no subclass"),
        ([make_xor, {}, [MCARMasker(apply_to="test")]], "would change nothing"),
        ([make_xor, {}, [], {"test_size": 0.2}], "split should be"),
        ([make_xor, {}, [], {"stratify": [0, 1]}], "True or False for stratify"),
    ],
)
def test_what_cannot_be_recorded_is_refused_at_once(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Recipe(*arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([make_xor, {"nois": 1}], "nois"),
        ([make_xor, {}, [], (0.5, 0.5)], "sizes must be three"),
        ([make_xor, {}, [], 0.2], "'sizes' parameter"),
        (["make_classification", {"n_samples": 10**12}], "this machine's memory"),
        (["make_spd_matrix", {"n_dim": 10**6}], "this machine's memory"),
        (["make_shapes", {}, [DistractorFeatures()]], "layout='flat'"),
        (["make_low_rank_matrix", {}, [LabelFlipper()]], "needs a y"),
        (["make_low_rank_matrix", {}, [], {"stratify": True}], "returns no y"),
    ],
)
def test_what_cannot_be_built_names_the_cause(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Recipe(*arguments).build()


def test_corruptors_with_one_seed_do_independent_damage():
    flipper, params = LabelFlipper(0.2, random_state=0), {"random_state": 0}
    dataset = Recipe(make_xor, params, [flipper, flipper]).build()
    first, second = dataset.masks
    assert_same(first, Recipe(make_xor, params, [flipper]).build().masks[0])
    assert (first & second).sum() == pytest.approx(0.2**2 * 600, abs=4 * 4)
    assert not hasattr(dataset.recipe.corruptors[0], "mask_")
    dataset.verify()


def test_a_chain_is_kept_as_its_steps():
    masker, flipper = MCARMasker(), LabelFlipper()
    flat = Recipe(make_xor, {}, [masker, flipper])
    assert Recipe(make_xor, {}, make_pipeline(masker, flipper)) == flat
    assert Recipe(make_xor, {}, [[masker], make_pipeline(flipper, None)]) == flat


def test_one_seed_on_different_columns_is_left_alone():
    """Release 0.1.0 accepted such a pair, so its files depend on this."""
    first, second = (MCARMasker(columns=[j], random_state=0) for j in (0, 2))
    steps = [first, DistractorFeatures(1, random_state=0)]
    before = Recipe(make_xor, {"random_state": 0}, steps).build()
    after = Recipe(make_xor, {"random_state": 0}, [*steps, second]).build()
    assert_same(after.X, second.fit_transform(before.X))


def test_the_truth_is_the_generators(path):
    Recipe(make_xor, {"noise": 0.3}, [LabelFlipper()]).build().save(path)
    X, _, expected = make_xor(noise=0.3, return_truth=True)
    assert_same(load_dataset(path).truth.predict_proba(X), expected.predict_proba(X))
    assert Recipe(sklearn.datasets.make_moons, {"noise": 0.3}).build().truth is not None
    assert Recipe("make_s_curve").build().truth is None


@pytest.mark.parametrize(
    "name", [name for name in sklearn.datasets.__all__ if name.startswith("make_")]
)
def test_a_bare_name_gives_scikit_learns_data(name):
    params = {**REQUIRED.get(name, {}), "random_state": 0}
    bare, theirs = (
        Recipe(g, params).build() for g in (name, f"sklearn.datasets.{name}")
    )
    assert_same(bare.X, theirs.X)
    if theirs.y is not None:
        assert_same(bare.y, theirs.y)


def test_an_unknown_parameter_names_the_generator():
    with pytest.raises(TypeError, match=r"make_xor: .* 'n_sample'"):
        Recipe("make_xor", {"n_sample": 3}).build()


@pytest.mark.parametrize(
    ("name", "expected"),
    [("make_xor", True), ("make_curve", False), ("make_drift", False)],
)
def test_a_new_file_records_whether_its_split_is_stratified(name, expected, path):
    Recipe(name, split=(0.6, 0.2, 0.2)).build().save(path)
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("manifest.json"))
    assert manifest["recipe"]["split"]["stratify"] is expected

import os
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from sklearn_synth import LabelFlipper, MCARMasker, Recipe, load_dataset

FORMAT_1 = Path(__file__).parent / "data" / "format_1.zip"
POSIX_ONLY = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def reloaded(dataset, path):
    dataset.save(path)
    return load_dataset(path)


def assert_identical(a, b):
    """Equal in type, order and value, at every depth."""
    assert type(a) is type(b)
    if isinstance(a, dict):
        assert_identical(list(a.items()), list(b.items()))
    elif isinstance(a, list | tuple):
        for pair in zip(a, b, strict=True):
            assert_identical(*pair)
    elif isinstance(a, np.ndarray) and a.dtype == object:
        assert_identical(a.tolist(), b.tolist())
    elif isinstance(a, np.ndarray | np.generic):
        np.testing.assert_array_equal(a, b, strict=True)
    else:
        assert repr(a) == repr(b)


@pytest.mark.parametrize(
    ("generator", "params"),
    [
        (
            "make_time_series",
            {"level_shifts": {300: 1.5, np.int32(7): np.float32(-0.1)}},
        ),
        ("make_spirals", {"n_samples": (5, np.int64(6), 7), "noise": np.float64(0.1)}),
        ("make_gaussian_mixture", {"means": np.float32([[0, 1], [2, 3]]).T}),
        ("make_mixed_table", {"categorical": {"z": {2: (0.3, 1), 1: [0.7, 0.0]}}}),
        ("make_mixed_table", {"numeric": {"type": 1, "b": 2.0, "a": -0.0}}),
    ],
)
def test_parameters_come_back_exactly(generator, params, path):
    params = {**params, "random_state": np.uint32(1)}
    dataset = reloaded(Recipe(generator, params).build(), path)
    assert_identical(dataset.recipe.params, params)
    dataset.verify()


def test_parameters_of_corruptors_come_back_exactly(path):
    matrix = pd.DataFrame([[0.9, 0.1], [0.3, 0.7]], index=[1, 0], columns=[1, 0])
    corruptors = [
        MCARMasker(columns=slice(1, None)),
        LabelFlipper(transition_matrix=matrix),
    ]
    dataset = reloaded(Recipe("make_xor", {}, corruptors).build(), path)
    masker, flipper = dataset.recipe.corruptors
    assert masker.columns == slice(1, None)
    pd.testing.assert_frame_equal(flipper.transition_matrix, matrix)
    dataset.verify()


@pytest.mark.parametrize(
    "value",
    [
        timedelta(days=-1, microseconds=5),
        np.timedelta64(3, "D"),
        np.datetime64("2020-02-29"),
        pd.Timedelta(hours=1),
        pd.Timestamp("1970-01-01"),
        pd.Series(pd.to_datetime(["2020-07-01", None])).dt.tz_localize("Europe/Paris"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_times_come_back_exactly(dataset, value, path):
    original = replace(dataset, recipe=Recipe("make_xor", {"noise": value}))
    assert_identical(reloaded(original, path).recipe.params["noise"], value)


DTYPES = hnp.boolean_dtypes() | hnp.integer_dtypes() | hnp.floating_dtypes()
KEYS = st.none() | st.booleans() | st.integers() | st.text() | st.tuples(st.integers())
VALUES = st.recursive(
    KEYS
    | st.floats()
    | st.slices(5)
    | DTYPES.flatmap(hnp.from_dtype)
    | hnp.arrays(
        DTYPES | hnp.unicode_string_dtypes() | hnp.datetime64_dtypes(),
        hnp.array_shapes(min_dims=0, min_side=0, max_side=3),
    ),
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner)
    ),
    max_leaves=8,
)


@given(value=VALUES)
def test_any_value_comes_back_exactly(dataset, tmp_path_factory, value):
    path = tmp_path_factory.mktemp("values") / "dataset.zip"
    original = replace(dataset, recipe=Recipe("make_xor", {"noise": value}))
    assert_identical(reloaded(original, path).recipe.params["noise"], value)


@pytest.mark.parametrize(
    "labels",
    [
        pd.RangeIndex(20, 8, -1, name="n"),
        pd.Index([*"aabcdefghij", None], name=("t", 1)),
        pd.Index([1, "1", *range(10)]),
        pd.MultiIndex.from_product([["b", "a"], range(6)], names=["x", None]),
    ],
    ids=["range", "text", "mixed", "multi"],
)
def test_frames_keep_their_dtypes_gaps_and_labels(dataset, labels, path):
    text, numbers = ["é\0", None, "", "nan"] * 3, [1, None, 0, 1] * 3
    levels = pd.CategoricalDtype(["unused", "nan", "", "é\0"], ordered=True)
    columns = [
        pd.Series(text),
        *(
            pd.Series(text, dtype=d)
            for d in (object, "string", "string[python]", levels)
        ),
        *(
            pd.Series(numbers, dtype=d)
            for d in ("float32", "UInt8", "Float64", "boolean")
        ),
        pd.Series([1, "1", pd.NA, np.nan] * 3),
        pd.Series(["2020-01-01", None] * 6, dtype="datetime64[s]"),
        pd.Series([2**63 - 1] * 12),
    ]
    X = pd.concat(columns, axis=1).set_axis(labels).set_axis(labels, axis=1)
    y = columns[4].set_axis(labels).rename(7)
    loaded = reloaded(replace(dataset, X=X, y=y, split=None, masks=()), path)
    pd.testing.assert_frame_equal(loaded.X, X, check_exact=True)
    pd.testing.assert_series_equal(loaded.y, y)


def test_file_of_format_1_still_loads_and_verifies(dataset):
    loaded = load_dataset(FORMAT_1)
    loaded.verify(tol=1e-12)
    assert loaded.recipe == dataset.recipe
    assert loaded.versions["sklearn_synth"] == "0.1.0"
    assert loaded.X.dtypes.astype(str).to_dict() == {
        "région": "category",
        "age": "float64",
    }
    np.testing.assert_array_equal(loaded.X.isna(), loaded.masks[1])
    assert loaded.masks[2][loaded.split.train].sum() == 6


def test_saving_is_repeatable_and_numpy_can_read_the_file(path):
    dataset = Recipe("make_xor", split=(0.6, 0.2, 0.2)).build()
    loaded = reloaded(dataset, path)
    first = path.read_bytes()
    loaded.save(str(path))
    assert path.read_bytes() == first
    assert loaded.X.flags.writeable
    with np.load(path) as arrays:
        np.testing.assert_array_equal(arrays["X"], dataset.X)
        np.testing.assert_array_equal(arrays["split/2"], dataset.split.test)


def test_a_full_disk_leaves_the_old_file_whole(dataset, path):
    resource = pytest.importorskip("resource")
    dataset.save(path)
    before = path.read_bytes()
    larger = Recipe("make_xor", {"n_samples": 100_000}).build()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            larger.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before
    assert os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (pl.Series([[1]] * 40), "Cannot record y"),
        (pd.Series([object()] * 40), "Cannot record y/data/items/0"),
        (pd.Series(pd.period_range("2020", periods=40)), "Cannot record y/data"),
        (pd.Series(["x" * 2**21] * 40, dtype=object), "the limit is 64 MiB"),
        (np.broadcast_to(0.0, (40, 2**40)), "this machine's memory"),
    ],
    ids=["lists", "objects", "periods", "much text", "many numbers"],
)
def test_what_cannot_be_saved_writes_nothing(dataset, y, message, path):
    with pytest.raises(ValueError, match=message):
        replace(dataset, y=y).save(path)
    assert os.listdir(path.parent) == []


@POSIX_ONLY
def test_saving_keeps_a_link_and_the_permissions(dataset, path):
    path.touch(mode=0o600)
    link = path.with_name("link")
    link.symlink_to(path)
    dataset.save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert load_dataset(path).recipe == dataset.recipe


def test_missing_paths_are_named(dataset, path):
    with pytest.raises(FileNotFoundError, match=r"dataset\.zip"):
        load_dataset(path)
    with pytest.raises(FileNotFoundError, match=r"nowhere.+dataset\.zip'$"):
        dataset.save(path.parent / "nowhere" / "dataset.zip")


def test_a_read_only_file_is_not_replaced(dataset, path):
    path.write_bytes(b"kept")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match=r"read-only.*dataset\.zip"):
        dataset.save(path)
    assert path.read_bytes() == b"kept"
    assert os.listdir(path.parent) == [path.name]


@POSIX_ONLY
@pytest.mark.parametrize("make", ["mkdir", "mkfifo"])
def test_only_a_file_is_replaced(dataset, path, make):
    getattr(os, make)(path)
    with pytest.raises(OSError, match=r"Not a file.*dataset\.zip"):
        dataset.save(path)
    assert not path.is_file()


def test_a_file_is_no_folder(dataset, path):
    path.touch()
    with pytest.raises(OSError, match=r"inner\.zip'$"):
        dataset.save(path / "inner.zip")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: {"y": 1 - d.y}, r"y differs in 40 of 40 cells; the first, at \[0\]"),
        (
            lambda d: {"y": d.y.astype("int8")},
            "y has the dtype int8, and rebuilt int64",
        ),
        (lambda d: {"y": d.y.to_numpy()}, "y has the type ndarray"),
        (lambda d: {"y": None}, "y has the type NoneType"),
        (lambda d: {"y": d.y.rename("z")}, "y has the name z"),
        (lambda d: {"y": d.y.set_axis(d.y.index + 1)}, "y has another index"),
        (lambda d: {"X": d.X.fillna({"age": 0})}, r"X\['age'\] differs"),
        (lambda d: {"X": d.X.fillna({"région": "north"})}, r"X\['région'\] differs"),
        (lambda d: {"X": d.X.iloc[:, ::-1]}, "X has the columns"),
        (lambda d: {"masks": d.masks[:2]}, "masks has the length 2"),
        (lambda d: {"masks": (~d.masks[0], *d.masks[1:])}, r"masks\[0\] differs"),
        (lambda d: {"split": d.split._replace(test=d.split.test[::-1])}, r"split\[2\]"),
    ],
)
def test_verify_says_what_differs(dataset, edit, message):
    with pytest.raises(ValueError, match=message):
        replace(dataset, **edit(dataset)).verify()


def test_verify_is_exact_unless_told_and_names_changed_versions():
    dataset = Recipe("make_xor").build()
    versions = {**dataset.versions, "numpy": "1.0"}
    nudged = replace(dataset, X=np.nextafter(dataset.X, 9), versions=versions)
    nudged.verify(tol=1e-9)
    with pytest.raises(ValueError, match=r"1,200 cells.*\n- numpy was 1.0 then[^\n]*$"):
        nudged.verify()
    with pytest.raises(ValueError, match="'tol' parameter"):
        nudged.verify(tol=np.inf)


def test_verify_compares_sparse_data_and_keeps_its_message_short():
    dataset = Recipe("make_multilabel_classification", {"sparse": True}).build()
    with pytest.raises(ValueError, match=r"X\[2\] differs"):
        replace(dataset, X=2 * dataset.X).verify()
    wide = Recipe("make_friedman1", {"n_features": 50, "as_frame": True}).build()
    with pytest.raises(ValueError, match="and 40 more differences"):
        replace(wide, X=wide.X + 1).verify()


def test_parts_need_a_split_and_a_known_name(dataset):
    with pytest.raises(ValueError, match="got 'count'"):
        dataset.part("count")
    with pytest.raises(ValueError, match="no split"):
        replace(dataset, split=None).part("train")


def test_parts_that_do_not_fit_together_are_refused(dataset):
    with pytest.raises(ValueError, match="should have the 40 rows of X"):
        replace(dataset, y=dataset.y[1:])
    with pytest.raises(ValueError, match="each of the 40 rows once"):
        replace(dataset, split=dataset.split._replace(test=dataset.split.validation))

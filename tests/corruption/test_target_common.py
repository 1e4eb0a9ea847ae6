"""What every corruptor of the target promises."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, train_test_split
from sklearn.pipeline import make_pipeline as make_stock_pipeline
from sklearn.utils.estimator_checks import check_estimator

import sklearn_synth.corruption
from sklearn_synth import LabelFlipper, ResponseContaminator
from sklearn_synth.corruption._samplers import TargetCorruptor, lowest

CLASSES = [
    cls
    for cls in vars(sklearn_synth.corruption).values()
    if isinstance(cls, type) and issubclass(cls, TargetCorruptor)
]
VARIANTS = [
    *(cls(random_state=0) for cls in CLASSES),
    LabelFlipper(mechanism="boundary", random_state=0),
    LabelFlipper(mechanism="instance", random_state=0),
    ResponseContaminator(symmetric=True, random_state=0),
    ResponseContaminator(mechanism="leverage", symmetric=True, random_state=0),
]
INDEX = pd.MultiIndex.from_arrays([np.arange(100)[::-1] // 2, ["a"] * 100])
CONTAINERS = {
    "array": lambda y: y,
    "float32": lambda y: y.astype(np.float32),
    "column": lambda y: y[:, None],
    "list": lambda y: y.tolist(),
    "pandas": lambda y: pd.Series(y, INDEX, name=("t", 1)),
    "nullable": lambda y: pd.Series(y, INDEX, dtype="Float32"),
    "arrow": lambda y: pd.Series(y, INDEX, dtype="float64[pyarrow]"),
    "pandas frame": lambda y: pd.DataFrame({7: y}, INDEX).rename_axis(columns="c"),
    "polars": lambda y: pl.Series("t", y, dtype=pl.Float32),
    "polars frame": lambda y: pl.DataFrame({"t": y}),
}


@pytest.fixture(params=VARIANTS, ids=repr)
def corruptor(request):
    return clone(request.param)


def make_data(n=100):
    """Whole numbers as floats serve as labels and as responses."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 3))
    return X, np.digitize(X[:, 0], [-0.5, 0.5]).astype(np.float64)


def assert_identical(a, b):
    assert type(a) is type(b)
    if isinstance(a, pd.Series | pd.DataFrame):
        pd.testing.assert_frame_equal(pd.DataFrame(a), pd.DataFrame(b))
    elif isinstance(a, pl.Series | pl.DataFrame):
        pl.testing.assert_frame_equal(pl.DataFrame(a), pl.DataFrame(b))
    else:
        np.testing.assert_array_equal(a, b, strict=True)


@pytest.mark.parametrize("cls", CLASSES)
def test_check_estimator(cls):
    check_estimator(cls())


@pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)
def test_container_is_kept_and_input_untouched(corruptor, wrap):
    X, values = make_data()
    X.flags.writeable = values.flags.writeable = False
    expected = corruptor.fit_resample(X, values)[1]
    y = wrap(values)
    before = copy.deepcopy(y)
    X_out, y_out = corruptor.fit_resample(X, y)
    assert X_out is X
    assert_identical(y, before)
    assert_identical(y_out, wrap(expected))
    assert corruptor.mask_.shape == np.shape(y)


@pytest.mark.parametrize(
    ("rate", "count"), [(0, 0), (0.004, 0), (0.29, 29), (np.float32(0.5), 50), (1, 100)]
)
def test_count_is_exact_and_mask_tells_the_truth(corruptor, rate, count):
    X, y = make_data()
    _, corrupted = corruptor.set_params(rate=rate).fit_resample(X, y)
    np.testing.assert_array_equal(corruptor.mask_, corrupted != y)
    assert corruptor.mask_.sum() == count
    assert not np.shares_memory(corrupted, y)


@pytest.mark.parametrize("template", VARIANTS, ids=repr)
@given(
    n=st.integers(8, 60),
    rates=st.tuples(st.floats(0, 1), st.floats(0, 1)).map(sorted),
    seed=st.integers(0, 2**32 - 1),
)
def test_rates_are_nested(template, n, rates, seed):
    X, y = make_data(n)
    low, high = (
        clone(template).set_params(rate=rate, random_state=seed).fit_resample(X, y)[1]
        for rate in rates
    )
    np.testing.assert_array_equal(high[low != y], low[low != y])
    assert [np.sum(low != y), np.sum(high != y)] == [round(r * n) for r in rates]


def test_tied_keys_give_an_exact_count():
    assert sorted(lowest(np.array([1, 1, 0, 1, 2]), 3)) == [0, 1, 2]


@pytest.mark.parametrize("source", [int, np.random.RandomState, np.random.default_rng])
def test_a_seed_repeats_and_leaves_global_state(corruptor, source):
    X, y = make_data()
    state = pickle.dumps(np.random.get_state())
    first, again, other = (
        corruptor.set_params(random_state=source(seed)).fit_resample(X, y)[1]
        for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert (first != other).any()
    assert pickle.dumps(np.random.get_state()) == state


def test_no_seed_follows_global_state(corruptor):
    X, y = make_data()
    corruptor.set_params(random_state=None)
    np.random.seed(3)
    first, second = (corruptor.fit_resample(X, y)[1] for _ in range(2))
    np.random.seed(3)
    np.testing.assert_array_equal(corruptor.fit_resample(X, y)[1], first)
    assert (first != second).any()


@pytest.mark.parametrize("cls", CLASSES)
def test_stream_is_independent_of_all_else_with_the_same_seed(cls):
    n = 4000
    X, y = make_data(n)
    mask = cls(0.2, random_state=0).fit(X, y).mask_
    parts = [
        train_test_split(np.arange(n), test_size=0.2, random_state=0)[1],
        *(test for _, test in KFold(shuffle=True, random_state=0).split(X)),
        np.argsort(np.random.default_rng(0).random(n))[:800],
        *(c(0.2, random_state=0).fit(X, y).mask_ for c in CLASSES if c is not cls),
    ]
    for part in parts:
        assert mask[part].mean() == pytest.approx(0.2, abs=4 * np.sqrt(0.16 / 800))


@pytest.mark.parametrize("cls", CLASSES)
@pytest.mark.parametrize(
    "X",
    [["text"] * 100, np.zeros((100, 1, 4, 4)), sparse.eye_array(100, 10**9), None],
    ids=["documents", "images", "sparse", "none"],
)
def test_default_mechanism_does_not_read_X(cls, X):
    X_out, y = cls(random_state=0).fit_resample(X, make_data()[1])
    assert X_out is X
    np.testing.assert_array_equal(y, cls(random_state=0).fit_resample(*make_data())[1])


@pytest.mark.parametrize("rate", [-0.1, 1.1, np.nan, "0.1"])
def test_bad_rate_is_refused(corruptor, rate):
    with pytest.raises(ValueError, match="'rate' parameter"):
        corruptor.set_params(rate=rate).fit_resample(*make_data())


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "requires y"),
        ([], "not be empty"),
        (pd.DataFrame(index=range(100)), "not be empty"),
        (np.zeros((100, 2, 2)), r"got shape \(100, 2, 2\)"),
        (np.arange(99), "inconsistent numbers of samples"),
        (sparse.eye_array(100), r"y.toarray\(\)"),
        (np.full(100, np.nan), "missing"),
    ],
)
def test_bad_target_is_refused(corruptor, y, message):
    with pytest.raises(ValueError, match=message):
        corruptor.fit_resample(make_data()[0], y)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_feature_names_are_recorded(corruptor, frame):
    X, y = make_data()
    corruptor.fit(frame(dict(zip("abc", X.T, strict=True))), y)
    assert corruptor.n_features_in_ == 3
    assert corruptor.feature_names_in_.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("method", ["transform", "fit_transform"])
def test_transform_points_to_fit_resample(corruptor, method):
    with pytest.raises(AttributeError, match="fit_resample"):
        getattr(corruptor, method)


def test_stock_pipeline_names_the_remedy(corruptor):
    with pytest.raises(TypeError, match=r"sklearn_synth\.make_pipeline"):
        make_stock_pipeline(corruptor, LogisticRegression()).fit(*make_data())


@pytest.mark.parametrize(
    ("template", "rows", "values"),
    [
        (LabelFlipper(), [4, 16, 28, 34], [2.0, 1.0, 2.0, 0.0]),
        (LabelFlipper(mechanism="boundary"), [6, 20, 32, 39], [2.0, 0.0, 2.0, 1.0]),
        (LabelFlipper(mechanism="instance"), [10, 15, 22, 31], [2.0, 0.0, 0.0, 2.0]),
        (
            ResponseContaminator(symmetric=True),
            [0, 13, 22, 30],
            [-13.83, 16.83, 16.83, 15.83],
        ),
        (
            ResponseContaminator(mechanism="leverage"),
            [4, 13, 15, 26],
            [14.83, 16.83, 15.83, 15.83],
        ),
    ],
)
def test_seeded_output_is_pinned(template, rows, values):
    X, y = make_data(40)
    corrupted = clone(template).set_params(random_state=0).fit_resample(X, y)[1]
    assert np.flatnonzero(corrupted != y).tolist() == rows
    np.testing.assert_allclose(corrupted[rows], values, atol=0.005)


def test_a_failed_refit_leaves_no_stale_mask(corruptor):
    X, y = make_data()
    corruptor.fit(X, y)
    with pytest.raises(ValueError, match="missing"):
        corruptor.fit(X[:50], np.full(50, np.nan))
    assert not hasattr(corruptor, "mask_")


def test_the_recorded_seed_repeats_the_draw(corruptor):
    X, y = make_data()
    first = corruptor.set_params(random_state=None).fit_resample(X, y)[1]
    again = clone(corruptor).set_params(random_state=corruptor.seed_)
    np.testing.assert_array_equal(again.fit_resample(X, y)[1], first)


@pytest.mark.parametrize("names", [["a", "a", "b"], [0, "a", "b"], [5, 1, 2]])
def test_odd_column_names_do_not_matter(corruptor, names):
    X, y = make_data()
    result = corruptor.fit_resample(pd.DataFrame(X, columns=names), y)[1]
    assert corruptor.n_features_in_ == 3
    np.testing.assert_array_equal(result, corruptor.fit_resample(X, y)[1])


def test_multilabel_frame_keeps_each_dtype_and_repeated_labels():
    ones = np.arange(100) % 2
    y = pd.DataFrame({"a": ones, "b": ones, "c": ones}, INDEX)
    y = y.astype({"a": object, "b": "Int8", "c": bool}).set_axis(["a"] * 3, axis=1)
    flipped = LabelFlipper(1).fit_resample(None, y)[1]
    assert flipped.dtypes.tolist() == y.dtypes.tolist()
    assert flipped.index.equals(y.index)
    assert flipped.columns.equals(y.columns)
    assert (flipped.to_numpy(int) == 1 - ones[:, None]).all()


@pytest.mark.parametrize("cls", [LabelFlipper, ResponseContaminator])
def test_hidden_values_of_a_masked_array_are_not_taken_for_data(cls):
    X, y = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 2
    with pytest.raises(TypeError, match="y is a masked array"):
        cls().fit_resample(X, np.ma.masked_equal(np.append(y[1:], -999), -999))
    by_features = "boundary" if cls is LabelFlipper else "leverage"
    with pytest.raises(TypeError, match="X is a masked array"):
        cls(mechanism=by_features).fit_resample(np.ma.masked_less(X, -1), y)

"""Data as users hold it gives the same model, or an error that names the cause."""

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import (
    load_iris,
    make_friedman1,
    make_moons,
    make_multilabel_classification,
)
from sklearn.metrics import recall_score

from sklearn_synth import TorchMLPClassifier, TorchMLPRegressor


@pytest.mark.parametrize(
    "labels", [[1, 2], [-1, 1], [False, True], ["no", "yes"], [3.0, 7.0]]
)
@pytest.mark.parametrize(
    "container",
    [
        np.array,
        list,
        pd.Categorical,
        pl.Series,
        lambda y: pd.Series(y).convert_dtypes(),
    ],
)
def test_any_labels_give_the_same_predictions(moons, labels, container):
    X, y = moons
    model = TorchMLPClassifier(4, alpha=1, random_state=0)
    expected = np.array(labels)[model.fit(X, y).predict(X)]
    model.fit(X, container([labels[code] for code in y]))
    assert model.predict(X).tolist() == expected.tolist()


@pytest.mark.parametrize("early_stopping", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_frame_with_three_text_classes(early_stopping, seed):
    iris = load_iris(as_frame=True)
    y = pd.Series(iris.target_names[iris.target])
    model = TorchMLPClassifier(
        alpha=0.01, early_stopping=early_stopping, random_state=seed
    )
    assert model.fit(iris.data, y).score(iris.data, y) > 0.9
    assert list(model.classes_) == list(iris.target_names)
    assert list(model.feature_names_in_) == list(iris.data.columns)


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: pd.DataFrame(X, index=np.arange(len(X))[::-1]),
        lambda X: pd.DataFrame(X).astype("Float64"),
        lambda X: pd.DataFrame(X).astype("double[pyarrow]"),
        lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
        pl.DataFrame,
        np.asfortranarray,
        np.ndarray.tolist,
        sparse.csr_array,
        sparse.csc_matrix,
        lambda X: X.astype(np.float32),
        lambda X: X[::-1].copy()[::-1],
    ],
)
def test_containers_give_the_same_model(task, same_model, convert):
    model, X, y = task
    X = X.astype(np.float32).astype(np.float64)
    other = clone(model).fit(convert(X), y)
    assert same_model(model.fit(X, y), other)
    assert_allclose(other.predict(convert(X)), model.predict(X))


@pytest.mark.parametrize("solver", ["lbfgs", "adam"])
def test_large_sparse_input_is_learned_without_a_dense_copy(solver):
    rng = np.random.default_rng(0)
    # Densely, these 20,000 x 50,000 cells would take 8 GB.
    words = sparse.random_array((20_000, 50_000), density=2e-5, random_state=rng)
    stamp = 1.7e9 + rng.uniform(0, 1e5, (20_000, 1))
    X, y = sparse.hstack([sparse.csr_array(stamp), words]).tocsr(), stamp[:, 0] % 1e9
    y = y > np.median(y)
    options = {"learning_rate_init": 0.02} if solver == "adam" else {}
    model = TorchMLPClassifier(
        2, alpha=0.01, solver=solver, tol=1e-2, random_state=0, **options
    )
    assert model.fit(X, y).score(X, y) > 0.9


def test_a_timestamp_column_does_no_harm(moons):
    X, y = moons
    stamps = X * [86400, 1] + [1.7e9, 0]
    model = TorchMLPClassifier(alpha=0.3, random_state=0)
    plain = clone(model).fit(X, y)
    assert model.fit(stamps, y).loss_ == pytest.approx(plain.loss_, rel=0.05)
    assert model.score(stamps, y) == pytest.approx(plain.score(X, y), abs=0.015)


def test_the_units_of_the_target_do_no_harm():
    X = np.linspace(-3, 3, 200)[:, np.newaxis]
    Y = np.column_stack([np.sin(X) + 1e6, 1e-6 * X**2, np.full(200, 7.0)])
    predicted = TorchMLPRegressor(random_state=0).fit(X, Y).predict(X)
    assert (np.abs(predicted - Y).max(axis=0) < [0.05, 3e-7, 0.01]).all()


def test_multilabel():
    X, Y = make_multilabel_classification(150, 8, n_classes=4, random_state=0)
    model = TorchMLPClassifier(alpha=0.01, random_state=0).fit(X, sparse.csr_array(Y))
    assert model.score(X, Y) > 0.9
    assert_array_equal(model.predict(X), model.predict_proba(X) > 0.5)
    assert_allclose(np.exp(model.predict_log_proba(X)), model.predict_proba(X))


def test_unit_weights_change_nothing(task, same_model):
    model, X, y = task
    assert same_model(clone(model).fit(X, y), model.fit(X, y, np.ones(len(y))))


@settings(max_examples=10)
@given(seed=st.integers(0, 999), n_features=st.integers(1, 4))
def test_weights_equal_repeated_rows_in_any_order(seed, n_features):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(20, n_features)), rng.normal(size=20)
    counts = rng.integers(0, 4, 20)
    repeated = rng.permutation(np.repeat(np.arange(20), counts))
    model = TorchMLPRegressor(3, alpha=1, random_state=seed)
    assert_array_equal(
        clone(model).fit(X, y, sample_weight=counts).predict(X),
        model.fit(X[repeated], y[repeated]).predict(X),
    )


def test_class_weights_are_row_weights(same_model):
    rng = np.random.default_rng(0)
    y = np.repeat(["common", "rare"], [192, 8])
    X = rng.normal(size=(200, 1)) + 1.5 * (y == "rare")[:, np.newaxis]
    model = TorchMLPClassifier(2, alpha=3, random_state=0)
    by_row = clone(model).fit(X, y, np.where(y == "rare", 3, 1))
    assert same_model(model.set_params(class_weight={"rare": 3}).fit(X, y), by_row)
    model.set_params(class_weight="balanced").fit(X, y)
    assert recall_score(y, model.predict(X), pos_label="rare") > 0.7
    assert recall_score(y, by_row.predict(X), pos_label="rare") < 0.7


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (np.inf, "infinity")])
def test_values_that_are_not_finite_are_refused(task, value, cause):
    model, X, y = task
    broken = X.copy()
    broken[3, 1] = value
    with pytest.raises(ValueError, match=cause):
        model.fit(broken, y)
    with pytest.raises(ValueError, match=cause):
        model.fit(X, y).predict(broken)


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([1, 1, 1, 1], "one class"),
        ([0.5, 1.2, 3.3, 1], "continuous"),
        (["a", None, "b", "a"], "missing value in row 1"),
        (["a", np.nan, "b", "a"], "missing value in row 1"),
        (np.ma.masked_equal([0, -1, 1, 0], -1), "missing value in row 1"),
        (pd.Series(["a", None, "b", "a"], dtype="string"), "missing value in row 1"),
        (pd.Series([1, None, 2, 1], dtype="Int64"), "missing value in row 1"),
        (pd.Series(["a", 1, "b", 1]), "mixes"),
        ([[0, 2], [1, 0], [2, 1], [0, 0]], "MultiOutputClassifier"),
    ],
)
def test_bad_labels_are_refused(y, cause):
    with pytest.raises(ValueError, match=cause):
        TorchMLPClassifier().fit(np.eye(4), y)


@pytest.mark.parametrize("column", [list("abcd"), pd.date_range("2020", periods=4)])
def test_a_column_that_is_not_numeric_is_named(column):
    X = pd.DataFrame({"size": [1.0, 2, 3, 4], "odd": column})
    with pytest.raises(ValueError, match="'odd'"):
        TorchMLPClassifier().fit(X, [0, 1, 0, 1])


@pytest.mark.parametrize(
    "weights", [[1, 1], [1, -1, 1, 1], [np.nan] * 4, [0] * 4, [1e308] * 4]
)
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        TorchMLPRegressor().fit(np.eye(4), np.arange(4), sample_weight=weights)


@pytest.mark.parametrize("total", [1, 1e-6, 1e-300])
def test_shares_as_weights_do_not_flatten_the_network(same_model, total):
    X, y = make_moons(256, noise=0.2, random_state=0)
    model = TorchMLPClassifier(6, alpha=0.3, random_state=0)
    plain = clone(model).fit(X, y)
    model.fit(X, y, sample_weight=np.full(256, total / 256))
    assert model.loss_ == pytest.approx(plain.loss_, rel=1e-3)


DATES = pd.Series(pd.to_datetime(["2020-01-01", None, "2020-01-03", "2020-01-04"]))


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (DATES.to_frame("odd"), "'odd'.*dates"),
        ((DATES - DATES[0]).to_frame("odd"), "'odd'.*dates"),
        (DATES.dt.tz_localize("UTC").to_frame("odd"), "'odd'"),
        (pl.DataFrame(DATES.to_frame("odd")), "'odd'.*dates"),
        (DATES.to_numpy()[:, np.newaxis], "dates"),
        (np.ma.masked_equal([[1.0], [-9], [2], [3]], -9), "masked"),
        (pa.table({"odd": [1.0, None, 2, 3]}), "'odd'.*missing"),
        (pd.DataFrame({"odd": [1.0, pd.NA, 2, 3]}), "'odd'.*missing"),
    ],
)
def test_no_kind_of_gap_is_read_as_a_number(X, cause):
    model = TorchMLPClassifier(2, random_state=0)
    with pytest.raises(ValueError, match=cause):
        model.fit(X, [0, 1, 0, 1])


def test_a_stray_mark_in_the_response_is_named():
    with pytest.raises(ValueError, match=r"'\?'"):
        TorchMLPRegressor().fit(np.eye(3), pd.Series(["1.5", "?", "2"]))


@settings(max_examples=15)
@given(
    exponents=st.lists(st.integers(-300, 300), min_size=3, max_size=3),
    solver=st.sampled_from(["lbfgs", "adam"]),
)
def test_units_change_nothing(exponents, solver):
    # Powers of two rescale exactly. Adam in small batches keeps the order of the rows.
    X, y = make_friedman1(40, 5, noise=1, random_state=0)
    X, (*units, y_unit) = X[:, 3:], 2.0 ** np.array(exponents)
    options = {"batch_size": 16, "tol": 0.01} if solver == "adam" else {}
    model = TorchMLPRegressor(2, alpha=3, solver=solver, random_state=0, **options)
    expected = model.fit(X, y).predict(X)
    predicted = model.fit(X * units, y * y_unit).predict(X * units) / y_unit
    assert_allclose(predicted, expected, atol=0.02 * y.std())


@pytest.mark.parametrize("solver", ["lbfgs", "adam"])
def test_read_only_memory_maps_fit_predict_and_resume(task, solver, tmp_path):
    model, X, y = task
    model.set_params(solver=solver, tol=1e-2).fit(X, y)
    joblib.dump((model, X, y, np.ones(len(y))), tmp_path / "fit")
    loaded, *mapped = joblib.load(tmp_path / "fit", mmap_mode="r")
    assert_array_equal(loaded.predict(mapped[0]), model.predict(X))
    loaded.set_params(warm_start=True).fit(*mapped)
    model.set_params(warm_start=True).fit(X, y)
    assert_array_equal(loaded.predict(X), model.predict(X))


@pytest.mark.parametrize(
    ("class_weight", "y", "cause"),
    [
        ({0: -1, 1: 1}, [0, 1], "finite and >= 0"),
        ({0: 2}, np.eye(2), "one label a row"),
    ],
)
def test_bad_class_weights_are_refused(class_weight, y, cause):
    with pytest.raises(ValueError, match=cause):
        TorchMLPClassifier(class_weight=class_weight).fit(np.eye(2), y)

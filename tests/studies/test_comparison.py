import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import confusion_matrix, root_mean_squared_error
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

from sklearn_synth import (
    TorchMLPClassifier,
    compare_models,
    make_circles,
    make_friedman1,
    make_moons,
    train_validation_test_split,
)


def scaled(model):
    return make_pipeline(StandardScaler(), model)


@pytest.fixture
def moons():
    return make_moons(200, noise=0.25, random_state=0)


@pytest.mark.parametrize(
    ("generator", "params", "linear", "svc", "network"),
    [
        (make_moons, {"noise": 0.18}, [0.850, 0.889], [0.972, 0.967, 0.961], 0.95),
        (
            make_circles,
            {"noise": 0.1, "factor": 0.5},
            [0.517, 0.472],
            [0.998, 0.983, 0.994],
            0.98,
        ),
    ],
)
def test_published_moons_and_circles(generator, params, linear, svc, network):
    X, y = generator(900, random_state=42, **params)
    models = {"linear": scaled(LogisticRegression()), "svc": scaled(SVC(C=10))}
    options = {"scoring": "balanced_accuracy", "random_state": 42}
    result = compare_models(models, X, y, **options)
    assert result.best_name == "svc"
    assert_allclose(result.scores.loc["linear"], [*linear, np.nan], atol=5e-4)
    assert_allclose(result.scores.loc["svc"], svc, atol=5e-4)
    # The network is within a row or two of the SVC, and which is ahead depends on the
    # processor's rounding. Allow two standard errors of an accuracy of 180 rows.
    alone = compare_models(TorchMLPClassifier(alpha=0.01), X, y, **options).scores
    assert_allclose(alone[["train", "validation"]], [[1, network]], atol=0.03)


def test_published_imbalance():
    X, y = make_classification(
        1800,
        2,
        n_informative=2,
        n_redundant=0,
        n_clusters_per_class=1,
        weights=[0.95, 0.05],
        flip_y=0,
        random_state=13,
    )
    models = {
        "logistic": scaled(LogisticRegression()),
        "weighted": scaled(LogisticRegression(class_weight="balanced")),
    }
    result = compare_models(
        models,
        X,
        y,
        scoring="balanced_accuracy",
        baseline=DummyClassifier(),
        random_state=42,
    )
    assert list(result.scores.index) == ["baseline", "logistic", "weighted"]
    assert_allclose(result.scores["validation"], [0.5, 0.747, 0.940], atol=5e-4)
    assert_allclose(result.scores["test"], [0.5, np.nan, 0.969], atol=5e-4)
    test = result.split.test
    counts = confusion_matrix(y[test], result.best_estimator.predict(X[test]))
    assert list(counts.ravel()[1:]) == [21, 0, 18]


def test_published_friedman():
    X, y, truth = make_friedman1(1200, 5, noise=1.5, random_state=42, return_truth=True)
    forest = RandomForestRegressor(180, min_samples_leaf=3, random_state=42)
    result = compare_models(
        {"linear": LinearRegression(), "forest": forest},
        X,
        y,
        scoring="neg_root_mean_squared_error",
        baseline="linear",
        random_state=42,
    )
    assert_allclose(-result.scores["validation"], [2.656, 2.138], atol=5e-4)
    assert_allclose(-result.scores["test"], [2.841, 2.148], atol=5e-4)
    test = result.split.test
    assert round(root_mean_squared_error(y[test], truth.predict(X[test])), 3) == 1.513


def test_the_test_part_has_no_influence_on_selection(moons):
    X, y = moons
    models = {k: KNeighborsClassifier(int(k)) for k in ("1", "9", "99")}
    first = compare_models(models, X, y, random_state=0)
    spoiled = X.copy()
    spoiled[first.split.test] *= -1
    second = compare_models(models, spoiled, y, random_state=0)
    assert second.best_name == first.best_name
    assert_array_equal(second.scores.iloc[:, :2], first.scores.iloc[:, :2])
    assert second.scores["test"].max() < first.scores["test"].max() - 0.2


def test_only_the_first_of_equals_sees_the_test_part(spy, numbered):
    result = compare_models({"a": spy, "b": spy}, *numbered, shuffle=False)
    assert result.best_name == "a"
    assert [list(X[[0, -1], 0]) for X, *_ in spy.fits] == [[0, 59]] * 2
    assert [X[0, 0] for X in spy.predictions] == [0, 60, 0, 60, 80]


def test_split_is_that_of_the_function(moons):
    result = compare_models(SVC(), *moons, sizes=(0.5, 0.3, 0.2), random_state=3)
    parts = train_validation_test_split(
        np.arange(200), sizes=(0.5, 0.3, 0.2), stratify=moons[1], random_state=3
    )
    for ours, theirs in zip(result.split, parts, strict=True):
        assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    "convert",
    [
        lambda X, y: (X.tolist(), y.tolist()),
        lambda X, y: (sparse.coo_matrix(X), y),
        lambda X, y: (pl.DataFrame(X), pl.Series(np.array(["a", "b"])[y])),
        lambda X, y: (
            pd.DataFrame(X, index=np.arange(200) // 2, dtype="Float64"),
            pd.Series(np.array(["a", "b"])[y], dtype="category"),
        ),
    ],
)
def test_containers_give_the_same_scores(moons, convert):
    expected = compare_models(ExtraTreeClassifier(), *moons, random_state=0)
    result = compare_models(ExtraTreeClassifier(), *convert(*moons), random_state=0)
    pd.testing.assert_frame_equal(result.scores, expected.scores)


def test_a_search_is_held_to_the_common_score(moons):
    search = GridSearchCV(LogisticRegression(), {"tol": [1e-4]}, scoring="neg_log_loss")
    models = {"search": search, "plain": LogisticRegression()}
    scores = compare_models(models, *moons, random_state=0).scores["validation"]
    assert scores["search"] == scores["plain"]


def test_result_prints_and_pickles_with_names_as_text(moons):
    result = compare_models({"<b>&": SVC()}, *moons, random_state=0)
    assert "<b>" not in result._repr_html_()
    assert result._repr_html_().count("&lt;b&gt;&amp;") == 2
    assert repr(pickle.loads(pickle.dumps(result))).count("<b>&") == 2


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        (SVC(), {"baseline": "nobody"}, "not among the models"),
        (SVC(), {"scoring": "acuracy"}, "scoring"),
        (SVC(), {"scoring": ["accuracy", "f1"]}, "scoring"),
        (SVC(), {"sizes": (0.5, 0.5)}, "sizes"),
        (SVC, {}, "'other' must be an estimator instance"),
        (LinearRegression(), {}, "all models are classifiers"),
        (SVC(kernel="precomputed"), {}, "precomputed"),
        (GridSearchCV(SVC(), {}, cv=GroupKFold()), {}, "needs groups"),
    ],
)
def test_bad_arguments_fail_before_any_fit(spy, moons, other, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        compare_models({"spy": spy, "other": other}, *moons, **options)
    assert spy.fits == []


def test_a_nan_score_chooses_nobody(moons):
    with pytest.raises(ValueError, match=r"'SVC' has a validation score of NaN"):
        compare_models(SVC(), *moons, scoring=lambda *_: np.nan)


def test_missing_labels_are_refused(moons):
    with pytest.raises(ValueError, match="missing labels"):
        compare_models(SVC(), moons[0], pd.Series(["a", "b", None, "a"] * 50))

"""Series, groups and rare classes: splits that neither leak nor fail."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, GroupKFold, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC

from sklearn_synth import (
    GaussianNoise,
    ResponseContaminator,
    compare_models,
    make_curve,
    make_time_series,
    robustness_curve,
    run_study,
    train_validation_test_split,
)

DATES = pd.date_range("2020-01-01", periods=100)
VALUES = np.random.default_rng(0).normal(size=100)


def undamaged(models, X, y, **options):
    options = {"n_repeats": 1, "random_state": 0} | options
    return robustness_curve(
        models,
        X,
        y,
        corruptor=GaussianNoise(),
        param_range=[0],
        apply_to="test",
        **options,
    )


def test_a_series_is_split_in_time_order_unless_the_user_chooses():
    X, y = make_time_series(random_state=0)
    model = KNeighborsRegressor(2)
    result = compare_models(model, X, y, random_state=0)
    assert result.scores.equals(compare_models(model, X, y, shuffle=False).scores)
    assert result.scores["test"].item() < 0
    shuffled = compare_models(model, X, y, shuffle=True, random_state=0)
    assert shuffled.scores["test"].item() > 0.7

    curve = undamaged(model, X, y)
    expected = undamaged(model, X, y, cv=TimeSeriesSplit()).scores["test_score"]
    assert_array_equal(curve.scores["test_score"], expected)
    study = run_study(model, (X, y), n_repeats=1)
    assert_array_equal(study.scores["test_r2"], expected)
    for shown in (result, curve, study):
        assert "in time order" in repr(shown)
    for shown in (shuffled, undamaged(model, X, y, cv=5)):
        assert "in time order" not in repr(shown)


@pytest.mark.parametrize(
    ("X", "first"),
    [
        (pd.DataFrame({"a": VALUES}, index=DATES), 0),
        (pd.DataFrame({"a": VALUES}, index=DATES.to_period()[::-1]), 99),
        (pd.DataFrame({"a": VALUES, "day": DATES.tz_localize("UTC")}), 0),
        (pd.DataFrame({"a": VALUES, "day": DATES.strftime("%Y-%m-%d")}), 0),
        (pd.DataFrame({"a": VALUES, "day": DATES.where(VALUES < 1)}), 0),
        (pd.DataFrame({"time": range(100), "a": VALUES}), 0),
        (pl.DataFrame({"a": VALUES, "day": list(DATES.date)}), 0),
        ([[year] for year in range(1925, 2025)], 0),
        (pd.DataFrame({"time": np.linspace(3, 0, 100)}), 99),
        (pd.DataFrame({"a": VALUES, "day": DATES[np.argsort(VALUES)]}), None),
        (pd.DataFrame({"a": VALUES, "day": DATES[0]}), None),
        (pd.DataFrame({"id": range(100), "a": VALUES}), None),
        (np.sort(VALUES)[:, None], None),
    ],
)
def test_what_counts_as_a_series(X, first):
    result = compare_models(DummyClassifier(), X, np.arange(100) % 2, random_state=0)
    assert result.in_time_order == (first is not None)
    if first is not None:
        assert_array_equal(abs(np.concatenate(result.split) - first), range(100))


def test_a_fold_counts_once_however_often_it_recurs():
    rng = np.random.default_rng(0)
    X, groups = rng.normal(size=(100, 2)), np.arange(100) // 20
    y = X[:, 0] + rng.normal(size=100)
    models = {"a": LinearRegression(), "b": KNeighborsRegressor()}
    once, often = (
        undamaged(models, X, y, groups=groups, cv=5, n_repeats=n).compare("a", "b")
        for n in (1, 4)
    )
    assert_allclose(once, often)


@pytest.mark.parametrize("n_groups", [2, 3])
def test_few_groups_give_fewer_folds(spy, numbered, n_groups):
    groups = np.arange(100) * n_groups // 100
    curve = undamaged(spy, *numbered, groups=groups)
    assert len(curve.scores) == n_groups
    for train, test in zip(spy.predictions[::2], spy.predictions[1::2], strict=True):
        rows = (part[:, 0].astype(int) for part in (train, test))
        assert set.isdisjoint(*(set(groups[part]) for part in rows))


def test_few_rows_per_class_are_split_evenly():
    y = np.repeat(np.arange(12), 8)
    X = (y + np.random.default_rng(0).normal(0, 0.1, 96))[:, None]
    result = compare_models(GaussianNB(), X, y, sizes=(0.7, 0.2, 0.1), random_state=0)
    assert [len(part) for part in result.split] == [67, 19, 10]
    assert_array_equal(np.sort(np.concatenate(result.split)), range(96))
    assert set(np.bincount(y[result.split.train])) == {5, 6}
    # Four rows a class and five folds: each fold leaves three to learn from.
    curve = undamaged(KNeighborsClassifier(3), X[::2], y[::2])
    assert curve.scores["test_score"].tolist() == [1] * 5


@pytest.mark.parametrize("n_rare", [3, 1])
@pytest.mark.parametrize("scoring", ["neg_log_loss", "neg_brier_score"])
def test_a_rare_class_has_a_finite_loss(n_rare, scoring):
    y = np.repeat(["b", "c", "a"], [80, 80, n_rare])
    X = np.random.default_rng(0).normal(size=(len(y), 2))
    model, options = LogisticRegression(), {"scoring": scoring, "random_state": 0}
    curve = undamaged(model, X, y, **options)
    assert np.isfinite(curve.scores[["train_score", "test_score"]]).all(axis=None)
    assert np.isfinite(compare_models(model, X, y, **options).scores).all(axis=None)


def test_the_loss_of_a_fold_without_a_class_is_that_of_all_classes():
    y = np.repeat([0, 1, 2], [20, 20, 3])
    X, cv = np.random.default_rng(0).normal(size=(43, 2)), [(range(43), range(10, 30))]
    curve = undamaged(GaussianNB(), X, y, cv=cv, scoring="neg_log_loss")
    chances = GaussianNB().fit(X, y).predict_proba(X[10:30])
    expected = log_loss(y[10:30], chances, labels=[0, 1, 2])
    assert_allclose(curve.scores["test_score"], -expected)


def test_groups_stop_the_leak_of_a_comparison():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(200), 5)
    X = rng.normal(size=(200, 3))[groups] + rng.normal(0, 0.01, (1000, 3))
    y = rng.integers(2, size=200)[groups]
    model = KNeighborsClassifier(1)
    assert compare_models(model, X, y, random_state=0).scores["test"].item() > 0.9
    result = compare_models(model, X, y, groups=groups, random_state=0)
    assert result.scores["test"].item() < 0.5 + 3 * np.sqrt(0.25 / 40)
    parts = train_validation_test_split(
        groups, y, groups=groups, stratify=y, random_state=0
    )
    assert [len(part) for part in parts[:3]] == [600, 200, 200]
    assert sum(len(set(part)) for part in parts[:3]) == 200
    assert_allclose([part.mean() for part in parts[3:]], y.mean(), atol=1 / 40)
    assert_array_equal(groups[result.split.test], parts[2])
    search = GridSearchCV(SVC(), {"C": [1]}, cv=GroupKFold(2))
    assert compare_models(search, X, y, groups=groups).best_estimator.n_splits_ == 2


@pytest.mark.parametrize("shuffle", [True, False])
def test_three_uneven_groups_fill_three_parts(shuffle):
    groups = np.repeat(["z", "a", "m"], [96, 2, 2])
    parts = train_validation_test_split(groups, groups=groups, shuffle=shuffle)
    names = ["".join(set(part)) for part in parts]
    assert sorted(names) == ["a", "m", "z"] if shuffle else names == ["z", "a", "m"]
    with pytest.raises(ValueError, match="at least three groups, got 2"):
        train_validation_test_split(groups, groups=groups == "z")


def test_contaminated_test_rows_of_a_series_meet_the_rate():
    X, y = make_time_series(600, random_state=0)
    curve = robustness_curve(
        LinearRegression(),
        X,
        y,
        corruptor=ResponseContaminator(mechanism="leverage"),
        param_range=[0.1, 0.3],
        apply_to="test",
        n_repeats=1,
    )
    assert_allclose(curve.scores["realized_rate"], curve.scores["level"])


GRID = np.linspace(-3, 3, 200)[:, None]


@pytest.mark.parametrize("X", [GRID, GRID[::-1], pd.DataFrame({"dose": GRID[:, 0]})])
def test_a_lone_grid_is_not_guessed_to_be_a_series(X):
    model, y = KNeighborsRegressor(), np.sin(np.ravel(X))
    with pytest.raises(ValueError, match=r"time or a grid.*cv="):
        run_study(model, (X, y))
    with pytest.raises(ValueError, match=r"time or a grid.*cv="):
        undamaged(model, X, y)
    with pytest.raises(ValueError, match=r"time or a grid.*shuffle="):
        compare_models(model, X, y)
    assert run_study(model, (X, y), cv=5).scores["test_r2"].mean() > 0.98
    assert compare_models(model, X, y, shuffle=True).scores["test"].item() > 0.98
    assert compare_models(model, X, y, shuffle=False).scores["test"].item() < 0


def test_a_truth_among_the_models_says_whether_rows_are_a_series():
    *_, of_series = make_time_series(return_truth=True)
    *_, of_curve = make_curve(return_truth=True)
    y = np.sin(GRID[:, 0])
    assert compare_models({"truth": of_series}, GRID, y).in_time_order
    assert not compare_models({"truth": of_curve}, GRID, y).in_time_order

"""The truths of scikit-learn's classification, regression and Friedman problems."""

import numpy as np
import pytest
import sklearn.datasets
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from sklearn_synth import (
    calibrate_noise,
    make_classification,
    make_friedman2,
    make_friedman3,
    make_regression,
)

N = 30_000


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_features": 2, "n_redundant": 0, "flip_y": 0, "shuffle": False},
        {"n_informative": 3, "n_redundant": 8, "n_repeated": 4, "flip_y": 0.3},
        {"n_informative": 4, "n_classes": 4, "weights": [0.5, 0.3, 0.15]},
        {"weights": [0.2, 0.4], "hypercube": False, "class_sep": 3},
        {"weights": np.array([0.8, 0.5])},
        {"weights": (1.0, 0.0), "flip_y": 0.2},
        {"shift": None, "scale": None, "n_repeated": 1},
        {"n_features": 4, "shift": [1, -5, 1e3, 0], "scale": [1e-3, 1, -2, 1e5]},
        {"n_informative": 1, "n_clusters_per_class": 1},
        {"n_features": 35, "n_informative": 32, "flip_y": 0.1},
        {"n_classes": 1},
    ],
    ids=str,
)
def test_classification_is_calibrated(options, assert_calibrated):
    X, y, truth = make_classification(N, random_state=3, return_truth=True, **options)
    fresh_X, fresh_y = truth.sample(N, random_state=0)
    for rows, labels in (X, y), (fresh_X, fresh_y):
        assert_calibrated(truth, rows, labels)
        shares = np.bincount(labels, minlength=len(truth.priors_)) / N
        assert_allclose(shares, truth.priors_, atol=2 / np.sqrt(N))
    assert 1 - truth.score(X, y) == pytest.approx(truth.bayes_error_, abs=2 / N**0.5)
    standard = [(rows - X.mean(axis=0)) / X.std(axis=0) for rows in (X, fresh_X)]
    assert_allclose(*(rows.T @ rows / N for rows in standard), atol=10 / np.sqrt(N))


def test_any_mix_of_options_is_recovered():
    rng = np.random.default_rng(0)
    for seed in range(200):
        *_, truth = make_classification(
            int(rng.choice([1, 7, 120])),
            n_informative=int(rng.integers(4, 13)),
            n_redundant=int(rng.integers(5)),
            n_repeated=int(rng.integers(5)),
            n_classes=int(rng.integers(1, 5)),
            n_clusters_per_class=int(rng.integers(1, 5)),
            flip_y=rng.choice([0, 0.5, 1]),
            hypercube=rng.random() < 0.5,
            shift=rng.choice([None, 2.0]),
            scale=rng.choice([None, 0.1]),
            shuffle=rng.random() < 0.5,
            random_state=seed,
            return_truth=True,
        )
        assert truth.priors_.sum() == pytest.approx(1)


@pytest.mark.parametrize(("seed", "accuracy"), [(0, 0.893), (42, 0.918)])
def test_best_accuracy_of_the_default_problem(seed, accuracy):
    *_, truth = make_classification(
        20_000, shuffle=False, random_state=seed, return_truth=True
    )
    assert 1 - truth.bayes_error_ == pytest.approx(accuracy, abs=0.002)


def test_one_cluster_per_class_is_what_qda_learns():
    bunch, truth = make_classification(
        100_000,
        8,
        n_informative=3,
        n_repeated=1,
        n_clusters_per_class=1,
        flip_y=0,
        random_state=1,
        return_X_y=False,
        return_truth=True,
    )
    informative = np.array(bunch.feature_info) == "informative"
    assert_array_equal(truth.support_, informative)
    X = bunch.X[:, informative]
    expected = QuadraticDiscriminantAnalysis().fit(X, bunch.y).predict_proba(X)
    for rows in bunch.X, bunch.X.astype(np.float32):
        assert abs(truth.predict_proba(rows) - expected).mean() < 0.002


@pytest.mark.parametrize("make", [make_classification, make_regression])
def test_a_truth_leaves_the_random_state_as_scikit_learn_does(make):
    ours, theirs = (np.random.RandomState(np.random.PCG64(0)) for _ in range(2))
    make(random_state=ours, return_truth=True)
    getattr(sklearn.datasets, make.__name__)(random_state=theirs)
    assert ours.random() == theirs.random()


def test_rows_drawn_in_another_way_are_noticed(monkeypatch):
    original = sklearn.datasets.make_classification

    def changed(**options):
        return original(**options | {"class_sep": 1.001})

    monkeypatch.setattr(sklearn.datasets, "make_classification", changed)
    with pytest.raises(NotImplementedError, match="cannot find the clusters"):
        make_classification(random_state=0, return_truth=True)


@pytest.mark.parametrize(
    ("make", "options", "reason"),
    [
        (make_classification, {"weights": [1.2]}, "negative"),
        (make_classification, {"scale": np.arange(20)}, "no scale of 0"),
        (make_regression, {"n_targets": 2}, "n_targets=1.*coef=True"),
    ],
)
def test_where_there_is_no_truth_it_says_why(make, options, reason):
    assert len(make(**options)[0]) == 100
    with pytest.raises(ValueError, match=f"return_truth needs.*{reason}"):
        make(return_truth=True, **options)


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (make_regression, {"n_features": 12, "bias": -4, "noise": 30}),
        (make_regression, {"n_features": 3, "n_informative": 0, "noise": 1}),
        (make_regression, {"n_features": 12, "effective_rank": 2, "noise": 0.2}),
        (make_friedman2, {"noise": 125}),
        (make_friedman3, {"noise": 0.1}),
    ],
)
def test_regression_is_calibrated(make, options, assert_calibrated):
    X, y, truth = make(N, random_state=0, return_truth=True, **options)
    fresh_X, fresh_y = truth.sample(N, random_state=0)
    assert_calibrated(truth, X, y)
    assert_calibrated(truth, fresh_X, fresh_y)
    assert truth.bayes_error_ == options["noise"] ** 2
    standard = [(rows - X.mean(axis=0)) / X.std(axis=0) for rows in (X, fresh_X)]
    assert_allclose(*(rows.T @ rows / N for rows in standard), atol=8 / np.sqrt(N))


@pytest.mark.parametrize("make", [make_regression, make_friedman2, make_friedman3])
def test_without_noise_the_truth_is_y(make):
    X, y, truth = make(random_state=0, return_truth=True)
    assert_allclose(truth.predict(X), y, atol=1e-9)
    assert calibrate_noise(make, 4.0) == pytest.approx(2)


@pytest.mark.parametrize("n_informative", [0, 3, 5])
def test_the_support_of_a_regression_is_its_coefficients(n_informative):
    *_, coef, truth = make_regression(
        20, 5, n_informative=n_informative, coef=True, return_truth=True
    )
    assert_array_equal(truth.coef_, coef)
    assert_array_equal(truth.support_, coef != 0)


def test_regression_noise_is_paired_above_zero():
    (X, low), (same_X, high), (_, middle) = (
        make_regression(noise=noise, random_state=0) for noise in (1, 3, 2)
    )
    assert_array_equal(X, same_X)
    assert_allclose(middle, (low + high) / 2)


def test_several_targets_as_a_frame():
    _, y = make_regression(n_targets=2, random_state=0, as_frame=True)
    assert y.columns.tolist() == ["target0", "target1"]
    assert_array_equal(y, make_regression(n_targets=2, random_state=0)[1])

from functools import wraps

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.datasets import make_classification, make_regression
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

import sklearn_synth
from sklearn_synth import (
    difficulty_curve,
    make_blobs,
    make_curve,
    make_gaussian_mixture,
    make_moons,
    make_shapes,
    make_time_series,
    make_xor,
)


def study(models, generator, param_name, param_range, **options):
    options = {"n_repeats": 1, "random_state": 0} | options
    return difficulty_curve(
        models, generator, param_name=param_name, param_range=param_range, **options
    )


def test_published_moons():
    curve = study(
        {"svc": make_pipeline(StandardScaler(), SVC(C=10))},
        make_moons,
        "noise",
        [0, 0.15, 0.35],
        generator_params={"n_samples": 560},
        n_test=240,
        n_repeats=5,
    )
    published = np.array([1, 0.992, 0.875])
    # Both means are of 5 x 240 test rows.
    error = np.sqrt(2 * published * (1 - published) / 1200)
    assert all(abs(curve.summary().loc["svc", "test_mean"] - published) <= 2 * error)


def test_bayes_reaches_the_closed_form_at_each_level():
    params = {"means": [[-1], [1]], "n_samples": 20}
    curve = study(
        GaussianNB(),
        make_gaussian_mixture,
        "covariances",
        [1, 4],
        generator_params=params,
        n_repeats=5,
    )
    bayes = curve.summary().loc["Bayes", "test_mean"]
    assert_allclose(bayes, norm.cdf([1, 0.5]), atol=4 * np.sqrt(0.25 / 10_000))
    assert (curve.truths, curve.test_train_ratio) == (("Bayes",), 0)


def test_samples_are_paired_across_levels_and_fresh_otherwise(spy):
    study(spy, make_xor, "noise", [0, 0.1, 0.2], n_repeats=2, n_test=600)
    train, test = spy.predictions[::2], spy.predictions[1::2]
    for clean, once, twice in (train[:3], test[:3]):
        assert_allclose(twice - clean, 2 * (once - clean), atol=1e-12)
    samples = np.concatenate([train[0], test[0], train[3], test[3]])
    assert len(np.unique(samples[:, 0])) == 2400


@pytest.mark.parametrize("generator", [make_xor, make_classification])
def test_a_learning_curve_has_one_large_test_sample(spy, generator):
    study(spy, generator, "n_samples", np.array([10, 30]))
    small, first_test, large, second_test = spy.predictions
    assert (len(small), len(large), len(first_test)) == (10, 30, 2000)
    assert_array_equal(first_test, second_test)
    assert not np.isin(large[:, 0], first_test[:, 0]).any()


def test_test_rows_come_from_the_problem_that_the_seed_made():
    curve = study(LinearRegression(), make_regression, "n_features", [2, 5])
    assert set(curve.scores["model"]) == {"LinearRegression"}
    assert_allclose(curve.scores["test_score"], 1)
    curve = study(GaussianNB(), make_blobs, "cluster_std", [0.01])
    assert_allclose(curve.scores["test_score"], 1)


def test_a_series_is_tested_on_its_own_times():
    seen = []
    options = {"scoring": lambda model, X, y: seen.append((X, y)) or 0}
    study(LinearRegression(), make_time_series, "rho", [0.5], **options)
    (train_times, train_y), (test_times, test_y) = seen[:2]
    assert_array_equal(train_times, test_times)
    assert not np.isin(train_y, test_y).any()


def test_a_truth_that_cannot_predict_adds_no_model():
    params = {"layout": "flat", "size": 16}
    curve = study(GaussianNB(), make_shapes, "noise", [0.1], generator_params=params)
    assert list(curve.scores["model"]) == ["GaussianNB"]


def test_text_and_functions_as_levels_keep_their_order():
    options = {"generator_params": {"as_frame": True}}
    curve = study(LinearRegression(), make_curve, "shape", ["sine", np.cos], **options)
    assert list(curve.summary().loc["Bayes"].index) == ["sine", "cos"]
    assert list(curve.compare("Bayes", "LinearRegression").index) == ["sine", "cos"]


@pytest.mark.parametrize(
    ("name", "levels", "params", "message"),
    [
        ("nois", [0], {}, "unexpected keyword argument 'nois'"),
        ("noise", [0, -1], {}, "level noise=-1"),
        ("noise", [0], {"noise": 1}, "both param_name and"),
        ("noise", [0], {"random_state": 1}, "sets the generator's random_state"),
    ],
)
def test_bad_arguments_fail_before_any_fit(spy, name, levels, params, message):
    with pytest.raises(ValueError, match=message):
        study(spy, make_xor, name, levels, generator_params=params)
    assert spy.fits == []


def test_an_estimator_without_a_seed_parameter_is_left_alone():
    curve = study(SVR(), make_curve, "noise", [0.1])
    assert curve.scores["test_score"].min() > 0.9


def test_other_refusals(spy):
    with pytest.raises(ValueError, match="'Bayes' is kept"):
        study({"Bayes": spy}, make_xor, "noise", [0])
    with pytest.raises(ValueError, match="one positive integer"):
        study(spy, make_classification, "n_samples", [[10, 20]])
    with pytest.raises(ValueError, match="'SVC' failed to fit at level n_samples=1,"):
        study(SVC(), make_xor, "n_samples", [1])


def test_a_generator_that_forwards_its_arguments_keeps_its_truth():
    def forwarding(**arguments):
        return make_moons(**arguments)

    def doubling(n_samples=50, **arguments):
        X, y = make_moons(n_samples, **arguments)
        return 2 * X, y

    expected = study(GaussianNB(), make_moons, "noise", [0.3]).scores["test_score"]
    curve = study(GaussianNB(), forwarding, "noise", [0.3])
    assert curve.truths == ("Bayes",)
    assert_array_equal(curve.scores["test_score"], expected)
    with pytest.raises(ValueError, match="pass test_rows"):
        study(GaussianNB(), doubling, "noise", [0.3])
    assert (
        study(GaussianNB(), doubling, "noise", [0.3], test_rows="redraw").truths == ()
    )


@pytest.mark.parametrize("as_frame", [False, True])
def test_sizes_are_nested_samples_of_one_problem(spy, as_frame):
    # The problem that a seed gives changes with its size.
    params = {"n_features": 1, "n_informative": 1, "n_redundant": 0, "flip_y": 0}
    params |= {"n_clusters_per_class": 1, "shift": None, "as_frame": as_frame}
    generator = sklearn_synth.make_classification
    study(spy, generator, "n_samples", [4, 3000], generator_params=params)
    (small, labels, _), (large, *_) = spy.fits
    assert_array_equal(small, large[:4])
    assert len(np.unique(large)) == 3000
    assert sorted(labels) == [0, 0, 1, 1]
    assert abs(np.mean(large) - np.mean(spy.predictions[1])) < 0.2


def test_too_many_repeats_are_refused_at_once(spy):
    with pytest.raises(ValueError, match="1,000,000,000 repeats would take"):
        study(spy, make_xor, "noise", [0.1], n_repeats=10**9)


def test_a_learning_curve_trains_on_the_rows_of_a_users_generator(spy):
    @wraps(make_moons)
    def mislabelled(**arguments):
        X, y, truth = make_moons(**arguments)
        return X, np.zeros_like(y), truth

    curve = study(spy, mislabelled, "n_samples", [10, 20])
    assert [y.tolist() for _, y, _ in spy.fits] == [[0] * 10, [0] * 20]
    assert curve.truths == ("Bayes",)


def test_a_problem_of_scikit_learn_without_a_truth_runs_as_the_original():
    params = {"n_features": 3, "noise": 20}
    ours, theirs = (
        study(
            LinearRegression(), make, "n_targets", [1, 2], generator_params=params
        ).summary()["test_mean"]
        for make in (sklearn_synth.make_regression, make_regression)
    )
    assert ours["LinearRegression", 2] == theirs["LinearRegression", 2]
    assert list(ours["Bayes"].index) == [1]

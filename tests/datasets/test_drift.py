import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import sklearn_synth as synth
from sklearn_synth import ClassificationTruth, make_drift


def truth_of(make, **options):
    return make(random_state=0, return_truth=True, **options)[-1]


def gaussians(*means):
    return truth_of(synth.make_gaussian_mixture, means=means)


def tabular(**options):
    return truth_of(synth.make_tabular, **{"features": 2} | options)


def uniform_below(high, posterior):
    return ClassificationTruth.from_functions(
        lambda n, rng: rng.uniform(0, high, (n, 1)), posterior
    )


MIXED = {"age": stats.gamma(3), "n": stats.poisson(2), "plan": {"a": 0.3, "b": 0.7}}
CONCEPTS = {
    "target": lambda: [tabular(problem_seed=seed) for seed in (0, 1, 2)],
    "features": lambda: [gaussians([0, 0], [2, 0]), gaussians([3, 1], [0, 1])],
    "new class": lambda: [gaussians([0, 0], [2, 0]), gaussians([0, 0], [2, 0], [1, 2])],
    "label noise": lambda: [
        gaussians([0, 0], [2, 0]),
        gaussians([1, 0], [3, 0]).with_label_noise(0.8),
    ],
    "kinds": lambda: [tabular(correlation=0.8), gaussians([0, 0], [1, -1])],
    "frames": lambda: [
        tabular(features=MIXED, correlation=0.5, problem_seed=seed) for seed in (0, 1)
    ],
    "responses": lambda: [
        tabular(task="regression", noise=stats.expon()),
        tabular(task="regression", correlation=-0.7, signal="linear"),
    ],
}


@pytest.mark.parametrize("width", [0, 12_000])
@pytest.mark.parametrize("kind", CONCEPTS)
def test_the_truth_is_calibrated_at_each_time(kind, width, assert_calibrated):
    n = 30_000
    X, y, truth = make_drift(
        n, concepts=CONCEPTS[kind](), width=width, random_state=0, return_truth=True
    )
    for start in range(0, n, 7500):
        assert_calibrated(truth, X[start : start + 7500], y[start : start + 7500])
    predicted = truth.predict(X)
    losses = (predicted - y) ** 2 if kind == "responses" else predicted != y
    tolerance = 4 * losses.std() / np.sqrt(n)
    assert truth.bayes_error_ == pytest.approx(losses.mean(), abs=tolerance)


def test_a_transition_follows_bayes_rule():
    concepts = [gaussians([0], [2]), gaussians([3], [1])]
    truth = truth_of(make_drift, n_samples=100, concepts=concepts, width=20)
    x, new = np.linspace(-2, 5, 9), 0.775  # At time 55, 15.5 of the 20 rows are over.
    pdf = stats.norm.pdf
    joint = (1 - new) * pdf(x[:, None] - [0, 2]) + new * pdf(x[:, None] - [3, 1])
    expected = joint / joint.sum(axis=1, keepdims=True)
    assert_allclose(truth.predict_proba(np.c_[np.full(9, 55), x]), expected)


def test_an_abrupt_change_falls_on_its_point():
    first, second = gaussians([0], [2]), gaussians([50], [52])
    X, _, truth = make_drift(
        10, concepts=[first, second, first], change_points=[3, 4], return_truth=True
    )
    assert X[:, 0].tolist() == list(range(10))
    assert truth.concept_.tolist() == [0, 0, 0, 1, 2, 2, 2, 2, 2, 2]
    assert_array_equal(X[:, 1] > 25, truth.concept_ == 1)
    assert_allclose(truth.predict_proba([[3, 51.5]]), second.predict_proba([[51.5]]))
    assert_allclose(truth.predict_proba([[99, 0.5]]), first.predict_proba([[0.5]]))
    assert truth.bayes_error_ == pytest.approx(stats.norm.cdf(-1), abs=5e-4)
    assert truth.is_series_


def test_the_new_concept_takes_over_linearly():
    truth = truth_of(make_drift, n_samples=100_000, width=40_000)
    shares = truth.concept_.reshape(10, -1).mean(axis=1)
    assert_allclose(shares, [0, 0, 0, 1 / 8, 3 / 8, 5 / 8, 7 / 8, 1, 1, 1], atol=0.02)


@pytest.mark.parametrize("n", [10, 200, 5000])
def test_a_sample_of_any_size_covers_the_same_times(n):
    times = truth_of(make_drift, n_samples=200).sample(n, random_state=0)[0][:, 0]
    assert (np.diff(times) >= 0).all()
    assert np.bincount((times // 20).astype(int)).tolist() == [n // 10] * 10


def test_frames_keep_their_dtypes_behind_the_time():
    concepts = CONCEPTS["frames"]()
    X, _, truth = make_drift(concepts=concepts, return_truth=True)
    assert X.columns.tolist() == ["time", "age", "n", "plan"]
    pd.testing.assert_series_equal(X.dtypes[1:], concepts[0].sample(1)[0].dtypes)
    used = concepts[0].support_ | concepts[1].support_
    assert truth.support_.tolist() == [True, *used]


def test_only_a_transition_between_other_features_needs_densities():
    rising = uniform_below(1, lambda X: X[:, 0])
    falling, narrow = (uniform_below(high, lambda X: 1 - X[:, 0]) for high in (1, 0.5))
    truth = truth_of(make_drift, concepts=[rising, falling], width=100)
    assert_allclose(truth.predict_proba([[475, 1.0]]), [[0.255, 0.745]])
    truth = truth_of(make_drift, concepts=[rising, narrow])
    assert_allclose(truth.predict_proba([[499, 0.2], [500, 0.2]])[:, 1], [0.2, 0.8])
    assert len(make_drift(concepts=[rising, narrow], width=100)[0]) == 1000
    with pytest.raises(NotImplementedError, match=r"densities.*width=0"):
        truth_of(make_drift, concepts=[rising, narrow], width=100)


@pytest.mark.parametrize(
    ("concepts", "message"),
    [
        (list, "empty"),
        (lambda: [tabular(), synth.make_xor], r"concepts\[1\] must be the truth"),
        (lambda: [truth_of(synth.make_time_series)], "independent rows"),
        (lambda: [tabular(), tabular(task="regression")], "one kind of target"),
        (lambda: [tabular(), tabular(features=3)], "same columns.*'x2'"),
        (lambda: [tabular(features={"a": {k: 1}}) for k in "xy"], "same columns.*'y'"),
        (lambda: [tabular(features={"time": stats.norm()})], "column 'time'"),
    ],
)
def test_concepts_that_do_not_fit_together(concepts, message):
    with pytest.raises(ValueError, match=message):
        make_drift(concepts=concepts())


@pytest.mark.parametrize("points", [[5], [5, 5], [0, 5], [5, 1000], [0.3, 0.6], [9, 5]])
def test_bad_change_points(points):
    with pytest.raises(ValueError, match="change_points must be 2 rising"):
        make_drift(concepts=[tabular()] * 3, change_points=points)

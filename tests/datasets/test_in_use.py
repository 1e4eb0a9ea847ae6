"""The realistic problems in recipes, plots and studies."""

import matplotlib.pyplot as plt
import pytest
from numpy.testing import assert_array_equal
from scipy import stats
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor

import sklearn_synth as synth

COLUMNS = {"wait": stats.gamma(2), "n": stats.poisson(2), "plan": {"a": 0.3, "b": 0.7}}
CONCEPTS = [
    synth.make_gaussian_mixture(means=means, return_truth=True, random_state=0)[2]
    for means in ([[0, 0], [3, 0]], [[3, 1], [0, 1]])
]
pytestmark = pytest.mark.parametrize(
    ("make", "params"),
    [
        (synth.make_tabular, {"features": COLUMNS, "signal": "network"}),
        (synth.make_tabular, {"task": "regression", "noise": stats.t(5)}),
        (synth.make_classification, {"n_features": 5}),
        (synth.make_regression, {"n_features": 5, "noise": 10}),
        (synth.make_friedman2, {"noise": 100}),
        (synth.make_friedman3, {"noise": 0.1}),
        (synth.make_drift, {"concepts": CONCEPTS, "width": 50}),
    ],
)


def test_a_saved_recipe_verifies_and_has_the_truth(make, params, tmp_path):
    params = {**params, "random_state": 0}
    synth.Recipe(make, params).build().save(tmp_path / "data.zip")
    dataset = synth.load_dataset(tmp_path / "data.zip")
    dataset.verify()
    X, _, truth = make(return_truth=True, **params)
    assert_array_equal(dataset.truth.predict(dataset.X), truth.predict(X))


def test_the_rows_can_be_plotted(make, params):
    synth.plot_dataset(*make(random_state=0, **params))
    axes = plt.gcf().axes
    plt.close("all")
    assert any(ax.has_data() for ax in axes)


def test_a_study_has_the_ceiling(make, params):
    truth = make(random_state=0, return_truth=True, **params)[-1]
    guess = DummyClassifier() if is_classifier(truth) else DummyRegressor()
    study = synth.run_study(
        {"guess": guess}, make, params=params, n_repeats=2, random_state=0
    )
    scores = study.scores.groupby("model").mean(numeric_only=True).filter(like="test_")
    assert (scores.loc["Bayes"] > scores.loc["guess"] + 0.15).all()

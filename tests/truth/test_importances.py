import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss, zero_one_loss

import sklearn_synth as synth


def truth_of(make, *args, **params):
    return make(*args, random_state=0, return_truth=True, **params)[-1]


def ishigami(X):
    x1, x2, x3 = X.to_numpy().T
    return np.sin(x1) * (1 + 0.1 * (x3 * x3) ** 2) + 7 * np.sin(x2) ** 2


@pytest.mark.parametrize(
    ("method", "published"),
    [("drop", [7.720, 6.125, 3.374]), ("shapley", [6.033, 6.125, 1.687])],
)
def test_ishigami(method, published):
    features = dict.fromkeys(["x1", "x2", "x3"], stats.uniform(-np.pi, 2 * np.pi))
    truth = truth_of(
        synth.make_tabular, features=features, signal=ishigami, task="regression"
    )
    assert_allclose(truth.feature_importances(method), published, rtol=0.02)


def test_a_correlated_column_shares_the_credit_but_is_not_missed():
    truth = truth_of(
        synth.make_tabular,
        features=2,
        correlation=0.8,
        signal=lambda X: X[:, 0],
        task="regression",
    )
    assert truth.support_.tolist() == [True, False]
    assert_allclose(truth.feature_importances(), [0.36, 0], atol=0.005)
    assert_allclose(truth.feature_importances("shapley"), [0.68, 0.32], atol=0.01)


def test_shapley_values_of_classes_add_up_to_the_explained_log_loss():
    truth = truth_of(synth.make_xor, noise=0.1).after(synth.DistractorFeatures(1))
    X, _ = truth.sample(50_000, random_state=0)
    explained = np.log(2) - stats.entropy(truth.predict_proba(X), axis=1).mean()
    shapley = truth.feature_importances("shapley")
    assert_allclose(shapley, [explained / 2, explained / 2, 0], atol=0.01)
    assert_allclose(truth.feature_importances(), [explained, explained, 0], atol=0.01)


def test_columns_that_others_give_away_are_not_missed():
    truth = truth_of(synth.make_classification, 100, 5, shuffle=False)
    assert truth.support_.tolist() == [True, True, False, False, False]
    assert_allclose(truth.feature_importances(), 0, atol=1e-6)
    assert truth.after(synth.MCARMasker()).support_.tolist() == truth.support_.tolist()


@pytest.mark.parametrize(
    ("make", "params", "expected"),
    [
        (synth.make_friedman1, {"n_features": 6}, [1, 1, 1, 1, 1, 0]),
        (synth.make_mixed_table, {"numeric": {"a": 0, "b": 1}}, [1, 1, 0, 1]),
        (synth.make_gaussian_mixture, {"means": [[0, 1], [1, 1]]}, [1, 0]),
        (
            synth.make_gaussian_mixture,
            {
                "means": [[0, 0, 0], [1, 0, 0]],
                "covariances": [[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]],
            },
            [1, 1, 0],
        ),
    ],
)
def test_support(make, params, expected):
    assert truth_of(make, **params).support_.tolist() == expected


def test_importances_need_gaps_that_tell_nothing():
    truth = truth_of(synth.make_xor).after(synth.MNARMasker())
    with pytest.raises(NotImplementedError, match=r"MNARMasker.*feature_importances"):
        truth.feature_importances()


@pytest.mark.parametrize("make", [synth.make_moons, synth.make_spirals])
@pytest.mark.parametrize("loss", ["error", "log_loss", "brier"])
def test_excess_risk_is_the_difference_of_scores_on_many_rows(make, loss):
    X, y, truth = make(300, noise=0.25, random_state=0, return_truth=True)
    model = LogisticRegression().fit(X, y)
    X, y = truth.sample(40_000, random_state=0)

    def score(each):
        if loss == "error":
            return zero_one_loss(y, each.predict(X))
        metric = log_loss if loss == "log_loss" else brier_score_loss
        return metric(y, each.predict_proba(X))

    expected = score(model) - score(truth)
    assert truth.excess_risk(model, loss, X=X) == pytest.approx(expected, abs=0.008)
    assert truth.excess_risk(truth, loss, X=X[:99]) == pytest.approx(0, abs=1e-12)


def test_excess_squared_error_of_a_line_through_a_parabola():
    truth = truth_of(synth.make_curve, shape="quadratic")
    line = LinearRegression().fit(*truth.sample(50_000, random_state=0))
    assert truth.excess_risk(line) == pytest.approx(0.36 * (81 / 5 - 9), rel=0.03)
    assert truth.excess_risk(line) == truth.excess_risk(line, "squared_error")
    with pytest.raises(ValueError, match="squared_error"):
        truth.excess_risk(line, "brier")


def test_a_model_may_lack_a_class_but_not_have_another():
    X, y, truth = synth.make_spirals(random_state=0, return_truth=True)
    model = DummyClassifier().fit(X[y > 0], y[y > 0])
    assert np.isfinite(truth.excess_risk(model, "log_loss", X=X))
    with pytest.raises(ValueError, match="label 3"):
        truth.excess_risk(DummyClassifier().fit(X, y + 1), "brier", X=X)

"""Typical research questions, each in one call, and each with its known answer."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import BayesianRidge, LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from sklearn_synth import (
    CovariateShift,
    DistractorFeatures,
    LabelFlipper,
    MARMasker,
    MCARMasker,
    MNARMasker,
    RandomRotation,
    TorchMLPClassifier,
    make_moons,
    make_tabular,
    run_study,
)

QUICK = {"n_repeats": 1, "n_test": 500, "random_state": 0}


def means(study, measure):
    return study.summary()[f"{measure}_mean"]


def test_sizes_by_gaps_with_the_ceiling_in_every_cell():
    study = run_study(
        {
            "boosting": HistGradientBoostingClassifier(max_iter=30),
            "network": make_pipeline(SimpleImputer(), TorchMLPClassifier()),
        },
        make_tabular,
        params={"signal": "trees", "correlation": 0.5, "bayes_error": 0.1},
        corruptors={"gaps": MNARMasker(), "flips": LabelFlipper()},
        apply_to={"gaps": "both", "flips": "train"},
        grid={"n_samples": [100, 1000], "gaps__rate": [0, 0.4]},
        metrics=["excess_error"],
        **QUICK,
    )
    best = means(study, "test_accuracy")["Bayes"]
    assert best[1000, 0] == pytest.approx(0.9, abs=0.04)
    assert best[1000, 0.4] < best[1000, 0] - 0.03
    excess = means(study, "excess_error")["boosting"]
    assert (excess[100] > excess[1000]).all()
    axes = study.plot(x="gaps__rate", col="n_samples")
    assert axes[0].get_ylabel() == "Excess error\n(lower is better)"


def test_imputers_by_mechanism_and_rate():
    def imputation_error(run):
        filled = run.model[0].transform(run.X_test)
        return np.mean((filled - run.clean.X_test)[np.isnan(run.X_test)] ** 2)

    imputers = {"mean": SimpleImputer(), "neighbours": KNNImputer()}
    study = run_study(
        {name: make_pipeline(i, LogisticRegression()) for name, i in imputers.items()},
        make_tabular,
        params={"n_samples": 400, "features": 4, "correlation": 0.8},
        corruptors={"gaps": MCARMasker()},
        apply_to="both",
        grid={
            "gaps": [MCARMasker(), MARMasker(), MNARMasker()],
            "gaps__rate": [0.1, 0.3],
        },
        metrics=[imputation_error],
        **QUICK,
    )
    errors = means(study, "imputation_error")
    assert errors["mean", "MCARMasker", 0.3] == pytest.approx(1, abs=0.2)
    assert errors["mean", "MNARMasker", 0.3] > 1.3
    assert (errors["neighbours"] < errors["mean"]).all()
    assert errors["Bayes"].isna().all()
    assert means(study, "test_accuracy")["Bayes"].notna().all()


def test_a_detector_of_wrong_labels_by_kind_of_noise():
    def flagged(run):
        return run.model.predict(run.X_train) != run.y_train

    def wrong(run):
        return run.y_train != run.clean.y_train

    study = run_study(
        {"vote": KNeighborsClassifier(25)},
        make_moons,
        params={"n_samples": 600, "noise": 0.15},
        corruptors={"flips": LabelFlipper(0.1)},
        apply_to="train",
        grid={"flips__mechanism": ["uniform", "instance", "boundary"]},
        metrics={
            "precision": lambda run: wrong(run)[flagged(run)].mean(),
            "recall": lambda run: flagged(run)[wrong(run)].mean(),
        },
        **QUICK | {"n_repeats": 5},
    )
    assert (means(study, "precision")["vote"] > 0.85).all()
    recall = means(study, "recall")["vote"]
    assert recall["uniform"] > 0.95 > recall["boundary"]


def test_size_by_noise_by_model():
    study = run_study(
        {"linear": LogisticRegression(), "tree": DecisionTreeClassifier(max_depth=2)},
        make_tabular,
        params={"signal": "linear"},
        grid={"n_samples": [100, 10_000], "noise": [0.5, 2]},
        metrics=["excess_log_loss"],
        **QUICK,
    )
    excess = means(study, "excess_log_loss")
    assert (excess["linear", 10_000] < excess["linear", 100] / 10).all()
    assert (excess["linear", 10_000] < excess["tree", 10_000]).all()


def test_interval_coverage_under_covariate_shift():
    def coverage(run):
        assert np.array_equal(run.X_test, run.clean.X_test[run.kept_test])
        mean, std = run.model.predict(run.X_test, return_std=True)
        return np.mean(abs(run.y_test - mean) < stats.norm.ppf(0.95) * std)

    study = run_study(
        BayesianRidge(),
        make_tabular,
        params={
            "features": 2,
            "task": "regression",
            "signal": "linear",
            "noise": lambda X: np.exp(X[:, 0] / 2),
        },
        corruptors={"shift": CovariateShift(depends_on=[0], keep=0.25)},
        apply_to="test",
        grid={"shift__strength": [0, 3]},
        metrics=[coverage],
        **QUICK | {"n_test": 4000},
    )
    covered = means(study, "coverage")["BayesianRidge"]
    assert covered[0] == pytest.approx(0.9, abs=0.04)
    assert covered[3] < 0.8


def test_trees_against_networks_as_rotation_and_useless_columns_grow():
    study = run_study(
        {
            "tree": DecisionTreeClassifier(max_depth=4),
            "network": TorchMLPClassifier(alpha=1),
        },
        make_tabular,
        params={
            "n_samples": 500,
            "features": 4,
            "signal": "trees",
            "bayes_error": 0.05,
        },
        corruptors={"useless": DistractorFeatures(), "turn": RandomRotation()},
        apply_to="both",
        grid={"useless__n_noise": [0, 20], "turn__amount": [0, 1]},
        metrics=["excess_error"],
        **QUICK,
    )
    assert means(study, "test_accuracy")["Bayes"].nunique() == 1
    excess = means(study, "excess_error")
    assert excess["tree", 20, 1] > excess["tree", 20, 0] + 0.05
    assert excess["network", 20, 0] > excess["network", 0, 0]


def test_trees_against_networks_over_many_problems_as_latex():
    study = run_study(
        {
            "tree": DecisionTreeClassifier(max_depth=6),
            "net": TorchMLPClassifier(alpha=1),
        },
        make_tabular,
        params={"n_samples": 500, "features": 4, "bayes_error": 0.05},
        grid={"signal": ["trees", "linear"]},
        metrics="excess_error",
        **QUICK | {"n_repeats": 6},
    )
    assert "problem_seed varies" in study.description
    lead = study.compare("tree", "net")
    assert lead["difference"]["trees"] < 0 < lead["low"]["linear"]
    mean, error = study.summary().loc[("tree", "trees")].iloc[:2]
    assert f"\ntrees & {mean:.3f} ({error:.3f}) & " in study.to_latex()


def test_bias_and_coverage_of_a_coefficient_after_imputation():
    def linear(random_state):
        x, noise = np.random.default_rng(random_state).normal(size=(2, 200))
        return x[:, None], x + noise

    def slope(run):
        fit = stats.linregress(run.model.transform(run.X_train)[:, 0], run.y_train)
        return {
            "bias": fit.slope - 1,
            "covered": abs(fit.slope - 1) < 1.97 * fit.stderr,
        }

    study = run_study(
        {
            "mean": SimpleImputer(),
            "one": SimpleImputer(strategy="constant", fill_value=1),
        },
        linear,
        test_rows="redraw",
        corruptors={"gaps": MCARMasker()},
        apply_to="train",
        grid={"gaps__rate": [0, 0.5]},
        metrics=[slope],
        n_repeats=200,
        random_state=0,
    )
    # With half of x set to 1, its variance is 0.75 and its covariance with y is 0.5.
    assert_allclose(means(study, "bias"), [0, 0, 0, -1 / 3], atol=0.025)
    assert_allclose(means(study, "covered")[:3], 0.95, atol=0.045)
    assert means(study, "covered")["one", 0.5] < 0.2


def test_training_and_test_score_against_depth():
    study = run_study(
        {"tree": DecisionTreeClassifier(), "linear": LogisticRegression()},
        make_moons,
        params={"n_samples": 300, "noise": 0.35},
        grid={"tree__max_depth": [1, 2, 4, 8, 30]},
        return_train_score=True,
        random_state=0,
    )
    train, test = means(study, "train_accuracy"), means(study, "test_accuracy")
    assert train["tree"].is_monotonic_increasing
    assert train["tree", 30] == 1
    assert test["tree"].idxmax() in (2, 4)
    assert test["Bayes"].min() > test.drop("Bayes").max()
    for y in ("train_accuracy", "test_accuracy"):
        _, linear, bayes = study.plot(y=y).lines
        assert np.ptp(linear.get_ydata()) == np.ptp(bayes.get_ydata()) == 0
        assert bayes.get_linestyle() == "--"


def test_conformal_coverage_under_a_shift_with_its_density_ratio_as_weights():
    class Halved(LinearRegression):
        """Fits on half of the rows, and keeps the errors on the others."""

        def fit(self, X, y):
            super().fit(X[::2], y[::2])
            self.X_, self.errors_ = X[1::2], abs(y - self.predict(X))[1::2]
            return self

    def coverage(run):
        errors = abs(run.y_test - run.model.predict(run.X_test))
        weights = run.corruptors["shift"].density_ratio(run.model.X_)
        cut = partial(np.quantile, run.model.errors_, 0.9, method="inverted_cdf")
        return {
            "plain": np.mean(errors <= cut()),
            "weighted": np.mean(errors <= cut(weights=weights)),
        }

    study = run_study(
        Halved(),
        make_tabular,
        params={"n_samples": 2000, "features": 2, "task": "regression"}
        | {"signal": "linear", "noise": lambda X: np.exp(X[:, 0] / 2)},
        corruptors={"shift": CovariateShift(depends_on=[0], keep=0.25)},
        apply_to="test",
        grid={"shift__strength": [0, 3]},
        metrics=[coverage],
        n_repeats=10,
        random_state=0,
    )
    assert means(study, "plain")["Halved", 3] < 0.8
    assert_allclose(means(study, "weighted")["Halved"], 0.9, atol=0.025)

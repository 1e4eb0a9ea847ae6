"""No model is above "Bayes" beyond chance, whatever the scorer and the damage."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer, mean_pinball_loss
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from sklearn_synth import (
    DistractorFeatures,
    GaussianNoise,
    LabelFlipper,
    LabelShift,
    MCARMasker,
    MNARMasker,
    OutlierInjector,
    ResponseContaminator,
    difficulty_curve,
    make_curve,
    make_gaussian_mixture,
    make_moons,
    make_tabular,
    robustness_curve,
    run_study,
)

CLASS_SCORERS = [
    *("accuracy", "balanced_accuracy", "f1"),
    *("roc_auc", "neg_log_loss", "neg_brier_score"),
]


def assert_nothing_is_above(study):
    assert study.truths == ("Bayes",)
    for measure in study.measures:
        for name in set(study.scores["model"]) - {"Bayes"}:
            lead = study.compare("Bayes", name, y=measure, confidence=0.999)
            assert (lead["high"] >= 0).all(), (measure, name)
            assert (lead["difference"] > -0.01).all(), (measure, name)


@pytest.mark.parametrize("weights", [[0.5, 0.5], [0.9, 0.1]])
def test_no_classifier_is_above_bayes(weights):
    qda = make_pipeline(SimpleImputer(add_indicator=True), GaussianNB())
    models = {
        "plain": qda,
        "eager": FixedThresholdClassifier(qda, threshold=weights[1]),
        "weighted": make_pipeline(qda[0], LogisticRegression(class_weight="balanced")),
    }
    damages = [None, GaussianNoise(0.7), MNARMasker(0.3), LabelFlipper(0.15)]
    study = run_study(
        models,
        make_gaussian_mixture,
        params={"n_samples": 2000, "means": [[0, 0], [1, 1]], "weights": weights},
        corruptors={"damage": None},
        apply_to="both",
        grid={"damage": damages},
        scoring=CLASS_SCORERS,
        n_repeats=3,
        n_test=3000,
        random_state=0,
    )
    assert_nothing_is_above(study)


def test_no_regressor_is_above_bayes():
    damages = [None, GaussianNoise(0.5), MCARMasker(0.3), ResponseContaminator(0.2)]
    study = run_study(
        make_pipeline(SimpleImputer(), LinearRegression()),
        make_tabular,
        params={
            "features": 2,
            "signal": "linear",
            "task": "regression",
            "noise": stats.expon(),
        },
        corruptors={"damage": None},
        apply_to="both",
        grid={"damage": damages},
        scoring=["neg_mean_squared_error", "neg_mean_absolute_error"],
        n_repeats=3,
        n_test=500,
        random_state=0,
    )
    assert_nothing_is_above(study)
    # About its median, a standard exponential deviates by log 2; about its mean, 2 / e.
    error = study.summary()["test_neg_mean_absolute_error_mean"]["Bayes", "None"]
    assert -error == pytest.approx(np.log(2), abs=0.06)
    lead = study.compare("Bayes", "Pipeline", y="neg_mean_absolute_error")
    assert lead["difference"]["None"] == pytest.approx(2 / np.e - np.log(2), abs=0.025)


def test_the_rules_reach_their_closed_forms():
    scoring = {"balanced": "balanced_accuracy", "f2": make_scorer(fbeta_score, beta=2)}
    study = run_study(
        GaussianNB(),
        make_gaussian_mixture,
        params={"means": [[0], [2]], "weights": [0.9, 0.1]},
        scoring=scoring,
        n_repeats=1,
        n_test=100_000,
        random_state=0,
    )
    cuts = np.linspace(0, 3, 1000)
    found, false = 0.1 * stats.norm.sf(cuts - 2), 0.9 * stats.norm.sf(cuts)
    best = [stats.norm.cdf(1), np.max(5 * found / (0.4 + found + false))]
    assert_allclose(
        study.scores.iloc[1][["test_balanced", "test_f2"]].tolist(), best, atol=0.01
    )

    pinball = make_scorer(mean_pinball_loss, alpha=0.9, greater_is_better=False)
    options = {"param_name": "noise", "param_range": [1], "random_state": 0}
    curve = difficulty_curve(LinearRegression(), make_curve, scoring=pinball, **options)
    loss = -curve.summary().loc[("Bayes", 1), "test_mean"]
    assert loss == pytest.approx(stats.norm.pdf(stats.norm.ppf(0.9)), abs=0.006)


def test_a_given_truth_follows_noise_on_the_features():
    X, y, truth = make_gaussian_mixture(
        4000,
        means=[[0, 0], [0, 0]],
        covariances=[0.1, 1],
        random_state=0,
        return_truth=True,
    )
    curve = robustness_curve(
        {"QDA": QuadraticDiscriminantAnalysis(), "best": truth},
        X,
        y,
        corruptor=GaussianNoise(),
        param_range=[0.5],
        apply_to="both",
        n_repeats=1,
        random_state=0,
    )
    # With variances 0.35 and 1.25, the squared radii are exponential.
    cut = 2 * np.log(1.25 / 0.35) / (1 / 0.35 - 1 / 1.25)
    best = (1 - np.exp(-cut / 0.7) + np.exp(-cut / 2.5)) / 2
    assert_allclose(curve.summary().loc["best"].filter(like="mean"), best, atol=0.02)
    assert curve.compare("best", "QDA")["difference"].item() > -0.005


def test_bayes_weighs_rare_classes_for_balanced_accuracy():
    curve = difficulty_curve(
        SVC(class_weight="balanced"),
        make_moons,
        param_name="noise",
        param_range=[0.5],
        generator_params={"n_samples": (950, 50)},
        scoring="balanced_accuracy",
        random_state=0,
    )
    assert curve.summary().loc[("SVC", 0.5), "test_mean"] > 0.78
    assert curve.compare("Bayes", "SVC")["difference"].item() > 0


def test_bayes_follows_a_shift_of_the_classes():
    study = run_study(
        GaussianNB(),
        make_gaussian_mixture,
        params={"means": [[0], [1]]},
        corruptors={"shift": LabelShift([0.9, 0.1])},
        apply_to="test",
        scoring=["accuracy", "balanced_accuracy"],
        random_state=0,
    )
    bayes = study.summary().loc["Bayes"].filter(regex="test.*mean")
    assert_allclose(bayes, [0.901, stats.norm.cdf(0.5)], atol=0.025)


@pytest.mark.parametrize(
    ("corruptor", "levels", "apply_to"),
    [(MCARMasker(), [0, 1], "test"), (DistractorFeatures(), [0, 3], "both")],
)
def test_a_truth_reads_gaps_and_added_columns(corruptor, levels, apply_to):
    X, y, truth = make_moons(200, noise=0.2, random_state=0, return_truth=True)
    options = {"corruptor": corruptor, "param_range": levels, "apply_to": apply_to}
    curve = robustness_curve({"best": truth}, X, y, n_repeats=1, **options)
    clean = truth.score(X, y)
    expected = [clean, 0.5 if apply_to == "test" else clean]
    assert_allclose(curve.summary().loc["best", "test_mean"], expected)


def test_without_an_answer_bayes_is_scored_on_undamaged_rows(spy):
    options = {"params": {"noise": 0.3}, "n_repeats": 2, "random_state": 0}
    damage = {"corruptors": {"outliers": OutlierInjector(0.3)}, "apply_to": "test"}
    study = run_study(GaussianNB(), make_moons, **damage, **options)
    assert study.truths == ("Bayes (undamaged)",)
    clean = run_study(GaussianNB(), make_moons, **options)
    assert_array_equal(*(s.scores["test_accuracy"][2:] for s in (study, clean)))
    with pytest.raises(ValueError, match=r"needs the truth after damage.*OutlierInj"):
        run_study(spy, make_moons, metrics=["excess_error"], **damage, **options)
    assert not spy.fits


def test_a_scorer_without_a_known_rule_has_no_ceiling():
    X, y, truth = make_moons(100, noise=0.3, random_state=0, return_truth=True)
    options = {"params": {"noise": 0.3}, "n_repeats": 1, "random_state": 0}
    alone = run_study(GaussianNB(), make_moons, scoring="precision", **options)
    assert list(alone.scores["model"]) == ["GaussianNB"]
    mixed = run_study(GaussianNB(), make_moons, scoring=["precision", "f1"], **options)
    assert mixed.ceilings == ("test_f1",)
    assert mixed.scores["test_precision"].isna().tolist() == [False, True]
    given = run_study({"best": truth}, (X, y), scoring="precision", n_repeats=1)
    assert given.truths == ()
    assert given.scores["test_precision"].min() > 0.5


def test_excess_risks_are_expected_differences():
    excesses = {"excess_error": "accuracy", "excess_log_loss": "neg_log_loss"}
    excesses |= {"excess_brier": "neg_brier_score"}
    study = run_study(
        HistGradientBoostingClassifier(max_iter=5),
        make_gaussian_mixture,
        params={"n_samples": 100, "means": [[0, 0], [1, 1]]},
        corruptors={"gaps": MNARMasker(0.3)},
        apply_to="both",
        scoring=list(excesses.values()),
        metrics=list(excesses),
        n_repeats=1,
        n_test=40_000,
        random_state=0,
    )
    model, bayes = (row for _, row in study.scores.iterrows())
    for metric, scorer in excesses.items():
        assert bayes[metric] == pytest.approx(0, abs=1e-12)
        difference = bayes[f"test_{scorer}"] - model[f"test_{scorer}"]
        assert model[metric] == pytest.approx(difference, abs=0.006)
        assert model[metric] > 0.01


def test_a_metric_sees_the_truth_before_and_after_the_damage():
    def added_variance(run):
        return run.truth.bayes_error_ - run.clean.truth.bayes_error_

    study = run_study(
        LinearRegression(),
        make_curve,
        params={"shape": "linear", "n_samples": 5000},
        corruptors={"up": ResponseContaminator(0.5, shift=2)},
        apply_to="test",
        metrics=["excess_squared_error", added_variance],
        n_repeats=1,
        random_state=0,
    )
    # Half of the responses rise by 2: their mean by 1, and their variance by 1.
    assert_allclose(
        study.scores.loc[0, list(study.measures[:2])].tolist(), 1, atol=0.03
    )

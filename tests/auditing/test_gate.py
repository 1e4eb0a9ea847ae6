"""The gate fails safe, and a model is read and scored as what it is."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from sklearn_synth import GaussianNoise, MCARMasker, UnitError, audit

RNG = np.random.default_rng(0)
X = RNG.normal(size=(600, 3))
LOGITS = X @ [3, 1, 0]
y = (RNG.random(600) < expit(LOGITS)).astype(int)
MODEL = LogisticRegression().fit(X, y)
SHIFT = FunctionTransformer(lambda X: X + 1)
PINBALL = metrics.make_scorer(
    metrics.mean_pinball_loss, alpha=0.9, greater_is_better=False
)
NOISE = GaussianNoise(0.05, columns=0)


def run(model, X=X, y=y, corruptors=NOISE, **options):
    options = {"n_repeats": 2, "random_state": 0} | options
    return audit(model, X, y, corruptors=corruptors, **options)


def fails(report, match, max_drop=0.05):
    with pytest.raises(AssertionError, match=match):
        report.check(max_drop)


@pytest.mark.parametrize("seed", range(10))
def test_a_wrong_unit_that_ruins_a_linear_model_never_passes(seed):
    X = np.random.default_rng(seed).lognormal(size=(200, 2))
    y = X.sum(axis=1) + RNG.normal(size=200)
    model = Ridge().fit(X[100:], y[100:])
    report = run(model, X[:100], y[:100], UnitError(0.05, factor=100), n_repeats=5)
    fails(report, "r2 drops by")
    assert (report.findings["low"] > 0).all()


@pytest.mark.parametrize(
    ("value", "message"),
    [(np.nan, "missing values"), (np.inf, "infinity"), (1e300, "The score is -inf")],
)
def test_a_prediction_that_is_no_number_fails_any_limit(value, message):
    def model(X):
        return np.where(np.isnan(X[:, 0]), value, X[:, 0])

    fails(run(model, y=X[:, 0], corruptors=MCARMasker(columns=0)), message, 1e308)


def test_a_score_of_nan_fails():
    def scoring(model, rows, y):
        return 1.0 * (model is MODEL) if np.isin(rows, X).all() else np.nan

    fails(run(MODEL, scoring=scoring), "The score is nan")


@pytest.mark.parametrize("tuned_by", [None, "roc_auc", "average_precision"])
def test_a_shift_of_all_scores_fails_by_the_decisions(tuned_by):
    model = GridSearchCV(MODEL, {"tol": [1e-4]}, scoring=tuned_by, cv=2).fit(X, y)
    report = run(model, corruptors=SHIFT)
    (finding,) = report.findings.itertuples()
    before, after = (
        metrics.balanced_accuracy_score(y, model.predict(rows)) for rows in (X, X + 1)
    )
    assert (finding.drop, finding.decision_drop) == pytest.approx((0, before - after))
    assert report.scoring == (tuned_by or "roc_auc")
    fails(report, "balanced_accuracy by")
    assert "decision_drop" not in run(model, scoring="roc_auc").findings


@pytest.mark.parametrize("scoring", [None, "accuracy", "neg_log_loss", "f1"])
def test_the_chance_of_the_other_class_fails_and_the_report_says_so_first(scoring):
    report = run(lambda X: expit(-X @ [3, 1, 0]), y=y == 1, scoring=scoring)
    fails(report, "no better than chance", max_drop=10)
    assert "Do not ship: the clean score is below chance" in report.to_html()


def test_a_constant_is_no_better_than_chance_and_a_sound_model_is():
    fails(run(DummyClassifier().fit(X, y)), "no better than chance")
    fails(run(lambda X: np.ones(len(X), int), y=LOGITS > 2, scoring="recall"), "chance")
    high = run(lambda X: X[:, 0] + 1.3, y=X[:, 0] + X[:, 1], scoring=PINBALL)
    high.check(0.05)  # Its R² is negative.
    common = (LOGITS > -2).astype(int)
    report = run(MODEL, y=common, scoring="recall")
    assert report.baseline < report.chance == 1
    report.check(0.05)


def test_a_fault_that_changes_no_cell_is_not_tried_and_fails_if_it_was_asked_for():
    report = run(MODEL, corruptors={"noise": NOISE, "none": GaussianNoise(0)})
    assert report.findings["corruptor"].tolist() == ["noise"]
    assert set(report.not_tried["corruptor"]) == {"none"}
    fails(report, "none in 0: not tried, as it changes no cell")
    alone = run(MODEL, corruptors=FunctionTransformer())
    fails(alone, "not tried")
    assert "No verdict yet" in alone.to_html()
    assert "1 not tried" in repr(alone)
    assert not alone.plot().patches


TABLE = pd.DataFrame(
    {
        "amount": np.rint(1000 * np.exp(X[:, 0])),
        "year": RNG.integers(1950, 2020, 600),
        "rating": RNG.integers(1, 6, 600),
        "zip code": RNG.integers(10_000, 99_999, 600),
        "town": RNG.choice(["Oslo", "Bern"], 600),
        "floor": RNG.choice(["1", "2"], 600),
    }
)


def test_the_default_faults_suit_their_columns():
    seen = []

    def model(X):
        seen.extend(X["town"].dropna())
        return (X["amount"] > 1000).to_numpy(int)

    report = run(model, TABLE, corruptors=["auto", NOISE], n_repeats=1)
    columns = report.findings.groupby("corruptor")["column"].agg(set)
    assert columns["wrong unit"] == columns["GaussianNoise"] == {"amount"}
    assert columns["outage"] == set(TABLE)
    assert {"oSLO", "bERN"} < set(seen)
    assert report.not_tried[["corruptor", "column"]].to_numpy().tolist() == [
        ["renamed", "floor"]
    ]
    report.check(max_drop=1)


def test_an_amount_read_as_text_is_named():
    table = pd.DataFrame({"amount": [" ", *TABLE["amount"][1:].astype(str)]})

    def model(X):
        return (pd.to_numeric(X["amount"], errors="coerce") > 1000).to_numpy(int)

    report = run(model, table, corruptors="auto", n_repeats=1)
    assert "wrong unit" in set(report.not_tried["corruptor"])
    fails(report, "wrong unit in amount: not tried.*numbers as text", max_drop=1)
    assert "holds numbers as text" in report.to_html()


def test_the_main_column_of_an_imbalanced_table_leads():
    X = RNG.normal(size=(6000, 3))
    y = RNG.random(6000) < expit(X @ [0.05, 2, 0.7] - 4.7)
    model = HistGradientBoostingClassifier(max_iter=20, class_weight="balanced")
    report = run(model.fit(X[3000:], y[3000:]), X[:3000], y[:3000], "auto", n_repeats=1)
    assert report.findings["column"][report.findings["column"] != "(all)"].iloc[0] == 1


@pytest.mark.parametrize(
    "options",
    [
        {"scoring": "f1_macro"},
        {"scoring": ["accuracy", "f1_macro"], "refit": "f1_macro"},
    ],
)
def test_a_search_is_audited_by_its_own_scorer(options):
    model = make_pipeline(GridSearchCV(MODEL, {"tol": [1e-4]}, cv=2, **options)).fit(
        X, y
    )
    report = run(model)
    assert (report.scoring, report.baseline) == ("f1_macro", model.score(X, y))


@pytest.mark.parametrize("scoring", ["average_precision", "recall", "neg_brier_score"])
def test_the_second_of_two_words_is_the_positive_class(scoring):
    words = np.where(y, "Yes", "No")
    report = run(LogisticRegression().fit(X, words), y=words, scoring=scoring)
    assert report.baseline == pytest.approx(metrics.get_scorer(scoring)(MODEL, X, y))
    assert "The positive class is <bdi>Yes" in report.to_html()


def three(X):
    return softmax(3 * X, axis=1)


CODES = three(X + RNG.normal(size=X.shape)).argmax(axis=1)


@pytest.mark.parametrize(
    ("model", "target", "rows"),
    [
        (lambda X: three(X).astype("float16"), CODES, CODES >= 0),
        (three, np.eye(3)[CODES], CODES >= 0),
        (three, np.array(list("abc"))[CODES], CODES >= 0),
        (three, CODES, CODES != 1),
        (lambda X: 3 * X, CODES, CODES >= 0),
    ],
    ids=["float16", "one-hot", "words", "a class is absent", "logits"],
)
def test_bare_scores_of_three_classes_are_a_classifiers(model, target, rows):
    report = run(model, X[rows], target[rows], GaussianNoise(1))
    codes, chances = CODES[rows], three(X[rows])
    aucs = [metrics.roc_auc_score(codes == c, chances[:, c]) for c in set(codes)]
    assert report.baseline == pytest.approx(np.mean(aucs), abs=0.001)
    assert (report.chance, report.scoring) == (0.5, "roc_auc_ovr")
    assert report.findings[["drop", "decision_drop"]].iloc[0].min() > 0.05


def test_the_scorer_decides_how_bare_numbers_are_read():
    def logits(X):
        return X @ [3, 1, 0]

    def counts(X):
        return expit(logits(X)) / 3

    assert run(logits).baseline == pytest.approx(metrics.roc_auc_score(y, LOGITS))
    assert run(logits, scoring="accuracy").baseline == np.mean((LOGITS > 0) == y)
    r2 = pytest.approx(metrics.r2_score(y, counts(X)))
    assert run(counts, scoring="r2").baseline == r2
    assert (
        run(counts, scoring=lambda m, X, y: metrics.r2_score(y, m.predict(X))).baseline
        == r2
    )
    assert run(lambda X: logits(X) > 0).scoring == "balanced_accuracy"
    assert run(LinearSVC().fit(X, CODES), y=CODES).scoring == "balanced_accuracy"


@pytest.mark.parametrize(
    ("model", "target", "scoring", "message"),
    [
        (lambda X: np.arange(len(X)) % 30, np.arange(600) % 30, None, "Pass a scoring"),
        (lambda X: X[:, 0], np.array(list("abc"))[CODES], None, "Pass a scoring"),
        (lambda X: 100 * expit(LOGITS), y, None, "seem to be no logits"),
        (lambda X: Ridge().fit(X, y).predict(X), y, "accuracy", "seem to be no logits"),
        (three, np.where(y, "a", "c"), None, "classes_"),
        (
            lambda X: expit(X[:, 0]),
            y,
            metrics.make_scorer(np.dot),
            "numbers, or labels",
        ),
    ],
)
def test_an_output_with_two_readings_is_refused(model, target, scoring, message):
    with pytest.raises(ValueError, match=message):
        run(model, y=target, scoring=scoring)


@pytest.mark.parametrize("shift", [0.2, 2])
def test_a_threshold_that_the_clean_rows_do_not_show_decides_what_changed(shift):
    apart = np.column_stack([np.where(y, 2.0, -2.0), X[:, 1:] / 10])
    model = FixedThresholdClassifier(MODEL, threshold=0.9).fit(X, y)
    move = FunctionTransformer(lambda X: X * [0.2 * shift, 1, 1])
    expected = np.mean(model.predict(move.transform(apart)) != model.predict(apart))
    assert run(model, apart, corruptors=move).findings["changed"].item() == expected


def test_a_rule_that_overrides_the_scores_is_heard():
    class Cautious(LogisticRegression):
        def predict(self, X):
            return np.where(X[:, 2] > 50, 0, super().predict(X))

    model = Cautious().fit(X * [1, 1, 0], y)
    report = run(model, corruptors=FunctionTransformer(lambda X: X + np.r_[0, 0, 100]))
    assert report.findings["changed"].item() == model.predict(X).mean()


@pytest.mark.parametrize("scoring", [None, "neg_log_loss", "accuracy"])
def test_weights_count_as_repeated_rows(scoring):
    weights = RNG.integers(0, 4, 600)
    rows = np.repeat(np.arange(600), weights)
    squash = FunctionTransformer(np.sign)
    weighted = run(MODEL, corruptors=squash, scoring=scoring, sample_weight=weights)
    repeated = run(MODEL, X[rows], y[rows], squash, scoring=scoring)
    assert_allclose(
        [weighted.baseline, weighted.chance], [repeated.baseline, repeated.chance]
    )
    numbers = weighted.findings.columns.drop(["low", "high"])
    pd.testing.assert_frame_equal(
        weighted.findings[numbers], repeated.findings[numbers]
    )


@pytest.mark.parametrize("library", [pd, pl])
def test_a_group_has_its_own_findings_and_can_fail_alone(library):
    is_small = np.arange(600) < 40
    table = library.DataFrame(
        {"x": X[:, 0], "region": np.where(is_small, "small", "large")}
    )

    def model(X):
        x, region = np.asarray(X["x"]), np.asarray(X["region"])
        return np.where(np.isnan(x), 2.0 * (region == "small"), x)

    options = {"corruptors": MCARMasker(1, columns="x"), "by": "region"}
    report = run(model, table, X[:, 0], scoring="neg_mean_squared_error", **options)
    losses = (X[:, 0] - 2 * is_small) ** 2
    assert report.findings.set_index("group")["drop"].to_dict() == pytest.approx(
        {
            "(all)": losses.mean(),
            "small": losses[:40].mean(),
            "large": losses[40:].mean(),
        }
    )
    fails(report, "1 of 3 trials.*\n.*group small", max_drop=2)


@pytest.mark.parametrize("name", ["by", "sample_weight"])
def test_a_series_in_another_order_is_refused(name):
    table, values = pd.DataFrame(X), pd.Series(np.ones(600))[::-1]
    with pytest.raises(ValueError, match=f"{name} has another index than X"):
        run(MODEL, table, **{name: values})


def test_a_group_that_lacks_a_class_is_named():
    with pytest.raises(ValueError, match=r"group '0' of `by` is nan.*lack a class"):
        run(MODEL, by=y)


def test_models_meet_the_same_damage_and_are_compared_in_pairs():
    def old(X):
        return X[:, 0]

    def new(X):
        return np.nan_to_num(X[:, 0]).clip(-4, 4)

    faults = {"unit": UnitError(0.05, 100, columns=0), "gaps": MCARMasker(columns=0)}
    options = {"y": X[:, 0] + X[:, 1] / 3, "corruptors": faults}
    report = run({"old": old, "new": new, "same": new}, **options)
    report = pickle.loads(pickle.dumps(report))
    findings = report.findings.set_index(["model", "corruptor"]).sort_index()
    alone = run(new, **options).findings.set_index("corruptor").sort_index()
    pd.testing.assert_frame_equal(findings.loc["new"], alone)
    unit, gaps = report.compare("new", "old").itertuples()
    scores = findings["score"]
    assert unit.difference == pytest.approx(
        scores["new", "unit"] - scores["old", "unit"]
    )
    assert 0 < unit.low < unit.difference < unit.high
    assert (gaps.crashed, np.isnan(gaps.difference)) == ("old", True)
    assert not report.compare("new", "same").iloc[:, :3].any(axis=None)
    report.check(max_drop=1, model="new")
    fails(report, "old: gaps in 0", max_drop=1)
    assert list(report.baseline.index) == ["old", "new", "same"]
    assert len(report.plot()) == 3
    with pytest.raises(ValueError, match="no model 'newer'"):
        report.compare("newer", "old")


def test_a_model_that_has_collapsed_to_a_constant_fails():
    never = FixedThresholdClassifier(MODEL, threshold=1.1).fit(X, y)
    fails(run(never, scoring="recall"), "no better than chance")
    median = {"y": np.exp(LOGITS), "scoring": "neg_mean_absolute_error"}
    fails(run(lambda X: np.ones(len(X)), **median), "no better than chance")


def test_an_infinite_prediction_fails_under_a_scorer_that_bears_it():
    def model(X):
        return np.where(abs(X[:, 0]) > 20, np.inf, X[:, 0])

    near = metrics.make_scorer(lambda y, predicted: np.mean(abs(y - predicted) < 0.1))
    report = run(model, y=X[:, 0], corruptors=UnitError(0.01, columns=0), scoring=near)
    fails(report, "predicts infinity")


def test_one_huge_prediction_hides_no_change_in_the_others():
    def model(X):
        return np.exp(10 * X[:, 0]).astype("float32")

    options = {"corruptors": SHIFT, "scoring": "neg_median_absolute_error"}
    drop = run(model, y=model(X), **options).findings["drop"].item()
    assert drop == pytest.approx(np.median(model(X + 1) - model(X)), rel=1e-3)


def test_a_group_that_suffers_alone_decides_the_verdict():
    table = np.column_stack([X[:, :2], np.arange(600) < 12])

    def model(X):
        return X[:, 0] + X[:, 1] * X[:, 2]

    report = run(model, table, model(table), GaussianNoise(1, columns=1), by=2)
    assert "Do not ship yet" in report.to_html()
    assert "for the group" in report.to_html()


def test_columns_of_one_name_are_damaged_one_by_one():
    def model(X):
        return X.iloc[:, 1].fillna(0)

    table = pd.DataFrame(X[:, :2], columns=["a", "a"])
    found = run(model, table, X[:, 1], "auto", n_repeats=1).findings
    drops = found.query("corruptor == 'outage'")["drop"]
    assert drops.tolist() == pytest.approx([1, 0], abs=0.01)

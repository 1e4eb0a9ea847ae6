import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, get_scorer, make_scorer
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from sklearn_synth import (
    CategorySwapper,
    DistractorFeatures,
    GaussianNoise,
    LabelFlipper,
    MCARMasker,
    audit,
)

MSE = "neg_mean_squared_error"


class Rule:
    """No estimator, only a function of X. It keeps the tables that it is given."""

    def __init__(self, function):
        self.function, self.seen = function, []

    def predict(self, X):
        self.seen.append(X)
        return self.function(X)


def normal_rows(n_rows, n_columns=2, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns))


def first_column(X):
    return np.nan_to_num(X[:, 0])


def encode_penguins(X):
    """Turn any container of the penguins into numbers, as a tolerant model would."""
    columns = [np.asarray(c, dtype=object) for c in np.asarray(X, dtype=object).T]
    island, sex, _, clutch, date, flipper, nitrogen = map(pd.Series, columns)
    flags = [island == "Biscoe", island == "Dream", sex == "MALE"]
    numbers = [clutch, pd.to_datetime(date).dt.day_of_year, flipper, nitrogen]
    return np.column_stack([c.astype(float) for c in flags + numbers])


@pytest.mark.parametrize(
    ("task", "container"),
    [("class", "pandas"), ("number", "polars"), ("class", "array")],
)
def test_a_real_table_needs_no_other_argument(penguins, task, container):
    X, y = penguins[0], penguins[1][task]
    tree = {"class": DecisionTreeClassifier, "number": DecisionTreeRegressor}[task]
    X_test, y_test = X[1::2], y[1::2]
    if container == "polars":
        X_test, y_test = pl.from_pandas(X_test), pl.from_pandas(y_test)
    elif container == "array":
        X_test, y_test = X_test.to_numpy(), y_test.to_numpy()

    def encode(rows):
        return encode_penguins(rows.to_pandas() if container == "polars" else rows)

    fitted = tree(max_depth=4, random_state=0).fit(encode_penguins(X[::2]), y[::2])
    model = make_pipeline(FunctionTransformer(encode).fit(X), fitted)
    report = audit(model, X_test, y_test, n_repeats=1, random_state=0)
    findings = report.findings
    if container == "array":
        findings = findings.replace({"column": dict(enumerate(X.columns))})
    scorer = get_scorer({"class": "roc_auc_ovr", "number": "r2"}[task])
    assert report.baseline == pytest.approx(scorer(model, X_test, y_test))
    assert findings["error"].isna().all()
    tried = findings.groupby("column")["corruptor"].agg(set)
    assert all({"gaps", "outage"} < faults for faults in tried.drop("(all)"))
    tried = tried.map(lambda faults: faults - {"gaps", "outage"})
    assert tried["flipper"] == {"zeros", "noise", "outliers", "wrong unit"}
    assert tried["sex"] == {"wrong category", "new category", "typos", "renamed"}
    assert tried["full clutch"] == {"wrong category"}
    assert tried["egg date"] == {"wrong year"}
    worst = findings.query("column != '(all)'")["column"].iloc[0]
    assert worst in ("flipper", "island")
    assert not findings.query("column == 'comments'")[["drop", "high"]].any(axis=None)


def test_weak_points_rank_first_and_unused_columns_drop_exactly_zero():
    X = pd.DataFrame(normal_rows(400, 3), columns=["weak", "unused", "strong"])
    model = Rule(lambda X: X.fillna(0).to_numpy() @ [0.3, 0, 2])
    y = model.predict(X) + normal_rows(400, seed=1)[:, 0]
    findings = audit(model, X, y, n_repeats=2, random_state=0).findings
    assert list(findings) == [
        *("corruptor", "column", "level", "score", "drop"),
        *("low", "high", "changed", "error"),
    ]
    assert findings["drop"].is_monotonic_decreasing
    for _, same_fault in findings.query("level == 'severe'").groupby("corruptor"):
        columns = same_fault.query("column != '(all)'")["column"].tolist()
        assert columns[0] == "strong"
    unused = findings.query("column == 'unused'")[["drop", "low", "high", "changed"]]
    assert unused.shape == (11, 4)
    assert (unused == 0).all(axis=None)


def test_an_encoder_that_crashes_on_a_new_level_is_a_finding(penguins):
    X, y = penguins[0][["island", "sex"]], penguins[1]["class"]
    tolerant = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    encoders = make_column_transformer(
        (OneHotEncoder(), ["island"]), (tolerant, ["sex"])
    )
    model = make_pipeline(encoders, DecisionTreeClassifier()).fit(X, y)
    before = pickle.dumps(model), X.copy()
    new = {"new": CategorySwapper(unseen=True)}
    report = audit(model, X, y, corruptors=new, random_state=0)
    assert report.findings["column"].tolist() == ["island", "(all)", "sex"]
    assert report.findings["error"].notna().tolist() == [True, True, False]
    with pytest.raises(AssertionError, match=r"new in island .*unknown categories"):
        report.check(max_drop=1)
    assert pickle.dumps(model) == before[0]
    assert X.equals(before[1])


def test_damage_is_plausible_and_keeps_the_dtypes(penguins):
    X = penguins[0][["flipper", "full clutch", "island"]].assign(
        amount=np.arange(342) % 7 * 0.3, count=pd.array(np.arange(342) % 5, "Int64")
    )
    model = Rule(lambda X: np.zeros(len(X)))
    audit(model, X, np.zeros(342), n_repeats=1, random_state=0)
    for seen in model.seen:
        assert not (seen[["flipper", "amount", "count"]] < 0).any(axis=None)
        assert not (seen[["flipper", "count"]] % 1 > 0).any(axis=None)
        assert (seen["island"].dtype, seen["count"].dtype) == ("category", "Int64")
    complete = [seen for seen in model.seen if seen.notna().all(axis=None)]
    assert {
        (str(s["flipper"].dtype), str(s["full clutch"].dtype)) for s in complete
    } == {("int64", "bool")}


def test_a_batch_of_nothing_but_gaps_raises_no_false_alarm():
    X = pd.DataFrame({"word": pd.Series(["a", "bb"] * 50, dtype=object)})
    model = Rule(lambda X: X["word"].infer_objects().str.len().fillna(1).to_numpy(int))
    gaps = [MCARMasker(0.5)]
    report = audit(model, X, [1, 2] * 50, corruptors=gaps, random_state=0)
    assert report.findings["drop"][0] == pytest.approx(0.25, abs=0.08)


def test_only_changed_rows_are_predicted_again():
    X, model = normal_rows(1000), Rule(first_column)
    gaps = [MCARMasker(0.1, columns=0)]
    audit(model, X, X[:, 0], corruptors=gaps, n_repeats=3, random_state=0)
    assert np.isnan(model.seen[-1][:, 0]).all()
    assert len(model.seen[-1]) == pytest.approx(300, abs=70)


@pytest.mark.parametrize(
    "function",
    [
        lambda X: np.nan_to_num(np.roll(X[:, 0], 1)),
        lambda X: pd.Series(X[:, 0]).ffill().fillna(0).to_numpy(),
    ],
    ids=["lags", "fills from the row above"],
)
def test_a_model_that_looks_at_other_rows_sees_them(function):
    X, model = normal_rows(200), Rule(function)
    y, gaps = function(X), [MCARMasker(0.3, columns=0)]
    report = audit(model, X, y, corruptors=gaps, scoring=MSE, n_repeats=1)
    assert len(model.seen[-1]) == 200
    expected = np.mean((function(model.seen[-1]) - y) ** 2)
    assert report.findings["drop"][0] == pytest.approx(expected)


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc", "neg_log_loss", "f1_macro"])
def test_scores_are_scikit_learns(scoring):
    X = normal_rows(200)
    y = np.where(X[:, 0] + normal_rows(200, seed=1)[:, 0] > 0, "yes", "no")
    model = LogisticRegression().fit(X, y)
    clip = FunctionTransformer(lambda X: np.minimum(X, 0.2))
    report = audit(model, X, y, corruptors=[clip], scoring=scoring)
    (finding,) = report.findings.itertuples()
    damaged = clip.transform(X)
    assert finding.score == pytest.approx(get_scorer(scoring)(model, damaged, y))
    assert finding.changed == np.mean(model.predict(damaged) != model.predict(X))


@pytest.mark.parametrize("scoring", ["r2", MSE, "accuracy", "roc_auc"])
def test_bare_metrics_give_scikit_learns_intervals(scoring):
    X = normal_rows(60)
    y = (X[:, 0] + normal_rows(60, seed=1)[:, 0] > 0).astype("uint8")
    tree = DecisionTreeRegressor if scoring in ("r2", MSE) else DecisionTreeClassifier
    model = tree(max_depth=2, random_state=0).fit(X, y)  # its scores have ties
    options = {"corruptors": GaussianNoise(1, columns=0), "n_repeats": 1}
    ours, theirs = (
        audit(model, X, y, scoring=s, random_state=0, **options).findings
        for s in (scoring, lambda *arguments: get_scorer(scoring)(*arguments))
    )
    assert ours["drop"][0] > 0
    # Which rows were helped is judged by the labels, for a scorer that is a function.
    pd.testing.assert_frame_equal(ours, theirs, atol=0.02 * (scoring == "roc_auc"))


@pytest.mark.parametrize("columns", [1, [1], [0, 1]])
@pytest.mark.parametrize("scoring", [None, "roc_auc"])
def test_predict_may_give_probabilities(columns, scoring):
    X = normal_rows(60)
    y = np.where(X[:, 0] + normal_rows(60, seed=1)[:, 0] > 0, "yes", "no")
    model = LogisticRegression().fit(X, y)
    options = {"corruptors": GaussianNoise(1, columns=0), "random_state": 0}
    plain, expected = (
        audit(m, X, y, scoring=scoring, n_repeats=1, **options).findings
        for m in (Rule(lambda X: model.predict_proba(X)[:, columns]), model)
    )
    pd.testing.assert_frame_equal(plain, expected)


def test_predict_may_give_a_list():
    X, model = (
        normal_rows(40),
        Rule(lambda X: ["yes" if x > 0 else "no" for x in X[:, 0]]),
    )
    mirror = FunctionTransformer(np.negative)
    report = audit(model, X, model.predict(X), corruptors=mirror, n_repeats=1)
    assert report.findings["drop"].tolist() == [1]


def test_a_missing_prediction_is_named():
    X = pd.DataFrame({"code": ["a", "b"] * 20})
    model = Rule(lambda X: X["code"].map({"a": "yes", "b": "no"}))
    new = CategorySwapper(0.5, unseen=True)
    report = audit(model, X, model.predict(X), corruptors=new, random_state=0)
    assert report.findings["error"][0].endswith("The model predicts missing values.")


def test_a_score_that_hangs_on_one_row_has_no_interval():
    X = normal_rows(50)
    y = X[:, 0] == X[:, 0].max()
    model, mirror = LogisticRegression().fit(X, y), FunctionTransformer(np.negative)
    report = audit(model, X, y, corruptors=mirror, scoring="roc_auc")
    assert report.findings[["low", "high"]].isna().all(axis=None)
    assert "unknown" in report.to_html()
    with pytest.raises(AssertionError, match="roc_auc drops by"):
        report.check(max_drop=0.5)


def test_a_scorer_of_ones_own_and_parallel_jobs_change_nothing():
    X = normal_rows(100)
    y = X[:, 0] > 0
    model = DecisionTreeClassifier().fit(X, y)
    options = {"corruptors": [GaussianNoise(1)], "n_repeats": 2, "random_state": 0}
    expected = audit(model, X, y, scoring="accuracy", **options).findings

    def own(model, X, y):
        return accuracy_score(y, model.predict(X))

    pd.testing.assert_frame_equal(
        audit(model, X, y, scoring=own, **options).findings, expected
    )
    rule = SimpleNamespace(predict=model.predict)  # Workers cannot import this file.
    pd.testing.assert_frame_equal(
        audit(rule, X, y, scoring="accuracy", n_jobs=2, **options).findings, expected
    )


def test_given_corruptors_are_split_by_column_unless_they_name_theirs():
    X = pd.DataFrame(normal_rows(100), columns=["a", "b"])
    corruptors = {
        "each": MCARMasker(0.2, apply_to="train", random_state=0),
        "both": GaussianNoise(1, columns=["a", "b"]),
        "chain": [GaussianNoise(1), MCARMasker(0.2)],
        "wider": DistractorFeatures(1),
    }
    model = Rule(lambda X: X.fillna(0).to_numpy() @ [1, 1])
    found = audit(model, X, X.sum(axis=1), corruptors=corruptors).findings
    assert {tuple(f[1:3]) for f in found.itertuples()} == {
        *(("each", column) for column in ("a", "b", "(all)")),
        *(("both", "a, b"), ("chain", "(all)"), ("wider", "(all)")),
    }
    assert found["error"].notna().tolist() == [True] + [False] * 5
    assert (found["drop"][1:] > 0).all()
    assert not hasattr(corruptors["each"], "columns_")


def test_arrays_and_frames_get_the_same_findings():
    X = np.rint(5 * normal_rows(12))
    model = Rule(lambda X: np.nan_to_num(np.asarray(X, dtype=float)).sum(axis=1))
    first, *others = (
        audit(model, rows, X.sum(axis=1), scoring=MSE, n_repeats=1, random_state=0)
        for rows in (X, pd.DataFrame(X, index=[7] * 12), pl.DataFrame(X))
    )
    for other in others:
        np.testing.assert_allclose(other.findings["drop"], first.findings["drop"])


def test_a_threshold_of_the_models_own_decides_what_changed():
    X = normal_rows(200)
    y = X[:, 0] + normal_rows(200, seed=1)[:, 0] > 0
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.8).fit(X, y)
    shift = FunctionTransformer(lambda X: X + 1)
    report = audit(model, X, y, corruptors=[shift], scoring="roc_auc", n_repeats=1)
    expected = np.mean(model.predict(X + 1) != model.predict(X))
    assert report.findings["changed"][0] == expected


def test_a_list_of_texts():
    texts, y = ["good film", "bad film"] * 40, [1, 0] * 40
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(texts, y)
    found = audit(model, texts, y, n_repeats=1, random_state=0).findings
    assert set(found.dropna(subset="error")["corruptor"]) == {"gaps", "outage"}
    assert found.query("corruptor == 'wrong category'")["drop"].min() > 0


def test_several_outputs():
    X = normal_rows(100)
    for model, y, scoring in [
        (LinearRegression(), X, None),
        (DecisionTreeClassifier(), (X > 0).astype(int), "roc_auc"),
    ]:
        noise = [GaussianNoise(1, columns=0)]
        report = audit(
            model.fit(X, y), X, y, corruptors=noise, scoring=scoring, random_state=0
        )
        assert report.findings["low"][0] > 0


def test_check_goes_by_the_drop_and_not_by_its_interval():
    X = normal_rows(200)
    gaps = {"gaps": MCARMasker(0.3, columns=0)}
    report = audit(Rule(first_column), X, X[:, 0], corruptors=gaps, random_state=0)
    low, drop = report.findings.loc[0, ["low", "drop"]]
    report.check(max_drop=drop)
    with pytest.raises(AssertionError, match=r"gaps in 0 \(rate=0.3\): r2 drops by"):
        report.check(max_drop=(low + drop) / 2)
    with pytest.raises(ValueError, match="max_drop"):
        report.check(max_drop=np.nan)


ROWS = normal_rows(20)
LINE = LinearRegression().fit(ROWS, ROWS[:, 0])


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"model": clone(LINE)}, NotFittedError, "needs a fitted model"),
        ({"model": "tree"}, TypeError, "'predict'"),
        ({"model": Rule(lambda X: 1)}, ValueError, "a value for each of the 20 rows"),
        ({"X": ROWS[:, :1]}, ValueError, "(?s)1 features.*fails on the clean rows"),
        ({"X": ROWS[1:]}, ValueError, "X has 19 rows, and y has 20"),
        ({"X": pd.DataFrame(), "y": []}, ValueError, "X is empty"),
        ({"y": np.full(20, np.nan)}, ValueError, "missing value in row 0"),
        ({"X": [{"a": 1}] * 20}, TypeError, "a dict for each row"),
        ({"corruptors": []}, ValueError, "nothing to try"),
        ({"corruptors": [LabelFlipper()]}, ValueError, "use run_study"),
        (
            {"corruptors": [MCARMasker(columns=7)]},
            ValueError,
            "7 does not fit the 2 columns",
        ),
        ({"model": {}}, TypeError, "must hold fitted models"),
        ({"model": Rule(lambda X: X[:, 0] * np.nan)}, ValueError, "20 gaps"),
        ({"by": [1, 2]}, ValueError, "by must have one value for each of the 20"),
        ({"by": "region"}, ValueError, "not among the columns"),
        ({"by": [1] * 19 + ["x"]}, ValueError, "group 'x' of `by`.*1 rows are too few"),
        ({"sample_weight": [1]}, ValueError, "sample_weight must have one value"),
        ({"sample_weight": -np.ones(20)}, ValueError, "Negative.*sample_weight"),
        ({"sample_weight": [np.nan] * 20}, ValueError, "sample_weight contains NaN"),
        (
            {"scoring": make_scorer(accuracy_score, sample_weight=np.ones(20))},
            ValueError,
            "audit's own sample_weight",
        ),
        ({"n_repeats": 10**13}, ValueError, "memory"),
    ],
)
def test_bad_input_names_its_cause(change, error, message):
    with pytest.raises(error, match=message):
        audit(**{"model": LINE, "X": ROWS, "y": ROWS[:, 0], **change})

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import KFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import ExtraTreeClassifier

from sklearn_synth import (
    ClassificationTruth,
    DistractorFeatures,
    GaussianNoise,
    LabelFlipper,
    MCARMasker,
    MNARMasker,
    make_curve,
    make_moons,
    make_tabular,
    make_xor,
    robustness_curve,
    run_study,
)

X, y = make_moons(120, noise=0.3, random_state=0)


def study(models, data=(X, y), **options):
    defaults = {"n_repeats": 1, "random_state": 0}
    defaults |= {"n_test": 100} if callable(data) else {"cv": 2}
    return run_study(models, data, **defaults | options)


def test_scores_are_those_of_cross_validate():
    scoring = {"hits": "accuracy", "loss": "neg_log_loss", "f": make_scorer(f1_score)}
    options = {"cv": KFold(3), "scoring": scoring}
    scores = study(LogisticRegression(), **options).scores
    plain = pd.DataFrame(cross_validate(LogisticRegression(), X, y, **options))
    assert list(scores) == [
        *("model", "repeat", "fold", "test_hits", "test_loss", "test_f", "fit_time")
    ]
    assert_allclose(scores.filter(like="test_"), plain.filter(like="test_"))


def test_the_table_follows_the_grid():
    result = study(
        {"tree": ExtraTreeClassifier()},
        make_xor,
        corruptors={"gaps": MCARMasker(), "flips": LabelFlipper()},
        apply_to={"gaps": "both", "flips": "train"},
        grid={"n_samples": [50, 20], "flips__rate": [0.2, 0]},
        scoring="precision",
        metrics={"rows": lambda run: len(run.X_train) - run.params["n_samples"]},
    )
    assert list(result.scores) == [
        *("model", "n_samples", "flips__rate", "repeat", "fold"),
        *("test_precision", "rows", "realized_gaps", "realized_gaps_train"),
        *("realized_gaps_test", "realized_gaps_all_cells"),
        *("realized_flips", "fit_time"),
    ]
    assert result.scores["n_samples"].tolist() == [50, 50, 20, 20]
    assert result.scores["realized_flips"].tolist() == [0.2, 0, 0.2, 0]
    assert result.scores["rows"].tolist() == [0] * 4
    assert list(result.summary().index) == [
        ("tree", n, rate) for n in (50, 20) for rate in (0.2, 0)
    ]


def test_a_model_fits_once_per_training_set_and_predicts_once(spy, numbered):
    result = study(
        spy,
        numbered,
        corruptors={"noise": GaussianNoise(), "flips": LabelFlipper()},
        apply_to={"noise": "test", "flips": "train"},
        grid={"noise__scale": [0, 1, 2], "flips__rate": [0, 0.2]},
        scoring=["accuracy", "balanced_accuracy", "recall"],
    )
    assert (len(spy.fits), len(spy.predictions), len(result.scores)) == (4, 12, 12)


def test_conditions_are_paired():
    runs = []
    study(
        ExtraTreeClassifier(),
        make_xor,
        corruptors={"gaps": MCARMasker(), "flips": LabelFlipper()},
        apply_to="train",
        grid={"gaps__rate": [0.1, 0.3], "flips__rate": [0.1, 0.3]},
        metrics={"log": lambda run: runs.append(run) or 0},
    )
    gaps = [set(np.flatnonzero(np.isnan(run.X_train))) for run in runs]
    flips = [set(np.flatnonzero(run.y_train != run.clean.y_train)) for run in runs]
    assert gaps[0] == gaps[1] < gaps[2] == gaps[3]
    assert flips[0] == flips[2] < flips[1] == flips[3]
    assert len({run.model.random_state for run in runs}) == 1
    for run in runs:
        assert_array_equal(run.clean.X_train, runs[0].clean.X_train)
        assert_array_equal(run.X_test, runs[0].clean.X_test)


def test_a_list_of_grids_may_swap_or_drop_a_corruptor():
    result = study(
        ExtraTreeClassifier(),
        corruptors={"gaps": MCARMasker()},
        apply_to="train",
        grid=[
            {"gaps": [None]},
            {"gaps": [MCARMasker(), MNARMasker(strength=2)], "gaps__rate": [1]},
        ],
    )
    rates = result.summary()["realized_gaps"].droplevel("model").fillna(0)
    assert rates.to_dict() == {
        ("None", "default"): 0,
        ("MCARMasker", "1"): 1,
        ("MNARMasker(strength=2)", "1"): 1,
    }


def test_methods_that_do_not_predict_are_studied_by_metrics():
    def imputation_error(run):
        gaps = np.isnan(run.X_test)
        return np.mean((run.model.transform(run.X_test) - run.clean.X_test)[gaps] ** 2)

    data = np.random.default_rng(0).normal(3, 1, size=(2000, 2)), None
    imputers = {"mean": SimpleImputer(), "zero": SimpleImputer(strategy="constant")}
    options = {"corruptors": {"gaps": MCARMasker(0.5)}, "apply_to": "both"}
    result = study(imputers, data, metrics=[imputation_error], **options)
    assert result.measures == ("imputation_error",)
    assert_allclose(result.summary()["imputation_error_mean"], [1, 10], rtol=0.1)

    result = study(
        SelectKBest(k=2),
        make_moons,
        corruptors={"extra": DistractorFeatures()},
        apply_to="both",
        metrics={"found": lambda run: run.model.get_support()[:2].mean()},
    )
    assert result.scores[["model", "found"]].to_numpy().tolist() == [["SelectKBest", 1]]


def test_a_metric_that_writes_into_its_rows_harms_nothing():
    def spoil(run):
        run.X_test[:] = run.clean.X_test[:] = run.X_train[:] = 0
        return 0

    models = {"a": GaussianNB(), "b": GaussianNB()}
    scores = study(models, make_moons, metrics=[spoil]).scores["test_accuracy"]
    assert scores[0] == scores[1] > 0.7


def test_failures_are_recorded_and_the_study_goes_on():
    options = {
        "corruptors": {"gaps": MCARMasker()},
        "apply_to": "train",
        "grid": {"gaps__rate": [0, 0.2]},
        "metrics": {"depth": lambda run: run.model.get_depth()},
    }
    models = {"bayes": GaussianNB(), "tree": ExtraTreeClassifier()}
    with pytest.raises(
        AttributeError, match="Metric 'depth' failed on model 'bayes' at"
    ):
        study(models, **options)
    result = study(models, error_score=np.nan, **options)
    scores = result.scores
    assert scores["test_accuracy"].isna().tolist() == [0, 0, 1, 1, 0, 0, 0, 0]
    assert scores["error"].isna().equals(scores["depth"].notna())
    assert "get_depth" in scores["error"][0]
    assert "failed to fit at level gaps__rate=0.2" in scores["error"][2]
    assert result.summary()["n_failed"].tolist() == [2, 2, 0, 0]
    assert result.table("depth")["bayes"].tolist() == ["- [2 of 2 failed]"] * 2
    assert "see scores['error']" in repr(result)
    assert study(models, error_score=-1, **options).scores["depth"][0] == -1


FLIPS = {"corruptors": {"flips": LabelFlipper()}, "apply_to": "train"}


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (make_xor, {"grid": {"nois": [0]}}, "unexpected keyword argument 'nois'"),
        (make_xor, {"grid": {"flip__rate": [0]}} | FLIPS, "'flip__rate'"),
        (
            make_xor,
            {"grid": {"flips__rat": [0]}} | FLIPS,
            "one of .*'rate'.*flips__rat",
        ),
        (make_xor, {"grid": {"flips__rate": [0, 2]}} | FLIPS, "level flips__rate=2"),
        (make_xor, {"grid": {"noise": [0, -1]}, "error_score": 0}, "level noise=-1"),
        (make_xor, {"grid": {"noise": 0.1}}, "non-empty sequence"),
        (make_xor, {"grid": {"noise": [0]}, "params": {"noise": 1}}, "both in grid"),
        (make_xor, {"grid": [{"noise": [0]}] * 2}, "must differ"),
        (make_xor, {"grid": dict.fromkeys("abc", range(10**9))}, "would take"),
        (make_xor, {"grid": {"n_samples": range(10**12)}}, "would take"),
        (make_xor, {"cv": 3}, "cv has no use"),
        (make_xor, {"metrics": ["excess_squared_error"]}, "needs a RegressionTruth"),
        ((X, y), {"grid": {"noise": [0]}}, "'noise' names no corruptor"),
        ((X, y), {"params": {"noise": 0}}, "params has no use"),
        ((X, y), {"corruptors": {"flips": LabelFlipper()}}, "apply_to must be"),
        ((X, y), FLIPS | {"apply_to": {"flip": "train"}}, "apply_to must be"),
        ((X, y), {"apply_to": "train"}, "without corruptors"),
        ((X, y), FLIPS | {"corruptors": {"a__b": LabelFlipper()}}, "without '__'"),
        ((X, y), {"metrics": ["excess_error"]}, "needs a ClassificationTruth"),
        ((X, y), {"metrics": ["accuracy"]}, "belong in scoring"),
        ((X, y), {"metrics": [lambda run: 0]}, "name of its own"),
        ((X, y), {"metrics": {"fold": len}}, "two columns 'fold'"),
        ((X, y), {"scoring": ["f1", "f1"]}, "two columns 'test_f1'"),
        ((X, y), {"scoring": ["f2"]}, "'f2'"),
        ((X, y), {"scoring": []}, "nothing to measure"),
        ((X, y, y), {}, "got 3 items"),
        (pd.DataFrame(X), {"cv": None}, r"data must be \(X, y\).*DataFrame"),
        ((X, y), {"test_rows": "split"}, "test_rows has no use"),
        ((X, y), {"grid": {"spi__random_state": [0]}}, r"one of \['Spy'\]"),
        ((X, y), {"grid": {"model__depth": [0]}}, "Valid parameters.*random_state"),
        (make_xor, {"grid": dict.fromkeys("abcde", range(99))}, "Ask for less"),
    ],
)
def test_bad_arguments_fail_before_any_fit(spy, data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        study(spy, data, **options)
    assert spy.fits == []


class Mean(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.mean_ = y.mean()
        return self


def squared_error(run):
    return np.mean((run.y_test - run.model.mean_) ** 2)


def test_standard_errors_cover():
    def normal(n_samples, random_state):
        values = np.random.default_rng(random_state).normal(size=n_samples)
        return np.zeros((n_samples, 1)), values

    # The mean of 80 standard normal values misses a new one by 1 + 1/80 in the square.
    sources = {
        9: lambda seed: {"data": normal(100, seed), "cv": 5, "n_repeats": 2},
        4: lambda _: (
            {"data": normal, "params": {"n_samples": 80}, "n_repeats": 5}
            | {"test_rows": "split"}
        ),
    }
    for df, source in sources.items():
        covered = []
        for seed in range(100):
            options = source(seed) | {"metrics": [squared_error], "random_state": seed}
            result = study(Mean(), scoring=lambda *_: 0, **options)
            mean, error = result.summary().filter(like="squared_error").iloc[0]
            covered.append(abs(mean - 81 / 80) <= stats.t.ppf(0.975, df) * error)
        assert np.mean(covered) >= 0.95 - 2 * np.sqrt(0.95 * 0.05 / 100)


@pytest.fixture(scope="module")
def lines():
    return study(
        {"<b>$a$": LinearRegression()},
        make_curve,
        grid={"shape": ["sine", "linear"], "noise": [0.5, 0.1]},
        scoring=["neg_mean_squared_error", "r2"],
        n_repeats=3,
    )


def test_independent_repeats_get_plain_standard_errors_and_t_intervals(lines):
    by_cell = lines.scores.groupby(["model", "shape", "noise"], sort=False)["test_r2"]
    assert_allclose(lines.summary()["test_r2_mean"], by_cell.mean())
    assert_allclose(lines.summary()["test_r2_se"], by_cell.sem())
    pair = [by_cell.get_group((name, "sine", 0.1)) for name in ("Bayes", "<b>$a$")]
    test = stats.ttest_rel(*pair)
    result = lines.compare("Bayes", "<b>$a$", y="r2")
    assert list(result.index[:2]) == [("sine", 0.5), ("sine", 0.1)]
    assert_allclose(result.iloc[1, 1:], [*test.confidence_interval(), test.pvalue])


def test_overlapping_folds_are_compared_as_in_a_curve():
    models = {"a": GaussianNB(), "b": LogisticRegression()}
    options = {"cv": 4, "n_repeats": 2, "random_state": 0}
    noise = {"corruptor": GaussianNoise(), "param_range": [0], "apply_to": "test"}
    curve = robustness_curve(models, X, y, **noise, **options)
    assert_allclose(study(models, **options).compare("a", "b"), curve.compare("a", "b"))


def test_a_study_prints_pickles_and_exports(lines):
    copy = pickle.loads(pickle.dumps(lines))
    summary = copy.summary()
    mean, error = summary.loc[("Bayes", "sine", 0.5), ["test_r2_mean", "test_r2_se"]]
    text = repr(copy).splitlines()
    assert text[0] == "make_curve: mean ± standard error"
    assert text[7].startswith("test_r2")
    assert text[7].endswith(f"{mean:.3f} ± {error:.3f}")
    assert "<b>" not in copy._repr_html_()
    assert "&lt;b&gt;$a$" in copy._repr_html_()
    table = pd.read_csv(io.StringIO(summary.to_csv()), index_col=[0, 1, 2])
    pd.testing.assert_frame_equal(table, summary)
    pytest.importorskip("jinja2")
    assert r"test\_r2\_se" in summary.to_latex(escape=True)


def test_the_plot_has_a_panel_for_each_other_level(lines):
    axes = lines.plot(x="noise", col="shape")
    assert [ax.get_title() for ax in axes] == ["Shape: sine", "Shape: linear"]
    assert axes[0].get_ylabel() == "Test mean squared error\n(lower is better)"
    means = lines.summary().loc[("Bayes", "linear"), "test_neg_mean_squared_error_mean"]
    bayes = axes[1].lines[1]
    assert_allclose(bayes.get_xydata(), [[0.1, -means[0.1]], [0.5, -means[0.5]]])
    assert bayes.get_linestyle() == "--"
    figure, legend = axes[0].figure, axes[1].get_legend()
    figure.draw_without_rendering()
    assert [text.get_text() for text in legend.get_texts()] == ["<b>$a$", "Bayes"]
    assert not any(legend.get_window_extent().overlaps(ax.bbox) for ax in axes)
    assert len(lines.plot(x="shape", y="r2")) == 2
    with pytest.raises(ValueError, match="x must be one of the factors"):
        lines.plot(x="rate")
    with pytest.raises(ValueError, match="y must be one of"):
        lines.plot(y="f1")
    assert len(study(GaussianNB()).plot().lines) == 1


def test_col_gives_the_columns_of_a_grid_of_panels():
    grid = {"n_samples": [40, 20], "shuffle": [True, False], "noise": [0.1]}
    result = study(GaussianNB(), make_moons, grid=grid)
    assert [ax.get_title() for ax in result.plot("noise", col="n_samples")] == [
        f"Shuffle: {shuffle}\nNumber of rows: {n}"
        for shuffle in (True, False)
        for n in (40, 20)
    ]
    assert len(repr(result).splitlines()) == 7


def test_gaps_keep_their_places_when_the_values_change():
    runs = []
    result = study(
        ExtraTreeClassifier(),
        make_xor,
        corruptors={"blur": GaussianNoise(), "gaps": MCARMasker(0.3)},
        apply_to="both",
        grid={
            "noise": {"low": 0.1, "high": 0.2},
            "blur__scale": [0, 1],
            "n_samples": [100, 200],
        },
        scoring="precision",
        metrics={"log": lambda run: runs.append(run) or 0},
    )
    assert result.scores["noise"].tolist() == ["low"] * 4 + ["high"] * 4
    assert {run.params["noise"] for run in runs} == {0.1, 0.2}
    train, test = np.isnan(runs[0].X_train), np.isnan(runs[0].X_test)
    assert (train == test).mean() < 0.7
    assert set(result.scores["realized_gaps_test"]) == {test.mean()}
    for run in runs:
        assert_array_equal(np.isnan(run.X_train[:100]), train)
        assert_array_equal(np.isnan(run.X_test), test)


def test_levels_of_one_name_share_no_fit():
    grid = [
        {"n_samples": {"n": 20}, "blur__scale": [0]},
        {"n_samples": {"n": 40}, "blur__scale": [1]},
    ]
    options = {"corruptors": {"blur": GaussianNoise()}, "apply_to": "test"}
    options["metrics"] = {"rows": lambda run: run.model.class_count_.sum()}
    scores = study(GaussianNB(), make_xor, grid=grid, **options).scores
    assert scores["rows"][:2].tolist() == [20, 40]


def test_a_truth_is_evaluated_once_for_its_scores_and_all_excess_errors():
    sizes = []

    def posterior(X):
        sizes.append(len(X))
        return np.column_stack([X[:, 0], 1 - X[:, 0]])

    truth = ClassificationTruth.from_functions(
        lambda n, rng: rng.random((n, 1)), posterior
    )
    data = truth.sample(200, random_state=0)
    models = {"truth": truth, "NB": GaussianNB()}
    study(
        models, data, cv=[(np.arange(163), np.arange(163, 200))], metrics="excess_error"
    )
    assert sizes.count(37) == 1


def test_a_failed_sample_adds_no_bayes_to_a_generator_without_a_truth():
    seeds = []

    def once(n_samples=50, random_state=None):
        seeds.append(random_state)
        if random_state != seeds[0]:
            raise ValueError("no rows")
        return make_moons(n_samples, random_state=random_state)

    options = {"n_repeats": 2, "test_rows": "split", "error_score": np.nan}
    scores = study(GaussianNB(), once, **options).scores
    assert scores["model"].tolist() == ["GaussianNB"] * 2
    assert scores["error"].notna().tolist() == [False, True]


def test_a_table_as_a_level_is_shown_by_its_shape():
    tables = [pd.DataFrame(X, columns=["a", "b"]).head(n) for n in (50, 100)]
    options = {"params": {"n_samples": 40}, "grid": {"features": tables}}
    scores = study(GaussianNB(), make_tabular, **options).scores
    assert scores["features"].unique().tolist() == ["50 x 2 table", "100 x 2 table"]


def test_a_metric_is_not_overwritten_by_a_rate_of_its_name(spy):
    options = {"corruptors": {"gaps": MCARMasker()}, "apply_to": "test"}
    with pytest.raises(ValueError, match="two columns 'realized_gaps'"):
        study(spy, metrics={"realized_gaps": lambda run: 7}, **options)

"""Models' parameters as factors, metrics of several values, and tables for a paper."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, validation_curve
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sklearn_synth import (
    FunctionCorruptor,
    GaussianNoise,
    LabelFlipper,
    MCARMasker,
    make_moons,
    make_tabular,
    run_study,
)

X, y = make_moons(120, noise=0.3, random_state=0)
TREE = DecisionTreeClassifier(random_state=0)


def study(models, data=(X, y), **options):
    defaults = {"n_repeats": 1, "random_state": 0}
    defaults |= {"n_test": 50} if callable(data) else {"cv": KFold(3)}
    return run_study(models, data, **defaults | options)


@pytest.mark.parametrize(
    ("models", "name"),
    [(TREE, "model"), ({"tree": TREE}, "tree"), ({"t": TREE}, "model")],
)
def test_a_models_factor_gives_the_scores_of_validation_curve(models, name):
    grid = {f"{name}__max_depth": [1, 3, None]}
    scores = study(models, grid=grid, return_train_score=True).scores
    train, test = validation_curve(
        TREE, X, y, param_name="max_depth", param_range=[1, 3, None], cv=KFold(3)
    )
    assert_allclose(scores["train_accuracy"], train.ravel())
    assert_allclose(scores["test_accuracy"], test.ravel())
    assert TREE.max_depth is None


def test_the_other_models_are_fitted_once_and_predict_once(spy):
    result = study(
        {"tree": TREE, "spy": spy},
        corruptors={"blur": GaussianNoise()},
        apply_to="test",
        grid={"tree__max_depth": [1, 2, 3], "blur__scale": [0, 1]},
        return_train_score=True,
    )
    assert (len(spy.fits), len(spy.predictions)) == (3, 3 * (1 + 2))
    assert result.scores["model"].value_counts().tolist() == [18, 18]


def test_estimators_as_levels_are_cloned_and_checked():
    svc, pipeline = SVC(), Pipeline([("step", GaussianNB())])
    grid = {"model__step": [svc], "model__step__C": [0.01, 100]}
    metrics = {"C": lambda run: run.model[0].C}
    assert study(pipeline, grid=grid, metrics=metrics).scores[
        "C"
    ].unique().tolist() == [0.01, 100]
    assert svc.C == 1
    with pytest.raises(ValueError, match="precomputed kernel"):
        study(svc, grid={"model__kernel": ["rbf", "precomputed"]})


def test_a_factor_of_both_a_model_and_a_corruptor_is_refused():
    options = {"corruptors": {"a": LabelFlipper()}, "apply_to": "train"}
    scores = study({"a": TREE}, grid={"a__rate": [0.5]}, **options).scores
    assert set(scores["realized_a"]) == {0.5}
    with pytest.raises(ValueError, match="different names"):
        study({"a": TREE}, grid={"a__random_state": [1]}, **options)


def shape(run):
    if run.name == "tree":
        return {"depth": run.model.get_depth(), "leaves": run.model.get_n_leaves()}
    return None


MODELS = {"tree": DecisionTreeClassifier(max_depth=1), "linear": LogisticRegression()}


def test_a_metric_may_give_several_columns_or_none():
    result = study(MODELS, metrics=[shape])
    assert result.measures == ("depth", "leaves", "test_accuracy")
    assert result.table(["depth", "leaves"]).to_numpy().tolist() == [
        ["1.000 (0.000)", "-"],
        ["2.000 (0.000)", "-"],
    ]
    assert not result.failed.any(axis=None)


def test_a_failed_metric_fills_all_its_columns():
    result = study(
        MODELS, metrics={"m": lambda run: shape(run) or 1 / 0}, error_score=-1
    )
    assert result.scores[["depth", "leaves"]].iloc[-1].tolist() == [-1, -1]
    assert result.table("leaves")["linear"].item() == "-1.000 (0.000) [3 of 3 failed]"


@pytest.mark.parametrize("key", ["fold", "test_accuracy", "depth"])
def test_a_key_cannot_overwrite_a_column(key):
    metrics = {"shape": shape, "other": lambda run: {key: 1}}
    with pytest.raises(ValueError, match=f"two columns '{key}'"):
        study(MODELS, metrics=metrics, error_score=np.nan)


def test_a_metric_must_give_numbers():
    with pytest.raises(TypeError, match="Metric 'coef' must return a number"):
        study(LogisticRegression(), metrics={"coef": lambda run: run.model.coef_})


def test_a_run_has_the_fitted_corruptors():
    runs, flipper = [], LabelFlipper(0.25)
    corruptors = {
        "flips": flipper,
        "chain": [GaussianNoise(), MCARMasker()],
        "no": None,
    }
    study(TREE, corruptors=corruptors, apply_to="train", metrics={"log": runs.append})
    for run in runs:
        assert (
            run.corruptors["flips"].mask_ == (run.y_train != run.clean.y_train)
        ).all()
        assert [step.n_features_in_ for step in run.corruptors["chain"]] == [2, 2]
        assert run.corruptors["no"] is None
    assert not hasattr(flipper, "mask_")


class Fragile(GaussianNB):
    def fit(self, X, y):
        if X[0, 0] > 1.5:
            raise ValueError("It did not converge.")
        return super().fit(X, y)


def test_failures_are_counted_beside_the_mean_of_that_models_other_runs():
    def sometimes(run):
        return np.nan if run.X_train[0, 0] < -0.5 else 1

    models = {"fragile": Fragile(), "sound": GaussianNB()}
    options = {"n_repeats": 50, "error_score": np.nan, "scoring": "precision"}
    result = study(models, make_moons, metrics=[sometimes], **options)
    fragile, sound = (rows for _, rows in result.scores.groupby("model"))
    n_errors, n_nan = fragile["error"].count(), sound["sometimes"].isna().sum()
    assert min(n_errors, n_nan) > 2
    scores = fragile["test_precision"]
    assert result.table().iloc[0].tolist() == [
        f"{scores.mean():.3f} ({scores.sem():.3f}) [{n_errors} of 50 failed]",
        f"{sound['test_precision'].mean():.3f} ({sound['test_precision'].sem():.3f})",
    ]
    assert f"1.000 ± 0.000 [{n_nan} of 50 failed]" in repr(result)

    assert np.isnan(result.summary().loc["fragile", "test_precision_mean"])
    summary = result.summary(skipna=True)
    assert summary.loc["fragile", "test_precision_mean"] == pytest.approx(scores.mean())
    assert summary["n_failed"].tolist() == [n_errors + n_nan, n_nan]
    assert result.compare("fragile", "sound").isna().all(axis=None)
    assert result.compare("fragile", "sound", skipna=True)["difference"].item() == 0
    assert len(result.plot(skipna=True).lines) == 2


@pytest.mark.parametrize("container", [np.array, pd.DataFrame, np.ndarray.tolist])
def test_matrices_as_levels_have_short_labels(container):
    levels = [container(np.eye(10) * (1 - r) + r) for r in (0.25, 0.5)]
    params = {"n_samples": 20}
    result = study(
        GaussianNB(), make_tabular, params=params, grid={"correlation": levels}
    )
    assert list(result.table().index) == [
        "[[1.0, 0.25, 0.25, 0... #1",
        "[[1.0, 0.5, 0.5, 0.5... #2",
    ]


def test_names_stay_text_in_latex():
    models = {"a_b & 5%": GaussianNB(), r"\input{x} $^#~<": GaussianNB()}
    result = study(models, make_moons, grid={"n_samples": {"[few]": 20, "*": 30}})
    lines = result.to_latex().splitlines()
    assert lines[:4] == [
        r"\begin{tabular}{lrrr}",
        r"\toprule",
        r"n\_samples & a\_b \& 5\% & \textbackslash{}input\{x\} \$\textasciicircum{}"
        r"\#\textasciitilde{}\textless{} & Bayes \\",
        r"\midrule",
    ]
    assert lines[4] == "{[}few] & " + " & ".join(result.table().iloc[0]) + r" \\"
    assert lines[5].startswith("{*} & ")
    assert lines[6:] == [r"\bottomrule", r"\end{tabular}"]


def test_levels_have_no_rounding_errors_in_latex():
    assert "\n0.3 & " in study(SVC(), grid={"model__C": [0.1 + 0.2]}).to_latex()


def test_a_none_among_numbers_is_counted():
    values = iter([None, 1, 1])
    result = study(TREE, metrics={"m": lambda run: next(values)})
    assert result.table().iloc[0, 0] == "1.000 (0.000) [1 of 3 failed]"


def test_a_frozen_model_has_no_factors():
    frozen = FrozenEstimator(fitted := GaussianNB().fit(X, y))
    with pytest.raises(ValueError, match="is frozen"):
        study(frozen, grid={"model__estimator": [SVC()]})
    assert frozen.estimator is fitted


def test_damage_that_fails_by_chance_is_recorded_in_any_repeat():
    calls = []

    def fragile(values, rng):
        calls.append(values.sum())
        if calls[-1] == calls[0]:
            raise ValueError("bad luck")
        return values + 1

    options = {"corruptors": {"c": FunctionCorruptor(fragile)}, "apply_to": "test"}
    result = study(TREE, make_moons, n_repeats=3, error_score=np.nan, **options)
    assert result.table().shape == (1, 2)
    assert all(cell.endswith("[1 of 3 failed]") for cell in result.table().iloc[0])

"""Models and tables as users give them: a clean result, or the cause before any fit."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

from sklearn_synth import (
    LabelFlipper,
    MCARMasker,
    compare_models,
    make_moons,
    robustness_curve,
)
from sklearn_synth.studies import Split

X, y = make_moons(60, noise=0.2, random_state=0)
FRAME = pd.DataFrame(X, columns=["a", "b"])


def compare(models, X=X, y=y):
    return compare_models(models, X, y, random_state=0).scores


def robustness(models, X=X, y=y, **options):
    options = {"corruptor": LabelFlipper(), "param_range": [0, 0.2]} | options
    curve = robustness_curve(
        models, X, y, apply_to="both", cv=2, n_repeats=1, random_state=0, **options
    )
    return curve.scores.drop(columns="fit_time")


@pytest.mark.parametrize(
    "search",
    [
        GridSearchCV(SVC(C=None), {"C": [1]}, cv=2),
        RandomizedSearchCV(SVC(C=None), {"C": [1]}, n_iter=1, cv=2),
    ],
)
def test_a_search_may_hold_a_placeholder(search):
    assert compare(search).to_numpy().tolist() == compare(SVC()).to_numpy().tolist()
    assert search.estimator.C is None


@pytest.mark.parametrize("study", [compare, robustness])
@pytest.mark.parametrize(
    ("table", "labels"),
    [
        (FRAME.set_axis(pd.MultiIndex.from_product([["a"], [1, 2]]), axis=1), y),
        (FRAME.set_axis(pd.MultiIndex.from_product([range(30), [1, 2]])), y),
        (FRAME.set_axis([7, 3], axis=1).set_axis([0] * 60), pd.Series(y)),
        (FRAME.astype("double[pyarrow]"), pd.Series(y, dtype="int64[pyarrow]")),
        (FRAME.astype(object), pd.Series(y, dtype=object)),
        (X, (y == 1).astype(object)),
    ],
)
def test_loaded_tables_give_the_scores_of_arrays(study, table, labels):
    pd.testing.assert_frame_equal(study(SVC(), table, labels), study(SVC()))


@pytest.mark.parametrize("study", [compare, robustness])
@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FRAME.assign(b=["?", *X[1:, 1]]), r"with text: \['b'\]"),
        (pl.DataFrame(FRAME.assign(c="red")), r"with text: \['c'\]"),
        (FRAME.assign(b=[np.nan, *X[1:, 1]]), r"gaps: \['b'\]"),
        (FRAME.set_axis(["a", 7], axis=1), r"not text: \[7\]"),
    ],
)
def test_a_column_that_a_model_cannot_read_is_named(study, table, message):
    with pytest.raises((ValueError, TypeError), match=message):
        study(LogisticRegression(), table)


@pytest.mark.parametrize("name", ["y", "groups"])
@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "b"] * 29 + ["a", np.nan], "missing value in row 59"),
        (np.r_[np.nan, y[1:]], "missing value in row 0"),
        (np.ma.masked_equal(np.r_[-1, y[1:]], -1), "missing value in row 0"),
        (pd.Series(["a", 1] * 30), "mixes text"),
    ],
)
def test_bad_labels_fail_before_any_fit(spy, name, labels, message):
    with pytest.raises(ValueError, match=f"{name} .*{message}"):
        robustness(spy, **{name: labels})
    assert not spy.fits


def test_groups_are_one_label_a_row(spy):
    with pytest.raises(ValueError, match="groups must be one label a row"):
        robustness(spy, groups=np.c_[y, y])


def test_the_split_has_a_public_type():
    assert isinstance(compare_models(SVC(), X, y, random_state=0).split, Split)


@settings(max_examples=8)
@given(
    rates=st.lists(st.sampled_from([0.0, 0.1, 0.2, 0.3]), min_size=2, unique=True),
    corruptor=st.sampled_from([LabelFlipper(), MCARMasker()]),
)
def test_a_score_does_not_depend_on_the_other_models_or_levels(rates, corruptor):
    tree = ExtraTreeClassifier()
    others = {"other": ExtraTreeClassifier(max_depth=2), "tree": tree}
    full = robustness(others, corruptor=corruptor, param_range=rates)
    alone = robustness({"tree": tree}, corruptor=corruptor, param_range=rates[-1:])
    chosen = full[(full.model == "tree") & (full.level == rates[-1])]
    pd.testing.assert_frame_equal(chosen.reset_index(drop=True), alone)


def test_cv_none_is_the_default_even_on_sorted_labels():
    order = np.argsort(y)
    options = {"corruptor": LabelFlipper(), "param_range": [0], "apply_to": "train"}
    default, none = (
        robustness_curve(SVC(), X[order], y[order], random_state=0, **options, **cv)
        for cv in ({}, {"cv": None})
    )
    assert none.scores.test_score.equals(default.scores.test_score)


class Doubler(BaseEstimator):
    def __init__(self, times=2):
        self.times = times

    def fit_resample(self, X, y):
        return np.tile(X, (self.times, 1)), np.tile(y, self.times)


def test_a_sampler_that_makes_up_rows_is_no_corruptor(spy):
    with pytest.raises(ValueError, match="belongs in the model's pipeline"):
        robustness(spy, corruptor=Doubler(), param_name="times", param_range=[1, 2])
    assert not spy.fits


def test_y_may_be_an_index():
    X, y = make_moons(noise=0.2, random_state=0)
    design = {"corruptor": LabelFlipper(), "param_range": [0.2], "apply_to": "train"}
    plain, indexed = (
        robustness_curve(GaussianNB(), X, labels, random_state=0, **design).scores
        for labels in (y, pd.Index(y))
    )
    assert indexed["test_score"].equals(plain["test_score"])

"""The corruptors that drop rows."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

from sklearn_synth import CovariateShift, LabelShift, MARMasker, make_pipeline

N = 30_000
X = np.random.default_rng(0).normal(size=(N, 2))
y = np.digitize(X[:, 1], [-1, 0.5])
both = pytest.mark.parametrize("cls", [CovariateShift, LabelShift])


@both
def test_check_estimator(cls):
    check_estimator(cls())


@both
@pytest.mark.parametrize(
    ("table", "column"),
    [
        (np.array, np.array),
        (np.ndarray.tolist, np.ndarray.tolist),
        (pd.DataFrame, lambda y: pd.Series(y, index=[7] * len(y))),
        (pl.DataFrame, pl.Series),
    ],
)
def test_rows_keep_their_container_and_order(cls, table, column):
    given, labels = table(X[:300]), column(y[:300])
    sampler = cls(random_state=0)
    X_kept, y_kept = sampler.fit_resample(given, labels)
    rows = cls(random_state=0).fit(X[:300], y[:300]).sample_indices_
    assert_array_equal(sampler.sample_indices_, rows)
    assert (np.diff(rows) > 0).all()
    assert (type(X_kept), type(y_kept)) == (type(given), type(labels))
    assert_array_equal(X_kept, X[rows])
    assert_array_equal(y_kept, y[rows])
    assert_array_equal(given, X[:300])


@pytest.mark.parametrize(
    ("cls", "rows"), [(CovariateShift, [0, 1, 3, 5, 9, 10]), (LabelShift, [3, 4, 7])]
)
def test_seeded_output_is_pinned(cls, rows):
    assert cls(random_state=0).fit(X[:12], y[:12]).sample_indices_.tolist() == rows


@both
def test_the_model_of_a_pipeline_sees_the_kept_rows(cls):
    pipe = make_pipeline(cls(random_state=0), LogisticRegression()).fit(X, y)
    alone = LogisticRegression().fit(*cls(random_state=0).fit_resample(X, y))
    assert_allclose(pipe.predict_proba(X[:9]), alone.predict_proba(X[:9]))


@both
def test_mismatched_rows_are_refused(cls):
    with pytest.raises(ValueError, match="inconsistent numbers"):
        cls().fit(X, y[1:])


@pytest.mark.parametrize(("strength", "keep"), [(1.5, 0.5), (-3, 0.2), (0, 0.9)])
def test_the_density_ratio_is_that_of_the_kept_rows(strength, keep):
    shift = CovariateShift(strength, keep=keep, random_state=0).fit(X, y)
    ratios = pickle.loads(pickle.dumps(shift)).density_ratio(X)
    chances = MARMasker(keep, strength=strength).fit(X).propensity(X)[:, 1]
    assert_allclose(ratios * keep, chances)
    kept = np.isin(np.arange(N), shift.sample_indices_)
    assert kept.sum() == round(keep * N)
    for rows in np.split(np.argsort(X[:, 0]), 10):
        found = kept[rows].mean() - keep * ratios[rows].mean()
        assert abs(found) < 4 * np.sqrt(0.25 / len(rows))
    assert stats.ks_2samp(X[kept, 1], X[~kept, 1]).pvalue > 1e-3


@given(
    keeps=st.lists(st.floats(0.05, 1), min_size=2, max_size=2).map(sorted),
    strength=st.floats(-100, 100),
    seed=st.integers(0, 2**32 - 1),
)
def test_keeping_more_keeps_the_same_and_more(keeps, strength, seed):
    few, many = (
        CovariateShift(strength, keep=keep, random_state=seed).fit(X[:40])
        for keep in keeps
    )
    assert len(few.sample_indices_) == round(keeps[0] * 40)
    assert set(few.sample_indices_) <= set(many.sample_indices_)


def test_covariate_shift_on_text_gaps_and_a_counter():
    site = pd.Series(np.take(["a", "b", None], y))
    frame = pd.DataFrame({"row": range(N), "site": site})
    shift = CovariateShift(random_state=0)
    kept = shift.fit_resample(frame)[0]["site"]
    assert shift.drivers_.tolist() == [1]
    ratios = shift.density_ratio(frame.iloc[[np.argmax(y == k) for k in range(3)]])
    assert ratios[0] < ratios[2] == 1 < ratios[1]
    assert kept.isna().mean() == pytest.approx(site.isna().mean(), abs=0.015)


def test_covariate_shift_refuses_what_it_cannot_do():
    with pytest.raises(ValueError, match="leaves none of the 9 rows"):
        CovariateShift(keep=0.01).fit(X[:9])
    with pytest.raises(ValueError, match="column 0 is constant"):
        CovariateShift().fit(np.ones((9, 1)))


@given(
    sizes=st.lists(st.integers(1, 80), min_size=3, max_size=3),
    weights=st.lists(st.integers(0, 9), min_size=3, max_size=3).filter(any),
)
def test_label_shift_keeps_as_many_rows_as_the_shares_allow(sizes, weights):
    labels, priors = np.repeat([0, 1, 2], sizes), np.divide(weights, sum(weights))
    kept = LabelShift(priors).fit_resample(labels[:, None], labels)[1]
    pairs = zip(sizes, weights, strict=True)
    assert len(kept) == min(size * sum(weights) // w for size, w in pairs if w)
    assert (np.abs(np.bincount(kept, minlength=3) - len(kept) * priors) < 1).all()


def test_label_shift_leaves_each_class_its_distribution():
    names = np.take(["c", "a", "b"], y)
    shift = LabelShift({"b": 0.1, "c": 0.7, "a": 0.2}, random_state=0)
    rows = shift.fit(sparse.csr_array(X), names).sample_indices_
    assert_allclose(shift.priors_, [0.2, 0.1, 0.7])
    assert np.mean(names[rows] == "c") == pytest.approx(0.7, abs=1e-3)
    assert stats.ks_2samp(X[rows][y[rows] == 1, 1], X[y == 1, 1]).pvalue > 1e-3


@pytest.mark.parametrize(
    ("priors", "labels", "message"),
    [
        ([0.5, 0.5], y, r"priors must have shape \(3,\)"),
        ([0.5, 0.5, 0.5], y, "must sum to 1"),
        ({0: 0.5, 1: 0.5}, y, r"classes in y are \[0, 1, 2\]"),
        ("balanced", X[:, 0], "continuous.*LabelShift"),
        ("balanced", X > 0, "one label a row"),
        ("balanced", None, "requires y"),
    ],
)
def test_label_shift_refuses_what_it_cannot_do(priors, labels, message):
    with pytest.raises(ValueError, match=message):
        LabelShift(priors).fit(X, labels)

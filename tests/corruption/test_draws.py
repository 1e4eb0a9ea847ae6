"""The damage to a row must say nothing about its values, its label or other rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import stats
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from sklearn_synth import BlockMasker, GaussianNoise, MCARMasker


def mcar_mask(X, rate=0.5):
    return MCARMasker(rate, random_state=0).fit(X).get_mask(X)


def test_mask_does_not_reveal_hidden_values():
    X = np.random.default_rng(0).integers(2, size=(20_000, 10))
    y = X[:, :4].sum(axis=1) % 2
    model = make_pipeline(
        MCARMasker(0.3, random_state=0), DecisionTreeClassifier(random_state=0)
    )
    honest_limit = 0.5 + 0.7**4 / 2
    assert cross_val_score(model, X, y).mean() < honest_limit


@pytest.mark.parametrize("masker", [MCARMasker, BlockMasker])
@pytest.mark.parametrize("discrete", [False, True])
def test_mask_does_not_reveal_the_position(masker, discrete):
    rng = np.random.default_rng(0)
    X = (rng.random((2000, 30)) < 0.02) if discrete else rng.normal(size=(2000, 30))
    model = make_pipeline(
        masker(0.3, random_state=0),
        MissingIndicator(features="all"),
        KNeighborsClassifier(1),
    )
    score = cross_val_score(model, X, np.repeat([0, 1], 1000), cv=2).mean()
    run_length = getattr(masker(), "block_length", 1)
    assert abs(score - 0.5) < 4 * np.sqrt(0.25 * run_length / 2000)


@pytest.mark.parametrize("train", ["same", "distinct"])
def test_equal_rows_get_independent_masks(train):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(40_000, 3))
    masker = MCARMasker(0.5, random_state=0)
    mask = masker.fit(X if train == "same" else rng.random((9, 3))).get_mask(X)
    joint = np.bincount(np.c_[X, mask] @ 2 ** np.arange(6), minlength=64)
    assert stats.chisquare(joint).pvalue > 1e-3


def test_columns_are_jointly_independent():
    mask = mcar_mask(np.arange(100_000 * 10).reshape(-1, 10))
    patterns = np.bincount(mask @ 2 ** np.arange(10), minlength=1024)
    assert stats.chisquare(patterns).pvalue > 1e-3


def test_no_two_of_many_columns_are_alike():
    X = np.random.default_rng(0).random((2000, 600))
    correlations = np.corrcoef(mcar_mask(X), rowvar=False)[np.triu_indices(600, 1)]
    assert stats.kstest(correlations * np.sqrt(2000), "norm").statistic < 0.02
    assert np.abs(correlations).max() < 5.5 / np.sqrt(2000)


def test_one_seed_on_two_columns_of_a_column_transformer():
    first = np.random.default_rng(0).integers(2, size=5000)
    second = np.r_[first[-1], first[1:-1], 1 - first[-1]]  # nearly a copy
    masker = MCARMasker(0.5, random_state=0)
    both = ColumnTransformer([("a", masker, [0]), ("b", masker, [1])])
    mask = np.isnan(both.fit_transform(np.c_[first, second]))
    assert abs(np.corrcoef(mask.T)[0, 1]) < 4 / np.sqrt(5000)


def test_one_seed_on_two_columns_in_turn():
    X = np.random.default_rng(0).random((5000, 2))
    steps = [MCARMasker(0.5, columns=j, random_state=0) for j in (0, 1)]
    mask = np.isnan(make_pipeline(*steps).fit_transform(X))
    assert abs(np.corrcoef(mask.T)[0, 1]) < 4 / np.sqrt(5000)


@pytest.mark.parametrize(
    "values",
    [
        1.7e9 + np.arange(4000),
        2**62 + np.arange(4000),
        np.uint64(2**64 - 1) - np.arange(4000, dtype=np.uint64),
        1e300 * np.arange(4000),
        pd.date_range("2024", periods=4000, freq="ms"),
        [f"id{i}" for i in range(4000)],
    ],
    ids=["seconds", "int64", "uint64", "huge", "dates", "text"],
)
def test_values_that_float32_would_merge_stay_distinct(values):
    X = pd.DataFrame({"a": values})
    masker = MCARMasker(0.5, random_state=0).fit(X)
    mask = masker.get_mask(X)[:, 0]
    assert masker.distinct_rows_
    assert abs(np.corrcoef(mask[1:], mask[:-1])[0, 1]) < 4 / np.sqrt(4000)
    assert_array_equal(
        [masker.get_mask(X[i : i + 1])[0, 0] for i in range(30)], mask[:30]
    )


def test_rows_of_signs_do_not_collide():
    bits = (np.arange(2**18)[:, None] >> np.arange(18)) & 1
    assert MCARMasker().fit(2.0 * bits - 1).distinct_rows_


def test_equal_numbers_hash_alike():
    X = np.random.default_rng(0).normal(size=(500, 4))
    X[:, 0], X[::2, 1] = 0.0, np.nan
    other = X * (1 + 2**-52)
    other[:, 0] = -0.0
    other[::2, 1] = np.uint64(0xFFFC_0000_0000_0123).view(np.float64)
    assert_array_equal(mcar_mask(other), mcar_mask(X))
    assert_array_equal(mcar_mask(X.astype(np.float32)), mcar_mask(X))
    whole = np.random.default_rng(0).integers(-(2**40), 2**40, size=(500, 2))
    assert_array_equal(mcar_mask(whole), mcar_mask(whole.astype(float)))


def test_masked_values_are_a_fair_sample_at_the_data_seed():
    X = np.random.default_rng(0).random((5000, 4))
    assert stats.kstest(X[mcar_mask(X, 0.1)], "uniform").pvalue > 1e-3


def test_noise_is_normal_and_uncorrelated():
    X = np.zeros((50_000, 4))
    Z = GaussianNoise(1, random_state=0).fit_transform(X)
    assert stats.kstest(Z.ravel(), "norm").pvalue > 1e-3
    neighbours = np.c_[Z[1:], Z[:-1]]
    for values in neighbours, neighbours**2:
        off_diagonal = np.corrcoef(values, rowvar=False) - np.eye(8)
        assert np.abs(off_diagonal).max() < 4 / np.sqrt(len(X))


def test_the_smallest_batch_of_discrete_rows_meets_the_rate():
    X = np.random.default_rng(0).integers(2, size=(4000, 3))
    masker = MCARMasker(0.2, random_state=0).fit(X)
    mask = np.vstack([masker.get_mask(batch) for batch in np.split(X, 1000)])
    for hidden in 0, 1:
        assert abs(mask[hidden == X].mean() - 0.2) < 4 * np.sqrt(0.16 / 5000)


@pytest.mark.parametrize(("n_rows", "n_duplicates"), [(20, 3), (150, 1), (500, 40)])
def test_a_few_duplicates_do_not_forbid_single_rows(n_rows, n_duplicates):
    X = np.random.default_rng(0).normal(size=(n_rows, 8))
    masker = MCARMasker(0.2, random_state=0).fit(np.r_[X, X[:n_duplicates]])
    gaps = np.isnan([masker.transform(row[None]) for row in X])
    assert abs(gaps.mean() - 0.2) < 4 * np.sqrt(0.16 / X.size)

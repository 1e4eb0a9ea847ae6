import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit, softmax
from sklearn.base import clone

from sklearn_synth import ClassificationTruth, RegressionTruth


def uniform(n, rng):
    return rng.random((n, 2))


def first(X):
    return X[:, 0]


def loans(n, rng):
    return pd.DataFrame(
        {
            "region": rng.choice(["north", "south"], n),
            "grade": pd.Categorical(rng.choice(["b", "a"], n), ["b", "a", "c"], True),
            "children": rng.poisson(1.5, n),
            "owner": rng.random(n) < 0.3,
            "since": pd.Timestamp("2020", tz="CET")
            + pd.to_timedelta(rng.integers(900, size=n), "D"),
            "income": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n)),
        }
    )


def default_chance(X):
    return expit(X["owner"] * 1.0 - (X["region"] == "north") + X["income"].fillna(0))


def test_a_chance_of_class_one_gives_the_closed_form():
    truth = ClassificationTruth.from_functions(uniform, first)
    assert truth.bayes_error_ == pytest.approx(0.25, abs=5e-4)
    assert_allclose(truth.priors_, 0.5, atol=1e-3)
    assert_allclose(truth.predict_proba([[0.2, 0.9]]), [[0.8, 0.2]])
    for twin in (clone(truth), pickle.loads(pickle.dumps(truth))):
        assert_array_equal(twin.sample(9, 0)[0], truth.sample(9, 0)[0])


def test_several_classes_are_drawn_with_their_chances():
    truth = ClassificationTruth.from_functions(
        uniform, lambda X: softmax(np.c_[3 * X, np.ones(len(X))], axis=1)
    )
    X, y = truth.sample(20_000, random_state=0)
    assert_allclose(np.bincount(y) / len(y), truth.predict_proba(X).mean(0), atol=0.014)


def test_a_frame_keeps_its_dtypes_and_reaches_the_function_whole():
    truth = ClassificationTruth.from_functions(loans, default_chance)
    X, _ = truth.sample(500, random_state=0)
    expected = loans(5, np.random.default_rng(0))
    pd.testing.assert_series_equal(X.dtypes, expected.dtypes)
    assert X["since"].dt.hour.isin([0, 1]).all()
    assert_allclose(truth.predict_proba(X)[:, 1], default_chance(X))
    assert_allclose(truth.predict_proba(pl.from_pandas(X))[:, 1], default_chance(X))


def test_polars_stays_polars():
    truth = RegressionTruth.from_functions(
        lambda n, rng: pl.DataFrame(
            {"a": rng.random(n), "b": rng.choice(["u", "v"], n)}
        ),
        lambda X: X.select(pl.col("a") + (pl.col("b") == "u")).to_series(),
        noise=0,
    )
    X, y = truth.sample(9, random_state=0)
    assert X.schema == {"a": pl.Float64, "b": pl.String}
    assert_allclose(y, X["a"] + (X["b"] == "u"))


def test_polars_keeps_the_dtypes_that_pandas_lacks():
    dtypes = {"size": pl.Enum(["s", "m", "l"]), "day": pl.Date, "count": pl.Int16}

    def sample_X(n, rng):
        columns = {
            "size": rng.choice(["s", "l"], n),
            "day": rng.integers(20_000, size=n),
            "count": pl.Series(rng.choice([1, 2, np.nan], n)).fill_nan(None),
        }
        return pl.DataFrame(columns).cast(dtypes)

    truth = RegressionTruth.from_functions(
        sample_X, lambda X: X["day"].dt.weekday() + X["count"].fill_null(0), noise=0
    )
    X, y = truth.sample(30, random_state=0)
    assert X.schema == dtypes
    assert_allclose(y, X["day"].dt.weekday() + X["count"].fill_null(0))


def test_a_spread_that_varies_counts_in_the_bayes_error():
    truth = RegressionTruth.from_functions(uniform, first, lambda X: 0.3 + X[:, 1])
    assert truth.bayes_error_ == pytest.approx(0.8**2 + 1 / 12, rel=2e-3)
    assert_allclose(truth.predict([[0.1, 0.5]], return_std=True), [[0.1], [0.8]])


def test_a_skewed_error_moves_the_mean_and_the_quantiles():
    error = stats.expon(scale=2)
    truth = RegressionTruth.from_functions(uniform, first, error)
    X, y = truth.sample(5000, random_state=0)
    assert stats.kstest(y - X[:, 0], error.cdf).pvalue > 1e-3
    assert_allclose(truth.predict(X), X[:, 0] + 2)
    assert_allclose(truth.predict_quantiles(X, 0.5), X[:, 0] + 2 * np.log(2))
    assert truth.bayes_error_ == 4


def test_a_function_that_works_in_place_changes_nothing():
    truth = RegressionTruth.from_functions(uniform, lambda X: np.exp(X, out=X)[:, 0], 0)
    X, y = truth.sample(9, random_state=0)
    assert_allclose(y, np.exp(X[:, 0]))


@pytest.mark.parametrize(
    ("sample_X", "posterior", "cause"),
    [
        (lambda n, rng: rng.random(n), first, r"sample_X\(.*got shape"),
        (uniform, lambda X: X, "must sum to 1"),
        (uniform, lambda X: X[:, 0] + 1, "negative"),
        (uniform, lambda X: X[:, :1], r"shape \(7, 2\)"),
        (uniform, lambda X: X[:, 0] * np.nan, "finite"),
    ],
)
def test_a_faulty_function_is_named_at_once(sample_X, posterior, cause):
    with pytest.raises(ValueError, match=cause):
        ClassificationTruth.from_functions(sample_X, posterior)


@pytest.mark.parametrize("noise", [-1, "much", stats.cauchy(), lambda X: -X[:, 0]])
def test_faulty_noise_is_named(noise):
    with pytest.raises(ValueError, match="noise"):
        RegressionTruth.from_functions(uniform, first, noise)

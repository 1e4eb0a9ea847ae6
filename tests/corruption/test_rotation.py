import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, stats

from sklearn_synth import RandomRotation

X = np.random.default_rng(0).normal([0, 50, -3, 1], [1, 100, 0.01, 2], size=(200, 4))


def rotation(amount, size, seed):
    return RandomRotation(amount, random_state=seed).fit(np.eye(size)).rotation_


def test_the_attributes_give_the_result():
    step = RandomRotation(0.6, columns=[0, 1, 3], random_state=0)
    turned, real = step.fit_transform(X), X[:, [0, 1, 3]]
    assert_allclose(step.center_, real.mean(axis=0))
    expected = stats.zscore(real) @ step.rotation_ * step.scale_ + step.center_
    assert_allclose(turned[:, step.columns_], expected)
    assert_array_equal(turned[:, 2], X[:, 2])


@given(amount=st.floats(0, 1), size=st.integers(2, 9), seed=st.integers(0, 2**32 - 1))
def test_an_amount_is_that_power_of_the_whole_rotation(amount, size, seed):
    part = rotation(amount, size, seed)
    assert_allclose(part @ part.T, np.eye(size), atol=1e-6)
    expected = linalg.fractional_matrix_power(rotation(1, size, seed), amount)
    assert_allclose(part, expected, atol=1e-6)


def test_the_whole_rotation_is_uniform():
    # By Archimedes, each coordinate of a uniform point on the sphere is uniform.
    entries = np.array([rotation(1, 3, seed)[[0, 2], [0, 1]] for seed in range(200)])
    assert (stats.kstest(entries, stats.uniform(-1, 2).cdf).pvalue > 1e-3).all()


def test_gaps_stay_and_count_as_the_centre():
    step = RandomRotation(random_state=0).fit(X)
    rows = np.tile(X[0], (3, 1))
    rows[:, 1] = step.center_[1], np.nan, np.inf
    turned = step.transform(rows)
    assert_array_equal(turned[1:, 1], [np.nan, np.inf])
    assert_allclose(turned[1:, [0, 2, 3]], turned[[0, 0]][:, [0, 2, 3]])


def test_one_column_cannot_be_turned():
    with pytest.raises(ValueError, match="two numeric columns that vary"):
        RandomRotation().fit(np.c_[X[:, 0], np.ones(200)])


def test_discrete_rows_may_come_one_at_a_time():
    binary = X.mean(axis=0) < X
    step = RandomRotation(random_state=0)
    whole = step.fit_transform(binary * 1)
    assert_allclose(step.transform(binary[:1] * 1), whole[:1])

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sklearn_synth._shares import apportion
from sklearn_synth.distributions._counts import draw_labels

COUNTS = st.lists(st.integers(0, 3000), min_size=1, max_size=9).filter(any)


@given(st.integers(1, 10**9), COUNTS)
def test_apportion_stays_within_one_row_of_each_quota(total, sizes):
    shares = np.divide(sizes, sum(sizes))
    counts = apportion(total, shares)
    assert counts.sum() == total
    assert (abs(counts - total * shares) < 1).all()
    assert not counts[shares == 0].any()


@given(COUNTS, st.integers(0, 99))
def test_labels_have_exactly_their_counts(counts, seed):
    y = draw_labels(np.array(counts), np.random.default_rng(seed), shuffle=True)
    assert np.bincount(y, minlength=len(counts)).tolist() == counts


def test_labels_are_in_uniformly_random_order():
    counts, n_draws = np.array([150, 45, 5]), 4000
    rng = np.random.default_rng(0)
    y = np.array([draw_labels(counts, rng, shuffle=True) for _ in range(n_draws)])
    for label, share in enumerate(counts / 200):
        spread = np.sqrt(share * (1 - share) / n_draws)
        assert_allclose((y == label).mean(axis=0), share, atol=4.5 * spread)
    in_first_half = (y[:, :100] == 0).sum(axis=1)
    hypergeometric = 100 * 0.75 * 0.25 * 100 / 199
    tolerance = 4 * np.sqrt(2 / n_draws)
    assert in_first_half.var() == pytest.approx(hypergeometric, rel=tolerance)

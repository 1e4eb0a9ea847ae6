import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import kstest, uniform
from sklearn.svm import SVC

from sklearn_synth import make_margin, make_spirals, make_xor


@pytest.mark.parametrize(("n_classes", "n_turns"), [(3, 1.5), (2, 0), (5, 4.25)])
def test_clean_spirals_follow_their_formula(n_classes, n_turns):
    X, y = make_spirals(
        20_000, n_classes=n_classes, n_turns=n_turns, noise=0, random_state=0
    )
    r = np.hypot(*X.T)
    angle = 2 * np.pi * (n_turns * r + y / n_classes)
    assert_allclose(X.T, r * [np.cos(angle), np.sin(angle)], atol=1e-13)
    assert kstest(r, uniform(0.15, 0.85).cdf).pvalue > 1e-3


def test_clean_xor_is_uniform_on_the_square():
    X, y = make_xor(32_000, noise=0, random_state=0)
    assert_array_equal(y, X.prod(axis=1) > 0)
    cells, _, _ = np.histogram2d(*X.T, bins=4, range=[[-1, 1]] * 2)
    assert cells.sum() == len(X)
    assert_allclose(cells, 2000, atol=4 * np.sqrt(2000))


@pytest.mark.parametrize(
    ("n_samples", "n_features", "margin"),
    [(200, 2, 1.0), (2, 2, 3.0), (50, 1, 0.5), ([5, 300], 5, 0.2), (20, 100, 1.0)],
)
def test_a_hard_margin_svm_recovers_the_hyperplane(n_samples, n_features, margin):
    X, y, truth = make_margin(
        n_samples,
        n_features=n_features,
        margin=margin,
        random_state=0,
        return_truth=True,
    )
    svm = SVC(kernel="linear", C=1e6, tol=1e-8).fit(X, y)
    norm = np.linalg.norm(svm.coef_)
    assert 2 / norm == pytest.approx(margin, rel=1e-4)
    assert_allclose(svm.coef_ / norm, truth.coef_, atol=1e-3)
    assert_allclose(svm.intercept_ / norm, truth.intercept_, atol=1e-3)


@given(st.integers(2, 60), st.integers(1, 9), st.floats(1e-3, 50), st.integers(0, 99))
def test_the_band_is_empty_and_touched_on_both_edges(n, n_features, margin, seed):
    X, y, truth = make_margin(
        n, n_features=n_features, margin=margin, random_state=seed, return_truth=True
    )
    distance = (X @ truth.coef_.T + truth.intercept_).ravel()
    assert np.linalg.norm(truth.coef_) == pytest.approx(1)
    assert distance[y == 1].min() == pytest.approx(margin / 2)
    assert distance[y == 0].max() == pytest.approx(-margin / 2)


@pytest.mark.parametrize(
    ("make", "parameter", "value"),
    [
        (make_spirals, "n_classes", 1),
        (make_spirals, "n_turns", np.nan),
        (make_spirals, "n_samples", [10, 10]),
        (make_margin, "margin", 0),
        (make_margin, "n_features", 0),
    ],
)
def test_a_bad_parameter_is_named(make, parameter, value):
    with pytest.raises(ValueError, match=parameter):
        make(**{parameter: value})

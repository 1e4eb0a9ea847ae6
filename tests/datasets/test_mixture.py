import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_synth import make_gaussian_mixture

TWO = [[0, 0], [3, 0]]
TILTED = np.array([[2.0, -0.9], [-0.9, 0.5]])


@pytest.mark.parametrize("container", [tuple, list, np.array, np.float32])
def test_counts_follow_the_weights(container):
    _, y = make_gaussian_mixture(30, weights=container([0.1, 0.2, 0.7]))
    assert np.bincount(y).tolist() == [3, 6, 21]
    _, y = make_gaussian_mixture(1000, means=TWO, weights=container([0.999, 0.001]))
    assert np.bincount(y).tolist() == [999, 1]


@pytest.mark.parametrize(
    ("n_samples", "weights", "expected"),
    [
        (100, None, [25, 50, 25]),
        (100, [0.1, 0.2, 0.7], [10, 20, 70]),
        ([20, 80], None, [40, 20, 40]),
        ([20, 80], [0.2, 0.2, 0.6], [20, 20, 60]),
    ],
)
def test_rows_of_each_component(n_samples, weights, expected):
    X, y, truth = make_gaussian_mixture(
        n_samples,
        means=[[0], [1], [2]],
        covariances=0,
        labels=[7, -1, 7],
        weights=weights,
        shuffle=False,
        return_truth=True,
    )
    assert np.bincount(X[:, 0].astype(int)).tolist() == expected
    assert_array_equal(y, np.where(X[:, 0] == 1, -1, 7))
    assert_array_equal(y, np.sort(y))
    assert_array_equal(truth.predict(X), y)
    assert_allclose(truth.priors_, [expected[1] / 100, 1 - expected[1] / 100])


@pytest.mark.parametrize(
    ("covariances", "expected"),
    [
        (2.0, [2 * np.eye(2)] * 2),
        ([0.5, 2], [0.5 * np.eye(2), 2 * np.eye(2)]),
        (TILTED, [TILTED] * 2),
        ([TILTED, np.ones((2, 2))], [TILTED, np.ones((2, 2))]),
    ],
)
def test_moments(covariances, expected):
    n = 20_000
    X, y = make_gaussian_mixture(
        [n, n], means=TWO, covariances=covariances, random_state=0
    )
    for k in range(2):
        assert_allclose(X[y == k].mean(axis=0), TWO[k], atol=4 * np.sqrt(2 / n))
        assert_allclose(np.cov(X[y == k].T), expected[k], atol=8 * np.sqrt(2 / n))


def test_spread_is_paired_from_zero():
    clean, unit, wide = (
        make_gaussian_mixture(means=TWO, covariances=s**2 * TILTED, random_state=0)[0]
        for s in (0, 1, 3)
    )
    assert_allclose(wide, clean + 3 * (unit - clean), atol=1e-12)


def test_components_in_one_subspace_have_the_posterior_of_that_subspace():
    embedding = np.array([[1, 0, 1], [0, 1, 1]])
    planar = np.array([np.eye(2), np.diag([9, 4])])
    flat, embedded = (
        make_gaussian_mixture(
            means=np.zeros((2, len(covariances[0]))),
            covariances=covariances,
            return_truth=True,
        )[2]
        for covariances in (planar, embedding.T @ planar @ embedding)
    )
    X, _ = flat.sample(50, random_state=0)
    expected = flat.predict_proba(X)
    assert_allclose(embedded.predict_proba(X @ embedding), expected, atol=1e-9)


def test_the_truth_keeps_its_own_copy_of_the_parameters():
    means = np.array(TWO, dtype=float)
    *_, truth = make_gaussian_mixture(means=means, return_truth=True)
    means[:] = 0
    assert truth.predict(TWO).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"weights": [0.8, 0.8]}, "weights must sum to 1, got 1.6"),
        ({"weights": [1.5, -0.5]}, "weights must not be negative"),
        ({"weights": [1]}, "weights must have shape"),
        ({"weights": [0.5, 0.5], "n_samples": [5, 5]}, "nothing for weights"),
        ({"means": [0, 1]}, "means must have shape"),
        ({"means": [[0], [1, 2]]}, "means must be a regular array"),
        ({"means": [[0], [np.nan]]}, "means must be finite"),
        ({"labels": ["a", "b"]}, "labels must be one integer"),
        ({"labels": [0]}, "labels must be one integer"),
        ({"covariances": [1, -1]}, "covariances must not be negative"),
        ({"covariances": [1, 1, 1]}, "covariances must be a number"),
        ({"covariances": [[1, 2], [2, 1]]}, "positive semi-definite"),
        ({"covariances": [[1, 0.5], [0, 1]]}, "symmetric"),
        ({"covariances": [[-1, 0], [0, 1]]}, "positive semi-definite"),
        (
            {
                "means": [[0], [1], [2]],
                "labels": [0, 0, 1],
                "weights": [0.5, 0.5, 0],
                "n_samples": [5, 5],
            },
            "weights are all 0",
        ),
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises(ValueError, match=message):
        make_gaussian_mixture(**{"means": TWO, **params})

"""Posteriors against brute-force integrals and their own samples, and at limits."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal, norm

import sklearn_synth as synth

NOISY = [
    synth.make_spirals,
    synth.make_xor,
    synth.make_moons,
    synth.make_circles,
    synth.make_margin,
]


def truth_of(make, *args, **params):
    return make(*args, random_state=0, return_truth=True, **params)[2]


def unequal(make):
    return (50, 15, 35) if make is synth.make_spirals else (80, 20)


def rule(n_panels):
    """Nodes and weights of a fine, fixed rule on [0, 1], densest at the ends."""
    nodes, weights = np.polynomial.legendre.leggauss(8)
    t = (np.arange(n_panels)[:, None] + (nodes + 1) / 2).ravel() / n_panels
    weights = np.tile(weights / 2 / n_panels, n_panels)
    return t * t * (3 - 2 * t), weights * 6 * t * (1 - t)


def curves(make, t, n_classes=3, n_turns=1.5, factor=0.8):
    """Each class's clean points, as complex numbers."""
    if make is synth.make_moons:
        return [np.exp(1j * np.pi * t), 1 + 0.5j - np.exp(1j * np.pi * t)]
    if make is synth.make_circles:
        return [radius * np.exp(2j * np.pi * t) for radius in (1, factor)]
    r = 0.15 + 0.85 * t
    turns = [n_turns * r + k / n_classes for k in range(n_classes)]
    return [r * np.exp(2j * np.pi * turn) for turn in turns]


def log_blur(distances, noise, weights):
    return logsumexp(-0.5 * (distances / noise) ** 2 + np.log(weights), axis=-1)


def near_the_boundary(truth, X, n_points=25):
    """Points where the posterior is not 0 or 1, however little noise there is."""
    X, other = X[:-1], X[1:]
    differ = np.flatnonzero(truth.predict(X) != truth.predict(other))[:n_points]
    X, other = X[differ], other[differ]
    if not len(X):
        return X
    start = truth.predict(X)
    for _ in range(40):
        middle = (X + other) / 2
        posterior = truth.predict_proba(middle)
        stay = (posterior.argmax(axis=1) == start)[:, None]
        found = posterior.max(axis=1, keepdims=True) < 0.9
        X = np.where(stay | found, middle, X)
        other = np.where(~stay | found, middle, other)
    return X


@pytest.mark.parametrize(
    ("noise", "reach"), [(0.004, 1), (0.03, 2), (0.08, 1), (0.08, 20), (0.5, 9), (9, 3)]
)
@pytest.mark.parametrize(
    ("make", "counts", "params"),
    [
        (synth.make_spirals, (5, 2, 3), {}),
        (synth.make_spirals, (1, 1), {"n_classes": 2, "n_turns": 4.3}),
        (synth.make_spirals, (1, 1, 2), {"n_turns": 0.25}),
        (synth.make_spirals, (1, 1, 2), {"n_turns": 0}),
        (synth.make_moons, (9, 1), {}),
        (synth.make_circles, (1, 3), {"factor": 0.4}),
    ],
)
def test_arcs_against_a_fixed_rule(make, counts, params, noise, reach):
    truth = truth_of(make, counts, noise=noise, **params)
    X = np.random.default_rng(0).uniform(-reach, reach, (200, 2))
    X = np.vstack([[0, 0], [1, 0.5], X[:15], near_the_boundary(truth, X, 15)])
    t, weights = rule(4000 if noise < 0.01 else 1000)
    points = X[:, :1] + 1j * X[:, 1:]
    log_density = [
        log_blur(abs(points - curve), noise, weights)
        for curve in curves(make, t, **params)
    ]
    expected = softmax(np.transpose(log_density) + np.log(counts), axis=1)
    assert_allclose(truth.predict_proba(X), expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("noise", "reach"), [(0.01, 0.05), (0.05, 1.5), (1, 30), (100, 1e4), (1e4, 1e8)]
)
def test_xor_against_a_fixed_rule(noise, reach):
    X = np.random.default_rng(0).uniform(-reach, reach, (50, 2))
    t, weights = rule(300)
    right, left = (log_blur(X[..., None] - s * t, noise, weights).T for s in (1, -1))
    differ = np.logaddexp(right[0] + left[1], left[0] + right[1])
    agree = np.logaddexp(right[0] + right[1], left[0] + left[1])
    expected = softmax(np.column_stack([differ, agree]) + np.log([3, 1]), axis=1)
    truth = truth_of(synth.make_xor, (3, 1), noise=noise)
    assert_allclose(truth.predict_proba(X), expected, atol=1e-6)


@pytest.mark.parametrize("noise", [0.1, 0.7, 5])
def test_margin_against_a_fixed_rule(noise):
    truth = truth_of(synth.make_margin, (1, 4), n_features=3, margin=0.4, noise=noise)
    X = np.random.default_rng(0).normal(size=(200, 3))
    t, weights = rule(200)
    distance = X @ truth.coef_.T + truth.intercept_
    log_density = [
        log_blur(distance - side * (0.2 + 10 * t), noise, weights * norm.pdf(10 * t))
        for side in (-1, 1)
    ]
    expected = softmax(np.transpose(log_density) + np.log([1, 4]), axis=1)
    assert_allclose(truth.predict_proba(X), expected, atol=1e-9)


@pytest.mark.parametrize("kind", ["one", "variances", "shared", "matrices"])
def test_mixture_against_scipy(kind):
    rng = np.random.default_rng(0)
    means, roots = rng.normal(size=(5, 4)), rng.normal(size=(5, 4, 6))
    matrices = roots @ roots.swapaxes(1, 2)
    variances = [0.5, 2, 0.5, 1, 2]
    given, each = {
        "one": (0.7, [0.7] * 5),
        "variances": (variances, variances),
        "shared": (matrices[0], [matrices[0]] * 5),
        "matrices": (matrices, matrices),
    }[kind]
    labels, weights = [4, 0, 4, 2, 0], [0.1, 0.3, 0.2, 0.15, 0.25]
    X, _, truth = synth.make_gaussian_mixture(
        means=means,
        covariances=given,
        labels=labels,
        weights=weights,
        random_state=0,
        return_truth=True,
    )
    densities = [multivariate_normal(*m).pdf(X) for m in zip(means, each, strict=True)]
    joint = (np.transpose(densities) * weights) @ np.equal.outer(labels, [0, 2, 4])
    assert_allclose(truth.predict_proba(X), joint / joint.sum(axis=1, keepdims=True))


@pytest.mark.parametrize(
    ("means", "covariances", "point", "log_odds"),
    [
        ([[0, 0], [0, 1]], 1, [1e20, 1.5], 1),
        ([[0, 0], [0, 1], [5, 5]], [2, 2, 1], [1e20, 2.5], 1),
        ([[1e12], [1e12 + 1]], 1, [1e12 + 1.5], 1),
        ([[0, 0], [1e8, 1e-8]], np.diag([1e16, 1e-16]), [1e8, 1e-8], 1),
        ([[0, 0], [1, 1]], np.ones((2, 2)), [1.5, 1.5], 1),
        ([[0, 3], [1, 3]], np.diag([1, 0]), [1.5, 3], 1),
    ],
)
def test_awkward_mixtures_keep_their_digits(means, covariances, point, log_odds):
    truth = truth_of(synth.make_gaussian_mixture, means=means, covariances=covariances)
    first, second, *_ = truth.predict_proba([point])[0]
    assert np.log(second / first) == pytest.approx(log_odds, rel=1e-6)


def test_close_components_far_from_the_first():
    truth = truth_of(synth.make_gaussian_mixture, means=[[0], [1e9], [1e9 + 1]])
    assert_allclose(truth.predict_proba([[1e9 + 1.5]]), softmax([[-np.inf, 0, 1]]))


@pytest.mark.parametrize(
    ("make", "params"),
    [
        (synth.make_spirals, {"n_samples": 60_000}),
        (synth.make_spirals, {"n_samples": (40_000, 5000, 15_000)}),
        (synth.make_xor, {"n_samples": 60_000, "noise": 0.2}),
        *[(make, {"n_samples": (48_000, 12_000), "noise": 0.4}) for make in NOISY[1:]],
        (synth.make_gaussian_mixture, {"n_samples": (40_000, 5000, 15_000)}),
        (
            synth.make_gaussian_mixture,
            {"n_samples": 60_000, "labels": [0, 1, 0], "covariances": [1, 3, 0.5]},
        ),
        (synth.make_blobs, {"n_samples": (50_000, 10_000), "cluster_std": [2, 6]}),
        (synth.make_mixed_table, {"n_samples": 60_000}),
    ],
)
@pytest.mark.parametrize("rows", ["generated", "sampled with label noise"])
def test_calibrated_on_its_own_rows(make, params, rows):
    X, y, truth = make(random_state=0, return_truth=True, **params)
    if rows != "generated":
        identity = np.eye(len(truth.classes_))
        truth = truth.with_label_noise(
            0.6 * identity + 0.3 * identity[::-1] + 0.1 * identity[0]
        )
        X, y = truth.sample(len(y), random_state=1)
    posterior = truth.predict_proba(X)
    for label, p in zip(truth.classes_, posterior.T, strict=True):
        bins = (10 * p).astype(int)
        surplus = np.bincount(bins, np.asarray(y == label) - p)
        assert (abs(surplus) <= 4 * np.sqrt(np.bincount(bins, p * (1 - p))) + 1).all()
    error = truth.bayes_error_
    observed = np.mean(truth.classes_[posterior.argmax(axis=1)] != y)
    assert observed == pytest.approx(error, abs=4 * np.sqrt(error / len(y)))


@pytest.mark.parametrize("make", NOISY)
@pytest.mark.parametrize("noise", [0, 1e-300, 1e-12, 1e-6])
def test_without_noise_every_label_is_certain(make, noise):
    X, y, truth = make(unequal(make), noise=noise, random_state=0, return_truth=True)
    assert_allclose(truth.predict_proba(X), np.eye(y.max() + 1)[y], atol=1e-12)


@pytest.mark.parametrize("make", [*NOISY[:1], *NOISY[2:4]])
@pytest.mark.parametrize(("noise", "reach"), [(0, 2), (1e-9, 2), (0.1, 1e6), (0, 1e30)])
def test_in_the_limit_the_nearest_curve_takes_all(make, noise, reach):
    X = np.random.default_rng(0).uniform(-reach, reach, (200, 2))
    points = X[:, :1] + 1j * X[:, 1:]
    closeness = [
        ((points - curve / 2) * curve.conj()).real.max(axis=1)
        for curve in curves(make, np.linspace(0, 1, 5000))
    ]
    posterior = truth_of(make, unequal(make), noise=noise).predict_proba(X)
    expected = np.eye(len(closeness))[np.argmax(closeness, axis=0)]
    assert_allclose(posterior, expected, atol=1e-9)


@pytest.mark.parametrize("make", [synth.make_spirals, synth.make_xor])
@pytest.mark.parametrize("noise", [0, 1e-4, 0.1])
def test_a_point_of_symmetry_gets_the_priors(make, noise):
    truth = truth_of(make, unequal(make), noise=noise)
    assert_allclose(truth.predict_proba([[0, 0]])[0], truth.priors_, atol=1e-4)


@pytest.mark.parametrize("make", NOISY)
@pytest.mark.parametrize("noise", [1e6, 1e20, 1e300])
def test_huge_noise_leaves_the_priors(make, noise):
    X, _, truth = make(unequal(make), noise=noise, random_state=0, return_truth=True)
    priors = np.divide(unequal(make), 100)
    assert_allclose(truth.predict_proba([*X, [0.1, 0.2]]) - priors, 0, atol=1e-4)
    assert truth.bayes_error_ == pytest.approx(1 - priors.max(), abs=5e-4)


@pytest.mark.parametrize("make", [*NOISY, synth.make_blobs])
@given(
    noise=st.floats(0, 1e100),
    point=st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2),
    first=st.integers(0, 3),
)
def test_a_distribution_at_any_point_and_noise(make, noise, point, first):
    spread = {"cluster_std" if make is synth.make_blobs else "noise": noise}
    truth = truth_of(make, (first, *unequal(make)[1:]), **spread)
    posterior = truth.predict_proba([point])[0]
    assert ((posterior >= 0) & (posterior <= 1)).all()
    assert posterior.sum() == pytest.approx(1)
    assert first or posterior[0] == 0


def test_a_point_does_not_depend_on_its_neighbours():
    X, _, truth = synth.make_spirals(3000, random_state=0, return_truth=True)
    X[0] = 1e50
    assert_allclose(truth.predict_proba(X[:0:-1]), truth.predict_proba(X)[:0:-1])
    assert_array_equal(truth.predict(X), truth.predict_proba(X).argmax(axis=1))


def test_a_posterior_of_absurdly_many_turns_is_refused():
    with pytest.raises(ValueError, match=r"turns.*limit"):
        truth_of(synth.make_spirals, n_turns=1e12).predict([[0, 0]])

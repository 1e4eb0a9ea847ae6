import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit, softmax
from scipy.stats import chi2, norm

import sklearn_synth as synth

PROMISED = 5e-4


def truth_of(make, *args, **params):
    return make(*args, random_state=0, return_truth=True, **params)[2]


@pytest.mark.parametrize(
    ("make", "params", "published", "tolerance"),
    [
        (synth.make_xor, {}, 0.03910, 5e-6),
        (synth.make_gaussian_mixture, {"means": [[0, 0], [0, 4]]}, 0.02275, 5e-6),
        # These two were simulated, with a standard error of 0.0006, and rounded.
        (synth.make_spirals, {}, 0.148, 0.0005 + 2 * 0.0006),
        (synth.make_moons, {"noise": 0.18}, 0.019, 0.0005 + 2 * 0.0006),
    ],
)
def test_published_values(make, params, published, tolerance):
    error = truth_of(make, **params).bayes_error_
    assert error == pytest.approx(published, abs=tolerance)


def clean_points(make):
    """Each class as equally likely points, which are complex numbers."""
    t = (np.arange(900) + 0.5) / 900
    if make is synth.make_spirals:
        r = 0.15 + 0.85 * t
        return [r * np.exp(2j * np.pi * (1.5 * r + k / 3)) for k in range(3)]
    if make is synth.make_moons:
        return [np.exp(1j * np.pi * t), 1 + 0.5j - np.exp(1j * np.pi * t)]
    if make is synth.make_circles:
        return [radius * np.exp(2j * np.pi * t) for radius in (1, 0.8)]
    side = (np.arange(40) + 0.5) / 40
    quadrant = (side + 1j * side[:, None]).ravel()
    return [np.r_[1j * quadrant, -1j * quadrant], np.r_[quadrant, -quadrant]]


@pytest.mark.parametrize(
    ("make", "counts", "noise"),
    [
        (synth.make_spirals, (1, 1, 1), 0.08),
        (synth.make_spirals, (6, 1, 3), 0.04),
        (synth.make_moons, (1, 1), 0.18),
        (synth.make_moons, (9, 1), 0.4),
        (synth.make_circles, (1, 2), 0.1),
        (synth.make_xor, (1, 1), 0.4),
        (synth.make_xor, (1, 4), 0.25),
    ],
)
def test_against_a_grid_in_the_plane(make, counts, noise):
    grid, step = np.linspace(-1 - 5 * noise, 2 + 5 * noise, 500, retstep=True)
    joint = [
        norm.pdf(grid[:, None], points.real, noise)
        @ norm.pdf(grid[:, None], points.imag, noise).T
        * (count / sum(counts) / len(points))
        for count, points in zip(counts, clean_points(make), strict=True)
    ]
    expected = (np.sum(joint, axis=0) - np.max(joint, axis=0)).sum() * step**2
    error = truth_of(make, counts, noise=noise).bayes_error_
    assert error == pytest.approx(expected, abs=PROMISED)


def test_margin_against_an_integral():
    expected, _ = quad(lambda t: 2 * norm.pdf(t) * norm.sf((0.5 + t) / 0.8), 0, 9)
    truth = truth_of(synth.make_margin, n_features=5000, noise=0.8)
    assert truth.bayes_error_ == pytest.approx(expected, abs=PROMISED)


def test_table_against_an_integral():
    z, step = np.linspace(-8, 8, 4001, retstep=True)
    expected = sum(
        f * g * step * norm.pdf(z) @ expit(-abs(-1 + a + b + 0.8 * z))
        for f, a in [(0.5, 0.5), (0.3, -0.3), (0.2, 0)]
        for g, b in [(0.6, 0), (0.4, 0.7)]
    )
    error = truth_of(synth.make_mixed_table).bayes_error_
    assert error == pytest.approx(expected, abs=PROMISED)


@pytest.mark.parametrize("weights", [[0.5, 0.5], [0.1, 0.9], [1, 0]])
@pytest.mark.parametrize("gap", [0, 1.5])
def test_two_gaussians_against_a_grid(weights, gap):
    x, step = np.linspace(-15, 15, 30_001, retstep=True)
    joint = norm.pdf(x[:, None], [0, gap], np.sqrt(2)) * weights
    truth = truth_of(
        synth.make_gaussian_mixture, means=[[0], [gap]], covariances=2, weights=weights
    )
    assert truth.bayes_error_ == pytest.approx(joint.min(axis=1).sum() * step, abs=1e-6)


@pytest.mark.parametrize("full_matrices", [False, True])
def test_twenty_dimensions_with_several_components_a_class(full_matrices):
    # A planar problem, hidden among 18 shared dimensions by an invertible map.
    rng = np.random.default_rng(0)
    planar = 1.3 * rng.normal(size=(6, 2))
    scales = rng.uniform(0.6, 1.4, (6, 2)) if full_matrices else np.ones((6, 2))
    weights, labels = rng.dirichlet(np.full(6, 5)), np.arange(6) % 2
    grid, step = np.linspace(-10, 10, 801, retstep=True)
    across, down = norm.pdf(grid[:, None], planar.T[:, None], scales.T[:, None])
    joint = [(across * weights * (labels == k)) @ down.T for k in range(2)]
    expected = np.minimum(*joint).sum() * step**2

    mixing = rng.normal(size=(20, 20))
    deviations = np.pad(scales, [(0, 0), (0, 18)], constant_values=1)
    covariances = [mixing.T * d**2 @ mixing for d in deviations]
    if not full_matrices:
        mixing, covariances = np.linalg.qr(mixing).Q, 1.0
    truth = truth_of(
        synth.make_gaussian_mixture,
        means=planar @ mixing[:2],
        covariances=covariances,
        labels=labels,
        weights=weights,
    )
    assert truth.bayes_error_ == pytest.approx(expected, abs=PROMISED)


@pytest.mark.parametrize(("n_features", "ratio"), [(20, 1.5), (5000, 1.04)])
def test_spheres_that_differ_only_in_spread(n_features, ratio):
    threshold = n_features * np.log(ratio) / (1 - 1 / ratio)
    expected = chi2.sf(threshold, n_features) + chi2.cdf(threshold / ratio, n_features)
    truth = truth_of(
        synth.make_gaussian_mixture,
        10,
        means=np.zeros((2, n_features)),
        covariances=[1, ratio],
    )
    assert truth.bayes_error_ == pytest.approx(expected / 2, abs=PROMISED)


@pytest.mark.parametrize(
    "make", [synth.make_spirals, synth.make_xor, synth.make_circles, synth.make_margin]
)
def test_no_noise_no_error(make):
    assert truth_of(make, noise=0).bayes_error_ == 0


def test_it_is_the_same_every_time_and_spares_the_global_state():
    np.random.seed(0)
    errors = {truth_of(synth.make_circles, n, noise=0.1).bayes_error_ for n in (9, 10)}
    assert len(errors) == 1
    assert np.random.random() == np.random.RandomState(0).random()


def test_label_noise():
    matrix = np.array([[0.6, 0.4], [0.1, 0.9]])
    clean = truth_of(synth.make_gaussian_mixture, means=[[0], [2]])
    noisy = clean.with_label_noise(matrix)
    x, step = np.linspace(-8, 10, 9001, retstep=True)
    joint = norm.pdf(x[:, None], [0, 2]) / 2 @ matrix
    posterior = noisy.predict_proba(x[:, None])
    assert posterior == pytest.approx(softmax(np.log(joint), axis=1))
    assert noisy.bayes_error_ == pytest.approx(joint.min(1).sum() * step, abs=PROMISED)
    twice = noisy.with_label_noise(matrix).predict_proba(x[:, None])
    assert twice == pytest.approx(posterior @ matrix)


@pytest.mark.parametrize(
    "matrix",
    [np.eye(3), [[0.9, 0.2], [0.1, 0.8]], [[2, -1], [0, 1]], [[np.nan] * 2] * 2, -0.1],
)
def test_a_bad_transition_matrix_is_named(matrix):
    with pytest.raises(ValueError, match="transition_matrix"):
        truth_of(synth.make_xor).with_label_noise(matrix)


def test_a_rate_of_label_noise_spreads_evenly_over_the_other_classes():
    X, _, truth = synth.make_spirals(30, random_state=0, return_truth=True)
    expected = 0.7 * truth.predict_proba(X) + 0.15 * (1 - truth.predict_proba(X))
    np.testing.assert_allclose(truth.with_label_noise(0.3).predict_proba(X), expected)
    with pytest.raises(ValueError, match="transition_matrix"):
        truth.with_label_noise(1.2)

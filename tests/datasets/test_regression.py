import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_synth import make_curve, make_time_series


@pytest.mark.parametrize("heteroscedastic", [False, True])
@pytest.mark.parametrize(
    ("shape", "function"),
    [
        ("linear", lambda x: 1 + 2 * x),
        ("quadratic", lambda x: 0.6 * x**2 - 1),
        ("sine", lambda x: np.sin(2 * x) + 0.4 * x),
        ("piecewise", lambda x: np.where(x < 0, -0.5 * x, 1.5 * x)),
        (lambda x: np.tanh(x, out=x), np.tanh),
        (lambda x: 2, lambda x: 2),
    ],
)
def test_curves_follow_their_formulas(shape, function, heteroscedastic):
    X, y = make_curve(
        20_000, shape=shape, heteroscedastic=heteroscedastic, random_state=5
    )
    rng = np.random.default_rng(5)
    x = rng.uniform(-3, 3, len(y))
    sigma = 0.3 * (1 + heteroscedastic * abs(x))
    assert_array_equal(X[:, 0], x)
    assert_allclose(y, function(x) + sigma * rng.normal(size=len(y)), atol=1e-13)


@pytest.mark.parametrize(
    ("heteroscedastic", "published"), [(False, [0.245, 0.255]), (True, [0.384, 0.899])]
)
def test_published_spread_of_the_sine(heteroscedastic, published):
    X, y, truth = make_curve(
        800,
        noise=0.25,
        heteroscedastic=heteroscedastic,
        random_state=42,
        return_truth=True,
    )
    residuals = y - truth.predict(X)
    parts = residuals[abs(X[:, 0]) < 1], residuals[abs(X[:, 0]) > 2]
    assert [len(part) for part in parts] == [258, 280]
    assert [round(np.sqrt(np.mean(part**2)), 3) for part in parts] == published


def test_published_start_of_the_series():
    _, y = make_time_series(level_shifts={336: 1.4}, random_state=61)
    assert y[:3].round(6).tolist() == [0.019027, 0.113684, 0.698477]


@pytest.mark.parametrize(("rho", "period"), [(0.6, 24), (0, 7), (-0.9, 365.25)])
def test_the_series_follows_its_recursion(rho, period):
    n = 10_000
    X, y, truth = make_time_series(
        n,
        period=period,
        rho=rho,
        level_shifts={9000: -2, 30: 1.5},
        random_state=2,
        return_truth=True,
    )
    rng = np.random.default_rng(2)
    innovations = rng.normal(0, 0.2, n)
    error = [rng.normal(0, 0.2 / np.sqrt(1 - rho**2))]
    for innovation in innovations[1:]:
        error.append(rho * error[-1] + innovation)
    t = np.arange(n)
    expected = {
        "trend": 0.003 * t,
        "seasonal": 1.2 * np.sin(2 * np.pi * t / period),
        "level": 1.5 * (t >= 30) - 2 * (t >= 9000),
        "error": error,
    }
    truth.sample(5, random_state=0)  # must leave components_ alone
    assert truth.components_.columns.tolist() == list(expected)
    assert_allclose(truth.components_.T, list(expected.values()), atol=1e-10)
    assert_allclose(y, sum(expected.values()), atol=1e-10)
    assert_array_equal(X[:, 0], t)


@pytest.mark.parametrize(("n", "time"), [(2, 0), (2, 1), (47, 0), (47, np.int64(46))])
def test_a_jump_at_either_end(n, time):
    _, plain = make_time_series(n, random_state=0)
    _, shifted = make_time_series(n, level_shifts={time: 3}, random_state=0)
    assert_allclose(shifted - plain, 3 * (np.arange(n) >= time))


@pytest.mark.parametrize(
    ("make", "parameter", "value"),
    [
        (make_curve, "shape", "cubic"),
        (make_curve, "shape", lambda x: x[:, None]),
        (make_curve, "shape", lambda x: np.nan * x),
        (make_curve, "shape", lambda x: None),
        (make_time_series, "rho", 1),
        (make_time_series, "rho", -1),
        (make_time_series, "period", 0),
        (make_time_series, "slope", np.nan),
        (make_time_series, "amplitude", -np.inf),
        (make_time_series, "level_shifts", {480: 1}),
        (make_time_series, "level_shifts", {-1: 1}),
        (make_time_series, "level_shifts", {1.5: 1}),
        (make_time_series, "level_shifts", {1: np.nan}),
        (make_time_series, "level_shifts", {1: "up"}),
    ],
)
def test_a_bad_parameter_is_named(make, parameter, value):
    with pytest.raises(ValueError, match=parameter):
        make(**{parameter: value})

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import kstest, norm

from sklearn_synth import make_curve, make_friedman1, make_time_series

N = 40_000


@pytest.mark.parametrize(
    ("make", "params"),
    [
        (make_curve, {}),
        (make_curve, {"shape": np.exp, "heteroscedastic": True}),
        (make_friedman1, {"noise": 1.5}),
        (make_time_series, {"rho": 0.6, "level_shifts": {500: 3}}),
    ],
)
@pytest.mark.parametrize("fresh", [False, True])
def test_mean_spread_quantiles_and_error_describe_the_rows(make, params, fresh):
    X, y, truth = make(N, random_state=0, return_truth=True, **params)
    if fresh:
        X, y = truth.sample(N, random_state=1)
    # Errors ten steps apart are as good as independent.
    X, y = X[::10], y[::10]
    mean, std = truth.predict(X, return_std=True)
    assert kstest((y - mean) / std, norm.cdf).pvalue > 1e-3
    levels = [0.05, 0.5, 0.9]
    below = y[:, None] <= truth.predict_quantiles(X, levels)
    assert_allclose(below.mean(axis=0), levels, atol=2 / np.sqrt(len(y)))
    squares = (y - mean) ** 2
    tolerance = 4 * squares.std() / np.sqrt(len(y))
    assert squares.mean() == pytest.approx(truth.bayes_error_, abs=tolerance)


def test_the_series_is_stationary_from_its_first_step():
    *_, truth = make_time_series(noise=0.6, rho=0.8, return_truth=True)
    rng = np.random.default_rng(0)
    starts = [truth.sample(1, rng)[1][0] for _ in range(1000)]
    assert np.std(starts) == pytest.approx(1, abs=4 / np.sqrt(2000))
    assert_allclose(truth.predict([[0], [1e6]], return_std=True)[1], 1)


@pytest.mark.parametrize("make", [make_curve, make_friedman1, make_time_series])
def test_without_noise_every_quantile_is_y(make):
    X, y, truth = make(noise=0, random_state=0, return_truth=True)
    assert_allclose(truth.predict_quantiles(X, 0.99), y, atol=1e-12)
    assert np.isfinite(truth.predict(1e100 * X)).all()
    assert truth.bayes_error_ == 0


@pytest.mark.parametrize("quantiles", [0, 1, [0.5, 95], np.nan, [[0.5]], "median"])
def test_bad_quantiles_are_named(quantiles):
    X, _, truth = make_curve(return_truth=True)
    with pytest.raises(ValueError, match="quantiles"):
        truth.predict_quantiles(X, quantiles)

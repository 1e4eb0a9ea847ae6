from functools import partial

import numpy as np
import pytest
import sklearn.datasets

import sklearn_synth as synth
from sklearn_synth import calibrate_noise


@pytest.mark.parametrize(
    ("make", "error", "params"),
    [
        (synth.make_spirals, 0.1, {"n_classes": 2, "n_turns": 0.5}),
        (synth.make_circles, 0.05, {"n_samples": (90, 10), "factor": 0.5}),
        (synth.make_margin, 0.2, {"n_features": 30}),
        (synth.make_xor, 0.499, {}),
        (partial(synth.make_xor, 50), 1e-6, {}),
    ],
)
def test_the_best_classifier_then_has_that_error(make, error, params):
    noise = calibrate_noise(make, error, **params)
    *_, truth = make(noise=noise, random_state=5, return_truth=True, **params)
    assert truth.bayes_error_ == pytest.approx(error, rel=2e-3)
    n = 50_000
    observed = 1 - truth.score(*truth.sample(n, random_state=0))
    assert observed == pytest.approx(error, abs=4 * np.sqrt(error / n))


@pytest.mark.parametrize(
    ("make", "error", "params", "noise"),
    [
        (synth.make_friedman1, 1e6, {}, 1000),
        (synth.make_curve, 7e-12, {"heteroscedastic": True}, 1e-6),
        (synth.make_time_series, 1, {"rho": 0.8}, 0.6),
        (synth.make_moons, 0, {}, 0),
    ],
)
def test_closed_forms(make, error, params, noise):
    assert calibrate_noise(make, error, **params) == pytest.approx(noise, rel=1e-9)


def test_the_global_state_is_spared():
    np.random.seed(0)
    calibrate_noise(synth.make_curve, 0.1)
    assert np.random.random() == np.random.RandomState(0).random()


@pytest.mark.parametrize(
    ("make", "error", "params", "message"),
    [
        (synth.make_xor, 0.5, {}, "cannot be reached.* 0.5,"),
        (synth.make_moons, 0.1, {"n_samples": (90, 10)}, "cannot be reached.* 0.1,"),
        (synth.make_spirals, 0.7, {}, "cannot be reached.* 0.6667,"),
        (synth.make_curve, 1e300, {}, "cannot be reached"),
        (synth.make_xor, -0.1, {}, "bayes_error"),
        (synth.make_xor, np.nan, {}, "bayes_error"),
        (synth.make_xor, 0.1, {"noise": 1}, "sets noise itself"),
        (synth.make_spirals, 0.1, {"n_classes": 1}, "n_classes"),
        (synth.make_blobs, 0.1, {}, "no noise parameter"),
        (synth.make_shapes, 0.1, {}, "no Bayes error"),
        (sklearn.datasets.make_moons, 0.1, {}, "no return_truth parameter"),
    ],
)
def test_what_cannot_be_calibrated(make, error, params, message):
    with pytest.raises(ValueError, match=message):
        calibrate_noise(make, error, **params)

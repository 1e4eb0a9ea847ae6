"""Solver choice, stopping, resuming and failing."""

import io
import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone, is_classifier
from sklearn.datasets import make_circles
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import train_test_split

from sklearn_synth import (
    TorchMLPClassifier,
    TorchMLPRegressor,
    make_curve,
    make_spirals,
)
from sklearn_synth._random import derive_seed

QUICK_ADAM = {"solver": "adam", "learning_rate_init": 0.02, "tol": 1e-3}


def step(model, X, y):
    options = {"classes": [0, 1]} if is_classifier(model) else {}
    return model.partial_fit(X, y, **options)


def test_auto_takes_adam_for_many_rows_or_for_its_parameters(moons):
    X, y = moons
    model = TorchMLPClassifier(2, tol=0.1, random_state=0)
    assert model.fit(X, y).solver_ == "lbfgs"
    assert model.fit(np.tile(X, (600, 1)), np.tile(y, 600)).solver_ == "adam"
    assert model.set_params(batch_size=16).fit(X, y).solver_ == "adam"


@pytest.mark.parametrize(
    "setting",
    [
        {"batch_size": 8},
        {"learning_rate_init": 0.1},
        {"shuffle": False},
        {"validation_fraction": 0.3},
    ],
)
def test_a_setting_without_effect_warns(task, setting):
    model, X, y = task
    with pytest.warns(UserWarning, match=f"{next(iter(setting))} has no effect"):
        model.set_params(solver="lbfgs", **setting).fit(X, y)


@pytest.mark.parametrize("activation", ["tanh", "relu", "logistic"])
@pytest.mark.parametrize("settings", [{}, {**QUICK_ADAM, "batch_size": 32}])
def test_it_learns(task, activation, settings):
    model, X, y = task
    model.set_params(activation=activation, hidden_layer_sizes=10, **settings)
    assert model.fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize("solver", ["lbfgs", "adam"])
def test_not_converging_warns(task, solver):
    model, X, y = task
    with pytest.warns(ConvergenceWarning, match="max_iter=3") as caught:
        model.set_params(solver=solver, max_iter=3).fit(X, y)
    assert caught[0].filename == __file__
    assert model.n_iter_ == len(model.loss_curve_) == 3


@pytest.mark.parametrize("rate", [1e4, 1e30])
def test_diverging_raises_and_keeps_the_earlier_fit(task, rate):
    model, X, y = task
    before = model.fit(X, y).predict(X)
    model.set_params(activation="relu", learning_rate_init=rate, max_iter=30)
    with pytest.raises(ValueError, match=r"diverged.*learning_rate_init"):
        model.fit(np.column_stack([X, X]), y)
    assert_allclose(model.predict(X), before)


@pytest.mark.parametrize(
    ("standardize", "cause"), [(True, "too large to standardise"), (False, "diverged")]
)
def test_overflow_raises(moons, standardize, cause):
    X, y = moons
    model = TorchMLPRegressor(standardize=standardize, random_state=0)
    with pytest.raises(ValueError, match=cause):
        model.fit(X, 1e200 * y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_large_target_fits_without_standardising():
    X = np.linspace(-1, 1, 50)[:, np.newaxis]
    model = TorchMLPRegressor((), alpha=0, standardize=False, random_state=0)
    assert model.fit(X, 1e6 * X[:, 0] + 1e7).score(X, 1e6 * X[:, 0] + 1e7) > 0.9999


@pytest.mark.parametrize("settings", [{}, QUICK_ADAM])
def test_early_stopping_keeps_the_best_weights(task, settings):
    model, X, y = task
    model.set_params(early_stopping=True, validation_fraction=0.25, **settings)
    model.fit(X, y)
    _, X_held, _, y_held = train_test_split(
        X,
        y,
        test_size=0.25,
        stratify=y if is_classifier(model) else None,
        random_state=derive_seed(0, "validation"),
    )
    assert len(model.validation_scores_) == model.n_iter_
    # At this coarse tol, Adam's regression stops on a plateau, near an R2 of 0.65.
    floor = 0.5 if model.solver_ == "adam" and not is_classifier(model) else 0.8
    assert model.best_validation_score_ == max(model.validation_scores_) > floor
    assert model.score(X_held, y_held) == pytest.approx(model.best_validation_score_)


@pytest.mark.parametrize("seed", range(4))
def test_early_stopping_gets_across_a_plateau(seed):
    X, y = make_spirals(600, noise=0.03, random_state=0)
    model = TorchMLPClassifier(alpha=0.01, early_stopping=True, random_state=seed)
    assert model.fit(X, y).score(X, y) > 0.93


def test_early_stopping_ends_the_fit_of_noise_early():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 5)), rng.normal(size=200)
    model = TorchMLPRegressor(alpha=0.01, random_state=0)
    stopped = clone(model).set_params(early_stopping=True).fit(X, y)
    assert stopped.n_iter_ < 150
    assert stopped.score(X, y) < 0.3 < model.fit(X, y).score(X, y)


@pytest.mark.parametrize("counts", [[8] * 12, [40, 40, 1]])
def test_early_stopping_takes_classes_of_few_rows(counts):
    y = np.repeat(np.arange(len(counts)), counts)
    X = np.eye(len(counts))[y]
    model = TorchMLPClassifier(alpha=0.01, early_stopping=True, random_state=0)
    assert model.fit(X, y).score(X, y) > 0.95


def test_early_stopping_needs_enough_rows():
    y = [0, 1]
    with pytest.raises(ValueError, match=r"early_stopping.*validation_fraction"):
        TorchMLPClassifier(early_stopping=True).fit(np.c_[y], y)


def test_warm_start_resumes_where_the_fit_ended(task):
    model, X, y = task
    model.fit(X, y)
    loss, n_iter = model.loss_, model.n_iter_
    model.set_params(warm_start=True).fit(X, y)
    assert model.n_iter_ < n_iter / 2
    assert model.loss_ == pytest.approx(loss, rel=1e-3)
    with pytest.raises(ValueError, match="hidden_layer_sizes"):
        model.set_params(hidden_layer_sizes=3).fit(X, y)


@pytest.mark.parametrize("alpha", [0.01, "auto"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_warm_started_steps_equal_one_fit(alpha):
    X, y = make_curve(random_state=0)
    whole = TorchMLPRegressor(alpha=alpha, max_iter=300, random_state=0)
    stepped = clone(whole).set_params(max_iter=1, warm_start=True)
    for _ in range(300):
        stepped.fit(X, y)
    whole.fit(X, y)
    assert stepped.loss_ == pytest.approx(whole.loss_, rel=0.02)
    assert_allclose(stepped.loss_curve_[:20], whole.loss_curve_[:20], rtol=1e-3)


@pytest.mark.parametrize("max_iter", [20, 70], ids=["limited", "dense"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_curvature_survives_a_pickle_and_is_dropped_for_other_rows(task, max_iter):
    model, X, y = task
    model.set_params(alpha=0.01, max_iter=max_iter, warm_start=False)
    whole = clone(model).set_params(max_iter=max_iter + 5).fit(X, y)
    without_curvature = clone(model).fit(X, y).set_params(warm_start=True, max_iter=5)
    model.set_params(warm_start=True).fit(X, y).set_params(max_iter=5)
    saved = pickle.dumps(model)
    assert b"torch" not in saved
    assert_allclose(pickle.loads(saved).fit(X, y).loss_curve_, whole.loss_curve_, 1e-4)
    assert (
        model.fit(X[:99], y[:99]).loss_ == without_curvature.fit(X[:99], y[:99]).loss_
    )


def test_attributes_of_scikit_learns_networks(task):
    model, X, y = task
    model.set_params(**QUICK_ADAM).fit(X, y)
    assert model.best_loss_ == min(model.loss_curve_)
    assert model.t_ == model.n_iter_ * 200
    assert step(model, X[:7], y[:7]).t_ == (len(model.loss_curve_) - 1) * 200 + 7
    model.set_params(early_stopping=True).fit(X, y)
    assert model.best_loss_ is None
    assert model.t_ == model.n_iter_ * 180


def test_partial_fits_are_the_epochs_of_one_fit(task):
    model, X, y = task
    model.set_params(solver="adam", batch_size=32, shuffle=False, max_iter=5)
    with pytest.warns(ConvergenceWarning):
        whole = clone(model).fit(X, y)
    for _ in range(5):
        model = step(pickle.loads(pickle.dumps(model)), X, y)
    assert_allclose(model.loss_curve_, whole.loss_curve_, rtol=1e-5)
    assert_allclose(model.coefs_[0], whole.coefs_[0], atol=1e-5)
    assert model.loss_curve_[-1] < model.loss_curve_[0]


def test_a_first_batch_of_one_row_does_not_fix_the_units(moons):
    X, y = moons
    X = X * [86400, 1] + [1.7e9, 0]
    model = step(
        TorchMLPClassifier(learning_rate_init=0.03, random_state=0), X[:1], y[:1]
    )
    for _ in range(150):
        model.partial_fit(X, y)
    assert model.score(X, y) > 0.93


def test_partial_fit_refuses_what_it_cannot_do(moons):
    X, y = moons
    assert not hasattr(TorchMLPClassifier(solver="lbfgs"), "partial_fit")
    with pytest.raises(ValueError, match="classes must be passed"):
        TorchMLPClassifier().partial_fit(X, y)
    with pytest.raises(ValueError, match="early_stopping"):
        step(TorchMLPClassifier(early_stopping=True), X, y)
    with pytest.raises(ValueError, match="balanced"):
        step(TorchMLPClassifier(class_weight="balanced"), X, y)
    with pytest.raises(ValueError, match=r"labels \[2\] outside"):
        step(TorchMLPClassifier(), X, y).partial_fit(X, y + 1)


@pytest.mark.parametrize("sizes", [(0,), (4, -1), (2.5,), [[3]], (10**6, 10**6)])
def test_impossible_layers_are_refused(moons, sizes):
    with pytest.raises(ValueError, match="hidden_layer_sizes"):
        TorchMLPClassifier(sizes).fit(*moons)


def test_verbose_shows_a_progress_bar(task, capsys):
    model, X, y = task
    model.fit(X, y)
    assert not capsys.readouterr().err
    model.set_params(verbose=True).fit(X, y)
    assert f"{model.n_iter_}/5000" in capsys.readouterr().err


def test_verbose_needs_no_console(task, monkeypatch):
    model, X, y = task
    monkeypatch.setattr("sys.stderr", None)
    assert model.set_params(verbose=True).fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize("activation", ["tanh", "relu", "logistic", "identity"])
def test_module_gives_the_same_outputs_and_reloads(task, activation):
    model, X, y = task
    X = 100 * X + 1e4
    model.set_params(activation=activation).fit(X, y)
    file = io.BytesIO()
    torch.save(model.to_module().state_dict(), file)
    file.seek(0)
    module = clone(model).set_params(random_state=1).fit(X, y).to_module()
    module.load_state_dict(torch.load(file, weights_only=True))
    expected = getattr(model, "decision_function", model.predict)(X)
    outputs = module(torch.tensor(X))
    assert outputs.requires_grad
    assert_allclose(outputs.detach()[:, 0], expected, atol=1e-9)


@given(shift=st.floats(-100, 100), n_rows=st.integers(1, 30))
def test_partial_fit_goes_on_from_the_function_that_fit_found(shift, n_rows):
    X = np.linspace(0, 3, 30)[:, np.newaxis]
    y = X[:, 0] ** 2
    model = TorchMLPRegressor(3, alpha=0.01, tol=1e-2, random_state=0)
    before = model.fit(X, y).predict(X)
    # Steps this short learn nothing, whatever the new rows are.
    model.set_params(learning_rate_init=1e-9)
    for _ in range(2):
        model.partial_fit(X[:n_rows] + shift, y[:n_rows] + shift)
    assert_allclose(model.predict(X), before, atol=1e-4)


def test_partial_fit_does_not_ignore_a_change_of_standardize(task):
    model, X, y = task
    with pytest.raises(ValueError, match="standardize=False"):
        step(step(model, X, y).set_params(standardize=False), X, y)


@pytest.mark.parametrize("seed", range(3))
def test_deep_logistic_networks_do_not_stop_on_the_first_plateau(seed):
    X, y = make_circles(200, random_state=0)
    model = TorchMLPClassifier((12,) * 4, "logistic", alpha=0.01, random_state=seed)
    assert model.fit(X, y).score(X, y) > 0.95


def test_a_stall_on_a_steep_slope_is_not_called_convergence(moons):
    X, y = moons
    model = TorchMLPRegressor(standardize=False, random_state=0)
    with pytest.warns(ConvergenceWarning, match="stalled.*standardize=True"):
        model.fit(X, 1e6 * y)


@pytest.mark.parametrize(
    "setting",
    [
        {"n_iter_no_change": np.int8(13)},
        {"alpha": np.float16(0.25)},
        {"tol": np.float16(2**-10)},
        {"hidden_layer_sizes": np.int8(100)},
    ],
)
def test_numpy_scalars_act_as_their_values(moons, same_model, setting):
    plain = {name: value.item() for name, value in setting.items()}
    model = TorchMLPClassifier(alpha=0.01, early_stopping=True, random_state=0)
    expected = clone(model).set_params(**plain).fit(*moons)
    assert same_model(model.set_params(**setting).fit(*moons), expected)


def test_partial_fit_keeps_its_classes(moons):
    X, y = moons
    model = step(TorchMLPClassifier(random_state=0), X, y)
    with pytest.raises(ValueError, match="differs from the earlier"):
        model.partial_fit(X, y, classes=[0, 1, 2])
    with pytest.raises(ValueError, match="multilabel"):
        model.partial_fit(X, np.c_[y, y])

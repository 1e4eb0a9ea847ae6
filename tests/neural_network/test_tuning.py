"""The default ``alpha="auto"``, judged against the truth of each problem."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_diabetes, make_classification
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score

from sklearn_synth import (
    TorchMLPClassifier,
    TorchMLPRegressor,
    make_curve,
    make_friedman1,
    make_gaussian_mixture,
    make_moons,
)
from sklearn_synth.neural_network._folds import independent_rows, split
from sklearn_synth.neural_network._rows import Rows


def gap(model, truth):
    X, y = truth.sample(5000, random_state=1)
    return truth.score(X, y) - model.score(X, y)


def test_diabetes_is_not_overfitted():
    X, y = load_diabetes(return_X_y=True)
    assert cross_val_score(TorchMLPRegressor(random_state=0), X, y).mean() >= 0.44


def test_probabilities_are_nearly_the_true_ones():
    X, y, truth = make_gaussian_mixture(random_state=0, return_truth=True)
    model = TorchMLPClassifier(random_state=0).fit(X, y)
    X, y = truth.sample(5000, random_state=1)
    best = log_loss(y, truth.predict_proba(X))
    assert log_loss(y, model.predict_proba(X)) < best + 0.04


def test_useless_columns_are_suppressed():
    X, y, truth = make_friedman1(600, noise=1, random_state=0, return_truth=True)
    model = TorchMLPRegressor(random_state=0).fit(X, y)
    assert model.penalty_factors_[5:].min() > 100
    sizes = np.linalg.norm(model.coefs_[0], axis=1)
    assert sizes[5:].max() < sizes[:5].min() / 3
    assert gap(model, truth) < 0.02


def test_noise_columns_do_not_hide_a_curved_boundary():
    # A straight boundary scores 0.87, and the truth 0.97.
    scores = []
    for seed in range(3):
        X, y = make_moons(2500, noise=0.2, random_state=seed)
        X = np.column_stack([X, np.random.default_rng(seed).normal(size=(2500, 10))])
        model = TorchMLPClassifier(random_state=seed).fit(X[:500], y[:500])
        scores.append(model.score(X[500:], y[500:]))
    assert np.median(scores) > 0.94


def test_the_penalty_follows_the_noise():
    rng = np.random.default_rng(0)
    model = TorchMLPRegressor(random_state=0)
    clean = clone(model).fit(*make_curve(200, noise=0.02, random_state=0))
    noisy = clone(model).fit(*make_curve(200, noise=1, random_state=0))
    assert clean.alpha_ < noisy.alpha_ / 5
    model.fit(rng.normal(size=(200, 10)), rng.normal(size=200))
    assert model.predict(rng.normal(size=(500, 10))).std() < 0.3


def test_loss_is_the_objective_with_the_chosen_penalty():
    X, y = make_moons(200, noise=0.2, random_state=0)
    X = np.column_stack([X, np.random.default_rng(0).normal(size=(200, 3))])
    model = TorchMLPClassifier(standardize=False, random_state=0).fit(X, y)
    first, *others = (np.square(coef).sum(axis=1) for coef in model.coefs_)
    squares = model.penalty_factors_ @ first + np.concatenate(others).sum()
    expected = log_loss(y, model.predict_proba(X)) + model.alpha_ * squares / 400
    assert model.loss_ == pytest.approx(expected, rel=1e-8)


def test_a_number_is_taken_as_it_is(task):
    model, X, y = task
    assert model.fit(X, y).alpha_ == 0.3
    assert_array_equal(model.penalty_factors_, np.ones(X.shape[1]))


def test_weights_equal_repeats_and_copies_do_not_leak(same_model):
    X, y, truth = make_moons(300, noise=0.3, random_state=0, return_truth=True)
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 8, 300)
    repeated = rng.permutation(np.repeat(np.arange(300), counts))
    model = TorchMLPClassifier(random_state=0)
    assert same_model(
        clone(model).fit(X, y, counts), model.fit(X[repeated], y[repeated])
    )
    assert gap(model, truth) < 0.025


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_copies_stay_in_one_fold_and_classes_are_spread(container):
    rng = np.random.default_rng(0)
    X = np.zeros((90, 20_000))  # So wide that it stays sparse.
    X[:, 0] = rng.normal(size=90)
    Y = (np.arange(90) < 6)[:, np.newaxis] * 1.0
    rows = Rows(container(X), Y, np.ones(90)).take(np.tile(np.arange(90), 3))
    for training, held_out in split(independent_rows(rows, rng), 3, rng):
        assert not np.isin(held_out.X.sum(axis=1), training.X.sum(axis=1)).any()
        assert (held_out.weights.sum(), held_out.Y.sum()) == (90, 2)


@pytest.mark.parametrize("flipped", [0, 0.2])
def test_rows_that_are_equal_by_chance_are_learned(flipped):
    # No cell of a parity table can be guessed from the others.
    cells = np.array(list(product([0, 1], repeat=4)))
    X = np.tile(cells, (50, 1))
    y = (X.sum(axis=1) + (np.random.default_rng(0).random(800) < flipped)) % 2
    model = TorchMLPClassifier(random_state=0).fit(X, y)
    assert_array_equal(model.predict(cells), cells.sum(axis=1) % 2)


@pytest.mark.parametrize("n_rows", [2, 5, 10, 14])
def test_tiny_tables_are_learned(n_rows):
    X = np.linspace(-1, 1, n_rows)[:, np.newaxis]
    y = X[:, 0] > 0.01
    assert TorchMLPClassifier(random_state=0).fit(X, y).score(X, y) == 1
    assert TorchMLPRegressor(random_state=0).fit(X, X[:, 0]).score(X, X[:, 0]) > 0.98


def test_a_class_of_one_row_does_no_harm():
    X, y, truth = make_moons(300, noise=0.2, random_state=0, return_truth=True)
    model = TorchMLPClassifier(random_state=0).fit(np.r_[X, [[4, 4]]], np.r_[y, 2])
    assert list(model.classes_) == [0, 1, 2]
    assert gap(model, truth) < 0.025


def test_later_calls_keep_the_choice():
    X, y, truth = make_friedman1(300, noise=1, random_state=0, return_truth=True)
    model = TorchMLPRegressor(warm_start=True, random_state=0).fit(X, y)
    alpha, factors = model.alpha_, model.penalty_factors_
    model.fit(X[::-1], y[::-1])
    # Were it divided by the rows of the call, the penalty would flatten the network.
    for rows in np.split(np.arange(300), 100):
        model.partial_fit(X[rows], y[rows])
    assert model.alpha_ == alpha
    assert_array_equal(model.penalty_factors_, factors)
    assert gap(model, truth) < 0.1


def test_a_stream_and_ample_rows_need_no_search(same_model):
    X, y = make_classification(21_000, 4, random_state=0)
    model = TorchMLPClassifier(3, tol=0.1, random_state=0)
    assert same_model(
        clone(model).fit(X, y), clone(model).set_params(alpha=0.01).fit(X, y)
    )
    assert model.partial_fit(X[:200], y[:200], classes=[0, 1]).alpha_ == 0.01


def test_adam_gets_a_chosen_penalty_too():
    X, y, truth = make_moons(300, noise=0.3, random_state=0, return_truth=True)
    model = TorchMLPClassifier(learning_rate_init=0.02, random_state=0).fit(X, y)
    assert model.solver_ == "adam"
    assert model.alpha_ > 0.1
    assert gap(model, truth) < 0.025

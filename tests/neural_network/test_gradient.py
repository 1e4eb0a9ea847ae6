"""The explicit backward pass and both solvers, against torch and SciPy."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from torch.nn import functional

from sklearn_synth import TorchMLPClassifier, TorchMLPRegressor
from sklearn_synth.neural_network._adam import Adam, AdamState
from sklearn_synth.neural_network._curvature import DenseCurvature, LimitedCurvature
from sklearn_synth.neural_network._network import Architecture
from sklearn_synth.neural_network._objective import Evaluator, Objective, Penalty
from sklearn_synth.neural_network._rows import Rows

FUNCTIONS = {
    "identity": lambda z: z,
    "logistic": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
}
ROW_LOSSES = {
    "logistic": lambda z, y: functional.binary_cross_entropy_with_logits(
        z, y, reduction="none"
    ).sum(1),
    "softmax": lambda z, y: functional.cross_entropy(z, y, reduction="none"),
    "identity": lambda z, y: (z - y).square().sum(1) / 2,
}
OUTPUTS = [("logistic", 1), ("logistic", 3), ("softmax", 3), ("identity", 1)]
OUTPUTS += [("identity", 2)]


def draw_objective(activation, output, n_outputs, *, hidden=(5, 4), n_rows=37):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 3)) * (rng.random((n_rows, 3)) < 0.7)
    Y = rng.normal(size=(n_rows, n_outputs))
    if output != "identity":
        Y = 1.0 * (Y > 0 if output == "logistic" else Y.max(1, keepdims=True) == Y)
    architecture = Architecture((3, *hidden, n_outputs), activation, output)
    rows = Rows(X, Y, rng.uniform(0.1, 3, n_rows))
    parameters = rng.normal(size=architecture.n_parameters)
    return Objective(
        architecture, rows, Penalty(0.7, np.array([1, 9, 0.5])), torch.device("cpu")
    ), parameters


def autograd_loss(objective, parameters):
    X, Y, weights = map(torch.tensor, objective.rows)
    units, penalty = X, 0
    alpha, factors = objective.penalty.alpha, torch.tensor(objective.penalty.factors)
    for layer in objective.architecture.layers(parameters):
        outputs = units @ layer[:-1] + layer[-1]
        units = FUNCTIONS[objective.architecture.activation](outputs)
        penalty += alpha / 2 * (factors * layer[:-1].square().sum(1)).sum()
        factors = 1
    losses = ROW_LOSSES[objective.architecture.output](outputs, Y)
    return (losses @ weights + penalty) / weights.sum()


def assert_matches_autograd(point, objective, tolerance):
    leaf = torch.tensor(point.parameters, requires_grad=True)
    loss = autograd_loss(objective, leaf)
    loss.backward()
    assert point.value == pytest.approx(loss.item(), rel=tolerance)
    assert_allclose(point.gradient, leaf.grad, atol=tolerance * leaf.grad.abs().max())


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(torch.float64, 1e-12), (torch.float32, 1e-5)]
)
@pytest.mark.parametrize(("output", "n_outputs"), OUTPUTS)
@pytest.mark.parametrize("activation", FUNCTIONS)
def test_gradient_equals_autograd(activation, output, n_outputs, dtype, tolerance):
    objective, parameters = draw_objective(activation, output, n_outputs)
    assert_matches_autograd(
        Evaluator(objective, dtype)(parameters), objective, tolerance
    )


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("hidden", "n_rows"), [((), 20), ((300, 2), 2001), ((2,), 1)])
def test_gradient_for_any_layout_and_number_of_blocks(container, hidden, n_rows):
    objective, parameters = draw_objective(
        "tanh", "softmax", 3, hidden=hidden, n_rows=n_rows
    )
    rows = objective.rows._replace(X=container(objective.rows.X))
    held = Objective(objective.architecture, rows, objective.penalty, objective.device)
    assert_matches_autograd(
        Evaluator(held, torch.float64)(parameters), objective, 1e-11
    )


@pytest.mark.parametrize(("output", "n_outputs"), OUTPUTS)
def test_adam_follows_torch(output, n_outputs):
    objective, parameters = draw_objective("tanh", output, n_outputs)
    state = AdamState.start(len(parameters))
    adam = Adam(
        objective, parameters, state, batch_size=99, learning_rate=0.01, rng=None
    )
    leaf = torch.tensor(parameters, requires_grad=True)
    optimizer = torch.optim.Adam([leaf], lr=0.01)
    for _ in zip(range(20), adam, strict=False):
        optimizer.zero_grad()
        autograd_loss(objective, leaf).backward()
        optimizer.step()
    assert_allclose(adam.parameters, leaf.detach(), atol=1e-4)


def test_minibatch_losses_add_up_to_the_objective():
    objective, parameters = draw_objective("tanh", "softmax", 3)
    state, rng = AdamState.start(len(parameters)), np.random.default_rng(0)
    adam = Adam(objective, parameters, state, batch_size=8, learning_rate=1e-9, rng=rng)
    expected = autograd_loss(objective, torch.tensor(parameters)).item()
    assert next(iter(adam)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("kind", [DenseCurvature, LimitedCurvature])
def test_exact_line_searches_solve_a_quadratic_in_n_steps(kind):
    rng = np.random.default_rng(0)
    root = rng.normal(size=(12, 5))
    hessian, x = root.T @ root / 100, np.ones(5)
    curvature = kind(hessian @ x)
    for _ in range(5):
        d = curvature.direction
        length = float(-(hessian @ x) @ d / (d @ hessian @ d))
        x = x + length * d
        curvature.update(length, hessian @ x)
    assert_allclose(x, 0, atol=1e-3)


@pytest.mark.parametrize("kind", [DenseCurvature, LimitedCurvature])
def test_directions_follow_the_textbook_update(kind):
    rng, n = np.random.default_rng(0), 1400  # so large that 12 steps are remembered
    bends, x = np.geomspace(0.01, 1, n), rng.normal(size=n)
    curvature, pairs, dense = kind(bends * x), [], np.eye(n)

    def bfgs(H, s, y):
        u, rho = H @ y, 1 / (s @ y)
        H = H - rho * (np.outer(s, u) + np.outer(u, s))
        return H + (rho**2 * (y @ u) + rho) * np.outer(s, s)

    for _ in range(20):
        s, before = 0.5 * curvature.direction.astype(float), bends * x
        x = x + s
        curvature.update(0.5, bends * x)
        pairs.append((s, bends * s))
        growth = max(1, -0.5 * (before @ s) / (s @ (bends * s)))
        dense = bfgs(growth * dense, *pairs[-1])
    s, y = pairs[-1]
    limited = np.eye(n) * (s @ y) / (y @ y)
    for pair in pairs[-12:]:
        limited = bfgs(limited, *pair)
    expected = -(dense if kind is DenseCurvature else limited) @ (bends * x)
    assert_allclose(curvature.direction, expected, atol=1e-3 * abs(expected).max())


def test_without_hidden_layers_it_is_logistic_regression(moons):
    settings = {"alpha": 2.0, "standardize": False, "tol": 1e-10}
    model = TorchMLPClassifier((), random_state=0, **settings).fit(*moons)
    # Halving the weights doubles the default penalty, in any version of scikit-learn.
    linear = LogisticRegression(tol=1e-12, solver="newton-cg")
    linear.fit(*moons, sample_weight=0.5)
    assert_allclose(model.coefs_[0].T, linear.coef_, rtol=1e-6)
    assert_allclose(model.intercepts_[0], linear.intercept_, rtol=1e-6)


def test_without_hidden_layers_it_is_ridge(moons):
    X, y = moons
    Y = np.column_stack([y, 5 * X[:, 0] ** 2])
    settings = {"alpha": 2.0, "standardize": False, "tol": 1e-10}
    model = TorchMLPRegressor((), random_state=0, **settings).fit(X, Y)
    assert_allclose(model.predict(X), Ridge(2.0).fit(X, Y).predict(X), atol=1e-6)


@pytest.mark.parametrize("hidden", [(12, 12), (50, 50)])
def test_loss_is_the_stated_objective_at_the_fitted_weights(moons, hidden):
    X, y = moons
    model = TorchMLPClassifier(hidden, alpha=0.5, standardize=False, random_state=0)
    model.fit(X, y)
    penalty = 0.5 * sum((coef**2).sum() for coef in model.coefs_) / (2 * len(y))
    expected = log_loss(y, model.predict_proba(X)) + penalty
    assert model.loss_ == pytest.approx(expected, rel=1e-10)
    assert model.score(X, y) > 0.93
    assert len(model.loss_curve_) == model.n_iter_
    assert np.diff(model.loss_curve_).max() < 1e-6

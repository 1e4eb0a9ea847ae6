import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit, softmax
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

from sklearn_synth import calibrate_noise, make_tabular

SIGNALS = ["linear", "additive", "interactions", "trees", "network"]
MIXED = {
    "income": stats.lognorm(1, scale=30_000),
    "age": stats.norm(40, 12),
    "visits": stats.poisson(2),
    "plan": {"free": 0.6, "basic": 0.3, "pro": 0.1},
    "member": {False: 0.8, True: 0.2},
    "share": stats.uniform(),
}
FEATURES = pytest.mark.parametrize("features", [10, MIXED], ids=["normal", "mixed"])


def draw(n_samples=10, **options):
    return make_tabular(n_samples, random_state=0, return_truth=True, **options)


@FEATURES
@pytest.mark.parametrize("signal", SIGNALS)
@pytest.mark.parametrize(
    ("weights", "error"), [([0.8, 0.2], 0.1), ([0.5, 0.3, 0.15, 0.05], 0.25)]
)
def test_classes_are_calibrated_and_as_asked(
    features, signal, weights, error, assert_calibrated
):
    options = {"features": features, "signal": signal, "correlation": 0.4}
    X, y, truth = draw(300_000, weights=weights, bayes_error=error, **options)
    assert_calibrated(truth, X[:20_000], y[:20_000])
    # The labels' standard errors are below 0.001.
    assert_allclose(np.bincount(y) / len(y), weights, atol=0.003)
    assert (truth.predict(X) != y).mean() == pytest.approx(error, abs=0.003)


@FEATURES
@pytest.mark.parametrize("signal", SIGNALS)
def test_responses_are_calibrated_and_as_asked(features, signal, assert_calibrated):
    options = {"features": features, "signal": signal, "correlation": 0.4}
    X, y, truth = draw(20_000, task="regression", bayes_error=0.04, **options)
    assert_calibrated(truth, X, y)
    assert (truth.bayes_error_, truth.noise_) == pytest.approx((0.04, 0.2))
    assert np.mean((truth.predict(X) - y) ** 2) == pytest.approx(0.04, abs=0.003)
    assert truth.predict(X).std() == pytest.approx(3, rel=0.15)


@pytest.mark.parametrize("bayes_error", [None, 0.5])
@pytest.mark.parametrize(
    ("noise", "variance"),
    [(stats.t(5), 5 / 3), (stats.expon(), 1), (lambda X: abs(X[:, 3]), 1)],
)
def test_other_kinds_of_noise(noise, variance, bayes_error, assert_calibrated):
    options = {"features": 4, "n_informative": 1, "task": "regression"}
    X, y, truth = draw(30_000, noise=noise, bayes_error=bayes_error, **options)
    assert_calibrated(truth, X, y)
    assert truth.bayes_error_ == pytest.approx(bayes_error or variance, rel=1e-3)
    assert truth.noise_**2 * variance == pytest.approx(truth.bayes_error_, rel=1e-3)
    assert (y - truth.predict(X)).mean() == pytest.approx(0, abs=0.03)


def test_a_function_gives_logits_or_the_mean():
    X, _, truth = draw(features=3, signal=lambda X: X[:, 0] - 1, noise=2)
    assert_allclose(truth.predict_proba(X)[:, 1], expit((X[:, 0] - 1) / 2))
    X, _, truth = draw(features=3, signal=lambda X: X)
    assert_allclose(truth.predict_proba(X), softmax(X, axis=1))
    X, _, truth = draw(features=MIXED, signal=lambda X: X["age"], task="regression")
    assert_allclose(truth.predict(X), X["age"])


@pytest.mark.parametrize(
    ("signal", "weights"),
    [
        (lambda X: 1e4 * X[:, 0] * X[:, 1] + 5e4, [0.7, 0.3]),
        (np.sin, [0.2, 0.2, 0.6]),
        (np.sin, None),
    ],
)
def test_a_function_is_tuned_too(signal, weights, assert_calibrated):
    X, y, truth = draw(
        20_000, features=3, signal=signal, weights=weights, bayes_error=0.15
    )
    assert_calibrated(truth, X, y)
    assert_allclose(truth.priors_, weights or [1 / 3] * 3, atol=0.001)
    assert truth.bayes_error_ == pytest.approx(0.15, abs=0.001)


@pytest.mark.parametrize("signal", ["linear", "trees"])
@pytest.mark.parametrize("weights", [[0.999, 0.001], [0.5, 0.3, 0.2]])
def test_shares_are_met_without_noise(signal, weights):
    truth = draw(features=2, signal=signal, weights=weights, noise=0)[2]
    assert_allclose(truth.priors_, weights, atol=3e-4)
    assert signal == "trees" or truth.bayes_error_ == 0


@pytest.mark.parametrize("signal", SIGNALS)
def test_columns_that_hardly_vary_leave_the_shares(signal):
    features = {"constant": {"x": 1}, "rare": {"x": 0.9999, "y": 0.0001}}
    truth = draw(features=features, signal=signal, weights=[0.2, 0.3, 0.5])[2]
    assert_allclose(truth.priors_, [0.2, 0.3, 0.5], atol=0.001)


def test_marginals_and_correlations_come_out():
    features = MIXED | {"wait": stats.gamma(0.5), "shock": stats.cauchy()}
    matrix = (-0.7) ** abs(np.subtract.outer(range(8), range(8)))
    n = 50_000
    X, _ = make_tabular(n, features=features, correlation=matrix, random_state=0)
    dtypes = ["float64", "float64", "int64", "category", "bool", *["float64"] * 3]
    assert X.dtypes.astype(str).tolist() == dtypes
    for name in "plan", "member":
        shares = X[name].value_counts(normalize=True).to_dict()
        assert shares == pytest.approx(features[name], abs=2 / np.sqrt(n))
    shares = np.bincount(X["visits"])[:6] / n
    assert_allclose(shares, features["visits"].pmf(range(6)), atol=2 / np.sqrt(n))
    smooth = [0, 1, 5, 6, 7]
    for name in X.columns[smooth]:
        assert stats.kstest(X[name], features[name].cdf).pvalue > 0.001
    spearman = 6 / np.pi * np.arcsin(matrix[np.ix_(smooth, smooth)] / 2)
    assert_allclose(X.iloc[:, smooth].corr("spearman"), spearman, atol=4 / np.sqrt(n))


@pytest.mark.parametrize("correlation", [-1 / 3, 0.6, 1])
def test_one_correlation_for_every_pair(correlation):
    X, _, _ = draw(40_000, features=4, correlation=correlation)
    expected = np.where(np.eye(4), 1, correlation)
    assert_allclose(np.cov(X.T), expected, atol=0.03)


def test_a_labelled_matrix_is_matched_by_name():
    matrix = pd.DataFrame(np.eye(3), index=list("abc"), columns=list("abc"))
    matrix.loc["a", "b"] = matrix.loc["b", "a"] = 1
    X, _, _ = draw(features=dict.fromkeys("cba", stats.norm()), correlation=matrix)
    assert_allclose(X["a"], X["b"])


def test_a_distribution_of_listed_values():
    listed = stats.rv_discrete(values=([0.5, 7], [0.25, 0.75]))
    X, _, _ = draw(10_000, features={"dose": listed(loc=1)})
    shares = X["dose"].value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({1.5: 0.25, 8: 0.75}, abs=0.02)


def test_the_signals_differ_as_their_names_say():
    models = {
        "linear": LinearRegression(),
        "additive": make_pipeline(SplineTransformer(15), LinearRegression()),
        "quadratic": make_pipeline(PolynomialFeatures(2), LinearRegression()),
        "trees": HistGradientBoostingRegressor(max_depth=3, learning_rate=0.4),
    }
    r2 = {}
    for signal in SIGNALS:
        options = {"features": 5, "n_informative": 5, "task": "regression"}
        X, y, truth = draw(5000, signal=signal, **options)
        fresh, _ = truth.sample(3000, random_state=0)
        r2[signal] = {
            name: r2_score(truth.predict(fresh), model.fit(X, y).predict(fresh))
            for name, model in models.items()
        }
    r2 = pd.DataFrame(r2)
    assert r2.idxmax().tolist()[:4] == list(models)
    assert (np.diag(r2) > 0.9).all()
    assert (r2.loc["linear"][1:] < 0.7).all()
    assert (r2.loc["additive"][2:] < 0.8).all()
    network = MLPRegressor(
        hidden_layer_sizes=(32, 32), learning_rate_init=0.01, tol=0.01, random_state=0
    )
    learned = network.fit(X, y).score(fresh, truth.predict(fresh))
    assert learned > r2["network"].max() + 0.1


def test_a_linear_model_reaches_the_ceiling_on_mixed_columns():
    X, y, truth = draw(20_000, features=MIXED, signal="linear", n_informative=6)
    encoded = pd.get_dummies(X, dtype=float)
    encoded /= encoded.std()
    learned = LogisticRegression().fit(encoded, y).predict_proba(encoded)
    assert abs(learned - truth.predict_proba(X)).mean() < 0.01


@FEATURES
@pytest.mark.parametrize("signal", SIGNALS)
def test_exactly_the_informative_columns_matter(features, signal):
    options = {"features": features, "signal": signal, "task": "regression"}
    X, _, truth = draw(300, as_frame=True, **options)
    truth = pickle.loads(pickle.dumps(truth))
    moved = [X.assign(**{name: X[name].array[::-1]}) for name in X]
    matters = [(truth.predict(rows) != truth.predict(X)).any() for rows in moved]
    assert matters == truth.support_.tolist()
    assert sum(matters) == X.shape[1] // 2


def test_only_the_problem_seed_changes_the_problem():
    X, _, truth = draw(100, features=MIXED)
    same = make_tabular(7, features=MIXED, random_state=1, return_truth=True)[2]
    same_X, _, other = draw(100, features=MIXED, problem_seed=1)
    pd.testing.assert_frame_equal(X, same_X)
    assert_array_equal(truth.predict_proba(X), same.predict_proba(X))
    assert abs(truth.predict_proba(X) - other.predict_proba(X)).mean() > 0.1


def test_draws_are_paired():
    (X, clean), (same_X, unit), (_, other) = (
        draw(task="regression", noise=noise)[:2] for noise in (0, 1, 0.3)
    )
    assert_array_equal(X, same_X)
    assert_allclose(other, clean + 0.3 * (unit - clean))
    assert_allclose(draw(correlation=1e-6)[0], X, atol=1e-4)
    labels = [draw(5000, noise=noise)[1] for noise in (1, 1.05)]
    assert 0 < (labels[0] != labels[1]).mean() < 0.015


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (0.1, {"weights": [0.7, 0.3]}),
        (2.0, {"task": "regression"}),
        # Without noise one class has 98% of the rows, yet noise evens them out.
        (0.3, {"features": 1, "signal": lambda X: X[:, 0] + 2}),
    ],
)
def test_calibrate_noise_agrees_with_bayes_error(error, options):
    expected = draw(bayes_error=error, **options)[2].noise_
    noise = calibrate_noise(make_tabular, error, **options)
    assert noise == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"correlation": -0.2}, "between -0.1111 and 1"),
        ({"correlation": np.eye(3)}, r"correlation .* shape \(10, 10\)"),
        ({"features": 2, "correlation": [[1, 0.5], [0, 1]]}, "must be symmetric"),
        ({"features": 2, "correlation": 2 * np.eye(2)}, "ones on its diagonal"),
        ({"features": 3, "correlation": 2 * np.eye(3) - 1}, "least eigenvalue is -1"),
        ({"features": 2, "correlation": [[1, np.nan]] * 2}, "correlation .* finite"),
        ({"signal": "forest"}, "'signal' parameter"),
        ({"signal": lambda X: X[0]}, r"signal\(X\) must return .* got \(10,\)"),
        ({"signal": lambda X: X, "task": "regression"}, r"signal\(X\) must return"),
        ({"signal": lambda X: X[:, 0] * np.nan}, r"signal\(X\) must be finite"),
        ({"signal": lambda X: X[:, 0], "weights": [0.2, 0.3, 0.5]}, "3 shares.* 2 cl"),
        ({"signal": np.sin, "n_informative": 2}, "n_informative is for a named"),
        ({"n_informative": 11}, "n_informative .* 10; got 11"),
        ({"signal": "interactions", "n_informative": 1}, "at least 2"),
        ({"bayes_error": 0.5}, "cannot be reached.* 0.5,"),
        ({"bayes_error": 0.1, "weights": [0.9, 0.1]}, "cannot be reached.* 0.1,"),
        (
            {"bayes_error": 0.1, "features": {"a": {"x": 0.8, "y": 0.2}}},
            "cannot be reached: the error is 0.3 without any noise",
        ),
        (
            {"bayes_error": 1, "task": "regression", "noise": stats.t(2)},
            "cannot be reached.* inf",
        ),
        ({"bayes_error": 0.1, "noise": 2}, "Give one of them"),
        ({"noise": stats.t(3)}, "must be a number"),
        ({"weights": [0.5, 0.6]}, "weights must sum to 1"),
        ({"weights": [1, 0]}, "positive shares"),
        ({"weights": [0.5, 0.5], "task": "regression"}, "has none"),
        ({"features": {}}, "at least one column"),
        ({"features": {"a": stats.gamma}}, r"features\['a'\] must be a frozen"),
        ({"features": {"a": stats.gamma(-1)}}, "one valid number"),
        ({"features": {"a": stats.norm([0, 1])}}, "one valid number"),
        ({"features": {"a": stats.randint(0, 10**9)}}, "Use a continuous one"),
        ({"features": {"a": {"x": 0.5}}}, r"features\['a'\] must sum to 1"),
        ({"features": {"a": {"x": 0.5, None: 0.5}}}, "missing level"),
        ({"features": ["a", "b"]}, "a count, a dict, or a table"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        make_tabular(20, **options)


def test_a_correlation_frame_is_read_by_its_names():
    matrix = np.array([[1, 0.8, -0.3], [0.8, 1, 0], [-0.3, 0, 1]])
    frame = pd.DataFrame(matrix, list("abc"), list("abc"))
    features, moved = dict.fromkeys("abc", stats.norm()), list("cab")
    expected = draw(features=features, correlation=matrix)[0]
    for other in frame.loc[moved], pl.from_pandas(frame.loc[moved, moved]):
        assert_array_equal(draw(features=features, correlation=other)[0], expected)
    with pytest.raises(ValueError, match=r"no column for the features \['a'\]"):
        draw(features=features, correlation=frame.rename(columns={"a": "A"}))


@pytest.mark.parametrize(
    "function",
    [
        lambda X: X[:, 0] ** 2 + np.random.default_rng(0).random(len(X)),
        lambda X: abs(X[:, 0] - X[:, 0].mean()),
    ],
)
def test_a_function_must_give_one_result_for_a_row(function):
    with pytest.raises(ValueError, match=r"signal\(X\) gave two results"):
        make_tabular(signal=function)
    with pytest.raises(ValueError, match=r"noise\(X\) gave two results"):
        make_tabular(task="regression", noise=function)


def test_a_rule_is_not_taken_for_log_odds():
    with pytest.raises(ValueError, match="must return log-odds"):
        make_tabular(signal=lambda X: X[:, 0] > 0)


def test_a_very_rare_class_has_its_share():
    X, _, truth = draw(200_000, features=1, signal="linear", weights=[1 - 1e-6, 1e-6])
    assert truth.predict_proba(X)[:, 1].mean() == pytest.approx(1e-6, rel=0.5)

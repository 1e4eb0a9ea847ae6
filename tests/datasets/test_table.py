import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from sklearn_synth import make_mixed_table


def test_published_table():
    X, y, truth = make_mixed_table(600, random_state=81, return_truth=True)
    table = X.assign(y=y, p=truth.predict_proba(X)[:, 1])
    by_channel = table.groupby("channel", observed=True)
    assert by_channel.size().to_dict() == {"web": 304, "store": 186, "phone": 110}
    assert by_channel["y"].mean().round(3).tolist() == [0.451, 0.301, 0.300]
    assert by_channel["p"].mean().round(3).tolist() == [0.439, 0.277, 0.342]
    assert table.round(6).iloc[0, :4].tolist() == ["web", "new", 0.014582, 0]


@pytest.mark.parametrize("n_levels", [1, 3, 128, 200])
def test_draws_are_those_of_choice_and_binomial(n_levels):
    n = 40_000
    frequencies = np.random.default_rng(0).dirichlet(np.ones(n_levels))
    effects = np.linspace(-2, 2, n_levels)
    X, y, truth = make_mixed_table(
        n,
        categorical={"c": dict(enumerate(zip(frequencies, effects, strict=True)))},
        numeric={"a": 1.5, "b": -0.5},
        intercept=0.3,
        random_state=7,
        return_truth=True,
    )
    rng = np.random.default_rng(7)
    c = rng.choice(n_levels, n, p=frequencies)
    a, b = rng.normal(size=(2, n))
    chance = expit(0.3 + effects[c] + 1.5 * a - 0.5 * b)
    assert_array_equal(X.astype(float).T, [c, a, b])
    assert_array_equal(y, rng.binomial(1, chance))
    assert_allclose(truth.predict_proba(X)[:, 1], chance)


def test_a_level_that_was_not_drawn_is_declared():
    levels = {"common": (0.999, 0), "rare": (0.001, 1)}
    X, _ = make_mixed_table(20, categorical={"kind": levels}, random_state=0)
    assert set(X["kind"]) == {"common"}
    assert X["kind"].cat.categories.tolist() == ["common", "rare"]


@pytest.mark.parametrize(
    ("params", "columns"),
    [({"categorical": {}}, ["intensity"]), ({"numeric": {}}, ["channel", "segment"])],
)
def test_either_kind_of_column_can_be_left_out(params, columns):
    assert make_mixed_table(**params)[0].columns.tolist() == columns


@pytest.mark.parametrize(
    "levels", [[True, False], [1, "1"], [(0, 1), (1, 0)], [0.5, 1.5], ["", "nan"]]
)
def test_levels_of_any_type(levels):
    column = dict(zip(levels, [(0.5, -50), (0.5, 50)], strict=True))
    X, y, truth = make_mixed_table(
        30, categorical={"c": column}, random_state=0, return_truth=True
    )
    assert X["c"].tolist() == [levels[label] for label in y]
    assert truth.score(X, y) == truth.score(X.to_numpy(), y) == 1


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"categorical": {"c": {"a": (0.8, 0), "b": (0.8, 0)}}}, "'c'.* sum to 1"),
        ({"categorical": {"c": {"a": 1.0}}}, r"'c'.*\(frequency, effect\)"),
        ({"categorical": {"c": ["a", "b"]}}, r"'c'.*\(frequency, effect\)"),
        ({"categorical": {"c": {None: (1, 0)}}}, "missing value"),
        ({"categorical": {"c": {"a": (1, np.nan)}}}, "'c'.* finite"),
        ({"numeric": {"x": np.inf}}, r"numeric\['x'\]"),
        ({"numeric": {"channel": 1}}, "distinct strings as names, got 'channel'"),
        ({"numeric": {0: 1}}, "distinct strings as names, got 0"),
        ({"numeric": {}, "categorical": {}}, "both empty"),
        ({"intercept": np.nan}, "intercept"),
        ({"as_frame": False}, "always gives a DataFrame"),
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises(ValueError, match=message):
        make_mixed_table(**params)

"""A user's own generator is called as it was asked for, and its rows do not leak."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import datasets
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeClassifier

from sklearn_synth import (
    CovariateShift,
    GaussianNoise,
    MCARMasker,
    difficulty_curve,
    make_moons,
    make_regression,
    make_tabular,
    run_study,
)


def study(models, data, **options):
    return run_study(models, data, **{"n_repeats": 2, "random_state": 0} | options)


def runs_of(data, **options):
    runs = []
    result = study(ExtraTreeClassifier(), data, metrics={"log": runs.append}, **options)
    return result, runs


def grouped(n_samples=1000, random_state=None):
    rng = np.random.default_rng(random_state)
    groups = np.arange(n_samples) // 20
    X, y = rng.normal(size=(groups[-1] + 1, 3)), rng.normal(size=groups[-1] + 1)
    return X[groups], y[groups] + 0.2 * rng.normal(size=n_samples), groups


def test_grouped_rows_are_scored_on_new_groups():
    result = study(KNeighborsRegressor(1), grouped, test_rows="redraw", n_repeats=40)
    # The neighbour's y is an independent draw, so the error has twice the variance.
    mean, error = result.summary().iloc[0, :2]
    assert mean == pytest.approx(-1, abs=3 * error)
    assert error < 0.1


def test_the_power_of_a_test_against_n():
    sizes = []

    def local_slope(n_samples, random_state):
        sizes.append(n_samples)
        x, noise = np.random.default_rng(random_state).normal(size=(2, n_samples))
        return x[:, None], 3 / np.sqrt(n_samples) * x + noise

    def power(run):
        return stats.linregress(run.X_train[:, 0], run.y_train).pvalue < 0.05

    result = study(
        DummyRegressor(),
        local_slope,
        grid={"n_samples": [10, 200]},
        test_rows="redraw",
        metrics=[power],
        n_repeats=400,
    )
    assert set(sizes) == {10, 200}
    for n, found in result.summary().loc["DummyRegressor", "power_mean"].items():
        # Given x, the statistic is a noncentral t, and x has a chi-squared spread.
        spreads = stats.chi2.ppf(np.linspace(0.005, 0.995, 100), n - 1)
        cut = stats.t.ppf(0.975, n - 2)
        exact = stats.nct.sf(cut, n - 2, 3 * np.sqrt(spreads / n)).mean()
        assert found == pytest.approx(exact, abs=3 * np.sqrt(exact * (1 - exact) / 400))


def test_an_ambiguous_generator_is_refused_before_any_fit(spy):
    message = "pass test_rows. 'redraw'.*'split'.*'returned'"
    with pytest.raises(ValueError, match=message):
        study(spy, grouped, error_score=np.nan)
    with pytest.raises(ValueError, match=message):
        difficulty_curve(spy, grouped, param_name="n_samples", param_range=[40])
    assert not spy.fits


def test_split_keeps_the_problem_that_the_seed_draws():
    def own(n_samples, random_state):
        return datasets.make_regression(n_samples, 3, random_state=random_state)

    options = {"params": {"n_samples": 20}, "metrics": {"n": lambda r: len(r.X_test)}}
    scores = study(
        LinearRegression(), own, test_rows="split", n_test=7, **options
    ).scores
    assert_allclose(scores[["test_r2", "n"]], [[1, 7]] * 2)


def parts(random_state, as_frame=False):
    X, y = make_moons(50, noise=0.1, random_state=random_state, as_frame=as_frame)
    return train_test_split(X, y, test_size=20, shuffle=False)


@pytest.mark.parametrize("as_frame", [False, True])
def test_returned_parts_are_used_as_they_are(as_frame):
    seeds = []

    def logged(random_state):
        seeds.append(random_state)
        return parts(random_state, as_frame)

    _, runs = runs_of(logged, test_rows="returned")
    for seed, run in zip(seeds[-2:], runs, strict=True):
        seen = run.X_train, run.X_test, run.y_train, run.y_test
        for part, expected in zip(seen, parts(seed), strict=True):
            assert_array_equal(part, expected)


def test_test_rows_are_honoured_beside_a_truth():
    result, runs = runs_of(make_moons, params={"noise": 0.2}, test_rows="redraw")
    assert (len(runs[0].X_test), result.truths) == (100, ("Bayes",))
    # Another seed is another problem here, and the ceiling is that of the test rows.
    options = {"params": {"n_features": 3, "noise": 0.1}, "test_rows": "redraw"}
    scores = study(LinearRegression(), make_regression, **options).scores
    assert (scores["test_r2"][2:] > 0.999).all()


def test_returned_rows_need_no_target():
    def unlabelled(random_state):
        return *parts(random_state)[:2], None, None

    options = {"test_rows": "returned", "metrics": {"n": lambda run: len(run.X_test)}}
    assert set(study(StandardScaler(), unlabelled, **options).scores["n"]) == {20}


def out_of_order(random_state):
    X_train, X_test, y_train, y_test = parts(random_state)
    return X_train, y_train, X_test, y_test


@pytest.mark.parametrize(
    ("generator", "options", "message"),
    [
        (grouped, {"test_rows": "redraw", "n_test": 9}, "n_test has no use"),
        (parts, {"test_rows": "returned", "n_test": 9}, "n_test has no use"),
        (parts, {"test_rows": "split"}, "needs n_samples"),
        (parts, {"test_rows": "redraw"}, "inconsistent numbers"),
        (grouped, {"test_rows": "returned"}, "X_train, X_test, y_train, y_test"),
        (out_of_order, {"test_rows": "returned"}, "in that order"),
        (
            lambda random_state: grouped()[:2] * 2,
            {"test_rows": "returned"},
            "that order",
        ),
        (grouped, {"test_rows": "again"}, "'test_rows' parameter"),
        (lambda random_state: grouped(40, 0), {"test_rows": "redraw"}, "same rows"),
        (lambda random_state: np.eye(4), {"test_rows": "redraw"}, "return X and y"),
        (lambda: grouped(), {"test_rows": "redraw"}, "'random_state'"),
        (
            lambda **arguments: grouped(),
            {"test_rows": "redraw", "grid": {"tre__depth": [1]}},
            "names no corruptor and no model",
        ),
    ],
)
def test_bad_generators_fail_before_any_fit(spy, generator, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        study(spy, generator, **options)
    assert not spy.fits


def test_a_factor_may_have_the_name_of_a_column_of_the_scores():
    def own(model, random_state):
        return make_moons(noise=model, random_state=random_state)

    options = {"param_name": "model", "param_range": [0, 9], "test_rows": "redraw"}
    curve = difficulty_curve(ExtraTreeClassifier(), own, random_state=0, **options)
    easy, hard = curve.summary()["test_mean"]
    assert easy > 0.9 > 0.6 > hard


def test_a_truth_may_be_the_data():
    truth = make_moons(noise=0.3, random_state=0, return_truth=True, as_frame=True)[2]
    result, runs = runs_of(truth, grid={"n_samples": [20, 60]}, n_test=5000)
    small, large = (run.X_train for run in runs[:2])
    pd.testing.assert_frame_equal(small, large[:20])
    best = result.summary().loc["Bayes", "test_accuracy_mean"]
    assert_allclose(best, 1 - truth.bayes_error_, atol=0.01)
    assert len(runs_of(truth, params={"n_samples": 33})[1][0].X_train) == 33
    with pytest.raises(ValueError, match="missing a required argument: 'n_samples'"):
        runs_of(truth)


SMALL = partial(make_tabular, 20, features=4, n_informative=2, signal="linear")


def test_each_repeat_is_a_new_problem_that_its_conditions_share():
    options = {"corruptors": {"gaps": MCARMasker()}, "apply_to": "train", "n_test": 20}
    result, runs = runs_of(SMALL, grid={"noise": [1, 2]}, n_repeats=4, **options)
    seeds = [run.params["problem_seed"] for run in runs]
    assert seeds[::2] == seeds[1::2]
    assert len(set(seeds)) == 4
    for seed, run in zip(seeds[::2], runs[::2], strict=True):
        truth = SMALL(problem_seed=seed, return_truth=True)[2]
        assert_allclose(*(t.predict_proba(run.X_test) for t in (truth, run.truth)))
    assert repr(result).startswith("make_tabular, problem_seed varies:")


def damaged(corruptor, **options):
    return {"corruptors": {"c": corruptor}, "apply_to": "train"} | options


@pytest.mark.parametrize(
    ("generator", "options", "seed"),
    [
        (SMALL, {"params": {"problem_seed": 3}}, 3),
        (partial(SMALL, problem_seed=4), {}, 4),
        (SMALL, damaged(MCARMasker(columns=[0])), 0),
        (SMALL, damaged([GaussianNoise(), CovariateShift(depends_on=0)]), 0),
        (SMALL, damaged(MCARMasker(), grid={"c__columns": [None, [1]]}), 0),
        (SMALL, damaged(None, grid={"c": [None, MCARMasker(columns=[1])]}), 0),
    ],
)
def test_the_problem_stays_if_it_is_set_or_a_column_is_named(generator, options, seed):
    result, runs = runs_of(generator, n_test=20, **options)
    truth = SMALL(problem_seed=seed, return_truth=True)[2]
    for run in runs:
        assert_allclose(*(t.predict_proba(run.X_test) for t in (truth, run.truth)))
    assert result.description == f"make_tabular, problem_seed={seed}"


def test_the_problem_stays_for_a_truth_among_the_models():
    scores = study({"mine": SMALL(return_truth=True)[2]}, SMALL).scores
    assert_array_equal(*np.reshape(scores["test_accuracy"], (2, 2)))


def test_problem_seeds_in_the_grid_are_kept():
    _, runs = runs_of(SMALL, grid={"problem_seed": [5, 6]}, n_test=20)
    assert [run.params["problem_seed"] for run in runs] == [5, 6, 5, 6]


def test_intervals_cover_the_mean_over_problems():
    def level(random_state, problem_seed=0):
        mean = np.random.default_rng(problem_seed).normal(3)
        return np.zeros((4, 1)), np.random.default_rng(random_state).normal(mean, 1, 4)

    # Every five repeats are one study. They are run together, which is quicker.
    models = {
        "mean": DummyRegressor(),
        "one": DummyRegressor(strategy="constant", constant=1),
    }
    metrics = {"estimate": lambda run: run.model.constant_.item()}
    options = {"test_rows": "redraw", "metrics": metrics, "scoring": []}
    whole = study(models, level, n_repeats=5000, **options)
    scores = whole.scores.assign(study=whole.scores["repeat"] // 5)
    scores["repeat"] %= 5
    studies = replace(whole, scores=scores, factors=("study",))
    means = studies.summary(confidence=0.95).loc["mean"]
    assert (
        0.93
        <= np.mean((means["estimate_low"] < 3) & (means["estimate_high"] > 3))
        <= 0.97
    )
    gaps = studies.compare("mean", "one")
    assert 0.93 <= np.mean((gaps["low"] < 2) & (gaps["high"] > 2)) <= 0.97

"""An interval covers the mean drop on new rows under new damage, for any scorer."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import make_scorer

from sklearn_synth import BlockMasker, GaussianNoise, MCARMasker, UnitError, audit

MSE = "neg_mean_squared_error"
COST = make_scorer(lambda y, predicted: np.sum(y != predicted), greater_is_better=False)
NOISE = GaussianNoise(1, columns=0)
ZEROS = MCARMasker(0.05, missing_value=0, columns=0)
RARE = stats.norm.isf(0.03)


def value(X):
    return np.nan_to_num(X[:, 0])


def sign(X):
    return X[:, 0] > 0


def rare(X):
    return X[:, 0] > RARE


# The rows, the model, the rule for y, the scorer, the damage and the true drop.
CASES = {
    # A gap costs x**2, on a fifth of the rows.
    "jackknife": (300, value, value, MSE, MCARMasker(0.2, columns=0), 0.2),
    "random groups": (2000, value, value, MSE, MCARMasker(0.2, columns=0), 0.2),
    "runs": (300, value, value, MSE, BlockMasker(0.2, columns=0, block_length=30), 0.2),
    # The sign of x survives noise of one deviation three times out of four.
    "accuracy": (200, sign, sign, "accuracy", NOISE, 0.25),
    "a sum on few rows": (200, sign, sign, COST, NOISE, 50),
    "a sum on many": (2000, sign, sign, COST, NOISE, 500),
    # Two half-normal values keep their order under that noise five times out of six.
    "ROC AUC": (200, value, sign, "roc_auc", NOISE, 1 / 6),
    "a rare recall": (500, rare, rare, "recall", ZEROS, 0.05),
    "a wrong unit": (
        100,
        value,
        value,
        MSE,
        UnitError(0.05, 100, columns=0),
        99**2 / 20,
    ),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_intervals_cover(case):
    n_rows, model, rule, scoring, corruptor, true_drop = case
    n_runs, found = 30, []
    for seed in range(n_runs):
        X = np.random.default_rng(seed).normal(size=(n_rows, 2))
        options = {"corruptors": [corruptor], "scoring": scoring, "random_state": seed}
        report = audit(model, X, rule(X), **options)
        report.check(max_drop=3 * true_drop)  # A sound model beats chance by each.
        found.append(report.findings)
    found = pd.concat(found)
    n_covered = ((found["low"] < true_drop) & (true_drop < found["high"])).sum()
    assert n_covered >= stats.binom.ppf(0.001, n_runs, 0.95)
    assert (found["low"] >= 0).all()  # These losses can only grow.
    assert (found["high"] > found["low"]).all()
    width = (found["high"] - found["low"]).mean() / (2 * 1.96 * found["drop"].std())
    # Where few rows are hit, an interval leaves room for a far larger harm.
    assert 0.7 < width < (3 if hasattr(corruptor, "rate") else 1.5)


def test_a_sum_has_alike_intervals_on_either_side_of_two_thousand_rows():
    X = np.random.default_rng(0).normal(size=(2000, 2))
    options = {"corruptors": NOISE, "scoring": COST, "random_state": 0}
    few, many = (
        audit(sign, rows, sign(rows), **options).findings for rows in (X[1:], X)
    )
    widths = [(found["high"] - found["low"]).item() for found in (few, many)]
    assert 0.6 < widths[0] / widths[1] < 1 / 0.6


def test_an_interval_has_a_width_where_no_rare_row_was_hit():
    X = np.linspace(-2, 2, 200)[:, None]
    zeros = MCARMasker(0.01, missing_value=0, columns=0)
    options = {
        "corruptors": zeros,
        "scoring": "recall",
        "n_repeats": 1,
        "random_state": 0,
    }
    (finding,) = audit(rare, X, rare(X), **options).findings.itertuples()
    assert finding.drop == finding.low == 0
    assert finding.high > 0.01


def test_the_interval_of_a_comparison_covers():
    def half(X):
        return value(X) / 2

    covered = []
    for seed in range(30):
        X = np.random.default_rng(seed).normal(size=(200, 2))
        options = {"corruptors": GaussianNoise(0.5, columns=0), "random_state": seed}
        report = audit({"a": value, "b": half}, X, value(X), scoring=MSE, **options)
        _, low, high, _ = report.compare("a", "b").iloc[0]
        covered.append(low < (1 / 4 + 1 / 16) - 1 / 4 < high)
        assert high - low < 0.25
    assert sum(covered) >= stats.binom.ppf(0.001, 30, 0.95)

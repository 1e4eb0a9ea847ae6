"""Every generator and corruptor, on rows that the real corruptor damaged."""

import pickle
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.base import clone, is_classifier

import sklearn_synth as synth
from sklearn_synth.corruption._chains import apply_to_all
from sklearn_synth.distributions import _integration
from sklearn_synth.distributions.damage import _damaged, _hidden

MIXED = {
    "income": stats.lognorm(0.8),
    "age": stats.uniform(18, 60),
    "children": stats.poisson(1.3),
    "region": {"north": 0.5, "south": 0.3, "east": 0.2},
    "score": stats.norm(600, 50),
}
PROBLEMS = {
    "spirals": (synth.make_spirals, {}),
    "xor": (synth.make_xor, {"noise": 0.1}),
    "moons": (synth.make_moons, {"noise": 0.2}),
    "circles": (synth.make_circles, {"noise": 0.1, "factor": 0.5}),
    "margin": (synth.make_margin, {"n_features": 3, "noise": 0.3}),
    "blobs": (synth.make_blobs, {"n_features": 3, "cluster_std": [3, 5, 4]}),
    "mixture": (
        synth.make_gaussian_mixture,
        {"labels": [0, 1, 0], "covariances": [[1, 0.6], [0.6, 1]]},
    ),
    "classification": (
        synth.make_classification,
        {"n_features": 6, "n_informative": 2, "n_redundant": 1, "n_repeated": 1},
    ),
    "table": (synth.make_mixed_table, {"numeric": {"a": 1.5, "b": -1.0}}),
    "tabular": (synth.make_tabular, {"features": 4, "correlation": 0.5}),
    "mixed tabular": (
        synth.make_tabular,
        {"features": MIXED, "correlation": 0.4, "n_informative": 4, "noise": 0.7},
    ),
    "tabular response": (
        synth.make_tabular,
        {"features": 4, "correlation": 0.5, "task": "regression", "noise": 0.3},
    ),
    "curve": (synth.make_curve, {"heteroscedastic": True}),
    "regression": (synth.make_regression, {"n_features": 3, "noise": 20}),
    "friedman1": (synth.make_friedman1, {"n_features": 6, "noise": 1}),
    "friedman2": (synth.make_friedman2, {"noise": 50}),
    "friedman3": (synth.make_friedman3, {"noise": 0.1}),
}
RESPONSES = {
    "tabular response",
    "curve",
    "regression",
    *(f"friedman{n}" for n in "123"),
}
CATEGORICAL = {"table", "mixed tabular"}
NOT_NORMAL = {"mixed tabular", "curve", *(f"friedman{n}" for n in "123")}

GAPS = synth.MCARMasker(0.4)
BY_VALUE = synth.MNARMasker(0.4, strength=2)
NOISE = synth.GaussianNoise(0.5, relative=True)
DISTRACTORS = synth.DistractorFeatures(1, n_redundant=1, n_repeated=1)
CHAINS = {
    "MCAR": [GAPS],
    "MAR": [synth.MARMasker(0.4)],
    "blocks": [synth.BlockMasker(0.3, block_length=2)],
    "MNAR": [BY_VALUE],
    "noise": [NOISE],
    "swaps": [synth.CategorySwapper(0.3)],
    "distractors": [DISTRACTORS],
    "rotation": [synth.RandomRotation()],
    "flips": [synth.LabelFlipper(0.2)],
    "contamination": [synth.ResponseContaminator(0.1, symmetric=True)],
    "covariate shift": [synth.CovariateShift(2)],
    "label shift": [synth.LabelShift],
    "noise, MNAR": [NOISE, BY_VALUE],
    "MNAR, noise, MCAR": [BY_VALUE, NOISE, synth.MCARMasker(0.1)],
    "MAR, MCAR": [synth.MARMasker(0.4, strength=3), synth.MCARMasker(0.3)],
    "covariate shift, MCAR": [synth.CovariateShift(3), GAPS],
    "swaps, unseen, MCAR": [
        synth.CategorySwapper(0.2),
        synth.CategorySwapper(0.2, unseen=True),
        GAPS,
    ],
    "noise, rotation, MCAR": [NOISE, synth.RandomRotation(), GAPS],
    "MNAR, rotation": [BY_VALUE, synth.RandomRotation()],
    "distractors, MNAR": [DISTRACTORS, BY_VALUE],
    "flips, label shift, MCAR": [synth.LabelFlipper(0.1), synth.LabelShift, GAPS],
    "sentinel": [synth.MNARMasker(0.3, missing_value=-9999)],
}
# A single corruptor meets every problem, and a chain one of each form.
CHAINED = {"moons", "classification", "tabular", "mixed tabular", "friedman3"}


def applies(problem, chain):
    steps = set(chain.split(", "))
    if len(steps) > 1 or chain == "sentinel":
        mixes = "rotation, " in chain or "distractors, " in chain
        if problem not in CHAINED or (mixes and problem in NOT_NORMAL):
            return False
    if steps & {"flips", "label shift"} and problem in RESPONSES:
        return False
    if "contamination" in steps and problem not in RESPONSES:
        return False
    if "swaps" in steps and problem not in CATEGORICAL:
        return False
    return not (problem == "curve" and steps & {"MAR", "rotation"})


def new_truth(problem):
    make, params = PROBLEMS[problem]
    return make(300, random_state=0, return_truth=True, **params)[-1]


truth_of = cache(new_truth)


@cache
def clean_rows(problem):
    return truth_of(problem).sample(4000, 0)


def chain_for(truth, name):
    def build(step):
        if step is synth.LabelShift:
            shares = np.arange(1, len(truth.classes_) + 1) ** 2
            return step(shares / shares.sum(), random_state=1)
        return clone(step).set_params(random_state=1)

    return [build(step) for step in CHAINS[name]]


def assert_chances_hold(chances, happened):
    bins = (8 * chances).astype(int)
    surplus = np.bincount(bins, happened - chances)
    spread = np.sqrt(np.bincount(bins, chances * (1 - chances)))
    assert (abs(surplus) <= 4 * spread + 1).all()


def assert_calibrated(truth, X, y, error):
    """Also within each pattern of gaps, which a wrong mechanism would give away."""
    y = np.asarray(y)
    n_gaps = np.isnan(truth._schema.encode(X)).sum(axis=1).clip(max=2)
    if is_classifier(truth):
        posterior = truth.predict_proba(X)
        for label, chances in zip(truth.classes_, posterior.T, strict=True):
            for rows in (slice(None), n_gaps == 1, n_gaps == 2):
                assert_chances_hold(chances[rows], y[rows] == label)
        losses = truth.classes_[posterior.argmax(axis=1)] != y
    else:
        mean, std = truth.predict(X, return_std=True)
        scores = (y - mean) / std
        for rows in np.array_split(np.argsort(mean, kind="stable"), 4):
            assert abs(scores[rows].mean()) < 4 / np.sqrt(len(rows))
        quantiles = truth.predict_quantiles(X[:1000], [0.1, 0.6])
        for level, column in zip([0.1, 0.6], quantiles.T, strict=True):
            assert_chances_hold(np.full(1000, level), y[:1000] <= column)
        losses = (y - mean) ** 2
    assert error == pytest.approx(losses.mean(), abs=4 * losses.std() / np.sqrt(len(y)))


@pytest.mark.parametrize(
    ("problem", "chain"), [(p, c) for p in PROBLEMS for c in CHAINS if applies(p, c)]
)
def test_calibrated_on_rows_that_the_corruptor_damaged(problem, chain, monkeypatch):
    # These rows test to about 0.02, so the integrals need not go to their last digit.
    monkeypatch.setattr(_hidden, "_N_POINTS", (64, 256, 1024))
    monkeypatch.setattr(_damaged, "_MAX_BATCHES", 1)
    monkeypatch.setattr(_integration, "_STANDARD_ERROR", 1e-2)
    clean = truth_of(problem)
    damaged = apply_to_all(chain_for(clean, chain), *clean_rows(problem))
    truth = clean.after(*(step.corruptor for step in damaged.steps))
    assert_calibrated(truth, damaged.X, damaged.y, truth.bayes_error_)


@pytest.mark.parametrize("chain", [c for c in CHAINS if applies("tabular", c)])
def test_unfitted_corruptors_give_a_truth_of_its_own_samples(chain, monkeypatch):
    monkeypatch.setattr(_damaged, "_MAX_BATCHES", 2)  # The priors are tested to 0.04.
    clean = truth_of("tabular")
    corruptors = chain_for(clean, chain)
    truth = clean.after(corruptors)
    X, y = truth.sample(3000, random_state=0)
    for label, chances in enumerate(truth.predict_proba(X).T):
        assert_chances_hold(chances, y == label)
    assert np.mean(y == 1) == pytest.approx(truth.priors_[1], abs=4 * 0.5 / 3000**0.5)
    assert not any(hasattr(corruptor, "seed_") for corruptor in corruptors)


@pytest.mark.parametrize(
    "problem", ["moons", "classification", "mixed tabular", "curve"]
)
def test_results_depend_on_nothing_but_the_row(problem):
    def output(truth, X):
        return truth.predict_proba(X) if is_classifier(truth) else truth.predict(X)

    np.random.seed(0)
    truth, again = (new_truth(problem).after(NOISE, BY_VALUE) for _ in range(2))
    X, _ = truth.sample(200, random_state=0)
    expected = output(truth, X)
    for twin in (again, clone(truth), pickle.loads(pickle.dumps(truth))):
        assert_array_equal(output(twin, X), expected)
    assert_allclose(output(truth, X[::-1])[::-1], expected, atol=1e-6)
    assert_allclose(output(truth, X[7:8]), expected[7:8], atol=1e-6)
    assert np.random.random() == np.random.RandomState(0).random()


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_row_with_every_cell_missing_gets_the_marginal(problem):
    clean = truth_of(problem)
    empty = np.full((1, clean.n_features_in_), np.nan)
    truth = clean.after(clone(GAPS).fit(clean.sample(100, 0)[0]))
    if is_classifier(clean):
        assert_allclose(truth.predict_proba(empty)[0], clean.priors_, atol=0.004)
    else:
        _, y = clean.sample(400_000, random_state=0)
        expected = [[y.mean()], [y.std()]]
        assert_allclose(truth.predict(empty, True), expected, atol=0.02 * y.std())

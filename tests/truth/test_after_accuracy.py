"""Damaged truths against closed forms, brute-force integrals and strong models."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit, softmax
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler

import sklearn_synth as synth
from sklearn_synth.distributions.damage import _damaged
from sklearn_synth.distributions.damage._hidden import Accuracy

PROBABILITY, ERROR_RATE = 0.003, 0.002  # the accuracy that the manual promises


def truth_of(make, *args, **params):
    return make(*args, random_state=0, return_truth=True, **params)[-1]


def rms(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


def test_gaussian_classes_with_noise_and_gaps_have_the_closed_form():
    rng = np.random.default_rng(0)
    means, roots = rng.normal(size=(3, 4)), rng.normal(size=(3, 4, 5))
    covariances = roots @ roots.swapaxes(1, 2)
    clean = truth_of(synth.make_gaussian_mixture, means=means, covariances=covariances)
    truth = clean.after(synth.GaussianNoise(0.7, columns=[0, 2]), synth.MCARMasker(0.4))
    X, _ = truth.sample(60, random_state=0)
    noisy = covariances + np.diag([0.49, 0, 0.49, 0])
    for row, posterior in zip(X, truth.predict_proba(X), strict=True):
        seen = ~np.isnan(row)
        densities = [
            stats.multivariate_normal(m[seen], c[seen][:, seen]).logpdf(row[seen])
            if seen.any()
            else 0
            for m, c in zip(means, noisy, strict=True)
        ]
        assert_allclose(posterior, softmax(densities), atol=1e-9)


@pytest.mark.parametrize(
    "masker", [synth.MCARMasker(0.3), synth.BlockMasker(0.3, block_length=2000)]
)
def test_the_bayes_error_of_two_gaussians_with_gaps_has_the_closed_form(masker):
    clean = truth_of(synth.make_gaussian_mixture, means=[[0, 0], [1, 2]])
    errors = stats.norm.cdf(-np.sqrt([5, 1, 4, 0]) / 2)
    expected = errors @ [0.49, 0.21, 0.21, 0.09]
    assert clean.after(masker).bayes_error_ == pytest.approx(expected, abs=ERROR_RATE)


def test_linear_gaussian_regression_has_the_closed_form():
    slopes, covariance = np.array([1.0, -2.0, 0.5]), 0.6 + 0.4 * np.eye(3)
    clean = truth_of(
        synth.make_tabular,
        features=3,
        correlation=0.6,
        signal=lambda X: X @ slopes,
        task="regression",
        noise=0.5,
    )
    truth = clean.after(synth.GaussianNoise(0.3), synth.MCARMasker(0.4))
    X, _ = truth.sample(50, random_state=0)

    def moments(row):
        seen = ~np.isnan(row)
        cross = covariance[seen] @ slopes
        gain = np.linalg.solve((covariance + 0.09 * np.eye(3))[seen][:, seen], cross)
        return gain @ row[seen], slopes @ covariance @ slopes - gain @ cross + 0.25

    mean, variance = np.transpose([moments(row) for row in X])
    assert_allclose(truth.predict(X), mean, atol=1e-9)
    assert_allclose(truth.predict(X, return_std=True)[1], variance**0.5, rtol=1e-9)
    levels = stats.norm.cdf(truth.predict_quantiles(X, 0.9), mean, variance**0.5)
    assert rms(levels, 0.9) < PROBABILITY
    patterns = np.array(np.meshgrid(*[[0, np.nan]] * 3)).reshape(3, -1).T
    chances = np.where(np.isnan(patterns), 0.4, 0.6).prod(axis=1)
    expected = chances @ [moments(row)[1] for row in patterns]
    assert truth.bayes_error_ == pytest.approx(expected, rel=0.006)


def test_the_errors_of_single_rows_cancel_in_an_average(monkeypatch):
    """They would not if all rows were integrated with the same points."""
    clean = truth_of(synth.make_friedman3, noise=0.1)
    truth = clean.after(synth.GaussianNoise(0.5, relative=True), synth.MNARMasker(0.4))
    X = truth._distribution.sample(64, np.random.default_rng(0))[0]
    monkeypatch.setattr(_damaged.Damaged, "sample", lambda *_: (X, None))
    monkeypatch.setattr(_damaged, "_MAX_BATCHES", 64)
    finest = replace(truth._distribution, accuracy=Accuracy(0)).conditional(X)
    assert truth.bayes_error_ == pytest.approx(finest.variance().mean(), rel=0.006)


MARGINALS = {
    "a": stats.lognorm(0.6),
    "b": stats.uniform(-1, 3),
    "c": stats.poisson(1.2),
}


def log_odds(X):
    return 2 * np.sin(2 * X["a"]) + 2 * X["b"] * (X["c"] > 1) - 1


@pytest.mark.parametrize("correlation", [0, 0.5, 0.85])
@pytest.mark.parametrize("std", [0, 0.4])
def test_a_copula_under_mnar_and_noise_against_brute_force(correlation, std):
    """Weigh a fine grid of clean rows by the chance of each damaged one."""
    clean = truth_of(
        synth.make_tabular, features=MARGINALS, correlation=correlation, signal=log_odds
    )
    masker = synth.MNARMasker(0.4, random_state=0).fit(clean.sample(5000, 1)[0])
    truth = clean.after(masker, synth.GaussianNoise(std, columns=["a", "b"]))
    X, _ = truth.sample(40, random_state=0)
    covariance = correlation + (1 - correlation) * np.eye(3)
    slopes = np.linalg.solve(covariance[:2, :2], covariance[:2, 2])
    spread = np.sqrt(1 - slopes @ covariance[:2, 2])
    counts, grid = np.arange(12), np.linspace(-4.5, 4.5, 141)
    cuts = stats.norm.ppf(MARGINALS["c"].cdf(np.arange(-1, 12)))

    def brute_force(row):
        zs, xs, factors = [], [], []
        for name in "ab":
            z = grid
            if std == 0 and not np.isnan(row[name]):
                z = stats.norm.ppf(MARGINALS[name].cdf([row[name]]))
            zs.append(z)
            xs.append(MARGINALS[name].ppf(stats.norm.cdf(z)))
        for j, (name, x) in enumerate(zip("abc", [*xs, counts], strict=True)):
            lost = masker.propensity(pd.DataFrame(dict.fromkeys("abc", x)))[:, j]
            if np.isnan(row[name]):
                factors.append(lost)
            elif name == "c":
                factors.append(x == row[name])
            else:
                factors.append((1 - lost) * stats.norm.pdf(row[name], x, std or 1))
        Z = np.stack(np.meshgrid(*zs, indexing="ij"), axis=-1)
        prior = stats.multivariate_normal(cov=covariance[:2, :2]).pdf(Z.reshape(-1, 2))
        weights = np.diff(stats.norm.cdf(cuts, (Z @ slopes)[..., None], spread))
        weights *= prior.reshape(*Z.shape[:2], 1) * np.einsum("i,j,k->ijk", *factors)
        rows = dict(zip("abc", np.ix_(*xs, counts), strict=True))
        return np.average(expit(log_odds(rows)), weights=weights)

    expected = [brute_force(row) for _, row in X.iterrows()]
    assert rms(truth.predict_proba(X)[:, 1], expected) < PROBABILITY


@pytest.mark.parametrize(
    ("make", "params"),
    [
        (synth.make_spirals, {}),
        (synth.make_moons, {"noise": 0.05}),
        (synth.make_circles, {"noise": 0.1}),
        (synth.make_xor, {}),
        (synth.make_margin, {"noise": 0.1}),
        (synth.make_blobs, {"cluster_std": [1, 2, 3]}),
    ],
)
def test_classes_under_mnar_against_counted_rows(make, params):
    """Count the labels in slices of the observed cell, by their chance of a gap."""
    clean = truth_of(make, **params)
    X, _ = clean.sample(300_000, random_state=0)
    masker = synth.MNARMasker(0.4, strength=2).fit(X[:5000])
    lost = masker.propensity(X)[:, 1]
    rows = np.array_split(np.argsort(X[:, 0]), 12)
    X[:, 1] = np.nan
    labels = np.eye(len(clean.classes_))[clean.sample(300_000, random_state=0)[1]]
    truth = clean.after(masker)
    for part in rows:
        counted = np.average(labels[part], axis=0, weights=lost[part])
        # Rows in proportion to their chance, evenly along the observed cell.
        below = lost[part].cumsum()
        picks = part[below.searchsorted((np.arange(300) + 0.5) / 300 * below[-1])]
        error = 0.5 * np.sqrt((lost[part] ** 2).sum()) / below[-1]
        assert_allclose(truth.predict_proba(X[picks]).mean(0), counted, atol=4 * error)


def test_noise_on_a_shape_adds_to_its_own():
    X, _, expected = synth.make_moons(noise=0.5, random_state=0, return_truth=True)
    truth = truth_of(synth.make_moons, noise=0.3).after(synth.GaussianNoise(0.4))
    assert_allclose(truth.predict_proba(X), expected.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("make", [synth.make_moons, synth.make_xor, synth.make_spirals])
def test_the_gaussians_that_cover_a_shape_match_its_closed_form(make):
    X, _, expected = make(500, noise=0.1, random_state=0, return_truth=True)
    steps = [synth.GaussianNoise(0.08, columns=[j]) for j in range(2)]
    truth = truth_of(make, noise=0.06).after(steps)
    assert rms(truth.predict_proba(X), expected.predict_proba(X)) < PROBABILITY / 3


def test_redundant_columns_give_a_hidden_value_away():
    X, _, clean = synth.make_classification(
        200, 5, n_informative=3, shuffle=False, random_state=0, return_truth=True
    )
    hidden = X.copy()
    hidden[:, :2] = np.nan
    truth = clean.after(synth.MCARMasker(0.2))
    assert rms(truth.predict_proba(hidden), clean.predict_proba(X)) < 1e-4


def test_under_mnar_it_beats_the_truth_that_ignores_why_cells_are_missing():
    clean = truth_of(synth.make_tabular, features=4, signal="linear", noise=0.5)
    truth = clean.after(synth.MNARMasker(0.4))
    X, y = truth.sample(5000, random_state=0)
    ignorant = clean.after(synth.MCARMasker(0.4))
    losses = [log_loss(y, each.predict_proba(X)) for each in (truth, ignorant)]
    assert losses[0] < losses[1] - 0.02


def test_boosting_comes_near_the_ceiling_and_does_not_pass_it():
    clean = truth_of(synth.make_tabular, features=6, correlation=0.5, bayes_error=0.1)
    truth = clean.after(synth.MNARMasker(0.3), synth.LabelFlipper(0.05))
    model = HistGradientBoostingClassifier(random_state=0)
    model.fit(*truth.sample(100_000, random_state=0))
    error = 1 - model.score(*truth.sample(100_000, random_state=1))
    assert -4 * np.sqrt(error / 100_000) < error - truth.bayes_error_ < 0.01


def test_no_model_beats_the_truth_under_feature_noise():
    clean = truth_of(
        synth.make_gaussian_mixture, means=np.zeros((2, 2)), covariances=[0.1, 1]
    )
    truth = clean.after(synth.GaussianNoise(0.5))
    X, y = truth.sample(20_000, random_state=0)
    qda = QuadraticDiscriminantAnalysis().fit(X, y).score(X, y)
    assert clean.score(X, y) + 0.03 < qda
    assert truth.score(X, y) == pytest.approx(qda, abs=0.003)


def test_label_noise_is_a_case_of_it():
    X, _, clean = synth.make_blobs(cluster_std=5, random_state=0, return_truth=True)
    flipped, noisy = clean.after(synth.LabelFlipper(0.2)), clean.with_label_noise(0.2)
    assert_array_equal(flipped.predict_proba(X), noisy.predict_proba(X))
    assert flipped.bayes_error_ == noisy.bayes_error_


def test_damage_that_can_be_undone_keeps_any_truth_exact():
    clean = synth.RegressionTruth.from_functions(
        lambda n, rng: rng.exponential(size=(n, 3)), lambda X: X[:, 0] * X[:, 1]
    )
    X, _ = clean.sample(100, random_state=0)
    chain = synth.make_pipeline(synth.DistractorFeatures(2), synth.RandomRotation())
    damaged = chain.fit_transform(X)
    truth = clean.after(chain)
    assert_allclose(truth.predict(damaged), clean.predict(X), atol=1e-9)
    assert truth.bayes_error_ == 1
    assert clean.after(chain[0]).support_.tolist() == [True, True, False, False, False]


def test_undoing_a_rotation_gives_back_whole_numbers_and_gaps():
    clean = truth_of(synth.make_tabular, features=MARGINALS, signal=log_odds)
    X, _ = clean.sample(300, random_state=0)
    masker, rotation = synth.MCARMasker(0.2, random_state=0), synth.RandomRotation()
    masked = masker.fit_transform(X)
    turned = rotation.fit_transform(masked)
    expected = clean.after(masker).predict_proba(masked)
    actual = clean.after(masker, rotation).predict_proba(turned)
    assert_allclose(actual, expected, atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_undoing_a_rotation_gives_back_zeros_and_other_shared_values(dtype):
    z = np.random.default_rng(0).normal(size=(300, 3))
    table = np.c_[z[:, 0].clip(0), z[:, 1].round() / 3, z[:, 2]].astype(dtype)
    clean = truth_of(
        synth.make_tabular,
        features=table,
        signal=lambda X: 3.0 * (X[:, 0] > 0) - 3.0 * (X[:, 1] > dtype(1 / 3)),
    )
    X, _ = clean.sample(200, random_state=0)
    rotation = synth.RandomRotation(random_state=0).fit(X)
    actual = clean.after(rotation).predict_proba(rotation.transform(X))
    assert_allclose(actual, clean.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("corruptor", [synth.MCARMasker, synth.GaussianNoise])
def test_damage_to_a_constant_column_changes_nothing(corruptor):
    X, _, clean = synth.make_gaussian_mixture(
        means=[[0, 5], [1, 5]],
        covariances=[np.diag([1, 0]), np.diag([2, 0])],
        random_state=0,
        return_truth=True,
    )
    corruptor = corruptor(0.5, columns=[1], random_state=0).fit(X)
    actual = clean.after(corruptor).predict_proba(corruptor.transform(X))
    assert_allclose(actual, clean.predict_proba(X))


def test_drift_with_damaged_features_is_a_mixture_of_damaged_concepts():
    concepts = [
        truth_of(synth.make_tabular, features=3, correlation=0.5, signal=signal)
        for signal in (lambda X: 3 * X[:, 0], lambda X: -3 * X[:, 1])
    ]
    drift = truth_of(synth.make_drift, 1000, concepts=concepts, width=400)

    def damage(columns):
        noise = synth.GaussianNoise(0.5, columns=columns[:1])
        return noise, synth.MNARMasker(0.3, columns=columns)

    truth = drift.after(damage([1, 2]))
    X, y = truth.sample(4000, random_state=0)
    old, new = (c.after(damage([0, 1])).predict_proba(X[:, 1:]) for c in concepts)
    begun = np.clip((X[:, :1] - 300) / 400, 0, 1)
    assert rms(truth.predict_proba(X), old + begun * (new - old)) < 0.02
    assert truth.bayes_error_ == pytest.approx(1 - truth.score(X, y), abs=0.025)


def test_every_container_of_damaged_rows_gives_the_same_result():
    clean = truth_of(synth.make_mixed_table)
    truth = clean.after(synth.MCARMasker(0.3))
    X, _ = truth.sample(50, random_state=0)
    text = X.astype({"channel": object})
    for other in (pl.from_pandas(X), text, X.convert_dtypes(), X.to_numpy()):
        assert_allclose(truth.predict_proba(other), truth.predict_proba(X))


def test_a_polars_twin_keeps_its_dtypes_after_damage():
    dtypes = {"size": pl.Enum(["s", "l"]), "day": pl.Date, "count": pl.Int16}
    rng = np.random.default_rng(0)
    columns = rng.choice(["s", "l"], 50), *rng.integers(5, size=(2, 50))
    table = pl.DataFrame(dict(zip(dtypes, columns, strict=True))).cast(dtypes)
    clean = truth_of(synth.make_tabular, features=table)
    truth = clean.after(synth.CategorySwapper(0.2), synth.MNARMasker(0.2))
    X, _ = truth.sample(20, random_state=0)
    assert X.schema == dtypes
    assert_allclose(truth.predict_proba(X).sum(axis=1), 1)


def test_memory_does_not_grow_with_the_rows():
    clean = truth_of(synth.make_tabular, features=4, correlation=0.5, signal="linear")
    truth = clean.after(synth.MCARMasker(0.1))
    X, _ = truth.sample(120_000, random_state=0)

    def working_memory(rows):
        tracemalloc.start()
        posterior = truth.predict_proba(rows)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - posterior.nbytes

    assert working_memory(X) < 1.1 * working_memory(X[:40_000])


@pytest.mark.parametrize(
    ("make", "corruptors", "names"),
    [
        (synth.make_xor, [synth.OutlierInjector()], "XOR.*OutlierInjector"),
        (synth.make_xor, [StandardScaler()], "XOR.*StandardScaler"),
        (synth.make_xor, [synth.LabelFlipper(mechanism="boundary")], "XOR.*LabelFl"),
        (synth.make_xor, [synth.ResponseContaminator()], "XOR.*ResponseCont"),
        (synth.make_curve, [synth.LabelFlipper()], "Curve.*LabelFlipper"),
        (synth.make_time_series, [synth.MCARMasker()], "Series.*MCARMasker"),
        (synth.make_drift, [synth.MCARMasker()], "Drift.*MCARMasker.*the time"),
        (
            synth.make_xor,
            [synth.MCARMasker(), synth.MNARMasker(missing_value=-99)],
            "MCARMasker followed by MNARMasker.*which of the two",
        ),
        (synth.make_xor, [synth.GaussianNoise(plausible=True)], "XOR.*GaussianNoise"),
        (
            synth.make_friedman1,
            [synth.RandomRotation(), synth.MCARMasker()],
            "Friedman1.*RandomRotation.*MCARMasker",
        ),
        (
            synth.make_friedman1,
            [synth.MARMasker(), synth.MNARMasker()],
            "MARMasker followed by MNARMasker",
        ),
        (
            synth.make_mixed_table,
            [synth.MCARMasker(columns=["segment"], missing_value="new")],
            "Table.*MCARMasker.*real value",
        ),
    ],
)
def test_a_pair_without_an_answer_is_named(make, corruptors, names):
    with pytest.raises(NotImplementedError, match=names):
        truth_of(make).after(*corruptors)


def test_a_sampler_that_was_fitted_on_other_classes_is_refused():
    X, y, truth = synth.make_blobs(random_state=0, return_truth=True)
    shift, flipper = synth.LabelShift(), synth.LabelFlipper()
    shift.fit_resample(X, y + 1)
    flipper.fit_resample(X, y + 1)
    for sampler in (shift, flipper):
        with pytest.raises(ValueError, match="fitted on the classes"):
            truth.after(sampler)


def test_a_corruptor_that_was_fitted_on_other_columns_is_refused():
    masker = synth.MCARMasker().fit(np.eye(5))
    with pytest.raises(ValueError, match="features"):
        truth_of(synth.make_xor).after(masker)

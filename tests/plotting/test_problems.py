"""Realistic problems, damaged truths and the corruptors of rows and production data."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.base import clone

import sklearn_synth as synth
from sklearn_synth import (
    MCARMasker,
    datasets,
    make_mixed_table,
    plot_corruption,
    plot_dataset,
)

KNOWN = {"random_state": 0, "return_truth": True}
X, y = synth.make_moons(100, noise=0.2, random_state=0)


def find(ax, label):
    return next(a for a in [*ax.collections, *ax.lines] if a.get_label() == label)


def test_a_table_is_drawn_in_the_first_columns_that_its_truth_uses():
    def signal(X):
        return 4 * X[:, 7] - 4 * X[:, 3] ** 2 + X[:, 8]

    ax = plot_dataset(*synth.make_tabular(signal=signal, **KNOWN))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Feature 3", "Feature 7")


def test_the_band_has_the_quantiles_of_skewed_noise():
    data = synth.make_tabular(
        features=1,
        task="regression",
        signal=lambda X: 0 * X[:, 0],
        noise=stats.expon(),
        **KNOWN,
    )
    heights = find(plot_dataset(*data), "True 95% range").get_paths()[0].vertices[:, 1]
    assert_allclose([heights.min(), heights.max()], -np.log([0.975, 0.025]))


@pytest.mark.parametrize(
    "sampler", [synth.CovariateShift(), synth.LabelShift([0.8, 0.2])], ids=repr
)
def test_dropped_rows_are_marked(sampler):
    ax = plot_corruption(sampler.set_params(random_state=0), X, y)
    sampler.fit_resample(X, y)
    dropped = np.delete(X, sampler.sample_indices_, axis=0)
    assert_array_equal(find(ax, "Dropped").get_offsets(), dropped)
    assert f"{100 - len(dropped)} of 100 rows kept" in ax.get_title()


def test_a_shift_shows_the_column_that_drives_it_and_needs_no_target():
    shift = synth.CovariateShift(depends_on=[3], random_state=0)
    assert plot_corruption(shift, np.c_[X, X]).get_ylabel() == "Feature 3"


@pytest.mark.parametrize(
    "corruptor",
    [
        synth.RandomRotation(0.3),
        synth.UnitError(0.2, factor=10),
        synth.MCARMasker(missing_value=-999),
        synth.FunctionCorruptor(lambda values, rng: values.clip(max=0.5)),
    ],
    ids=lambda corruptor: type(corruptor).__name__,
)
def test_wrong_numbers_are_drawn_where_they_went(corruptor):
    ax = plot_corruption(corruptor.set_params(random_state=0), X)
    new = corruptor.fit_transform(X)
    assert_array_equal(find(ax, "Changed").get_offsets(), new[(new != X).any(axis=1)])


def test_typos_are_drawn_as_cells():
    table = pd.DataFrame({"size": X[:, 0], "town": np.array(["Lyon", "Porto"])[y]})
    typos = synth.TypoInjector(0.2, random_state=0)
    changed = typos.fit_transform(table) != table
    assert_array_equal(plot_corruption(typos, table).images[0].get_array(), changed.T)


def boundary(ax):
    return ax.collections[-1].get_paths()[0].vertices


def test_a_drift_has_a_panel_for_each_period_with_its_own_boundary():
    concepts = [
        synth.make_gaussian_mixture(means=[[x - 1, 0], [x + 1, 0]], **KNOWN)[2]
        for x in (0, 3)
    ]
    rows, labels, truth = synth.make_drift(
        400, concepts=concepts, change_points=[100], **KNOWN
    )
    axes = plot_dataset(rows, labels, truth)
    assert axes[1].get_title() == "Time 100 to 399"
    for ax, period, x in zip(axes, np.split(rows, [100]), [0, 3], strict=True):
        drawn = ax.collections[-2].get_offsets()
        assert_array_equal(np.unique(drawn, axis=0), np.unique(period[:, 1:], axis=0))
        assert_allclose(boundary(ax)[:, 0], x, atol=1e-6)
    whole = plot_dataset(rows, labels, truth, features=[0, 1], ax=plt.subplots()[1])
    assert whole.get_xlim()[1] > 399


def test_a_drifting_curve_has_its_mean_in_each_period():
    concepts = [synth.make_curve(shape=f, **KNOWN)[2] for f in (np.sin, np.cos)]
    data = synth.make_drift(200, concepts=concepts, as_frame=True, **KNOWN)
    axes = plot_dataset(*data, ax=plt.subplots(2)[1])
    for ax, function in zip(axes, (np.sin, np.cos), strict=True):
        x, mean = find(ax, "True mean").get_data()
        assert_allclose(mean, function(x))


@pytest.mark.parametrize(
    ("corruptor", "threshold"),
    [
        (synth.MCARMasker(0.2), 1),
        (synth.DistractorFeatures(3, n_redundant=1), 1),
        (synth.LabelShift([0.8, 0.2]), 1 + np.log(4) / 2),
    ],
    ids=["gaps", "distractors", "shift"],
)
def test_a_damaged_truth_draws_its_own_boundary(corruptor, threshold):
    *_, truth = synth.make_gaussian_mixture(means=[[0, 0], [2, 0]], **KNOWN)
    damaged = truth.after(corruptor)
    ax = plot_dataset(*damaged.sample(200, random_state=0), damaged, features=[0, 1])
    assert_allclose(boundary(ax)[:, 0], threshold, atol=0.01)


def test_noise_on_a_feature_flattens_the_true_mean():
    *_, truth = synth.make_tabular(
        features=1, task="regression", signal=lambda X: X[:, 0], **KNOWN
    )
    damaged = truth.after(synth.GaussianNoise(1.0))
    ax = plot_dataset(*damaged.sample(50, random_state=0), damaged)
    x, mean = find(ax, "True mean").get_data()
    assert_allclose(mean, x / 2, atol=0.01)


@pytest.mark.parametrize(
    "name", [name for name in datasets.__all__ if name.startswith("make_")]
)
def test_every_generator_has_a_picture(name):
    data = getattr(synth, name)(60, **KNOWN)
    for ax in np.ravel(plot_dataset(*data)):
        assert ax.has_data()


def test_a_damaged_series_or_drift_keeps_its_picture():
    series = synth.make_time_series(**KNOWN)[2].after(synth.ResponseContaminator())
    times, values = series.sample(50, random_state=0)
    line = find(plot_dataset(times, values, series), "Observed")
    assert_array_equal(line.get_ydata(), values)
    drift = synth.make_drift(**KNOWN)[2].after(synth.LabelFlipper())
    axes = plot_dataset(*drift.sample(200, random_state=0), drift)
    assert len(axes) > 1
    assert np.ptp(boundary(axes[0]), axis=0).max() > 1


@pytest.mark.parametrize(
    ("x", "is_line"), [(np.linspace(-3, 3, 50), False), (np.arange(1970, 2020), True)]
)
def test_a_lone_grid_is_a_scatter_and_years_are_a_series(x, is_line):
    ax = plot_dataset(x[:, None], np.sin(x))
    assert (len(ax.lines), len(ax.collections)) == (is_line, not is_line)


def test_the_title_gives_the_realised_rate():
    X = np.random.default_rng(0).normal(size=(400, 3))
    X[::2, :2] = np.nan
    masker = MCARMasker(0.4, random_state=0)
    rate = clone(masker).fit(X).realized_rate(X)
    assert f"({rate:.1%})" in plot_corruption(masker, X).get_title()


def test_of_the_columns_that_a_truth_uses_a_numeric_one_leads():
    ax = plot_dataset(*make_mixed_table(random_state=0, return_truth=True))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("intensity", "channel")

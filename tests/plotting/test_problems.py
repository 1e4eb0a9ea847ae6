"""Realistic problems, damaged truths and the corruptors of rows and production data."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import sklearn_synth as synth
from sklearn_synth import plot_corruption, plot_dataset

KNOWN = {"random_state": 0, "return_truth": True}
X, y = synth.make_moons(100, noise=0.2, random_state=0)


def find(ax, label):
    return next(a for a in [*ax.collections, *ax.lines] if a.get_label() == label)


def test_a_table_is_drawn_in_the_columns_that_tell_the_classes_apart():
    data = synth.make_tabular(signal=lambda X: 4 * X[:, 7] - 4 * X[:, 3] ** 2, **KNOWN)
    ax = plot_dataset(*data)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Feature 3", "Feature 7")
    assert plot_dataset(data[0][:1], data[1][:1], data[2]).get_xlabel() == "Feature 0"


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

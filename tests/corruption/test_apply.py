import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from sklearn_synth import (
    DistractorFeatures,
    GaussianNoise,
    LabelFlipper,
    MCARMasker,
    make_pipeline,
)
from sklearn_synth.corruption._apply import apply_corruptor, flatten

X = np.random.default_rng(0).normal(size=(200, 3))
y = np.arange(200) % 2


class EveryThird(BaseEstimator):
    def __init__(self, tell=True):
        self.tell = tell

    def fit_resample(self, X, y):
        if self.tell:
            self.sample_indices_ = np.arange(0, len(X), 3)
        return X[::3], y[::3]


def test_chains_flatten_in_order():
    a, b, c = MCARMasker(), LabelFlipper(), GaussianNoise()
    assert flatten([make_pipeline(a, "passthrough", b), (c,)]) == [a, b, c]
    with pytest.raises(TypeError, match="must be an instance"):
        flatten(MCARMasker)
    with pytest.raises(TypeError, match="has neither"):
        flatten([a, LinearRegression()])


def test_masks_follow_the_rows_and_columns_of_a_chain():
    chain = [
        LabelFlipper(0.2, random_state=0),
        MCARMasker(0.3, random_state=0),
        EveryThird(),
        DistractorFeatures(2, random_state=0),
        EveryThird(),
    ]
    result = apply_corruptor(chain, X, y)
    assert_array_equal(result.rows, np.arange(0, 200, 9))
    assert_array_equal(result.y_mask, result.y != y[::9])
    assert_array_equal(result.X_mask[:, :3], np.isnan(result.X[:, :3]))
    assert result.X_mask[:, 3:].all()
    rates = [step.rate for step in result.steps]
    assert rates == [0.2, np.isnan(result.steps[1].X).mean(), None, None, None]
    assert not hasattr(chain[1], "columns_")


def test_a_fitted_chain_applies_to_other_rows():
    chain = [GaussianNoise(0.5, random_state=0), LabelFlipper(0.1, random_state=0)]
    fitted = apply_corruptor(chain, X[:150], y[:150]).corruptors
    result = apply_corruptor(fitted, X[150:], y[150:], fit=False)
    assert_array_equal(result.X, chain[0].fit(X[:150]).transform(X[150:]))
    assert result.y_mask.sum() == 5
    assert fitted[1].mask_.shape == (150,)


def test_apply_to_counts_unless_it_is_ignored():
    masker = MCARMasker(0.3, apply_to="test", random_state=0)
    idle = apply_corruptor(masker, X)
    assert not idle.X_mask.any()
    assert idle.steps[0].rate == 0
    forced = apply_corruptor(masker, X, ignore_apply_to=True)
    assert_array_equal(forced.X, apply_corruptor(idle.corruptors, X, fit=False).X)
    assert forced.X_mask.any()
    assert masker.apply_to == "test"


def test_equal_seeds_do_not_cancel():
    flipper = LabelFlipper(0.2, random_state=0)
    result = apply_corruptor([flipper, flipper], X, y)
    assert (result.y != y).mean() == pytest.approx(2 * 0.2 * 0.8, abs=0.06)


def test_any_transformer_is_compared_cell_by_cell():
    frame = pd.DataFrame({"a": pd.array([1, None, -3]), "b": ["x", None, "y"]})
    absolute = FunctionTransformer(lambda table: table.assign(a=table["a"].abs()))
    assert np.argwhere(apply_corruptor(absolute, frame).X_mask).tolist() == [[2, 0]]
    before = X.copy()
    assert apply_corruptor(StandardScaler(copy=False), X).X_mask.all()
    assert_array_equal(X, before)


def test_images_are_corrupted_pixel_by_pixel():
    images = X.reshape(50, 1, 3, 4)
    result = apply_corruptor(MCARMasker(0.3, random_state=0), images)
    assert_array_equal(result.X_mask, np.isnan(result.X))
    assert result.X.shape == images.shape
    with pytest.raises(ValueError, match="cannot append columns to images"):
        apply_corruptor(DistractorFeatures(), images)


def test_a_sampler_needs_y_and_must_name_its_rows():
    with pytest.raises(ValueError, match="needs a y"):
        apply_corruptor(LabelFlipper(), X)
    with pytest.raises(ValueError, match="no sample_indices_"):
        apply_corruptor(EveryThird(tell=False), X, y)

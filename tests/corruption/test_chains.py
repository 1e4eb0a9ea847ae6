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
from sklearn_synth.corruption._chains import apply_chain, apply_to_all, flatten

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
    result = apply_to_all(chain, X, y)
    assert_array_equal(result.rows, np.arange(0, 200, 9))
    assert_array_equal(result.y_mask, result.y != y[::9])
    assert_array_equal(result.X_mask[:, :3], np.isnan(result.X[:, :3]))
    assert result.X_mask[:, 3:].all()
    counts = [step.count_changes() for step in result.steps]
    assert counts == [(40, 200), (np.isnan(result.steps[1].X).sum(), 600), *[None] * 3]
    assert not hasattr(chain[1], "columns_")


def test_test_rows_meet_the_fitted_transformers_and_no_sampler():
    chain = [GaussianNoise(0.5, random_state=0), LabelFlipper(0.1, random_state=0)]
    _, test = apply_chain(chain, (X[:150], y[:150]), (X[150:], y[150:]))
    noise = GaussianNoise(0.5, random_state=0).fit(X[:150])
    assert_array_equal(test.X, noise.transform(X[150:]))
    assert_array_equal(test.y, y[150:])
    assert chain[1].mask_.shape == (150,)


@pytest.mark.parametrize("side", ["train", "test", "both"])
def test_a_side_decides_which_rows_a_step_reaches(side):
    chain = [MCARMasker(0.3, random_state=0), LabelFlipper(0.3, random_state=0)]
    parts = (X[:100], y[:100]), (X[100:], y[100:])
    results = apply_chain(chain, *parts, sides=[side, side])
    for name, result, (_, labels) in zip(
        ["train", "test"], results, parts, strict=True
    ):
        expected = 0.3 * (side in (name, "both"))
        assert_array_equal(result.X_mask, np.isnan(result.X))
        assert_array_equal(result.y_mask, result.y != labels)
        shares = [result.X_mask.mean(), result.y_mask.mean()]
        assert shares == pytest.approx([expected] * 2, abs=0.4 * expected)


def test_apply_to_counts_unless_it_is_ignored():
    masker = MCARMasker(0.3, apply_to="test", random_state=0)
    forced = apply_to_all(masker, X)
    assert masker.apply_to == "test"
    train, test = apply_chain([masker], (X, None), (X, None))
    assert not train.X_mask.any()
    assert not train.steps
    assert_array_equal(forced.X, test.X)
    assert forced.X_mask.any()


def test_equal_seeds_do_not_cancel():
    flipper = LabelFlipper(0.2, random_state=0)
    result = apply_to_all([flipper, flipper], X, y)
    assert (result.y != y).mean() == pytest.approx(2 * 0.2 * 0.8, abs=0.06)


def test_any_transformer_is_compared_cell_by_cell():
    frame = pd.DataFrame({"a": pd.array([1, None, -3]), "b": ["x", None, "y"]})
    absolute = FunctionTransformer(lambda table: table.assign(a=table["a"].abs()))
    assert np.argwhere(apply_to_all(absolute, frame).X_mask).tolist() == [[2, 0]]
    before = X.copy()
    assert apply_to_all(StandardScaler(copy=False), X).X_mask.all()
    assert_array_equal(X, before)


def test_images_are_corrupted_pixel_by_pixel():
    images = X.reshape(50, 1, 3, 4)
    result = apply_to_all(MCARMasker(0.3, random_state=0), images)
    assert_array_equal(result.X_mask, np.isnan(result.X))
    assert result.X.shape == images.shape
    with pytest.raises(ValueError, match="cannot append columns to images"):
        apply_to_all(DistractorFeatures(), images)


def test_a_sampler_needs_y_and_must_name_its_rows():
    with pytest.raises(ValueError, match="needs a y"):
        apply_to_all(LabelFlipper(), X)
    with pytest.raises(ValueError, match="no sample_indices_"):
        apply_to_all(EveryThird(tell=False), X, y)

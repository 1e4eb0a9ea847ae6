import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.stats import kstest, norm, uniform

from sklearn_synth import make_shapes


@pytest.mark.parametrize(
    "params",
    [{}, {"size": 16}, {"size": 45, "center_range": (0, 1), "radius_range": (0, 0.1)}],
)
def test_pixels_follow_the_geometry(params):
    X, y, truth = make_shapes(300, noise=0, random_state=0, return_truth=True, **params)
    down, across = (np.indices(X.shape[2:]) + 0.5) / X.shape[-1]
    for image, label, row in zip(X, y, truth.geometry_.itertuples(), strict=True):
        dx, dy = across - row.center_x, down - row.center_y
        distance = [dx, dy, (dx - dy) / np.sqrt(2), np.hypot(dx, dy) - row.radius]
        inside = row.half_thickness - abs(distance[label])
        clear = abs(inside) > 1e-6
        assert_array_equal(image[0][clear], inside[clear] > 0)


def test_the_geometry_is_uniform_on_its_ranges():
    _, y, truth = make_shapes(2000, size=16, random_state=0, return_truth=True)
    ranges = {
        "center_x": (0.35, 0.65),
        "center_y": (0.35, 0.65),
        "half_thickness": (0.035, 0.08),
        "radius": (0.18, 0.26),
    }
    for column, (low, high) in ranges.items():
        values = truth.geometry_[column].dropna()
        assert kstest(values, uniform(low, high - low).cdf).pvalue > 1e-3
    assert_array_equal(truth.geometry_["radius"].notna(), y == 3)


def test_noise_is_paired_gaussian_and_clipped():
    (clean, _, first), (low, _, _), (high, _, last) = (
        make_shapes(noise=noise, n_distractors=2, random_state=0, return_truth=True)
        for noise in (0, 0.1, 0.4)
    )
    assert_frame_equal(first.geometry_, last.geometry_)
    assert_array_equal(last.clean_images_, clean)
    assert_allclose(high, np.clip(clean + 4 * (low - clean), 0, 1), atol=1e-6)
    dark = low[clean == 0]
    assert (dark > 0.1).mean() == pytest.approx(norm.sf(1), abs=2 / np.sqrt(dark.size))


def test_huge_noise_gives_black_and_white():
    assert np.unique(make_shapes(8, noise=1e300, random_state=0)[0]).tolist() == [0, 1]


def test_each_distractor_adds_one_square():
    images = [
        make_shapes(noise=0, n_distractors=n, random_state=0)[0] for n in range(3)
    ]
    added = np.diff(images, axis=0)
    assert added.min() == 0
    pixels = added.sum(axis=(2, 3, 4))
    assert pixels.max() == np.median(pixels) == 9


@pytest.mark.parametrize(
    ("layout", "shape"), [("channels_last", (32, 32, 1)), ("flat", (1024,))]
)
def test_layouts(layout, shape):
    X, _, truth = make_shapes(9, layout=layout, random_state=0, return_truth=True)
    assert X.shape == truth.clean_images_.shape == truth.sample(9)[0].shape
    assert_array_equal(X, make_shapes(9, random_state=0)[0].reshape(9, *shape))


def test_the_truth_outlives_changes_to_the_data_and_a_pickle():
    X, y, truth = make_shapes(noise=0, random_state=0, return_truth=True)
    y[:] = 0
    truth.sample(3, random_state=1)
    assert_array_equal(pickle.loads(pickle.dumps(truth)).clean_images_, X)


@pytest.mark.parametrize("name", ["predict", "predict_proba", "bayes_error_"])
def test_the_truth_claims_no_posterior(name):
    with pytest.raises(AttributeError, match="no exact posterior"):
        getattr(make_shapes(4, return_truth=True)[2], name)


@pytest.mark.parametrize(
    ("parameter", "value"),
    [
        ("size", 15),
        ("center_range", (0.7, 0.3)),
        ("center_range", (10, 20)),
        ("center_range", (0.5,)),
        ("thickness_range", (0.001, 0.1)),
        ("radius_range", (0.1, np.nan)),
        ("n_distractors", -1),
        ("layout", "nchw"),
    ],
)
def test_a_bad_parameter_is_named(parameter, value):
    with pytest.raises(ValueError, match=parameter):
        make_shapes(**{parameter: value})

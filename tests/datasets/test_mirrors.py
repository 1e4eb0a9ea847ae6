import inspect

import numpy as np
import pytest
import sklearn.datasets
from numpy.testing import assert_allclose, assert_array_equal

import sklearn_synth
from sklearn_synth import make_blobs

CALLS = [
    ("make_moons", {}),
    ("make_moons", {"n_samples": (7, 30), "noise": 0.2, "shuffle": False}),
    ("make_circles", {"n_samples": 101, "noise": 0.1, "factor": 0.3}),
    ("make_blobs", {"n_features": 4, "centers": 5, "return_centers": True}),
    ("make_blobs", {"n_samples": [9, 4], "cluster_std": [1, 2], "center_box": (0, 2)}),
    ("make_friedman1", {"n_features": 6, "noise": 1.5}),
    ("make_friedman2", {"noise": 100}),
    ("make_friedman3", {"noise": 0.1}),
    ("make_classification", {}),
    ("make_classification", {"weights": [0.9], "scale": None, "n_repeated": 3}),
    ("make_regression", {"n_features": 1, "bias": 3, "noise": 10, "coef": True}),
    ("make_regression", {"n_targets": 3, "effective_rank": 4, "coef": True}),
]


@pytest.mark.parametrize(("name", "params"), CALLS)
@pytest.mark.parametrize("source", [int, np.random.RandomState, np.random.seed])
def test_the_data_is_scikit_learns(name, params, source):
    ours, theirs = (
        getattr(library, name)(random_state=source(4), **params)
        for library in (sklearn_synth, sklearn.datasets)
    )
    for actual, expected in zip(ours, theirs, strict=True):
        assert_array_equal(actual, expected)


@pytest.mark.parametrize("name", sorted(dict(CALLS)))
def test_the_signature_is_scikit_learns(name):
    ours, theirs = (
        [
            (p.name, p.kind, p.default)
            for p in inspect.signature(getattr(library, name)).parameters.values()
        ]
        for library in (sklearn_synth, sklearn.datasets)
    )
    assert ours[:-2] == theirs


def test_blobs_give_the_truth_after_the_centres():
    *_, centers, truth = make_blobs(
        random_state=1, return_centers=True, return_truth=True
    )
    assert truth.predict(centers).tolist() == [0, 1, 2]


def test_blobs_with_one_deviation_per_feature():
    stds = [[0.5, 2.0], 1.0]
    *_, truth = make_blobs(centers=[[0, 0]] * 2, cluster_std=stds, return_truth=True)
    X, y = truth.sample(20_000, random_state=0)
    assert_allclose(X[y == 0].std(axis=0), stds[0], rtol=4 / np.sqrt(20_000))


@pytest.mark.parametrize(
    ("parameter", "value"),
    [
        ("cluster_std", [1, np.nan, 1]),
        ("cluster_std", [1, -1, 1]),
        ("cluster_std", [1, 1]),
        ("centers", [1, 2]),
        ("centers", [[1, np.inf]]),
        ("center_box", (0, np.nan)),
        ("center_box", (0, 1, 2)),
    ],
)
def test_a_bad_parameter_of_blobs_is_named(parameter, value):
    with pytest.raises(ValueError, match=parameter):
        make_blobs(**{parameter: value})

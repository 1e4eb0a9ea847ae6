"""Corruptors in a row add up, or the fit fails."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_selector

from sklearn_synth import (
    GaussianNoise,
    LabelFlipper,
    MCARMasker,
    OutlierInjector,
    ResponseContaminator,
    make_pipeline,
)

X = pd.DataFrame(np.random.default_rng(0).random((5000, 2)), columns=["a", "b"])


@pytest.mark.parametrize("cls", [LabelFlipper, ResponseContaminator, OutlierInjector])
@pytest.mark.parametrize("method", ["fit", "fit_predict"])
@pytest.mark.parametrize("nested", [False, True])
def test_one_class_with_one_seed_is_refused(cls, method, nested, data, recorder):
    tail = [cls(0.2, random_state=0), recorder]
    pipe = make_pipeline(
        cls(random_state=0), *[make_pipeline(*tail)] if nested else tail
    )
    with pytest.raises(ValueError, match=r"have one seed.*random_state of its own"):
        getattr(pipe, method)(*data)


def test_a_shared_source_becomes_one_seed_when_cloned(data):
    source = np.random.RandomState(0)
    pipe = make_pipeline(*(LabelFlipper(random_state=source) for _ in range(2)))
    assert (pipe.fit_resample(*data)[1] != data[1]).any()
    with pytest.raises(ValueError, match="have one seed"):
        clone(pipe).fit_resample(*data)


def test_a_shared_column_is_found_however_it_is_named():
    steps = [MCARMasker(columns=key, random_state=0) for key in ("b", slice(1, None))]
    with pytest.raises(ValueError, match="have one seed"):
        make_pipeline(*steps).fit_transform(X)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({}, {"random_state": 1}, 1 - 0.8**2),
        ({"columns": "a"}, {"columns": make_column_selector("b")}, 0.2),
        ({"apply_to": "train"}, {"apply_to": "test"}, 0.2),
    ],
)
def test_maskers_that_cannot_collide_add_up(first, second, expected):
    steps = [MCARMasker(0.2, random_state=0).set_params(**p) for p in (first, second)]
    share = make_pipeline(*steps).fit_transform(X).isna().mean(axis=None)
    assert share == pytest.approx(expected, abs=4 * np.sqrt(0.25 / X.size))


def test_noise_twice_with_one_seed_is_independent():
    steps = [GaussianNoise(1, random_state=0) for _ in range(2)]
    added = (make_pipeline(*steps).fit_transform(X) - X).to_numpy()
    assert added.std() == pytest.approx(np.sqrt(2), rel=4 / np.sqrt(2 * X.size))

"""Corruptors in a row add up, whatever their seeds."""

import numpy as np
import pandas as pd
import pytest
from sklearn import pipeline as stock
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import FunctionTransformer

from sklearn_synth import (
    CorruptedTargetClassifier,
    GaussianNoise,
    LabelFlipper,
    MCARMasker,
    OutlierInjector,
    ResponseContaminator,
    make_pipeline,
)

X = pd.DataFrame(np.random.default_rng(0).random((5000, 2)), columns=["a", "b"])


ZEROS = np.r_[1, np.zeros(4999, dtype=int)]


def wrap(model, flipper, **params):
    return CorruptedTargetClassifier(model, flipper, **params)


TWICE = {
    "flat": lambda f, m: make_pipeline(f, clone(f), m),
    "one object": lambda f, m: make_pipeline(f, f, m),
    "nested": lambda f, m: make_pipeline(f, make_pipeline(f, m)),
    "wrapper in pipeline": lambda f, m: make_pipeline(f, wrap(m, f)),
    "pipeline in wrapper": lambda f, m: wrap(make_pipeline(f, m), f),
    "two wrappers": lambda f, m: wrap(wrap(m, f), f),
    "list in wrapper": lambda f, m: wrap(m, [f, f]),
    "chain in wrapper": lambda f, m: wrap(m, make_pipeline(f, f)),
    "through stock": lambda f, m: make_pipeline(f, stock.make_pipeline(wrap(m, f))),
    "through search": lambda f, m: make_pipeline(f, GridSearchCV(wrap(m, f), {})),
    "wrapper's seed": lambda f, m: make_pipeline(
        f, wrap(m, LabelFlipper(0.2), random_state=0)
    ),
}


@pytest.mark.parametrize("build", TWICE.values(), ids=TWICE)
def test_flips_with_one_seed_are_independent_at_any_depth(build):
    flipper = LabelFlipper(0.2, random_state=0)
    model = build(flipper, DummyClassifier())
    before = repr(model)
    share = model.fit(X, ZEROS).predict_proba(X[:1])[0, 1]
    assert share == pytest.approx(2 * 0.2 * 0.8, abs=0.02)
    assert model.fit(X, ZEROS).predict_proba(X[:1])[0, 1] == share
    assert (repr(model), flipper.random_state) == (before, 0)


@pytest.mark.parametrize("cls", [LabelFlipper, ResponseContaminator, OutlierInjector])
@pytest.mark.parametrize("method", ["fit", "fit_predict"])
@pytest.mark.parametrize("cached", [False, True])
def test_the_first_keeps_its_seed(cls, method, cached, data, recorder, tmp_path):
    steps = [cls(random_state=0) for _ in range(3)]
    pipe = make_pipeline(*steps, recorder, memory=str(tmp_path) if cached else None)
    getattr(pipe, method)(*data)
    assert pipe[0].seed_ == 0
    assert len({step.seed_ for step in pipe[:3]}) == 3


def test_copies_of_one_source_are_independent():
    source = np.random.RandomState(0)
    pipe = make_pipeline(*(LabelFlipper(0.2, random_state=source) for _ in range(2)))
    for chain in (clone(pipe), pipe):
        assert chain.fit_resample(X, ZEROS)[1].mean() == pytest.approx(0.32, abs=0.02)


def test_members_of_an_ensemble_keep_their_seeds(data):
    member = wrap(DummyClassifier(), LabelFlipper(random_state=0))
    pipe = make_pipeline(VotingClassifier([("a", member), ("b", member)])).fit(*data)
    assert [m.corruptor_.seed_ for m in pipe[0].estimators_] == [0, 0]


@pytest.mark.parametrize(
    ("columns", "is_kept"), [("a", True), (slice(0, 1), True), (slice(1, None), False)]
)
def test_only_a_shared_column_changes_a_seed(columns, is_kept):
    steps = [MCARMasker(columns=key, random_state=0) for key in ("b", columns)]
    assert (make_pipeline(*steps).fit(X)[1].seed_ == 0) == is_kept


def test_maskers_add_up_on_columns_that_other_steps_make():
    masker = MCARMasker(0.2, columns="x_a", random_state=0)
    inner = make_column_transformer((masker, ["x_a", "x_b"]))
    rename = FunctionTransformer(lambda frame: frame.add_prefix("x_"))
    gaps = np.isnan(make_pipeline(rename, masker, inner).fit_transform(X)[:, 0])
    assert gaps.mean() == pytest.approx(1 - 0.8**2, abs=0.03)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({}, {}, 1 - 0.8**2),
        ({}, {"random_state": 1}, 1 - 0.8**2),
        ({"columns": "a"}, {"columns": make_column_selector("b")}, 0.2),
        ({"apply_to": "train"}, {"apply_to": "test"}, 0.2),
    ],
)
def test_maskers_add_up(first, second, expected):
    steps = [MCARMasker(0.2, random_state=0).set_params(**p) for p in (first, second)]
    share = make_pipeline(*steps).fit_transform(X).isna().mean(axis=None)
    assert share == pytest.approx(expected, abs=4 * np.sqrt(0.25 / X.size))


def test_noise_twice_with_one_seed_is_independent():
    steps = [GaussianNoise(1, random_state=0) for _ in range(2)]
    added = (make_pipeline(*steps).fit_transform(X) - X).to_numpy()
    assert added.std() == pytest.approx(np.sqrt(2), rel=4 / np.sqrt(2 * X.size))

"""A pyarrow Table gives what the same pandas frame gives, and comes back as a Table."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sklearn_synth
from sklearn_synth import FunctionCorruptor, audit, corruption, run_study

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "size": RNG.normal(size=200),
        "count": RNG.integers(1, 50, size=200),
        "gappy": np.where(RNG.random(200) < 0.1, np.nan, RNG.random(200)),
        "city": RNG.choice(["Oslo", "Bern", "Lima"], 200),
        "kind": pd.Categorical(RNG.choice(["new", "old"], 200)),
    }
)
TABLE = pa.Table.from_pandas(FRAME)
Y = (FRAME["size"] > 0.3).to_numpy(int)


def make(name):
    if name == "FunctionCorruptor":
        return FunctionCorruptor(lambda v, rng: 2 * v, 0.5, "size", random_state=0)
    return getattr(corruption, name)(random_state=0)


def as_cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def booster():
    numbers = FunctionTransformer(lambda X: np.c_[X["size"], X["count"], X["gappy"]])
    return make_pipeline(numbers, HistGradientBoostingClassifier(max_iter=5))


@pytest.mark.parametrize("name", corruption.__all__)
def test_a_corruptor_returns_a_table(name):
    corruptor = make(name)
    if hasattr(corruptor, "fit_resample"):
        table, frame = (corruptor.fit_resample(X, Y)[0] for X in (TABLE, FRAME))
    else:
        table, frame = (clone(corruptor).fit_transform(X) for X in (TABLE, FRAME))
    assert isinstance(table, pa.Table)
    assert table.to_pydict() == as_cells(frame)
    assert table.schema.field("kind").type == TABLE.schema.field("kind").type


def test_a_column_of_a_table_is_a_target():
    flipper = sklearn_synth.LabelFlipper(0.2, random_state=0)
    _, flipped = flipper.fit_resample(TABLE, TABLE["city"])
    assert list(flipped) == list(flipper.fit_resample(FRAME, FRAME["city"])[1])


def test_a_table_is_audited():
    model = booster().fit(FRAME, Y)
    table, frame = (audit(model, X, Y, random_state=0) for X in (TABLE, FRAME))
    pd.testing.assert_frame_equal(table.findings, frame.findings)
    assert "size" in table.to_html()


def test_a_table_is_studied():
    options = {"corruptors": {"gaps": make("MARMasker")}, "apply_to": "both"}
    table, frame = (
        run_study(booster(), (X, Y), n_repeats=1, random_state=0, **options).scores
        for X in (TABLE, FRAME)
    )
    pd.testing.assert_frame_equal(*(s.drop(columns="fit_time") for s in (table, frame)))

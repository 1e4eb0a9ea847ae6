import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

from sklearn_synth import FunctionCorruptor

X = np.random.default_rng(0).normal(size=(500, 2))
libraries = pytest.mark.parametrize("library", [pd, pl])


def jitter(values, rng):
    return values + rng.normal(size=len(values))


def test_a_random_function_keeps_rates_nested():
    low, high = (FunctionCorruptor(jitter, r, random_state=0) for r in (0.2, 0.6))
    less, more = low.fit_transform(X), high.fit_transform(X)
    mask = low.get_mask(X)
    assert_array_equal(mask, less != X)
    assert_array_equal(less[mask], more[mask])


def test_each_column_and_batch_gets_fresh_numbers():
    corruptor = FunctionCorruptor(jitter, random_state=0).fit(X)
    noise = np.vstack([corruptor.transform(row[None]) for row in X[:200]]) - X[:200]
    assert len(np.unique(noise.round(9))) == noise.size
    assert stats.kstest(noise.ravel(), "norm").pvalue > 1e-3


def test_the_mask_leaves_out_cells_that_the_function_keeps():
    corruptor = FunctionCorruptor(lambda values, rng: abs(values)).fit(X)
    assert_array_equal(corruptor.get_mask(X), X < 0)
    assert corruptor.realized_rate(X) == np.mean(X < 0)


@libraries
@pytest.mark.parametrize(
    ("values", "func", "expected", "keeps_dtype"),
    [
        ([1, 2], lambda v, rng: v * 2, [2, 4], True),
        ([1, 2], lambda v, rng: v / 2, [0.5, 1], False),
        ([1, 2], lambda v, rng: 0, [0, 0], True),
        ([1.0, 2.0], lambda v, rng: np.where(v > 1, np.nan, v), [1, None], True),
        ([True, False], lambda v, rng: ~v, [False, True], True),
        (["a", None], lambda v, rng: [s.upper() for s in v], ["A", None], True),
        (["a", "b"], lambda v, rng: [{"a": "c"}.get(s) for s in v], ["c", None], True),
        (
            [dt.datetime(2024, 1, 1, 12), dt.datetime(2024, 1, 2, 7)],
            lambda v, rng: v.astype("M8[D]"),
            [dt.datetime(2024, 1, 1), dt.datetime(2024, 1, 2)],
            True,
        ),
    ],
)
def test_kinds_of_values(library, values, func, expected, keeps_dtype):
    series, corruptor = library.Series(values), FunctionCorruptor(func)
    result = corruptor.fit_transform(series)
    assert [None if pd.isna(cell) else cell for cell in result] == expected
    assert (result.dtype == series.dtype) == keeps_dtype
    changed = [a != b for a, b in zip(values, expected, strict=True)]
    assert corruptor.get_mask(series).tolist() == changed


def test_a_function_that_works_in_place_leaves_the_input_alone():
    data = X.copy()
    FunctionCorruptor(lambda v, rng: np.negative(v, out=v)).fit_transform(data)
    assert_array_equal(data, X)


@libraries
@pytest.mark.parametrize(
    ("func", "column", "message"),
    [
        (lambda v, rng: v[1:], "n", r"'n' has 3 picked cells, .* shape \(2,\)"),
        (lambda v, rng: "?", "n", r"returned '\?' for column 'n', which holds numbers"),
        (lambda v, rng: 1, "t", "returned 1 for column 't', which holds text"),
        (lambda v, rng: v.astype(float), None, "called func on column 1"),
    ],
)
def test_a_faulty_function_is_named(library, func, column, message):
    frame = library.DataFrame({"n": [1, 2, 3], "t": ["a", "b", "c"]})
    with pytest.raises(ValueError, match=message):
        FunctionCorruptor(func, columns=column).fit_transform(frame)


def test_narrow_integers_do_not_wrap_around():
    X = np.array([[3], [100]], np.uint8)
    result = FunctionCorruptor(lambda values, rng: values * 100 - 400).fit_transform(X)
    assert result.ravel().tolist() == [-100, 9600]

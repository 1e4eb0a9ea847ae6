"""Containers as people really hold them, seen through the corruptors."""

import datetime as dt
import io
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from sklearn_synth import CategorySwapper, GaussianNoise, MCARMasker, OutlierInjector

CSV = """age,city,score,seen
31,Oslo,1.5,True
,,,
45,Bern,?,False
28,,2,
52,Oslo,7,True
"""
DAYS = [dt.date(2024, 1, day) for day in range(1, 21)]
TEXTS = [f"t{i % 3}" for i in range(20)]
CODED = pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))


def masker(rate=0.5, **params):
    return MCARMasker(rate, random_state=0, **params)


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        (range(20), "uint8", "float64"),
        (range(2**62, 2**62 + 20), "int64", object),
        ([True, False] * 10, "bool", object),
        (range(2**62, 2**62 + 20), "Int64", "Int64"),
        ([True, False] * 10, "boolean", "boolean"),
        *[(range(20), d, d) for d in ["float16", "Float32", "int16[pyarrow]"]],
        *[(range(20), d, d) for d in ["timedelta64[s]", "duration[ms][pyarrow]"]],
        *[(TEXTS, d, d) for d in [object, "string", "category", CODED]],
        *[(DAYS, d, d) for d in [object, "date32[pyarrow]", "period[D]"]],
        (DAYS, "datetime64[ns, Europe/Oslo]", "datetime64[ns, Europe/Oslo]"),
        (DAYS[0].timetuple()[:1] * 20, *["timestamp[s, tz=UTC][pyarrow]"] * 2),
        ([True, False] * 10, "bool[pyarrow]", "bool[pyarrow]"),
        ([Decimal(i) for i in range(20)], *[pd.ArrowDtype(pa.decimal128(5, 2))] * 2),
        ([[i] for i in range(20)], object, object),
        ([10**30 + i for i in range(20)], object, object),
        ([1, "a", 2.5, b"x"] * 5, object, object),
    ],
)
def test_pandas_dtypes(values, dtype, expected):
    series = pd.Series(list(values), dtype=dtype, index=[7] * 20, name="a")
    step = masker()
    result, mask = step.fit_transform(series), step.get_mask(series)
    assert 0 < mask.sum() < 20
    assert (result.dtype, result.name) == (expected, "a")
    assert result.index.equals(series.index)
    assert_array_equal(result.isna(), mask)
    assert result[~mask].tolist() == series[~mask].tolist()
    assert not masker(1).fit(result).get_mask(result)[mask].any()


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        *[(range(20), d) for d in [pl.UInt8, pl.Int128, pl.Float32, pl.Duration]],
        (range(20), pl.Decimal(5, 2)),
        (range(20), pl.Time),
        (range(20), pl.Datetime("ms", "Europe/Oslo")),
        (range(2**62, 2**62 + 20), pl.Int64),
        ([True, False] * 10, pl.Boolean),
        *[(TEXTS, d) for d in [pl.String, pl.Categorical, pl.Enum(TEXTS[:3])]],
        (DAYS, pl.Date),
        ([[i] for i in range(20)], pl.List(pl.Int64)),
        ([{"a": i} for i in range(20)], pl.Struct({"a": pl.Int64})),
    ],
)
def test_polars_dtypes(values, dtype):
    series = pl.Series("^a*$", list(values)).cast(dtype)
    step = masker()
    result, mask = step.fit_transform(series), step.get_mask(series)
    assert 0 < mask.sum() < 20
    assert (result.dtype, result.name) == (series.dtype, series.name)
    pairs = zip(mask, series.to_list(), strict=True)
    assert result.to_list() == [None if hidden else value for hidden, value in pairs]
    assert not masker(1).fit(result).get_mask(result)[mask].any()


@pytest.mark.parametrize("dtype", [object, "string", "string[pyarrow]", CODED])
def test_swapping_keeps_a_text_dtype(dtype):
    series = pd.Series([*TEXTS, None], dtype=dtype)
    result = CategorySwapper(1).fit_transform(series)
    assert result.dtype == series.dtype
    assert all(a != b for a, b in zip(result[:20], TEXTS, strict=True))
    assert pd.isna(result[20])


def test_polars_keeps_nan_and_null_apart():
    X = pl.DataFrame({"a": [np.nan, None, 1.0, 2.0]})
    for step in masker(1), GaussianNoise(), OutlierInjector(1):
        first, second = step.fit_transform(X)["a"][:2]
        assert np.isnan(first)
        assert second is None


@pytest.mark.parametrize("dtype", ["int64", "uint8", "bool"])
def test_whole_numbers_in_an_array_become_floats(dtype):
    X = (np.arange(40).reshape(20, 2) % 2).astype(dtype)
    step = masker()
    result = step.fit_transform(X)
    assert_array_equal(result, np.where(step.get_mask(X), np.nan, X), strict=True)


def test_large_integers_are_never_rounded():
    X = np.c_[np.arange(9), 2**60 + np.arange(9) * 2**30 + 1]
    with pytest.raises(ValueError, match="column 1 as floats"):
        masker(columns=0).fit_transform(X)
    frame = pd.DataFrame(X, columns=["a", "id"])
    with pytest.raises(ValueError, match="column 'id' as floats"):
        OutlierInjector().fit_transform(frame)
    assert OutlierInjector(columns="a").fit_transform(frame)["id"].equals(frame["id"])


def test_arrays_of_text_dates_and_mixed_lists():
    text = masker(1, columns=0).fit_transform(np.array([["a", "b"]]))
    assert np.isnan(text[0, 0])
    assert text[0, 1] == "b"
    assert np.isnat(masker(1).fit_transform(np.array([DAYS], "M8[D]"))).all()
    noisy = GaussianNoise(1e-3).fit_transform([["a", 1], ["b", 2]])
    assert noisy[:, 0].tolist() == ["a", "b"]
    assert 0 < abs(noisy[1, 1] - 2) < 0.01


def test_csv_gives_one_mask_however_it_is_read():
    text = CSV + CSV.split("\n", 1)[1] * 9
    plain = pd.read_csv(io.StringIO(text))
    expected = masker().fit(plain).get_mask(plain)
    assert expected.any()
    assert not expected[plain.isna()].any()
    for X in [
        pd.read_csv(io.StringIO(text), dtype_backend="pyarrow"),
        pd.read_csv(io.StringIO(text), dtype_backend="numpy_nullable"),
        pl.read_csv(io.StringIO(text)),
        plain.to_numpy(),
    ]:
        assert_array_equal(masker().fit(X).get_mask(X), expected)
    with pytest.raises(ValueError, match=r"column 'score', which holds '\?'"):
        GaussianNoise(columns=["age", "score"]).fit(plain)


def test_set_output_between_libraries_keeps_dtypes():
    X = pl.DataFrame({"id": range(2**60, 2**60 + 20), "text": TEXTS, "day": DAYS})
    expected = masker().fit_transform(X)
    result = masker().set_output(transform="pandas").fit_transform(X)
    assert result["id"].dropna().tolist() == expected["id"].drop_nulls().to_list()
    assert result["day"].dtype.kind == "M"
    back = masker().set_output(transform="polars").fit_transform(X.to_pandas())
    assert back.select("id", "text").equals(expected.select("id", "text"))


def test_set_output_does_not_rename_the_input():
    X = pd.DataFrame(np.eye(3))
    masker(apply_to="test").set_output(transform="pandas").fit_transform(X)
    assert X.columns.tolist() == [0, 1, 2]


def test_columns_in_another_order_are_refused():
    X = pd.DataFrame(np.eye(2), columns=["a", "b"])
    with pytest.raises(ValueError, match="same order"):
        masker().fit(X).transform(X[["b", "a"]])


@pytest.mark.parametrize("wrap", [np.asarray, np.asfortranarray, pd.DataFrame])
def test_masking_needs_little_memory_beside_its_output(wrap):
    X = wrap(np.random.default_rng(0).random((100_000, 20)))
    tracemalloc.start()
    masker(0.1).fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * 8 * X.size


def test_times_of_day_in_polars_become_text_beside_an_unseen_level():
    X = pl.Series([dt.time(hour) for hour in range(20)])
    result = CategorySwapper(0.5, unseen=True, random_state=0).fit_transform(X)
    assert {"unseen"} == set(result) - set(X.cast(pl.String))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_masking_keeps_the_bits_of_other_cells_and_writes_the_usual_nan(dtype):
    X = np.tile([-0.0, np.inf, -np.inf, np.nan, 1e-7, -3], (20, 1)).astype(dtype)
    step = masker()
    result = step.fit_transform(X)
    assert result.tobytes() == np.where(step.get_mask(X), np.nan, X).tobytes()

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from sklearn_synth import UnitError

DAYS = [dt.date(2024, 3, 1), None, dt.date(2024, 3, 31)]
TIMES = [dt.datetime(2024, 3, 1, 8), None, dt.datetime(2024, 3, 20, 23)]
WAITS = [dt.timedelta(hours=1), None, dt.timedelta(days=2)]


@pytest.mark.parametrize(
    ("factor", "offset", "dtype"),
    [(2, 1, "int8"), (1000, 0, "int64"), (1.5, 32, "float64")],
)
def test_integers_widen_only_as_far_as_they_must(factor, offset, dtype):
    X = np.arange(1, 40, dtype=np.int8)[:, None]
    result = UnitError(1, factor=factor, offset=offset).fit_transform(X)
    assert_array_equal(
        result, (X.astype(int) * factor + offset).astype(dtype), strict=True
    )


@pytest.mark.parametrize(
    "series",
    [
        *[pd.Series(DAYS, dtype=d) for d in [object, "date32[pyarrow]", "period[D]"]],
        *[pd.Series(TIMES, dtype=d) for d in [object, "M8[s]", "M8[ns]"]],
        pd.Series(TIMES, dtype="datetime64[ms, Europe/Oslo]"),
        pd.Series(TIMES, dtype="timestamp[s, tz=Asia/Tokyo][pyarrow]"),
        *[pd.Series(WAITS, dtype=d) for d in [object, "m8[s]", "duration[s][pyarrow]"]],
        *map(pl.Series, [DAYS, TIMES, WAITS]),
        pl.Series(TIMES, dtype=pl.Datetime("ns", "Europe/Oslo")),
    ],
    ids=lambda series: str(series.dtype),
)
@pytest.mark.parametrize("offset", ["-2D", np.timedelta64(-48, "h"), dt.timedelta(-2)])
def test_times_move_and_keep_their_dtype(series, offset):
    error = UnitError(1, offset=offset)
    result = error.fit_transform(series)
    assert result.dtype == series.dtype
    assert pd.isna(result[1])
    for i in 0, 2:
        assert result[i] == series[i] - dt.timedelta(2)
        assert type(result[i]) is type(series[i])
    assert error.get_mask(series).tolist() == [True, False, True]


def test_seconds_read_as_milliseconds():
    seconds = pd.Series([1_700_000_000, 1_700_086_400])
    dates = pd.to_datetime(seconds, unit="s").astype("M8[ms]")
    result = UnitError(1, factor=0.001, columns=0).fit_transform(dates)
    assert result.tolist() == pd.to_datetime(seconds, unit="ms").tolist()


def test_default_columns_follow_the_offset(mixed):
    for params, names in [
        ({"factor": 10}, ["real", "count", "nullable"]),
        ({"offset": "1h"}, ["date"]),
    ]:
        assert mixed.columns[UnitError(**params).fit(mixed).columns_].tolist() == names


def test_cells_that_cannot_change_are_not_counted():
    X = np.tile([[0.0], [np.inf], [np.nan], [2.0]], (3, 1))
    error = UnitError(1, factor=10).fit(X)
    assert_array_equal(error.get_mask(X), X == 2)
    assert error.realized_rate(X) == 1


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"offset": 1, "columns": "date"}, "'date' holds dates .* such as '1D'"),
        ({"offset": "1D", "columns": "real"}, "'real' holds no dates"),
        ({"factor": 2, "columns": "text"}, "'text' holds text"),
        ({"offset": "soon"}, "offset should be a number"),
        ({"factor": 1000, "columns": "date"}, "'date' would overflow"),
        ({"factor": 1e308}, "'real' would overflow"),
        ({"factor": np.inf}, "'factor' parameter"),
    ],
)
def test_refusals(params, message, mixed):
    with pytest.raises(ValueError, match=message):
        UnitError(1, **params).fit_transform(mixed)


@pytest.mark.parametrize("series", [pd.Series(DAYS), pl.Series(DAYS)])
def test_an_offset_that_days_cannot_hold_is_refused(series):
    with pytest.raises(ValueError, match="'1h' is finer than column"):
        UnitError(1, offset="1h").fit_transform(series)


def test_decimals_stay_numbers():
    series = pd.Series([Decimal(i) for i in range(1, 30)])
    error = UnitError(0.5, factor=0.5, random_state=0)
    result = error.fit_transform(series)
    assert_array_equal(error.get_mask(series), result != series)


@pytest.mark.parametrize(
    ("params", "expected"),
    [({}, 2000), ({"offset": 3}, 5), ({"factor": 1}, 2), ({"offset": 0}, 2)],
)
def test_only_an_explicit_control_changes_nothing(params, expected):
    assert UnitError(1, **params).fit_transform([[2]]).item() == expected


@pytest.mark.parametrize(
    ("X", "offset", "message"),
    [
        (np.zeros((9, 1)), None, "no value that"),
        (np.full((9, 1), 1.7e9, np.float32), 1, "no value that"),
        (pd.Series(TIMES), "5", "no value that"),
        (np.full((9, 1), 2**60), 1000, "floats round"),
    ],
)
def test_a_column_that_would_not_change_as_asked_is_refused(X, offset, message):
    with pytest.raises(ValueError, match=message):
        UnitError(offset=offset).fit(X)

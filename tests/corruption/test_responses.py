import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import median_abs_deviation

from sklearn_synth import ResponseContaminator

VALUES = [1, 2, None, 4]


def contaminate(y, rate=0.1, **params):
    contaminator = ResponseContaminator(rate, random_state=0, **params)
    return contaminator.fit_resample(np.zeros((len(y), 1)), y)[1], contaminator


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, object])
def test_integers_are_not_truncated(dtype):
    shifted, _ = contaminate(np.arange(4).astype(dtype), 1, shift=0.5)
    np.testing.assert_array_equal(shifted, np.arange(4) + 0.5, strict=True)


@pytest.mark.parametrize(
    ("y", "dtype"),
    [
        (pd.Series(VALUES), "float64"),
        (pd.Series(VALUES, dtype=object), "float64"),
        (pd.Series(VALUES, dtype="Int8"), "Float64"),
        (pd.Series(VALUES, dtype="Float32"), "Float32"),
        (pd.Series(VALUES, dtype="int64[pyarrow]"), "float64[pyarrow]"),
    ],
)
def test_pandas_gaps_stay_and_are_not_counted(y, dtype):
    shifted, contaminator = contaminate(y, 1, shift=0.5)
    expected = pd.Series([1.5, 2.5, None, 4.5], dtype=dtype)
    pd.testing.assert_series_equal(shifted, expected)
    assert contaminator.mask_.tolist() == [True, True, False, True]


def test_polars_keeps_null_and_nan_apart():
    y = pl.DataFrame({"a": VALUES, "b": [np.nan, None, 1.0, 2.0]})
    expected = pl.DataFrame({"a": [1.5, 2.5, None, 4.5], "b": [np.nan, None, 1.5, 2.5]})
    assert contaminate(y, 1, shift=0.5)[0].equals(expected)


def test_rate_counts_present_responses():
    y = np.random.default_rng(0).normal(size=(100, 2))
    y[:40, 1] = np.nan
    assert contaminate(y, 0.25)[1].mask_.sum(axis=0).tolist() == [25, 15]


def test_auto_is_ten_robust_deviations_of_each_output():
    y = np.random.default_rng(0).standard_cauchy(size=(200, 2)) * [1, 1000]
    shifted, contaminator = contaminate(y)
    expected = 10 * median_abs_deviation(y, scale="normal")
    np.testing.assert_allclose(contaminator.shift_, expected)
    rows = contaminator.mask_.all(axis=1)
    np.testing.assert_allclose(shifted - y, np.outer(rows, expected))
    assert rows.sum() == 20


def test_mostly_constant_target_is_still_shifted():
    y = np.repeat([0.0, 3.0], [95, 5])
    assert np.sum(contaminate(y)[0] - y > 3) == 10


def test_frame_takes_a_shift_for_each_output():
    y = pd.DataFrame({"a": np.float32([1, 2]), "b": [3, 4], "c": [5.0, 6.0]}, [7, 7])
    y.columns = ["a", "a", 0]
    shifted, contaminator = contaminate(y, 1, shift=[0.5, -1, 0])
    assert shifted.to_numpy().tolist() == [[1.5, 2, 5], [2.5, 3, 6]]
    assert shifted.dtypes.tolist() == [np.float32, np.float64, np.float64]
    assert shifted.columns.equals(y.columns)
    assert contaminator.mask_.tolist() == [[True, True, False]] * 2


@pytest.mark.parametrize("mechanism", ["random", "leverage"])
def test_symmetric_tosses_a_fair_coin_for_the_same_rows(mechanism):
    X, y = np.arange(4000)[:, None] % 7, np.zeros(4000)
    upward, both = (
        ResponseContaminator(
            0.2, shift=3, symmetric=symmetric, mechanism=mechanism, random_state=0
        ).fit_resample(X, y)[1]
        for symmetric in (False, True)
    )
    np.testing.assert_array_equal(np.abs(both), upward)
    assert np.sum(both > 0) == pytest.approx(400, abs=4 * np.sqrt(800 / 4))


def test_leverage_follows_the_hat_matrix_of_uncorrelated_columns():
    X = np.random.default_rng(0).standard_t(3, size=(200, 4))
    basis = np.linalg.qr(X - X.mean(axis=0))[0]
    hat = np.diag(basis @ basis.T)
    contaminator = ResponseContaminator(shift=1, mechanism="leverage")
    mask = contaminator.fit(basis * [1, 50, 1e-3, 7] + 100, np.zeros(200)).mask_
    assert set(np.flatnonzero(mask)) == set(np.argsort(hat)[-20:])


def test_leverage_breaks_ties_at_random():
    X = np.repeat([-1, 0, 1], 1000)[:, None]
    contaminator = ResponseContaminator(shift=1, mechanism="leverage", random_state=0)
    left, middle, _ = contaminator.fit(X, np.zeros(3000)).mask_.reshape(3, -1).sum(1)
    assert middle == 0
    assert left == pytest.approx(150, abs=4 * np.sqrt(300 / 4))


def test_leverage_never_turns_into_random():
    with pytest.raises(ValueError, match="equally far"):
        ResponseContaminator(mechanism="leverage").fit([[0], [1]] * 10, range(20))


@pytest.mark.parametrize(
    ("y", "shift", "message"),
    [
        ([2, 2, 2], "auto", "output 0 of y is constant"),
        ([2], "auto", "constant"),
        ([[1, 2], [3, 2]], "auto", "output 1 of y is constant"),
        (["1", "2"], 1, "should hold numbers.*LabelFlipper"),
        ([True, False], 1, "should hold numbers"),
        (np.array([1, 2], dtype="datetime64[D]"), 1, "should hold numbers"),
        ([1j, 2], 1, "Complex data"),
        ([1, np.inf], 1, "infinity"),
        ([1, 2**53 + 1], 1, r"2\*\*53"),
        (np.float32([1, 1e9]), 0.5, "vanishes.*float32"),
        (np.float32([1, 2]), 1e39, "overflows"),
        ([1, 2], np.nan, "'shift' parameter"),
        ([1, 2], "big", "'shift' parameter"),
        ([1, 2], [1, 2], "one for each of the 1 outputs"),
        ([[1, 2]], [1, np.inf], "finite"),
    ],
)
def test_what_cannot_be_shifted_is_refused(y, shift, message):
    with pytest.raises(ValueError, match=message):
        contaminate(y, 1, shift=shift)


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pl.Series])
@pytest.mark.parametrize("y", [["1.5", "?", "2.5", "3"], ["1", "?", "1"]])
def test_a_stray_word_is_named(y, wrap):
    with pytest.raises(ValueError, match=r"y has numbers stored as text .* '\?'"):
        contaminate(wrap(y))

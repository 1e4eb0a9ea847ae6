import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.model_selection import train_test_split

from sklearn_synth import train_validation_test_split


@given(n_rows=st.integers(40, 400), seed=st.integers(0, 2**32 - 1), even=st.booleans())
def test_equals_two_calls_of_train_test_split(n_rows, seed, even):
    rows = np.arange(n_rows)
    y = np.array(["b", "c", "a"])[rows % 3]
    train, rest = train_test_split(
        rows, test_size=0.4, stratify=y if even else None, random_state=seed
    )
    validation, test = train_test_split(
        rest, test_size=0.5, stratify=y[rest] if even else None, random_state=seed
    )
    parts = train_validation_test_split(
        rows, stratify=y if even else None, random_state=seed
    )
    for ours, theirs in zip(parts, [train, validation, test], strict=True):
        assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    "sizes", [(0.7, 0.1, 0.2), [70, 10, 20], np.float32([0.7, 0.1, 0.2])]
)
def test_chronological_parts_have_exact_sizes(sizes):
    parts = train_validation_test_split(list(range(100)), sizes=sizes, shuffle=False)
    assert parts == [list(range(70)), list(range(70, 80)), list(range(80, 100))]


def test_containers_are_kept_and_stay_aligned():
    rows = np.arange(30)
    series = pd.Series(rows, index=rows[::-1] // 2, dtype="Int64")
    parts = train_validation_test_split(
        rows,
        series,
        pl.DataFrame({"a": rows}),
        sparse.coo_array(rows[:, None]),
        random_state=np.random.default_rng(0),
    )
    for part in range(3):
        array, pandas, polars, matrix = parts[part::3]
        pd.testing.assert_series_equal(pandas, series.iloc[array])
        assert_array_equal(polars["a"], array)
        assert_array_equal(matrix.toarray().ravel(), array)


def test_a_rare_class_does_not_stop_stratification():
    y = np.repeat([0, 1, 2], [50, 47, 3])
    parts = train_validation_test_split(y, stratify=y, random_state=0)
    assert [len(part) for part in parts] == [60, 20, 20]
    assert (parts[0] == 2).sum() == 2
    assert [(part == 1).sum() for part in parts] == pytest.approx([28, 9.5, 9.5], abs=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": (0.8, 0.2)}, "three positive"),
        ({"sizes": (0.8, 0.2, 0)}, "three positive"),
        ({"sizes": (0.8, 0.2, np.nan)}, "three positive"),
        ({"sizes": (0.6, 0.3, 0.3)}, "sum to 1"),
        ({"sizes": (6, 3, 3)}, "sum to the 10 rows"),
        ({"sizes": (0.98, 0.01, 0.01)}, "too few"),
        ({"stratify": [0, 1] * 5, "shuffle": False}, "chronological"),
        ({"stratify": [0, 1] * 4}, "inconsistent numbers"),
        ({"stratify": ["a", None] * 5}, "missing values"),
        ({"stratify": np.linspace(0, 1, 10)}, "10 distinct"),
        ({"random_state": -1}, "random_state"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        train_validation_test_split(np.arange(10), **options)


def test_small_numpy_integers_are_counts():
    parts = train_validation_test_split(np.arange(300), sizes=np.int8([100] * 3))
    assert [len(part) for part in parts] == [100] * 3

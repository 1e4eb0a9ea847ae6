import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

from sklearn_synth import CategorySwapper


def test_every_other_level_is_equally_likely():
    X = np.random.default_rng(0).choice(list("abcd"), (20_000, 1), p=[0.7] + [0.1] * 3)
    swapped = CategorySwapper(1, random_state=0).fit_transform(X)
    assert swapped.dtype == X.dtype
    for level, row in pd.crosstab(X[:, 0], swapped[:, 0]).iterrows():
        assert row[level] == 0
        assert stats.chisquare(row.drop(level)).pvalue > 1e-3


def test_defaults_and_dtypes_of_a_frame(mixed):
    swapper = CategorySwapper(0.5, random_state=0)
    result = swapper.fit_transform(mixed)
    assert mixed.columns[swapper.columns_].tolist() == ["flag", "text", "kind", "maybe"]
    assert result.dtypes.equals(mixed.dtypes)
    assert "w" not in set(result["kind"])  # declared, but never seen


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (pd.Series(["a", "b"]), "unseen"),
        (pd.Series(["a", "a"], dtype="category"), "unseen"),
        (pd.Series(["a", "unseen"], dtype="string[pyarrow]"), "unseen_1"),
        (pd.Series([0, 1], dtype="category"), 2),
        (pd.Series([0, 255], dtype="uint8"), 1),
        (pd.Series([1, "a"]), "unseen"),
        (pl.Series(["a", "b"], dtype=pl.Categorical), "unseen"),
        (pl.Series(["a", "b"], dtype=pl.Enum(["b", "a"])), "unseen"),
        (pl.Series([0, 1], dtype=pl.Int8), 2),
    ],
)
def test_unseen_level(series, expected):
    result = CategorySwapper(1, unseen=True, columns=0).fit_transform(series)
    assert list(result) == [expected] * 2
    assert type(result.dtype) is type(series.dtype)


def test_unseen_level_is_not_cut_short_nor_counted_twice():
    swapper = CategorySwapper(1, unseen=True)
    assert swapper.fit_transform(np.array([["a"], ["b"]])).tolist() == [["unseen"]] * 2
    assert swapper.get_mask([["unseen"], ["c"]]).tolist() == [[False], [True]]


def test_a_test_batch_may_lack_levels_or_bring_new_ones():
    swapper = CategorySwapper(1).fit(pd.DataFrame({"c": ["a", "b"]}))
    result = swapper.transform(pd.DataFrame({"c": ["a", "z"]}, dtype="category"))["c"]
    assert result[0] == "b"
    assert result[1] in ("a", "b")


def test_large_integer_codes_stay_exact():
    X = np.array([[2**62], [2**62 + 1]])
    assert CategorySwapper(1).fit_transform(X).tolist() == X[::-1].tolist()


def test_refusals(mixed):
    with pytest.raises(ValueError, match="'real' holds numbers"):
        CategorySwapper().fit(mixed[["real"]])
    with pytest.raises(ValueError, match="'flag' holds booleans"):
        CategorySwapper(unseen=True, columns="flag").fit(mixed)
    with pytest.raises(ValueError, match="column 0 holds no text"):
        CategorySwapper(1).fit([["a"], ["b"]]).transform([[1], [2]])


def test_a_column_widens_for_a_level_that_it_cannot_hold():
    narrow = np.zeros((1, 1), np.uint8)
    assert CategorySwapper(1).fit([[0], [300]]).transform(narrow).tolist() == [[300]]
    assert CategorySwapper(1).fit([[0], ["a"]]).transform(narrow).tolist() == [["a"]]

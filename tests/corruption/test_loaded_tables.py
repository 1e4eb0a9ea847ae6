"""Tables as people load them give the clean table's result, or name the column."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from sklearn_synth import (
    CategorySwapper,
    DistractorFeatures,
    GaussianNoise,
    LabelFlipper,
    MARMasker,
    MCARMasker,
    MNARMasker,
    OutlierInjector,
    ResponseContaminator,
)

N = 60
STEP = np.arange(N) % 3
CLEAN = pd.DataFrame(
    {
        "income": 1000 + np.arange(N) * 12.25,
        "age": pd.array([None, *range(20, 19 + N)], "Int64"),
        "city": np.take(["Köln", "Oslo", None], STEP),
        "member": pd.array([True, False, None, True] * (N // 4), "boolean"),
        "empty": np.nan,
    }
)
READERS = {
    "pandas": lambda text: pd.read_csv(io.StringIO(text)),
    "nullable": lambda t: pd.read_csv(io.StringIO(t), dtype_backend="numpy_nullable"),
    "arrow": lambda text: pd.read_csv(io.StringIO(text), dtype_backend="pyarrow"),
    "polars": lambda text: pl.read_csv(text.encode()),
}
BY_TYPE = [
    CategorySwapper(random_state=0),
    DistractorFeatures(random_state=0),
    GaussianNoise(random_state=0),
    MARMasker(random_state=0),
    MNARMasker(random_state=0),
    OutlierInjector(random_state=0),
]
BY_DISTANCE = [
    LabelFlipper(mechanism="boundary"),
    ResponseContaminator(mechanism="leverage"),
]
readers = pytest.mark.parametrize("read", READERS.values(), ids=READERS)


def cells(frame):
    frame = frame.to_pandas() if isinstance(frame, pl.DataFrame) else frame
    return frame.astype(object).where(frame.notna(), None).to_numpy()


@readers
@pytest.mark.parametrize("corruptor", [*BY_TYPE, MCARMasker(random_state=0)], ids=repr)
def test_gaps_give_the_clean_result(corruptor, read):
    result = clone(corruptor).fit_transform(read(CLEAN.to_csv(index=False)))
    assert_array_equal(cells(result), cells(clone(corruptor).fit_transform(CLEAN)))


@readers
@pytest.mark.parametrize("corruptor", BY_TYPE, ids=repr)
def test_empty_rows_stay_empty_and_teach_nothing(corruptor, read):
    X = read(CLEAN.to_csv(index=False) + ",,,,\n" * 3)
    fitted = clone(corruptor)
    assert pd.isna(cells(fitted.fit_transform(X))[N:, :5]).all()
    assert_array_equal(fitted.columns_, clone(corruptor).fit(CLEAN).columns_)


@readers
@pytest.mark.parametrize("corruptor", [*BY_TYPE, *BY_DISTANCE], ids=repr)
def test_a_stray_word_among_numbers_is_named(corruptor, read):
    X = read(CLEAN.to_csv(index=False).replace("1049.0", "?"))
    with pytest.raises(ValueError, match=r"column 'income', which holds '\?'"):
        clone(corruptor).fit(X, STEP)


@pytest.mark.parametrize(
    "spell",
    [
        "{:,.2f}".format,
        "${:,.0f}".format,
        "{:.1f} %".format,
        "({:.2f})".format,
        "\N{MINUS SIGN}{:.3e}".format,
        lambda x: f"{x:_.2f}".replace(".", ",").replace("_", "."),
        lambda x: f"{x:.0f}" if x > 1600 else "unknown",
        lambda x: x if x > 1000 else "-",
    ],
)
def test_spellings_of_numbers_are_not_skipped(spell):
    X = CLEAN.assign(income=CLEAN["income"].map(spell))
    with pytest.raises(ValueError, match="numbers stored as text in column 'income'"):
        GaussianNoise().fit(X)
    assert GaussianNoise(columns="age").fit(X).columns_.tolist() == [1]
    assert CategorySwapper(columns="income").fit(X).columns_.tolist() == [0]


@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize(
    "codes",
    [
        [f"{i:05}" for i in range(N)],
        [f"PC {i}" if i % 4 == 0 else str(i) for i in range(N)],
        [f"0{1 + i}.02.2024" for i in STEP],
        np.take(["none", "1.5", "many"], STEP),
        pd.Categorical(np.take(["1", "2", "3+"], STEP)),
    ],
    ids=["postcodes", "tickets", "dates", "words", "declared"],
)
def test_real_text_is_not_taken_for_numbers(codes, wrap):
    X = wrap(CLEAN.assign(city=codes))
    assert GaussianNoise().fit(X).columns_.tolist() == [0, 1]


@pytest.mark.parametrize("levels", [[30, 10, 20], ["low", "mid", "high"]])
@pytest.mark.parametrize("corruptor", BY_TYPE, ids=repr)
def test_an_arrow_dictionary_is_a_categorical(corruptor, levels):
    X = CLEAN.assign(city=pd.Categorical.from_codes(STEP, levels, ordered=True))
    arrow = X.assign(city=pd.arrays.ArrowExtensionArray(pa.array(X["city"])))
    result = clone(corruptor).fit_transform(arrow)
    assert result["city"].dtype == arrow["city"].dtype
    assert_array_equal(cells(result), cells(clone(corruptor).fit_transform(X)))


def test_periods_are_dates():
    months = pd.period_range("2020-01", periods=N, freq="M")
    X, dates = CLEAN.assign(city=months), CLEAN.assign(city=months.to_timestamp())
    for cls in MNARMasker, CategorySwapper:
        mask = cls(0.5, random_state=0).fit(X).get_mask(X)
        assert_array_equal(mask, cls(0.5, random_state=0).fit(dates).get_mask(dates))


@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.from_pandas])
def test_lists_can_go_missing_but_are_not_swapped_for_their_text(wrap):
    X = wrap(CLEAN.assign(city=[[step] for step in STEP]))
    assert pd.isna(cells(MCARMasker(1).fit_transform(X))).all()
    assert CategorySwapper().fit(X).columns_.tolist() == [3]
    with pytest.raises(ValueError, match="'city' holds lists"):
        CategorySwapper(columns="city").fit(X)


@pytest.mark.parametrize("cls", [MCARMasker, GaussianNoise, DistractorFeatures])
def test_long_identifiers_are_never_rounded(cls):
    X = np.c_[STEP, 2**60 + np.arange(N)]
    with pytest.raises(ValueError, match="column 1 as floats"):
        cls(columns=0).fit_transform(X)
    frame = cls(columns=0).fit_transform(pd.DataFrame(X))
    assert_array_equal(frame[1], X[:, 1], strict=True)


def test_polars_integers_with_gaps_stay_whole_in_pandas():
    X = pl.DataFrame({"id": 2**60 + np.arange(N)})
    masker = MCARMasker(0.5, random_state=0).set_output(transform="pandas")
    result, kept = masker.fit_transform(X)["id"], ~masker.get_mask(X)[:, 0]
    assert result.dtype == "Int64"
    assert result.dropna().tolist() == X["id"].filter(kept).to_list()


def test_booleans_that_come_back_as_numbers_still_swap():
    swapper = CategorySwapper(1).fit(pd.DataFrame({"member": STEP > 0}))
    X = pd.DataFrame({"member": (STEP > 0).astype(int)})
    assert_array_equal(swapper.transform(X), 1 - X)

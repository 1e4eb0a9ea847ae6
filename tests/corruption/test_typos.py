import difflib

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier

from sklearn_synth import TypoInjector, make_mixed_table

WORDS = ["Oslo", "new york", "LIMA"] * 200


@given(
    texts=st.lists(st.text(max_size=6), min_size=1, max_size=12),
    rates=st.lists(st.floats(0, 1), min_size=2, max_size=2).map(sorted),
    seed=st.integers(0, 2**32 - 1),
)
def test_any_text_changes_and_rates_are_nested(texts, rates, seed):
    X = np.array(texts, dtype=object)[:, None]
    less, more, every = (
        TypoInjector(rate, random_state=seed).fit_transform(X) for rate in (*rates, 1)
    )
    assert (every != X).all()
    assert (more[less != X] == less[less != X]).all()


def test_each_kind_of_fault_makes_a_third():
    typos = TypoInjector(1, random_state=0).fit_transform(pd.Series(["Harbour"] * 6000))
    spaces = typos.str.strip() == "Harbour"
    cases = typos.str.lower() == "harbour"
    for found in spaces, cases:
        assert abs(found.mean() - 1 / 3) < 4 * np.sqrt(2 / 9 / 6000)
    slips = set(typos[~spaces & ~cases])
    assert {"Jarbour", "Harbur", "Harrbour", "Habrour"} <= slips
    assert all(difflib.SequenceMatcher(a="Harbour", b=s).ratio() > 0.8 for s in slips)


@pytest.mark.parametrize(
    "series",
    [
        *[pd.Series(WORDS, dtype=d) for d in [object, "string", "category"]],
        pd.Series(WORDS, dtype=pd.ArrowDtype(pa.dictionary(pa.int32(), pa.string()))),
        *[pl.Series(WORDS, dtype=d) for d in [pl.String, pl.Categorical]],
        pl.Series(WORDS, dtype=pl.Enum(WORDS[:3])),
    ],
    ids=lambda series: str(series.dtype),
)
def test_every_dtype_of_text_gets_the_same_typos(series):
    result = TypoInjector(0.5, random_state=0).fit_transform(series)
    expected = TypoInjector(0.5, random_state=0).fit_transform(np.c_[WORDS])
    assert list(result) == expected[:, 0].tolist()
    assert type(result.dtype) is type(series.dtype)


def test_only_text_is_mistyped_by_default(mixed):
    for X in mixed, mixed.to_numpy():
        assert mixed.columns[TypoInjector().fit(X).columns_].tolist() == [
            "text",
            "kind",
        ]
    with pytest.raises(ValueError, match="'real' holds numbers"):
        TypoInjector().fit(mixed[["real"]])
    with pytest.raises(ValueError, match="'flag' holds booleans, not text"):
        TypoInjector(columns="flag").fit(mixed)


def test_one_digit_of_a_number_slips():
    result = TypoInjector(1, random_state=0).fit_transform(np.full((200, 1), -357))
    assert set(result[:, 0]) == {-257, -457, -347, -367, -356, -358}


def test_the_guides_way_to_train_on_damaged_rows_keeps_categories():
    X, y = make_mixed_table(300, random_state=0)
    damaged = TypoInjector(0.2, random_state=0).fit_transform(X)
    both = pd.concat([X.astype(damaged.dtypes), damaged], ignore_index=True)
    assert both.dtypes.equals(damaged.dtypes)
    assert both["channel"].tolist() == [*X["channel"], *damaged["channel"]]
    model = HistGradientBoostingClassifier(max_iter=10).fit(both, pd.concat([y, y]))
    assert model.is_categorical_.tolist() == [True, True, False]
    assert model.score(X, y) > 0.6

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats
from sklearn.datasets import load_iris
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression

from sklearn_synth import BlockMasker, CovariateShift, MARMasker, MCARMasker, MNARMasker

N = 30_000


def mask_of(masker, X):
    return masker.set_params(random_state=0).fit(X).get_mask(X)


def slopes(columns, mask):
    """Fit log-odds to the standardised ranks of the columns."""
    scores = (stats.rankdata(columns, axis=0) / len(mask) - 0.5) * np.sqrt(12)
    return LogisticRegression().fit(scores, mask).coef_[0]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def correlated(rng):
    return np.exp(3 * rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], N))


@pytest.mark.parametrize(
    ("masker", "expected"),
    [
        (MCARMasker(0.3), [0, 0]),
        (MARMasker(0.3), [1.5, 0]),
        (MARMasker(0.3, strength=-0.7), [-0.7, 0]),
        (MARMasker(0.3, strength=0), [0, 0]),
        (MNARMasker(0.3), [0, 1.5]),
        (MNARMasker(0.3, strength=-1), [0, -1]),
    ],
)
def test_mechanism_is_the_stated_one(masker, expected, correlated):
    # A slope's standard error is about 0.022 here.
    found = slopes(correlated, mask_of(masker, correlated)[:, 1])
    assert_allclose(found, expected, atol=0.09)


@pytest.mark.parametrize("cls", [MARMasker, MNARMasker])
@pytest.mark.parametrize("strength", [1.5, -100])
def test_rate_holds_on_new_data(cls, strength, correlated):
    masker = cls(0.2, strength=strength, random_state=0).fit(correlated[::2])
    assert abs(masker.realized_rate(correlated[1::2]) - 0.2) < 4 * np.sqrt(0.64 / N)


@pytest.mark.parametrize("levels", [[0, 1], [False, True], ["no", "yes"]])
def test_mar_with_a_binary_driver(levels, rng):
    high, hidden = rng.random(N) < 0.3, rng.integers(2, size=N)
    X = pd.DataFrame({"driver": np.take(levels, high), "hidden": hidden})
    mask = mask_of(MARMasker(0.3), X)
    assert not mask[:, 0].any()
    rates = np.array([mask[~high, 1].mean(), mask[high, 1].mean()])
    gap = np.diff(np.log(rates / (1 - rates)))[0]
    assert gap == pytest.approx(1.5 * np.sqrt(3), abs=0.13)
    for group in high, ~high:
        table = pd.crosstab(hidden[group], mask[group, 1])
        assert stats.chi2_contingency(table).pvalue > 1e-3


@pytest.mark.parametrize("depends_on", [None, "driver"])
def test_mar_ignores_unrelated_columns(depends_on, rng):
    X = pd.DataFrame({"driver": rng.normal(size=500), "value": rng.normal(size=500)})
    wider = X.assign(gappy=np.where(X["driver"] > 0, np.nan, 1.0))
    wider.insert(0, "id", [f"row{i}" for i in range(500)])

    def chances(X):
        masker = MARMasker(depends_on=depends_on, columns="value").fit(X)
        return masker.propensity(X)[:, X.columns.get_loc("value")]

    assert_array_equal(chances(wider), chances(X))
    assert chances(X).mean() == pytest.approx(0.1, abs=1e-10)


def test_mar_with_several_drivers(rng):
    X = rng.normal(size=(N, 4))
    mask = mask_of(MARMasker(0.3, depends_on=[0, 2]), X)
    assert not mask[:, [0, 2]].any()
    found = slopes(X, mask[:, 1])
    assert_allclose(found[[1, 3]], 0, atol=0.07)
    assert_allclose(found[[0, 2]], 1.5 / np.sqrt(2), atol=0.1)


def test_mar_gives_the_plain_rate_where_the_driver_is_unknown(rng):
    X = pd.DataFrame({"site": rng.choice(["a", "b"], N), "value": rng.random(N)})
    masker = MARMasker(0.2, random_state=0).fit(X)
    for site in "new", None:
        assert abs(masker.realized_rate(X.assign(site=site)) - 0.2) < 4 * 0.4 / N**0.5


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"depends_on": "constant"}, "'constant' is constant"),
        ({"depends_on": "id"}, "'id' is like an identifier"),
        ({"depends_on": ["on", "off"]}, "cancel"),
        ({"depends_on": "on", "columns": ["on"]}, "both have column 'on'"),
        ({"depends_on": "on", "columns": "only_on"}, "do not differ"),
        ({"columns": slice(None)}, "Leave one out"),
        ({"depends_on": "nope"}, "`depends_on` has the name 'nope'"),
    ],
)
def test_mar_never_turns_into_mcar(params, cause):
    on = np.arange(30) % 3 == 0
    X = pd.DataFrame({"on": on, "off": ~on, "only_on": np.where(on, 1, np.nan)})
    X = X.assign(constant=3, id=[f"row{i}" for i in range(30)])
    with pytest.raises(ValueError, match=cause):
        MARMasker(**params).fit(X)


def test_mnar_follows_declared_order_dates_and_infinities(rng):
    step = rng.integers(3, size=3000)
    X = pd.DataFrame(
        {
            "grade": pd.Categorical.from_codes(step, ["low", "mid", "high"], True),
            "day": pd.to_datetime(step, unit="D"),
            "extreme": np.take([-np.inf, 0, np.inf], step),
        }
    )
    rates = pd.DataFrame(mask_of(MNARMasker(0.4), X)).groupby(step).mean()
    assert (np.diff(rates, axis=0) > 0.2).all()


def test_mnar_needs_an_order(mixed):
    chosen = mixed.columns[MNARMasker().fit(mixed).columns_]
    assert set(mixed.columns) - set(chosen) == {"text", "kind"}
    with pytest.raises(ValueError, match=r"'text' holds text .* without an order"):
        MNARMasker(columns=["real", "text"]).fit(mixed)


def test_numbers_that_turn_into_text_are_refused(mixed):
    masker = MNARMasker().fit(mixed)
    with pytest.raises(ValueError, match="column 'count', which had number values"):
        masker.transform(mixed.astype({"count": str}))


@pytest.mark.parametrize("length", [1, 7, 50])
def test_blocks_are_whole_runs(length, rng):
    mask = mask_of(BlockMasker(0.1, block_length=length), rng.random((N, 3)))
    for column in mask.T:
        edges = np.flatnonzero(np.diff(column)) + 1
        assert len(set(edges % length)) == 1
        assert np.diff(edges).min() == length
    assert abs(np.corrcoef(mask.T)[0, 1]) < 4 * np.sqrt(length / N)


def test_block_longer_than_the_data(rng):
    mask = mask_of(BlockMasker(0.3, block_length=10**30), rng.random((5, 2000)))
    assert (mask == mask[0]).all()
    assert abs(mask.mean() - 0.3) < 4 * np.sqrt(0.21 / 2000)


@pytest.mark.parametrize("strength", [1.5, -100])
def test_mnar_meets_the_chance_of_every_rank(strength, rng):
    """Cells are ranked only if they might be picked, which must cut no chance short."""
    X = rng.integers(3, size=(3 * N, 1))
    mask = mask_of(MNARMasker(0.2, strength=strength), X)[:, 0]
    shares = np.bincount(X[:, 0]) / len(X)
    odds = strength * (shares.cumsum() - shares / 2 - 0.5) * np.sqrt(12)
    shift = optimize.brentq(lambda s: shares @ special.expit(odds + s) - 0.2, -300, 300)
    found = [mask[X[:, 0] == value].mean() for value in range(3)]
    assert_allclose(found, special.expit(odds + shift), atol=4 * np.sqrt(0.25 / N))


@pytest.mark.parametrize("rows", [slice(None), np.arange(149, 0, -3)])
def test_a_row_counter_does_not_drive_the_gaps(rows):
    X = pd.read_csv(io.StringIO(load_iris(as_frame=True).data.to_csv())).iloc[rows]
    for data in X, X.to_numpy():
        assert MARMasker().fit(data).drivers_.tolist() == [1]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a", np.arange(200) * 1000),
        ("a", 10**6 + np.arange(200) * 7 % 200),
        ("a", pd.date_range("2020", periods=10).repeat(20)),
        ("a", pd.date_range("2020", periods=10).repeat(20).strftime("%Y-%m-%d")),
        ("customer_id", np.arange(200) % 20),
        ("customerID", np.arange(200) ** 5 % 1_000_003),
    ],
)
def test_identifiers_and_dates_drive_only_if_nothing_else_can(name, values, rng):
    X = pd.DataFrame({name: values, "b": rng.random(200), "c": rng.random(200)})
    assert MARMasker().fit(X).drivers_.tolist() == [1]
    assert MARMasker(columns=["b", "c"]).fit(X).drivers_.tolist() == [0]
    assert MARMasker(depends_on=name).fit(X).drivers_.tolist() == [0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("paid", np.arange(200) ** 5 % 1_000_003),
        ("age", np.arange(200) // 4),
        ("wait", pd.to_timedelta(np.arange(200) % 9, unit="h")),
    ],
)
def test_a_first_column_of_measurements_drives(name, values, rng):
    X = pd.DataFrame({name: values, "b": rng.random(200)})
    assert MARMasker().fit(X).drivers_.tolist() == [0]


@pytest.mark.parametrize("masker", [MCARMasker, MARMasker, MNARMasker, BlockMasker])
def test_gaps_look_as_read_csv_gives_them(masker, rng):
    X = pd.DataFrame(
        {
            "text": rng.choice(["a", "b"], 200),
            "count": rng.integers(9, size=200),
            "flag": rng.random(200) < 0.5,
        }
    )
    masked = masker(0.3, random_state=0).fit_transform(X)
    loaded = pd.read_csv(io.StringIO(masked.to_csv()), index_col=0)
    pd.testing.assert_frame_equal(masked, loaded)
    filled = SimpleImputer(strategy="most_frequent").fit_transform(masked)
    assert not pd.isna(filled).any()


@pytest.mark.parametrize("cls", [MCARMasker, MARMasker, MNARMasker])
def test_propensity_is_the_chance_of_a_gap(cls, correlated):
    X = np.c_[correlated, correlated[::-1]]
    masker = cls(0.3, columns=[1, 2], apply_to="train", random_state=0).fit(X)
    chances, mask = masker.propensity(X), masker.get_mask(X)
    assert not chances[:, [0, 3]].any()
    assert_allclose(chances[:, 1:3].mean(axis=0), 0.3)
    for column in 0, 1:
        for rows in np.split(np.argsort(X[:, column]), 5):
            found = mask[rows, 1].mean() - chances[rows, 1].mean()
            assert abs(found) < 4 * np.sqrt(0.25 / len(rows))
    damaged = np.where(mask, np.nan, X)
    expected = np.where(mask, 0.3, chances) if cls is MNARMasker else chances
    assert_allclose(masker.propensity(damaged), expected)


@pytest.mark.parametrize("cls", [MCARMasker, MARMasker, MNARMasker, BlockMasker])
@pytest.mark.parametrize("dtype", ["float32", "int16"])
def test_a_sentinel_stands_where_the_gap_would(cls, dtype, rng):
    X = rng.integers(1000, size=(300, 3)).astype(dtype)
    gaps = np.isnan(cls(0.3, random_state=0).fit_transform(X))
    result = cls(0.3, missing_value=-999, random_state=0).fit_transform(X)
    assert_array_equal(result, np.where(gaps, -999, X), strict=True)


@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize(
    ("value", "names"),
    [
        (-999, ["real", "count", "nullable"]),
        ("n/a", ["text", "kind"]),
        (False, ["flag", "maybe"]),
        (pd.Timestamp("1900-01-01"), ["date"]),
    ],
)
def test_a_sentinel_goes_to_the_columns_of_its_kind(value, names, wrap, mixed):
    masker = MCARMasker(0.5, missing_value=value, random_state=0)
    result, mask = masker.fit_transform(wrap(mixed)), masker.get_mask(wrap(mixed))
    assert mixed.columns[masker.columns_].tolist() == names
    for j, name in enumerate(mixed):
        cells = zip(result[name], wrap(mixed)[name], mask[:, j], strict=True)
        for new, old, hidden in cells:
            assert (new == value != old) if hidden else (pd.isna(old) or new == old)


def test_a_sentinel_never_wraps_around_or_changes_the_kind(mixed):
    small = np.arange(9, dtype=np.uint8)[:, None]
    assert (MCARMasker(1, missing_value=-999).fit_transform(small) == -999).all()
    with pytest.raises(ValueError, match=r"'text' holds text .* missing_value=-999"):
        MCARMasker(missing_value=-999, columns="text").fit(mixed)


@pytest.mark.parametrize("cls", [MCARMasker, MARMasker, MNARMasker])
def test_cells_that_hold_the_sentinel_are_not_counted(cls, rng):
    X = rng.random((N, 2))
    X[X[:, 0] < 0.4, 1] = -1
    masker = cls(0.2, missing_value=-1, columns=1, random_state=0).fit(X)
    assert not masker.get_mask(X)[X == -1].any()
    assert abs(masker.realized_rate(X) - 0.2) < 4 * np.sqrt(0.16 / (0.6 * N))


def test_nulls_in_polars_text_are_imputed_as_the_guide_says():
    X = pl.DataFrame({"text": ["a", "a", "b"] * 20})
    masked = MCARMasker(0.3, random_state=0).fit_transform(X)
    imputer = SimpleImputer(missing_values=None, strategy="most_frequent")
    assert masked["text"].has_nulls()
    assert set(imputer.fit_transform(masked)[:, 0]) == {"a", "b"}


@pytest.mark.parametrize(
    ("first", "driver"),
    [
        (lambda rng: rng.integers(10**8, 10**9, 300), 1),
        (lambda rng: rng.integers(-(2**63), 2**63, 300), 1),
        (lambda rng: np.arange(300)[::-1] * 700, 1),
        (lambda rng: 1_700_000_000 + np.arange(300) // 3 * 3600, 1),
        (lambda rng: [f"2024/{i % 12 + 1:02}/01" for i in range(300)], 1),
        (lambda rng: [f"{i % 28 + 1}-Jan-24" for i in range(300)], 1),
        (lambda rng: rng.lognormal(15, 1, 300).round(), 0),
        (lambda rng: np.repeat([10, 20, 50], 100), 0),
        (lambda rng: rng.choice(["1000-2000", "2000-3000"], 300), 0),
    ],
)
def test_the_default_driver_is_known_by_its_values(first, driver, rng):
    X = pd.DataFrame({"a": first(rng), "b": rng.random(300), "c": rng.random(300)})
    assert MARMasker().fit(X).drivers_.tolist() == [driver]


@pytest.mark.parametrize("cls", [MARMasker, CovariateShift])
@pytest.mark.parametrize("first", ["price", "number"])
def test_the_order_of_the_rows_changes_no_driver(cls, first):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "price": rng.choice(np.arange(50_000, 900_000), 300, replace=False),
            "number": rng.permutation(300),
            "area": rng.normal(size=300),
        }
    )
    X = X[[first, "area"]]
    for rows in X, X.sort_values(first), X.sort_values(first, ascending=False):
        assert cls().fit(rows).drivers_.tolist() == [0 if first == "price" else 1]


def test_the_changelogs_step_gives_the_driver_of_the_first_release():
    X = np.c_[np.random.default_rng(0).normal(size=(100, 2)), np.arange(100)]
    X = X[:, [0, 2, 1]]  # Column 0 is masked, and column 1 is a counter.
    assert MARMasker(columns=[0]).fit(X).drivers_.tolist() == [2]
    assert MARMasker(columns=[0], depends_on=1).fit(X).drivers_.tolist() == [1]


@pytest.mark.parametrize(
    ("low", "high", "is_stamp"),
    [
        (20_200_101, 20_201_231, True),
        (1.2e9, 1.7e9, True),
        (1.6e12, 1.7e12, True),
        (4.8e7, 5.2e7, False),
    ],
)
def test_time_stamps_are_told_from_large_amounts(low, high, is_stamp):
    rng = np.random.default_rng(0)
    first = np.repeat(rng.integers(low, high, 100), 2)
    X = pd.DataFrame({"first": first, "a": rng.normal(size=200), "b": first % 7})
    assert MARMasker().fit(X).drivers_.tolist() == [int(is_stamp)]

"""Promises that every feature corruptor keeps. A new one is picked up by itself."""

import pickle
import subprocess
import sys
import zlib

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from sklearn_synth import corruption
from sklearn_synth.corruption._base import (
    CellCorruptor,
    FeatureCorruptor,
    RateCorruptor,
)


def each(base, but=()):
    classes = [getattr(corruption, name) for name in corruption.__all__]
    chosen = [WITH_ARGUMENTS.get(cls, cls) for cls in classes if issubclass(cls, base)]
    return pytest.mark.parametrize("cls", [cls for cls in chosen if cls not in but])


def another(values, rng):
    if values.dtype == object:
        return values + "!"
    return (
        ~values
        if values.dtype == bool
        else values + np.timedelta64(1, "D")
        if values.dtype.kind == "M"
        else values + 1
    )


class Function(corruption.FunctionCorruptor):
    def __init__(self, rate=0.1, *, columns=None, apply_to="both", random_state=None):
        super().__init__(
            another, rate, columns=columns, apply_to=apply_to, random_state=random_state
        )


class Units(corruption.UnitError):
    def __init__(self, rate=0.1, *, columns=None, apply_to="both", random_state=None):
        super().__init__(
            rate,
            factor=1.8,
            offset=32,
            columns=columns,
            apply_to=apply_to,
            random_state=random_state,
        )


# One needs a function, and the other an offset to change zeros too.
WITH_ARGUMENTS = {corruption.FunctionCorruptor: Function, corruption.UnitError: Units}
ON_TEXT = corruption.CategorySwapper, corruption.TypoInjector


def on_numbers(cls, columns=None, **params):
    """Make a corruptor for numbers, which some take from a frame only on request."""
    if cls in ON_TEXT and columns is None:
        columns = slice(None)
    return cls(columns=columns, random_state=0, **params)


def numbers(n_rows=400, n_columns=4, seed=0):
    return np.random.default_rng(seed).integers(1000, size=(n_rows, n_columns)) / 8


def as_pandas(X):
    names = [f"c{j}" for j in range(X.shape[1])]
    return pd.DataFrame(X, columns=names, index=np.arange(len(X))[::-1] // 2)


def as_polars(X):
    return pl.DataFrame(X, schema=[f"c{j}" for j in range(X.shape[1])], orient="row")


def differs(a, b):
    a, b = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    return (a != b) & ~(np.isnan(a) & np.isnan(b))


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy()


def standard_error(corruptor, rate, n_cells):
    return np.sqrt(rate * (1 - rate) * getattr(corruptor, "block_length", 1) / n_cells)


containers = pytest.mark.parametrize(
    "wrap", [np.array, np.asfortranarray, as_pandas, as_polars]
)


@each(FeatureCorruptor)
def test_check_estimator(cls):
    declared = getattr(cls, "expected_failed_checks", {})
    assert not declared or cls is corruption.BlockMasker
    results = check_estimator(cls(), expected_failed_checks=declared)
    assert {r["check_name"] for r in results if r["status"] != "passed"} == {*declared}
    assert not cls().__sklearn_tags__().non_deterministic


@each(FeatureCorruptor)
@containers
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_container_is_kept_and_does_not_matter(cls, wrap, dtype):
    X = numbers().astype(dtype)
    X[::7, 2] = np.nan
    given = wrap(X)
    result = on_numbers(cls).fit_transform(given)
    assert type(result) is type(given)
    assert np.asarray(result).dtype == dtype
    assert_array_equal(np.asarray(given), X)
    assert_array_equal(np.asarray(result), on_numbers(cls).fit_transform(X))
    if wrap is as_pandas:
        assert result.index.equals(given.index)
    if wrap in (as_pandas, as_polars):
        assert list(result.columns[:4]) == list(given.columns)


@each(CellCorruptor)
@containers
@pytest.mark.parametrize("columns", [None, [1, 3]])
def test_mask_is_what_changed(cls, wrap, columns):
    X = numbers()
    X[:20, 1] = np.nan
    corruptor = on_numbers(cls, columns)
    result = corruptor.fit_transform(wrap(X))
    mask = corruptor.get_mask(wrap(X))
    assert mask.dtype == bool
    assert_array_equal(mask, differs(result, X))
    assert_array_equal(np.flatnonzero(mask.any(axis=0)), columns or corruptor.columns_)
    assert np.isnan(np.asarray(result)[:20, 1]).all()
    new = numbers(seed=1)
    changed = differs(corruptor.transform(wrap(new)), new)
    assert_array_equal(corruptor.get_mask(wrap(new)), changed)


@each(RateCorruptor)
@pytest.mark.parametrize("rate", [0, 0.001, 0.3, 0.99, 1])
@pytest.mark.parametrize("shape", ["heavy", "tied"])
def test_rate_is_met(cls, rate, shape):
    rng = np.random.default_rng(0)
    size = (20_000, 4)
    X = rng.standard_cauchy(size) if shape == "heavy" else rng.poisson(0.2, size) * 1.0
    X[X[:, 0] > 0, 1] = np.nan  # Gaps that follow the driver must not bend the rate.
    corruptor = cls(rate, random_state=0).fit(X)
    n_cells = np.isfinite(X[:, corruptor.columns_]).sum()
    realized = corruptor.realized_rate(X)
    assert realized == corruptor.get_mask(X).sum() / n_cells
    assert abs(realized - rate) <= 4 * standard_error(corruptor, rate, n_cells)


@each(RateCorruptor)
def test_rate_is_met_on_average_on_five_rows(cls):
    X = np.random.default_rng(0).lognormal(0, 3, size=(5, 6))
    rates = [cls(0.2, random_state=s).fit(X).realized_rate(X) for s in range(150)]
    assert abs(np.mean(rates) - 0.2) < 4 * np.std(rates) / np.sqrt(len(rates))


@each(RateCorruptor)
@pytest.mark.parametrize("rate", [-0.1, 1.1, np.nan])
def test_impossible_rate(cls, rate):
    with pytest.raises(ValueError, match="'rate'"):
        cls(rate).fit(numbers())


@each(RateCorruptor)
@given(
    X=hnp.arrays(
        st.sampled_from(["f4", "f8", "i2", "u1"]),
        st.tuples(st.integers(2, 30), st.integers(2, 5)),
        elements=st.integers(0, 5),
    ),
    rates=st.lists(st.floats(0, 1), min_size=2, max_size=2).map(sorted),
    seed=st.integers(0, 2**32 - 1),
)
def test_higher_rate_does_the_same_and_more(cls, X, rates, seed):
    X[:2] = [[0], [1]]
    X.flags.writeable = False
    low, high = (cls(rate, random_state=seed) for rate in rates)
    less, more = low.fit_transform(X), high.fit_transform(X)
    mask = low.get_mask(X)
    assert_array_equal(mask, differs(less, X))
    assert high.get_mask(X)[mask].all()
    assert_array_equal(less[mask], more[mask])


@each(FeatureCorruptor)
@containers
def test_strength_zero_gives_a_copy(cls, wrap):
    X = wrap(numbers().astype(int))
    result = on_numbers(cls, **{cls.strength_parameter: 0}).fit_transform(X)
    assert_array_equal(np.asarray(result), np.asarray(X), strict=True)
    assert result is not X


@each(FeatureCorruptor)
@pytest.mark.parametrize("wrap", [np.array, as_pandas])
@pytest.mark.parametrize("columns", [None, [1], [1, 3]])
def test_writing_to_the_result_leaves_the_input_alone(cls, wrap, columns):
    if cls is corruption.RandomRotation and columns == [1]:
        columns = [1, 2]
    X = wrap(numbers())
    result = on_numbers(cls, columns).fit_transform(X)
    getattr(result, "iloc", result)[:, :] = -1.0
    assert_array_equal(X, numbers())


@each(CellCorruptor)
@pytest.mark.parametrize("apply_to", ["both", "train", "test"])
def test_apply_to(cls, apply_to):
    X = numbers()
    corruptor = cls(apply_to=apply_to, random_state=0)
    both = cls(random_state=0).fit_transform(X)
    assert_array_equal(corruptor.fit_transform(X), X if apply_to == "test" else both)
    assert_array_equal(corruptor.transform(X), X if apply_to == "train" else both)
    assert_array_equal(corruptor.get_mask(X), differs(both, X))


@each(FeatureCorruptor)
@pytest.mark.parametrize(
    "source", [lambda: None, np.random.default_rng, np.random.RandomState]
)
def test_fitted_corruptor_is_deterministic(cls, source):
    X = numbers()
    corruptor = cls(random_state=source())
    first = corruptor.fit_transform(X)
    assert_array_equal(pickle.loads(pickle.dumps(corruptor)).transform(X), first)
    assert_array_equal(cls(random_state=corruptor.seed_).fit_transform(X), first)
    assert differs(corruptor.fit_transform(X), first).any()


@each(FeatureCorruptor, but=[corruption.BlockMasker])
def test_distinct_rows_get_the_same_damage_in_any_batch(cls):
    X = numbers(20_000)
    corruptor = cls(random_state=0)
    whole = corruptor.fit_transform(X)
    rows = np.random.default_rng(0).permutation(len(X))[:999]
    # A matrix product may round the last digit differently in another batch.
    atol = 1e-11 if cls is corruption.RandomRotation else 0
    assert_allclose(corruptor.transform(X[rows]), whole[rows], rtol=0, atol=atol)
    assert_allclose(corruptor.transform(X[-1:]), whole[-1:], rtol=0, atol=atol)


@each(RateCorruptor)
def test_streams_are_independent_at_one_seed(cls):
    X = np.random.default_rng(0).random((5000, 3))
    corruptor = cls(0.5, random_state=0).fit(X)
    mask = corruptor.get_mask(X)[:, 1]
    others = [corruptor.get_mask(X[::-1] + 1e-3)[:, 1], X[:, 2]]
    others.append(cls(0.5, random_state=1).fit(X).get_mask(X)[:, 1])
    if cls in (corruption.MARMasker, corruption.MNARMasker):
        others.pop()  # Their chances follow the data under any seed.
    for other in corruption.MCARMasker, corruption.OutlierInjector:
        if other is not cls:
            others.append(other(0.5, random_state=0).fit(X).get_mask(X)[:, 1])
    others.append(
        corruption.GaussianNoise(random_state=0).fit_transform(X)[:, 1] > X[:, 1]
    )
    for other in others:
        limit = 8 * standard_error(corruptor, 0.5, len(X))
        assert abs(np.corrcoef(mask, other)[0, 1]) < limit


@each(CellCorruptor)
def test_mixed_frame(cls, mixed):
    before = mixed.copy(deep=True)
    corruptor = cls(random_state=0)
    result = corruptor.fit_transform(mixed)
    pd.testing.assert_frame_equal(mixed, before)
    mask = corruptor.get_mask(mixed)
    assert_array_equal(cells(result) != cells(mixed), mask)
    assert_array_equal(np.flatnonzero(mask.any(axis=0)), corruptor.columns_)
    assert result.index.equals(mixed.index)
    untouched = ~mask.any(axis=0)
    pd.testing.assert_frame_equal(result.loc[:, untouched], mixed.loc[:, untouched])


@each(FeatureCorruptor)
@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda X: X.convert_dtypes(),
        lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
        lambda X: X.astype(object),
        lambda X: X.set_axis(range(10, 10 + X.shape[1]), axis=1),
        lambda X: X.set_axis(["same"] * X.shape[1], axis=1),
        lambda X: X.set_axis([0, *X.columns[1:]], axis=1),
        lambda X: pd.concat({"top": pd.concat({"left": X})}, axis=1),
    ],
    ids=["polars", "nullable", "arrow", "object", "ints", "same", "mixed", "multi"],
)
def test_same_values_give_the_same_result(cls, convert, mixed):
    expected = cls(random_state=0).fit_transform(mixed)
    X = convert(mixed)
    result = cls(random_state=0).fit_transform(X)
    assert list(result.columns[: X.shape[1]]) == list(X.columns)
    if isinstance(result, pl.DataFrame):
        result = result.to_pandas()
    assert_array_equal(cells(result), cells(expected))


@each(FeatureCorruptor)
def test_grid_search_on_a_mixed_frame(cls, mixed):
    def encode(X):
        return X.apply(lambda column: pd.factorize(column, sort=True)[0])

    tree = DecisionTreeClassifier(random_state=0)
    pipeline = make_pipeline(cls(random_state=0), FunctionTransformer(encode), tree)
    key = f"{cls.__name__.lower()}__{cls.strength_parameter}"
    search = GridSearchCV(pipeline, {key: [0, 1]}, cv=2, error_score="raise")
    scores = search.fit(mixed, mixed["flag"]).cv_results_["mean_test_score"]
    assert scores[0] == 1


@each(FeatureCorruptor)
@pytest.mark.parametrize("wrap", [np.array, as_pandas, as_polars])
@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_set_output(cls, wrap, output):
    X = numbers()
    corruptor = on_numbers(cls).set_output(transform=output)
    result = corruptor.fit_transform(wrap(X))
    assert isinstance(result, pd.DataFrame if output == "pandas" else pl.DataFrame)
    assert list(result.columns) == list(corruptor.get_feature_names_out())
    assert result.columns[0] == ("x0" if wrap is np.array else "c0")
    assert_array_equal(np.asarray(result), on_numbers(cls).fit_transform(X))


@each(FeatureCorruptor)
def test_inside_a_column_transformer(cls):
    X = as_pandas(numbers()).reset_index(drop=True)
    corruptor = on_numbers(cls)
    both = ColumnTransformer([("a", corruptor, ["c1", "c2"])], remainder="passthrough")
    result = both.set_output(transform="pandas").fit_transform(X)
    alone = clone(corruptor).fit_transform(X[["c1", "c2"]])
    pd.testing.assert_frame_equal(result.filter(like="a__"), alone.add_prefix("a__"))


@each(FeatureCorruptor)
@pytest.mark.parametrize(
    "columns",
    [
        [3, 2],
        [-2, -1],
        ["c2", "c3"],
        pd.Index(["c2", "c3"]),
        slice(2, None),
        slice("c2", "c3"),
        np.array([False, False, True, True]),
        make_column_selector("c[23]"),
    ],
)
def test_ways_to_give_columns(cls, columns):
    assert cls(columns=columns).fit(as_pandas(numbers())).columns_.tolist() == [2, 3]


@each(FeatureCorruptor)
@pytest.mark.parametrize(
    ("X", "columns", "error", "cause"),
    [
        (numbers(), [], ValueError, "selects no column"),
        (numbers(), 4, ValueError, "=4 does not fit the 4 columns"),
        (numbers(), "c1", ValueError, "not a DataFrame"),
        (numbers(), [True], ValueError, "mask has an entry for each"),
        (as_pandas(numbers()), ["nope"], ValueError, "'nope'"),
        (pd.DataFrame(), None, ValueError, "empty"),
        (as_polars(numbers())[:0], None, ValueError, "empty"),
        (np.full((5, 3), np.nan), None, ValueError, "missing"),
        (as_pandas(numbers()).assign(c1=np.nan), "c1", ValueError, "missing"),
        (sparse.eye_array(5).tocsr(), None, TypeError, "sparse"),
        (as_pandas(numbers()).astype({"c1": "Sparse"}), "c1", TypeError, "'c1'"),
        (as_pandas(numbers()).astype("Sparse"), None, TypeError, "sparse column 'c0'"),
        (np.ma.masked_less(numbers(), 9), None, TypeError, "masked array"),
        (as_polars(numbers()).lazy(), None, TypeError, "collect"),
    ],
)
def test_refusals_name_the_cause(cls, X, columns, error, cause):
    corruptor = cls(columns=columns)
    with pytest.raises(error, match=cause):
        corruptor.fit(X)
    with pytest.raises(NotFittedError):
        corruptor.transform(numbers())


@each(FeatureCorruptor)
@pytest.mark.parametrize("X", [np.ones((50, 3)), np.array([[1.0, 2.0, 3.0]])])
def test_constant_data_is_corrupted_or_refused(cls, X):
    corruptor = cls(1)
    needs_no_spread = "MCARMasker BlockMasker GaussianNoise Function Units TypoInjector"
    if cls.__name__ in needs_no_spread.split():
        assert differs(corruptor.fit_transform(X), X).all()
    else:
        with pytest.raises(ValueError, match=r"column 0 is constant.*n_samples="):
            corruptor.fit(X)


@each(RateCorruptor)
def test_mostly_constant_data_is_corrupted(cls):
    X = np.zeros((2000, 2))
    X[7] = 1
    corruptor = cls(0.5, random_state=0)
    share = differs(corruptor.fit_transform(X), X)[:, 1].mean()
    assert abs(share - 0.5) < 4 * standard_error(corruptor, 0.5, len(X))


@each(FeatureCorruptor)
def test_wide_data(cls):
    X = numbers(12, 1500)
    expected = on_numbers(cls).fit_transform(X)
    assert_allclose(on_numbers(cls).fit_transform(as_pandas(X)), expected)


PINNED = {
    "BlockMasker": (3936924712, 2417667179),
    "CategorySwapper": (781874348, 991135699),
    "DistractorFeatures": (1005379361, 2666895487),
    "Function": (446447499, 2019018350),
    "GaussianNoise": (2609093369, 2005607004),
    "MARMasker": (3254391251, 860625018),
    "MCARMasker": (3276917548, 3277187438),
    "MNARMasker": (183887, 3871835187),
    "RandomRotation": (306204554, 851930139),
    "TypoInjector": (3210298742, 425345605),
    "Units": (3745005690, 2704042560),
    "OutlierInjector": (3360419445, 2702309698),
}


@each(FeatureCorruptor)
def test_seeded_output_is_pinned(cls, mixed):
    def checksum(X):
        result = pd.DataFrame(cls(random_state=0).fit_transform(X))
        texts = [
            f"{cell:.6g}" if isinstance(cell, float) else str(cell)
            for cell in cells(result).ravel()
        ]
        return zlib.crc32(" ".join(texts).encode())

    repeating = np.arange(300).reshape(-1, 3) % 7
    assert (checksum(mixed), checksum(repeating)) == PINNED[cls.__name__]


def test_text_is_hashed_alike_in_another_process():
    X = [[f"row {i}"] for i in range(50)]
    code = (
        "from sklearn_synth import MCARMasker;"
        f"print(MCARMasker(0.5, random_state=0).fit({X}).get_mask({X}).tolist())"
    )
    there = subprocess.check_output([sys.executable, "-c", code], text=True)
    here = corruption.MCARMasker(0.5, random_state=0).fit(X).get_mask(X)
    assert there.strip() == str(here.tolist())


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X,
        lambda X: X["text"],
        lambda X: X[["real", "text"]].to_numpy(),
        lambda X: X.set_axis(range(X.shape[1]), axis=1),
        lambda X: X.set_axis(["same"] * X.shape[1], axis=1),
    ],
    ids=["frame", "series", "objects", "ints", "same"],
)
def test_polars_output_has_nulls_beside_text(convert, mixed):
    X, masker = convert(mixed), corruption.MCARMasker(0.3, random_state=0)
    expected = pd.DataFrame(masker.fit_transform(X))
    result = masker.set_output(transform="polars").fit_transform(X)
    assert_array_equal(cells(result.to_pandas()), cells(expected))


@each(FeatureCorruptor)
@pytest.mark.parametrize("columns", [None, ["c1", "c3"]])
def test_a_sparse_column_passes_through(cls, columns):
    dense = as_pandas(numbers())
    X = dense.astype({"c2": pd.SparseDtype(float, 0)})
    corruptor = cls(columns=columns, random_state=0)
    if columns is None and cls in ON_TEXT:
        X["c1"] = dense["c1"] = np.where(X["c1"] > 50, "high", "low")
    result = corruptor.fit_transform(X)
    pd.testing.assert_series_equal(result["c2"], X["c2"])
    expected = cls(columns=corruptor.columns_, random_state=0).fit_transform(dense)
    assert_array_equal(cells(result), cells(expected))


@each(RateCorruptor)
@pytest.mark.parametrize("method", ["transform", "get_mask"])
def test_discrete_rows_must_come_in_batches(cls, method):
    X = np.random.default_rng(0).integers(2, size=(4000, 3))
    corruptor = cls(0.2, random_state=0).fit(X)
    with pytest.raises(ValueError, match="batches of at least 4 rows, got 1"):
        getattr(corruptor, method)(X[:1])
    assert getattr(corruptor, method)(X[:4]).shape == (4, 3)


@pytest.mark.parametrize(
    ("base", "strength"),
    [(corruption.GaussianNoise, "scale"), (corruption.MCARMasker, "rate")],
)
def test_the_mask_is_what_changed_at_a_negative_strength(base, strength):
    class Shift(base):
        _parameter_constraints = {}

        def _move(self, tile, draws):
            return tile.numbers() + self.scale

        def _choose(self, table, draws):
            for tile in table.tiles(self.columns_):
                yield tile, tile.values < -10 * self.rate

    X = numbers()
    corruptor = Shift(**{strength: -2})
    changed = differs(corruptor.fit_transform(X), X)
    assert changed.any()
    assert_array_equal(corruptor.get_mask(X), changed)

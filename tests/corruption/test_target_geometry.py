"""The mechanisms that read X, on data as users hold it."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from sklearn_synth import LabelFlipper, ResponseContaminator
from sklearn_synth.corruption._geometry import distances_from_boundary, standardize

N = 200


@pytest.fixture(params=["boundary", "leverage"])
def mask_of(request):
    cls = LabelFlipper if request.param == "boundary" else ResponseContaminator
    return lambda X, y: (
        cls(0.2, mechanism=request.param, random_state=0).fit(X, y).mask_
    )


@pytest.fixture
def data():
    """A number with gaps, a count and a flag."""
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=N), rng.poisson(3, N), rng.random(N) < 0.3]
    y = (X @ [1, 0.5, 1] > 2).astype(int)
    X[::17, 0] = np.nan
    return X, y


def as_table(X):
    return pd.DataFrame(
        {
            "number": pd.array(X[:, 0], dtype="Float64"),
            "day": pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(X[:, 1], "D"),
            "flag": np.where(X[:, 2], "yes", "no"),
            "id": [f"row {i}" for i in range(len(X))],
            "constant": 0.1,
            "empty": np.nan,
        }
    )


FORMS = {
    "other units": lambda X: X * [1e-200, -1e200, 0.1] + [0, 0, 1e6],
    "sparse": lambda X: sparse.coo_matrix(np.c_[X * [1e-200, 1e200, 1], [0.1] * N]),
    "list": lambda X: X.tolist(),
    "images": lambda X: X.reshape(N, 1, 3, 1),
    "pandas": as_table,
    "odd names": lambda X: as_table(X).set_axis(["a", "a", 0, 1, None, ()], axis=1),
    "tags": lambda X: as_table(X).assign(flag=[[v] for v in X[:, 2]]),
    "category": lambda X: as_table(X).astype({"flag": "category"}),
    "arrow": lambda X: as_table(X).convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda X: as_table(X).to_numpy(),
    "duration": lambda X: as_table(X).assign(day=pd.to_timedelta(X[:, 1], "h")),
    "polars": lambda X: pl.from_pandas(as_table(X)),
    "polars dates": lambda X: pl.from_pandas(as_table(X)).cast(
        {"day": pl.Date, "flag": pl.Categorical}
    ),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_form_and_units_do_not_matter(mask_of, data, form):
    X, y = data
    np.testing.assert_array_equal(mask_of(form(X), y), mask_of(X, y))


def test_units_do_not_break_ties(mask_of):
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(N, 2)), rng.integers(3, size=N)
    np.testing.assert_array_equal(mask_of(X * [0.1, 2.54] + 0.3, y), mask_of(X, y))


def test_gaps_in_dates_and_text(mask_of, data):
    X, y = data
    X[::11, 1] = np.nan
    table = as_table(X)
    table.loc[::13, "flag"] = None
    expected = mask_of(table.assign(day=X[:, 1]).fillna({"flag": "gap"}), y)
    for form in (table, table.convert_dtypes(dtype_backend="pyarrow")):
        np.testing.assert_array_equal(mask_of(form, y), expected)
    np.testing.assert_array_equal(mask_of(pl.from_pandas(table), y), expected)


def test_margins_agree_with_brute_force():
    rng = np.random.default_rng(0)
    X, codes = rng.normal(size=(90, 3)), np.arange(90) % 3
    X[:, 0] += codes
    explained = np.var([X[codes == c].mean(axis=0) for c in range(3)], axis=0)
    weights = 1 + 3 * explained / X.var(axis=0)
    distances = cdist(X, X, "seuclidean", V=X.var(axis=0) / weights)
    np.fill_diagonal(distances, np.inf)
    near = np.array(
        [np.sort(distances[:, codes == c])[:, :5].mean(1) for c in range(3)]
    )
    others = np.where(np.arange(3)[:, None] == codes, np.inf, near)
    margins, rivals = distances_from_boundary(standardize(X), codes, rng)
    expected = np.abs(others.min(axis=0) - near[codes, np.arange(90)])
    np.testing.assert_allclose(margins, expected, atol=1e-5)
    np.testing.assert_array_equal(rivals, others.argmin(axis=0))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.full((4, 2), 0.1), "every column of X is constant"),
        (["four", "texts", "all", "different"], "differs in every row"),
        (pd.DataFrame({"speed": [1, 2, 3, np.inf]}), "infinity in column 'speed'"),
        (sparse.csr_array([[0, np.inf]] * 4), "infinity in column 1"),
        (sparse.csr_array((4, 3)), "no rows to prefer"),
    ],
)
def test_unusable_features_are_refused(mask_of, X, message):
    with pytest.raises(ValueError, match=message):
        mask_of(X, [0, 1, 0, 1])


@pytest.mark.parametrize("kind", ["tall", "wide", "levels", "sparse"])
def test_memory_is_not_quadratic(mask_of, kind):
    rng = np.random.default_rng(0)
    n = 20_000
    X = {
        "tall": lambda: rng.normal(size=(n, 2)),
        "wide": lambda: rng.normal(size=(50, 5000)),
        "levels": lambda: pd.DataFrame({"a": rng.integers(n, size=n).astype(str)}),
        "sparse": lambda: sparse.diags_array(rng.normal(size=n)).tocsr()[:, 100:],
    }[kind]()
    y = rng.integers(2, size=X.shape[0])
    tracemalloc.start()
    mask = mask_of(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert mask.mean() == 0.2
    assert peak < 20e6  # a square of the rows or of the columns takes 200 MB or more


def test_instance_flips_do_not_depend_on_container_or_units(mixed):
    flipper = LabelFlipper(0.2, mechanism="instance", random_state=0)
    expected = flipper.fit(mixed, mixed["flag"]).mask_
    other_units = mixed.assign(real=1000 * mixed["real"] - 7)
    for X in pl.from_pandas(mixed), mixed.to_numpy(), other_units:
        np.testing.assert_array_equal(flipper.fit(X, mixed["flag"]).mask_, expected)

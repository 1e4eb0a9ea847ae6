import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression

from sklearn_synth import BlockMasker, MARMasker, MCARMasker, MNARMasker
from sklearn_synth._frames import read_table

N = 30_000


def mask_of(masker, X):
    return masker.set_params(random_state=0).fit(X).get_mask(X)


def slopes(columns, mask):
    """Fit log-odds to the standardised ranks of the columns."""
    scores = (stats.rankdata(columns, axis=0) / len(mask) - 0.5) * np.sqrt(12)
    return LogisticRegression(C=1e6).fit(scores, mask).coef_[0]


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
        return masker._chances[masker._bins(read_table(X))]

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

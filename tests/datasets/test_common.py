"""What every generator promises. A new one is picked up by its name."""

import inspect
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_synth import datasets

NAMES = [name for name in datasets.__all__ if name.startswith("make_")]
REGRESSION = [
    *("make_curve", "make_friedman1", "make_friedman2", "make_friedman3"),
    *("make_regression", "make_time_series"),
]
# scikit-learn draws these problems along with the rows, and takes no counts per class.
DRAWN_WITH_ROWS = ["make_classification", "make_regression"]
ROW_SHAPES = {
    "make_classification": (20,),
    "make_curve": (1,),
    "make_drift": (3,),
    "make_friedman1": (10,),
    "make_friedman2": (4,),
    "make_friedman3": (4,),
    "make_mixed_table": (3,),
    "make_regression": (100,),
    "make_shapes": (1, 32, 32),
    "make_tabular": (10,),
    "make_time_series": (1,),
}
# Order-sensitive digests of X and y at 3000 rows and seed 0.
PINNED = {
    "make_blobs": (69.933472, -4.009976),
    "make_circles": (-26.081298, 31.922012),
    "make_classification": (-116.969999, 18.500218),
    "make_curve": (-53.42482, 22.713753),
    "make_drift": (1205.910224, 2.845143),
    "make_friedman1": (14.180522, 107.247812),
    "make_friedman2": (-41513.30604, 9650.336047),
    "make_friedman3": (-41513.30604, 22.521793),
    "make_gaussian_mixture": (-83.525052, -59.214303),
    "make_margin": (-52.170832, -41.331989),
    "make_mixed_table": (-10.737468, -24.285769),
    "make_moons": (41.983955, 31.922012),
    "make_regression": (-406.679363, 110.163089),
    "make_shapes": (-52.996438, -45.559959),
    "make_spirals": (-2.397322, -59.214303),
    "make_tabular": (242.288489, 12.346184),
    "make_time_series": (2063.211242, 2.845419),
    "make_xor": (40.482657, -41.331989),
}


def parameters(name):
    return inspect.signature(getattr(datasets, name)).parameters


def having(parameter, but=()):
    return [n for n in NAMES if parameter in parameters(n) and n not in but]


def generators(names):
    return pytest.mark.parametrize("make", [getattr(datasets, n) for n in names])


def numbers(data):
    if isinstance(data, pd.DataFrame):
        data = data.apply(lambda c: c.cat.codes if c.dtype == "category" else c)
    return np.asarray(data, dtype=float)


def same(first, second):
    pairs = zip(first[:2], second[:2], strict=True)
    return all(np.array_equal(numbers(a), numbers(b)) for a, b in pairs)


def digest(data):
    values = numbers(data).ravel()
    return float(values @ np.cos(np.arange(len(values))))


@generators(NAMES)
@pytest.mark.parametrize("n_samples", [1, 3, 101])
def test_shapes_and_dtypes(make, n_samples):
    name = make.__name__
    X, y = make(n_samples, random_state=0)
    assert X.shape == (n_samples, *ROW_SHAPES.get(name, (2,)))
    assert y.shape == (n_samples,)
    assert y.dtype == (np.float64 if name in REGRESSION else np.int64)
    if name != "make_mixed_table":
        assert X.dtype == (np.float32 if name == "make_shapes" else np.float64)
        assert X.flags.writeable
        assert y.flags.writeable


@generators(NAMES)
def test_seeded_output_is_pinned(make):
    options = {"noise": 0.1} if make.__name__ in having("noise") else {}
    X, y = make(3000, random_state=0, **options)
    assert_allclose([digest(X), digest(y)], PINNED[make.__name__], rtol=0, atol=1e-5)


@generators(NAMES)
@pytest.mark.parametrize(
    "source", [int, np.uint8, np.random.RandomState, np.random.default_rng]
)
def test_every_kind_of_seed_repeats_and_spares_the_global_state(make, source):
    before = pickle.dumps(np.random.get_state())
    first = make(40, random_state=source(1))
    assert same(first, make(40, random_state=source(1), return_truth=True))
    assert not same(first, make(40, random_state=source(2)))
    assert pickle.dumps(np.random.get_state()) == before


@generators(NAMES)
@pytest.mark.parametrize("source", [np.random.RandomState, np.random.default_rng])
def test_a_random_source_advances(make, source):
    rng = source(0)
    assert not same(make(40, random_state=rng), make(40, random_state=rng))


@generators(NAMES)
def test_no_seed_follows_the_global_state(make):
    np.random.seed(0)
    first, second = make(40), make(40)
    np.random.seed(0)
    assert same(first, make(40))
    assert not same(first, second)


# These three have tests of their own.
@generators(having("noise", but=["make_regression", "make_shapes", "make_tabular"]))
@pytest.mark.parametrize("source", [int, np.random.RandomState, np.random.default_rng])
def test_noise_is_paired_from_zero(make, source):
    clean, unit, other = (
        make(2000, noise=noise, random_state=source(3)) for noise in (0, 1, 0.3)
    )
    noisy = int(make.__name__ in REGRESSION)
    assert_array_equal(clean[1 - noisy], other[1 - noisy])
    Z = unit[noisy] - clean[noisy]
    assert_allclose(other[noisy], clean[noisy] + 0.3 * Z, atol=1e-12)
    if make.__name__ != "make_time_series":
        assert Z.std() == pytest.approx(1, abs=4 / np.sqrt(2 * Z.size))


@generators(having("shuffle", but=DRAWN_WITH_ROWS))
@given(n_samples=st.integers(1, 400))
def test_a_total_is_split_evenly(make, n_samples):
    _, y, truth = make(n_samples, random_state=0, return_truth=True)
    counts = np.bincount(y, minlength=len(truth.classes_))
    assert counts.sum() == n_samples
    assert np.ptp(counts) <= 1


@generators(having("shuffle", but=DRAWN_WITH_ROWS))
@pytest.mark.parametrize("container", [tuple, list, np.array, pd.Series])
def test_counts_per_class_are_exact(make, container):
    classes = make(return_truth=True, random_state=0)[2].classes_
    counts = [70, 5, 0, 31][: len(classes)]
    _, y, truth = make(container(counts), random_state=0, return_truth=True)
    assert np.bincount(y, minlength=len(classes)).tolist() == counts
    assert (np.diff(y) < 0).any()
    _, y = make(container(counts), shuffle=False, random_state=0)
    assert_array_equal(y, classes.repeat(counts))
    _, y = truth.sample(container([2 * count for count in counts]), random_state=1)
    assert_array_equal(np.sort(y), classes.repeat(counts).repeat(2))


@generators(having("shuffle", but=DRAWN_WITH_ROWS))
def test_small_samples_hold_the_rare_class_at_its_prior(make):
    n_classes = len(make(return_truth=True, random_state=0)[2].classes_)
    counts = [96, 4, 0, 0][:n_classes]
    truth = make(counts, random_state=0, return_truth=True)[2]
    rng = np.random.default_rng(0)
    rare = np.array([(truth.sample(10, rng)[1] == 1).sum() for _ in range(500)])
    assert rare.sum() == pytest.approx(200, abs=4 * np.sqrt(5000 * 0.04 * 0.96))
    assert rare.var() == pytest.approx(10 * 0.04 * 0.96, rel=0.4)


@generators(NAMES)
@pytest.mark.parametrize("source", [int, np.random.RandomState, np.random.default_rng])
def test_a_sample_is_fresh_even_with_the_seed_of_the_generator(make, source):
    X, y, truth = make(60, random_state=source(0), return_truth=True)
    fresh_X, fresh_y = truth.sample(60, random_state=source(0))

    def rows(X, y):
        cells = np.column_stack([numbers(X).reshape(60, -1), y])
        return set(map(tuple, cells.tolist()))

    assert not rows(X, y) & rows(fresh_X, fresh_y)


@pytest.mark.parametrize(
    ("name", "parameter"), [("make_spirals", "n_classes"), ("make_blobs", "centers")]
)
def test_too_many_classes_are_refused_before_memory_fills(name, parameter):
    with pytest.raises(ValueError, match="100,000,000 classes; the limit"):
        getattr(datasets, name)(**{parameter: 10**8})


@generators(having("as_frame"))
def test_frames_hold_the_same_data(make):
    X, y, truth = make(30, random_state=0, as_frame=True, return_truth=True)
    assert same((X, y), make(30, random_state=0))
    assert X.columns.tolist() == truth.feature_names_in_.tolist()
    assert y.name == "target"
    fresh_X, fresh_y = truth.sample(7, random_state=1)
    pd.testing.assert_series_equal(fresh_X.dtypes, X.dtypes)
    assert (fresh_y.name, fresh_y.dtype, len(fresh_y)) == (y.name, y.dtype, 7)


@generators(having("n_samples", but=[*DRAWN_WITH_ROWS, "make_drift"]))
def test_the_problem_does_not_change_with_the_number_of_rows(make):
    truths = [make(n, random_state=0, return_truth=True)[2] for n in (100, 101)]
    samples = [truth.sample(501, random_state=1) for truth in truths]
    assert same(*samples)
    assert not same(samples[0], truths[0].sample(501, random_state=2))
    if make.__name__ != "make_shapes":
        method = "predict" if make.__name__ in REGRESSION else "predict_proba"
        assert_array_equal(*(getattr(t, method)(samples[0][0]) for t in truths))


@generators(NAMES)
def test_numpy_scalars_are_accepted(make):
    kinds = {bool: np.bool_, int: np.int16, float: np.float32}
    scalars = {
        key: kinds[type(p.default)](p.default)
        for key, p in parameters(make.__name__).items()
        if type(p.default) in kinds
    }
    plain = {key: value.item() for key, value in scalars.items()}
    assert same(make(random_state=0, **scalars), make(random_state=0, **plain))


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        (name, parameter, value)
        for parameter, values in {
            "n_samples": [0, -1, 2.5, "9", [5, -1], [2.5, 1], [], [[1]], {0: 4, 1: 4}],
            "noise": [-1, np.nan, np.inf, "much"],
            "random_state": [-1, 0.5],
            "shuffle": ["no"],
            "as_frame": ["yes"],
            "return_truth": [None],
        }.items()
        for name in having(parameter)
        for value in values
    ],
)
def test_a_bad_parameter_is_named(name, parameter, value):
    with pytest.raises(ValueError, match=parameter):
        getattr(datasets, name)(**{parameter: value})


@pytest.mark.parametrize(
    ("name", "parameter"),
    [
        (name, parameter)
        for parameter in (
            *("n_samples", "n_features", "n_classes"),
            *("centers", "size", "n_distractors", "features", "n_targets"),
        )
        for name in having(parameter)
    ],
)
def test_absurd_sizes_are_refused(name, parameter):
    with pytest.raises(ValueError, match="limit"):
        getattr(datasets, name)(**{parameter: 10**13})


@generators(NAMES)
def test_a_truth_that_is_not_asked_for_keeps_no_memory(make):
    make(10, random_state=0)
    tracemalloc.start()
    X, y = make(2000 if make.__name__ == "make_shapes" else 50_000, random_state=0)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    n_bytes = X.memory_usage().sum() if isinstance(X, pd.DataFrame) else X.nbytes
    assert kept < n_bytes + y.nbytes + 50_000

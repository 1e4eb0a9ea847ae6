import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from sklearn.datasets import make_blobs, make_multilabel_classification
from sklearn.exceptions import NotFittedError
from sklearn.metrics import confusion_matrix

from sklearn_synth import LabelFlipper

INDEX = [5, 3, 3, 0, 9, 1]
TEXT = list("abbaba")
BITS = [0, 1, 1, 0, 1, 0]
MATRIX = [[0.7, 0.2, 0.1], [0, 1, 0], [0.5, 0.5, 0]]


def flip(y, rate=None, **params):
    flipper = LabelFlipper(rate, **{"random_state": 0, **params})
    return flipper.fit_resample(np.zeros((len(y), 1)), y)[1], flipper


@pytest.mark.parametrize(
    "y",
    [
        np.array(TEXT),
        np.array(TEXT, dtype=object),
        np.array(TEXT, dtype="S"),
        np.array(BITS, dtype=bool),
        np.array(BITS, dtype=np.uint8) * 255,
        np.array(BITS, dtype=np.float16),
        np.array(BITS) * 2 - 1,
        np.array(BITS) + 1,
        np.array(BITS) + 2**62,
        TEXT,
        pd.Series(TEXT, INDEX),
        pd.Series(TEXT, INDEX, object),
        pd.Series(TEXT, INDEX, "string[pyarrow]"),
        pd.Series(TEXT, INDEX, pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))),
        pd.Series(TEXT, INDEX, pd.CategoricalDtype(["z", "b", "a"], ordered=True)),
        pd.Series(BITS, INDEX, "category"),
        pd.Series(BITS, INDEX, "Int64"),
        pd.Series(BITS, INDEX, "boolean"),
        pd.Series(pd.cut(BITS, 2), INDEX),
        pl.Series("t", TEXT),
        pl.Series("t", TEXT, pl.Categorical),
        pl.Series("t", TEXT, pl.Enum(["z", "b", "a"])),
        pl.Series("t", BITS).cast(pl.Boolean),
        pl.Series("t", BITS, pl.Int8),
    ],
    ids=lambda y: f"{type(y).__name__}-{getattr(y, 'dtype', '')}",
)
def test_two_classes_at_rate_one_swap_once(y):
    flipped, flipper = flip(y, 1)
    first, second = list(y)[:2]
    assert list(flipped) == [first if bit else second for bit in BITS]
    assert flipper.classes_.tolist() == [first, second]
    assert type(flipped) is type(y)
    assert getattr(flipped, "dtype", None) == getattr(y, "dtype", None)
    if isinstance(y, pd.Series):
        assert flipped.index.tolist() == INDEX


def test_small_classes_still_get_their_flips():
    y = np.repeat(np.arange(10), 10)
    assert np.sum(flip(y, 0.2)[0] != y) == 20


@pytest.mark.parametrize("n_classes", [255, 256, 257, 70_000])
def test_many_classes(n_classes):
    y = np.arange(2 * n_classes) // 2
    flipped, _ = flip(y, 1)
    assert (flipped != y).all()
    assert np.isin(flipped, y).all()


def test_an_enormous_transition_matrix_is_refused():
    with pytest.raises(ValueError, match="transition_matrix_ would take"):
        _ = flip(np.arange(70_000))[1].transition_matrix_


def test_uniform_treats_classes_alike():
    y = np.repeat(np.arange(4), [500, 1000, 2500, 4000])
    counts = confusion_matrix(y, flip(y, 0.3)[0])
    expected = np.repeat(np.bincount(y) * 0.3 / 3, 3)
    assert chisquare(counts[~np.eye(4, dtype=bool)], expected).pvalue > 0.001


def test_transition_matrix_attribute_is_what_happened():
    y = np.tile(["c", "a", "b", "a"], 25)
    flipped, flipper = flip(y, 0.4)
    expected = confusion_matrix(y, flipped, normalize="true")
    np.testing.assert_allclose(flipper.transition_matrix_, expected)
    with pytest.raises(NotFittedError):
        LabelFlipper.transition_matrix_.fget(LabelFlipper())


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0.5, 1.0, 2.0], r"continuous \(it holds 0.5\).*ResponseContaminator"),
        (np.array([1, 2.5], dtype=object), "continuous"),
        ([0, 1, np.inf], "continuous"),
        ([0, 1, np.nan], "1 missing labels"),
        (["a", "b", np.nan], "missing labels"),
        (["a", "b", None], "missing labels"),
        (pd.Series([0, 1, None], dtype="Int64"), "missing labels"),
        (pd.Series(["a", "b", None], dtype="category"), "missing labels"),
        (pl.Series([True, False, None]), "missing labels"),
        (["a", "a"], "one class only"),
        ([1], "one class only"),
        (["a", 1], "mixes labels"),
        ([[0, 1], [2, 0]], "multilabel matrix of 0 and 1, but it holds 2"),
    ],
)
def test_what_are_not_labels_is_refused(y, message):
    with pytest.raises(ValueError, match=message):
        flip(y)


def test_matrix_is_met_in_the_order_of_classes():
    y = np.repeat(["c", "a", "b"], [10, 30, 20])
    flipped, flipper = flip(y, transition_matrix=MATRIX)
    assert confusion_matrix(y, flipped).tolist() == [[21, 6, 3], [0, 20, 0], [5, 5, 0]]
    np.testing.assert_array_equal(flipper.mask_, flipped != y)
    pinned = [3, 6, 9, 13, 14, 15, 18, 24, 27]
    assert np.flatnonzero(flipper.mask_[10:40]).tolist() == pinned


@given(
    sizes=st.lists(st.integers(1, 40), min_size=2, max_size=6), seed=st.integers(0, 999)
)
def test_matrix_is_met_to_the_nearest_count(sizes, seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    matrix = rng.dirichlet(np.full(len(sizes), 0.5), size=len(sizes))
    counts = confusion_matrix(y, flip(y, transition_matrix=matrix)[0])
    errors = counts - matrix * np.array(sizes)[:, None]
    # Otherwise, moving one label within a row would bring it nearer.
    assert np.ptp(errors, axis=1).max() <= 1 + 1e-9


def test_matrix_flips_are_nested_and_spread_over_a_class():
    y = np.repeat([0, 1], 2000)
    low, high = (
        flip(y, transition_matrix=[[1 - p, p], [p / 2, 1 - p / 2]])[1].mask_
        for p in (0.2, 0.4)
    )
    assert high[low].all()
    assert low[:1000].mean() == pytest.approx(0.2, abs=4 * np.sqrt(0.16 / 2000))


def test_labelled_matrix_is_read_by_label():
    y = np.repeat(["a", "b", "c"], 10)
    table = pd.DataFrame(MATRIX, list("abc"), list("abc"))
    _, flipper = flip(y, transition_matrix=table.iloc[::-1, [1, 2, 0]])
    np.testing.assert_allclose(flipper.transition_matrix_, MATRIX)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"transition_matrix": np.eye(2)}, r"shape \(2, 2\).*3 classes"),
        ({"transition_matrix": np.transpose(MATRIX)}, "must sum to 1"),
        ({"transition_matrix": 2 * np.eye(3) - 1 / 3}, "must not be negative"),
        ({"transition_matrix": np.eye(3) * np.nan}, "must be finite"),
        ({"transition_matrix": [[1, 0], [1]]}, "regular array of numbers"),
        ({"transition_matrix": MATRIX, "rate": 0.3}, "replaces rate.*rate=0.3"),
        ({"transition_matrix": MATRIX, "mechanism": "boundary"}, "replaces rate"),
        ({"mechanism": "random"}, "'mechanism' parameter"),
    ],
)
def test_bad_parameters_are_refused(params, message):
    with pytest.raises(ValueError, match=message):
        flip([0, 1, 2], **params)


@pytest.mark.parametrize("mechanism", ["uniform", "boundary"])
def test_multilabel_flips_a_share_of_cells(mechanism):
    X, Y = make_multilabel_classification(200, n_classes=4, random_state=0)
    Y[:, 3] = 0
    for rate, count in [(0.1, 80), (1, 800)]:
        flipper = LabelFlipper(rate, mechanism=mechanism, random_state=0)
        _, flipped = flipper.fit_resample(X, Y)
        np.testing.assert_array_equal(flipped, Y ^ flipper.mask_)
        assert flipper.mask_.sum() == count


def test_multilabel_follows_a_matrix():
    Y = np.tile([[1, 0], [0, 0]], (50, 1))
    flipped, _ = flip(Y, transition_matrix=[[1, 0], [0.4, 0.6]])
    assert flipped.sum() == 30
    assert (flipped <= Y).all()


def test_multilabel_of_zeros():
    flipped, flipper = flip(np.zeros((10, 2), dtype=bool), 0.25)
    assert flipped.sum() == 5
    assert flipper.transition_matrix_.tolist() == [[0.75, 0.25], [0, 1]]


@pytest.mark.parametrize("library", [pd, pl])
def test_multilabel_frame_keeps_each_dtype(library):
    def frame(bits):
        columns = {"a": bits == 1, "b": bits.astype(np.int8), "c": bits * 1.0}
        table = library.DataFrame(columns)
        return table.astype({"a": "boolean"}) if library is pd else table

    flipped, _ = flip(frame(np.array(BITS)), 1)
    assert flipped.equals(frame(1 - np.array(BITS)))
    assert list(flipped.dtypes) == list(frame(np.array(BITS)).dtypes)


@pytest.mark.parametrize(
    "boundary",
    [
        lambda X: X[:, 0],
        lambda X: np.sign(X.prod(axis=1)) * np.abs(X).min(axis=1),
        lambda X: np.hypot(*X.T) - 0.7,
    ],
    ids=["line", "xor", "circle"],
)
def test_boundary_flips_lie_near_the_true_boundary(boundary):
    X = np.random.default_rng(0).uniform(-1, 1, size=(3000, 2))
    signed = boundary(X)
    mask = LabelFlipper(mechanism="boundary", random_state=0).fit(X, signed > 0).mask_
    nearest_third = np.abs(signed) < np.quantile(np.abs(signed), 1 / 3)
    # Uniform flips would give 0.33, with a standard error of 0.03.
    assert nearest_third[mask].mean() > 0.8


def test_boundary_is_found_among_many_irrelevant_columns():
    X = np.random.default_rng(0).uniform(-1, 1, size=(1500, 500))
    mask = LabelFlipper(mechanism="boundary", random_state=0).fit(X, X[:, 0] > 0).mask_
    assert np.mean(np.abs(X[mask, 0]) < 1 / 3) > 0.8


def test_boundary_ranks_separable_classes_and_flips_to_the_neighbour():
    X, y = make_blobs(1500, centers=[[0], [20], [100]], random_state=0)
    flipper = LabelFlipper(mechanism="boundary", random_state=0)
    _, flipped = flipper.fit_resample(X, y)
    mask = flipper.mask_
    np.testing.assert_array_equal(flipped[mask], np.array([1, 0, 1])[y[mask]])
    assert np.mean(np.abs(X[mask] - 10) < 10) > 0.85


def test_boundary_works_with_classes_of_one_row():
    flipper = LabelFlipper(1, mechanism="boundary", random_state=0)
    _, flipped = flipper.fit_resample([[0], [1], [5], [6]], ["a", "b", "c", "c"])
    assert flipped == ["b", "a", "b", "b"]


def test_boundary_never_turns_into_uniform():
    with pytest.raises(ValueError, match="equally near"):
        LabelFlipper(mechanism="boundary").fit([[0], [1]] * 10, [0, 1] * 10)


@pytest.mark.parametrize("rows", [["dog", "cat"], [0, 1]])
def test_a_matrix_with_other_labels_is_not_read_by_position(rows):
    matrix = pd.DataFrame([[0.7, 0.3], [0, 1]], rows, ["Dog", "Cat"])
    with pytest.raises(ValueError, match=r"labels \['Dog', 'Cat'\].*\['cat', 'dog'\]"):
        flip(np.repeat(["cat", "dog"], 10), transition_matrix=matrix)


def test_a_frame_without_labels_is_read_by_position():
    _, flipper = flip(
        np.repeat(list("abc"), 100), transition_matrix=pd.DataFrame(MATRIX)
    )
    np.testing.assert_allclose(flipper.transition_matrix_, MATRIX)


@pytest.mark.parametrize(
    ("n_classes", "rate"), [(2, 0.1), (2, 0.4), (4, 0.6), (2, 0.8)]
)
def test_instance_flips_follow_their_recorded_chances(n_classes, rate):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40_000, 3)), rng.integers(n_classes, size=40_000)
    flipper = LabelFlipper(rate, mechanism="instance", random_state=0)
    noisy, chances = flipper.fit_resample(X, y)[1], flipper.flip_proba_
    assert chances.mean() == pytest.approx(rate)
    assert np.ptp(chances) > 0.2
    if rate < 1 - 1 / n_classes:
        assert (1 - chances > chances / (n_classes - 1)).all()
    for rows in np.split(np.argsort(chances), 8):
        found = flipper.mask_[rows].mean() - chances[rows].mean()
        assert abs(found) < 4 * np.sqrt(0.25 / len(rows))
    steps = np.bincount((noisy - y)[flipper.mask_] % n_classes)[1:]
    np.testing.assert_allclose(steps / steps.sum(), 1 / (n_classes - 1), atol=0.015)


def test_instance_chances_depend_on_the_features_alone():
    X = np.random.default_rng(0).normal(size=(50, 3)).repeat(2, axis=0)
    flipper = LabelFlipper(0.2, mechanism="instance", random_state=0)
    chances = flipper.fit(X, [0, 1] * 50).flip_proba_
    np.testing.assert_array_equal(chances[::2], chances[1::2])
    assert flipper.fit(X, np.eye(4)[[0, 1, 2, 3] * 25]).flip_proba_.shape == (100, 4)
    flipper.set_params(mechanism="uniform").fit(X, [0, 1] * 50)
    assert not hasattr(flipper, "flip_proba_")

"""The three-way split, and the groups and strata that any split must respect."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.utils import indexable

from sklearn_synth._frames import count_rows, take_rows
from sklearn_synth._random import RandomStateLike, derive_generator, resolve_seed
from sklearn_synth._sklearn import validate_params
from sklearn_synth._validation import RANDOM_STATE, check_labels


class Split(NamedTuple):
    """Row positions of the training, validation and test parts.

    Attributes
    ----------
    train, validation, test : ndarray of int
        Positions, not index labels: use ``X[split.train]`` on an array, and
        ``X.iloc[split.train]`` on a pandas frame.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from sklearn_synth import compare_models, make_curve
    >>> X, y = make_curve(10, random_state=0)
    >>> split = compare_models(LinearRegression(), X, y, shuffle=False).split
    >>> split.validation, split.test
    (array([6, 7]), array([8, 9]))
    """

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


@validate_params(
    {
        "sizes": ["array-like"],
        "stratify": ["array-like", None],
        "groups": ["array-like", None],
        "shuffle": ["boolean"],
        "random_state": RANDOM_STATE,
    }
)
def train_validation_test_split(
    *arrays: Any,
    sizes: Sequence[float] = (0.6, 0.2, 0.2),
    stratify: Any = None,
    groups: Any = None,
    shuffle: bool = True,
    random_state: RandomStateLike = None,
) -> list[Any]:
    """Split arrays or frames into training, validation and test parts.

    Without `groups`, the parts are those of two calls of
    :func:`~sklearn.model_selection.train_test_split` with one seed: the first sets
    the training rows apart, the second divides the rest. A part may have fewer rows
    than there are classes.

    Parameters
    ----------
    *arrays : sequence of indexables with the same number of rows
        Lists, arrays, sparse matrices, or pandas or polars frames and series.
    sizes : sequence of three numbers, default=(0.6, 0.2, 0.2)
        The sizes of the three parts: shares that sum to 1, or counts that sum to the
        number of rows.
    stratify : array-like of shape (n_samples,) or (n_samples, n_keys), default=None
        Labels whose shares are kept in every part, as far as their counts allow.
    groups : array-like of shape (n_samples,), default=None
        Labels of rows that belong together. Each group goes whole into one part, so
        `sizes` and `stratify` are met as nearly as the groups allow.
    shuffle : bool, default=True
        If False the split is chronological: training rows first, test rows last.
    random_state : int, RandomState, Generator or None, default=None
        Seed of the shuffle.

    Returns
    -------
    parts : list of length ``3 * len(arrays)``
        The training, validation and test part of each array in turn.

    Examples
    --------
    >>> from sklearn_synth import train_validation_test_split
    >>> train_validation_test_split(list(range(10)), shuffle=False)
    [[0, 1, 2, 3, 4, 5], [6, 7], [8, 9]]
    """
    if not arrays:
        raise ValueError("Give at least one array to split.")
    *data, stratify, groups = indexable(*arrays, stratify, groups)
    seed = resolve_seed(random_state) if shuffle else None
    split = split_rows(count_rows(data[0]), sizes, stratify, check_groups(groups), seed)
    return [take_rows(array, rows) for array in data for rows in split]


def split_rows(
    n_rows: int, sizes: Sequence[float], stratify: Any, groups: Any, seed: int | None
) -> Split:
    """Return the row positions of the parts; without a seed, in the order given."""
    n_train, n_validation, n_test = _count_parts(sizes, n_rows)
    if seed is None and stratify is not None:
        raise ValueError(
            "A chronological split (shuffle=False) cannot be stratified. "
            "Leave out stratify, or shuffle."
        )
    strata = None if stratify is None else _encode_strata(stratify)
    rows, ends = np.arange(n_rows), [n_train, n_train + n_validation]
    if groups is not None:
        return _split_groups(pd.factorize(codes_of(groups))[0], ends, strata, seed)
    if seed is None:
        return Split(*np.split(rows, ends))

    def divide(rows: np.ndarray, n_second: int) -> list[np.ndarray]:
        labels = None if strata is None else _pool_singletons(strata[rows])
        n_first = len(rows) - n_second
        if labels is not None and len(np.unique(labels)) > min(n_first, n_second):
            order = spread_evenly(labels, derive_generator(seed, "split"))
            return np.split(rows[order], [n_first])
        return train_test_split(
            rows, test_size=n_second, stratify=labels, random_state=seed
        )

    train, rest = divide(rows, n_validation + n_test)
    return Split(train, *divide(rest, n_test))


def _split_groups(
    groups: np.ndarray, ends: list[int], strata: np.ndarray | None, seed: int | None
) -> Split:
    """Line the groups up, and cut between them as near as possible to `ends`."""
    n_groups = groups.max() + 1
    if n_groups < 3:
        raise ValueError(f"Three parts need at least three groups, got {n_groups}.")
    order = np.arange(n_groups)
    if seed is not None:
        rows = pd.DataFrame(
            {"group": groups, "stratum": 0 if strata is None else strata}
        )
        commonest = rows.value_counts().reset_index().drop_duplicates("group")
        labels = commonest.sort_values("group")["stratum"].to_numpy()
        order = spread_evenly(labels, derive_generator(seed, "split"))
    totals = np.bincount(groups)[order].cumsum()
    first, second = (abs(totals - end).argmin() + 1 for end in ends)
    first = min(first, n_groups - 2)
    parts = np.split(order, [first, np.clip(second, first + 1, n_groups - 1)])
    return Split(*(np.flatnonzero(np.isin(groups, part)) for part in parts))


def _count_parts(sizes: Sequence[float], n_rows: int) -> list[int]:
    if len(sizes) != 3 or not all(isinstance(s, Real) and s > 0 for s in sizes):
        raise ValueError(
            "sizes must be three positive numbers, for training, validation and "
            f"test; got {sizes!r}."
        )
    total = math.fsum(sizes)  # Small NumPy integers would overflow in a plain sum.
    if all(isinstance(size, Integral) for size in sizes) and total == n_rows:
        return [int(size) for size in sizes]
    if not math.isclose(total, 1, abs_tol=1e-6):
        raise ValueError(
            f"sizes must be shares that sum to 1, or counts that sum to the {n_rows} "
            f"rows; got {sizes!r}."
        )
    # Round up as scikit-learn does, but not for the float error in 0.1 + 0.2.
    _, validation, test = (float(str(size)) for size in sizes)
    n_rest = math.ceil(round((validation + test) * n_rows, 6))
    n_test = math.ceil(round(test / (validation + test) * n_rest, 6))
    counts = [n_rows - n_rest, n_rest - n_test, n_test]
    if min(counts) < 1:
        raise ValueError(
            f"{n_rows} rows are too few for sizes={sizes!r}: the parts would have "
            f"{counts} rows, and none may be empty."
        )
    return counts


def _encode_strata(stratify: Any) -> np.ndarray:
    labels = np.asarray(stratify)
    if pd.isna(labels).any():
        raise ValueError(
            "The labels to stratify by have missing values. Drop those rows, or give "
            "them a label of their own."
        )
    strata = codes_of(labels)
    rows_per_label = len(strata) / (strata.max() + 1)
    if rows_per_label == 1 or (rows_per_label < 2 and labels.dtype.kind == "f"):
        raise ValueError(
            f"Cannot stratify {len(strata)} rows by {strata.max() + 1} distinct "
            "labels. Stratify by classes, or by bins of a continuous value."
        )
    return strata


def _pool_singletons(strata: np.ndarray) -> np.ndarray:
    """Put labels with one row in the largest stratum; one row cannot be divided."""
    counts = np.bincount(strata)
    return np.where(counts[strata] == 1, counts.argmax(), strata)


def check_groups(groups: Any) -> Any:
    """Return group labels, if there is one for each row."""
    groups = check_labels(groups, "groups")
    if (shape := np.shape(groups))[1:] not in [(), (1,)]:
        raise ValueError(f"groups must be one label a row, got shape {shape}.")
    return groups


def spread_evenly(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a random order in which any stretch has each stratum's share of rows."""
    order = rng.permutation(len(strata))
    by_stratum = pd.Series(order).groupby(strata[order])
    place = (by_stratum.cumcount() + 0.5) / by_stratum.transform("size")
    return order[np.argsort(place.to_numpy(), kind="stable")]


def codes_of(labels: Any) -> np.ndarray:
    """Number labels, or rows of labels, in sorted order."""
    table = pd.DataFrame(np.asarray(labels))
    return table.groupby(list(table.columns)).ngroup().to_numpy()

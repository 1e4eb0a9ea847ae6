"""Where rows lie in X: how far from its centre, and how near a class boundary.

Distances are Euclidean, after each column is scaled to a variance of one. Text and
categories are one-hot encoded, and their indicators share that variance.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import MaxAbsScaler, StandardScaler
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from sklearn_synth._validation import check_size

# Matrices with the rows of X, side by side: dense numbers and sparse indicators.
Blocks: TypeAlias = list[Any]

# Rows are compared with a sample of this size, so time is linear in their number.
_N_REFERENCES = 1000
_N_NEIGHBORS = 5
_CELLS_PER_CHUNK = 2**17
# Rounding keeps equal distances equal when a column is given in other units.
_DECIMALS = 5
_NO_DATE = np.datetime64("NaT", "us")
_NUMBERS = {"boolean", "decimal", "empty", "floating", "integer", "mixed-integer-float"}
_UNUSABLE = (
    "Column {!r} of X holds neither numbers nor categories ({}). Encode it or drop it."
)


def standardize(X: Any) -> Blocks:
    """Return the columns of X that vary, free of their units."""
    if sparse.issparse(X):
        return [_standardize_sparse(X)]
    numbers, indicators = [], []
    for name, column in _columns(X):
        values = as_numbers(column)
        if values is None:
            indicators += _indicators(name, column)
        else:
            numbers += _z_scores(name, values)
    blocks = [np.array(numbers).T] if numbers else []
    if indicators:
        blocks.append(sparse.hstack(indicators, format="csr"))
    if not blocks:
        raise ValueError(
            "The mechanism depends on X, but every column of X is constant, or is "
            "text that differs in every row. Pass numbers or categories that vary."
        )
    return blocks


def distances_from_center(blocks: Blocks) -> np.ndarray:
    """Return each row's squared distance from the mean row."""
    total = np.zeros(blocks[0].shape[0])
    for block in blocks:
        center = block.mean(axis=0)
        total += row_norms(block, squared=True) - 2 * (block @ center) + center @ center
    return total.round(_DECIMALS)


def distances_from_boundary(
    blocks: Blocks, codes: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's margin, and the nearest class other than its own.

    The margin is the gap between a row's distances to its own class and to that rival.
    Unlike a probability it does not saturate, so it ranks separable data too.
    """
    norms = sum(row_norms(block, squared=True) for block in blocks)
    to_own, to_rival = np.zeros(len(codes)), np.full(len(codes), np.inf)
    rivals = np.zeros_like(codes)
    for code in np.unique(codes):
        own = codes == code
        members = np.flatnonzero(own)
        size = max(_N_REFERENCES * len(members) // len(codes), _N_NEIGHBORS + 1)
        distances = _distances_to(rng.permutation(members)[:size], blocks, norms)
        nearer = ~own & (distances < to_rival - 10.0**-_DECIMALS)
        to_own[own] = distances[own]
        to_rival[nearer], rivals[nearer] = distances[nearer], code
    return np.abs(to_rival - to_own).round(_DECIMALS), rivals


def _distances_to(references: np.ndarray, blocks: Blocks, norms: Any) -> np.ndarray:
    """Return each row's mean distance to its nearest references, itself left out."""
    n_nearest = min(_N_NEIGHBORS + 1, len(references))
    factors = [-2 * block[references].T for block in blocks]
    factors = [f.tocsr() if sparse.issparse(f) else f for f in factors]
    nearest = np.empty((len(norms), n_nearest))
    for rows in gen_batches(len(norms), _CELLS_PER_CHUNK // len(references)):
        # A row's own norm does not change which references are nearest.
        partial = norms[references]
        for block, factor in zip(blocks, factors, strict=True):
            partial = partial + safe_sparse_dot(block[rows], factor, dense_output=True)
        partial.partition(n_nearest - 1, axis=1)
        nearest[rows] = partial[:, :n_nearest]
    nearest.sort(axis=1)
    nearest += norms[:, None]
    np.sqrt(nearest.clip(min=0, out=nearest), out=nearest)
    distances = nearest[:, :_N_NEIGHBORS].mean(axis=1)
    distances[references] = nearest[references, 1:].sum(axis=1) / max(n_nearest - 1, 1)
    return distances


def _columns(X: Any) -> Iterator[tuple[Any, np.ndarray]]:
    """Yield the name and the values of each column; images count as flat."""
    if isinstance(X, pd.DataFrame):
        for name, column in X.items():
            if column.dtype.kind == "M":  # with a time zone, dates would be objects
                yield name, column.to_numpy("datetime64[us]", na_value=_NO_DATE)
            else:
                yield name, column.to_numpy()
    elif nw.dependencies.is_into_dataframe(X):
        for column in nw.from_native(X, eager_only=True).iter_columns():
            if column.dtype.is_nested():
                raise ValueError(_UNUSABLE.format(column.name, column.dtype))
            yield column.name, column.to_numpy()
    else:
        array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
        check_size("X as float64", *array.shape)
        yield from enumerate(array.reshape(len(array), -1).T)


def as_numbers(column: np.ndarray) -> np.ndarray | None:
    """Return a float copy with NaN in the gaps, or None for text and categories."""
    if column.dtype.kind in "biuf":
        return column.astype(np.float64)
    kind = pd.api.types.infer_dtype(column)
    if kind in ("date", "datetime"):
        column = pd.to_datetime(column, utc=True).tz_localize(None).to_numpy()
    if column.dtype.kind in "mM":
        return np.where(np.isnat(column), np.nan, column.astype(np.int64))
    if kind in _NUMBERS:
        return np.where(pd.isna(column), np.nan, column).astype(np.float64)
    return None


def _z_scores(name: Any, values: np.ndarray) -> list[np.ndarray]:
    """Standardize in place, with gaps at the mean; leave a constant column out."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isinf([low, high]).any():
        raise ValueError(
            f"Column {name!r} of X holds infinity, so distances between rows are "
            "undefined. Replace it with a number or NaN."
        )
    if not low < high:
        return []
    values -= low
    values /= high - low  # or squares could overflow or vanish, in extreme units
    gaps = np.isnan(values)
    values -= values.mean(where=~gaps)
    values /= values.std(where=~gaps)
    values[gaps] = 0
    return [values]


def _indicators(name: Any, column: np.ndarray) -> list[sparse.csr_array]:
    """One-hot encode, with gaps as a level; leave constants and identifiers out."""
    try:
        codes, levels = pd.factorize(column, use_na_sentinel=False)
    except TypeError as error:
        raise ValueError(_UNUSABLE.format(name, error)) from error
    n_rows = len(codes)
    if len(levels) in (1, n_rows):
        return []
    variance = 1 - np.square(np.bincount(codes) / n_rows).sum()
    entries = np.full(n_rows, variance**-0.5)
    return [sparse.csr_array((entries, codes, np.arange(n_rows + 1)))]


def _standardize_sparse(X: Any) -> sparse.csr_array:
    """Scale without centring, which would fill the matrix and move no distance."""
    matrix = MaxAbsScaler().fit_transform(sparse.csr_array(X, dtype=np.float64))
    scaler = StandardScaler(with_mean=False).fit(matrix)
    gaps = np.isnan(matrix.data)
    matrix.data[gaps] = scaler.mean_[matrix.indices[gaps]]
    return sparse.csr_array(scaler.transform(matrix))

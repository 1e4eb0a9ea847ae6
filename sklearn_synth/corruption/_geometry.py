"""Where rows lie in X: how far from its centre, and how near a class boundary.

Distances are Euclidean, after each column is scaled to a variance of one. Text and
categories are one-hot encoded, and their indicators share that variance.
"""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from sklearn.utils.sparsefuncs import mean_variance_axis

from sklearn_synth._frames import (
    Block,
    as_array,
    check_not_misread,
    is_frame,
    read_table,
)

# Matrices with the rows of X, side by side: dense numbers and sparse indicators.
Parts: TypeAlias = list[Any]

# Rows are compared with a sample of this size, so time is linear in their number.
_N_REFERENCES = 1000
_N_NEIGHBORS = 5
_CELLS_PER_CHUNK = 2**17
# Rounding keeps equal distances equal when a column is given in other units.
_DECIMALS = 5
_INFINITY = (
    "X holds infinity in {}, so distances between rows are undefined. Replace it with "
    "a number or NaN."
)


def standardize(X: Any) -> Parts:
    """Return the columns of X that vary, free of their units."""
    if sparse.issparse(X):
        return [_standardize_sparse(X)]
    if not is_frame(X):
        X = as_array(X).reshape(len(X), -1)  # images count as flat
    table = read_table(X)
    numbers, indicators = [], []
    for position in range(table.shape[1]):
        column = table.column(position)
        if column.levels is not None:
            check_not_misread(table, position)
            indicators += _indicators(column, column.levels)
        else:
            numbers += _z_scores(column, table.describe(position))
    parts = [np.array(numbers).T] if numbers else []
    if indicators:
        parts.append(sparse.hstack(indicators, format="csr"))
    if not parts:
        raise ValueError(
            "The mechanism depends on X, but every column of X is constant, or is "
            "text that differs in every row. Pass numbers or categories that vary."
        )
    return parts


def distances_from_center(parts: Parts) -> np.ndarray:
    """Return each row's squared distance from the mean row."""
    total = np.zeros(parts[0].shape[0])
    for part in parts:
        center = part.mean(axis=0)
        total += row_norms(part, squared=True) - 2 * (part @ center) + center @ center
    return total.round(_DECIMALS)


def distances_from_boundary(
    parts: Parts, codes: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's margin, and the nearest class other than its own.

    The margin is the gap between a row's distances to its own class and to that rival.
    Unlike a probability it does not saturate, so it ranks separable data too.
    """
    parts = _stretched(parts, codes)
    norms = sum(row_norms(part, squared=True) for part in parts)
    to_own, to_rival = np.zeros(len(codes)), np.full(len(codes), np.inf)
    rivals = np.zeros_like(codes)
    for code in np.unique(codes):
        own = codes == code
        members = np.flatnonzero(own)
        size = max(_N_REFERENCES * len(members) // len(codes), _N_NEIGHBORS + 1)
        distances = _distances_to(rng.permutation(members)[:size], parts, norms)
        nearer = ~own & (distances < to_rival - 10.0**-_DECIMALS)
        to_own[own] = distances[own]
        to_rival[nearer], rivals[nearer] = distances[nearer], code
    return np.abs(to_rival - to_own).round(_DECIMALS), rivals


def _stretched(parts: Parts, codes: np.ndarray) -> Parts:
    """Stretch the columns that tell classes apart, or noise columns would drown them.

    A squared distance counts a column once, plus the number of columns times the share
    of its variance that lies between classes. No column is dropped, since some matter
    only together, as in XOR.
    """
    n_rows = len(codes)
    members = sparse.csr_array((np.ones(n_rows), (codes, np.arange(n_rows))))
    sizes = np.maximum(np.bincount(codes), 1)
    between, total = [], []
    for part in parts:
        offset = n_rows * part.mean(axis=0) ** 2
        between.append(((members @ part) ** 2).T @ (1 / sizes) - offset)
        total.append(row_norms(part.T, squared=True) - offset)
    n_columns = sum(squares.sum() for squares in total) / n_rows
    stretched = []
    for part, explained, squares in zip(parts, between, total, strict=True):
        shares = explained / np.where(squares > 0, squares, np.inf)
        part = part * np.sqrt(1 + n_columns * shares.clip(0, 1))
        stretched.append(part.tocsr() if sparse.issparse(part) else part)
    return stretched


def _distances_to(references: np.ndarray, parts: Parts, norms: Any) -> np.ndarray:
    """Return each row's mean distance to its nearest references, itself left out."""
    n_nearest = min(_N_NEIGHBORS + 1, len(references))
    factors = [-2 * part[references].T for part in parts]
    factors = [f.tocsr() if sparse.issparse(f) else f for f in factors]
    nearest = np.empty((len(norms), n_nearest))
    for rows in gen_batches(len(norms), _CELLS_PER_CHUNK // len(references)):
        # A row's own norm does not change which references are nearest.
        partial = norms[references]
        for part, factor in zip(parts, factors, strict=True):
            partial = partial + safe_sparse_dot(part[rows], factor, dense_output=True)
        partial.partition(n_nearest - 1, axis=1)
        nearest[rows] = partial[:, :n_nearest]
    nearest.sort(axis=1)
    nearest += norms[:, None]
    np.sqrt(nearest.clip(min=0, out=nearest), out=nearest)
    distances = nearest[:, :_N_NEIGHBORS].mean(axis=1)
    distances[references] = nearest[references, 1:].sum(axis=1) / max(n_nearest - 1, 1)
    return distances


def _z_scores(column: Block, name: str) -> list[np.ndarray]:
    """Standardize, with gaps at the mean; leave a constant column out."""
    values = column.numbers().flatten()
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isinf([low, high]).any():
        raise ValueError(_INFINITY.format(name))
    if not low < high:
        return []
    values -= low
    values /= high - low  # or squares could overflow or vanish, in extreme units
    gaps = np.isnan(values)
    values -= values.mean(where=~gaps)
    values /= values.std(where=~gaps)
    values[gaps] = 0
    return [values]


def _indicators(column: Block, levels: np.ndarray) -> list[sparse.csr_array]:
    """One-hot encode, with gaps as a level.

    A column in which all rows agree, or no two do, brings no row nearer to another.
    """
    # The levels in use, in an order that no container affects.
    used = np.flatnonzero(np.bincount(column.values[column.observed()]))
    places = np.zeros(len(levels) + 1, dtype=np.intp)
    places[sorted(used, key=lambda code: str(levels[code]))] = 1 + np.arange(len(used))
    codes = places[column.values[:, 0]]
    n_rows, counts = len(codes), np.bincount(codes)
    # This is stricter than `is_identifier`, since rows that share a level are closer.
    if counts.max() == n_rows or counts[1:].max() == 1:
        return []
    variance = 1 - np.square(counts / n_rows).sum()
    entries = np.full(n_rows, variance**-0.5)
    return [sparse.csr_array((entries, codes, np.arange(n_rows + 1)))]


def _standardize_sparse(X: Any) -> sparse.csr_array:
    """Scale without centring, which would fill the matrix and move no distance."""
    matrix = sparse.csr_array(X, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    values, columns = matrix.data, matrix.indices
    if (infinite := np.isinf(values)).any():
        raise ValueError(_INFINITY.format(f"column {columns[infinite][0]}"))
    largest = np.full(matrix.shape[1], np.finfo(np.float64).tiny)
    np.fmax.at(largest, columns, np.abs(values))
    values /= largest[columns]
    means, variances = np.nan_to_num(mean_variance_axis(matrix, axis=0))
    gaps = np.isnan(values)
    values[gaps] = means[columns[gaps]]
    values /= np.sqrt(np.where(variances > 0, variances, np.inf))[columns]
    return matrix

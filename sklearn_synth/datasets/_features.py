"""The columns of `make_tabular`: from a count, a description of each, or a table."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import rv_discrete

from sklearn_synth._frames import (
    EXACT_LIMIT,
    Schema,
    Table,
    are_whole,
    check_not_misread,
    is_identifier,
    read_table,
)
from sklearn_synth._shares import check_numbers, check_shares
from sklearn_synth._validation import check_size
from sklearn_synth.datasets._gaussians import is_covariance
from sklearn_synth.distributions._copula import Copula
from sklearn_synth.distributions._marginals import (
    KNOTS,
    Discrete,
    Marginal,
    Normal,
    Quantiles,
    Uniform,
)
from sklearn_synth.distributions._rank_correlation import latent_correlation

_MOST_VALUES = 2**20
# With fewer rows, the correlations are so high that a twin would repeat them.
_LEAST_ROWS = 10
_N_WHOLE = 2**14  # the most values that a filled-in column of whole numbers takes


def is_table(features: Any) -> bool:
    return not isinstance(features, Integral | Mapping)


def read_features(features: Any, correlation: Any) -> tuple[Copula, Schema]:
    """Return the distribution of the columns, and their names and container."""
    if is_table(features):
        if np.ndim(correlation) or correlation != 0:
            raise ValueError(
                "correlation is learned from the table in features; leave it out."
            )
        return _learn_table(features)
    n_columns = len(features) if isinstance(features, Mapping) else int(features)
    check_size("The correlation matrix of so many features", n_columns, n_columns)
    if isinstance(features, Mapping):
        marginals, schema = _read_columns(features)
    else:
        marginals, schema = [Normal()] * n_columns, Schema(n_columns)
    correlation = _by_name(correlation, schema.names, isinstance(features, Mapping))
    return Copula(marginals, _read_correlation(correlation, n_columns)), schema


def _read_columns(features: Mapping[Any, Any]) -> tuple[list[Marginal], Schema]:
    if not features or not all(isinstance(name, str) for name in features):
        raise ValueError(
            "features needs at least one column, and strings as names, got "
            f"{list(features)}."
        )
    marginals: list[Marginal] = []
    dtypes: dict[int, Any] = {}
    levels = {}
    for j, (name, column) in enumerate(features.items()):
        where = f"features[{name!r}]"
        if isinstance(column, Mapping):
            marginals.append(_categories(column, where))
            levels[j] = pd.Index(list(column), tupleize_cols=False)
            is_boolean = levels[j].dtype == bool
            dtypes[j] = np.dtype(bool) if is_boolean else pd.CategoricalDtype(levels[j])
        else:
            marginals.append(marginal := _from_scipy(column, where))
            if isinstance(marginal, Discrete) and are_whole(marginal.values):
                dtypes[j] = np.dtype(np.int64)
    return marginals, Schema(len(features), "pandas", list(features), dtypes, levels)


def _categories(shares: Mapping[Any, float], where: str) -> Discrete:
    if any(pd.isna(level) is True for level in shares):
        raise ValueError(f"{where} cannot have a missing level; a masker adds gaps.")
    name, shape = f"The shares in {where}", (len(shares),)
    codes = np.arange(len(shares), dtype=float)
    return Discrete(codes, check_shares(list(shares.values()), name, shape))


def _from_scipy(frozen: Any, where: str) -> Marginal:
    if not (hasattr(frozen, "dist") and hasattr(frozen, "ppf")):
        raise ValueError(
            f"{where} must be a frozen SciPy distribution, such as scipy.stats.gamma(2)"
            f", or a dict from level to share, got a {type(frozen).__name__}. Pass real"
            " columns as a DataFrame."
        )
    with np.errstate(invalid="ignore"):
        low, high = frozen.support()
    if np.ndim(low) or not low <= high:
        raise ValueError(
            f"{where} needs one valid number for each parameter of {frozen.dist.name}, "
            f"got {(*frozen.args, *frozen.kwds.values())}."
        )
    if isinstance(frozen.dist, rv_discrete):
        return _counts(frozen, where)
    if frozen.dist.name == "norm":
        return Normal(float(frozen.mean()), float(frozen.std()))
    if frozen.dist.name == "uniform":
        return Uniform(float(low), float(high))
    tails = ndtr(-abs(KNOTS))
    values = np.append(frozen.ppf(tails[KNOTS <= 0]), frozen.isf(tails[KNOTS > 0]))
    values = check_numbers(values, f"The quantiles of {where}")
    return Quantiles(np.maximum.accumulate(values))


def _counts(frozen: Any, where: str) -> Discrete:
    """List the values of a discrete distribution, until its tail is negligible."""
    if hasattr(frozen.dist, "xk"):  # made from values and their chances
        values = frozen.dist.xk + (frozen.support()[0] - frozen.dist.xk[0])
        return Discrete(values.astype(float), frozen.dist.pk / frozen.dist.pk.sum())
    lowest = frozen.ppf(1e-12)
    for size in (2**8, 2**12, 2**16, _MOST_VALUES):
        values = lowest + np.arange(size, dtype=float)
        shares = frozen.pmf(values)
        if shares.sum() > 1 - 1e-9:
            break
    if not shares.sum() > 1 - 1e-4:
        raise ValueError(
            f"{where} takes more than {_MOST_VALUES:,} values, the limit for a discrete"
            " distribution. Use a continuous one."
        )
    kept = shares > 1e-15
    return Discrete(values[kept], shares[kept] / shares[kept].sum())


def _by_name(correlation: Any, names: list[str], must_match: bool) -> Any:
    """Put a frame with named columns in the order of the features."""
    labels = list(getattr(correlation, "columns", []))
    if not any(isinstance(label, str) for label in labels):
        return correlation
    if missing := [name for name in names if name not in labels]:
        if must_match:
            raise ValueError(
                f"correlation has no column for the features {missing}. Rename its "
                "columns, or pass an array in the order of features."
            )
        return correlation
    matrix = check_numbers(correlation, "correlation")
    index = list(getattr(correlation, "index", []))
    row_labels = index if set(names) <= set(index) else labels
    if len(matrix) != len(row_labels):
        return matrix  # It is not square, and is refused for that.
    rows = [row_labels.index(name) for name in names]
    return matrix[np.ix_(rows, [labels.index(name) for name in names])]


def _read_correlation(correlation: Any, size: int) -> np.ndarray:
    matrix = check_numbers(correlation, "correlation")
    if matrix.ndim == 0:
        least = -1 / max(size - 1, 1)
        if not least <= matrix <= 1:
            raise ValueError(
                f"correlation must be between {least:.4g} and 1 to hold for every pair "
                f"of {size} columns, got {matrix}."
            )
        return np.where(np.eye(size, dtype=bool), 1.0, matrix)
    if matrix.shape != (size, size):
        raise ValueError(
            f"correlation must be a number or have shape {(size, size)} to match "
            f"features, got {matrix.shape}."
        )
    if not (np.allclose(np.diag(matrix), 1) and is_covariance(matrix)):
        raise ValueError(
            "correlation must be symmetric and positive semi-definite, with ones on "
            f"its diagonal. Its least eigenvalue is {np.linalg.eigvalsh(matrix)[0]:.3g}"
            f", and it is\n{matrix}."
        )
    matrix = (matrix + matrix.T) / 2
    np.fill_diagonal(matrix, 1)
    return matrix


def _learn_table(features: Any) -> tuple[Copula, Schema]:
    """Return a distribution of complete rows like the table's, and their schema."""
    X = features if hasattr(features, "shape") else pd.DataFrame(features).to_numpy()
    if len(X.shape) != 2 or X.shape[0] < _LEAST_ROWS or not X.shape[1]:
        raise ValueError(
            f"features must be a count, a dict, or a table of at least {_LEAST_ROWS} "
            f"rows and one column, got shape {X.shape}."
        )
    schema, table = Schema.learn(X), read_table(X)
    faults = {name: _fault(table, j, schema) for j, name in enumerate(schema.names)}
    if listed := "; ".join(f"{name!r} {why}" for name, why in faults.items() if why):
        raise ValueError(
            f"Some columns of features cannot be modelled: {listed}. Drop them, or "
            "give true categories a categorical dtype."
        )
    cells = schema.encode(X)
    marginals = [
        _marginal(column[~np.isnan(column)], schema.levels.get(j))
        for j, column in enumerate(cells.T)
    ]
    spearman = pd.DataFrame(cells).rank().corr(min_periods=3).fillna(0).to_numpy()
    copula = Copula(marginals, latent_correlation(marginals, spearman))
    return copula, replace(schema, has_gaps=False)


def _fault(table: Table, position: int, schema: Schema) -> str | None:
    """Say why a column has no distribution to learn, if that is so."""
    check_not_misread(table, position, "features")
    column = table.column(position)
    if not column.observed().any():
        return "has no values"
    if column.kind == "time" and (dtype := schema.dtypes[position]).kind not in "mM":
        return f"holds dates or times as {dtype}, not as datetime or timedelta"
    if len(column.too_large_for_floats()):
        return "has integers too large for a float, as identifiers are"
    name = schema.names[position]
    if not column.declared and is_identifier(column, name, if_unsure=False):
        return f"is {'' if column.levels is None else 'free text or '}an identifier"
    return None


def _marginal(seen: np.ndarray, levels: pd.Index | None) -> Marginal:
    if levels is not None:
        counts = np.bincount(seen.astype(np.intp), minlength=len(levels))
        return Discrete(np.arange(len(levels), dtype=float), counts / len(seen))
    values, counts = np.unique(seen, return_counts=True)
    # The share of values seen once is the chance that a new row has a new value.
    novelty, is_whole = (counts == 1).sum() / len(seen), are_whole(values)
    # Whole numbers may be codes, between which nothing lies, so they need more proof.
    if novelty < (0.5 if is_whole else 0.05) or len(values) == 1:
        return Discrete(values, counts / len(seen))
    if is_whole and abs(values).max() <= EXACT_LIMIT:
        return _whole_numbers(seen)
    return Quantiles(_quantiles(seen, ndtr(KNOTS)))


def _quantiles(seen: np.ndarray, levels: np.ndarray) -> np.ndarray:
    return np.interp(levels, np.linspace(0, 1, len(seen)), np.sort(seen))


def _whole_numbers(seen: np.ndarray) -> Discrete:
    """Fill in between the values, in their own steps, such as hundreds or days."""
    lowest = seen.min()
    step = np.gcd.reduce((seen - lowest).astype(np.int64))
    levels = np.linspace(0, 1, _N_WHOLE)
    steps = np.round((_quantiles(seen, levels) - lowest) / step)
    distinct, counts = np.unique(steps, return_counts=True)
    return Discrete(lowest + step * distinct, counts / _N_WHOLE)

"""The marginals and rank correlations of a real table."""

import re
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy.special import ndtr

from sklearn_synth._frames import read_table
from sklearn_synth.distributions._copula import Copula
from sklearn_synth.distributions._marginals import KNOTS, Discrete, Marginal, Quantiles
from sklearn_synth.distributions._rank_correlation import latent_correlation
from sklearn_synth.truth._schema import Schema

# With fewer rows, the correlations are so high that a twin would repeat them.
_LEAST_ROWS = 10
_FEW_LEVELS = 20
_N_WHOLE = 2**14  # the most values that a filled-in column of whole numbers takes
_ID_NAME = re.compile(r"(^|[\W_])(id|ID|Id)$|[a-z](ID|Id)$")


def learn_table(table: Any) -> tuple[Copula, Schema]:
    """Return a distribution of complete rows like the table's, and their schema."""
    if nw.dependencies.is_pyarrow_table(table):
        table = table.to_pandas()
    elif not hasattr(table, "shape"):
        table = pd.DataFrame(table).to_numpy()
    shape = table.shape
    if len(shape) != 2 or shape[0] < _LEAST_ROWS or not shape[1]:
        raise ValueError(
            f"features must be a count, a dict, or a table of at least {_LEAST_ROWS} "
            f"rows and one column, got shape {shape}."
        )
    schema = Schema.learn(table)
    _check_dates(table, schema)
    cells = schema.encode(table)
    marginals, faults = [], []
    for j, name in enumerate(schema.names):
        seen = cells[~np.isnan(cells[:, j]), j]
        if fault := _fault(seen, name, schema.dtypes.get(j), j in schema.levels):
            faults.append(f"{name!r} {fault}")
        else:
            marginals.append(_marginal(seen, schema.levels.get(j)))
    if faults:
        raise ValueError(
            f"Some columns of features cannot be modelled: {'; '.join(faults)}. Drop "
            "them, or give true categories a categorical dtype."
        )
    spearman = pd.DataFrame(cells).rank().corr(min_periods=3).fillna(0).to_numpy()
    copula = Copula(marginals, latent_correlation(marginals, spearman))
    return copula, replace(schema, has_gaps=False)


def _check_dates(table: Any, schema: Schema) -> None:
    for j, kind in enumerate(read_table(table).kinds):
        if kind == "time" and schema.dtypes[j].kind not in "mM":
            raise ValueError(
                f"Column {schema.names[j]!r} of features holds dates or times of dtype "
                f"{schema.dtypes[j]}. Convert it to a datetime or timedelta dtype."
            )


def _fault(seen: np.ndarray, name: Any, dtype: Any, has_levels: bool) -> str | None:
    """Say why a column has no distribution to learn, if that is so."""
    if not len(seen):
        return "has no values"
    if dtype is not None and (dtype == "category" or dtype.kind in "mM"):
        return None
    if dtype is not None and dtype.kind in "iu" and abs(seen).max() > 2**53:
        return "has integers too large for a float, as identifiers are"
    n_distinct = len(np.unique(seen))
    never_repeats = n_distinct == len(seen) >= _LEAST_ROWS
    if has_levels:
        if never_repeats or n_distinct > max(len(seen) / 2, _FEW_LEVELS):
            return f"is free text or an identifier ({n_distinct:,} different values)"
    elif never_repeats and not (seen % 1).any():
        # Independent draws from this range would hold at least so many equal pairs.
        expected_ties = len(seen) * (len(seen) - 1) / 2 / (np.ptp(seen) + 1)
        if expected_ties > 9 or _ID_NAME.search(str(name)):
            return "is an identifier (whole numbers that never repeat)"
    return None


def _marginal(seen: np.ndarray, levels: pd.Index | None) -> Marginal:
    if levels is not None:
        counts = np.bincount(seen.astype(np.intp), minlength=len(levels))
        return Discrete(np.arange(len(levels), dtype=float), counts / len(seen))
    values, counts = np.unique(seen, return_counts=True)
    # The share of values seen once is the chance that a new row has a new value.
    novelty, is_whole = (counts == 1).sum() / len(seen), not (values % 1).any()
    # Whole numbers may be codes, between which nothing lies, so they need more proof.
    if novelty < (0.5 if is_whole else 0.05) or len(values) == 1:
        return Discrete(values, counts / len(seen))
    if is_whole and abs(values).max() <= 2**53:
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

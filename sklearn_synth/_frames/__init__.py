"""Arrays, pandas and polars behind one interface: read once, written once."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from narwhals import dependencies

from sklearn_synth._frames._arrays import ArrayTable
from sklearn_synth._frames._block import Block
from sklearn_synth._frames._pandas import PandasTable
from sklearn_synth._frames._polars import PolarsTable, polars_to_pandas
from sklearn_synth._frames._table import EXACT_LIMIT, Table

__all__ = ["EXACT_LIMIT", "Block", "Table", "header", "polars_to_pandas", "read_table"]


def read_table(X: Any) -> Table:
    """Return X as a `Table`, which shares its memory where it can."""
    if dependencies.is_pandas_dataframe(X) or dependencies.is_pandas_series(X):
        return PandasTable(X)
    if dependencies.is_polars_dataframe(X) or dependencies.is_polars_series(X):
        return PolarsTable(X)
    if dependencies.is_polars_lazyframe(X):
        raise TypeError("X is a polars LazyFrame; pass X.collect().")
    return ArrayTable(X)


def header(names: Sequence[Hashable], n_columns: int) -> np.ndarray | pd.DataFrame:
    """Return a table without rows, from which ``validate_data`` records the columns.

    scikit-learn refuses names that repeat or mix types, so only distinct text is shown
    to it. That goes as pandas, since scikit-learn 1.8 finds no names in polars 2.
    """
    empty = np.empty((0, n_columns))
    if len(set(names)) == len(names) and set(map(type, names)) == {str}:
        return pd.DataFrame(empty, columns=names)
    return empty

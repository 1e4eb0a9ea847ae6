"""Arrays, pandas and polars behind one interface: read once, written once."""

from typing import Any

from narwhals import dependencies

from sklearn_synth._frames._arrays import ArrayTable
from sklearn_synth._frames._block import Block, Kind, as_slice
from sklearn_synth._frames._pandas import PandasTable
from sklearn_synth._frames._polars import PolarsTable, polars_to_pandas
from sklearn_synth._frames._table import Table

__all__ = ["Block", "Kind", "Table", "as_slice", "polars_to_pandas", "read_table"]


def read_table(X: Any) -> Table:
    """Return X as a `Table`, which shares its memory where it can."""
    if dependencies.is_pandas_dataframe(X) or dependencies.is_pandas_series(X):
        return PandasTable(X)
    if dependencies.is_polars_dataframe(X) or dependencies.is_polars_series(X):
        return PolarsTable(X)
    if dependencies.is_polars_lazyframe(X):
        raise TypeError("X is a polars LazyFrame; pass X.collect().")
    return ArrayTable(X)

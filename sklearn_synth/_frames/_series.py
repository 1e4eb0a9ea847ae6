"""One column of a polars frame, or of pandas in a dtype that NumPy lacks.

narwhals does the work, but for the codes of categories, which it does not expose.
"""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from narwhals.dependencies import get_polars

from sklearn_synth._frames._block import Block, category_block, number_block, read_array


def is_whole(dtype: Any) -> bool:
    """Tell if NumPy has this narwhals type, as an integer or a boolean."""
    is_integer = dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)
    return is_integer or dtype == nw.Boolean


def read_series(series: nw.Series, position: int) -> Block:
    dtype, native = series.dtype, series.to_native()
    if is_whole(dtype):
        values = series.fill_null(False if dtype == nw.Boolean else 0).to_numpy()
        missing = series.is_null().to_numpy()
        return number_block(values[:, None], [position], missing[:, None])
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        codes, levels = _codes_and_levels(series)
        declared, ordered = dtype != nw.String, dtype == nw.Enum
        return category_block(codes, levels, position, declared, ordered)
    if isinstance(native.dtype, pd.PeriodDtype):
        return read_array(native.dt.to_timestamp().to_numpy(), position)
    if dtype.is_float() or dtype in (nw.Date, nw.Datetime, nw.Duration):
        return read_array(series.to_numpy(), position)
    return read_array(np.fromiter(series.to_list(), object), position)


def _codes_and_levels(series: nw.Series) -> tuple[np.ndarray, np.ndarray]:
    native = series.to_native()
    if isinstance(native.dtype, pd.CategoricalDtype):
        return native.array.codes, native.dtype.categories.to_numpy(object)
    if isinstance(native, pd.Series):
        codes, levels = native.array.factorize()
        return codes, levels.to_numpy(object)
    pl = get_polars()
    if series.dtype != nw.Enum:
        texts = native.cast(pl.String)
        native = texts.cast(pl.Enum(texts.drop_nulls().unique()))
    codes = native.to_physical().cast(pl.Int64).fill_null(-1)
    return codes.to_numpy(), native.dtype.categories.to_numpy()


def series_with_gaps(series: nw.Series, gaps: np.ndarray) -> nw.Series:
    kept = nw.new_series("kept", ~gaps, backend=series.implementation)
    return series.to_frame().select(nw.when(kept).then("cells")).get_column("cells")


def series_with_values(
    series: nw.Series, rows: np.ndarray, values: np.ndarray
) -> nw.Series:
    """Numbers impose their dtype. Categories gain the levels that they need."""
    native, backend = series.to_native(), series.implementation
    if isinstance(native.dtype, pd.CategoricalDtype):
        known = set(native.dtype.categories)
        added = [
            level for level in dict.fromkeys(values.tolist()) if level not in known
        ]
        native = native.cat.add_categories(added) if added else native.copy()
        native.iloc[rows] = values
        return nw.from_native(native, series_only=True)
    if series.dtype == nw.Enum:
        levels = dict.fromkeys([*native.dtype.categories, *sorted(set(values))])
        series = series.cast(nw.String).cast(nw.Enum(levels))
    listed = values.tolist() if values.dtype == object else values
    new = nw.new_series("cells", listed, backend=backend)
    if values.dtype.kind in "biuf":
        series = series.cast(new.dtype)
    if getattr(series.dtype, "time_zone", None):
        new = new.dt.replace_time_zone("UTC")
    return series.scatter(
        nw.new_series("rows", rows, backend=backend), _cast(new, series)
    )


def _cast(new: nw.Series, like: nw.Series) -> nw.Series:
    """Cast to the very dtype of another series; narwhals knows only some of pandas'."""
    if not like.implementation.is_pandas():
        return new.cast(like.dtype)
    native = new.to_native().astype(like.to_native().dtype)
    return nw.from_native(native, series_only=True)

"""One column of a polars frame, or of pandas in a dtype that NumPy lacks.

narwhals reads and casts both alike. Each library writes its own cells, which narwhals
does several times slower, and gives the codes of categories, which narwhals hides.
"""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from narwhals.dependencies import get_polars

from sklearn_synth._frames._block import Block, category_block, number_block, read_array


def read_series(series: nw.Series, position: int) -> Block:
    dtype, native = series.dtype, series.to_native()
    is_integer = dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)
    if is_integer or dtype == nw.Boolean:
        if not series.null_count():
            return read_array(series.to_numpy(), position)
        values = series.fill_null(0 if is_integer else False).to_numpy()
        missing = series.is_null().to_numpy()
        return number_block(values[:, None], [position], missing[:, None])
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        block = category_block(*_codes_and_levels(series), position)
        return replace(block, declared=dtype != nw.String, ordered=dtype == nw.Enum)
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


def native_with_gaps(native: Any, gaps: np.ndarray) -> Any:
    """Return a pandas array or a polars series with its own missing value in `gaps`."""
    if isinstance(native, pd.api.extensions.ExtensionArray):
        return native.take(np.where(gaps, -1, np.arange(len(gaps))), allow_fill=True)
    return native.zip_with(type(native)(~gaps), _null(native.dtype))


@lru_cache
def _null(dtype: Any) -> Any:
    return get_polars().Series([None], dtype=dtype)


def native_with_values(series: nw.Series, rows: np.ndarray, values: np.ndarray) -> Any:
    """Numbers impose their dtype. Categories gain the levels that they need."""
    if values.dtype.kind in "biuf" and series.dtype not in (nw.Categorical, nw.Enum):
        like = nw.new_series("", values[:1], backend=series.implementation)
        series = series.cast(like.dtype)
    elif series.dtype == nw.Time and isinstance(values[0], str):  # an unseen level
        series = series.cast(nw.String)
    native = series.to_native()
    if not isinstance(native, pd.Series):
        if series.dtype == nw.Enum:
            levels = dict.fromkeys([*native.dtype.categories, *sorted(set(values))])
            native = series.cast(nw.String).cast(nw.Enum(levels)).to_native()
        new = type(native)(values.tolist() if values.dtype == object else values)
        return native.clone().scatter(rows, new.cast(native.dtype))
    array = native.array.copy()
    if isinstance(array, pd.Categorical):
        known = set(array.categories)
        added = [level for level in pd.unique(values) if level not in known]
        array = array.add_categories(added) if added else array
    elif values.dtype.kind in "mM":
        times = pd.Series(values)
        if getattr(series.dtype, "time_zone", None):
            times = times.dt.tz_localize("UTC")
        values = times.astype(array.dtype).array
    array[rows] = values
    return array

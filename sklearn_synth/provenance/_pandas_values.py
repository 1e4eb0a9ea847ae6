"""pandas objects to plainer parts and back."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

_MASKED = {
    **dict.fromkeys("iu", pd.arrays.IntegerArray),
    "f": pd.arrays.FloatingArray,
    "b": pd.arrays.BooleanArray,
}


def split_pandas(value: Any) -> dict[str, Any] | None:
    kind = type(value)
    if value is pd.NA:
        return {"type": "na"}
    if kind is pd.Timedelta or (kind is pd.Timestamp and value.tz is None):
        return {"type": "pandas_time", "value": value.to_numpy()}
    if kind is pd.DataFrame:
        data = [_cells(column) for _, column in value.items()]
        return {
            "type": "frame",
            "data": data,
            "index": value.index,
            "columns": value.columns,
        }
    if kind is pd.Series:
        return {
            "type": "series",
            "data": _cells(value),
            "index": value.index,
            "name": value.name,
        }
    if kind is pd.RangeIndex:
        span = range(value.start, value.stop, value.step)
        return {"type": "index", "data": span, "name": value.name}
    if kind is pd.MultiIndex:
        levels = [value.get_level_values(i) for i in range(value.nlevels)]
        return {"type": "multi_index", "levels": levels}
    if isinstance(value, pd.Index):
        return {"type": "index", "data": _cells(value), "name": value.name}
    return _split_column(value)


def _split_column(value: Any) -> dict[str, Any] | None:
    if isinstance(value, pd.Categorical):
        return {
            "type": "categorical",
            "codes": value.codes,
            "categories": value.categories,
            "ordered": bool(value.ordered),
        }
    if isinstance(value, pd.arrays.DatetimeArray) and value.tz is not None:
        utc = value.tz_convert(None).to_numpy()
        return {"type": "zoned", "utc": utc, "zone": str(value.tz)}
    if type(value) in _MASKED.values():
        values = value.to_numpy(value.dtype.numpy_dtype, na_value=value.dtype.type(0))
        return {"type": "nullable", "values": values, "missing": value.isna()}
    if isinstance(getattr(value, "dtype", None), pd.StringDtype):
        codes, levels = value.factorize()
        gap, storage = value.dtype.na_value, value.dtype.storage
        # The default storage goes unnamed, so that the file loads without pyarrow.
        if storage == pd.StringDtype(na_value=gap).storage:
            storage = None
        return {
            "type": "text",
            "codes": codes,
            "levels": list(levels),
            "gap": gap,
            "storage": storage,
        }
    return None


def _cells(column: pd.Series | pd.Index) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _join_series(data: Any, index: Any = None, name: Any = None) -> pd.Series:
    return pd.Series(data, index, data.dtype, name, copy=False)  # or pandas infers one


def _join_frame(data: list, index: pd.Index, columns: pd.Index) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(map(_join_series, data))))
    return frame.set_axis(index).set_axis(columns, axis=1)


def _join_index(data: Any, name: Any) -> pd.Index:
    if isinstance(data, range):
        return pd.RangeIndex.from_range(data, name)
    return pd.Index(data, data.dtype, name=name, tupleize_cols=False)


def _join_text(codes: np.ndarray, levels: list, gap: Any, storage: str | None) -> Any:
    return pd.array(levels, pd.StringDtype(storage, gap)).take(codes, allow_fill=True)


JOIN_PANDAS: dict[str, Callable[..., Any]] = {
    "na": lambda: pd.NA,
    "frame": _join_frame,
    "series": _join_series,
    "index": _join_index,
    "multi_index": lambda levels: pd.MultiIndex.from_arrays(levels),
    "categorical": pd.Categorical.from_codes,
    "nullable": lambda values, missing: _MASKED[values.dtype.kind](values, missing),
    "text": _join_text,
    "pandas_time": lambda value: pd.Series([value]).iloc[0],
    "zoned": lambda utc, zone: pd.DatetimeIndex(utc, tz="UTC").tz_convert(zone).array,
}

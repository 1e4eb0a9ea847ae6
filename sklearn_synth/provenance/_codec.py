"""Values to JSON and back, with their exact types. The manual has the table.

`where` is a value's path in the manifest. It names the value in errors, and names the
member that holds it if it is an array.
"""

import hashlib
import math
import re
import reprlib
from collections.abc import Callable
from datetime import timedelta
from importlib import import_module
from inspect import isfunction
from typing import Any

import numpy as np
import pandas as pd
from narwhals.dependencies import is_polars_dataframe, is_polars_series
from scipy import sparse, stats

from sklearn_synth._validation import check_size
from sklearn_synth.provenance._catalog import Reference, find, generator_name, name_of

_ARRAY_KINDS = "biufcmMSU"
_SCALAR_KINDS = "biufU"
_POLARS_DTYPE = re.compile(
    r"(U?Int|Float)(8|16|32|64)|Boolean|String|Categorical|Enum|Date|Datetime|Duration"
)
_MASKED = {
    **dict.fromkeys("iu", pd.arrays.IntegerArray),
    "f": pd.arrays.FloatingArray,
    "b": pd.arrays.BooleanArray,
}


def checksum(array: np.ndarray) -> str:
    """Return the SHA-256 of an array's cells in C order."""
    return hashlib.sha256(array.ravel().view(np.uint8).data).hexdigest()


def encode(value: Any, where: str, arrays: dict[str, np.ndarray]) -> Any:
    """Return JSON for a value, and add the arrays that it refers to to `arrays`."""
    kind = type(value)  # exact: a subclass would not come back as itself
    if value is None or kind in (bool, int, str):
        return value
    if kind is float and math.isfinite(value):
        return value
    if kind is list:
        return [encode(item, f"{where}/{i}", arrays) for i, item in enumerate(value)]
    if kind is np.ndarray and value.dtype.kind in _ARRAY_KINDS:
        check_size(where, value.nbytes, itemsize=1)
        arrays[member := f"{where}.npy"] = value
        return {
            "type": "array",
            "member": member,
            "dtype": value.dtype.str,
            "shape": list(value.shape),
            "sha256": checksum(value),
        }
    parts = _split_plain(value) or _split_pandas(value) or _split_polars(value)
    parts = parts or _split_named(value, where)
    if parts is None:
        shown = value.__name__ if isfunction(value) else reprlib.repr(value)
        raise ValueError(
            f"Cannot record {where}, which is {shown} "
            f"({getattr(value, 'dtype', kind.__name__)}). Nothing is pickled, so give "
            "numbers, text, arrays or frames, or name it with sklearn_synth.register."
        )
    return {key: encode(part, f"{where}/{key}", arrays) for key, part in parts.items()}


def decode(node: Any, arrays: dict[str, np.ndarray], resolve: bool = False) -> Any:
    """Return the value that `encode` was given, taking its arrays out of `arrays`.

    Each serves once, so that a small file cannot unfold into a large value. Only with
    `resolve` is a truth made, which runs its generator, or a missing name an error.
    """
    if isinstance(node, list):
        return [decode(item, arrays, resolve) for item in node]
    if not isinstance(node, dict):
        return node
    if node["type"] == "array":
        return _checked(arrays.pop(node["member"]), node)
    if node["type"] not in {*_JOIN, "registered", "truth"}:
        raise ValueError(f"it holds a value of the unknown type {node['type']!r}")
    parts = {key: decode(part, arrays, resolve) for key, part in node.items()}
    kind = parts.pop("type")
    if kind == "registered":
        found = find(parts["name"], required=resolve)
        return Reference(kind, parts["name"]) if found is None else found
    if kind == "truth":
        name, params = generator_name(parts["name"]), dict(parts["params"])
        if not resolve:
            return Reference(kind, name, params)
        return find(name)(**{**params, "return_truth": True})[-1]
    return _JOIN[kind](**parts)


def _checked(array: np.ndarray, node: dict) -> np.ndarray:
    if [array.dtype.str, list(array.shape)] != [node["dtype"], node["shape"]]:
        raise ValueError(
            f"the manifest declares {node['member']} as {node['dtype']} of shape "
            f"{node['shape']}, but it is {array.dtype.str} of shape {list(array.shape)}"
        )
    if checksum(array) != node["sha256"]:
        raise ValueError(f"{node['member']} does not match its checksum")
    return array


def _split_plain(value: Any) -> dict[str, Any] | None:
    kind = type(value)
    if kind is float:
        return {"type": "float", "value": repr(value)}
    if kind is tuple:
        return {"type": "tuple", "items": list(value)}
    if kind is dict:
        return {"type": "dict", "keys": list(value), "values": list(value.values())}
    if kind in (range, slice):
        return {"type": kind.__name__, "bounds": [value.start, value.stop, value.step]}
    if isinstance(value, np.generic) and _is_plain(value):
        return {"type": "scalar", "dtype": value.dtype.str, "value": value.item()}
    if kind in (np.datetime64, np.timedelta64):
        return {"type": "numpy_time", "value": np.array(value)}
    if kind is timedelta:
        parts = [value.days, value.seconds, value.microseconds]
        return {"type": "timedelta", "parts": parts}
    if kind is np.ndarray and value.dtype == object:
        items = value.ravel().tolist()
        return {"type": "objects", "shape": list(value.shape), "items": items}
    if sparse.issparse(value):
        rows = value.tocsr()
        return {
            "type": "sparse",
            "format": value.format,
            "is_matrix": sparse.isspmatrix(value),
            "shape": [int(length) for length in value.shape],
            "csr": [rows.data, rows.indices, rows.indptr],
        }
    return None


def _split_named(value: Any, where: str) -> dict[str, Any] | None:
    if isinstance(value, Reference):
        params = {} if value.params is None else {"params": value.params}
        return {"type": value.kind, "name": value.name, **params}
    if name := name_of(value):
        return {"type": "registered", "name": name}
    if isinstance(value, stats.distributions.rv_frozen):
        name = value.dist.name
        if type(value.dist) is type(getattr(stats, str(name), None)):
            args, kwds = list(value.args), value.kwds
            return {"type": "distribution", "name": name, "args": args, "kwds": kwds}
    if not hasattr(value, "_origin"):
        return None
    if value._origin is None:
        raise ValueError(
            f"Cannot record {where}: a file records a truth by the call of the "
            "generator that returned it, and this one was made another way. Name it "
            "with sklearn_synth.register."
        )
    name, params = value._origin
    return {"type": "truth", "name": generator_name(name), "params": params}


def _is_plain(scalar: np.generic) -> bool:
    # A long double has no equal in Python, and stays what it is.
    is_long = isinstance(scalar.item(), np.generic)
    return scalar.dtype.kind in _SCALAR_KINDS and not is_long


def _join_distribution(name: str, args: list, kwds: dict) -> Any:
    family = getattr(stats, name, None)
    if not isinstance(family, stats.rv_continuous | stats.rv_discrete):
        raise ValueError(f"{name!r} is not a distribution of scipy.stats")
    return family(*args, **kwds)


def _join_scalar(dtype: str, value: Any) -> np.generic:
    if np.dtype(dtype).kind not in _SCALAR_KINDS:
        raise ValueError(f"it holds a scalar of the unknown dtype {dtype!r}")
    return np.dtype(dtype).type(value)


def _join_sparse(format: str, is_matrix: bool, shape: list, csr: list) -> Any:
    kind = sparse.csr_matrix if is_matrix else sparse.csr_array
    rows = kind(tuple(csr), tuple(shape))
    rows.check_format(full_check=True)  # SciPy would follow an index out of bounds
    if format != "csr":  # other formats can take memory for empty rows and columns
        check_size("A sparse matrix that is not CSR, if dense,", *shape, itemsize=1)
    return rows.asformat(format)


def _split_pandas(value: Any) -> dict[str, Any] | None:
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


def _split_polars(value: Any) -> dict[str, Any] | None:
    if is_polars_dataframe(value):
        return {"type": "polars_frame", "data": value.get_columns()}
    name = is_polars_series(value) and type(value.dtype).__name__
    if not (name and _POLARS_DTYPE.fullmatch(name)):
        return None
    dtype, keys = value.dtype, ("time_unit", "time_zone")
    args = [getattr(dtype, key) for key in keys if hasattr(dtype, key)]
    return {
        "type": "polars_series",
        "name": value.name,
        "dtype": [name, list(dtype.categories)] if name == "Enum" else [name, *args],
        "values": value.drop_nulls().to_numpy(),
        "missing": value.is_null().to_numpy(),
    }


def _join_polars(name: str, dtype: list, values: Any, missing: np.ndarray) -> Any:
    if not _POLARS_DTYPE.fullmatch(dtype[0]):
        raise ValueError(f"it holds a column of the unknown dtype {dtype[0]!r}")
    pl = import_module("polars")
    cells = pl.Series(name, values.tolist() if values.dtype == object else values)
    cells = cells.cast(getattr(pl, dtype[0])(*dtype[1:])).extend_constant(None, 1)
    return cells.gather(np.where(missing, 0, np.cumsum(~missing)) - 1)


_JOIN: dict[str, Callable[..., Any]] = {
    "float": lambda value: float(value),
    "tuple": lambda items: tuple(items),
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "range": lambda bounds: range(*bounds),
    "slice": lambda bounds: slice(*bounds),
    "scalar": _join_scalar,
    "objects": lambda shape, items: np.fromiter(items, object).reshape(shape),
    "sparse": _join_sparse,
    "numpy_time": lambda value: value[()],
    "timedelta": lambda parts: timedelta(*parts),
    "distribution": _join_distribution,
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
    "polars_frame": lambda data: import_module("polars").DataFrame(data),
    "polars_series": _join_polars,
}

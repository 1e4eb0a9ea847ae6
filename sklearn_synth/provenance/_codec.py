"""Values to JSON and back, with their exact types. The manual has the table.

`where` is a value's path in the manifest. It names the value in errors, and names the
member that holds it if it is an array.
"""

import hashlib
import math
import reprlib
from collections.abc import Callable
from inspect import isfunction
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sklearn_synth._validation import check_size

_ARRAY_KINDS = "biufcmMSU"
_SCALAR_KINDS = "biufU"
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
    parts = _split_plain(value) or _split_pandas(value)
    if parts is None:
        shown = value.__name__ if isfunction(value) else reprlib.repr(value)
        raise ValueError(
            f"Cannot record {where}, which is {shown} "
            f"({getattr(value, 'dtype', kind.__name__)}). Nothing is pickled, so give "
            "numbers, text, or lists, tuples, dicts or arrays of them."
        )
    return {key: encode(part, f"{where}/{key}", arrays) for key, part in parts.items()}


def decode(node: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Return the value that `encode` was given, taking its arrays out of `arrays`.

    Each serves once, so that a small file cannot unfold into a large value.
    """
    if isinstance(node, list):
        return [decode(item, arrays) for item in node]
    if not isinstance(node, dict):
        return node
    if node["type"] == "array":
        return _checked(arrays.pop(node["member"]), node)
    if node["type"] not in _JOIN:
        raise ValueError(f"it holds a value of the unknown type {node['type']!r}")
    parts = {key: decode(part, arrays) for key, part in node.items()}
    return _JOIN[parts.pop("type")](**parts)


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


def _is_plain(scalar: np.generic) -> bool:
    # A long double has no equal in Python, and stays what it is.
    return scalar.dtype.kind in _SCALAR_KINDS and type(scalar.item()) is not type(
        scalar
    )


def _split_pandas(value: Any) -> dict[str, Any] | None:
    kind = type(value)
    if value is pd.NA:
        return {"type": "na"}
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


def _join_scalar(dtype: str, value: Any) -> np.generic:
    if np.dtype(dtype).kind not in _SCALAR_KINDS:
        raise ValueError(f"it holds a scalar of the unknown dtype {dtype!r}")
    return np.dtype(dtype).type(value)


def _join_sparse(format: str, is_matrix: bool, shape: list, csr: list) -> Any:
    rows = (sparse.csr_matrix if is_matrix else sparse.csr_array)(
        tuple(csr), tuple(shape)
    )
    rows.check_format(full_check=True)  # SciPy would follow an index out of bounds
    if format != "csr":  # other formats can take memory for empty rows and columns
        check_size("A sparse matrix that is not CSR, if dense,", *shape, itemsize=1)
    return rows.asformat(format)


_JOIN: dict[str, Callable[..., Any]] = {
    "float": lambda value: float(value),
    "tuple": lambda items: tuple(items),
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "range": lambda bounds: range(*bounds),
    "slice": lambda bounds: slice(*bounds),
    "scalar": _join_scalar,
    "objects": lambda shape, items: np.fromiter(items, object).reshape(shape),
    "sparse": _join_sparse,
    "na": lambda: pd.NA,
    "frame": _join_frame,
    "series": _join_series,
    "index": _join_index,
    "multi_index": lambda levels: pd.MultiIndex.from_arrays(levels),
    "categorical": pd.Categorical.from_codes,
    "nullable": lambda values, missing: _MASKED[values.dtype.kind](values, missing),
    "text": _join_text,
}

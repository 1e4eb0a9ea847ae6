"""How a rebuilt dataset departs from a kept one, in words."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def differences(name: str, kept: Any, rebuilt: Any, tol: float) -> Iterator[str]:
    """Yield a line for each part of `kept` that `rebuilt` does not reproduce."""
    ours, theirs = _outline(kept), _outline(rebuilt)
    for aspect, value in ours.items():
        if value != theirs.get(aspect):
            yield f"{name} has the {aspect} {value}, and rebuilt {theirs.get(aspect)}"
            return
    if isinstance(kept, list | tuple):
        for key, pair in enumerate(zip(kept, rebuilt, strict=True)):
            yield from differences(f"{name}[{key}]", *pair, tol)
    elif isinstance(kept, pd.DataFrame):
        for (key, a), (_, b) in zip(kept.items(), rebuilt.items(), strict=True):
            yield from differences(f"{name}[{key!r}]", a, b, tol)
    elif isinstance(kept, pd.Series) and not kept.index.equals(rebuilt.index):
        yield f"{name} has another index"
    elif sparse.issparse(kept):
        yield from differences(name, sparse.find(kept), sparse.find(rebuilt), tol)
    elif kept is not None:
        a, b = np.atleast_1d(np.asarray(kept), np.asarray(rebuilt))
        yield from _changed_cells(name, a, b, tol)


def _outline(value: Any) -> dict[str, Any]:
    """Describe all but the cells, in terms that no version of pandas changes."""
    outline: dict[str, Any] = {"type": type(value).__name__}
    if isinstance(value, list | tuple):
        outline["length"] = len(value)
    if hasattr(value, "shape"):
        outline["shape"] = value.shape
    if isinstance(value, pd.DataFrame):
        outline["columns"] = value.columns.tolist()
    elif hasattr(value, "dtype"):
        outline["dtype"] = str(value.dtype)
    if isinstance(value, pd.Series):
        outline["name"] = value.name
        if value.dtype == "category":
            outline["categories"] = value.cat.categories.tolist(), value.cat.ordered
    return outline


def _changed_cells(
    name: str, a: np.ndarray, b: np.ndarray, tol: float
) -> Iterator[str]:
    if a.dtype.kind == b.dtype.kind == "f":
        changed = ~np.isclose(a, b, rtol=tol, atol=tol, equal_nan=True)
    else:
        changed = pd.isna(a) != pd.isna(b)
        present = ~(pd.isna(a) | changed)
        changed[present] = a[present] != b[present]
    if changed.any():
        first = tuple(map(int, np.unravel_index(changed.argmax(), a.shape)))
        yield (
            f"{name} differs in {changed.sum():,} of {a.size:,} cells; the first, at "
            f"{list(first)}, is {a[first]}, and rebuilt {b[first]}"
        )

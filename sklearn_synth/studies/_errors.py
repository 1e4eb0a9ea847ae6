"""Errors that say which step of a study failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from sklearn_synth._frames import named_columns

_MOST_NAMED = 5


@contextmanager
def explained(what: str, X: Any = None) -> Iterator[None]:
    """Put `what` before the message of any error, and what may be amiss in X after."""
    try:
        yield
    except Exception as error:
        kind = ValueError if isinstance(error, ValueError) else RuntimeError
        message = f"{what}. {type(error).__name__}: {error}{_awkward_columns(X)}"
        raise kind(message) from error


def _awkward_columns(X: Any) -> str:
    """List the columns that many models cannot read; their errors do not name them."""
    columns = list(named_columns(X))
    found = {
        "text": [name for name, cells in columns if _holds_text(cells)],
        "gaps": [name for name, cells in columns if cells.isna().any()],
        "names that are not text": [n for n, _ in columns if not isinstance(n, str)],
    }
    return "".join(
        f"\nColumns of X with {kind}: {names[:_MOST_NAMED]}"
        for kind, names in found.items()
        if names
    )


def _holds_text(cells: pd.Series) -> bool:
    return cells.dtype.kind == "O" and any(isinstance(cell, str) for cell in cells)

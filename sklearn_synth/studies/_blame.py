"""Errors that say which step of a study failed, and on which columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd

_MAX_NAMED = 5


@contextmanager
def blame(what: str, X: Any = None) -> Iterator[None]:
    """Say in the message which of a study's many steps an error comes from."""
    try:
        yield
    except Exception as error:
        kind = ValueError if isinstance(error, ValueError) else RuntimeError
        hint = _name_columns(X, str(error))
        raise kind(f"{what}{hint}. {type(error).__name__}: {error}") from error


def _name_columns(X: Any, message: str) -> str:
    """Find the columns that an error speaks of: scikit-learn does not name them."""
    columns = _columns(X)
    if "could not convert string to float" in message:
        fault = "that text"
        names = [name for name, cells in columns if _holds_quoted_text(cells, message)]
    elif "contains NaN" in message or "NAType" in message:
        fault, names = "gaps", [name for name, cells in columns if pd.isna(cells).any()]
    elif "all input features have string names" in message:
        fault = "names that are not text"
        names = [name for name, _ in columns if type(name) is not str]
    else:
        return ""
    return f" (columns of X with {fault}: {names[:_MAX_NAMED]})" if names else ""


def _holds_quoted_text(cells: Any, message: str) -> bool:
    texts = {str(cell) for cell in cells if isinstance(cell, str)}
    return any(repr(text) in message for text in texts)


def _columns(X: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(X, pd.DataFrame):  # narwhals would refuse duplicate names.
        yield from X.items()
    elif isinstance(frame := nw.from_native(X, pass_through=True), nw.DataFrame):
        yield from ((column.name, column.to_numpy()) for column in frame.iter_columns())

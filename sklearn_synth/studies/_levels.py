"""The values that a curve runs through."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np


class Level(NamedTuple):
    """A parameter's value, and the number or text that stands for it in tables."""

    value: Any
    label: Any


def check_levels(param_range: Any) -> list[Level]:
    """Return the levels; unless all are numbers, they are labelled with text."""
    if isinstance(param_range, str | dict | set) or len(param_range) == 0:
        raise ValueError(
            f"param_range must be a non-empty sequence of levels, got {param_range!r}."
        )
    values = [v.item() if isinstance(v, np.generic) else v for v in param_range]
    numeric = all(isinstance(value, Real) for value in values)
    labels = values if numeric else [_as_text(value) for value in values]
    if len(set(labels)) < len(labels):
        raise ValueError(
            f"The levels in param_range must differ, and functions among them must "
            f"have different names; got {labels}."
        )
    return [Level(*pair) for pair in zip(values, labels, strict=True)]


def _as_text(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return str(value.tolist())
    return getattr(value, "__name__", str(value))

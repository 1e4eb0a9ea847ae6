"""The conditions of a study: every combination of the levels of its factors."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sklearn_synth._validation import check_size

BYTES_PER_ROW = 1000  # of a study's scores, while it runs


class Condition(NamedTuple):
    """The level of each factor, and the number or text that stands for it in tables."""

    values: dict[str, Any]
    labels: dict[str, Any]
    chains: Mapping[str, list[Any]] = {}  # the corruptors, set to these levels

    def __str__(self) -> str:
        return ", ".join(f"{name}={label}" for name, label in self.labels.items())


class Grid:
    """A dict of levels by factor, or a list of such dicts. Levels may have names."""

    def __init__(self, grid: Any, what: str = "grid") -> None:
        self.what = what
        self.parts = [grid] if isinstance(grid, Mapping) else list(grid)
        if not self.parts or not all(isinstance(p, Mapping) for p in self.parts):
            raise TypeError(f"grid must be a dict or a list of dicts, got {grid!r}.")
        for name, levels in (item for part in self.parts for item in part.items()):
            is_sequence = isinstance(levels, Sequence | Mapping) or np.ndim(levels) > 0
            if not is_sequence or isinstance(levels, str) or len(levels) == 0:
                raise ValueError(
                    f"{what} must give {name!r} a non-empty sequence of levels, got "
                    f"{levels!r}."
                )
        self.factors = list(dict.fromkeys(name for part in self.parts for name in part))
        self.size = sum(math.prod(map(len, part.values())) for part in self.parts)
        check_size(f"{self.size:,} conditions", self.size, itemsize=BYTES_PER_ROW)

    def levels(self, factor: str) -> list[Any]:
        return [level for level, _ in self._labelled(factor)]

    def conditions(self) -> list[Condition]:
        """Return them in the order given, with the last factor varying fastest."""
        pairs = {name: iter(self._labelled(name)) for name in self.factors}
        conditions = []
        for part in self.parts:
            axes = [[next(pairs[name]) for _ in part[name]] for name in part]
            for chosen in (dict(zip(part, c, strict=True)) for c in product(*axes)):
                labels = dict.fromkeys(self.factors, "default")
                labels |= {name: label for name, (_, label) in chosen.items()}
                values = {name: value for name, (value, _) in chosen.items()}
                conditions.append(Condition(values, labels))
        if len({tuple(c.labels.values()) for c in conditions}) < len(conditions):
            shown = {f: [label for _, label in self._labelled(f)] for f in pairs}
            raise ValueError(
                f"The levels in {self.what} must differ, and functions among them must "
                f"have different names; got {shown}."
            )
        return conditions

    def _labelled(self, factor: str) -> list[tuple[Any, Any]]:
        """Label the levels with text, unless every condition has a number."""
        pairs: list[tuple[Any, Any]] = []
        for levels in (part.get(factor, ()) for part in self.parts):
            values = levels.values() if isinstance(levels, Mapping) else levels
            pairs += zip(map(_plain, values), map(_plain, levels), strict=True)
        is_everywhere = all(factor in part for part in self.parts)
        if is_everywhere and all(isinstance(v, Real) and v == v for _, v in pairs):
            return pairs
        return [(level, _as_text(label)) for level, label in pairs]


def identify(values: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Return pairs that are equal only for the same levels, while those exist."""
    return [
        (name, repr(value) if isinstance(value, Real | str) else id(value))
        for name, value in sorted(values.items())
    ]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _as_text(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return str(value.tolist())
    if hasattr(value, "get_params"):
        return " ".join(repr(value).removesuffix("()").split())
    if hasattr(value, "dist"):  # a frozen distribution of SciPy, which has no repr
        arguments = [
            *map(str, value.args),
            *(f"{k}={v}" for k, v in value.kwds.items()),
        ]
        return f"{value.dist.name}({', '.join(arguments)})"
    return getattr(value, "__name__", str(value))

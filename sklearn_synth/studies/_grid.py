"""The conditions of a study: every combination of the levels of its factors."""

import math
from collections import Counter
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
        """Return the levels of a factor in all parts."""
        return [level for part in self.parts for level, _ in _named(part, factor)]

    def conditions(self) -> list[Condition]:
        """Return them in the order given, with the last factor varying fastest."""
        numeric = set(filter(self._is_numeric, self.factors))
        conditions = []
        for part in self.parts:
            for chosen in product(*(_named(part, factor) for factor in part)):
                values, labels = {}, dict.fromkeys(self.factors, "default")
                for factor, (level, name) in zip(part, chosen, strict=True):
                    values[factor] = level
                    labels[factor] = name if factor in numeric else _as_text(name)
                conditions.append(Condition(values, labels))
        counts = Counter(tuple(condition.labels.values()) for condition in conditions)
        ((twice, count),) = counts.most_common(1)
        if count > 1:
            raise ValueError(
                f"The levels in {self.what} must differ, and functions or tables among "
                f"them must have different names; got {list(twice)} {count} times."
            )
        return conditions

    def _is_numeric(self, factor: str) -> bool:
        """Tell whether every condition has a number to show for the factor."""
        names = [name for part in self.parts for _, name in _named(part, factor)]
        is_everywhere = all(factor in part for part in self.parts)
        return is_everywhere and all(isinstance(n, Real) and n == n for n in names)


def _named(part: Mapping[str, Any], factor: str) -> list[tuple[Any, Any]]:
    """Return each level with its name, which in a sequence is the level itself."""
    names = part.get(factor, ())
    levels = names.values() if isinstance(names, Mapping) else names
    return list(zip(map(_plain, levels), map(_plain, names), strict=True))


def identify(values: Mapping[str, Any]) -> str:
    """Return text that is equal only for the same levels, while those exist."""
    return repr(
        [
            (name, repr(value) if isinstance(value, Real | str) else id(value))
            for name, value in sorted(values.items())
        ]
    )


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _as_text(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return str(value.tolist())
    if hasattr(value, "get_params"):
        return " ".join(repr(value).removesuffix("()").split())
    if len(getattr(value, "shape", ())) == 2:
        return f"{value.shape[0]} x {value.shape[1]} table"
    if hasattr(value, "dist"):  # a frozen distribution of SciPy, which has no repr
        keywords = [f"{name}={setting}" for name, setting in value.kwds.items()]
        return f"{value.dist.name}({', '.join([*map(str, value.args), *keywords])})"
    return getattr(value, "__name__", str(value))

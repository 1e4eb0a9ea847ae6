"""The grid of a study: every combination of the levels of its factors."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

_LONGEST_LABEL = 60
_SHORTENED = 20


class Level(NamedTuple):
    """One value of a factor, and the number or text that stands for it in tables."""

    value: Any
    label: Any
    code: int  # counts a factor's different levels, in the order given


class Grid:
    """A dict of levels by factor, or a list of such dicts. Levels may have names.

    `what` is the argument that errors should name.
    """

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

    def combinations(self) -> list[dict[str, Level]]:
        """Return them in the order given, with the last factor varying fastest."""
        levels = {factor: self._levels(factor) for factor in self.factors}
        combinations = [
            dict(zip(part, chosen, strict=True))
            for i, part in enumerate(self.parts)
            for chosen in product(*(levels[factor][i] for factor in part))
        ]
        ((twice, count),) = Counter(map(self.labels, combinations)).most_common(1)
        if count > 1:
            raise ValueError(
                f"The levels in {self.what} must differ, and functions or tables among "
                f"them must have different names; got {list(twice)} {count} times."
            )
        return combinations

    def labels(self, levels: Mapping[str, Level]) -> tuple[Any, ...]:
        """Return a label for every factor, also for one that `levels` leaves alone."""
        return tuple(
            levels[f].label if f in levels else "default" for f in self.factors
        )

    def _levels(self, factor: str) -> list[list[Level]]:
        """Return a factor's levels in each part. Labels are text, or all numbers."""
        parts = [_named(part.get(factor, ())) for part in self.parts]
        names = [name for part in parts for _, name in part]
        is_numeric = all(parts) and all(isinstance(n, Real) and n == n for n in names)
        labels = iter(names if is_numeric else _as_texts(names))
        codes: dict[Any, int] = {}

        def level(value: Any) -> Level:
            key = repr(value) if isinstance(value, Real | str) else id(value)
            label = next(labels)
            return Level(value, label, codes.setdefault((key, label), len(codes)))

        return [[level(value) for value, _ in part] for part in parts]


def _named(levels: Any) -> list[tuple[Any, Any]]:
    """Return each level with its name, which in a sequence is the level itself."""
    values = levels.values() if isinstance(levels, Mapping) else levels
    return list(zip(map(_plain, values), map(_plain, levels), strict=True))


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _as_texts(names: list[Any]) -> list[str]:
    """Describe levels. A long description is cut short, and numbered to stay unique."""
    texts = [_describe(name) for name in names]
    long = [
        text
        for text, name in zip(texts, names, strict=True)
        if len(text) > _LONGEST_LABEL and not isinstance(name, str)
    ]
    short = {t: f"{t[:_SHORTENED]}... #{n}" for n, t in enumerate(Counter(long), 1)}
    return [short.get(text, text) for text in texts]


def _describe(value: Any) -> str:
    shape: Any = getattr(value, "shape", ())
    if isinstance(value, np.ndarray) or (len(shape) == 2 and shape[0] == shape[1]):
        return str(np.asarray(value).tolist())
    if len(shape) == 2:
        return f"{shape[0]} x {shape[1]} table"
    if hasattr(value, "get_params"):
        return " ".join(repr(value).removesuffix("()").split())
    if hasattr(value, "dist"):  # a frozen distribution of SciPy, which has no repr
        keywords = [f"{name}={setting}" for name, setting in value.kwds.items()]
        return f"{value.dist.name}({', '.join([*map(str, value.args), *keywords])})"
    return getattr(value, "__name__", str(value))

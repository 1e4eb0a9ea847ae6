"""Which classes a plot has, and the colour that each keeps across figures."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from sklearn_synth.plotting._style import CLASS_COLORS, class_color, marker, shorten

_MOST_CLASSES = 100
# Whole numbers with more distinct values than this are taken for a response.
_MOST_GUESSED = 20
_RARE_SHARE = 0.2  # of the largest class


@dataclass(frozen=True)
class Classes:
    """Labels, and the place of each among the colours and markers."""

    labels: list[Any]
    slots: list[int]

    @classmethod
    def find(cls, y: pd.Series, declared: Any, *owners: Any) -> Self:
        """Gather the classes of y and of fitted `owners`, in a stable order.

        A figure that lacks a class cannot tell from its rows alone. So small integers
        are their own slots, and all else goes by the fullest list there is.
        """
        if declared is not None:
            labels = list(dict.fromkeys(declared))
            if stray := [v for v in y.dropna().unique() if v not in labels]:
                raise ValueError(f"classes lacks labels of y: {shorten(stray, 200)}.")
        elif isinstance(y.dtype, pd.CategoricalDtype):
            labels = list(y.cat.categories)
        else:
            labels = list(y.dropna().unique())
        for owner in owners:
            labels += list(getattr(owner, "classes_", []))
        labels = list(dict.fromkeys(labels))
        if len(labels) > _MOST_CLASSES:
            raise ValueError(
                f"y has {len(labels):,} classes, and a plot can tell {_MOST_CLASSES} "
                "apart. Merge or select some."
            )
        if declared is None and not isinstance(y.dtype, pd.CategoricalDtype):
            labels.sort(key=lambda label: (isinstance(label, str), label))
        small = range(
            len(CLASS_COLORS) if len(labels) <= len(CLASS_COLORS) else _MOST_CLASSES
        )
        if declared is None and all(label in small for label in labels):
            return cls(labels, [int(label) for label in labels])
        return cls(labels, list(range(len(labels))))

    @property
    def names(self) -> list[str]:
        """The labels as a legend shows them."""
        return [
            f"Class {label}" if isinstance(label, Real) else shorten(label) or "''"
            for label in self.labels
        ]

    @property
    def colors(self) -> np.ndarray:
        return to_rgba_array([class_color(slot) for slot in self.slots])

    def encode(self, y: Any) -> np.ndarray:
        """Return the position of each label in `labels`, and -1 for a gap."""
        codes, found = pd.factorize(pd.Series(y))
        return np.array([*map(self.labels.index, found), -1])[codes]

    def draw(
        self, ax: Axes, xy: np.ndarray, codes: np.ndarray, style: dict[str, Any]
    ) -> None:
        """Scatter points in the colours and markers of their classes."""
        colors, paths = self.colors, {}
        for code in np.unique(codes):
            look = {"color": colors[code], "marker": marker(self.slots[code])}
            key = ax.scatter([], [], label=self.names[code], **look, **style)
            paths[code] = key.get_paths()[0]
        # Drawn one after another, the last class would seem to own every overlap.
        # So the classes are interleaved, with the rare ones on top.
        counts = np.bincount(codes)
        is_rare = counts[codes] < _RARE_SHARE * counts.max(initial=0)
        order = np.argsort(is_rare + np.random.default_rng(0).random(len(codes)))
        drawn = ax.scatter(*xy[order].T, color=colors[codes[order]], **style)
        drawn.set_paths([paths[code] for code in codes[order]])


def holds_classes(y: pd.Series, declared: Any, truth: Any) -> bool:
    """Tell classes from a response."""
    if declared is not None or truth is not None:
        return declared is not None or hasattr(truth, "classes_")
    if y.dtype.kind not in "iuf":
        return True
    values = y.dropna().unique()
    return len(values) <= _MOST_GUESSED and all(float(v).is_integer() for v in values)

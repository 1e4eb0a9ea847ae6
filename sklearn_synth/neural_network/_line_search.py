"""A step length that meets the Wolfe conditions.

Near a minimum it uses the approximate conditions of Hager and Zhang (2005), "A new
conjugate gradient method with guaranteed descent and an efficient line search".
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_SUFFICIENT_DECREASE = 1e-4
_CURVATURE = 0.9
_MAX_TRIALS = 20


class Point(NamedTuple):
    """Parameters, with the objective's value and gradient there."""

    parameters: np.ndarray
    value: float
    gradient: np.ndarray


class Probe(NamedTuple):
    """A step's length and end, and where the slopes put the line's lowest point."""

    length: float
    end: Point
    ideal_length: float


def search_line(
    evaluate: Callable[[np.ndarray], Point],
    start: Point,
    direction: np.ndarray,
    length: float,
    resolution: float,
) -> Probe | None:
    """Return a good step, or None if there is no way down.

    The first trial is `length`. Values that differ by less than the relative
    `resolution` count as equal, and the slope decides between them: it stays accurate
    long after the differences of the value are lost to rounding.
    """
    slope = float(start.gradient.dot(direction))
    if not -math.inf < slope < 0:
        return None
    short, short_value, short_slope = 0.0, start.value, slope
    long, long_value = math.inf, math.inf
    best = None
    for _ in range(_MAX_TRIALS):
        step = direction if length == 1 else length * direction
        end = evaluate(start.parameters + step)
        end_slope, gain = float(end.gradient.dot(direction)), start.value - end.value
        fell = gain >= -_SUFFICIENT_DECREASE * length * slope
        level = abs(gain) <= resolution * start.value and end_slope <= -0.8 * slope
        if not ((fell or level) and math.isfinite(end_slope)):
            long, long_value = length, end.value
        elif end_slope >= _CURVATURE * slope:
            return Probe(length, end, length * slope / (slope - end_slope))
        else:
            short, short_value, short_slope = length, end.value, end_slope
            best = Probe(length, end, length) if fell else best
        if long == math.inf:
            length *= 4
        else:
            width = long - short
            length = short + width * _vertex(
                short_slope * width, long_value - short_value
            )
    return best


def _vertex(slope: float, rise: float) -> float:
    """Return where a parabola on [0, 1] is lowest, kept away from both ends."""
    bend = rise - slope
    return min(max(-slope / (2 * bend), 0.1), 0.9) if bend > 0 else 0.1

"""Array work that decides how fast the generators are: blocks and cheap sines."""

from collections.abc import Iterator

import numpy as np

_BLOCK_CELLS = 2**15
_MIN_BLOCK_ROWS = 16

_STEPS = 2**13
_CIRCLE = np.exp(2j * np.pi * np.fft.fftfreq(_STEPS))


def blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Split rows of `width` cells into slices whose temporaries stay in the cache."""
    step = max(_BLOCK_CELLS // width, _MIN_BLOCK_ROWS)
    for start in range(0, n_rows, step):
        yield slice(start, min(start + step, n_rows))


def unit_circle(turns: np.ndarray) -> np.ndarray:
    """Return ``exp(2j * pi * turns)`` to within 2e-15.

    NumPy's float64 sine and cosine go one value at a time. A table, corrected by two
    terms of the Taylor series, needs only vectorised arithmetic.
    """
    angle = turns - np.rint(turns)
    angle *= _STEPS
    nearest = np.rint(angle)
    angle -= nearest
    angle *= 2 * np.pi / _STEPS
    square = angle * angle
    point = np.empty(turns.shape, dtype=np.complex128)
    np.subtract(1, 0.5 * square, out=point.real)
    square *= -1 / 6
    square += 1
    np.multiply(angle, square, out=point.imag)
    point *= _CIRCLE.take(nearest.astype(np.intp) & (_STEPS - 1))
    return point

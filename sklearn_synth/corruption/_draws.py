"""Random numbers that belong to a row's values, not to its place in the batch.

Drawn by position, every batch would get the same mask, and with sorted labels the mask
would give the label away. So a row's key is a hash of its values, and a cell's number
comes from that key and its column.

That alone would give equal rows equal masks, and on discrete data the mask would tell
the hidden values. Equal rows are therefore told apart by position, and if the training
data had any, a digest of the whole batch keeps one batch from echoing another.

Every constant and step here decides what a seed gives, which must never change.
"""

from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd
from scipy.special import ndtri

from sklearn_synth._frames import EXACT_LIMIT, Block, Table

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_GAP = np.uint64(0xD1B54A32D192ED03)
# From here on, float32 merges neighbouring integers such as timestamps.
_LARGE = 2.0**24


class Draws:
    """One uniform number for each cell of a batch, computed when asked for."""

    def __init__(self, keys: np.ndarray) -> None:
        self._keys = keys
        halves = keys.astype("<u8", copy=False).view("<u4")
        self._low, self._high = halves[::2].copy(), halves[1::2].copy()

    @classmethod
    def by_row(cls, hashes: np.ndarray, seed: int, distinct: bool = False) -> "Draws":
        """Key each row on its values, and a repeat of a row on its position too.

        Knowing that the rows are `distinct` spares a sort.
        """
        keys = hashes + _mix(np.array([seed], dtype=np.uint64))
        if not distinct and has_repeats(hashes):
            again = np.flatnonzero(pd.Index(hashes).duplicated())
            keys[again] += again.astype(np.uint64) * _GOLDEN
        return cls(_mix(keys))

    @classmethod
    def by_batch(cls, hashes: np.ndarray, seed: int) -> "Draws":
        """Key each row on its position and on all the rows of the batch, in order."""
        placed = _mix(hashes + np.arange(len(hashes), dtype=np.uint64) * _GOLDEN)
        placed += _mix(placed.sum(keepdims=True) + np.uint64(seed))
        return cls(_mix(placed))

    @cached_property
    def second(self) -> "Draws":
        """A second number for each cell, unrelated to the first."""
        return Draws(_mix(self._keys + _GOLDEN))

    def below(
        self, rows: slice | np.ndarray, columns: np.ndarray, chance: float
    ) -> np.ndarray:
        """Pick cells with a positive chance; a higher one picks these and more."""
        return self.bits(rows, columns) <= as_limits(chance)

    def uniform(self, rows: slice | np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return numbers strictly between 0 and 1."""
        numbers = self.bits(rows, columns) + 0.5
        numbers *= 2.0**-32
        return numbers

    def normal(self, rows: slice | np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return standard normal numbers."""
        numbers = self.uniform(rows, columns)
        return ndtri(numbers, out=numbers)

    def generator(self, row: int, column: int) -> np.random.Generator:
        """Return a whole stream that belongs to one cell."""
        return np.random.default_rng([int(self._keys[row]), int(column)])

    def bits(self, rows: slice | np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return 32 bits a cell. `rows` may be 2-D, with its own rows for each column.

        With slopes that differ in their low bits, ``low * slope + high`` makes any two
        columns independent. The shift and the second product then break the linear
        relations among three or more. All of it runs in 32-bit vector lanes.
        """
        low, high = self._low[rows], self._high[rows]
        if low.ndim == 1:
            low, high = low[:, None], high[:, None]
        numbered = columns.astype(np.uint32)
        slopes = ((numbered * numbered * 0x9E3779B1) & 0xFFFF0000) + 2 * numbered + 1
        # NumPy is fast only along a long axis.
        bits = np.multiply(low, slopes, order="F" if len(low) > len(slopes) else "C")
        bits += high
        bits ^= bits >> 16
        bits *= 0x7FEB352D
        bits ^= bits >> 15
        bits *= 0x846CA68B
        return bits


def as_limits(chances: float | np.ndarray) -> np.ndarray:
    """Return the largest `Draws.bits` that positive chances pick."""
    return np.maximum(np.ceil(chances * 2.0**32) - 1, 0).astype(np.uint32)


def hash_rows(table: Table) -> np.ndarray:
    """Return 64 bits a row that depend on its values alone, not on their container."""
    n_rows, n_columns = table.shape
    weights = _mix(np.arange(1, n_columns + 1, dtype=np.uint64) * _GOLDEN) | 1
    hashes = np.zeros(n_rows, dtype=np.uint64)
    for block in table.select():
        level_words = None if block.levels is None else _level_words(block.levels)
        for tile in block.tiles():
            words = _cell_words(tile, level_words)
            hashes[tile.rows] += np.einsum("ij,j->i", words, weights[tile.positions])
    return hashes


def has_repeats(hashes: np.ndarray) -> bool:
    """Tell whether any two rows are equal."""
    ordered = np.sort(hashes)
    return bool((ordered[1:] == ordered[:-1]).any())


def smallest_batch(hashes: np.ndarray) -> int:
    """Return how many rows like these make a batch that will hardly ever recur."""
    n_rows, counts = len(hashes), np.unique_counts(hashes).counts
    if n_rows - len(counts) <= max(5, n_rows / 10):  # A few duplicates.
        return 1
    two_equal = (counts / n_rows) @ ((counts - 1) / (n_rows - 1))
    sizes = range(1, min(n_rows, 10))
    return next((n for n in sizes if two_equal**n < 1e-3), sizes.stop)


def _cell_words(tile: Block, level_words: np.ndarray | None) -> np.ndarray:
    if level_words is not None:
        return level_words[tile.values]
    words = _number_words(tile.values)
    if tile.missing is not None:
        words[tile.missing] = _GAP
    return words


def _number_words(values: np.ndarray) -> np.ndarray:
    """Return 64 bits a number, the same for every dtype that holds it.

    Numbers are rounded to float32, so that the last digits, which a CSV file or another
    BLAS may change, do not change the damage.
    """
    with np.errstate(all="ignore"):
        rounded = np.add(values, 0, dtype=np.float32)  # The sum turns -0.0 into 0.0.
    bits = rounded.view(np.uint32)
    # Small integers differ only in their top bits, which a product would push out.
    words = (bits ^ (bits >> 16)).astype(np.uint64)
    if not -_LARGE < rounded.min() <= rounded.max() < _LARGE:
        np.copyto(words, _GAP, where=np.isnan(rounded))
        large = np.abs(rounded) >= _LARGE
        if large.any():
            words[large] = _large_words(values[large])
    return words


def _large_words(values: np.ndarray) -> np.ndarray:
    """Hash the nearest integer, or the float itself where no integer type reaches."""
    if values.dtype.kind != "f":
        return _mix(values.astype(np.uint64))
    floats = values.astype(np.float64)
    fits = np.abs(floats) < 2.0**63
    whole = np.rint(np.where(fits, floats, 0)).astype(np.int64)
    return _mix(np.where(fits, whole, floats.view(np.int64)).view(np.uint64))


def _level_words(levels: np.ndarray) -> np.ndarray:
    """Return 64 bits a level, and last of all those of a gap, whose code is -1."""
    if pd.api.types.infer_dtype(levels) == "string":
        return np.append(_text_words(levels), _GAP)
    words = _text_words(np.array([str(level) for level in levels], dtype=object))
    is_number = [isinstance(x, Real) and abs(x) < EXACT_LIMIT for x in levels]
    if any(is_number):
        words[is_number] = _number_words(levels[is_number].astype(np.float64))
    return np.append(words, _GAP)


def _text_words(texts: np.ndarray) -> np.ndarray:
    # Unlike Python's hash of a string, this one is the same in every process.
    return pd.util.hash_array(texts, hash_key="sklearn_synth---", categorize=False)


def _mix(words: np.ndarray) -> np.ndarray:
    """Scramble a 1-D array in place, with the finaliser of SplitMix64."""
    words ^= words >> 30
    words *= 0xBF58476D1CE4E5B9
    words ^= words >> 27
    words *= 0x94D049BB133111EB
    words ^= words >> 31
    return words

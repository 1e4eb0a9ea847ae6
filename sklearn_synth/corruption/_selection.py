"""An exact number of cells or rows, chosen so that rates are nested."""

import numpy as np


def count_of(rate: float, n_cells: int) -> int:
    """Return how many cells a rate changes."""
    return round(float(rate) * n_cells)


def lowest(keys: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of the `count` lowest keys.

    Keys do not depend on the rate, so a higher rate keeps a lower one's positions.
    """
    if count == 0:
        return np.empty(0, dtype=np.intp)
    positions = np.flatnonzero(keys <= np.partition(keys, count - 1)[count - 1])
    if len(positions) > count:
        positions = positions[np.argsort(keys[positions], kind="stable")[:count]]
    return positions


def draw_lowest(
    rng: np.random.Generator, counts: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Draw a 64-bit key for every cell; return the low keys' positions, and those keys.

    They include the lowest `counts` in groups of cells with these `sizes`: the bound
    lies ten standard deviations beyond what any group needs.
    """
    needed = counts + 10 * np.sqrt(counts) + 50
    share = np.max(needed / np.maximum(sizes, 1), where=counts > 0, initial=0)
    keys = rng.bit_generator.random_raw(sizes.sum())
    low = np.flatnonzero(keys <= min(int(share * 2**64), 2**64 - 1))
    return low, keys[low]


def lowest_in_groups(
    rng: np.random.Generator, counts: np.ndarray, sizes: np.ndarray, codes: np.ndarray
) -> np.ndarray:
    """Draw `counts` cells from each group; return them by group, and then by key."""
    pool, keys = draw_lowest(rng, counts, sizes)
    pool = pool[np.argsort(keys)]
    groups = codes[pool].astype(np.min_scalar_type(len(sizes)))  # sorts by radix
    pool = pool[np.argsort(groups, kind="stable")]
    found = np.bincount(groups, minlength=len(sizes))
    starts = found.cumsum() - found
    return np.concatenate(
        [pool[i : i + n] for i, n in zip(starts, counts, strict=True)]
    )

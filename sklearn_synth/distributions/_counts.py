"""From shares to labels: in exact counts, or drawn independently."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sklearn_synth._shares import apportion

# Up to here, one comparison for each share beats a binary search.
_FEW_SHARES = 32


def pick(shares: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """Turn uniform values into indices that have the given shares."""
    edges = shares.cumsum()
    edges = edges[:-1] / edges[-1]
    if len(shares) > _FEW_SHARES:
        return np.searchsorted(edges, uniform, side="right")
    indices = np.zeros(uniform.shape, dtype=np.int8)
    for edge in edges:
        indices += (uniform >= edge).view(np.int8)
    return indices.astype(np.int64)


def pick_each(chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw one index for each row of chances."""
    uniform = rng.random(len(chances))
    if chances.shape[1] == 2:  # As `Generator.binomial` does; seeded tables rest on it.
        first, second = chances.T
        surprise = uniform > np.maximum(first, second)
        return (surprise ^ (second > first)).astype(np.int64)
    return (chances.cumsum(axis=1)[:, :-1] <= uniform[:, None]).sum(axis=1)


def class_counts(n_samples: Any, priors: np.ndarray) -> np.ndarray:
    """Return the rows of each class, for a total or for counts as given."""
    if np.ndim(n_samples) == 0:
        return apportion(int(n_samples), priors)
    return np.array(n_samples, dtype=np.int64)


def sample_labels(
    n_samples: Any, priors: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return independent labels for a total, or the counts given in random order."""
    if np.ndim(n_samples) == 0:
        return pick(priors, rng.random(int(n_samples)))
    return draw_labels(class_counts(n_samples, priors), rng, shuffle=True)


def sample_accepted(
    n_samples: int, propose: Callable[[int], tuple[np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the first rows that survive, of batches whose size `propose` is given."""
    batches, n_proposed, n_kept = [], 0, 0
    while n_kept < n_samples:
        expected = (n_samples - n_kept) * (n_proposed + 1) // (n_kept + 1)
        size = max(min(expected, max(n_samples, 2**16)), 256)
        batches.append(propose(size))
        n_proposed, n_kept = n_proposed + size, n_kept + len(batches[-1][1])
    X, y = (np.concatenate(parts)[:n_samples] for parts in zip(*batches, strict=True))
    return X, y


def draw_labels(
    counts: np.ndarray, rng: np.random.Generator, shuffle: bool
) -> np.ndarray:
    """Return `counts[k]` times the label k: sorted, or in uniformly random order.

    A full shuffle costs about as much as all the noise. Instead, one random byte
    gives each row a label or leaves it open, at odds that keep every class just short
    of its count, and only the labels still owed are shuffled into the open rows. No
    step favours a position, so every order is equally likely.
    """
    labels = np.arange(len(counts), dtype=np.int64)
    if not shuffle:
        return labels.repeat(counts)
    n_rows, open_row = counts.sum(), len(counts)
    safe = np.maximum(counts - 4 * np.sqrt(counts), 0)
    slots = labels.repeat((256 * safe / n_rows).astype(np.intp))
    table = np.full(256, open_row, dtype=np.int64)
    table[: len(slots)] = slots
    while True:
        y = table.take(rng.integers(256, size=n_rows, dtype=np.uint8))
        owed = counts - np.bincount(y, minlength=open_row + 1)[:open_row]
        if (owed >= 0).all():
            y[y == open_row] = rng.permutation(labels.repeat(owed))
            return y

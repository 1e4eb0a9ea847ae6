"""Held-out rows: folds to choose the penalty, and one set to stop early."""

import math

import numpy as np
from sklearn.model_selection import train_test_split

from sklearn_synth.neural_network._rows import Rows

_MAX_REPEATS = 20_000


def independent_rows(rows: Rows, rng: np.random.Generator) -> Rows:
    """Return one row for each independent observation.

    Equal rows are usually copies, as in a bootstrap sample, and become one weighted
    row. In a table of a few discrete columns they arise by chance, and stay apart:
    merged, each held-out row would be a combination that the other folds never show.
    """
    if not isinstance(rows.X, np.ndarray):
        # Only equal rows have the same random projection.
        of_X, of_Y = (part @ rng.normal(size=part.shape[1]) for part in rows[:2])
        rows = Rows.weighted(*rows.merged_by(of_X + of_Y))
    rows = rows.merged()
    if not isinstance(rows.X, np.ndarray) or not _repeats_by_chance(rows):
        return rows
    share = min(1.0, _MAX_REPEATS / rows.weights.sum())
    counts = np.ceil(share * rows.weights).astype(int)
    singles = rows._replace(weights=rows.weights / counts)
    return singles.take(np.repeat(np.arange(len(counts)), counts))


def _repeats_by_chance(rows: Rows) -> bool:
    """Tell if a row would be expected twice, were the columns independent."""
    n_pairs = max(len(rows.Y) * (len(rows.Y) - 1), 1)
    expected = rows.weights.sum()
    for column in (*rows.Y.T, *rows.X.T):
        counts = np.unique(column, return_counts=True)[1]
        expected *= counts @ (counts - 1) / n_pairs
        if expected < 1:
            return False
    return True


def split(
    rows: Rows, n_folds: int, rng: np.random.Generator
) -> list[tuple[Rows, Rows]]:
    """Return each fold's training and held-out rows, stratified by the target."""
    order = np.lexsort((rng.random(len(rows.Y)), *rows.Y.T))
    folds = np.argsort(order) % n_folds
    return [
        (rows.take(folds != fold).merged(), rows.take(folds == fold))
        for fold in range(n_folds)
    ]


def hold_out(
    rows: Rows, fraction: float, *, stratify: bool, seed: int
) -> tuple[Rows, Rows]:
    """Split into training and validation rows, by class if each can be in both."""
    n_rows = len(rows.Y)
    n_held = math.ceil(fraction * n_rows)
    if not 2 <= n_held < n_rows:
        raise ValueError(
            f"early_stopping=True cannot hold out validation_fraction={fraction} of "
            f"n_samples={n_rows} rows: it needs 2 to validate on and 1 to train on. "
            "Give more rows, change the fraction, or turn it off."
        )
    classes = rows.Y @ np.arange(1, rows.Y.shape[1] + 1)
    counts = np.unique(classes, return_counts=True)[1]
    stratify &= counts.min() > 1 and len(counts) <= min(n_held, n_rows - n_held)
    training, validation = train_test_split(
        np.arange(n_rows),
        test_size=fraction,
        stratify=classes if stratify else None,
        random_state=seed,
    )
    return rows.take(training), rows.take(validation)

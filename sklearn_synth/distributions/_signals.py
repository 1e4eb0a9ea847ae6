"""Random functions of a table's columns, of five kinds.

Each kind is drawn from a `grid`, which has a row of sorted, equally likely scores for
each column. It maps scores of shape (n_inputs, n_rows) to (n_outputs, n_rows), by
arithmetic alone: integrating over gaps calls it on millions of rows.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
from scipy.special import ndtri

from sklearn_synth.distributions._copula import Copula
from sklearn_synth.distributions._marginals import Normal

# At a noise of 1, this gives an R² of 0.9, or an error rate near 0.17.
_DEVIATION = 3.0
_N_GRID = 1024
_N_PILOT = 2**13
_N_UNITS = 6


class Scores:
    """Columns with mean 0 and deviation 1; each level of a category gets a number."""

    def __init__(
        self, features: Copula, categorical: Collection[int], rng: np.random.Generator
    ) -> None:
        marginals: Any = features.marginals
        self.effects = {
            j: rng.standard_normal(len(marginals[j].values)) for j in categorical
        }
        self.is_standard = all(marginal == Normal() for marginal in marginals)
        # The grid leaves out the far tails, which may have no variance.
        z = ndtri((np.arange(_N_GRID) + 0.5) / _N_GRID)
        grid = self._numbers(np.array([m.from_normal(z) for m in marginals]))
        self.center = grid.mean(axis=1, keepdims=True)
        self.factor = _inverse_deviation(grid)[:, None]
        self.grid = np.sort(self._standardize(grid), axis=1)

    def _numbers(self, columns: np.ndarray) -> np.ndarray:
        if self.effects:
            columns = columns.copy()
        for j, effects in self.effects.items():
            columns[j] = effects.take(columns[j].astype(np.intp))
        return columns

    def _standardize(self, columns: np.ndarray) -> np.ndarray:
        return columns if self.is_standard else (columns - self.center) * self.factor

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self._standardize(self._numbers(X.T))


def _inverse_deviation(rows: np.ndarray) -> np.ndarray:
    return 1 / np.where(np.ptp(rows, axis=1) > 0, rows.std(axis=1), 1)


def _slopes(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Draw coefficients, none so small that its column would not matter."""
    return rng.uniform(0.5, 1.5, shape) * rng.choice([-1, 1], shape)


def _quantiles(grid: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Return a quantile of each row of the grid, as a column."""
    return np.take_along_axis(grid, (levels * _N_GRID).astype(np.intp)[:, None], 1)


class _Linear:
    """A slope for each column."""

    def __init__(self, grid: np.ndarray, n_outputs: int, rng: np.random.Generator):
        self.slopes = _slopes(rng, n_outputs, len(grid))

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return self.slopes @ scores


class Additive:
    """A smooth curve for each column: a bump plus a wave, within its bulk."""

    def __init__(self, grid: np.ndarray, n_outputs: int, rng: np.random.Generator):
        levels = rng.uniform(0.25, 0.75, len(grid))
        self.center = _quantiles(grid, levels)
        width = _quantiles(grid, levels + 0.24) - _quantiles(grid, levels - 0.24)
        self.sharpness = 1.5 / np.where(width > 0, width, 1)
        self.slopes = [
            _slopes(rng, n_outputs, len(grid)) * _inverse_deviation(shape)
            for shape in self._shapes(grid)
        ]

    def _shapes(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        wave = scores - self.center
        wave *= self.sharpness
        bump = wave * wave
        bump += 1
        np.divide(1, bump, out=bump)
        wave *= bump
        return bump, wave

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        bump, wave = self._shapes(scores)
        return self.slopes[0] @ bump + self.slopes[1] @ wave


class Interactions:
    """The product of each column with the next, and weaker effects of each alone."""

    def __init__(self, grid: np.ndarray, n_outputs: int, rng: np.random.Generator):
        factor = _inverse_deviation(self._damp(grid))
        self.alone = 0.4 * _slopes(rng, n_outputs, len(grid)) * factor
        self.pairs = _slopes(rng, n_outputs, len(grid) - 1) * factor[1:] * factor[:-1]

    @staticmethod
    def _damp(scores: np.ndarray) -> np.ndarray:
        """Bound the factors, or a few rows in the tails would hold all the signal."""
        damped = np.abs(scores)
        damped += 3
        return np.divide(scores, damped, out=damped)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        damped = self._damp(scores)
        return self.alone @ damped + self.pairs @ (damped[1:] * damped[:-1])


class Trees:
    """A sum of trees of depth 3, in which all the nodes of a level share a split."""

    def __init__(self, grid: np.ndarray, n_outputs: int, rng: np.random.Generator):
        n_trees = max(len(grid), 4)
        each = np.arange(n_trees) % len(grid)
        self.columns = np.array([rng.permutation(each) for _ in range(3)])
        self.cuts = np.array(
            [[self._draw_cut(grid[j], rng) for j in level] for level in self.columns]
        )
        self.leaves = np.zeros((n_trees, n_outputs, 1))
        for depth in range(3):  # Each split moves its two sides apart.
            steps = _slopes(rng, *self.leaves.shape) * 0.8**depth
            sides = np.stack([self.leaves - steps, self.leaves + steps], axis=-1)
            self.leaves = sides.reshape(n_trees, n_outputs, -1)

    @staticmethod
    def _draw_cut(values: np.ndarray, rng: np.random.Generator) -> float:
        """Cut between two different values, so that no tie lies on the cut."""
        place = rng.uniform(0.2, 0.8) * _N_GRID
        rises = np.flatnonzero(np.diff(values))
        if not len(rises):
            return values[0] + 0.5
        below = rises[abs(rises - place).argmin()]
        return (values[below] + values[below + 1]) / 2

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        total = np.zeros((self.leaves.shape[1], scores.shape[1]))
        trees = zip(self.columns.T, self.cuts.T, self.leaves, strict=True)
        for columns, cuts, leaves in trees:
            leaf = np.zeros(scores.shape[1], np.uint8)
            for j, cut in zip(columns, cuts, strict=True):
                leaf += leaf
                leaf += (scores[j] > cut).view(np.uint8)
            total += leaves.take(leaf, axis=1)
        return total


class _Network:
    """Two hidden layers, whose units each fold their inputs along a slanted plane."""

    def __init__(self, grid: np.ndarray, n_outputs: int, rng: np.random.Generator):
        self.layers = []
        for n_inputs, typical in (len(grid), 0.0), (_N_UNITS, 0.85):
            weights = _slopes(rng, _N_UNITS, n_inputs) / n_inputs**0.5
            # Each fold passes through the bulk of the layer's inputs.
            through = typical + rng.uniform(-0.5, 0.5, weights.shape)
            self.layers.append((weights, -(weights * through).sum(1, keepdims=True)))
        self.output = _slopes(rng, n_outputs, _N_UNITS)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        for weights, biases in self.layers:
            scores = weights @ scores
            scores += biases
            np.abs(scores, out=scores)
        return self.output @ scores


SIGNALS: dict[str, Any] = {
    "linear": _Linear,
    "additive": Additive,
    "interactions": Interactions,
    "trees": Trees,
    "network": _Network,
}


class Signal:
    """A random function of some features: one number for each row, or `n_outputs`.

    One output has mean 0 and deviation 3. Several are logits, so it is their
    differences that have about that deviation.
    """

    def __init__(
        self,
        kind: str,
        features: Copula,
        categorical: Collection[int],
        n_outputs: int,
        rng: np.random.Generator,
    ) -> None:
        self.scores = Scores(features, categorical, rng)
        self.function = SIGNALS[kind](self.scores.grid, n_outputs, rng)
        rows = features.even_rows(_N_PILOT)
        pilot = np.hstack([self.function(self.scores(block)) for block in rows])
        self.center = pilot.mean(axis=1, keepdims=True)
        pilot -= self.center
        differences = pilot if n_outputs == 1 else pilot - np.roll(pilot, 1, axis=0)
        deviation = differences.std()  # Of constant columns, it is rounding alone.
        self.factor = _DEVIATION / deviation if deviation > 1e-9 else 1.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        outputs = self.function(self.scores(X))
        outputs -= self.center
        outputs *= self.factor
        return outputs[0] if len(outputs) == 1 else outputs.T

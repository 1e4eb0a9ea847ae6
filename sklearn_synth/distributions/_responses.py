"""The distribution of a numeric y at each of some rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

_N_BISECTIONS = 24
_NEAR_ENOUGH = 1e-7  # as a normal score


class StandardNormal:
    """What is used of ``scipy.stats.norm()``, without its overhead for each call."""

    cdf, ppf = staticmethod(ndtr), staticmethod(ndtri)

    def mean(self) -> float:
        return 0.0

    def var(self) -> float:
        return 1.0

    def rvs(self, size: int, random_state: np.random.Generator) -> np.ndarray:
        return random_state.standard_normal(size)


class Components(NamedTuple):
    """At some rows, y is ``center + scale * error`` with the chance `weights`."""

    center: np.ndarray  # (n_rows, n_components)
    scale: Any  # a number, or of the shape of center
    error: Any  # a frozen SciPy distribution
    weights: Any = 1.0  # broadcasts against center
    rows: slice | np.ndarray = slice(None)

    def means(self) -> np.ndarray:
        return self.center + self.scale * self.error.mean()


@dataclass(frozen=True)
class Responses:
    """A mixture for each row, whose weights sum to one over all the parts."""

    n_rows: int
    parts: list[Components]

    def parts_at(self, rows: np.ndarray) -> list[Components]:
        """Return the parts as those of the given rows of a larger whole."""
        return [part._replace(rows=rows[part.rows]) for part in self.parts]

    def _expect(self, function: Any) -> np.ndarray:
        total = np.zeros(self.n_rows)
        for part in self.parts:
            terms = part.weights * function(part)
            total[part.rows] += (
                terms[:, 0] if terms.shape[1] == 1 else terms.sum(axis=1)
            )
        return total

    def mean(self) -> np.ndarray:
        return self._expect(Components.means)

    def variance(self) -> np.ndarray:
        mean = self.mean()[:, None]
        return self._expect(
            lambda part: (
                (part.means() - mean[part.rows]) ** 2 + part.scale**2 * part.error.var()
            )
        )

    def quantile(self, level: float) -> np.ndarray:
        """Search between the lowest and the highest quantile of the components."""
        low, high = np.full(self.n_rows, np.inf), np.full(self.n_rows, -np.inf)
        for part in self.parts:
            quantiles = part.center + part.scale * part.error.ppf(level)
            low[part.rows] = np.minimum(low[part.rows], quantiles.min(axis=1))
            high[part.rows] = np.maximum(high[part.rows], quantiles.max(axis=1))
        precision = (high - low) / 2**_N_BISECTIONS
        under, over = np.full(self.n_rows, -1.0), np.full(self.n_rows, 1.0)
        for step in range(2 * _N_BISECTIONS):
            if not (is_open := high - low > precision).any():
                break
            # As normal scores, chances are near a line. Halving ensures progress.
            guess = low + (high - low) * (under / (under - over) if step % 2 else 0.5)
            chance = self._chance_below(guess, is_open)
            excess = ndtri(chance.clip(1e-300, 1 - 1e-16)) - ndtri(level)
            is_low, is_high = is_open & (excess < 0), is_open & (excess >= 0)
            under[is_low], over[is_high] = excess[is_low], excess[is_high]
            is_found = is_open & (abs(excess) < _NEAR_ENOUGH)
            low = np.where(is_low | is_found, guess, low)
            high = np.where(is_high | is_found, guess, high)
        return high

    def _chance_below(self, y: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        total = np.zeros(self.n_rows)
        for part in self.parts:
            own = wanted[part.rows]
            rows = np.arange(self.n_rows)[part.rows][own]
            cells = np.broadcast_arrays(part.center, part.scale, part.weights)
            center, scale, weights = (each[own] for each in cells)
            with np.errstate(over="ignore"):
                errors = (y[rows, None] - center) / np.maximum(scale, 1e-300)
            total[rows] += (weights * part.error.cdf(errors)).sum(axis=1)
        return total

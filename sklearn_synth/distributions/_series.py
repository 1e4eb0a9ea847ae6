"""A time series with a trend, a season, level shifts and autoregressive errors."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.signal import lfilter

from sklearn_synth.distributions._arrays import blocks, unit_circle
from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._responses import Components, Responses, StandardNormal


@dataclass(eq=False)
class Series(Distribution):
    """The series as a function of time alone; `level_shifts` is in order of time."""

    length: int
    period: float
    slope: float
    amplitude: float
    noise: float
    rho: float
    level_shifts: dict[int, float]

    @property
    def n_features(self) -> int:
        return 1

    @property
    def n_times(self) -> int:
        return self.length

    def components(self, time: np.ndarray) -> dict[str, np.ndarray]:
        """Return the terms of the mean."""
        levels = np.cumsum([0.0, *self.level_shifts.values()])
        n_shifts = np.searchsorted(list(self.level_shifts), time, side="right")
        return {
            "trend": self.slope * time,
            "seasonal": self.amplitude * unit_circle(time / self.period).imag,
            "level": levels.take(n_shifts),
        }

    def _mean(self, time: np.ndarray) -> np.ndarray:
        trend, seasonal, level = self.components(time).values()
        return trend + seasonal + level

    def conditional(self, X: np.ndarray) -> Responses:
        scale = self.noise / math.sqrt(1 - self.rho**2)
        part = Components(self._mean(X[:, 0])[:, None], scale, StandardNormal())
        return Responses(len(X), [part])

    def sample_errors(self, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        innovations = rng.standard_normal(n_samples)
        # The first error comes from the stationary law, so there is no burn-in.
        innovations[0] = rng.standard_normal() / math.sqrt(1 - self.rho**2)
        return lfilter([self.noise], [1, -self.rho], innovations)

    def run(self, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the times from 0, and the series that has these errors."""
        time, y = np.arange(len(errors), dtype=np.float64), np.empty(len(errors))
        for rows in blocks(len(time), 4):
            np.add(errors[rows], self._mean(time[rows]), out=y[rows])
        return time.reshape(-1, 1), y

    def sample(
        self, n_samples: Any, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        return self.run(self.sample_errors(int(n_samples), rng))

    def average(self, function: Callable[[Any], Any]) -> Any:
        return self.evaluate(np.arange(float(self.length))[:, None], function).mean(0)

    def bayes_error(self) -> float:
        return self.noise * self.noise / (1 - self.rho**2)

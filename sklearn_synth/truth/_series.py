"""A time series with a trend, a season, level shifts and autoregressive errors."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from sklearn_synth.truth._arrays import blocks, unit_circle
from sklearn_synth.truth._regression import RegressionTruth


@dataclass(eq=False, repr=False)
class SeriesTruth(RegressionTruth):
    """The series as a function of time alone; `level_shifts` is in order of time.

    `sample` draws another run from time 0, of any length.
    """

    period: float
    slope: float
    amplitude: float
    noise: float
    rho: float
    level_shifts: dict[int, float]
    as_frame: bool = False

    @property
    def n_features_in_(self) -> int:
        return 1

    @property
    def bayes_error_(self) -> float:
        return super().bayes_error_ / (1 - self.rho**2)

    def _feature_names(self) -> list[str]:
        return ["time"]

    def _std(self, X: np.ndarray) -> float:
        return self.noise / math.sqrt(1 - self.rho**2)

    def _components(self, time: np.ndarray) -> dict[str, np.ndarray]:
        levels = np.cumsum([0.0, *self.level_shifts.values()])
        n_shifts = np.searchsorted(list(self.level_shifts), time, side="right")
        return {
            "trend": self.slope * time,
            "seasonal": self.amplitude * unit_circle(time / self.period).imag,
            "level": levels.take(n_shifts),
        }

    def _mean(self, X: np.ndarray) -> np.ndarray:
        mean = np.empty(len(X))
        for rows in blocks(len(X), 4):
            trend, seasonal, level = self._components(X[rows, 0]).values()
            np.add(trend + seasonal, level, out=mean[rows])
        return mean

    def _draw(
        self, n_samples: Any, rng: np.random.Generator, record: bool = False
    ) -> tuple[Any, np.ndarray]:
        X = np.arange(int(n_samples), dtype=np.float64).reshape(-1, 1)
        innovations = rng.standard_normal(len(X))
        # The first error comes from the stationary law, so there is no burn-in.
        innovations[0] = rng.standard_normal() / math.sqrt(1 - self.rho**2)
        error = lfilter([self.noise], [1, -self.rho], innovations)
        if record:
            columns = {**self._components(X[:, 0]), "error": error}
            self.components_ = pd.DataFrame(columns).rename_axis("time")
        error += self._mean(X)
        return X, error

"""Problems whose classes are drawn separately: a prior, and a density per class."""

from abc import abstractmethod
from typing import Any

import numpy as np
from scipy.special import ndtri, softmax

from sklearn_synth.truth._arrays import blocks
from sklearn_synth.truth._classification import ClassificationTruth
from sklearn_synth.truth._counts import Sizes, class_counts, draw_labels
from sklearn_synth.truth._integration import pick

# Between these, the square of a distance over a deviation stays finite. The floor
# also turns "no noise" into the limit of vanishing noise.
FARTHEST = 1e100
LEAST_NOISE = 1e-40


class ConditionalTruth(ClassificationTruth):
    """A problem that draws the class first, and X given the class."""

    priors: tuple[float, ...] | None

    @property
    def classes_(self) -> np.ndarray:
        return np.arange(2, dtype=np.int64)

    @property
    def priors_(self) -> np.ndarray:
        """The probability of each class before X is seen."""
        if self.priors is None:
            return np.full(len(self.classes_), 1 / len(self.classes_))
        return np.array(self.priors)

    @abstractmethod
    def _log_likelihood(self, X: np.ndarray) -> np.ndarray:
        """Return each class's log density, up to a constant for each row."""

    @abstractmethod
    def _draw_features(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return one row of X for each label."""

    def _posterior(self, X: np.ndarray) -> np.ndarray:
        return bayes_rule(self._log_likelihood(within_reach(X)), self.priors_)

    def _check_n_samples(self, n_samples: Sizes) -> None:
        self._check_size(n_samples)

    def _draw(
        self, n_samples: Any, rng: np.random.Generator, shuffle: bool = True
    ) -> tuple[Any, np.ndarray]:
        y = draw_labels(class_counts(n_samples, self.priors_), rng, shuffle)
        return self._draw_features(y, rng), y


class PlanarTruth(ConditionalTruth):
    """Clean points in the plane, placed by uniform variables, plus Gaussian noise."""

    noise: float
    _n_uniform = 1

    @property
    def n_features_in_(self) -> int:
        return 2

    @abstractmethod
    def _clean_points(self, y: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """Map labels and uniform values of shape (n, _n_uniform) to points."""

    def _draw_features(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        X = rng.standard_normal((len(y), 2))
        for rows in blocks(len(y), 4):
            block = X[rows]
            block *= self.noise
            uniform = rng.random((len(block), self._n_uniform))
            block += self._clean_points(y[rows], uniform)
        return X

    @property
    def _n_latent(self) -> int:
        return 3 + self._n_uniform

    def _latent_posterior(self, unit: np.ndarray) -> np.ndarray:
        clean = self._clean_points(pick(self.priors_, unit[:, 0]), unit[:, 3:])
        return self._posterior(clean + self.noise * ndtri(unit[:, 1:3]))


def within_reach(X: np.ndarray) -> np.ndarray:
    """Return points as float64, near enough that their squares do not overflow."""
    return np.clip(X.astype(np.float64, copy=False), -FARTHEST, FARTHEST)


def bayes_rule(log_likelihood: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Return the posterior."""
    possible = priors > 0
    log_joint = np.where(possible, log_likelihood, -np.inf)
    # Centre first: beside a huge log density, the priors would be rounded away.
    log_joint -= log_joint.max(axis=1, keepdims=True)
    log_joint += np.log(np.where(possible, priors, 1))
    return softmax(log_joint, axis=1)

"""The truth of a classification problem, and of its noisy labels."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import column_or_1d

from sklearn_synth._shares import check_numbers, check_shares
from sklearn_synth._validation import check_size
from sklearn_synth.truth._arrays import blocks
from sklearn_synth.truth._base import Truth
from sklearn_synth.truth._counts import Sizes
from sklearn_synth.truth._integration import integrate_unit_cube


class ClassificationTruth(ClassifierMixin, Truth):
    """The best possible classifier for a generated problem, already fitted.

    A generator returns one with ``return_truth=True``; this base class is public for
    ``isinstance`` and type annotations. A truth goes wherever a fitted classifier
    does. `fit` learns nothing and :func:`~sklearn.base.clone` keeps it whole, so it
    can stand beside real models in cross-validation.

    It takes complete rows, in the units that the generator gave them. Without noise,
    its posterior away from the data is the limit as the noise vanishes: the nearest
    class takes all. Where the classes are drawn separately, ``priors_`` holds their
    shares.

    Posteriors are closed forms, except for spirals and moons. Those are integrated to
    within 1e-6, and a probability below about 1e-10 may be given as 0.

    See Also
    --------
    RegressionTruth : The same for a continuous target.

    Examples
    --------
    >>> from sklearn_synth import make_xor
    >>> X, y, truth = make_xor(noise=0.05, random_state=0, return_truth=True)
    >>> truth.predict_proba([[0.5, 0.5], [0.5, -0.05]]).round(3)
    array([[0.   , 1.   ],
           [0.841, 0.159]])
    >>> round(truth.bayes_error_, 4)
    0.0391
    >>> noisy = truth.with_label_noise([[0.9, 0.1], [0.1, 0.9]])
    >>> round(noisy.bayes_error_, 2)
    0.13
    """

    @property
    @abstractmethod
    def classes_(self) -> np.ndarray:
        """The class labels, in the order of the columns of `predict_proba`."""

    @abstractmethod
    def _posterior(self, X: Any) -> np.ndarray:
        """Return the class probabilities for one block of checked rows."""

    @property
    @abstractmethod
    def _n_latent(self) -> int:
        """Number of uniform variables that `_latent_posterior` takes."""

    @abstractmethod
    def _latent_posterior(self, unit: np.ndarray) -> np.ndarray:
        """Map uniform points of the unit cube to the posteriors of random rows."""

    @property
    def _width(self) -> int:
        """Cells of working memory that the posterior needs for one row."""
        return self.n_features_in_ + len(self.classes_)

    @cached_property
    def bayes_error_(self) -> float:
        """The lowest error rate that any classifier can reach, to within 5e-4.

        It is computed on first use, and is the same on every run.
        """
        return self._bayes_error()

    def _bayes_error(self) -> float:
        return integrate_unit_cube(
            lambda unit: 1 - self._latent_posterior(unit).max(axis=1),
            self._n_latent,
            self._width,
        )

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the true probability of each class at each point.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Any points.

        Returns
        -------
        posterior : ndarray of shape (n_samples, n_classes)
            Columns follow `classes_`.
        """
        points = self._check_X(X)
        shape = len(points), len(self.classes_)
        check_size(f"A posterior of shape {shape}", *shape)
        posterior = np.empty(shape)
        for rows, block in self._posteriors(points):
            posterior[rows] = block
        return posterior

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most probable class at each point.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Any points.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The decisions of the Bayes classifier.
        """
        points, classes = self._check_X(X), self.classes_
        y = np.empty(len(points), dtype=np.int64)
        for rows, block in self._posteriors(points):
            y[rows] = classes[block.argmax(axis=1)]
        return y

    def with_label_noise(self, transition_matrix: ArrayLike) -> "ClassificationTruth":
        """Return the truth of labels that were changed at random, whatever X is.

        Parameters
        ----------
        transition_matrix : float or array-like of shape (n_classes, n_classes)
            The chance that a true class (row) is observed as each class (column), in
            the order of `classes_`. Rows sum to 1. A number is the chance of a flip
            to any other class, as the rate of a :class:`LabelFlipper` is.

        Returns
        -------
        truth : ClassificationTruth
            Its posterior, Bayes error and samples are those of the observed labels.
        """
        n_classes = len(self.classes_)
        matrix = check_numbers(transition_matrix, "transition_matrix")
        if matrix.ndim == 0:
            other = matrix / max(n_classes - 1, 1)
            matrix = np.where(np.eye(n_classes, dtype=bool), 1 - matrix, other)
        matrix = check_shares(matrix, "transition_matrix", (n_classes, n_classes))
        return LabelNoiseTruth(self, matrix)

    def _posteriors(self, X: Any) -> Iterator[tuple[slice, np.ndarray]]:
        for rows in blocks(len(X), self._width):
            yield rows, self._posterior(X[rows])

    def _check_target(self, y: ArrayLike) -> None:
        classes = set(self.classes_.tolist())
        for label in pd.unique(column_or_1d(y, input_name="y")).tolist():
            if label not in classes:
                raise ValueError(
                    f"y holds the label {label!r}, but this truth is of a problem "
                    f"with the classes {self.classes_}."
                )


@dataclass(eq=False, repr=False)
class LabelNoiseTruth(ClassificationTruth):
    """Another truth, seen through a transition matrix."""

    truth: ClassificationTruth
    transition_matrix: np.ndarray

    def __post_init__(self) -> None:
        self.as_frame = self.truth.as_frame

    @property
    def classes_(self) -> np.ndarray:
        return self.truth.classes_

    @property
    def n_features_in_(self) -> int:
        return self.truth.n_features_in_

    @property
    def _n_latent(self) -> int:
        return self.truth._n_latent

    @property
    def _width(self) -> int:
        return self.truth._width

    def _feature_names(self) -> list[str]:
        return self.truth._feature_names()

    def _check_X(self, X: Any) -> Any:
        return self.truth._check_X(X)

    def _check_n_samples(self, n_samples: Sizes) -> None:
        self.truth._check_n_samples(n_samples)

    def _posterior(self, X: Any) -> np.ndarray:
        return self._observe(self.truth._posterior(X))

    def _latent_posterior(self, unit: np.ndarray) -> np.ndarray:
        return self._observe(self.truth._latent_posterior(unit))

    def _observe(self, posterior: np.ndarray) -> np.ndarray:
        # Rounding can pass 1, and scikit-learn's metrics refuse that.
        return np.minimum(posterior @ self.transition_matrix, 1)

    def _draw(self, n_samples: Any, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
        X, clean = self.truth._draw(n_samples, rng)
        y = np.empty_like(clean)
        for label, chances in zip(self.classes_, self.transition_matrix, strict=True):
            rows = np.flatnonzero(clean == label)
            y[rows] = rng.choice(self.classes_, len(rows), p=chances)
        return X, y

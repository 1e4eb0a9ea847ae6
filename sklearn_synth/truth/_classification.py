"""The truth of a classification problem."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import column_or_1d

from sklearn_synth._shares import check_numbers, check_shares
from sklearn_synth._sklearn import validate_params
from sklearn_synth.distributions._mechanism import Labels, Mechanism
from sklearn_synth.distributions.damage._noisy_target import LabelNoise
from sklearn_synth.truth._after import uniform_flips
from sklearn_synth.truth._base import Truth
from sklearn_synth.truth._user_functions import UserPosterior, user_features


class ClassificationTruth(ClassifierMixin, Truth):
    """The best possible classifier for a generated problem, already fitted.

    A generator returns one with ``return_truth=True``, and `from_functions` makes one
    for a problem of your own. A truth goes wherever a fitted classifier does. `fit`
    learns nothing and :func:`~sklearn.base.clone` keeps it whole, so it can stand
    beside real models in cross-validation.

    It takes rows as the generator gave them; `after` gives the truth of damaged ones.
    Without noise, its posterior away from the data is the limit as the noise vanishes:
    the nearest class takes all.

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

    @classmethod
    @validate_params({"sample_X": [callable], "posterior": [callable]})
    def from_functions(
        cls,
        sample_X: Callable[[int, np.random.Generator], Any],
        posterior: Callable[[Any], ArrayLike],
    ) -> Self:
        """Return the truth of a problem of your own.

        Parameters
        ----------
        sample_X : callable
            ``sample_X(n, rng)`` returns n independent rows, as an array or a frame,
            drawn with the NumPy ``Generator`` `rng`. A column of text whose levels
            are rarer than 1 in 1,000 needs a categorical dtype.
        posterior : callable
            ``posterior(X)`` returns the chance of each class, of shape
            (n_samples, n_classes), or for two classes that of class 1.

        Returns
        -------
        truth : ClassificationTruth
            Its classes are 0, 1 and so on. It can be pickled if the functions can.

        Examples
        --------
        >>> from sklearn_synth import ClassificationTruth
        >>> truth = ClassificationTruth.from_functions(
        ...     lambda n, rng: rng.random((n, 1)), lambda X: X[:, 0]
        ... )
        >>> round(truth.bayes_error_, 2)
        0.25
        """
        features, schema = user_features(sample_X)
        rows = features.sample(7, np.random.default_rng(0))
        shape = np.shape(posterior(schema.decode(rows.copy())))
        n_outputs = max(shape[1], 2) if len(shape) > 1 else None
        chances = UserPosterior(posterior, schema, "posterior", n_outputs)
        target = Labels(chances, np.arange(chances(rows).shape[1], dtype=np.int64))
        inputs = np.ones(schema.n_columns, dtype=bool)
        return cls(Mechanism(features, target, inputs, "Functions"), schema)

    @property
    def classes_(self) -> np.ndarray:
        """The class labels, in the order of the columns of `predict_proba`."""
        return np.array(self._distribution.classes)

    @cached_property
    def priors_(self) -> np.ndarray:
        """The probability of each class before X is seen."""
        return self._distribution.class_shares()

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
        return self._evaluate(X, np.asarray, len(self.classes_))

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
        classes = self.classes_
        return self._evaluate(
            X, lambda posterior: classes[posterior.argmax(axis=1)], dtype=classes.dtype
        )

    def with_label_noise(self, transition_matrix: ArrayLike) -> "ClassificationTruth":
        """Return the truth of labels that were changed at random, whatever X is.

        This is ``after(LabelFlipper(...))``, without the corruptor.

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
            matrix = uniform_flips(float(matrix), n_classes)
        matrix = check_shares(matrix, "transition_matrix", (n_classes, n_classes))
        return type(self)(LabelNoise(self._distribution, matrix), self._schema)

    def _check_target(self, y: ArrayLike) -> None:
        classes = set(self.classes_.tolist())
        for label in pd.unique(column_or_1d(y, input_name="y")).tolist():
            if label not in classes:
                raise ValueError(
                    f"y holds the label {label!r}, but this truth is of a problem "
                    f"with the classes {self.classes_}."
                )

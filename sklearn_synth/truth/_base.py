"""What every truth shares: sampling, containers, and being a fitted estimator."""

import copy
from abc import ABC, abstractmethod
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_consistent_length

from sklearn_synth._random import RandomStateLike, as_generator
from sklearn_synth._sklearn import validate_params
from sklearn_synth._validation import COUNT, RANDOM_STATE, check_size, reading_numbers
from sklearn_synth.truth._counts import Sizes, total_rows


class Problem(ABC):
    """A distribution of (X, y) that rows can be drawn from."""

    as_frame: bool = False

    @property
    @abstractmethod
    def n_features_in_(self) -> int:
        """Number of features."""

    @abstractmethod
    def _draw(self, n_samples: Any, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
        """Return X and y, before they are put into their containers."""

    @validate_params(
        {"n_samples": [COUNT, "array-like"], "random_state": RANDOM_STATE},
        prefer_skip_nested_validation=True,
    )
    def sample(
        self, n_samples: Sizes, random_state: RandomStateLike = None
    ) -> tuple[Any, Any]:
        """Draw fresh rows of the same problem.

        Parameters
        ----------
        n_samples : int or array-like of shape (n_classes,)
            Number of rows. Where classes are drawn separately, a total is split
            among them by their priors, to the nearest row, and one count per class
            works too.
        random_state : int, RandomState, Generator or None, default=None
            Source of randomness. Use another seed than the generator had: the same
            one may repeat its draws.

        Returns
        -------
        X : ndarray or DataFrame
            The features, in the container that the generator gave.
        y : ndarray or Series of shape (n_samples,)
            The target.
        """
        return self._generate(n_samples, random_state)

    def _generate(
        self,
        n_samples: Sizes,
        random_state: RandomStateLike,
        return_truth: bool = False,
        **options: bool,
    ) -> tuple[Any, ...]:
        """Return what a generator returns; `options` go to `_draw`."""
        self._check_n_samples(n_samples)
        X, y = self._draw(n_samples, as_generator(random_state), **options)
        return self._package(X, y, return_truth)

    def _check_n_samples(self, n_samples: Any) -> None:
        if not np.isscalar(n_samples):
            raise ValueError(
                "n_samples must be one integer, as this problem has no classes that "
                f"are drawn separately, got {n_samples!r}."
            )
        self._check_size(n_samples)

    def _check_size(self, n_samples: Any) -> None:
        shape = total_rows(n_samples), self.n_features_in_
        check_size(f"X of shape {shape} (n_samples, n_features)", *shape)

    def _package(self, X: Any, y: Any, return_truth: bool) -> tuple[Any, ...]:
        if self.as_frame:
            X = pd.DataFrame(X, columns=self._feature_names(), copy=False)
            y = pd.Series(y, name="target", copy=False)
        return (X, y, self) if return_truth else (X, y)

    def _feature_names(self) -> list[str]:
        return [f"x{i}" for i in range(self.n_features_in_)]

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)


class Truth(Problem, BaseEstimator):
    """A problem that is also its own best model."""

    @property
    def feature_names_in_(self) -> np.ndarray:
        """Names of the features, if the generator gave a frame."""
        if not self.as_frame:
            raise AttributeError("feature_names_in_ needs as_frame=True.")
        return np.array(self._feature_names(), dtype=object)

    def fit(
        self, X: Any, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn nothing, but refuse data that plainly belongs to another problem.

        Only the columns and the kind of target are checked, so damaged training data
        passes. Rescaled features pass too, and then give wrong predictions: a truth
        needs the features as the generator gave them.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Features.
        y : array-like of shape (n_samples,), default=None
            Target.
        sample_weight : array-like of shape (n_samples,), default=None
            Has no effect, as nothing is learned.

        Returns
        -------
        self : object
            The truth, unchanged.
        """
        X = self._check_columns(X)
        if y is not None:
            check_consistent_length(X, y, sample_weight)
            self._check_target(y)
        return self

    def set_params(self, **params: Any) -> Self:
        """Refuse any change: a truth describes the data that it came with.

        Parameters
        ----------
        **params : dict
            Must be empty.

        Returns
        -------
        self : object
            The truth, unchanged.
        """
        if params:
            raise ValueError(
                f"Cannot set {sorted(params)} on a truth, which would no longer match "
                "its data. Call the generator again with the new parameters."
            )
        return self

    @abstractmethod
    def _check_target(self, y: ArrayLike) -> None:
        """Raise if this problem cannot have produced `y`."""

    def _check_columns(self, X: Any) -> Any:
        """Return a frame as it is and all else as an array, if the columns are ours."""
        frame = nw.from_native(X, eager_only=True, pass_through=True)
        if isinstance(frame, nw.DataFrame):
            self._check_names(frame.columns)
        elif not isinstance(X, np.ndarray):
            # As objects, the numbers in rows of mixed types stay numbers.
            X = np.asarray(X, dtype=object)
        if X.shape[1:] != (self.n_features_in_,):
            raise ValueError(
                f"X must be dense, of shape (n_samples, {self.n_features_in_}) as the "
                f"generator gave it, got shape {X.shape}."
            )
        return X

    def _check_names(self, names: list[Any]) -> None:
        positions = range(len(names))
        unnamed = list(positions), [f"column_{i}" for i in positions]
        expected = self._feature_names()
        if names != expected and names not in unnamed:
            raise ValueError(
                f"X must have the columns {_abridge(expected)}, in that order, got "
                f"{_abridge(names)}. Select or rename them, or pass an array."
            )

    def _check_X(self, X: Any) -> Any:
        """Return finite features that can be sliced by row."""
        X = self._check_columns(X)
        with reading_numbers(X):
            return check_array(X, input_name="X")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def __dir__(self) -> list[str]:
        # scikit-learn's dir() and HTML display read every attribute that is listed,
        # which would start the integration.
        lazy = {"bayes_error_"} - vars(self).keys()
        names = set(object.__dir__(self)) - lazy
        return [name for name in names if hasattr(self, name)]


def _abridge(names: list[Any]) -> str:
    return np.array2string(np.fromiter(names, object), separator=", ", threshold=12)

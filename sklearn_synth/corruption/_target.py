"""The base of the corruptors that change y."""

from abc import ABCMeta, abstractmethod
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
from narwhals.dependencies import is_pandas_dataframe, is_polars_dataframe
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, validate_data

from sklearn_synth._frames import header
from sklearn_synth._random import RandomStateLike, derive_generator, resolve_seed
from sklearn_synth._sklearn import fit_context
from sklearn_synth._validation import RANDOM_STATE, RATE
from sklearn_synth.corruption._target_containers import read_target, write_target

_CHUNK = 2**16


def count_of(rate: float, n_cells: int) -> int:
    """Return how many cells a rate changes."""
    return round(float(rate) * n_cells)


def lowest(keys: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of the `count` lowest keys.

    Keys do not depend on the rate, so a higher rate keeps a lower one's positions.
    """
    if count == 0:
        return np.empty(0, dtype=np.intp)
    positions = np.flatnonzero(keys <= np.partition(keys, count - 1)[count - 1])
    if len(positions) > count:
        positions = positions[np.argsort(keys[positions], kind="stable")[:count]]
    return positions


def draw_lowest(
    rng: np.random.Generator, counts: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Draw a 64-bit key for every cell; return the low keys' positions, and those keys.

    They include the lowest `counts` in groups of cells with these `sizes`: the bound
    lies ten standard deviations beyond what any group needs.
    """
    needed = counts + 10 * np.sqrt(counts) + 50
    share = np.max(needed / np.maximum(sizes, 1), where=counts > 0, initial=0)
    bound, n_cells = min(int(share * 2**64), 2**64 - 1), sizes.sum()
    positions, kept = [], []
    for start in range(0, n_cells, _CHUNK):
        keys = rng.bit_generator.random_raw(min(_CHUNK, n_cells - start))
        low = np.flatnonzero(keys <= bound)
        positions.append(start + low)
        kept.append(keys[low])
    return np.concatenate(positions), np.concatenate(kept)


class TargetCorruptor(BaseEstimator, metaclass=ABCMeta):
    """Checks, containers and seeds for a subclass that writes `_corrupt`.

    There is no ``transform``: scikit-learn's Pipeline would call it and go on with the
    clean y.
    """

    strength_parameter: ClassVar[str] = "rate"
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "rate": [RATE],
        "random_state": RANDOM_STATE,
    }
    random_state: RandomStateLike

    @abstractmethod
    def _corrupt(
        self, X: Any, y: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return a corrupted copy of y, and the mask of the cells that changed.

        y has shape (n_samples, n_outputs). X is as the user gave it.
        """

    def fit(self, X: Any, y: Any) -> Self:
        """Choose what to corrupt, as `fit_resample` does, without returning it.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of length n_samples
            The features.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The clean target.

        Returns
        -------
        self : object
            The corruptor, with ``mask_`` set.
        """
        self.fit_resample(X, y)
        return self

    @fit_context(prefer_skip_nested_validation=True)
    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Return X as it is, and a corrupted copy of y.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of length n_samples
            The features. Only mechanisms that depend on them read their values.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The clean target.

        Returns
        -------
        X : array-like, sparse matrix or data frame of length n_samples
            The very object that was passed.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The corrupted target. A list, an array, or a pandas or polars series or
            frame keeps its type, index and names.
        """
        self.__dict__.pop("mask_", None)  # A failed fit leaves no stale mask.
        is_frame = is_pandas_dataframe(X) or is_polars_dataframe(X)
        columns = header(list(X.columns), X.shape[1]) if is_frame else X
        validate_data(self, columns, y, skip_check_array=True)
        clean = read_target(y)
        check_consistent_length(X, clean)
        self.seed_ = resolve_seed(self.random_state)
        rng = derive_generator(self.seed_, type(self).__name__)
        corrupted, mask = self._corrupt(X, clean.reshape(len(clean), -1), rng)
        self.mask_ = mask.reshape(clean.shape)
        return X, self._restore(corrupted.reshape(clean.shape), y)

    def _restore(self, corrupted: np.ndarray, y: Any) -> Any:
        return write_target(corrupted, like=y)

    def __getattr__(self, name: str) -> NoReturn:
        message = f"{type(self).__name__!r} object has no attribute {name!r}"
        if name in ("transform", "fit_transform"):
            message += ", because it changes y and not X. Call fit_resample(X, y)."
        raise AttributeError(message)

    def __str__(self) -> str:
        # scikit-learn quotes this when it refuses a step that has no transform.
        return f"{self!r} [changes y: chain it with sklearn_synth.make_pipeline]"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "mask_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.no_validation = True  # X passes through, whatever it holds
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        return tags

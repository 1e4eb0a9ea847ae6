"""The bases of the corruptors that change y or drop rows, and how they pick rows.

They pick an exact number. Each row gets a random key that does not depend on the rate,
and the lowest keys are taken, so a higher rate takes the same rows and more.
"""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, validate_data

from sklearn_synth._frames import (
    Table,
    header,
    holds_classes,
    is_frame,
    read_table,
    read_target,
)
from sklearn_synth._random import derive_generator, resolve_seed
from sklearn_synth._sklearn import fit_context
from sklearn_synth.corruption._base import Corruptor


class Sampler(Corruptor):
    """A corruptor that returns a new y as well as X.

    There is no ``transform``: scikit-learn's Pipeline would call it and go on with the
    clean y.
    """

    _effect: ClassVar[str]  # what it does, for messages
    _record: ClassVar[str]  # the fitted attribute that says what was done

    @abstractmethod
    def _resample(self, X: Any, y: Any, rng: np.random.Generator) -> tuple[Any, Any]:
        """Return the new X and y, and set the attribute that `_record` names."""

    def fit(self, X: Any, y: Any = None) -> Self:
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
            The fitted corruptor.
        """
        self.fit_resample(X, y)
        return self

    @fit_context(prefer_skip_nested_validation=True)
    def fit_resample(self, X: Any, y: Any = None) -> tuple[Any, Any]:
        """Return the corrupted X and y, in containers like those given.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of length n_samples
            The features. Only mechanisms that depend on them read their values.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The clean target.

        Returns
        -------
        X : array-like, sparse matrix or data frame of length n_samples_new
            The rows that were kept. A corruptor of the target returns X itself.
        y : array-like of shape (n_samples_new,) or (n_samples_new, n_outputs)
            Their target.
        """
        self.__dict__.pop(self._record, None)  # A failed fit leaves nothing stale.
        columns = header(read_table(X)) if is_frame(X) else X
        validate_data(self, columns, y, skip_check_array=True)
        self.seed_ = resolve_seed(self.random_state)
        return self._resample(X, y, derive_generator(self.seed_, type(self).__name__))

    def __getattr__(self, name: str) -> NoReturn:
        message = f"{type(self).__name__!r} object has no attribute {name!r}"
        if name in ("transform", "fit_transform"):
            message += f", because it {self._effect}. Call fit_resample(X, y)."
        raise AttributeError(message)

    def __str__(self) -> str:
        # scikit-learn quotes this when it refuses a step that has no transform.
        return f"{self!r} [{self._effect}: chain it with sklearn_synth.make_pipeline]"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, self._record)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.no_validation = True  # X passes through, whatever it holds
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags


class TargetCorruptor(Sampler):
    """Checks and containers for a subclass that writes `_corrupt`."""

    strength_parameter = "rate"
    _effect, _record = "changes y", "mask_"

    @abstractmethod
    def _corrupt(
        self, X: Any, y: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return a corrupted copy of y, and the mask of the cells that changed.

        y has shape (n_samples, n_outputs). X is as the user gave it.
        """

    def _resample(self, X: Any, y: Any, rng: np.random.Generator) -> tuple[Any, Any]:
        clean = read_target(y)
        check_consistent_length(X, clean)
        columns = clean.reshape(len(clean), -1)
        new, mask = (a.reshape(columns.shape) for a in self._corrupt(X, columns, rng))
        self.mask_ = mask.reshape(clean.shape)
        if is_frame(y):
            return X, self._write(read_table(y), new, mask)
        shaped = new.reshape(clean.shape)
        return X, shaped.tolist() if isinstance(y, list | tuple) else shaped

    def _write(self, table: Table, new: np.ndarray, mask: np.ndarray) -> Any:
        """Return the new values in a frame or series like the table's."""
        if new.dtype.kind in "biuf" and "category" not in table.kinds:
            blocks = [
                replace(b, values=new[b.index].astype(b.values.dtype, copy=False))
                for b in table.select()
            ]
            return table.with_numbers(blocks)
        changed = enumerate(map(np.flatnonzero, mask.T))
        return table.with_values({j: (r, new[r, j]) for j, r in changed if len(r)})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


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
    keys = rng.bit_generator.random_raw(sizes.sum())
    low = np.flatnonzero(keys <= min(int(share * 2**64), 2**64 - 1))
    return low, keys[low]


def lowest_in_groups(
    rng: np.random.Generator, counts: np.ndarray, sizes: np.ndarray, codes: np.ndarray
) -> np.ndarray:
    """Draw `counts` cells from each group; return them by group, and then by key."""
    pool, keys = draw_lowest(rng, counts, sizes)
    pool = pool[np.argsort(keys)]
    groups = codes[pool].astype(np.min_scalar_type(len(sizes)))  # sorts by radix
    pool = pool[np.argsort(groups, kind="stable")]
    found = np.bincount(groups, minlength=len(sizes))
    starts = found.cumsum() - found
    return pool[np.arange(len(pool)) < np.repeat(starts + counts, found)]


def encode_labels(
    y: np.ndarray, owner: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sorted classes, their sizes, and each cell's position among them."""
    if y.shape[1] == 1 and y.dtype == np.intp and 0 <= y.min() < y.max() < len(y):
        sizes = np.bincount(y[:, 0])
        if sizes.all():  # The usual labels, 0 to k - 1, are their own positions.
            return np.arange(len(sizes)), sizes, y[:, 0]
    # Told to expect few labels, pandas does not size its table for one a row.
    codes, found = pd.factorize(y.ravel(), size_hint=1024)
    if codes.min() < 0:
        raise ValueError(
            f"y has {np.sum(codes < 0)} missing labels. Drop or fill those rows first."
        )
    if y.shape[1] > 1:
        classes = _indicator_values(found)
    else:
        classes = _sorted_classes(found, len(y), owner)
    positions = np.searchsorted(classes, found)
    sizes = np.zeros(len(classes), dtype=np.intp)
    sizes[positions] = np.bincount(codes)
    return classes, sizes, positions.astype(np.min_scalar_type(len(classes)))[codes]


def _indicator_values(found: np.ndarray) -> np.ndarray:
    if others := [value for value in found.tolist() if value not in (0, 1)]:
        raise ValueError(
            f"A y of several columns should be a multilabel matrix of 0 and 1, but it "
            f"holds {others[0]!r}. Flip columns of other labels one at a time."
        )
    return np.array([0, 1]).astype(found.dtype)


def _sorted_classes(found: np.ndarray, n_samples: int, owner: str) -> np.ndarray:
    if not holds_classes(found, declared=True):
        raise ValueError(
            f"y is continuous (it holds {next(x for x in found.tolist() if x % 1)}), "
            f"and {owner} needs class labels. For a regression target use "
            "ResponseContaminator or CovariateShift."
        )
    if len(found) == 1:
        raise ValueError(
            f"y has one class only ({found.tolist()[0]!r}, n_samples={n_samples}), and "
            f"{owner} needs two or more."
        )
    try:
        return np.sort(found)
    except TypeError as error:
        raise ValueError(
            f"y mixes labels of types that cannot be sorted ({error}). Convert them to "
            "one type."
        ) from error

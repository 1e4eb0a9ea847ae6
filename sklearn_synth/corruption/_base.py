"""What every corruptor promises, and the base of those that are samplers.

A corruptor never modifies its input, and returns the kind of container that it got.
It draws from a stream of its own, and at one seed a higher strength does the same
damage and more. It damages features as a transformer, or the target or the choice of
rows as a sampler.
"""

import re
import textwrap
from abc import ABCMeta, abstractmethod
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from sklearn_synth._frames import Table, header, is_frame, read_table
from sklearn_synth._random import RandomStateLike, derive_generator, resolve_seed
from sklearn_synth._sklearn import fit_context
from sklearn_synth._validation import RANDOM_STATE


class Corruptor(BaseEstimator, metaclass=ABCMeta):
    """An estimator with a seed, a strength, and a record of the columns of X."""

    #: The parameter that a robustness curve varies by default.
    strength_parameter: ClassVar[str]
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "random_state": RANDOM_STATE
    }
    # This replaces "{common_attributes}" in the docstring of a subclass.
    _common_attributes = """
        seed_ : int
            The seed in use.
        n_features_in_ : int
            The number of columns of X in `fit`.
        feature_names_in_ : ndarray of shape (`n_features_in_`,)
            Their names, if those were distinct strings."""
    random_state: RandomStateLike
    _kinds: dict[int, str]  # of the columns whose values were learned

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if cls.__doc__:
            text = textwrap.dedent(cls._common_attributes).strip()
            cls.__doc__ = re.sub(
                r"( *){common_attributes}",
                lambda found: textwrap.indent(text, found[1]),
                cls.__doc__,
            )

    def _read(self, X: Any, *, reset: bool) -> Table:
        table = read_table(X)
        if 0 in table.shape:
            raise ValueError(f"X is empty: its shape is {table.shape}.")
        validate_data(self, header(table), reset=reset, skip_check_array=True)
        return table

    def _read_fitted(self, X: Any) -> Table:
        check_is_fitted(self)
        table = self._read(X, reset=False)
        for position, then in self._kinds.items():
            now = table.kinds[position]
            # Any value can be looked up among levels, and a boolean is 0 or 1.
            if then in (now, "category") or {then, now} == {"boolean", "number"}:
                continue
            if table.column(position).observed().any():
                raise ValueError(
                    f"X has {now} values in {table.describe(position)}, which had "
                    f"{then} values in fit. Convert it to the type it had then."
                )
        return table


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

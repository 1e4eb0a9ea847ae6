"""What every corruptor promises, and the base of those that are samplers.

A corruptor never modifies its input, and returns the kind of container that it got.
It draws from a stream of its own, and at one seed a higher strength does the same
damage and more. It damages features as a transformer, or the target or the choice of
rows as a sampler.

A corruptor is a dataclass of its parameters, which gives it the constructor that
scikit-learn expects: one that stores its arguments and does nothing else.
"""

import re
import textwrap
from abc import ABCMeta
from datetime import date
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from sklearn_synth._frames import Table, header, read_table
from sklearn_synth._random import RandomStateLike
from sklearn_synth._sklearn import Interval, StrOptions
from sklearn_synth._validation import RANDOM_STATE, RATE

_COLUMNS = [None, Integral, str, slice, "array-like", callable]
#: The constraints of the parameters that several corruptors have.
CONSTRAINTS: dict[str, list[Any]] = {
    "rate": [RATE],
    "strength": [Interval(Real, -100, 100, closed="both")],
    "depends_on": _COLUMNS,
    "missing_value": [None, Real, str, date, np.datetime64],
    "plausible": ["boolean"],
    "columns": _COLUMNS,
    "apply_to": [StrOptions({"both", "train", "test"})],
    "random_state": RANDOM_STATE,
}


class Corruptor(BaseEstimator, metaclass=ABCMeta):
    """An estimator with a seed, a strength, and a record of the columns of X."""

    #: The parameter that a robustness curve varies by default.
    strength_parameter: ClassVar[str]
    _parameter_constraints = CONSTRAINTS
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

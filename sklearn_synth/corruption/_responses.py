"""Gross errors in a regression target."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklearn_synth._frames import Table, check_not_misread, read_table
from sklearn_synth._random import RandomStateLike
from sklearn_synth._sklearn import StrOptions
from sklearn_synth._validation import FINITE
from sklearn_synth.corruption._base import CONSTRAINTS
from sklearn_synth.corruption._columns import CONTENTS, robust_std
from sklearn_synth.corruption._geometry import distances_from_center, standardize
from sklearn_synth.corruption._samplers import TargetCorruptor, count_of, lowest

_AUTO_DEVIATIONS = 10


@dataclass(eq=False, repr=False)
class ResponseContaminator(TargetCorruptor):
    """Shift an exact share of the responses, as gross errors would.

    It acts on training data only, through `fit_resample`. Chain it with
    :func:`~sklearn_synth.make_pipeline`, or wrap a model in
    :class:`~sklearn_synth.CorruptedTargetRegressor`.

    Parameters
    ----------
    rate : float in [0, 1], default=0.1
        Exactly ``round(rate * n_samples)`` responses are shifted; in a 2-D target, that
        many whole rows. Missing responses stay missing and are not counted, column by
        column. With one seed, a response that is shifted at one rate is shifted, the
        same way, at every higher rate.
    shift : "auto", float or array-like of shape (n_outputs,), default="auto"
        What is added, in the units of y. "auto" is ten robust standard deviations of
        each output. An integer target comes back as floats.
    symmetric : bool, default=False
        If True, each chosen row goes up or down, by the toss of a coin.
    mechanism : {"random", "leverage"}, default="random"
        Which rows are shifted.

        - "random": any row as likely as any other.
        - "leverage": those farthest from the centre of X. See the notes.
    random_state : int, RandomState, Generator or None, default=None
        Pass an int for the same contamination in every call.

    Attributes
    ----------
    shift_ : float or ndarray of shape (n_outputs,)
        The shift in the units of y: an array if y has several columns.
    mask_ : ndarray of bool, with the shape of y
        True where the response changed.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if those were distinct strings.

    See Also
    --------
    LabelFlipper : The counterpart for classification.

    Notes
    -----
    "leverage" takes the Euclidean distance from the mean row, and breaks ties at
    random. Numbers and dates are standardized, with gaps at the mean; text and
    categories are one-hot encoded, with gaps as a level, so that rare levels lie far
    out. Where columns are uncorrelated, this ranks rows as the diagonal of the hat
    matrix does; it takes no account of correlation.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import ResponseContaminator
    >>> X = np.arange(10).reshape(-1, 1)
    >>> contaminator = ResponseContaminator(0.2, shift=50, mechanism="leverage")
    >>> _, y = contaminator.fit_resample(X, np.arange(10))
    >>> y
    array([50.,  1.,  2.,  3.,  4.,  5.,  6.,  7.,  8., 59.])
    """

    rate: float = 0.1
    _: KW_ONLY
    shift: str | float | ArrayLike = "auto"
    symmetric: bool = False
    mechanism: str = "random"
    random_state: RandomStateLike = None

    _parameter_constraints = CONSTRAINTS | {
        "shift": [StrOptions({"auto"}), FINITE, "array-like"],
        "symmetric": ["boolean"],
        "mechanism": [StrOptions({"random", "leverage"})],
    }

    def _corrupt(
        self, X: Any, y: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        responses = _as_floats(y)
        shifts = self._shifts(responses)
        keys = rng.bit_generator.random_raw(len(y))
        # A key's high bits choose the row; its lowest bit is the coin.
        order = _by_leverage(X, keys) if self.mechanism == "leverage" else keys
        mask = np.zeros(y.shape, dtype=bool)
        for j in np.flatnonzero(shifts):
            rows = self._choose(order, present=~np.isnan(responses[:, j]))
            signs = np.where(keys[rows] & 1, 1, -1) if self.symmetric else 1
            responses[rows, j] = _shifted(responses[rows, j], signs * shifts[j])
            mask[rows, j] = True
        self.shift_ = shifts if len(shifts) > 1 else float(shifts[0])
        return responses, mask

    def _choose(self, order: np.ndarray, present: np.ndarray) -> np.ndarray:
        if present.all():
            return lowest(order, count_of(self.rate, len(order)))
        rows = np.flatnonzero(present)
        return rows[lowest(order[rows], count_of(self.rate, len(rows)))]

    def _shifts(self, y: np.ndarray) -> np.ndarray:
        if isinstance(self.shift, str):
            spreads = np.array([robust_std(column) for column in y.T])
            if not spreads.all():
                raise ValueError(
                    f"shift='auto' needs a spread, but output {spreads.argmin()} of y "
                    f"is constant (n_samples={len(y)}). Give shift in the units of y."
                )
            return _AUTO_DEVIATIONS * spreads
        shifts = np.asarray(self.shift)
        is_finite = shifts.dtype.kind in "iuf" and np.isfinite(shifts).all()
        if not is_finite or shifts.shape not in ((), y.shape[1:]):
            raise ValueError(
                f"shift should be 'auto', a finite number, or one for each of the "
                f"{y.shape[1]} outputs of y, got {self.shift!r}."
            )
        return np.full(y.shape[1], shifts, dtype=np.float64)

    def _write(self, table: Table, new: np.ndarray, mask: np.ndarray) -> Any:
        return table.with_floats(np.arange(table.shape[1]), new)


def _as_floats(y: np.ndarray) -> np.ndarray:
    """Return a floating copy of the responses, with NaN in the gaps."""
    table = read_table(y)
    for position in np.flatnonzero(table.kinds != "number").tolist():
        check_not_misread(table, position, "y")
        raise ValueError(
            f"y should hold numbers, got {CONTENTS[table.kinds[position]]}. For class "
            "labels use LabelFlipper."
        )
    table.check_exact_as_float(table.select())
    numbers = y.copy() if y.dtype.kind == "f" else table.numbers(np.arange(y.shape[1]))
    if np.isinf(numbers).any():
        raise ValueError("y holds infinity, which no shift changes. Drop those rows.")
    if (empty := np.isnan(numbers).all(axis=0)).any():
        raise ValueError(f"Every value of output {empty.argmax()} of y is missing.")
    return numbers


def _by_leverage(X: Any, keys: np.ndarray) -> np.ndarray:
    """Return keys that are lowest far from the centre, with ties settled by `keys`."""
    distances = distances_from_center(standardize(X))
    if distances.min() == distances.max():
        raise ValueError(
            "mechanism='leverage' has no rows to prefer: all are equally far from the "
            "centre of X. Use mechanism='random'."
        )
    # Complex numbers sort by their real part, and then by their imaginary part.
    return -distances + 1j * keys


def _shifted(clean: np.ndarray, shift: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        shifted = (clean + shift).astype(clean.dtype)
    if (lost := (shifted == clean) | np.isinf(shifted)).any():
        raise ValueError(
            f"A shift of {np.abs(shift).max():g} vanishes or overflows when added to "
            f"the response {clean[lost][0]:g} in {clean.dtype}. Change shift, or "
            "rescale y."
        )
    return shifted

"""Label noise: uniform, near the boundary, by the features, or by a matrix."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit
from scipy.stats import rankdata
from sklearn.utils.validation import check_is_fitted

from sklearn_synth._random import RandomStateLike
from sklearn_synth._shares import apportion, check_numbers, check_shares
from sklearn_synth._sklearn import StrOptions
from sklearn_synth._validation import RATE, check_size
from sklearn_synth.corruption._base import CONSTRAINTS
from sklearn_synth.corruption._geometry import distances_from_boundary, standardize
from sklearn_synth.corruption._ranks import Ranking
from sklearn_synth.corruption._samplers import (
    TargetCorruptor,
    count_of,
    draw_lowest,
    encode_labels,
    lowest,
    lowest_in_groups,
)

# A row's weight falls by a factor of e with each tenth of the rows that are harder.
_BOUNDARY_PREFERENCE = 10
# The rise in log-odds per standard deviation of rank, as in the maskers by default.
_STRENGTH = 1.5


@dataclass(eq=False, repr=False)
class LabelFlipper(TargetCorruptor):
    """Change an exact share of the labels, each to another class.

    It acts on training data only, through `fit_resample`. Chain it with
    :func:`~sklearn_synth.make_pipeline`, or wrap a model in
    :class:`~sklearn_synth.CorruptedTargetClassifier`.

    Parameters
    ----------
    rate : float in [0, 1], default=None
        Exactly ``round(rate * n_samples)`` labels change; in a multilabel matrix, that
        share of the cells. With one seed, a label that changes at one rate changes, to
        the same class, at every higher rate. None stands for 0.1, unless there is a
        `transition_matrix`.
    mechanism : {"uniform", "boundary", "instance"}, default="uniform"
        Which labels change, and to what.

        - "uniform": any row as likely as any other, to any other class alike.
        - "boundary": rows near the boundary between their class and another are
          preferred, and take that other class. This moves the boundary.
        - "instance": a row's chance varies with its features, and it takes any other
          class alike. Below a rate of ``1 - 1 / n_classes``, the true class stays the
          likeliest in every row, so the best boundary does not move.
    transition_matrix : array-like of shape (n_classes, n_classes), default=None
        The share of each true class (a row) that is observed as each class (a column),
        in the order of ``classes_``, or by label in a pandas frame whose index and
        columns are the classes. Each share is met to the nearest count that keeps the
        row's total. It replaces `rate` and `mechanism`: giving a rate, or a mechanism
        other than "uniform", is an error.
    random_state : int, RandomState, Generator or None, default=None
        Pass an int for the same flips in every call.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels found in y. For a multilabel matrix, the cells' 0 and 1.
    flip_proba_ : ndarray, with the shape of y
        The chance that each label had of changing. Only for "instance".
    mask_ : ndarray of bool, with the shape of y
        True where the label changed.
    transition_matrix_ : ndarray of shape (n_classes, n_classes)
        What happened: the share of each true class that ended as each class.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if those were distinct strings.

    See Also
    --------
    ResponseContaminator : The counterpart for regression.

    Notes
    -----
    "boundary" takes a row's mean distance to its five nearest neighbours in each class,
    among a sample of about a thousand rows. The smaller the gap between its own class
    and the nearest other, the harder the row. Rows are drawn without replacement, with
    weight ``exp(-10 q)``, where q is the share of rows that are harder.

    "instance" projects the rows on a random direction. The chance is a logistic curve
    in the rank of that projection, and levels off at ``1 - 1 / n_classes``.

    Neither depends on the columns' units. Numbers and dates are standardized, with gaps
    at the mean; text and categories are one-hot encoded, with gaps as a level. For
    "boundary", columns whose mean differs between classes count for more. If none does,
    as in XOR, many irrelevant columns blur the boundary. Time is proportional to the
    size of X, and grows with the number of classes or labels.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import LabelFlipper
    >>> X = np.arange(100).reshape(-1, 1)
    >>> y = np.repeat(["cat", "dog"], 50)
    >>> _, noisy = LabelFlipper(0.2, random_state=0).fit_resample(X, y)
    >>> int((noisy != y).sum())
    20

    Take three cats in ten for dogs, and never a dog for a cat:

    >>> flipper = LabelFlipper(transition_matrix=[[0.7, 0.3], [0, 1]]).fit(X, y)
    >>> flipper.transition_matrix_
    array([[0.7, 0.3],
           [0. , 1. ]])
    """

    rate: float | None = None
    _: KW_ONLY
    mechanism: str = "uniform"
    transition_matrix: ArrayLike | None = None
    random_state: RandomStateLike = None

    _parameter_constraints = CONSTRAINTS | {
        "rate": [RATE, None],
        "mechanism": [StrOptions({"uniform", "boundary", "instance"})],
        "transition_matrix": ["array-like", None],
    }

    @property
    def _rate(self) -> float:
        return 0.1 if self.rate is None else self.rate

    @property
    def transition_matrix_(self) -> np.ndarray:
        """The share of each true class that ended as each class."""
        # Built on request: with many classes it is far larger than y.
        check_is_fitted(self)
        sizes, true, observed = self._flips
        check_size("transition_matrix_", len(sizes), len(sizes))
        counts = np.diag(sizes - np.bincount(true, minlength=len(sizes)))
        np.add.at(counts, (true, observed), 1)
        unchanged = np.eye(len(sizes))  # for the 1 of a matrix of zeros, or the reverse
        return np.divide(counts, sizes[:, None], unchanged, where=sizes[:, None] > 0)

    @property
    def flip_proba_(self) -> np.ndarray:
        """The chance that each label had of changing. Only for "instance"."""
        check_is_fitted(self)
        if self._chances is None:
            raise AttributeError("flip_proba_ needs mechanism='instance'.")
        return self._chances.reshape(self.mask_.shape)

    def _corrupt(
        self, X: Any, y: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        classes, sizes, codes = encode_labels(y, "LabelFlipper")
        self._chances: np.ndarray | None = None
        if self.transition_matrix is not None:
            shares = self._matrix(classes)
            cells, observed = _follow_transitions(shares, sizes, codes, rng)
        elif self.mechanism == "boundary":
            cells, observed = self._flip_near_boundary(X, codes.reshape(y.shape), rng)
        else:
            if self.mechanism == "instance":
                cells, keys = self._pick_by_instance(X, y, len(classes), rng)
            else:
                count = count_of(self._rate, y.size)
                pool, keys = draw_lowest(rng, np.array(count), np.array(y.size))
                chosen = lowest(keys, count)  # by high bits; the low ones stay free
                cells, keys = pool[chosen], keys[chosen]
            steps = 1 + (keys % (len(classes) - 1)).astype(np.intp)
            observed = (codes[cells] + steps) % len(classes)
        self.classes_, self._flips = classes, (sizes, codes[cells], observed)
        flipped, mask = y.flatten(), np.zeros(y.size, dtype=bool)
        flipped[cells], mask[cells] = classes[observed], True
        return flipped, mask

    def _pick_by_instance(
        self, X: Any, y: np.ndarray, n_classes: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Give each label a chance from its row, and return the cells and their keys.

        At a chance of ``1 - 1 / n_classes`` the true class is no likelier than another.
        So a rising rate first fills every label's chance up to that cap, and then from
        there to 1. Labels flip in the order in which their chances pass a uniform
        number of their own, which is the same for every rate.
        """
        parts, n_outputs = standardize(X), y.shape[1]
        scores = sum(p @ rng.standard_normal((p.shape[1], n_outputs)) for p in parts)
        # Rounding keeps equal rows equal, whatever the order of the sums.
        scores = np.round(scores, 9).ravel()
        ranking, rate, cap = Ranking(scores), self._rate, 1 - 1 / n_classes
        bins = ranking.bins(scores)
        low, width = (0, cap) if rate <= cap else (cap, 1 - cap)
        filled = ranking.chances(min((rate - low) / width, 1), _STRENGTH)
        self._chances = (low + width * filled)[bins]

        uniform = rng.random(y.size)
        is_late = uniform >= cap
        shares = np.where(is_late, (uniform - cap) / (1 - cap), uniform / cap)
        order = logit(shares) - _STRENGTH * ranking.scores[bins] + 1000 * is_late
        cells = lowest(order, count_of(rate, y.size))
        return cells, rng.bit_generator.random_raw(y.size)[cells]

    def _matrix(self, classes: np.ndarray) -> np.ndarray:
        if self.rate is not None or self.mechanism != "uniform":
            raise ValueError(
                f"transition_matrix replaces rate and mechanism, got rate={self.rate} "
                f"and mechanism={self.mechanism!r}. Leave both at their defaults, or "
                "set transition_matrix=None."
            )
        return check_transition_matrix(self.transition_matrix, classes)

    def _flip_near_boundary(
        self, X: Any, codes: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        parts = standardize(X)
        outputs = [distances_from_boundary(parts, column, rng) for column in codes.T]
        margins, rivals = (np.stack(p, axis=1) for p in zip(*outputs, strict=True))
        if margins.min() == margins.max():
            raise ValueError(
                "mechanism='boundary' has no rows to prefer: in this X all are equally "
                "near a class boundary. Use mechanism='uniform'."
            )
        if codes.shape[1] > 1:
            rivals = 1 - codes  # also for a label that no row, or every row, has
        share_harder = rankdata(margins) / margins.size
        # The lowest of exponential / weight is a weighted draw without replacement.
        keys = rng.standard_exponential(margins.size)
        keys *= np.exp(_BOUNDARY_PREFERENCE * share_harder)
        cells = lowest(keys, count_of(self._rate, len(keys)))
        return cells, rivals.ravel()[cells]


def check_transition_matrix(matrix: Any, classes: np.ndarray) -> np.ndarray:
    """Return the matrix as floats in the order of `classes`, or say what is wrong."""
    if isinstance(matrix, pd.DataFrame):
        matrix = _in_order(_in_order(matrix.T, classes).T, classes)
    shares = check_numbers(matrix, "transition_matrix")
    if shares.shape != (len(classes),) * 2:
        raise ValueError(
            f"transition_matrix has shape {shares.shape}, but it needs a row and a "
            f"column for each of the {len(classes)} classes in y: {classes}."
        )
    return check_shares(shares, "transition_matrix", shares.shape)


def _in_order(matrix: pd.DataFrame, classes: np.ndarray) -> pd.DataFrame:
    """Order the rows by label, unless they are merely numbered."""
    labels = matrix.index
    if labels.is_unique and set(labels) == set(classes):
        return matrix.reindex(classes)
    if not labels.equals(pd.RangeIndex(len(labels))):
        raise ValueError(
            f"transition_matrix has the labels {labels.tolist()}, but the classes in y "
            f"are {classes.tolist()}. Use those, or pass an array in that order."
        )
    return matrix


def _follow_transitions(
    shares: np.ndarray, sizes: np.ndarray, codes: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the cells that change class, and their new classes."""
    n_classes = len(shares)
    counts = apportion(sizes, shares)
    np.fill_diagonal(counts, 0)
    # In the order of their keys, so that the new class owes nothing to position.
    cells = lowest_in_groups(rng, counts.sum(axis=1), sizes, codes)
    return cells, np.repeat(np.tile(np.arange(n_classes), n_classes), counts.ravel())

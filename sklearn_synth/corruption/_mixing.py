"""Corruptors that lose no information: they append columns, or mix them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from sklearn_synth._frames import Block, Table
from sklearn_synth._random import RandomStateLike, derive_generator
from sklearn_synth._validation import COUNT_OR_ZERO, RATE, check_size
from sklearn_synth.corruption._base import CONSTRAINTS, CellCorruptor, FeatureCorruptor
from sklearn_synth.corruption._columns import mean_and_std
from sklearn_synth.corruption._draws import Draws


@dataclass(eq=False, repr=False)
class DistractorFeatures(OneToOneFeatureMixin, FeatureCorruptor):
    """Append columns that carry no new information.

    Each new column has the training mean and variance of one of the real ones, so
    neither gives it away. They come in this order, and are named by role:

    - ``noise_0``, ``noise_1``, ...: normal, and independent of everything;
    - ``redundant_0``, ...: random linear combinations of the standardised real
      columns, in which a gap counts as the mean;
    - ``repeated_0``, ...: exact copies of real columns.

    Training and test data must have the same columns, so there is no ``apply_to``. In
    a frame whose column names are not text, the new columns are numbered on.

    Parameters
    ----------
    n_noise : int, default=5
        The number of noise columns.
    n_redundant : int, default=0
        The number of linear combinations.
    n_repeated : int, default=0
        The number of copies.
    columns : int, str, slice, array-like or callable, default=None
        The real columns to imitate, combine and copy, as
        :class:`~sklearn.compose.ColumnTransformer` takes them. By default, all numeric
        ones (not booleans) that are not constant.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, a higher count gives the same columns and more.

    Attributes
    ----------
    sources_ : ndarray of shape (n_noise + n_redundant + n_repeated,)
        For each new column, the position of the real one that it imitates or copies.
    weights_ : ndarray of shape (`n_features_in_`, n_redundant)
        Each redundant column is ``X @ weights_``, shifted and scaled.
    columns_ : ndarray of shape (n_columns,)
        The positions of the columns that it acts on.
    distinct_rows_ : bool
        Whether no two training rows were equal; see :ref:`batches`.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if those were distinct strings.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn_synth import DistractorFeatures
    >>> X = load_iris(as_frame=True).data
    >>> distractors = DistractorFeatures(2, n_redundant=1, n_repeated=1, random_state=0)
    >>> distractors.fit_transform(X).columns[4:].tolist()
    ['noise_0', 'noise_1', 'redundant_0', 'repeated_0']
    """

    n_noise: int = 5
    _: KW_ONLY
    n_redundant: int = 0
    n_repeated: int = 0
    columns: Any = None
    random_state: RandomStateLike = None

    strength_parameter = "n_noise"
    _parameter_constraints = CONSTRAINTS | {
        "n_noise": [COUNT_OR_ZERO],
        "n_redundant": [COUNT_OR_ZERO],
        "n_repeated": [COUNT_OR_ZERO],
    }

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the input columns, then those of the new ones.

        Parameters
        ----------
        input_features : array-like of str, default=None
            The input names. By default `feature_names_in_`, or "x0", "x1" and so on.

        Returns
        -------
        feature_names_out : ndarray of str objects
            All names. Numbering skips any name that the input has already.
        """
        names = super().get_feature_names_out(input_features).tolist()
        return np.array([*names, *self._new_names(names)], dtype=object)

    def _new_names(self, existing: Sequence[Any]) -> list[str]:
        taken = {name[0] if isinstance(name, tuple) else name for name in existing}
        names: list[str] = []
        for role, n_columns in self._counts.items():
            numbered = (f"{role}_{number}" for number in count())
            names += islice((name for name in numbered if name not in taken), n_columns)
        return names

    def _learn(self, table: Table) -> None:
        self._counts = {
            "noise": int(self.n_noise),
            "redundant": int(self.n_redundant),
            "repeated": int(self.n_repeated),
        }
        what = "The columns of n_noise, n_redundant and n_repeated"
        # The weights have a row for each column of X.
        check_size(what, max(table.shape), sum(self._counts.values()))
        self._means, self._stds = self._learn_spreads(table, mean_and_std)
        columns, stream = self.columns_, partial(derive_generator, self._stream_seed)
        self.sources_ = np.concatenate(
            [
                np.resize(stream(role).permutation(columns), n_columns)
                for role, n_columns in self._counts.items()
            ]
        )
        shape = self._counts["redundant"], table.shape[1]
        self._weights = stream("weights").standard_normal(shape).T
        self._weights /= self._combine(table).std(axis=0)
        self.weights_ = np.zeros_like(self._weights)
        self.weights_[columns] = self._weights[columns] / self._stds[columns, None]

    def _combine(self, table: Table) -> np.ndarray:
        """Return the weighted sums of the standardised columns."""
        sums = np.zeros((table.shape[0], self._counts["redundant"]))
        for tile in table.tiles(self.columns_) if sums.size else ():
            positions = tile.positions
            scores = (tile.numbers() - self._means[positions]) / self._stds[positions]
            scores[~np.isfinite(scores)] = 0
            sums[tile.rows] += scores @ self._weights[positions]
        return sums

    def _corrupt(self, table: Table, draws: Draws) -> Any:
        if len(self.sources_) == 0:
            return table.copy()
        n_noise, n_redundant, _ = self._counts.values()
        imitated, copied = np.split(self.sources_, [n_noise + n_redundant])
        numbers = np.empty((table.shape[0], len(imitated)), order="F")
        if n_noise:
            noise = Block(numbers[:, :n_noise], np.arange(n_noise), "number")
            for tile in noise.tiles():
                tile.values[...] = draws.normal(tile.rows, tile.positions)
        numbers[:, n_noise:] = self._combine(table)
        numbers *= self._stds[imitated]
        numbers += self._means[imitated]
        dtypes = {block.float_dtype for block in table.select(self.columns_)}
        numbers = numbers.astype(np.result_type(*dtypes), copy=False)
        return table.with_appended(numbers, copied, self._new_names(table.names or ()))


@dataclass(eq=False, repr=False)
class RandomRotation(CellCorruptor):
    """Turn the numeric columns, so that each becomes a mixture of all.

    The columns are standardised, rotated, and given back their training centre and
    scale. No information is lost, but a boundary that ran along the axes no longer
    does, which hurts trees and spares linear models and networks. Integers become
    floats. Gaps and infinities stay, and count as the centre in the other columns.

    Parameters
    ----------
    amount : float, default=1.0
        From 0, for no turn, to 1, for a rotation drawn uniformly from all there are.
    columns : int, str, slice, array-like or callable, default=None
        The columns to mix, at least two, as :class:`~sklearn.compose.ColumnTransformer`
        takes them. By default, all numeric ones (not booleans) that are not constant.
    apply_to : {"both", "train", "test"}, default="both"
        "train" corrupts in `fit_transform` only, "test" in `transform` only.
    random_state : int, RandomState, Generator or None, default=None
        The seed. With one seed, every amount turns in the same planes, through that
        share of the same angles.

    Attributes
    ----------
    rotation_ : ndarray of shape (n_columns, n_columns)
        The orthogonal matrix by which the standardised rows are multiplied.
    center_ : ndarray of shape (n_columns,)
        The training mean of each of `columns_`.
    scale_ : ndarray of shape (n_columns,)
        Their standard deviations.
    columns_ : ndarray of shape (n_columns,)
        The positions of the columns that it acts on.
    distinct_rows_ : bool
        Whether no two training rows were equal; see :ref:`batches`.
    seed_ : int
        The seed in use.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if those were distinct strings.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import RandomRotation
    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> turn = RandomRotation(random_state=0)
    >>> scores = (turn.fit_transform(X) - turn.center_) / turn.scale_
    >>> np.allclose(scores @ turn.rotation_.T * turn.scale_ + turn.center_, X)
    True
    """

    amount: float = 1.0
    _: KW_ONLY
    columns: Any = None
    apply_to: str = "both"
    random_state: RandomStateLike = None

    strength_parameter = "amount"
    _parameter_constraints = CONSTRAINTS | {"amount": [RATE]}

    def _learn(self, table: Table) -> None:
        spreads, columns = self._learn_spreads(table, mean_and_std), self.columns_
        if len(columns) == 1:
            raise ValueError(
                "RandomRotation needs two numeric columns that vary, but has only "
                f"{table.describe(columns[0])} (n_features={table.shape[1]})."
            )
        self.center_, self.scale_ = spreads[:, columns]
        rng = derive_generator(self._stream_seed, "rotation")
        self.rotation_ = _part_of(_draw_rotation(len(columns), rng), float(self.amount))

    def _draws_for(self, table: Table, known: np.ndarray | None = None) -> Draws:
        return Draws(np.empty(0, dtype=np.uint64))  # Nothing is drawn for the rows.

    def _corrupt(self, table: Table, draws: Draws) -> Any:
        table.check_exact_as_float(table.select(self.columns_))
        centered = table.numbers(self.columns_)
        gaps = ~np.isfinite(centered)
        kept = centered[gaps]
        centered -= self.center_
        centered[gaps] = 0
        matrix = self.rotation_ / self.scale_[:, None] * self.scale_
        turned = np.matmul(centered, matrix, out=np.empty_like(centered))
        turned += self.center_
        turned[gaps] = kept
        return table.with_floats(self.columns_, turned)


def _draw_rotation(size: int, rng: np.random.Generator) -> np.ndarray:
    """Draw uniformly, by the QR method of Mezzadri (2007)."""
    rotation, triangle = np.linalg.qr(rng.standard_normal((size, size)))
    rotation *= np.sign(np.diag(triangle))
    # Force a determinant of +1: a reflection has no fractional power.
    rotation[:, 0] *= np.linalg.slogdet(rotation).sign
    return rotation


def _part_of(rotation: np.ndarray, amount: float) -> np.ndarray:
    """Return the rotation in the same planes, through a share of each angle."""
    if amount == 1:
        return rotation
    # In each plane the symmetric part is cos(angle), and the rest turns by sin(angle).
    cosines, axes = np.linalg.eigh((rotation + rotation.T) / 2)
    angles = np.arccos(cosines.clip(-1, 1))
    sine_ratios = amount * np.sinc(amount * angles / np.pi) / np.sinc(angles / np.pi)
    turn = (rotation - rotation.T) / 2 @ axes
    return (axes * np.cos(amount * angles) + turn * sine_ratios) @ axes.T

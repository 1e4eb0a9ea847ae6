"""A corruptor that mixes the columns, and loses nothing."""

from typing import Any

import numpy as np

from sklearn_synth._frames import Table
from sklearn_synth._random import RandomStateLike, derive_generator
from sklearn_synth._validation import RATE, check_size
from sklearn_synth.corruption._columns import mean_and_std
from sklearn_synth.corruption.features._cells import CellCorruptor
from sklearn_synth.corruption.features._draws import Draws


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
    {common_attributes}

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

    strength_parameter = "amount"
    _parameter_constraints = {**CellCorruptor._parameter_constraints, "amount": [RATE]}

    def __init__(
        self,
        amount: float = 1.0,
        *,
        columns: Any = None,
        apply_to: str = "both",
        random_state: RandomStateLike = None,
    ) -> None:
        self.amount = amount
        self.columns = columns
        self.apply_to = apply_to
        self.random_state = random_state

    def _learn(self, table: Table, candidates: np.ndarray) -> np.ndarray:
        learned = self._learn_each(table, candidates, mean_and_std)
        columns = np.array(list(learned))
        if len(columns) == 1:
            raise ValueError(
                "RandomRotation needs two numeric columns that vary, but has only "
                f"{table.describe(columns[0])} (n_features={table.shape[1]})."
            )
        check_size("The rotation of these columns", len(columns), len(columns))
        self.center_, self.scale_ = np.array(list(learned.values())).T
        rng = derive_generator(self._stream_seed, "rotation")
        self.rotation_ = _part_of(_draw_rotation(len(columns), rng), float(self.amount))
        return columns

    def _draws_for(self, table: Table, hashes: np.ndarray | None = None) -> Draws:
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
    rotation[:, 0] *= np.linalg.slogdet(rotation).sign  # A mirror image has no part.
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

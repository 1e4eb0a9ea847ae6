"""The base of the corruptors that change y."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length

from sklearn_synth._frames import Table, is_frame, read_table, read_target
from sklearn_synth._validation import RATE
from sklearn_synth.corruption._base import Sampler


class TargetCorruptor(Sampler):
    """Checks and containers for a subclass that writes `_corrupt`."""

    strength_parameter = "rate"
    _parameter_constraints = {**Sampler._parameter_constraints, "rate": [RATE]}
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

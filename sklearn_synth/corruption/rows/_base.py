"""The base of the corruptors that drop rows."""

from abc import abstractmethod
from typing import Any

import numpy as np
from sklearn.utils.validation import check_consistent_length

from sklearn_synth._frames import take_rows
from sklearn_synth.corruption._base import Sampler


class RowCorruptor(Sampler):
    """Checks and containers for a subclass that writes `_keep`."""

    _effect, _record = "drops rows", "sample_indices_"
    _common_attributes = f"""
        sample_indices_ : ndarray of shape (n_samples_new,)
            The positions of the rows that were kept, ascending.\
{Sampler._common_attributes}"""

    @abstractmethod
    def _keep(self, X: Any, y: Any, rng: np.random.Generator) -> np.ndarray:
        """Return the positions of the rows to keep, each once."""

    def _resample(self, X: Any, y: Any, rng: np.random.Generator) -> tuple[Any, Any]:
        check_consistent_length(X, y)
        self.sample_indices_ = rows = np.sort(self._keep(X, y, rng))
        return take_rows(X, rows), take_rows(y, rows)

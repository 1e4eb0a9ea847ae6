"""Label noise whose chance depends on the features."""

from typing import Any

import numpy as np
from scipy.special import logit

from sklearn_synth.corruption._ranks import Ranking
from sklearn_synth.corruption.target._geometry import standardize

# The rise in log-odds per standard deviation of rank, as in the maskers by default.
_STRENGTH = 1.5


def instance_chances(
    X: Any,
    shape: tuple[int, ...],
    n_classes: int,
    rate: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each label's chance of a flip, and an order in which the labels flip.

    At a chance of ``1 - 1 / n_classes`` the true class is no likelier than another. So
    a rising rate first fills every label's chance up to that cap, and then from there
    to 1. The order is that in which the chances pass a uniform number for each label,
    and is the same for every rate.
    """
    parts = standardize(X)
    projections = sum(p @ rng.standard_normal((p.shape[1], shape[1])) for p in parts)
    # Rounding keeps equal rows equal, whatever the order of the sums.
    projections = np.round(projections, 9).ravel()
    ranking, cap = Ranking(projections), 1 - 1 / n_classes
    bins = ranking.bins(projections)
    low, width = (0, cap) if rate <= cap else (cap, 1 - cap)
    filled = ranking.chances(min((rate - low) / width, 1), _STRENGTH, ranking.counts)
    uniform = rng.random(len(bins))
    is_late = uniform >= cap
    shares = np.where(is_late, (uniform - cap) / (1 - cap), uniform / cap)
    order = logit(shares) - _STRENGTH * ranking.scores[bins] + 1000 * is_late
    return (low + width * filled)[bins], order

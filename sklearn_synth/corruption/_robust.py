"""A measure of spread that neither outliers nor ties can ruin."""

import numpy as np

# The median of |Z|, for a standard normal Z.
_NORMAL_MAD = 0.6744897501960817


def robust_std(values: np.ndarray) -> float:
    """Return the median absolute deviation, scaled to match a normal's deviation.

    That median is zero once most values are equal, as in a column of rainfall. It is
    then taken over the other values, so the result is zero only for constant or empty
    data. NaN and infinity are left out.
    """
    finite = values[np.isfinite(values)].astype(np.float64, copy=False)
    if finite.size == 0:
        return 0.0
    deviations = np.abs(finite - np.median(finite))
    typical = np.median(deviations)
    if typical == 0 and deviations.any():
        typical = np.median(deviations[deviations > 0])
    return float(typical / _NORMAL_MAD)

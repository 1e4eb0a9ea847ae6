"""A measure of spread that neither outliers nor ties can ruin."""

import numpy as np

# The median of |Z|, for a standard normal Z.
_NORMAL_MAD = 0.6744897501960817
# A median deviation describes only a spike, and not the column, if more than this share
# of the values lies this many times as far out. A Cauchy sample has 6% and 0.6% there.
_SPIKE_LIMITS = ((0.25, 10), (0.05, 100))


def robust_std(values: np.ndarray) -> float:
    """Return the median absolute deviation, scaled to match a normal's deviation.

    That median collapses once most values are equal or nearly so, as in a column of
    rainfall. It is then taken over the other values, so the result is zero only for
    constant or empty data. NaN and infinity are left out.
    """
    finite = values[np.isfinite(values)].astype(np.float64, copy=False)
    if finite.size == 0:
        return 0.0
    deviations = np.abs(finite - np.median(finite))
    while True:
        typical = np.median(deviations)
        for share, reach in _SPIKE_LIMITS:
            far = deviations[deviations > reach * typical]
            # One or two values are outliers, however few the others.
            if len(far) > (max(share * len(finite), 2) if typical else 0):
                deviations = far
                break
        else:
            return float(typical / _NORMAL_MAD)

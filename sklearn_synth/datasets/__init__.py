"""Generators of data whose mechanism is known."""

from sklearn_synth.datasets._boundaries import (
    make_circles,
    make_margin,
    make_moons,
    make_spirals,
    make_xor,
)
from sklearn_synth.datasets._calibration import calibrate_noise
from sklearn_synth.datasets._classification import make_classification
from sklearn_synth.datasets._gaussians import make_blobs, make_gaussian_mixture
from sklearn_synth.datasets._mixed_table import make_mixed_table
from sklearn_synth.datasets._regression import (
    make_curve,
    make_friedman1,
    make_friedman2,
    make_friedman3,
    make_regression,
)
from sklearn_synth.datasets._series import make_drift, make_time_series
from sklearn_synth.datasets._shapes import make_shapes
from sklearn_synth.datasets._tabular import make_tabular

__all__ = [
    "calibrate_noise",
    "make_blobs",
    "make_circles",
    "make_classification",
    "make_curve",
    "make_drift",
    "make_friedman1",
    "make_friedman2",
    "make_friedman3",
    "make_gaussian_mixture",
    "make_margin",
    "make_mixed_table",
    "make_moons",
    "make_regression",
    "make_shapes",
    "make_spirals",
    "make_tabular",
    "make_time_series",
    "make_xor",
]

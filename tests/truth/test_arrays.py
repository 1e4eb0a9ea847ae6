import numpy as np
from numpy.testing import assert_allclose

from sklearn_synth.distributions._arrays import unit_circle


def test_unit_circle_is_as_exact_as_numpy():
    turns = np.linspace(-0.5, 0.5, 2**17 + 1)
    expected = np.exp(2j * np.pi * turns)
    for whole in (0, -3, 2**30):
        assert_allclose(unit_circle(turns + whole), expected, rtol=0, atol=2e-15)

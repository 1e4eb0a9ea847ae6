"""Settings shared by the tests and the doctests."""

import os

import matplotlib.pyplot as plt
import pytest
from hypothesis import settings

# Without this, check_estimator skips its array API check, with a warning.
os.environ["SCIPY_ARRAY_API"] = "1"

plt.switch_backend("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")

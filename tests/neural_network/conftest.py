import numpy as np
import pytest
from sklearn.datasets import make_friedman1, make_moons

from sklearn_synth import TorchMLPClassifier, TorchMLPRegressor


@pytest.fixture
def moons():
    return make_moons(200, noise=0.2, random_state=0)


@pytest.fixture(params=["classifier", "regressor"])
def task(request, moons):
    """An estimator that fits quickly, with data for it."""
    if request.param == "classifier":
        return TorchMLPClassifier(6, alpha=0.3, random_state=0), *moons
    X, y = make_friedman1(200, 5, noise=1, random_state=0)
    return TorchMLPRegressor(6, alpha=0.3, random_state=0), X, y


@pytest.fixture
def same_model():
    def compare(first, second):
        pairs = zip(
            first.coefs_ + first.intercepts_,
            second.coefs_ + second.intercepts_,
            strict=True,
        )
        return all(np.array_equal(a, b) for a, b in pairs)

    return compare

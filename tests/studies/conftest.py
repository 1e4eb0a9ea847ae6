import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin


@pytest.fixture
def spy():
    """A classifier that logs what it is fitted on and asked to predict."""

    class Spy(ClassifierMixin, BaseEstimator):
        fits, predictions = [], []

        def __init__(self, random_state=None):
            self.random_state = random_state

        def fit(self, X, y):
            self.classes_ = np.unique(y)
            self.fits.append((X.copy(), y.copy(), self.random_state))
            return self

        def predict(self, X):
            self.predictions.append(X.copy())
            return np.repeat(self.classes_[:1], len(X))

    return Spy()


@pytest.fixture
def numbered():
    """100 rows whose first feature is the row's number."""
    rng = np.random.default_rng(0)
    return np.column_stack([np.arange(100.0), rng.normal(size=100)]), np.arange(100) % 2

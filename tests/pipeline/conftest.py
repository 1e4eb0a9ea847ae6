import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin


@pytest.fixture
def data():
    """Two separable classes; the first column is the row's number."""
    y = np.arange(100) % 2
    return np.c_[np.arange(100.0), 1000 * y], y


@pytest.fixture
def recorder():
    """A classifier that keeps what it was trained on."""

    # Defined here so that it reaches other processes by value.
    class Recorder(ClassifierMixin, BaseEstimator):
        def fit(self, X, y, sample_weight=None, X_val=None):
            self.X_, self.y_, self.classes_ = X, y, np.unique(y)
            self.sample_weight_, self.X_val_ = sample_weight, X_val
            return self

        def predict(self, X):
            return (np.asarray(X)[:, 1] > 0).astype(int)

        def fit_predict(self, X, y, sample_weight=None):
            return self.fit(X, y, sample_weight).y_

    return Recorder()


@pytest.fixture
def routing():
    with config_context(enable_metadata_routing=True):
        yield


@pytest.fixture
def callback_base():
    """What a callback derives from; scikit-learn 1.8 has no callbacks."""
    return pytest.importorskip("sklearn.callback").FitCallback

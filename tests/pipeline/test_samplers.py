"""Samplers from elsewhere, which add, drop or reorder rows."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import BaseEstimator
from sklearn.preprocessing import StandardScaler

from sklearn_synth import CorruptedTargetClassifier, LabelFlipper, make_pipeline


class Reverse(BaseEstimator):
    """Keep the number of rows, so that no check of lengths could notice."""

    def __init__(self, tell=True):
        self.tell = tell

    def fit(self, X, y, groups=None):
        self.groups_ = groups
        if self.tell:
            self.sample_indices_ = np.arange(len(y))[::-1]
        return self

    def fit_resample(self, X, y, groups=None):
        self.fit(X, y, groups)
        return X[::-1], y[::-1]


@pytest.fixture(params=["pipeline", "wrapper"])
def train(request, recorder, data):
    """Fit the recorder after a sampler, on classes of 10 and 50 rows."""
    X, y = (part[(data[1] == 1) | (data[0][:, 0] < 20)] for part in data)

    def train(sampler, **params):
        if request.param == "wrapper":
            model = CorruptedTargetClassifier(recorder, sampler)
            return model.fit(X, y, **params).estimator_
        named = {f"recorder__{name}": value for name, value in params.items()}
        return make_pipeline(sampler, None, recorder).fit(X, y, **named)[-1]

    train.rows = X[:, 0]
    return train


@pytest.mark.parametrize("container", [np.array, list, pd.Series, pl.Series])
def test_weights_follow_reordered_rows(train, container):
    seen = train(Reverse(), sample_weight=container(train.rows), X_val=train.rows)
    np.testing.assert_array_equal(seen.sample_weight_, seen.X_[:, 0])
    np.testing.assert_array_equal(seen.sample_weight_, train.rows[::-1])
    assert seen.X_val_ is train.rows


@pytest.mark.parametrize(
    ("module", "name", "n_rows"),
    [("over", "RandomOverSampler", 100), ("under", "RandomUnderSampler", 20)],
)
def test_weights_follow_imblearn_samplers(train, module, name, n_rows):
    sampler = getattr(pytest.importorskip(f"imblearn.{module}_sampling"), name)
    seen = train(sampler(random_state=0), sample_weight=train.rows)
    assert len(seen.y_) == n_rows
    np.testing.assert_array_equal(seen.sample_weight_, seen.X_[:, 0])


def test_weights_that_cannot_follow_are_refused(train):
    with pytest.raises(ValueError, match=r"sample_weight .* Reverse returned a new X"):
        train(Reverse(tell=False), sample_weight=train.rows)


def test_new_rows_work_without_weights(train):
    smote = pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0)
    assert np.bincount(train(smote, sample_weight=None).y_).tolist() == [50, 50]
    with pytest.raises(ValueError, match="SMOTE returned a new X"):
        train(smote, sample_weight=train.rows)


@pytest.mark.usefixtures("routing")
@pytest.mark.parametrize("cached", [False, True])
def test_each_step_gets_the_metadata_of_its_own_rows(data, recorder, cached, tmp_path):
    X, y = data
    rows = X[:, 0]
    pipe = make_pipeline(
        Reverse().set_fit_request(groups=True),
        LabelFlipper(random_state=0),
        StandardScaler(with_std=False).set_fit_request(sample_weight=True),
        Reverse().set_fit_request(groups=True),
        recorder.set_fit_request(sample_weight=True),
        memory=str(tmp_path) if cached else None,
    )
    for _ in range(2):
        pipe.fit(X, y, sample_weight=rows, groups=rows)
        np.testing.assert_array_equal(pipe[0].groups_, rows)
        np.testing.assert_allclose(pipe[2].mean_, np.average(X, axis=0, weights=rows))
        np.testing.assert_array_equal(pipe[3].groups_, rows[::-1])
        np.testing.assert_array_equal(recorder.sample_weight_, rows)
    assert len(pipe.predict(X[:7])) == 7


@pytest.mark.usefixtures("routing")
@pytest.mark.parametrize("method", ["fit", "fit_resample"])
@pytest.mark.parametrize("wrapped", [False, True])
def test_a_sampler_gets_what_it_requests(data, recorder, method, wrapped):
    if method == "fit_resample":
        pytest.importorskip("imblearn")

    class Requesting(Reverse):  # imbalanced-learn must be imported before this is made
        pass

    sampler = getattr(Requesting(), f"set_{method}_request")(groups=True)
    if wrapped:
        model = CorruptedTargetClassifier(recorder, [Reverse(), sampler])
        model.corruptor[0].set_fit_request(groups=False)
        fitted = model.fit(*data, groups=data[0][:, 0]).corruptor_[1]
    else:
        model = make_pipeline(
            Reverse().set_fit_request(groups=False), sampler, recorder
        )
        fitted = model.fit(*data, groups=data[0][:, 0])[1]
    np.testing.assert_array_equal(fitted.groups_, data[0][::-1, 0])


@pytest.mark.usefixtures("routing")
def test_callbacks_get_the_metadata_of_the_rows_they_see(data, recorder, callback_base):
    pytest.importorskip("sklearn", minversion="1.10")
    seen = []

    class Watch(callback_base):
        def setup(self, estimator, context): ...

        def teardown(self, estimator, context): ...

        def on_fit_task_begin(self, estimator, context, *, X=None, rows=None):
            seen.append((X[:, 0], rows))

        on_fit_task_end = on_fit_task_begin

    watch = Watch().set_on_fit_task_begin_request(rows=True)
    watch.set_on_fit_task_end_request(rows=True)
    pipe = make_pipeline(LabelFlipper(), Reverse(), recorder).set_callbacks(watch)
    pipe.fit(*data, rows=data[0][:, 0])
    assert len(seen) == 8
    for shown, rows in seen:
        np.testing.assert_array_equal(rows, shown)

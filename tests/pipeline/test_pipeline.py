"""What the parent can do, with a sampler among the steps."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn import pipeline as stock
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.exceptions import NotFittedError, UnsetMetadataPassedError
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.utils import estimator_html_repr
from sklearn.utils.estimator_checks import check_estimator

from sklearn_synth import LabelFlipper, Pipeline, ResponseContaminator, make_pipeline


@pytest.fixture
def flipper():
    return LabelFlipper(0.2, random_state=0)


@pytest.fixture
def noisy(flipper, data):
    return clone(flipper).fit_resample(*data)[1]


@pytest.mark.parametrize("position", range(3))
def test_equals_a_stock_pipeline_on_flipped_labels(flipper, data, noisy, position):
    X, y = data
    steps = [StandardScaler(), MinMaxScaler(), LogisticRegression()]
    expected = stock.make_pipeline(*clone(steps)).fit(X, noisy)
    steps.insert(position, flipper)
    pipe = pickle.loads(pickle.dumps(make_pipeline(*steps).fit(X, y)))
    for method in [
        "predict",
        "predict_proba",
        "predict_log_proba",
        "decision_function",
    ]:
        ours, theirs = (getattr(model, method)(X) for model in (pipe, expected))
        np.testing.assert_array_equal(ours, theirs)
    assert pipe.score(X, y) == expected.score(X, y)
    assert is_classifier(pipe)
    assert pipe.classes_.tolist() == [0, 1]
    assert pipe.n_features_in_ == 2


@given(st.lists(st.sampled_from(["shift", "scale", "passthrough", None]), max_size=6))
def test_any_order_of_steps(kinds):
    X, y = np.arange(8.0).reshape(4, 2), np.zeros(4)
    make = {"shift": lambda: ResponseContaminator(1, shift=1), "scale": MinMaxScaler}
    kinds = ["shift", *kinds][::-1]
    steps = [(str(i), make[k]() if k in make else k) for i, k in enumerate(kinds)]
    X_out, y_out = Pipeline(steps).fit_resample(X, y)
    np.testing.assert_array_equal(y_out, y + kinds.count("shift"))
    assert X_out.max() == pytest.approx(1 if "scale" in kinds else 7)


def test_steps_see_the_labels_of_their_position(flipper, data, noisy):
    X = np.random.default_rng(0).normal(size=(100, 2))
    y = data[1]
    pipe = make_pipeline(SelectKBest(k=2), flipper, SelectKBest(k=2), SVC()).fit(X, y)
    np.testing.assert_allclose(pipe[0].scores_, f_classif(X, y)[0])
    np.testing.assert_allclose(pipe[2].scores_, f_classif(X, noisy)[0])


def test_transformer_without_fit_transform(flipper, data, recorder):
    class Double(BaseEstimator):
        def fit(self, X, y):
            return self

        def transform(self, X):
            return 2 * X

    make_pipeline(flipper, Double(), recorder).fit(*data)
    np.testing.assert_array_equal(recorder.X_, 2 * data[0])


def test_without_samplers_it_is_its_parent(data, recorder):
    pipe = make_pipeline(StandardScaler(), MinMaxScaler())
    expected = stock.Pipeline(clone(pipe).steps).fit_transform(*data)
    np.testing.assert_array_equal(pipe.fit_transform(*data), expected)
    assert not hasattr(pipe, "fit_resample")
    assert not hasattr(pipe, "fit_predict")
    np.testing.assert_array_equal(make_pipeline(recorder).fit_predict(*data), data[1])


def test_estimator_checks_fail_only_where_the_parent_does(flipper):
    def failures(pipe):
        results = check_estimator(pipe, on_fail=None, on_skip=None)
        return {r["check_name"] for r in results if r["status"] == "failed"}

    model = LogisticRegression()
    assert failures(make_pipeline(model)) == failures(stock.make_pipeline(model))
    ours = make_pipeline(flipper.set_params(rate=0.01), model)
    assert failures(ours) <= failures(stock.make_pipeline(StandardScaler(), model))


def test_defaults_are_the_parents():
    for ours in (make_pipeline(SVC()), Pipeline([("svc", SVC())])):
        expected = stock.Pipeline(ours.steps).get_params(deep=False)
        assert ours.get_params(deep=False) == expected


def test_grid_search_can_switch_a_sampler_off(data):
    pipe = make_pipeline(LabelFlipper(), LogisticRegression())
    grid = {"labelflipper": ["passthrough", None, LabelFlipper(1)]}
    search = GridSearchCV(pipe, grid, error_score="raise").fit(*data)
    assert search.cv_results_["mean_test_score"].tolist() == [1, 1, 0]


@pytest.mark.parametrize("position", range(2))
def test_slices_transform_past_the_sampler(flipper, data, position):
    X, y = pd.DataFrame(data[0], columns=["row", "signal"]), data[1]
    steps = [StandardScaler(), SVC()]
    steps.insert(position, flipper)
    pipe = make_pipeline(*steps).fit(X, y)
    head = pipe[:-1]
    assert type(head) is Pipeline
    assert pipe[position] is pipe["labelflipper"] is flipper
    np.testing.assert_allclose(head.transform(X), StandardScaler().fit_transform(X))
    np.testing.assert_allclose(head.inverse_transform(head.transform(X)), X, atol=1e-9)
    assert head.get_feature_names_out().tolist() == ["row", "signal"]
    assert pipe.feature_names_in_.tolist() == ["row", "signal"]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_set_output(flipper, data, recorder, library):
    pipe = make_pipeline(flipper, StandardScaler(), recorder)
    pipe.set_output(transform=library).fit(*data)
    assert type(recorder.X_).__module__.startswith(library)


def test_precomputed_kernel_is_cut_both_ways(data):
    X, y = StandardScaler().fit_transform(data[0]), data[1]
    pipe = make_pipeline(LabelFlipper(1), SVC(kernel="precomputed"))
    assert cross_val_score(pipe, X @ X.T, y, error_score="raise").max() == 0


class CountingScaler(StandardScaler):
    n_fits = 0

    def fit(self, X, y=None):
        type(self).n_fits += 1
        return super().fit(X, y)


def test_memory_returns_the_changed_y(flipper, data, noisy, tmp_path):
    X, y = data
    steps = flipper, CountingScaler(), MinMaxScaler(), LogisticRegression()
    pipe = make_pipeline(*steps, memory=str(tmp_path))
    weights = np.arange(100.0)
    expected = stock.make_pipeline(*clone(steps[1:]))
    expected.fit(X, noisy, logisticregression__sample_weight=weights)
    start = CountingScaler.n_fits
    for _ in range(2):
        pipe.fit(X, y, logisticregression__sample_weight=weights)
        np.testing.assert_array_equal(pipe[-1].coef_, expected[-1].coef_)
        np.testing.assert_array_equal(pipe[0].mask_, noisy != y)
    assert CountingScaler.n_fits == start + 1
    assert not hasattr(flipper, "mask_")

    pipe.set_params(labelflipper__rate=1).fit(X, y)
    assert pipe.score(X, y) == 0
    assert CountingScaler.n_fits == start + 2


def test_sample_weight_by_step_name(flipper, data, recorder):
    make_pipeline(flipper, recorder).fit(*data, recorder__sample_weight=np.arange(100))
    np.testing.assert_array_equal(recorder.sample_weight_, recorder.X_[:, 0])


def test_parameter_that_a_sampler_lacks_is_refused(flipper, data, recorder):
    with pytest.raises(TypeError, match="sample_weight"):
        make_pipeline(flipper, recorder).fit(*data, labelflipper__sample_weight=data[1])


@pytest.mark.usefixtures("routing")
def test_routed_sample_weight(flipper, data, recorder):
    pipe = make_pipeline(flipper, "passthrough", recorder)
    with pytest.raises(UnsetMetadataPassedError):
        pipe.fit(*data, sample_weight=np.arange(100))
    recorder.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
    search = GridSearchCV(pipe, {"labelflipper__rate": [0.3]}, error_score="raise")
    seen = search.fit(*data, sample_weight=np.arange(100)).best_estimator_[-1]
    np.testing.assert_array_equal(seen.sample_weight_, seen.X_[:, 0])
    assert np.sum(seen.y_ != data[1]) == 30


def test_transform_input_needs_routing(flipper, data, recorder):
    with pytest.raises(ValueError, match="metadata routing"):
        make_pipeline(flipper, recorder, transform_input=["X_val"]).fit(*data)


@pytest.mark.usefixtures("routing")
def test_transform_input_skips_samplers(flipper, data, recorder):
    steps = StandardScaler(), flipper, recorder.set_fit_request(X_val=True)
    make_pipeline(*steps, transform_input=["X_val"]).fit(*data, X_val=data[0][:5])
    np.testing.assert_array_equal(recorder.X_val_, recorder.X_[:5])


@pytest.mark.parametrize("routed", [False, True])
@pytest.mark.parametrize("n_flippers", [0, 1])
def test_validation_rows_go_the_parents_way(data, recorder, routed, n_flippers):
    params = {"X_val" if routed else "recorder__X_val": data[0][:5]}
    with config_context(enable_metadata_routing=routed):
        if routed:
            recorder.set_fit_request(X_val=True)
        parent = stock.make_pipeline(StandardScaler(), clone(recorder))
        ours = make_pipeline(StandardScaler(), *[LabelFlipper()] * n_flippers, recorder)
        seen, expected = (p.fit(*data, **params)[-1].X_val_ for p in (ours, parent))
    np.testing.assert_array_equal(seen, expected)


@pytest.mark.usefixtures("routing")
@pytest.mark.parametrize("method", ["fit", "fit_predict"])
def test_routing_without_any_metadata(flipper, data, noisy, recorder, method):
    pipe = make_pipeline(flipper, "passthrough", StandardScaler(), recorder)
    getattr(pipe, method)(*data)
    np.testing.assert_array_equal(recorder.y_, noisy)
    np.testing.assert_array_equal(pipe[:-1].fit_resample(*data)[1], noisy)


def test_verbose_prints_every_step(flipper, data, capsys):
    make_pipeline(flipper, "passthrough", SVC(), verbose=True).fit(*data)
    printed = re.findall(
        r"\(step (\d) of 3\) Processing (\w+)", capsys.readouterr().out
    )
    assert printed == [("1", "labelflipper"), ("2", "passthrough"), ("3", "svc")]


def test_html_shows_the_sampler(flipper, data):
    pipe = make_pipeline(flipper, SVC())
    assert "LabelFlipper" in estimator_html_repr(pipe)
    assert "LabelFlipper" in estimator_html_repr(pipe.fit(*data))


class Log:
    """A callback that notes each task, with the y that it was shown."""

    max_propagation_depth = None

    def __init__(self):
        self.events = []

    def setup(self, estimator, context):
        self.events.append(("setup", context.task_name, None))

    def teardown(self, estimator, context):
        self.events.append(("teardown", context.task_name, None))

    def on_fit_task_begin(self, estimator, context, *, y=None):
        self.events.append(("begin", context.task_name, y))

    def on_fit_task_end(self, estimator, context, *, y=None):
        self.events.append(("end", context.task_name, y))


@pytest.mark.filterwarnings("ignore:The estimator LabelFlipper does not support")
@pytest.mark.parametrize("cached", [False, True])
def test_callbacks_hear_what_the_parent_tells(
    flipper, data, noisy, cached, tmp_path, callback_base
):
    class Callback(Log, callback_base):
        pass

    rest = [("my_scale", StandardScaler()), ("model", LogisticRegression())]
    ours, theirs = Callback(), Callback()
    pipe = Pipeline(
        [("noise", flipper), *rest], memory=str(tmp_path) if cached else None
    )
    pipe.set_callbacks(ours).fit(*data)
    parent = stock.Pipeline([("noise", "passthrough"), *rest])
    parent.set_callbacks(theirs).fit(data[0], noisy)
    assert [event[:2] for event in ours.events] == [
        (hook, task.replace("transform-noise", "resample-noise"))
        for hook, task, _ in theirs.events
    ]
    shown = {(hook, task): y for hook, task, y in ours.events}
    np.testing.assert_array_equal(shown["begin", "fit-resample-noise"], data[1])
    np.testing.assert_array_equal(shown["end", "fit-resample-noise"], noisy)


def test_unfitted_pipeline_says_so(flipper, data):
    with pytest.raises(NotFittedError):
        make_pipeline(flipper, SVC()).predict(data[0])


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([], "empty"),
        (None, "'steps' parameter"),
        ([("a", LabelFlipper()), ("a", SVC())], "not unique"),
        ([("a", LabelFlipper), ("b", SVC())], "instance|should be transformers"),
        ([("a", LabelFlipper()), ("b", SVC()), ("c", SVC())], "should be transformers"),
        ([("a", LabelFlipper(2)), ("b", SVC())], "'rate' parameter"),
    ],
)
def test_bad_steps_are_refused(steps, message, data):
    with pytest.raises((TypeError, ValueError), match=message):
        Pipeline(steps).fit(*data)

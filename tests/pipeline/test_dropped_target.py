"""Wherever a changed y could be lost, it is delivered or the fit fails."""

import numpy as np
import pytest
from sklearn import config_context
from sklearn import pipeline as stock
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import validation_curve
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sklearn_synth import LabelFlipper, LabelShift, make_pipeline

HEADS = {
    "bare": LabelFlipper,
    "first": lambda: make_pipeline(LabelFlipper(), StandardScaler()),
    "last": lambda: make_pipeline(StandardScaler(), LabelFlipper()),
    "passthrough": lambda: make_pipeline(LabelFlipper(), "passthrough"),
    "nested": lambda: make_pipeline(make_pipeline(LabelFlipper(), StandardScaler())),
    "in stock": lambda: stock.make_pipeline(make_pipeline(LabelFlipper(), None)),
}
HOSTS = {
    "stock": lambda head: stock.make_pipeline(head, SVC()),
    "columns": lambda head: make_pipeline(make_column_transformer((head, [0])), SVC()),
    "union": lambda head: make_pipeline(stock.make_union(head), SVC()),
}


@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
@pytest.mark.parametrize("head", HEADS.values(), ids=HEADS)
def test_nesting_fails_with_the_remedy(head, host, cached, data, tmp_path):
    pipe = host(head()).set_params(memory=str(tmp_path) if cached else None)
    with pytest.raises(TypeError, match=r"sklearn_synth\.make_pipeline"):
        pipe.fit(*data)


@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.parametrize("head", ["bare", "first", "last", "passthrough", "nested"])
def test_our_pipeline_passes_y_on_as_a_middle_step(
    head, cached, data, recorder, tmp_path
):
    memory = str(tmp_path) if cached else None
    make_pipeline(make_pipeline(HEADS[head]()), recorder, memory=memory).fit(*data)
    assert np.sum(recorder.y_ != data[1]) == 10


@pytest.mark.parametrize("routed", [False, True])
def test_nesting_changes_no_result(routed, data):
    def steps():
        scaler, model = StandardScaler(), SVC()
        if routed:
            scaler.set_fit_request(sample_weight=True)
            model.set_fit_request(sample_weight=True)
        flip = LabelFlipper(0.2, random_state=0)
        return LabelShift([0.3, 0.7], random_state=0), flip, scaler, clone(flip), model

    def fit(pipe, prefix):
        names = [f"{prefix}standardscaler__", "svc__"] if not routed else [""]
        weights = {f"{name}sample_weight": np.linspace(1, 9, 100) for name in names}
        return pipe.fit(*data, **weights).decision_function(data[0])

    with config_context(enable_metadata_routing=routed):
        *head, model = steps()
        nested = fit(make_pipeline(make_pipeline(*head), model), "pipeline__")
        np.testing.assert_array_equal(nested, fit(make_pipeline(*steps()), ""))


def test_a_stock_pipeline_between_ours_is_refused(data):
    head = make_pipeline(HEADS["in stock"]())
    with pytest.raises(TypeError, match=r"sklearn_synth\.make_pipeline"):
        make_pipeline(head, SVC()).fit(*data)


def test_nested_imblearn_pipeline_is_refused(data):
    imblearn = pytest.importorskip("imblearn.pipeline")
    head = imblearn.make_pipeline(LabelFlipper(), StandardScaler())
    with pytest.raises(TypeError, match="'pipeline' is a Pipeline that changes y"):
        make_pipeline(head, SVC()).fit(*data)


@pytest.mark.parametrize("outer", [make_pipeline, stock.make_pipeline])
def test_nesting_as_the_last_step_works(outer, data, recorder):
    outer(StandardScaler(), make_pipeline(LabelFlipper(0.3), recorder)).fit(*data)
    assert np.sum(recorder.y_ != data[1]) == 30


@pytest.mark.parametrize("outer", [make_pipeline, stock.make_pipeline])
@pytest.mark.parametrize("tail", [(), ("passthrough",), (None,)])
def test_fit_with_nothing_after_the_sampler_fails(outer, tail, data):
    pipe = make_pipeline(StandardScaler(), LabelFlipper(), *tail)
    for model in (pipe, outer(pipe)):
        with pytest.raises(TypeError, match="No step follows 'labelflipper'"):
            model.fit(*data)


@pytest.mark.parametrize("head", ["first", "last", "passthrough"])
def test_fit_transform_points_to_fit_resample_which_works(head, data):
    pipe = HEADS[head]()
    with pytest.raises(TypeError, match="fit_resample"):
        pipe.fit_transform(*data)
    X, y = pipe.fit_resample(*data)
    np.testing.assert_array_equal(X, pipe.transform(data[0]))
    assert np.sum(y != data[1]) == 10


def test_fit_resample_does_not_skip_a_nested_sampler(data):
    pipe = make_pipeline(LabelFlipper(0.05), make_pipeline(LabelFlipper(0.3)))
    _, y = pipe.fit_resample(*data)
    assert np.sum(y != data[1]) >= 25


def test_fit_predict_trains_on_the_changed_y(data, recorder):
    pipe = make_pipeline(LabelFlipper(0.3), recorder)
    predicted = pipe.fit_predict(*data, recorder__sample_weight=np.arange(100))
    assert np.sum(predicted != data[1]) == 30
    np.testing.assert_array_equal(recorder.sample_weight_, np.arange(100))


def test_step_that_could_go_either_way_is_refused(data):
    class Both(StandardScaler):
        def fit_resample(self, X, y):
            return X, 1 - y

    with pytest.raises(TypeError, match="'both' has both fit_resample and transform"):
        make_pipeline(Both(), SVC()).fit(*data)


def test_validation_curve_gives_no_score_from_clean_labels(data):
    """It hides the refusal of a stock Pipeline, unless it is told to raise."""
    pipe = stock.make_pipeline(LabelFlipper(), SVC())
    grid = {"param_name": "labelflipper__rate", "param_range": [0, 0.5]}
    assert np.isnan(validation_curve(pipe, *data, **grid)).all()
    with pytest.raises(TypeError, match=r"sklearn_synth\.make_pipeline"):
        validation_curve(pipe, *data, **grid, error_score="raise")

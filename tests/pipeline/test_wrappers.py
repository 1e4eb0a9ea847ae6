import numpy as np
import pandas as pd
import pytest
from sklearn import pipeline as stock
from sklearn.base import clone
from sklearn.datasets import make_multilabel_classification, make_regression
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.linear_model import BayesianRidge, LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from sklearn_synth import (
    CorruptedTargetClassifier,
    CorruptedTargetRegressor,
    LabelFlipper,
    ResponseContaminator,
    make_moons,
    make_pipeline,
)


@pytest.mark.parametrize(
    "model",
    [
        CorruptedTargetClassifier(LogisticRegression(), LabelFlipper()),
        CorruptedTargetRegressor(Ridge(), ResponseContaminator()),
    ],
    ids=["classifier", "regressor"],
)
def test_check_estimator(model):
    check_estimator(model)


def test_classifier_equals_its_estimator_on_flipped_labels(data):
    X = pd.DataFrame(data[0], columns=["row", "signal"])
    y = pd.Series(data[1]).map({0: "no", 1: "yes"})
    flipper = LabelFlipper(0.3, random_state=0)
    inner = stock.make_pipeline(StandardScaler(), LogisticRegression())
    model = CorruptedTargetClassifier(inner, flipper).fit(X, y)
    assert not hasattr(flipper, "mask_")
    assert not hasattr(inner, "classes_")
    inner.fit(*flipper.fit_resample(X, y))
    for method in [
        "predict",
        "predict_proba",
        "predict_log_proba",
        "decision_function",
    ]:
        ours, theirs = (getattr(m, method)(X) for m in (model, inner))
        np.testing.assert_array_equal(ours, theirs)
    assert model.classes_.tolist() == ["no", "yes"]
    assert model.feature_names_in_.tolist() == ["row", "signal"]


def test_regressor_equals_its_estimator_on_shifted_responses():
    X, y = make_regression(50, 3, noise=1, random_state=0)
    contaminator = ResponseContaminator(random_state=0)
    model = CorruptedTargetRegressor(BayesianRidge(), contaminator).fit(X, y)
    expected = BayesianRidge().fit(*contaminator.fit_resample(X, y))
    np.testing.assert_array_equal(
        model.predict(X, return_std=True), expected.predict(X, return_std=True)
    )


def test_multilabel():
    X, Y = make_multilabel_classification(random_state=0)
    model = CorruptedTargetClassifier(KNeighborsClassifier(1), LabelFlipper(0.2))
    assert np.mean(model.fit(X, Y).predict(X) != Y) == 0.2


def test_methods_and_tags_follow_the_estimator(data):
    X, y = StandardScaler().fit_transform(data[0]), data[1]
    model = CorruptedTargetClassifier(SVC(kernel="precomputed"), LabelFlipper(1))
    assert not hasattr(model, "predict_proba")
    assert cross_val_score(model, X @ X.T, y, error_score="raise").max() == 0


def test_neither_seed_is_ignored(data, recorder):
    def flips(outer, inner):
        flipper = LabelFlipper(random_state=inner)
        model = CorruptedTargetClassifier(recorder, flipper, random_state=outer)
        return tuple(model.fit(*data).corruptor_.mask_)

    assert flips(1, None) == flips(None, 1)
    assert flips(1, 1) == flips(1, 1)
    assert (
        len({flips(1, None), flips(2, None), flips(1, 1), flips(1, 2), flips(2, 1)})
        == 5
    )


@pytest.mark.usefixtures("routing")
def test_routed_sample_weight(data, recorder):
    model = CorruptedTargetClassifier(recorder, LabelFlipper())
    with pytest.raises(UnsetMetadataPassedError):
        clone(model).fit(*data, sample_weight=data[1])
    recorder.set_fit_request(sample_weight=True)
    model.set_score_request(sample_weight=True)
    results = cross_validate(
        stock.make_pipeline(model),
        *data,
        params={"sample_weight": np.arange(100)},
        return_estimator=True,
        error_score="raise",
    )
    for pipe in results["estimator"]:
        seen = pipe[-1].estimator_
        np.testing.assert_array_equal(seen.sample_weight_, seen.X_[:, 0])


@pytest.mark.parametrize(
    ("corruptor", "message"),
    [
        (StandardScaler(), "'corruptor' parameter.*fit_resample"),
        (make_pipeline(StandardScaler(), LabelFlipper()), "single step"),
    ],
)
def test_bad_corruptor_is_refused(corruptor, message, data):
    with pytest.raises(TypeError, match=message):
        CorruptedTargetClassifier(SVC(), corruptor).fit(*data)


def test_an_explainer_can_hide_the_column_names():
    # shap does this to a copy of the owner of the method that it is given.
    X, y = make_moons(noise=0.2, random_state=0, as_frame=True)
    model = CorruptedTargetClassifier(LogisticRegression(), LabelFlipper()).fit(X, y)
    assert model.feature_names_in_.tolist() == list(X)
    model.feature_names_in_ = None
    assert model.predict(X).shape == y.shape

"""The three ways by which a changed y reaches a model."""

import numpy as np
import pytest
from sklearn import pipeline as stock
from sklearn.datasets import load_wine
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.preprocessing import StandardScaler

import sklearn_synth
from sklearn_synth import CorruptedTargetClassifier, LabelFlipper, make_pipeline


@pytest.fixture(params=["ours", "wrapper", "imblearn"])
def chain(request):
    """A function from a flipper, a transformer and a model to their composition."""
    if request.param == "imblearn":
        return pytest.importorskip("imblearn.pipeline").make_pipeline
    if request.param == "ours":
        return make_pipeline
    return lambda flipper, transformer, model: stock.make_pipeline(
        transformer, CorruptedTargetClassifier(model, flipper)
    )


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_training_labels_are_flipped_and_no_others(chain, recorder, data, n_jobs):
    X, y = data
    before = y.copy()
    pipe = chain(LabelFlipper(0.25), SimpleImputer(), recorder)
    results = cross_validate(pipe, X, y, n_jobs=n_jobs, return_estimator=True)
    for fitted in results["estimator"]:
        seen = getattr(fitted[-1], "estimator_", fitted[-1])
        assert np.sum(seen.y_ != y[seen.X_[:, 0].astype(int)]) == 20
    # The recorder predicts the clean rule, so only clean labels give a perfect score.
    assert results["test_score"].tolist() == [1] * 5
    np.testing.assert_array_equal(y, before)


def test_grid_over_the_rate(chain, data):
    pipe = chain(LabelFlipper(), StandardScaler(), LogisticRegression())
    (rate,) = (name for name in pipe.get_params() if name.endswith("__rate"))
    search = GridSearchCV(pipe, {rate: [0, 1]}).fit(*data)
    assert search.cv_results_["mean_test_score"].tolist() == [1, 0]


def search_noise_and_penalty(X, y):
    pipe = make_pipeline(
        LabelFlipper(0.1),
        sklearn_synth.MCARMasker(0.05),
        SimpleImputer(),
        sklearn_synth.TorchMLPClassifier(),
    )
    grid = {"labelflipper__rate": [0, 0.2], "torchmlpclassifier__alpha": [0.01, 1]}
    np.random.seed(0)
    return GridSearchCV(pipe, grid, error_score="raise").fit(X, y)


def test_search_with_a_masker_and_a_network_on_spirals():
    search = search_noise_and_penalty(*sklearn_synth.make_spirals(600, random_state=0))
    assert search.best_score_ > 0.6  # chance is 1/3, and the best possible 0.85


def test_search_on_an_unscaled_frame_with_text_labels():
    X, codes = load_wine(return_X_y=True, as_frame=True)
    y = codes.map({0: "barolo", 1: "grignolino", 2: "barbera"})
    search = search_noise_and_penalty(X, y)
    assert search.best_score_ > 0.9
    assert set(search.predict(X)) == set(y)
    clean, noisy = search.cv_results_["mean_test_score"][[0, 2]]
    assert noisy < clean - 0.05

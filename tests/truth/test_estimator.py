"""A truth as a scikit-learn estimator."""

import copy
import inspect
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_is_fitted

import sklearn_synth as synth
from sklearn_synth import ClassificationTruth, RegressionTruth, datasets, make_moons


def make_noisy_table(**params):
    X, y, truth = synth.make_mixed_table(**params)
    return X, y, truth.with_label_noise([[0.9, 0.1], [0.2, 0.8]])


GENERATORS = [
    getattr(datasets, name)
    for name in datasets.__all__
    if name.startswith("make_") and name != "make_shapes"
] + [make_noisy_table]


@pytest.fixture(params=GENERATORS)
def problem(request):
    return request.param(n_samples=60, random_state=0, return_truth=True, as_frame=True)


def output(truth, X):
    return truth.predict_proba(X) if is_classifier(truth) else truth.predict(X)


def test_it_is_a_fitted_classifier_or_regressor(problem):
    X, y, truth = problem
    check_is_fitted(truth)
    assert is_classifier(truth) == isinstance(truth, ClassificationTruth)
    assert is_regressor(truth) == isinstance(truth, RegressionTruth)
    assert is_classifier(truth) == (y.dtype == np.int64) != is_regressor(truth)
    assert truth.n_features_in_ == X.shape[1]


def test_fit_clone_and_pickle_keep_it_whole(problem):
    X, y, truth = problem
    expected = output(truth, X)
    assert truth.fit(X[:5], y[-5:], sample_weight=np.arange(5)) is truth
    for twin in (truth, clone(truth), pickle.loads(pickle.dumps(truth))):
        assert_array_equal(output(twin, X), expected)
        assert vars(twin).keys() == vars(truth).keys()


def test_cross_validation_scores_it_as_it_is(problem):
    X, y, truth = problem
    expected = [truth.score(X.iloc[i], y.iloc[i]) for _, i in KFold(3).split(X)]
    assert_allclose(cross_val_score(truth, X, y, cv=KFold(3)), expected)
    scoring = "neg_log_loss" if is_classifier(truth) else "neg_mean_squared_error"
    scores = cross_val_score(make_pipeline(truth), X, y, cv=2, scoring=scoring)
    assert np.isfinite(scores).all()


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize("method", ["predict", "predict_proba"])
@pytest.mark.parametrize("make", [synth.make_spirals, synth.make_xor])
def test_decision_boundary_display(make, method, as_frame):
    X, _, truth = make(random_state=0, return_truth=True, as_frame=as_frame)
    display = DecisionBoundaryDisplay.from_estimator(
        truth, X, response_method=method, grid_resolution=20
    )
    grid = np.column_stack([display.xx0.ravel(), display.xx1.ravel()])
    expected = getattr(truth, method)(grid)
    if expected.shape[1:] == (2,):
        expected = expected[:, 1]
    assert_allclose(display.response.reshape(expected.shape), expected)


def test_looking_at_it_starts_no_integration(problem):
    X, y, truth = problem
    assert len(repr(truth)) < 900
    assert type(truth).__name__ in estimator_html_repr(make_pipeline(truth).fit(X, y))
    assert "sample" in dict(inspect.getmembers(truth))
    pickle.dumps(clone(truth))
    assert "bayes_error_" not in vars(truth)


def test_every_container_gives_the_same_result(problem):
    X, _, truth = problem
    expected = output(truth, X)
    polars = pl.from_pandas(X)
    for container in (
        X.to_numpy(),
        X.to_numpy().tolist(),
        X.astype(object).set_axis(X.index[::-1]),
        X.set_axis(range(X.shape[1]), axis=1),
        X.convert_dtypes(),
        pd.DataFrame(polars.to_dict(as_series=False)).convert_dtypes(
            dtype_backend="pyarrow"
        ),
        polars,
    ):
        assert_allclose(output(truth, container), expected)


def test_other_columns_are_refused(problem):
    X, y, truth = problem
    wrong = [
        X.add_prefix("my_"),
        X.assign(extra=1.0),
        pl.from_pandas(X.add_suffix("_")),
    ]
    if X.shape[1] > 1:
        wrong += [X.iloc[:, ::-1], X.iloc[:, 1:]]
    for frame in wrong:
        with pytest.raises(ValueError, match="must have the columns"):
            truth.predict(frame)
        with pytest.raises(ValueError, match="must have the columns"):
            truth.fit(frame, y)
    for array in (np.ones((3, 11)), np.ones(3), sparse.csr_array(np.ones(X.shape))):
        with pytest.raises(ValueError, match=r"must be dense, of shape \(n_samples"):
            truth.predict(array)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_damaged_rows_can_be_fitted_but_not_predicted(problem, value):
    X, y, truth = problem
    X.iloc[3, -1] = value
    assert truth.fit(X, y) is truth
    with pytest.raises(ValueError, match=r"NaN|missing|finite|infinity"):
        truth.predict(X)


def test_a_target_of_another_problem_is_refused(problem):
    X, y, truth = problem
    wrong = [np.full(len(y), "a"), np.column_stack([y, y]), y[1:]]
    if is_classifier(truth):
        wrong += [y + 10, y + 0.5, np.array([pd.NA, *y[1:]])]
    for target in wrong:
        with pytest.raises(ValueError, match=r"^y |inconsistent numbers"):
            truth.fit(X, target)


@pytest.mark.parametrize("container", [pd.DataFrame.copy, pl.from_pandas, np.asarray])
def test_dates_are_not_taken_for_time_steps(container):
    *_, truth = synth.make_time_series(return_truth=True)
    dates = pd.DataFrame({"time": pd.date_range("2020", periods=3)})
    with pytest.raises(ValueError, match="dates or times"):
        truth.predict(container(dates))


def test_parameters_cannot_be_changed():
    *_, truth = synth.make_xor(return_truth=True)
    assert repr(truth) == "XORTruth(noise=0.05)"
    assert truth.set_params() is truth
    with pytest.raises(ValueError, match="Call the generator again"):
        truth.set_params(noise=1)


def test_an_unknown_level_is_named():
    X, _, truth = synth.make_mixed_table(random_state=0, return_truth=True)
    X["channel"] = X["channel"].cat.rename_categories({"phone": "fax"})
    with pytest.raises(ValueError, match="'channel' holds the unknown level 'fax'"):
        truth.predict(X)


def test_levels_are_matched_by_name_and_not_by_code():
    X, _, truth = synth.make_mixed_table(random_state=0, return_truth=True)
    reordered = X["channel"].cat.reorder_categories(["phone", "web", "store"])
    assert_array_equal(output(truth, X.assign(channel=reordered)), output(truth, X))


def test_bad_sample_sizes_are_refused(problem):
    for n_samples in (0, 2.5, [1] * 7, 10**13):
        with pytest.raises(ValueError, match="n_samples"):
            problem[2].sample(n_samples)


@pytest.mark.parametrize(
    "make",
    [synth.make_spirals, synth.make_xor, synth.make_blobs, synth.make_mixed_table],
)
def test_working_memory_does_not_grow_with_the_points(make):
    X, _, truth = make(160_000, random_state=0, return_truth=True)

    def working_memory(points):
        tracemalloc.start()
        posterior = truth.predict_proba(points)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - posterior.nbytes

    assert working_memory(X) < 1.1 * working_memory(X[:40_000])


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (pd.DataFrame({"x0": [1.0], "x1": ["?"]}), "Column 'x1'"),
        (pd.DataFrame({"x0": [1.0], "x1": [None]}, dtype="Float64"), "'x1'.*NaN"),
        (np.ma.masked_equal([[0.5, -9]], -9), "masked"),
    ],
)
def test_a_gap_or_text_is_refused_with_its_place(X, cause):
    *_, truth = synth.make_xor(10, random_state=0, return_truth=True)
    with pytest.raises(ValueError, match=cause):
        truth.predict(X)


def test_an_explainer_can_hide_the_column_names_of_a_copy():
    # shap does this to the owner of the method that it is given.
    X, _, truth = make_moons(noise=0.2, return_truth=True, as_frame=True)
    nameless = copy.deepcopy(truth)
    nameless.feature_names_in_ = None
    assert_allclose(nameless.predict_proba(X.to_numpy()), truth.predict_proba(X))
    assert truth.feature_names_in_.tolist() == list(X)

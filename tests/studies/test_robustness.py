import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeClassifier

from sklearn_synth import (
    DistractorFeatures,
    GaussianNoise,
    LabelFlipper,
    MCARMasker,
    ResponseContaminator,
    make_curve,
    make_moons,
    robustness_curve,
)


def study(models, X, y, **options):
    defaults = {
        "corruptor": LabelFlipper(),
        "param_range": [0, 0.2],
        "apply_to": "train",
        "cv": 2,
        "n_repeats": 1,
        "random_state": 0,
    }
    return robustness_curve(models, X, y, **defaults | options)


def untimed(curve):
    return curve.scores.drop(columns="fit_time")


def flipped_rows(X, y, *_):
    return set(X[y != X[:, 0] % 2, 0])


@pytest.fixture
def moons():
    return make_moons(120, noise=0.25, random_state=0)


@pytest.mark.parametrize("cv", [KFold(3), TimeSeriesSplit(3), LeaveOneGroupOut()])
def test_level_zero_is_plain_cross_validation(cv):
    X, y = make_curve(60, random_state=0)
    options = {"cv": cv, "scoring": "neg_mean_absolute_error"}
    if isinstance(cv, LeaveOneGroupOut):
        options["groups"] = np.arange(60) % 3
    curve = study(LinearRegression(), X, y, corruptor=ResponseContaminator(), **options)
    plain = cross_validate(LinearRegression(), X, y, return_train_score=True, **options)
    clean, dirty = (rows for _, rows in curve.scores.groupby("level"))
    assert_allclose(clean["test_score"], plain["test_score"])
    assert_allclose(clean["train_score"], plain["train_score"])
    assert dirty["test_score"].mean() < clean["test_score"].mean()


@pytest.mark.parametrize(
    ("apply_to", "train", "test"), [("train", 0, 1), ("test", 1, 0), ("both", 0, 0)]
)
def test_labels_are_flipped_on_the_chosen_side_only(apply_to, train, test):
    X, y, truth = make_moons(100, noise=0.01, random_state=0, return_truth=True)
    # In a pipeline it is an ordinary model, which does not follow the damage.
    curve = study(make_pipeline(truth), X, y, apply_to=apply_to, param_range=[1])
    assert set(curve.scores["train_score"]) == {train}
    assert set(curve.scores["test_score"]) == {test}
    assert study({"best": truth}, X, y).truths == ("best",)


def test_test_labels_meet_the_rate_even_in_folds_of_one_class():
    X, y, truth = make_moons(2000, noise=0.01, random_state=0, return_truth=True)
    cv = [(np.arange(2000)[y == 0], np.arange(2000)[y == 1])]
    model = make_pipeline(truth)
    scores = study(model, X, y, apply_to="test", param_range=[0.3], cv=cv).scores
    assert_allclose(scores["realized_rate"], 1 - scores["test_score"])
    assert_allclose(scores["realized_rate"], 0.3, atol=4 * np.sqrt(0.21 / 2000))


@pytest.mark.parametrize("apply_to", ["train", "test", "both"])
def test_features_are_masked_on_the_chosen_side_only(spy, numbered, apply_to):
    options = {"corruptor": MCARMasker(), "param_range": [0.3], "apply_to": apply_to}
    curve = study(spy, *numbered, **options)
    train = np.array([np.isnan(X).mean() for X, *_ in spy.fits])
    test = np.array([np.isnan(X).mean() for X in spy.predictions[1::2]])
    assert list(train > 0) == [apply_to != "test"] * 2
    assert list(test > 0) == [apply_to != "train"] * 2
    expected = (train + test) / (2 if apply_to == "both" else 1)
    assert_allclose(curve.scores["realized_rate"], expected)


@pytest.mark.parametrize(
    "corruptor", [GaussianNoise(relative=True), ResponseContaminator()]
)
def test_a_corruptor_learns_nothing_from_a_test_fold(spy, numbered, corruptor):
    X, y = numbered[0], numbered[0][:, 1].copy()
    cv = [(np.arange(50), np.arange(50, 100))]
    options = {"corruptor": corruptor, "cv": cv, "scoring": lambda *_: 0}
    study(spy, X, y, apply_to="both", param_range=[0.5], **options)
    X[50:] *= 1000
    y[50:] *= 1000
    study(spy, X, y, apply_to="both", param_range=[0.5], **options)
    first, second = (np.column_stack(fit[:2]) for fit in spy.fits)
    assert_array_equal(first, second)
    assert not np.array_equal(first, np.column_stack([X, y])[:50])


@settings(max_examples=10)
@given(seed=st.integers(0, 2**32 - 1))
def test_levels_are_nested_and_models_share_their_data(seed):
    seen = []

    def log(model, X, y):
        seen.append(flipped_rows(X, y))
        return 0

    X, y = np.arange(100.0)[:, None], np.arange(100) % 2
    models = {"a": GaussianNB(), "b": GaussianNB()}
    study(models, X, y, param_range=[0.1, 0.3], scoring=log, random_state=seed)
    low_a, low_b, high_a, high_b = seen[:8:2]
    assert low_a == low_b < high_a == high_b
    assert (len(low_a), len(high_a)) == (5, 15)
    assert not any(seen[1::2])


def test_one_model_seed_per_repeat_and_fold(spy, numbered):
    study(spy, *numbered, n_repeats=2)
    seeds = [seed for *_, seed in spy.fits]
    assert seeds[::2] == seeds[1::2]
    assert len(set(seeds) - {None, 0}) == 4
    assert spy.random_state is None
    study(spy.set_params(random_state=7), *numbered)
    assert {seed for *_, seed in spy.fits[8:]} == {7}


def test_unseeded_parts_at_any_depth_repeat_without_the_global_state(moons):
    pipeline = Pipeline([("tree", GaussianNB())])
    grid = {"tree": [ExtraTreeClassifier(max_depth=3), ExtraTreeClassifier()]}
    search = GridSearchCV(pipeline, grid, cv=KFold(2, shuffle=True))
    frozen = FrozenEstimator(ExtraTreeClassifier().fit(*moons))
    before = np.random.get_state()
    models = {"s": search, "f": frozen}
    first, second = (study(models, *moons, apply_to="both") for _ in range(2))
    pd.testing.assert_frame_equal(untimed(first), untimed(second))
    np.testing.assert_equal(np.random.get_state(), before)
    users = [search.cv, *grid["tree"], frozen.estimator]
    assert {part.random_state for part in users} == {None}


def test_twins_in_an_ensemble_get_different_seeds(spy, numbered):
    study(VotingClassifier([("a", spy), ("b", spy)]), *numbered, param_range=[0])
    assert len({seed for *_, seed in spy.fits}) == 4


def test_a_seeded_corruptor_still_varies_between_repeats(spy, numbered):
    for seed in (0, 1):
        options = {"corruptor": LabelFlipper(random_state=seed), "param_range": [0.2]}
        study(spy, *numbered, cv=KFold(2), n_repeats=2, **options)
    assert len({frozenset(flipped_rows(*fit)) for fit in spy.fits}) == 8


@pytest.mark.parametrize(
    ("cv", "n_distinct"),
    [
        (2, 4),
        (ShuffleSplit(2), 4),
        (KFold(2), 2),
        (KFold(2, shuffle=True, random_state=np.random.RandomState(0)), 2),
    ],
)
def test_repeats_reshuffle_unless_the_splitter_is_fixed(spy, numbered, cv, n_distinct):
    curve = study(spy, *numbered, cv=cv, n_repeats=2, param_range=[0])
    assert len({frozenset(X[:, 0]) for X, *_ in spy.fits}) == n_distinct
    assert curve.reshuffled == (n_distinct == 4)


def test_an_integer_cv_keeps_groups_whole(spy, numbered):
    study(spy, *numbered, groups=np.arange(100) // 10, param_range=[0])
    for train, test in zip(spy.predictions[::2], spy.predictions[1::2], strict=True):
        assert set(train[:, 0] // 10).isdisjoint(test[:, 0] // 10)


@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: make_pipeline(None, m)])
def test_groups_and_corrupted_labels_reach_a_search(spy, numbered, wrap):
    search = GridSearchCV(spy, {"random_state": [1]}, cv=GroupKFold(2))
    study(wrap(search), *numbered, groups=np.arange(100) // 10, param_range=[0.2])
    left, right, refit = spy.fits[:3]
    assert set(left[0][:, 0] // 10).isdisjoint(right[0][:, 0] // 10)
    assert flipped_rows(*left) | flipped_rows(*right) == flipped_rows(*refit) != set()


def test_groups_reach_a_calibrator(numbered):
    model = CalibratedClassifierCV(GaussianNB(), cv=GroupKFold(2))
    assert len(study(model, *numbered, groups=np.arange(100) // 10).scores) == 4


def test_corrupting_the_test_side_fits_once_per_fold(spy, numbered):
    options = {"corruptor": GaussianNoise(), "param_range": [0, 1, 2]}
    curve = study(spy, *numbered, apply_to="test", **options)
    assert (len(spy.fits), len(curve.scores)) == (2, 6)
    assert "realized_rate" not in curve.scores


@pytest.mark.parametrize("container", [np.array, pd.DataFrame])
@pytest.mark.parametrize("apply_to", ["train", "test"])
def test_a_model_that_writes_into_its_input_harms_no_score(moons, container, apply_to):
    X, y = container(moons[0] * 10 + 50), moons[1]
    curves = [
        study(
            {
                "scaled": make_pipeline(StandardScaler(copy=copy), GaussianNB()),
                "next": RidgeClassifier(alpha=1e3),
            },
            X,
            y,
            apply_to=apply_to,
        )
        for copy in (True, False)
    ]
    pd.testing.assert_frame_equal(*map(untimed, curves))
    assert_array_equal(X, moons[0] * 10 + 50)


@pytest.mark.parametrize("corruptor", [LabelFlipper(), MCARMasker()])
@pytest.mark.parametrize("library", [pd, pl])
def test_frames_give_the_scores_of_arrays(moons, corruptor, library):
    X, y = moons
    frame = library.DataFrame({"a": X[:, 0], "b": X[:, 1]})
    labels = library.Series(np.array(["no", "yes"])[y])
    if library is pd:
        frame.index = labels.index = np.arange(120)[::-1] // 2
    model = make_pipeline(SimpleImputer(), GaussianNB())
    options = {"corruptor": corruptor, "apply_to": "both"}
    pd.testing.assert_frame_equal(
        untimed(study(model, frame, labels, **options)),
        untimed(study(model, X, y, **options)),
    )


def test_distractors_are_added_on_both_sides(spy, numbered):
    options = {"corruptor": DistractorFeatures(), "param_range": [1, 3]}
    study(spy, *numbered, apply_to="both", **options)
    assert [X.shape[1] for X in spy.predictions[:4]] == [3, 3, 5, 5]


def test_matrices_as_levels(moons):
    levels = [np.eye(2), np.array([[0.5, 0.5], [0, 1]])]
    curve = study(
        GaussianNB(), *moons, param_name="transition_matrix", param_range=levels
    )
    assert curve.summary().loc["GaussianNB", "realized_rate"].to_dict() == {
        "[[1.0, 0.0], [0.0, 1.0]]": 0,
        "[[0.5, 0.5], [0.0, 1.0]]": 0.25,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"apply_to": "all"}, "apply_to"),
        ({"param_range": []}, "param_range"),
        ({"param_range": [0.1, 0.1]}, "must differ"),
        ({"param_range": [0, 0.5, 1.5]}, "level rate=1.5"),
        ({"param_range": [0, 0.001]}, "gives the same data"),
        ({"param_name": "ratio"}, "param_name must name"),
        ({"param_name": "random_state"}, "param_name must name"),
        ({"corruptor": LabelFlipper}, "must be an instance"),
        ({"corruptor": GaussianNB()}, "corruptor"),
        ({"corruptor": LabelFlipper(transition_matrix=np.eye(2))}, "rate"),
        ({"corruptor": MCARMasker(apply_to="test")}, "but the study has"),
        ({"corruptor": DistractorFeatures(), "param_range": [0, 2]}, "'both'"),
        ({"cv": GroupKFold(2)}, "needs groups"),
        ({"cv": iter([])}, "no folds"),
        ({"cv": [([0, 1], [200])]}, "row positions"),
        ({"n_repeats": 10**8}, "limit is"),
        ({"groups": [0, 1]}, "inconsistent"),
        ({"n_repeats": 0}, "n_repeats"),
    ],
)
def test_bad_arguments_fail_before_any_fit(spy, numbered, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        study(spy, *numbered, **options)
    assert spy.fits == []


def test_a_failed_fit_names_its_model_level_and_fold(moons):
    message = r"(?s)NaN.*'bayes' failed to fit at level rate=0.2, repeat 0, fold 0"
    with pytest.raises(ValueError, match=message):
        study({"bayes": GaussianNB()}, *moons, corruptor=MCARMasker())


def test_nan_scores_are_reported_and_not_averaged_away(spy, numbered):
    def undefined_on_row_zero(model, X, y):
        return np.nan if X[0, 0] == 0 else 1

    with pytest.warns(UserWarning, match="4 of 12 test scores are NaN") as caught:
        curve = study(
            {"a": spy, "b": spy}, *numbered, cv=KFold(3), scoring=undefined_on_row_zero
        )
    assert caught[0].filename == __file__
    assert curve.summary()["test_mean"].isna().all()
    assert curve.compare("a", "b").isna().all(axis=None)


def test_seeded_scores_are_pinned(moons):
    curve = study(ExtraTreeClassifier(), *moons, apply_to="both")
    assert list((curve.scores["test_score"] * 60).round()) == [50, 48, 45, 42]

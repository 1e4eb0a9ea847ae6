import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer, max_error
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import ExtraTreeClassifier

from sklearn_synth import (
    Curve,
    LabelFlipper,
    MCARMasker,
    ResponseContaminator,
    Study,
    difficulty_curve,
    make_tabular,
    make_xor,
    robustness_curve,
    run_study,
)
from sklearn_synth.studies._folds import Overlap

A = np.array([0.9, 0.8, 0.85, 0.7, 0.95, 0.75])
B = np.array([0.8, 0.75, 0.9, 0.6, 0.8, 0.7])


def make_result(n_folds=3, names=("a", "b"), test_train_ratio=0, reshuffled=True):
    folds = [divmod(i, n_folds) for i in range(6)]
    scores = pd.DataFrame(folds * 2, columns=["repeat", "fold"]).assign(
        model=np.repeat(names, 6),
        rate=0.1,
        test_accuracy=np.concatenate([A, B]),
        train_accuracy=1.0,
        fit_time=0.0,
    )
    splits = {fold: i if reshuffled else fold[1] for i, fold in enumerate(folds)}
    measures = ["test_accuracy", "train_accuracy"]
    overlap = Overlap(splits, test_train_ratio)
    description, failed = "A <i>study</i>", scores[measures].isna()
    return Curve(
        Study(scores, ("rate",), measures, description, (), (), overlap, failed)
    )


def test_summary():
    summary = make_result().summary()
    assert_allclose(summary.loc["a"], [[A.mean(), A.std(ddof=1), 1, 0]])


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_independent_samples_get_the_paired_t_interval(confidence):
    result = make_result().compare("a", "b", confidence=confidence)
    test = stats.ttest_rel(A, B)
    expected = [np.mean(A - B), *test.confidence_interval(confidence), test.pvalue]
    assert_allclose(result, [expected])


def test_overlap_widens_the_interval():
    plain, wide = (make_result(test_train_ratio=r).compare("a", "b") for r in (0, 0.5))
    assert_allclose(wide["high"] - wide["low"], 2 * (plain["high"] - plain["low"]))


def test_repeats_of_the_same_folds_count_once():
    result = make_result(reshuffled=False).compare("a", "b")
    test = stats.ttest_rel(A.reshape(2, 3).mean(axis=0), B.reshape(2, 3).mean(axis=0))
    assert_allclose(result[["low", "high"]], [test.confidence_interval()])
    single = make_result(n_folds=1, reshuffled=False).compare("a", "b")
    assert_allclose(single, [[np.mean(A - B), np.nan, np.nan, np.nan]])


def test_a_model_does_not_differ_from_itself():
    assert_allclose(make_result().compare("a", "a"), [[0, 0, 0, 1]])
    with pytest.raises(ValueError, match=r"no model 'c'; the models are \['a', 'b'\]"):
        make_result().compare("a", "c")


class Slope(RegressorMixin, BaseEstimator):
    """Least squares on one column, quick enough for thousands of fits."""

    def __init__(self, column):
        self.column = column

    def fit(self, X, y):
        x = X[:, self.column]
        self.slope_ = x @ y / (x @ x)
        return self

    def predict(self, X):
        return self.slope_ * X[:, self.column]


def test_interval_covers_zero_for_equally_good_models():
    rng = np.random.default_rng(0)
    covered, plainly_covered = [], []
    for seed in range(200):
        X = rng.normal(size=(100, 2))
        y = X.sum(axis=1) + rng.normal(size=100)  # Either column is as good.
        curve = robustness_curve(
            {"a": Slope(0), "b": Slope(1)},
            X,
            y,
            corruptor=ResponseContaminator(shift=2),
            param_range=[0.1],
            apply_to="train",
            scoring=lambda model, X, y: -np.mean((model.predict(X) - y) ** 2),
            random_state=seed,
        )
        low, high = curve.compare("a", "b").loc[0.1, ["low", "high"]]
        covered.append(low <= 0 <= high)
        a, b = curve.scores["test_score"].to_numpy().reshape(2, -1)
        plainly_covered.append(stats.ttest_rel(a, b).pvalue > 0.05)
    assert np.mean(covered) >= 0.92
    assert np.mean(plainly_covered) < 0.85


def test_interval_excludes_zero_for_clearly_different_models():
    curve = robustness_curve(
        {"neighbours": KNeighborsClassifier(), "linear": LogisticRegression()},
        *make_xor(300, random_state=0),
        corruptor=LabelFlipper(),
        param_range=[0, 0.1],
        apply_to="train",
        random_state=0,
    )
    assert (curve.compare("neighbours", "linear")["low"] > 0.1).all()
    assert curve.test_train_ratio == 0.25


def test_a_custom_loss_is_named_as_negated():
    curve = robustness_curve(
        Slope(0),
        np.arange(1.0, 21)[:, None],
        np.arange(20.0),
        corruptor=ResponseContaminator(),
        param_range=[0.1],
        apply_to="train",
        scoring=make_scorer(max_error, greater_is_better=False),
        random_state=0,
    )
    assert curve.score_name == "neg_max_error"


def test_result_prints_and_pickles_with_names_as_text():
    curve = pickle.loads(pickle.dumps(make_result(names=("<script>", "b"))))
    assert repr(curve).split()[-6:] == [
        "rate",
        "<script>",
        "b",
        "0.1",
        "0.825",
        "0.758",
    ]
    page = curve._repr_html_()
    assert "<script>" not in page
    assert "<i>" not in page
    assert "&lt;script&gt;" in page


@pytest.mark.parametrize("apply_to", ["train", "test", "both"])
@pytest.mark.parametrize("is_chain", [False, True])
def test_a_robustness_curve_has_the_scores_of_the_same_study(apply_to, is_chain):
    tree, data = ExtraTreeClassifier(), make_xor(80, random_state=0)
    corruptor = [LabelFlipper(), MCARMasker()] if is_chain else LabelFlipper()
    shared = {"apply_to": apply_to, "cv": 2, "n_repeats": 2, "random_state": 0}
    curve = robustness_curve(
        tree, *data, corruptor=corruptor, param_range=[0.1, 0.3], **shared
    )
    study = run_study(
        tree,
        data,
        corruptors={"any name": corruptor},
        grid={"any name__rate": [0.1, 0.3]},
        return_train_score=True,
        **shared,
    )
    assert curve.scores["test_score"].equals(study.scores["test_accuracy"])
    assert curve.scores["train_score"].equals(study.scores["train_accuracy"])
    assert curve.study.table().to_numpy().tolist() == study.table().to_numpy().tolist()


def test_a_difficulty_curve_has_the_scores_of_the_same_study():
    tree, sizes = ExtraTreeClassifier(), [30, 60]
    shared = {"n_repeats": 2, "n_test": 100, "random_state": 0}
    curve = difficulty_curve(
        tree, make_tabular, param_name="n_samples", param_range=sizes, **shared
    )
    study = run_study(tree, make_tabular, grid={"n_samples": sizes}, **shared)
    assert curve.scores["test_score"].equals(study.scores["test_accuracy"])
    assert curve.description == study.description

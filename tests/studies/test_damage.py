"""What a study's corruptors do: their rates, chains and sides."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import LeaveOneOut, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler

from sklearn_synth import (
    GaussianNoise,
    LabelFlipper,
    MARMasker,
    MCARMasker,
    MNARMasker,
    make_moons,
    make_pipeline,
    robustness_curve,
    run_study,
)

RNG = np.random.default_rng(0)
DRIFTING = pd.DataFrame(
    {
        "day": pd.date_range("2000-01-01", periods=3000),
        "trend": np.arange(3000) / 500 + RNG.normal(size=3000),
    }
)


def curve(models, X, y, corruptor, apply_to, **options):
    options = {"param_range": [0.1, 0.3], "n_repeats": 1, "random_state": 0} | options
    return robustness_curve(
        models, X, y, corruptor=corruptor, apply_to=apply_to, **options
    )


@pytest.mark.parametrize(
    "masker", [MARMasker(depends_on="day"), MNARMasker(columns=["trend"])]
)
def test_a_level_is_the_rate_on_the_damaged_side_of_drifting_data(spy, masker):
    data = DRIFTING, np.arange(3000) % 2
    result = curve(spy, *data, masker, "test", cv=TimeSeriesSplit())
    seen = [
        X["trend"].isna().mean() for X in spy.predictions if X.isna().any(axis=None)
    ]
    rates = np.reshape(seen, (5, 2)).mean(axis=0)
    assert_allclose(rates, [0.1, 0.3], atol=3 * np.sqrt(0.21 / 2500))
    assert_allclose(result.summary()["realized_rate"], rates)

    both = curve(spy, *data, masker, "both", cv=TimeSeriesSplit())
    summary = both.summary()
    assert_allclose(summary["realized_rate_train"], [0.1, 0.3], atol=0.03)
    assert (summary["realized_rate_test"] > [0.2, 0.5]).all()
    assert "realized_rate_train  realized_rate_test" in repr(both)


def test_a_test_row_alone_is_masked_as_the_training_rows_would_be(spy, numbered):
    cv = [(np.arange(99), [99])]
    result = curve(spy, *numbered, MNARMasker(), "test", cv=cv, param_range=[0, 1])
    assert result.scores["realized_rate"].tolist() == [0, 1]


@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: make_pipeline(None, m)])
def test_a_frozen_model_cannot_be_trained_on_damage(numbered, wrap):
    frozen = wrap(FrozenEstimator(GaussianNB().fit(*numbered)))
    with pytest.raises(ValueError, match=r"is frozen.*use audit"):
        curve(frozen, *numbered, LabelFlipper(), "train")
    with pytest.raises(ValueError, match="is frozen"):
        run_study(frozen, numbered, corruptors={"f": LabelFlipper()}, apply_to="train")


def test_a_truth_has_no_training_score_on_rows_that_it_cannot_read():
    X, y, truth = make_moons(200, noise=0.3, random_state=0, return_truth=True)
    scores = curve(truth, X, y, MCARMasker(), "train", param_range=[0, 0.3]).scores
    assert scores["train_score"].isna().tolist() == [False] * 5 + [True] * 5
    assert_allclose(scores.groupby("level")["test_score"].mean(), truth.score(X, y))


@pytest.mark.parametrize("chain", [lambda *steps: list(steps), make_pipeline])
def test_a_chain_works_as_one_corruptor(spy, numbered, chain):
    corruptor = chain(LabelFlipper(0.2), MCARMasker(columns=[1]))
    together = curve(spy, *numbered, corruptor, "train", cv=2).scores
    assert together["realized_labelflipper"].tolist() == [0.1, 0.1, 0.3, 0.3]
    X, y, _ = spy.fits[1]
    assert np.mean(y != X[:, 0] % 2) == 0.3
    assert np.isnan(X[:, 1]).mean() == together["realized_mcarmasker"][2] > 0
    options = {"cv": 2, "param_name": "mcarmasker__rate"}
    alone = curve(spy, *numbered, corruptor, "train", **options).scores
    assert set(alone["realized_labelflipper"]) == {0.2}
    assert_array_equal(alone["realized_mcarmasker"], together["realized_mcarmasker"])
    with pytest.raises(ValueError, match="no single one sets its strength"):
        curve(spy, *numbered, chain(LabelFlipper(), GaussianNoise()), "train")


def test_any_transformer_is_a_corruptor(spy, numbered):
    options = {"param_name": "with_std", "param_range": [False, True], "cv": 2}
    result = curve(spy, *numbered, StandardScaler(copy=False), "both", **options)
    assert list(result.compare("Spy", "Spy").index) == [False, True]
    assert [line.split()[0] for line in repr(result).splitlines()[2:]] == [
        "False",
        "True",
    ]
    assert_allclose(spy.fits[1][0].std(axis=0), 1)
    assert_array_equal(numbered[0][:, 0], range(100))


def test_equal_seeds_give_independent_damage(spy):
    X, y = np.c_[np.arange(4000.0), np.zeros(4000)], np.arange(4000) % 2
    flipper = LabelFlipper(0.2, random_state=0)
    options = {"apply_to": "train", "cv": 2, "n_repeats": 1, "random_state": 0}
    run_study(spy, (X, y), corruptors={"a": flipper, "b": flipper}, **options)
    run_study(spy, (X, y), corruptors={"a": [flipper, flipper]}, **options)
    run_study(make_pipeline(flipper, spy), (X, y), corruptors={"a": flipper}, **options)
    wrong = [np.mean(y != X[:, 0] % 2) for X, y, _ in spy.fits]
    assert_allclose(wrong, [2 * 0.2 * 0.8] * 6, atol=0.03)


def test_damaged_test_targets_keep_the_index_of_their_rows():
    X, y = make_moons(100, noise=0.2, random_state=0, as_frame=True)
    X.index = y.index = np.arange(100)[::-1] * 2

    def changed(run):
        assert run.X_test.equals(run.clean.X_test)
        return (run.y_test != run.clean.y_test).mean()

    options = {"corruptors": {"f": LabelFlipper(0.3)}, "apply_to": "test"}
    scores = run_study(GaussianNB(), (X, y), metrics=[changed], **options).scores
    assert_allclose(scores["changed"], scores["realized_f"])


def test_single_test_rows_of_binary_data_meet_the_rate(spy):
    X = np.random.default_rng(0).integers(2, size=(100, 3)).astype(float)
    options = {"cv": LeaveOneOut(), "param_range": [0.2], "scoring": lambda *_: 0}
    scores = curve(spy, X, np.arange(100) % 2, MCARMasker(), "test", **options).scores
    assert_allclose(scores["realized_rate"].mean(), 0.2, atol=3 * np.sqrt(0.16 / 300))


def test_equal_rates_on_unequal_columns_show_their_shares_of_all_cells():
    X, y = RNG.normal(size=(2000, 4)), np.arange(2000) % 2
    levels = {"MCAR": MCARMasker(0.4), "MAR": MARMasker(0.4)}

    def study(scoring=None):
        return run_study(
            DummyClassifier(),
            (X, y),
            corruptors={"gaps": MCARMasker()},
            apply_to="both",
            grid={"gaps": levels},
            scoring=scoring,
            random_state=0,
        )

    means = study().scores.groupby("gaps", sort=False).mean(numeric_only=True)
    assert_allclose(means["realized_gaps"], [0.4, 0.4], atol=0.01)
    assert_allclose(means["realized_gaps_all_cells"], [0.4, 0.3], atol=0.01)
    for shown in study(), study(["accuracy", "roc_auc"]):
        assert "realized_gaps_all_cells" in repr(shown)
        assert f"{means['realized_gaps_all_cells']['MAR']:.2f}"[:-1] in repr(shown)
    levels["MCAR"] = MCARMasker(0.4, columns=[1, 2, 3])
    assert "all_cells" not in repr(study())


@pytest.mark.parametrize("rate", [0, 0.1, 0.2])
def test_a_rate_cannot_label_the_flips_of_a_transition_matrix(rate):
    flipper = LabelFlipper(transition_matrix=[[0.7, 0.3], [0.3, 0.7]])
    with pytest.raises(ValueError, match="transition_matrix replaces rate"):
        run_study(
            GaussianNB(),
            make_moons(random_state=0),
            corruptors={"flips": flipper},
            apply_to="train",
            grid={"flips__rate": [rate]},
        )


def test_copies_of_a_row_get_independent_damage(spy):
    over_sampling = pytest.importorskip("imblearn.over_sampling")
    X, y = RNG.normal(size=(220, 8)), np.arange(220) < 20
    chain = [over_sampling.RandomOverSampler(random_state=0), MCARMasker(0.5)]
    run_study(spy, (X, y), corruptors={"both": chain}, apply_to="train", n_repeats=1)
    seen, labels, _ = spy.fits[0]
    patterns = np.unique(np.isnan(seen[labels]), axis=0)
    assert len(patterns) > 80  # of 160 copies of 16 rows

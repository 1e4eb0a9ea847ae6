import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import root_mean_squared_error


def mean_scores(curve):
    return curve.summary()["test_mean"].unstack("model")


def test_tour(run_example):
    _, found = run_example("corruption/plot_corruptor_tour.py")
    axes = [ax for number in plt.get_fignums() for ax in plt.figure(number).axes]
    titles = [ax.get_title() for ax in axes if ax.get_title()]
    assert len({title.split(":")[0] for title in titles}) == 10
    assert sum("20 of 200 targets" in title for title in titles) == 2
    assert set(found["changes"].columns.get_level_values(0)) == {"channel", "segment"}

    X, _ = found["make_xor"](400, random_state=0)
    mcar, mar, mnar = (
        X[masker.fit(X).get_mask(X)[:, 1]].mean(axis=0) for masker in found["maskers"]
    )
    # The mean of 80 uniform values has a standard error of 0.065.
    assert mcar == pytest.approx([0, 0], abs=0.2)
    assert mar == pytest.approx([0.7, 0], abs=0.2)
    assert mnar == pytest.approx([0, 0.7], abs=0.2)


def test_label_noise(run_example):
    printed, found = run_example("corruption/plot_label_noise.py")
    assert "Labels changed: 60 of 600\nFeature values changed: 0\n" in printed
    assert [flipper.mask_.sum() for flipper in found["flippers"].values()] == [60] * 3

    lost = {name: t.loc[0] - t.loc[0.3] for name, t in found["accuracy"].items()}
    assert all(0.2 < loss["nearest neighbour"] < 0.3 for loss in lost.values())
    uniform, boundary, one_way = (loss["SVC"] for loss in lost.values())
    assert uniform < 0.03 < boundary < 0.4 < one_way


def test_noisy_truth(run_example):
    _, found = run_example("corruption/plot_noisy_truth.py")
    clean, even, one_way = found["truths"].values()
    X, y = found["X_clean"], found["y_clean"]
    assert even.bayes_error_ == pytest.approx(0.2 + 0.6 * clean.bayes_error_, abs=1e-3)
    np.testing.assert_array_equal(even.predict(X), clean.predict(X))
    assert np.all(one_way.predict(X) <= clean.predict(X))
    assert one_way.score(X, y) < clean.score(X, y) - 0.02

    gaps = mean_scores(found["curve"]).rsub(found["ceiling"], axis=0)
    assert gaps["SVC"].abs().max() < 0.03
    assert gaps["nearest neighbour"].min() > 0.04


def test_contaminated_responses(run_example):
    printed, found = run_example("corruption/plot_contaminated_responses.py")
    assert "Raised: 24 of 300 training responses" in printed
    assert "least squares: clean validation RMSE 1.047" in printed
    assert "Huber: clean validation RMSE 0.311" in printed

    # The published 1.048 and 0.312 are one draw of the rows; any lies in these ranges.
    for seed in range(20):
        contaminator = clone(found["contaminator"]).set_params(random_state=seed)
        data = contaminator.fit_resample(found["X_train"], found["y_train"])
        squares, huber = (
            root_mean_squared_error(
                found["y_val"], m.fit(*data).predict(found["X_val"])
            )
            for m in found["models"].values()
        )
        assert 1.04 <= squares <= 1.15
        assert 0.30 <= huber <= 0.32

    clean, both, absolute = (
        mean_scores(curve).drop(0).idxmax(axis=1) for curve in found["curves"].values()
    )
    assert set(clean) == set(absolute) == {"Huber"}
    assert set(both) == {"least squares"}
    assert found["network_rmse"][0] < 0.35
    assert found["network_rmse"][0.08] > 0.9


def test_missing_values(run_example):
    printed, found = run_example("corruption/plot_missing_values.py")
    assert found["X"].shape == (800, 10)
    # Three standard errors of a share of 8,000 cells.
    assert np.isnan(found["X_gaps"]).mean() == pytest.approx(0.1, abs=0.01)
    assert "Share of cells missing: 0.105\nOther cells changed: 0\n" in printed
    assert "Share of rows still complete: 0.34" in printed

    scores = mean_scores(found["curve"])
    lost = scores.loc[0] - scores.loc[0.1]
    assert lost["5 neighbours"] < lost["column mean"] / 2
    lead = scores["5 neighbours"] - scores["column mean"]
    assert lead[0.4] < lead[0.1]


def test_imputers(run_example):
    _, found = run_example("corruption/plot_imputers.py")
    bias, rmse = found["means"]["bias"], found["means"]["RMSE"]
    assert bias["MCAR"].abs().max() < 0.06
    assert rmse["MCAR"].idxmax() == "column mean"
    assert bias["MAR", "column mean"] < -0.6
    assert bias["MAR"].drop("column mean").abs().max() < 0.1
    assert bias["MNAR"].max() < -0.5


def test_corruptors_in_pipelines(run_example):
    printed, found = run_example("corruption/plot_corruptors_in_pipelines.py")
    accuracy = found["accuracy"]
    assert accuracy.loc[1, 0] == pytest.approx(accuracy.loc[27, 0], abs=0.01)
    enough = (accuracy >= accuracy.max() - 0.01).idxmax()
    assert enough.is_monotonic_increasing
    assert enough[0] < enough[0.15] < enough[0.4]
    assert (accuracy.loc[243] < accuracy.loc[81]).all()
    assert "sklearn_synth.make_pipeline" in printed
    assert found["wrapped_accuracy"] == pytest.approx(accuracy.loc[9, 0.3])

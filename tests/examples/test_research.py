import numpy as np
import pytest


def mean_scores(curve):
    return curve.summary()["test_mean"].unstack("model")


def test_sample_size(run_example):
    _, found = run_example("research/plot_sample_size.py")
    gaps = {name: gap["difference"] for name, gap in found["gaps"].items()}
    means = found["curve"].summary()["test_mean"]
    for name in ("SVC", "network"):
        assert gaps[name].is_monotonic_decreasing
        assert 0 < gaps[name][2500] < gaps[name][400] / 2
        assert means[name, 2500] == pytest.approx(0.84, abs=0.01)
    assert gaps["logistic"].min() > 0.4
    assert gaps["nearest neighbour"][2500] > 0.75 * gaps["nearest neighbour"][400]


def test_label_noise(run_example):
    printed, found = run_example("research/plot_label_noise.py")
    assert "Labels changed: 60 of 600 Feature values changed: 0" in printed
    assert [flipper.mask_.sum() for flipper in found["flippers"].values()] == [60] * 3

    lost = {name: t.loc[0] - t.loc[0.3] for name, t in found["accuracy"].items()}
    assert all(0.2 < loss["nearest neighbour"] < 0.3 for loss in lost.values())
    uniform, boundary, one_way = (loss["SVC"] for loss in lost.values())
    assert uniform < 0.03 < boundary < 0.4 < one_way


def test_noisy_truth(run_example):
    _, found = run_example("research/plot_noisy_truth.py")
    clean, even, one_way = found["truths"].values()
    X, y = found["X_clean"], found["y_clean"]
    assert even.bayes_error_ == pytest.approx(0.2 + 0.6 * clean.bayes_error_, abs=1e-3)
    np.testing.assert_array_equal(even.predict(X), clean.predict(X))
    assert np.all(one_way.predict(X) <= clean.predict(X))
    assert one_way.score(X, y) < clean.score(X, y) - 0.02

    gaps = mean_scores(found["curve"]).rsub(found["ceiling"], axis=0)
    assert gaps["SVC"].abs().max() < 0.03
    assert gaps["nearest neighbour"].min() > 0.04


def test_missing_values(run_example):
    printed, found = run_example("research/plot_missing_values.py")
    assert found["X"].shape == (800, 10)
    # Three standard errors of a share of 8,000 cells.
    assert np.isnan(found["X_gaps"]).mean() == pytest.approx(0.1, abs=0.01)
    assert "Share of cells missing: 0.105 Other cells changed: 0" in printed
    assert "Share of rows still complete: 0.34" in printed

    scores = mean_scores(found["curve"])
    lost = scores.loc[0] - scores.loc[0.1]
    assert lost["5 neighbours"] < lost["column mean"] / 2
    lead = scores["5 neighbours"] - scores["column mean"]
    assert lead[0.4] < lead[0.1]


def test_imputers(run_example):
    _, found = run_example("research/plot_imputers.py")
    bias, rmse = found["means"]["bias"], found["means"]["RMSE"]
    assert bias["MCAR"].abs().max() < 0.06
    assert rmse["MCAR"].idxmax() == "column mean"
    assert bias["MAR", "column mean"] < -0.6
    assert bias["MAR"].drop("column mean").abs().max() < 0.1
    assert bias["MNAR"].max() < -0.5


def test_corruptors_in_pipelines(run_example):
    printed, found = run_example("research/plot_corruptors_in_pipelines.py")
    accuracy = found["accuracy"]
    assert accuracy.loc[1, 0] == pytest.approx(accuracy.loc[27, 0], abs=0.01)
    enough = (accuracy >= accuracy.max() - 0.01).idxmax()
    assert enough.is_monotonic_increasing
    assert enough[0] < enough[0.15] < enough[0.4]
    assert (accuracy.loc[243] < accuracy.loc[81]).all()
    assert "sklearn_synth.make_pipeline" in printed
    assert found["wrapped_accuracy"] == pytest.approx(accuracy.loc[9, 0.3])


def test_provenance(run_example):
    printed, found = run_example("research/plot_provenance.py")
    loaded = found["loaded"]
    assert loaded.recipe == found["recipe"]
    assert np.array_equal(loaded.X, found["dataset"].X)
    assert [loaded.masks[0][rows].sum() for rows in loaded.split] == [54, 0, 0]
    for fact in ("make_moons", "'noise': 0.18", "'random_state': 42", np.__version__):
        assert fact in printed
    assert "train 540, validation 180, test 180" in printed
    assert "X differs in 1 of 1,800 cells; the first, at [7, 1]" in printed


def test_study_on_dask(run_example):
    printed, found = run_example("research/plot_study_on_dask.py")
    assert "Fits: 120 Workers that ran tasks: 2 Identical scores: True" in printed
    assert found["client"].status == "closed"
    assert found["cluster"].status.name == "closed"

    accuracy = found["serial"].summary()["test_mean"].unstack("model")
    lost = accuracy.loc[0] - accuracy.loc[30]
    assert lost["5 neighbours"] > 2 * lost[["forest", "tree"]].max()


def means(study, measure):
    return study.summary()[f"{measure}_mean"]


def test_wrong_labels(run_example):
    _, found = run_example("research/plot_wrong_labels.py")
    precision, recall = (means(found["study"], m) for m in ("precision", "recall"))
    uniform, instance, boundary = recall["15 neighbours"]
    assert 0.9 > uniform > 0.85 > 2 / 3 > instance > 0.5 > boundary
    assert recall["logistic", "boundary"] > boundary + 0.1
    assert precision["15 neighbours"].min() > 0.85
    assert precision.min() > 0.7


def test_interval_coverage(run_example):
    _, found = run_example("research/plot_interval_coverage.py")
    coverage, width = (means(found["study"], m) for m in ("coverage", "width"))
    # Three standard errors.
    assert coverage[:, 0].tolist() == pytest.approx([0.9, 0.9], abs=0.015)
    assert coverage["one width", 4] < 0.75
    assert coverage["scaled width"].min() > 0.86
    assert width["scaled width"].is_monotonic_increasing

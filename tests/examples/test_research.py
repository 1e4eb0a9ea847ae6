import numpy as np
import pytest


def mean_scores(curve):
    return curve.summary()["test_mean"].unstack("model")


def test_label_noise(run_example):
    printed, found = run_example("research/plot_label_noise.py")
    assert "Labels changed: 60 of 600 Feature values changed: 0" in printed
    assert [flipper.mask_.sum() for flipper in found["flippers"].values()] == [60] * 3

    lost = {name: t.loc[0] - t.loc[0.3] for name, t in found["accuracy"].items()}
    assert all(0.2 < loss["nearest neighbour"] < 0.3 for loss in lost.values())
    uniform, boundary, one_way = (loss["SVC"] for loss in lost.values())
    assert uniform < 0.03 < boundary < 0.4 < one_way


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
    assert "Fits: 60 Workers that ran tasks: 2 Identical scores: True" in printed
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
    assert 0.88 > uniform > 0.82 > 2 / 3 > instance > 0.5 > boundary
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


def test_damaged_truth(run_example):
    _, found = run_example("research/plot_damaged_truth.py")
    clean, (even, one_way, noisy, rare) = found["truth"], found["truths"].values()
    X, y = clean.sample(20_000, random_state=1)
    assert even.bayes_error_ == pytest.approx(0.2 + 0.6 * clean.bayes_error_, abs=1e-3)
    np.testing.assert_array_equal(even.predict(X), clean.predict(X))
    for shrunk in (one_way, rare):
        assert np.all(shrunk.predict(X) <= clean.predict(X))
        assert shrunk.score(X, y) < clean.score(X, y) - 0.02
    # The boundary rises and falls less between the tips of the moons.
    tips = [[0, 0.4], [1, 0.1]]
    assert (clean.predict(tips).tolist(), noisy.predict(tips).tolist()) == (
        [1, 0],
        [0, 1],
    )

    scores = mean_scores(found["curve"])
    gaps = scores.rsub(scores["Bayes"], axis=0)
    assert gaps["SVC"].abs().max() < 0.03
    assert gaps["nearest neighbour"].min() > 0.04


def test_imputers(run_example):
    printed, found = run_example("research/plot_imputers.py")
    assert found["X"].shape == (800, 10)
    # Three standard errors of a share of 8,000 cells.
    assert np.isnan(found["X_gaps"]).mean() == pytest.approx(0.1, abs=0.01)
    assert "Share of cells missing: 0.105 Other cells changed: 0 " in printed
    assert "Share of rows still complete: 0.34" in printed

    error, accuracy = (
        means(found["study"], measure).unstack("model")
        for measure in ("imputation_error", "test_accuracy")
    )
    assert error["mean"].equals(error["mean, gaps flagged"])
    rise = error.loc["MAR"] - error.loc["MCAR"]
    assert rise["mean"].min() > 0.15
    assert (rise["20 neighbours"] < rise["mean"] / 2).all()
    assert error.loc["MNAR"].min(axis=None) > 1.2
    gaps = accuracy.rsub(accuracy["Bayes"], axis=0)
    assert gaps.loc[["MCAR", "MAR"]].abs().max(axis=None) < 0.012
    assert np.ptp(accuracy.loc["MNAR", "Bayes"]) < 0.02
    worst = gaps.loc["MNAR", 0.5]
    assert (
        worst["mean, gaps flagged"]
        < 0.015
        < 0.05
        < worst[["mean", "20 neighbours"]].min()
    )


def test_sample_size(run_example):
    _, found = run_example("research/plot_sample_size.py")
    excess = means(found["study"], "excess_log_loss").unstack("n_samples")
    kept = excess[960] / excess[240]
    assert kept["logistic"].min() > 0.95
    assert kept["network"].max() < 0.5
    assert kept["forest", 0.16] > 0.9
    assert excess.loc["network", 960].max() < 0.05
    few, many = map(found["truth"].excess_risk, found["networks"].values())
    assert many < 0.02 < 0.1 < few


def test_trees_and_networks(run_example):
    _, found = run_example("research/plot_trees_and_networks.py")
    accuracy = means(found["study"], "test_accuracy")
    trees, network, best = (
        accuracy[name].unstack() for name in ("boosted trees", "network", "Bayes")
    )
    assert best.to_numpy() == pytest.approx(0.95, abs=0.005)
    assert (trees[0] > network[0]).all()
    assert (trees[1] < network[1]).all()
    assert trees.loc[0, 0] - trees.loc[16, 0] < 0.01
    assert network.loc[0, 0] - network.loc[16, 0] == pytest.approx(0.05, abs=0.02)
    assert (trees[0] - trees[1]).tolist() == pytest.approx([0.09, 0.18], abs=0.015)
    assert abs(network[0] - network[1]).max() < 0.035


def test_importances(run_example):
    _, found = run_example("research/plot_importances.py")
    table = found["importances"]
    drop, shapley = table.pop("truth, drop"), table.pop("truth, Shapley")
    # The variance of each term that the other columns do not explain.
    exact = [4 * (1 - 0.95**2), 0, 1.5**2, 1 - 2 / np.pi, 0]
    assert drop.tolist() == pytest.approx(exact, abs=0.01)
    assert shapley[:2].tolist() == pytest.approx([2.195, 1.805], abs=0.02)
    assert table.loc["age"].tolist() == pytest.approx([2.25] * 3, rel=0.1)
    assert (table.loc["dose"] < drop["dose"]).all()
    impurity, permutation, refit = table.loc["size"] / drop["size"]
    assert 8 < permutation < impurity < 10
    assert refit == pytest.approx(1, abs=0.15)

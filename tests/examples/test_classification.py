import numpy as np
import pytest


def words(printed):
    return " ".join(printed.split())


def test_clusters(run_example):
    printed, found = run_example("classification/plot_clusters.py")
    errors = found["errors"]
    assert errors["Tight"] < errors["Reference"] < errors["Wide"]
    assert "Unequal size sizes [ 50 150 400]" in words(printed)
    # Midway between the two smaller classes, the larger of them is the better guess.
    assert found["truth"].predict([[-0.1, -1]]) == [1]


def test_feature_roles(run_example):
    printed, found = run_example("classification/plot_feature_roles.py")
    assert "'repeated 0' correlates at 1.000" in printed
    with_y, accuracy = found["correlations"]["y"].abs(), found["accuracy"]
    informative, redundant = (with_y.filter(like=r) for r in ("informat", "redundant"))
    assert (informative < redundant.min()).sum() == 2
    assert accuracy["informative"] >= accuracy["all but noise"] > accuracy["all"]
    assert accuracy["noise"] == pytest.approx(0.5, abs=0.05)


def test_model_comparison(run_example):
    printed, found = run_example("classification/plot_model_comparison.py")
    assert "logistic 0.850 0.889 - SVC 0.972 0.967 0.961" in words(printed)
    assert "logistic 0.517 0.472 - SVC 0.998 0.983 0.994" in words(printed)
    assert found["moons"].best_name == "SVC"
    assert found["moons"].scores["train"].idxmax() == "network"
    for problem, validation in {"moons": 0.95, "circles": 0.98}.items():
        network = found[problem].scores.loc["network"]
        assert network["train"] == pytest.approx(1, abs=0.01)
        assert network["validation"] == pytest.approx(
            validation, abs=0.02
        )  # under four rows
    assert "Same logits after reloading: True" in printed


def test_radius_feature(run_example):
    _, found = run_example("classification/plot_radius_feature.py")
    validation = found["result"].scores["validation"]
    assert validation["logistic"] < 0.55
    assert validation["logistic on the radius"] > 0.98
    means = found["curve"].summary()["test_mean"]
    assert means["Bayes", 6] - means["logistic on the radius", 6] < 0.015
    assert means["SVC", 25] < means["logistic on the radius", 6]


def test_noise_level(run_example):
    _, found = run_example("classification/plot_noise_level.py")
    curve = found["curve"]
    means = curve.summary().loc["SVC", "test_mean"].to_numpy()
    # Other seeds gave the published means: allow two standard errors of a difference.
    published = np.array([1, 0.992, 0.875])
    error = np.sqrt(2 * published * (1 - published) / (5 * 240))
    assert (abs(means - published) <= 2 * error).all()
    assert curve.compare("Bayes", "SVC").difference[0.35] == pytest.approx(
        0.01, abs=0.005
    )
    assert curve.compare("Bayes", "unpruned tree").low[0.35] > 0.03


def test_sample_size(run_example):
    _, found = run_example("classification/plot_sample_size.py")
    gaps = {name: gap["difference"] for name, gap in found["gaps"].items()}
    means = found["curve"].summary()["test_mean"]
    for name in ("SVC", "network"):
        assert gaps[name].is_monotonic_decreasing
        assert 0 < gaps[name][2500] < gaps[name][400] / 2
        assert means[name, 2500] == pytest.approx(0.84, abs=0.01)
    assert gaps["logistic"].min() > 0.4
    assert gaps["nearest neighbour"][2500] > 0.75 * gaps["nearest neighbour"][400]


def test_imbalance(run_example):
    printed, found = run_example("classification/plot_imbalance.py")
    assert (
        "majority 0.500 0.500 - logistic 0.764 0.747 - weighted 0.958 0.940 0.969"
    ) in words(printed)
    assert "18 found, 0 missed, 21 false alarms" in printed
    assert found["y"][found["validation"]].sum() == 18
    assert found["tuned"].best_threshold_ == pytest.approx(1 / 11, abs=0.06)
    assert found["costs"]["tuned"] < found["costs"]["default"] / 2


def test_calibration(run_example):
    _, found = run_example("classification/plot_calibration.py")
    errors, posterior, predicted = (
        found[name] for name in ("errors", "posterior", "predicted")
    )
    assert errors.loc["logistic", "by bin"] < 0.025
    logistic, forest, network = errors["by row"]
    assert logistic > 0.1 > forest > 0.04 > 0.02 > network
    undecided = posterior[abs(predicted["logistic"] - 0.5) < 0.05]
    assert undecided.min() < 0.05
    assert undecided.max() > 0.95
    excess = predicted["forest"] - posterior
    assert excess[predicted["forest"] < 0.1].mean() < 0
    assert excess[predicted["forest"] > 0.9].mean() > 0


def test_mixed_table(run_example):
    printed, found = run_example("classification/plot_mixed_table.py")
    assert "0 web new 0.014582 0 " in words(printed)
    assert ("web 304 0.451 0.439 store 186 0.301 0.277 phone 110 0.300 0.342") in words(
        printed
    )
    for fits in found["estimates"].values():
        assert (abs(fits.mean() - found["effects"]) / fits.sem() < 3).all()
    assert (found["estimates"][600]["channel_store"] > 0).any()


def test_multiple_outputs(run_example):
    printed, found = run_example("classification/plot_multiple_outputs.py")
    assert "X (200, 12), Y (200, 4): 2.065 labels a row" in printed
    assert found["Y"].any(axis=1).all()
    assert sorted(np.count_nonzero(found["coef"], axis=1)) == [0, 0, 2, 2, 2]
    assert found["estimated"] == pytest.approx(
        found["coef"].T, abs=3 * 20 / np.sqrt(120)
    )

import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import confusion_matrix, root_mean_squared_error
from sklearn.neighbors import NearestNeighbors


def mean_scores(curve):
    return curve.summary()["test_mean"].unstack("model")


def test_clusters(run_example):
    printed, found = run_example("teach/plot_clusters.py")
    errors = found["errors"]
    assert errors["Tight"] < 0.02 < 0.2 < errors["Wide"]
    assert "unequal size sizes [ 50 150 400]" in printed
    # With equal sizes, this point would lie well within the first class.
    assert found["truth"].predict([[-1, -1]]) != [0]


def test_feature_roles(run_example):
    printed, found = run_example("teach/plot_feature_roles.py")
    assert "'repeated 0' correlates at 1.000" in printed
    with_y, accuracy = found["correlations"]["y"].abs(), found["accuracy"]
    informative, redundant = (with_y.filter(like=r) for r in ("informat", "redundant"))
    assert (informative < redundant.min()).sum() == 2
    assert accuracy["informative"] >= accuracy["all but noise"] > accuracy["all"]
    assert accuracy["noise"] == pytest.approx(0.5, abs=0.05)


def test_model_comparison(run_example):
    printed, found = run_example("teach/plot_model_comparison.py")
    assert "logistic 0.850 0.889 - SVC 0.972 0.967 0.961" in printed
    assert "logistic 0.517 0.472 - SVC 0.998 0.983 0.994" in printed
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
    _, found = run_example("teach/plot_radius_feature.py")
    validation = found["result"].scores["validation"]
    assert validation["logistic"] < 0.55
    assert validation["logistic on the radius"] > 0.98
    means = found["curve"].summary()["test_mean"]
    assert means["Bayes", 6] - means["logistic on the radius", 6] < 0.015
    assert means["SVC", 25] < means["logistic on the radius", 6]


def test_noise_level(run_example):
    printed, found = run_example("teach/plot_noise_level.py")
    assert printed.count("True") == 3
    outer = [X[y == 0] for X, y in found["circles"].values()]
    assert np.array_equal(outer[0], outer[2])

    curve = found["curve"]
    means = curve.summary().loc["SVC", "test_mean"].to_numpy()
    # Other seeds gave the published means: allow two standard errors of a difference.
    published = np.array([1, 0.992, 0.875])
    error = np.sqrt(2 * published * (1 - published) / (5 * 240))
    assert (abs(means - published) <= 2 * error).all()
    svc, tree = (found["precise"].compare("Bayes", name) for name in found["models"])
    assert svc.difference[0.35] == pytest.approx(0.01, abs=0.005)
    assert tree.low[0.35] > 0.03


def test_calibration(run_example):
    _, found = run_example("teach/plot_calibration.py")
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
    printed, found = run_example("teach/plot_mixed_table.py")
    assert "0 web new 0.014582 0 " in printed
    assert (
        "web 304 0.451 0.439 store 186 0.301 0.277 phone 110 0.300 0.342"
    ) in printed
    for fits in found["estimates"].values():
        assert (abs(fits.mean() - found["effects"]) / fits.sem() < 3).all()
    assert (found["estimates"][600]["channel_store"] > 0).any()


def test_multiple_outputs(run_example):
    printed, found = run_example("teach/plot_multiple_outputs.py")
    assert "X (200, 12), Y (200, 4): 2.065 labels a row" in printed
    assert found["Y"].any(axis=1).all()
    assert sorted(np.count_nonzero(found["coef"], axis=1)) == [0, 0, 2, 2, 2]
    assert found["estimated"] == pytest.approx(
        found["coef"].T, abs=3 * 20 / np.sqrt(120)
    )


def test_tour(run_example):
    _, found = run_example("teach/plot_corruptor_tour.py")
    axes = [ax for number in plt.get_fignums() for ax in plt.figure(number).axes]
    titles = [ax.get_title() for ax in axes if ax.get_title()]
    assert len({title.split(":")[0] for title in titles}) == 15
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


def test_contaminated_responses(run_example):
    printed, found = run_example("teach/plot_contaminated_responses.py")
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


def test_catalogue(run_example):
    printed, _ = run_example("teach/plot_catalogue.py")
    assert re.findall(r"600 rows, (\d) classes", printed) == list("22323233")


def test_bayes_error(run_example):
    printed, found = run_example("teach/plot_bayes_error.py")
    errors = found["errors"]
    exact = errors["Bayes error"]
    assert re.search(r"XOR +0.03910", printed)
    assert re.search(r"Gaussians +0.02275", printed)
    # The published 0.148 and 0.019 are rounded estimates with a standard error of up
    # to 0.0006, so they are met within two of those and the rounding.
    assert exact[["Spirals", "Moons"]].tolist() == pytest.approx(
        [0.148, 0.019], abs=0.0017
    )
    assert exact[["Spirals", "Moons"]].tolist() == pytest.approx(
        [0.1468, 0.0196], abs=5e-5
    )
    standard_error = np.sqrt(exact * (1 - exact) / 100_000)
    assert (abs(errors["100,000 rows"] - exact) < 3 * standard_error).all()
    assert 0.01 < abs(errors["600 rows"] - exact).max() < 0.025
    assert "Bayes errors: 0.100, 0.100, 0.100" in printed


def test_noisy_shapes(run_example):
    printed, found = run_example("teach/plot_noisy_shapes.py")
    assert found["levels"][:3] == [0, 0.15, 0.4]
    assert "Same geometry at every level: True" in printed
    accuracy = found["curve"].summary()["test_mean"].unstack("model")
    assert accuracy.loc[0.4].min() > 0.95
    assert accuracy.loc[0.8].min() > 0.85
    assert accuracy.loc[2.4].max() < 0.5


def test_displaced_shapes(run_example):
    _, found = run_example("teach/plot_displaced_shapes.py")
    accuracy, recall = found["accuracy"], found["recall"]
    assert accuracy.loc[0].min() > 0.99
    assert accuracy.loc[4:, "pixels, centred"].max() < 0.55
    assert accuracy.drop(columns="pixels, centred").min(axis=None) > 0.98
    assert recall[["vertical", "horizontal"]].max() < 0.05
    assert recall["diagonal"] > 0.98


def test_manifolds(run_example):
    _, found = run_example("teach/plot_manifolds.py")
    kept = found["kept"]
    for name, (X, along) in found["sheets"].items():
        # Bending keeps short distances, so this checks the true coordinates.
        flat = np.column_stack([along, X[:, 1]])
        distances, nearest = NearestNeighbors(n_neighbors=1).fit(flat).kneighbors()
        bent = np.linalg.norm(X - X[nearest[:, 0]], axis=1)
        assert bent == pytest.approx(distances[:, 0], rel=0.01)
        assert found["kept_neighbours"](flat, 2 * flat) == 1
        assert kept[name, "PCA"] < 0.55
        assert kept[name, "Isomap, 10 neighbours"] > 0.8
    assert kept["Swiss roll", "Isomap, 40 neighbours"] < 0.5
    assert kept["S-curve", "Isomap, 40 neighbours"] > 0.9


def test_known_slope(run_example):
    printed, found = run_example("teach/plot_known_slope.py")
    for row in ("slope: 89.679", "0 89.679 0.000", "90.374 9.702", "91.763 29.107"):
        assert row in printed
    results = found["results"]
    error = results["estimated slope"] - found["slope"]
    assert error[30] == pytest.approx(3 * error[10])
    assert results.loc[30, "RMSE to the clean line"] < 3


def test_curves(run_example):
    _, found = run_example("teach/plot_curves.py")
    rmse = found["rmse"]
    assert rmse["Bayes"].tolist() == pytest.approx(
        [0.3] * 4, abs=0.007
    )  # 3 standard errors
    at_floor = rmse.sub(rmse["Bayes"], axis=0) < 0.01
    assert at_floor.sum().to_dict() == {
        "line": 1,
        "parabola": 2,
        "spline": 4,
        "Bayes": 4,
    }


def test_heteroscedastic(run_example):
    printed, found = run_example("teach/plot_heteroscedastic.py")
    assert printed.startswith(
        "constant noise, |x| < 1 (258 rows): RMSE 0.245 "
        "constant noise, |x| > 2 (280 rows): RMSE 0.255 "
        "growing noise, |x| < 1 (258 rows): RMSE 0.384 "
        "growing noise, |x| > 2 (280 rows): RMSE 0.899"
    )
    coverage = found["coverage"]
    assert coverage["true quantiles"].to_numpy() == pytest.approx(0.9, abs=0.015)
    assert coverage["one width"][0.25] > 0.99
    assert coverage["one width"][2.75] < 0.8


def test_friedman(run_example):
    printed, found = run_example("teach/plot_friedman.py")
    assert "linear 2.899 2.656 2.841 forest 1.265 2.138 2.148" in printed
    assert "The truth's test RMSE: 1.513" in printed
    fall = {name: z.max() - z[-1, -1] for name, z in found["surfaces"].items()}
    assert fall["truth"] == pytest.approx(10, abs=0.01)
    assert fall["linear"] == 0
    assert 0 < fall["forest"] < 5


def test_margin(run_example):
    printed, found = run_example("teach/plot_margin.py")
    assert "Width of the margin: 1.000" in printed
    assert "Cosine to the true direction: 1.000" in printed
    assert "Same weights: True" in printed
    trade = found["trade"]
    assert (trade.diff().dropna() < 0).all(axis=None)
    assert (trade["violations"] <= trade["support vectors"]).all()

    assert "linear, C=1000 0.5778" in printed
    assert "RBF 0.9089" in printed
    scores = found["scores"]
    assert (scores.loc["linear, C=1000"] < scores.loc["majority"]).all()
    lead = scores.loc["RBF"] - scores.loc["Bayes"]
    assert 0.01 > lead["train"] > 0 > lead["fresh"] > -0.01


def test_epsilon_tube(run_example):
    _, found = run_example("teach/plot_epsilon_tube.py")
    for kernel in ("linear", "rbf"):
        narrow, wide = found["tubes"].filter(like=kernel, axis=0).to_numpy()
        assert narrow[0] / 120 == pytest.approx(1 / 3, abs=0.06)
        assert wide[0] <= 6
        assert wide[1] > 3 * narrow[1]
    assert found["y"].std() == pytest.approx(77, abs=0.5)
    r2 = found["diabetes"]["Cross-validated R²"]
    share = found["diabetes"]["Share of support vectors"]
    assert (r2.loc[0.1] - r2.loc[0.5] < 0.03).all()
    assert (r2.loc[1.5] < r2.loc[1.0]).all()
    assert (share.loc[0.5] / share.loc[0.1]).tolist() == pytest.approx(
        [0.5, 0.5], abs=0.1
    )


def test_series_components(run_example):
    printed, found = run_example("teach/plot_series_components.py")
    assert "First values: 0.019027, 0.113684, 0.698477" in printed
    components = found["truth"].components_
    np.testing.assert_allclose(components.sum(axis=1), found["y"], atol=1e-12)
    assert components["level"].loc[335:336].tolist() == [0, 1.4]

    assert printed.count("true spread 0.250") == 2
    assert list(found["errors"]) == [0, 0.8]
    for rho, error in found["errors"].items():
        # Three standard errors of each statistic, for 480 steps of an AR(1) process.
        spread_error = 0.25 * np.sqrt((1 + rho**2) / (1 - rho**2) / (2 * 480))
        assert error.std() == pytest.approx(0.25, abs=3 * spread_error)
        correlation_error = np.sqrt((1 - rho**2) / 480)
        assert error.autocorr() == pytest.approx(rho, abs=3 * correlation_error)


def test_forecast_horizon(run_example):
    printed, found = run_example("teach/plot_forecast_horizon.py")
    assert (found["validation"][0], found["test"][0]) == (288, 384)
    published = "persistence 0.354 lag 24 0.814 trend and harmonic 0.980"
    assert published in printed
    assert "Test RMSE of persistence: 0.331" in printed

    rmse = found["by_horizon"]
    assert set(rmse.idxmin(axis=1)) == {"best possible"}
    assert rmse.loc[4].idxmax() == "persistence"
    assert rmse["persistence"].idxmax() == 12
    assert rmse.loc[24, "persistence"] == rmse.loc[24, "lag 24"]
    assert rmse.loc[24, "persistence"] > 2 * rmse.loc[1, "persistence"]


def test_kernels(run_example):
    printed, found = run_example("teach/plot_kernels.py")
    assert (
        "RBF 0.9868 0.9825 polynomial 0.9121 0.8684 "
        "linear 0.9868 0.9912 LinearSVC 0.9890 0.9912"
    ) in printed
    sgd = found["scaled_first"].loc["SGDClassifier"]
    assert sgd.tolist() == pytest.approx([0.98, 0.98], abs=0.018)  # two test rows

    X, y, train, test = (found[name] for name in ("X_scaled", "y", "train", "test"))
    predicted = found["models"]["polynomial"].fit(X[train], y[train]).predict(X[test])
    assert confusion_matrix(y[test], predicted).tolist() == [[26, 15], [0, 73]]

    scores = found["test_scores"]
    assert scores.loc["polynomial", "standard, in a pipeline"] < 0.9
    assert scores.loc["polynomial", "min-max, in a pipeline"] > 0.98
    assert found["mended"]["test"].item() > 0.98
    others = scores.drop("polynomial").to_numpy()
    assert others.max() - others.min() < 2.5 / 114

    for row in (
        "linear 0.6967 0.6754",
        "RBF 0.7297 0.7719",
        "polynomial 0.6440 0.6754",
        "sigmoid 0.6440 0.6053",
    ):
        assert row in printed
    test = found["in_plane"]["in a pipeline"]["test"]
    assert test.equals(found["in_plane"]["scaled first"]["test"])
    assert list(test.index[test > found["majority"] + 0.05]) == ["RBF"]
    assert test["sigmoid"] < found["majority"]
    assert (
        found["pipelines"]["polynomial"].predict(found["plane"].to_numpy()).mean() > 0.9
    )

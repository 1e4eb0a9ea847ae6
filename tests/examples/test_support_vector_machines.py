import pytest
from sklearn.metrics import confusion_matrix


def words(printed):
    return " ".join(printed.split())


def test_margin(run_example):
    printed, found = run_example("support_vector_machines/plot_margin.py")
    assert "Width of the margin: 1.000" in printed
    assert "Cosine to the true direction: 1.000" in printed
    assert "Same weights: True" in printed
    trade = found["trade"]
    assert (trade.diff().dropna() < 0).all(axis=None)
    assert (trade["violations"] <= trade["support vectors"]).all()


def test_breast_cancer(run_example):
    printed, found = run_example("support_vector_machines/plot_breast_cancer.py")
    assert (
        "RBF 0.9868 0.9825 polynomial 0.9121 0.8684 "
        "linear 0.9868 0.9912 LinearSVC 0.9890 0.9912"
    ) in words(printed)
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


def test_kernels(run_example):
    printed, found = run_example("support_vector_machines/plot_kernels.py")
    for row in (
        "linear 0.6967 0.6754",
        "RBF 0.7297 0.7719",
        "polynomial 0.6440 0.6754",
        "sigmoid 0.6440 0.6053",
    ):
        assert row in words(printed)
    test = found["in_pipeline"]["test"]
    assert test.equals(found["scaled_first"]["test"])
    assert list(test.index[test > found["majority"] + 0.05]) == ["RBF"]
    assert test["sigmoid"] < found["majority"]
    assert found["pipelines"]["polynomial"].predict(found["X"]).mean() > 0.9


def test_nested_blobs(run_example):
    printed, found = run_example("support_vector_machines/plot_nested_blobs.py")
    assert "linear, C=1000 0.5778" in words(printed)
    assert "RBF 0.9089" in words(printed)
    scores = found["scores"]
    assert (scores.loc["linear, C=1000"] < scores.loc["majority"]).all()
    lead = scores.loc["RBF"] - scores.loc["Bayes"]
    assert 0.01 > lead["train"] > 0 > lead["fresh"] > -0.01


def test_epsilon_tube(run_example):
    _, found = run_example("support_vector_machines/plot_epsilon_tube.py")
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

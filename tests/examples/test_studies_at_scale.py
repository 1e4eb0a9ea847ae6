import pytest


def test_noise_on_real_data(run_example):
    _, found = run_example("studies_at_scale/plot_noise_on_real_data.py")
    for table in found["differences"].values():
        assert table.loc[0, "low"] < 0 < table.loc[0, "high"]
    assert found["differences"]["test"].loc[1.5:, "low"].min() > 0.05

    scores = {side: c.summary()["test_mean"] for side, c in found["curves"].items()}
    assert scores["test"]["RBF SVC", 2] == pytest.approx(0.5, abs=0.05)
    assert min(scores["train"].min(), scores["both"].min()) > 0.8


def test_study_on_dask(run_example):
    printed, found = run_example("studies_at_scale/plot_study_on_dask.py")
    assert "Fits: 120\nWorkers that ran tasks: 2\nIdentical scores: True\n" in printed
    assert found["client"].status == "closed"
    assert found["cluster"].status.name == "closed"

    accuracy = found["serial"].summary()["test_mean"].unstack("model")
    lost = accuracy.loc[0] - accuracy.loc[30]
    assert lost["5 neighbours"] > 2 * lost[["forest", "tree"]].max()

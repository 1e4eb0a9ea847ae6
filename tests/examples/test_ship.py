import pytest


def test_imbalance(run_example):
    printed, found = run_example("ship/plot_imbalance.py")
    assert (
        "majority 0.500 0.500 - logistic 0.764 0.747 - weighted 0.958 0.940 0.969"
    ) in printed
    assert "18 found, 0 missed, 21 false alarms" in printed
    assert found["y"][found["validation"]].sum() == 18
    assert found["tuned"].best_threshold_ == pytest.approx(1 / 11, abs=0.06)
    assert found["costs"]["tuned"] < found["costs"]["default"] / 2


def test_noise_on_real_data(run_example):
    _, found = run_example("ship/plot_noise_on_real_data.py")
    leads = {s: c.compare("logistic", "RBF SVC") for s, c in found["curves"].items()}
    for table in leads.values():
        assert table.loc[0, "low"] < 0 < table.loc[0, "high"]
    assert leads["test"].loc[1.5:, "low"].min() > 0.05

    scores = {side: c.summary()["test_mean"] for side, c in found["curves"].items()}
    assert scores["test"]["RBF SVC", 2] == pytest.approx(0.5, abs=0.05)
    assert min(scores["train"].min(), scores["both"].min()) > 0.8


def test_twin(run_example):
    _, found = run_example("ship/plot_twin.py")
    real, twin = (X.assign(y=y) for X, y in found["tables"].values())
    # Three standard errors of a mean or a correlation of 442 rows.
    assert ((real.mean() - twin.mean()).abs() / real.std()).max() < 0.15
    assert (real.corr("spearman") - twin.corr("spearman")).abs().max(axis=None) < 0.15
    r2 = found["study"].summary()["test_r2_mean"].unstack("model")
    assert r2.loc[442, "ridge"] == pytest.approx(r2.loc[442, "boosting"], abs=0.015)
    gain = r2.loc[4420] - r2.loc[442]
    assert 0 < gain["ridge"] < 0.02 < gain["boosting"] < 0.04
    assert r2["Bayes"].tolist() == pytest.approx([0.5] * 5, abs=0.03)


def test_drift(run_example):
    _, found = run_example("ship/plot_drift.py")
    excess = found["excess"]
    assert excess.loc[:900].max(axis=None) < 0.04
    assert excess.loc[1000].min() > 0.8
    assert excess.loc[1200:, "refit on the last 200"].max() < 0.04
    assert 0.3 < excess.loc[1900, "refit on all rows"] < excess.loc[1900, "never refit"]


def test_audit(run_example):
    _, found = run_example("ship/plot_audit.py")
    assert found["report"].baseline > 0.999
    findings = found["report"].findings.query("column != '(all)'")
    crashes = findings.dropna(subset="error")
    assert set(crashes["column"]) == {"island"}
    assert set(crashes["corruptor"]) == {
        "gaps",
        "outage",
        "new category",
        "typos",
        "renamed",
    }
    worst = findings.groupby("column")["drop"].max()
    assert worst[["bill length", "bill depth", "mass"]].min() > 0.1
    assert worst[["flipper", "sex"]].tolist() == [0, 0]
    gains = found["gains"].reset_index()
    assert set(gains["crashed"].dropna()) == {"old"}
    assert set(gains["corruptor"][:5]) == {"outliers", "wrong unit", "zeros"}
    assert (gains["low"][:5] > 0.1).all()
    assert (
        found["both"].findings.query("model == 'new'")["corruptor"].iloc[0] == "outage"
    )

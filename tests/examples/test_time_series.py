import numpy as np
import pytest


def test_series_components(run_example):
    printed, found = run_example("time_series/plot_series_components.py")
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
    printed, found = run_example("time_series/plot_forecast_horizon.py")
    assert (found["validation"][0], found["test"][0]) == (288, 384)
    published = "persistence 0.354 lag 24 0.814 trend and harmonic 0.980"
    assert published in " ".join(printed.split())
    assert "Test RMSE of persistence: 0.331" in printed

    rmse = found["by_horizon"]
    assert set(rmse.idxmin(axis=1)) == {"best possible"}
    assert rmse.loc[4].idxmax() == "persistence"
    assert rmse["persistence"].idxmax() == 12
    assert rmse.loc[24, "persistence"] == rmse.loc[24, "lag 24"]
    assert rmse.loc[24, "persistence"] > 2 * rmse.loc[1, "persistence"]

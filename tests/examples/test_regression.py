import pytest


def words(printed):
    return " ".join(printed.split())


def test_known_slope(run_example):
    printed, found = run_example("regression/plot_known_slope.py")
    for row in ("slope: 89.679", "0 89.679 0.000", "90.374 9.702", "91.763 29.107"):
        assert row in words(printed)
    results = found["results"]
    error = results["estimated slope"] - found["slope"]
    assert error[30] == pytest.approx(3 * error[10])
    assert results.loc[30, "RMSE to the clean line"] < 3


def test_curves(run_example):
    _, found = run_example("regression/plot_curves.py")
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
    printed, found = run_example("regression/plot_heteroscedastic.py")
    assert words(printed).startswith(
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
    printed, found = run_example("regression/plot_friedman.py")
    assert "linear 2.899 2.656 2.841 forest 1.265 2.138 2.148" in words(printed)
    assert "The truth's test RMSE: 1.513" in printed
    fall = {name: z.max() - z[-1, -1] for name, z in found["surfaces"].items()}
    assert fall["truth"] == pytest.approx(10, abs=0.01)
    assert fall["linear"] == 0
    assert 0 < fall["forest"] < 5

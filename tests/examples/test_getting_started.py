import re

import numpy as np
import pytest


def test_catalogue(run_example):
    printed, _ = run_example("getting_started/plot_catalogue.py")
    assert re.findall(r"600 rows, (\d) classes", printed) == list("22323233")


def test_paired_noise(run_example):
    printed, found = run_example("getting_started/plot_paired_noise.py")
    assert printed.count("True") == 3
    outer = [X[y == 0] for X, y in found["circles"].values()]
    assert np.array_equal(outer[0], outer[2])


def test_bayes_error(run_example):
    printed, found = run_example("getting_started/plot_bayes_error.py")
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


def test_provenance(run_example):
    printed, found = run_example("getting_started/plot_provenance.py")
    loaded = found["loaded"]
    assert loaded.recipe == found["recipe"]
    assert np.array_equal(loaded.X, found["dataset"].X)
    assert [loaded.masks[0][rows].sum() for rows in loaded.split] == [54, 0, 0]
    for fact in ("make_moons", "'noise': 0.18", "'random_state': 42", np.__version__):
        assert fact in printed
    assert "train 540, validation 180, test 180" in printed
    assert "X differs in 1 of 1,800 cells; the first, at [7, 1]" in printed

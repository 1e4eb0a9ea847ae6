import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors


def test_noisy_shapes(run_example):
    printed, found = run_example("images_and_manifolds/plot_noisy_shapes.py")
    assert found["levels"] == [0, 0.15, 0.4]
    assert "Same geometry in every row: True" in printed
    accuracy = found["curve"].summary()["test_mean"].unstack("model")
    assert accuracy.loc[0.4].min() > 0.95
    assert accuracy.loc[0.8].min() > 0.85
    assert accuracy.loc[2.4].max() < 0.5


def test_displaced_shapes(run_example):
    _, found = run_example("images_and_manifolds/plot_displaced_shapes.py")
    accuracy, recall = found["accuracy"], found["recall"]
    assert accuracy.loc[0].min() > 0.99
    assert accuracy.loc[4:, "pixels, centred"].max() < 0.55
    assert accuracy.drop(columns="pixels, centred").min(axis=None) > 0.98
    assert recall[["vertical", "horizontal"]].max() < 0.05
    assert recall["diagonal"] > 0.98


def test_manifolds(run_example):
    _, found = run_example("images_and_manifolds/plot_manifolds.py")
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

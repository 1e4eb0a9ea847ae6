import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

import sklearn_synth as synth
from sklearn_synth import plot_boundaries, plot_corruption, plot_dataset

X, y = synth.make_moons(100, noise=0.2, random_state=0)


def find(ax, label):
    return next(a for a in [*ax.collections, *ax.lines] if a.get_label() == label)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("container", [np.array, pd.DataFrame, pl.DataFrame])
def test_points_lie_where_their_rows_do(container):
    for ax in plot_dataset(container(X), y), plot_boundaries(SVC(), container(X), y):
        assert_array_equal(find(ax, "Class 1").get_offsets(), X[y == 1])


@pytest.mark.parametrize("features", [(0, 1), (1, 0)])
def test_bayes_boundary_is_the_bisector(features):
    data = synth.make_gaussian_mixture(
        means=[[0, 0], [2, 0]], random_state=0, return_truth=True
    )
    line = plot_dataset(*data, features=features).collections[-1].get_paths()[0]
    assert_allclose(line.vertices[:, features[0]], 1)


@pytest.mark.parametrize("categorical", [False, True])
def test_a_class_keeps_its_colour_when_others_are_absent(categorical):
    labels, name = np.arange(100) % 10, "Class 7"
    if categorical:
        labels, name = pd.Series(list("abcdefghij") * 10, dtype="category"), "h"
    some = np.arange(100) % 10 > 5
    axes = [
        plot_dataset(X, labels),
        plot_dataset(X[some], labels[some]),
        plot_boundaries(GaussianNB(), X[some], labels[some]),
    ]
    assert len({tuple(find(ax, name).get_facecolor()[0]) for ax in axes}) == 1


def test_names_stay_text():
    name = r"_$\nonsense{$"
    frame, labels = pd.DataFrame(X, columns=[name, "b"]), np.array([name, "b"])[y]
    for ax in (
        plot_dataset(frame, labels),
        *plot_boundaries({name: SVC()}, frame, labels),
    ):
        ax.figure.canvas.draw()
        assert legend(ax)[0] == ax.get_xlabel() == name


def test_a_million_rows_are_sampled_with_the_rare_class():
    many = np.random.default_rng(0).normal(size=(10**6, 2))
    ax = plot_dataset(many, (np.arange(10**6) == 77).astype(int))
    assert_array_equal(find(ax, "Class 1").get_offsets(), many[[77]])
    assert ax.texts[0].get_text() == "5,001 of 1,000,000 rows shown"


def test_a_long_series_keeps_its_extremes_and_has_components():
    data = synth.make_time_series(10**5, random_state=0, return_truth=True)
    axes = plot_dataset(*data)
    drawn = find(axes[0], "Observed").get_ydata()
    assert len(drawn) < 4000
    assert (drawn.min(), drawn.max()) == (data[1].min(), data[1].max())
    assert [ax.get_ylabel() for ax in axes[1:]] == list(data[2].components_)


@pytest.mark.parametrize("layout", ["channels_first", "channels_last", "flat"])
def test_images_have_a_row_per_class(layout):
    images, labels, truth = synth.make_shapes(
        8, layout=layout, random_state=0, return_truth=True
    )
    ax = plot_dataset(images, labels, truth)
    assert ax.get_yticklabels()[3].get_text() == "ring"
    assert_allclose(ax.images[0].get_array().ravel(), images[labels == 0][0].ravel())


def test_support_vectors_are_found_among_other_rows():
    model = make_pipeline(StandardScaler(), SVC()).fit(X[::2], y[::2])
    ax = plot_boundaries(model, X, y)
    expected = X[::2][np.sort(model[-1].support_)]
    assert_array_equal(find(ax, "Support vectors").get_offsets(), expected)
    assert "Margin" in legend(ax)


def test_a_regressor_shows_its_tube_and_the_true_mean():
    data = synth.make_curve(50, shape="linear", random_state=0, return_truth=True)
    ax = plot_boundaries(SVR(epsilon=0.5), *data)
    tube, fit = (find(ax, name).get_ydata() for name in ("Epsilon tube", "Model"))
    assert_allclose(fit - tube, 0.5)
    x, mean = find(ax, "True mean").get_data()
    assert_allclose(mean, 1 + 2 * x)


def test_corruption_marks_the_rows_that_changed():
    flipper = synth.LabelFlipper(random_state=0)
    rings = find(plot_corruption(flipper, X, y), "Flipped")
    assert_array_equal(rings.get_offsets(), X[flipper.fit_resample(X, y)[1] != y])
    masker = synth.MCARMasker(random_state=0)
    lost = np.isnan(masker.fit_transform(X))
    crosses = find(plot_corruption(masker, X), "Lost a value")
    assert_array_equal(crosses.get_offsets(), X[lost.any(axis=1)])
    cells = plot_corruption(masker, X, kind="cells").images[0]
    assert_array_equal(cells.get_array(), lost.T)
    noise = synth.GaussianNoise(random_state=0)
    moved = find(plot_corruption(noise, X), "Changed")
    assert_array_equal(moved.get_offsets(), noise.fit_transform(X))


def test_a_curve_draws_a_loss_on_the_given_axes():
    curve = synth.difficulty_curve(
        {"_$a$": LinearRegression()},
        synth.make_curve,
        param_name="noise",
        param_range=[1, 0.1],
        scoring="neg_mean_squared_error",
        random_state=0,
    )
    ax = plt.subplots()[1]
    assert curve.plot(ax=ax) is ax
    means = curve.summary().loc["_$a$", "test_mean"]
    assert_allclose(ax.lines[0].get_xydata(), [[0.1, -means[0.1]], [1, -means[1]]])
    assert ax.get_ylabel() == "Test mean squared error\n(lower is better)"
    assert legend(ax) == ["_$a$", "Bayes"]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot_dataset(X, y[1:]), "100 rows of X"),
        (lambda: plot_dataset(X, y, features="z"), "got 'z'"),
        (lambda: plot_dataset(X, y, classes=[0]), "classes lacks"),
        (lambda: plot_dataset(X * np.nan, y), "No row can be drawn"),
        (lambda: plot_boundaries(SVC(), X[:, :1], y), "exactly two"),
        (lambda: plot_corruption(synth.LabelFlipper(), X), "pass y"),
    ],
)
def test_bad_input_leaves_no_figure(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
    assert plt.get_fignums() == []

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.colors import to_rgb
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, SVR

import sklearn_synth as synth
from sklearn_synth import plot_boundaries, plot_corruption, plot_dataset

X, y = synth.make_moons(100, noise=0.2, random_state=0)


def find(ax, label):
    return next(a for a in [*ax.collections, *ax.lines] if a.get_label() == label)


def members(ax, label):
    """Return the points that have the colour of a legend entry, sorted."""
    drawn = next(c for c in ax.collections if c.get_label().startswith("_child"))
    is_member = (drawn.get_facecolor() == find(ax, label).get_facecolor()).all(axis=1)
    return np.unique(drawn.get_offsets().data[is_member], axis=0)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("container", [np.array, pd.DataFrame, pl.DataFrame])
def test_points_lie_where_their_rows_do(container):
    for ax in plot_dataset(container(X), y), plot_boundaries(SVC(), container(X), y):
        assert_array_equal(members(ax, "Class 1"), np.unique(X[y == 1], axis=0))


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


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (pl.Series(np.array(["b", "a"])[y], dtype=pl.Enum(["b", "a"])), ["b", "a"]),
        (pl.Series(np.array(["b", "a"])[y], dtype=pl.Categorical), ["a", "b"]),
        (pd.Series([None, *y[1:]], dtype="Int64"), ["Class 0", "Class 1"]),
        (pl.Series([None, *map(bool, y[1:])]), ["False", "True"]),
        ([None, *np.array(["b", "a"])[y[1:]]], ["a", "b"]),
    ],
)
def test_labels_come_in_any_container(labels, names):
    assert legend(plot_dataset(X.tolist(), labels)) == names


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
    assert_array_equal(members(ax, "Class 1"), many[[77]])
    assert ax.texts[0].get_text() == "5,001 of 1,000,000 rows shown"


def test_a_long_series_keeps_its_extremes_and_has_components():
    data = synth.make_time_series(10**5, random_state=0, return_truth=True)
    axes = plot_dataset(*data)
    drawn = find(axes[0], "Observed").get_ydata()
    assert len(drawn) < 4000
    assert (drawn.min(), drawn.max()) == (data[1].min(), data[1].max())
    assert [ax.get_ylabel() for ax in axes[1:]] == [
        "Trend",
        "Seasonal",
        "Level",
        "Error",
    ]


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


def test_moved_rows_are_tied_to_their_clean_values():
    noise = synth.GaussianNoise(random_state=0)
    noisy, ax = noise.fit_transform(X), plot_corruption(noise, X, y)
    assert_array_equal(members(ax, "Class 1"), np.unique(noisy[y == 1], axis=0))
    ties = find(ax, "From the clean value").get_segments()
    assert_array_equal(ties, np.stack([X, noisy], axis=1))

    x, response = X[:, :1], X[:, 1]
    moved = find(plot_corruption(noise, x, response), "Changed")
    assert_array_equal(moved.get_offsets(), np.c_[noise.fit_transform(x), response])

    contaminator = synth.ResponseContaminator(shift=5, random_state=0)
    raised = find(plot_corruption(contaminator, x, response), "Changed")
    contaminator.fit_resample(x, response)
    assert_allclose(raised.get_offsets(), X[contaminator.mask_] + [0, 5])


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


def test_named_levels_are_not_joined():
    curve = synth.difficulty_curve(
        LinearRegression(),
        synth.make_curve,
        param_name="shape",
        param_range=["sine", "linear"],
        random_state=0,
    )
    ax = curve.plot()
    summary = curve.summary().loc["LinearRegression"]
    assert ax.lines[0].get_linestyle() == "None"
    assert_allclose(ax.lines[0].get_ydata(), summary["test_mean"])
    lengths = np.ptp(ax.collections[0].get_segments(), axis=1)[:, 1]
    assert_allclose(lengths, 2 * summary["test_std"])
    assert [label.get_text() for label in ax.get_xticklabels()] == ["sine", "linear"]


def test_no_class_hides_another_and_a_rare_one_is_on_top():
    labels = np.repeat([0, 1, 2], [20, 500, 500])
    ax = plot_dataset(np.c_[np.arange(1020), labels], labels)
    drawn = ax.collections[-1]
    stacked = drawn.get_offsets()[:, 1].astype(int)
    assert_array_equal(stacked[-20:], 0)
    assert np.mean(stacked[500:1000] == 2) == pytest.approx(0.5, abs=0.05)  # 3 errors
    for label, path in zip(stacked, drawn.get_paths(), strict=True):
        assert path is find(ax, f"Class {label}").get_paths()[0]


@pytest.mark.parametrize("layout", ["constrained", None])
@pytest.mark.parametrize(("n_columns", "column"), [(1, 0), (2, 0), (3, 1), (3, 2)])
def test_a_legend_covers_no_axes_and_stays_in_the_figure(layout, n_columns, column):
    fig, axes = plt.subplots(1, n_columns, layout=layout, squeeze=False)
    ax = plot_dataset(X, y, ax=axes[0, column])
    fig.draw_without_rendering()
    box = ax.get_legend().get_window_extent()
    assert not any(box.overlaps(other.bbox) for other in fig.axes)
    assert all(fig.bbox.contains(*corner) for corner in box.corners())


def test_boundaries_fill_the_limits_that_were_set():
    data = synth.make_gaussian_mixture(
        means=[[0, 0], [2, 0]], random_state=0, return_truth=True
    )
    left, right = plt.subplots(1, 2, subplot_kw={"ylim": (-9, 9)})[1]
    line = plot_dataset(*data, ax=left).collections[-1].get_paths()[0]
    assert np.ptp(line.vertices[:, 1]) == pytest.approx(18)
    plot_boundaries(GaussianNB(), *data, ax=right)
    assert left.get_ylim() == right.get_ylim() == (-9, 9)


def test_a_later_panel_does_not_crop_one_that_shares_its_axes():
    left, right = plt.subplots(1, 2, sharex=True)[1]
    plot_boundaries(GaussianNB(), 10 * X, y, ax=left)
    plot_boundaries(GaussianNB(), X, y, ax=right)
    assert left.get_xlim()[1] > 10 * X[:, 0].max()


DAYS = pd.date_range("1970-01-11", periods=100)


@pytest.mark.parametrize(
    "days",
    [
        DAYS.to_numpy(),
        pd.Series(DAYS.date),
        pd.Series(DAYS.to_period()),
        pd.Series(DAYS.date, dtype="date32[pyarrow]"),
        pd.Series(DAYS, dtype="timestamp[us][pyarrow]"),
        pl.Series("day", list(DAYS.date)),
    ],
)
def test_dates_make_a_series(days):
    ax = plot_dataset(days, X[:, 0])
    assert_allclose(find(ax, "Observed").get_xydata(), np.c_[10:110, X[:, 0]])
    assert "Feb" in [label.get_text() for label in ax.get_xticklabels()]


def test_a_series_crosses_the_end_of_summer_time():
    hours = pd.date_range("2024-10-27", periods=100, freq="10min", tz="Europe/Paris")
    ax = plot_dataset(pd.Series(hours), X[:, 0])
    x = find(ax, "Observed").get_xdata()
    assert_allclose(np.diff(x), 1 / 144)
    assert ax.format_xdata(x[0]).startswith("2024-10-27 00:00")


def test_durations_are_in_seconds_and_a_missing_date_is_a_gap():
    frame = pd.DataFrame({"day": DAYS.where(np.arange(100) > 0), "age": DAYS - DAYS[0]})
    ax = plot_dataset(frame)
    assert_allclose(ax.collections[0].get_offsets()[0], [11, 86_400])
    assert ax.get_ylabel() == "age (seconds)"
    assert ax.texts[0].get_text() == "99 of 100 rows shown; 1 with gaps"


@pytest.mark.parametrize("n_channels", [3, 4])
@pytest.mark.parametrize("channel_axis", [1, 3])
def test_colour_images_keep_their_colours(n_channels, channel_axis):
    pixels = np.random.default_rng(0).integers(256, size=(10, 8, 12, n_channels))
    ax = plot_dataset(np.moveaxis(pixels, 3, channel_axis).astype(np.uint8))
    ax.figure.canvas.draw()
    assert_allclose([image.get_array() for image in ax.images], pixels / 255)


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame])
def test_flips_of_several_labels_are_drawn_as_cells(container):
    labels = container({"cat": y, "dog": y[::-1], "owl": 1 - y})
    flipper = synth.LabelFlipper(random_state=0)
    ax = plot_corruption(flipper, X, labels)
    changed = flipper.fit_resample(X, labels)[1].to_numpy() != labels.to_numpy()
    assert_array_equal(ax.images[0].get_array(), changed.T)
    assert ax.get_yticklabels()[1].get_text() == f"dog ({changed[:, 1].mean():.0%})"
    assert ax.get_title() == "Label flipper: 30 of 300 targets changed (10.0%)"


def test_appended_columns_are_drawn_by_their_correlations():
    distractors = synth.DistractorFeatures(n_noise=2, n_repeated=1, random_state=0)
    ax = plot_corruption(distractors, X)
    expected = np.corrcoef(distractors.fit_transform(X).T)
    assert_allclose(ax.images[0].get_array(), expected)
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert names == list(distractors.get_feature_names_out())


def test_one_feature_has_a_strip_per_class_and_the_bayes_threshold():
    x, labels, truth = synth.make_gaussian_mixture(
        means=[[0], [2]], random_state=0, return_truth=True
    )
    ax = plot_dataset(x, labels, truth)
    across, up = members(ax, "Class 1").T
    assert_array_equal(across, np.sort(x[labels == 1, 0]))
    assert_array_equal(up.round(), 1)
    assert_allclose(find(ax, "Bayes boundary").get_xdata(), 1, atol=0.01)


def test_a_categorical_feature_has_a_strip_per_level():
    table, _ = synth.make_mixed_table(50, random_state=0)
    ax = plot_dataset(table, features=["intensity", "channel"])
    levels = np.array([label.get_text() for label in ax.get_yticklabels()])
    strips = ax.collections[0].get_offsets()[:, 1].round().astype(int)
    assert list(levels[strips]) == list(table["channel"])


def test_a_response_to_many_features_is_shaded_or_set_against_its_mean():
    rows, response, truth = synth.make_friedman1(
        noise=1, random_state=0, return_truth=True
    )
    shaded = plot_dataset(rows, response, features=[3, 1]).collections[0]
    assert_array_equal(shaded.get_offsets(), rows[:, [3, 1]])
    assert_array_equal(shaded.get_array(), response)
    assert shaded.colorbar.ax.get_ylabel() == "Target"
    against = plot_dataset(rows, response, truth).collections[0]
    clean = synth.make_friedman1(noise=0, random_state=0)[1]
    assert_allclose(against.get_offsets(), np.c_[clean, response])


class KeepRight(BaseEstimator):
    """A sampler in the manner of imbalanced-learn, which also reverses the rows."""

    def fit_resample(self, X, y):
        self.sample_indices_ = np.flatnonzero(X[:, 0] > 0)[::-1]
        return X[self.sample_indices_], y[self.sample_indices_]


@pytest.mark.parametrize("join", [list, lambda steps: synth.make_pipeline(*steps)])
def test_a_chain_shows_each_kind_of_change(join):
    flipper = synth.LabelFlipper(0.2, random_state=0)
    ax = plot_corruption(
        join([KeepRight(), flipper, FunctionTransformer(np.abs)]), X, y
    )
    X_kept, y_kept = KeepRight().fit_resample(X, y)
    flipped = flipper.fit_resample(X_kept, y_kept)[1]
    assert_array_equal(find(ax, "Dropped").get_offsets(), X[X[:, 0] <= 0])
    rings = find(ax, "Flipped").get_offsets()
    assert_array_equal(rings, abs(X_kept[flipped != y_kept])[::-1])
    ones = np.unique(abs(X_kept[flipped == 1]), axis=0)
    assert_array_equal(members(ax, "Class 1"), ones)
    title, n = " ".join(ax.get_title().split()), len(X_kept)
    assert title.startswith("Keep right, Label flipper, Function transformer ")
    assert f"{(X_kept < 0).sum()} of {2 * n} cells changed" in title
    assert f"{len(rings)} of {n} targets changed" in title
    assert f"{n} of 100 rows kept" in title


def test_the_matrix_shows_cells_targets_and_dropped_rows():
    wide = np.c_[X, X]
    masker, flipper = (
        synth.MCARMasker(random_state=0),
        synth.LabelFlipper(random_state=0),
    )
    ax = plot_corruption([masker, flipper, KeepRight()], wide, y)
    gaps = masker.fit_transform(wide)
    expected = np.c_[np.isnan(gaps), flipper.fit_resample(gaps, y)[1] != y].astype(int)
    expected[~(gaps[:, 0] > 0)] = 2
    assert_array_equal(ax.images[0].get_array(), expected.T)
    assert ax.get_yticklabels()[-1].get_text().startswith("Target (")
    assert legend(ax) == ["Unchanged", "Changed", "Dropped"]


def test_noise_in_a_wide_table_is_drawn_in_the_columns_that_it_hit():
    wide, noise = np.c_[-X, X], synth.GaussianNoise(columns=[2, 3], random_state=0)
    moved = find(plot_corruption(noise, wide), "Changed")
    assert_array_equal(moved.get_offsets(), noise.fit_transform(wide)[:, 2:])


def test_shifted_counts_are_not_taken_for_classes():
    counts = np.arange(100) % 5
    ax = plot_corruption(
        synth.ResponseContaminator(shift=50, random_state=0), X, counts
    )
    assert find(ax, "Changed").get_offsets()[:, 1].min() >= 50


def test_a_row_with_one_gap_is_a_tick_on_the_other_axis():
    gaps = synth.MCARMasker(0.2, random_state=0).fit_transform(X)
    ax, lost = plot_dataset(gaps, y), np.isnan(gaps)
    for known, ticks in enumerate(ax.collections[-2:]):
        alone = lost[:, 1 - known] & ~lost[:, known]
        assert_array_equal(ticks.get_offsets()[:, known], X[alone, known])


def test_each_of_many_classes_has_a_region_of_its_own_colour():
    rows = np.array([(a, b) for a in range(6) for b in range(5)] * 2, dtype=float)
    ax = plot_boundaries(KNeighborsClassifier(1), rows, np.arange(60) % 30)
    regions = np.unique(ax.images[0].get_array().reshape(-1, 4)[:, :3], axis=0)
    points = [find(ax, f"Class {k}").get_facecolor()[0, :3] for k in range(30)]
    assert len(regions) == 30
    assert_array_equal(regions, np.unique(points, axis=0))


def test_models_follow_the_theme_and_classes_do_not_share_its_colours():
    data = synth.make_curve(50, random_state=0, return_truth=True)
    with plt.rc_context({"axes.prop_cycle": plt.cycler(color=["navy"])}):
        line = find(plot_boundaries(LinearRegression(), *data), "Model")
        assert to_rgb(line.get_color()) == to_rgb("navy")
    ax = plot_dataset(X, np.arange(100) % 10)
    classes = {to_rgb(find(ax, name).get_facecolor()[0]) for name in legend(ax)}
    assert classes.isdisjoint(to_rgb(f"C{k}") for k in range(10))


def test_the_truth_is_light_on_a_dark_theme():
    data = synth.make_gaussian_mixture(random_state=0, return_truth=True)
    with plt.style.context("dark_background"):
        boundary = plot_dataset(*data).collections[-1]
    assert_array_equal(boundary.get_edgecolor(), [[1, 1, 1, 1]])


def test_large_text_stays_in_the_figure():
    chain = [synth.GaussianNoise(random_state=0), synth.LabelFlipper(random_state=0)]
    name = "Gradient boosting with a long name"
    with plt.rc_context({"font.size": 18}):
        panels = plot_boundaries({name: SVC(), "b": SVC(), "c": SVC()}, X, y)
        for ax in (plot_corruption(chain, X, y), *panels):
            ax.figure.draw_without_rendering()
            for part in filter(None, [ax.title, ax.get_legend()]):
                corners = part.get_window_extent().corners()
                assert all(ax.figure.bbox.contains(*corner) for corner in corners)


def test_axes_have_words_and_margins_go_with_the_support_vectors():
    ax = plot_boundaries(SVC(), X, y, support_vectors=False)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Feature 0", "Feature 1")
    assert legend(ax) == ["Class 0", "Class 1", "Model boundary"]
    assert plot_boundaries(GaussianNB(), X, y).get_title() == "Gaussian NB"


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot_dataset(X, y[1:]), "100 rows of X"),
        (lambda: plot_dataset(X, y, features="z"), "has the name 'z'"),
        (lambda: plot_dataset(X, y, classes=[0]), "classes lacks"),
        (lambda: plot_dataset(X * np.nan, y), "No row can be drawn"),
        (lambda: plot_boundaries(SVC(), X[:, :1], y), "exactly two"),
        (lambda: plot_corruption(synth.LabelFlipper(), X), "pass y"),
        (lambda: plot_corruption([], X), "empty chain"),
        (lambda: plot_corruption(PCA(1), X), "turned 2 columns into 1"),
        (lambda: plot_dataset(np.zeros((4, 5, 8, 8))), "Images must have shape"),
        (lambda: plot_dataset(X[:, 0].astype(str)), "100 levels"),
        (lambda: plot_boundaries({}, X, y), "models is empty"),
        (lambda: plot_boundaries(SVC(), X, y, ax=[1, 2]), "ax must be 1"),
    ],
)
def test_bad_input_leaves_no_figure(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
    assert plt.get_fignums() == []

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from sklearn_synth import GaussianNoise, OutlierInjector, ResponseContaminator
from sklearn_synth.corruption._columns import robust_std

X = np.random.default_rng(0).normal([0, 50, -3], [1, 100, 0.01], size=(20_000, 3))
both = pytest.mark.parametrize("cls", [GaussianNoise, OutlierInjector])


def test_noise_is_paired_across_scales():
    Z = GaussianNoise(1, random_state=0).fit_transform(X) - X
    for scale in 0, 0.3, 7:
        noisy = GaussianNoise(scale, random_state=0).fit_transform(X)
        assert_allclose(noisy, X + scale * Z, atol=1e-11)


@pytest.mark.parametrize("relative", [False, True])
def test_noise_has_the_training_scale(relative):
    noise = GaussianNoise(0.5, relative=relative, random_state=0).fit(X)
    added = noise.transform(3 * X) - 3 * X
    expected = 0.5 * (X.std(axis=0) if relative else 1)
    assert_allclose(added.std(axis=0), expected, rtol=4 / np.sqrt(2 * len(X)))


def test_relative_noise_skips_a_constant_column_only_by_default():
    data = np.c_[X[:, 0], np.full(len(X), 0.1)]
    assert GaussianNoise(relative=True).fit(data).columns_.tolist() == [0]
    with pytest.raises(ValueError, match="column 1 is constant"):
        GaussianNoise(relative=True, columns=[0, 1]).fit(data)


def test_outliers_are_far_out_on_both_sides():
    injector = OutlierInjector(0.2, magnitude=6, random_state=0)
    moved, mask = injector.fit_transform(X), injector.get_mask(X)
    center, unit = np.median(X, axis=0), stats.median_abs_deviation(X, scale="normal")
    before, after = ((X - center) / unit)[mask], ((moved - center) / unit)[mask]
    assert_allclose(np.abs(after), np.abs(before) + 6)
    assert stats.binomtest(np.sum(after > 0), len(after)).pvalue > 1e-3
    assert abs(np.corrcoef(before, after)[0, 1]) < 4 / np.sqrt(len(after))


@both
def test_infinities_stay_and_are_not_counted(cls):
    data = np.array([[np.inf], [-np.inf], [np.nan], [1], [2], [4]])
    corruptor = cls(1)
    assert_array_equal(corruptor.fit_transform(data)[:3], data[:3])
    assert corruptor.get_mask(data).ravel().tolist() == [False] * 3 + [True] * 3


@both
def test_integers_are_not_truncated(cls):
    frame = pd.DataFrame({"a": range(50), "b": pd.array([None, *range(49)], "Int8")})
    result = cls(1, random_state=0).fit_transform(frame)
    assert result.dtypes.astype(str).tolist() == ["float64", "Float64"]
    assert (result[1:] % 1 != 0).all(axis=None)


@both
def test_only_numbers_are_moved(cls, mixed):
    chosen = mixed.columns[cls().fit(mixed).columns_]
    assert chosen.tolist() == ["real", "count", "nullable"]
    for name in "flag", "text", "kind", "date":
        with pytest.raises(ValueError, match=f"'{name}' holds .*, not numbers"):
            cls(columns=name).fit(mixed)


def test_steps_that_the_dtype_cannot_hold_are_refused():
    with pytest.raises(ValueError, match=r"column 0 .* float32 cannot resolve"):
        GaussianNoise(0.1).fit(np.float32(1e9 + X))
    with pytest.raises(ValueError, match="column 0 past the range of float32"):
        OutlierInjector(1, magnitude=1e39).fit_transform(np.float32(X))


@pytest.mark.parametrize(
    ("values", "expected"),
    [([], 0), ([np.nan], 0), ([3, 3], 0), ([0, 0, 0, 2], 2), ([1, 2, 3, 1e9, 2], 1)],
)
def test_robust_std(values, expected):
    found = robust_std(np.array(values, dtype=float))
    assert found == pytest.approx(expected / stats.norm.ppf(0.75))


@given(
    data=hnp.arrays(
        st.sampled_from(["f4", "f8", "i2", "u1"]),
        st.tuples(st.integers(1, 30), st.integers(1, 5)),
        elements=st.integers(0, 5),
    ),
    scale=st.floats(0.01, 100),
    seed=st.integers(0, 2**32 - 1),
)
def test_any_scale_stretches_the_same_noise(data, scale, seed):
    data.flags.writeable = False
    Z = GaussianNoise(1, random_state=seed).fit_transform(data.astype(float)) - data
    noisy = GaussianNoise(scale, random_state=seed).fit_transform(data)
    assert noisy.dtype == ("f4" if data.dtype == "f4" else "f8")
    assert_allclose(noisy, data + scale * Z, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize(
    ("share", "jitter"), [(0.6, 0), (0.6, 0.002), (0.6, 1), (0.9, 0.002)]
)
def test_a_spike_near_zero_does_not_collapse_the_scale(share, jitter):
    rng = np.random.default_rng(0)
    rain = np.where(
        rng.random(2000) < share, rng.normal(0, jitter, 2000), rng.normal(90, 30, 2000)
    )
    injector = OutlierInjector(0.2, random_state=0)
    outliers = injector.fit_transform(rain[:, None])[injector.get_mask(rain[:, None])]
    assert np.abs(outliers).min() > 2 * rain.max()
    assert ResponseContaminator().fit(None, rain).shift_ > 2 * rain.max()


@pytest.mark.parametrize("law", [stats.cauchy, stats.lognorm(2), stats.expon])
def test_heavy_tails_are_no_spike(law):
    values = law.rvs(size=1000, random_state=0)
    expected = stats.median_abs_deviation(values, scale="normal")
    assert robust_std(values) == pytest.approx(expected)


@both
@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.from_pandas])
def test_plausible_values_stay_whole_and_non_negative(cls, wrap):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "count": rng.poisson(1, 2000),
            "years": np.r_[np.nan, rng.integers(9, size=1999)],
            "rooms": pd.array([None, *rng.integers(1, 6, size=1999)], "Int16"),
            "price": rng.exponential(size=2000).astype(np.float32),
            "change": rng.integers(-3, 4, size=2000),
        }
    )
    given, corruptor = wrap(frame), cls(0.5, plausible=True, random_state=0)
    result = corruptor.fit_transform(given)
    assert list(result.dtypes) == list(given.dtypes)
    old = frame.to_numpy(float, na_value=np.nan)[1:]
    new = np.column_stack([np.asarray(result[name][1:], float) for name in frame])
    assert_array_equal((new % 1 == 0).all(axis=0), [True, True, True, False, True])
    assert_array_equal((new >= 0).all(axis=0), [True, True, True, True, False])
    assert_array_equal(corruptor.get_mask(given)[1:], new != old)
    assert ((new != old).mean(axis=0) > 0.3).all()


def test_small_plausible_noise_on_whole_numbers_is_unbiased_and_does_not_vanish():
    data = np.random.default_rng(0).integers(-9, 9, size=(20_000, 1))
    noise = (
        GaussianNoise(0.1, plausible=True, random_state=0).fit_transform(data) - data
    )
    assert noise.dtype == data.dtype
    assert abs(noise.mean()) < 4 * np.sqrt(0.08 / len(data))
    assert np.mean(noise != 0) == pytest.approx(0.1 * np.sqrt(2 / np.pi), abs=0.008)


@given(
    data=hnp.arrays(
        st.sampled_from(["f4", "i1", "u1"]), (20, 2), elements=st.integers(0, 100)
    ),
    seed=st.integers(0, 2**32 - 1),
)
def test_plausible_outliers_are_as_far_out_and_never_wrap_around(data, seed):
    data[:2] = [[0], [2]]
    injector = OutlierInjector(0.5, plausible=True, random_state=seed)
    moved, mask = injector.fit_transform(data), injector.get_mask(data)
    plain = OutlierInjector(0.5, random_state=seed).fit(data)
    assert_array_equal(mask, plain.get_mask(data))
    assert (moved >= 0).all()
    assert (np.abs(moved - injector.center_) >= 10 * injector.scale_)[mask].all()


@pytest.mark.parametrize("scale", [0.3, 30])
def test_plausible_flags_stay_flags(scale):
    X = np.random.default_rng(0).integers([2, 9], size=(4000, 2))
    noisy = GaussianNoise(scale, plausible=True, random_state=0).fit_transform(X)
    assert set(noisy[:, 0]) == {0, 1}
    for value in 0, 1:
        flipped = np.mean(noisy[X[:, 0] == value, 0] != value)
        assert flipped == pytest.approx(min(scale * np.sqrt(2 / np.pi), 0.5), abs=0.04)
    assert OutlierInjector(plausible=True).fit(X).columns_.tolist() == [1]
    with pytest.raises(ValueError, match="column 0 holds only 0 and 1"):
        OutlierInjector(plausible=True, columns=0).fit(X)


def test_plausible_noise_does_not_mirror_a_test_value_out_of_bounds():
    noise = GaussianNoise(0.01, plausible=True, random_state=0).fit([[0.5, 0], [9, 1]])
    assert_allclose(noise.transform([[-50.0, 7]]), [[-50, 7]], atol=0.1)

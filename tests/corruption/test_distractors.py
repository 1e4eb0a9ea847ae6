import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_synth import DistractorFeatures

N = 20_000
X = np.random.default_rng(0).normal([0, 50, -3], [1, 100, 0.01], size=(N, 3))
X[:, 1] += 200 * X[:, 0]


def distractors(n_noise=4, n_redundant=2, n_repeated=2):
    return DistractorFeatures(
        n_noise, n_redundant=n_redundant, n_repeated=n_repeated, random_state=0
    )


def test_roles():
    step = distractors()
    real, noise, redundant, repeated = np.split(
        step.fit_transform(X), [3, 7, 9], axis=1
    )
    assert_array_equal(real, X)
    correlations = np.corrcoef(np.c_[noise, X], rowvar=False)[:4] - np.eye(4, 7)
    assert np.abs(correlations).max() < 4 / np.sqrt(N)
    design = np.c_[X, np.ones(N)]
    assert_allclose(
        design @ np.linalg.lstsq(design, redundant)[0], redundant, atol=1e-7
    )
    assert_array_equal(repeated, X[:, step.sources_[6:]])
    assert step.get_feature_names_out()[[2, 3, 7, 10]].tolist() == [
        "x2",
        "noise_0",
        "redundant_0",
        "repeated_1",
    ]


def test_moments_do_not_give_them_away():
    step = distractors()
    added, sources = step.fit_transform(X)[:, 3:], X[:, step.sources_]
    scores = (added - sources.mean(axis=0)) / sources.std(axis=0)
    assert_allclose(scores.mean(axis=0), 0, atol=4 / np.sqrt(N))
    assert_allclose(scores.std(axis=0), 1, atol=4 / np.sqrt(2 * N))


def test_more_columns_extend_fewer():
    few = distractors(2, 1, 1).set_output(transform="pandas").fit_transform(X)
    many = distractors().set_output(transform="pandas").fit_transform(X)
    pd.testing.assert_frame_equal(many[few.columns], few)


def test_stacking_keeps_names_distinct(mixed):
    once = distractors(1, 1, 1).fit_transform(mixed)
    step = distractors(1, 0, 0)
    twice = step.fit_transform(once)
    pd.testing.assert_frame_equal(twice.iloc[:, :8], mixed)
    assert twice.columns.tolist() == step.get_feature_names_out().tolist()
    assert twice.columns[-1] == "noise_1"
    assert twice["redundant_0"].notna().all()


def test_numbered_columns_are_numbered_on():
    result = distractors(2, 0, 0).fit_transform(pd.DataFrame(X, columns=[5, 1, 2]))
    assert result.columns.tolist() == [5, 1, 2, 6, 7]


def test_absurd_size_is_refused():
    with pytest.raises(ValueError, match=r"n_noise.*GiB"):
        DistractorFeatures(10**12).fit(X)


@given(
    data=hnp.arrays(
        st.sampled_from(["f4", "f8", "i2", "u1"]),
        st.tuples(st.integers(2, 30), st.integers(1, 5)),
        elements=st.integers(0, 5),
    ),
    counts=st.tuples(*[st.integers(0, 7)] * 3),
)
def test_any_counts_keep_the_data_and_match_its_moments(data, counts):
    data[:2] = [[0], [1]]
    data.flags.writeable = False
    step = distractors(*counts)
    result = step.fit_transform(data)
    assert len(set(step.get_feature_names_out())) == result.shape[1]
    real, _, redundant, repeated = np.split(
        result, np.cumsum([data.shape[1], *counts[:2]]), axis=1
    )
    _, imitated, copied = np.split(
        data[:, step.sources_], np.cumsum(counts[:2]), axis=1
    )
    assert_array_equal(real, data)
    assert_array_equal(repeated, copied)
    assert repeated.shape[1] == counts[2]
    for moment in np.mean, np.std:
        assert_allclose(moment(redundant, axis=0), moment(imitated, axis=0), atol=1e-5)


def test_weights_give_the_redundant_columns():
    step = distractors().set_params(columns=[0, 2])
    redundant = step.fit_transform(X)[:, 7:9]
    assert not step.weights_[1].any()
    for column, combined in zip(redundant.T, (X @ step.weights_).T, strict=True):
        assert np.corrcoef(column, combined)[0, 1] == pytest.approx(1)

"""The fast formulas give what scikit-learn gives, or leave the case to it."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_synth._metrics import FORMULAS, bare_score

VALUES = [[0, 1], [1, 2], [-1, 1], [0, 1, 2], [0.0, 1.0], [True, False], ["a", "b"]]
VALUES += [[0.2, 0.5, 3.0], [0.0, np.nan], [1.0, np.inf], ["a", None], [1]]


@st.composite
def pairs(draw):
    n_rows = draw(st.integers(1, 6))
    return [
        np.array([draw(st.sampled_from(values)) for _ in range(n_rows)])
        for values in draw(st.lists(st.sampled_from(VALUES), min_size=2, max_size=2))
    ]


@pytest.mark.parametrize("metric", FORMULAS)
@settings(max_examples=300)
@given(pair=pairs())
def test_a_formula_answers_only_where_scikit_learn_agrees(metric, pair):
    if (score := bare_score(metric, *pair)) is not None:
        # It warns of a predicted class that y lacks, and scores it all the same.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "y_pred contains classes|A single label")
            assert score == pytest.approx(metric(*pair))


@pytest.mark.parametrize("metric", FORMULAS)
@pytest.mark.parametrize("dtype", [int, bool, np.uint8, np.float32])
def test_the_usual_case_has_a_formula(metric, dtype):
    y, output = np.random.default_rng(0).integers(2, size=(2, 5000)).astype(dtype)
    assert bare_score(metric, y, output) == pytest.approx(metric(y, output))

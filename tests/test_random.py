import numpy as np
import pytest

from sklearn_synth._random import as_generator, derive_generator, resolve_seed


@pytest.mark.parametrize("source", [np.random.RandomState, np.random.default_rng])
def test_a_generator_gives_a_new_seed_each_time_and_repeats_itself(source):
    first, second = source(3), source(3)
    seeds = [resolve_seed(first), resolve_seed(first)]
    assert seeds[0] != seeds[1]
    assert seeds == [resolve_seed(second), resolve_seed(second)]


def test_none_follows_numpys_global_seed():
    seeds = []
    for global_seed in (1, 1, 2):
        np.random.seed(global_seed)
        seeds.append(resolve_seed(None))
    assert seeds[0] == seeds[1] != seeds[2]


def test_streams_of_one_seed_are_uncorrelated():
    purposes = [("a",), ("b",), ("a", 0), ("a", 1)]
    streams = [as_generator(0), *(derive_generator(0, *p) for p in purposes)]
    correlations = np.corrcoef([stream.random(10_000) for stream in streams])
    assert abs(correlations - np.eye(5)).max() < 4 / np.sqrt(10_000)

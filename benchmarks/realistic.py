"""`make_tabular`, `make_drift` and the mirrors' truths, against their peers."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count

from river.datasets import synth as streams
from sklearn import datasets

import sklearn_synth as synth
from benchmarks._harness import Ratio, peak_bytes, race, versus

N_ROWS = 1_000_000
SIGNALS = ["linear", "additive", "interactions", "trees", "network"]

# A new problem for each call, so that none comes from the cache.
_problem_seeds = count()


def run() -> Iterator[Ratio]:
    yield from _tables()
    yield from _calibration()
    yield _stream()
    yield from _growth("make_tabular", _table)
    yield from _growth("make_drift", _drift)


def _table(n_samples: int, **options: object) -> tuple:
    return synth.make_tabular(
        n_samples,
        features=20,
        correlation=0.5,
        problem_seed=next(_problem_seeds),
        random_state=0,
        **options,
    )


@cache
def _concepts() -> list:
    """Three features and two linear boundaries, as in river's SEA stream."""
    options = {"features": 3, "n_informative": 2, "signal": "linear"}
    return [
        synth.make_tabular(1, problem_seed=seed, return_truth=True, **options)[2]
        for seed in (0, 1)
    ]


def _drift(n_samples: int) -> tuple:
    return synth.make_drift(
        n_samples, concepts=_concepts(), width=n_samples // 10, random_state=0
    )


def _tables() -> Iterator[Ratio]:
    theirs, mirror, *ours = race(
        partial(datasets.make_classification, N_ROWS, 20, random_state=0),
        partial(synth.make_classification, N_ROWS, random_state=0, return_truth=True),
        *(partial(_table, N_ROWS, signal=signal) for signal in SIGNALS),
    )
    for signal, time in zip(SIGNALS, ours, strict=True):
        name = f"make_tabular, {signal} / make_classification, time for {N_ROWS:,} x 20"
        yield Ratio(name, time / theirs, at_most=1, detail=versus(time, theirs))
    name = "make_classification with its truth / scikit-learn's, time"
    yield Ratio(name, mirror / theirs, detail=versus(mirror, theirs))


def _calibration() -> Iterator[Ratio]:
    for weights in [0.7, 0.3], [0.4, 0.3, 0.2, 0.1]:
        table = partial(_table, 1000, signal="trees", weights=weights)
        tuned, plain = race(partial(table, bayes_error=0.2), table)
        name = f"make_tabular, seconds that bayes_error adds for {len(weights)} classes"
        yield Ratio(name, tuned - plain, at_most=1, detail=versus(tuned, plain))


def _stream() -> Ratio:
    def river() -> None:
        stream = streams.ConceptDriftStream(
            streams.SEA(variant=0, seed=0),
            streams.SEA(variant=1, seed=1),
            position=N_ROWS // 2,
            width=N_ROWS // 10,
            seed=0,
        )
        deque(stream.take(N_ROWS), maxlen=0)

    ours, theirs = race(partial(_drift, N_ROWS), river)
    name = f"make_drift, speed-up over river's drifting stream for {N_ROWS:,} rows"
    return Ratio(name, theirs / ours, at_least=20, detail=versus(ours, theirs))


def _growth(name: str, make: Callable[[int], tuple]) -> Iterator[Ratio]:
    """Linear growth gives 4."""
    jobs = partial(make, 4 * N_ROWS), partial(make, N_ROWS)
    many, few = race(*jobs, repeats=3)
    title = f"{name}, time for four times the rows"
    yield Ratio(title, many / few, at_most=5, detail=versus(many, few))
    many, few = (peak_bytes(job) / 2**20 for job in jobs)
    title = f"{name}, peak memory for four times the rows"
    detail = f"{many:,.0f} MiB against {few:,.0f} MiB"
    yield Ratio(title, many / few, at_most=4.1, detail=detail)

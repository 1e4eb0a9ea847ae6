"""The truth after damage, against an imputer that has the same rows to fill."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

import sklearn_synth as synth
from benchmarks._harness import Ratio, peak_bytes, race, seconds, versus
from sklearn_synth.distributions.damage._hidden import Accuracy

N_ROWS = 10_000
SIGNALS = ("additive", "linear", "interactions", "trees", "network")


def run() -> Iterator[Ratio]:
    for signal in SIGNALS:
        yield _posterior(signal)
    yield _memory()
    for corruptor in (
        synth.MCARMasker(0.2),
        synth.MNARMasker(0.4),
        synth.GaussianNoise(0.5),
    ):
        truth = _truth().after(corruptor)
        name = f"bayes_error_ of 20 columns after {type(corruptor).__name__}, seconds"
        yield Ratio(name, seconds(lambda truth=truth: truth.bayes_error_), at_most=10)
    time = seconds(lambda: _truth().feature_importances("shapley"))
    yield Ratio("Shapley importances of 20 columns, seconds", time, at_most=60)


def _truth(signal: str = "additive") -> synth.ClassificationTruth:
    return synth.make_tabular(
        features=20, correlation=0.5, signal=signal, random_state=0, return_truth=True
    )[-1]


def _posterior(signal: str) -> Ratio:
    truth = _truth(signal).after(synth.MCARMasker(0.2))
    X, _ = truth.sample(N_ROWS, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        ours, theirs = race(
            lambda: truth.predict_proba(X),
            lambda: IterativeImputer().fit_transform(X),
            repeats=3,
        )
    # The reference is the same integral with the most points for every row.
    finest = replace(truth._distribution, accuracy=Accuracy(0)).conditional(X[:500])
    error = np.sqrt(np.mean((truth.predict_proba(X[:500]) - finest) ** 2))
    return Ratio(
        f"posterior with 20% gaps, {signal}, speed-up over IterativeImputer",
        theirs / ours,
        at_least=2,
        detail=f"{versus(ours, theirs)}; error {error:.4f}",
    )


def _memory() -> Ratio:
    truth = _truth().after(synth.MCARMasker(0.2))
    X, _ = truth.sample(20 * N_ROWS, random_state=0)
    few, many = (
        peak_bytes(lambda rows=rows: truth.predict_proba(rows)) - 16 * len(rows)
        for rows in (X[: 4 * N_ROWS], X)
    )
    name = "posterior with gaps, working memory for five times the rows"
    detail = f"{many / 2**20:.1f} MiB against {few / 2**20:.1f} MiB"
    return Ratio(name, many / few, at_most=1.1, detail=detail)

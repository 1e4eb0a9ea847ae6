"""A study against its bare fits, against itself on two cores, and against its peers."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from imblearn import FunctionSampler
from imblearn.pipeline import make_pipeline
from sklearn import pipeline
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate, validation_curve
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks._harness import Ratio, peak_bytes, race, seconds, versus
from sklearn_synth import (
    GaussianNoise,
    LabelFlipper,
    TorchMLPClassifier,
    make_moons,
    make_spirals,
    make_tabular,
    robustness_curve,
    run_study,
)

RATES = [0, 0.1, 0.2, 0.3]
CV = StratifiedKFold(5, shuffle=True, random_state=0)
study = partial(
    robustness_curve,
    corruptor=LabelFlipper(),
    param_range=RATES,
    apply_to="train",
    cv=CV,
    n_repeats=1,
    random_state=0,
)
flips_study = partial(
    run_study,
    corruptors={"flips": LabelFlipper()},
    apply_to="train",
    grid={"flips__rate": RATES},
    cv=CV,
    n_repeats=1,
    random_state=0,
)


def flip(X, y, rate=0):
    return LabelFlipper(rate, random_state=0).fit_resample(X, y)


def overhead(model, n_samples: int, at_most: float, kind: str) -> Ratio:
    """Time a study of two models against a loop that only clones, fits and predicts."""
    X, y = make_spirals(n_samples, random_state=0)
    models = {"one": model, "other": clone(model)}
    # Splitting, flipping and scoring are left out of the loop, and count against the
    # study.
    folds = [
        (flip(X[train], y[train], rate), X[test])
        for train, test in CV.split(X, y)
        for rate in RATES
    ] * 3

    def bare() -> None:
        for train, X_test in folds:
            for model in models.values():
                fitted = clone(model).fit(*train)
                if kind == "robustness_curve":
                    fitted.predict(train[0])
                fitted.predict(X_test)

    jobs = {
        "run_study": partial(flips_study, models, (X, y), n_repeats=3),
        "robustness_curve": partial(study, models, X, y, n_repeats=3),
    }
    ours, theirs = race(jobs[kind], bare)
    (fit,) = race(lambda: clone(model).fit(*folds[len(RATES) // 2][0]))
    name = f"{kind} / bare fits and predictions, {fit * 1e3:.1f} ms a fit"
    return Ratio(name, ours / theirs, at_most=at_most, detail=versus(ours, theirs))


def two_cores(n_samples: int = 3000) -> Ratio:
    X, y = make_spirals(n_samples, random_state=0)
    job = partial(study, SVC(C=10), X, y, n_repeats=2)
    two, one = race(partial(job, n_jobs=2), partial(job, n_jobs=1), repeats=3)
    name = "study, speed-up on two cores"
    return Ratio(name, one / two, at_least=1.6, detail=versus(two, one))


def against_peers(n_samples: int = 540, max_iter: int = 5000) -> Ratio:
    X, y = make_moons(n_samples, noise=0.18, random_state=0)
    X = scale(X)
    shared = {"alpha": 0.01, "tol": 1e-5, "max_iter": max_iter, "random_state": 0}
    shared |= {"hidden_layer_sizes": (12, 12), "activation": "tanh", "solver": "lbfgs"}
    peers = partial(
        validation_curve,
        make_pipeline(FunctionSampler(func=flip), MLPClassifier(**shared)),
        X,
        y,
        param_name="functionsampler__kw_args",
        param_range=[{"rate": rate} for rate in RATES],
        cv=CV,
        error_score="raise",
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        job = partial(study, TorchMLPClassifier(**shared), X, y)
        ours, theirs = race(job, peers, repeats=3)
    name = "label-noise study, speed-up on imbalanced-learn and MLPClassifier"
    return Ratio(name, theirs / ours, at_least=4, detail=versus(ours, theirs))


def against_cross_validate(model, n_samples: int = 2000) -> Ratio:
    X, y = make_moons(n_samples, noise=0.3, random_state=0)
    scales = [0, 0.05, 0.1, 0.2, 0.4]
    options = {"cv": CV, "scoring": ["accuracy", "f1", "roc_auc"]}

    def per_cell() -> None:
        for level in scales:
            noise = GaussianNoise(level, apply_to="test", random_state=0)
            cross_validate(pipeline.make_pipeline(noise, model), X, y, **options)

    job = partial(
        run_study,
        model,
        (X, y),
        corruptors={"noise": GaussianNoise()},
        apply_to="test",
        grid={"noise__scale": scales},
        n_repeats=1,
        random_state=0,
        **options,
    )
    ours, theirs = race(job, per_cell, repeats=3)
    name = f"5 test-side levels, 3 scorers, {type(model).__name__}, on cross_validate"
    return Ratio(name, theirs / ours, at_least=3, detail=versus(ours, theirs))


def reloading(recheck: bool, n_samples: int = 900) -> Ratio:
    data = make_spirals(n_samples, random_state=0)
    models = {"linear": LogisticRegression(), "svc": SVC(C=10)}
    with TemporaryDirectory() as folder:
        options = {"memory": folder, "recheck": recheck, "n_repeats": 5}
        job = partial(flips_study, models, data, **options)
        first, (again,) = seconds(job), race(job)
    name = f"a finished study of 25 folds, speed-up of reloading, recheck={recheck}"
    return Ratio(name, first / again, at_least=10, detail=versus(again, first))


def memory_per_fit(n_samples: int = 20_000) -> Ratio:
    data = make_spirals(n_samples, random_state=0)
    job = partial(flips_study, GaussianNB(), data, cv=5)
    job()  # What is imported or cached on first use does not count.
    few, many = (peak_bytes(partial(job, n_repeats=n)) for n in (3, 13))
    growth = (many - few) / (10 * 5 * len(RATES)) / 1000
    detail = f"{many / 1e6:.2f} MB for 260 fits against {few / 1e6:.2f} MB for 60"
    return Ratio(
        "peak memory, kB for each further fit", growth, at_most=2, detail=detail
    )


def coverage(features: int, n_problems: int = 1200) -> Iterator[Ratio]:
    """Make studies of a few problems from a large one, whose means count as true."""
    models = {"linear": LogisticRegression(), "15-NN": KNeighborsClassifier(15)}
    options = {"params": {"n_samples": 300, "features": features}, "n_test": 1000}
    whole = run_study(
        models, make_tabular, n_repeats=n_problems, random_state=0, **options
    )
    mean, other = whole.summary().loc[list(models), "test_accuracy_mean"]
    rows = whole.scores.set_index("repeat")
    for n_repeats in (5, 20):
        chosen = np.random.default_rng(0).integers(n_problems, size=10_000 * n_repeats)
        scores = rows.loc[chosen].reset_index(drop=True)
        scores["study"], scores["repeat"] = divmod(scores.index // 3, n_repeats)
        failed = scores[["test_accuracy"]].isna()
        studies = replace(whole, scores=scores, factors=("study",), failed=failed)
        means = studies.summary(confidence=0.95).loc["linear"].filter(regex="low|high")
        gaps = studies.compare(*models)[["low", "high"]]
        for what, ends, true in [
            ("mean", means, mean),
            ("difference", gaps, mean - other),
        ]:
            low, high = ends.to_numpy().T
            name = f"coverage of a {what}, {n_repeats} problems of {features} columns"
            share = np.mean((low < true) & (true < high))
            yield Ratio(name, 100 * share, at_least=93, at_most=97)


def run() -> Iterator[Ratio]:
    with threadpool_limits(1):
        ratios = [
            overhead(*case, kind)
            for case in [(GaussianNB(), 900, 1.5), (SVC(C=10), 700, 1.1)]
            for kind in ("run_study", "robustness_curve")
        ]
        ratios += [two_cores(), against_peers()]
        ratios += [reloading(True), reloading(False), memory_per_fit()]
        for kind in (HistGradientBoostingClassifier, RandomForestClassifier):
            ratios.append(against_cross_validate(kind(random_state=0)))
        ratios += [*coverage(10), *coverage(4)]
    yield from ratios

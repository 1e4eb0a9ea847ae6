"""A study against its bare fits, against itself on two cores, and against its peers."""

import warnings
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

from imblearn import FunctionSampler
from imblearn.pipeline import make_pipeline
from sklearn import pipeline
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate, validation_curve
from sklearn.naive_bayes import GaussianNB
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


def overhead(as_curve: bool, n_samples: int = 900) -> Ratio:
    X, y = make_spirals(n_samples, random_state=0)
    models = {"linear": LogisticRegression(), "svc": SVC(C=10)}
    # Splitting and flipping are done beforehand, so they count against the study.
    folds = [
        (flip(X[train], y[train], rate), (X[test], y[test]))
        for train, test in CV.split(X, y)
        for rate in RATES
    ]

    def bare() -> None:
        for train, test in folds:
            for model in models.values():
                fitted = clone(model).fit(*train)
                if as_curve:
                    fitted.score(*train)
                fitted.score(*test)

    job = (
        partial(study, models, X, y)
        if as_curve
        else partial(flips_study, models, (X, y))
    )
    ours, theirs = race(job, bare)
    name = f"{'robustness_curve' if as_curve else 'run_study'} / bare fits and scoring"
    name += f", {n_samples:,} rows"
    return Ratio(name, ours / theirs, at_most=1.1, detail=versus(ours, theirs))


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


def reloading(n_samples: int = 900) -> Ratio:
    data = make_spirals(n_samples, random_state=0)
    models = {"linear": LogisticRegression(), "svc": SVC(C=10)}
    with TemporaryDirectory() as folder:
        job = partial(flips_study, models, data, memory=folder)
        first, (again,) = seconds(job), race(job)
    name = "a finished study, speed-up of reloading"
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


def run() -> Iterator[Ratio]:
    with threadpool_limits(1):
        ratios = [
            overhead(True),
            overhead(False),
            overhead(False, 3000),
            two_cores(),
            against_peers(),
        ]
        ratios += [reloading(), memory_per_fit()]
        for kind in (HistGradientBoostingClassifier, RandomForestClassifier):
            ratios.append(against_cross_validate(kind(random_state=0)))
    yield from ratios

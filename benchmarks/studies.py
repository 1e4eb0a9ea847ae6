"""A study against its bare fits, against itself on two cores, and against its peers."""

import warnings
from collections.abc import Iterator
from functools import partial

from imblearn import FunctionSampler
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, validation_curve
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks._harness import Ratio, race, versus
from sklearn_synth import (
    LabelFlipper,
    TorchMLPClassifier,
    make_moons,
    make_spirals,
    robustness_curve,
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


def flip(X, y, rate=0):
    return LabelFlipper(rate, random_state=0).fit_resample(X, y)


def overhead(n_samples: int = 900) -> Ratio:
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
                fitted.score(*train)
                fitted.score(*test)

    ours, theirs = race(lambda: study(models, X, y), bare)
    name = "study / bare fits and scoring"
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


def run() -> Iterator[Ratio]:
    with threadpool_limits(1):
        ratios = [overhead(), two_cores(), against_peers()]
    yield from ratios

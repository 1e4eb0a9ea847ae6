"""The networks against scikit-learn's MLP, a plain PyTorch loop and skorch.

Every contender gets the same standardised float64 rows, layers, penalty and tolerance.
Times, losses and held-out scores are medians over the seeds.
"""

import statistics
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from benchmarks._harness import Ratio, peak_bytes, race, seconds, versus
from benchmarks._torch_peers import fit_skorch, fit_torch_lbfgs
from sklearn_synth import TorchMLPClassifier, TorchMLPRegressor, make_spirals, make_xor

SETTINGS = {"hidden_layer_sizes": (12, 12), "activation": "tanh", "alpha": 0.01}
LBFGS = {**SETTINGS, "solver": "lbfgs", "tol": 1e-5, "max_iter": 5000}


class Task(NamedTuple):
    name: str
    X: np.ndarray
    X_test: np.ndarray
    y: np.ndarray
    y_test: np.ndarray

    @property
    def regression(self) -> bool:
        return self.y.dtype.kind == "f"

    def ours(self, **settings: Any) -> Any:
        kind = TorchMLPRegressor if self.regression else TorchMLPClassifier
        return kind(**settings).fit(self.X, self.y)

    def theirs(self, **settings: Any) -> Any:
        kind = MLPRegressor if self.regression else MLPClassifier
        return kind(**settings).fit(self.X, self.y)


def task(name: str, X: np.ndarray, y: np.ndarray, n_train: float = 0.75) -> Task:
    y = scale(y) if y.dtype.kind == "f" else y
    parts = train_test_split(scale(X), y, train_size=n_train, random_state=0)
    return Task(f"{name} {parts[0].shape[0]:,} x {X.shape[1]}", *parts)


def tasks() -> list[Task]:
    large = datasets.make_blobs(125_000, 10, cluster_std=3.0, random_state=0)
    return [
        task("moons", *datasets.make_moons(5540, noise=0.18, random_state=0), 540),
        task("xor", *make_xor(5100, random_state=0), 100),
        task("spirals", *make_spirals(8000, noise=0.05, random_state=0), 3000),
        task("friedman", *datasets.make_friedman1(7000, noise=1, random_state=0), 2000),
        task("blobs", *large, 100_000),
        task("iris", *datasets.load_iris(return_X_y=True)),
        task("wine", *datasets.load_wine(return_X_y=True)),
        task("cancer", *datasets.load_breast_cancer(return_X_y=True)),
        task("digits", *datasets.load_digits(return_X_y=True)),
        task("diabetes", *datasets.load_diabetes(return_X_y=True)),
    ]


class Result(NamedTuple):
    seconds: float
    loss: float
    score: float


def contest(
    task: Task, *fits: Callable[..., Any], n_seeds: int = 5, **settings: Any
) -> list[Result]:
    """Let the contenders take turns on each seed, and return their medians."""

    def once(fit: Callable[..., Any], seed: int) -> Result:
        models = []
        time = seconds(lambda: models.append(fit(random_state=seed, **settings)))
        return Result(time, models[0].loss_, models[0].score(task.X_test, task.y_test))

    rounds = [[once(fit, seed) for fit in fits] for seed in range(n_seeds)]
    return [Result(*medians) for medians in np.median(rounds, axis=0)]


def speedup(name: str, ours: Result, theirs: Result, at_least: float) -> Ratio:
    scores = f"held-out {ours.score:.3f} against {theirs.score:.3f}"
    detail = f"{versus(ours.seconds, theirs.seconds)}; {scores}"
    return Ratio(name, theirs.seconds / ours.seconds, at_least=at_least, detail=detail)


def overall(name: str, ratios: list[float], at_least: float) -> Ratio:
    mean = statistics.geometric_mean(ratios)
    detail = f"from {min(ratios):.1f} to {max(ratios):.1f}"
    return Ratio(f"{name}, geometric mean", mean, at_least=at_least, detail=detail)


def quasi_newton(threads: str) -> Iterator[Ratio]:
    over_sklearn, over_torch = [], []
    for task in tasks():
        n_seeds = 5 if len(task.y) < 10_000 else 3  # a minute each for scikit-learn
        ours, theirs = contest(task, task.ours, task.theirs, n_seeds=n_seeds, **LBFGS)
        name = f"lbfgs, {threads}, {task.name}"
        yield speedup(name, ours, theirs, 4 if "moons" in name else 2)
        yield Ratio(f"{name}, final loss", ours.loss / theirs.loss, at_most=1.1)
        over_sklearn.append(theirs.seconds / ours.seconds)
        plain = [
            seconds(lambda t=task, s=seed: fit_torch_lbfgs(t.X, t.y, s))
            for seed in range(3)
        ]
        over_torch.append(statistics.median(plain) / ours.seconds)
    yield overall(f"lbfgs, {threads}, against scikit-learn", over_sklearn, 5)
    yield overall(f"lbfgs, {threads}, against torch.optim.LBFGS", over_torch, 10)


def larger_networks(threads: str) -> Iterator[Ratio]:
    by_name = {task.name.split()[0]: task for task in tasks()}
    for name, sizes, activation in [
        ("digits", (100,), "relu"),
        ("digits", (256, 128), "tanh"),
        ("cancer", (100, 100), "tanh"),
        ("moons", (64, 64), "tanh"),
    ]:
        task = by_name[name]
        settings = {**LBFGS, "hidden_layer_sizes": sizes, "activation": activation}
        ours, theirs = contest(task, task.ours, task.theirs, **settings)
        label = f"lbfgs, {threads}, {name}, {activation} {sizes}"
        yield speedup(label, ours, theirs, 1.5)
        yield Ratio(f"{label}, final loss", ours.loss / theirs.loss)


def adam(threads: str) -> Iterator[Ratio]:
    over_sklearn, over_skorch = [], []
    for task in tasks():
        epochs = 200 if len(task.y) < 10_000 else 10
        settings = {"solver": "adam", "max_iter": epochs, "n_iter_no_change": epochs}
        ours, theirs = contest(task, task.ours, task.theirs, **SETTINGS, **settings)
        yield speedup(f"adam, {threads}, {task.name}", ours, theirs, 2)
        over_sklearn.append(theirs.seconds / ours.seconds)
        skorch = [
            seconds(lambda t=task, n=epochs, s=seed: fit_skorch(t.X, t.y, n, s))
            for seed in range(3)
        ]
        over_skorch.append(statistics.median(skorch) / ours.seconds)
    yield overall(f"adam, {threads}, against scikit-learn", over_sklearn, 2.5)
    yield overall(f"adam, {threads}, against skorch", over_skorch, 4)


def prediction(threads: str) -> Iterator[Ratio]:
    for task in tasks():
        if not task.name.startswith(("moons", "wine")):
            continue
        models = [fit(**LBFGS, random_state=0) for fit in (task.ours, task.theirs)]
        for n_rows, repeats in ((1, 2001), (1_000_000, 5)):
            X = np.random.default_rng(0).normal(size=(n_rows, task.X.shape[1]))
            jobs = [lambda m=model, X=X: m.predict_proba(X) for model in models]
            ours, theirs = race(*jobs, repeats=repeats)
            name = f"predict_proba, {threads}, {n_rows:,} x {X.shape[1]}"
            yield Ratio(name, theirs / ours, at_least=1, detail=versus(ours, theirs))
        extra = peak_bytes(jobs[0]) / jobs[0]().nbytes
        yield Ratio(f"{name}, peak memory over output", extra)


def solver_threshold() -> Iterator[Ratio]:
    """Where Adam overtakes "lbfgs", both run until they stop by themselves."""
    for n_rows in (3000, 10_000, 30_000, 100_000):
        n = n_rows + 20_000
        ratios, gaps = [], []
        for X, y in [
            make_spirals(n, random_state=0),
            datasets.make_classification(n, 20, n_informative=10, random_state=0),
            datasets.make_friedman1(n, noise=1, random_state=0),
        ]:
            problem = task("", X, y, n_rows)
            fits = [
                partial(problem.ours, alpha=0.01, solver=s) for s in ("lbfgs", "adam")
            ]
            full, mini = contest(problem, *fits, n_seeds=1)
            ratios.append(full.seconds / mini.seconds)
            gaps.append(f"{mini.score - full.score:+.3f}")
        name = f"time of lbfgs over adam, {n_rows:,} rows, geometric mean"
        detail = f"adam's lead in held-out score: {', '.join(gaps)}"
        yield Ratio(name, statistics.geometric_mean(ratios), detail=detail)


def at_scale() -> Iterator[Ratio]:
    X, y = datasets.make_classification(1_000_000, 20, n_informative=10, random_state=0)
    model = TorchMLPClassifier(random_state=0)
    time = seconds(lambda: model.fit(X, y))
    detail = f"{model.n_iter_} epochs"
    yield Ratio("default fit of 1,000,000 x 20, minutes", time / 60, None, 5, detail)
    memory = peak_bytes(lambda: model.set_params(max_iter=1).fit(X, y)) / X.nbytes
    yield Ratio("default fit of 1,000,000 x 20, NumPy's peak over X", memory)

    X, y = make_spirals(2000, random_state=0)
    grid = {"alpha": [0.01, 0.03, 0.1, 0.3]}
    searches = [
        GridSearchCV(TorchMLPClassifier(random_state=0), grid, n_jobs=n) for n in (1, 2)
    ]
    one, two = race(*[lambda s=s: s.fit(X, y) for s in searches], repeats=3)
    name = "GridSearchCV, n_jobs=2 against 1"
    yield Ratio(name, one / two, at_least=1, detail=versus(two, one))


def run() -> Iterator[Ratio]:
    default = torch.get_num_threads()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for n_threads in sorted({1, default}):
            torch.set_num_threads(n_threads)
            with threadpool_limits(n_threads):
                for part in (quasi_newton, larger_networks, adam, prediction):
                    yield from part(f"{n_threads} thread{'s' * (n_threads > 1)}")
        yield from solver_threshold()
        yield from at_scale()

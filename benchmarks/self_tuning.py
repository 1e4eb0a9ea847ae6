"""The default networks against other default models, and against a grid search.

A gap is the truth's accuracy or R2 less the model's, on fresh rows. Gaps and
differences of scores are in points: hundredths. Times are CPU seconds on one thread.
The grid search gives scikit-learn's MLP our layers, tolerance and limit on steps.
"""

import time
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score, log_loss, r2_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from benchmarks._harness import Ratio, versus
from benchmarks._suites import FIRST, SECOND, Case
from sklearn_synth import LabelFlipper, TorchMLPClassifier, TorchMLPRegressor

SEEDS = (0, 1, 2)
MLP: dict[str, Any] = {
    "hidden_layer_sizes": (12, 12),
    "activation": "tanh",
    "solver": "lbfgs",
}
MLP |= {"tol": 1e-5, "max_iter": 5000}


def contenders(y: np.ndarray, seed: int) -> dict[str, Any]:
    regression = y.dtype.kind == "f"

    def scaled(model: Any) -> Any:
        model = make_pipeline(StandardScaler(), model)
        if regression:
            return TransformedTargetRegressor(model, transformer=StandardScaler())
        return model

    ours, mlp, svm, boosting = (
        (TorchMLPRegressor, MLPRegressor, SVR, HistGradientBoostingRegressor)
        if regression
        else (TorchMLPClassifier, MLPClassifier, SVC, HistGradientBoostingClassifier)
    )
    grid = {"alpha": np.geomspace(0.01, 10, 5)}
    folds = KFold(3, shuffle=True, random_state=seed)
    return {
        "auto": ours(random_state=seed),
        "fixed": ours(alpha=0.01, random_state=seed),
        "SVM": scaled(svm()),
        "boosting": boosting(random_state=seed),
        "grid": scaled(GridSearchCV(mlp(**MLP, random_state=seed), grid, cv=folds)),
    }


def timed_fit(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start


def measure(suite: dict[str, Case], with_grid: bool) -> Iterator[dict[str, Any]]:
    for problem, case in suite.items():
        for seed in SEEDS:
            X, y, X_test, y_test, best, best_proba = case.draw(seed)
            score = r2_score if best_proba is None else accuracy_score
            for name, model in contenders(y, seed).items():
                if name == "grid" and not (with_grid and seed == SEEDS[0]):
                    continue
                row = {"problem": problem, "seed": seed, "model": name}
                row["time"] = timed_fit(model, X, y)
                row["gap"] = 100 * (score(y_test, best) - model.score(X_test, y_test))
                if name == "auto" and best_proba is not None:
                    row["log_loss"] = log_loss(y_test, model.predict_proba(X_test))
                    row["best_log_loss"] = log_loss(y_test, best_proba)
                yield row


def compare_on(title: str, suite: dict[str, Case], with_grid: bool) -> Iterator[Ratio]:
    fits = pd.DataFrame(measure(suite, with_grid))
    gaps = fits.pivot_table("gap", "problem", "model", sort=False)
    ours = fits[fits["model"] == "auto"].groupby("problem").mean(numeric_only=True)
    for problem, gap in gaps.iterrows():
        detail = ", ".join(f"{name} {value:.1f}" for name, value in gap.items())
        loss, best = ours.loc[problem, ["log_loss", "best_log_loss"]]
        if not np.isnan(loss):
            detail += f"; log loss {loss:.3f}, the truth's {best:.3f}"
        lag = gap["auto"] - min(gap["SVM"], gap["boosting"])
        name = f"{problem}: points behind SVM or boosting"
        yield Ratio(name, lag, at_most=3, detail=f"gaps: {detail}")
    means = gaps.mean()
    detail = ", ".join(f"{name} {gap:.1f}" for name, gap in means.drop("auto").items())
    yield Ratio(f"{title}: mean gap", means["auto"], at_most=2, detail=detail)

    auto, fixed = fits.groupby("model")["time"].mean()[["auto", "fixed"]]
    name = f"{title}: time over that of alpha=0.01"
    yield Ratio(name, auto / fixed, at_most=2.5, detail=versus(auto, fixed))
    if with_grid:
        first_seed = fits[fits["seed"] == SEEDS[0]]
        auto, grid = first_seed.groupby("model")["time"].mean()[["auto", "grid"]]
        name = f"{title}: speed against the grid search"
        yield Ratio(name, grid / auto, at_least=25, detail=versus(auto, grid))


def real_tables() -> Iterator[Ratio]:
    for name, load, flips in [
        ("iris", datasets.load_iris, 0),
        ("wine", datasets.load_wine, 0),
        ("cancer", datasets.load_breast_cancer, 0),
        ("cancer, 20% flips", datasets.load_breast_cancer, 0.2),
        ("digits", datasets.load_digits, 0),
        ("diabetes", datasets.load_diabetes, 0),
    ]:
        X, y = load(return_X_y=True)
        seen = LabelFlipper(flips, random_state=0).fit_resample(X, y)[1] if flips else y
        ours, grid = np.mean(
            [
                [
                    contenders(y, 0)[model].fit(X[a], seen[a]).score(X[b], y[b])
                    for model in ("auto", "grid")
                ]
                for a, b in KFold(5, shuffle=True, random_state=0).split(X)
            ],
            axis=0,
        )
        name = f"{name}: points behind the grid search"
        detail = f"{ours:.3f} against {grid:.3f}"
        yield Ratio(name, 100 * (grid - ours), at_most=1.5, detail=detail)


def many_rows() -> Iterator[Ratio]:
    """The narrow table has rows enough to need no search; the wide one gets one."""
    for n_columns in (20, 200):
        X, y = datasets.make_classification(
            120_000, n_columns, n_informative=10, random_state=0
        )
        models = [contenders(y, 0)[name] for name in ("auto", "fixed")]
        auto, fixed = (timed_fit(m, X[:100_000], y[:100_000]) for m in models)
        ours, theirs = (m.score(X[100_000:], y[100_000:]) for m in models)
        size = f"100,000 x {n_columns}"
        name = f"{size}: time over that of alpha=0.01"
        yield Ratio(name, auto / fixed, at_most=2, detail=versus(auto, fixed))
        name, detail = f"{size}: points behind it", f"{ours:.4f} against {theirs:.4f}"
        yield Ratio(name, 100 * (theirs - ours), at_most=0, detail=detail)


def run() -> Iterator[Ratio]:
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        threadpool_limits(1),
    ):
        yield from compare_on("first suite", FIRST, with_grid=True)
        yield from compare_on("second suite", SECOND, with_grid=False)
        yield from real_tables()
        yield from many_rows()

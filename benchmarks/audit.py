"""An audit against a plain loop over the same trials, and its intervals' coverage."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import (
    accuracy_score,
    balanced_accuracy_score,
    get_scorer,
    make_scorer,
    roc_auc_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder

from benchmarks._harness import Ratio, race, versus
from sklearn_synth import GaussianNoise, MCARMasker, UnitError, audit
from sklearn_synth.auditing._faults import list_trials

N_REPEATS = 5
# What the loop computes for each `scoring`, by the method of the model that it needs.
METRICS = {
    None: {"decision_function": roc_auc_score, "predict": balanced_accuracy_score},
    "accuracy": {"predict": accuracy_score},
    "roc_auc": {"decision_function": roc_auc_score},
}


def mixed_table(n_rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return 8 floats, 3 integers, 3 texts, 3 categories, 2 booleans and a date."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(20, n_rows))
    words = np.array(["north", "east", "south", "west", "abroad"])
    levels = words[np.digitize(z[11:17], [-1, -0.3, 0.3, 1])]
    columns = [
        *z[:4],
        *np.exp(z[4:8]),
        *np.rint(40 + 8 * z[8:11]).astype(int),
        *levels[:3],
        *map(pd.Categorical, levels[3:]),
        *(z[17:19] > 0),
        pd.Timestamp("2024") + pd.to_timedelta(np.rint(100 * z[19]), "D"),
    ]
    y = np.linspace(1, 0.2, 20) @ z + z[0] * z[4] + rng.logistic(size=n_rows) > 0
    return pd.DataFrame({f"c{j}": c for j, c in enumerate(columns)}), y.astype(int)


def wide_table(n_rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return 200 numbers, of which the later ones matter less and less."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 200))
    return X, (X @ (2 / np.arange(1, 201)) > rng.logistic(size=n_rows)).astype(int)


def days(dates: pd.DataFrame) -> pd.DataFrame:
    return (dates - pd.Timestamp("2024")) / pd.Timedelta(days=1)


def boosting(X: pd.DataFrame, y: np.ndarray):
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    columns = make_column_transformer(
        (encoder, [f"c{j}" for j in range(11, 17)]),
        (FunctionTransformer(days), make_column_selector(dtype_include="datetime")),
        remainder="passthrough",
    )
    model = HistGradientBoostingClassifier(random_state=0)
    return make_pipeline(columns, model).fit(X, y)


def plain_loop(model, X, y, scoring: str | None, by: str | None) -> list[float]:
    """Give mean scores only: no intervals, examples or share of changed predictions."""
    groups = [
        slice(None),
        *(X.groupby(by, observed=True).indices.values() if by else ()),
    ]
    metrics = METRICS[scoring]
    means = []
    for trial in list_trials("auto", X):
        if trial.corruptor is None:
            continue
        scores = []
        for seed in range(1 if trial.level == "total" else N_REPEATS):
            damaged = (
                clone(trial.corruptor).set_params(random_state=seed).fit_transform(X)
            )
            for method, metric in metrics.items():
                output = getattr(model, method)(damaged)
                scores += [metric(y[rows], output[rows]) for rows in groups]
        means.append(np.mean(scores))
    return means


def against_loop(scoring: str | None, by: str | None = None, is_wide=False) -> Ratio:
    table, n_rows = (wide_table, 1000) if is_wide else (mixed_table, 10_000)
    (X, y), (X_test, y_test) = table(n_rows, 0), table(n_rows, 1)
    model = HistGradientBoostingClassifier().fit(X, y) if is_wide else boosting(X, y)
    options = {"scoring": scoring, "by": by, "n_repeats": N_REPEATS, "random_state": 0}
    ours, theirs = race(
        partial(audit, model, X_test, y_test, **options),
        partial(plain_loop, model, X_test, y_test, scoring, by),
        repeats=1,
    )
    name = f"audit on a plain loop, {n_rows:,} x {X.shape[1]}, {scoring or 'default'}"
    name += ", by five groups" if by else ""
    return Ratio(name, theirs / ours, at_least=2, detail=versus(ours, theirs))


def classes(n_rows: int, rng: np.random.Generator, intercept: float = 0):
    X = rng.normal(size=(n_rows, 2))
    return X, (X @ [2, 1] + intercept > rng.logistic(size=n_rows)).astype(int)


def amounts(n_rows: int, rng: np.random.Generator):
    X = rng.lognormal(size=(n_rows, 2))
    return X, X.sum(axis=1) + rng.normal(size=n_rows)


def cost(y: np.ndarray, predicted: np.ndarray) -> int:
    return 5 * np.sum(y > predicted) + np.sum(y < predicted)


def coverage(n_runs: int = 400) -> Iterator[Ratio]:
    """Audit one model on many samples. Its drop on two million rows counts as true."""
    zeros = MCARMasker(0.05, missing_value=0, columns=0)
    noise, unit = GaussianNoise(0.5, columns=0), UnitError(0.05, 100, columns=0)
    logistic = LogisticRegression(class_weight="balanced")
    total = make_scorer(cost, greater_is_better=False)
    cases = {
        "accuracy": (logistic, classes, 200, zeros, "accuracy"),
        "ROC AUC": (logistic, classes, 300, noise, "roc_auc"),
        "a rare recall": (
            logistic,
            partial(classes, intercept=-5.5),
            500,
            zeros,
            "recall",
        ),
        "a sum": (logistic, classes, 2000, noise, total),
        "a wrong unit": (Ridge(), amounts, 100, unit, "neg_mean_squared_error"),
    }
    for name, (model, draw, n_rows, corruptor, scoring) in cases.items():
        rng, scorer = np.random.default_rng(0), get_scorer(scoring)
        model, (X, y) = clone(model).fit(*draw(5000, rng)), draw(2_000_000, rng)
        damaged = clone(corruptor).set_params(random_state=0).fit_transform(X)
        true = scorer(model, X, y) - scorer(model, damaged, y)
        true *= n_rows / len(y) if scoring is total else 1
        options = {"corruptors": corruptor, "scoring": scoring}
        found = pd.concat(
            audit(model, *draw(n_rows, rng), random_state=seed, **options).findings
            for seed in range(n_runs)
        )
        share = np.mean((found["low"] <= true) & (true <= found["high"]))
        yield Ratio(f"coverage, {name}, {n_rows:,} rows", 100 * share, at_least=90)


def run() -> Iterator[Ratio]:
    yield from coverage()
    yield from map(against_loop, METRICS)
    yield against_loop(None, by="c14")
    yield against_loop(None, is_wide=True)

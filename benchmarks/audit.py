"""An audit against a plain loop that corrupts, predicts and scores the same trials."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder

from benchmarks._harness import Ratio, race, versus
from sklearn_synth import audit
from sklearn_synth.auditing._faults import list_trials

# Fewer draws than the default keep the loop short. The audit's fixed costs then weigh
# more, so this is the harder race for it.
N_REPEATS = 2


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


def plain_loop(model, X, y, scoring: str) -> list[float]:
    """Give mean scores only: no intervals, examples or share of changed predictions."""
    scorer, means = get_scorer(scoring), []
    for trial in list_trials("auto", X):
        draws = (
            clone(trial.corruptor).set_params(random_state=i) for i in range(N_REPEATS)
        )
        means.append(np.mean([scorer(model, c.fit_transform(X), y) for c in draws]))
    return means


def run(n_rows: int = 10_000) -> Iterator[Ratio]:
    model, (X, y) = boosting(*mixed_table(n_rows, 0)), mixed_table(n_rows, 1)
    for scoring in ("accuracy", "roc_auc"):
        ours, theirs = race(
            partial(
                audit, model, X, y, scoring=scoring, n_repeats=N_REPEATS, random_state=0
            ),
            partial(plain_loop, model, X, y, scoring),
            repeats=1,
        )
        name = f"audit against a plain loop, {n_rows:,} x 20, {scoring}"
        yield Ratio(name, theirs / ours, at_least=2, detail=versus(ours, theirs))

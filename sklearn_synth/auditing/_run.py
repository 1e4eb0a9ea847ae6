"""Damage the test rows, predict, and score."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import indexable

from sklearn_synth._frames import count_rows, read_table
from sklearn_synth._parallel import run_tasks
from sklearn_synth._random import RandomStateLike, derive_generator, resolve_seed
from sklearn_synth._scoring import SCORING
from sklearn_synth._sklearn import HasMethods, StrOptions, validate_params
from sklearn_synth._validation import (
    COUNT,
    DATA,
    RANDOM_STATE,
    check_labels,
    check_size,
)
from sklearn_synth.auditing._damage import Trial, damage
from sklearn_synth.auditing._examples import Example, pick_examples
from sklearn_synth.auditing._faults import list_trials
from sklearn_synth.auditing._interval import DropInterval
from sklearn_synth.auditing._model import AuditedModel, Draw, describe_error, differ
from sklearn_synth.auditing._result import Audit


@validate_params(
    {
        "model": [HasMethods(["predict"])],
        "X": DATA,
        "y": ["array-like"],
        "corruptors": [StrOptions({"auto"}), list, tuple, Mapping, HasMethods(["fit"])],
        "scoring": SCORING,
        "n_repeats": [COUNT],
        "n_jobs": [Integral, None],
        "random_state": RANDOM_STATE,
    }
)
def audit(
    model: Any,
    X: Any,
    y: Any,
    *,
    corruptors: Any = "auto",
    scoring: Any = None,
    n_repeats: int = 5,
    n_jobs: int | None = None,
    random_state: RandomStateLike = None,
) -> Audit:
    """Find which faults in which columns hurt a fitted model.

    The model only predicts: it is never fitted or changed. Read more in the
    :ref:`user guide <audit>`.

    Parameters
    ----------
    model : object with ``predict``
        A fitted estimator or pipeline, or anything else that predicts labels, numbers
        or the probabilities of the classes.
    X : DataFrame or array-like of shape (n_samples, n_features)
        Clean rows that the model was not trained on.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
        Their targets.
    corruptors : "auto", or a list or dict of corruptors, default="auto"
        "auto" tries the faults that suit each column's type, at a mild and a severe
        level, on each column in turn and on all together. Your own take their place,
        and are tried column by column too unless they name their ``columns``. An entry
        may be a chain, or any transformer. ``apply_to`` is ignored.
    scoring : str or callable, default=None
        A scikit-learn scorer. The default is accuracy for classes and R² for numbers.
    n_repeats : int, default=5
        How often each damage is drawn.
    n_jobs : int, default=None
        The number of parallel jobs. It does not affect the result.
    random_state : int, RandomState, Generator or None, default=None
        The seed of the damage. It is combined with a corruptor's own seed.

    Returns
    -------
    report : Audit
        The findings, worst first. A crash on damaged rows is one of them.

    See Also
    --------
    robustness_curve : Fit models anew as the damage grows.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import train_test_split
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from sklearn_synth import GaussianNoise, audit
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
    >>> tree = DecisionTreeClassifier(random_state=0).fit(X_train, y_train)
    >>> noise = [GaussianNoise(0.5)]
    >>> report = audit(tree, X_test, y_test, corruptors=noise, random_state=0)
    >>> report.findings["column"][:2].tolist()
    ['(all)', 'petal width (cm)']
    """
    X, y = _check_rows(X, y)
    check_size("The damaged copies of X", n_repeats, *X.shape)
    seed = resolve_seed(random_state)
    audited = AuditedModel(model, X, y, scoring)
    trials = list_trials(corruptors, X)
    interval = DropInterval(audited, derive_generator(seed, "groups"))
    shared = _Shared(audited, interval, n_repeats, seed)
    audited.is_row_wise = audited.is_row_wise and _stays_row_wise(shared, trials)
    results = run_tasks(_run_trial, shared, trials, len(trials), n_jobs, "Audit")
    rows = [
        {"corruptor": trial.name, "column": trial.column, "level": trial.level}
        | measures._asdict()
        for trial, (measures, _) in zip(trials, results, strict=True)
    ]
    findings = pd.DataFrame(rows).sort_values(
        "drop", ascending=False, na_position="first", kind="stable"
    )
    notes = [(trials[i].phrase, results[i][1]) for i in findings.index]
    findings = findings.reset_index(drop=True)
    return Audit(findings, audited.baseline, audited.scorer.name, len(y), notes)


def _check_rows(X: Any, y: Any) -> tuple[Any, np.ndarray]:
    if count_rows(X) != count_rows(y):
        raise ValueError(f"X has {count_rows(X):,} rows, and y has {count_rows(y):,}.")
    if count_rows(X) < 2 or 0 in getattr(X, "shape", ()):
        raise ValueError(
            f"X is empty or nearly so: its shape is {np.shape(X)}. An audit needs at "
            "least two rows and a column."
        )
    if isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.ndim == 1):
        if isinstance(X[0], Mapping):
            raise TypeError(
                "X holds a dict for each row. Pass pd.DataFrame(X), and a model that "
                "takes a frame."
            )
        are_texts = np.ndim(X[0]) == 0
        X = pd.Series(X) if are_texts else read_table(X).source
    return indexable(X)[0], np.asarray(check_labels(y, "y"))


class _Measures(NamedTuple):
    """The columns of the findings that a trial fills in."""

    score: float = np.nan
    drop: float = np.nan
    low: float = np.nan
    high: float = np.nan
    changed: float = np.nan
    error: str | None = None


class _Shared(NamedTuple):
    model: AuditedModel
    interval: DropInterval
    n_repeats: int
    seed: int


def _stays_row_wise(shared: _Shared, trials: list[Trial]) -> bool:
    """Check on the widest trial of each fault that rows can be predicted apart."""
    for trial in {trial.name: trial for trial in trials}.values():
        X = damage(trial, shared.model.X, shared.seed, 0).X
        with warnings.catch_warnings(action="ignore"), suppress(Exception):
            if not shared.model.predicts_row_wise(X):
                return False
    return True


def _run_trial(shared: _Shared, trial: Trial) -> tuple[_Measures, list[Example]]:
    """Return the measures of one trial, and examples of its damage."""
    model = shared.model
    damaged = [damage(trial, model.X, shared.seed, i) for i in range(shared.n_repeats)]
    # A warning about a new category is no crash, whatever the user's filters say.
    with warnings.catch_warnings(action="ignore"):
        try:
            outputs = model.outputs(damaged)
            draws = [(d.X, o) for d, o in zip(damaged, outputs, strict=True)]
            scores = [_score(model, draw) for draw in draws]
        except Exception as error:
            examples = pick_examples(model, *damaged[0], None)
            return _Measures(error=describe_error(error)), examples
    examples = pick_examples(model, *damaged[0], outputs[0]["predict"])
    drop = float(np.mean(model.baseline - np.array(scores)))
    is_unmoved = all(map(model.is_unmoved, outputs))
    half = 0.0 if is_unmoved else shared.interval.half_width(draws, scores)
    changed = np.mean([differ(model.clean["predict"], o["predict"]) for o in outputs])
    score = model.baseline - drop
    return _Measures(score, drop, drop - half, drop + half, float(changed)), examples


def _score(model: AuditedModel, draw: Draw) -> float:
    score = model.baseline if model.is_unmoved(draw[1]) else model.score([draw])
    if not np.isfinite(score):
        raise ValueError(f"The score is {score}.")
    return score

"""An audit in one call: its arguments, and the scores of the clean rows."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array, indexable

from sklearn_synth._frames import column_names, count_rows, read_table, take_column
from sklearn_synth._random import RandomStateLike, derive_seed, resolve_seed
from sklearn_synth._scoring import SCORING, Scorer, explained
from sklearn_synth._sklearn import HasMethods, StrOptions, validate_params
from sklearn_synth._validation import (
    COUNT,
    DATA,
    RANDOM_STATE,
    check_labels,
    check_size,
)
from sklearn_synth.auditing._faults import ALL, list_trials
from sklearn_synth.auditing._measuring import Yardstick
from sklearn_synth.auditing._model import AuditedModel
from sklearn_synth.auditing._reading import read_models
from sklearn_synth.auditing._result import Audit
from sklearn_synth.auditing._trials import Setup, quietly, run_trials


@validate_params(
    {
        "model": [HasMethods(["predict"]), callable, Mapping],
        "X": DATA,
        "y": ["array-like"],
        "corruptors": [StrOptions({"auto"}), list, tuple, Mapping, HasMethods(["fit"])],
        "scoring": SCORING,
        "sample_weight": ["array-like", None],
        "by": [str, Integral, "array-like", None],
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
    sample_weight: Any = None,
    by: Any = None,
    n_repeats: int = 5,
    n_jobs: int | None = None,
    random_state: RandomStateLike = None,
) -> Audit:
    """Find which faults in which columns hurt a fitted model.

    The model only predicts: it is never fitted or changed. Read more in the
    :ref:`user guide <audit>`.

    Parameters
    ----------
    model : object with ``predict``, function of X, or dict of str to those
        A fitted estimator or pipeline, or anything else that predicts labels, numbers,
        probabilities or logits. The models of a dict all meet the same damage.
    X : DataFrame or array-like of shape (n_samples, n_features)
        Clean rows that the model was not trained on.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
        Their targets.
    corruptors : "auto", or a list or dict of corruptors, default="auto"
        "auto" tries the faults that suit each column's type, on each column in turn and
        on all together. Your own take their place, unless "auto" is among them. They
        are tried column by column too unless they name their ``columns``. An entry may
        be a chain, or any transformer. ``apply_to`` is ignored.
    scoring : str or callable, default=None
        A scikit-learn scorer. The default is the ``scoring`` of a fitted search.
        Otherwise it is ROC AUC for a classifier that gives scores, balanced accuracy
        for one that gives only labels, and R² for numbers.
    sample_weight : array-like of shape (n_samples,), default=None
        The weight of each row in every score.
    by : column name or array-like of shape (n_samples,), default=None
        Groups of rows, such as regions, that each get findings of their own beside
        those for all rows. The damage is still learned from all rows.
    n_repeats : int, default=5
        How often each random damage is drawn.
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
    weights, groups = _check_weights(sample_weight, X), _find_groups(by, X)
    check_size("The damaged copies of X", n_repeats, *X.shape)
    seed = resolve_seed(random_state)
    reading = read_models(model, X, y, scoring)
    trials = list_trials(corruptors, X)
    sticks: dict[str, dict[Any, Yardstick]] = {}  # by model and group
    clean = []
    for name, (estimator, target) in reading.models.items():
        with quietly():
            audited = AuditedModel(estimator, X, target, weights, reading.scorer)
            sticks[name] = {g: _yardstick(audited, g, groups[g], seed) for g in groups}
            whole = {"model": name, **_against_chance(audited, reading.plain)}
        for group, stick in sticks[name].items():
            size, baseline = len(stick.rows), stick.baseline
            clean.append(whole | {"group": group, "size": size, "baseline": baseline})
    setup = Setup(X, sticks, reading.decisions, n_repeats, seed)
    labels = ["model"] * isinstance(model, Mapping) + ["group"] * (by is not None)
    return Audit(run_trials(setup, trials, n_jobs), clean, labels, reading)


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


def _check_length(values: Any, name: str, X: Any) -> None:
    if np.shape(values) != X.shape[:1]:
        raise ValueError(
            f"{name} must have one value for each of the {X.shape[0]:,} rows of X, and "
            f"has the shape {np.shape(values)}."
        )
    indexed = [v for v in (values, X) if isinstance(v, pd.DataFrame | pd.Series)]
    if len(indexed) == 2 and not values.index.equals(X.index):
        raise ValueError(
            f"{name} has another index than X. Pass {name}.loc[X.index] to match the "
            f"rows by their labels, or {name}.to_numpy() to match them in order."
        )


def _check_weights(weights: Any, X: Any) -> np.ndarray | None:
    if weights is None:
        return None
    _check_length(weights, "sample_weight", X)
    options = {"ensure_2d": False, "ensure_non_negative": True, "dtype": float}
    return check_array(weights, input_name="sample_weight", **options)


def _find_groups(by: Any, X: Any) -> dict[Any, np.ndarray]:
    """Return the positions of all rows, and of those of each group."""
    groups = {ALL: np.arange(X.shape[0])}
    if by is None:
        return groups
    if np.ndim(by) == 0:
        if by not in (names := list(column_names(X))):
            raise ValueError(f"by={by!r} is not among the columns of X, {names[:20]}.")
        by = np.ravel(take_column(X, names.index(by)))
    _check_length(by, "by", X)
    labels = pd.Series(np.where(pd.isna(by), "(missing)", np.asarray(by, dtype=object)))
    if (labels == ALL).any():
        raise ValueError(f"by has a group named {ALL!r}, which stands for all rows.")
    return groups | labels.groupby(labels).indices


def _yardstick(model: AuditedModel, group: Any, rows: Any, seed: int) -> Yardstick:
    which = "the clean rows" if group == ALL else f"the group '{group}' of `by`"
    with explained(f"The audit could not score {which}"):
        stick = Yardstick(model, rows, derive_seed(seed, "parts"))
    if not np.isfinite(stick.baseline):
        raise ValueError(
            f"The {model.scorer.name} of {which} is {stick.baseline}, so no drop can "
            f"be measured. Its {len(rows)} rows are too few, or lack a class. Use more "
            "rows or larger groups, or another scoring."
        )
    return stick


def _against_chance(model: AuditedModel, plain: Scorer) -> dict[str, Any]:
    """Return the score of a constant, and a scorer by which the model has no lead.

    A constant may have a perfect recall, and a good quantile a poor R². So a lead by
    the audit's scorer or by the `plain` one will do. But a classifier needs the plain
    one, as any constant has the same ROC AUC. A NaN shows neither a lead nor a lag.
    """
    own, other = ((s.name, *model.chance(s)) for s in (model.scorer, plain))
    if model.is_constant():  # It may be a better constant than the mean.
        return {"chance": own[2], "no_lead": (own[0], own[1], own[1])}
    scores, chances = np.transpose([own[1:], other[1:]])
    leads = scores - chances - 1e-9 * np.abs(chances)
    lags = leads <= 0
    fails = (lags[1] and model.labels) or (lags.any() and not (leads > 0).any())
    return {"chance": own[2], "no_lead": (own if lags[0] else other) if fails else None}

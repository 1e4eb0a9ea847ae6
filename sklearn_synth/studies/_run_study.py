"""A whole experiment in one call."""

import os
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._random import RandomStateLike, resolve_seed
from sklearn_synth._scoring import SCORING
from sklearn_synth._sklearn import StrOptions, validate_params
from sklearn_synth._validation import COUNT, RANDOM_STATE
from sklearn_synth.studies._damage import ALL_CELLS, SIDES
from sklearn_synth.studies._grid import Grid
from sklearn_synth.studies._memory import lasting_seed
from sklearn_synth.studies._models import MODELS
from sklearn_synth.studies._plan import Plan, Results, make_plan
from sklearn_synth.studies._study import Study

_OWN_COLUMNS = ["model", "repeat", "fold", "fit_time", "error", "undamaged"]


@validate_params(
    {
        "models": MODELS,
        "data": [callable, tuple, list],
        "params": [Mapping, None],
        "corruptors": [Mapping, None],
        "apply_to": [StrOptions(set(SIDES)), Mapping, None],
        "grid": [Mapping, list, tuple, None],
        "scoring": [*SCORING, list, tuple, Mapping],
        "metrics": [str, callable, list, tuple, Mapping, None],
        "cv": ["cv_object"],
        "groups": ["array-like", None],
        "n_repeats": [COUNT],
        "n_test": [COUNT, None],
        "memory": [str, os.PathLike, None],
        "error_score": [StrOptions({"raise"}), Real],
        "n_jobs": [Integral, None],
        "random_state": RANDOM_STATE,
    }
)
def run_study(
    models: Any,
    data: tuple[Any, Any] | Callable[..., Any],
    *,
    params: Mapping[str, Any] | None = None,
    corruptors: Mapping[str, Any] | None = None,
    apply_to: str | Mapping[str, str] | None = None,
    grid: Any = None,
    scoring: Any = None,
    metrics: Any = None,
    cv: Any = None,
    groups: Any = None,
    n_repeats: int = 5,
    n_test: int | None = None,
    memory: str | os.PathLike[str] | None = None,
    error_score: str | float = "raise",
    n_jobs: int | None = None,
    random_state: RandomStateLike = None,
) -> Study:
    """Fit and measure models in every condition of a grid.

    Within a repeat, conditions are paired: they share their sample, folds and seeds. A
    model is fitted once for all conditions with the same training data. A generator's
    truth is added as the model "Bayes", the best one for the test rows as damaged and
    for each scorer. See :ref:`studies`.

    Parameters
    ----------
    models : estimator or dict of str to estimator
        The models, which are cloned. Whatever is unseeded, at any depth, gets a seed
        for each repeat and fold. With `metrics` alone they need not predict.
    data : tuple of (X, y), or callable
        Rows to cross-validate on, or a generator as in :func:`difficulty_curve`.
    params : dict, default=None
        The generator's fixed arguments.
    corruptors : dict of str to corruptor, default=None
        Named corruptors, applied in order. Each may be a chain: a list or a Pipeline.
    apply_to : {"train", "test", "both"} or dict of str to those, default=None
        The side that all corruptors damage, or that of each. Required with them.
    grid : dict of str to sequence, or list of such dicts, default=None
        The levels of each factor, as :class:`~sklearn.model_selection.ParameterGrid`
        takes them. A factor is a parameter of the generator, ``name__parameter`` of a
        corruptor, or a corruptor's name, whose levels replace it (None for no damage).
        Levels given as a dict appear in tables and plots under its keys.
    scoring : str, callable, or list or dict of them, default=None
        scikit-learn scorers; by default accuracy or R², if one suits all models.
    metrics : str, callable, or list or dict of them, default=None
        "excess_error", "excess_log_loss", "excess_brier" and "excess_squared_error"
        are the truth's ``excess_risk`` on the test rows. A function takes a ``run``
        and returns a number. The run has:

        - ``model``, fitted, and ``params``, with the levels of this condition;
        - ``X_train``, ``y_train``, ``X_test`` and ``y_test``, as damaged;
        - ``truth``, that of the test rows as damaged, or None if there is none;
        - ``clean``, with those four and the ``truth`` before damage;
        - ``kept_train`` and ``kept_test``, the positions of the rows among the clean
          ones, for corruptors that drop some.
    cv : int, splitter or iterable of (train, test), default=None
        The folds of given data, as in :func:`robustness_curve`; by default five.
    groups : array-like of shape (n_samples,), default=None
        Group labels of given data, for `cv` and for any splitter inside a model.
    n_repeats : int, default=5
        Number of samples from the generator, or of rounds of cross-validation.
    n_test : int, default=None
        Rows in a generator's test sample; by default 2,000.
    memory : str or path, default=None
        A folder that keeps each finished row, so that a rerun or a larger grid computes
        only the others. Changed data, parameters or code make a row new. Without a
        `random_state`, the folder keeps the seed too.
    error_score : "raise" or float, default="raise"
        A number, such as NaN, takes the place of what failed, the message goes into
        the column ``error``, and the study goes on. A condition that cannot be set up
        is refused before any fit all the same.
    n_jobs : int, default=None
        Number of joblib workers. For a cluster, call this function within
        ``joblib.parallel_config(backend="dask")``.
    random_state : int, RandomState, Generator or None, default=None
        Seed of the samples, folds, damage and unseeded models.

    Returns
    -------
    study : Study
        Every measure of every fit, with methods to summarize, compare and plot them.

    See Also
    --------
    robustness_curve, difficulty_curve : Shorter calls for one factor and one scorer.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> from sklearn_synth import LabelFlipper, make_moons, run_study
    >>> run_study(
    ...     SVC(), make_moons, params={"noise": 0.2},
    ...     corruptors={"flips": LabelFlipper()}, apply_to="train",
    ...     grid={"n_samples": [50, 500], "flips__rate": [0, 0.3]}, random_state=0,
    ... )
    make_moons: mean test_accuracy ± standard error
                                     SVC          Bayes
    n_samples flips__rate
    50        0.0          0.927 ± 0.006  0.970 ± 0.001
              0.3          0.803 ± 0.074  0.970 ± 0.001
    500       0.0          0.965 ± 0.002  0.970 ± 0.001
              0.3          0.948 ± 0.003  0.970 ± 0.001
    """
    _check_data(data, params, cv, groups, n_test)
    factors = Grid({} if grid is None else grid)
    if both := set(factors.factors).intersection(params or ()):
        raise ValueError(f"{min(both)!r} is both in grid and in params.")
    sides = _sides(corruptors or {}, apply_to)
    folder = None if memory is None else Path(memory).expanduser().resolve()
    seed = lasting_seed(folder, random_state) if folder else resolve_seed(random_state)
    plan = make_plan(
        models,
        data,
        factors,
        seed,
        corruptors=corruptors,
        sides=sides,
        params=params,
        scoring=scoring,
        metrics=metrics,
        cv=cv,
        groups=groups,
        n_repeats=n_repeats,
        n_test=n_test,
        error_score=error_score,
    )
    measures = plan.experiment.measures
    _check_columns(factors.factors, measures, list(sides))
    if scoring is None:  # Then the metrics are what the user came for.
        measures.sort(key=lambda name: name not in plan.experiment.metrics)
    results = plan.run(n_jobs, folder)
    return Study(
        scores=_scores(plan, results),
        factors=tuple(factors.factors),
        measures=tuple(measures),
        description=plan.experiment.source.name + plan.note,
        truths=results.truths,
        ceilings=plan.ceilings,
        overlap=results.overlap,
    )


def _check_data(data: Any, params: Any, cv: Any, groups: Any, n_test: Any) -> None:
    if callable(data):
        kind, unused = "a generator", {"cv": cv, "groups": groups}
    elif len(data) == 2:
        kind, unused = "(X, y)", {"params": params, "n_test": n_test}
    else:
        raise ValueError(f"data must be (X, y) or a generator, got {len(data)} items.")
    for name, value in unused.items():
        if value is not None:
            raise ValueError(f"{name} has no use when data is {kind}. Leave it out.")


def _sides(corruptors: Mapping[str, Any], apply_to: Any) -> dict[str, str]:
    """Return the side of each corruptor."""
    for name in corruptors:
        if not isinstance(name, str) or not name or "__" in name:
            raise ValueError(f"A corruptor's name is text without '__', got {name!r}.")
    if apply_to is not None and not corruptors:
        raise ValueError("apply_to has no use without corruptors.")
    is_each = isinstance(apply_to, Mapping)
    sides = dict(apply_to) if is_each else dict.fromkeys(corruptors, apply_to)
    are_known = all(side in list(SIDES) for side in sides.values())
    if sides.keys() != corruptors.keys() or not are_known:
        raise ValueError(
            f"apply_to must be one of {list(SIDES)}, or a dict with one of them for "
            f"each of {list(corruptors)}; got {apply_to!r}."
        )
    return sides


def _check_columns(
    factors: list[str], measures: list[str], corruptors: list[str]
) -> None:
    if not measures:
        raise ValueError("There is nothing to measure: scoring and metrics are empty.")
    ends = "", "_train", "_test", ALL_CELLS
    rates = {f"realized_{name}{end}" for name in corruptors for end in ends}
    columns = pd.Index([*_OWN_COLUMNS, *rates, *factors, *measures])
    if columns.has_duplicates:
        raise ValueError(
            f"The scores would have two columns {columns[columns.duplicated()][0]!r}. "
            "Give scorers and metrics as dicts, under names of their own."
        )


def _scores(plan: Plan, results: Results) -> pd.DataFrame:
    places, measured, experiment = results.places, results.measured, plan.experiment
    labels = pd.DataFrame([condition.labels for condition in plan.conditions])
    labels = labels.iloc[places["condition"]].reset_index(drop=True)
    rates = measured.columns.drop(
        [*experiment.measures, *_OWN_COLUMNS], errors="ignore"
    )
    measured = measured.reindex(columns=[*experiment.measures, *rates, "fit_time"])
    if experiment.error_score != "raise":
        measured["error"] = results.measured.get("error", np.nan)
    return pd.concat(
        [places["model"], labels, places[["repeat", "fold"]], measured], axis=1
    )

"""A whole experiment in one call."""

import math
import os
import warnings
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from sklearn_synth._random import RandomStateLike, resolve_seed
from sklearn_synth._scoring import SCORING
from sklearn_synth._sklearn import StrOptions, validate_params
from sklearn_synth.studies._ceiling import EXCESS, UNDAMAGED
from sklearn_synth.studies._damage import SIDES
from sklearn_synth.studies._design import CONSTRAINTS, Design
from sklearn_synth.studies._engine import ABOUT, Result, compute, list_places
from sklearn_synth.studies._grid import Grid
from sklearn_synth.studies._memory import compute_with_memory, lasting_seed
from sklearn_synth.studies._samples import can_sample
from sklearn_synth.studies._study import Study


@validate_params(
    CONSTRAINTS
    | {
        "params": [Mapping, None],
        "corruptors": [Mapping, None],
        "apply_to": [StrOptions(set(SIDES)), Mapping, None],
        "grid": [Mapping, list, tuple, None],
        "scoring": [*SCORING, list, tuple, Mapping],
        "metrics": [str, callable, list, tuple, Mapping, None],
        "return_train_score": ["boolean"],
        "memory": [str, os.PathLike, None],
        "recheck": ["boolean"],
        "error_score": [StrOptions({"raise"}), Real],
    }
)
def run_study(
    models: Any,
    data: Any,
    *,
    params: Mapping[str, Any] | None = None,
    corruptors: Mapping[str, Any] | None = None,
    apply_to: str | Mapping[str, str] | None = None,
    grid: Any = None,
    scoring: Any = None,
    metrics: Any = None,
    return_train_score: bool = False,
    cv: Any = None,
    groups: Any = None,
    n_repeats: int = 5,
    n_test: int | None = None,
    test_rows: Literal["redraw", "split", "returned"] | None = None,
    memory: str | os.PathLike[str] | None = None,
    recheck: bool = True,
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
    data : tuple of (X, y), callable or truth
        Rows to cross-validate on, or a source of new rows for each repeat. That is a
        generator, which takes ``random_state`` and returns X and y, or a truth, whose
        one parameter is ``n_samples``.
    params : dict, default=None
        The generator's fixed arguments. If it has a ``problem_seed`` that you do not
        set, each repeat is :ref:`a new problem <study_problems>`.
    corruptors : dict of str to corruptor, default=None
        Named corruptors, applied in order. Each may be a chain: a list or a Pipeline.
    apply_to : {"train", "test", "both"} or dict of str to those, default=None
        The side that all corruptors damage, or that of each. Required with them.
    grid : dict of str to sequence, or list of such dicts, default=None
        The levels of each factor, as :class:`~sklearn.model_selection.ParameterGrid`
        takes them. A factor is a parameter of the generator, ``name__parameter`` of a
        corruptor or of a model, or a corruptor's name, whose levels replace it (None
        for no damage). A model that stands alone is also named "model". Levels given as
        a dict appear in tables and plots under its keys.
    scoring : str, callable, or list or dict of them, default=None
        scikit-learn scorers; by default accuracy or R², if one suits all models.
    metrics : str, callable, or list or dict of them, default=None
        "excess_error", "excess_log_loss", "excess_brier" and "excess_squared_error"
        are the truth's ``excess_risk`` on the test rows. A function takes a ``run``
        and returns a number, a dict with a number for each of several columns, or None
        where it does not apply to the model. The run has:

        - ``model``, fitted, and its ``name``;
        - ``params``, with the generator's arguments and the levels of this condition;
        - ``X_train``, ``y_train``, ``X_test`` and ``y_test``, as damaged;
        - ``truth``, that of the test rows as damaged, or None if there is none;
        - ``clean``, with those four and the ``truth`` before damage;
        - ``kept_train`` and ``kept_test``, the positions of the rows among the clean
          ones, for corruptors that drop some;
        - ``corruptors``, with the fitted corruptor under each name, or a list of them
          for a chain.
    return_train_score : bool, default=False
        Whether to add ``train_<scorer>``, the score on the training rows as damaged.
    cv : int, splitter or iterable of (train, test), default=None
        The folds of given data, as in :func:`robustness_curve`; by default five.
    groups : array-like of shape (n_samples,), default=None
        Group labels of given data, for `cv` and for any splitter inside a model.
    n_repeats : int, default=5
        Number of samples from the generator, or of rounds of cross-validation.
    n_test : int, default=None
        Rows in a generator's test sample; by default 2,000. It needs a truth, or
        ``test_rows="split"``.
    test_rows : {"redraw", "split", "returned"}, default=None
        Where the test rows of :ref:`your own generator <study_generators>` come from.
        It is required unless the generator has a truth, or is one of this library or of
        scikit-learn. If you give it, a truth is used for the ceiling alone.

        - "redraw" calls it again with another seed. That suits groups, series, and
          effects that depend on ``n_samples``.
        - "split" divides one larger draw at random. That suits independent rows whose
          seed also draws the problem.
        - "returned" takes its four outputs as ``X_train, X_test, y_train, y_test``.
    memory : str or path, default=None
        A folder that keeps each finished row, so that a rerun or a larger grid computes
        only the others. Changed data, parameters or code make a row new. Without a
        `random_state`, the folder keeps the seed too.
    recheck : bool, default=True
        Whether to compute some stored rows again before `memory` is trusted: for each
        model, enough to cover every level. If one differs, the study warns and computes
        all of that model's rows anew.
    error_score : "raise" or float, default="raise"
        A number, such as NaN, takes the place of what failed, the message goes into
        the column ``error``, and the study goes on. A condition whose rows cannot be
        drawn or damaged in any of its first ten runs is refused before any fit all the
        same.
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
              0.3          0.842 ± 0.036  0.970 ± 0.001
    500       0.0          0.965 ± 0.002  0.970 ± 0.001
              0.3          0.952 ± 0.007  0.970 ± 0.001
    """
    for_rows = {"cv": cv, "groups": groups}
    for_generators = {"params": params, "n_test": n_test, "test_rows": test_rows}
    options = _options_for(data, for_rows, for_generators)
    factors = Grid({} if grid is None else grid)
    if both := set(factors.factors).intersection(params or ()):
        raise ValueError(f"{min(both)!r} is both in grid and in params.")
    folder = None if memory is None else Path(memory).expanduser().resolve()
    design = Design(
        models,
        data,
        options,
        factors,
        scoring,
        n_repeats,
        lasting_seed(folder, random_state) if folder else resolve_seed(random_state),
        corruptors or {},
        _sides(corruptors or {}, apply_to),
        _name_metrics(metrics),
        return_train_score,
        error_score,
    )
    return run_design(design, n_jobs, folder, recheck)


def run_design(
    design: Design, n_jobs: int | None, folder: Path | None = None, recheck: bool = True
) -> Study:
    """Do all the jobs of a design, and return a row for each of them in each fold."""
    if folder is None:
        results = compute(design, list_places(design), n_jobs)
    else:
        results = compute_with_memory(design, folder, recheck, n_jobs)
    places = sorted(results)
    keys = [(job.name, *design.grid.labels(job.levels)) for job in design.jobs]
    scores = pd.DataFrame(
        [(*keys[position], *fold) for position, *fold in places],
        columns=["model", *design.factors, "repeat", "fold"],
    )
    values, failed = _measured(design, [results[place] for place in places])
    # Without a `scoring`, the metrics are what the user came for.
    last = design.measures.keys() - design.metrics if design.scoring is None else ()
    about = pd.DataFrame([results[place][ABOUT] for place in places])
    others = [*about.filter(regex="^realized_"), "fit_time", "error", "undamaged"]
    about = about.reindex(columns=others)
    # A truth has one name in all the runs of a condition, also in those that failed.
    jobs = np.array(places)[:, 0]
    undamaged = about.pop("undamaged").groupby(jobs).transform("first")
    scores.loc[undamaged.eq(True), "model"] += UNDAMAGED
    is_nan = failed.filter(regex="^test_").any(axis=1) & about["error"].isna()
    if is_nan.any():
        warnings.warn(
            f"{is_nan.sum()} of {len(scores)} test scores are NaN. The first is at "
            f"{scores[is_nan].iloc[0].to_dict()}. Use larger or stratified test parts, "
            "or another scorer.",
            stacklevel=4,
        )
    if design.error_score == "raise":
        del about["error"]
    return Study(
        scores=pd.concat([scores, values, about], axis=1),
        factors=tuple(design.factors),
        measures=tuple(sorted(values, key=lambda name: name in last)),
        description=design.source.description,
        truths=tuple(
            scores["model"][undamaged.notna()].unique() if design.bounded else ()
        ),
        ceilings=tuple(
            name for name in design.bounded if not name.startswith("train_")
        ),
        overlap=design.overlap,
        failed=failed,
    )


def _measured(design: Design, results: list[Result]) -> tuple[Any, Any]:
    """Return a frame of the values of all measures, and one of where they failed."""
    tests = [name for name in design.measures if name.startswith("test_")]
    columns = {
        name: [*{c: None for result in results for c in result.get(name, ())}] or [name]
        for name in [*tests, *design.measures]
    }
    names = list(dict.fromkeys(c for own in columns.values() for c in own))
    values, failed = [], []
    for result in results:
        found = {c: value for m in columns for c, value in result.get(m, {}).items()}
        raised = [c for m in columns if m not in result for c in columns[m]]
        values.append(dict.fromkeys(raised, design.error_score) | found)
        failed.append([c in raised or math.isnan(found.get(c, 0)) for c in names])
    return pd.DataFrame(values, columns=names), pd.DataFrame(failed, columns=names)


def _options_for(data: Any, for_rows: dict, for_generators: dict) -> dict[str, Any]:
    """Return the arguments that suit the kind of data, and refuse the others."""
    if callable(data) or can_sample(data):
        kind, used, unused = "a generator or a truth", for_generators, for_rows
    elif isinstance(data, tuple | list) and len(data) == 2:
        kind, used, unused = "(X, y)", for_rows, for_generators
    else:
        got = f"{len(data)} items" if isinstance(data, tuple | list) else type(data)
        raise ValueError(f"data must be (X, y), a generator or a truth, got {got}.")
    for name, value in unused.items():
        if value is not None:
            raise ValueError(f"{name} has no use when data is {kind}. Leave it out.")
    return used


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


def _name_metrics(metrics: Any) -> dict[str, Any]:
    """Return the metrics by the names of their columns."""
    if isinstance(metrics, Mapping):
        named = {str(name): metric for name, metric in metrics.items()}
    else:
        is_one = isinstance(metrics, str) or callable(metrics)
        listed = [metrics] if is_one else list(metrics or ())
        named = {
            m if isinstance(m, str) else getattr(m, "__name__", ""): m for m in listed
        }
        if len(named) < len(listed) or named.keys() & {"<lambda>", ""}:
            raise ValueError(
                "Each metric needs a name of its own, which a lambda lacks. Pass a "
                "dict from name to metric."
            )
    for metric in named.values():
        if not (metric in EXCESS if isinstance(metric, str) else callable(metric)):
            raise ValueError(
                f"A metric is a function of a run or one of {EXCESS}, got "
                f"{metric!r}. Names of scorers belong in scoring."
            )
    return named

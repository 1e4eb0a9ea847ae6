"""Rows in time order: a series, and a problem that changes on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sklearn_synth._frames import Schema, are_whole
from sklearn_synth._random import RandomStateLike, as_generator
from sklearn_synth._shares import check_numbers
from sklearn_synth._sklearn import Interval
from sklearn_synth._validation import FINITE, NON_NEGATIVE, POSITIVE
from sklearn_synth.datasets._generator import deliver, generator
from sklearn_synth.datasets._tabular import make_tabular
from sklearn_synth.distributions._drift import Drift
from sklearn_synth.distributions._series import Series
from sklearn_synth.truth._base import Truth, check_rows


@generator(
    period=[POSITIVE],
    slope=[FINITE],
    amplitude=[FINITE],
    rho=[Interval(Real, -1, 1, closed="neither")],
    level_shifts=[Mapping, None],
)
def make_time_series(
    n_samples: int = 480,
    *,
    period: float = 24,
    slope: float = 0.003,
    amplitude: float = 1.2,
    noise: float = 0.2,
    rho: float = 0.6,
    level_shifts: Mapping[int, float] | None = None,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate a series with a trend, a season, level shifts and correlated errors.

    The value at time t is ``slope t + amplitude sin(2 pi t / period)``, plus the
    jumps up to and including t, plus an error ``e[t] = rho e[t - 1] + u[t]`` that is
    stationary from the start.

    Parameters
    ----------
    n_samples : int, default=480
        Number of time steps, counted from 0.
    period : float, default=24
        Length of the season, in steps.
    slope : float, default=0.003
        Rise of the trend per step.
    amplitude : float, default=1.2
        Height of the seasonal wave above its middle.
    noise : float, default=0.2
        Standard deviation of the innovations u. That of the error is
        ``noise / sqrt(1 - rho**2)``.
    rho : float, default=0.6
        Correlation of neighbouring errors, strictly between -1 and 1.
    level_shifts : dict of {int: float}, default=None
        Lasting jumps, as ``{time: jump}``.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, only the noise differs between levels.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, 1)
        The time.
    y : ndarray or Series of shape (n_samples,)
        The series.
    truth : RegressionTruth
        The best possible function of time, if `return_truth` is true. Its
        ``components_`` is a DataFrame whose columns ``trend``, ``seasonal``, ``level``
        and ``error`` add up to y. Its ``sample`` draws another run from time 0.

    Notes
    -----
    The truth sees only the time, so its spread and Bayes error are those of the whole
    error. A forecast that also sees the previous value can do better, down to a mean
    squared error of ``noise**2``.

    Examples
    --------
    >>> from sklearn_synth import make_time_series
    >>> X, y, truth = make_time_series(
    ...     level_shifts={336: 1.4}, random_state=0, return_truth=True
    ... )
    >>> truth.components_["level"].iloc[335:337].tolist()
    [0.0, 1.4]
    """
    check_rows(n_samples, 1)
    series = Series(
        int(n_samples),
        float(period),
        float(slope),
        float(amplitude),
        float(noise),
        float(rho),
        _check_level_shifts(level_shifts or {}, n_samples),
    )
    errors = series.sample_errors(series.length, as_generator(random_state))
    X, y = series.run(errors)
    components = None
    if return_truth:
        terms = {**series.components(X[:, 0]), "error": errors}
        components = pd.DataFrame(terms).rename_axis("time")
    schema = Schema(1, "array", ["time"])
    return deliver(X, y, series, return_truth, as_frame, schema, components_=components)


def _check_level_shifts(shifts: Mapping[Any, Any], n_samples: int) -> dict[int, float]:
    for time, jump in shifts.items():
        if not (isinstance(time, Integral) and 0 <= int(time) < n_samples):
            raise ValueError(
                "The times in level_shifts must be integers from 0 to "
                f"{n_samples - 1}, got {time!r}."
            )
        if not FINITE.is_satisfied_by(jump):
            raise ValueError(
                f"The jumps in level_shifts must be finite numbers, got {jump!r}."
            )
    return {int(time): float(shifts[time]) for time in sorted(shifts)}


@generator(
    concepts=[list, tuple, None],
    change_points=["array-like", None],
    width=[NON_NEGATIVE],
)
def make_drift(
    n_samples: int = 1000,
    *,
    concepts: Sequence[Truth] | None = None,
    change_points: ArrayLike | None = None,
    width: float = 0,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate rows in time order, from problems that take over from one another.

    The concepts may differ in their features, their target or both. Read more in the
    :ref:`User Guide <drift>`.

    Parameters
    ----------
    n_samples : int, default=1000
        Number of rows. Their times are 0, 1 and so on.
    concepts : list of ClassificationTruth or of RegressionTruth, default=None
        The truths of the problems, in order, all with the same columns. One may recur,
        and classes may come and go. By default, two linear boundaries in the plane.
    change_points : array-like of int of shape (n_concepts - 1,), default=None
        The time at which each later concept takes over. By default, the concepts last
        equally long.
    width : float, default=0
        The number of rows, centred on a change point, over which the chance that a row
        comes from the new concept rises linearly from 0 to 1.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series. Concepts of frames always give those.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, 1 + n_features)
        The time, then the features.
    y : ndarray or Series of shape (n_samples,)
        The class labels or the responses.
    truth : ClassificationTruth or RegressionTruth
        The best possible model that sees the time, if `return_truth` is true. It has
        ``change_points_``, and in ``concept_`` the position of each row's concept. Its
        Bayes error is the mean over all times, and ``sample`` spreads any number of
        rows evenly over those times.

    Examples
    --------
    >>> from sklearn_synth import make_drift, make_xor
    >>> *_, before = make_xor(return_truth=True)
    >>> after = before.with_label_noise(1.0)  # The two classes swap.
    >>> X, y, truth = make_drift(
    ...     1000, concepts=[before, after], width=200, random_state=0, return_truth=True
    ... )
    >>> truth.predict_proba([[t, 0.5, 0.5] for t in (0, 450, 999)]).round(2)
    array([[0.  , 1.  ],
           [0.25, 0.75],
           [1.  , 0.  ]])
    """
    concepts = _default_concepts() if concepts is None else concepts
    _check_concepts(concepts)
    schema = _with_time([concept._schema for concept in concepts])
    check_rows(n_samples, schema.n_columns)
    drift = Drift(
        [concept._distribution for concept in concepts],
        _check_change_points(change_points, len(concepts), int(n_samples)),
        max(float(width), 1.0),
        int(n_samples),
    )
    X, y, active = drift.run(np.arange(drift.length), as_generator(random_state))
    if return_truth:
        _check_transitions(drift, X)
    changes = {"change_points_": drift.change_points.copy(), "concept_": active}
    return deliver(X, y, drift, return_truth, as_frame, schema, **changes)


def _default_concepts() -> list[Truth]:
    options: dict[str, Any] = {"features": 2, "signal": "linear", "n_informative": 2}
    return [
        make_tabular(1, problem_seed=s, random_state=0, return_truth=True, **options)[2]
        for s in (0, 1)
    ]


def _check_concepts(concepts: Sequence[Any]) -> None:
    if not concepts:
        raise ValueError("concepts is empty; give at least one truth.")
    for index, concept in enumerate(concepts):
        if not isinstance(concept, Truth) or concept.is_series_:
            raise ValueError(
                f"concepts[{index}] must be the truth of independent rows, as "
                "make_tabular gives with return_truth=True, got "
                f"{concept if isinstance(concept, Truth) else type(concept).__name__}."
            )
    kinds = {_target_kind(concept._distribution.classes) for concept in concepts}
    if len(kinds) > 1:
        raise ValueError(
            f"concepts must have one kind of target, got {' and '.join(sorted(kinds))}."
        )


def _target_kind(classes: np.ndarray | None) -> str:
    if classes is None:
        return "responses"
    return "named classes" if isinstance(classes[0], str) else "numbered classes"


def _with_time(schemas: list[Schema]) -> Schema:
    """Return the concepts' common schema, behind a column for the time."""
    first = schemas[0]
    for index, schema in enumerate(schemas):
        for ours, theirs in zip(_columns(first), _columns(schema), strict=True):
            if ours != theirs:
                raise ValueError(
                    "concepts must have the same columns, dtypes and levels, but the "
                    f"first has {ours} and concepts[{index}] has {theirs}."
                )
    if "time" in first.names:
        raise ValueError("concepts have a column 'time', the name of the new column.")
    frames = [schema.container for schema in schemas if schema.container != "array"]
    return replace(
        first,
        n_columns=first.n_columns + 1,
        container=frames[0] if frames else "array",
        given_names=["time", *map(str, first.names)],
        dtypes={j + 1: dtype for j, dtype in first.dtypes.items()},
        levels={j + 1: levels for j, levels in first.levels.items()},
        has_gaps=any(schema.has_gaps for schema in schemas),
    )


def _columns(schema: Schema) -> tuple[Any, ...]:
    names = schema.names
    dtypes = {names[j]: str(dtype) for j, dtype in schema.dtypes.items()}
    return names, dtypes, {names[j]: list(own) for j, own in schema.levels.items()}


def _check_change_points(given: Any, n_concepts: int, n_samples: int) -> np.ndarray:
    if given is None:
        return np.arange(1, n_concepts) * n_samples // n_concepts
    points = check_numbers(given, "change_points")
    if (
        points.shape != (n_concepts - 1,)
        or not are_whole(points)
        or (np.diff(points, prepend=0, append=n_samples) <= 0).any()
    ):
        raise ValueError(
            f"change_points must be {n_concepts - 1} rising whole numbers from 1 to "
            f"{n_samples - 1}, one for each concept after the first, got {given!r}."
        )
    return points.astype(np.int64)


def _check_transitions(drift: Drift, X: np.ndarray) -> None:
    try:
        drift.conditional(X[drift.change_points])
    except NotImplementedError as error:
        raise NotImplementedError(
            "Across a width, the truth needs the densities of concepts whose features "
            f"differ, and one is unknown: {error}. Use width=0, or the same features."
        ) from error

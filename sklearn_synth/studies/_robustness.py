"""How the score of a model falls as its data is damaged."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Literal

from sklearn_synth._frames import are_equal
from sklearn_synth._random import RandomStateLike, resolve_seed
from sklearn_synth._scoring import SCORING
from sklearn_synth._sklearn import HasMethods, StrOptions, validate_params
from sklearn_synth._validation import COUNT, DATA, RANDOM_STATE
from sklearn_synth.corruption._chains import chain_name, flatten
from sklearn_synth.studies._curve import Curve, as_curve
from sklearn_synth.studies._damage import SIDES
from sklearn_synth.studies._engine import Cell
from sklearn_synth.studies._grid import Grid
from sklearn_synth.studies._models import MODELS
from sklearn_synth.studies._plan import Plan, make_plan


@validate_params(
    {
        "models": MODELS,
        "X": DATA,
        "y": ["array-like"],
        "corruptor": [
            HasMethods(["get_params", "fit_resample"]),
            HasMethods(["get_params", "fit_transform", "transform"]),
            list,
            tuple,
        ],
        "param_range": ["array-like"],
        "apply_to": [StrOptions(set(SIDES))],
        "param_name": [str, None],
        "cv": ["cv_object"],
        "n_repeats": [COUNT],
        "groups": ["array-like", None],
        "scoring": SCORING,
        "n_jobs": [Integral, None],
        "random_state": RANDOM_STATE,
    }
)
def robustness_curve(
    models: Any,
    X: Any,
    y: Any,
    *,
    corruptor: Any,
    param_range: Iterable[Any],
    apply_to: Literal["train", "test", "both"],
    param_name: str | None = None,
    cv: Any = None,
    n_repeats: int = 3,
    groups: Any = None,
    scoring: Any = None,
    n_jobs: int | None = None,
    random_state: RandomStateLike = None,
) -> Curve:
    """Cross-validate models on data that is corrupted more and more.

    All models see the same corrupted data. All levels share their folds and seeds, so
    the differences between models and between levels are paired. The models are fitted
    anew; for a model that is fitted already, use :func:`audit`.

    Parameters
    ----------
    models : estimator or dict of str to estimator
        The models, which are cloned. A search is tuned on the corrupted training
        fold. Whatever is unseeded, at any depth, gets a seed for each repeat and fold.
        A truth is scored as the best model for the test rows as damaged.
    X : array-like, sparse matrix or data frame of length n_samples
        The clean features.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
        The clean target.
    corruptor : estimator, or list or Pipeline of them
        A corruptor of features, of the target or of rows, or a chain of them. It gets
        a seed for each repeat and fold; a seed of its own is mixed into those.
    param_range : sequence
        The levels: values of `param_name`.
    apply_to : {"train", "test", "both"}
        The side of each fold to corrupt. It has no default, because it decides the
        question: learning from bad data, or being deployed on it. With "test", a
        model is fitted once for all levels. A corruptor that adds columns needs "both".
    param_name : str, default=None
        The corruptor's parameter to vary; by default its strength, such as ``rate``.
        In a chain, that is set on every step that has it, and ``step__parameter`` on
        one step alone.
    cv : int, splitter or iterable of (train, test), default=None
        An integer gives that many shuffled folds, stratified for classifiers, that
        keep `groups` whole. Those, and the folds of a splitter that shuffles without
        a seed, are drawn anew in each repeat. None means five, or a
        :class:`~sklearn.model_selection.TimeSeriesSplit` for a
        :ref:`plain series <study_folds>`.
    n_repeats : int, default=3
        Number of rounds of cross-validation, each with new corruption.
    groups : array-like of shape (n_samples,), default=None
        Group labels, for `cv` and for any splitter inside a model that needs them.
    scoring : str or callable, default=None
        One scikit-learn scorer; by default accuracy or R².
    n_jobs : int, default=None
        Number of joblib workers. For a cluster, call this function within
        ``joblib.parallel_config(backend="dask")``.
    random_state : int, RandomState, Generator or None, default=None
        Seed of the folds, the corruption and the unseeded models.

    Returns
    -------
    curve : Curve
        The score of every fit, with methods to summarize, compare and plot them.

    See Also
    --------
    difficulty_curve : Vary a parameter of the generator instead.
    run_study : Several factors, scorers and metrics at once.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn_synth import LabelFlipper, make_xor, robustness_curve
    >>> X, y = make_xor(300, random_state=0)
    >>> models = {"1-NN": KNeighborsClassifier(1), "15-NN": KNeighborsClassifier(15)}
    >>> curve = robustness_curve(
    ...     models, X, y, corruptor=LabelFlipper(), param_range=[0, 0.3],
    ...     apply_to="train", random_state=0,
    ... )
    >>> bool(curve.compare("15-NN", "1-NN").loc[0.3, "low"] > 0)
    True
    """
    param_name = param_name or _strength(corruptor)
    plan = make_plan(
        models,
        (X, y),
        Grid({param_name: param_range}, "param_range"),
        resolve_seed(random_state),
        corruptors={"": corruptor},
        sides={"": apply_to},
        scoring=scoring,
        cv=cv,
        groups=groups,
        n_repeats=n_repeats,
        train_scores=True,
    )
    _refuse_flat_curve(plan, corruptor, param_name)
    description = f"{chain_name(corruptor)} on {SIDES[apply_to]} data"
    return as_curve(plan, plan.run(n_jobs), param_name, description)


def _strength(corruptor: Any) -> str:
    names = {getattr(step, "strength_parameter", None) for step in flatten(corruptor)}
    if len(names) != 1 or (name := names.pop()) is None:
        raise ValueError(
            f"param_name must name a parameter of {chain_name(corruptor)} to vary, as "
            "no single one sets its strength."
        )
    return name


def _refuse_flat_curve(plan: Plan, corruptor: Any, param_name: str) -> None:
    if len(plan.conditions) == 1:
        return
    for fold in plan.folds:
        cells = (Cell(plan.experiment, fold, level) for level in plan.conditions)
        levels = ([*cell.train.part[:2], *cell.test.part[:2]] for cell in cells)
        first = next(levels)
        if not all(all(map(are_equal, first, other)) for other in levels):
            return
    raise ValueError(
        f"Every level of {param_name!r} gives the same data with {corruptor!r}. Widen "
        "param_range, or name another param_name."
    )

"""How the score of a model falls as its data is damaged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

import numpy as np

from sklearn_synth._random import RandomStateLike, derive_seed, resolve_seed
from sklearn_synth._sklearn import HasMethods, StrOptions, validate_params
from sklearn_synth._validation import COUNT, RANDOM_STATE
from sklearn_synth.studies._curve import Curve, Record, tabulate
from sklearn_synth.studies._damage import Damage, check_corruptor
from sklearn_synth.studies._data import DATA, Part
from sklearn_synth.studies._folds import Fold, make_folds
from sklearn_synth.studies._levels import Level, check_levels
from sklearn_synth.studies._models import MODELS, SCORING, Lineup
from sklearn_synth.studies._parallel import run_tasks


@validate_params(
    {
        "models": MODELS,
        "X": DATA,
        "y": ["array-like"],
        "corruptor": [
            HasMethods(["get_params", "fit_resample"]),
            HasMethods(["get_params", "fit_transform", "transform"]),
        ],
        "param_range": ["array-like"],
        "apply_to": [StrOptions({"train", "test", "both"})],
        "param_name": [str, None],
        "cv": ["cv_object"],
        "n_repeats": [COUNT],
        "groups": ["array-like", None],
        "scoring": SCORING,
        "n_jobs": [Integral, None],
        "random_state": RANDOM_STATE,
    },
    prefer_skip_nested_validation=False,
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
    cv: Any = 5,
    n_repeats: int = 3,
    groups: Any = None,
    scoring: Any = None,
    n_jobs: int | None = None,
    random_state: RandomStateLike = None,
) -> Curve:
    """Cross-validate models on data that is corrupted more and more.

    All models see the same corrupted data. All levels share their folds and seeds, so
    the differences between models and between levels are paired.

    Parameters
    ----------
    models : estimator or dict of str to estimator
        The models, which are cloned. A search is tuned on the corrupted training
        fold. Whatever is unseeded, at any depth, gets a seed for each repeat and fold.
    X : array-like, sparse matrix or data frame of length n_samples
        The clean features.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
        The clean target.
    corruptor : estimator
        A corruptor of features or of the target, fitted on each training fold. It
        gets a seed for each repeat and fold; a seed of its own is mixed into those.
    param_range : sequence
        The levels: values of `param_name`.
    apply_to : {"train", "test", "both"}
        The side of each fold to corrupt. It has no default, because it decides the
        question: learning from bad data, or being deployed on it. With "test", a
        model is fitted once for all levels. A corruptor that adds columns needs "both".
    param_name : str, default=None
        The corruptor's parameter to vary; by default its strength, such as ``rate``.
    cv : int, splitter or iterable of (train, test), default=5
        An integer gives that many shuffled folds, stratified for classifiers, that
        keep `groups` whole. Those, and the folds of a splitter that shuffles without
        a seed, are drawn anew in each repeat. Use
        :class:`~sklearn.model_selection.TimeSeriesSplit` for a series.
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

    Notes
    -----
    A target corruptor changes an exact count of the training targets. Test targets
    come from a second, independent pass over the training and test rows together, so
    they meet the rate on average; ``realized_rate`` is what happened.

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
    lineup = Lineup.check(models, scoring, has_groups=groups is not None)
    param_name = check_corruptor(corruptor, param_name, apply_to)
    levels = check_levels(param_range)
    data = Part.check(X, y, groups)
    seed = resolve_seed(random_state)
    stratified = lineup.stratifies(data.y)
    folds, reshuffled = make_folds(cv, data, stratified, n_repeats, seed)
    damage = Damage(corruptor, param_name, apply_to, seed)
    damage.rehearse(data, folds, levels)

    # A task holds all that can share one training set, and no more.
    batches = [levels] if apply_to == "test" else [[level] for level in levels]
    study = _Study(lineup, data, damage, seed)
    tasks = [(study, fold, batch) for fold in folds for batch in batches]
    return Curve(
        scores=tabulate(run_tasks(_run_fold, tasks, n_jobs), lineup.models, levels),
        param_name=param_name,
        score_name=lineup.score_name,
        description=f"{type(corruptor).__name__} on {_SIDES[apply_to]} data",
        truths=lineup.truths,
        test_train_ratio=float(np.mean([len(f.test) / len(f.train) for f in folds])),
        reshuffled=reshuffled,
    )


_SIDES = {"train": "training", "test": "test", "both": "training and test"}


@dataclass(frozen=True)
class _Study:
    lineup: Lineup
    data: Part
    damage: Damage
    seed: int


def _run_fold(study: _Study, fold: Fold, levels: Sequence[Level]) -> list[Record]:
    """Score all models at levels that have the same training data."""
    lineup = study.lineup
    seed = derive_seed(study.seed, "models", fold.repeat, fold.number)
    fits = {}
    records = []
    for level in levels:
        train, test, rate = study.damage.apply(study.data, fold, level)
        where = study.damage.locate(fold, level)
        for name in lineup.models:
            if name not in fits:
                fits[name] = lineup.fit(name, train, seed, where)
            fit = fits.pop(name) if level is levels[-1] else fits[name]
            score = lineup.score(name, fit.model, test, where)
            place = name, level.label, fold.repeat, fold.number
            records.append(Record(*place, fit.train_score, score, fit.seconds, rate))
    return records

"""Choosing a model on validation data, and testing it once."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._random import RandomStateLike, derive_seed, resolve_seed
from sklearn_synth._sklearn import HasMethods, validate_params
from sklearn_synth._validation import RANDOM_STATE
from sklearn_synth.studies._data import DATA, Part, count_rows
from sklearn_synth.studies._models import MODELS, SCORING, Fit, Lineup, name_models
from sklearn_synth.studies._parallel import run_tasks
from sklearn_synth.studies._report import Report
from sklearn_synth.studies._split import Split, split_rows


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Report):
    """The result of :func:`compare_models`.

    Attributes
    ----------
    scores : DataFrame
        Indexed by ``model``, with ``train``, ``validation`` and ``test``. The test
        score is NaN except for the winner and the baseline.
    best_name : str
        The model with the highest validation score; of several, the first.
    estimators : dict of str to estimator
        Every model, fitted on the training part.
    split : Split
        The row positions of the parts: ``train``, ``validation`` and ``test``.
    score_name : str
        The scorer. Higher is better; a name with "neg\\_" is a negated loss.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from sklearn_synth import compare_models, make_curve
    >>> X, y = make_curve(100, shape="linear", random_state=0)
    >>> result = compare_models(LinearRegression(), X, y, random_state=0)
    >>> result.best_estimator.predict(X[result.split.test]).shape
    (20,)
    """

    scores: pd.DataFrame
    best_name: str
    estimators: dict[str, Any]
    split: Split
    score_name: str

    @property
    def best_estimator(self) -> Any:
        """The winner, as it was fitted on the training part."""
        return self.estimators[self.best_name]

    def _report(self) -> tuple[str, pd.DataFrame]:
        heading = f"Best by validation {self.score_name}: {self.best_name}"
        return heading, self.scores.rename_axis(None)


@validate_params(
    {
        "models": MODELS,
        "X": DATA,
        "y": ["array-like"],
        "scoring": SCORING,
        "baseline": [str, HasMethods(["fit"]), None],
        "sizes": ["array-like"],
        "shuffle": ["boolean"],
        "n_jobs": [Integral, None],
        "random_state": RANDOM_STATE,
    },
    prefer_skip_nested_validation=False,
)
def compare_models(
    models: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    baseline: Any = None,
    sizes: Sequence[float] = (0.6, 0.2, 0.2),
    shuffle: bool = True,
    n_jobs: int | None = None,
    random_state: RandomStateLike = None,
) -> Comparison:
    """Fit models on one part, choose on a second, and test the winner on a third.

    The other models get no test score, so that nobody is tempted to choose by it.

    Parameters
    ----------
    models : estimator or dict of str to estimator
        The candidates, which are cloned. Whatever is unseeded gets a seed.
    X : array-like, sparse matrix or data frame of length n_samples
        The features.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
        The target.
    scoring : str or callable, default=None
        One scikit-learn scorer; by default accuracy or R².
    baseline : str or estimator, default=None
        A candidate that is tested even if it loses: the name of one of `models`, or
        an estimator, which is put before them under the name "baseline".
    sizes : sequence of three numbers, default=(0.6, 0.2, 0.2)
        Shares or counts of the training, validation and test parts.
    shuffle : bool, default=True
        If True the split is random, and stratified for classifiers. If False it is
        chronological.
    n_jobs : int, default=None
        Number of joblib workers, each of which fits one model at a time.
    random_state : int, RandomState, Generator or None, default=None
        Seed of the unseeded models and of the split, which is that of
        :func:`train_validation_test_split`.

    Returns
    -------
    comparison : Comparison
        The scores, the winner, the fitted models and the split.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.svm import SVC
    >>> from sklearn_synth import compare_models, make_moons
    >>> X, y = make_moons(900, noise=0.18, random_state=42)
    >>> models = {"linear": LogisticRegression(), "svc": SVC(C=10)}
    >>> compare_models(models, X, y, baseline="linear", random_state=42)
    Best by validation accuracy: svc
            train  validation  test
    linear  0.846       0.900 0.911
    svc     0.972       0.978 0.972
    """
    models, baseline = _with_baseline(name_models(models), baseline)
    lineup = Lineup.check(models, scoring)
    data = Part.check(X, y)
    seed = resolve_seed(random_state)
    stratify = data.y if lineup.stratifies(data.y) and shuffle else None
    split = split_rows(count_rows(data.X), sizes, stratify, shuffle, seed)

    train, validation = data.take(split.train), data.take(split.validation)
    seed = derive_seed(seed, "models")
    tasks = [(lineup, name, train, validation, seed) for name in models]
    results = dict(zip(models, run_tasks(_validate, tasks, n_jobs), strict=True))
    estimators = {name: fit.model for name, (fit, _) in results.items()}
    scores = pd.DataFrame(
        [(fit.train_score, score, np.nan) for fit, score in results.values()],
        index=pd.Index(list(models), name="model"),
        columns=["train", "validation", "test"],
    )
    best = scores["validation"].idxmax()
    test = data.take(split.test)
    for name in (name for name in models if name in (best, baseline)):
        score = lineup.score(name, estimators[name], test, "on the test part")
        scores.loc[name, "test"] = score
    return Comparison(scores, best, estimators, split, lineup.score_name)


def _with_baseline(
    models: dict[str, Any], baseline: Any
) -> tuple[dict[str, Any], str | None]:
    if baseline is None or (isinstance(baseline, str) and baseline in models):
        return models, baseline
    if isinstance(baseline, str):
        raise ValueError(f"baseline={baseline!r} is not among the models {[*models]}.")
    if "baseline" in models:
        raise ValueError(
            "baseline is an estimator, but a model is already named 'baseline'. "
            "Rename it, or pass baseline='baseline'."
        )
    return {"baseline": baseline} | models, "baseline"


def _validate(
    lineup: Lineup, name: str, train: Part, validation: Part, seed: int
) -> tuple[Fit, float]:
    fit = lineup.fit(name, train, seed, "on the training part")
    score = lineup.score(name, fit.model, validation, "on the validation part")
    if np.isnan(score):
        raise ValueError(
            f"Model {name!r} has a validation {lineup.score_name} of NaN, so no model "
            "can be chosen. Use a larger validation part, or another scorer."
        )
    return fit, score

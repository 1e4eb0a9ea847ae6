"""Choosing a model on validation data, and testing it once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._frames import count_rows
from sklearn_synth._parallel import run_tasks
from sklearn_synth._random import RandomStateLike, derive_seed, resolve_seed
from sklearn_synth._scoring import Predictions, make_scorers
from sklearn_synth._sklearn import HasMethods, validate_params
from sklearn_synth.studies._design import CONSTRAINTS
from sklearn_synth.studies._folds import Rows
from sklearn_synth.studies._models import Fit, check_model, name_models
from sklearn_synth.studies._split import Split, split_rows
from sklearn_synth.studies._study import Report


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
    in_time_order : bool
        Whether the rows were found to be a series, and split chronologically.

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
    in_time_order: bool = False

    @property
    def best_estimator(self) -> Any:
        """The winner, as it was fitted on the training part."""
        return self.estimators[self.best_name]

    def _report(self) -> tuple[str, pd.DataFrame]:
        note = ", in time order" if self.in_time_order else ""
        heading = f"Best by validation {self.score_name}{note}: {self.best_name}"
        return heading, self.scores.rename_axis(None)


@validate_params(
    CONSTRAINTS
    | {
        "baseline": [str, HasMethods(["fit"]), None],
        "sizes": ["array-like"],
        "shuffle": ["boolean", None],
    }
)
def compare_models(
    models: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    baseline: Any = None,
    sizes: Sequence[float] = (0.6, 0.2, 0.2),
    groups: Any = None,
    shuffle: bool | None = None,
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
    groups : array-like of shape (n_samples,), default=None
        Labels of rows that must stay in one part. Any splitter inside a model that
        needs them gets them too.
    shuffle : bool, default=None
        If True the split is random, and stratified for classifiers. If False it follows
        the order of the rows. By default a :ref:`plain series <study_folds>` is split
        in time order, and other data at random.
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
    for name, model in models.items():
        check_model(name, model, has_groups=groups is not None)
    (scorer,) = make_scorers(scoring, models)
    data, seed = Rows.check(X, y, groups), resolve_seed(random_state)
    ask_for = "shuffle=True to shuffle the rows, or shuffle=False to keep their order"
    order = data.time_order(models, ask_for) if shuffle is None else None
    is_random = order is None if shuffle is None else shuffle
    classes = data.classes(models)
    stratify = data.y if is_random and classes else None
    n_rows, split_seed = count_rows(data.X), seed if is_random else None
    split = split_rows(n_rows, sizes, stratify, data.groups, split_seed)
    split = split if order is None else Split(*(order[rows] for rows in split))

    train, validation, test = map(data.take, split)
    shared = train, validation, classes, scorer, derive_seed(seed, "models")
    done = run_tasks(_validate, shared, models.items(), len(models), n_jobs)
    estimators = {name: fit for name, (fit, _) in zip(models, done, strict=True)}
    scores = pd.DataFrame(
        [row for _, row in done], pd.Index(list(models), name="model")
    )
    best = scores["validation"].idxmax()
    for name in (name for name in models if name in (best, baseline)):
        predictions = Predictions(estimators[name], test.X, test.y, classes)
        scores.loc[name, "test"] = scorer.score(name, predictions, "on the test part")
    return Comparison(scores, best, estimators, split, scorer.name, order is not None)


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


def _validate(shared: Any, candidate: tuple[str, Any]) -> tuple[Any, dict[str, float]]:
    """Return a fitted model, and its training and validation scores."""
    (train, validation, classes, scorer, seed), (name, model) = shared, candidate
    fit = Fit(name, model, train, classes, seed, "on the training part")
    scores = {
        "train": fit.training_score(scorer, "on the training part"),
        "validation": fit.score(scorer, validation, "on the validation part"),
    }
    if np.isnan(scores["validation"]):
        raise ValueError(
            f"Model {name!r} has a validation {scorer.name} of NaN, so no model can "
            "be chosen. Use a larger validation part, or another scorer."
        )
    return fit.model, scores

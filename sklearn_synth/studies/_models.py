"""The models of a study: checking them, and fitting and scoring them in isolation."""

import time
from collections.abc import Mapping
from typing import Any

from sklearn import config_context
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags

from sklearn_synth._frames import copy_of
from sklearn_synth._random import seeded_clone, walk
from sklearn_synth._scoring import Predictions, Scorer, explained
from sklearn_synth.studies._folds import Rows, needs_groups


def name_models(models: Any) -> dict[str, Any]:
    """Return a new dict of the models; a single one is named after its class."""
    if not isinstance(models, Mapping):
        return {type(models).__name__: models}
    if not models:
        raise ValueError("models is empty; give an estimator or a dict of named ones.")
    for name in models:
        if not isinstance(name, str):
            raise TypeError(f"The names in models must be strings, got {name!r}.")
    return dict(models)


def check_model(name: str, model: Any, has_groups: bool) -> None:
    """Refuse a model with a fault that shows without a fit."""
    if isinstance(model, type) or not hasattr(model, "fit"):
        raise TypeError(f"Model {name!r} must be an estimator instance, got {model!r}.")
    with explained(f"Model {name!r} is not a scikit-learn estimator"):
        clone(model)
        pairwise = get_tags(model).input_tags.pairwise
    if pairwise:
        raise ValueError(
            f"Model {name!r} takes a precomputed kernel or distances, but a study "
            "splits X by rows. Give it features, and the kernel as a callable."
        )
    if not has_groups and _splits_by_groups(model):
        raise ValueError(
            f"Model {name!r} has a splitter that needs groups, and there are "
            "none. Give it another cv, or pass groups."
        )


def is_frozen(model: Any) -> bool:
    """Tell whether a model, or the last step of a pipeline, ignores `fit`."""
    while not isinstance(model, FrozenEstimator) and hasattr(model, "steps"):
        model = model.steps[-1][1]
    return isinstance(model, FrozenEstimator)


class Fit:
    """Fits a seeded clone of a model once, and then scores it on any rows.

    `classes` are those of all the data, which the training rows may lack. `where` goes
    into the note on any error.
    """

    def __init__(
        self, name: str, model: Any, train: Rows, classes: list, seed: int, where: str
    ) -> None:
        self._name, self._classes = name, classes
        self._last: Any = None, None
        with explained(f"Model {name!r} failed to fit {where}", train.X):
            self.model = seeded_clone(model, seed)
            X, y = copy_of(train.X), copy_of(train.y)
            is_grouped = train.groups is not None and _splits_by_groups(self.model)
            start = time.perf_counter()
            if is_grouped:
                # Routing finds the splitter at any depth of pipelines and searches.
                with config_context(enable_metadata_routing=True):
                    self.model.fit(X, y, groups=train.groups)
            else:
                self.model.fit(X, y)
            self.about = {"fit_time": time.perf_counter() - start}
        self._training = self.predictions(train)
        self._training_scores: dict[Scorer, float] = {}

    def predictions(self, rows: Rows) -> Predictions:
        """Return the same object for the same rows, so that the model predicts once."""
        if rows is not self._last[0]:
            self._last = rows, Predictions(self.model, rows.X, rows.y, self._classes)
        return self._last[1]

    def score(self, scorer: Scorer, rows: Rows, where: str) -> float:
        return scorer.score(self._name, self.predictions(rows), where)

    def training_score(self, scorer: Scorer, where: str) -> float:
        if scorer not in self._training_scores:
            self._training_scores[scorer] = scorer.score(
                self._name, self._training, where
            )
        return self._training_scores[scorer]


def _splits_by_groups(model: Any) -> bool:
    return any(hasattr(p, "get_n_splits") and needs_groups(p) for _, p in walk(model))

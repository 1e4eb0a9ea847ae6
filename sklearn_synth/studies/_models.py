"""The models of a study: checking them, and fitting and scoring them in isolation."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from sklearn import config_context
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.metrics import check_scoring, get_scorer_names
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.multiclass import type_of_target

from sklearn_synth._sklearn import HasMethods, StrOptions
from sklearn_synth.studies._blame import blame
from sklearn_synth.studies._data import Part
from sklearn_synth.studies._hyperparameters import check_hyperparameters
from sklearn_synth.studies._seeding import seeded_clone, walk
from sklearn_synth.truth import ClassificationTruth, RegressionTruth

MODELS = [Mapping, HasMethods(["fit"])]
SCORING = [StrOptions(set(get_scorer_names())), callable, None]


class Fit(NamedTuple):
    """A fitted model."""

    model: Any
    train_score: float
    seconds: float


@dataclass(frozen=True)
class Lineup:
    """Named models, and the one measure that they are all held to."""

    models: dict[str, Any]
    scorer: Any
    score_name: str
    grouped: frozenset[str]  # the models whose inner splitter needs groups

    @classmethod
    def check(cls, models: Any, scoring: Any, has_groups: bool = False) -> Self:
        models = name_models(models)
        for name, model in models.items():
            _check_model(name, model)
        grouped = frozenset(name for name in models if _needs_groups(models[name]))
        if grouped and not has_groups:
            raise ValueError(
                f"Model {min(grouped)!r} has a splitter that needs groups, and there "
                "are none. Give it another cv, or pass groups to robustness_curve."
            )
        scoring = _default_scoring(models) if scoring is None else scoring
        return cls(models, check_scoring(scoring=scoring), _describe(scoring), grouped)

    @property
    def truths(self) -> tuple[str, ...]:
        """The names of the models that are the best possible one."""
        kinds = ClassificationTruth, RegressionTruth
        return tuple(n for n, model in self.models.items() if isinstance(model, kinds))

    def stratifies(self, y: Any) -> bool:
        """Tell whether y holds classes whose shares a split should keep."""
        if not any(map(is_classifier, self.models.values())):
            return False
        return type_of_target(y, input_name="y") in ("binary", "multiclass")

    def fit(self, name: str, train: Part, seed: int, where: str) -> Fit:
        """Fit a clone of a model; `where` goes into the message if that fails."""
        with blame(f"Model {name!r} failed to fit {where}", train.X):
            model = seeded_clone(self.models[name], seed)
            X, y = train.copies()
            start = time.perf_counter()
            if name in self.grouped:
                # Routing finds the splitter at any depth of pipelines and searches.
                with config_context(enable_metadata_routing=True):
                    model.fit(X, y, groups=train.groups)
            else:
                model.fit(X, y)
            seconds = time.perf_counter() - start
        return Fit(model, self.score(name, model, train, where), seconds)

    def score(self, name: str, model: Any, part: Part, where: str) -> float:
        with blame(f"Model {name!r} could not be scored {where}", part.X):
            return float(self.scorer(model, *part.copies()))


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


def _check_model(name: str, model: Any) -> None:
    if isinstance(model, type) or not hasattr(model, "fit"):
        raise TypeError(f"Model {name!r} must be an estimator instance, got {model!r}.")
    with blame(f"Model {name!r} is not a scikit-learn estimator"):
        clone(model)
        pairwise = get_tags(model).input_tags.pairwise
    with blame(f"Model {name!r} has an invalid parameter"):
        check_hyperparameters(model)
    if pairwise:
        raise ValueError(
            f"Model {name!r} takes a precomputed kernel or distances, but a study "
            "splits X by rows. Give it features, and the kernel as a callable."
        )


def needs_groups(splitter: Any) -> bool:
    """Tell whether a splitter asks for ``groups``."""
    return bool(get_routing_for_object(splitter).consumes("split", ["groups"]))


def _needs_groups(model: Any) -> bool:
    return any(hasattr(p, "get_n_splits") and needs_groups(p) for _, p in walk(model))


def _default_scoring(models: dict[str, Any]) -> str:
    # Not each model's own `score`: that of a search is whatever it was tuned for.
    if all(map(is_classifier, models.values())):
        return "accuracy"
    if all(map(is_regressor, models.values())):
        return "r2"
    kinds = {name: get_tags(model).estimator_type for name, model in models.items()}
    raise ValueError(
        "scoring has a default only if all models are classifiers or all are "
        f"regressors, got {kinds}. Name a score that suits them all."
    )


def _describe(scoring: Any) -> str:
    """Name a scorer as scikit-learn would, with "neg_" before a negated loss."""
    if isinstance(scoring, str):
        return scoring
    if made := re.match(
        r"make_scorer\((\w+)(, greater_is_better=False)?", repr(scoring)
    ):
        return f"neg_{made[1]}" if made[2] else made[1]
    name = getattr(scoring, "__name__", "")
    return name if name.isidentifier() else "score"

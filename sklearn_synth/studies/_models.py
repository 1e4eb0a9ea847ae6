"""The models of a study: checking them, and fitting them in isolation."""

import time
from collections.abc import Mapping
from typing import Any

from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object

from sklearn_synth._frames import copy_of, holds_classes, time_order
from sklearn_synth._random import seeded_clone, walk
from sklearn_synth._scoring import explained, labels_in
from sklearn_synth._sklearn import HasMethods
from sklearn_synth.studies._data import Part

MODELS = [Mapping, HasMethods(["fit"])]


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


def check_models(models: Any, has_groups: bool = False) -> dict[str, Any]:
    """Return the models by name, if none has a fault that shows without a fit."""
    models = name_models(models)
    for name, model in models.items():
        if isinstance(model, type) or not hasattr(model, "fit"):
            raise TypeError(
                f"Model {name!r} must be an estimator instance, got {model!r}."
            )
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
    return models


def refuse_frozen(models: Mapping[str, Any]) -> None:
    """Refuse a model that would ignore damage to its training data."""
    for name, model in models.items():
        while not isinstance(model, FrozenEstimator) and hasattr(model, "steps"):
            model = model.steps[-1][1]
        if isinstance(model, FrozenEstimator):
            raise ValueError(
                f"Model {name!r} is frozen, so damage with apply_to='train' cannot "
                "reach it. Pass the estimator itself, or use audit to learn what "
                "damaged inputs do to a fitted model."
            )


def classes_in(y: Any, models: Mapping[str, Any]) -> list[Any]:
    """Return the classes whose shares a split should keep, if a model predicts some."""
    is_declared = any(map(is_classifier, models.values()))
    return labels_in(y) if holds_classes(y, is_declared) else []


def series_order(data: Part, models: Mapping[str, Any], ask_for: str) -> Any:
    """Return the `time_order` of rows without groups. A truth may be a model."""
    truth = next((m for m in models.values() if hasattr(m, "is_series_")), None)
    return time_order(data.X, data.y, truth, ask_for) if data.groups is None else None


def fit_model(
    name: str, model: Any, train: Part, seed: int, where: str
) -> tuple[Any, float]:
    """Return a fitted clone and the seconds it took; `where` goes into any error."""
    with explained(f"Model {name!r} failed to fit {where}", train.X):
        model = seeded_clone(model, seed)
        X, y = copy_of(train.X), copy_of(train.y)
        is_grouped = train.groups is not None and _splits_by_groups(model)
        start = time.perf_counter()
        if is_grouped:
            # Routing finds the splitter at any depth of pipelines and searches.
            with config_context(enable_metadata_routing=True):
                model.fit(X, y, groups=train.groups)
        else:
            model.fit(X, y)
        return model, time.perf_counter() - start


def needs_groups(splitter: Any) -> bool:
    """Tell whether a splitter asks for ``groups``."""
    return bool(get_routing_for_object(splitter).consumes("split", ["groups"]))


def _splits_by_groups(model: Any) -> bool:
    return any(hasattr(p, "get_n_splits") and needs_groups(p) for _, p in walk(model))

"""Scoring a fitted model, for studies and audits: it predicts once for all scorers."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import check_scoring, get_scorer_names, make_scorer
from sklearn.utils import get_tags

from sklearn_synth._frames import copy_of, is_frame, read_table
from sklearn_synth._metrics import FORMULAS, bare_score
from sklearn_synth._sklearn import StrOptions, scorer_parts

SCORING = [StrOptions(set(get_scorer_names())), callable, None]
_METHODS = ("predict", "predict_proba", "decision_function")
_MOST_NAMED = 5
_BINARY = {"average": "binary"}  # what "f1" and "recall" say, and their default


class Predictions:
    """Stands in for a fitted model on the rows X, and runs each method at most once.

    `known` holds results by the name of the method. A class of y or of `classes` that
    the model never saw is added with a probability of zero.
    """

    def __init__(
        self, model: Any, X: Any, y: Any, classes: Sequence[Any] = (), **known: Any
    ) -> None:
        self._all_classes = classes
        self.model, self.X, self.y, self.known = model, X, y, known

    def get(self, method: str) -> Any:
        if method not in self.known:
            self.known[method] = self._compute(method)
        return self.known[method]

    def _compute(self, method: str) -> Any:
        result = getattr(self.model, method)(copy_of(self.X))
        if method != "predict_proba" or not self._unseen:
            return result
        padded = np.zeros((len(result), len(self.classes_)))
        padded[:, np.searchsorted(self.classes_, self.model.classes_)] = result
        return padded

    @cached_property
    def labels(self) -> list[Any]:
        return labels_in(self.y)

    @cached_property
    def _unseen(self) -> list[Any]:
        if not (hasattr(self.model, "predict_proba") and self.labels):
            return []
        seen = set(np.asarray(self.model.classes_).tolist())
        return list({*self.labels, *self._all_classes} - seen)

    @property
    def classes_(self) -> Any:
        classes = self.model.classes_
        return np.union1d(classes, self._unseen) if self._unseen else classes

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(vars(self).get("model"), name)
        if name not in _METHODS:
            return attribute
        if name == "decision_function" and is_classifier(self.model) and self._unseen:
            raise AttributeError(name)  # so that a scorer takes the probabilities

        def method(X: Any) -> Any:
            return self.get(name)

        method.__name__ = name  # scikit-learn tells the methods apart by this
        return method


def labels_in(y: Any) -> list[Any]:
    """Return the classes in y; none if it has several outputs."""
    return pd.unique(np.ravel(y)).tolist() if np.shape(y)[1:] in [(), (1,)] else []


class Scorer:
    """A named scorer. `function` is its metric, if scikit-learn made it from one."""

    def __init__(self, scoring: Any, name: str | None = None) -> None:
        self.scorer = check_scoring(scoring=scoring)
        self.function, self.sign, self.methods, self.options = scorer_parts(self.scorer)
        self.name = name or (scoring if isinstance(scoring, str) else self._own_name())
        self._needs_labels = (
            "predict" not in self.methods
            and "labels" not in self.options
            and self.function is not None
            and "labels" in inspect.signature(self.function).parameters
        )

    def __call__(self, predictions: Predictions, sample_weight: Any = None) -> float:
        X, y, scorer = predictions.X, predictions.y, self.scorer
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        if self.function is None:  # It may look into the model, or predict other rows.
            return float(scorer(predictions.model, copy_of(X), copy_of(y), **weights))
        if not weights and (score := self._bare_score(predictions)) is not None:
            return self.sign * score
        if self.methods == ("predict",):  # A scorer would add checks and nothing else.
            predicted, options = predictions.get("predict"), self.options | weights
            return float(self.sign * self.function(y, predicted, **options))
        n_labels = len(predictions.labels)
        if self._needs_labels and 0 < n_labels < len(predictions.classes_):
            scorer = self.remade(labels=predictions.classes_)
        return float(scorer(predictions, X, y, **weights))

    def remade(self, **options: Any) -> Any:
        """Return scikit-learn's scorer of the same metric, with further options."""
        return make_scorer(
            self.function,
            response_method=self.methods,
            greater_is_better=self.sign > 0,
            **self.options | options,
        )

    def score(self, name: str, predictions: Predictions, where: str) -> float:
        """Return the score, or an error that has the model's `name` and `where`."""
        with explained(f"Model {name!r} could not be scored {where}", predictions.X):
            return self(predictions)

    def _bare_score(self, predictions: Predictions) -> float | None:
        if self.function not in FORMULAS or self.options not in ({}, _BINARY):
            return None
        known = predictions.known
        methods = (m for m in self.methods if m in known or hasattr(predictions, m))
        if (method := next(methods, None)) is None:
            return None
        output = predictions.get(method)
        if method == "predict_proba" and getattr(output, "shape", ())[1:] == (2,):
            output = np.asarray(output)[:, 1]
        return bare_score(self.function, predictions.y, output)

    def _own_name(self) -> str:
        """Name it as scikit-learn would, with "neg_" before a negated loss."""
        function = self.function or self.scorer
        name = getattr(getattr(function, "func", function), "__name__", "")
        prefix = "neg_" if self.sign < 0 else ""
        return prefix + (name if name.isidentifier() else "score")


def make_scorers(
    scoring: Any, models: Mapping[str, Any], required: bool = True
) -> list[Scorer]:
    """Return the scorers of a name, a callable, or a list or dict of them."""
    if scoring is None:
        # Not each model's own `score`: that of a search is whatever it was tuned for.
        for name, is_kind in [("accuracy", is_classifier), ("r2", is_regressor)]:
            if all(map(is_kind, models.values())):
                return [Scorer(name)]
        if not required:
            return []
        kinds = {name: get_tags(model).estimator_type for name, model in models.items()}
        raise ValueError(
            "scoring has a default only if all models are classifiers or all are "
            f"regressors, got {kinds}. Name a score that suits them all."
        )
    if isinstance(scoring, Mapping):
        return [Scorer(scorer, str(name)) for name, scorer in scoring.items()]
    is_one = isinstance(scoring, str) or callable(scoring)
    return [Scorer(scorer) for scorer in ([scoring] if is_one else scoring)]


@contextmanager
def explained(what: str, X: Any = None) -> Iterator[None]:
    """Add a note to any error that says `what` failed, and what may be amiss in X."""
    try:
        yield
    except Exception as error:
        error.add_note(f"{what}.{_awkward_columns(X) if is_frame(X) else ''}")
        raise


def _awkward_columns(X: Any) -> str:
    """List the columns that many models cannot read; their errors do not name them."""
    table, found = read_table(X), defaultdict(list)
    for position, name in enumerate(table.names or ()):
        column = table.column(position)
        if column.levels is not None and any(isinstance(x, str) for x in column.levels):
            found["text"].append(name)
        if not column.observed().all():
            found["gaps"].append(name)
        if not isinstance(name, str):
            found["names that are not text"].append(name)
    return "".join(
        f"\nColumns of X with {kind}: {names[:_MOST_NAMED]}"
        for kind, names in found.items()
    )

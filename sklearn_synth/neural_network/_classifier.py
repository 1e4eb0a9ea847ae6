"""The network for classification."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets

from sklearn_synth._sklearn import StrOptions, fit_context
from sklearn_synth._validation import check_size
from sklearn_synth.neural_network._base import BaseMLP
from sklearn_synth.neural_network._inputs import check_training_data
from sklearn_synth.neural_network._rows import Rows
from sklearn_synth.neural_network._settings import (
    ATTRIBUTES_DOC,
    CONSTRAINTS,
    PARAMETERS_DOC,
)


@dataclass(repr=False, eq=False, kw_only=True)
class TorchMLPClassifier(ClassifierMixin, BaseMLP):
    __doc__ = f"""A small multi-layer perceptron for binary, multiclass or multilabel y.

    It minimises the mean cross-entropy plus a penalty on the weights, whose strength it
    chooses itself. Parameters are named as in
    :class:`sklearn.neural_network.MLPClassifier`.

    Parameters
    ----------
    {PARAMETERS_DOC}

    class_weight : dict, "balanced" or None, default=None
        A factor on the weight of each class's rows. "balanced" gives all classes the
        same total weight. Not for multilabel targets.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted; for a multilabel target, the column numbers.

    {ATTRIBUTES_DOC}

    See Also
    --------
    TorchMLPRegressor : The same network for numeric targets.

    Examples
    --------
    >>> from sklearn_synth import TorchMLPClassifier, make_xor
    >>> X, y = make_xor(300, random_state=0)
    >>> model = TorchMLPClassifier(random_state=0).fit(X, y)
    >>> model.predict([[0.5, 0.5], [0.5, -0.5]])
    array([1, 0])
    >>> model.solver_
    'lbfgs'
    """

    class_weight: dict | str | None = None

    _parameter_constraints = {
        **CONSTRAINTS,
        "class_weight": [dict, StrOptions({"balanced"}), None],
    }

    @available_if(BaseMLP._has_partial_fit)
    @fit_context(prefer_skip_nested_validation=True)
    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train for one epoch of Adam on these rows, from the current weights.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The features.

        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            The labels.

        classes : array-like of shape (n_classes,), default=None
            All the labels that will ever come. The first call needs them.

        sample_weight : array-like of shape (n_samples,), default=None
            How many times each row counts.

        Returns
        -------
        self : object
            The updated estimator.
        """
        if classes is None and not self.__sklearn_is_fitted__():
            raise ValueError("classes must be passed on the first call to partial_fit.")
        if self.class_weight == "balanced":
            raise ValueError(
                "class_weight='balanced' needs all rows at once. For partial_fit, pass "
                "a dict of weights, such as compute_class_weight gives."
            )
        return self._learn(X, y, sample_weight, partial=True, classes=classes)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the logits.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The features.

        Returns
        -------
        logits : ndarray of shape (n_samples,) or (n_samples, n_classes)
            For two classes, the log-odds of ``classes_[1]`` alone.
        """
        logits = self._outputs(X)
        return logits[:, 0] if self.n_outputs_ == 1 else logits

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the most probable labels.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The features.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_classes)
            The labels; for a multilabel target, a matrix of 0 and 1.
        """
        logits = self.decision_function(X)
        if self.out_activation_ == "softmax":
            return self.classes_[logits.argmax(axis=1)]
        positive = (logits > 0).astype(np.int64)
        return positive if self._multilabel else self.classes_[positive]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Predict each class's probability.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The features.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return self._per_class(X, torch.sigmoid, torch.softmax)

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        """Predict the logarithm of each class's probability.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The features.

        Returns
        -------
        log_probabilities : ndarray of shape (n_samples, n_classes)
            In the order of `classes_`; finite even where a probability rounds to 0.
        """
        return self._per_class(X, torch.nn.functional.logsigmoid, torch.log_softmax)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _per_class(
        self, X: ArrayLike, sigmoid: Callable, softmax: Callable
    ) -> np.ndarray:
        def head(logits: torch.Tensor) -> torch.Tensor:
            if self.out_activation_ == "softmax":
                return softmax(logits, 0)
            return sigmoid(logits if self._multilabel else torch.cat([-logits, logits]))

        return self._outputs(X, head)

    def _read(
        self, X: Any, y: Any, sample_weight: Any, *, reset: bool, **options: Any
    ) -> Rows:
        X, y, weights = check_training_data(self, X, y, sample_weight, reset)
        multilabel = y.ndim == 2 and y.shape[1] > 1
        if not reset and multilabel != self._multilabel:
            raise ValueError(
                "Cannot switch between one label a row and a multilabel y."
            )
        self._multilabel: bool = multilabel
        if multilabel:
            return Rows.weighted(X, self._read_indicators(y), weights)

        y = column_or_1d(y, warn=True) if y.ndim > 1 else y
        codes = self._encode(y, options.get("classes"), reset)
        if self.class_weight is not None:
            weights = weights * self._class_weights(y, weights)[codes]
        binary = len(self.classes_) == 2
        self.out_activation_ = "logistic" if binary else "softmax"
        columns = [1] if binary else np.arange(len(self.classes_))
        check_size(f"Encoding {len(columns)} classes", len(y), len(columns))
        return Rows.weighted(X, codes[:, np.newaxis] == columns, weights)

    def _read_indicators(self, y: np.ndarray) -> np.ndarray:
        if not np.isin(y, (0, 1)).all():
            check_classification_targets(y)
            raise ValueError(
                f"A y with {y.shape[1]} columns must be a multilabel matrix of 0 and "
                "1. For several multiclass targets, use MultiOutputClassifier."
            )
        if self.class_weight is not None:
            raise ValueError("class_weight needs one label a row; use sample_weight.")
        self.classes_, self.out_activation_ = np.arange(y.shape[1]), "logistic"
        return y == 1

    def _encode(self, y: np.ndarray, declared: Any, reset: bool) -> np.ndarray:
        """Set or check `classes_`, and return each label's position in it."""
        codes, seen = pd.factorize(y)
        if pd.api.types.infer_dtype(seen).startswith("mixed"):
            raise ValueError(f"y mixes types of labels: {seen[:5]}. Use one type.")
        if y.dtype.kind not in "biu":
            check_classification_targets(y)
        classes = np.unique(seen if declared is None else declared)
        if reset:
            self.classes_ = classes
        elif declared is not None and not np.array_equal(classes, self.classes_):
            raise ValueError(
                f"classes={classes} differs from the earlier {self.classes_}."
            )
        if len(self.classes_) < 2:
            raise ValueError(
                f"y has only one class, {classes}; at least two are needed."
            )
        unknown = seen[~np.isin(seen, self.classes_)]
        if len(unknown):
            raise ValueError(
                f"y has labels {unknown} outside classes_ {self.classes_}."
            )
        return np.searchsorted(self.classes_, seen)[codes]

    def _class_weights(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            factors = compute_class_weight(
                self.class_weight, classes=self.classes_, y=y, sample_weight=weights
            )
        if self.class_weight == "balanced":
            # A class whose rows weigh nothing has an infinite factor.
            return np.nan_to_num(factors, posinf=0.0)
        if not ((factors >= 0) & (factors < np.inf)).all():
            raise ValueError(
                f"class_weight must be finite and >= 0; got {self.class_weight}."
            )
        return factors

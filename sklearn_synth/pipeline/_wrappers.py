"""Estimators that corrupt y before they train on it."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    MetaEstimatorMixin,
    RegressorMixin,
    clone,
)
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    process_routing,
)
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from sklearn_synth._random import RandomStateLike, combine_seeds, reseeded, resolve_seed
from sklearn_synth._sklearn import HasMethods, estimator_has, fit_context
from sklearn_synth._validation import RANDOM_STATE
from sklearn_synth.corruption._chains import flatten, is_sampler
from sklearn_synth.pipeline._fitting import add_samplers
from sklearn_synth.pipeline._pipeline import Pipeline

_PREDICTIONS = ("predict", "predict_proba", "predict_log_proba", "decision_function")


def _named_steps(corruptor: Any) -> list[tuple[str, Any]]:
    return [(f"corruptor_{i}", step) for i, step in enumerate(flatten(corruptor))]


class _CorruptedTarget(MetaEstimatorMixin, BaseEstimator):
    _parameter_constraints = {
        "estimator": [HasMethods(["fit", "predict"])],
        "corruptor": [HasMethods(["fit_resample"]), list, tuple],
        "random_state": RANDOM_STATE,
    }

    def __init__(
        self, estimator: Any, corruptor: Any, *, random_state: RandomStateLike = None
    ) -> None:
        self.estimator = estimator
        self.corruptor = corruptor
        self.random_state = random_state

    @fit_context(prefer_skip_nested_validation=False)
    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        """Corrupt y, and fit a clone of the estimator on the result.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of length n_samples
            Training data.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The clean target. It is not modified.
        **params : dict
            Fit parameters of the estimator, such as ``sample_weight``.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        corruptor, estimator = self._new_corruptor(), clone(self.estimator)
        if not get_config()["enable_metadata_routing"]:
            params = {f"estimator__{name}": value for name, value in params.items()}
        Pipeline([*_named_steps(corruptor), ("estimator", estimator)]).fit(
            X, y, **params
        )
        self.estimator_, self.corruptor_ = estimator, corruptor
        # Attributes, and not properties: explainers such as shap's write to them.
        for name in "n_features_in_", "feature_names_in_":
            self.__dict__.pop(name, None)
            if hasattr(estimator, name):
                setattr(self, name, getattr(estimator, name))
        return self

    def _new_corruptor(self) -> Any:
        if not all(map(is_sampler, flatten(self.corruptor))):
            raise TypeError(
                "corruptor should be a single step with fit_resample, or a chain of "
                "such steps: transformers would be missing at prediction. Use "
                "sklearn_synth.make_pipeline."
            )
        seed = None if self.random_state is None else resolve_seed(self.random_state)
        return reseeded(self.corruptor, lambda path, own: combine_seeds(seed, own))

    def _call(self, method: str, X: Any, params: dict[str, Any]) -> Any:
        check_is_fitted(self)
        if get_config()["enable_metadata_routing"]:
            params = process_routing(self, method, **params)["estimator"][method]
        return getattr(self.estimator_, method)(X, **params)

    def predict(self, X: Any, **params: Any) -> Any:
        """Predict with the estimator that was trained on the corrupted target.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of length n_samples
            The rows to predict.
        **params : dict
            Passed to the estimator's ``predict``.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_outputs)
            The predictions.
        """
        return self._call("predict", X, params)

    def get_metadata_routing(self) -> MetadataRouter:
        """Route metadata to the corruptor, and to the estimator's fit and predictions.

        Returns
        -------
        routing : MetadataRouter
            The routing.
        """
        mapping = MethodMapping()
        for method in ("fit", *_PREDICTIONS):
            mapping.add(caller=method, callee=method)
        router = MetadataRouter(owner=self).add_self_request(self)
        add_samplers(router, _named_steps(self.corruptor), "fit")
        return router.add(estimator=self.estimator, method_mapping=mapping)

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags = deepcopy(inner.input_tags)
        tags.target_tags = deepcopy(inner.target_tags)
        return tags


class CorruptedTargetClassifier(ClassifierMixin, _CorruptedTarget):
    """A classifier that trains on corrupted labels, and is scored on those given.

    It brings label noise to tools that never pass on a changed y, such as
    scikit-learn's own Pipeline. Steps before it see the clean labels, so wrap the whole
    pipeline if any of them learns from y.

    Parameters
    ----------
    estimator : classifier
        The model to train. It is cloned.
    corruptor : object with ``fit_resample``, or a list or Pipeline of them
        What changes the labels, such as :class:`~sklearn_synth.LabelFlipper`. It is
        cloned.
    random_state : int, RandomState, Generator or None, default=None
        A seed for the corruptor. If that has one of its own, the two are combined.

    Attributes
    ----------
    estimator_ : classifier
        The fitted model.
    corruptor_ : object
        The fitted corruptor. Its ``mask_`` shows which labels changed.
    classes_ : ndarray of shape (n_classes,)
        The classes that the model saw. A tiny class can lose all its labels.
    n_features_in_ : int
        The number of columns that the model saw.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if the model records them.

    See Also
    --------
    CorruptedTargetRegressor : The counterpart for regression.
    make_pipeline : A pipeline that takes the corruptor as a step.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.preprocessing import StandardScaler
    >>> from sklearn.svm import SVC
    >>> from sklearn_synth import CorruptedTargetClassifier, LabelFlipper
    >>> X, y = load_iris(return_X_y=True)
    >>> model = make_pipeline(StandardScaler(), SVC())
    >>> noisy = CorruptedTargetClassifier(model, LabelFlipper(0.2, random_state=0))
    >>> int(noisy.fit(X, y).corruptor_.mask_.sum())
    30
    """

    @property
    def classes_(self) -> np.ndarray:
        """The classes that the model saw."""
        return self.estimator_.classes_

    @available_if(estimator_has("predict_proba"))
    def predict_proba(self, X: Any, **params: Any) -> Any:
        """Return the estimator's probabilities, of shape (n_samples, n_classes)."""
        return self._call("predict_proba", X, params)

    @available_if(estimator_has("predict_log_proba"))
    def predict_log_proba(self, X: Any, **params: Any) -> Any:
        """Return the logarithm of `predict_proba`."""
        return self._call("predict_log_proba", X, params)

    @available_if(estimator_has("decision_function"))
    def decision_function(self, X: Any, **params: Any) -> Any:
        """Return the estimator's scores: (n_samples,) or (n_samples, n_classes)."""
        return self._call("decision_function", X, params)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inner = get_tags(self.estimator).classifier_tags
        tags.classifier_tags = deepcopy(inner) or tags.classifier_tags
        tags.classifier_tags.poor_score = True  # it trains on wrong labels by design
        return tags


class CorruptedTargetRegressor(RegressorMixin, _CorruptedTarget):
    """A regressor that trains on corrupted responses, and is scored on those given.

    It brings contamination to tools that never pass on a changed y, such as
    scikit-learn's own Pipeline. Steps before it see the clean responses, so wrap the
    whole pipeline if any of them learns from y.

    Parameters
    ----------
    estimator : regressor
        The model to train. It is cloned.
    corruptor : object with ``fit_resample``, or a list or Pipeline of them
        What changes the responses, such as
        :class:`~sklearn_synth.ResponseContaminator`. It is cloned.
    random_state : int, RandomState, Generator or None, default=None
        A seed for the corruptor. If that has one of its own, the two are combined.

    Attributes
    ----------
    estimator_ : regressor
        The fitted model.
    corruptor_ : object
        The fitted corruptor. Its ``mask_`` shows which responses changed.
    n_features_in_ : int
        The number of columns that the model saw.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if the model records them.

    See Also
    --------
    CorruptedTargetClassifier : The counterpart for classification.
    make_pipeline : A pipeline that takes the corruptor as a step.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.dummy import DummyRegressor
    >>> from sklearn_synth import CorruptedTargetRegressor, ResponseContaminator
    >>> X, y = np.zeros((50, 1)), np.zeros(50)
    >>> contaminator = ResponseContaminator(0.1, shift=20)
    >>> model = CorruptedTargetRegressor(DummyRegressor(), contaminator)
    >>> model.fit(X, y).predict([[0]])
    array([2.])
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # it trains on wrong responses by design
        return tags

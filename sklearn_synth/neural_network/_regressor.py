"""The network for regression."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.metaestimators import available_if

from sklearn_synth._sklearn import fit_context
from sklearn_synth.neural_network._base import BaseMLP
from sklearn_synth.neural_network._inputs import check_training_data
from sklearn_synth.neural_network._rows import Rows
from sklearn_synth.neural_network._settings import ATTRIBUTES_DOC, PARAMETERS_DOC


class TorchMLPRegressor(MultiOutputMixin, RegressorMixin, BaseMLP):
    __doc__ = f"""A small multi-layer perceptron for one or several numeric targets.

    It minimises half the mean squared error, summed over the targets, plus a penalty
    on the weights, whose strength it chooses itself. Parameters are named as in
    :class:`sklearn.neural_network.MLPRegressor`.

    Parameters
    ----------
    {PARAMETERS_DOC}

    Attributes
    ----------
    {ATTRIBUTES_DOC}

    See Also
    --------
    TorchMLPClassifier : The same network for class labels.

    Examples
    --------
    >>> from sklearn_synth import TorchMLPRegressor, make_curve
    >>> X, y, truth = make_curve(400, random_state=0, return_truth=True)
    >>> model = TorchMLPRegressor(random_state=0).fit(X, y)
    >>> X_new, y_new = truth.sample(1000, random_state=1)
    >>> truth.score(X_new, y_new) - model.score(X_new, y_new) < 0.02
    True
    """

    @available_if(BaseMLP._has_partial_fit)
    @fit_context(prefer_skip_nested_validation=True)
    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Train for one epoch of Adam on these rows, from the current weights.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The features.

        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The targets.

        sample_weight : array-like of shape (n_samples,), default=None
            How many times each row counts.

        Returns
        -------
        self : object
            The updated estimator.
        """
        return self._learn(X, y, sample_weight, partial=True)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the targets.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The features.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_outputs)
            The predictions; one-dimensional for a single target.
        """
        outputs = self._outputs(X)
        return outputs[:, 0] if self.n_outputs_ == 1 else outputs

    def _read(
        self, X: Any, y: Any, sample_weight: Any, *, reset: bool, **options: Any
    ) -> Rows:
        X, y, weights = check_training_data(self, X, y, sample_weight, reset)
        y = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
        self.out_activation_ = "identity"
        return Rows.weighted(X, y.reshape(len(y), -1), weights)

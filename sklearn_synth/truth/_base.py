"""What both truths share: being a fitted estimator, and drawing fresh rows."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length

from sklearn_synth._frames import Schema
from sklearn_synth._random import RandomStateLike, derive_generator, resolve_seed
from sklearn_synth._shares import Sizes, class_priors, total_rows
from sklearn_synth._sklearn import HasMethods, StrOptions, validate_params
from sklearn_synth._validation import COUNT, RANDOM_STATE, check_size
from sklearn_synth.distributions._base import Distribution
from sklearn_synth.truth._after import after
from sklearn_synth.truth._excess import CLASS_LOSSES, excess_risk
from sklearn_synth.truth._importances import feature_importances

_N_RISK_ROWS = 20_000

validate_sample = validate_params(
    {"n_samples": [COUNT, "array-like"], "random_state": RANDOM_STATE}
)


def sample_stream(random_state: RandomStateLike) -> np.random.Generator:
    """Return a stream that no generator uses, whatever its seed."""
    return derive_generator(resolve_seed(random_state), "fresh rows")


def check_rows(n_samples: Sizes, n_features: int) -> None:
    """Refuse an X that the machine cannot hold."""
    shape = total_rows(n_samples), n_features
    check_size(f"X of shape {shape} (n_samples, n_features)", *shape)


class Truth(BaseEstimator, ABC):
    """The best possible model of a distribution, for X as a schema describes it."""

    #: The generator's name and arguments that give this truth again, if any do.
    _origin: tuple[str, dict[str, Any]] | None = None

    def __init__(self, distribution: Distribution, schema: Schema) -> None:
        self._distribution = distribution
        self._schema = schema

    @property
    def n_features_in_(self) -> int:
        """The number of features."""
        return self._schema.n_columns

    @cached_property  # which can be written to, as shap's explainers do
    def feature_names_in_(self) -> np.ndarray:
        """The names of the features, if the generator gave a frame."""
        if self._schema.container == "array":
            raise AttributeError("feature_names_in_ needs as_frame=True.")
        return np.fromiter(self._schema.names, dtype=object)

    @property
    def is_series_(self) -> bool:
        """Whether the rows are in time order, with the time in the first column."""
        return self._distribution.n_times is not None

    @cached_property
    def bayes_error_(self) -> float:
        """The lowest error rate, or mean squared error, that any model can reach.

        It is computed on first use, and is the same on every run.
        """
        return self._distribution.bayes_error()

    @cached_property
    def support_(self) -> np.ndarray:
        """A boolean for each column: whether the mechanism uses it.

        A function or estimator of your own is tried on 4,096 rows to find out.
        """
        return self._distribution.support()

    def after(self, *corruptors: Any) -> Self:
        """Return the truth of rows that the corruptors have damaged, in that order.

        It predicts from damaged rows, its `bayes_error_` is the ceiling on them, and
        its `sample` draws them. See :ref:`truth_after` for what is covered, and how
        accurately.

        Parameters
        ----------
        *corruptors : corruptors, or lists or pipelines of them
            A fitted one counts as it is. An unfitted one is fitted on a large sample.
            Their ``apply_to`` is ignored, and they are not changed.

        Returns
        -------
        truth : ClassificationTruth or RegressionTruth
            The best possible model of the damaged problem.

        Raises
        ------
        NotImplementedError
            If there is no answer; the message names the two parts that clash.

        Examples
        --------
        >>> from sklearn_synth import MCARMasker, make_gaussian_mixture
        >>> *_, truth = make_gaussian_mixture(means=[[0, 0], [2, 2]], return_truth=True)
        >>> masked = truth.after(MCARMasker(0.3))
        >>> round(truth.bayes_error_, 2), round(masked.bayes_error_, 2)
        (0.08, 0.15)
        >>> masked.predict_proba([[0.0, float("nan")]]).round(3)
        array([[0.881, 0.119]])
        """
        return type(self)(*after(self._distribution, self._schema, corruptors))

    @validate_params({"method": [StrOptions({"drop", "shapley"})]})
    def feature_importances(self, method: str = "drop") -> np.ndarray:
        """Return how much each column matters to the best possible model.

        The loss is the log loss, in nats, or the squared error.

        Parameters
        ----------
        method : {"drop", "shapley"}, default="drop"
            "drop" is the rise in the best loss when that column alone is unobserved,
            so it is zero for a column that the others give away. "shapley" shares the
            whole loss that X explains among the columns, as in SAGE (Covert, Lundberg
            and Lee, 2020).

        Returns
        -------
        importances : ndarray of shape (n_features,)
            Never negative, and accurate to a few percent of the largest.

        Examples
        --------
        >>> from sklearn_synth import make_friedman1
        >>> *_, truth = make_friedman1(n_features=6, return_truth=True)
        >>> truth.feature_importances().round(1)
        array([6.5, 6.5, 2.2, 8.3, 2.1, 0. ])
        """
        return feature_importances(self._distribution, method)

    @validate_params(
        {
            "model": [HasMethods(["predict"])],
            "loss": [StrOptions({*CLASS_LOSSES, "squared_error"}), None],
        }
    )
    def excess_risk(
        self, model: Any, loss: str | None = None, *, X: Any = None
    ) -> float:
        """Return a model's expected loss less the truth's, which is never negative.

        It is taken against the true p(y | x), and not against drawn labels, so it
        varies far less than a difference of two scores.

        Parameters
        ----------
        model : fitted estimator
            It needs ``predict_proba`` for "log_loss" and "brier".
        loss : {"error", "log_loss", "brier", "squared_error"}, default=None
            By default "error" for classes, and "squared_error" for a response.
        X : array-like of shape (n_samples, n_features), default=None
            The rows to average over. By default 20,000 fresh ones, always the same;
            of a series, its times.

        Returns
        -------
        excess : float
            Zero if the model is as good as the truth.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from sklearn_synth import make_moons
        >>> X, y, truth = make_moons(500, noise=0.3, random_state=0, return_truth=True)
        >>> round(truth.excess_risk(LogisticRegression().fit(X, y)), 2)
        0.06
        """
        if X is None:
            X, _ = self.sample(self._distribution.n_times or _N_RISK_ROWS, 2**32 - 1)
        default = "squared_error" if self._distribution.classes is None else "error"
        return excess_risk(self, model, loss or default, X)

    @validate_sample
    def sample(
        self, n_samples: Sizes, random_state: RandomStateLike = None
    ) -> tuple[Any, Any]:
        """Draw fresh, independent rows; of a series, another run from time 0.

        Parameters
        ----------
        n_samples : int or array-like of shape (n_classes,)
            Number of rows. Where the generator takes one count for each class, this
            does too.
        random_state : int, RandomState, Generator or None, default=None
            Source of randomness. The generator's own seed gives fresh rows as well.

        Returns
        -------
        X : ndarray or DataFrame of shape (n_samples, n_features)
            The features, in the container that the generator gave.
        y : ndarray or Series of shape (n_samples,)
            The target.
        """
        check_rows(n_samples, self.n_features_in_)
        if not np.isscalar(n_samples):
            if not self._distribution.takes_counts:
                raise ValueError(
                    "n_samples must be one integer, as this problem has no classes "
                    f"that are drawn separately, got {n_samples!r}."
                )
            class_priors(n_samples, len(self._distribution.class_shares()))
        X, y = self._distribution.sample(n_samples, sample_stream(random_state))
        return self._schema.decode(X), self._schema.decode_target(y)

    def fit(
        self, X: Any, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn nothing, but refuse data that plainly belongs to another problem.

        Only the columns and the kind of target are checked, so damaged training data
        passes. Rescaled features pass too, and then give wrong predictions: a truth
        needs the features as the generator gave them.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Features.
        y : array-like of shape (n_samples,), default=None
            Target.
        sample_weight : array-like of shape (n_samples,), default=None
            Has no effect, as nothing is learned.

        Returns
        -------
        self : object
            The truth, unchanged.
        """
        X = self._schema.check(X)
        if y is not None:
            check_consistent_length(X, y, sample_weight)
            self._check_target(y)
        return self

    def set_params(self, **params: Any) -> Self:
        """Refuse any change: a truth describes the data that it came with.

        Parameters
        ----------
        **params : dict
            Must be empty.

        Returns
        -------
        self : object
            The truth, unchanged.
        """
        if params:
            raise ValueError(
                f"Cannot set {sorted(params)} on a truth, which would no longer match "
                "its data. Call the generator again with the new parameters."
            )
        return self

    @abstractmethod
    def _check_target(self, y: ArrayLike) -> None:
        """Raise if this problem cannot have produced `y`."""

    def _evaluate(
        self, X: Any, function: Callable[[Any], Any], *shape: int, dtype: Any = float
    ) -> np.ndarray:
        """Return a function of p(y | x) at a user's rows; `shape` is that of one."""
        X = self._schema.check(X)
        check_size(f"A result of shape {(len(X), *shape)}", len(X), *shape)
        result, start = np.empty((len(X), *shape), dtype), 0
        for block in self._schema.encode_blocks(X):
            rows = slice(start, start := start + len(block))
            result[rows] = self._distribution.evaluate(block, function)
        return result

    @classmethod
    def _get_param_names(cls) -> list[str]:
        return []

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.allow_nan = self._schema.has_gaps
        return tags

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return self._distribution.describe()

    def __dir__(self) -> list[str]:
        # scikit-learn's dir() and HTML display read every attribute that is listed,
        # which would start the integration.
        lazy = {"bayes_error_", "priors_", "support_"} - vars(self).keys()
        names = set(object.__dir__(self)) - lazy
        return [name for name in names if hasattr(self, name)]

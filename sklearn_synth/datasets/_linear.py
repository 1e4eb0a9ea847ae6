"""scikit-learn's `make_regression`, with its truth."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

from sklearn_synth._random import RandomStateLike
from sklearn_synth._validation import COUNT, check_size
from sklearn_synth.datasets._generator import generator, sklearn_seed
from sklearn_synth.distributions._copula import Copula
from sklearn_synth.distributions._functions import linear
from sklearn_synth.distributions._gaussians import split_covariance
from sklearn_synth.distributions._marginals import Normal
from sklearn_synth.truth import RegressionTruth
from sklearn_synth.truth._base import check_rows
from sklearn_synth.truth._schema import Schema


@generator(
    seed_shapes_problem=True, n_features=[COUNT], n_targets=[COUNT], coef=["boolean"]
)
def make_regression(
    n_samples: int = 100,
    n_features: int = 100,
    *,
    n_informative: int = 10,
    n_targets: int = 1,
    bias: float = 0.0,
    effective_rank: int | None = None,
    tail_strength: float = 0.5,
    noise: float = 0.0,
    shuffle: bool = True,
    coef: bool = False,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate the data of :func:`sklearn.datasets.make_regression`, with its truth.

    The coefficients depend on the seed and also on `n_samples`, so for more rows of
    the same problem, as in a learning curve, use ``truth.sample``.

    Parameters
    ----------
    n_samples : int, default=100
        Number of rows.
    n_features : int, default=100
        Number of columns.
    n_informative : int, default=10
        Number of columns with a coefficient, which is uniform on [0, 100].
    n_targets : int, default=1
        Number of columns of y. A truth needs 1.
    bias : float, default=0.0
        The intercept.
    effective_rank : int, default=None
        About how many directions hold most of the variance of X. By default the
        columns are independent and standard normal.
    tail_strength : float, default=0.5
        With `effective_rank`, the weight of the other directions, in [0, 1].
    noise : float, default=0.0
        Standard deviation of the Gaussian error.
    shuffle : bool, default=True
        Whether rows and columns come in random order.
    coef : bool, default=False
        Whether to return the coefficients too.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness, for the problem as well as the rows. With one seed, only
        the noise differs between levels, but a `noise` of 0 is shuffled differently.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series, or a DataFrame of several targets.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, n_features)
        The features.
    y : ndarray, Series or DataFrame of shape (n_samples,) or (n_samples, n_targets)
        The responses.
    coef : ndarray of shape (n_features,) or (n_features, n_targets)
        The coefficients, if `coef` is true.
    truth : RegressionTruth
        The best possible regressor, with ``coef_`` and ``intercept_``, if
        `return_truth` is true.

    Notes
    -----
    With `effective_rank`, scikit-learn makes the rows together, so that X has given
    singular values. The truth's predictions stay exact. It takes the rows for
    independent Gaussians with the covariance of X, which is their limit for many rows.

    Examples
    --------
    >>> from sklearn_synth import make_regression
    >>> X, y, truth = make_regression(
    ...     450, 1, bias=3, noise=10, random_state=42, return_truth=True
    ... )
    >>> truth.coef_.round(3), truth.intercept_, truth.bayes_error_
    (array([89.679]), 3.0, 100.0)
    """
    if return_truth and n_targets > 1:
        raise ValueError(
            f"return_truth needs n_targets=1, got {n_targets}, as a truth describes one"
            " target. With coef=True, the best prediction of all is X @ coef + bias."
        )
    check_rows(n_samples, n_features)
    check_size("So many n_targets", max(n_samples, n_features), n_targets)
    X, y, slopes = datasets.make_regression(
        n_samples,
        n_features,
        n_informative=n_informative,
        n_targets=n_targets,
        bias=bias,
        effective_rank=effective_rank,
        tail_strength=tail_strength,
        noise=noise,
        shuffle=shuffle,
        coef=True,
        random_state=sklearn_seed(random_state),
    )
    schema = Schema.numeric(X.shape[1], as_frame)
    y = y.reshape(len(X), n_targets)  # scikit-learn squeezes a single row away.
    if n_targets == 1:
        y = schema.decode_target(y[:, 0])
    elif as_frame:
        y = pd.DataFrame(y).add_prefix("target")
    outputs = [schema.decode(X), y, slopes][: 3 if coef else 2]
    if return_truth:
        features = _features(X, is_independent=effective_rank is None)
        problem = linear(features, slopes.flatten(), float(bias), float(noise))
        truth: Any = RegressionTruth(problem, schema)
        truth.coef_, truth.intercept_ = slopes.flatten(), float(bias)
        outputs.append(truth)
    return tuple(outputs)


def _features(X: np.ndarray, is_independent: bool) -> Copula:
    if is_independent:
        return Copula([Normal()] * X.shape[1])
    check_size("The covariance of this truth", X.shape[1], X.shape[1])
    # The singular values were set, so this is the covariance and no estimate of it.
    stds, correlation = split_covariance(X.T @ X / len(X))
    return Copula([Normal(0.0, std) for std in stds.tolist()], correlation)

"""Classes that are made of Gaussian clusters."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import datasets

from sklearn_synth._random import RandomStateLike
from sklearn_synth._shares import Sizes, check_numbers, check_shares, class_priors
from sklearn_synth._validation import COUNT, NON_NEGATIVE
from sklearn_synth.datasets._generator import (
    CLASS_SIZES,
    call_sklearn,
    deliver,
    draw,
    generator,
)
from sklearn_synth.distributions._gaussians import split_covariance
from sklearn_synth.distributions._mixture import Mixture

# On the scale of correlations; wide enough for matrices that were stored as float32.
_MATRIX_TOLERANCE = 1e-6


@generator(
    n_samples=CLASS_SIZES,
    means=["array-like"],
    covariances=[NON_NEGATIVE, "array-like"],
    labels=["array-like", None],
    weights=["array-like", None],
)
def make_gaussian_mixture(
    n_samples: Sizes = 600,
    *,
    means: ArrayLike = ((-1.5, -1.0), (1.5, -1.0), (0.0, 1.5)),
    covariances: ArrayLike = 1.0,
    labels: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    shuffle: bool = True,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate classes from Gaussian components with given means and covariances.

    Parameters
    ----------
    n_samples : int or array-like of shape (n_classes,), default=600
        A total, or one count per class. Counts also set the priors of the truth.
    means : array-like of shape (n_components, n_features)
        The centre of each component. The default is three overlapping clusters in
        the plane.
    covariances : float or array-like, default=1.0
        One variance for all, one variance per component, one matrix of shape
        (n_features, n_features) for all, or one matrix per component. Zero variances
        and singular matrices work.
    labels : array-like of int of shape (n_components,), default=None
        The class of each component. By default each is a class of its own.
    weights : array-like of shape (n_components,), default=None
        The share of each component, summing to 1. Row counts follow by largest
        remainder. By default the classes are equal, and so are the components of a
        class. With one count per class, weights only divide each class's rows.
    shuffle : bool, default=True
        Whether rows come in random order, or sorted by class.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, each row keeps its component and its
        standard normal draw when `means` or `covariances` change.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, n_features)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The class labels.
    truth : ClassificationTruth
        The best possible classifier, if `return_truth` is true.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_synth import make_gaussian_mixture
    >>> X, y, truth = make_gaussian_mixture(
    ...     means=[[-2, 0], [2, 0]], random_state=0, return_truth=True
    ... )
    >>> round(truth.bayes_error_, 5)
    0.02275
    >>> X, y = make_gaussian_mixture(30, weights=[0.1, 0.2, 0.7], random_state=0)
    >>> np.bincount(y)
    array([ 3,  6, 21])
    """
    means = _check_centers(means, "means")
    labels = _check_labels(labels, len(means))
    n_classes = len(np.unique(labels))
    priors = class_priors(n_samples, n_classes)
    if weights is not None:
        weights = check_shares(weights, "weights", (len(means),))
        if priors is not None and n_classes == len(means):
            raise ValueError(
                "n_samples gives a count for every component, which leaves nothing "
                "for weights to decide. Pass a total, or leave weights out."
            )
    covariances = _check_covariances(covariances, *means.shape)
    mixture = Mixture(means, covariances, labels, weights, priors)
    X, y = draw(mixture, n_samples, random_state, shuffle=shuffle)
    return deliver(X, y, mixture, return_truth, as_frame)


def _check_labels(labels: ArrayLike | None, n_components: int) -> np.ndarray:
    array = np.arange(n_components) if labels is None else np.asarray(labels)
    if array.shape != (n_components,) or array.dtype.kind not in "biu":
        raise ValueError(
            f"labels must be one integer for each of the {n_components} rows of "
            f"means, got {labels!r}."
        )
    return array.astype(np.int64)


def _check_covariances(
    covariances: ArrayLike, n_components: int, n_features: int
) -> np.ndarray:
    """Return one variance, or one matrix, for each component."""
    array = check_numbers(covariances, "covariances")
    matrix = (n_features, n_features)
    if array.shape in [(), (n_components,)]:
        if (array < 0).any():
            raise ValueError(f"covariances must not be negative, got {array}.")
        return np.full(n_components, array)
    if array.shape not in [matrix, (n_components, *matrix)]:
        raise ValueError(
            f"covariances must be a number, or have shape {(n_components,)}, {matrix} "
            f"or {(n_components, *matrix)} to match means, got {array.shape}."
        )
    for covariance in array.reshape(-1, *matrix):
        if not is_covariance(covariance):
            raise ValueError(
                "Each matrix in covariances must be symmetric and positive "
                f"semi-definite, got\n{covariance}."
            )
    return np.broadcast_to(array, (n_components, *matrix))


def is_covariance(matrix: np.ndarray) -> bool:
    if (np.diag(matrix) < 0).any():
        return False
    _, correlation = split_covariance(matrix)
    return bool(
        abs(correlation - correlation.T).max() <= _MATRIX_TOLERANCE
        and np.linalg.eigvalsh(correlation)[0] >= -_MATRIX_TOLERANCE
    )


@generator(
    seed_shapes_problem=True,
    n_samples=CLASS_SIZES,
    n_features=[COUNT],
    centers=[COUNT, "array-like", None],
    cluster_std=[NON_NEGATIVE, "array-like"],
    center_box=["array-like"],
    return_centers=["boolean"],
)
def make_blobs(
    n_samples: Sizes = 100,
    n_features: int = 2,
    *,
    centers: ArrayLike | None = None,
    cluster_std: ArrayLike = 1.0,
    center_box: tuple[float, float] = (-10.0, 10.0),
    shuffle: bool = True,
    random_state: RandomStateLike = None,
    return_centers: bool = False,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate the data of :func:`sklearn.datasets.make_blobs`, with its truth.

    Parameters
    ----------
    n_samples : int or array-like of shape (n_centers,), default=100
        A total, split evenly among the classes, or one count per class. Counts also
        set the priors of the truth.
    n_features : int, default=2
        Number of features, unless `centers` is an array.
    centers : int or array-like of shape (n_centers, n_features), default=None
        The centres, or how many to draw. By default 3, or one for each count.
    cluster_std : float or array-like of shape (n_centers,), default=1.0
        Standard deviation of the clusters.
    center_box : (float, float), default=(-10.0, 10.0)
        The range of each coordinate of drawn centres.
    shuffle : bool, default=True
        Whether rows come in random order, or sorted by class.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. A seed gives the same centres for any number of rows.
    return_centers : bool, default=False
        Whether to return the centres too.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, n_features)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The class labels.
    centers : ndarray of shape (n_centers, n_features)
        The centres, if `return_centers` is true.
    truth : ClassificationTruth
        The best possible classifier, if `return_truth` is true.

    See Also
    --------
    make_gaussian_mixture : Full covariances, and several clusters for a class.

    Examples
    --------
    >>> from sklearn_synth import make_blobs
    >>> X, y, truth = make_blobs(centers=[[0, 0], [4, 0]], return_truth=True)
    >>> round(truth.bayes_error_, 5)
    0.02275
    """
    _check_spreads(cluster_std, center_box)
    if np.iterable(centers):
        n_features = _check_centers(centers, "centers").shape[1]
    options = locals() | {"center_box": tuple(center_box), "return_centers": True}
    X, y, centers = call_sklearn(datasets.make_blobs, options)
    means = np.array(centers, dtype=np.float64)
    # Full matrices can be large, so they are made only for a truth.
    spreads = _covariances(cluster_std, *means.shape) if return_truth else means[:0]
    priors = class_priors(n_samples, len(means))
    blobs = Mixture(means, spreads, np.arange(len(means)), priors=priors)
    X, y, *rest = deliver(X, y, blobs, return_truth, as_frame)
    return (X, y, centers, *rest) if return_centers else (X, y, *rest)


def _check_spreads(cluster_std: Any, center_box: Any) -> None:
    """Refuse what scikit-learn would turn into NaN."""
    if len(check_numbers(center_box, "center_box")) != 2:
        raise ValueError(f"center_box must be a pair (low, high), got {center_box!r}.")
    for std in [cluster_std] if np.isscalar(cluster_std) else cluster_std:
        if (check_numbers(std, "cluster_std") < 0).any():
            raise ValueError(f"cluster_std must not be negative, got {cluster_std!r}.")


def _check_centers(centers: ArrayLike, name: str) -> np.ndarray:
    points = check_numbers(centers, name)
    if points.ndim != 2 or not points.size:
        raise ValueError(
            f"{name} must have shape (n_components, n_features), got {points.shape}."
        )
    return points


def _covariances(cluster_std: Any, n_centers: int, n_features: int) -> np.ndarray:
    stds = [cluster_std] * n_centers if np.isscalar(cluster_std) else list(cluster_std)
    if all(np.ndim(std) == 0 for std in stds):
        return np.array(stds, dtype=np.float64) ** 2
    # scikit-learn also takes one deviation per feature for a cluster.
    return np.array([np.diag(np.full(n_features, std, float) ** 2) for std in stds])

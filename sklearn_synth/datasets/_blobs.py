"""scikit-learn's Gaussian blobs, with their truth."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import datasets

from sklearn_synth._random import RandomStateLike
from sklearn_synth._shares import Sizes, check_numbers, class_priors
from sklearn_synth._validation import COUNT, NON_NEGATIVE, check_size
from sklearn_synth.datasets._generator import (
    CLASS_SIZES,
    deliver,
    generator,
    sklearn_seed,
    sklearn_sizes,
)
from sklearn_synth.distributions._mixture import Mixture
from sklearn_synth.truth._base import check_rows
from sklearn_synth.truth._schema import Schema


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
    _check_blobs(n_samples, n_features, centers, cluster_std, center_box)
    X, y, centers = datasets.make_blobs(
        sklearn_sizes(n_samples),
        n_features,
        centers=centers,
        cluster_std=cluster_std,
        center_box=tuple(center_box),
        shuffle=shuffle,
        random_state=sklearn_seed(random_state),
        return_centers=True,
    )
    means = np.array(centers, dtype=np.float64)
    # Full matrices can be large, so they are made only for a truth.
    blobs = Mixture(
        means,
        _blob_covariances(cluster_std, *means.shape) if return_truth else np.empty(0),
        np.arange(len(means), dtype=np.int64),
        priors=class_priors(n_samples, len(means)),
    )
    schema = Schema.numeric(X.shape[1], as_frame)
    X, y, *rest = deliver(X, y.astype(np.int64), blobs, schema, return_truth)
    return (X, y, centers, *rest) if return_centers else (X, y, *rest)


def _check_blobs(
    n_samples: Sizes, n_features: int, centers: Any, cluster_std: Any, center_box: Any
) -> None:
    """Refuse what scikit-learn would turn into NaN, or into an absurd allocation."""
    if isinstance(centers, Integral):
        class_priors(1, int(centers))
        check_size("So many centers", int(centers), n_features)
    elif centers is not None:
        shape = check_numbers(centers, "centers").shape
        if len(shape) != 2:
            raise ValueError(
                f"centers must have shape (n_centers, n_features), got {shape}."
            )
        n_features = shape[1]
    check_rows(n_samples, n_features)
    if len(check_numbers(center_box, "center_box")) != 2:
        raise ValueError(f"center_box must be a pair (low, high), got {center_box!r}.")
    for std in [cluster_std] if np.isscalar(cluster_std) else cluster_std:
        if (check_numbers(std, "cluster_std") < 0).any():
            raise ValueError(f"cluster_std must not be negative, got {cluster_std!r}.")


def _blob_covariances(cluster_std: Any, n_centers: int, n_features: int) -> np.ndarray:
    stds = [cluster_std] * n_centers if np.isscalar(cluster_std) else list(cluster_std)
    if all(np.ndim(std) == 0 for std in stds):
        return np.array(stds, dtype=np.float64) ** 2
    # scikit-learn also takes one deviation per feature for a cluster.
    check_size("Covariances for this cluster_std", n_centers, n_features, n_features)
    return np.array([np.diag(np.full(n_features, std, float) ** 2) for std in stds])

"""scikit-learn's `make_classification`, with its truth."""

import copy
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import datasets
from sklearn.utils import check_random_state

from sklearn_synth._random import RandomStateLike
from sklearn_synth._shares import class_priors
from sklearn_synth._validation import COUNT, check_size
from sklearn_synth.datasets._classification_draws import recover_clusters
from sklearn_synth.datasets._generator import generator, sklearn_seed
from sklearn_synth.truth import ClassificationTruth
from sklearn_synth.truth._base import check_rows
from sklearn_synth.truth._schema import Schema


@generator(
    seed_shapes_problem=True,
    n_features=[COUNT],
    n_classes=[COUNT],
    n_clusters_per_class=[COUNT],
)
def make_classification(
    n_samples: int = 100,
    n_features: int = 20,
    *,
    n_informative: int = 2,
    n_redundant: int = 2,
    n_repeated: int = 0,
    n_classes: int = 2,
    n_clusters_per_class: int = 2,
    weights: ArrayLike | None = None,
    flip_y: float = 0.01,
    class_sep: float = 1.0,
    hypercube: bool = True,
    shift: ArrayLike | None = 0.0,
    scale: ArrayLike | None = 1.0,
    shuffle: bool = True,
    random_state: RandomStateLike = None,
    return_X_y: bool = True,
    return_truth: bool = False,
    as_frame: bool = False,
) -> Any:
    """Generate :func:`sklearn.datasets.make_classification`'s data, with its truth.

    Each class is a mixture of Gaussian clusters with random covariances. These depend
    on the seed and also on `n_samples`, so for more rows of the same problem, as in a
    learning curve, use ``truth.sample``.

    Parameters
    ----------
    n_samples : int, default=100
        Number of rows.
    n_features : int, default=20
        Number of columns. Those left over by the next three are pure noise.
    n_informative : int, default=2
        Number of columns in which the clusters lie.
    n_redundant : int, default=2
        Number of linear combinations of the informative columns.
    n_repeated : int, default=0
        Number of copies of informative or redundant columns.
    n_classes : int, default=2
        Number of classes.
    n_clusters_per_class : int, default=2
        Number of clusters in each class.
    weights : array-like of shape (n_classes,) or (n_classes - 1,), default=None
        The share of each class before labels are flipped; by default, equal.
    flip_y : float, default=0.01
        The chance that a label is drawn anew, from all classes alike.
    class_sep : float, default=1.0
        Half the side of the cube at whose corners the clusters lie.
    hypercube : bool, default=True
        Whether the centres stay at the corners, or shrink by random factors.
    shift : float, array-like of shape (n_features,) or None, default=0.0
        Added to the columns. None draws it from [-class_sep, class_sep].
    scale : float, array-like of shape (n_features,) or None, default=1.0
        Multiplies the shifted columns. None draws it from [1, 101].
    shuffle : bool, default=True
        Whether rows and columns come in random order.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness, for the problem as well as the rows.
    return_X_y : bool, default=True
        If false, scikit-learn's ``Bunch`` takes the place of X and y.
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
        The best possible classifier of the flipped labels, if `return_truth` is true.
        Its ``support_`` marks the informative columns.

    Examples
    --------
    >>> from sklearn_synth import make_classification
    >>> X, y, truth = make_classification(
    ...     20_000, shuffle=False, random_state=0, return_truth=True
    ... )
    >>> round(1 - truth.bayes_error_, 2)
    0.89
    >>> truth.support_.nonzero()[0]
    array([0, 1])
    """
    options = dict(locals())
    del options["return_truth"], options["as_frame"]
    check_rows(n_samples, n_features)
    class_priors(1, n_classes)
    check_size("So many clusters", n_classes, n_clusters_per_class, n_features)
    if isinstance(weights, tuple):  # scikit-learn fails on one.
        options["weights"] = list(weights)
    options["random_state"] = seed = sklearn_seed(random_state)
    unused = copy.deepcopy(check_random_state(seed)) if return_truth else None
    data = datasets.make_classification(**options)
    X, y = data if return_X_y else (data.X, data.y)
    schema = Schema.numeric(X.shape[1], as_frame)
    pair = schema.decode(X), schema.decode_target(y.astype(np.int64, copy=False))
    if not return_X_y:
        data.X, data.y = pair
    if unused is None:
        return pair if return_X_y else data
    clusters = recover_clusters(X, SimpleNamespace(**options), unused)
    return *(pair if return_X_y else [data]), ClassificationTruth(clusters, schema)

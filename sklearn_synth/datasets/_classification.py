"""scikit-learn's `make_classification`, with its truth.

scikit-learn does not return the clusters behind its rows. They are found by drawing its
random numbers again, from a copy of its random state. The result is checked against its
rows, so a change in scikit-learn cannot go unnoticed.
"""

import copy
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import datasets
from sklearn.utils import check_random_state
from sklearn.utils.random import sample_without_replacement

from sklearn_synth._random import RandomStateLike, resolve_seed
from sklearn_synth._shares import check_numbers
from sklearn_synth.datasets._generator import call_sklearn, deliver, generator
from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._clusters import Clusters
from sklearn_synth.distributions.damage._noisy_target import LabelNoise

_N_CHECKED = 50


@generator(seed_shapes_problem=True)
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
    if isinstance(weights, tuple):  # scikit-learn fails on one.
        weights = list(weights)
    if isinstance(random_state, np.random.Generator):
        random_state = resolve_seed(random_state)
    options = dict(locals())
    unused = copy.deepcopy(check_random_state(random_state)) if return_truth else None
    data = call_sklearn(datasets.make_classification, options)
    X, y = data if return_X_y else (data.X, data.y)
    clusters: Any = unused and _recover_clusters(X, SimpleNamespace(**options), unused)
    X, y, *truth = deliver(X, y, clusters, return_truth, as_frame)
    if return_X_y:
        return X, y, *truth
    data.X, data.y = X, y
    return (data, *truth) if truth else data


def _recover_clusters(
    X: np.ndarray, options: SimpleNamespace, rng: np.random.RandomState
) -> Distribution:
    """Return the distribution of X, which these options and this state gave.

    A row of cluster k is ``means[k] + z @ factors[k] + noise * stds``, where z has a
    standard normal for each informative column, and noise one for each column.
    """
    shares, (n_rows, n_features) = _cluster_shares(options), X.shape
    n_classes, n_informative = options.n_classes, options.n_informative
    centers = _draw_centers(options, rng)
    z = rng.standard_normal((n_rows, n_informative))
    shapes = rng.uniform(-1, 1, (len(centers), n_informative, n_informative))
    mixing = _draw_mixing(options, rng)
    n_used = mixing.shape[1]
    noise = rng.standard_normal((n_rows, n_features - n_used))
    rng.randint(n_classes, size=(rng.random(n_rows) < options.flip_y).sum())
    shift, scale = _draw_units(options, rng)
    rows, columns = np.arange(n_rows), np.arange(n_features)
    if options.shuffle:
        rng.shuffle(rows)
        rng.shuffle(columns)

    mixing = np.pad(mixing, [(0, 0), (0, n_features - n_used)])
    means = ((centers @ mixing + shift) * scale)[:, columns]
    factors = (shapes @ mixing * scale)[:, :, columns]
    stds = scale[columns] * (columns >= n_used)
    first = rows[:_N_CHECKED]
    noise = np.pad(noise[first], [(0, 0), (n_used, 0)])[:, columns]
    _check_rows(X[:_N_CHECKED], means[:, None] + z[first] @ factors + noise * stds)

    covariances = factors.swapaxes(1, 2) @ factors + np.diag(stds**2)
    labels, informative = np.arange(len(shares)) % n_classes, columns < n_informative
    clusters = Clusters(means, covariances, labels, shares, informative=informative)
    if not (flip := float(options.flip_y)):
        return clusters
    # A flipped label is drawn anew, so it may stay what it was.
    return LabelNoise(clusters, (1 - flip) * np.eye(n_classes) + flip / n_classes)


def _check_rows(X: np.ndarray, rebuilt: np.ndarray) -> None:
    """Each row must be in `rebuilt`, of shape (n_clusters, n_rows, n_features)."""
    matches = abs(rebuilt - X) <= 1e-9 * abs(rebuilt).max(axis=(0, 1))
    if not matches.all(axis=2).any(axis=0).all():
        raise NotImplementedError(
            "return_truth cannot find the clusters behind these rows: this version of "
            "scikit-learn draws them in an unknown way. Use make_gaussian_mixture."
        )


def _cluster_shares(options: SimpleNamespace) -> np.ndarray:
    """Return the share of the rows that scikit-learn gives to each cluster."""
    n_classes, n_each = options.n_classes, options.n_clusters_per_class
    weights = np.full(n_classes, 1 / n_classes)
    if options.weights is not None:
        weights = check_numbers(options.weights, "weights")
        weights = np.append(weights, 1 - weights.sum())[:n_classes]
    if (weights < -1e-9).any():
        raise ValueError(
            f"return_truth needs class shares, and weights gives negative ones: "
            f"{weights}."
        )
    shares = np.tile(weights.clip(0), n_each) / n_each
    # Rows left over go to all clusters alike; too many are cut from the last ones.
    shares += max(1 - shares.sum(), 0) / len(shares)
    return np.diff(np.minimum(shares.cumsum(), 1), prepend=0)


def _draw_centers(options: SimpleNamespace, rng: np.random.RandomState) -> np.ndarray:
    """Draw distinct corners of a cube; past 30 dimensions, the first are free."""
    n_clusters = options.n_classes * options.n_clusters_per_class
    n_bits = min(options.n_informative, 30)
    free = rng.randint(2, size=(n_clusters, options.n_informative - n_bits))
    corners = sample_without_replacement(2**n_bits, n_clusters, random_state=rng)
    bits = np.hstack([free, corners[:, None] >> np.arange(n_bits)[::-1] & 1])
    centers = (2.0 * bits - 1) * options.class_sep
    if not options.hypercube:
        centers *= rng.random((n_clusters, 1))
        centers *= rng.random(options.n_informative)
    return centers


def _draw_mixing(options: SimpleNamespace, rng: np.random.RandomState) -> np.ndarray:
    """Map the informative columns to themselves, the redundant and the repeated."""
    redundant = rng.uniform(-1, 1, (options.n_informative, options.n_redundant))
    mixing = np.hstack([np.eye(options.n_informative), redundant])
    copied = (mixing.shape[1] - 1) * rng.random(options.n_repeated) + 0.5
    return np.hstack([mixing, mixing[:, copied.astype(np.intp)]])


def _draw_units(
    options: SimpleNamespace, rng: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    shift, scale, n_features = options.shift, options.scale, options.n_features
    if shift is None:
        shift = rng.uniform(-1, 1, n_features) * options.class_sep
    if scale is None:
        scale = rng.uniform(1, 101, n_features)
    shift, scale = check_numbers(shift, "shift"), check_numbers(scale, "scale")
    if max(shift.size, scale.size) > n_features or not scale.all():
        raise ValueError(
            "return_truth needs one shift and one scale for each column, and no scale "
            "of 0, which would erase its column."
        )
    return np.full(n_features, shift.ravel()), np.full(n_features, scale.ravel())

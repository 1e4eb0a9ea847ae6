"""Classification problems that are defined by the shape of their boundary."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn import datasets

from sklearn_synth._random import RandomStateLike, derive_generator, resolve_seed
from sklearn_synth._shares import Sizes, class_priors
from sklearn_synth._sklearn import Interval
from sklearn_synth._validation import COUNT, NON_NEGATIVE, POSITIVE
from sklearn_synth.datasets._generator import (
    CLASS_SIZES,
    call_sklearn,
    deliver,
    draw,
    generator,
)
from sklearn_synth.distributions._arcs import Circles, Moons, Spirals
from sklearn_synth.distributions._margin import Margin
from sklearn_synth.distributions._xor import XOR
from sklearn_synth.truth._base import check_rows


@generator(
    n_samples=CLASS_SIZES,
    n_classes=[Interval(Integral, 2, None, closed="left")],
    n_turns=[NON_NEGATIVE],
)
def make_spirals(
    n_samples: Sizes = 600,
    *,
    n_classes: int = 3,
    n_turns: float = 1.5,
    noise: float = 0.08,
    shuffle: bool = True,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate interleaved spirals, one for each class.

    A point of class k has a radius r that is uniform on [0.15, 1], and the angle
    ``2 pi (n_turns r + k / n_classes)``. Gaussian noise is added to both coordinates.

    Parameters
    ----------
    n_samples : int or array-like of shape (n_classes,), default=600
        A total, split evenly among the classes, or one count per class. Counts also
        set the priors of the truth.
    n_classes : int, default=3
        Number of spirals.
    n_turns : float, default=1.5
        Turns per unit of radius. Neighbouring arms are ``1 / (n_turns n_classes)``
        apart.
    noise : float, default=0.08
        Standard deviation of the noise.
    shuffle : bool, default=True
        Whether rows come in random order, or sorted by class.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, only the noise differs between levels.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, 2)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The class labels.
    truth : ClassificationTruth
        The best possible classifier, if `return_truth` is true.

    Examples
    --------
    >>> from sklearn_synth import make_spirals
    >>> X, y, truth = make_spirals(random_state=0, return_truth=True)
    >>> X.shape
    (600, 2)
    >>> round(truth.bayes_error_, 2)
    0.15
    """
    priors = class_priors(n_samples, n_classes)
    spirals = Spirals(int(n_classes), float(n_turns), float(noise), priors)
    X, y = draw(spirals, n_samples, random_state, shuffle=shuffle)
    return deliver(X, y, spirals, return_truth, as_frame)


@generator(n_samples=CLASS_SIZES)
def make_xor(
    n_samples: Sizes = 600,
    *,
    noise: float = 0.05,
    shuffle: bool = True,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate two classes that neither feature separates by itself.

    Clean points are uniform on the square [-1, 1] x [-1, 1], and are of class 1 where
    the product of their coordinates is positive. Gaussian noise then moves the points,
    and leaves the labels.

    Parameters
    ----------
    n_samples : int or array-like of shape (2,), default=600
        A total, split evenly among the classes, or one count per class. Counts also
        set the priors of the truth.
    noise : float, default=0.05
        Standard deviation of the noise.
    shuffle : bool, default=True
        Whether rows come in random order, or sorted by class.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, only the noise differs between levels.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, 2)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The class labels.
    truth : ClassificationTruth
        The best possible classifier, if `return_truth` is true.

    Examples
    --------
    >>> from sklearn_synth import make_xor
    >>> X, y = make_xor(noise=0, random_state=0)
    >>> bool(((X[:, 0] * X[:, 1] > 0) == y).all())
    True
    """
    xor = XOR(float(noise), class_priors(n_samples, 2))
    X, y = draw(xor, n_samples, random_state, shuffle=shuffle)
    return deliver(X, y, xor, return_truth, as_frame)


@generator(
    seed_shapes_problem=True,
    n_samples=CLASS_SIZES,
    n_features=[COUNT],
    margin=[POSITIVE],
)
def make_margin(
    n_samples: Sizes = 200,
    *,
    n_features: int = 2,
    margin: float = 1.0,
    noise: float = 0.0,
    shuffle: bool = True,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate two classes with an empty band between them.

    A standard normal cloud is cut along a random hyperplane, and its halves are pulled
    `margin` apart. The first row of each class lies on an edge of the band, facing the
    other, so without noise the hyperplane is exactly the one that a hard-margin
    support vector machine should find. The posterior describes the cloud, and gives
    those two rows no extra weight.

    Parameters
    ----------
    n_samples : int or array-like of shape (2,), default=200
        A total, split evenly among the classes, or one count per class. Counts also
        set the priors of the truth.
    n_features : int, default=2
        Number of features.
    margin : float, default=1.0
        Full width of the band.
    noise : float, default=0.0
        Standard deviation of Gaussian noise, which moves points into the band.
    shuffle : bool, default=True
        Whether rows come in random order, or sorted by class.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. A seed gives the same hyperplane for any `n_samples`,
        `margin` and `noise`.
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
        The best possible classifier, if `return_truth` is true. The hyperplane is
        ``X @ coef_.T + intercept_ = 0``. As in scikit-learn's linear classifiers,
        ``coef_`` has shape (1, n_features) and ``intercept_`` (1,); ``coef_`` has
        unit length.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.svm import SVC
    >>> from sklearn_synth import make_margin
    >>> X, y = make_margin(margin=0.5, random_state=0)
    >>> svm = SVC(kernel="linear", C=1e6).fit(X, y)
    >>> print(round(2 / np.linalg.norm(svm.coef_), 2))
    0.5
    """
    check_rows(n_samples, n_features)
    priors = class_priors(n_samples, 2)
    rng = derive_generator(resolve_seed(random_state), "hyperplane")
    intercept = rng.uniform(-1, 1)
    normal = rng.standard_normal(n_features)
    normal /= np.linalg.norm(normal)
    band = Margin(normal, intercept, float(margin), float(noise), priors)
    hyperplane = {"coef_": normal[None].copy(), "intercept_": np.array([intercept])}
    X, y = draw(band, n_samples, random_state, shuffle=shuffle)
    return deliver(X, y, band, return_truth, as_frame, None, **hyperplane)


@generator(n_samples=CLASS_SIZES, noise=[NON_NEGATIVE, None])
def make_moons(
    n_samples: Sizes = 100,
    *,
    shuffle: bool = True,
    noise: float | None = None,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate the data of :func:`sklearn.datasets.make_moons`, with its truth.

    Parameters
    ----------
    n_samples : int or array-like of shape (2,), default=100
        A total, split evenly among the classes, or one count per class. Counts also
        set the priors of the truth.
    shuffle : bool, default=True
        Whether rows come in random order, or sorted by class.
    noise : float, default=None
        Standard deviation of the Gaussian noise.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, only the noise differs between levels.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, 2)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The class labels.
    truth : ClassificationTruth
        The best possible classifier, if `return_truth` is true.

    Notes
    -----
    scikit-learn spaces the clean points evenly. The truth spreads them uniformly along
    the same curves, which is the limit of many rows and does not depend on
    `n_samples`; its ``sample`` draws from that. The two differ only where the noise is
    smaller than the spacing.

    Examples
    --------
    >>> from sklearn_synth import make_moons
    >>> X, y, truth = make_moons(noise=0.18, random_state=0, return_truth=True)
    >>> round(truth.bayes_error_, 2)
    0.02
    """
    X, y = call_sklearn(datasets.make_moons, locals())
    arcs = Moons(float(noise or 0), class_priors(n_samples, 2))
    return deliver(X, y, arcs, return_truth, as_frame)


@generator(
    n_samples=CLASS_SIZES,
    noise=[NON_NEGATIVE, None],
    factor=[Interval(Real, 0, 1, closed="left")],
)
def make_circles(
    n_samples: Sizes = 100,
    *,
    shuffle: bool = True,
    noise: float | None = None,
    random_state: RandomStateLike = None,
    factor: float = 0.8,
    return_truth: bool = False,
    as_frame: bool = False,
) -> tuple[Any, ...]:
    """Generate the data of :func:`sklearn.datasets.make_circles`, with its truth.

    Parameters
    ----------
    n_samples : int or array-like of shape (2,), default=100
        A total, split evenly among the classes, or one count per class. Counts also
        set the priors of the truth.
    shuffle : bool, default=True
        Whether rows come in random order, or sorted by class.
    noise : float, default=None
        Standard deviation of the Gaussian noise.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. With one seed, only the noise differs between levels.
    factor : float, default=0.8
        Radius of the inner circle, class 1, in [0, 1). The outer one has radius 1.
    return_truth : bool, default=False
        Whether to return the truth too.
    as_frame : bool, default=False
        Whether X is a DataFrame and y a Series.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, 2)
        The features.
    y : ndarray or Series of shape (n_samples,)
        The class labels.
    truth : ClassificationTruth
        The best possible classifier, if `return_truth` is true.

    Notes
    -----
    scikit-learn spaces the clean points evenly. The truth spreads them uniformly along
    the same curves, which is the limit of many rows and does not depend on
    `n_samples`; its ``sample`` draws from that. The two differ only where the noise is
    smaller than the spacing.

    Examples
    --------
    >>> from sklearn_synth import make_circles
    >>> X, y, truth = make_circles(noise=0.1, factor=0.5, return_truth=True)
    >>> truth.predict([[0.0, 0.6], [0.9, 0.0]])
    array([1, 0])
    """
    X, y = call_sklearn(datasets.make_circles, locals())
    arcs = Circles(float(factor), float(noise or 0), class_priors(n_samples, 2))
    return deliver(X, y, arcs, return_truth, as_frame)

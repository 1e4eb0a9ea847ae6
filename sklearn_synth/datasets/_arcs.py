"""scikit-learn's moons and circles, with their truths."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn import datasets

from sklearn_synth._random import RandomStateLike
from sklearn_synth._shares import Sizes, class_priors
from sklearn_synth._sklearn import Interval
from sklearn_synth._validation import NON_NEGATIVE
from sklearn_synth.datasets._generator import (
    CLASS_SIZES,
    deliver,
    generator,
    sklearn_seed,
    sklearn_sizes,
)
from sklearn_synth.distributions._arcs import Circles, Moons
from sklearn_synth.truth._base import check_rows
from sklearn_synth.truth._schema import Schema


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
    arcs = Moons(float(noise or 0), class_priors(n_samples, 2))
    check_rows(n_samples, 2)
    X, y = datasets.make_moons(
        sklearn_sizes(n_samples),
        shuffle=shuffle,
        noise=noise,
        random_state=sklearn_seed(random_state),
    )
    y = y.astype(np.int64, copy=False)
    return deliver(X, y, arcs, Schema.numeric(2, as_frame), return_truth)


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
    arcs = Circles(float(factor), float(noise or 0), class_priors(n_samples, 2))
    check_rows(n_samples, 2)
    X, y = datasets.make_circles(
        sklearn_sizes(n_samples),
        shuffle=shuffle,
        noise=noise,
        random_state=sklearn_seed(random_state),
        factor=factor,
    )
    y = y.astype(np.int64, copy=False)
    return deliver(X, y, arcs, Schema.numeric(2, as_frame), return_truth)

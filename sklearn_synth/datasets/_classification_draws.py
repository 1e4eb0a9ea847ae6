"""The clusters behind scikit-learn's `make_classification`, which it does not return.

They are found by drawing its random numbers again, from a copy of its random state. The
result is checked against its rows, so a change in scikit-learn cannot go unnoticed.
"""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from sklearn.utils.random import sample_without_replacement

from sklearn_synth._shares import check_numbers
from sklearn_synth._validation import check_size
from sklearn_synth.distributions._base import Distribution
from sklearn_synth.distributions._clusters import Clusters
from sklearn_synth.distributions.damage._noisy_target import LabelNoise

_N_CHECKED = 50


@dataclass(frozen=True)
class _Draws:
    """A row of cluster k is ``means[k] + z @ factors[k]``, plus its useless noise."""

    means: np.ndarray  # (n_clusters, n_features)
    factors: np.ndarray  # (n_clusters, n_informative, n_features)
    useless_std: np.ndarray  # (n_features,)
    informative: np.ndarray  # (n_features,)
    z: np.ndarray  # of the first rows
    useless: np.ndarray  # of the first rows


def recover_clusters(
    X: np.ndarray, options: SimpleNamespace, rng: np.random.RandomState
) -> Distribution:
    """Return the distribution of X, which these options and this state gave."""
    shares, n_features = _cluster_shares(options), X.shape[1]
    check_size("The covariances of this truth", len(shares), n_features, n_features)
    draws = _draw_again(options, rng)
    rebuilt = draws.means[:, None] + draws.z @ draws.factors + draws.useless
    matches = abs(rebuilt - X[:_N_CHECKED]) <= 1e-9 * abs(rebuilt).max(axis=(0, 1))
    if not matches.all(axis=2).any(axis=0).all():
        raise NotImplementedError(
            "return_truth cannot find the clusters behind these rows: this version of "
            "scikit-learn draws them in an unknown way. Use make_gaussian_mixture."
        )
    covariances = draws.factors.swapaxes(1, 2) @ draws.factors
    covariances += np.diag(draws.useless_std**2)
    n_classes, flip = options.n_classes, float(options.flip_y)
    labels = np.arange(len(shares), dtype=np.int64) % n_classes
    clusters = Clusters(
        draws.means, covariances, labels, shares, informative=draws.informative
    )
    if not flip:
        return clusters
    # A flipped label is drawn anew, so it may stay what it was.
    return LabelNoise(clusters, (1 - flip) * np.eye(n_classes) + flip / n_classes)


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


def _draw_again(options: SimpleNamespace, rng: np.random.RandomState) -> _Draws:
    n_rows, n_features = options.n_samples, options.n_features
    n_informative = options.n_informative
    centers = _draw_centers(options, rng)
    z = rng.standard_normal((n_rows, n_informative))
    shapes = rng.uniform(-1, 1, (len(centers), n_informative, n_informative))
    mixing = _draw_mixing(options, rng)
    n_useless = n_features - mixing.shape[1]
    useless = rng.standard_normal((n_rows, n_useless))
    rng.randint(options.n_classes, size=(rng.random(n_rows) < options.flip_y).sum())
    shift, scale = _draw_units(options, rng)
    rows, columns = np.arange(n_rows), np.arange(n_features)
    if options.shuffle:
        rng.shuffle(rows)
        rng.shuffle(columns)
    mixing, first = np.pad(mixing, [(0, 0), (0, n_useless)]), rows[:_N_CHECKED]
    useless = np.pad(useless[first], [(0, 0), (n_features - n_useless, 0)])
    return _Draws(
        means=((centers @ mixing + shift) * scale)[:, columns],
        factors=(shapes @ mixing * scale)[:, :, columns],
        useless_std=scale[columns] * (columns >= n_features - n_useless),
        informative=columns < n_informative,
        z=z[first],
        useless=(useless * scale)[:, columns],
    )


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

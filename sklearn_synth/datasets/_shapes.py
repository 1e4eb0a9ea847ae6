"""Small images whose content is known."""

from numbers import Integral
from typing import Any

from numpy.typing import ArrayLike

from sklearn_synth._random import RandomStateLike, as_generator
from sklearn_synth._shares import Sizes, check_numbers
from sklearn_synth._sklearn import Interval, StrOptions
from sklearn_synth._validation import COUNT_OR_ZERO
from sklearn_synth.datasets._generator import CLASS_SIZES, generator
from sklearn_synth.distributions._counts import class_counts, draw_labels
from sklearn_synth.distributions._shapes import Shapes
from sklearn_synth.truth._shapes import ShapesTruth, check_images


@generator(
    n_samples=CLASS_SIZES,
    size=[Interval(Integral, 16, None, closed="left")],
    center_range=["array-like"],
    thickness_range=["array-like"],
    radius_range=["array-like"],
    n_distractors=[COUNT_OR_ZERO],
    layout=[StrOptions({"channels_first", "channels_last", "flat"})],
)
def make_shapes(
    n_samples: Sizes = 160,
    *,
    size: int = 32,
    noise: float = 0.15,
    center_range: tuple[float, float] = (0.35, 0.65),
    thickness_range: tuple[float, float] = (0.035, 0.08),
    radius_range: tuple[float, float] = (0.18, 0.26),
    n_distractors: int = 0,
    layout: str = "channels_first",
    shuffle: bool = True,
    random_state: RandomStateLike = None,
    return_truth: bool = False,
) -> tuple[Any, ...]:
    """Generate grey images of a vertical, horizontal or diagonal bar, or a ring.

    These are classes 0 to 3. A pixel is 1 if its centre is within the half-thickness
    of the line or circle, and 0 otherwise. Gaussian noise is added, and the result is
    clipped to [0, 1]. Lengths are shares of the side; x runs to the right and y down,
    and so does the diagonal.

    Parameters
    ----------
    n_samples : int or array-like of shape (4,), default=160
        A total, split evenly among the classes, or one count per class.
    size : int, default=32
        Side of the images, in pixels; at least 16.
    noise : float, default=0.15
        Standard deviation of the noise, before clipping.
    center_range : (float, float), default=(0.35, 0.65)
        Each coordinate of the centre is uniform on this range.
    thickness_range : (float, float), default=(0.035, 0.08)
        The half-thickness is uniform on this range. It must be half a pixel or more,
        or a bar could fall between the pixels.
    radius_range : (float, float), default=(0.18, 0.26)
        A ring's radius is uniform on this range, at most 0.5.
    n_distractors : int, default=0
        Bright squares of ``size // 16 + 1`` pixels a side, put anywhere in each image
        before the noise. They say nothing about the class.
    layout : {"channels_first", "channels_last", "flat"}, default="channels_first"
        The shape of one image: (1, size, size), (size, size, 1), or (size * size,)
        as scikit-learn's estimators take it.
    shuffle : bool, default=True
        Whether rows come in random order, or sorted by class.
    random_state : int, RandomState, Generator or None, default=None
        Source of randomness. A seed gives the same geometry for any `size`, `noise`
        and `n_distractors`.
    return_truth : bool, default=False
        Whether to return the truth too.

    Returns
    -------
    X : ndarray of float32
        The images, along the first axis.
    y : ndarray of shape (n_samples,)
        The class labels.
    truth : object
        Returned if `return_truth` is true. ``geometry_`` is a DataFrame with each
        image's ``shape``, ``center_x``, ``center_y``, ``half_thickness`` and
        ``radius`` (NaN for bars). ``clean_images_`` is X before the noise.
        ``sample(n_samples, random_state=None)`` draws more images. It is not a
        classifier: this problem has no exact posterior or Bayes error.

    Examples
    --------
    >>> from sklearn_synth import make_shapes
    >>> X, y, truth = make_shapes(8, shuffle=False, random_state=0, return_truth=True)
    >>> X.shape
    (8, 1, 32, 32)
    >>> truth.geometry_["shape"].tolist()[::2]
    ['vertical', 'horizontal', 'diagonal', 'ring']
    """
    shapes = Shapes(
        int(size),
        float(noise),
        _check_range(center_range, "center_range", 0, 1),
        _check_range(thickness_range, "thickness_range", 0.5 / int(size), 0.5),
        _check_range(radius_range, "radius_range", 0, 0.5),
        int(n_distractors),
        layout,
    )
    priors, rng = check_images(n_samples, shapes), as_generator(random_state)
    y = draw_labels(class_counts(n_samples, priors), rng, shuffle)
    X, scenes = shapes.sample_images(y, rng)
    return (X, y, ShapesTruth(shapes, priors, scenes)) if return_truth else (X, y)


def _check_range(
    bounds: ArrayLike, name: str, least: float, most: float
) -> tuple[float, float]:
    pair = check_numbers(bounds, name)
    if pair.shape != (2,) or not least <= pair[0] <= pair[1] <= most:
        raise ValueError(
            f"{name} must be a pair (low, high) of shares of the side, with "
            f"{least:g} <= low <= high <= {most:g}, got {bounds!r}."
        )
    return float(pair[0]), float(pair[1])

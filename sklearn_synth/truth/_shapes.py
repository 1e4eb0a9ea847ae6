"""The truth of the images, which is no estimator."""

from functools import cached_property
from typing import NoReturn

import numpy as np
import pandas as pd

from sklearn_synth._random import RandomStateLike
from sklearn_synth._shares import Sizes, class_priors, total_rows
from sklearn_synth._validation import check_size
from sklearn_synth.distributions._counts import sample_labels
from sklearn_synth.distributions._shapes import RING, SHAPES, Scenes, Shapes
from sklearn_synth.truth._base import sample_stream, validate_sample


def check_images(n_samples: Sizes, shapes: Shapes) -> np.ndarray:
    """Refuse images that the machine cannot hold; return the priors of the classes."""
    n_rows, size = total_rows(n_samples), shapes.size
    what = f"n_samples={n_rows} images of size={size}"
    check_size(what, n_rows, size, size, itemsize=4)
    check_size("So many n_distractors", n_rows, shapes.n_distractors, 2)
    priors = class_priors(n_samples, len(SHAPES))
    return np.array(priors or [1 / len(SHAPES)] * len(SHAPES))


class ShapesTruth:
    """The geometry behind the images, and a source of more of them."""

    is_series_ = False

    def __init__(self, shapes: Shapes, priors: np.ndarray, scenes: Scenes) -> None:
        self._shapes, self._priors, self._scenes = shapes, priors, scenes
        self.size, self.n_features_in_ = shapes.size, shapes.size**2
        self.classes_ = np.arange(len(SHAPES), dtype=np.int64)

    @cached_property
    def geometry_(self) -> pd.DataFrame:
        """The shape in each of the generator's images, in shares of the side."""
        scenes = self._scenes
        return pd.DataFrame(
            {
                "shape": pd.Categorical.from_codes(scenes.y, SHAPES),
                "center_x": scenes.centers[:, 0],
                "center_y": scenes.centers[:, 1],
                "half_thickness": scenes.half_thickness,
                "radius": np.where(scenes.y == RING, scenes.radius, np.nan),
            }
        )

    @cached_property
    def clean_images_(self) -> np.ndarray:
        """The generator's images before the noise, in the same layout."""
        images = np.zeros((len(self._scenes.y), self.size, self.size), dtype=np.float32)
        return self._shapes.paint(self._scenes, images)

    @validate_sample
    def sample(
        self, n_samples: Sizes, random_state: RandomStateLike = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw fresh images and their labels."""
        check_images(n_samples, self._shapes)
        rng = sample_stream(random_state)
        y = sample_labels(n_samples, self._priors, rng)
        return self._shapes.sample_images(y, rng)[0], y

    def _no_posterior(self) -> NoReturn:
        raise AttributeError(
            "The truth of make_shapes has no exact posterior, so it is no classifier "
            "and has no Bayes error. It has geometry_, clean_images_ and sample."
        )

    predict = predict_proba = bayes_error_ = property(_no_posterior)

    def __repr__(self) -> str:
        return f"ShapesTruth(size={self.size}, noise={self._shapes.noise})"

"""Images of bars and rings."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from sklearn_synth._validation import check_size
from sklearn_synth.truth._arrays import blocks
from sklearn_synth.truth._base import Problem
from sklearn_synth.truth._counts import Sizes, class_counts, draw_labels, total_rows

SHAPES = ("vertical", "horizontal", "diagonal", "ring")
_RING = 3
# The unit normal (x, y) of each bar.
_NORMALS = np.array([[1, 0], [0, 1], [0.5**0.5, -(0.5**0.5)], [0, 0]])


@dataclass(frozen=True)
class _Scenes:
    """All that decides the clean images."""

    y: np.ndarray
    centers: np.ndarray  # (n, 2), as x and y
    half_thickness: np.ndarray
    radius: np.ndarray
    distractors: np.ndarray  # (n, n_distractors, 2): first row and column of each


@dataclass(eq=False)
class ShapesTruth(Problem):
    """The geometry behind the images, and a source of more of them.

    This truth is not a classifier. Its posterior is an integral over every geometry
    and every placement of the distractors, which cannot be had exactly.
    """

    size: int
    noise: float
    center_range: tuple[float, float]
    thickness_range: tuple[float, float]
    radius_range: tuple[float, float]
    n_distractors: int
    layout: str
    priors: tuple[float, ...] | None = None

    @property
    def n_features_in_(self) -> int:
        return self.size**2

    @property
    def classes_(self) -> np.ndarray:
        """The class labels."""
        return np.arange(len(SHAPES), dtype=np.int64)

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
                "radius": np.where(scenes.y == _RING, scenes.radius, np.nan),
            }
        )

    @cached_property
    def clean_images_(self) -> np.ndarray:
        """The generator's images before the noise, in the same layout."""
        images = np.zeros((len(self._scenes.y), self.size, self.size), dtype=np.float32)
        return self._paint(self._scenes, images)

    def _no_posterior(self) -> NoReturn:
        raise AttributeError(
            "The truth of make_shapes has no exact posterior, so it is no classifier "
            "and has no Bayes error. It has geometry_, clean_images_ and sample."
        )

    predict = predict_proba = bayes_error_ = property(_no_posterior)

    def _check_n_samples(self, n_samples: Sizes) -> None:
        n_rows = total_rows(n_samples)
        what = f"n_samples={n_rows} images of size={self.size}"
        check_size(what, n_rows, self.size, self.size, itemsize=4)
        check_size("So many n_distractors", n_rows, self.n_distractors, 2)

    def _draw(
        self,
        n_samples: Any,
        rng: np.random.Generator,
        shuffle: bool = True,
        record: bool = False,
    ) -> tuple[Any, np.ndarray]:
        priors = np.array(self.priors or [1 / len(SHAPES)] * len(SHAPES))
        y = draw_labels(class_counts(n_samples, priors), rng, shuffle)
        n_rows = len(y)
        centers = rng.uniform(*self.center_range, (n_rows, 2))
        half_thickness = rng.uniform(*self.thickness_range, n_rows)
        radius = rng.uniform(*self.radius_range, n_rows)
        images = rng.standard_normal((n_rows, self.size, self.size), dtype=np.float32)
        # Last, and one distractor after another, so that adding one changes no other.
        n_places = self.size - self._distractor_side + 1
        corners = rng.integers(n_places, size=(self.n_distractors, n_rows, 2))
        scenes = _Scenes(
            y.copy(), centers, half_thickness, radius, corners.swapaxes(0, 1)
        )
        if record:
            self._scenes = scenes
        return self._paint(scenes, images), y

    @property
    def _distractor_side(self) -> int:
        return self.size // 16 + 1

    def _paint(self, scenes: _Scenes, images: np.ndarray) -> np.ndarray:
        """Turn standard normal pixels into the finished images, in place."""
        # Any more would overflow float32, and be clipped to the same pixels.
        noise = min(self.noise, 1e30)
        for rows in blocks(len(images), math.ceil(self.size**2 / 4)):
            block = images[rows]
            block *= noise
            block += self._lit_pixels(scenes, rows)
            np.clip(block, 0, 1, out=block)
        shape = {
            "channels_first": (1, self.size, self.size),
            "channels_last": (self.size, self.size, 1),
            "flat": (self.size**2,),
        }[self.layout]
        return images.reshape(len(images), *shape)

    def _lit_pixels(self, scenes: _Scenes, rows: slice) -> np.ndarray:
        """Draw each shape as the pixels where ``|f(column) + g(row)| <= 1``."""
        y, half = scenes.y[rows], scenes.half_thickness[rows]
        pixels = (np.arange(self.size) + 0.5) / self.size
        offsets = pixels - scenes.centers[rows, :, None]
        terms = offsets * (_NORMALS[y] / half[:, None])[:, :, None]

        # On a ring, the squared distance from the centre lies between two bounds.
        rings = np.flatnonzero(y == _RING)
        radius, half = scenes.radius[rows][rings], half[rings]
        inner, outer = (radius - half) * abs(radius - half), (radius + half) ** 2
        middle, reach = np.array([outer + inner, outer - inner])[..., None, None] / 2
        terms[rings] = (offsets[rings] ** 2 - middle / 2) / reach

        across, down = terms.astype(np.float32).swapaxes(0, 1)
        field = across[:, None, :] + down[:, :, None]
        lit = np.abs(field, out=field) <= 1
        if self.n_distractors:
            side = (self._distractor_side,) * 2
            squares = np.lib.stride_tricks.sliding_window_view(
                lit, side, axis=(1, 2), writeable=True
            )
            top, left = scenes.distractors[rows].T
            squares[np.arange(len(y)), top, left] = True
        return lit

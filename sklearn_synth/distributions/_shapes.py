"""Images of bars and rings."""

import math
from dataclasses import dataclass

import numpy as np

from sklearn_synth.distributions._arrays import blocks

SHAPES = ("vertical", "horizontal", "diagonal", "ring")
RING = 3
# The unit normal (x, y) of each bar.
_NORMALS = np.array([[1, 0], [0, 1], [0.5**0.5, -(0.5**0.5)], [0, 0]])


@dataclass(frozen=True)
class Scenes:
    """All that decides the clean images."""

    y: np.ndarray
    centers: np.ndarray  # (n, 2), as x and y
    half_thickness: np.ndarray
    radius: np.ndarray
    distractors: np.ndarray  # (n, n_distractors, 2): first row and column of each


@dataclass(eq=False)
class Shapes:
    """Images given their classes.

    This is no `Distribution`: its posterior is an integral over every geometry and
    every placement of the distractors, which cannot be had exactly.
    """

    size: int
    noise: float
    center_range: tuple[float, float]
    thickness_range: tuple[float, float]
    radius_range: tuple[float, float]
    n_distractors: int
    layout: str

    def sample_images(
        self, y: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, Scenes]:
        """Return an image for each label, and what is in it."""
        n_rows = len(y)
        centers = rng.uniform(*self.center_range, (n_rows, 2))
        half_thickness = rng.uniform(*self.thickness_range, n_rows)
        radius = rng.uniform(*self.radius_range, n_rows)
        images = rng.standard_normal((n_rows, self.size, self.size), dtype=np.float32)
        # Last, and one distractor after another, so that adding one changes no other.
        n_places = self.size - self._distractor_side + 1
        corners = rng.integers(n_places, size=(self.n_distractors, n_rows, 2))
        scenes = Scenes(
            y.copy(), centers, half_thickness, radius, corners.swapaxes(0, 1)
        )
        return self.paint(scenes, images), scenes

    @property
    def _distractor_side(self) -> int:
        return self.size // 16 + 1

    def paint(self, scenes: Scenes, images: np.ndarray) -> np.ndarray:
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

    def _lit_pixels(self, scenes: Scenes, rows: slice) -> np.ndarray:
        """Draw each shape as the pixels where ``|f(column) + g(row)| <= 1``."""
        y, half = scenes.y[rows], scenes.half_thickness[rows]
        pixels = (np.arange(self.size) + 0.5) / self.size
        offsets = pixels - scenes.centers[rows, :, None]
        terms = offsets * (_NORMALS[y] / half[:, None])[:, :, None]

        # On a ring, the squared distance from the centre lies between two bounds.
        rings = np.flatnonzero(y == RING)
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

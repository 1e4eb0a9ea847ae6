"""The likelihood of a point that Gaussian noise moved off a spiral or circular arc.

The likelihood is the integral along the arc of ``exp(-distance**2 / (2 noise**2))``.
A fixed rule would need ever more nodes as the noise shrinks or the point recedes.
Here the arcs are cut into panels, and each round treats every pair of a point and a
panel in one of three ways: drop it, if its integrand is negligible beside the point's
best; integrate it, if it is smooth enough for one Gauss-Legendre rule; or halve it.
A point is done as soon as only one arc is left for it, so little noise is little work.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sklearn_synth._validation import check_size

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)
# The rule is good to about 1e-7 while the exponent's first two derivatives, per half
# panel, stay under these.
_MAX_SLOPE = 60
_MAX_BEND = 45
# An integrand this far below the best one, on the log scale, adds about 1e-11.
_NEGLIGIBLE = 25
# Rounding would decide between the arcs if exponents grew beyond this.
_MAX_EXPONENT = 1e12


class _Panels(NamedTuple):
    """Pairs of a point and a panel, each in a frame that turns with its panel."""

    row: np.ndarray
    arc: np.ndarray
    radius: np.ndarray  # of the panel's middle
    along: np.ndarray  # the point's coordinate towards the panel's middle
    behind: np.ndarray  # and its coordinate against the direction of turning
    offset: np.ndarray  # the part of the exponent that is constant along the arc

    def where(self, mask: np.ndarray) -> "_Panels":
        index = np.flatnonzero(mask)
        return _Panels(*(field.take(index) for field in self))

    def halves(self, grow: float, turn: float) -> "_Panels":
        """Return both halves; their middles are `grow` and `turn` from the old one."""
        cos, sin = math.cos(turn), math.sin(turn)
        side = np.array([[-1.0], [1.0]])
        return _Panels(
            np.tile(self.row, 2),
            np.tile(self.arc, 2),
            (self.radius + side * grow).ravel(),
            (cos * self.along - side * sin * self.behind).ravel(),
            (cos * self.behind + side * sin * self.along).ravel(),
            np.tile(self.offset, 2),
        )


@dataclass(frozen=True)
class Arcs:
    """Copies of one arc, whose radius and angle both grow at a constant rate.

    The radius goes from `start_radius` to 1, while the angle advances by `turns`.
    Each copy has its own centre, a complex number, and its own start, in turns.
    """

    centers: np.ndarray
    starts: np.ndarray
    start_radius: float
    turns: float

    @property
    def n_panels(self) -> int:
        """Panels that each arc begins with: about one for each radian."""
        return max(round(2 * math.pi * self.turns), 1)

    def likelihood(self, X: np.ndarray, noise: float, priors: np.ndarray) -> np.ndarray:
        """Return each arc's density, times a constant per row, or 0 if negligible."""
        points = X[:, 0] + 1j * X[:, 1]
        extent = np.abs(points) + np.abs(self.centers).max()
        least_noise = np.sqrt((1 + extent) / _MAX_EXPONENT)
        precision = (1 / np.maximum(noise, least_noise)) ** 2
        log_priors = np.log(np.where(priors > 0, priors, 1))

        panels = self._first_panels(points, np.flatnonzero(priors))
        mass = np.zeros((len(X), len(priors)))
        best = np.full(len(X), -np.finfo(float).max)
        half = 0.5 / self.n_panels
        while len(panels.row):
            grow, turn = half * (1 - self.start_radius), half * 2 * math.pi * self.turns
            sharpness = precision.take(panels.row)
            # A bound on the exponent's cubic term, which its parabola leaves out.
            slack = precision * extent * turn**2 * (3 * grow + turn) / 6
            slack = slack.take(panels.row)
            peak, smooth = _survey(panels, sharpness, slack, grow, turn)
            peak += log_priors.take(panels.arc)

            previous = best.copy()
            np.maximum.at(best, panels.row, peak - slack)
            mass *= np.exp(previous - best)[:, None]
            live = peak + slack >= best.take(panels.row) - _NEGLIGIBLE
            live &= _settle(panels.row[live], panels.arc[live], mass).take(panels.row)

            ready = panels.where(live & smooth)
            integrals = half * _integrate(ready, precision, best, grow, turn)
            np.add.at(mass.ravel(), ready.row * len(priors) + ready.arc, integrals)
            panels = panels.where(live & ~smooth).halves(grow / 2, turn / 2)
            half /= 2
        return mass

    def _first_panels(self, points: np.ndarray, arcs: np.ndarray) -> _Panels:
        shape = len(arcs), self.n_panels, len(points)
        check_size("The posterior for so many turns and classes", *shape, itemsize=256)
        middles = (np.arange(self.n_panels)[:, None] + 0.5) / self.n_panels
        centers = self.centers[arcs, None, None]
        angles = 2 * np.pi * (self.starts[arcs, None, None] + self.turns * middles)
        local = np.exp(1j * angles) * (points - centers).conj()
        fields = (
            np.arange(len(points)),
            arcs[:, None, None],
            self.start_radius + (1 - self.start_radius) * middles,
            local.real,
            local.imag,
            ((points - centers / 2) * centers.conj()).real,
        )
        return _Panels(*(np.broadcast_to(field, shape).ravel() for field in fields))


def _survey(
    panels: _Panels, sharpness: np.ndarray, slack: np.ndarray, grow: float, turn: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the top of each exponent's parabola, and whether one rule will do."""
    _, _, radius, along, behind, offset = panels
    reach = radius * along
    value = sharpness * (reach - 0.5 * radius**2 + offset)
    slope = sharpness * np.abs(grow * (along - radius) - turn * radius * behind)
    bend = sharpness * (grow**2 + 2 * grow * turn * behind + turn**2 * reach)
    summit = slope / np.maximum(bend, slope + np.finfo(float).tiny)
    smooth = slope - 2 * np.minimum(bend, 0) <= _MAX_SLOPE
    smooth &= bend + 3 * slack <= _MAX_BEND
    return value + summit * (slope - 0.5 * bend * summit), smooth


def _settle(row: np.ndarray, arc: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Give each point with one arc left to that arc; return the points still open."""
    contenders = mass > 0
    contenders[row, arc] = True
    contested = contenders @ np.ones(mass.shape[1]) > 1
    np.copyto(mass, contenders, where=~contested[:, None])
    return contested


def _integrate(
    panels: _Panels, precision: np.ndarray, best: np.ndarray, grow: float, turn: float
) -> np.ndarray:
    """Return each panel's integral over [-1, 1], divided by ``exp(best)``.

    All panels have one width, so the exponents at the nodes are one matrix product.
    """
    row, _, radius, along, behind, offset = panels
    step, cos, sin = grow * _NODES, np.cos(turn * _NODES), np.sin(turn * _NODES)
    ones = np.ones_like(step)
    terms = np.stack(
        [
            radius * along,
            radius * behind,
            along,
            behind,
            radius,
            np.ones(len(row)),
            radius * along - 0.5 * radius**2 + offset,
        ]
    )
    terms *= precision.take(row)
    terms[-1] -= best.take(row)
    basis = np.stack(
        [cos - 1, -sin, step * cos, -step * sin, -step, -0.5 * step**2, ones]
    )
    exponents = basis.T @ terms
    return _WEIGHTS @ np.exp(exponents, out=exponents)

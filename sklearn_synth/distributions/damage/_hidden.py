"""p(y | evidence): integrating over the clean values that a damaged row may have had.

A row gets more quasi-random points until its own standard error is small enough, so its
result depends neither on chance nor on the other rows.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from sklearn_synth.distributions._latent import Latent
from sklearn_synth.distributions._mechanism import Labels, Response
from sklearn_synth.distributions._responses import Components
from sklearn_synth.distributions.damage._conditioning import Conditioned, sobol_points
from sklearn_synth.distributions.damage._evidence import Evidence

_N_POINTS = (64, 256, 1024, 4096, 16384)
# The spread between so many runs of the points gives the standard error. It tends to
# overstate the error of the whole, as each run fills the holes of the others.
_N_RUNS = 4
_CHUNK_CELLS = 2**20


class Accuracy(NamedTuple):
    """How finely to integrate, and with which points."""

    tolerance: float  # the standard error at which a row is done
    response_points: int = _N_POINTS[0]  # the least number for a response
    seed: int = 0


#: For predictions. The quantiles of a response need more points than its mean.
FINE = Accuracy(0.0022, response_points=256)
#: For averages over many rows. Their errors cancel only between seeds.
ROUGH = Accuracy(0.012)


def class_posterior(
    latent: Latent, evidence: Evidence, n_classes: int, accuracy: Accuracy
) -> np.ndarray:
    """Return the posterior of classes that have a density each."""
    posterior = np.empty((len(evidence.anchor), n_classes))

    def estimate(rows: np.ndarray, n_points: int) -> np.ndarray:
        log_sums = np.full((len(rows), n_classes, _N_RUNS), -np.inf)
        for group in range(len(latent.covariances)):
            given = Conditioned(latent, group, evidence, rows)
            labels = latent.labels[latent.groups == group]
            for label in np.unique(labels):
                members = np.flatnonzero(labels == label)
                own = _log_evidence(given, members, n_points, accuracy.seed)
                log_sums[:, label] = np.logaddexp(log_sums[:, label], own)
        sums = np.exp(log_sums - log_sums.max(axis=(1, 2), keepdims=True))
        posterior[rows], error = _ratio(sums, sums.sum(axis=1))
        return error <= accuracy.tolerance

    def width(k: int, n_points: int) -> int:
        return (k + 1) * (len(latent.means) + k + n_points * evidence.has_factors)

    _refine(evidence, estimate, width, _N_POINTS)
    return posterior


def _log_evidence(
    given: Conditioned, members: np.ndarray, n_points: int, seed: int
) -> np.ndarray:
    """Return the log density of each row and some components, by each run of points."""
    log_joint = given.log_joint[:, members]
    top = np.maximum(log_joint.max(axis=1, keepdims=True), -1e300)
    below = np.exp(np.maximum(log_joint - top, -700)).cumsum(axis=1)
    log_total = top + np.log(below[:, -1:])
    if not given.evidence.has_factors:
        return log_total
    uniform, normals = sobol_points(given.variables.shape[1], n_points, seed)
    picks = np.zeros((len(below), 1), dtype=np.intp)
    if len(members) > 1:  # One search serves all rows, each raised by its number.
        number = np.arange(len(below))[:, None]
        edges = (below / below[:, -1:] + number).ravel()
        picks = edges.searchsorted(uniform + number) - number * len(members)
    weights, top = _exponentiate(given.draw(members[picks], normals)[1])
    return log_total + top + np.log(_by_run(weights) + 1e-300)


def mechanism_posterior(
    latent: Latent,
    evidence: Evidence,
    target: Labels,
    n_inputs: int,
    accuracy: Accuracy,
) -> np.ndarray:
    """Return the posterior of labels that the last `n_inputs` variables decide."""
    posterior = np.empty((len(evidence.anchor), len(target.classes)))

    def estimate(rows: np.ndarray, n_points: int) -> np.ndarray:
        inputs, weights = _draw_inputs(
            latent, evidence, rows, n_inputs, n_points, accuracy.seed
        )
        chances = target.posterior(inputs).T.reshape(-1, len(rows), n_points)
        sums = _by_run(chances if weights is None else chances * weights).swapaxes(0, 1)
        posterior[rows], error = _ratio(sums, sums.sum(axis=1))
        return error <= accuracy.tolerance

    width = _mechanism_width(n_inputs + len(target.classes))
    _refine(evidence, estimate, width, _N_POINTS)
    return posterior


def mechanism_responses(
    latent: Latent,
    evidence: Evidence,
    target: Response,
    n_inputs: int,
    accuracy: Accuracy,
) -> list[Components]:
    """Return the mixtures of a response, to a tolerance in two of its deviations."""
    parts: list[Components] = []

    def estimate(rows: np.ndarray, n_points: int) -> np.ndarray:
        inputs, weights = _draw_inputs(
            latent, evidence, rows, n_inputs, n_points, accuracy.seed
        )
        (part,) = target.conditional(inputs).parts
        center = part.center.reshape(len(rows), n_points)
        scale = np.broadcast_to(part.scale, part.center.shape).reshape(center.shape)
        weights = np.broadcast_to(1.0 if weights is None else weights, center.shape)
        weights = weights / weights.sum(axis=1, keepdims=True)
        mean, error = _ratio(_by_run(center * weights)[:, None], _by_run(weights))
        spread = np.sqrt((weights * ((center - mean) ** 2 + scale**2)).sum(axis=1))
        done = (error <= 2 * accuracy.tolerance * spread) | (n_points == sizes[-1])
        parts.append(
            Components(center[done], scale[done], part.error, weights[done], rows[done])
        )
        return done

    # The points are kept, so the largest number is left out.
    sizes = tuple(n for n in _N_POINTS[:-1] if n >= accuracy.response_points)
    _refine(evidence, estimate, _mechanism_width(n_inputs), sizes)
    return parts


def _mechanism_width(n_cells: int) -> Callable[[int, int], int]:
    return lambda k, n_points: k * k + max(k, n_cells) * n_points


def _draw_inputs(
    latent: Latent,
    evidence: Evidence,
    rows: np.ndarray,
    n_inputs: int,
    n_points: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return possible clean inputs, row after row, and their weights if they differ."""
    given = Conditioned(latent, 0, evidence, rows)
    _, normals = sobol_points(given.variables.shape[1], n_points, seed)
    points, log_weights = given.draw(np.zeros((len(rows), 1), dtype=np.intp), normals)
    first = latent.n_variables - n_inputs
    known = evidence.known[rows]
    inputs = known[:, first:].T.repeat(n_points).reshape(n_inputs, len(rows), n_points)
    hidden = np.isnan(np.take_along_axis(known, given.variables, axis=1))
    row, slot = np.nonzero(hidden & (given.variables >= first))
    variable, values = given.variables[row, slot], points[row, slot]
    values *= latent.scale[variable, None]
    values += latent.center[variable, None]
    for j in latent.transforms.keys() & set(variable.tolist()):
        values[variable == j] = latent.transforms[j].values(values[variable == j])
    inputs[variable - first, row] = values
    weights = None if log_weights is None else _exponentiate(log_weights)[0]
    return inputs.reshape(n_inputs, -1).T, weights


def _refine(
    evidence: Evidence,
    estimate: Callable[[np.ndarray, int], np.ndarray],
    width: Callable[[int, int], int],
    sizes: tuple[int, ...],
) -> None:
    """Call `estimate` with ever more points on the rows that it has not called done."""
    n_soft = evidence.is_soft.sum(axis=1)
    done = np.zeros(len(n_soft), dtype=bool)
    for n_points in sizes:
        for k in np.unique(n_soft[~done]).tolist():
            rows = np.flatnonzero(~done & (n_soft == k))
            for chunk in _chunks(rows, width(k, n_points)):
                done[chunk] = estimate(chunk, n_points)


def _chunks(rows: np.ndarray, width: int) -> Iterator[np.ndarray]:
    step = max(_CHUNK_CELLS // width, 1)
    return (rows[start : start + step] for start in range(0, len(rows), step))


def _exponentiate(log_weights: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return weights whose largest in each row is 1, and the log of their unit."""
    top = log_weights.max(axis=1, keepdims=True)
    return np.exp(log_weights - top), top


def _by_run(values: np.ndarray) -> np.ndarray:
    """Sum the last axis within each run of points."""
    runs = values.reshape(*values.shape[:-1], _N_RUNS, -1)
    return runs @ np.ones(runs.shape[-1])


def _ratio(sums: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return weighted means, and the largest standard error among those of each row.

    `sums` has the shape (n_rows, n_means, n_runs), and `weights` (n_rows, n_runs).
    """
    total = weights.sum(axis=1, keepdims=True)
    means = sums.sum(axis=2) / total
    residuals = (sums - means[:, :, None] * weights[:, None]) / total[:, :, None]
    variance = (residuals**2).sum(axis=2).max(axis=1) * _N_RUNS / (_N_RUNS - 1)
    return means, np.sqrt(variance)

"""Running an audit's trials: damage the rows, predict, and measure."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from sklearn_synth._frames import cell_at, column_names, take_rows
from sklearn_synth._parallel import run_tasks
from sklearn_synth.auditing._damage import Draw, damaged_rows, draw
from sklearn_synth.auditing._faults import ALL, NO_CHANGE, TOTAL, Trial
from sklearn_synth.auditing._measuring import Yardstick
from sklearn_synth.auditing._model import AuditedModel, Outputs, differ

_N_CHECKED = 2000  # rows of each fault, on which a model's shortcuts are checked
_N_EXAMPLES = 3  # rows, and cells of each


class Setup(NamedTuple):
    """What all trials share."""

    X: Any
    sticks: dict[str, dict[Any, Yardstick]]  # by model and group
    decisions: Any  # the scorer of ``decision_drop``, or None
    n_repeats: int
    seed: int


@contextmanager
def quietly() -> Iterator[None]:
    """A warning about a new category is no crash, whatever the user's filters say."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def run_trials(setup: Setup, trials: list[Trial], n_jobs: int | None) -> list[dict]:
    """Return a row for each trial, model and group. One not tried has a ``reason``."""
    rows = np.arange(min(setup.X.shape[0], _N_CHECKED))
    # The last trial of each fault is its widest.
    for trial in {t.name: t for t in trials if t.corruptor is not None}.values():
        damaged = damaged_rows(setup.X, [draw(trial, setup.X, setup.seed, 0)], [rows])
        for sticks in setup.sticks.values():
            with quietly():
                sticks[ALL].model.check_shortcuts(damaged)
    key = attrgetter("name", "own", "column", "position")
    faults = groupby(enumerate(trials), lambda numbered: key(numbered[1]))
    tasks = [dict(levels) for _, levels in faults]
    done = run_tasks(_run_levels, setup, tasks, len(tasks), n_jobs, "Audit")
    return list(chain.from_iterable(done))


def _run_levels(setup: Setup, trials: dict[int, Trial]) -> list[dict]:
    """Run the levels of one fault in one column, which share a call of the model."""
    draws = {place: _draws(setup, trial) for place, trial in trials.items()}
    rows, n_rows = [], setup.X.shape[0]
    for name, sticks in setup.sticks.items():
        model, joint, end = sticks[ALL].model, None, n_rows
        if len(trials) > 1:
            with quietly(), suppress(Exception):  # After a crash, each is tried alone.
                joint = model.outputs(list(chain(*draws.values())))
        for place, trial in trials.items():
            own, found = draws[place], [{"reason": trial.obstacle}]
            picks = np.r_[:n_rows, end : (end := end + n_rows * len(own))]
            outputs = joint and {m: take_rows(joint[m], picks) for m in joint}
            if own:
                found = _try(sticks, own, outputs, setup.decisions)
            labels = {"model": name, "group": ALL, "place": place, "trial": trial}
            rows += [labels | row for row in found]
    return rows


def _draws(setup: Setup, trial: Trial) -> list[Draw]:
    """Return the draws of a trial, or none if they change nothing."""
    if trial.corruptor is None:
        return []
    numbers = range(1 if trial.level == TOTAL else setup.n_repeats)
    draws = [draw(trial, setup.X, setup.seed, number) for number in numbers]
    return draws if any(d.mask.any() for d in draws) else []


def _try(sticks: dict, draws: list[Draw], outputs: Any, decisions: Any) -> list[dict]:
    model = sticks[ALL].model
    try:
        with quietly():
            outputs = outputs or model.outputs(draws)
            return list(_measure(sticks, draws, outputs, decisions))
    except Exception as error:
        first_line = next(iter(str(error).strip().splitlines()), "")
        message = f"{type(error).__name__}: {first_line[:200]}"
        return [{"error": message, "examples": _examples(model, draws[0])}]


def _measure(
    sticks: dict, draws: list[Draw], outputs: Outputs, decisions: Any
) -> Iterator[dict]:
    model, n_rows = sticks[ALL].model, len(draws[0].mask)
    own = np.tile(np.arange(n_rows), len(draws) + 1)  # the clean row of each output
    moves = {m: differ(clean[own], outputs[m]) for m, clean in model.clean.items()}
    errors = model.errors(outputs)
    harms, first = errors - errors[own], slice(n_rows, 2 * n_rows)
    predicted = outputs["predict"][first]
    examples = _examples(model, draws[0], predicted, (harms * moves["predict"])[first])
    hits = np.mean([d.mask.any(axis=1) for d in draws], axis=0)
    changes = moves["predict"].reshape(-1, n_rows)[1:].mean(axis=0)
    for group, stick in sticks.items():
        if not hits[stick.rows].any():
            yield {"group": group, "reason": NO_CHANGE}
            continue
        row = stick.measure(outputs, harms, hits[stick.rows].mean())
        if decisions is not None:
            scores = stick.scores(outputs, decisions)
            row["decision_drop"] = np.mean(scores[0] - scores[1:])
        weights = take_rows(model.weights, stick.rows)
        row["changed"] = np.average(changes[stick.rows], weights=weights)
        row["moved"] = row["drop"] != 0 or any(map(np.any, moves.values()))
        yield row | {"group": group, "examples": examples if group == ALL else []}


def _examples(
    model: AuditedModel, draw: Draw, predicted: Any = None, harms: Any = 1
) -> list:
    """Return the rows whose prediction suffered most, or after a crash any."""
    X, harms = model.X, draw.mask.any(axis=1) * harms
    if draw.position is None and np.shape(draw.cells) != X.shape:
        return []
    rows = np.flatnonzero(harms > 0)
    names, labels = column_names(X), getattr(X, "index", range(X.shape[0]))
    examples = []
    for i in rows[np.argsort(-harms[rows], kind="stable")][:_N_EXAMPLES].tolist():
        cells = []
        for own in np.flatnonzero(draw.mask[i])[:_N_EXAMPLES].tolist():
            j = own + (draw.position or 0)
            cells.append((names[j], cell_at(X, i, j), cell_at(draw.cells, i, own)))
        after = "a crash" if predicted is None else predicted[i]
        before = model.clean["predict"][i]
        examples.append((labels[i], cells, model.y[i], before, after))
    return examples

"""The work of every study: damage a fold, fit the models, and measure them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, groupby, islice
from traceback import format_exception_only
from types import SimpleNamespace
from typing import Any

import numpy as np

from sklearn_synth._frames import copy_of, read_table, take_rows
from sklearn_synth._parallel import run_tasks
from sklearn_synth._random import derive_seed
from sklearn_synth._scoring import Predictions, Scorer, explained
from sklearn_synth.studies._ceiling import (
    BAYES,
    Ceiling,
    best_predictions,
    check_excess,
    excess,
    is_truth,
)
from sklearn_synth.studies._damage import damage
from sklearn_synth.studies._design import Design, Job
from sklearn_synth.studies._folds import Fold, Rows
from sklearn_synth.studies._models import Fit

# The position of a job, a repeat and a fold: one row of the scores.
Place = tuple[int, int, int]
# What was found there: the columns of each measure that did not fail, by its name.
# Under `ABOUT` are the rates, "fit_time", any "error", for a truth "undamaged", and
# what `memory` needs for its check.
Result = dict[str, dict[str, Any]]
ABOUT = ""
_N_TRIES = 10


class Cell:
    """The clean and the damaged rows of one fold in one condition."""

    def __init__(self, design: Design, fold: Fold, job: Job) -> None:
        self.design, self.fold, self.codes = design, fold, job.codes
        # Conditions that differ in their damage alone come in a row, and share a draw.
        key, drawn = design.last_draw
        if key != (fold[:2], job.codes[0]):
            with explained(f"The generator failed {job.where(fold)}"):
                drawn = design.draw(fold, job.arguments)
            design.last_draw = (fold[:2], job.codes[0]), drawn
        *self.clean, self.own_truth, self.arguments = drawn
        self.truth = design.truth if self.own_truth is None else self.own_truth
        seed = derive_seed(design.seed, "corruptor", "train", *fold.key)
        with explained(f"The corruptor failed {job.where(fold)}"):
            damaged = damage(job.chains, design.sides, self.clean, seed)
        self.damaged, self.corruptors, self.rates = damaged
        self.train, self.test = (
            Rows(damaged.X, damaged.y, take_rows(clean.groups, damaged.rows))
            for clean, damaged in zip(self.clean, self.damaged, strict=True)
        )

    @cached_property
    def checksum(self) -> float:
        """A number that moves with the rows, where a measure of 0 or 1 may not."""
        total = 0.0
        for data in (*self.train[:2], *self.test[:2]):
            with suppress(TypeError, ValueError):  # It may be sparse, or None.
                table = read_table(data if np.ndim(data) != 1 else np.c_[data])
                for block in table.select():
                    total += np.nansum(np.log1p(np.abs(block.numbers() + 1)))
        return total

    @cached_property
    def ceiling(self) -> Ceiling | None:
        if not is_truth(self.truth):
            return None
        return Ceiling(self.truth, self.clean[1], self.damaged[1])


class Run:
    """What a user's metric gets, with rows that it may write into.

    `run_study` describes the attributes.
    """

    def __init__(self, job: Job, model: Any, cell: Cell) -> None:
        self.name, self.model, self._cell = job.name, model, cell
        self.params = cell.arguments | {f: job.levels[f].value for f in job.levels}
        vars(self).update(_copies(cell.train, cell.test))
        self.clean = SimpleNamespace(**_copies(*cell.clean), truth=cell.truth)
        self.kept_train, self.kept_test = (side.rows.copy() for side in cell.damaged)
        self.corruptors = {
            name: steps[0] if len(steps) == 1 else steps or None
            for name, steps in cell.corruptors.items()
        }

    @property
    def truth(self) -> Any:
        ceiling = self._cell.ceiling  # It is computed only if a metric asks.
        if ceiling is not None and ceiling.refusal is not None:
            raise NotImplementedError(ceiling.refusal)
        return self.clean.truth if ceiling is None else ceiling.model


def _copies(train: Rows, test: Rows) -> dict[str, Any]:
    rows = {"X_train": train.X, "y_train": train.y, "X_test": test.X, "y_test": test.y}
    return {name: copy_of(data) for name, data in rows.items()}


class _BestFit:
    """What `Fit` is to a model, for a truth among the models or the generator's."""

    def __init__(self, job: Job, cell: Cell) -> None:
        truth: Any = cell.truth if job.model is None else job.model
        self._name, self._cell, self._truth = job.name, cell, truth
        where = job.where(cell.fold)
        with explained(f"Model {job.name!r} could not be scored {where}"):
            if job.model is not None:
                truth.fit(*cell.clean[0][:2])  # It refuses the data of another problem.
            shared = cell.ceiling if truth is cell.truth else None
            self._ceiling = shared or Ceiling(truth, cell.clean[1], cell.damaged[1])
        self.model = self._ceiling.model
        self.about = {"fit_time": 0.0, "undamaged": self._ceiling.refusal is not None}

    def predictions(self, rows: Rows) -> Predictions:
        return self._ceiling

    def score(self, scorer: Scorer, rows: Rows, where: str) -> float:
        return scorer.score(self._name, best_predictions(self._ceiling, scorer), where)

    def training_score(self, scorer: Scorer, where: str) -> float | None:
        """Give none if the truth cannot read the training rows as they were damaged."""
        cell = self._cell
        is_alike = set(cell.design.sides.values()) <= {"both"}
        X, y, _ = cell.clean[0] if is_alike and self._ceiling.refusal else cell.train
        predictions = Predictions(self.model if is_alike else self._truth, X, y)
        with suppress(ValueError):
            return scorer(best_predictions(predictions, scorer))
        return None


def list_places(design: Design) -> list[Place]:
    """Return all the work, once each condition has been tried on one fold."""
    n_tries = 1 if design.error_score == "raise" else _N_TRIES
    folds, has_bayes = list(islice(design.source, n_tries)), {}
    for codes, job in design.cells.items():
        cell = _first_cell(design, folds, job)
        has_bayes[codes] = is_truth(cell.own_truth)
        if has_bayes[codes] and design.models.get(BAYES) is not None:
            raise ValueError(
                f"The name {BAYES!r} is kept for the generator's truth. Rename that "
                "model."
            )
        for metric in design.metrics.values():
            if not callable(metric):
                check_excess(metric, cell.ceiling)
    return [
        (position, repeat, number)
        for position, job in enumerate(design.jobs)
        for repeat, number in design.overlap.splits
        if job.model is not None or has_bayes[job.codes]
    ]


def _first_cell(design: Design, folds: list[Fold], job: Job) -> Cell:
    """Tell a condition that fails by chance from one that cannot be set up."""
    for fold in folds[:-1]:
        with suppress(Exception):
            return Cell(design, fold, job)
    return Cell(design, folds[-1], job)


def run_jobs(design: Design, fold: Fold, jobs: list[Job]) -> Iterator[Result]:
    """Yield the result of each job. They share their training rows, and so fits."""
    fits: dict[Any, Any] = {}
    last_jobs = {(job.name, id(job.model)): job for job in jobs}
    cell, seed = None, derive_seed(design.seed, "models", *fold.key)
    for job in jobs:
        name, model, where = job.name, job.model, job.where(fold)
        key, result = (name, id(model)), Result({ABOUT: {}})
        with _recording(design, result):
            if cell is None or cell.codes != job.codes:
                cell = Cell(design, fold, job)
            result[ABOUT] |= cell.rates
            if job.folders:
                result[ABOUT]["checksum"] = cell.checksum
            if model is None or is_truth(model):
                fits[key] = _BestFit(job, cell)
            elif key not in fits:
                fits[key] = Fit(name, model, cell.train, design.classes, seed, where)
            result[ABOUT] |= fits[key].about
            for measure in design.measures:
                with _recording(design, result):
                    value = _measure(measure, job, fits[key], cell, where)
                    result[measure] = _columns(measure, value)
        if design.metrics:  # The keys of a dict are known only now.
            design.check_columns([c for m in result if m != ABOUT for c in result[m]])
        if last_jobs[key] is job:
            fits.pop(key, None)  # to make room for the next model
        yield result


def _measure(name: str, job: Job, fit: Any, cell: Cell, where: str) -> Any:
    """Return a number, a dict of numbers, or None if the measure does not apply."""
    measure = cell.design.measures[name]
    if job.model is None and name not in cell.design.bounded:
        return None  # The user's own measures were written for their models.
    if isinstance(measure, Scorer) and name.startswith("test_"):
        return fit.score(measure, cell.test, where)
    if isinstance(measure, Scorer):
        return fit.training_score(measure, where)
    with explained(f"Metric {name!r} failed on model {job.name!r} {where}"):
        if not callable(measure):
            return excess(measure, fit.predictions(cell.test), cell.ceiling)
        return measure(Run(job, fit.model, cell))


def _columns(name: str, value: Any) -> dict[str, float]:
    with explained(f"Metric {name!r} must return a number, a dict of them, or None"):
        values = value if hasattr(value, "items") else {name: value}
        return {str(key): float(v) for key, v in values.items() if v is not None}


@contextmanager
def _recording(design: Design, result: Result) -> Iterator[None]:
    """Write a failure into the result, unless the user wants it raised."""
    try:
        yield
    except Exception as error:
        if design.error_score == "raise":
            raise
        message = "".join(format_exception_only(error)).strip()
        result[ABOUT].setdefault("error", message)


def compute(
    design: Design, places: Iterable[Place], n_jobs: Any, worker: Callable = run_jobs
) -> dict[Place, Result]:
    """Give the `worker` each set of jobs that share their training rows in a fold."""
    jobs, batches = design.jobs, defaultdict(list)
    places = sorted(places, key=lambda p: (p[1:], jobs[p[0]].codes, p[0]))
    for (fold, _), batch in groupby(places, lambda p: (p[1:], jobs[p[0]].codes[:2])):
        batches[fold].append([jobs[place[0]] for place in batch])
    n_tasks = sum(map(len, batches.values()))
    tasks = ((worker, fold, b) for fold in design.source for b in batches[fold[:2]])
    done = run_tasks(_work, design, tasks, n_tasks, n_jobs)
    return dict(zip(places, chain.from_iterable(done), strict=True))


def _work(design: Design, task: tuple[Callable, Fold, list[Job]]) -> list[Result]:
    worker, fold, jobs = task
    return list(worker(design, fold, jobs))

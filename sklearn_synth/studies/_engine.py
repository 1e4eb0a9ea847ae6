"""The worker of every study: damage a fold, fit the models, and measure them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from traceback import format_exception_only
from typing import Any, NamedTuple

import numpy as np

from sklearn_synth._frames import copy_of
from sklearn_synth._random import derive_seed
from sklearn_synth._scoring import Predictions, Scorer, explained
from sklearn_synth.studies._ceiling import (
    Ceiling,
    best_predictions,
    best_rule,
    is_truth,
)
from sklearn_synth.studies._damage import Damage
from sklearn_synth.studies._data import Part
from sklearn_synth.studies._folds import Fold
from sklearn_synth.studies._grid import Condition
from sklearn_synth.studies._memory import write
from sklearn_synth.studies._metrics import Clean, Run, excess
from sklearn_synth.studies._models import fit_model
from sklearn_synth.studies._sources import GeneratedData, GivenData

# The measures of one model in one fold and condition. That of a truth also has
# "undamaged"; it is empty for a "Bayes" that the generator turns out not to have.
Row = dict[str, Any]


@dataclass(frozen=True)
class Experiment:
    """What all tasks of a study share."""

    models: Mapping[str, Any]  # None stands for the generator's truth
    source: GivenData | GeneratedData
    params: Mapping[str, Any]  # the generator's fixed arguments
    classes: list[Any]  # those of given data, which a fold may lack
    damage: Damage
    scorers: list[Scorer]
    metrics: Mapping[str, Any]
    train_scores: bool
    error_score: Any
    seed: int

    @property
    def measures(self) -> list[str]:
        return [*(f"test_{scorer.name}" for scorer in self.scorers), *self.metrics]

    def arguments(self, condition: Condition) -> dict[str, Any]:
        """Return the generator's arguments in a condition."""
        own = [name for name in condition.values if self.damage.owner(name) is None]
        return {**self.params, **{name: condition.values[name] for name in own}}


@dataclass(frozen=True)
class Task:
    """Conditions that share their training rows in one fold.

    Each comes with the models still to be measured, and the file for each result.
    """

    fold: Fold
    conditions: list[tuple[Condition, dict[str, Path | None]]]


class Cell:
    """The clean and the damaged rows of one fold in one condition."""

    def __init__(
        self, experiment: Experiment, fold: Fold, condition: Condition
    ) -> None:
        self.experiment, self.fold, self.condition = experiment, fold, condition
        self.where = (
            f"at level {condition}, {fold}" if condition.values else f"in {fold}"
        )
        with explained(f"The generator failed {self.where}"):
            self.clean = experiment.source.draw(fold, experiment.arguments(condition))
        with explained(f"The corruptor failed {self.where}"):
            damaged = experiment.damage.apply(self.clean, fold, condition.chains)
        self.train, self.test, self.rates = damaged

    @property
    def truth(self) -> Any:
        """The generator's truth, or else the first among the models, or None."""
        if self.clean.truth is not None:
            return self.clean.truth
        return next(filter(is_truth, self.experiment.models.values()), None)

    @cached_property
    def ceiling(self) -> Ceiling | None:
        truth = self.truth
        return Ceiling(truth, self.clean.test, self.test) if is_truth(truth) else None

    def run(self, model: Any) -> Run:
        """Return what a user's metric gets, with rows that it may write into."""
        clean, train, test = self.clean, self.train.part, self.test.part
        return Run(
            model=model,
            params={**self.experiment.params, **self.condition.values},
            **_copies(train, test),
            clean=Clean(**_copies(clean.train, clean.test), truth=self.truth),
            kept_train=self.train.rows,
            kept_test=self.test.rows,
            _ceiling=lambda: self.ceiling,
        )


def _copies(train: Part, test: Part) -> dict[str, Any]:
    rows = {"X_train": train.X, "y_train": train.y, "X_test": test.X, "y_test": test.y}
    return {name: copy_of(data) for name, data in rows.items()}


class Fitted(NamedTuple):
    """A fitted model, and the part of its rows that no test condition changes."""

    model: Any
    row: Row


def run_task(experiment: Experiment, task: Task) -> list[Row]:
    """Return a row for each condition and model. Each model is fitted once."""
    fits: dict[str, Fitted] = {}
    rows = []
    for condition, files in task.conditions:
        failure: Row = {}
        with _recording(experiment, failure):
            cell = Cell(experiment, task.fold, condition)
        for name, file in files.items():
            if not failure:
                row = _measure_model(name, cell, fits)
            else:  # Without rows, nothing says that the generator has a truth.
                row = {} if experiment.models[name] is None else failure
            if "error" in row:
                row = dict.fromkeys(experiment.measures, experiment.error_score) | row
            elif file is not None and not failure:
                write(file, row)
            rows.append(row)
            if condition is task.conditions[-1][0]:
                fits.pop(name, None)  # to make room for the next model
    return rows


@contextmanager
def _recording(experiment: Experiment, row: Row) -> Iterator[None]:
    """Write a failure into the row, unless the user wants it raised."""
    try:
        yield
    except Exception as error:
        if experiment.error_score == "raise":
            raise
        row.setdefault("error", "".join(format_exception_only(error)).strip())


def _measure_model(name: str, cell: Cell, fits: dict[str, Fitted]) -> Row:
    model = cell.experiment.models[name]
    if model is None or is_truth(model):
        row: Row = {}
        with _recording(cell.experiment, row):
            row |= _measure_truth(name, model, cell)
        return row
    if name not in fits:
        fits[name] = _fit(name, model, cell)
    fitted = fits[name]
    if "error" in fitted.row:
        return cell.rates | fitted.row
    test = cell.test.part
    predictions = Predictions(fitted.model, test.X, test.y, cell.experiment.classes)
    scored = dict.fromkeys(cell.experiment.scorers, predictions)
    row = _measure(name, cell, predictions, scored, cell.experiment.metrics)
    return row | cell.rates | fitted.row


def _fit(name: str, model: Any, cell: Cell) -> Fitted:
    experiment, train = cell.experiment, cell.train.part
    seed = derive_seed(experiment.seed, "models", *cell.fold.key)
    row: Row = {}
    with _recording(experiment, row):
        model, row["fit_time"] = fit_model(name, model, train, seed, cell.where)
        if experiment.train_scores:
            predictions = Predictions(model, train.X, train.y, experiment.classes)
            row["train"] = experiment.scorers[0].score(name, predictions, cell.where)
    return Fitted(model, row)


def _measure(
    name: str,
    cell: Cell,
    predictions: Predictions,
    scored: Mapping[Scorer, Predictions],
    metrics: Mapping[str, Any],
) -> Row:
    """Apply each scorer to its predictions, and each metric to the model."""
    row: Row = {}
    for scorer, best in scored.items():
        with _recording(cell.experiment, row):
            row[f"test_{scorer.name}"] = scorer.score(name, best, cell.where)
    for column, metric in metrics.items():
        what = f"Metric {column!r} failed on model {name!r} {cell.where}"
        with _recording(cell.experiment, row), explained(what):
            if callable(metric):
                row[column] = float(metric(cell.run(predictions.model)))
            elif cell.ceiling is not None:
                row[column] = excess(metric, predictions, cell.ceiling)
    return row


def _measure_truth(name: str, given: Any, cell: Cell) -> Row:
    """Measure a truth that is among the models, or else the generator's."""
    scorers, metrics = cell.experiment.scorers, cell.experiment.metrics
    if given is None:
        if not is_truth(cell.clean.truth):
            return {}
        # The user's own measures were written for their models, not for this one.
        scorers = [scorer for scorer in scorers if best_rule(scorer)]
        metrics = {k: metric for k, metric in metrics.items() if not callable(metric)}
    truth = cell.clean.truth if given is None else given
    ceiling = cell.ceiling
    if ceiling is None or ceiling.clean_truth is not truth:
        ceiling = Ceiling(truth, cell.clean.test, cell.test)
    with explained(f"Model {name!r} could not be scored {cell.where}"):
        if given is not None:
            truth.fit(*cell.clean.train[:2])  # It refuses the data of another problem.
        predictions = ceiling.predictions
        scored = {scorer: best_predictions(predictions, scorer) for scorer in scorers}
    row = _measure(name, cell, predictions, scored, metrics)
    if cell.experiment.train_scores:
        row["train"] = _truth_on_training_rows(ceiling, cell)
    return row | cell.rates | {"fit_time": 0.0, "undamaged": ceiling.is_undamaged}


def _truth_on_training_rows(ceiling: Ceiling, cell: Cell) -> float:
    """Return a truth's training score, or NaN if it cannot read the damaged rows."""
    scorer, is_alike = cell.experiment.scorers[0], cell.experiment.damage.is_two_sided
    model = ceiling.predictions.model if is_alike else ceiling.clean_truth
    is_undamaged = is_alike and ceiling.is_undamaged
    train = cell.clean.train if is_undamaged else cell.train.part
    with suppress(ValueError):
        return scorer(best_predictions(Predictions(model, *train[:2]), scorer))
    return np.nan

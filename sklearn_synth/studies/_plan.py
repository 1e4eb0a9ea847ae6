"""From a study's arguments to its table: check, divide into tasks, run, tabulate."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sklearn_synth._parallel import run_tasks
from sklearn_synth._scoring import Scorer, make_scorers
from sklearn_synth._validation import check_size
from sklearn_synth.studies._ceiling import BAYES, UNDAMAGED, best_rule, is_truth
from sklearn_synth.studies._damage import Damage
from sklearn_synth.studies._data import Part
from sklearn_synth.studies._engine import Cell, Experiment, Row, Task, run_task
from sklearn_synth.studies._folds import Folds, Overlap
from sklearn_synth.studies._grid import BYTES_PER_ROW, Condition, Grid, identify
from sklearn_synth.studies._memory import Store, read
from sklearn_synth.studies._metrics import check_excess, name_metrics
from sklearn_synth.studies._models import (
    check_models,
    classes_in,
    refuse_frozen,
    series_order,
)
from sklearn_synth.studies._sources import GeneratedData, GivenData, Repeats

_ASK_FOR_CV = "cv=5 to shuffle the rows, or cv=TimeSeriesSplit() to keep their order"


class Place(NamedTuple):
    """Where a row belongs. The model and the condition are positions."""

    model: int
    condition: int
    repeat: int
    fold: int


class Results(NamedTuple):
    """The rows of a study: where each belongs, and what was measured."""

    places: pd.DataFrame  # model, condition, repeat and fold
    measured: pd.DataFrame
    truths: tuple[str, ...]
    overlap: Overlap


def make_plan(
    models: Any,
    data: Any,
    grid: Grid,
    seed: int,
    *,
    corruptors: Mapping[str, Any] | None = None,
    sides: Mapping[str, str] | None = None,
    params: Mapping[str, Any] | None = None,
    scoring: Any = None,
    metrics: Any = None,
    cv: Any = None,
    groups: Any = None,
    n_repeats: int,
    n_test: int | None = None,
    train_scores: bool = False,
    error_score: Any = "raise",
) -> "Plan":
    """Check what needs no data drawn. `data` is ``(X, y)`` or a generator."""
    models = check_models(models, has_groups=groups is not None)
    damage = Damage(dict(corruptors or {}), sides or {}, seed)
    if "train" in damage.sides.values():
        refuse_frozen(models)
    metrics = name_metrics(metrics)
    scorers = make_scorers(scoring, models, required=not metrics)
    classes: list[Any] = []
    source: GivenData | GeneratedData
    folds: Folds | Repeats
    if callable(data):
        source = GeneratedData(data, grid.levels("n_samples"), n_test, seed)
        folds = Repeats(n_repeats)
        if _ceilings(scorers, metrics):
            models.setdefault(BAYES, None)
    else:
        rows = Part.check(data[0], data[1], groups)
        classes = classes_in(rows.y, models)
        source = GivenData(rows)
        order = series_order(rows, models, _ASK_FOR_CV) if cv is None else None
        folds = Folds(cv, rows, order, bool(classes), n_repeats, seed)
    what = f"The scores of {grid.size:,} conditions in {n_repeats:,} repeats"
    shape = grid.size, n_repeats, folds.n_splits, len(models)
    check_size(what, *shape, itemsize=BYTES_PER_ROW)
    experiment = Experiment(
        models=models,
        source=source,
        params=dict(params or {}),
        classes=classes,
        damage=damage,
        scorers=scorers,
        metrics=metrics,
        train_scores=train_scores,
        error_score=error_score,
        seed=seed,
    )
    conditions = [
        c._replace(chains=damage.configure(c.values)) for c in grid.conditions()
    ]
    return Plan(experiment, conditions, folds)


def _ceilings(scorers: list[Scorer], metrics: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the measures by which no model can beat a truth."""
    bounded = [f"test_{scorer.name}" for scorer in scorers if best_rule(scorer)]
    return *bounded, *(name for name in metrics if not callable(metrics[name]))


@dataclass(frozen=True)
class Plan:
    """An experiment, and the conditions and folds to run it in."""

    experiment: Experiment
    conditions: list[Condition]
    folds: Folds | Repeats

    @property
    def note(self) -> str:
        """What a heading must add about the folds."""
        return ", in time order" if self.folds.in_time_order else ""

    @property
    def ceilings(self) -> tuple[str, ...]:
        return _ceilings(self.experiment.scorers, self.experiment.metrics)

    def run(self, n_jobs: int | None, folder: Path | None = None) -> Results:
        """Compute the rows that are not in the folder yet."""
        overlap = self.folds.overlap()
        rows, pending = self._recall(folder)
        self._try_conditions({place.condition for place in pending})
        places = sorted(
            pending, key=lambda p: (*self._task_of(p), p.condition, p.model)
        )
        batches = [list(batch) for _, batch in groupby(places, self._task_of)]
        if batches:
            tasks = self._tasks(batches, pending)
            done = run_tasks(run_task, self.experiment, tasks, len(batches), n_jobs)
            rows.update(zip(places, chain.from_iterable(done), strict=True))
        return self._tabulate(rows, overlap)

    def _recall(self, folder: Path | None) -> tuple[dict[Place, Row], dict[Place, Any]]:
        """Return the rows that are stored, and the file, if any, for each other one."""
        rows, pending = {}, {}
        store = Store(folder, self.experiment, self.conditions) if folder else None
        for fold in self.folds:
            files = store.files(fold) if store else {}
            for i, j in np.ndindex(len(self.experiment.models), len(self.conditions)):
                place, file = Place(i, j, fold.repeat, fold.number), files.get((i, j))
                if file and (row := read(file)) is not None:
                    rows[place] = row
                else:
                    pending[place] = file
        return rows, pending

    def _try_conditions(self, positions: set[int]) -> None:
        """Draw and damage one fold in each condition, before any model is fitted."""
        experiment, fold = self.experiment, next(iter(self.folds))
        conditions = [
            self.conditions[p]
            for p in sorted(positions, key=lambda p: self._sharing[p])
        ]
        for condition in conditions:
            experiment.source.check(experiment.arguments(condition))
        for condition in conditions:
            cell = Cell(experiment, fold, condition)
            if is_truth(cell.clean.truth) and experiment.models.get(BAYES) is not None:
                raise ValueError(
                    f"The name {BAYES!r} is kept for the generator's truth. Rename "
                    "that model."
                )
            for metric in experiment.metrics.values():
                if not callable(metric):
                    check_excess(metric, cell.ceiling)

    @cached_property
    def _sharing(self) -> list[tuple[int, int]]:
        """Number each condition's clean sample, and its training rows as damaged.

        Conditions with the same numbers run together, and share a draw or a fit.
        """
        damage = self.experiment.damage
        samples, trainings = [], []
        for condition in self.conditions:
            values = condition.values
            own = {f: values[f] for f in values if damage.owner(f) is None}
            training = {f: values[f] for f in values if damage.acts_on_training(f)}
            samples.append(identify(own))
            trainings.append(identify(training))
        numbers = (
            pd.Series(keys).factorize()[0].tolist() for keys in (samples, trainings)
        )
        return list(zip(*numbers, strict=True))

    def _task_of(self, place: Place) -> tuple[int, ...]:
        return place.repeat, place.fold, *self._sharing[place.condition]

    def _tasks(
        self, batches: list[list[Place]], files: dict[Place, Any]
    ) -> Iterator[Task]:
        names, folds = list(self.experiment.models), iter(self.folds)
        fold = next(folds)
        for places in batches:
            while (fold.repeat, fold.number) != (places[0].repeat, places[0].fold):
                fold = next(folds)
            conditions = [
                (self.conditions[position], {names[p.model]: files[p] for p in group})
                for position, group in groupby(places, lambda place: place.condition)
            ]
            yield Task(fold, conditions)

    def _tabulate(self, rows: dict[Place, Row], overlap: Overlap) -> Results:
        """Return the rows with models and conditions in the order they were given."""
        keys = sorted(place for place, row in rows.items() if row)
        places = pd.DataFrame(keys)
        measured = pd.DataFrame([rows[place] for place in keys])
        undamaged = measured.pop("undamaged") if "undamaged" in measured else None
        names = np.array(list(self.experiment.models), dtype=object)[places["model"]]
        truths: tuple[str, ...] = ()
        if undamaged is not None:
            names[undamaged.eq(True)] += UNDAMAGED
            truths = tuple(pd.unique(names[undamaged.notna()])) if self.ceilings else ()
        places["model"] = names.tolist()
        self._warn_of_nan([rows[place] for place in keys], places)
        return Results(places, measured, truths, overlap)

    def _warn_of_nan(self, rows: list[Row], places: pd.DataFrame) -> None:
        columns = [f"test_{scorer.name}" for scorer in self.experiment.scorers]
        undefined = [
            position
            for position, row in enumerate(rows)
            if "error" not in row and np.isnan([row.get(c, 0) for c in columns]).any()
        ]
        if undefined:
            model, condition, repeat, fold = places.iloc[undefined[0]]
            warnings.warn(
                f"{len(undefined)} of {len(rows)} test scores are NaN, and so is every "
                f"mean that includes one. The first is model {model!r} in repeat "
                f"{repeat}, fold {fold}, at {self.conditions[condition].labels}. Use "
                "larger or stratified test parts, or another scorer.",
                stacklevel=6,
            )

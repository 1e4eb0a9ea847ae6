"""The design of a study: its checked arguments, and the jobs that follow from them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from numbers import Integral
from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from sklearn_synth._scoring import SCORING, explained, make_scorers
from sklearn_synth._sklearn import HasMethods, StrOptions
from sklearn_synth._validation import COUNT, DATA, RANDOM_STATE, check_size
from sklearn_synth.studies._ceiling import BAYES, best_rule, is_truth
from sklearn_synth.studies._damage import ALL_CELLS, configure, names_columns
from sklearn_synth.studies._folds import Fold, Folds
from sklearn_synth.studies._grid import Grid, Level
from sklearn_synth.studies._models import check_model, is_frozen, name_models
from sklearn_synth.studies._samples import Samples

_BYTES_PER_ROW = 2000  # of the scores, while a study runs
_OWN_COLUMNS = ["model", "repeat", "fold", "fit_time", "error"]
# The arguments of all four kinds of study.
CONSTRAINTS = {
    "models": [Mapping, HasMethods(["fit"])],
    "X": DATA,
    "y": ["array-like"],
    "generator": [callable],
    "param_name": [str],
    "param_range": ["array-like"],
    "generator_params": [Mapping, None],
    "scoring": SCORING,
    "cv": ["cv_object"],
    "groups": ["array-like", None],
    "n_repeats": [COUNT],
    "n_test": [COUNT, None],
    "test_rows": [StrOptions({"redraw", "split", "returned"}), None],
    "n_jobs": [Integral, None],
    "random_state": RANDOM_STATE,
}


@dataclass(eq=False)
class Job:
    """One model in one condition."""

    name: str
    model: Any  # set to its levels; None stands for the generator's truth
    levels: dict[str, Level]
    arguments: dict[str, Any]  # the levels that go to the generator
    chains: dict[str, list[Any]]  # the corruptors, set to their levels
    # The codes of the levels that decide the clean rows, the damage to the training
    # rows, and the damage to the test rows alone. Equal codes mean shared work.
    codes: tuple[Any, Any, Any]
    folders: dict[str, Any] = field(default_factory=dict)  # of each measure in `memory`

    def where(self, fold: Fold) -> str:
        levels = [f"{factor}={level.label}" for factor, level in self.levels.items()]
        return f"at level {', '.join(levels)}, {fold}" if levels else f"in {fold}"


@dataclass(eq=False)
class Design:
    """The arguments of a study, and what follows from them before any row is drawn.

    `options` are those of `Folds` for given data, and otherwise those of `Samples`.
    """

    models: Any
    data: Any
    options: dict[str, Any]
    grid: Grid
    scoring: Any
    n_repeats: int
    seed: int
    corruptors: Mapping[str, Any] = field(default_factory=dict)
    sides: Mapping[str, str] = field(default_factory=dict)
    metrics: Mapping[str, Any] = field(default_factory=dict)
    train_scores: bool = True
    error_score: Any = "raise"
    # The clean rows that this process drew last, after what they were drawn for.
    last_draw: Any = None, None

    def __post_init__(self) -> None:
        self.models = name_models(self.models)
        for name, model in self.models.items():
            self._check_model(name, model)
        self.truth = next(filter(is_truth, self.models.values()), None)
        self._is_given = isinstance(self.data, tuple | list)
        self._owners = {factor: self._owner(factor) for factor in self.grid.factors}
        # As in a search's results, a prefix keeps a factor apart from our own columns.
        self.factors = [f"param_{f}" if f in _OWN_COLUMNS else f for f in self._owners]
        self._choose_measures()
        repeats = self.n_repeats, self.seed
        if self._is_given:
            self.source: Any = Folds(self.data, self.models, *repeats, **self.options)
            self._plan(self.source.n_splits)
        else:
            if self.bounded:
                self.models.setdefault(BAYES, None)
            self._plan(n_splits=1)
            levels = [job.arguments for job in self.cells.values()]
            is_fixed = self._has_one_problem()
            self.source = Samples(self.data, levels, is_fixed, *repeats, **self.options)
        self.draw, self.classes = self.source.draw, self.source.classes
        self.overlap = self.source.overlap()

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what grows with the study. A worker gets its own fold and jobs."""
        unused = "data", "grid", "jobs", "cells", "source", "overlap", "last_draw"
        return {name: part for name, part in vars(self).items() if name not in unused}

    def _check_model(self, name: str, model: Any) -> None:
        check_model(name, model, self.options.get("groups") is not None)
        if is_frozen(model) and "train" in self.sides.values():
            raise ValueError(
                f"Model {name!r} is frozen, so damage with apply_to='train' cannot "
                "reach it. Pass the estimator itself, or use audit to learn what "
                "damaged inputs do to a fitted model."
            )

    def _choose_measures(self) -> None:
        """Set the `measures` by name, and list as `bounded` those with a ceiling."""
        scorers = make_scorers(self.scoring, self.models, required=not self.metrics)
        sides = ["train", "test"] if self.train_scores else ["test"]
        measures = [(f"{side}_{s.name}", s) for side in sides for s in scorers]
        self.bounded = [name for name, scorer in measures if best_rule(scorer)]
        self.bounded += [name for name, m in self.metrics.items() if not callable(m)]
        measures += self.metrics.items()
        if not measures:
            raise ValueError("scoring and metrics are empty: nothing to measure.")
        self.check_columns([name for name, _ in measures])
        self.measures = dict(measures)

    def check_columns(self, measured: list[str]) -> None:
        ends = "", "_train", "_test", ALL_CELLS
        rates = {f"realized_{name}{end}" for name in self.sides for end in ends}
        columns = Counter([*_OWN_COLUMNS, *self.factors, *rates, *measured])
        if columns[twice := max(columns, key=columns.__getitem__)] > 1:
            raise ValueError(
                f"The scores would have two columns {twice!r}. Give scorers, metrics "
                "and the keys that metrics return names of their own, in dicts."
            )

    def _owner(self, factor: str) -> tuple[str, str]:
        """Return the kind and the name of what a factor sets."""
        name, _, parameter = factor.partition("__")
        is_lone = name == "model" and len(self.models) == 1
        model = next(iter(self.models)) if is_lone else name
        is_of_model = bool(parameter) and model in self.models
        if "" in self.sides:
            return "corruptor", ""
        if name in self.sides:
            if is_of_model and parameter in self.models[model].get_params():
                raise ValueError(
                    f"{factor!r} could be a factor of a model or of a corruptor. Give "
                    "the two different names."
                )
            return "corruptor", name
        if is_of_model:
            return "model", model
        if parameter or self._is_given:
            raise ValueError(
                f"{factor!r} names no corruptor and no model. A factor is a parameter "
                "of a generator, a corruptor's name, or name__parameter, where the "
                f"name is one of {[*self.sides, *self.models]}."
            )
        return "generator", ""

    def _plan(self, n_splits: int) -> None:
        """List the `jobs` in the order of the scores: by model, then by condition.

        `cells` has a job for each way to draw and damage the rows, by its codes.
        """
        shape = self.grid.size, self.n_repeats, n_splits, len(self.models)
        what = f"The scores of {shape[0]:,} conditions in {shape[1]:,} repeats"
        check_size(what, *shape, itemsize=_BYTES_PER_ROW)
        self.jobs: list[Job] = []
        cells: dict[Any, Job] = {}
        variants = {}
        for name, levels in product(self.models, self.grid.combinations()):
            values, codes = self._sort_out(levels)
            key = codes["generator", ""], codes["train"], codes["test"]
            chains = cells[key].chains if key in cells else self._chains(values)
            if (variant := (name, codes["model", name])) not in variants:
                variants[variant] = self._configure(name, values["model", name])
            model, arguments = variants[variant], values["generator", ""]
            self.jobs.append(Job(name, model, levels, arguments, chains, key))
            cells.setdefault(key, self.jobs[-1])
        self.cells = dict(sorted(cells.items()))

    def _sort_out(self, levels: dict[str, Level]) -> tuple[dict, dict]:
        """Return the values and the codes by owner, but a corruptor's codes by side."""
        values: dict[Any, dict[str, Any]] = defaultdict(dict)
        codes: dict[Any, tuple] = defaultdict(tuple)
        for factor in (factor for factor in self._owners if factor in levels):
            (kind, name), level = self._owners[factor], levels[factor]
            values[kind, name][factor] = level.value
            side = "test" if self.sides.get(name) == "test" else "train"
            codes[side if kind == "corruptor" else (kind, name)] += factor, level.code
        return values, codes

    def _chains(self, values: dict[Any, Any]) -> dict[str, list[Any]]:
        return {
            name: configure(name, chain, self.sides[name], values["corruptor", name])
            for name, chain in self.corruptors.items()
        }

    def _configure(self, name: str, levels: dict[str, Any]) -> Any:
        model = self.models[name]
        if settings := {f.partition("__")[2]: value for f, value in levels.items()}:
            if isinstance(model, FrozenEstimator):  # Its clone would be itself.
                raise ValueError(f"Model {name!r} is frozen, so it can have no factor.")
            with explained(f"Cannot set {list(levels)} on model {name!r}"):
                model = clone(model).set_params(**clone(settings, safe=False))
            self._check_model(name, model)
        return model

    def _has_one_problem(self) -> bool:
        """A model that is fitted already, or a column by name, suits no other."""
        is_fitted = self.truth is not None or any(map(is_frozen, self.models.values()))
        return is_fitted or names_columns([job.chains for job in self.cells.values()])

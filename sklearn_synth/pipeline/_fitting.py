"""One pass over the steps of a pipeline, carrying both X and y.

This loop is all that the parent class cannot do for us. Which parameters a step gets,
and which of them are transformed first, is for the parent to say.
"""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MethodMapping, get_routing_for_object
from sklearn.utils.validation import check_memory

from sklearn_synth._frames import count_rows
from sklearn_synth._sklearn import PipelineBase, safe_indexing
from sklearn_synth.corruption._chains import is_passthrough, is_sampler

# A fitted sampler that returned a new X, and the number of rows that it got.
RowChange: TypeAlias = tuple[Any, int]


@dataclass(frozen=True)
class Task:
    """A fit, or one step of it, as the pipeline's callbacks hear of it."""

    pipeline: PipelineBase
    context: Any  # None in scikit-learn 1.8, which has no callbacks
    metadata: dict[str, dict]  # by hook; from scikit-learn 1.10 on

    def shared_with(self, step: Any) -> AbstractContextManager:
        if self.context is None or is_passthrough(step):
            return nullcontext()
        return self.context.propagate_callback_context(step)

    def report(self, event: str, X: Any, y: Any) -> None:
        if self.context is not None:
            hook = f"on_fit_task_{event}"
            extra = {"metadata": self.metadata[hook]} if self.metadata.get(hook) else {}
            call = getattr(self.context, f"call_{hook}")
            call(estimator=self.pipeline, X=X, y=y, **extra)


class FitPass:
    """A fit in progress: the data and the fit parameters as the next step gets them."""

    def __init__(
        self, pipeline: PipelineBase, method: str, X: Any, y: Any, params: dict
    ) -> None:
        self.pipeline, self.X, self.y, self.params = pipeline, X, y, params
        self.routed = pipeline._route(method, params)
        self.row_changes: list[RowChange] = []
        self.memory = check_memory(pipeline.memory)
        self.context = pipeline._start_callbacks(method.replace("_", "-"))
        self._report("begin")

    def resample(self) -> tuple[Any, Any]:
        """Fit every step, and return the X and y that leave the last."""
        for index in range(len(self.pipeline)):
            self._advance(index)
        self._report("end")
        return self.X, self.y

    def train(self, method: str) -> Any:
        """Fit all steps but the last, and return what that one's `method` gives."""
        last = len(self.pipeline) - 1
        for index in range(last):
            self._advance(index)
        name, estimator = self.pipeline.steps[last]
        params = self._params_at(last, name).get(method, {})
        task = self._subtask(last, f"{method.replace('_', '-')}-final-estimator")
        with self.pipeline._timer(last), task.shared_with(estimator):
            task.report("begin", self.X, self.y)
            result = getattr(estimator, method)(self.X, self.y, **params)
            task.report("end", self.X, self.y)
        self._report("end")
        return result

    def _advance(self, index: int) -> None:
        name, step = self.pipeline.steps[index]
        action = "resample" if is_sampler(step) else "transform"
        task, run = self._subtask(index, f"fit-{action}-{name}"), _fit_step
        if not is_passthrough(step) and getattr(self.memory, "location", 1) is not None:
            step = clone(step)  # what an earlier fit learned would spoil the key
            run = self.memory.cache(_fit_step, ignore=["task"])
        params = self._params_at(index, name)
        with self.pipeline._timer(index):
            step, changed = run(step, self.X, self.y, params, task)
        self.pipeline.steps[index] = (name, step)
        for change in changed.get("rows", []):
            self.row_changes.append(change)
            for later in [*dict(self.pipeline.steps[index + 1 :]), "callback"]:
                self.routed[later] = _follow(self.routed[later], change, task)
        self.X, self.y = changed.get("X", self.X), changed.get("y", self.y)

    def _params_at(self, index: int, name: str) -> dict[str, dict]:
        return self.pipeline._transform_params(index, self.routed[name], self.params)

    def _subtask(self, index: int, name: str) -> Task:
        context = self.context and self.context.subcontext(task_name=name)
        return Task(self.pipeline, context, self._params_at(index, "callback"))

    def _report(self, event: str) -> None:
        task = Task(self.pipeline, self.context, self.routed["callback"])
        task.report(event, self.X, self.y)


def _follow(by_method: dict, change: RowChange, task: Task) -> dict[str, dict]:
    exempt = task.pipeline.transform_input or ()
    return {key: follow_rows(p, *change, exempt) for key, p in by_method.items()}


def _fit_step(step: Any, X: Any, y: Any, params: dict, task: Task) -> tuple[Any, dict]:
    """Return the fitted step, and whichever of X, y and the rows it changed.

    A cache hands back copies, so only here can one tell that X came back as it was.
    """
    changed: dict[str, Any] = {}
    with task.shared_with(step):
        task.report("begin", X, y)
        if is_sampler(step):
            X_new, changed["y"] = step.fit_resample(X, y, **resampling_params(params))
            if X_new is not X:
                changed["X"], changed["rows"] = X_new, [(step, count_rows(X))]
        elif holds_sampler(step):
            own = params.get("fit_transform", {})
            changed["X"], changed["y"] = step.fit_resample(X, y, **own)
            changed["rows"] = step._row_changes
        elif hasattr(step, "fit_transform"):
            changed["X"] = step.fit_transform(X, y, **params.get("fit_transform", {}))
        elif not is_passthrough(step):
            step.fit(X, y, **params.get("fit", {}))
            changed["X"] = step.transform(X, **params.get("transform", {}))
        for change in changed.get("rows", []):
            task = replace(task, metadata=_follow(task.metadata, change, task))
        task.report("end", changed.get("X", X), changed.get("y", y))
    return step, changed


def holds_sampler(step: object) -> bool:
    """Tell whether a step is a Pipeline with a sampler, at any depth."""
    parts = [part for _, part in step.steps] if isinstance(step, Pipeline) else []
    return any(is_sampler(part) or holds_sampler(part) for part in parts)


def sampler_mapping(sampler: Any, *callers: str) -> MethodMapping:
    """Route to a sampler what it requests for ``fit_resample``, or else for ``fit``.

    Only imbalanced-learn, once imported, makes the first a method that can request.
    """
    request = getattr(get_routing_for_object(sampler), "fit_resample", None)
    aliases = getattr(request, "requests", {}).values()
    callee = "fit_resample" if any(a is not None for a in aliases) else "fit"
    mapping = MethodMapping()
    for caller in callers:
        mapping.add(caller=caller, callee=callee)
    return mapping


def resampling_params(routed: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return what was routed to a sampler by `sampler_mapping`."""
    return routed.get("fit_resample") or routed.get("fit", {})


def follow_rows(
    params: Mapping[str, Any], sampler: Any, n_rows: int, exempt: Collection[str] = ()
) -> dict[str, Any]:
    """Return fit parameters for the rows that a fitted sampler made out of `n_rows`.

    As in scikit-learn's cross-validation, one of that length has an entry a row.
    Validation data (``X_val``, ``y_val``) is exempt, whatever its length.
    """
    followed = dict(params)
    for name, value in params.items():
        if name in exempt or name.endswith("_val") or _length(value) != n_rows:
            continue
        if not hasattr(sampler, "sample_indices_"):
            raise ValueError(
                f"{name} has one entry for each row, but {type(sampler).__name__} "
                "returned a new X without sample_indices_, so the entries cannot be "
                f"matched to its rows. Leave {name} out, or resample before fitting."
            )
        followed[name] = safe_indexing(value, np.asarray(sampler.sample_indices_))
    return followed


def _length(value: Any) -> int | None:
    if isinstance(value, list | tuple | range):
        return len(value)
    return next(iter(getattr(value, "shape", ())), None)

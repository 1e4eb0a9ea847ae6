"""One pass over the steps of a pipeline, carrying both X and y.

This loop is all that the parent class cannot do for us. Which parameters a step gets,
and which of them are transformed first, is for the parent to say.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MethodMapping, get_routing_for_object
from sklearn.utils.validation import check_memory

from sklearn_synth._frames import count_rows, take_rows
from sklearn_synth._sklearn import fit_transform_one, print_elapsed_time
from sklearn_synth.corruption._chains import is_passthrough, is_sampler


class FitPass:
    """A fit in progress: the data and the fit parameters as the next step gets them."""

    def __init__(
        self, pipeline: Any, method: str, X: Any, y: Any, params: dict
    ) -> None:
        self.pipeline, self.X, self.y, self.params = pipeline, X, y, params
        routed = pipeline._check_method_params(method=method, props=params)
        names = [*pipeline.named_steps, "callback"]
        self.routed = {name: dict(routed.get(name, {})) for name in names}
        self.row_changes: list[tuple[Any, int]] = []  # see `_follow_rows`
        self.memory = check_memory(pipeline.memory)
        self.context: Any = None  # scikit-learn 1.8 has no callbacks
        if hasattr(pipeline, "set_callbacks"):
            task, n_steps = method.replace("_", "-"), len(pipeline)
            self.context = pipeline._init_callback_context(task, max_subtasks=n_steps)
        self._report(self.context, "begin")

    def resample(self) -> tuple[Any, Any]:
        """Fit every step, and return the X and y that leave the last."""
        for index in range(len(self.pipeline)):
            self._advance(index)
        self._report(self.context, "end")
        return self.X, self.y

    def train(self, method: str) -> Any:
        """Fit all steps but the last, and return what that one's `method` gives."""
        last = len(self.pipeline) - 1
        for index in range(last):
            self._advance(index)
        name, estimator = self.pipeline.steps[last]
        params = self._params_at(last, name).get(method, {})
        task = f"{method.replace('_', '-')}-final-estimator"
        with self._step(last), self._begin(last, estimator, task):
            result = getattr(estimator, method)(self.X, self.y, **params)
        self._report(self.context, "end")
        return result

    def _advance(self, index: int) -> None:
        (name, step), run = self.pipeline.steps[index], _fit_step
        if not is_passthrough(step) and getattr(self.memory, "location", 1) is not None:
            step = clone(step)  # what an earlier fit learned would spoil the key
            run = self.memory.cache(_fit_step, ignore=["task"])
        params = self._params_at(index, name)
        action = "resample" if is_sampler(step) else "transform"
        task = self._begin(index, step, f"fit-{action}-{name}")
        with self._step(index):
            step, changed = run(step, self.X, self.y, params, task)
            self.pipeline.steps[index] = (name, step)
            self.X, self.y = changed.get("X", self.X), changed.get("y", self.y)
            for sampler, n_rows in changed.get("rows", []):
                self._follow_rows(index, sampler, n_rows)

    def _follow_rows(self, index: int, sampler: Any, n_rows: int) -> None:
        """Give later steps the parameters of the rows that a sampler kept of `n_rows`.

        As in scikit-learn's cross-validation, one of that length has an entry a row.
        Validation data (``X_val``, ``y_val``) is exempt, whatever its length.
        """
        self.row_changes.append((sampler, n_rows))
        exempt = self.pipeline.transform_input or ()
        for later in [*dict(self.pipeline.steps[index + 1 :]), "callback"]:
            for method, params in self.routed[later].items():
                self.routed[later][method] = dict(params) | {
                    name: _of_kept_rows(name, value, sampler)
                    for name, value in params.items()
                    if _length(value) == n_rows
                    and not (name in exempt or name.endswith("_val"))
                }

    def _params_at(self, index: int, name: str) -> dict[str, dict]:
        """Return parameters by method, with ``transform_input`` sent up to a step."""
        return self.pipeline._get_metadata_for_step(
            step_idx=index, step_params=self.routed[name], all_params=self.params
        )

    @contextmanager
    def _step(self, index: int) -> Iterator[None]:
        """Time a step, and tell the callbacks of its end if they heard it begin."""
        self.task: Any = None  # It stays so if the step comes from the cache.
        with print_elapsed_time("Pipeline", self.pipeline._log_message(index)):
            yield
        self._report(self.task, "end", index)

    @contextmanager
    def _begin(self, index: int, step: Any, name: str) -> Iterator[None]:
        """Tell the callbacks that a step begins, and let it report to them itself."""
        self.task = task = self.context and self.context.subcontext(task_name=name)
        is_silent = task is None or is_passthrough(step)
        with nullcontext() if is_silent else task.propagate_callback_context(step):
            self._report(task, "begin", index)
            yield

    def _report(self, context: Any, event: str, index: int = 0) -> None:
        if context is not None:
            hook = f"on_fit_task_{event}"
            metadata = self._params_at(index, "callback").get(hook)
            extra = {"metadata": metadata} if metadata else {}  # from scikit-learn 1.10
            call = getattr(context, f"call_{hook}")
            call(estimator=self.pipeline, X=self.X, y=self.y, **extra)


def _fit_step(step: Any, X: Any, y: Any, params: dict, task: Any) -> tuple[Any, dict]:
    """Return the fitted step, and whichever of X, y and the rows it changed.

    A cache hands back copies, so only here can one tell that X came back as it was.
    """
    changed: dict[str, Any] = {}
    with task:
        if is_sampler(step):
            own = params.get("fit_resample") or params.get("fit", {})
            X_new, changed["y"] = step.fit_resample(X, y, **own)
            if X_new is not X:
                changed["X"], changed["rows"] = X_new, [(step, count_rows(X))]
        elif holds_sampler(step):
            own = params.get("fit_transform", {})
            changed["X"], changed["y"] = step.fit_resample(X, y, **own)
            changed["rows"] = step._row_changes
        elif not is_passthrough(step):
            changed["X"], _ = fit_transform_one(step, X, y, None, params=params)
    return step, changed


def holds_sampler(step: object) -> bool:
    """Tell whether a step is a Pipeline with a sampler, at any depth."""
    parts = [part for _, part in step.steps] if isinstance(step, Pipeline) else []
    return any(is_sampler(part) or holds_sampler(part) for part in parts)


def add_samplers(router: Any, steps: list, *callers: str) -> None:
    """Route to each sampler what it requests for ``fit_resample``, or else for ``fit``.

    Only imbalanced-learn, once imported, makes the first a method that can request.
    """
    for name, step in steps:
        if is_sampler(step):
            request = getattr(get_routing_for_object(step), "fit_resample", None)
            aliases = getattr(request, "requests", {}).values()
            callee = "fit_resample" if any(a is not None for a in aliases) else "fit"
            mapping = MethodMapping()
            for caller in callers:
                mapping.add(caller=caller, callee=callee)
            router.add(method_mapping=mapping, **{name: step})


def _of_kept_rows(name: str, value: Any, sampler: Any) -> Any:
    if not hasattr(sampler, "sample_indices_"):
        raise ValueError(
            f"{name} has one entry for each row, but {type(sampler).__name__} "
            "returned a new X without sample_indices_, so the entries cannot be "
            f"matched to its rows. Leave {name} out, or resample before fitting."
        )
    return take_rows(value, np.asarray(sampler.sample_indices_))


def _length(value: Any) -> int | None:
    if isinstance(value, list | tuple | range):
        return len(value)
    return next(iter(getattr(value, "shape", ())), None)

"""One pass over the steps of a pipeline, carrying both X and y."""

from typing import Any

from sklearn.base import clone
from sklearn.utils.validation import check_memory

from sklearn_synth._sklearn import print_elapsed_time
from sklearn_synth.pipeline._callbacks import Task
from sklearn_synth.pipeline._samplers import follow_rows, is_sampler


def is_passthrough(step: object) -> bool:
    return step is None or step == "passthrough"


class Fit:
    """A fit in progress: the data and the fit parameters as the next step gets them."""

    def __init__(self, pipeline: Any, method: str, X: Any, y: Any, params: dict):
        self.pipeline, self.X, self.y, self.params = pipeline, X, y, params
        self.routed = dict(pipeline._check_method_params(method=method, props=params))
        self.memory = check_memory(pipeline.memory)
        self.task = Task.root(pipeline, method.replace("_", "-"))
        self.task.begin(X, y)

    def resample(self) -> tuple[Any, Any]:
        """Fit every step, and return the X and y that leave the last."""
        for index in range(len(self.pipeline)):
            self._advance(index)
        self.task.end(self.X, self.y)
        return self.X, self.y

    def train(self, method: str) -> Any:
        """Fit all steps but the last, and return what that one's `method` gives."""
        last = len(self.pipeline) - 1
        for index in range(last):
            self._advance(index)
        estimator, params = self.pipeline[last], self._params_of(last)[method]
        task = self.task.subtask(f"{method.replace('_', '-')}-final-estimator")
        with self._timer(last), task.shared_with(estimator):
            task.begin(self.X, self.y)
            result = getattr(estimator, method)(self.X, self.y, **params)
            task.end(self.X, self.y)
        self.task.end(self.X, self.y)
        return result

    def _advance(self, index: int) -> None:
        name, step = self.pipeline.steps[index]
        action = "resample" if is_sampler(step) else "transform"
        task = self.task.subtask(f"fit-{action}-{name}")
        with self._timer(index):
            if is_passthrough(step):
                task.begin(self.X, self.y)
                task.end(self.X, self.y)
                return
            if getattr(self.memory, "location", "unknown") is not None:
                step = clone(step)  # what an earlier fit learned would spoil the key
            step, changed = self.memory.cache(_fit_step, ignore=["task"])(
                step, self.X, self.y, self._params_of(index), task
            )
        self.pipeline.steps[index] = (name, step)
        if is_sampler(step) and "X" in changed:
            self._follow_rows(index)
        self.X, self.y = changed.get("X", self.X), changed.get("y", self.y)

    def _follow_rows(self, index: int) -> None:
        """Make the fit parameters of later steps follow the rows of a sampler."""
        sampler, exempt = self.pipeline[index], self.pipeline.transform_input or ()
        for name, _ in self.pipeline.steps[index + 1 :]:
            self.routed[name] = {
                method: follow_rows(params, sampler, self.X, exempt)
                for method, params in self.routed.get(name, {}).items()
            }

    def _params_of(self, index: int) -> Any:
        name, _ = self.pipeline.steps[index]
        return self.pipeline._get_metadata_for_step(
            step_idx=index, step_params=self.routed[name], all_params=self.params
        )

    def _timer(self, index: int) -> Any:
        return print_elapsed_time("Pipeline", self.pipeline._log_message(index))


def _fit_step(step: Any, X: Any, y: Any, params: Any, task: Task) -> tuple[Any, dict]:
    """Return the fitted step, and whichever of X and y it replaced.

    A cache hands back copies, so only here can one tell that X came back as it was.
    """
    with task.shared_with(step):
        task.begin(X, y)
        X_new, y_new = X, y
        if is_sampler(step):
            X_new, y_new = step.fit_resample(X, y, **params["fit"])
        elif hasattr(step, "fit_transform"):
            X_new = step.fit_transform(X, y, **params["fit_transform"])
        else:
            step.fit(X, y, **params["fit"])
            X_new = step.transform(X, **params["transform"])
        task.end(X_new, y_new)
    if not is_sampler(step):
        return step, {"X": X_new}  # even if it is X, which may have changed in place
    return step, {"y": y_new} if X_new is X else {"X": X_new, "y": y_new}

"""Reports to the callbacks that pipelines have from scikit-learn 1.9 on."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Task:
    """A fit, or a step of it. In scikit-learn 1.8 there is nobody to report to."""

    pipeline: Any
    context: Any

    @classmethod
    def root(cls, pipeline: Any, name: str) -> Self:
        if not hasattr(pipeline, "set_callbacks"):
            return cls(pipeline, None)
        context = pipeline._init_callback_context(name, max_subtasks=len(pipeline))
        return cls(pipeline, context)

    def subtask(self, name: str) -> Self:
        if self.context is None:
            return self
        return type(self)(self.pipeline, self.context.subcontext(task_name=name))

    def shared_with(self, step: Any) -> AbstractContextManager:
        """Let the step report to the same callbacks."""
        if self.context is None:
            return nullcontext()
        return self.context.propagate_callback_context(step)

    def begin(self, X: Any, y: Any) -> None:
        if self.context is not None:
            self.context.call_on_fit_task_begin(estimator=self.pipeline, X=X, y=y)

    def end(self, X: Any, y: Any) -> None:
        if self.context is not None:
            self.context.call_on_fit_task_end(estimator=self.pipeline, X=X, y=y)

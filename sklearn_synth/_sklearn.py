"""All that the package uses of scikit-learn's private names."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

from sklearn.base import _fit_context as fit_context
from sklearn.metrics._scorer import _Scorer
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing as safe_indexing
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    StrOptions,
    validate_params,
)
from sklearn.utils._set_output import _get_output_config as get_output_config
from sklearn.utils._user_interface import _print_elapsed_time

__all__ = [
    "HasMethods",
    "Interval",
    "PipelineBase",
    "StrOptions",
    "fit_context",
    "get_output_config",
    "safe_indexing",
    "scorer_parts",
    "validate_params",
]


class PipelineBase(Pipeline):
    """A Pipeline in which some steps act only during fit, with the parts of a fit."""

    def _acts_only_in_fit(self, step: Any) -> bool:
        raise NotImplementedError

    def _iter(
        self, with_final: bool = True, filter_passthrough: bool = True
    ) -> Iterator[tuple[int, str, Any]]:
        # To all that the parent does after the fit, such a step is "passthrough".
        for index, name, step in super()._iter(with_final, filter_passthrough):
            if not (filter_passthrough and self._acts_only_in_fit(step)):
                yield index, name, step

    @property
    def _final_estimator(self) -> Any:
        final = super()._final_estimator
        return "passthrough" if self._acts_only_in_fit(final) else final

    def _validate_steps(self) -> None:
        self._validate_names([name for name, _ in self.steps])
        others = [(n, None if self._acts_only_in_fit(s) else s) for n, s in self.steps]
        Pipeline(others)._validate_steps()

    def _prepare_steps(self) -> None:
        """Check the steps, and copy their list, in which a fit may replace some."""
        self.steps: list[tuple[str, Any]] = list(self.steps)
        self._validate_steps()

    def _last_step_has(self, method: str) -> bool:
        return hasattr(self._final_estimator, method)

    def _ends_in_transformer(self) -> bool:
        return self._can_fit_transform()

    def _route(self, method: str, params: dict) -> dict[str, dict]:
        """Return the parameters of each step and of the callbacks, by method."""
        routed = self._check_method_params(method=method, props=params)
        names = [*self.named_steps, "callback"]
        return {name: dict(routed.get(name, {})) for name in names}

    def _transform_params(self, index: int, routed: dict, given: dict) -> dict:
        """Send the parameters in ``transform_input`` through the steps before one."""
        return self._get_metadata_for_step(
            step_idx=index, step_params=routed, all_params=given
        )

    def _start_callbacks(self, task_name: str) -> Any:
        """Return the callback context of a fit; None before scikit-learn 1.9."""
        if not hasattr(self, "set_callbacks"):
            return None
        return self._init_callback_context(task_name, max_subtasks=len(self))

    def _timer(self, index: int) -> AbstractContextManager:
        return _print_elapsed_time("Pipeline", self._log_message(index))


def scorer_parts(scorer: Any) -> tuple[Any, int, tuple[str, ...], dict[str, Any]]:
    """Return what ``make_scorer`` was given: metric, sign, response methods, options.

    The metric is None for any other callable.
    """
    if not isinstance(scorer, _Scorer):
        return None, 1, (), {}
    methods = scorer._response_method
    methods = (methods,) if isinstance(methods, str) else tuple(methods)
    return scorer._score_func, scorer._sign, methods, scorer._kwargs

"""All that the package uses of scikit-learn's private names."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any, TypeVar

from sklearn.base import _fit_context as fit_context
from sklearn.metrics._scorer import _Scorer
from sklearn.pipeline import Pipeline
from sklearn.utils import _param_validation
from sklearn.utils import _safe_indexing as safe_indexing
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions
from sklearn.utils._set_output import _get_output_config as get_output_config
from sklearn.utils._user_interface import _print_elapsed_time

_Function = TypeVar("_Function", bound=Callable[..., Any])


def validate_params(constraints: dict[str, list]) -> Callable[[_Function], _Function]:
    """Check a function's arguments against a table, as scikit-learn's decorator does.

    That one also catches what the function raises, and would report a model's invalid
    parameter as one of the study's. So it is put on a stand-in that does nothing.
    """
    validate = _param_validation.validate_params(
        constraints, prefer_skip_nested_validation=False
    )

    def decorate(function: Any) -> Any:
        check = validate(wraps(function)(lambda *args, **kwargs: None))

        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            check(*args, **kwargs)
            return function(*args, **kwargs)

        return call

    return decorate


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

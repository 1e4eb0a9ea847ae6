"""All that the package imports of scikit-learn's private names.

Our Pipeline also calls private methods of its parent class.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from sklearn.base import _fit_context as fit_context
from sklearn.metrics._scorer import _Scorer
from sklearn.pipeline import _fit_transform_one as fit_transform_one
from sklearn.utils import _param_validation
from sklearn.utils import _safe_indexing as safe_indexing
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions
from sklearn.utils._set_output import _get_output_config as get_output_config
from sklearn.utils._user_interface import _print_elapsed_time as print_elapsed_time
from sklearn.utils.validation import _estimator_has as estimator_has

Decorated = TypeVar("Decorated", bound=Callable[..., Any])


def validate_params(constraints: dict[str, list]) -> Callable[[Decorated], Decorated]:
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


def scorer_parts(scorer: Any) -> tuple[Any, int, tuple[str, ...], dict[str, Any]]:
    """Return what ``make_scorer`` was given: metric, sign, response methods, options.

    The metric is None for any other callable.
    """
    if not isinstance(scorer, _Scorer):
        return None, 1, (), {}
    methods = scorer._response_method
    methods = (methods,) if isinstance(methods, str) else tuple(methods)
    return scorer._score_func, scorer._sign, methods, scorer._kwargs

"""All that the package uses of scikit-learn's private names."""

from sklearn.base import _fit_context as fit_context
from sklearn.utils import _safe_indexing as safe_indexing
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    StrOptions,
    validate_params,
)
from sklearn.utils._set_output import _get_output_config as get_output_config
from sklearn.utils._user_interface import _print_elapsed_time as print_elapsed_time

__all__ = [
    "HasMethods",
    "Interval",
    "StrOptions",
    "fit_context",
    "get_output_config",
    "print_elapsed_time",
    "safe_indexing",
    "validate_params",
]

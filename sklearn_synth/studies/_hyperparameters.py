"""Finding a model's invalid hyperparameters before any model is fitted."""

from collections.abc import Iterable
from typing import Any

from sklearn import get_config
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid, ParameterSampler

from sklearn_synth.studies._seeding import walk

_N_SAMPLED = 100


def check_hyperparameters(model: Any) -> None:
    """Check each estimator in a model against the constraints that it declares.

    Rules that tie several parameters together are checked only by ``fit``.
    """
    if get_config()["skip_parameter_validation"]:
        return
    search = None
    for path, part in walk(model):
        if search is not None and path.startswith(f"{search}/"):
            continue  # Its values may be placeholders for those of a candidate.
        if hasattr(type(part), "_parameter_constraints"):
            part._validate_params()
        if (candidates := _candidates(part)) is not None:
            _check_search(part.estimator, candidates)
            search = path


def _candidates(part: Any) -> Iterable[dict[str, Any]] | None:
    """Return the settings that a search may try, or None for any other estimator."""
    if not hasattr(part, "estimator"):
        return None
    if hasattr(part, "param_grid"):
        return ParameterGrid(part.param_grid)
    # Other libraries have that name too, for distributions of their own.
    if hasattr(part, "param_distributions") and type(part).__module__.startswith(
        "sklearn."
    ):
        spaces = part.param_distributions
        return (
            setting
            for seed in range(_N_SAMPLED)
            for setting in ParameterSampler(spaces, 1, random_state=seed)
        )
    return None


def _check_search(estimator: Any, candidates: Iterable[dict[str, Any]]) -> None:
    """Raise if no candidate is valid; a search puts up with some that are not."""
    first_error = None
    for setting in candidates:
        try:
            candidate = clone(estimator).set_params(**clone(setting, safe=False))
            check_hyperparameters(candidate)
        except ValueError as error:
            first_error = first_error or error
        else:
            return
    if first_error:
        raise first_error

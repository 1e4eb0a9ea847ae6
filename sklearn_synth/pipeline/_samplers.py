"""Steps that have ``fit_resample``, and the metadata of the rows that they return."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MethodMapping, get_routing_for_object

from sklearn_synth._sklearn import safe_indexing


def is_sampler(step: object) -> bool:
    """Tell whether a step acts while fitting only; a Pipeline also transforms."""
    return hasattr(step, "fit_resample") and not isinstance(step, Pipeline | type)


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

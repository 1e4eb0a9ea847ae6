"""A few rows before and after damage, for the report."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import is_regressor

from sklearn_synth._frames import cell_at, column_names
from sklearn_synth.auditing._faults import column_in_words
from sklearn_synth.auditing._model import AuditedModel, differ

_N_ROWS = 3
_N_CELLS = 3


class Example(NamedTuple):
    """One damaged row, all as text."""

    row: str
    cells: list[tuple[str, str, str]]  # column, value before, value after
    target: str
    before: str  # the predictions
    after: str


def pick_examples(
    model: AuditedModel, X: Any, mask: np.ndarray, predicted: np.ndarray | None
) -> list[Example]:
    """Return the damaged rows whose prediction suffered most; any, after a crash."""
    clean, harm = model.clean["predict"], mask.any(axis=1).astype(float)
    if np.shape(X) != model.X.shape:
        return []
    if predicted is not None:
        harm *= differ(clean, predicted)
        if clean.shape == model.y.shape:
            harm *= _errors(model, predicted) - _errors(model, clean)
    rows = np.argsort(-harm, kind="stable")[:_N_ROWS]
    names = [column_in_words(name) for name in column_names(model.X)]
    labels = getattr(model.X, "index", range(len(clean)))
    examples = []
    for i in rows[harm[rows] > 0].tolist():
        columns = np.flatnonzero(mask[i])[:_N_CELLS].tolist()
        cells = [
            (names[j], _text(cell_at(model.X, i, j)), _text(cell_at(X, i, j)))
            for j in columns
        ]
        after = "a crash" if predicted is None else _text(predicted[i])
        examples.append(
            Example(str(labels[i]), cells, _text(model.y[i]), _text(clean[i]), after)
        )
    return examples


def _errors(model: AuditedModel, predicted: np.ndarray) -> np.ndarray:
    is_number = is_regressor(model.model)
    errors = (
        np.abs(predicted - model.y.astype(float)) if is_number else predicted != model.y
    )
    return errors.reshape(len(errors), -1).sum(axis=1)


def _text(value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "missing"
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if 1e3 <= abs(float(value)) < 1e15 else f"{value:.4g}"
    text = str(value)
    return text if isinstance(value, str) else text.removesuffix(" 00:00:00")

"""The model under audit: its outputs on clean rows, and on damaged ones."""

from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError

from sklearn_synth._frames import is_frame, read_table, stack, take_rows
from sklearn_synth._scoring import Predictions, labels_in, make_scorers
from sklearn_synth.auditing._damage import DamagedRows
from sklearn_synth.auditing._plain import as_estimator

_BATCH_CELLS = 10**7
# What a model returns for a table, by the name of the method.
Outputs: TypeAlias = dict[str, np.ndarray]
# A version of X, and the model's outputs for it.
Draw: TypeAlias = tuple[Any, Outputs]


class AuditedModel:
    """A fitted model with its test rows, its scorer and its clean outputs."""

    def __init__(self, model: Any, X: Any, y: np.ndarray, scoring: Any) -> None:
        self.X, self.y = X, y
        self.model = as_estimator(model, y, _predict_clean(model, X, y))
        (self.scorer,) = make_scorers(scoring, {"model": self.model})
        self.labels = labels_in(y) if is_classifier(self.model) else []
        clean = Predictions(self.model, X, y)
        clean.known["predict"] = np.asarray(clean.get("predict"))
        self.baseline = baseline = self.scorer(clean)
        if not np.isfinite(baseline):
            raise ValueError(
                f"The {self.scorer.name} of the clean rows is {baseline}, so no "
                "drop can be measured. Use more rows, or another scoring."
            )
        # The probabilities of several outputs come as a list, which has no rows.
        known = {k: v for k, v in clean.known.items() if not isinstance(v, list)}
        self.clean: Outputs = {k: np.asarray(v) for k, v in known.items()}
        self.scorer_reads_X = (
            self.scorer.function is None or known.keys() != clean.known.keys()
        )
        self.labels_from = self._find_label_source()
        self.is_row_wise = self.predicts_row_wise(X)

    def predicts_row_wise(self, X: Any) -> bool:
        """Tell whether rows get the same outputs in a smaller batch, in another order.

        Lags, look-ups by index, or gaps filled with the batch's mean make it false.
        """
        rows = np.random.default_rng(0).permutation(len(self.y))[: len(self.y) // 3 + 1]
        whole = self.clean if X is self.X else self._call(X)
        with suppress(Exception):
            part = self._call(stack([take_rows(X, rows)]))
            return not any(differ(whole[k][rows], part[k]).any() for k in whole)
        return False

    def outputs(self, draws: list[DamagedRows]) -> list[Outputs]:
        """Return the outputs for each damaged version of X."""
        if self.is_row_wise:
            # A batch of nothing but gaps may fail where the whole table would not.
            with suppress(Exception):
                return self._outputs_of_changed_rows(draws)
        everything = np.arange(len(self.y))
        return [self._merge(self._call(draw.X), everything) for draw in draws]

    def _outputs_of_changed_rows(self, draws: list[DamagedRows]) -> list[Outputs]:
        """Predict all draws in one call if they agree on dtypes, such as categories."""
        dtypes = [_dtypes(draw.X) for draw in draws]
        n_cells = sum(len(draw.rows) for draw in draws) * draws[0].mask.shape[1]
        if len(draws) > 1 and (
            n_cells > _BATCH_CELLS or dtypes.count(dtypes[0]) < len(draws)
        ):
            return [self._outputs_of_changed_rows([draw])[0] for draw in draws]
        if n_cells == 0:
            return [self.clean] * len(draws)
        rows = [draw.rows for draw in draws]
        batch = stack([take_rows(d.X, r) for d, r in zip(draws, rows, strict=True)])
        ends = np.cumsum([len(r) for r in rows])[:-1]
        new = {k: np.split(v, ends) for k, v in self._call(batch).items()}
        return [
            self._merge({k: v[i] for k, v in new.items()}, r)
            for i, r in enumerate(rows)
        ]

    def is_unmoved(self, outputs: Outputs) -> bool:
        """Tell whether a draw with these outputs must score as the clean rows do."""
        is_same = all(np.array_equal(outputs[k], v) for k, v in self.clean.items())
        return is_same and not self.scorer_reads_X

    def score(self, draws: list[Draw], rows: Any = slice(None)) -> float:
        """Score some rows, pooled over the draws."""
        y = self.y[rows]
        if self.scorer_reads_X:
            rows = np.arange(len(self.y))[rows]
            parts = (
                Predictions(self.model, take_rows(X, rows), y, self.labels)
                for X, _ in draws
            )
            return float(np.mean([self.scorer(part) for part in parts]))
        known = {k: np.concatenate([o[k][rows] for _, o in draws]) for k in self.clean}
        y = np.concatenate([y] * len(draws))
        return self.scorer(Predictions(self.model, None, y, self.labels, **known))

    def _call(self, X: Any) -> Outputs:
        predictions = Predictions(self.model, X, self.y)
        methods = [m for m in self.clean if m != "predict" or self.labels_from is None]
        outputs = {method: np.asarray(predictions.get(method)) for method in methods}
        if any(pd.isna(output).any() for output in outputs.values()):
            raise ValueError("The model predicts missing values.")
        if self.labels_from is not None:
            outputs["predict"] = self._likeliest(outputs[self.labels_from])
        return outputs

    def _find_label_source(self) -> str | None:
        """Return the method whose largest score is the prediction, to spare a call."""
        for method in self.clean.keys() - {"predict"}:
            with suppress(AttributeError, IndexError):
                if np.array_equal(
                    self._likeliest(self.clean[method]), self.clean["predict"]
                ):
                    return method
        return None

    def _likeliest(self, scores: np.ndarray) -> np.ndarray:
        best = scores.argmax(axis=1) if scores.ndim > 1 else (scores > 0).astype(int)
        return np.asarray(self.model.classes_)[best]

    def _merge(self, new: Outputs, rows: np.ndarray) -> Outputs:
        """Put new outputs among the clean ones, unless they differ only by rounding."""
        merged = {}
        for method, clean in self.clean.items():
            moved = np.flatnonzero(differ(clean[rows], new[method]))
            source = np.arange(len(clean))
            source[rows[moved]] = len(clean) + moved
            merged[method] = np.concatenate([clean, new[method]])[source]
        return merged


def _dtypes(X: Any) -> list[Any]:
    return list(read_table(X).source.dtypes) if is_frame(X) else [X.dtype]


def differ(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Tell which rows differ by more than the size of a batch can cause."""
    if old.shape != new.shape:
        raise ValueError(f"The model returned the shape {new.shape} for {old.shape}.")
    if old.dtype.kind == new.dtype.kind == "f":
        tolerance = np.finfo(old.dtype).eps ** 0.8 * np.abs(old).max(initial=0)
        cells = ~np.isclose(old, new, rtol=0, atol=np.nan_to_num(tolerance, posinf=0))
    else:
        cells = old != new
    return cells.any(axis=tuple(range(1, cells.ndim)))


def _predict_clean(model: Any, X: Any, y: np.ndarray) -> np.ndarray:
    try:
        predicted = np.asarray(Predictions(model, X, y).get("predict"))
    except NotFittedError as error:
        raise NotFittedError(
            f"audit needs a fitted model, and this {type(model).__name__} is not. Fit "
            "it first, or use robustness_curve, which fits it for you."
        ) from error
    except Exception as error:
        error.add_note("The model fails on the clean rows of X.")
        raise
    if predicted.shape[:1] != y.shape[:1]:
        raise ValueError(
            f"The model should predict a value for each of the {len(y)} rows of X, and "
            f"returned the shape {predicted.shape}."
        )
    return predicted


def describe_error(error: Exception) -> str:
    """Return an error's class and the first line of its message."""
    first_line = next(iter(str(error).strip().splitlines()), "")
    return f"{type(error).__name__}: {first_line[:200]}"

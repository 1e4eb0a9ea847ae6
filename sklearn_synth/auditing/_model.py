"""The model under audit: its outputs on clean rows, and on damaged ones."""

import copy
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor

from sklearn_synth._frames import is_frame, read_table, stack, take_rows
from sklearn_synth._scoring import Predictions, Scorer, labels_in
from sklearn_synth.auditing._damage import Draw, damaged_rows

_BATCH_CELLS = 10**7
# What a model returns, by the name of the method. For a scorer that predicts by itself,
# the rows are there too, as "X".
Outputs: TypeAlias = dict[str, Any]


class AuditedModel:
    """A fitted model with its test rows, its scorer and its `clean` outputs.

    It takes two shortcuts, unless `check_shortcuts` finds one wrong. It predicts only
    the changed rows. And of two classes it reads the label off the score, outside the
    range in which the model's threshold may still lie.
    """

    def __init__(self, model: Any, X: Any, y: Any, weights: Any, scorer: Scorer):
        self.model, self.X, self.y, self.weights = model, X, y, weights
        self.labels = labels_in(y) if is_classifier(model) else []
        clean, self.scorer = Predictions(model, X, y), copy.copy(scorer)
        scorer(clean, weights)
        self.scorer.methods = tuple(clean.known)  # of several, the one that it has
        self._classes = np.array(getattr(clean, "classes_", []) if self.labels else [])
        # The probabilities of several outputs come as a list, which has no rows.
        is_list = isinstance(clean.known.get("predict_proba"), list)
        self.keeps_X = scorer.function is None or is_list
        self._methods = [] if is_list else [m for m in clean.known if m != "predict"]
        self._takes_shortcuts, self._unsure = True, (-np.inf, np.inf)
        self.clean = self._call(X)
        self.check_shortcuts(X)

    def chance(self, scorer: Scorer) -> list[float]:
        """Return the clean scores of the model and a constant; NaN where that fails."""
        dummy = DummyClassifier() if is_classifier(self.model) else DummyRegressor()
        scores = [np.nan, np.nan]
        with suppress(Exception):  # A user's scorer may need their own model.
            dummy.fit(self.y, self.y, sample_weight=self.weights)
            for i, model in enumerate([self.model, dummy]):
                predictions = Predictions(model, self.X, self.y, list(self._classes))
                scores[i] = scorer(predictions, self.weights)
        return scores

    def is_constant(self) -> bool:
        """Tell whether all that the scorer sees is the same for every row."""
        if self.keeps_X and is_classifier(self.model):
            return False  # The scorer may read scores, of which we know nothing.
        output = self.clean[self._methods[0] if self._methods else "predict"]
        return bool((output == output[0]).all())

    def check_shortcuts(self, X: Any) -> None:
        """Give them up unless a shuffled third of the rows get the same outputs alone.

        Lags, look-ups by index, gaps filled with the batch's mean, or a rule that
        overrides the scores all make them wrong.
        """
        n_rows, took_shortcuts = X.shape[0], self._takes_shortcuts
        rows = np.random.default_rng(0).permutation(n_rows)[: n_rows // 3 + 1]
        with suppress(Exception):  # After a crash, whole tables are tried in any case.
            part = self._call(stack([take_rows(X, rows)]))
            self._takes_shortcuts = False
            whole = self._call(X)
            is_same = not any(differ(whole[m][rows], part[m]).any() for m in whole)
            self._takes_shortcuts = took_shortcuts and is_same

    def outputs(self, draws: list[Draw]) -> Outputs:
        """Return the outputs for the clean rows, followed by those for each draw."""
        outputs, everything = None, [np.arange(len(self.y))] * len(draws)
        if self._takes_shortcuts:
            # A batch of nothing but gaps may fail where the whole table would not.
            with suppress(Exception):
                outputs = self._outputs(draws, [draw.rows for draw in draws], True)
        outputs = outputs or self._outputs(draws, everything, together=False)
        if self.keeps_X:
            outputs["X"] = stack([self.X, damaged_rows(self.X, draws, everything)])
        return outputs

    def _outputs(self, draws: list[Draw], rows: list, together: bool) -> Outputs:
        """Predict some rows of each draw, and put the results among the clean ones."""
        n_rows, dtypes = len(self.y), [_dtypes(draw.cells) for draw in draws]
        places = np.concatenate([n_rows * i + r for i, r in enumerate(rows, 1)])
        is_small = len(places) * np.prod(self.X.shape[1:]) <= _BATCH_CELLS
        batches = [([d], [r]) for d, r in zip(draws, rows, strict=True) if len(r)]
        # Draws may differ in their dtypes, as in their categories.
        if together and is_small and dtypes.count(dtypes[0]) == len(draws):
            batches = [(draws, rows)]
        parts = [self._call(damaged_rows(self.X, *batch)) for batch in batches]
        outputs = {}
        for method, clean in self.clean.items():
            new = np.concatenate([part[method] for part in parts])
            # An output that differs only by rounding counts as unchanged.
            moved = np.flatnonzero(differ(clean[places % n_rows], new))
            source = np.tile(np.arange(n_rows), len(draws) + 1)
            source[places[moved]] = n_rows + moved
            outputs[method] = np.concatenate([clean, new])[source]
        return outputs

    def _call(self, X: Any) -> Outputs:
        predictions = Predictions(self.model, X, self.y)
        outputs = {m: np.asarray(predictions.get(m)) for m in self._methods}
        has_threshold = len(self._classes) == 2 and self._unsure[0] < self._unsure[1]
        if outputs and has_threshold and self._takes_shortcuts:
            outputs["predict"] = self._labels(X, self._by_class(outputs)[:, 1])
        else:
            outputs["predict"] = np.asarray(predictions.get("predict"))
        if any(pd.isna(output).any() for output in outputs.values()):
            raise ValueError("The model predicts missing values.")
        if outputs["predict"].dtype.kind == "f" and np.isinf(outputs["predict"]).any():
            raise ValueError("The model predicts infinity.")
        return outputs

    def _labels(self, X: Any, scores: np.ndarray) -> np.ndarray:
        """Ask the model about the rows near its threshold, and narrow that range."""
        low, high = self._unsure
        labels = self._classes[(scores >= high).astype(int)]
        if len(rows := np.flatnonzero((scores > low) & (scores < high))):
            asked = np.ravel(self.model.predict(take_rows(X, rows)))
            labels = labels.astype(np.result_type(labels, asked))
            labels[rows] = asked
            low = scores[rows][asked != self._classes[1]].max(initial=low)
            high = scores[rows][asked != self._classes[0]].min(initial=high)
            self._unsure = low, high
        return labels

    def _by_class(self, outputs: Outputs) -> np.ndarray:
        scores = outputs[self._methods[0]]
        return scores if scores.ndim > 1 else np.column_stack([-scores, scores])

    def errors(self, outputs: Outputs) -> np.ndarray:
        """Return a number for each output that rises as it leaves its target."""
        y = np.concatenate([self.y] * (len(outputs["predict"]) // len(self.y)))
        if self._methods and len(self._classes):
            is_target = y[:, None] == self._classes
            return -np.where(is_target, self._by_class(outputs), 0).sum(axis=1)
        y, predicted = y.reshape(len(y), -1), outputs["predict"].reshape(len(y), -1)
        if is_classifier(self.model) or predicted.dtype.kind not in "iuf":
            return (predicted != y).sum(axis=1)
        return np.square(predicted - y.astype(float)).sum(axis=1)


def _dtypes(X: Any) -> list[Any]:
    return list(read_table(X).source.dtypes) if is_frame(X) else [X.dtype]


def differ(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Tell which rows differ by more than the size of a batch can cause."""
    if old.shape != new.shape:
        raise ValueError(f"The model returned the shape {new.shape} for {old.shape}.")
    if old.dtype.kind == new.dtype.kind == "f":
        share, usual = np.finfo(old.dtype).eps ** 0.8, np.median(np.abs(old))
        cells = ~np.isclose(new, old, share, np.nan_to_num(share * usual, posinf=0))
    else:
        cells = old != new
    return cells.any(axis=tuple(range(1, cells.ndim)))

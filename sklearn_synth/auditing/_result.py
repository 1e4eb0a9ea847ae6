"""The findings of an audit, and the ways to read them."""

import datetime
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sklearn_synth._sklearn import validate_params
from sklearn_synth._validation import COUNT, NON_NEGATIVE
from sklearn_synth.auditing._faults import MISREAD, Trial
from sklearn_synth.auditing._measuring import difference
from sklearn_synth.auditing._report import Summary, render

_TRIAL = ["corruptor", "column", "level"]
_NUMBERS = ["score", "drop", "low", "high", "decision_drop", "changed"]
_INTERNAL = ["model", "group", "place", "trial", "error", "reason"]
_INTERNAL += ["moved", "evidence", "examples"]


class Audit:
    """What :func:`audit` found. A notebook shows it as a report.

    Attributes
    ----------
    findings : DataFrame
        A row for each fault, column and level: crashes first, then by falling drop.

        - ``model``, ``group``: there if you gave a dict of models, or `by`. The group
          ``"(all)"`` is all rows.
        - ``corruptor``, ``column``, ``level``: what was tried. The column ``"(all)"``
          stands for all that the fault suits, damaged together.
        - ``score``, ``drop``: the mean score of the damaged rows, and how far it is
          below that of the clean ones.
        - ``low``, ``high``: a 95% :ref:`interval <audit_intervals>` of the drop. They
          are NaN if the score hangs on one row, such as the only one of its class.
        - ``decision_drop``: the drop in balanced accuracy, if the default scorer only
          ranks the rows, as ROC AUC does. The larger of the two drops then counts.
        - ``changed``: the share of predictions that changed.
        - ``error``: missing, or what the model raised. Then the numbers are NaN.
    not_tried : DataFrame
        The faults that changed no cell or could not be applied, with the ``reason``.
    baseline : float, or Series for a dict of models
        The score of the clean rows.
    chance : float, or Series for a dict of models
        The score of ``DummyClassifier()`` or ``DummyRegressor()`` on those rows.
    scoring : str
        The name of the score. Higher is better; a name with "neg\\_" is a negated loss.
    positive_class : object
        The class that a score such as recall looks for, or None.
    n_samples : int
        The number of rows.
    date : datetime.date
        The day of the audit.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> from sklearn_synth import MCARMasker, audit, make_xor
    >>> model = SVC().fit(*make_xor(random_state=0))
    >>> gaps = {"gaps": MCARMasker(0.1, columns=0)}
    >>> audit(model, *make_xor(random_state=1), corruptors=gaps).check(max_drop=0.05)
    Traceback (most recent call last):
    ...
    AssertionError: The model fails 1 of 1 trials, with max_drop=0.05:
    - gaps in 0 (rate=0.1): ValueError: Input X contains NaN.
    """

    def __init__(self, found: list, clean: list, labels: list[str], reading: Any):
        rows = pd.DataFrame(found, columns=[*_INTERNAL, *_NUMBERS])
        rows[_TRIAL] = pd.DataFrame(
            [(t.name, t.column, t.level) for t in rows["trial"]]
        )
        rows["error"] = rows["error"].astype(object).replace(np.nan, None)
        is_tried = rows["reason"].isna()
        rows["needed"] = _are_needed(rows, is_tried)
        rows["harm"] = rows[["drop", "decision_drop"]].max(axis=1)
        tried = _settle_unused(rows[is_tried]).sort_values("place", kind="stable")
        order = {"ascending": False, "na_position": "first", "kind": "stable"}
        self._rows = tried.sort_values("harm", ignore_index=True, **order)
        self._untried = rows[~is_tried].reset_index(drop=True)
        self._clean, self._labels = pd.DataFrame(clean), labels
        self.scoring, self._is_loss = reading.scorer.name, reading.scorer.sign < 0
        self.positive_class, self.date = reading.positive, datetime.date.today()

        numbers = [n for n in _NUMBERS if reading.decisions or n != "decision_drop"]
        self.findings = self._rows[[*labels, *_TRIAL, *numbers, "error"]].copy()
        self.not_tried = self._untried[[*labels, *_TRIAL, "reason"]].copy()
        whole = self._clean.drop_duplicates("model").set_index("model")
        scores = whole if "model" in labels else whole.iloc[0]
        self.baseline, self.chance = scores["baseline"], scores["chance"]
        self.n_samples = clean[0]["size"]

    @validate_params({"max_drop": [NON_NEGATIVE]})
    def check(self, max_drop: float, *, model: str | None = None) -> None:
        """Assert that the model is sound, as a test or a gate before shipping it.

        It fails on a crash, on any measured drop above the limit in any group, and on a
        model that is no better than chance. An interval excuses nothing. It also fails
        if a fault that you named could not be tried, or if numbers held as text kept
        the default faults from being tried.

        Parameters
        ----------
        max_drop : float
            The largest acceptable ``drop``, in the units of the score. It also limits
            ``decision_drop``.
        model : str, default=None
            The one of a dict of models to check; by default all.

        Raises
        ------
        AssertionError
            With a line for each cause.
        """
        __tracebackhide__ = True  # pytest then points at the caller
        summaries = self._summaries(model, max_drop)
        if lines := [line for s in summaries for line in s.lines(s.failures)]:
            n_failed = sum(len(summary.failures) for summary in summaries)
            n_trials = sum(len(summary.rows) for summary in summaries)
            what = f"{n_failed} of {n_trials} trials" if n_failed else "the audit"
            heading = f"The model fails {what}, with max_drop={max_drop:g}:"
            raise AssertionError("\n- ".join([heading, *lines]))

    def compare(self, a: str, b: str) -> pd.DataFrame:
        """Estimate by how much one model's score exceeds another's under each fault.

        Parameters
        ----------
        a, b : str
            Names in the dict of models. The difference is positive where `a` is better.

        Returns
        -------
        differences : DataFrame
            Indexed by the ``group``, if any, and by ``corruptor``, ``column`` and
            ``level``. It has the paired ``difference`` of the damaged scores, largest
            first, and its 95% interval from ``low`` to ``high``. These are NaN where a
            model crashed, and ``crashed`` names that model.
        """
        rows = pd.concat(self._summaries(name)[0].rows for name in (a, b))
        keys, found = [label for label in self._labels if label != "model"], []
        for _, pair in rows.groupby(["place", "group"], sort=False):
            first, second = pair.iloc[0], pair.iloc[-1]
            crashed = ", ".join(pair.dropna(subset="error")["model"]) or None
            ends = [np.nan] * 3
            if len(pair) == 2 and not crashed:
                reach = difference(first["evidence"], second["evidence"])
                ends = first["score"] - second["score"] + np.r_[0, reach]
            found.append([*first[keys + _TRIAL], *ends, crashed])
        columns = [*keys, *_TRIAL, "difference", "low", "high", "crashed"]
        table = pd.DataFrame(found, columns=columns).set_index(keys + _TRIAL)
        return table.sort_values("difference", ascending=False, kind="stable")

    @validate_params({"top": [COUNT]})
    def plot(self, *, top: int = 10, ax: Any = None) -> Any:
        """Draw the worst drop of each column with its interval, and mark crashes.

        A bar that would dwarf the others is cut short, and has its number written on
        it.

        Parameters
        ----------
        top : int, default=10
            The number of columns to show, worst first.
        ax : matplotlib Axes or array of them, default=None
            Where to draw, one for each model. By default, a new figure.

        Returns
        -------
        ax : matplotlib Axes or ndarray of them
            The axes that were drawn on: an array for several models.
        """
        from sklearn_synth.plotting._results import draw_audit

        return draw_audit(self._summaries(), top, ax)

    @validate_params({"max_drop": [NON_NEGATIVE, None]})
    def to_html(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        examples: bool = True,
        max_drop: float | None = None,
    ) -> str | None:
        """Write a report as one page, which needs no network and runs no script.

        Parameters
        ----------
        path : str or path-like, default=None
            Where to write. If None, the page is returned.
        examples : bool, default=True
            Whether to show rows before and after damage, and the model's error
            messages. Both can hold cells of X. The names of columns and groups always
            show.
        max_drop : float, default=None
            If given, the verdict is that of :meth:`check`. By default a drop counts
            against the model if a mild fault, or one of your own, costs it a tenth of
            its lead over a constant.

        Returns
        -------
        html : str or None
            The page, if there is no `path`.
        """
        page = render(self, self._summaries(None, max_drop), examples, is_page=True)
        if path is None:
            return page
        Path(path).write_text(page, encoding="utf-8", errors="xmlcharrefreplace")
        return None

    def _repr_html_(self) -> str:
        return render(self, self._summaries(), examples=True, is_page=False)

    def __repr__(self) -> str:
        return "\n".join(map(str, self._summaries()))

    def _summaries(self, model: Any = None, max_drop: Any = None) -> list[Summary]:
        names = list(self._clean["model"].unique())
        if model is not None and (model := str(model)) not in names:
            raise ValueError(f"There is no model {model!r}; the models are {names}.")
        return [Summary(self, n, max_drop) for n in names if model in (None, n)]


def _are_needed(rows: pd.DataFrame, is_tried: pd.Series) -> pd.Series:
    """Mark the faults that were not tried, and that the gate cannot do without."""
    own = pd.Series([trial.own for trial in rows["trial"]], dtype=float)
    return (own.notna() & ~own.isin(own[is_tried])) | (rows["reason"] == MISREAD)


def _settle_unused(rows: pd.DataFrame) -> pd.DataFrame:
    """Leave no doubt where a column was damaged in every row, and nothing moved."""
    column, rows = [rows["model"], rows["column"].map(repr)], rows.copy()
    is_still = rows["moved"].eq(False).groupby(column).transform("all")
    is_full = rows["trial"].map(Trial.reaches_all_rows).groupby(column).transform("any")
    rows.loc[is_still & is_full.astype(bool), ["low", "high"]] = 0
    return rows

"""The findings of an audit, and the ways to read them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sklearn_synth._sklearn import validate_params
from sklearn_synth._validation import COUNT, NON_NEGATIVE
from sklearn_synth.auditing._examples import Example
from sklearn_synth.auditing._html import render
from sklearn_synth.auditing._summary import without_repeats, worst_by_column

_N_LISTED = 5


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What :func:`audit` found.

    Attributes
    ----------
    findings : DataFrame
        A row for each fault, column and level: crashes first, then by falling drop.

        - ``corruptor``, ``column``, ``level``: what was tried. The column ``"(all)"``
          stands for all that the fault suits, damaged together.
        - ``score``, ``drop``: the mean score of the damaged rows, and how far it is
          below `baseline`.
        - ``low``, ``high``: a paired 95% interval of the drop, over rows and draws.
          NaN if the score hangs on one row, such as the only one of its class.
        - ``changed``: the share of predictions that changed.
        - ``error``: missing, or what the model raised. Then the numbers are NaN.
    baseline : float
        The score of the clean rows.
    scoring : str
        The name of the score.
    n_samples : int
        The number of rows.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn_synth import MCARMasker, audit, make_xor
    >>> model = LogisticRegression().fit(*make_xor(random_state=0))
    >>> gaps = {"gaps": MCARMasker(0.1, columns=0)}
    >>> audit(model, *make_xor(random_state=1), corruptors=gaps).check(max_drop=0.05)
    Traceback (most recent call last):
    ...
    AssertionError: The model fails 1 of 1 trials, with max_drop=0.05:
    - gaps in 0 (rate=0.1): ValueError: Input X contains NaN.
    """

    findings: pd.DataFrame
    baseline: float
    scoring: str
    n_samples: int
    # For each finding, its damage in words, and examples.
    _notes: list[tuple[str, list[Example]]]

    @validate_params({"max_drop": [NON_NEGATIVE]})
    def check(self, max_drop: float) -> None:
        """Assert that the model never crashed, and that no drop is surely too large.

        Parameters
        ----------
        max_drop : float
            The largest acceptable drop, in the units of the score. A finding fails if
            its whole interval lies above this, or its drop if it has no interval.

        Raises
        ------
        AssertionError
            With a line for each crash and each such drop.
        """
        __tracebackhide__ = True  # pytest then points at the caller
        findings = self.findings
        is_too_large = findings["low"].fillna(findings["drop"]) > max_drop
        failed = findings[findings["error"].notna() | is_too_large]
        if len(failed):
            heading = (
                f"The model fails {len(failed)} of {len(findings)} trials, with "
                f"max_drop={max_drop:g}:"
            )
            raise AssertionError("\n- ".join([heading, *self._lines(failed)]))

    @validate_params({"top": [COUNT]})
    def plot(self, *, top: int = 10, ax: Any = None) -> Any:
        """Draw the worst drop of each column with its interval, and mark crashes.

        Parameters
        ----------
        top : int, default=10
            The number of columns to show, worst first.
        ax : matplotlib Axes, default=None
            Where to draw. By default, a new figure.

        Returns
        -------
        ax : matplotlib Axes
            The axes that were drawn on.
        """
        from sklearn_synth.plotting._results import draw_audit

        return draw_audit(
            worst_by_column(self.findings), top, self.scoring, self.baseline, ax
        )

    def to_html(
        self, path: str | os.PathLike[str] | None = None, *, examples: bool = True
    ) -> str | None:
        """Write a report as one page, which needs no network and runs no script.

        Parameters
        ----------
        path : str or path-like, default=None
            Where to write. If None, the page is returned.
        examples : bool, default=True
            Whether to show rows before and after damage, and the model's error
            messages. Both can hold cells of X.

        Returns
        -------
        html : str or None
            The page, if there is no `path`.
        """
        page = render(self, examples)
        if path is None:
            return page
        Path(path).write_text(page, encoding="utf-8", errors="xmlcharrefreplace")
        return None

    def _lines(self, findings: pd.DataFrame) -> Iterator[str]:
        for f in findings.itertuples():
            drop = f"{self.scoring} drops by {f.drop:.3g} ({f.low:.3g} to {f.high:.3g})"
            outcome = drop if pd.isna(f.error) else f.error
            yield f"{f.corruptor} in {f.column} ({f.level}): {outcome}"

    def __repr__(self) -> str:
        crashed = self.findings["error"].notna()
        heading = (
            f"Audit of {self.n_samples:,} rows: clean {self.scoring} "
            f"{self.baseline:.3g}, {len(crashed)} trials, {crashed.sum()} crashed"
        )
        worst: list[str] = []
        for part in (self.findings[crashed], self.findings[~crashed]):
            distinct = without_repeats(part).drop_duplicates(["corruptor", "column"])
            worst += self._lines(distinct[:_N_LISTED])
        return "\n- ".join([heading, *worst])

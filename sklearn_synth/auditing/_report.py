"""From hundreds of findings to the few that matter, and the page that shows them."""

from functools import cache
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from sklearn_synth.auditing._faults import ALL, Trial

# Without a limit from the user, a mild fault may cost this share of the model's lead
# over a constant.
_BEARABLE = 0.1
_HUGE = 1e15
_N_LEADING = 3
_N_LISTED = 5
_LONGEST_BAR = 3  # times that lead, or the median bar
_SCORES = {"r2": "R²", "roc_auc": "ROC AUC", "roc_auc_ovr": "ROC AUC", "f1": "F1"}
# Messages of one cause agree up to their first quoted value, list or number.
_DETAILS = r"[ =][\[('\d].*"


class Summary:
    """What the gate, the printout, the plot and the page need of one model's audit."""

    def __init__(self, audit: Any, name: str, max_drop: float | None) -> None:
        tables = audit._rows, audit._untried, audit._clean
        self.rows, self.untried, clean = (t[t["model"] == name] for t in tables)
        self.name, self.max_drop, self.is_loss = name, max_drop, audit._is_loss
        words = audit.scoring.removeprefix("neg_").replace("_", " ")
        self._audit, self.score = audit, _SCORES.get(audit.scoring, words)
        whole = clean.iloc[0][["baseline", "chance", "no_lead"]]
        self.baseline, self.chance, self.no_lead = whole
        lead = self.baseline - self.chance
        self._lead = lead if lead > 0 else abs(self.baseline) or 1
        self.needed = self.untried[self.untried["needed"]]
        crashed = self.rows["error"].notna()
        causes = self.rows["error"].astype(str).str.replace(_DETAILS, "", regex=True)
        self.crashes = self.rows.assign(cause=causes)[crashed]
        self.measured = measured = self.rows[~crashed]
        self._whole = measured[measured["group"] == ALL]
        self.worst = self._whole.drop_duplicates("column")
        self.groups = clean[1:].merge(
            measured.drop_duplicates("group"), "left", "group"
        )
        if max_drop is None:
            measured = measured[measured["trial"].map(Trial.is_everyday).eq(True)]
        limit = _BEARABLE * self._lead if max_drop is None else max_drop
        self.too_large = measured[measured["harm"] > limit]
        self.failures = pd.concat([self.crashes, self.too_large])

    def __str__(self) -> str:
        heading = (
            f"Audit of {self.name} on {self._audit.n_samples:,} rows: clean "
            f"{self._audit.scoring} {self.baseline:.3g} (chance {self.chance:.3g}), "
            f"{len(self.rows)} trials, {len(self.crashes)} crashed"
        )
        heading += f", {len(self.untried)} not tried" if len(self.untried) else ""
        parts = self.crashes.drop_duplicates("cause"), self.worst
        lines = self.lines(pd.concat(part[:_N_LISTED] for part in parts))
        return "\n- ".join([heading, *lines])

    def lines(self, findings: pd.DataFrame) -> list[str]:
        """Describe findings, after what is wrong with the model or the whole audit."""
        scoring, lines = self._audit.scoring, []
        if self.no_lead:
            text = "the clean {} is {:.3g}, and a constant has {:.3g}"
            lines.append(f"no better than chance: {text.format(*self.no_lead)}")
        for f in self.needed.itertuples():
            lines.append(f"{f.corruptor} in {f.column}: not tried, as {f.reason}")
        for f in findings.itertuples():
            outcome = f"{scoring} drops by {f.drop:.3g} ({f.low:.3g} to {f.high:.3g})"
            if f.decision_drop > max(f.drop, 0):
                outcome += f", and balanced_accuracy by {f.decision_drop:.3g}"
            where = f.level if f.group == ALL else f"{f.level}, group {f.group}"
            outcome = outcome if pd.isna(f.error) else f.error
            lines.append(f"{f.corruptor} in {f.column} ({where}): {outcome}")
        prefix = f"{self.name}: " if "model" in self._audit._labels else ""
        return [prefix + line for line in lines]

    def leading(self) -> pd.DataFrame:
        """Return a finding for each of a few columns, those that fail it first."""
        parts = self.too_large, self._whole[self._whole["harm"] > 0]
        # One column comes before "(all)", and all rows before a group.
        found = pd.concat(
            p.iloc[np.lexsort([p["group"] != ALL, p["column"] == ALL])] for p in parts
        )
        return found.drop_duplicates("column")[:_N_LEADING]

    def causes(self) -> list[pd.DataFrame]:
        """Return the crashes of each cause, less "(all)" where a column shows it."""
        causes = (rows for _, rows in self.crashes.groupby("cause", sort=False))
        return [c[(c["column"] != ALL) | (c["column"] == ALL).all()] for c in causes]

    def bars(self, top: int) -> pd.DataFrame:
        """Return the worst finding of the `top` columns, with its bar's ``length``.

        Past a limit, lengths grow with the logarithm, and by a fifth at most.
        ``crashes`` lists the faults that crash the model in that column.
        """
        bars = pd.concat([self.worst, self.crashes]).drop_duplicates("column")[:top]
        harms = bars["harm"].fillna(0)
        limit = _LONGEST_BAR * max(self._lead, harms.quantile(0.5, "lower"))
        excess = np.log(harms.clip(lower=limit) / limit)
        lengths = harms.clip(-limit, limit) * (1 + 0.2 * excess / max(excess.max(), 1))
        faults = self.crashes.drop_duplicates(["column", "corruptor"])
        crashes = [
            [*faults["corruptor"][faults["column"] == c]] for c in bars["column"]
        ]
        return bars.assign(length=lengths, is_cut=harms > limit, crashes=crashes)

    def number(self, value: float) -> str:
        """Write a score or a drop with the decimals that the clean score needs."""
        if not abs(value) < _HUGE:
            return _in_words(value)
        size = max(abs(self.baseline), self._lead, abs(value))
        decimals = 3 if 0.1 <= size <= 10 else max(2 - int(np.log10(size) // 1), 0)
        return f"{value:z,.{decimals}f}"

    def shown(self, score: float) -> str:
        """Write a score as a reader knows it: a negated loss as the loss."""
        return self.number(-score if self.is_loss else score)


def render(audit: Any, summaries: list[Summary], examples: bool, is_page: bool) -> str:
    """Return the report as a page of its own, or as a part of a notebook's."""
    options = {"with_examples": examples, "is_page": is_page, "ALL": ALL}
    return _template().render(audit=audit, summaries=summaries, **options)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"], environment.tests["missing"] = _cell, pd.isna
    return environment.get_template("report.html")


def _in_words(value: float) -> str:
    if np.isnan(value):
        return "unknown"
    digits = len(f"{abs(value):.0f}")
    size = "infinity" if np.isinf(value) else f"a number of {digits} digits"
    return f"minus {size}" if value < 0 else size


def _cell(value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "missing"
    if isinstance(value, float | np.floating):
        if abs(value := float(value)) >= _HUGE:
            return _in_words(value)
        return f"{value:,.0f}" if abs(value) >= 1e3 else f"{value:.4g}"
    text = str(value)
    return text if isinstance(value, str) else text.removesuffix(" 00:00:00")

"""An audit as one page for a reader who does not program.

All text reaches the page through `_tag`, which escapes whatever is not `_Markup`.
"""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from typing import Any

import pandas as pd

from sklearn_synth.auditing._examples import Example
from sklearn_synth.auditing._faults import ALL, column_in_words
from sklearn_synth.auditing._summary import without_repeats, worst_by_column

_N_LEADING = 4
_N_NAMED = 5
_N_OPEN_ROWS = 15
_HEADINGS = ["Column", "Fault", "Level", "Score", "Drop", "95% interval", "Changed"]
_SCORES = {"r2": "R²", "roc_auc": "ROC AUC", "f1": "F1"}
_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Model audit</title><style>{style}</style></head>
<body>{body}</body></html>
"""  # noqa: E501


class _Markup(str):
    """HTML that is safe to insert as it is."""


def _tag(name: str, *children: Any, **attributes: str) -> _Markup:
    inner = "".join(c if isinstance(c, _Markup) else escape(str(c)) for c in children)
    pairs = "".join(f' {k.rstrip("_")}="{escape(v)}"' for k, v in attributes.items())
    return _Markup(f"<{name}{pairs}>{inner}</{name}>")


def _name(text: Any) -> _Markup:
    """Set off a user's text, so that its length or direction cannot upset the page."""
    text = str(text)
    return _tag("bdi", text if len(text) <= 80 else f"{text[:79]}…")


def _table(headings: Iterable[Any], rows: Iterable[Iterable[Any]]) -> _Markup:
    def cell(value: Any) -> Any:
        is_cell = isinstance(value, _Markup) and value.startswith("<td")
        return value if is_cell else _tag("td", value)

    head = _tag("thead", _tag("tr", *(_tag("th", heading) for heading in headings)))
    body = _tag("tbody", *(_tag("tr", *map(cell, row)) for row in rows))
    return _tag("div", _tag("table", head, body), class_="scroll")


def render(report: Any, with_examples: bool) -> str:
    """Return the page of an `Audit`."""
    page = _Page(report, with_examples)
    body = _tag("main", *page.lead(), *page.crashes(), *page.drops(), *page.tables())
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    return _PAGE.format(style=style, body=body)


class _Page:
    def __init__(self, report: Any, with_examples: bool) -> None:
        self.report, self.with_examples = report, with_examples
        self.findings = findings = report.findings
        self.crashed = findings[findings["error"].notna()]
        self.score = _SCORES.get(report.scoring, report.scoring.replace("_", " "))
        self.score = self.score.replace("neg ", "negative ")
        # Shades go by rank, as one drop can be a thousand times the next.
        self.ranks = findings["drop"][findings["low"] > 0].rank(pct=True)
        self.worst = worst_by_column(findings)
        # Only the largest drops may lead: among hundreds of small ones, some look real.
        is_candidate = (self.worst["drop"] > 0) & (self.worst["column"] != ALL)
        largest = self.worst[is_candidate][:_N_LEADING]
        clear = worst_by_column(findings[findings["low"] > 0])
        self.harmful = clear[clear["column"].isin(largest["column"])]
        if self.harmful.empty:
            self.harmful = clear[clear["column"] == ALL]
        is_larger = largest["drop"] > max(self.harmful["drop"], default=0)
        self.unsure = largest[is_larger & ~largest["column"].isin(clear["column"])]

    def lead(self) -> Iterator[_Markup]:
        yield _tag("h1", "Model audit")
        yield _tag("p", *self._verdict(), class_="verdict")
        yield _tag(
            "p",
            f"On {self.report.n_samples:,} clean rows, the model's {self.score} is ",
            _tag("b", _number(self.report.baseline)),
            f"; higher is better. The rows were then damaged in "
            f"{_count(len(self.findings), 'way')}, and the model was scored again.",
        )

    def _verdict(self) -> Iterator[Any]:
        if len(self.crashed):
            kinds = _count(self.crashed["corruptor"].nunique(), "kind")
            yield f"The model crashes on {kinds} of bad data. "
        if len(self.harmful):
            yield "Its" if len(self.crashed) else "The"
            yield " score suffers most from faults in "
            yield from (*_listing(self.harmful["column"][:3]), ". ")
        if len(self.unsure):
            yield "The largest drops are in "
            yield from _listing(self.unsure["column"][:3])
            yield ", but it takes more rows to be sure of them."
        elif self.harmful.empty and len(self.crashed) < len(self.findings):
            yield "No fault that was tried clearly lowers the score."

    def crashes(self) -> Iterator[_Markup]:
        if len(self.crashed):
            yield _tag("h2", "What crashes the model")
        for _, group in without_repeats(self.crashed).groupby("corruptor", sort=False):
            phrase, examples = self.report._notes[group.index[0]]
            error = group["error"].iloc[0]
            yield _tag(
                "section",
                _heading(group["corruptor"].iloc[0], group["column"].unique()),
                _tag("p", f"With {phrase}, the model gives no usable predictions."),
                _tag("pre", error if self.with_examples else error.partition(":")[0]),
                self._examples(examples[:1]),
                class_="crash",
            )

    def drops(self) -> Iterator[_Markup]:
        if len(self.harmful):
            yield _tag("h2", "What hurts the most")
        for f in self.harmful.itertuples():
            phrase, examples = self.report._notes[f.Index]
            yield _tag(
                "section",
                _heading(f.corruptor, [f.column]),
                _tag(
                    "p",
                    f"With {phrase}, the {self.score} falls from "
                    f"{_number(self.report.baseline)} to ",
                    _tag("b", _number(f.score)),
                    f", and {f.changed:.0%} of the predictions change. The true drop "
                    f"is probably between {_number(f.low)} and {_number(f.high)}.",
                ),
                self._examples(examples),
            )

    def tables(self) -> Iterator[_Markup]:
        yield _tag("h2", "Column by column")
        yield _tag(
            "p",
            f"The largest drop in {self.score} for each fault. A grey number could be "
            "chance. A blank means that the fault was not tried on that column.",
        )
        ranked = sorted(self.worst.itertuples(), key=lambda f: not f.crashes)
        columns = [f.column for f in ranked]
        yield self._grid(columns[:_N_OPEN_ROWS])
        if rest := columns[_N_OPEN_ROWS:]:
            summary = _tag("summary", _count(len(rest), "more column"))
            yield _tag("details", summary, self._grid(rest))
        table = _table(_HEADINGS, map(_finding_row, self.findings.itertuples()))
        yield _tag(
            "details", _tag("summary", f"All {len(self.findings):,} findings"), table
        )
        yield _tag(
            "footer",
            "The audit shows what a fault would cost, and not how likely it is. Each "
            "range is a 95% interval for its own finding, so among many findings a few "
            "small drops will look real by chance.",
        )

    def _grid(self, columns: list[Any]) -> _Markup:
        faults = self.findings["corruptor"].unique()
        worst = self.findings.drop_duplicates(["column", "corruptor"]).itertuples()
        cells = {(f.column, f.corruptor): self._grid_cell(f) for f in worst}
        rows = (
            [*_listing([column]), *(cells.get((column, fault), "") for fault in faults)]
            for column in columns
        )
        return _table(["Column", *(_name(_sentence(fault)) for fault in faults)], rows)

    def _grid_cell(self, finding: Any) -> _Markup:
        if pd.notna(finding.error):
            return _tag("td", "crash", class_="number crashed")
        if not finding.low > 0:
            return _tag("td", _number(finding.drop), class_="number faint")
        shade = f"background: rgba(235, 140, 20, {0.6 * self.ranks[finding.Index]:.2f})"
        return _tag("td", _number(finding.drop), class_="number", style=shade)

    def _examples(self, examples: list[Example]) -> _Markup:
        if not (examples and self.with_examples):
            return _Markup()
        rows = (
            [_name(e.row), _tag("td", *map(_change, e.cells)), *map(_name, e[2:])]
            for e in examples
        )
        return _table(
            ["Row", "Damage", "Right answer", "Predicted before", "Predicted after"],
            rows,
        )


def _heading(fault: str, columns: Iterable[Any]) -> _Markup:
    return _tag("h3", _name(_sentence(fault)), " in ", *_listing(columns))


def _change(cell: tuple[str, str, str]) -> _Markup:
    column, before, after = map(_name, cell)
    return _tag("div", column, ": ", _tag("code", before), " → ", _tag("code", after))


def _finding_row(f: Any) -> list[Any]:
    labels = [*_listing([f.column]), _name(f.corruptor), _name(f.level)]
    if pd.notna(f.error):
        return [*labels, _tag("td", "crash", class_="crashed", colspan="4")]
    interval = "unknown" if pd.isna(f.low) else f"{_number(f.low)} to {_number(f.high)}"
    numbers = [_number(f.score), _number(f.drop), interval, f"{f.changed:.1%}"]
    return [*labels, *(_tag("td", number, class_="number") for number in numbers)]


def _listing(columns: Iterable[Any]) -> list[Any]:
    """Return the pieces of "a, b and 3 more"."""
    names: list[Any] = [
        "all columns at once" if c == ALL else _tag("i", _name(column_in_words(c)))
        for c in columns
    ]
    if len(names) > _N_NAMED:
        names[_N_NAMED - 1 :] = [f"{len(names) - _N_NAMED + 1} more columns"]
    pieces = [piece for name in names for piece in (", ", name)][1:]
    if len(names) > 1:
        pieces[-2] = " and "
    return pieces


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def _number(value: float) -> str:
    if value == 0:
        return "0"
    if not 5e-4 <= abs(value) < 1e9:
        return f"{value:.1e}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3f}"

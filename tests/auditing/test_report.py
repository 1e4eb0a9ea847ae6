from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from sklearn_synth import CategorySwapper, GaussianNoise, audit

NAME = '<script>alert("name")</script>'
CELL = "<img src=x onerror=alert(1)>"


class Page(HTMLParser):
    """The tags of a page, and the text that shows before anything is unfolded."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.visible, self.hidden = set(), set(), "", 0
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)
        self.hidden += tag in ("details", "head")

    def handle_endtag(self, tag):
        self.hidden -= tag in ("details", "head")

    def handle_data(self, data):
        self.visible += "" if self.hidden else data


class Model:
    def predict(self, X):
        if not X[NAME].isin([CELL, "plain"]).all():
            raise KeyError(f"not {CELL}")
        return X["$x^$"].to_numpy() + (X[NAME] == CELL).to_numpy()


@pytest.fixture(scope="module")
def report():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(100, 30))).add_prefix("unused ")
    X["$x^$"], X[NAME] = rng.normal(size=100), [CELL, "plain"] * 50
    corruptors = {
        "<b>noise</b>": GaussianNoise(1),
        "swaps": CategorySwapper(0.3),
        "new": CategorySwapper(unseen=True),
    }
    y = Model().predict(X)
    return audit(Model(), X, y, corruptors=corruptors, n_repeats=2, random_state=0)


def test_the_page_is_offline_and_keeps_text_as_text(report, tmp_path):
    report.to_html(tmp_path / "audit.html")
    html = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert html == report.to_html()
    page = Page(html)
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert not page.attributes & {"src", "href", "onerror"}
    for text in (NAME, CELL, "<b>noise</b>"):
        assert text in page.visible


def test_the_page_leads_with_what_matters(report):
    text = Page(report.to_html()).visible
    verdict = "The model crashes on 1 kind of bad data. Its score suffers most from"
    assert text.strip().startswith(f"Model audit{verdict} faults in $x^$ and {NAME}.")
    assert text.count("unused") == 12  # the table is cut after 15 columns


def test_a_trifle_that_looks_real_does_not_lead(report):
    findings = report.findings.dropna(subset="drop").query("column != '(all)'")
    findings = findings.drop_duplicates("column")[:6].assign(
        column=list("abcdef"), drop=[9, 8, 7, 6, 0.01, 0], low=[-1] * 4 + [0.001, 0]
    )
    text = Page(replace(report, findings=findings).to_html()).visible
    assert "The largest drops are in a, b and c, but it takes more rows" in text
    assert "suffers most" not in text


def test_the_page_can_leave_out_all_cells(report):
    assert "onerror" not in report.to_html(examples=False)


def test_the_plot_shows_the_worst_columns(report):
    ax = report.plot(top=3)
    ax.figure.canvas.draw()
    labels = [label.get_text() for label in ax.get_yticklabels()]
    worst = report.findings.groupby("column")["drop"].max().nlargest(3)
    assert labels == worst.index.tolist()
    assert [bar.get_width() for bar in ax.patches] == worst.tolist()
    assert "crashes: new" in [text.get_text() for text in ax.texts]


def test_the_repr_is_short(report):
    lines = repr(report).splitlines()
    assert lines[0] == "Audit of 100 rows: clean r2 1, 34 trials, 1 crashed"
    assert len(lines) == 7
    assert "(all)" not in repr(report)

import datetime
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import FunctionTransformer

from sklearn_synth import CategorySwapper, GaussianNoise, MCARMasker, UnitError, audit

NAME = '<script>alert("name")</script>'
MODEL, GROUP = "</title><script>model</script>", "<iframe>group</iframe>"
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
        self.hidden += tag in ("details", "head", "style")

    def handle_endtag(self, tag):
        self.hidden -= tag in ("details", "head", "style")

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
    y, groups = Model().predict(X), np.repeat(["north", GROUP], 50)
    options = {
        "corruptors": corruptors,
        "by": groups,
        "n_repeats": 2,
        "random_state": 0,
    }
    return audit({MODEL: Model()}, X, y, **options)


def test_the_page_is_offline_and_keeps_text_as_text(report, tmp_path):
    report.to_html(tmp_path / "audit.html")
    html = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert html == report.to_html()
    for page in Page(html), Page(report._repr_html_()):
        assert not page.tags & {"script", "img", "link", "iframe"}
        assert not page.attributes & {"src", "href", "onerror"}
        for text in (NAME, CELL, MODEL, GROUP, "<b>noise</b>"):
            assert text in page.visible


def words(report, **options):
    return " ".join(Page(report.to_html(**options)).visible.split())


def test_the_page_leads_with_the_verdict_and_what_to_fix(report):
    today = datetime.date.today()
    assert words(report).startswith(
        f"Audit of {MODEL}, {today.day} {today:%B %Y} Do not ship yet: bad data "
        f"crashes the model. Fix first: the crash in {NAME} (caused by new). Then: "
        "<b>noise</b> in $x^$. On 100 clean rows, the R² is 1.000, and a constant "
        "guess has 0.000."
    )


def total(X):
    return np.nan_to_num(X).sum(axis=1)


ROWS = np.random.default_rng(0).normal(size=(200, 30))


def test_a_loss_rises_and_a_limit_sets_the_verdict():
    shift = FunctionTransformer(lambda X: X + 0.001)
    options = {"corruptors": {"shift": shift}, "scoring": "neg_mean_absolute_error"}
    report = audit(lambda X: 1e4 * total(X), ROWS, 1e4 * total(ROWS) - 2000, **options)
    assert "Ready to ship" in words(report)
    assert "the mean absolute error rises from 2,000 to 2,300" in words(report)
    assert "Ready to ship" in words(report, max_drop=301)
    assert "Do not ship yet: bad data costs more" in words(report, max_drop=299)


def test_a_huge_drop_leads_in_words_and_leaves_the_chart_readable():
    X = pd.DataFrame(1 + abs(ROWS[:, :3]), columns=["small", "huge", "medium"])

    def model(X):
        return np.exp(X["huge"].fillna(1) / 2) + X.fillna(1) @ [0.001, 0, 0.01]

    report = audit(model, X, model(X), corruptors=UnitError(0.1, 100), random_state=0)
    text = words(report)
    assert "Fix first: UnitError in huge." in text
    assert re.search(r"to minus a number of 1\d\d digits", text)
    assert not re.search(r"\de\+\d\d\b", text)
    assert (report.findings["low"] > 0).all()
    ax = report.plot()
    ax.figure.canvas.draw()
    *_, huge, medium, small = (bar.get_width() for bar in ax.patches)
    assert 10 * medium > huge > medium > small > 0


def test_crashes_are_grouped_by_cause_and_hide_no_drop():
    def model(X):
        if np.isnan(X[:, 1:]).any():
            raise ValueError(f"gaps in column {np.isnan(X).any(axis=0).argmax()}")
        return np.nan_to_num(X[:, 0])

    faults = [MCARMasker(), GaussianNoise(0.5)]
    report = audit(model, ROWS, ROWS[:, 0], corruptors=faults, n_repeats=1)
    assert words(report).count("gives no usable predictions") == 1
    assert "GaussianNoise in column 0" in words(report)
    lines = repr(report).splitlines()
    assert [line.split(" (scale")[0] for line in sorted(lines[2:4])] == [
        "- GaussianNoise in (all)",
        "- GaussianNoise in 0",
    ]


def test_the_page_can_leave_out_all_cells(report):
    assert "onerror" not in report.to_html(examples=False)


def test_the_plot_shows_the_worst_columns(report):
    ax = report.plot(top=3)
    ax.figure.canvas.draw()
    labels = [label.get_text() for label in ax.get_yticklabels()]
    worst = (
        report.findings.query("group == '(all)'")
        .groupby("column")["drop"]
        .max()
        .nlargest(3)
    )
    assert labels == worst.index.tolist()
    assert [bar.get_width() for bar in ax.patches] == worst.tolist()
    assert "crashes: new" in [text.get_text() for text in ax.texts]


def test_the_repr_is_short(report):
    lines = repr(report).splitlines()
    assert lines[0] == (
        f"Audit of {MODEL} on 100 rows: clean r2 1 (chance 0), 100 trials, 1 crashed"
    )
    assert len(lines) == 7

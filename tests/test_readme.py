"""The README's example runs and is the quick start; the pages that it names exist."""

import ast
import re
from pathlib import Path

import numpy as np
import sklearn
from numpy.testing import assert_allclose

import sklearn_synth

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def block(language):
    (code,) = re.findall(rf"```{language}\n(.*?)```", README, flags=re.DOTALL)
    return code


def statements(code):
    return [ast.unparse(statement) for statement in ast.parse(code).body]


def means(lines):
    """Return a row for each model, from lines of "level mean ± error mean ± ..."."""
    return np.array([line.split()[1::3] for line in lines[3:]], dtype=float).T


def test_example_prints_its_table_and_saves_its_figure(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(block("python"), {})
    printed, shown = capsys.readouterr().out.splitlines(), block("text").splitlines()

    assert printed[:2] == shown[:2]
    boosting, svm, network, best = table = means(printed)
    expected = means(shown)
    assert_allclose([svm, best], expected[[1, 3]], atol=0.001)
    # The table is scikit-learn 1.9's. Other releases boost a little differently.
    is_same_release = sklearn.__version__.startswith("1.9.")
    assert_allclose(boosting, expected[0], atol=0.001 if is_same_release else 0.005)
    # The optimiser's path depends on the processor's rounding.
    assert_allclose(network, expected[2], atol=0.025)
    assert (tmp_path / "quick_start.png").read_bytes().startswith(b"\x89PNG")

    # What the prose says, here and in the quick start.
    assert (table[:, 0] - table[:, -1]).min() > 0.2
    assert (best >= table).all()
    assert_allclose(best[-1] - [boosting[-1], svm[-1]], [0.04, 0.07], atol=0.005)
    assert_allclose(best[-1] - network[-1], 0.01, atol=0.015)


def test_quick_start_is_the_same_code():
    path = ROOT / "examples" / "plot_quick_start.py"
    _docstring, *code, message = statements(path.read_text(encoding="utf-8"))
    assert code == statements(block("python"))
    assert message.startswith("print('Saved the figure as quick_start.png")


def test_links_lead_to_files():
    targets = re.findall(r"\]\((.+?)\)", README)
    assert [target for target in targets if not (ROOT / target).exists()] == []


def test_every_guide_page_is_linked():
    pages = {path.name for path in (ROOT / "doc" / "guide").glob("*.rst")}
    assert set(re.findall(r"doc/guide/(.+?)\)", README)) == pages - {"index.rst"}


def test_api_reference_lists_every_public_name():
    page = (ROOT / "doc" / "api.rst").read_text(encoding="utf-8")
    listed = re.findall(r"^   (\w+)$", page, flags=re.MULTILINE)
    assert sorted(listed) == sklearn_synth.__all__

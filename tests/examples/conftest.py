import re
import runpy
from typing import NamedTuple

import matplotlib.pyplot as plt
import pytest


class Run(NamedTuple):
    printed: str  # with single spaces in place of all white space
    variables: dict


@pytest.fixture
def run_example(request, tmp_path, monkeypatch, capsys):
    """Run a gallery example as a script, in a scratch folder."""

    def run(name):
        monkeypatch.chdir(tmp_path)
        path = request.config.rootpath / "examples" / name
        with plt.rc_context():
            variables = runpy.run_path(str(path), run_name="__main__")
        chosen = re.search(r"thumbnail_number = (\d)", path.read_text(encoding="utf-8"))
        width, height = plt.figure(int(chosen[1]) if chosen else 1).get_size_inches()
        assert width <= 2 * height, "So wide a figure makes an unreadable thumbnail."
        return Run(" ".join(capsys.readouterr().out.split()), variables)

    return run

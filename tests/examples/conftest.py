import runpy
from typing import NamedTuple

import matplotlib.pyplot as plt
import pytest


class Run(NamedTuple):
    printed: str
    variables: dict


@pytest.fixture
def run_example(request, tmp_path, monkeypatch, capsys):
    """Run a gallery example as a script, in a scratch folder."""

    def run(name):
        monkeypatch.chdir(tmp_path)
        path = request.config.rootpath / "examples" / name
        with plt.rc_context():
            variables = runpy.run_path(str(path), run_name="__main__")
        return Run(capsys.readouterr().out, variables)

    return run

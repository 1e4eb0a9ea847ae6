import importlib
import os
import signal
import subprocess
import sys
import threading
from functools import cache, partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn import datasets
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from sklearn_synth import LabelFlipper, make_moons, make_regression, run_study
from sklearn_synth.studies._fingerprint import fingerprint

X, y = make_moons(60, noise=0.3, random_state=0)
FRAME = pd.DataFrame({"a": [1.0, 2.0], "b": ["x", "y"]})


def study(memory, models=None, data=(X, y), **options):
    defaults = {
        "corruptors": {"flips": LabelFlipper()},
        "apply_to": "train",
        "grid": {"flips__rate": [0, 0.2]},
        "n_repeats": 1,
        "random_state": 0,
    }
    defaults |= {"n_test": 50} if callable(data) else {"cv": 2}
    models = models or {"tree": ExtraTreeClassifier()}
    return run_study(models, data, memory=memory, **defaults | options).scores


def n_recalled(scores, earlier):
    """No two fits take the very same time."""
    return scores["fit_time"][scores["fit_time"] > 0].isin(earlier["fit_time"]).sum()


@pytest.mark.parametrize("random_state", [0, None])
def test_a_rerun_recalls_every_row(tmp_path, random_state):
    first, second = (
        study(tmp_path / "new", data=make_moons, random_state=random_state)
        for _ in range(2)
    )
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def test_a_larger_study_computes_only_what_is_new(tmp_path):
    small = {"n_samples": [30], "flips__rate": [0.2]}
    first = study(tmp_path, data=make_moons, grid=small)
    options = {
        "models": {"other": GaussianNB(), "tree": ExtraTreeClassifier()},
        "data": make_moons,
        "grid": {"n_samples": [30, 2000], "flips__rate": [0, 0.2]},
        "n_repeats": 2,
    }
    larger = study(tmp_path, **options)
    assert n_recalled(larger, first) == 1
    fresh = study(None, **options)
    pd.testing.assert_frame_equal(larger.iloc[:, :-1], fresh.iloc[:, :-1])


@pytest.mark.parametrize(
    "change",
    [
        {"models": {"tree": ExtraTreeClassifier(max_depth=2)}},
        {"data": (X + 1e-9, y)},
        {"data": (X, 1 - y)},
        {"corruptors": {"flips": LabelFlipper(mechanism="boundary")}},
        {"apply_to": "both"},
        {"scoring": {"accuracy": "f1"}},
        {"cv": 3},
        {"groups": np.arange(60) % 6},
        {"random_state": 1},
    ],
)
def test_a_changed_study_recalls_nothing(tmp_path, change):
    first = study(tmp_path)
    assert n_recalled(study(tmp_path, **change), first) == 0
    assert n_recalled(study(tmp_path), first) == 4


MODULE = """
from sklearn.naive_bayes import GaussianNB
import study_constants

class Model(GaussianNB):
    def size(self):
        return 1

def helper(offset=10):
    return offset + study_constants.OFFSET

def metric(run):
    from study_late import LATE
    return run.model.size() + helper() + 1000 + LATE
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("n 1", "n 2"),
        ("=10", "=11"),
        ("1000", "1001"),
        ("= 100", "= 101"),
        ("E = 0", "E = 1"),
    ],
)
def test_edited_code_is_never_served_from_memory(tmp_path, monkeypatch, old, new):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    sources = {"study_constants": "OFFSET = 100", "study_code": MODULE}
    sources["study_late"] = "LATE = 0"

    def run(old="", new=""):
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source.replace(old, new))
        importlib.invalidate_caches()
        module = importlib.import_module("study_code")
        scores = study(tmp_path / "memory", module.Model(), metrics=[module.metric])
        for name in sources:
            del sys.modules[name]
        return scores

    first = run()
    assert n_recalled(run(), first) == 4
    assert set(first["metric"]) == {1111}
    assert set(run(old, new)["metric"]) == {1112}


def scaler(factor):
    return lambda X: factor * X


def with_attribute(factor):
    def scale(X):
        return scale.factor * X

    scale.factor = factor
    return scale


@pytest.mark.parametrize(
    "make",
    [
        scaler,
        with_attribute,
        lambda n: make_pipeline(FunctionTransformer(scaler(n)), SVC()),
        lambda n: partial(np.round, decimals=n),
        lambda n: cache(scaler(n)),
        lambda n: np.vectorize(scaler(n)),
        lambda n: [np.sin, np.cos][n - 1],
        lambda n: [make_moons, datasets.make_moons][n - 1],
        lambda n: make_scorer(fbeta_score, beta=n),
        lambda n: FrozenEstimator(GaussianNB().fit(n * X, y)),
        lambda n: make_moons(noise=n, random_state=0, return_truth=True)[2],
        lambda n: [np.random.rand(), stats.t(n)][1],
        lambda n: dict.fromkeys(["ab", "ba"][n - 1]),
        lambda n: {"a", "b", n},
        lambda n: np.zeros(6).reshape(n, -1),
        lambda n: np.array([[1, "1"][n - 1], None]),
        lambda n: FRAME.assign(b=["x", "y" * n]),
        lambda n: FRAME.astype({"b": "category"}).set_axis(["a", n], axis=1),
        lambda n: FRAME.assign(a=pd.date_range("2020", periods=2, freq=f"{n}D")),
        lambda n: pl.DataFrame({"b": ["x", "y" * n]}),
    ],
)
def test_a_fingerprint_follows_the_content(make):
    assert fingerprint(make(1)) == fingerprint(make(1)) != fingerprint(make(2))


def test_an_attribute_is_not_taken_for_the_global_of_its_name(monkeypatch):
    def metric(run):
        return len(run.FRAME)

    before = fingerprint(metric)
    monkeypatch.setitem(globals(), "FRAME", None)
    assert fingerprint(metric) == before


def test_rows_without_a_truth_are_new_when_a_larger_size_changes_them(tmp_path):
    options = {"params": {"n_targets": 2, "n_features": 3}, "data": make_regression}
    options |= {"models": ExtraTreeRegressor(), "corruptors": None, "apply_to": None}
    study(tmp_path, grid={"n_samples": [30]}, **options)
    larger, fresh = (
        study(memory, grid={"n_samples": [30, 60]}, **options)["test_r2"]
        for memory in (tmp_path, None)
    )
    assert larger.tolist() == fresh.tolist()


def test_a_truth_among_the_models_is_recalled_after_use(tmp_path):
    truth = make_moons(noise=0.3, random_state=0, return_truth=True)[2]
    models = {"tree": ExtraTreeClassifier(), "truth": truth}
    first = study(tmp_path, models, scoring="balanced_accuracy")
    assert 0 < truth.bayes_error_ < 0.5
    assert n_recalled(study(tmp_path, models, scoring="balanced_accuracy"), first) == 4


def test_what_cannot_be_compared_is_refused(tmp_path):
    lock = threading.Lock()
    with pytest.raises(TypeError, match="memory cannot tell whether"):
        study(tmp_path, metrics={"locked": lambda run: lock.locked()})


def test_failures_and_broken_files_are_computed_again(tmp_path):
    def size(run):
        return (tmp_path / "needed").stat().st_size

    options = {"metrics": [size], "error_score": np.nan}
    assert study(tmp_path, **options)["error"].notna().all()
    (tmp_path / "needed").touch()
    first = study(tmp_path, **options)
    assert first["error"].isna().all()
    next(tmp_path.glob("*/*.json")).write_text('{"size": 0')
    assert n_recalled(study(tmp_path, **options), first) == 3


SCRIPT = """
import os, signal, sys
from sklearn.tree import ExtraTreeClassifier
from sklearn_synth import make_moons, run_study

def depth(run):
    print(".", end="", flush=True)
    if os.path.exists("doomed") and os.path.getsize("log") > 5:
        os.kill(os.getpid(), signal.SIGKILL)
    return run.model.get_depth()

def run(memory):
    return run_study(
        ExtraTreeClassifier(), make_moons, grid={"noise": [0.1, 0.2]}, metrics=[depth],
        n_test=50, memory=memory, random_state=0,
    ).scores.drop(columns="fit_time")

resumed = run("memory")
print("|", end="")
assert resumed.equals(run(None))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_study_resumes_to_the_same_scores(tmp_path):
    def run():
        with (tmp_path / "log").open("w") as log:
            command = [sys.executable, "-c", SCRIPT]
            return subprocess.run(command, cwd=tmp_path, stdout=log).returncode

    (tmp_path / "doomed").touch()
    assert run() == -signal.SIGKILL
    (tmp_path / "doomed").unlink()
    assert run() == 0
    assert (tmp_path / "log").read_text() == "." * 5 + "|" + "." * 10

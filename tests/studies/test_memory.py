import importlib
import io
import os
import signal
import subprocess
import sys
import threading
from contextlib import nullcontext
from functools import cache, partial, singledispatch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib.externals.loky import get_reusable_executor
from scipy import sparse, stats
from sklearn import datasets
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor
from threadpoolctl import threadpool_info, threadpool_limits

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


def dispatching(factor):
    scale = singledispatch(scaler(1))
    scale.register(list, scaler(factor))
    scale(1.0)  # which fills its cache
    return scale


def with_an_empty_cell(factor):
    if factor > 2:
        never = 0
    return lambda X: factor * X if factor <= 2 else never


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
        lambda n: sparse.csr_array(np.eye(3, k=n)),
        lambda n: pd.Series([None, n], dtype="Int64"),
        dispatching,
        with_an_empty_cell,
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
    next(tmp_path.glob("*/*/*.json")).write_text('{"size": 0')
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
    # Five rows were stored, and one at each of the two levels is checked.
    assert (tmp_path / "log").read_text() == "." * (2 + 5) + "|" + "." * 10


def test_helpers_that_call_each_other_are_read_once():
    helpers = {}
    for i in range(2, 60):  # There are 10**12 paths through these.
        exec(f"def f{i}(): return f{i - 1}() + f{i - 2}()", helpers)
    before = fingerprint(helpers["f59"])
    exec("def f0(): return 1", helpers)
    assert fingerprint(helpers["f59"]) != before


def test_removing_a_measure_or_renaming_a_model_costs_no_fit(tmp_path):
    depth = {"depth": lambda run: run.model.get_depth()}
    first = study(tmp_path, scoring=["accuracy", "f1"], metrics=depth)
    assert n_recalled(study(tmp_path, scoring="f1", metrics=depth), first) == 4
    assert n_recalled(study(tmp_path, {"new": ExtraTreeClassifier()}), first) == 4


def test_a_metric_that_reads_the_name_follows_a_new_one(tmp_path):
    options = {"metrics": {"letters": lambda run: len(run.name)}, "recheck": False}
    study(tmp_path, {"a": GaussianNB()}, **options)
    assert set(study(tmp_path, {"abc": GaussianNB()}, **options)["letters"]) == {3}


def test_more_levels_of_a_model_cost_no_fit_of_the_others(tmp_path):
    models = {"tree": ExtraTreeClassifier(), "other": GaussianNB()}
    first = study(tmp_path, models, grid={"tree__max_depth": [1]})
    more = study(tmp_path, models, grid={"tree__max_depth": [1, 2]})
    assert n_recalled(more, first) == 2 + 4
    fresh = study(None, models, grid={"tree__max_depth": [1, 2]})
    assert more["test_accuracy"].equals(fresh["test_accuracy"])


CSV = "a,b,c,d,e\n" + "1.5,2,x,2020-01-01,0.5\n2.5,,y,2020-01-02,7\n" * 3


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"parse_dates": ["d"], "dtype": {"c": "category"}},
        {"index_col": "c", "dtype_backend": "numpy_nullable"},
        {"dtype_backend": "pyarrow"},
    ],
)
def test_an_equal_copy_of_a_table_has_the_same_fingerprint(options):
    table = pd.read_csv(io.StringIO(CSV), **options)
    copies = [table.copy(), table.assign(a=table["a"] + 0), table[list(table)]]
    repr(table), table.index.is_unique, table.groupby("c", observed=True).size()
    assert {fingerprint(copy) for copy in copies} == {fingerprint(table)}


def test_an_equal_copy_of_the_data_is_found(tmp_path):
    pd.DataFrame(X).assign(y=y).to_csv(tmp_path / "rows.csv")
    table = pd.read_csv(tmp_path / "rows.csv")
    first = study(tmp_path, data=(table, table.pop("y")))
    again = pd.read_csv(tmp_path / "rows.csv").copy()
    assert (
        n_recalled(study(tmp_path, data=(again.iloc[:, :-1], again["y"])), first) == 4
    )


def test_the_check_covers_every_level_with_the_fewest_rows(tmp_path):
    def log(run):
        with (tmp_path / "log").open("a") as file:
            print(run.name, *run.params.values(), os.getpid(), file=file)

    models = {"a": GaussianNB(), "b": ExtraTreeClassifier()}
    options = {"data": make_moons, "metrics": [log], "n_repeats": 2}
    options["grid"] = {"noise": [0.1, 0.2, 0.3], "flips__rate": [0, 0.2]}
    first = study(tmp_path, models, **options)
    (tmp_path / "log").unlink()
    study(tmp_path, models, recheck=False, **options)
    assert not (tmp_path / "log").exists()
    assert study(tmp_path, models, n_jobs=2, **options).equals(first)
    checked = pd.read_csv(tmp_path / "log", sep=" ", header=None)
    assert checked.groupby(0).size().tolist() == [3, 3]
    assert checked.groupby(0).nunique().to_numpy().tolist() == [[3, 2, 1]] * 2
    assert set(checked[3]) == {os.getpid()}


@pytest.fixture
def modules(tmp_path, monkeypatch):
    """Write a module of the user's, and import or reload it."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    names = set()

    def write(name, source):
        (tmp_path / f"{name}.py").write_text(source)
        importlib.invalidate_caches()
        names.add(name)
        if name in sys.modules:
            return importlib.reload(sys.modules[name])
        return importlib.import_module(name)

    yield write
    for name in names:
        del sys.modules[name]


HIDDEN = """
import os
import pandas as pd
import study_settings as cfg

K = 1

def read(settings):
    return settings.K

def by_argument(run):
    return read(cfg)

def by_getattr(run):
    return getattr(cfg, "K")

def by_environment(run):
    return int(os.environ["STUDY_K"])

def by_eval(run):
    return pd.DataFrame({"one": [1]}).eval("one * @K").item()
"""


@pytest.mark.parametrize("way", ["argument", "getattr", "environment", "eval"])
def test_a_change_that_no_reading_of_code_sees_is_found(
    tmp_path, monkeypatch, modules, way
):
    settings, code = modules("study_settings", "K = 1"), modules("study_code", HIDDEN)
    monkeypatch.setenv("STUDY_K", "1")
    run = partial(study, tmp_path / "memory", metrics={"K": vars(code)[f"by_{way}"]})
    assert set(run(n_repeats=3)["K"]) == {1}
    settings.K = code.K = 2
    monkeypatch.setenv("STUDY_K", "2")
    assert set(run(recheck=False)["K"]) == {1}
    with pytest.warns(UserWarning, match="other results than model 'tree'") as caught:
        assert set(run()["K"]) == {2}
    assert caught[0].filename == __file__
    assert set(run(n_repeats=3, recheck=False)["K"]) == {2}


GENERATOR = """
import numpy as np
import study_settings

def blobs(gap, random_state):
    rng = np.random.default_rng(random_state)
    y = np.arange(40) % 2
    gap *= {at_three} * getattr(study_settings, "AT_THREE") if gap == 3 else 1
    return rng.normal(size=(40, 1)) + gap * y[:, None], y
"""


@pytest.mark.parametrize("is_in_code", [True, False])
def test_an_edit_that_shows_at_one_level_gives_new_scores(
    tmp_path, modules, is_in_code
):
    def run(memory):
        options = {"grid": {"gap": [1, 2, 3, 4], "flips__rate": [0, 0.2]}}
        options |= {"test_rows": "redraw", "n_test": None, "n_repeats": 2}
        return study(memory, data=code.blobs, **options)["test_accuracy"]

    modules("study_settings", "AT_THREE = 1")
    code = modules("study_code", GENERATOR.format(at_three=1))
    old = run(tmp_path)
    if is_in_code:
        modules("study_code", GENERATOR.format(at_three=0))
    else:
        modules("study_settings", "AT_THREE = 0")
    with nullcontext() if is_in_code else pytest.warns(match="computed anew"):
        new = run(tmp_path)
    assert new.equals(run(None))
    assert not new.equals(old)


def test_old_workers_store_no_old_scores(tmp_path, monkeypatch, modules):
    def run(**options):
        scores = study(tmp_path, metrics=[code.metric], n_repeats=3, **options)
        return set(scores["metric"])

    get_reusable_executor().shutdown()  # Workers of other tests lack the new sys.path.
    source = "import os\ndef metric(run): return {} + int(os.environ['STUDY_K'])"
    monkeypatch.setenv("STUDY_K", "0")
    code = modules("study_code", source.format(1))
    assert run(n_jobs=2) == {1}
    modules("study_code", source.format(2))
    assert run(n_jobs=2) == run(recheck=False) == {2}
    monkeypatch.setenv("STUDY_K", "10")
    with pytest.warns(match="computed anew"):
        assert run(n_jobs=2) == run(recheck=False) == {12}

    # New workers would import this edit, which the calling process has not reloaded.
    (tmp_path / "study_code.py").write_text(source.format(3))
    get_reusable_executor().shutdown()
    with pytest.warns(match="other code or values from your modules"):
        assert run(n_jobs=2, random_state=1) == {12}


def test_what_counts_as_installed_does_not_go_by_the_path(tmp_path, modules):
    """pip's --target puts a library and its record beside the user's own modules."""
    (tmp_path / "library-1.dist-info").mkdir()
    (tmp_path / "library-1.dist-info" / "RECORD").write_text("study_library.py,,\n")
    source = "import threading\nLOCK = threading.Lock()\ndef f(): return LOCK\n"
    library = modules("study_library", source + "__version__ = '1'")
    before = fingerprint(library.f)
    library.__version__ = "2"
    assert fingerprint(library.f) != before
    digests = {
        fingerprint(modules("study_library_models", f"def f(): return {n}").f)
        for n in (1, 2)
    }
    assert len(digests) == 2


def test_a_measure_of_zero_or_one_hides_no_change_in_the_rows(tmp_path, monkeypatch):
    def shifted(random_state):
        X, y = make_moons(30, noise=0.3, random_state=random_state)
        return X + float(os.getenv("STUDY_K")), y

    options = {"data": shifted, "test_rows": "redraw", "n_test": None, "scoring": []}
    options |= {"metrics": {"found": lambda run: True}}
    monkeypatch.setenv("STUDY_K", "0")
    study(tmp_path, **options)
    monkeypatch.setenv("STUDY_K", "0.1")
    with pytest.warns(match="computed anew"):
        study(tmp_path, **options)


def test_the_check_has_the_threads_of_the_worker(tmp_path):
    def threads(run):
        return min(pool["num_threads"] for pool in threadpool_info())

    with threadpool_limits(1):
        first = study(tmp_path, metrics=[threads])
    with threadpool_limits(2):
        assert n_recalled(study(tmp_path, metrics=[threads]), first) == 4


def test_a_failed_check_spares_other_measures_and_an_error_spares_all(tmp_path):
    def size(run):
        return (tmp_path / "needed").stat().st_size

    run = partial(study, tmp_path, metrics=[size], error_score=np.nan)
    (tmp_path / "needed").touch()
    first = run(n_repeats=3)
    (tmp_path / "needed").unlink()
    with pytest.warns(match="computed anew"):
        assert run()["error"].notna().all()
    (tmp_path / "needed").touch()
    assert n_recalled(run(n_repeats=3), first) == 12
    (tmp_path / "needed").write_text("more")
    with pytest.warns(match="computed anew"):
        run()
    assert n_recalled(study(tmp_path, n_repeats=3), first) == 8


def test_a_function_that_recurs_is_told_from_another():
    f, g = scaler(1), scaler(2)
    assert fingerprint([[f], g, f]) != fingerprint([[f], g, g])


def test_the_order_of_a_set_changes_no_fingerprint():
    class Member:
        def __init__(self, value):
            self.value = value

        def __hash__(self):
            return 0  # so that a set keeps the order of insertion

    Member.all = a, b = Member(1), Member(2)
    assert list({a, b}) != list({b, a})
    assert fingerprint({a, b}) == fingerprint({b, a})

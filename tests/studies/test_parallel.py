import importlib
import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from joblib.externals.loky import get_reusable_executor
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import ExtraTreeClassifier

from sklearn_synth import (
    GaussianNoise,
    LabelFlipper,
    _parallel,
    compare_models,
    difficulty_curve,
    make_moons,
    robustness_curve,
    run_study,
)

X, y = make_moons(300, noise=0.3, random_state=0)
SEARCH = GridSearchCV(
    ExtraTreeClassifier(), {"max_depth": [2, 5]}, cv=KFold(2, shuffle=True)
)
MODELS = {"tree": ExtraTreeClassifier(), "search": SEARCH}


def robustness(models=MODELS, X=X, y=y, **options):
    curve = robustness_curve(
        models,
        X,
        y,
        corruptor=LabelFlipper(),
        param_range=[0, 0.2],
        apply_to="train",
        cv=3,
        n_repeats=2,
        random_state=0,
        **options,
    )
    return curve.scores.drop(columns="fit_time")


def all_studies(n_jobs=None):
    options = {"n_jobs": n_jobs, "random_state": 0}
    curve = difficulty_curve(
        MODELS, make_moons, param_name="noise", param_range=[0.2], n_test=50, **options
    )
    study = run_study(
        MODELS,
        make_moons,
        params={"noise": 0.2},
        corruptors={"flips": LabelFlipper(), "noise": GaussianNoise()},
        apply_to={"flips": "train", "noise": "test"},
        grid={"n_samples": [50, 100], "noise__scale": [0, 0.2]}
        | {"tree__max_depth": [2, 4]},
        scoring=["accuracy", "f1"],
        metrics={"both": lambda run: {"share": run.y_train.mean(), "n": len(run.name)}},
        return_train_score=True,
        n_repeats=2,
        n_test=50,
        **options,
    )
    return pd.concat(
        [
            study.scores.drop(columns="fit_time"),
            robustness(n_jobs=n_jobs),
            curve.scores.drop(columns="fit_time"),
            compare_models(MODELS, X, y, **options).scores,
        ]
    )


def assert_identical(result, expected):
    pd.testing.assert_frame_equal(result, expected, check_exact=True)


@pytest.fixture(scope="module")
def serial():
    return all_studies(n_jobs=1)


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # Even without a dashboard the scheduler would claim the fixed port 8787.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_scores_do_not_depend_on_the_backend(serial, backend):
    with parallel_config(backend=backend):
        assert_identical(all_studies(n_jobs=2), serial)
    if backend == "loky":
        get_reusable_executor().shutdown()


def test_scores_are_the_same_on_a_cluster(serial, client):
    with parallel_config(backend="dask"):
        assert_identical(all_studies(), serial)


@pytest.mark.parametrize("base", [np.ndarray, pd.DataFrame])
def test_data_is_sent_to_a_cluster_once(client, base, tmp_path):
    log = tmp_path / "arrivals"

    def arrive(values):
        with log.open("a") as file:
            print(os.getpid(), file=file)
        return values.view(Traced) if base is np.ndarray else Traced(values)

    class Traced(base):
        """Logs each process that unpickles it."""

        def __reduce_ex__(self, protocol):
            return arrive, (np.asarray(self),)

    # Past the size at which Dask warns of large arguments.
    wide = np.random.default_rng(0).normal(size=(300, 5000))
    traced = wide.view(Traced) if base is np.ndarray else Traced(wide)
    with parallel_config(backend="dask"):
        result = robustness(ExtraTreeClassifier(max_depth=2), traced)
    assert_identical(result, robustness(ExtraTreeClassifier(max_depth=2), wide))
    arrivals = [pid for pid in log.read_text().split() if int(pid) != os.getpid()]
    assert 1 <= len(arrivals) == len(set(arrivals))


def test_a_cluster_with_an_old_module_stores_no_old_scores(
    client, tmp_path, monkeypatch
):
    def run(**options):
        options |= {"metrics": [module.metric], "memory": tmp_path, "random_state": 0}
        return set(run_study(GaussianNB(), (X, y), **options).scores["metric"])

    monkeypatch.syspath_prepend(tmp_path)
    client.run(lambda: sys.path.append(str(tmp_path)))
    (tmp_path / "cluster_code.py").write_text("def metric(run): return 1")
    module = importlib.import_module("cluster_code")
    with parallel_config(backend="dask"):
        assert run() == {1}
        client.run(lambda: importlib.import_module("cluster_code") and None)
        (tmp_path / "cluster_code.py").write_text("def metric(run): return 22")
        importlib.reload(module)
        with pytest.warns(match="restart the cluster"):
            assert run() == {22}
    assert run(recheck=False) == {22}


def test_a_failed_fit_on_a_cluster_is_named(client):
    with parallel_config(backend="dask"), pytest.raises(ValueError, match="'bad' fail"):
        robustness({"bad": GaussianNB(priors=[1.0])})


def test_a_study_survives_the_loss_of_a_worker(client, tmp_path):
    def accuracy_until_a_crash(model, X, y):
        with (tmp_path / "calls").open("a") as calls:
            calls.write(".")
            if calls.tell() > 16 and not (tmp_path / "crashed").exists():
                (tmp_path / "crashed").touch()
                os._exit(1)
        return np.mean(model.predict(X) == y)

    workers = set(client.run(os.getpid).values())
    with parallel_config(backend="dask"):
        result = robustness(scoring=accuracy_until_a_crash)
    assert_identical(result, robustness())
    client.wait_for_workers(2)
    assert workers - set(client.run(os.getpid).values())


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize(
    ("stream", "quiet_seconds", "shown"),
    [
        (Terminal, 0, True),
        (Notebook, 0, True),
        (Terminal, 600, False),
        (io.StringIO, 0, False),
    ],
)
def test_progress_shows_for_long_work_in_a_terminal_or_notebook(
    monkeypatch, stream, quiet_seconds, shown
):
    monkeypatch.setattr(_parallel, "_QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(sys, "stderr", stream())
    robustness(GaussianNB())
    assert ("/12" in sys.stderr.getvalue()) == shown


def test_a_program_without_a_console_gets_no_bar(monkeypatch):
    expected = robustness(GaussianNB())
    monkeypatch.setattr(_parallel, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", None)
    assert_identical(robustness(GaussianNB()), expected)


def test_studies_load_no_heavy_library():
    code = (
        "import sys; from sklearn_synth import robustness_curve;"
        # tqdm.autonotebook is what warns in a notebook without ipywidgets.
        "heavy = {'matplotlib', 'torch', 'dask', 'tqdm.autonotebook'};"
        "assert not heavy & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

"""Long computations: their progress bar, and running them on joblib or Dask."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from joblib import effective_n_jobs, parallel_config
from joblib.externals.loky import get_reusable_executor
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

_QUIET_SECONDS = 2


def progress_bar(title: str, total: int) -> tqdm:
    """Return a bar that shows in a terminal or a notebook, and stays out of logs."""
    # It is text, as tqdm's widget warns where ipywidgets is missing.
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    is_seen = in_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())
    options = {"delay": _QUIET_SECONDS, "disable": not is_seen, "leave": False}
    return tqdm(total=total, desc=title, **options)


def run_tasks(
    function: Callable[[Any, Any], Any],
    shared: Any,
    tasks: Iterable[Any],
    n_tasks: int,
    n_jobs: int | None,
    title: str = "Study",
) -> list[Any]:
    """Return ``function(shared, task)`` for each task, in order, and show progress.

    `shared` is sent to a Dask cluster once. `tasks` is read as workers become free.
    """
    client = getattr(get_active_backend()[0], "client", None)
    with progress_bar(title, n_tasks) as bar:
        parallel = _ReportingParallel(bar, n_jobs)
        if client is None or n_jobs == 1:
            return parallel(delayed(function)(shared, task) for task in tasks)
        with _uploaded(client, shared) as future:
            job = delayed(_run_on_worker)
            return parallel(job(function, future, _Opaque(task)) for task in tasks)


def stop_workers(n_jobs: int | None) -> None:
    """End joblib's idle processes, which keep old imports and an old environment."""
    if effective_n_jobs(n_jobs) > 1:
        get_reusable_executor().shutdown()


class _ReportingParallel(Parallel):
    """Not every backend can return a generator, but all of them report progress."""

    def __init__(self, bar: tqdm, n_jobs: int | None) -> None:
        # With one job, joblib would still send the tasks to a cluster.
        super().__init__(n_jobs=n_jobs, backend="sequential" if n_jobs == 1 else None)
        self._bar = bar

    def print_progress(self) -> None:
        self._bar.update(self.n_completed_tasks - self._bar.n)
        super().print_progress()


@dataclass(frozen=True)
class _Opaque:
    """Hides a value from Dask, which would search containers for tasks."""

    value: Any


@contextmanager
def _uploaded(client: Any, value: Any) -> Iterator[Any]:
    """Yield a future that holds the value.

    joblib would scatter arrays and pandas frames, and send polars frames and lists
    with every task. Scattered data is also lost with its worker, and the study with
    it. The argument of a task stays with the scheduler, which can hand it out again.
    """
    import dask

    # Dask warns of large arguments because they may be sent repeatedly.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        yield client.submit(_hold, _Opaque(value), pure=False)


def _hold(value: _Opaque) -> _Opaque:
    return value


def _run_on_worker(function: Callable[..., Any], shared: Any, task: _Opaque) -> Any:
    # With one thread in the cluster joblib calls this locally, future and all.
    shared = shared if isinstance(shared, _Opaque) else shared.result()
    # A search or a forest would otherwise scatter its fold over the cluster again.
    with parallel_config(backend="threading", n_jobs=1):
        return function(shared.value, task.value)

"""Running a study's tasks through joblib, on one machine or on a Dask cluster."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from joblib import parallel_config
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

_QUIET_SECONDS = 2


def run_tasks(
    function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]], n_jobs: int | None
) -> list[Any]:
    """Return ``function(*task)`` for each task, in order.

    An object that occurs in several tasks is sent to a Dask cluster once.
    """
    client = getattr(get_active_backend()[0], "client", None)
    if client is not None:
        tasks = [(function, *task) for task in _upload(client, tasks)]
        function = _run_on_worker
    # A text bar, as tqdm's widget warns where ipywidgets is missing. None shows it in
    # a terminal only, which keeps it out of logs, doctests and built documentation.
    hide = False if type(sys.stderr).__module__.startswith("ipykernel") else None
    with tqdm(
        total=len(tasks), desc="Study", delay=_QUIET_SECONDS, disable=hide, leave=False
    ) as bar:
        return _ReportingParallel(bar, n_jobs)(delayed(function)(*t) for t in tasks)


class _ReportingParallel(Parallel):
    """Not every backend can return a generator, but all of them report progress."""

    def __init__(self, bar: tqdm, n_jobs: int | None) -> None:
        super().__init__(n_jobs=n_jobs)
        self._bar = bar

    def print_progress(self) -> None:
        self._bar.update(self.n_completed_tasks - self._bar.n)
        super().print_progress()


@dataclass(frozen=True)
class _Parcel:
    """Hides a value from Dask, which would search containers for tasks."""

    value: Any


def _upload(client: Any, tasks: Sequence[tuple[Any, ...]]) -> list[list[Any]]:
    """Replace each argument by a future that holds it.

    joblib would scatter arrays and pandas frames, and send polars frames and lists
    with every task. Scattered data is also lost with its worker, and the study with
    it. The argument of a task stays with the scheduler, which can hand it out again.
    """
    import dask

    distinct = {id(arg): arg for task in tasks for arg in task}
    parcels = [_Parcel(arg) for arg in distinct.values()]
    # Dask warns of large arguments because they may be sent repeatedly.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        futures = client.map(_hold, parcels, pure=False)
    future_of = dict(zip(distinct, futures, strict=True))
    return [[future_of[id(arg)] for arg in task] for task in tasks]


def _hold(parcel: _Parcel) -> _Parcel:
    return parcel


def _run_on_worker(function: Callable[..., Any], *parcels: Any) -> Any:
    # With one thread in the cluster joblib calls this locally, futures and all.
    args = [(p if isinstance(p, _Parcel) else p.result()).value for p in parcels]
    # A search or a forest would otherwise scatter its fold over the cluster again.
    with parallel_config(backend="threading", n_jobs=1):
        return function(*args)

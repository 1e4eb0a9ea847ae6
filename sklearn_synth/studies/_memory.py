"""A study's folder of finished results, which checks itself before it is trusted.

The folder has a subfolder for each measure of each model on each data, in it one for
each condition, and in that a file for each fold. All are named by digests of what
decided them.
"""

import json
import os
import shutil
import uuid
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

from sklearn_synth._parallel import stop_workers
from sklearn_synth._random import RandomStateLike, resolve_seed
from sklearn_synth.studies._design import Design, Job
from sklearn_synth.studies._engine import (
    ABOUT,
    Place,
    Result,
    compute,
    list_places,
    run_jobs,
)
from sklearn_synth.studies._fingerprint import fingerprint, fingerprint_imports
from sklearn_synth.studies._folds import Fold

_RTOL, _ATOL = 1e-6, 1e-12  # Processors may round differently.
_NOT_COMPARED = ("fit_time", "threads")


def lasting_seed(folder: Path, random_state: RandomStateLike) -> int:
    """Return the seed. An unseeded study keeps one in its folder, to resume with."""
    folder.mkdir(parents=True, exist_ok=True)
    if random_state is not None:
        return resolve_seed(random_state)
    if (seed := _read(folder / "seed.json")) is None:
        _write(folder / "seed.json", seed := resolve_seed(None))
    return seed


def compute_with_memory(
    design: Design, folder: Path, recheck: bool, n_jobs: int | None
) -> dict[Place, Result]:
    """Compute what the folder lacks, or has wrong."""
    # The user's code is read before it can run, and fill caches of its own.
    imports: set[tuple[str, str]] = set()
    _assign_folders(design, folder, partial(fingerprint, imports=imports))
    code = uuid.uuid4(), frozenset(imports), fingerprint_imports(imports)
    _threads_if_current(*code)  # This process is asked now, and keeps to its answer.
    places = list_places(design)
    stored, worker = _recall(design, places), partial(_run_and_store, code)
    for name in design.models if recheck else ():
        if _drop_if_stale(design, name, stored):
            stop_workers(n_jobs)
    results = {
        place: {key: part for file in files.values() for key, part in file.items()}
        for place, files in stored.items()
    }
    # A worker with other code gives empty results. New workers may have the right code.
    results |= compute(design, set(places) - results.keys(), n_jobs, worker)
    if refused := [place for place in places if not results[place]]:
        stop_workers(n_jobs)
        results |= compute(design, refused, n_jobs, worker)
    if refused := [place for place in places if not results[place]]:
        warnings.warn(
            "The workers import other code or values from your modules than this "
            "process has, so it now does their work. Reload the modules here, restart "
            "the cluster, or pass as arguments what you have set in a module.",
            stacklevel=5,
        )
        results |= compute(design, refused, 1, worker)
    return results


def _assign_folders(design: Design, folder: Path, digest: Any) -> None:
    """Give each job a folder for each measure."""
    source, models = design.source, design.models
    data = source.data, design.truth, design.classes
    shared = digest([data, design.seed, get_config()])
    homes = {name: digest([shared, clone(models[name], safe=False)]) for name in models}
    cells = {
        codes: digest([source.identity(job.arguments), job.chains, design.sides])
        for codes, job in design.cells.items()
    }
    measures = {item[0]: digest(item) for item in design.measures.items()}
    for job in design.jobs:
        variant = None if job.model is models[job.name] else job.model
        key = digest([cells[job.codes], variant])
        # A metric also sees the model's name, and the levels of other models.
        seen = job.name, {factor: level.value for factor, level in job.levels.items()}
        for name, measure in measures.items():
            condition = digest([key, seen]) if name in design.metrics else key
            job.folders[name] = folder / digest([homes[job.name], measure]) / condition


def _file_name(fold: Fold) -> str:
    return f"{fingerprint([np.asarray(part) for part in fold])}.json"


def _recall(design: Design, places: list[Place]) -> dict[Place, dict[str, Result]]:
    """Return each measure's file, for the places that have them all, oldest first."""
    names = {fold[:2]: _file_name(fold) for fold in design.source}
    found = []
    for place in places:
        folders = design.jobs[place[0]].folders
        files = {name: folder / names[place[1:]] for name, folder in folders.items()}
        contents = {name: _read(file) for name, file in files.items()}
        if all(contents.values()):
            found.append((min(map(os.path.getmtime, files.values())), place, contents))
    return {place: contents for _, place, contents in sorted(found)}


def _drop_if_stale(design: Design, name: str, stored: dict[Place, Any]) -> bool:
    """Compute some of a model's results again. If one differs, drop them all."""
    places = [place for place in stored if design.jobs[place[0]].name == name]
    by_threads = defaultdict(list)
    for place in _cover(design, places):
        by_threads[next(iter(stored[place].values()))[ABOUT]["threads"]].append(place)
    again: dict[Place, Result] = {}
    for threads, some in by_threads.items():
        with threadpool_limits(threads):  # With others, a model may round otherwise.
            again |= compute(design, some, n_jobs=1)
    stale = [
        (place, measure)
        for place, result in again.items()
        for measure, content in stored[place].items()
        if not _agree(content, result)
    ]
    for place, measure in stale:
        # The rows of larger studies go too. An error, though, may be a passing one.
        if "error" not in again[place][ABOUT]:
            folder = design.jobs[place[0]].folders[measure].parent
            shutil.rmtree(folder, ignore_errors=True)
    if stale:
        for place in places:
            del stored[place]
        warnings.warn(
            f"memory holds other results than model {name!r} gives now, so all of them "
            "are computed anew. If a measure varies from run to run, as a timing does, "
            "pass recheck=False.",
            stacklevel=6,
        )
    return bool(stale)


def _cover(design: Design, places: list[Place]) -> list[Place]:
    """Return few places that have every level of every factor.

    Each is the one that adds the most levels, which for a full grid gives the fewest.
    Earlier places are preferred. The oldest result is the likeliest to be stale.
    """
    first: dict[Any, Place] = {}
    for place in places:
        first.setdefault(design.grid.labels(design.jobs[place[0]].levels), place)
    levels = {place: set(enumerate([None, *labels])) for labels, place in first.items()}
    chosen, left = [], set().union(*levels.values())
    while left:
        chosen.append(max(levels, key=lambda place: len(levels[place] & left)))
        left -= levels[chosen[-1]]
    return chosen


def _agree(stored: Result, again: Result) -> bool:
    old, new = (
        {
            (m, c): result[m][c]
            for m in stored
            for c in result.get(m, ())
            if c not in _NOT_COMPARED
        }
        for result in (stored, again)
    )
    return old.keys() == new.keys() and np.allclose(
        [*old.values()], [new[key] for key in old], _RTOL, _ATOL, equal_nan=True
    )


def _run_and_store(
    code: Any, design: Design, fold: Fold, jobs: list[Job]
) -> Iterator[Result]:
    """Store each result as it comes. A worker with other code gives empty results."""
    if (threads := _threads_if_current(*code)) is None:
        yield from ({} for _ in jobs)
        return
    name = _file_name(fold)
    for job, result in zip(jobs, run_jobs(design, fold, jobs), strict=True):
        result[ABOUT]["threads"] = threads
        for measure, folder in job.folders.items():
            if "error" not in result[ABOUT]:
                _write(folder / name, {key: result[key] for key in (ABOUT, measure)})
        yield result


@lru_cache  # once for each study in each process
def _threads_if_current(study: uuid.UUID, imports: frozenset, digest: str) -> Any:
    """Return this process's number of threads, if it imports what the caller did."""
    # A module that cannot be imported came with the jobs, by value.
    with suppress(ImportError):
        if fingerprint_imports(imports) != digest:
            return None
    return min((pool["num_threads"] for pool in threadpool_info()), default=1)


def _read(file: Path) -> Any:
    """Return what a file holds, or None if it is absent or was cut short."""
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def _write(file: Path, content: Any) -> None:
    """Write a file whole or not at all, also while other processes write it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{uuid.uuid4().hex}")
    draft.write_text(json.dumps(content))
    os.replace(draft, file)

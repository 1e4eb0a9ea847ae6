"""A study's folder of finished results, which checks itself before it is trusted.

The folder has a subfolder for each model on each data, in it one for each condition and
measure, and in that a file for each fold. All are named by digests of what decided
them.
"""

import json
import os
import shutil
import uuid
import warnings
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import clone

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

# Workers have fewer threads than the calling process, and may round otherwise.
_ROUNDING = 1e-6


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
    homes = _assign_folders(design, folder, partial(fingerprint, imports=imports))
    code = uuid.uuid4(), frozenset(imports), fingerprint_imports(imports)
    _has_code(*code)  # This process is asked now, and keeps to its answer.
    places = list_places(design)
    results = _recall(design, places)
    for name, home in homes.items() if recheck else ():
        _recheck(design, name, home, results)
    worker = partial(_run_and_store, code)
    if pending := set(places) - results.keys():
        stop_workers(n_jobs)
        results |= compute(design, pending, n_jobs, worker)
    if refused := [place for place in pending if not results[place]]:
        warnings.warn(
            "The workers have other versions of your modules than this process, which "
            "now does their work. Reload the modules here, or restart the cluster.",
            stacklevel=5,
        )
        results |= compute(design, refused, 1, worker)
    return results


def _assign_folders(design: Design, folder: Path, digest: Any) -> dict[str, Path]:
    """Give each job a folder for each measure, and return that of each model."""
    source, models = design.source, design.models
    data = source.data, design.truth, design.classes
    shared = digest([data, design.seed, get_config()])
    homes = {n: folder / digest([shared, clone(models[n], safe=False)]) for n in models}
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
            parts = [key, measure, seen if name in design.metrics else None]
            job.folders[name] = homes[job.name] / digest(parts)
    return homes


def _file_name(fold: Fold) -> str:
    return f"{fingerprint([np.asarray(part) for part in fold])}.json"


def _recall(design: Design, places: list[Place]) -> dict[Place, Result]:
    """Return the results that have all their measures in the folder, oldest first."""
    names = {fold[:2]: _file_name(fold) for fold in design.source}
    found = []
    for place in places:
        files = [f / names[place[1:]] for f in design.jobs[place[0]].folders.values()]
        if all(parts := [_read(file) for file in files]):
            result = {key: value for part in parts for key, value in part.items()}
            found.append((min(map(os.path.getmtime, files)), place, result))
    return {place: result for _, place, result in sorted(found)}


def _recheck(design: Design, name: str, home: Path, results: dict) -> None:
    """Compute some of a model's results again. If one differs, remove them all."""
    stored = [place for place in results if design.jobs[place[0]].name == name]
    again = compute(design, _cover(design, stored), n_jobs=1)
    if not all(_agree(results[place], again[place]) for place in again):
        shutil.rmtree(home, ignore_errors=True)  # also those of other studies
        for place in stored:
            del results[place]
        warnings.warn(
            f"memory holds other results than model {name!r} gives now, so all of them "
            "are computed anew. If a measure varies from run to run, as a timing does, "
            "pass recheck=False.",
            stacklevel=6,
        )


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
        {(m, c): r[m][c] for m in r for c in r[m] if c != "fit_time"}
        for r in (stored, again)
    )
    return old.keys() == new.keys() and np.allclose(
        [*old.values()], [new[k] for k in old], _ROUNDING, atol=0, equal_nan=True
    )


def _run_and_store(
    code: Any, design: Design, fold: Fold, jobs: list[Job]
) -> Iterator[Result]:
    """Store each result as it comes. A worker with other code gives empty results."""
    if not _has_code(*code):
        yield from ({} for _ in jobs)
        return
    name = _file_name(fold)
    for job, result in zip(jobs, run_jobs(design, fold, jobs), strict=True):
        for measure, folder in job.folders.items():
            if "error" not in result[ABOUT]:
                _write(folder / name, {key: result[key] for key in (ABOUT, measure)})
        yield result


@lru_cache
def _has_code(study: uuid.UUID, imports: frozenset, digest: str) -> bool:
    """Tell, once for each study, whether this process imports what the caller did."""
    try:
        return fingerprint_imports(imports) == digest
    except ImportError:  # Then that module came with the jobs, by value.
        return True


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

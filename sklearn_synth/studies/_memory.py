"""A folder of finished rows, each under a digest of all that decided it."""

import json
import os
import uuid
from pathlib import Path
from typing import Any

from sklearn import get_config
from sklearn.base import clone

from sklearn_synth._random import RandomStateLike, resolve_seed
from sklearn_synth.studies._ceiling import is_truth
from sklearn_synth.studies._fingerprint import fingerprint


class Store:
    """Names the file of each row of an experiment."""

    def __init__(self, folder: Path, experiment: Any, conditions: list[Any]) -> None:
        models, damage = experiment.models.values(), experiment.damage
        shared = [
            experiment.source.identity(),
            experiment.scorers,
            experiment.metrics,
            experiment.seed,
            list(filter(is_truth, models)),
            dict(damage.sides),
            get_config(),
        ]
        self.folder, self.shared = folder, fingerprint(shared)
        self.models = [fingerprint(clone(model, safe=False)) for model in models]
        self.conditions = []
        for condition in conditions:
            others = experiment.source.dependence(experiment.arguments(condition))
            values = experiment.params | condition.values
            self.conditions.append(fingerprint([values, condition.chains, others]))

    def files(self, fold: Any) -> dict[tuple[int, ...], Path]:
        """Return the files of one fold, by the positions of model and condition."""
        folder = self.folder / fingerprint([self.shared, fold])
        return {
            (i, j): folder / f"{model}-{condition}.json"
            for i, model in enumerate(self.models)
            for j, condition in enumerate(self.conditions)
        }


def read(file: Path) -> Any:
    """Return what a file holds, or None if it is absent or was cut short."""
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def write(file: Path, content: Any) -> None:
    """Write a file whole or not at all, also while other processes write it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_suffix(f".{uuid.uuid4().hex}")
    partial.write_text(json.dumps(content))
    os.replace(partial, file)


def lasting_seed(folder: Path, random_state: RandomStateLike) -> int:
    """Return the seed. An unseeded study keeps one in its folder, to resume with."""
    folder.mkdir(parents=True, exist_ok=True)
    if random_state is not None:
        return resolve_seed(random_state)
    if (seed := read(folder / "seed.json")) is None:
        write(folder / "seed.json", seed := resolve_seed(None))
    return seed

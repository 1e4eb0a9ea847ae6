"""The description of a dataset, from which it can be built again."""

import platform
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy
import sklearn

from sklearn_synth._random import resolve_seed
from sklearn_synth._version import __version__
from sklearn_synth.corruption._apply import flatten
from sklearn_synth.provenance._building import (
    corrupt,
    generate,
    generate_truth,
    split_rows,
)
from sklearn_synth.provenance._catalog import (
    CORRUPTORS,
    Reference,
    find,
    generator_name,
    name_of,
)
from sklearn_synth.provenance._codec import decode, encode
from sklearn_synth.provenance._dataset import Dataset

_SPLIT_OPTIONS = ("sizes", "stratify", "shuffle", "random_state")
_SERIES = ("sklearn_synth.make_time_series", "sklearn_synth.make_drift")
_VERSIONS = {
    "sklearn_synth": __version__,
    **{library.__name__: library.__version__ for library in (sklearn, np, scipy, pd)},
    "python": platform.python_version(),
}


@dataclass(frozen=True, init=False, eq=False)
class Recipe:
    """How to make a dataset: a generator, its parameters, a split and corruptors.

    A recipe holds copies of its arguments, and only what a file can record: a lambda
    among the parameters is refused here, unless :func:`register` has named it.

    Parameters
    ----------
    generator : callable or str
        A ``make_*`` function of this library or of :mod:`sklearn.datasets`, a
        registered one, or its name. It is kept as a full name.
    params : dict, default=None
        Its keyword arguments. ``return_truth`` is not one: see ``Dataset.truth``.
    corruptors : list or Pipeline of corruptors, default=()
        This library's or registered ones, applied in order. A chain among them is kept
        as its steps. See the notes for which rows they reach.
    split : sequence of three numbers, dict or None, default=None
        The sizes of the training, validation and test parts, or a dict with any of
        ``sizes``, ``shuffle`` and ``random_state``, as
        :func:`~sklearn_synth.train_validation_test_split` takes them, and ``stratify``,
        a bool. By default, classes are stratified by their clean labels, and a time
        series is split in order.

    See Also
    --------
    Dataset : What `build` returns.

    Notes
    -----
    Corruptors act as in a pipeline. Samplers, which change the target or pick rows,
    reach training rows only. Corruptors of features learn from the training rows and
    follow their ``apply_to``, with validation rows as test data. Without a split, every
    row is a training row.

    A ``random_state`` that is a RandomState or a Generator is replaced at once by an
    integer drawn from it. One that is None or absent is drawn at each `build`.

    Examples
    --------
    >>> from sklearn_synth import LabelFlipper, Recipe, make_xor
    >>> recipe = Recipe(
    ...     make_xor, {"n_samples": 200}, [LabelFlipper(0.1)], split=(0.6, 0.2, 0.2)
    ... )
    >>> dataset = recipe.build()
    >>> len(dataset.split.train), int(dataset.masks[0].sum())
    (120, 12)

    The dataset's own recipe has every seed filled in:

    >>> bool((dataset.recipe.build().X == dataset.X).all())
    True
    """

    generator: str
    params: dict[str, Any]
    corruptors: tuple[Any, ...]
    split: dict[str, Any] | None

    def __init__(
        self,
        generator: Callable[..., Any] | str,
        params: Mapping[str, Any] | None = None,
        corruptors: Sequence[Any] = (),
        split: Sequence[float] | Mapping[str, Any] | None = None,
    ) -> None:
        name = generator_name(generator)
        vars(self).update(  # the one way in, as the record is frozen
            generator=name,
            params=_check_params({} if params is None else params),
            corruptors=_check_corruptors(corruptors, has_split=split is not None),
            split=None if split is None else _check_split(split, name),
        )

    def build(self) -> Dataset:
        """Generate the data, split it and corrupt it.

        Returns
        -------
        dataset : Dataset
            The data, with a copy of this recipe in which every part has a seed.
        """
        recipe = type(self)(
            self.generator,
            _seeded(self.params),
            [_seeded_corruptor(corruptor) for corruptor in self.corruptors],
            None if self.split is None else _seeded(self.split),
        )
        X, y, extras = generate(recipe.generator, _copy(recipe.params, resolve=True))
        split = None if recipe.split is None else split_rows(X, y, recipe.split)
        corruptors = [_copy_corruptor(c, resolve=True) for c in recipe.corruptors]
        X, y, split, masks, rows = corrupt(corruptors, X, y, split)
        return Dataset(X, y, split, tuple(masks), extras, recipe, dict(_VERSIONS), rows)

    def _truth(self) -> Any:
        return generate_truth(self.generator, _copy(self.params, resolve=True))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and self._encode({}) == other._encode({})

    def _encode(self, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
        corruptors = [
            {"name": name, "params": _encode_all(params, f"corruptors/{i}", arrays)}
            for i, (name, params) in enumerate(map(_describe, self.corruptors))
        ]
        split = self.split and _encode_all(self.split, "split_options", arrays)
        return {
            "generator": self.generator,
            "params": _encode_all(self.params, "params", arrays),
            "corruptors": corruptors,
            "split": split,
        }

    @classmethod
    def _decode(cls, node: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        corruptors = [
            _make_corruptor(c["name"], _decode_all(c["params"], arrays))
            for c in node["corruptors"]
        ]
        split = None if node["split"] is None else _decode_all(node["split"], arrays)
        return cls(
            node["generator"], _decode_all(node["params"], arrays), corruptors, split
        )


def _encode_all(params: Mapping[str, Any], where: str, arrays: dict) -> dict[str, Any]:
    return {key: encode(v, f"{where}/{key}", arrays) for key, v in params.items()}


def _decode_all(nodes: dict, arrays: dict, resolve: bool = False) -> dict[str, Any]:
    return {key: decode(node, arrays, resolve) for key, node in nodes.items()}


def _copy(
    params: Mapping[str, Any], where: str = "params", resolve: bool = False
) -> dict[str, Any]:
    """Return parameters as a file would give them back, or refuse them.

    An integer takes the place of a source of randomness.
    """
    source = params.get("random_state")
    if isinstance(source, np.random.RandomState | np.random.Generator):
        params = {**params, "random_state": resolve_seed(source)}
    arrays: dict[str, np.ndarray] = {}
    nodes = _encode_all(params, where, arrays)
    return _decode_all(nodes, deepcopy(arrays), resolve)


def _seeded(params: Mapping[str, Any]) -> dict[str, Any]:
    if params.get("random_state") is not None:
        return dict(params)
    return {**params, "random_state": resolve_seed(None)}


def _describe(corruptor: Any) -> tuple[str, dict[str, Any]]:
    """Return the name and the parameters by which a file records a corruptor."""
    if isinstance(corruptor, Reference):
        return corruptor.name, corruptor.params or {}
    if (name := name_of(type(corruptor))) is None:
        raise ValueError(
            f"Cannot record the corruptor {corruptor!r}. A recipe takes instances of "
            f"{list(CORRUPTORS)}, and no subclass or other class unless it is given to "
            "sklearn_synth.register."
        )
    return name, corruptor.get_params(deep=False)


def _make_corruptor(name: str, params: dict[str, Any], resolve: bool = False) -> Any:
    cls = find(name, required=resolve)
    if cls is None:
        return Reference("corruptor", name, params)
    if not isinstance(cls, type):  # loading must not call a function
        raise ValueError(f"{name!r} is not one of the corruptors: it is no class.")
    return cls(**params)


def _copy_corruptor(corruptor: Any, where: str = "", resolve: bool = False) -> Any:
    name, params = _describe(corruptor)
    return _make_corruptor(name, _copy(params, where, resolve), resolve)


def _seeded_corruptor(corruptor: Any) -> Any:
    name, params = _describe(corruptor)
    return _make_corruptor(
        name, _seeded(params) if "random_state" in params else params
    )


def _check_params(params: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(params, Mapping) or not all(isinstance(k, str) for k in params):
        raise TypeError(
            f"params should be a dict of keyword arguments, got {params!r}."
        )
    if params.get("return_truth") or not params.get("return_X_y", True):
        raise ValueError(
            "A dataset holds arrays and frames only, so leave return_truth and "
            "return_X_y out of params. The truth is in dataset.truth."
        )
    return _copy(params)


def _check_corruptors(corruptors: Sequence[Any], has_split: bool) -> tuple[Any, ...]:
    if not (isinstance(corruptors, list | tuple) or hasattr(corruptors, "steps")):
        raise TypeError(f"corruptors should be a list, got {corruptors!r}.")
    parts = corruptors if isinstance(corruptors, list | tuple) else [corruptors]
    steps = [
        c for p in parts for c in ([p] if isinstance(p, Reference) else flatten(p))
    ]
    for corruptor in steps:
        if getattr(corruptor, "apply_to", None) == "test" and not has_split:
            raise ValueError(
                f"{corruptor!r} would change nothing: without a split, every row is a "
                "training row. Give a split, or another apply_to."
            )
    return tuple(_copy_corruptor(c, f"corruptors/{i}") for i, c in enumerate(steps))


def _check_split(split: Any, generator: str) -> dict[str, Any]:
    options = _copy(split if isinstance(split, Mapping) else {"sizes": split}, "split")
    is_flag = isinstance(options.get("stratify", True), bool | np.bool_)
    if not is_flag or not options.keys() <= set(_SPLIT_OPTIONS):
        raise ValueError(
            f"split should be three sizes, or a dict with keys among {_SPLIT_OPTIONS} "
            f"and True or False for stratify, got {split!r}."
        )
    if generator in _SERIES:
        options.setdefault("shuffle", False)  # or the model would train on the future
    return options

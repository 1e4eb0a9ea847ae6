"""The description of a dataset, from which it can be built again."""

import platform
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import scipy
import sklearn

import sklearn_synth
from sklearn_synth._random import resolve_seed, separate_seeds
from sklearn_synth.provenance._building import corrupt, generate, split_rows
from sklearn_synth.provenance._catalog import (
    CORRUPTORS,
    GENERATORS,
    corruptor_class,
    generator_name,
)
from sklearn_synth.provenance._codec import decode, encode

if TYPE_CHECKING:
    from sklearn_synth.provenance._dataset import Dataset

_SPLIT_OPTIONS = ("sizes", "stratify", "shuffle", "random_state")
_LIBRARIES = (sklearn_synth, sklearn, np, scipy, pd)


@dataclass(frozen=True, init=False, eq=False)
class Recipe:
    """How to make a dataset: a generator, its parameters, a split and corruptors.

    A recipe holds copies of its arguments, and only what a file can record: a lambda
    among the parameters is refused here, before anything is built or written.

    Parameters
    ----------
    generator : callable or str
        A ``make_*`` function of this library or of :mod:`sklearn.datasets`, or its
        name. It is kept as a full name, such as ``"sklearn_synth.make_xor"``.
    params : dict, default=None
        Its keyword arguments. ``return_truth`` is not one: a truth is not data.
    corruptors : sequence of this library's corruptors, default=()
        They are applied in order. See the notes for which rows they reach.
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
    Corruptors act as in a pipeline. Those of the target change training rows only.
    Those of features learn from the training rows and follow their ``apply_to``, with
    validation rows as test data. Without a split, every row is a training row.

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
        self._encode({})

    def build(self) -> "Dataset":
        """Generate the data, split it and corrupt it.

        Returns
        -------
        dataset : Dataset
            The data, with a copy of this recipe in which every part has a seed.
        """
        from sklearn_synth.provenance._dataset import Dataset  # it imports this module

        recipe = type(self)(
            self.generator,
            _seeded(self.params),
            [type(c)(**_seeded(c.get_params())) for c in self.corruptors],
            None if self.split is None else _seeded(self.split),
        )
        X, y, extras = generate(GENERATORS[recipe.generator], deepcopy(recipe.params))
        split = None if recipe.split is None else split_rows(X, y, recipe.split)
        masks, corruptors = [], sklearn.clone(recipe.corruptors)
        uses: list = []
        for corruptor in corruptors:
            uses += separate_seeds(corruptor, X, uses)
            X, y, mask = corrupt(corruptor, X, y, split)
            masks.append(mask)
        return Dataset(X, y, split, tuple(masks), extras, recipe, current_versions())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and self._encode({}) == other._encode({})

    def _encode(self, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
        def table(params: Mapping[str, Any], where: str) -> dict[str, Any]:
            return {k: encode(v, f"{where}/{k}", arrays) for k, v in params.items()}

        corruptors = [
            {
                "name": type(c).__name__,
                "params": table(c.get_params(), f"corruptors/{i}"),
            }
            for i, c in enumerate(self.corruptors)
        ]
        return {
            "generator": self.generator,
            "params": table(self.params, "params"),
            "corruptors": corruptors,
            "split": None if self.split is None else table(self.split, "split_options"),
        }

    @classmethod
    def _decode(cls, node: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        def table(params: dict[str, Any]) -> dict[str, Any]:
            return {name: decode(value, arrays) for name, value in params.items()}

        return cls(
            node["generator"],
            table(node["params"]),
            [
                corruptor_class(c["name"])(**table(c["params"]))
                for c in node["corruptors"]
            ],
            None if node["split"] is None else table(node["split"]),
        )


def current_versions() -> dict[str, str]:
    versions = {library.__name__: library.__version__ for library in _LIBRARIES}
    return {**versions, "python": platform.python_version()}


def _seeded(params: Mapping[str, Any]) -> dict[str, Any]:
    if params.get("random_state") is not None:
        return dict(params)
    return {**params, "random_state": resolve_seed(None)}


def _detached(params: Mapping[str, Any]) -> dict[str, Any]:
    """Return a deep copy, with an integer in place of a source of randomness."""
    source = params.get("random_state")
    if isinstance(source, np.random.RandomState | np.random.Generator):
        params = {**params, "random_state": resolve_seed(source)}
    return deepcopy(dict(params))


def _check_params(params: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(params, Mapping) or not all(isinstance(k, str) for k in params):
        raise TypeError(
            f"params should be a dict of keyword arguments, got {params!r}."
        )
    if params.get("return_truth") or not params.get("return_X_y", True):
        raise ValueError(
            "A dataset holds arrays and frames only, so leave return_truth and "
            "return_X_y out of params. For the truth, call the generator with "
            "**dataset.recipe.params and return_truth=True."
        )
    return _detached(params)


def _check_corruptors(corruptors: Sequence[Any], has_split: bool) -> tuple[Any, ...]:
    if not isinstance(corruptors, list | tuple):
        raise TypeError(f"corruptors should be a list, got {corruptors!r}.")
    for corruptor in corruptors:
        if type(corruptor) not in CORRUPTORS.values():
            raise ValueError(
                f"Cannot record the corruptor {corruptor!r}. A recipe takes instances "
                f"of {list(CORRUPTORS)}, and no subclass."
            )
        if getattr(corruptor, "apply_to", None) == "test" and not has_split:
            raise ValueError(
                f"{corruptor!r} would change nothing: without a split, every row is a "
                "training row. Give a split, or another apply_to."
            )
    return tuple(type(c)(**_detached(c.get_params())) for c in corruptors)


def _check_split(split: Any, generator: str) -> dict[str, Any]:
    options = _detached(split if isinstance(split, Mapping) else {"sizes": split})
    is_flag = isinstance(options.get("stratify", True), bool | np.bool_)
    if not is_flag or not options.keys() <= set(_SPLIT_OPTIONS):
        raise ValueError(
            f"split should be three sizes, or a dict with keys among {_SPLIT_OPTIONS} "
            f"and True or False for stratify, got {split!r}."
        )
    if generator == "sklearn_synth.make_time_series":
        options.setdefault("shuffle", False)  # or the model would train on the future
    return options

"""The description of a dataset, and how it is built: generate, split, corrupt."""

import inspect
import platform
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy
import sklearn
from narwhals.dependencies import is_polars_dataframe
from scipy import sparse

from sklearn_synth._frames import holds_classes, is_frame, stack, take_rows
from sklearn_synth._random import resolve_seed
from sklearn_synth._version import __version__
from sklearn_synth.corruption._chains import (
    SeedUse,
    apply_chain,
    flatten,
    is_sampler,
    separate_seeds,
)
from sklearn_synth.datasets._generator import check_request
from sklearn_synth.provenance._catalog import (
    CORRUPTORS,
    GENERATORS,
    Reference,
    find,
    generator_name,
    name_of,
)
from sklearn_synth.provenance._codec import decode, encode
from sklearn_synth.provenance._dataset import Dataset
from sklearn_synth.studies import Split, train_validation_test_split

# In an older file, a ``stratify`` that only the clean y can settle.
BY_DTYPE = "by dtype"
_SPLIT_OPTIONS = ("sizes", "stratify", "shuffle", "random_state")
_SERIES = ("sklearn_synth.make_time_series", "sklearn_synth.make_drift")
_VERSIONS = {
    "sklearn_synth": __version__,
    **{library.__name__: library.__version__ for library in (sklearn, np, scipy, pd)},
    "python": platform.python_version(),
}
# What these return after X is not a target with an entry for each row.
_WITHOUT_TARGET = {
    f"sklearn.datasets.make_{name}"
    for name in ("biclusters", "checkerboard", "sparse_coded_signal")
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

    By default a split is stratified if y holds text, integers, or whole floats that are
    few or recur. A dataset's recipe records the outcome as ``stratify``, and still
    equals the recipe that left it open.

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
            The data, with a copy of this recipe in which every part has a seed, and
            the split says whether it is stratified.
        """
        recipe = type(self)(
            self.generator,
            _seeded(self.params),
            [
                _make_corruptor(name, _seeded(p) if "random_state" in p else p)
                for name, p in map(_describe, self.corruptors)
            ],
            None if self.split is None else _seeded(self.split),
        )
        X, y, extras = _generate(recipe.generator, _copy(recipe.params, resolve=True))
        split = None if recipe.split is None else _split_rows(X, y, recipe.split)
        corruptors = _copy_corruptors(recipe.corruptors, resolve=True)
        X, y, split, masks, rows = _corrupt(corruptors, X, y, split)
        return Dataset(X, y, split, tuple(masks), extras, recipe, dict(_VERSIONS), rows)

    def _truth(self) -> Any:
        """Return the generator's truth, or None. Ours stands in for scikit-learn's."""
        ours = self.generator.replace("sklearn.datasets.", "sklearn_synth.")
        generator = GENERATORS.get(ours) or find(self.generator)
        if "return_truth" not in inspect.signature(generator).parameters:
            return None
        params = _copy(self.params, resolve=True) | {"return_truth": True}
        return generator(**params)[-1]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Recipe):
            return False
        nodes = self._encode({}), other._encode({})
        splits = [node["split"] or {} for node in nodes]
        if not all("stratify" in split for split in splits):
            for split in splits:
                split.pop("stratify", None)
        return nodes[0] == nodes[1]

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
        params = _decode_all(node["params"], arrays)
        return cls(node["generator"], params, corruptors, split)


def _encode_all(params: Mapping[str, Any], where: str, arrays: dict) -> dict[str, Any]:
    """Encode parameters. A registered frame goes by its name, whatever it holds."""
    frames = {key: name_of(v) for key, v in params.items() if is_frame(v)}
    named = {key: Reference("registered", name) for key, name in frames.items() if name}
    params = {**params, **named}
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


def _copy_corruptors(corruptors: Sequence[Any], resolve: bool = False) -> tuple:
    return tuple(
        _make_corruptor(name, _copy(params, f"corruptors/{i}", resolve), resolve)
        for i, (name, params) in enumerate(map(_describe, corruptors))
    )


def _check_params(params: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(params, Mapping) or not all(isinstance(k, str) for k in params):
        raise TypeError(f"params should be a dict of keywords, got {params!r}.")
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
    steps: list[Any] = []
    for part in parts:
        steps += [part] if isinstance(part, Reference) else flatten(part)
    for corruptor in steps:
        if getattr(corruptor, "apply_to", None) == "test" and not has_split:
            raise ValueError(
                f"{corruptor!r} would change nothing: without a split, every row is a "
                "training row. Give a split, or another apply_to."
            )
    return _copy_corruptors(steps)


def _check_split(split: Any, generator: str) -> dict[str, Any]:
    options = _copy(split if isinstance(split, Mapping) else {"sizes": split}, "split")
    stratify = options.get("stratify", True)
    is_flag = isinstance(stratify, bool | np.bool_) or str(stratify) == BY_DTYPE
    if not is_flag or not options.keys() <= set(_SPLIT_OPTIONS):
        raise ValueError(
            f"split should be three sizes, or a dict with keys among {_SPLIT_OPTIONS} "
            f"and True or False for stratify, got {split!r}."
        )
    if generator in _SERIES:
        options.setdefault("shuffle", False)  # or the model would train on the future
    return options


def _generate(name: str, params: Mapping[str, Any]) -> tuple[Any, Any, tuple]:
    """Return X, y or None, and whatever else the generator returns."""
    try:
        bound = inspect.signature(find(name)).bind(**params)
    except TypeError as error:
        raise TypeError(f"Cannot call the generator {name}: {error}.") from None
    bound.apply_defaults()
    check_request(bound.arguments)
    outputs = find(name)(**params)
    X, *others = outputs if isinstance(outputs, tuple | Iterator) else [outputs]
    is_table = isinstance(X, np.ndarray | pd.DataFrame) or is_polars_dataframe(X)
    if not (is_table or sparse.issparse(X)):
        raise TypeError(
            f"{name} should return X as a NumPy array, a pandas or polars DataFrame or "
            f"a sparse matrix, got {type(X)}."
        )
    if name not in GENERATORS and others and isinstance(others[0], list):
        others[0] = np.asarray(others[0])
    is_target = others and hasattr(others[0], "shape")  # not a ragged list of labels
    if not is_target or name in _WITHOUT_TARGET:
        return X, None, tuple(others)
    return X, others[0], tuple(others[1:])


def _split_rows(X: Any, y: Any, options: dict[str, Any]) -> Split:
    """Split by `options`, and record in them whether the split is stratified."""
    if options.get("stratify") == BY_DTYPE:
        options["stratify"] = has_class_dtype(y)
    if "stratify" not in options:
        # To stratify by integers that are amounts does no harm.
        labels = np.asarray(y)
        declared = labels.dtype.kind != "f" or None
        can = holds_classes(y, declared) and not pd.isna(labels).any()
        options["stratify"] = can and bool(options.get("shuffle", True))
    if options["stratify"] and y is None:
        raise ValueError("split has stratify=True, but the generator returns no y.")
    arguments: Any = options | {"stratify": y if options["stratify"] else None}
    return Split(*train_validation_test_split(np.arange(X.shape[0]), **arguments))


def has_class_dtype(y: Any) -> bool:
    """Apply the rule by which formats 1 and 2 stratified. It must never change."""
    if y is None or len(y.shape) > 1:
        return False
    return y.dtype.kind != "f" or bool(np.isin(y, [-1, 1]).all())  # make_hastie_10_2


def _corrupt(
    corruptors: Sequence[Any], X: Any, y: Any, split: Split | None
) -> tuple[Any, Any, Split | None, list[np.ndarray], np.ndarray | None]:
    """Return X, y, the split, the masks, and the rows kept if a sampler picked some.

    The parts are joined after each corruptor, so the next finds one dtype in them all.
    """
    masks: list[np.ndarray] = []
    uses: list[SeedUse] = []
    rows = None
    for corruptor in corruptors:
        uses += separate_seeds(corruptor, X, uses)
        # Rows keep their order within a part, which a BlockMasker's runs depend on.
        parts = [np.sort(part) for part in split or [np.arange(X.shape[0])]]
        data = [(take_rows(X, part), take_rows(y, part)) for part in parts]
        results = apply_chain([corruptor], *data)
        kept = np.concatenate([p[r.rows] for p, r in zip(parts, results, strict=True)])
        order = np.argsort(kept, kind="stable")
        if any(r.before and r.X is not r.before.X for r in results):
            X = _join([result.X for result in results], order)
        if is_sampler(corruptor) and y is not None:
            y = _join([result.y for result in results], order)
        if not np.array_equal(results[0].rows, range(len(parts[0]))):
            kept = kept[order]
            masks = [earlier[kept] for earlier in masks]
            rows = kept if rows is None else rows[kept]
            split = split and Split(*(np.flatnonzero(np.isin(kept, p)) for p in split))
        changed = [r.y_mask if is_sampler(corruptor) else r.X_mask for r in results]
        masks.append(_join(changed, order))
    return X, y, split, masks, rows


def _join(pieces: list[Any], order: np.ndarray) -> Any:
    """Put the parts together again, with the rows in their first order."""
    joined = take_rows(stack(pieces), order)
    is_counter = pd.RangeIndex(len(order)).equals(getattr(joined, "index", None))
    return joined.reset_index(drop=True) if is_counter else joined

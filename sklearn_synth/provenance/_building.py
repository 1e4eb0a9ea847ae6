"""From a seeded recipe to data: generate, split, corrupt."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals
from scipy import sparse

from sklearn_synth._frames import stack, take_rows
from sklearn_synth._random import SeedUse, separate_seeds
from sklearn_synth._validation import check_size
from sklearn_synth.corruption._apply import apply_corruptor, is_sampler
from sklearn_synth.provenance._catalog import GENERATORS, find
from sklearn_synth.studies import Split, train_validation_test_split

# What these return after X is not a target with an entry for each row.
_WITHOUT_TARGET = {
    f"sklearn.datasets.make_{name}"
    for name in ("biclusters", "checkerboard", "sparse_coded_signal")
}
_SIZES = ("n_samples", "n_features", "n_dim", "n_dim")  # n_dim is a square's side


def generate(name: str, params: Mapping[str, Any]) -> tuple[Any, Any, tuple]:
    """Return X, y or None, and whatever else the generator returns."""
    try:
        bound = inspect.signature(find(name)).bind(**params)
    except TypeError as error:
        raise TypeError(f"Cannot call the generator {name}: {error}.") from None
    # scikit-learn's generators have no size limit of their own.
    bound.apply_defaults()
    sizes = [bound.arguments.get(size) for size in _SIZES]
    check_size("X", *(int(size) for size in sizes if isinstance(size, Integral)))
    outputs = find(name)(**params)
    X, *others = outputs if isinstance(outputs, tuple | Iterator) else [outputs]
    if not (isinstance(X, np.ndarray | pd.DataFrame) or sparse.issparse(X)):
        raise TypeError(
            f"{name} should return X as a NumPy array, a pandas DataFrame or a sparse "
            f"matrix, got {type(X)}."
        )
    if name not in GENERATORS and others and isinstance(others[0], list):
        others[0] = np.asarray(others[0])
    is_target = others and hasattr(others[0], "shape")  # not a ragged list of labels
    if not is_target or name in _WITHOUT_TARGET:
        return X, None, tuple(others)
    return X, others[0], tuple(others[1:])


def generate_truth(name: str, params: Mapping[str, Any]) -> Any:
    """Return a generator's truth, or None. Ours stands in for scikit-learn's."""
    ours = name.replace("sklearn.datasets.", "sklearn_synth.")
    generator = GENERATORS.get(ours) or find(name)
    if "return_truth" not in inspect.signature(generator).parameters:
        return None
    return generator(**{**params, "return_truth": True})[-1]


def split_rows(X: Any, y: Any, options: Mapping[str, Any]) -> Split:
    """Split by `options`, in which ``stratify`` is a flag; classes are by default."""
    options = dict(options)
    stratify = options.pop("stratify", _has_classes(y) and options.get("shuffle", True))
    if stratify and y is None:
        raise ValueError("split has stratify=True, but the generator returns no y.")
    rows, labels = np.arange(X.shape[0]), y if stratify else None
    return Split(*train_validation_test_split(rows, stratify=labels, **options))


def _has_classes(y: Any) -> bool:
    if y is None or y.ndim > 1:
        return False
    return y.dtype.kind != "f" or bool(np.isin(y, [-1, 1]).all())  # make_hastie_10_2


def corrupt(
    corruptors: Sequence[Any], X: Any, y: Any, split: Split | None
) -> tuple[Any, Any, Split | None, list[np.ndarray], np.ndarray | None]:
    """Return X, y, the split, the masks, and the rows kept if a sampler picked some."""
    masks: list[np.ndarray] = []
    uses: list[SeedUse] = []
    rows = None
    for corruptor in corruptors:
        uses += separate_seeds(corruptor, X, uses)
        X, y, mask, kept = _corrupt_parts(corruptor, X, y, split)
        if kept is not None:
            masks = [earlier[kept] for earlier in masks]
            rows = kept if rows is None else rows[kept]
            split = split and Split(*(np.flatnonzero(np.isin(kept, p)) for p in split))
        masks.append(mask)
    return X, y, split, masks, rows


def _corrupt_parts(
    corruptor: Any, X: Any, y: Any, split: Split | None
) -> tuple[Any, Any, np.ndarray, np.ndarray | None]:
    # Rows keep their order within a part, which a BlockMasker's runs depend on.
    parts = [np.sort(rows) for rows in split or [np.arange(X.shape[0])]]
    train, *held_out = [(take_rows(X, rows), take_rows(y, rows)) for rows in parts]
    first = apply_corruptor(corruptor, *train)
    fitted = [] if is_sampler(corruptor) else first.corruptors
    results = [first, *(apply_corruptor(fitted, *part, fit=False) for part in held_out)]
    sources = np.concatenate([p[r.rows] for p, r in zip(parts, results, strict=True)])
    order = np.argsort(sources, kind="stable")
    kept = None if np.array_equal(first.rows, range(len(parts[0]))) else sources[order]
    if first.X is not train[0]:
        X = _merge([result.X for result in results], order)
    if is_sampler(corruptor):
        y = _merge([result.y for result in results], order)
    masks = [r.y_mask if is_sampler(corruptor) else r.X_mask for r in results]
    return X, y, _merge(masks, order), kept


def _merge(pieces: list[Any], order: np.ndarray) -> Any:
    """Put the parts together again, with the rows in their first order."""
    if isinstance(pieces[0], pd.DataFrame):
        # pandas makes objects of categories unless all parts declare the same levels.
        dtypes = {
            name: union_categoricals([piece[name] for piece in pieces]).dtype
            for name in pieces[0].select_dtypes("category")
        }
        pieces = [piece.astype(dtypes) for piece in pieces]
    merged = take_rows(stack(pieces), order)
    is_counter = pd.RangeIndex(len(order)).equals(getattr(merged, "index", None))
    return merged.reset_index(drop=True) if is_counter else merged

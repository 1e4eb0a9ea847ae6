"""From a seeded recipe to data: generate, split, corrupt."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals
from sklearn.utils import indexable

from sklearn_synth._sklearn import safe_indexing
from sklearn_synth._validation import check_size
from sklearn_synth.studies import Split, train_validation_test_split

# What these return after X is not a target with an entry for each row.
_WITHOUT_TARGET = {"make_biclusters", "make_checkerboard", "make_sparse_coded_signal"}
_SIZES = ("n_samples", "n_features", "n_dim", "n_dim")  # n_dim is a square's side


def generate(generator: Callable, params: Mapping[str, Any]) -> tuple[Any, Any, tuple]:
    """Return X, y or None, and whatever else the generator returns."""
    # scikit-learn's generators have no size limit of their own.
    bound = inspect.signature(generator).bind(**params)
    bound.apply_defaults()
    sizes = [bound.arguments.get(name) for name in _SIZES]
    check_size("X", *(int(size) for size in sizes if isinstance(size, Integral)))
    outputs = generator(**params)
    X, *others = outputs if isinstance(outputs, tuple | Iterator) else [outputs]
    is_target = others and hasattr(others[0], "shape")  # not a ragged list of labels
    if not is_target or generator.__name__ in _WITHOUT_TARGET:
        return X, None, tuple(others)
    return X, others[0], tuple(others[1:])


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


def take_rows(data: Any, rows: np.ndarray) -> Any:
    """Return some rows, also of a sparse format that has no indexing."""
    return safe_indexing(*indexable(data), rows)


def corrupt(
    corruptor: Any, X: Any, y: Any, split: Split | None
) -> tuple[Any, Any, np.ndarray]:
    """Return X and y after fitting one corruptor, and the mask of what it changed."""
    # Rows keep their order within a part, which a BlockMasker's runs depend on.
    parts = [np.sort(rows) for rows in split or [np.arange(X.shape[0])]]
    if hasattr(corruptor, "fit_resample"):
        return X, *_corrupt_target(corruptor, X, y, parts)
    corruptor.set_output(transform="default")
    if X.ndim > 2:  # images, pixel by pixel
        if not hasattr(corruptor, "get_mask"):
            raise ValueError(
                f"{corruptor!r} cannot append columns to images. Use layout='flat'."
            )
        pixels, mask = _corrupt_features(corruptor, X.reshape(len(X), -1), parts)
        return pixels.reshape(X.shape), y, mask.reshape(X.shape)
    X, mask = _corrupt_features(corruptor, X, parts)
    return X, y, mask


def _corrupt_target(
    corruptor: Any, X: Any, y: Any, parts: list[np.ndarray]
) -> tuple[Any, np.ndarray]:
    if y is None:
        raise ValueError(f"{corruptor!r} needs a y, but the generator returns none.")
    train, *held_out = parts
    _, changed = corruptor.fit_resample(take_rows(X, train), take_rows(y, train))
    mask = np.zeros(y.shape, dtype=bool)
    mask[train] = corruptor.mask_
    return _merge([changed, *(take_rows(y, rows) for rows in held_out)], parts), mask


def _corrupt_features(
    corruptor: Any, X: Any, parts: list[np.ndarray]
) -> tuple[Any, np.ndarray]:
    clean = [take_rows(X, rows) for rows in parts]
    pieces = [corruptor.fit_transform(clean[0]), *map(corruptor.transform, clean[1:])]
    X_new = _merge(pieces, parts)
    mask = np.zeros(X_new.shape, dtype=bool)
    mask[:, X.shape[1] :] = True  # appended columns
    if hasattr(corruptor, "get_mask"):
        roles = ["train", "test", "test"]
        for role, rows, piece in zip(roles, parts, clean, strict=False):
            if corruptor.apply_to in ("both", role):
                mask[rows] = corruptor.get_mask(piece)
    return X_new, mask


def _merge(pieces: list[Any], parts: list[np.ndarray]) -> Any:
    """Put the parts together again, with the rows in their first order."""
    if len(pieces) == 1:
        return pieces[0]
    order = np.argsort(np.concatenate(parts))
    if isinstance(pieces[0], np.ndarray):
        return np.concatenate(pieces)[order]
    if isinstance(pieces[0], pd.DataFrame):
        # pandas makes objects of categories unless all parts declare the same levels.
        dtypes = {
            name: union_categoricals([piece[name] for piece in pieces]).dtype
            for name in pieces[0].select_dtypes("category")
        }
        pieces = [piece.astype(dtypes) for piece in pieces]
    return pd.concat(pieces).iloc[order].reset_index(drop=True)

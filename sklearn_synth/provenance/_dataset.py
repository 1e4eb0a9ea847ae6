"""Data that knows how it was made, and can check that against its recipe."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sklearn_synth._frames import column_names, differences, take_rows
from sklearn_synth._sklearn import safe_indexing, validate_params
from sklearn_synth._validation import NON_NEGATIVE
from sklearn_synth.corruption._chains import is_sampler
from sklearn_synth.provenance._archive import write_archive
from sklearn_synth.provenance._codec import encode
from sklearn_synth.studies import Split

_DATA = ("X", "y", "split", "masks", "extras", "rows")
_MAX_LISTED = 10


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Data, with the recipe that makes it.

    It comes from :meth:`Recipe.build` or from :func:`load_dataset`.

    Attributes
    ----------
    X : ndarray, DataFrame or sparse matrix of shape (n_samples, ...)
        The features after corruption, with the rows in the generator's order.
    y : ndarray, Series, sparse matrix or None
        The target after corruption. None if the generator has no target.
    split : named tuple of three ndarrays, or None
        The row positions of ``train``, ``validation`` and ``test``.
    masks : tuple of ndarray of bool
        For each corruptor, the cells that it changed or appended. A mask has the shape
        of y, or the rows of X and the columns that it had after that corruptor.
    extras : tuple
        What else the generator returned, such as the ``coef`` of ``make_regression``.
    recipe : Recipe
        The recipe, with every seed filled in.
    versions : dict of str
        The versions of Python and of the libraries that built the data.
    rows : ndarray or None
        If a sampler picked rows, the position of each row in the generator's output.

    Examples
    --------
    >>> from dataclasses import replace
    >>> from sklearn_synth import MCARMasker, Recipe, make_mixed_table
    >>> recipe = Recipe(make_mixed_table, {}, [MCARMasker(0.2)], (0.6, 0.2, 0.2))
    >>> dataset = recipe.build()
    >>> X_train, y_train = dataset.part("train")
    >>> X_train.shape
    (360, 3)

    The same rows as they were before corruption:

    >>> clean = replace(dataset.recipe, corruptors=()).build()
    >>> clean.X.mask(dataset.masks[0]).equals(dataset.X)
    True
    """

    X: Any
    y: Any
    split: Split | None
    masks: tuple[np.ndarray, ...]
    extras: tuple[Any, ...]
    recipe: Any  # a Recipe, whose module imports this one
    versions: dict[str, str]
    rows: np.ndarray | None = None

    def __post_init__(self) -> None:
        n_rows = self.X.shape[0]
        others = [part for part in (self.y, self.rows) if part is not None]
        if any(part.shape[0] != n_rows for part in (*others, *self.masks)):
            raise ValueError(f"y and the masks should have the {n_rows} rows of X.")
        if self.split is not None:
            rows = np.sort(np.concatenate(self.split))
            if len(rows) != n_rows or (rows != np.arange(n_rows)).any():
                raise ValueError(f"split should hold each of the {n_rows} rows once.")

    @cached_property
    def truth(self) -> Any:
        """The generator's truth, before any damage; None if it offers none.

        The first use runs the generator.
        """
        return self.recipe._truth()

    def part(self, name: str) -> tuple[Any, Any]:
        """Return the rows of one part of the split.

        Parameters
        ----------
        name : {"train", "validation", "test"}
            Which part.

        Returns
        -------
        X, y : tuple
            Copies of those rows. y is None if the dataset has no target.
        """
        if self.split is None:
            raise ValueError("This dataset has no parts, as its recipe has no split.")
        if name not in Split._fields:
            raise ValueError(f"name should be one of {Split._fields}, got {name!r}.")
        rows = getattr(self.split, name)
        return take_rows(self.X, rows), take_rows(self.y, rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the data, the recipe, the versions and checksums to one file.

        If that fails, a file already at `path` stays whole. A read-only file is
        not replaced. Nothing is pickled.

        Parameters
        ----------
        path : str or path-like
            Where to write. No suffix is added; the file is a ZIP archive.
        """
        arrays: dict[str, np.ndarray] = {}
        data = {name: getattr(self, name) for name in _DATA}
        data["split"] = self.split and list(self.split)
        data["masks"], data["extras"] = list(self.masks), list(self.extras)
        content = {
            "versions": self.versions,
            "recipe": self.recipe._encode(arrays),
            "data": {name: encode(value, name, arrays) for name, value in data.items()},
        }
        write_archive(Path(path), content, arrays)

    @validate_params({"tol": [NON_NEGATIVE]})
    def verify(self, *, tol: float = 0.0) -> None:
        """Build the recipe again, and raise unless it gives this very data.

        Parameters
        ----------
        tol : float, default=0.0
            The difference allowed between floats, both absolute and relative. Another
            processor or NumPy release can change the last digits of a sine or a matrix
            product: allow 1e-9 for that, or 1e-5 in float32.

        Raises
        ------
        ValueError
            With the parts and cells that differ, and the versions that have changed.
            If a rule of this library has changed since, it names that too.
        """
        rebuilt = self.recipe.build()
        found: list[str] = []
        for name in _DATA:
            found += _departures(name, getattr(self, name), getattr(rebuilt, name), tol)
        if not found:
            return
        if len(found) > _MAX_LISTED:
            found[_MAX_LISTED:] = [f"and {len(found) - _MAX_LISTED} more differences"]
        found += [
            f"{name} was {self.versions.get(name)} then, and is {version} now"
            for name, version in rebuilt.versions.items()
            if version != self.versions.get(name)
        ]
        release = self.versions.get("sklearn_synth")
        found += [
            f"{corruptor!r} has no depends_on, and its default driver has changed "
            f"since release {release}, which rebuilds this dataset"
            for corruptor in self.recipe.corruptors
            if release in ("0.1.0", "0.2.0")
            and getattr(corruptor, "depends_on", 0) is None
        ]
        reasons = "\n- ".join(found)
        raise ValueError(f"The recipe does not rebuild this dataset:\n- {reasons}")

    def __repr__(self) -> str:
        lines = [f"Dataset from {self.recipe.generator}", f"X: {self.X.shape}"]
        if self.y is not None:
            lines.append(f"y: {self.y.shape}")
        if self.split is not None:
            sizes = (f"{k} {len(rows):,}" for k, rows in self.split._asdict().items())
            lines.append(f"split: {', '.join(sizes)}")
        for corruptor, mask in zip(self.recipe.corruptors, self.masks, strict=False):
            name = getattr(corruptor, "name", type(corruptor).__name__)
            picks = self.rows is not None and is_sampler(corruptor) and not mask.any()
            lines.append(name if picks else f"{name}: {mask.sum():,} cells")
        return "\n  ".join(lines)


def _departures(name: str, kept: Any, rebuilt: Any, tol: float) -> Iterator[str]:
    """Yield a line for each part of `kept` that `rebuilt` does not reproduce."""
    ours, theirs = _outline(kept), _outline(rebuilt)
    for aspect, value in ours.items():
        if value != theirs.get(aspect):
            yield f"{name} has the {aspect} {value}, and rebuilt {theirs.get(aspect)}"
            return
    if isinstance(kept, list | tuple):
        for key, pair in enumerate(zip(kept, rebuilt, strict=True)):
            yield from _departures(f"{name}[{key}]", *pair, tol)
    elif "columns" in ours:
        for j, key in enumerate(ours["columns"]):
            a, b = (safe_indexing(frame, j, axis=1) for frame in (kept, rebuilt))
            yield from _departures(f"{name}[{key!r}]", a, b, tol)
    elif isinstance(kept, pd.Series) and not kept.index.equals(rebuilt.index):
        yield f"{name} has another index"
    elif sparse.issparse(kept):
        yield from _departures(name, sparse.find(kept), sparse.find(rebuilt), tol)
    elif kept is not None:
        a, b = np.atleast_1d(np.asarray(kept), np.asarray(rebuilt))
        if (changed := differences(a, b, tol)).any():
            first = tuple(map(int, np.unravel_index(changed.argmax(), a.shape)))
            yield (
                f"{name} differs in {changed.sum():,} of {a.size:,} cells; the first, "
                f"at {list(first)}, is {a[first]}, and rebuilt {b[first]}"
            )


def _outline(value: Any) -> dict[str, Any]:
    """Describe all but the cells, in terms that no version of pandas changes."""
    outline: dict[str, Any] = {"type": type(value).__name__}
    if isinstance(value, list | tuple):
        outline["length"] = len(value)
    if hasattr(value, "shape"):
        outline["shape"] = value.shape
    if hasattr(value, "columns"):
        outline["columns"] = column_names(value)
    elif hasattr(value, "dtype"):
        outline["dtype"] = str(value.dtype)
    if isinstance(value, pd.Series):
        outline["name"] = value.name
        if value.dtype == "category":
            outline["categories"] = value.cat.categories.tolist(), value.cat.ordered
    return outline

"""Between a problem's own arrays of floats and the containers that users hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from sklearn.utils import check_array

from sklearn_synth._frames._containers import read_table, reading_numbers, take_rows

_BLOCK_ROWS = 2**14


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns of X as a generator gives them.

    Inside, a category is the position of its level, a date is in microseconds and a
    gap is NaN.
    """

    n_columns: int
    container: str = "array"  # or "pandas" or "polars"
    given_names: Sequence[Any] | None = None
    dtypes: dict[int, Any] = field(default_factory=dict)  # of all but plain floats
    levels: dict[int, pd.Index] = field(default_factory=dict)
    has_gaps: bool = False
    #: Some of these do not survive pandas, such as Enum and Date.
    polars_dtypes: dict[str, Any] = field(default_factory=dict)

    def framed(self, as_frame: bool) -> Self:
        """Return this schema, with pandas in place of arrays if `as_frame`."""
        is_changed = as_frame and self.container == "array"
        return replace(self, container="pandas") if is_changed else self

    @classmethod
    def learn(cls, X: Any) -> Self:
        """Return the schema of a user's table, with the levels found in it."""
        X = X.to_pandas() if nw.dependencies.is_pyarrow_table(X) else X
        table = read_table(X)
        if nw.dependencies.is_polars_dataframe(X):
            container, frame = "polars", nw.from_native(X).to_pandas()
        else:
            container = "array" if table.names is None else "pandas"
            frame = pd.DataFrame(X)
        dtypes, levels = {}, {}
        for j, (_, column) in enumerate(frame.items()):
            if column.dtype != np.float64:
                dtypes[j] = column.dtype
            if table.kinds[j] == "boolean":
                levels[j] = pd.Index([False, True])
            elif table.kinds[j] == "category":
                levels[j] = pd.Categorical(column).categories
        has_gaps = bool(frame.isna().any(axis=None))
        native = dict(X.schema) if container == "polars" else {}
        return cls(
            table.shape[1], container, table.names, dtypes, levels, has_gaps, native
        )

    @property
    def names(self) -> list[Any]:
        return list(self.given_names or (f"x{j}" for j in range(self.n_columns)))

    def decode(self, X: np.ndarray) -> Any:
        """Return rows in their container, which may share their memory."""
        if self.dtypes:
            columns = {j: self._decode_column(j, cells) for j, cells in enumerate(X.T)}
            frame = pd.DataFrame(columns, copy=False)
        elif self.container == "array":
            return X
        else:
            frame = pd.DataFrame(X, copy=False)
        if self.container == "array":
            return frame.to_numpy(copy=True)
        frame.columns = self.names
        if self.container == "pandas":
            return frame
        return nw.from_native(frame).to_polars().cast(self.polars_dtypes)

    def decode_target(self, y: np.ndarray) -> Any:
        if self.container == "array":
            return y
        series = pd.Series(y, name="target", copy=False)
        if self.container == "pandas":
            return series
        return nw.from_native(series, series_only=True).to_polars()

    def _decode_column(self, j: int, cells: np.ndarray) -> pd.Series:
        dtype = self.dtypes.get(j, cells.dtype)
        if j in self.levels:
            codes = np.fmax(cells, -1).astype(np.min_scalar_type(-len(self.levels[j])))
            kind = dtype if dtype == "category" else pd.CategoricalDtype(self.levels[j])
            column = pd.Series(
                pd.Categorical.from_codes(codes, dtype=kind, validate=False), copy=False
            )
        elif dtype.kind in "mM":
            column = pd.Series(cells.round().astype(f"{dtype.kind}8[us]"))
            if getattr(dtype, "tz", None):
                column = column.dt.tz_localize("UTC")
        else:
            column = pd.Series(cells, copy=True)
        if isinstance(dtype, np.dtype) and dtype.kind in "biu" and column.hasnans:
            dtype = object if dtype.kind == "b" else np.float64
        return column if column.dtype == dtype else column.astype(dtype)

    def check(self, X: Any) -> Any:
        """Return a frame as it is and all else as an array, if the columns are ours."""
        frame = nw.from_native(X, eager_only=True, pass_through=True)
        if isinstance(frame, nw.DataFrame):
            self._check_names(frame.columns)
        elif not isinstance(X, np.ndarray):
            # As objects, the numbers in rows of mixed types stay numbers.
            X = np.asarray(X, dtype=object)
        if X.shape[1:] != (self.n_columns,):
            raise ValueError(
                f"X must be dense, of shape (n_samples, {self.n_columns}) as the "
                f"generator gave it, got shape {X.shape}."
            )
        return X

    def _check_names(self, names: list[Any]) -> None:
        positions = range(len(names))
        unnamed = list(positions), [f"column_{i}" for i in positions]
        if names != self.names and names not in unnamed:
            raise ValueError(
                f"X must have the columns {_abridge(self.names)}, in that order, got "
                f"{_abridge(names)}. Select or rename them, or pass an array. For "
                "columns that a corruptor added, use truth.after(corruptor)."
            )

    def encode(self, X: Any) -> np.ndarray:
        """Return a user's rows as floats, or say which column does not fit."""
        return np.concatenate(list(self.encode_blocks(self.check(X))))

    def encode_blocks(self, X: Any) -> Iterator[np.ndarray]:
        """Yield checked rows as floats, so that no copy of them all is made."""
        if not len(X):
            raise ValueError("X has no rows.")
        for start in range(0, len(X), _BLOCK_ROWS):
            yield self._encode(take_rows(X, slice(start, start + _BLOCK_ROWS)))

    def _encode(self, X: Any) -> np.ndarray:
        if not (self.dtypes or self.has_gaps):
            if type(X) is np.ndarray and X.dtype == float and np.isfinite(X).all():
                return X  # `check_array` costs more than many a prediction.
            with reading_numbers(X):
                return check_array(X, dtype=np.float64, input_name="X")
        table = read_table(X)
        encoded = np.empty(table.shape, order="F")
        for j, name in enumerate(self.names):
            encoded[:, j] = self._encode_column(j, table, f"Column {name!r}")
        return encoded

    def _encode_column(self, j: int, table: Any, name: str) -> np.ndarray:
        column = table.column(j)
        observed = column.observed()[:, 0]
        if not (self.has_gaps or observed.all()):
            raise ValueError(
                f"{name} has missing values, and this truth needs complete rows. Use "
                "truth.after(masker)."
            )
        if j in self.levels:
            codes = column.find_in(self.levels[j])
            if len(unknown := np.flatnonzero(observed & (codes < 0))):
                raise ValueError(
                    f"{name} holds the unknown level "
                    f"{column.labels(unknown[:1]).tolist()[0]!r}; its levels are "
                    f"{_abridge(self.levels[j].tolist())}."
                )
            return np.where(observed, codes, np.nan)
        is_time = j in self.dtypes and self.dtypes[j].kind in "mM"
        kinds = ("time",) if is_time else ("number", "boolean")
        numbers = column.numbers()[:, 0]
        if (table.kinds[j] not in kinds and observed.any()) or np.isinf(numbers).any():
            raise ValueError(
                f"{name} of X must hold {'dates' if is_time else 'finite numbers'}."
            )
        return numbers


def _abridge(names: list[Any]) -> str:
    return np.array2string(np.fromiter(names, object), separator=", ", threshold=12)

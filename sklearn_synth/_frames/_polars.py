"""Tables that come as polars frames or series. Their gaps are nulls, not NaN."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from narwhals.dependencies import get_polars

from sklearn_synth._frames._block import (
    Block,
    category_block,
    nullable_block,
    number_block,
    object_block,
    time_block,
)
from sklearn_synth._frames._pandas import nullable_array
from sklearn_synth._frames._table import Table


class PolarsTable(Table):
    """A table that shares its untouched columns, which polars copies on write."""

    names: list[str]

    def __init__(self, X: Any) -> None:
        self._pl = get_polars()
        self.is_series = isinstance(X, self._pl.Series)
        self.source = X.to_frame() if self.is_series else X
        self.names = self.source.columns
        self._series = self.source.get_columns()
        self._nulls: dict[Any, Any] = {}

    def _read(self) -> Iterator[Block]:
        plain = defaultdict(list)
        for position, dtype in enumerate(self.source.dtypes):
            series = self._series[position]
            if dtype.is_float() or (_is_whole(dtype) and not series.has_nulls()):
                plain[type(dtype)].append(position)
            else:
                yield self._read_column(_unnamed(series), position)
        for positions in plain.values():
            whole = len(positions) == len(self.names)
            part = self.source if whole else self._frame(positions)
            yield number_block(part.to_numpy(), np.array(positions))

    def _read_column(self, series: Any, position: int) -> Block:
        pl, dtype = self._pl, series.dtype
        if _is_whole(dtype):
            return nullable_block(*_values_and_gaps(series), position)
        if dtype in (pl.Date, pl.Datetime, pl.Duration):
            return time_block(series.to_numpy(), position)
        if dtype == pl.Enum:
            codes = series.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
            levels = dtype.categories.to_numpy()
            return category_block(codes, levels, position, declared=True, ordered=True)
        if dtype in (pl.String, pl.Categorical):
            texts = series.cast(pl.String)
            levels = texts.drop_nulls().unique()
            codes = texts.cast(pl.Enum(levels)).to_physical().cast(pl.Int64)
            codes = codes.fill_null(-1).to_numpy()
            declared = dtype == pl.Categorical
            return category_block(codes, levels.to_numpy(), position, declared=declared)
        return object_block(np.fromiter(series.to_list(), object), position)

    def _frame(self, positions: Sequence[int]) -> Any:
        return self._pl.DataFrame([self._series[j] for j in positions])

    def copy(self) -> Any:
        return self._assemble({})

    def with_gaps(self, columns: np.ndarray, mask: np.ndarray) -> Any:
        return self._assemble(
            {
                j: self._keep(self._series[j], self._pl.Series(~mask[:, j]))
                for j in columns.tolist()
            }
        )

    def _keep(self, series: Any, kept: Any) -> Any:
        """Return the series with nulls outside `kept`."""
        dtype = series.dtype
        if dtype not in self._nulls:  # Making one costs a query, so it is made once.
            self._nulls[dtype] = _unnamed(series).clear(1)
        return series.zip_with(kept, self._nulls[dtype])

    def with_numbers(self, blocks: Sequence[Block]) -> Any:
        changed = {}
        for block in blocks:
            for values, j in zip(block.values.T, block.positions, strict=True):
                old, new = self._series[j], self._pl.Series(values)
                if old.has_nulls():
                    new = self._keep(new, _unnamed(old).is_not_null())
                changed[j] = new
        return self._assemble(changed)

    def with_labels(self, changes: Mapping[int, tuple[np.ndarray, np.ndarray]]) -> Any:
        pl, changed = self._pl, {}
        for j, (rows, labels) in changes.items():
            series = _unnamed(self._series[j])
            dtype = series.dtype
            if dtype == pl.Enum:
                levels = dict.fromkeys([*dtype.categories, *sorted(set(labels))])
                dtype = pl.Enum(list(levels))
            new = pl.Series(labels.tolist() if labels.dtype == object else labels)
            sources = np.arange(len(series))
            sources[rows] = len(series) + np.arange(len(rows))
            both = pl.concat([series.cast(dtype), new.cast(dtype)])
            changed[j] = both.gather(sources)
        return self._assemble(changed)

    def with_appended(
        self, numbers: np.ndarray, copies: np.ndarray, names: Sequence[str]
    ) -> Any:
        added = [*map(self._pl.Series, numbers.T), *(self._series[j] for j in copies)]
        named = [series.alias(name) for series, name in zip(added, names, strict=True)]
        return self.source.hstack(named)

    def _assemble(self, changed: Mapping[int, Any]) -> Any:
        columns = [changed.get(j, series) for j, series in enumerate(self._series)]
        if self.is_series:
            return columns[0].alias(self.names[0])
        # From a list, polars would invent a name for a column that is called "".
        return self._pl.DataFrame(dict(zip(self.names, columns, strict=True)))


def polars_to_pandas(X: Any) -> pd.DataFrame:
    """Convert a frame or series, with integers and booleans kept whole beside gaps."""
    frame = PolarsTable(X).source
    result = frame.to_pandas()
    for position, series in enumerate(frame):
        if _is_whole(series.dtype) and series.has_nulls():
            result.isetitem(position, nullable_array(*_values_and_gaps(series)))
    return result


def _unnamed(series: Any) -> Any:
    """Drop a name, which polars might read as a pattern, like "*" or "^a$"."""
    return series.alias("")


def _is_whole(dtype: Any) -> bool:
    """Tell if NumPy has this type, as an integer or a boolean."""
    if dtype.is_integer():
        return not str(dtype).endswith("128")
    return dtype == get_polars().Boolean


def _values_and_gaps(series: Any) -> tuple[np.ndarray, np.ndarray]:
    series = _unnamed(series)
    values = series.fill_null(strategy="zero").to_numpy(writable=True)
    return values, series.is_null().to_numpy(writable=True)

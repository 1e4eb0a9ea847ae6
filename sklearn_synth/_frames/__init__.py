"""Arrays, pandas and polars behind one interface: read once, written once."""

from sklearn_synth._frames._block import EXACT_LIMIT, Block, read_array
from sklearn_synth._frames._containers import (
    for_set_output,
    header,
    is_frame,
    read_table,
    read_target,
    reading_numbers,
)
from sklearn_synth._frames._rows import (
    are_equal,
    count_rows,
    differences,
    named_columns,
    stack,
    take_rows,
)
from sklearn_synth._frames._table import Table

__all__ = [
    "EXACT_LIMIT",
    "Block",
    "Table",
    "are_equal",
    "count_rows",
    "differences",
    "for_set_output",
    "header",
    "is_frame",
    "named_columns",
    "read_array",
    "read_table",
    "read_target",
    "reading_numbers",
    "stack",
    "take_rows",
]

"""Arrays, pandas, polars and Arrow behind one interface: read once, written once."""

from sklearn_synth._frames._block import EXACT_LIMIT, Block, read_array
from sklearn_synth._frames._containers import (
    are_equal,
    as_array,
    cell_at,
    column_names,
    copy_of,
    count_rows,
    differences,
    for_set_output,
    header,
    is_frame,
    pixels,
    read_table,
    read_target,
    reading_numbers,
    stack,
    take_column,
    take_rows,
    with_column,
)
from sklearn_synth._frames._meaning import (
    are_whole,
    check_not_misread,
    holds_classes,
    holds_dates,
    is_flag,
    is_identifier,
    is_key_name,
    is_text,
    misread_number,
    time_order,
)
from sklearn_synth._frames._schema import Schema
from sklearn_synth._frames._table import Table

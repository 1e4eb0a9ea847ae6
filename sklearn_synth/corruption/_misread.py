"""Columns of numbers that were loaded as text."""

import re

from sklearn_synth._frames import Table

# Also as spreadsheets write them: 1,234.5 or 1.234,5, with a currency or percent sign.
_NUMBER = re.compile(
    r"[\s(+\-\N{MINUS SIGN}$€£]*"
    r"(\d{1,3}([,.'\s]\d{3})+([.,]\d+)?|(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?)"
    r"[\s)%$€£]*"
)
# A file has a few ways to say "unknown". With more words than this, it is real text.
_MAX_WORDS = 5


def check_not_misread(table: Table, position: int) -> None:
    """Refuse a column of numbers that a stray "?" or a decimal comma has made text.

    A corruptor would skip it, or rank it alphabetically, and nobody would notice. Text
    of digits alone passes, since no reader makes that unless it is told to.
    """
    column = table.column(position)
    if column.levels is None or column.declared:
        return
    words, example = [], None
    for text in map(str, column.levels):
        if text.isdigit():
            continue
        example = text
        if not _NUMBER.fullmatch(text):
            words.append(text)
            if len(words) > _MAX_WORDS:
                return
    if example is not None and 2 * len(words) < len(column.levels):
        raise ValueError(
            f"X has numbers stored as text in {table.describe(position)}, which holds "
            f"{min(words, default=example)!r}. Convert it with pandas.to_numeric, or "
            "with read_csv's na_values, decimal or thousands. If these are codes, make "
            "it a categorical column."
        )

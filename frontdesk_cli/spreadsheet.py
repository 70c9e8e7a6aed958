"""Printing rows as CSV that is safe to open in a spreadsheet."""

import csv
import sys
from collections.abc import Iterable, Mapping, Sequence

from frontdesk_cli.output import printable

FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")  # The last four are the full-width forms.


def print_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    # Text is always quoted, since some spreadsheets would also split it at a semicolon.
    writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(_cell(row[column]) for column in columns)


def _cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    if text.lstrip().startswith(FORMULA_STARTS):
        return f"'{text}"
    return text

"""Printing listings, as a table for people or as JSON for programs."""

import json
import re
import unicodedata
from argparse import ArgumentParser
from collections.abc import Iterable, Mapping


def add_json_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False))


def print_rows(rows: Iterable[Mapping[str, object]], as_json: bool, *, empty: str = "None yet.") -> None:
    """Rows have the same camelCase keys, which become the headings. A table leaves out columns that are all None."""
    rows = list(rows)
    if as_json:
        print_json(rows)
        return
    if not rows:
        print(empty)
        return
    columns = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    table = [[_heading(column) for column in columns]]
    for row in rows:
        table.append([_cell(row[column]) for column in columns])
    widths = [max(map(_display_width, cells)) for cells in zip(*table, strict=True)]
    for cells in table:
        padded = [_pad(cell, width) for cell, width in zip(cells, widths, strict=True)]
        print("  ".join(padded).rstrip())


def printable(text: str) -> str:
    """Escape control characters, so that a caller's text cannot control the terminal or forge a line."""
    return "".join(map(_escape, text))


def _escape(character: str) -> str:
    if character.isprintable():
        return character
    return character.encode("unicode_escape").decode()


def _heading(column: str) -> str:
    """Turn `createdAt` into `CREATED AT`."""
    return re.sub(r"(?=[A-Z])", " ", column).upper()


def _cell(value: object) -> str:
    match value:
        case None:
            text = ""
        case dict():
            text = " ".join(f"{name}={member}" for name, member in value.items())
        case list() | tuple():
            text = ", ".join(map(str, value))
        case _:
            text = str(value)
    return printable(text) or "-"


def _pad(text: str, width: int) -> str:
    return text + " " * (width - _display_width(text))


def _display_width(text: str) -> int:
    """Count terminal columns. A wide character, such as a Chinese one, takes two."""
    wide_characters = sum(unicodedata.east_asian_width(character) in {"W", "F"} for character in text)
    return len(text) + wide_characters

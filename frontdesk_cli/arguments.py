"""Pieces of a command line that several commands have."""

from argparse import ArgumentTypeError

MAX_COUNT = 1_000_000


def positive(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= MAX_COUNT):
        raise ArgumentTypeError(f"{text!r} is not a whole number of at least 1 and at most {MAX_COUNT:,}")
    return int(text)

"""Dates as people write them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from itertools import product

_MAX_LENGTH = 100
_YEAR = re.compile(r"(?<![\d:+])\d{4}(?!\d)")
_EAST_ASIAN_DATE = re.compile(r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_ZONE_LIMITS = (-12 * 3600, 14 * 3600)  # A name such as CST means different offsets in different countries.
# A date with no day or month may mean any moment between these two.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 12, 31))  # noqa: DTZ001


def possible_moments(text: str) -> set[datetime]:
    """Return every moment that the text can mean: two for `01/02/2030`, and none if it is no date.

    A time is in UTC unless it says otherwise. The year must have four digits, since `99` could be past or future.
    """
    text = _EAST_ASIAN_DATE.sub(r"\1-\2-\3 ", unicodedata.normalize("NFKC", text)).strip()
    with suppress(ValueError, OverflowError):
        return {_in_utc(datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", text)))}
    if len(text) > _MAX_LENGTH or not _YEAR.search(text):
        return set()
    day_first_options = [False] if _YEAR.match(text) else [False, True]
    moments = set()
    for day_first, default, zone_offset in product(day_first_options, _DEFAULTS, _ZONE_LIMITS):
        with suppress(ValueError, ArithmeticError):
            moment = _parse(text, day_first, default, zone_offset)
            if f"{moment.year:04}" in text:
                moments.add(_in_utc(moment))
    return moments


def _parse(text: str, day_first: bool, default: datetime, zone_offset: int) -> datetime:
    from dateutil import parser  # Most sites have only ISO dates, and need not wait for this import.

    def zone(name: str | None, offset: int | None) -> int:
        if offset is not None:
            return offset
        return zone_offset if name else 0

    return parser.parse(text, default=default, dayfirst=day_first, tzinfos=zone)


def _in_utc(moment: datetime) -> datetime:
    if moment.tzinfo is None:
        return moment.replace(tzinfo=UTC)
    return moment.astimezone(UTC)

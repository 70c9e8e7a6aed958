"""Parsing and formatting the times, limits and lists that people type at the access commands."""

import re
import time
from argparse import ArgumentTypeError
from collections.abc import Iterable
from datetime import UTC, datetime

from frontdesk.access.limits import QUOTA_PERIODS, RATE_PERIODS, Limits, Period
from frontdesk.problems import UserError
from frontdesk.wording import timestamp

DAY = 86_400
UNIT_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY, "year": 365 * DAY}
MAX_TIME = datetime(9000, 1, 1, tzinfo=UTC).timestamp()
# This matches "90d" and "2 weeks".
DURATION = re.compile(r"(?P<number>[0-9]{1,9}) ?(?P<unit>[a-z]+)")
# This matches "60/minute" and "10,000 per month".
LIMIT = re.compile(r"(?P<number>[0-9]{1,12}|[0-9]{1,3}(?:[,_][0-9]{3}){1,3}) ?(?:/|per) ?(?P<unit>[a-z]+)")


def parse_duration(text: str) -> int:
    """Return a length of time in seconds."""
    if text.strip() == "0":
        return 0
    found = DURATION.fullmatch(text.strip().lower())
    # A month has no fixed length. It is among the candidates only so that "6m" is refused as ambiguous.
    unit = _find_unit(found["unit"], [*UNIT_SECONDS, "month"]) if found else None
    if found is None or unit not in UNIT_SECONDS:
        raise ArgumentTypeError(f"{text!r} is not a length of time, such as 30s, 15min, 12h, 90d, 2w or 1y")
    seconds = int(found["number"]) * UNIT_SECONDS[unit]
    if time.time() + seconds >= MAX_TIME:
        raise ArgumentTypeError(f"{text!r} is too long")
    return seconds


def parse_future_time(text: str) -> int:
    """Return a Unix time, given a date or a length of time from now."""
    moment = _parse_time(text, direction=+1)
    if moment >= MAX_TIME:
        raise ArgumentTypeError(f"{text!r} is too far away")
    if moment <= time.time():
        raise ArgumentTypeError(f"{text!r} is not in the future")
    return moment


def parse_past_time(text: str) -> int:
    """Return a Unix time, given a date or a length of time before now."""
    return max(_parse_time(text, direction=-1), 0)


def parse_rate(text: str) -> Limits:
    return _parse_limit(text, RATE_PERIODS, example="60/minute")


def parse_quota(text: str) -> Limits:
    return _parse_limit(text, QUOTA_PERIODS, example="10000/month")


def parse_capabilities(arguments: list[str]) -> list[str]:
    """Return names that were given as separate arguments or joined by commas, without repeats."""
    names = " ".join(arguments).replace(",", " ").split()
    if not names:
        raise UserError("Name at least one capability.")
    return list(dict.fromkeys(names))


def format_time(moment: int | None) -> str | None:
    if moment is None:
        return None
    return timestamp(moment)


def format_until(moment: int | None) -> str:
    """Return " until TIME" to end a sentence with, or nothing if there is no end."""
    if moment is None:
        return ""
    return f" until {timestamp(moment)}"


def format_limits(limits: Limits) -> list[str]:
    return [f"{calls}/{period}" for period, calls in limits.items()]


def _parse_time(text: str, direction: int) -> int:
    if DURATION.fullmatch(text.strip().lower()):
        return int(time.time()) + direction * parse_duration(text)
    try:
        moment = datetime.fromisoformat(text.strip())
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=UTC)
        return int(moment.timestamp())
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a time, such as 90d, 2030-06-30 or 2030-06-30T17:00+02:00") from None


def _parse_limit(text: str, periods: tuple[Period, ...], example: str) -> Limits:
    if text.strip().lower() == "none":
        return {}
    found = LIMIT.fullmatch(text.strip().lower())
    if found:
        calls = int(found["number"].replace(",", ""))
        unit = _find_unit(found["unit"], RATE_PERIODS + QUOTA_PERIODS)
        for period in periods:
            if period == unit and calls > 0:
                return {period: calls}
    raise ArgumentTypeError(f"{text!r} is not a number of calls per {' or '.join(periods)}, such as {example}")


def _find_unit(written: str, units: Iterable[str]) -> str | None:
    """Return the unit whose name starts as written, or None if no unit or more than one does. A plural is accepted."""
    if written == "s":
        return "second"
    if written in {"hr", "hrs"}:
        return "hour"
    if written == "ms":  # This means milliseconds, and is not a plural of "m".
        return None
    matching = [unit for unit in units if unit.startswith(written.removesuffix("s"))]
    if len(matching) != 1:
        return None
    return matching[0]

"""Rate limits and quotas. Calls are counted in fixed windows, which are calendar periods in UTC."""

import calendar
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from frontdesk.access.write_marks import marks_to_remove, update_once
from frontdesk.problems import Problem, StorageUnavailable
from frontdesk.tables import PRESENT, Condition, ConditionFailed, Item, PrimaryKey, Table, Update, when
from frontdesk.wording import counted

Period = Literal["second", "minute", "hour", "day", "month"]
Limits = dict[Period, int]  # This maps a period to the maximum number of calls in it.

RATE_PERIODS: tuple[Period, ...] = ("second", "minute", "hour")
QUOTA_PERIODS: tuple[Period, ...] = ("day", "month")
PERIOD_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400}
# A function whose clock is behind may still be counting in a period that has ended here.
CLOCK_SKEW_SECONDS = 5
COUNTER_PREFIX = "until"


class LimitWindow(NamedTuple):
    period: Period
    max_calls: int
    ends_at: int

    @property
    def counter(self) -> str:
        """The name of the attribute that counts this window's calls. Each window has its own, so none is ever reset."""
        return f"{COUNTER_PREFIX}{self.ends_at}_{self.period}"


def usage_key(lineage: str) -> PrimaryKey:
    return PrimaryKey(f"usage#{lineage}", "usage")


def only_periods(limits: Limits, periods: tuple[Period, ...]) -> Limits:
    return {period: max_calls for period, max_calls in limits.items() if period in periods}


def current_windows(limits: Limits) -> list[LimitWindow]:
    now = int(time.time())
    return [LimitWindow(period, max_calls, _end_of(period, now)) for period, max_calls in limits.items()]


def count_calls(table: Table, key: PrimaryKey, usage: Item, windows: list[LimitWindow], calls: int, scope: str) -> Item:
    """Count the calls in every window with one write and return the counters, or raise a 429 and count nothing.

    `usage` is the item at `key`, if it was read a moment ago. With it, most refusals need no write.
    `scope` tells the caller whose limit it is, such as "key".
    """
    now = time.time()
    _refuse_if_full(windows, usage, calls, now, scope)

    changes = _removals(usage, now)
    changes["ttl"] = _end_of("month", int(now)) + PERIOD_SECONDS["day"]
    increments = {window.counter: calls for window in windows}
    try:
        return update_once(table, Update(key, changes, _has_room(windows, calls), increments))
    except ConditionFailed as failed:
        _refuse_if_full(windows, failed.item or {}, calls, now, scope)
        raise _limit_exceeded(windows[0], calls, now, scope) from failed


def remove_ended_counters(table: Table, key: PrimaryKey, usage: Item) -> None:
    ended = _removals(usage, time.time())
    if ended:
        # If this fails, the next call removes them.
        with suppress(ConditionFailed, StorageUnavailable):
            table.update(Update(key, ended, PRESENT))


def _has_room(windows: list[LimitWindow], calls: int) -> Condition:
    clauses = []
    highest_counts: dict[str, int] = {}
    for window in windows:
        clauses.append(f"(attribute_not_exists(#{window.counter}) OR #{window.counter} <= :{window.period})")
        highest_counts[window.period] = window.max_calls - calls
    return when(" AND ".join(clauses), **highest_counts)


def _removals(usage: Item, now: float) -> Item:
    """Return the changes that remove what is no longer needed. Setting an attribute to None removes it."""
    return dict.fromkeys([*_ended_counters(usage, now), *marks_to_remove(usage)])


def _ended_counters(usage: Item, now: float) -> Iterator[str]:
    for name in usage:
        if not name.startswith(COUNTER_PREFIX):
            continue
        ends_at = int(name.removeprefix(COUNTER_PREFIX).partition("_")[0])
        if ends_at < now - CLOCK_SKEW_SECONDS:
            yield name


def _refuse_if_full(windows: list[LimitWindow], usage: Item, calls: int, now: float, scope: str) -> None:
    full = [window for window in windows if usage.get(window.counter, 0) + calls > window.max_calls]
    if full:
        last_to_end = max(full, key=lambda window: window.ends_at)
        raise _limit_exceeded(last_to_end, calls, now, scope)


def _limit_exceeded(window: LimitWindow, calls: int, now: float, scope: str) -> Problem:
    if window.period in QUOTA_PERIODS:
        code, noun = "QUOTA_EXCEEDED", "quota"
    else:
        code, noun = "RATE_LIMITED", "rate limit"
    detail = f"This {scope}'s {noun} is {counted(window.max_calls, 'call')} per {window.period}."
    wait_seconds = math.ceil(window.ends_at - now)
    resolution = f"Try again in {wait_seconds:,} s"
    if calls > window.max_calls:
        resolution += f" with at most {counted(window.max_calls, 'message')} in a batch, since each counts"
    return Problem(429, code, detail, f"{resolution}.", headers={"Retry-After": str(wait_seconds)})


def _end_of(period: Period, now: int) -> int:
    if period != "month":
        length = PERIOD_SECONDS[period]
        return now - now % length + length
    year, month = time.gmtime(now)[:2]
    if month == 12:
        return calendar.timegm((year + 1, 1, 1, 0, 0, 0))
    return calendar.timegm((year, month + 1, 1, 0, 0, 0))

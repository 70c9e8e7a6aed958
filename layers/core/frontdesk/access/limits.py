"""Rate limits and quotas: calls counted in calendar periods, in UTC."""

import calendar
import math
import time
from typing import Literal, NamedTuple

from frontdesk.problems import Problem
from frontdesk.tables import ConditionFailed, Item, PrimaryKey, Table, Update, when

Period = Literal["second", "minute", "hour", "day", "month"]
Limits = dict[Period, int]  # the most calls in each period

RATE_PERIODS: tuple[Period, ...] = ("second", "minute", "hour")
QUOTA_PERIODS: tuple[Period, ...] = ("day", "month")
SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400}
# A function whose clock is behind may still be counting in a period that has ended here.
CLOCK_SKEW_SECONDS = 5
COUNTER_PREFIX = "until"


class LimitWindow(NamedTuple):
    period: Period
    most: int
    ends_at: int

    @property
    def counter(self) -> str:
        """Each window has its own attribute, so nobody has to reset a counter, and nobody races to."""
        return f"{COUNTER_PREFIX}{self.ends_at}_{self.period}"


def usage_key(lineage: str) -> PrimaryKey:
    return PrimaryKey(f"usage#{lineage}", "usage")


def windows_at(limits: Limits, now: float) -> list[LimitWindow]:
    return [LimitWindow(period, most, _end_of(period, int(now))) for period, most in limits.items()]


def count_calls(table: Table, key: PrimaryKey, usage: Item, limits: Limits, calls: int) -> None:
    """Count against all limits in one write, or against none. `usage` is the item as it was read a moment ago."""
    now = time.time()
    windows = windows_at(limits, now)
    _refuse_if_full(windows, usage, calls, now)
    past = {name: None for name in usage if name.startswith(COUNTER_PREFIX) and _end(name) < now - CLOCK_SKEW_SECONDS}
    has_room = when(
        " AND ".join(f"(attribute_not_exists(#{w.counter}) OR #{w.counter} <= :{w.period})" for w in windows),
        **{window.period: window.most - calls for window in windows},
    )
    keep_until = _end_of("month", int(now)) + SECONDS["day"]
    try:
        table.update(Update(key, past | {"ttl": keep_until}, has_room, {window.counter: calls for window in windows}))
    except ConditionFailed as failed:
        _refuse_if_full(windows, failed.item or {}, calls, now)
        raise _over(windows[0], calls, now) from failed


def _refuse_if_full(windows: list[LimitWindow], usage: Item, calls: int, now: float) -> None:
    if full := [window for window in windows if usage.get(window.counter, 0) + calls > window.most]:
        raise _over(max(full, key=lambda window: window.ends_at), calls, now)


def _over(window: LimitWindow, calls: int, now: float) -> Problem:
    wait = math.ceil(window.ends_at - now)
    code, limit = ("QUOTA_EXCEEDED", "quota") if window.period in QUOTA_PERIODS else ("RATE_LIMITED", "rate limit")
    detail = f"This key's {limit} is {window.most:,} calls per {window.period}."
    fewer = f" with at most {window.most:,} messages in a batch, since each counts" if calls > window.most else ""
    return Problem(429, code, detail, f"Try again in {wait:,} s{fewer}.", headers={"Retry-After": str(wait)})


def _end_of(period: Period, now: int) -> int:
    if period != "month":
        return now - now % SECONDS[period] + SECONDS[period]
    year, month = time.gmtime(now)[:2]
    return calendar.timegm((year + month // 12, month % 12 + 1, 1, 0, 0, 0))


def _end(counter: str) -> int:
    return int(counter.removeprefix(COUNTER_PREFIX).partition("_")[0])

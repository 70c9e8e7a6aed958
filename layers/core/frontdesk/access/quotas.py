"""Quotas. They count work: executions, stored files, and searches and page reads in private docs."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from frontdesk.access.limits import Limits, LimitWindow, count_calls, current_windows, remove_ended_counters
from frontdesk.access.write_marks import update_once
from frontdesk.problems import Problem, StorageUnavailable
from frontdesk.tables import PRESENT, ConditionFailed, PrimaryKey, Table, Update


class Quota(NamedTuple):
    table: Table
    counters_key: PrimaryKey
    scope: str  # This says whose quota it is: "key", "app", "agent" or "organisation".
    limits: Limits


class QuotaBalance(NamedTuple):
    quota: Quota
    window: LimitWindow
    remaining: int


class QuotaMeter:
    """The quotas that apply to one request, from the narrowest to the organisation's.

    Each is counted by a write of its own, since transactions on an organisation's counter would cancel each other.
    """

    def __init__(self, quotas: Sequence[Quota] = ()) -> None:
        self._quotas = [quota for quota in quotas if quota.limits]
        self._balances: list[QuotaBalance] = []
        self.refusal: Problem | None = None

    def spend(self, count: int = 1) -> None:
        """Count work against every quota, or raise a 429 and count nothing."""
        self._balances = []
        try:
            for quota in self._quotas:
                self._balances += _spend(quota, count)
        except Problem as problem:
            self.refund(count)
            if problem.status == 429:
                self.refusal = problem
            raise

    def refund(self, count: int = 1) -> None:
        """Undo the last `spend`, because the work was not done."""
        for quota in self._quotas:
            counters = [balance.window.counter for balance in self._balances if balance.quota is quota]
            if counters:
                with suppress(ConditionFailed, StorageUnavailable):
                    update_once(quota.table, Update(quota.counters_key, {}, PRESENT, dict.fromkeys(counters, -count)))
        self._balances = [balance._replace(remaining=balance.remaining + count) for balance in self._balances]

    @contextmanager
    def spending(self) -> Iterator[None]:
        """Count the work in the block, unless it ends with a Problem."""
        self.spend()
        try:
            yield
        except Problem:
            self.refund()
            raise

    @property
    def remaining(self) -> int | None:
        """What is left of the tightest quota. It is None if there is no quota, or this request did no work."""
        return min((balance.remaining for balance in self._balances), default=None)

    @property
    def headers(self) -> dict[str, str]:
        """What is left of each quota, in the fields of the IETF draft "RateLimit header fields for HTTP"."""
        if not self._balances:
            return {}
        policies = []
        states = []
        for quota, window, remaining in self._balances:
            name = f'"{quota.scope}-{window.period}"'
            policies.append(f"{name};q={window.max_calls}")
            states.append(f"{name};r={remaining};t={max(0, math.ceil(window.ends_at - time.time()))}")
        return {"RateLimit-Policy": ", ".join(policies), "RateLimit": ", ".join(states)}


def _spend(quota: Quota, count: int) -> list[QuotaBalance]:
    windows = current_windows(quota.limits)
    counters = count_calls(quota.table, quota.counters_key, {}, windows, count, quota.scope)
    remove_ended_counters(quota.table, quota.counters_key, counters)
    return [QuotaBalance(quota, window, window.max_calls - counters.get(window.counter, 0)) for window in windows]

"""The ledger: how much work each key did on each day. It is in the usage table, and never expires.

Each thread adds to items of its own, and a report sums them. So no item is contended, however busy an organisation is.
A thread also numbers its writes, and an item refuses a number that it has seen, so a repeated write counts once.
"""

import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from enum import StrEnum
from itertools import takewhile
from typing import Protocol

from frontdesk.problems import StorageUnavailable
from frontdesk.tables import ConditionFailed, Item, PrimaryKey, Put, Table, Update, when

DOCS_CALLS = "docsCalls"


class ExecutionOutcome(StrEnum):
    """Each value names a counter."""

    SUCCEEDED = "succeeded"
    FAILED = "failed"
    NOT_RUN = "notRun"
    UNKNOWN = "outcomeUnknown"


class Account(Protocol):
    """Whoever the work is done for: a caller, or the owner of a task."""

    @property
    def organisation(self) -> str: ...

    @property
    def key_id(self) -> str: ...

    @property
    def subject(self) -> str: ...

    @property
    def domain(self) -> str: ...


class _LedgerWriter(threading.local):
    def __init__(self) -> None:
        self.id = os.urandom(8).hex()
        self.sequence = 0


@dataclass(frozen=True)
class Ledger:
    table: Table
    _writer: _LedgerWriter = field(default_factory=_LedgerWriter, init=False)

    def entry(self, account: Account, capability_key: str, counter: str, count: int = 1) -> tuple[Table, Update]:
        """Return the write that adds to a counter, for the transaction that stores the outcome."""
        day = datetime.fromtimestamp(time.time(), UTC).date()
        sort_key = f"{day}#{account.key_id}#{capability_key}#{self._writer.id}"
        key = PrimaryKey(ledger_partition(account.organisation), sort_key)
        labels = {"domain": account.domain, "subject": account.subject}
        is_new = "attribute_not_exists(#sequence) OR #sequence < :sequence"
        return self.table, self._numbered(key, labels, is_new, {counter: count})

    def add(self, account: Account, capability_key: str, counter: str, count: int) -> None:
        _, update = self.entry(account, capability_key, counter, count)
        with suppress(ConditionFailed):
            self.table.update(update)

    def begin(self, account: Account, capability_key: str, audit_record: tuple[Table, Put]) -> PrimaryKey:
        """Count a job that has no task as having an unknown outcome, which stays true if this process dies.

        The same thread must give the result to `finish`.
        """
        _, update = self.entry(account, capability_key, ExecutionOutcome.UNKNOWN)
        with suppress(ConditionFailed):
            self.table.transact(update, audit_record)
        return update.key

    def finish(self, key: PrimaryKey, outcome: ExecutionOutcome) -> None:
        if outcome is ExecutionOutcome.UNKNOWN:
            return
        # This condition is also false for a missing item, so an erased organisation's item is not made again.
        update = self._numbered(key, {}, "#sequence < :sequence", {ExecutionOutcome.UNKNOWN: -1, outcome: 1})
        # The job has ended, so its caller must get the reply even if the outcome stays unknown here.
        with suppress(ConditionFailed, StorageUnavailable):
            self.table.update(update)

    def read(self, organisation: str, since: date | None, until: date | None) -> Iterator[Item]:
        """Yield the items of the days from `since` up to but not including `until`, oldest first."""
        after = None
        if since:
            after = since.isoformat()
        items = map(_with_key_fields, self.table.each(ledger_partition(organisation), after=after))
        return takewhile(lambda item: until is None or item["day"] < until.isoformat(), items)

    def _numbered(self, key: PrimaryKey, changes: Item, condition: str, increments: Mapping[str, int]) -> Update:
        self._writer.sequence += 1
        sequence = self._writer.sequence
        return Update(key, changes | {"sequence": sequence}, when(condition, sequence=sequence), increments)


def ledger_partition(organisation: str) -> str:
    return f"ledger#{organisation}"


def _with_key_fields(item: Item) -> Item:
    day, key_id, capability_key, _ = item["sk"].split("#")
    return item | {"day": day, "keyId": key_id, "capabilityKey": capability_key}

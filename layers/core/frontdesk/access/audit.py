"""The audit log of executions and admin changes. It holds names and ids, and never a secret or a payload."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from frontdesk.access.caller import Caller, KeyKind
from frontdesk.access.limits import Limits
from frontdesk.tables import Item, Put, Table

DEFAULT_DAYS = 90
WHOLE_STACK = "*"  # A change that concerns every organisation is recorded under this name.

Detail = str | int | bool | None


@dataclass(frozen=True)
class AdminActor:
    """Someone at the command line, and the organisation that they are changing."""

    name: str
    organisation: str = WHOLE_STACK


@dataclass(frozen=True)
class AuditLog:
    table: Table
    days: int = DEFAULT_DAYS

    def record(self, actor: Caller | AdminActor, action: str, **details: Detail) -> None:
        self.table.put(self._item(actor, action, details))

    def entry(self, actor: Caller | AdminActor, action: str, **details: Detail) -> tuple[Table, Put]:
        """Return the record as a write for a transaction, so that the change cannot happen without it."""
        return self.table, Put(self._item(actor, action, details))

    def newest_first(self, organisation: str) -> Iterator[Item]:
        return self.table.each(f"audit#{organisation}", backwards=True, batch=200)

    def _item(self, actor: Caller | AdminActor, action: str, details: dict[str, Detail]) -> Item:
        now = time.time()
        at = sortable_time(now)
        if isinstance(actor, Caller) and actor.kind is KeyKind.PERSON:
            actor_name, domain = f"person:{actor.subject}", actor.domain
        elif isinstance(actor, Caller):
            actor_name, domain = f"key:{actor.key_id}", actor.domain
        else:
            actor_name, domain = f"admin:{actor.name}", None
        return {
            "pk": f"audit#{actor.organisation}",
            "sk": f"{at}#{os.urandom(4).hex()}",
            "ttl": int(now) + self.days * 86_400,
            "at": at,
            "organisation": actor.organisation,
            "actor": actor_name,
            "domain": domain,
            "action": action,
            "details": {name: value for name, value in details.items() if value is not None},
        }


def limit_details(limits: Limits) -> dict[str, Detail]:
    """Return limits as the details of a record, such as `perMinute`."""
    return {f"per{period.title()}": calls for period, calls in limits.items()}


def sortable_time(moment: float) -> str:
    """Format a Unix time as ISO 8601 with a fixed width, so that times sort as text."""
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")

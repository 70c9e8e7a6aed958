"""Listing an organisation's tasks.

Each task is stored together with an index entry, which sorts by time in its organisation's partition. Version 0.1.0
wrote no entries, so the table is scanned for its tasks until the last of them must have expired.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from frontdesk.capabilities.declarations import MAX_DEADLINE_SECONDS
from frontdesk.capabilities.tasks.items import KEY_PREFIX, read_tasks, task_from_item
from frontdesk.capabilities.tasks.lifecycle import MAX_QUEUED_SECONDS
from frontdesk.capabilities.tasks.task import RETENTION_SECONDS, Task
from frontdesk.tables import ABSENT, ConditionFailed, Item, PrimaryKey, Put, Table
from frontdesk.tables.calls import paged_items
from frontdesk.tables.items import decode_item
from frontdesk.tables.table import MAX_BATCH_KEYS

# The extra day allows for a sweep that ends a task late.
MAX_TASK_LIFETIME_SECONDS = MAX_QUEUED_SECONDS + MAX_DEADLINE_SECONDS + RETENTION_SECONDS + 24 * 3600
INDEX_START = PrimaryKey("migrations", "task-index")


def index_entry(task: Task) -> Put:
    return Put(
        {
            "pk": _partition(task.caller.organisation),
            "sk": f"{task.created_at:020.6f}#{task.id}",
            "taskId": task.id,
            "capabilityKey": task.capability_key,
            "ttl": int(task.created_at) + MAX_TASK_LIFETIME_SECONDS,
        }
    )


@dataclass(frozen=True)
class TaskIndex:
    table: Table

    def newest_first(self, organisation: str, capability_key: str | None = None) -> Iterator[Task]:
        """Yield the organisation's tasks. A reader that stops within the indexed ones causes no scan."""
        seen = set()
        for task in self._indexed(organisation, capability_key):
            seen.add(task.id)
            yield task
        if self._is_complete():
            return
        for task in self._scan(organisation):
            if task.id not in seen and capability_key in {None, task.capability_key}:
                yield task

    def record_start(self) -> None:
        """Record, the first time that this is called, that the deployed functions now index every task."""
        if self.table.get(INDEX_START) is None:
            with suppress(ConditionFailed):
                self.table.put(INDEX_START._asdict() | {"startedAt": int(time.time())}, ABSENT)

    def _is_complete(self) -> bool:
        start = self.table.get(INDEX_START)
        return start is not None and start["startedAt"] + MAX_TASK_LIFETIME_SECONDS < time.time()

    def _indexed(self, organisation: str, capability_key: str | None) -> Iterator[Task]:
        entries = self.table.each(_partition(organisation), backwards=True, batch=2 * MAX_BATCH_KEYS)
        task_ids = (entry["taskId"] for entry in entries if capability_key in {None, entry["capabilityKey"]})
        while True:
            batch = list(islice(task_ids, MAX_BATCH_KEYS))
            if not batch:
                return
            yield from read_tasks(self.table, batch)

    def _scan(self, organisation: str) -> list[Task]:
        tasks = map(task_from_item, self._scan_items())
        own_tasks = [task for task in tasks if task.caller.organisation == organisation]
        return sorted(own_tasks, key=lambda task: task.created_at, reverse=True)

    def _scan_items(self) -> Iterator[Item]:
        """Return the item of every task. Only the owner's credentials may scan, so no function can call this."""
        request: Item = {
            "TableName": self.table.name,
            "FilterExpression": "begins_with(pk, :prefix)",
            "ExpressionAttributeValues": {":prefix": {"S": KEY_PREFIX}},
        }
        return filter(None, map(decode_item, paged_items(self.table.client.scan, **request)))


def _partition(organisation: str) -> str:
    return f"tasks#{organisation}"

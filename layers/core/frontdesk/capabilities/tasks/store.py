"""Tasks in DynamoDB. Every change is a conditional write, so concurrent writers cannot undo each other."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from frontdesk import trace
from frontdesk.access.ledger import ExecutionOutcome, Ledger
from frontdesk.capabilities import job_errors
from frontdesk.capabilities.tasks import lifecycle
from frontdesk.capabilities.tasks.items import DUE_PARTITION, task_from_item, task_key, task_to_item
from frontdesk.capabilities.tasks.listing import TaskIndex, index_entry
from frontdesk.capabilities.tasks.outcomes import counted_outcome
from frontdesk.capabilities.tasks.queue import TaskQueue
from frontdesk.capabilities.tasks.task import TASK_ID, Task
from frontdesk.problems import StorageUnavailable
from frontdesk.tables import ABSENT, ConditionFailed, Delete, Item, PrimaryKey, Put, Table, when
from frontdesk.tables.sweeping import sweep_due_items

MAX_WRITE_ATTEMPTS = 20

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TaskStore:
    table: Table
    queue: TaskQueue
    ledger: Ledger
    abort_uploads: Callable[[str, str], None]  # It takes the domain and the id of a task that has ended.

    @property
    def index(self) -> TaskIndex:
        return TaskIndex(self.table)

    def create(self, task: Task, *other_writes: tuple[Table, Put]) -> Task:
        """Store and return the task. If another task has its idempotency key, return that one and write nothing."""
        try:
            self.table.transact(Put(task_to_item(task), ABSENT), index_entry(task), *other_writes)
        except ConditionFailed as conflict:
            if conflict.item is None:
                # The other task expired between the write and this check.
                raise StorageUnavailable("contention") from conflict
            # botocore repeats a write whose answer was lost, so the conflict can be with this very task.
            if conflict.item["id"] != task.id:
                return task_from_item(conflict.item)
        if task.status == "QUEUED":
            self.queue.send(task)
        return task

    def get(self, task_id: str) -> Task | None:
        if not TASK_ID.fullmatch(task_id):
            return None
        item = self.table.get(task_key(task_id))
        if item is None or item["id"] != task_id:
            return None
        return task_from_item(item)

    def with_same_idempotency_key(self, task: Task) -> Task | None:
        item = self.table.get(task_key(task.id))
        if item is None:
            return None
        return task_from_item(item)

    def update(self, task: Task, change: Callable[[Task], Task]) -> Task:
        """Apply `change` to the latest stored version of the task, and return the result.

        `change` is called again if another writer gets in first. If the task was deleted, it is returned as given.
        """
        item = self.table.get(task_key(task.id))
        for _ in range(MAX_WRITE_ATTEMPTS):
            if item is None or item["id"] != task.id:
                return task
            before = task_from_item(item)
            after = change(before)
            if after is before:
                return before
            try:
                self._overwrite(item, after, ends=after.final and not before.final)
            except ConditionFailed as conflict:
                item = conflict.item
                continue
            if after.step != before.step or after.resent != before.resent:
                self.queue.send(after)
            if after.final and not before.final:
                self._on_end(after)
            return after
        raise StorageUnavailable("contention")

    def cancel(self, task: Task) -> Task:
        return self.update(task, lifecycle.cancel)

    def delete(self, task: Task) -> None:
        """Delete a task, which frees its idempotency key."""
        with suppress(ConditionFailed):
            self.table.delete(task_key(task.id), when("#id = :id", id=task.id))

    def withdraw(self, task: Task, outcome: ExecutionOutcome) -> None:
        """Delete a task whose job was turned down, and count its outcome."""
        is_unfinished = when("#id = :id AND attribute_exists(#dueAt)", id=task.id)
        entry = self.ledger.entry(task.caller, task.capability_key, outcome)
        try:
            self.table.transact(Delete(task_key(task.id), is_unfinished), entry)
        except ConditionFailed:
            # Whatever ended the task first has counted it.
            self.delete(task)

    def settle_if_overdue(self, task: Task) -> Task:
        """Readers call this so that they see a missed deadline at once, without waiting for the sweep."""
        if task.due_at is None or task.due_at > time.time():
            return task
        return self.update(task, lifecycle.settle)

    def sweep(self) -> None:
        sweep_due_items(self.table, DUE_PARTITION, self._settle_item)
        self.index.record_start()

    def _settle_item(self, key: PrimaryKey) -> None:
        item = self.table.get(key)
        if item:
            self.settle_if_overdue(task_from_item(item))

    def _overwrite(self, old_item: Item, task: Task, *, ends: bool) -> None:
        """Raises ConditionFailed if another writer has changed the item since it was read.

        The write that ends a task also counts its outcome, so that this happens exactly once.
        """
        new_item = task_to_item(task)
        unchanged = when("#revision = :seen", seen=old_item["revision"])
        try:
            if ends:
                entry = self.ledger.entry(task.caller, task.capability_key, counted_outcome(task))
                self.table.transact(Put(new_item, unchanged), entry)
            else:
                self.table.put(new_item, unchanged)
        except ConditionFailed as conflict:
            # botocore repeats a write whose answer was lost, so the conflict can be with this very write.
            if conflict.item is None or conflict.item["revision"] != new_item["revision"]:
                raise

    def _on_end(self, task: Task) -> None:
        """Runs once for each task, in the process whose write made it final."""
        if task.abandoned and task.outcome in job_errors.FAULT_CODES:
            trace.note(fault=True)
            facts = {"organisation": task.caller.organisation, "capability": task.capability_key}
            logger.error("Task %s failed", task.id, extra=facts | {"task": task.id, "outcome": task.outcome})
        if task.used_assets:
            try:
                self.abort_uploads(task.caller.domain, task.id)
            except StorageUnavailable:
                # The task has ended either way. Its caller can list and abort the uploads, or let them expire.
                logger.exception("The uploads of %s could not be aborted", task.id)

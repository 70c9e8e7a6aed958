"""Tasks in DynamoDB, and their messages in SQS.

The table is the truth. A message only says "look now", and the sweep makes up for any that is lost.
"""

import hmac
import logging
import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from botocore.exceptions import BotoCoreError, ClientError

from frontdesk.capabilities.clients import Clients
from frontdesk.capabilities.protocol import MAX_WAIT_SECONDS
from frontdesk.capabilities.tasks import lifecycle
from frontdesk.capabilities.tasks.task import TASK_ID, Task, digest
from frontdesk.models import Model
from frontdesk.problems import Problem, StorageUnavailable
from frontdesk.tables import ABSENT, ConditionFailed, Item, PrimaryKey, Put, Table, when

MESSAGE_VERSION = 1
DUE_PARTITION = "task"
MAX_CLASHES = 20
SWEEP_SECONDS = 240

logger = logging.getLogger(__name__)


class Message(Model):
    version: int = MESSAGE_VERSION
    task_id: str
    step: int


@dataclass(frozen=True)
class Tasks:
    table: Table
    clients: Clients
    queue_url: str

    def create(self, task: Task, *along: tuple[Table, Put]) -> Task:
        """The task, now sure to run, or the earlier one that has its idempotency key."""
        try:
            self.table.transact(Put(_item(task), ABSENT), *along)
        except ConditionFailed as clash:
            if clash.item is None:  # The earlier one expired this very second.
                raise StorageUnavailable("contention") from clash
            if clash.item["id"] != task.id:  # Else it is our own write, sent twice.
                return _task(clash.item)
        if task.status == "QUEUED":
            self._send(task)
        return task

    def get(self, task_id: str) -> Task | None:
        item = self._read(task_id)
        return _task(item) if item else None

    def get_many(self, task_ids: list[str]) -> list[Task]:
        found = {item["id"]: item for item in self.table.get_many(map(_key, task_ids)).values()}
        return [_task(found[task_id]) for task_id in task_ids if task_id in found]

    def in_place_of(self, task_id: str) -> Task | None:
        """The task that holds the idempotency key from which this id was made."""
        item = self.table.get(_key(task_id))
        return _task(item) if item else None

    def change(self, task_id: str, decide: Callable[[Task], Task]) -> Task | None:
        """Apply `decide` to the task as it is now, and again if another writer gets in first. None if it is gone."""
        item = self._read(task_id)
        for _ in range(MAX_CLASHES):
            if item is None or item["id"] != task_id:
                return None
            old = _task(item)
            new = decide(old)
            if new is old:
                return old
            written = _item(new)
            try:
                self.table.put(written, when("#revision = :seen", seen=item["revision"]))
            except ConditionFailed as clash:
                item = clash.item
                if item is None or item["revision"] != written["revision"]:  # Else it is our own write, sent twice.
                    continue
            if (new.step, new.resent) != (old.step, old.resent):
                self._send(new)
            return new
        raise StorageUnavailable("contention")

    def cancel(self, task: Task) -> Task:
        return self.change(task.id, lambda now: lifecycle.abandon(now, None)) or task

    def discard(self, task: Task) -> None:
        """Free the idempotency key of a call that may be made again."""
        with suppress(ConditionFailed):
            self.table.delete(_key(task.id), when("#id = :id", id=task.id))

    def authorise(self, task_id: str, token: str | None) -> Task:
        """The unfinished task that a backend's token is for."""
        task = self.of_token(task_id, token)
        if task.final:
            raise already_final(task)
        return task

    def of_token(self, task_id: str, token: str | None) -> Task:
        task, given = self.get(task_id) if token else None, digest(token or "")
        if task and any(hmac.compare_digest(given, known) for known in (*task.tokens, task.poll_token or "")):
            return self.settled(task)
        resolution = "Send the token that came with the task, as Authorization: Bearer."
        headers = {"WWW-Authenticate": "Bearer"}
        raise Problem(401, "INVALID_TASK_TOKEN", "The token is not for this task.", resolution, headers=headers)

    def settled(self, task: Task) -> Task:
        """Deadlines hold when they are read, not only when the sweep next runs."""
        overdue = task.due_at is not None and task.due_at <= time.time()
        return (self.change(task.id, lifecycle.settle) if overdue else None) or task

    def sweep(self) -> int:
        """Settle overdue tasks, oldest first. Returns how many there were."""
        stop, count = time.monotonic() + SWEEP_SECONDS, 0
        for key in self.table.due(DUE_PARTITION):
            if time.monotonic() > stop:
                break
            count += 1
            try:
                if item := self.table.get(key):
                    self.settled(_task(item))
            except Exception:  # One bad task must not hold up those behind it.
                logger.exception("The sweep could not settle %s", key.pk)
        return count

    def _read(self, task_id: str) -> Item | None:
        item = self.table.get(_key(task_id)) if TASK_ID.fullmatch(task_id) else None
        return item if item and item["id"] == task_id else None

    def _send(self, task: Task) -> None:
        delay = min(max(0, math.ceil(task.wake_at - time.time())), MAX_WAIT_SECONDS)
        body = Message(task_id=task.id, step=task.step).to_json()
        try:
            self.clients.queue.send_message(QueueUrl=self.queue_url, MessageBody=body, DelaySeconds=delay)
        except (BotoCoreError, ClientError) as error:
            logger.warning("The message for %s is left to the sweep: %s", task.id, error)


def already_final(task: Task) -> Problem:
    detail = f"The task is already {task.status}."
    return Problem(409, "TASK_FINISHED", detail, "Stop working on it.", members={"taskStatus": task.status})


def _key(task_id: str) -> PrimaryKey:
    return PrimaryKey(TASK_ID.sub(r"task#\1", task_id), "task")


def _item(task: Task) -> Item:
    item = _key(task.id)._asdict() | {"id": task.id, "revision": os.urandom(8).hex(), "task": task.to_json()}
    if task.due_at is not None:
        return item | {"duePk": DUE_PARTITION, "dueAt": math.ceil(task.due_at)}
    return item | {"ttl": math.ceil(task.expires_at or 0)}


def _task(item: Item) -> Task:
    return Task.model_validate_json(item["task"])

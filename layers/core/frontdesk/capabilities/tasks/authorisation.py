"""What a task may do on behalf of its caller. A task never has more access than the caller has now."""

import hmac
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from frontdesk import trace
from frontdesk.access.caller import ASSET_SERVICE, Caller
from frontdesk.capabilities.tasks import lifecycle
from frontdesk.capabilities.tasks.store import TaskStore
from frontdesk.capabilities.tasks.task import Task, sha256_hex
from frontdesk.problems import Problem


@dataclass(frozen=True)
class TaskAuthoriser:
    tasks: TaskStore
    reauthorise: Callable[[str], Caller]  # It takes a key's id, and raises a Problem if that key has lost access.

    def authenticate(self, task_id: str, token: str | None) -> Task:
        """Return the task, if the token is one that was sent to its backend."""
        if token:
            task = self.tasks.get(task_id)
            if task and _accepts_token(task, token):
                trace.note(task=task.id, organisation=task.caller.organisation, capability=task.capability_key)
                return self.tasks.settle_if_overdue(task)
        resolution = "Send the token that came with the task, as Authorization: Bearer."
        headers = {"WWW-Authenticate": "Bearer"}
        raise Problem(401, "INVALID_TASK_TOKEN", "The token is not for this task.", resolution, headers=headers)

    def authorise_assets(self, task_id: str, token: str | None) -> tuple[Task, Caller]:
        """Admit a backend to the asset routes. Returns its task, and the caller for whom it acts."""
        task = self.authenticate(task_id, token)
        if task.final:
            raise task_finished(task)
        caller = self.caller_with_grants(task, [task.capability_key, ASSET_SERVICE])
        if caller is None:
            detail = (
                "The task's caller may not use assets. That needs a key that is not revoked or suspended, "
                f"with the grants {task.capability_key} and {ASSET_SERVICE}."
            )
            raise Problem(403, "NOT_GRANTED", detail, "Report the job as FAILED, or finish it without assets.")
        if not task.used_assets:
            task = self.tasks.update(task, lifecycle.mark_assets_used)
            if task.final:
                raise task_finished(task)
        return task, caller

    def caller_with_grants(self, task: Task, grants: Iterable[str]) -> Caller | None:
        """Return the task's caller as it is now, or None if it has lost its access or any of these grants."""
        try:
            caller = self.reauthorise(task.caller.key_id)
        except Problem as problem:
            if problem.status not in {401, 403}:
                raise
            return None
        if all(caller.may(grant) for grant in grants):
            return caller
        return None


def task_finished(task: Task) -> Problem:
    detail = f"The task is already {task.status}."
    return Problem(409, "TASK_FINISHED", detail, "Stop working on it.", members={"taskStatus": task.status})


def _accepts_token(task: Task, token: str) -> bool:
    token_hash = sha256_hex(token)
    known_hashes = [*task.tokens, task.poll_token or ""]
    return any(hmac.compare_digest(token_hash, known) for known in known_hashes)

"""`frontdesk task`."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import get_args

from frontdesk.access.audit import AdminActor
from frontdesk.access.holders import HolderId
from frontdesk.capabilities.declarations import MAX_DEADLINE_SECONDS
from frontdesk.capabilities.execution import ACTION
from frontdesk.capabilities.tasks.lifecycle import START_SECONDS
from frontdesk.capabilities.tasks.task import KEEP_SECONDS, Status, Task
from frontdesk.capabilities.values import AGENT_REPLY_BYTES
from frontdesk.capabilities.views import view_task
from frontdesk.gateway.services import Services
from frontdesk.problems import UserError, shorten
from frontdesk.wording import timestamp
from frontdesk_cli.access.holders import add_action, add_organisation, chosen_organisation
from frontdesk_cli.admin import open_admin
from frontdesk_cli.arguments import positive
from frontdesk_cli.output import add_json_flag, print_json, print_rows


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    listing = add_action(actions, "list", "List an organisation's tasks, newest first", _list)
    add_organisation(listing)
    listing.add_argument("--status", type=str.upper, choices=get_args(Status))
    listing.add_argument("--capability", metavar="KEY")
    listing.add_argument("--limit", type=positive, default=50, metavar="N", help="default: 50")
    add_json_flag(listing)
    add_action(actions, "show", "Print a task, with why its last call failed", _show).add_argument("id", metavar="TASK")
    add_action(actions, "cancel", "Cancel a task", _cancel).add_argument("id", metavar="TASK")


def _list(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    organisation = admin.directory.get(HolderId.of_organisation(chosen_organisation(admin.directory, arguments.org)))
    tasks = _newest_first(admin.services, organisation.name, arguments.capability)
    wanted = (task for task in tasks if arguments.status in {None, task.status})
    print_rows(map(_row, islice(wanted, arguments.limit)), arguments.json, empty="No tasks.")


def _show(arguments: Namespace) -> None:
    services = open_admin(arguments).services
    task = _find(services, arguments.id)
    seen = view_task(task, services.capabilities.payloads, AGENT_REPLY_BYTES)
    private = task.model_dump(include={"caller", "attempts", "last_fault"}, exclude_none=True)
    print_json(seen.model_dump(exclude_none=True, exclude={"result_text", "next_cursor"}) | private)


def _cancel(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    task = _find(admin.services, arguments.id)
    if not task.final:
        actor = AdminActor(admin.name, task.caller.organisation)
        admin.services.audit.record(actor, "task.cancel", capability=task.capability_key, taskId=task.id)
        task = admin.services.capabilities.tasks.cancel(task)
    if task.status != "CANCELLED":
        raise UserError(f"{task.id} has already {task.status.lower()}.")
    print(f"Cancelled {task.id}.")


def _newest_first(services: Services, organisation: str, capability: str | None) -> Iterator[Task]:
    """The audit records name every task, so no table is scanned."""
    oldest = timestamp(time.time() - START_SECONDS - MAX_DEADLINE_SECONDS - KEEP_SECONDS)
    records = takewhile(lambda record: record["at"] > oldest, services.audit.newest_first(organisation))
    started = (record["details"] for record in records if record["action"] == ACTION)
    ids = (job["taskId"] for job in started if "taskId" in job and capability in {None, job["capability"]})
    while some := list(islice(ids, 100)):
        yield from services.capabilities.tasks.get_many(some)


def _find(services: Services, task_id: str) -> Task:
    if task := services.capabilities.tasks.get(task_id.strip()):
        return task
    raise UserError(f"There is no task {shorten(task_id)!r}. A task is kept for 7 days after it ends.")


def _row(task: Task) -> dict[str, object]:
    return {
        "taskId": task.id,
        "capabilityKey": task.capability_key,
        "status": task.status,
        "error": task.error and task.error.code,
        "domain": task.caller.domain,
        "createdAt": timestamp(task.created_at),
    }

"""`frontdesk task`: list, show and cancel tasks."""

from argparse import ArgumentParser, Namespace
from itertools import islice
from typing import get_args

from frontdesk.access.audit import AdminActor
from frontdesk.access.holders import HolderId
from frontdesk.capabilities.tasks.task import Task, TaskStatus
from frontdesk.capabilities.views import view_task
from frontdesk.gateway.services import Services
from frontdesk.paging import MAX_AGENT_REPLY_BYTES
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
    listing.add_argument("--status", type=str.upper, choices=get_args(TaskStatus))
    listing.add_argument("--capability", metavar="KEY")
    listing.add_argument("--limit", type=positive, default=50, metavar="N", help="default: 50")
    add_json_flag(listing)

    show = add_action(actions, "show", "Print a task, with why its last call failed", _show)
    show.add_argument("id", metavar="TASK")

    cancel = add_action(actions, "cancel", "Cancel a task", _cancel)
    cancel.add_argument("id", metavar="TASK")


def _list(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    name = chosen_organisation(admin.directory, arguments.org)
    organisation = admin.directory.get(HolderId.of_organisation(name))
    tasks = admin.services.capabilities.tasks.index.newest_first(organisation.name, arguments.capability)
    if arguments.status:
        tasks = (task for task in tasks if task.status == arguments.status)
    print_rows(map(_row, islice(tasks, arguments.limit)), arguments.json, empty="No tasks.")


def _show(arguments: Namespace) -> None:
    services = open_admin(arguments).services
    task = _get_task(services, arguments.id)
    view = view_task(task, services.capabilities.payloads, MAX_AGENT_REPLY_BYTES)
    public_fields = view.model_dump(exclude_none=True, exclude={"result_text", "next_cursor"})
    owner_fields = task.model_dump(include={"caller", "attempts", "last_fault"}, exclude_none=True)
    print_json(public_fields | owner_fields)


def _cancel(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    task = _get_task(admin.services, arguments.id)
    if not task.final:
        actor = AdminActor(admin.name, task.caller.organisation)
        admin.services.audit.record(actor, "task.cancel", capability=task.capability_key, taskId=task.id)
        task = admin.services.capabilities.tasks.cancel(task)
    if task.status != "CANCELLED":
        raise UserError(f"{task.id} has already {task.status.lower()}.")
    print(f"Cancelled {task.id}.")


def _get_task(services: Services, task_id: str) -> Task:
    task = services.capabilities.tasks.get(task_id.strip())
    if task is None:
        raise UserError(f"There is no task {shorten(task_id)!r}. A task is kept for 7 days after it ends.")
    return task


def _row(task: Task) -> dict[str, object]:
    return {
        "taskId": task.id,
        "capabilityKey": task.capability_key,
        "status": task.status,
        "error": task.error.code if task.error else None,
        "domain": task.caller.domain,
        "createdAt": timestamp(task.created_at),
    }

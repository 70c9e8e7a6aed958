"""The flags that name a holder, and the actions that `org`, `app` and `agent` have in common."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from typing import Any

from frontdesk.access.directory import HolderDirectory
from frontdesk.access.holders import Holder, HolderId, HolderKind
from frontdesk.problems import UserError
from frontdesk.wording import listed
from frontdesk_cli.access.values import format_limits, format_time, parse_quota
from frontdesk_cli.admin import open_admin
from frontdesk_cli.output import add_json_flag, print_rows
from frontdesk_cli.stack import add_stack_arguments

DEFAULT_NAME = "default"


def add_action(actions: Any, name: str, summary: str, run: Callable[[Namespace], None]) -> ArgumentParser:
    """Add a subcommand that works on a stack. `actions` is the result of `add_subparsers`."""
    parser: ArgumentParser = actions.add_parser(name, help=summary, description=f"{summary}.")
    add_stack_arguments(parser)
    parser.set_defaults(run=run)
    return parser


def add_organisation(parser: ArgumentParser, default: str = "the only one") -> None:
    parser.add_argument("--org", metavar="NAME", help=f"the organisation (default: {default})")


def add_app_or_agent(parser: ArgumentParser) -> Any:
    """Return the group of these two flags, to which a command can add more that exclude them."""
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--app", metavar="NAME", help="a team app")
    choice.add_argument("--agent", metavar="NAME", help="a digital employee")
    return choice


def chosen_organisation(directory: HolderDirectory, given: str | None) -> str:
    """Return the name given with --org. Without it, return the only organisation, or the default on a new stack."""
    if given is not None:
        return given
    known = [holder.name for holder in directory.organisations()]
    if len(known) > 1:
        raise UserError(f"Say which organisation with --org. There are {len(known):,}: see `frontdesk org list`.")
    if known:
        return known[0]
    return DEFAULT_NAME


def chosen_holder(directory: HolderDirectory, arguments: Namespace) -> HolderId:
    """Return the app or agent that the flags name, or the organisation itself if they name neither."""
    organisation = chosen_organisation(directory, arguments.org)
    if arguments.app is not None:
        return HolderId(organisation, HolderKind.APP, arguments.app)
    if arguments.agent is not None:
        return HolderId(organisation, HolderKind.AGENT, arguments.agent)
    return HolderId.of_organisation(organisation)


def organisations_to_list(directory: HolderDirectory, given: str | None) -> list[Holder]:
    if given is None:
        return directory.organisations()
    return [directory.get(HolderId.of_organisation(given))]


def configure_holders(parser: ArgumentParser, kind: HolderKind, noun: str) -> Any:
    """Add and return the actions of `org`, `app` or `agent`. `noun` is for help texts, such as "a team app"."""
    parser.set_defaults(kind=kind, org=None)
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    listing = add_action(actions, "list", "List them", _list)
    add_json_flag(listing)
    limit = add_action(actions, "limit", f"Set the quota that all keys of {noun} share", _limit)
    limit.add_argument("--quota", type=parse_quota, required=True, metavar="N/PERIOD", help="per day or month; or none")
    changes = [
        limit,
        add_action(actions, "create", f"Create {noun}", _create),
        add_action(actions, "suspend", f"Refuse every key of {noun}, from the next call on", _suspend),
        add_action(actions, "resume", "Undo a suspension", _resume),
    ]
    for change in changes:
        change.add_argument("name", metavar="NAME")
    if kind is not HolderKind.ORGANISATION:
        add_organisation(listing, "all")
        for change in changes:
            add_organisation(change)
    return actions


def _create(arguments: Namespace) -> None:
    directory = open_admin(arguments).directory
    holder = directory.create(_named_holder(directory, arguments))
    print(f"Created the {holder.id}. It has no grants yet.")


def _suspend(arguments: Namespace) -> None:
    directory = open_admin(arguments).directory
    holder = directory.suspend(_named_holder(directory, arguments))
    print(f"Suspended the {holder.id}. Its keys are refused from now on.")


def _resume(arguments: Namespace) -> None:
    directory = open_admin(arguments).directory
    holder = directory.resume(_named_holder(directory, arguments))
    print(f"Resumed the {holder.id}.")


def _limit(arguments: Namespace) -> None:
    directory = open_admin(arguments).directory
    holder = directory.set_quota(_named_holder(directory, arguments), arguments.quota)
    print(f"Quota of the {holder.id}: {listed(format_limits(arguments.quota))}.")


def _list(arguments: Namespace) -> None:
    directory = open_admin(arguments).directory
    print_rows(map(_row, _holders_to_list(directory, arguments)), arguments.json)


def _row(holder: Holder) -> dict[str, object]:
    row: dict[str, object] = {}
    if not holder.id.is_organisation:
        row["organisation"] = holder.organisation
    row["name"] = holder.name
    row["status"] = "suspended" if holder.suspended else "active"
    row["createdAt"] = format_time(holder.created_at)
    row["quota"] = format_limits(holder.quota or {}) or None
    row["grants"] = sorted(holder.grants_at(time.time()))
    return row


def _holders_to_list(directory: HolderDirectory, arguments: Namespace) -> Iterator[Holder]:
    for organisation in organisations_to_list(directory, arguments.org):
        if arguments.kind is HolderKind.ORGANISATION:
            yield organisation
        else:
            yield from directory.members(organisation.name, arguments.kind)


def _named_holder(directory: HolderDirectory, arguments: Namespace) -> HolderId:
    if arguments.kind is HolderKind.ORGANISATION:
        return HolderId.of_organisation(arguments.name)
    return HolderId(chosen_organisation(directory, arguments.org), arguments.kind, arguments.name)

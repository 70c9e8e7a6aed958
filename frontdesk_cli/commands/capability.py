"""`frontdesk capability`: check, sync, list, show and remove capabilities."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from frontdesk.access.audit import AdminActor
from frontdesk.capabilities.built_in import BUILT_IN
from frontdesk.capabilities.declarations import CapabilityDetails
from frontdesk.capabilities.registry import CapabilityEntry, built_in_entry, change_catalog, delete_capability
from frontdesk.problems import UserError, shorten
from frontdesk.wording import counted, listed
from frontdesk_cli.access.holders import add_action
from frontdesk_cli.admin import open_admin
from frontdesk_cli.capabilities.backends import backend_warnings
from frontdesk_cli.capabilities.declared import read_services
from frontdesk_cli.capabilities.file import read_capabilities
from frontdesk_cli.capabilities.sync import SyncPlan
from frontdesk_cli.output import add_json_flag, print_json, print_rows, printable
from frontdesk_cli.suggestions import repeat_stack_options

CHANGE_LABELS = {"kept": "kept, though not in this file (--prune removes it)"}


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    check = actions.add_parser("check", help="Find the errors in a file, without a stack")
    check.set_defaults(run=_check)
    check.add_argument("file", type=Path, metavar="FILE", help="a YAML file of capabilities")
    add_json_flag(check)

    sync = add_action(actions, "sync", "Add and update the capabilities that a file declares", _sync)
    sync.add_argument("file", type=Path, metavar="FILE", help="a YAML file of capabilities")
    sync.add_argument("--prune", action="store_true", help="remove what this file declared, and no longer does")
    sync.add_argument(
        "--strict", action="store_true", help="refuse a missing function or secret, or a skipped operation"
    )
    sync.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")

    listing = add_action(actions, "list", "List the stack's capabilities", _list)
    add_json_flag(listing)

    show = add_action(actions, "show", "Print one capability as JSON", _show)
    show.add_argument("key", metavar="KEY")

    remove = add_action(actions, "remove", "Remove one; its waiting tasks fail", _remove)
    remove.add_argument("key", metavar="KEY")


def _check(arguments: Namespace) -> None:
    # Only a stack knows its BackendPrefix, so any name passes here.
    file = read_capabilities(arguments.file, backend_prefix="", reserved_keys=BUILT_IN)
    declared = read_services(file, None, allow_loopback=True)
    if arguments.json:
        print_json([_as_json(capability) for capability in declared.capabilities.values()])
        _print_lines(declared.service_reports(), sys.stderr)
    else:
        _print_lines(declared.service_reports())
        print(f"{counted(len(declared.capabilities), 'declaration')}, no errors.")


def _sync(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    plan = SyncPlan.of(arguments.file, admin, prune=arguments.prune)
    warnings = backend_warnings(admin.services, plan.declared.file.capabilities)
    skipped = [service for service in plan.declared.services if service.skipped]
    if arguments.strict and (warnings or skipped):
        reports = [line for service in skipped for line in service.report()]
        raise UserError("\n  ".join(map(printable, ["Nothing was synced, because of --strict.", *warnings, *reports])))
    details = list(plan.details())  # They come from the stored definitions, which the sync replaces.
    if not arguments.dry_run:
        plan.apply()

    print_rows(_change_rows(plan), False, empty="Nothing differs.")
    totals = [f"{count:,} {change}" for change, count in Counter(plan.changes.values()).items()]
    _print_lines([*details, *plan.declared.service_reports(), f"Capabilities: {listed(totals)}."])
    _print_lines([f"warning: {warning}" for warning in warnings], sys.stderr)
    if arguments.dry_run:
        print("This was a dry run. Nothing changed.")
    elif "added" in plan.changes.values():
        advice = "A key can use a new capability once it is granted: `frontdesk grant add CAPABILITY`."
        if plan.declared.services:
            advice += f" The grant '{plan.declared.services[0].declaration.name}.*' covers a whole service."
        print(repeat_stack_options(advice, arguments))


def _change_rows(plan: SyncPlan) -> Iterator[dict[str, object]]:
    """A service's unchanged capabilities are only counted, since there can be thousands."""
    for key, change in plan.changes.items():
        if change != "unchanged" or not plan.in_file[key].is_imported:
            yield {"capability": key, "change": CHANGE_LABELS.get(change, change)}
    if plan.instructions_change:
        change = plan.instructions_change
        yield {"capability": "(instructions)", "change": CHANGE_LABELS.get(change, change)}


def _print_lines(lines: Iterable[str], file: TextIO | None = None) -> None:
    """These lines quote a service's own text, which must not control the terminal."""
    for line in lines:
        print(printable(line), file=file)


def _list(arguments: Namespace) -> None:
    declared = open_admin(arguments).services.capabilities.registry.all_declared()
    print_rows(map(_row, [*map(built_in_entry, BUILT_IN), *declared]), arguments.json)


def _show(arguments: Namespace) -> None:
    registry = open_admin(arguments).services.capabilities.registry
    capability = BUILT_IN.get(arguments.key) or registry.declared(arguments.key)
    if capability is None:
        raise _not_found(arguments.key)
    print_json(_as_json(capability))


def _remove(arguments: Namespace) -> None:
    key = arguments.key
    if key in BUILT_IN:
        raise UserError(f"{key} is built in. Revoke its grants to stop its use.")
    admin = open_admin(arguments)
    if admin.services.capabilities.registry.declared(key) is None:
        raise _not_found(key)
    audit_record = admin.services.audit.entry(AdminActor(admin.name), "capability.remove", capability=key)
    admin.services.access_table.transact(*delete_capability(key), change_catalog(), audit_record)
    print(f"Removed {key}. Its grants remain, and count again if it comes back.")


def _not_found(key: str) -> UserError:
    return UserError(f"There is no capability {shorten(key)!r}. See `frontdesk capability list`.")


def _as_json(capability: CapabilityDetails) -> dict[str, object]:
    return capability.model_dump(exclude_none=True)


def _row(entry: CapabilityEntry) -> dict[str, object]:
    return {
        "capabilityKey": entry.capability_key,
        "displayName": entry.summary.display_name,
        "status": entry.summary.status,
        "mode": entry.mode,
        "backend": entry.backend,
    }

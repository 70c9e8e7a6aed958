"""`frontdesk capability`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from frontdesk.access.audit import AdminActor
from frontdesk.capabilities.built_in import BUILT_IN
from frontdesk.capabilities.declarations import Capability, Description
from frontdesk.capabilities.registry import removing
from frontdesk.problems import UserError, shorten
from frontdesk.wording import counted
from frontdesk_cli.access.holders import add_action
from frontdesk_cli.admin import open_admin
from frontdesk_cli.capabilities.file import read_capabilities
from frontdesk_cli.capabilities.sync import sync_file
from frontdesk_cli.output import add_json_flag, print_json, print_rows
from frontdesk_cli.suggestions import repeat_stack_options

NOTES = {"kept": "kept, though not in this file (--prune removes it)"}


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    check = actions.add_parser("check", help="Find the errors in a file, without a stack")
    check.set_defaults(run=_check)
    sync = add_action(actions, "sync", "Add and update the capabilities that a file declares", _sync)
    listing = add_action(actions, "list", "List the stack's capabilities", _list)
    add_action(actions, "show", "Print one capability as JSON", _show).add_argument("key", metavar="KEY")
    add_action(actions, "remove", "Remove one; its waiting tasks fail", _remove).add_argument("key", metavar="KEY")
    for action in (check, sync):
        action.add_argument("file", type=Path, metavar="FILE", help="a YAML file of capabilities")
    sync.add_argument("--prune", action="store_true", help="remove capabilities that are not in the file")
    sync.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")
    add_json_flag(listing)
    add_json_flag(check)


def _check(arguments: Namespace) -> None:
    capabilities = read_capabilities(arguments.file, "", BUILT_IN)  # Only a stack knows its prefix.
    if arguments.json:
        print_json([_as_json(capability) for capability in capabilities])
    else:
        print(f"{counted(len(capabilities), 'declaration')}, no errors.")


def _sync(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    changes = sync_file(arguments.file, admin.services, admin.name, prune=arguments.prune, dry_run=arguments.dry_run)
    rows = ({"capability": key, "change": NOTES.get(change, change)} for key, change in changes.items())
    print_rows(rows, False, empty="The file declares nothing.")
    if arguments.dry_run:
        print("This was a dry run. Nothing changed.")
    elif "added" in changes.values():
        advice = "No key can use a new capability until it is granted: `frontdesk grant add CAPABILITY`."
        print(repeat_stack_options(advice, arguments))


def _list(arguments: Namespace) -> None:
    declared = open_admin(arguments).services.capabilities.registry.all_declared()
    print_rows(map(_row, [*BUILT_IN.values(), *declared]), arguments.json)


def _show(arguments: Namespace) -> None:
    registry = open_admin(arguments).services.capabilities.registry
    found = BUILT_IN.get(arguments.key) or registry.declared(arguments.key)
    if found is None:
        raise _missing(arguments.key)
    print_json(_as_json(found))


def _remove(arguments: Namespace) -> None:
    if arguments.key in BUILT_IN:
        raise UserError(f"{arguments.key} is built in. Revoke its grants to stop its use.")
    admin = open_admin(arguments)
    if admin.services.capabilities.registry.declared(arguments.key) is None:
        raise _missing(arguments.key)
    audited = admin.services.audit.entry(AdminActor(admin.name), "capability.remove", capability=arguments.key)
    admin.services.access_table.transact(removing(arguments.key), audited)
    print(f"Removed {arguments.key}. Its grants remain, and count again if it comes back.")


def _missing(key: str) -> UserError:
    return UserError(f"There is no capability {shorten(key)!r}. See `frontdesk capability list`.")


def _as_json(capability: Description) -> dict[str, object]:
    return capability.model_dump(exclude_none=True)


def _row(capability: Description) -> dict[str, object]:
    executor = capability.executor if isinstance(capability, Capability) else None
    return {
        "capabilityKey": capability.capability_key,
        "displayName": capability.display_name,
        "status": capability.status,
        "mode": capability.mode,
        "backend": executor.function or executor.url if executor else "built in",
    }

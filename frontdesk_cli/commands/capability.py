"""`frontdesk capability`: check, sync, list, show and remove capabilities."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from frontdesk.access.audit import AdminActor
from frontdesk.capabilities.built_in import BUILT_IN
from frontdesk.capabilities.declarations import Capability, CapabilityDetails
from frontdesk.capabilities.registry import delete_capability
from frontdesk.problems import UserError, shorten
from frontdesk.wording import counted
from frontdesk_cli.access.holders import add_action
from frontdesk_cli.admin import open_admin
from frontdesk_cli.capabilities.file import read_capabilities
from frontdesk_cli.capabilities.sync import sync_file
from frontdesk_cli.output import add_json_flag, print_json, print_rows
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
    sync.add_argument("--prune", action="store_true", help="remove capabilities that are not in the file")
    sync.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")

    listing = add_action(actions, "list", "List the stack's capabilities", _list)
    add_json_flag(listing)

    show = add_action(actions, "show", "Print one capability as JSON", _show)
    show.add_argument("key", metavar="KEY")

    remove = add_action(actions, "remove", "Remove one; its waiting tasks fail", _remove)
    remove.add_argument("key", metavar="KEY")


def _check(arguments: Namespace) -> None:
    # Only a stack knows its BackendPrefix, so any name passes here.
    capabilities = read_capabilities(arguments.file, backend_prefix="", reserved_keys=BUILT_IN)
    if arguments.json:
        print_json([_as_json(capability) for capability in capabilities])
    else:
        print(f"{counted(len(capabilities), 'declaration')}, no errors.")


def _sync(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    changes = sync_file(arguments.file, admin.services, admin.name, prune=arguments.prune, dry_run=arguments.dry_run)
    rows = [{"capability": key, "change": CHANGE_LABELS.get(change, change)} for key, change in changes.items()]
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
    admin.services.access_table.transact(delete_capability(key), audit_record)
    print(f"Removed {key}. Its grants remain, and count again if it comes back.")


def _not_found(key: str) -> UserError:
    return UserError(f"There is no capability {shorten(key)!r}. See `frontdesk capability list`.")


def _as_json(capability: CapabilityDetails) -> dict[str, object]:
    return capability.model_dump(exclude_none=True)


def _row(capability: CapabilityDetails) -> dict[str, object]:
    backend = "built in"
    if isinstance(capability, Capability):
        backend = capability.executor.address
    return {
        "capabilityKey": capability.capability_key,
        "displayName": capability.display_name,
        "status": capability.status,
        "mode": capability.mode,
        "backend": backend,
    }

"""`frontdesk org`: manage organisations, and export or erase their data."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from frontdesk.access.audit import AdminActor
from frontdesk.access.holders import HolderId, HolderKind
from frontdesk.problems import UserError
from frontdesk.wording import counted, listed
from frontdesk_cli.access.holders import add_action, configure_holders
from frontdesk_cli.admin import Administration, open_admin
from frontdesk_cli.data.erase import erase_organisation
from frontdesk_cli.data.export import export_organisation


def configure(parser: ArgumentParser) -> None:
    actions = configure_holders(parser, HolderKind.ORGANISATION, "an organisation")
    export = add_action(actions, "export", "Write all of an organisation's data to a folder", _export)
    export.add_argument("name", metavar="NAME")
    export.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    erase = add_action(actions, "erase", "Delete an organisation and all of its data, for good", _erase)
    erase.add_argument("name", metavar="NAME")
    erase.add_argument("--yes", action="store_true", help="do not ask")


def _export(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    holder = admin.directory.get(HolderId.of_organisation(arguments.name))
    admin.services.audit.record(AdminActor(admin.name, holder.name), "org.export")
    counts = export_organisation(admin, holder.name, arguments.out)
    summary = ", ".join(f"{section} {count:,}" for section, count in counts.items())
    print(f"Exported the {holder.id} to {arguments.out}: {summary}.")


def _erase(arguments: Namespace) -> None:
    admin = open_admin(arguments)
    holder = admin.directory.get(HolderId.of_organisation(arguments.name))
    if not arguments.yes:
        _confirm_erasure(admin, holder.name)
    totals = erase_organisation(admin, holder.name, partial(print, file=sys.stderr))
    print(f"Erased the {holder.id}: {counted(totals.items, 'item')} and {counted(totals.files, 'file')}.")
    if totals.unowned_keys:
        print(
            f"warning: {admin.services.settings.data_bucket} holds {counted(len(totals.unowned_keys), 'file')} of "
            f"deleted assets or expired tasks whose organisation is not recorded: {listed(totals.unowned_keys)}. "
            "Nothing uses them, so you can delete all of their versions.",
            file=sys.stderr,
        )


def _confirm_erasure(admin: Administration, name: str) -> None:
    print(
        f"This deletes the organisation {name} from {admin.stack.name} for good, with its keys, sign-ins, tasks, "
        "records, assets, usage and audit records. `frontdesk org export` saves them first.\n"
        "Type its name to go on: ",
        end="",
        file=sys.stderr,
        flush=True,
    )
    if sys.stdin.readline().strip() != name:
        raise UserError("Nothing was erased. Type the organisation's name, or pass --yes.")

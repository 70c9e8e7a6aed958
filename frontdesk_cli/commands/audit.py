"""`frontdesk audit`: print the audit log, newest first."""

import heapq
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import islice, takewhile

from frontdesk.access.audit import WHOLE_STACK, sortable_time
from frontdesk.problems import UserError
from frontdesk.tables import Item
from frontdesk_cli.access import values
from frontdesk_cli.access.holders import add_organisation, organisations_to_list
from frontdesk_cli.admin import Administration, open_admin
from frontdesk_cli.output import add_json_flag, print_rows
from frontdesk_cli.stack import add_stack_arguments

COLUMNS = ("at", "organisation", "actor", "domain", "action", "details")


def configure(parser: ArgumentParser) -> None:
    add_organisation(parser, "all")
    parser.add_argument(
        "--since", type=values.parse_past_time, default=0, metavar="WHEN", help="such as 2h or 2030-06-30"
    )
    parser.add_argument("--action", metavar="NAME", help="such as key.revoke, or key for all that start so")
    parser.add_argument("--key", metavar="KEY", help="what a key did, and what was done to it")
    parser.add_argument("--limit", type=int, default=50, metavar="N", help="the newest N (default: 50; 0 for all)")
    add_json_flag(parser)
    add_stack_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    if not 0 <= arguments.limit < sys.maxsize:
        raise UserError("--limit takes a number of records, or 0 for all.")
    admin = open_admin(arguments)
    organisation = arguments.org
    key_id = None
    if arguments.key is not None:
        key = admin.keyring.get(arguments.key)
        key_id = key.id
        if organisation is None:
            organisation = key.organisation

    records = _records_since(admin, organisation, arguments.since)
    if arguments.action:
        records = (record for record in records if _has_action(record, arguments.action))
    if key_id:
        records = (record for record in records if _concerns_key(record, key_id))
    shown = list(islice(records, arguments.limit or None))
    rows = [{column: record.get(column) for column in COLUMNS} for record in shown]
    print_rows(rows, arguments.json, empty="No records.")
    if next(records, None):
        print("There are older records. Raise --limit to see them.", file=sys.stderr)


def _records_since(admin: Administration, organisation: str | None, since: int) -> Iterator[Item]:
    """Yield the records of one organisation, or of the whole stack, newest first."""
    names = [holder.name for holder in organisations_to_list(admin.directory, organisation)]
    if organisation is None:
        names.append(WHOLE_STACK)
    logs = [admin.services.audit.newest_first(name) for name in names]
    merged = heapq.merge(*logs, key=lambda record: record["at"], reverse=True)
    earliest = sortable_time(since)
    return takewhile(lambda record: record["at"] >= earliest, merged)


def _has_action(record: Item, action: str) -> bool:
    """Match a whole action, such as `key.revoke`, or its first part, such as `key`."""
    action = action.rstrip(".")
    return bool(record["action"] == action or record["action"].startswith(f"{action}."))


def _concerns_key(record: Item, key_id: str) -> bool:
    return record["actor"] == f"key:{key_id}" or key_id in record["details"].values()

"""`frontdesk usage`: report executions, docs calls and stored bytes."""

import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import get_args

from frontdesk.gateway.usage import Grouping, UsageArguments, UsageRow, usage_rows
from frontdesk.problems import UserError
from frontdesk_cli.access import values
from frontdesk_cli.access.holders import add_organisation, organisations_to_list
from frontdesk_cli.admin import open_admin
from frontdesk_cli.output import print_rows
from frontdesk_cli.spreadsheet import print_csv
from frontdesk_cli.stack import add_stack_arguments

GROUP_COLUMNS = {
    "org": [],
    "holder": ["holderKind", "holder"],
    "key": ["holderKind", "holder", "keyId"],
    "day": ["day"],
}
NUMBER_COLUMNS = ["succeeded", "failed", "notRun", "outcomeUnknown", "docsCalls", "storedBytes"]


def configure(parser: ArgumentParser) -> None:
    add_organisation(parser, "all")
    parser.add_argument("--since", type=values.parse_past_time, metavar="WHEN", help="such as 30d or 2030-06-01")
    parser.add_argument("--until", type=values.parse_past_time, metavar="WHEN", help="a date is the day after the last")
    parser.add_argument("--by", choices=get_args(Grouping), default="org", help="what a row is for (default: org)")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON")
    formats.add_argument("--csv", action="store_true", help="print CSV")
    add_stack_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    if None not in {arguments.since, arguments.until} and arguments.until <= arguments.since:
        raise UserError("--until must be later than --since. A date means the start of that day.")
    since = _whole_day("--since", arguments.since, math.floor)
    until = _whole_day("--until", arguments.until, math.ceil)
    wanted = UsageArguments(since=since, until=until, by=arguments.by)

    admin = open_admin(arguments)
    found: list[UsageRow] = []
    for organisation in organisations_to_list(admin.directory, arguments.org):
        found += usage_rows(admin.services, organisation.name, wanted)

    columns = ["organisation", *GROUP_COLUMNS[arguments.by], "capabilityKey", *NUMBER_COLUMNS]
    rows = [{column: fields[column] for column in columns} for fields in map(UsageRow.model_dump, found)]
    if arguments.csv:
        print_csv(columns, rows)
    else:
        print_rows(rows, arguments.json, empty="No usage.")


def _whole_day(flag: str, moment: int | None, round_days: Callable[[float], int]) -> date | None:
    if moment is None:
        return None
    midnight = round_days(min(moment, values.MAX_TIME) / values.DAY) * values.DAY
    day = datetime.fromtimestamp(midnight, UTC).date()
    if midnight != moment:
        print(f"Usage is kept by whole days in UTC, so {flag} is taken as the start of {day}.", file=sys.stderr)
    return day

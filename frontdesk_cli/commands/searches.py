"""`frontdesk searches`: what agents asked, and what the docs did not cover."""

import sys
from argparse import ArgumentParser, Namespace

from frontdesk.problems import UserError
from frontdesk_cli.access import values
from frontdesk_cli.arguments import positive
from frontdesk_cli.output import add_json_flag, print_rows
from frontdesk_cli.searching.logged import SearchGroup, group_searches, logged_searches
from frontdesk_cli.stack import add_stack_arguments, open_stack

HOW_TO_LOG = "Deploy with QueryLogging=on to log the text of searches."


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--weak", action="store_true", help="only those that the docs probably do not cover")
    parser.add_argument(
        "--since", type=values.parse_past_time, default="7d", metavar="WHEN", help="such as 2030-06-30 (default: 7d)"
    )
    parser.add_argument("--limit", type=positive, default=50, metavar="N", help="the N most asked (default: 50)")
    add_json_flag(parser)
    add_stack_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    if arguments.sandbox:
        raise UserError("The sandbox keeps no log of searches. This command reads a deployed stack's logs.")
    groups, without_text = group_searches(logged_searches(open_stack(arguments), arguments.since))
    if without_text and not groups:
        raise UserError(f"Searches were logged, but not what was asked. {HOW_TO_LOG}")

    empty = f"No searches were logged since {values.format_time(arguments.since)}."
    if arguments.weak and groups:
        groups = sorted((group for group in groups if group.weak), key=lambda group: -group.weak)
        empty = "No search was weak."
    print_rows(map(_row, groups[: arguments.limit]), arguments.json, empty=empty)
    if len(groups) > arguments.limit:
        print(f"There are {len(groups) - arguments.limit:,} more. Raise --limit to see them.", file=sys.stderr)
    if without_text:
        print(f"Not counted: {without_text:,} from while QueryLogging was off.", file=sys.stderr)


def _row(group: SearchGroup) -> dict[str, object]:
    return {
        "searches": group.searches,
        "weak": group.weak,
        "lastAsked": values.format_time(group.last_asked),
        "query": group.query,
    }

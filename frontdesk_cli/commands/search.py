"""`frontdesk search`."""

import sys
from argparse import ArgumentParser, Namespace

from frontdesk.problems import UserError
from frontdesk_cli.arguments import positive
from frontdesk_cli.output import add_json_flag, print_json, printable
from frontdesk_cli.searching.source import add_source_arguments, open_source


def configure(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("query", nargs="+", metavar="QUERY", help="put -- before one that starts with a dash")
    parser.add_argument("--limit", type=int, default=8, metavar="N", help="how many pages, up to 20 (default: 8)")
    parser.add_argument("--max-chars", type=positive, metavar="N", help="the size of the reply (default: 8000)")
    add_json_flag(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    query = " ".join(arguments.query).strip()
    if not query:
        raise UserError("The query is empty.")
    with open_source(arguments) as source:
        found = source.search(query, arguments.limit, arguments.max_chars)
    if arguments.json:
        print_json(found)
        return
    if "hint" in found:
        print(printable(found["hint"]), file=sys.stderr)
    for rank, hit in enumerate(found["results"], 1):
        name = " › ".join(filter(None, (hit["title"], hit.get("section"))))
        address = "#".join(filter(None, (hit["route"], hit.get("anchor"))))
        print(f"{rank:>2}. {printable(name)}\n    {printable(address)}\n    {printable(hit['excerpt'])}")
        if "content" in hit:
            _print_content(hit["content"])


def _print_content(markdown: str) -> None:
    print()
    for line in markdown.split("\n"):
        print(f"    │ {printable(line.expandtabs(4))}".rstrip())
    print()

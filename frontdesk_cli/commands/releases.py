"""`frontdesk releases`."""

import argparse
import json

from frontdesk.docs.published.layout import PublishedRelease
from frontdesk.wording import timestamp
from frontdesk_cli.output import add_json_flag, print_json, print_rows
from frontdesk_cli.publishing import open_publisher
from frontdesk_cli.stack import add_stack_arguments, open_stack
from frontdesk_cli.suggestions import repeat_stack_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--purge", metavar="ID", help="delete a release that is not live, for good")
    add_json_flag(parser)
    add_stack_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    publisher = open_publisher(open_stack(arguments), arguments)
    if arguments.purge is None:
        empty = repeat_stack_options("None yet. Try `frontdesk publish DOCS`.", arguments)
        print_rows(map(_row, publisher.releases()), arguments.json, empty=empty)
        return
    purged = publisher.purge(arguments.purge).id
    if arguments.json:
        print_json({"purged": purged})
    else:
        print(f"Release {purged} is gone for good. Pages that other releases also hold remain in those.")


def _row(record: PublishedRelease) -> dict[str, object]:
    manifest = json.loads(record.manifest_json)  # It is not validated, so that a newer format is listed too.
    return {
        "id": record.id,
        "live": record.retired_at is None,
        "publishedAt": timestamp(record.published_at),
        "pages": manifest.get("page_count"),
        "engine": "opensearch" if record.opensearch_index else "default",
        "indexVersion": manifest.get("index_version"),
    }

"""`frontdesk rollback`."""

import argparse

from frontdesk_cli.publishing import WHEN_SERVED, open_publisher
from frontdesk_cli.stack import add_stack_arguments, open_stack


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="the release (default: the one before the live one)")
    add_stack_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    stack = open_stack(arguments)
    record = open_publisher(stack, arguments).roll_back(arguments.id)
    print(f"Release {record.id} is live on {stack.name}. {WHEN_SERVED}")

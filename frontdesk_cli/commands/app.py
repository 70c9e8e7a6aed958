"""`frontdesk app`: create, list, suspend and resume team apps."""

from argparse import ArgumentParser

from frontdesk.access.holders import HolderKind
from frontdesk_cli.access.holders import configure_holders


def configure(parser: ArgumentParser) -> None:
    configure_holders(parser, HolderKind.APP, "a team app")

"""`frontdesk org`: create, list, suspend and resume organisations."""

from argparse import ArgumentParser

from frontdesk.access.holders import HolderKind
from frontdesk_cli.access.holders import configure_holders


def configure(parser: ArgumentParser) -> None:
    configure_holders(parser, HolderKind.ORGANISATION, "an organisation")

"""`frontdesk upload`: store a local file as an asset."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from frontdesk.problems import UserError
from frontdesk_cli.output import print_json
from frontdesk_cli.upload.client import GatewayClient
from frontdesk_cli.upload.uploader import upload_file


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--url", help="the stack's URL (default: $FRONTDESK_URL)")
    parser.add_argument("--key", help="an API key (default: $FRONTDESK_KEY, which other users cannot see in `ps`)")
    parser.add_argument("--title", help="default: the file's name")
    parser.add_argument("--type", help="IMAGE, VIDEO, AUDIO, DOCUMENT or OTHER (default: from the MIME type)")
    parser.add_argument("--mime-type", help="default: from the file's name")
    parser.add_argument("--metadata", metavar="JSON", help="a JSON object to keep with the asset")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    url = arguments.url or os.environ.get("FRONTDESK_URL")
    key = arguments.key or os.environ.get("FRONTDESK_KEY")
    if not url or not key:
        raise UserError("Give --url and --key, or set FRONTDESK_URL and FRONTDESK_KEY.")
    given = {
        "fileName": arguments.file.name,
        "title": arguments.title,
        "type": arguments.type,
        "mimeType": arguments.mime_type,
        "metadata": arguments.metadata,
    }
    # A file name or an argument can hold bytes that are not UTF-8, which JSON cannot carry.
    description = {name: os.fsencode(value).decode(errors="replace") for name, value in given.items() if value}
    print_json(upload_file(GatewayClient(url, key), arguments.file, description))

"""`frontdesk export`."""

import argparse
import sys
from pathlib import Path

from build_index.config import find_config, read_config, web_address
from build_index.diagnostics import Diagnostics
from build_index.export import export
from frontdesk.docs.provider import open_release
from frontdesk.docs.release import is_release
from frontdesk.problems import UserError
from frontdesk.wording import counted
from frontdesk_cli.commands.build import built
from frontdesk_cli.release_argument import DOCS_OR_RELEASE_HELP, DocsSource, add_build_arguments, docs_source


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=docs_source, metavar="DOCS|RELEASE", help=DOCS_OR_RELEASE_HELP)
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="the folder that your site serves")
    parser.add_argument("--url", metavar="URL", help="the live Frontdesk that the documents point to")
    add_build_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    if arguments.url is None and _wants_mcp(arguments.source, arguments.config):
        raise UserError(
            "MCP is enabled, and static files cannot serve it. Give --url the address of your live Frontdesk "
            "(the stack's Url output), or set enabled = false under [mcp]."
        )
    try:
        server = None if arguments.url is None else web_address(arguments.url)
    except ValueError as error:
        raise UserError(f"--url: {error}.") from error
    with built(arguments.source, arguments.config, strict=arguments.strict) as folder:
        release = open_release(folder)
        if server:  # People paste the MCP URL that they gave their agent, so its route is removed.
            server = _without_route(server, release.manifest.settings.mcp.route)
        source = arguments.source if isinstance(arguments.source, Path) else None
        report = export(release, arguments.out, server, source)
    for warning in report.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    removed = f", and removed {report.removed:,} of an earlier export" if report.removed else ""
    print(f"Exported {counted(report.files, 'file')} to {arguments.out}{removed}.")


def _wants_mcp(source: DocsSource, config: Path | None) -> bool:
    """Read the setting before the build, which can be long. Errors in the settings are left for it to report."""
    if isinstance(source, str):
        source = Path()  # The settings of a live site are in the current folder.
    elif is_release(source):
        return open_release(source).manifest.settings.mcp.enabled
    if not source.exists():
        return False
    diagnostics = Diagnostics()
    settings = read_config(find_config(source, config), diagnostics)
    return settings.mcp.enabled and not diagnostics.errors


def _without_route(url: str, route: str) -> str:
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{rest.removesuffix(route)}"

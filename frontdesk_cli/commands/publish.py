"""`frontdesk publish`."""

import argparse
from pathlib import Path

from build_index.publish.source import Source
from frontdesk.docs import connect
from frontdesk.docs.directory import PageDirectory
from frontdesk.docs.urls import DocsUrls
from frontdesk.wording import counted
from frontdesk_cli.arguments import positive
from frontdesk_cli.commands.build import built
from frontdesk_cli.publishing import TAKE_UP, open_publisher
from frontdesk_cli.stack import Stack, add_stack_arguments, open_stack
from frontdesk_cli.suggestions import repeat_stack_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="DOCS|RELEASE", help="a docs folder, or a release built from one")
    parser.add_argument("--config", type=Path, metavar="FILE", help="settings (default: frontdesk.toml)")
    parser.add_argument("--keep", type=positive, default=10, metavar="N", help="releases to keep (default: 10)")
    add_stack_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    stack = open_stack(arguments)  # first, since a build can take minutes
    with built(arguments.source, arguments.config) as folder:
        source = Source(folder)
        sent = open_publisher(stack).publish(source, arguments.keep)

    manifest = source.manifest
    release = f"Release {manifest.id} ({counted(manifest.page_count, 'page')})"
    if sent is None:
        print(f"{release} is already live on {stack.name}.")
    else:
        print(f"{release} is live on {stack.name}. {TAKE_UP}")
        print(
            f"Uploaded {counted(sent.pages, 'page')} and {counted(sent.parts, 'index part')}: {sent.size / 1e6:.1f} MB."
        )
    print(f"\n{repeat_stack_options(_how_to_connect(stack, source), arguments)}")


def _how_to_connect(stack: Stack, source: Source) -> str:
    url, settings = stack.outputs["Url"].rstrip("/"), source.manifest.settings
    if stack.outputs["DocsAccess"] == "public":
        key, lines = None, [f"DocsAccess is public: anyone can read these docs at {url}"]
    else:
        key = connect.KEY_PLACEHOLDER
        lines = [
            f"DocsAccess is key: {url} answers only a key that is granted {stack.outputs['Namespace']}-docs.",
            "`frontdesk key create` makes one.",
        ]
    if not settings.mcp.enabled:
        return "\n".join([*lines, f"MCP is turned off in the settings. Agents can start from {url}/llms.txt"])
    clash = DocsUrls(PageDirectory(source.files.pages, settings), url).mcp_clash_warning()
    if clash:
        return "\n".join([*lines, f"warning: {clash}"])
    name = connect.server_name(settings.mcp.name or settings.title)
    return "\n".join(
        [*lines, "To connect Claude Code:", f"  {connect.claude_code(name, url + settings.mcp.route, key)}"]
    )

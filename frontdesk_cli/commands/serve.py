"""`frontdesk serve`."""

import argparse
import gc
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path

from starlette.types import ASGIApp

from frontdesk.docs import connect
from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider, Release, open_release
from frontdesk.docs.urls import DocsUrls
from frontdesk.problems import UserError
from frontdesk.web.origins import local_only
from frontdesk.wording import counted
from frontdesk_cli.bundled import MANUAL
from frontdesk_cli.release_argument import DocsSource, add_build_arguments, docs_source, needs_build
from frontdesk_cli.sandbox.options import SandboxOptions, add_sandbox_arguments
from frontdesk_cli.server import both_halves, claim_port, run_app, stop_on_termination, url_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=docs_source,
        nargs="?",
        default=MANUAL,
        metavar="DOCS|RELEASE",
        help="default: Frontdesk's own manual",
    )
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="default: 8000; 0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", metavar="H", help="default: 127.0.0.1")
    add_build_arguments(parser)
    parser.add_argument("--sandbox", action="store_true", help="also run the keyed gateway, on an emulator")
    parser.add_argument("--namespace", metavar="NAME", help="the sandbox's namespace (default: frontdesk)")
    add_sandbox_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    if arguments.namespace and not arguments.sandbox:
        raise UserError("--namespace names the gateway, so it needs --sandbox.")
    options = SandboxOptions.of(arguments)
    gc.disable()  # Starting makes little garbage. `run_app` turns the collector back on.
    stop_on_termination()
    with ExitStack() as running:
        listener = running.enter_context(claim_port(arguments.host, arguments.port))
        url = url_of(listener)
        origins = local_only([arguments.host.lower()])
        provider = running.enter_context(_provider(arguments.source, arguments.config, strict=arguments.strict))
        app: ASGIApp = docs_app(provider, origins=origins, reply_limit=None)
        welcome = _welcome(provider.release, url)
        if arguments.sandbox:
            from frontdesk_cli.sandbox.serving import serve_sandbox  # The emulator takes a second to load.

            sandbox = serve_sandbox(arguments.namespace or "frontdesk", url, origins, options)
            gateway, about = running.enter_context(sandbox)
            app = both_halves(app, gateway)
            welcome += f"\n{about}"
        listener.listen()
        print(welcome, flush=True)
        run_app(app, listener)


def _provider(source: DocsSource, config: Path | None, *, strict: bool) -> AbstractContextManager[LocalProvider]:
    if needs_build(source, config, strict=strict):
        from frontdesk_cli.live import live_provider  # A finished release starts sooner without the watcher.

        return live_provider(source, config, strict=strict)
    return nullcontext(LocalProvider(open_release(Path(source))))


def _welcome(release: Release, origin: str) -> str:
    settings = release.manifest.settings
    urls = DocsUrls(release.directory, origin)
    lines = [f"{settings.title}: {counted(release.manifest.page_count, 'page')} at {origin}", ""]
    if urls.mcp:
        name = connect.server_name(settings.mcp.name or settings.title)
        lines += ["Connect Claude Code to the docs:", f"  {connect.claude_code(name, urls.mcp)}"]
    else:
        clash = urls.mcp_clash_warning()
        lines.append(f"warning: {clash}" if clash else "MCP is switched off in the settings.")
    return "\n".join([*lines, ""])

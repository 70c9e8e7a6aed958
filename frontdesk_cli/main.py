"""The `frontdesk` command."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from frontdesk import VERSION
from frontdesk_cli.access.typed_keys import mask_keys, parse_without_leaking_keys
from frontdesk_cli.errors import explain
from frontdesk_cli.extras import require_extra
from frontdesk_cli.suggestions import COMMANDS_WITHOUT_STACK, repeat_stack_options

COMMANDS = {
    "serve": "Serve docs to agents on this machine",
    "build": "Compile a docs folder into a release",
    "search": "Search docs as an agent would",
    "eval": "Score search on your own queries",
    "searches": "Show what agents asked, and what the docs did not cover",
    "export": "Write Markdown and discovery documents for your own site",
    "publish": "Make docs live on the stack",
    "releases": "List the stack's releases, or purge one",
    "rollback": "Make an earlier release live",
    "check": "Test a deployment from outside",
    "org": "Manage organisations",
    "app": "Manage team apps",
    "agent": "Manage digital employees",
    "key": "Create, rotate and revoke API keys",
    "grant": "Say who may use what",
    "signin": "List and end sign-ins from MCP clients",
    "rule": "Say who may sign in at your provider",
    "person": "List and remove people who signed in at your provider",
    "capability": "Sync and list capabilities",
    "task": "Inspect and cancel tasks",
    "usage": "Report executions, docs calls and stored bytes",
    "restore": "Copy an old stack's data into a new stack",
    "audit": "Read the audit records",
    "upload": "Upload a file of any size as an asset",
}


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        argv = sys.argv[1:]
        gc.set_threshold(20_000)  # Commands make many objects and few cycles, so frequent collections only cost time.
        atexit.register(gc.freeze)  # This spares a last collection, which only delays the exit.
        signal.signal(signal.SIGTERM, _exit_on_signal)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = argparse.Namespace()
    try:
        arguments = _parse(argv)
        return int(arguments.run(arguments) or 0)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Otherwise Python fails again as it exits.
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        message = explain(error)
        if message is None:
            raise
        message = repeat_stack_options(message, arguments)
        print(f"frontdesk: {mask_keys(message)}", file=sys.stderr)
        return 1


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="frontdesk", description="Open your docs and capabilities to AI agents.")
    parser.add_argument("--version", action="version", version=f"frontdesk {VERSION}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary}.")
        if name in argv[:1]:  # Only the chosen command pays for its imports.
            if name not in COMMANDS_WITHOUT_STACK:
                require_extra("aws")
            import_module(f"frontdesk_cli.commands.{name}").configure(command)
    arguments = parse_without_leaking_keys(parser, argv or ["--help"])
    if argv[0] == "serve" and arguments.sandbox:
        require_extra("sandbox")
    return arguments


def _exit_on_signal(number: int, frame: object) -> NoReturn:
    """Unwind as on Ctrl-C, so that workers end, temporary folders are removed and a publish gives up its lease."""
    os.write(2, b"frontdesk: Stopped by SIGTERM.\n")  # `print` would fail if the signal interrupted another print.
    sys.exit(128 + number)

"""The options with which an owner tries their own capabilities in the sandbox. This module imports nothing slow."""

import os
import re
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from frontdesk.problems import UserError

BACKEND_PREFIX = "frontdesk-backend-"
DEFAULT_HANDLER = "handler"
_NAME = re.compile(r"[\w/+.@-]+", re.ASCII)


def add_sandbox_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--capabilities", type=Path, metavar="FILE", help="sync this file instead of the examples")
    parser.add_argument(
        "--secret",
        action="append",
        default=[],
        metavar="NAME[=VALUE]",
        help="a secret for the sandbox; with no value, frontdesk-backend-crm is read from $FRONTDESK_BACKEND_CRM",
    )
    parser.add_argument(
        "--handler",
        action="append",
        default=[],
        metavar="NAME=FILE[:FUNCTION]",
        help=f"run a Python function (default: {DEFAULT_HANDLER}) as the Lambda function NAME",
    )


@dataclass(frozen=True)
class SandboxOptions:
    capabilities: Path | None = None
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    handlers: dict[str, tuple[Path, str]] = field(default_factory=dict)  # Each is a file and a function in it.

    @classmethod
    def of(cls, arguments: Namespace) -> Self:
        if (arguments.capabilities or arguments.secret or arguments.handler) and not arguments.sandbox:
            raise UserError("--capabilities, --secret and --handler are for the gateway, so they need --sandbox.")
        return cls(arguments.capabilities, dict(map(_secret, arguments.secret)), dict(map(_handler, arguments.handler)))


def _secret(option: str) -> tuple[str, str]:
    name, has_value, value = option.partition("=")
    _check_name("--secret", name)
    if has_value and not value:
        raise UserError(f"--secret {name} has an empty value.")
    variable = re.sub(r"\W", "_", name).upper()
    value = value or os.environ.get(variable, "")
    if not value:
        raise UserError(f"--secret {name} has no value. Set ${variable}, or write {name}=VALUE.")
    return name, value


def _handler(option: str) -> tuple[str, tuple[Path, str]]:
    name, _, location = option.partition("=")
    _check_name("--handler", name)
    file, _, function = location.rpartition(":")
    if not (file and function.isidentifier()):
        file, function = location, DEFAULT_HANDLER
    path = Path(file).expanduser()
    if path.suffix != ".py" or not path.is_file():
        raise UserError(f"--handler {name} needs a Python file that exists, as in {name}=app.py.")
    return name, (path, function)


def _check_name(option: str, name: str) -> None:
    """The name is not quoted, because it may be a secret that was given without one."""
    if not (name.startswith(BACKEND_PREFIX) and _NAME.fullmatch(name)):
        raise UserError(f"{option} starts with a name such as {BACKEND_PREFIX}orders, which has that prefix.")

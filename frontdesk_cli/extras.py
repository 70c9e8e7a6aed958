"""The packages that only some commands need. Each extra is declared in pyproject.toml."""

import os
import sys
from importlib import invalidate_caches
from importlib.util import find_spec

from frontdesk.problems import UserError
from frontdesk_cli.bundled import PYPROJECT

_AWS_MODULES = ["awscrt", "botocore", "jsonschema_rs", "python_multipart"]
MODULES_OF_EXTRA = {"aws": _AWS_MODULES, "sandbox": [*_AWS_MODULES, "authlib", "flask_cors", "moto"]}


def require_extra(extra: str) -> None:
    """Install a missing extra under `uv run` in a clone, where uv manages the environment. Elsewhere, say how to."""
    if all(find_spec(module) for module in MODULES_OF_EXTRA[extra]):
        return
    uv = os.environ.get("UV")  # uv gives its own path to the programs that it runs.
    if not uv or not PYPROJECT.is_file():
        raise UserError(
            f"This command needs Frontdesk's `{extra}` extra. In a clone, run `uv tool install '.[{extra}]'`. "
            f"With a wheel or a git URL, install 'frontdesk[{extra}] @ SOURCE' in place of SOURCE."
        )
    _install(uv, extra)


def _install(uv: str, extra: str) -> None:
    import subprocess  # Most runs install nothing, and start sooner without it.

    print(f"Installing the `{extra}` extra, which this command needs.", file=sys.stderr, flush=True)
    command = [uv, "pip", "install", "--quiet", "--python", sys.executable, "-r", PYPROJECT.name, "--extra", extra]
    if subprocess.run(command, cwd=PYPROJECT.parent, stdout=sys.stderr).returncode != 0:
        raise UserError(f"uv could not install the `{extra}` extra. Try `uv sync --inexact --extra {extra}`.")
    invalidate_caches()

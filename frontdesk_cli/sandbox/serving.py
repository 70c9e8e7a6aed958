"""`frontdesk serve --sandbox`."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from frontdesk import aws
from frontdesk.access.caller import built_in_grants
from frontdesk.access.holders import HolderId, HolderKind
from frontdesk.docs import connect
from frontdesk.gateway.app import MCP_PATH, gateway_app
from frontdesk.gateway.settings import check_namespace
from frontdesk.web.app import App
from frontdesk.web.origins import LOOPBACK_NAMES, OriginPolicy
from frontdesk.web.paths import GATEWAY_API
from frontdesk_cli import bundled
from frontdesk_cli.admin import Administration
from frontdesk_cli.capabilities.sync import sync_file
from frontdesk_cli.sandbox import emulator
from frontdesk_cli.sandbox.functions import Handler, handlers_in, with_functions
from frontdesk_cli.sandbox.link import advertised, confine_to
from frontdesk_cli.sandbox.resources import create_outputs
from frontdesk_cli.sandbox.triggers import triggers
from frontdesk_cli.stack import Stack

EXAMPLES = bundled.EXAMPLES / "capabilities"
DEMO_APP = HolderId("demo", HolderKind.APP, "default")
SAM_VARIABLES = Path(".aws-sam/sandbox.json")


@contextmanager
def serve_sandbox(namespace: str, url: str, origins: OriginPolicy) -> Iterator[tuple[App, str]]:
    """Yields the gateway, and what to tell the user about it."""
    check_namespace(namespace)
    address = urlsplit(url)
    name, host = f"sandbox-{address.port}", address.hostname or "127.0.0.1"
    with ExitStack() as running:
        functions: dict[str, Handler] = {}
        endpoint = running.enter_context(emulator.serving(with_functions(emulator.Moto(), functions), host))
        confine_to(endpoint)
        functions |= handlers_in(EXAMPLES)
        stack = Stack(name, {}, aws.new_session())
        stack.outputs.update(create_outputs(stack.client, name, namespace, url))
        admin = Administration(stack, sandbox=True)
        secret = _key_for_everything(admin)
        running.enter_context(triggers(admin.services))
        running.enter_context(advertised(name, endpoint, stack.outputs))
        if Path("template.yaml").is_file() and os.access(".", os.W_OK):
            running.enter_context(_sam_variables(admin, endpoint))
        # In threads, since a backend that runs in this process may call back while a request waits for it.
        app = replace(gateway_app(admin.services, origins=origins), blocking=True)
        exposed = f"\nwarning: whoever can reach {endpoint} can read and change all of the sandbox's data.\n"
        yield app, _welcome(namespace, url, secret) + ("" if host in LOOPBACK_NAMES else exposed)


def _key_for_everything(admin: Administration) -> str:
    examples = sync_file(EXAMPLES / "capabilities.yaml", admin.services, admin.name)
    everything = [*built_in_grants(admin.services.settings.namespace), *examples]
    for holder in (HolderId.of_organisation(DEMO_APP.organisation), DEMO_APP):
        admin.directory.create(holder)
        admin.directory.grant(holder, everything)
    return admin.keyring.issue(DEMO_APP, label="printed by the sandbox").secret


@contextmanager
def _sam_variables(admin: Administration, endpoint: str) -> Iterator[None]:
    """The file for `sam local start-api --env-vars`. Its functions run in containers, which have their own loopback."""
    address = urlsplit(endpoint)
    reachable = f"http://{emulator.DOCKER_HOST}:{address.port}" if address.hostname in LOOPBACK_NAMES else endpoint
    variables = {name: value for name, value in admin.environment.items() if name != "PUBLIC_URL"}
    SAM_VARIABLES.parent.mkdir(exist_ok=True)
    text = json.dumps({"Parameters": variables | {"SANDBOX_URL": reachable}}, indent=2)
    SAM_VARIABLES.write_text(text, encoding="utf-8")
    try:
        yield
    finally:
        if SAM_VARIABLES.exists() and SAM_VARIABLES.read_text(encoding="utf-8") == text:  # Or a later sandbox's.
            SAM_VARIABLES.unlink()


def _welcome(namespace: str, url: str, secret: str) -> str:
    return f"""\
Sandbox gateway at {url}{MCP_PATH}
It runs on an emulator, never on AWS. Its data ends with this run.

A key that is granted everything:
  {secret}

Connect Claude Code to the gateway:
  {connect.claude_code(namespace, url + MCP_PATH, secret)}

Or call a capability yourself:
  curl {url}{GATEWAY_API}/capabilities/compare-texts/execute \\
    -H 'Authorization: Bearer {secret}' \\
    -d '{{"input": {{"before": "Hello", "after": "Hello, agents"}}}}'

Admin commands work here too, with --sandbox: try `frontdesk audit --sandbox`.
"""

"""The Lambda handlers in this process, on moto, with the variables that the template gives them."""

import gc
import json
import logging
import runpy
import uuid
from base64 import b64decode
from types import SimpleNamespace

import httpx
import pytest

from build_index.build import build_release
from tests.support.clients import lambda_event, rpc_message
from tests.support.docs import HANDBOOK, write_files
from tests.support.gateway import gateway  # noqa: F401
from tests.support.published import running_cloud
from tests.support.tools import ROOT


class Function:
    def __init__(self, name):
        self.handler = runpy.run_path(ROOT / f"layers/core/frontdesk/hosting/handlers/{name}.py")["handler"]

    def invoke(self, event):
        context = SimpleNamespace(aws_request_id=str(uuid.uuid4()), get_remaining_time_in_millis=lambda: 900_000)
        return json.loads(json.dumps(self.handler(event, context)))

    def request(self, *arguments, key=None, headers=None, **options):
        """Takes what `lambda_event` takes."""
        headers = (headers or {}) | ({"Authorization": f"Bearer {key}"} if key else {})
        return as_response(self.invoke(lambda_event(*arguments, headers=headers, **options)))

    def rpc(self, method, params=None, path="/mcp", **options):
        return self.request("POST", path, rpc_message(method, params), **options)

    def call(self, name, arguments, **options):
        return self.rpc("tools/call", {"name": name, "arguments": arguments}, **options)


def as_response(reply):
    return httpx.Response(reply["statusCode"], headers=reply["headers"], content=b64decode(reply["body"]))


@pytest.fixture(scope="session")
def handbook_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handbook")
    build_release(write_files(folder / "docs", HANDBOOK), folder / "release")
    return folder / "release"


@pytest.fixture(scope="session")
def published_bucket(handbook_release):
    """moto keeps its buckets for the whole process, so every emulator in it has this one."""
    with running_cloud() as cloud:
        cloud.succeed("publish", handbook_release)
    return cloud.name


@pytest.fixture
def start(published_bucket, gateway, monkeypatch):  # noqa: F811
    """Starts a function by the name of its folder. Keywords replace its variables."""
    logger = logging.getLogger("frontdesk")
    for setting in ["handlers", "propagate", "level"]:
        monkeypatch.setattr(logger, setting, getattr(logger, setting))

    def start(name, **variables):
        stack = {"STACK_NAME": "acme", "DOCS_BUCKET": published_bucket, "DOCS_ACCESS": "public", "PUBLIC_URL": ""}
        for variable, value in (gateway.admin.environment | stack | variables).items():
            monkeypatch.setenv(variable, value)
        return Function(name)

    yield start
    gc.unfreeze()
    monkeypatch.undo()  # before the gateway puts back the variables that it found

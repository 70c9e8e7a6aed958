"""`frontdesk serve --sandbox` in a process of its own, for a user whose AWS settings all point elsewhere."""

import asyncio
import gzip
import json
import os
import re
import select
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import httpx
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from frontdesk.web.paths import GATEWAY_API, GATEWAY_MCP
from tests.support.clients import Client, run_cli
from tests.support.docs import write_files
from tests.support.processes import serving, wait_until


@dataclass
class Sandbox:
    url: str
    folder: Path
    environment: dict
    decoy: socket.socket  # where the user's own settings lead

    @property
    def printed(self):
        return (self.folder / "printed").read_text(encoding="utf-8")

    @property
    def key(self):
        return re.search(r"sk-acme-\w+", self.printed)[0]

    @property
    def client(self):
        return Client(self.url, mcp_route=GATEWAY_MCP, key=self.key)

    def cli(self, *arguments):
        with mock.patch.dict(os.environ, self.environment):
            return run_cli(*arguments, "--sandbox")

    def finish(self, capability, **value):
        asked = {"capabilityKey": capability}
        asked["taskId"] = self.client.tool("acme_execute_open_capability", **asked, input=value)["taskId"]

        def finished():
            task = self.client.tool("acme_get_open_capability_task", **asked)
            return task["status"] not in {"QUEUED", "RUNNING"} and task

        task = wait_until(finished, every=0.2)
        assert task["status"] == "SUCCEEDED", task
        return task["result"]


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sandbox")
    with socket.create_server(("127.0.0.1", 0)) as decoy:
        elsewhere = f"http://127.0.0.1:{decoy.getsockname()[1]}"
        config = f"[profile work]\nendpoint_url = {elsewhere}\nregion = eu-west-1\n"
        write_files(folder, {"docs/index.md": "# Hello\n", "template.yaml": "", "config": config})
        redirected = [
            "AWS_ENDPOINT_URL",
            "AWS_ENDPOINT_URL_DYNAMODB",
            "AWS_ENDPOINT_URL_S3",
            "http_proxy",
            "HTTP_PROXY",
        ]
        environment = dict.fromkeys(redirected, elsewhere) | {
            "no_proxy": "",
            "NO_PROXY": "",
            "AWS_PROFILE": "work",
            "AWS_CONFIG_FILE": str(folder / "config"),
            "AWS_USE_FIPS_ENDPOINT": "true",
            "XDG_STATE_HOME": str(folder / "state"),
        }
        with (folder / "printed").open("wb") as printed:
            options = {"cwd": folder, "env": os.environ | environment, "stdout": printed, "stderr": subprocess.STDOUT}
            with serving("docs", "--sandbox", "--namespace", "acme", **options) as url:
                running = Sandbox(url, folder, environment, decoy)
                assert running.client.get("/index.md").text == "# Hello\n"
                yield running
    assert "Traceback" not in running.printed
    assert list(folder.rglob("*sandbox.json")) == []


def test_the_printed_curl_command_works(sandbox):
    assert "Its data ends with this run." in sandbox.printed
    command = re.search(r"  curl (.*\\\n)*.*", sandbox.printed)[0]
    printed = subprocess.check_output(command, shell=True, env=os.environ | {"no_proxy": "*"})
    assert "+Hello, agents" in json.loads(printed)["result"]["diff"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_sees_everything_with_the_printed_key(sandbox, mode):
    async def visit():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {sandbox.key}"}, trust_env=False, timeout=60) as http,
            mcp.Client(streamable_http_client(sandbox.url + GATEWAY_MCP, http_client=http), mode=mode) as client,
        ):
            return await client.list_tools(), await client.call_tool("acme_list_open_capabilities", {})

    tools, listing = asyncio.run(visit())
    assert "acme_create_asset" in {tool.name for tool in tools.tools}
    listed = {capability["capabilityKey"] for capability in json.loads(listing.content[0].text)["capabilities"]}
    assert listed >= {"application-asset-service", "application-data-service", "compare-texts", "count-primes"}


def test_tasks_finish_by_themselves_and_nothing_goes_where_the_users_settings_point(sandbox):
    assert 25 in sandbox.finish("count-primes", below=100).values()
    asset = sandbox.client.post(f"{GATEWAY_API}/assets", files={"file": ("notes.txt", b"hello")}).json()
    made = sandbox.finish("gzip-asset", assetId=asset["assetId"])
    link = sandbox.client.tool("acme_get_asset", assetId=made["assetId"])["downloadUrl"]
    assert gzip.decompress(httpx.get(link, trust_env=False).content) == b"hello"
    assert select.select([sandbox.decoy], [], [], 0)[0] == []


def test_admin_commands_reach_it_and_nothing_else(sandbox):
    made = json.loads(sandbox.cli("key", "create", "--app", "mobile", "--json").out)
    client = Client(made["url"], mcp_route=GATEWAY_MCP, key=made["key"])
    assert client.rpc("ping")["result"] == {}
    sandbox.cli("key", "revoke", made["id"])
    assert client.rpc("ping")["error"]["data"]["code"] == "KEY_REVOKED"
    assert select.select([sandbox.decoy], [], [], 0)[0] == []


def test_no_web_page_can_read_either_port(sandbox):
    asset = sandbox.client.post(f"{GATEWAY_API}/assets", files={"file": ("secret.txt", b"hush")}).json()
    for client, url in [(Client(sandbox.url), asset["downloadUrl"]), (sandbox.client, f"{GATEWAY_API}/assets")]:
        allowed = client.get(url)
        assert (allowed.status_code, "access-control-allow-origin" in allowed.headers) == (200, False)
        for foreign in ({"Origin": "https://page.example"}, {"Origin": "null"}, {"Host": "rebound.example"}):
            assert [client.request(method, url, headers=foreign).status_code for method in ("GET", "OPTIONS")] == [
                403
            ] * 2


def test_it_leaves_the_variables_that_sam_local_needs(sandbox):
    variables = json.loads((sandbox.folder / ".aws-sam/sandbox.json").read_bytes())["Parameters"]
    assert variables["SANDBOX_URL"].startswith("http://host.docker.internal:")
    assert (variables["NAMESPACE"], "PUBLIC_URL" in variables) == ("acme", False)

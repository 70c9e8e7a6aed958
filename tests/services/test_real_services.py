"""A real Gitea and MCP's reference server, behind the gateway with no code, driven through the official client."""

import asyncio
import json
import os
import re
import subprocess
from base64 import b64decode, b64encode
from contextlib import contextmanager
from unittest import mock

import httpx
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from frontdesk.access.caller import ASSET_SERVICE
from frontdesk.web.paths import GATEWAY_MCP
from tests.support.https import write_certificate
from tests.support.processes import FRONTDESK, free_port, running
from tests.support.real_services import behind_tls, running_gitea, running_reference_server

pytestmark = pytest.mark.services

SECRET = "frontdesk-backend-gitea"
CAPABILITIES = """\
services:
  - name: gitea
    openapi: {gitea}/swagger.v1.json
    url: {gitea_api}/api/v1
    secret: frontdesk-backend-gitea
    tools: true
  - name: everything
    mcp: {everything}/mcp
    exclude: [get-env, gzip-file-as-resource]
    tools: true
"""
# A task runs in the worker, whose role differs from the gateway's.
AS_TASKS = """\
  - name: slow
    openapi: {gitea}/swagger.v1.json
    url: {gitea_api}/api/v1
    secret: frontdesk-backend-gitea
    include: repoGetRawFile
    mode: async
"""
FILE = bytes(range(256)) * 40


@pytest.fixture(scope="module")
def gitea():
    with running_gitea() as (url, token):
        yield url, token


@pytest.fixture(scope="module")
def everything():
    with running_reference_server() as url:
        yield url


def download(asset):
    return httpx.get(asset["downloadUrl"], trust_env=False).content


async def use_gitea(session, name):
    async def call(tool, **arguments):
        result = await session.call_tool(tool, arguments)
        assert not result.is_error, result
        return json.loads(result.content[0].text)

    repository = {"owner": "ada", "repo": name}
    created = await call("gitea_create-current-user-repo", body={"name": name, "auto_init": True})
    assert created["full_name"] == f"ada/{name}"
    issue = await call("gitea_issue-create-issue", **repository, body={"title": "It broke ☹"})
    assert (issue["number"], issue["title"]) == (1, "It broke ☹")

    content = b64encode(FILE).decode()
    asset = await call("frontdesk_create_asset", fileName="trace.png", contentBase64=content)
    attached = await call(
        "gitea_issue-create-issue-attachment", **repository, index=1, body={"attachment": asset["assetId"]}
    )
    assert httpx.get(attached["browser_download_url"], trust_env=False).content == FILE
    place = repository | {"filepath": "docs/a b.bin"}
    await call("gitea_repo-create-file", **place, body={"content": content})
    assert download(await call("gitea_repo-get-raw-file", **place)) == FILE

    task = await call("frontdesk_execute_open_capability", capabilityKey="slow.repo-get-raw-file", input=place)
    while task["status"] in {"QUEUED", "RUNNING"}:
        names = {"capabilityKey": task["capabilityKey"], "taskId": task["taskId"]}
        task = await call("frontdesk_get_open_capability_task", **names, waitSeconds=10)
    assert download(task["result"]) == FILE

    missing = await session.call_tool("gitea_repo-get", {"owner": "ada", "repo": "missing"})
    assert missing.is_error
    assert 'The service answered 404: {"' in missing.content[0].text


async def use_reference_server(session):
    assert (await session.call_tool("everything_echo", {"message": "héllo"})).content[0].text == "Echo: héllo"
    [image] = [
        block for block in (await session.call_tool("everything_get-tiny-image")).content if block.type == "image"
    ]
    assert b64decode(image.data).startswith(b"\x89PNG")
    slow = await session.call_tool("everything_trigger-long-running-operation", {"duration": 0.2, "steps": 2})
    assert "completed" in slow.content[0].text
    refused = await session.call_tool("everything_get-resource-reference", {"resourceId": -1})
    assert (refused.is_error, "Invalid resourceId" in refused.content[0].text) == (True, True)


def drive(url, key, repository):
    async def run():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=120, trust_env=False) as http,
            mcp.Client(streamable_http_client(url + GATEWAY_MCP, http_client=http)) as session,
        ):
            tools = {tool.name: tool for tool in (await session.list_tools()).tools}
            assert [name for name in tools if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name)] == []
            assert tools["gitea_repo-get"].annotations.read_only_hint
            assert tools["gitea_repo-delete"].annotations.destructive_hint
            assert "everything_get-env" not in tools
            await use_gitea(session, repository)
            await use_reference_server(session)

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(run())


def write_capabilities(folder, **urls):
    path = folder / "capabilities.yaml"
    path.write_text((CAPABILITIES + AS_TASKS).format(**urls), encoding="utf-8")
    return path


def test_in_the_sandbox_with_one_command(gitea, everything, tmp_path):
    (url, token), port = gitea, free_port()
    path = write_capabilities(tmp_path, gitea=url, gitea_api=url, everything=everything)
    (tmp_path / "index.md").write_text("# Home\n", encoding="utf-8")
    command = [*FRONTDESK, "serve", ".", "--port", port, "--sandbox", "--capabilities", path, "--secret", SECRET]
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path), "FRONTDESK_BACKEND_GITEA": token, "no_proxy": "*"}
    with running(command, port, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as sandbox:
        key = next(found[0] for line in sandbox.stdout if (found := re.search(r"sk-frontdesk-[\w-]+", line)))
        drive(f"http://127.0.0.1:{port}", key, "sandbox")


@contextmanager
def trusting(deployment, certificate):
    """Have the stack's functions, and the commands, trust the certificate."""
    functions = deployment.client("lambda")
    names = [deployment.outputs[name] for name in ("GatewayFunction", "WorkerFunction")]
    before = {name: functions.get_function_configuration(FunctionName=name)["Environment"] for name in names}
    trust = {"SSL_CERT_FILE": str(certificate)}
    try:
        for name, environment in before.items():
            changed = {"Variables": environment["Variables"] | trust}
            functions.update_function_configuration(FunctionName=name, Environment=changed)
        with mock.patch.dict(os.environ, trust):
            yield
    finally:
        for name, environment in before.items():
            functions.update_function_configuration(FunctionName=name, Environment=environment)


def test_on_a_deployed_stack_with_only_the_templates_rights(gitea, everything, deployment, tmp_path):
    url, token = gitea
    deployment.client("secretsmanager").create_secret(Name=SECRET, SecretString=token)
    plain = write_capabilities(tmp_path, gitea=url, gitea_api=url, everything=everything)
    assert "Only a sandbox takes plain HTTP" in deployment.cli("capability", "sync", plain).err

    certificate = write_certificate(tmp_path / "services.pem")
    with (
        behind_tls(url, certificate) as secure_gitea,
        behind_tls(everything, certificate) as secure_everything,
        trusting(deployment, certificate),
    ):
        path = write_capabilities(tmp_path, gitea=url, gitea_api=secure_gitea, everything=secure_everything)
        run = deployment.cli("capability", "sync", path)
        assert run.status == 0, run.err
        key = deployment.key("gitea.*", "slow.*", "everything.*", ASSET_SERVICE, org="forge")
        drive(deployment.url, key, "deployed")
    assert token not in json.dumps(deployment.logs())

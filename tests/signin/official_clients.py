"""The official clients and the conformance suite, each given only a URL. A stand-in browser pastes the key."""

import asyncio
import json
import re
import subprocess
from pathlib import Path

import httpx
import httpx2
import mcp
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

from frontdesk.web.paths import GATEWAY_MCP, RESOURCE_METADATA
from tests.signin.support import REGISTER, REVOKE, approve
from tests.support.clients import Client
from tests.support.processes import free_port, listening, running, wait_until
from tests.support.tools import tool

CALLS = {
    "/mcp": {"name": "list_pages", "arguments": {}},
    GATEWAY_MCP: {"name": "frontdesk_list_open_capabilities", "arguments": {}},
}
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


def follow_consent(url, key):
    """Take the browser all the way back to the client, and return the client's id."""
    page = httpx.get(url, follow_redirects=True, trust_env=False, timeout=120)
    httpx.get(approve(str(page.url), key), trust_env=False)
    return page.url.params["client_id"]


def check_python_client(origin, route, key):
    """Sign in and call a tool. Then revoke the access token, so that the client must refresh to call again."""
    consent_pages, tokens = [], []

    async def open_url(url):
        consent_pages.append(asyncio.create_task(asyncio.to_thread(follow_consent, url, key)))

    async def note_token(request):
        if "authorization" in request.headers:
            tokens.append(request.headers["authorization"].removeprefix("Bearer "))

    async def visit():
        auth = BrowserAuth("Python", open_url=open_url)
        async with (
            httpx2.AsyncClient(auth=auth, timeout=120, event_hooks={"request": [note_token]}) as http,
            mcp.Client(streamable_http_client(origin + route, http_client=http)) as client,
        ):
            first = await client.call_tool(**CALLS[route])
            client_id = await consent_pages[0]
            Client(origin).post(REVOKE, data={"token": tokens[-1], "client_id": client_id}).raise_for_status()
            return [first, await client.call_tool(**CALLS[route])]

    assert [result.is_error for result in asyncio.run(visit())] == [False, False]
    assert (len(consent_pages), len(set(tokens))) == (1, 2)


def check_typescript_client(origin, route, key, package):
    program = Path(__file__).with_name("client.mjs").read_text(encoding="utf-8")
    with running(
        node(program, package, origin + route, json.dumps(CALLS[route])), cwd=tool("signin"), **PIPES
    ) as client:
        output, _ = client.communicate(approve(client.stdout.readline().strip(), key) + "\n", timeout=120)
    seen = json.loads(output)
    assert [bool(result.get("isError")) for result in seen["results"]] == [False, False]
    assert seen["refreshTokens"] == 2


def node(program, *arguments):
    """The command for a program whose imports are found in the folder that it runs in."""
    return [tool("node/bin/node"), "--input-type=module", "--eval", program, *arguments]


def check_conformance(origin, key, folder):
    port, client = free_port(), Client(origin)
    [issuer] = client.get(RESOURCE_METADATA + GATEWAY_MCP).json()["authorization_servers"]
    registered = client.post(REGISTER, json={"redirect_uris": [f"http://127.0.0.1:{port}/callback"]}).json()
    suite = [tool("node/bin/node"), tool("conformance/node_modules/.bin/conformance"), "authorization", "--url", issuer]
    options = ["--client-id", registered["client_id"], "--resource", origin + GATEWAY_MCP, "--port", port]
    printed = ""
    with running([*suite, *options], cwd=folder, stderr=subprocess.STDOUT, **PIPES) as process:
        for line in process.stdout:
            printed += line
            address = re.search(r"http\S+/authorize\?\S+", line)
            if address:
                wait_until(lambda: listening(port))
                follow_consent(address[0], key)
        assert process.wait() == 0, printed
    for scenario in ["authorization-server-metadata-endpoint", "authorization-code-grant"]:
        assert re.search(rf"{scenario}: [1-9]\d* passed, 0 failed", printed), printed

"""Clients for HTTP, MCP, the command line and Lambda events."""

import asyncio
import io
import json
from base64 import b64encode
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import httpx

from frontdesk_cli.main import main


class _InProcess(httpx.BaseTransport):
    def __init__(self, app):
        self.transport = httpx.ASGITransport(app)

    def handle_request(self, request):
        async def exchange():
            reply = await self.transport.handle_async_request(request)
            body = b"".join([chunk async for chunk in reply.aiter_raw()])
            return httpx.Response(reply.status_code, headers=reply.headers, stream=httpx.ByteStream(body))

        request.read()
        return asyncio.run(exchange())


class Client(httpx.Client):
    """An HTTP and MCP client for a URL, or for an ASGI app in this process."""

    def __init__(self, target, *, mcp_route="/mcp", key=None, base_url="http://localhost"):
        in_process = not isinstance(target, str)
        super().__init__(
            base_url=base_url if in_process else target,
            transport=_InProcess(target) if in_process else None,
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=120,
            trust_env=False,
        )
        self.mcp_route = mcp_route

    def rpc(self, method, params=None):
        """The whole JSON-RPC reply."""
        return self.post(self.mcp_route, json=rpc_message(method, params)).json()

    def call(self, name, /, **arguments):
        """A tool's whole result."""
        reply = self.rpc("tools/call", {"name": name, "arguments": arguments})
        assert "result" in reply, reply
        return reply["result"]

    def text(self, name, /, **arguments):
        """The first text block of a tool that succeeded."""
        result = self.call(name, **arguments)
        assert not result.get("isError"), result
        return result["content"][0]["text"]

    def tool(self, name, /, **arguments):
        return json.loads(self.text(name, **arguments))

    def tool_error(self, name, /, **arguments):
        result = self.call(name, **arguments)
        assert result.get("isError"), result
        return result["content"][0]["text"]


def rpc_message(method, params=None):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}


class Run(NamedTuple):
    status: int
    out: str
    err: str


def run_cli(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    return Run(status, out.getvalue(), err.getvalue())


def lambda_event(method, path, body=None, headers=None, query="", host="abc123.execute-api.us-east-1.amazonaws.com"):
    """What an HTTP API sends to a function (payload 2.0). A body that is not bytes goes as JSON."""
    event = {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": query,
        "headers": {"host": host, "x-forwarded-proto": "https", "x-forwarded-port": "443"}
        | {name.lower(): value for name, value in (headers or {}).items()},
        "requestContext": {
            "domainName": host,
            "requestId": "request-1",
            "stage": "$default",
            "http": {"method": method, "path": path, "protocol": "HTTP/1.1", "sourceIp": "127.0.0.1"},
        },
        "isBase64Encoded": isinstance(body, bytes),
    }
    if body is not None:
        event["body"] = b64encode(body).decode() if isinstance(body, bytes) else json.dumps(body)
    return event

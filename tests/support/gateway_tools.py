"""Calling a gateway tool through the official MCP client."""

import asyncio

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from frontdesk.web.paths import GATEWAY_MCP


def call_tool(app, client, name, **arguments):
    """Call a tool with the key of `client`. Returns whether the result is an error, and its first text."""

    async def call():
        headers = {"Authorization": client.headers["authorization"]}
        async with (
            httpx2.AsyncClient(transport=httpx2.ASGITransport(app), headers=headers) as http,
            mcp.Client(streamable_http_client(f"http://localhost{GATEWAY_MCP}", http_client=http)) as session,
        ):
            try:
                result = await session.call_tool(f"frontdesk_{name}", arguments)
            except mcp.MCPError as error:
                return True, str(error)
            return bool(result.is_error), result.content[0].text

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(call())

"""The executor for one tool of a remote MCP server."""

import time
from base64 import b64decode
from dataclasses import dataclass, field
from typing import Any

from frontdesk.capabilities.declarations import ExecutorConfig
from frontdesk.capabilities.executors.base import Call
from frontdesk.capabilities.executors.connections import ConnectionPool
from frontdesk.capabilities.executors.credentials import CredentialCache
from frontdesk.capabilities.executors.errors import BackendError, BackendRefused, NotDelivered, OutcomeUnknown
from frontdesk.capabilities.executors.mcp_client import HandshakeRefused, McpClient, McpReply, McpSession
from frontdesk.capabilities.executors.service_calls import ServiceSecret, caller_headers, refusal, result_not_kept
from frontdesk.capabilities.job_files import JobFile, JobFiles
from frontdesk.capabilities.json_text import byte_size, compact_json
from frontdesk.capabilities.reports import MAX_REPORT_BYTES, Report
from frontdesk.capabilities.upstream.endpoints import McpTool, ServiceEndpoint
from frontdesk.capabilities.upstream.guards import UnsafeInput, with_fixed
from frontdesk.capabilities.upstream.styles import scalar_text
from frontdesk.capabilities.upstream.withheld import check_fields
from frontdesk.problems import Problem

MAX_SESSIONS = 1_000
MAX_INLINE_BASE64_CHARS = 8_000  # More would crowd a model's context, so it is stored as an asset.
# The protocol's status for a session that has ended is 404. Servers modelled on the reference one answer 400.
SESSION_ENDED_STATUSES = frozenset({400, 404})


@dataclass(frozen=True)
class McpExecutor:
    credentials: CredentialCache
    files: JobFiles
    stack_name: str
    _connections: ConnectionPool = field(default_factory=ConnectionPool, init=False)
    # A session can hold state, so callers in different resource domains never share one.
    _sessions: dict[tuple[str | None, ...], McpSession] = field(default_factory=dict, init=False)

    def execute(self, config: ExecutorConfig, call: Call, timeout: float) -> Report:
        if not isinstance(config, ServiceEndpoint) or config.tool is None:
            raise TypeError("This executor needs an MCP tool.")
        deadline = time.monotonic() + timeout
        try:
            check_fields(config, call.input or {})
            arguments = with_fixed("", call.input or {}, config.tool.fixed, config.fixed_names, call.caller)
        except UnsafeInput as problem:
            return refusal(problem)

        secret = ServiceSecret(self.credentials, config, deadline)
        headers = caller_headers(call, self.stack_name) | secret.headers
        client = McpClient(self._connections, config.url, headers, deadline)
        session_key = (config.url, config.secret, config.tool.protocol_version, call.caller.domain)
        try:
            reply = self._call_in_session(client, session_key, config.tool, arguments)
        except HandshakeRefused as refused:
            reply = refused.reply
            if reply.status >= 500:
                raise NotDelivered(str(refused)) from None
            if reply.status < 400:
                raise BackendRefused(str(refused)) from None
        return self._report(call, reply, secret)

    def _call_in_session(
        self, client: McpClient, session_key: tuple[str | None, ...], tool: McpTool, arguments: dict[str, Any]
    ) -> McpReply:
        session = self._sessions.get(session_key)
        if session:
            reply = _call_tool(client, session, tool, arguments)
            if not (session.id and reply.status in SESSION_ENDED_STATUSES and _has_ended(client, session)):
                return reply
            self._sessions.pop(session_key, None)
        try:
            session = client.open_session(tool.protocol_version)
        except OutcomeUnknown as error:
            raise NotDelivered(f"The handshake failed. {error}") from error
        if len(self._sessions) >= MAX_SESSIONS:
            self._sessions.clear()
        self._sessions[session_key] = session
        return _call_tool(client, session, tool, arguments)

    def _report(self, call: Call, reply: McpReply, secret: ServiceSecret) -> Report:
        if reply.status >= 300:
            return secret.report_for_status(reply.status, reply.body, reply.retry_after)
        if reply.error:
            return secret.failure("MCP_ERROR", f"{reply.error.get('message')} (JSON-RPC {reply.error.get('code')})")
        result = reply.result
        if result is None:
            raise OutcomeUnknown("The server's reply has no JSON-RPC response.")
        if result.get("resultType", "complete") != "complete":
            return secret.failure(
                "MCP_ERROR", "The tool wants further input or a task, which the gateway cannot relay."
            )

        content = result.get("content")
        if not isinstance(content, list):
            content = []
        blocks = [block for block in content if isinstance(block, dict)]
        if result.get("isError"):
            texts = [str(block["text"]) for block in blocks if "text" in block]
            return secret.failure("TOOL_ERROR", "\n".join(texts) or compact_json(result.get("structuredContent", "")))
        kept: dict[str, Any] = {"content": [self._with_file_stored(call, block, secret) for block in blocks]}
        if "structuredContent" in result:
            kept["structuredContent"] = result["structuredContent"]
        report = secret.success(kept)
        if byte_size(report.result) > MAX_REPORT_BYTES:
            return result_not_kept(f"Its result is over {MAX_REPORT_BYTES:,} bytes.")
        return report

    def _with_file_stored(self, call: Call, block: dict[str, Any], secret: ServiceSecret) -> dict[str, Any]:
        """Move a large image, sound or blob to an asset. It stays in the result if the caller cannot store it."""
        match block:
            case {"type": "image" | "audio", "data": str(data)}:
                described = block
            case {"type": "resource", "resource": {"blob": str(data)}}:
                described = block["resource"]
            case _:
                return block
        if len(data) <= MAX_INLINE_BASE64_CHARS:
            return block
        name = str(described.get("uri", "")).rpartition("/")[2]
        try:
            file = JobFile(name, str(described.get("mimeType", "")), b64decode(data))
            asset = self.files.save(call.caller, JobFile(*map(secret.redact, file)))
        except (Problem, ValueError):
            return block
        return {"type": "asset", "asset": asset}


def _has_ended(client: McpClient, session: McpSession) -> bool:
    """A tool that ran can answer with the same status, so the call is sent again only if a ping is refused too."""
    try:
        return client.request(session, "ping", {}, repeatable=True).status in SESSION_ENDED_STATUSES
    except BackendError:
        return False


def _call_tool(client: McpClient, session: McpSession, tool: McpTool, arguments: dict[str, Any]) -> McpReply:
    mirrored = {"Mcp-Name": tool.name}
    for header, path in tool.header_arguments.items():
        value: Any = arguments
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        if value is not None:
            mirrored[f"Mcp-Param-{header}"] = scalar_text(value)
    params = {"name": tool.name, "arguments": arguments}
    return client.request(session, "tools/call", params, repeatable=tool.idempotent, mirrored=mirrored)

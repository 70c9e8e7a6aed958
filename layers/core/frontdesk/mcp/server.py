"""An MCP server's tools and resources, and the JSON-RPC methods that serve them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol

from frontdesk import VERSION, trace
from frontdesk.mcp.messages import (
    BATCHING_VERSION,
    HANDSHAKE_VERSIONS,
    INTERNAL_ERROR,
    INVALID_PARAMS,
    META_PREFIX,
    METHOD_NOT_FOUND,
    RESOURCE_NOT_FOUND,
    VERSIONS,
    RpcError,
    RpcRequest,
)
from frontdesk.operations import Context, Effects, Operation
from frontdesk.problems import Problem, shorten

Result = dict[str, Any]

CACHE_MS = 30_000
CACHEABLE_METHODS = frozenset(
    {"server/discover", "tools/list", "resources/list", "resources/templates/list", "resources/read"}
)


class Resources(Protocol):
    def list(self, cursor: str | None) -> Result:
        """Return `resources`, and `nextCursor` unless this is the last page."""

    def read(self, uri: str) -> Result | None:
        """Return one entry of `contents`, or None when nothing is there."""


class ServerExtras(Protocol):
    """What a server offers that is read from storage, and so only when a request asks for it."""

    def instructions(self) -> str | None: ...

    def list_tools(self, cursor: str | None) -> Result:
        """Return further `tools`, and `nextCursor` unless this is the last page."""

    def call_tool(self, name: str, arguments: dict[str, Any]) -> Result | None:
        """Return the tool's result, or None if there is no such tool."""


@dataclass(frozen=True, slots=True)
class McpServer(Generic[Context]):
    """A server is made for each request, since the tools that it lists can depend on the caller."""

    name: str
    context: Context
    tools: Mapping[str, Operation[Context, Any, Any]]
    # These tools can be called, but `tools/list` leaves them out.
    unlisted_tools: Mapping[str, Operation[Context, Any, Any]] = field(default_factory=dict)
    resources: Resources | None = None
    instructions: str | None = None
    extras: ServerExtras | None = None
    # This says whether a shared cache may give one caller's results to another.
    public: bool = False
    # This is the HTTP status for a malformed message of the handshake era. The stateless era requires 400.
    malformed_status: int = 400

    def answer(self, request: RpcRequest) -> Result:
        handler = self._find_handler(request)
        trace.note(rpc=request.method)
        try:
            result = handler(self, request)
        except Problem as problem:
            trace.note(error=problem.code)
            code = INTERNAL_ERROR if problem.status >= 500 else INVALID_PARAMS
            raise RpcError(code, str(problem)) from problem
        if request.stateless:
            result |= {"resultType": "complete", "_meta": {f"{META_PREFIX}serverInfo": self.info}}
            if request.method in CACHEABLE_METHODS:
                result |= {"ttlMs": CACHE_MS, "cacheScope": "public" if self.public else "private"}
        return result

    def _find_handler(self, request: RpcRequest) -> "MethodHandler":
        handlers = STATELESS_METHODS if request.stateless else HANDSHAKE_METHODS
        lacks_resources = request.method.startswith("resources/") and self.resources is None
        if request.method not in handlers or lacks_resources:
            status = 404 if request.stateless else 200
            raise RpcError(METHOD_NOT_FOUND, f"Method not found: {shorten(request.method)}", status=status)
        return handlers[request.method]

    @property
    def info(self) -> dict[str, str]:
        return {"name": self.name, "version": VERSION}

    @property
    def features(self) -> Result:
        """The fields that the results of `initialize` and `server/discover` share."""
        # Declaring `listChanged` would make clients open a stream, which holds a function until it times out.
        features: Result = {"capabilities": {"tools": {}}}
        if self.resources:
            features["capabilities"]["resources"] = {}
        instructions = self.instructions
        if self.extras:
            instructions = self.extras.instructions()
        if instructions:
            features["instructions"] = instructions
        return features


def describe_tool(name: str, tool: Operation[Any, Any, Any]) -> Result:
    return {
        "name": name,
        "title": tool.title,
        "description": tool.description,
        "inputSchema": tool.input_schema,
        "annotations": describe_effects(tool.effects),
    }


def describe_effects(effects: Effects) -> Result:
    return {
        "readOnlyHint": effects.read_only,
        "destructiveHint": effects.destructive,
        "idempotentHint": effects.idempotent,
        "openWorldHint": effects.open_world,
    }


def _initialize(server: McpServer[Any], request: RpcRequest) -> Result:
    version = request.params.get("protocolVersion", BATCHING_VERSION)
    if version not in HANDSHAKE_VERSIONS:
        version = HANDSHAKE_VERSIONS[0]
    return {"protocolVersion": version, "serverInfo": server.info} | server.features


def _discover(server: McpServer[Any], request: RpcRequest) -> Result:
    return {"supportedVersions": VERSIONS} | server.features


def _list_tools(server: McpServer[Any], request: RpcRequest) -> Result:
    if request.params.get("cursor"):
        if server.extras is None:
            raise RpcError(INVALID_PARAMS, "Invalid cursor: all tools are on one page.")
        return server.extras.list_tools(_string_parameter(request, "cursor"))
    tools = [describe_tool(name, tool) for name, tool in server.tools.items()]
    if server.extras is None:
        return {"tools": tools}
    page = server.extras.list_tools(None)
    return page | {"tools": tools + page["tools"]}


def _call_tool(server: McpServer[Any], request: RpcRequest) -> Result:
    name = _string_parameter(request, "name")
    arguments = request.params.get("arguments", {})
    if not isinstance(arguments, dict):
        raise RpcError(INVALID_PARAMS, '"arguments" must be an object.')
    try:
        result = _run_tool(server, name, arguments)
    except Problem as problem:
        trace.note(error=problem.code)
        if problem.rpc_code is not None:
            raise RpcError(problem.rpc_code, problem.detail) from problem
        return text_result([str(problem)]) | {"isError": True}
    if result is None:
        raise RpcError(INVALID_PARAMS, f"Unknown tool: {shorten(name)}. Tools: {', '.join(server.tools)}.")
    return result


def _run_tool(server: McpServer[Any], name: str, arguments: dict[str, Any]) -> Result | None:
    tool = server.tools.get(name) or server.unlisted_tools.get(name)
    if tool:
        return text_result(tool.present(tool.call(server.context, arguments)))
    if server.extras:
        return server.extras.call_tool(name, arguments)
    return None


def text_result(blocks: Sequence[str]) -> Result:
    """Return text only, because a client that sees `structuredContent` hides the text blocks from its model."""
    return {"content": [{"type": "text", "text": text} for text in blocks]}


def _list_resources(server: McpServer[Any], request: RpcRequest) -> Result:
    if server.resources is None:
        return {}
    cursor = None
    if request.params.get("cursor") is not None:
        cursor = _string_parameter(request, "cursor")
    return server.resources.list(cursor)


def _read_resource(server: McpServer[Any], request: RpcRequest) -> Result:
    uri = _string_parameter(request, "uri")
    contents = server.resources.read(uri) if server.resources else None
    if contents is None:
        code = INVALID_PARAMS if request.stateless else RESOURCE_NOT_FOUND
        raise RpcError(code, f"Resource not found: {shorten(uri)}", data={"uri": uri})
    return {"contents": [contents]}


def _string_parameter(request: RpcRequest, name: str) -> str:
    value = request.params.get(name)
    if not isinstance(value, str):
        raise RpcError(INVALID_PARAMS, f'"{name}" must be a string.')
    return value


MethodHandler = Callable[[McpServer[Any], RpcRequest], Result]

_COMMON_METHODS: dict[str, MethodHandler] = {
    "tools/list": _list_tools,
    "tools/call": _call_tool,
    "resources/list": _list_resources,
    "resources/read": _read_resource,
    "resources/templates/list": lambda server, request: {"resourceTemplates": []},
    # Only prompts and templates have arguments to complete, and we have neither.
    "completion/complete": lambda server, request: {"completion": {"values": [], "hasMore": False}},
}
HANDSHAKE_METHODS = _COMMON_METHODS | {"initialize": _initialize, "ping": lambda server, request: {}}
STATELESS_METHODS = _COMMON_METHODS | {"server/discover": _discover}

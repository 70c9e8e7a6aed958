"""Reading a remote MCP server's tools."""

import json
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

from build_index.diagnostics import SourceError
from build_index.openapi.parsing import SpecFile, parse_file
from build_index.openapi.references import Resolver, no_other_files
from build_index.openapi.values import as_items, as_mapping, as_text
from frontdesk.capabilities.executors.connections import ConnectionPool
from frontdesk.capabilities.executors.errors import BackendError
from frontdesk.capabilities.executors.mcp_client import HandshakeRefused, McpClient, McpReply, McpSession
from frontdesk.capabilities.upstream.endpoints import McpTool
from frontdesk.mcp.messages import HANDSHAKE_VERSIONS, STATELESS_VERSION
from frontdesk_cli.capabilities.importing.candidates import Importable, NotImportable, ServiceError, ServiceOffer
from frontdesk_cli.capabilities.importing.declaration import ServiceDeclaration
from frontdesk_cli.capabilities.importing.inputs import fitted_input_schema, fixed_properties
from frontdesk_cli.capabilities.importing.operations import HEADER_NAME
from frontdesk_cli.capabilities.importing.schemas import JsonSchema, SchemaConverter
from frontdesk_cli.capabilities.importing.withheld import field_rules

TIMEOUT_SECONDS = 120
MAX_PAGES = 1_000


def read_mcp(service: ServiceDeclaration, headers: dict[str, str]) -> ServiceOffer:
    """Raises ServiceError."""
    with closing(ConnectionPool()) as connections:
        client = McpClient(connections, service.address, headers, time.monotonic() + TIMEOUT_SECONDS)
        try:
            session = client.open_session(_preferred_version(client))
            tools = {as_text(tool.get("name")): tool for tool in _list_tools(client, session)}
            client.close_session(session)
        except HandshakeRefused as refused:
            raise _refusal("initialize", refused.reply) from refused
        except BackendError as error:
            raise ServiceError("mcp", str(error)) from error

    offer = ServiceOffer()
    for name, tool in tools.items():
        offer.candidates.append(Importable(name, name, partial(_tool_fields, service, offer, session.version, tool)))
    return offer


def _preferred_version(client: McpClient) -> str:
    """Prefer the stateless era, which needs no handshake. An older server refuses the question in some way."""
    reply = client.request(McpSession(STATELESS_VERSION), "server/discover", {}, repeatable=True)
    if STATELESS_VERSION in as_items((reply.result or {}).get("supportedVersions")):
        return STATELESS_VERSION
    return HANDSHAKE_VERSIONS[0]


def _list_tools(client: McpClient, session: McpSession) -> Iterator[dict[str, Any]]:
    params: dict[str, Any] = {}
    for _ in range(MAX_PAGES):
        reply = client.request(session, "tools/list", params, repeatable=True)
        if reply.result is None:
            raise _refusal("tools/list", reply)
        yield from map(as_mapping, as_items(reply.result.get("tools")))
        if not reply.result.get("nextCursor"):
            return
        params = {"cursor": reply.result["nextCursor"]}
    raise ServiceError("mcp", f"Its list of tools does not end after {MAX_PAGES:,} pages.")


def _refusal(method: str, reply: McpReply) -> ServiceError:
    """The server's own words are left out, since they can quote the secret."""
    advice = "Is this its Streamable HTTP endpoint?"
    if reply.status in {401, 403}:
        advice = "Check `secret` and `header`."
    return ServiceError("mcp", f"The server answered {method} with status {reply.status} and no result. {advice}")


def _tool_fields(
    service: ServiceDeclaration, offer: ServiceOffer, version: str, tool: dict[str, Any]
) -> dict[str, Any]:
    name = tool.get("name")
    if not name or not isinstance(name, str):
        raise NotImportable("it has no name")
    if as_mapping(tool.get("execution")).get("taskSupport") == "required":
        raise NotImportable("it runs only as an MCP task")
    try:
        file = SpecFile(name, "inputSchema.json", json.dumps(as_mapping(tool.get("inputSchema"))))
        written = parse_file(file)
        references = Resolver(file, written, no_other_files)
        fixed = fixed_properties(service, references, written)
        rules = field_rules(references, written)

        def build(converter: SchemaConverter) -> JsonSchema:
            schema = converter.convert(written, dict.fromkeys(fixed))
            schema["type"] = "object"
            # Properties that only a member of allOf or anyOf has are repeated, so that every client shows them.
            if schema.keys() & {"allOf", "anyOf"}:
                shared: JsonSchema = {key: {} for key in _names_in_members(schema)}
                schema["properties"] = shared | schema.get("properties", {})
            return schema

        input_schema = fitted_input_schema(build, references, offer, name)
    except SourceError as error:
        raise NotImportable(error.message) from error

    # The protocol's defaults are the cautious ones.
    hints = as_mapping(tool.get("annotations"))
    read_only = hints.get("readOnlyHint") is True
    idempotent = read_only or hints.get("idempotentHint") is True
    frozen = McpTool(
        name=name,
        protocol_version=version,
        idempotent=idempotent,
        fixed={argument: service.fixed[fixed_name] for argument, fixed_name in fixed.items()},
        header_arguments=dict(_header_arguments(written, [])),
    )
    return {
        "displayName": as_text(tool.get("title") or hints.get("title")) or name,
        "description": as_text(tool.get("description")),
        "inputSchema": input_schema,
        "idempotent": idempotent,
        "readOnly": read_only,
        "destructive": not read_only and hints.get("destructiveHint") is not False,
        "executor": {"tool": frozen, "fieldRules": rules},
    }


def _names_in_members(schema: JsonSchema) -> Iterator[str]:
    for member in (*schema.get("allOf", []), *schema.get("anyOf", [])):
        yield from member.get("properties", {})
        yield from _names_in_members(member)


def _header_arguments(schema: Any, path: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each header that the schema asks for with `x-mcp-header`, and the path of its argument (SEP-2243)."""
    for name, value in as_mapping(as_mapping(schema).get("properties")).items():
        header = as_text(as_mapping(value).get("x-mcp-header"))
        if header and not HEADER_NAME.fullmatch(header):
            raise NotImportable(f"{header!r} cannot be the name of a header")
        if header:
            yield header, [*path, name]
        yield from _header_arguments(value, [*path, name])

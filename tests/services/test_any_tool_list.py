"""Whatever an MCP server lists, importing it never crashes, loses no tool in silence, and keeps `fixed`."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontdesk.capabilities.upstream.capability import ServiceCapability
from frontdesk.capabilities.upstream.guards import UnsafeInput
from frontdesk.mcp.messages import STATELESS_VERSION
from frontdesk_cli.capabilities.importing.declaration import ServiceDeclaration
from frontdesk_cli.capabilities.importing.service import import_service
from tests.services.test_any_description import CALLER, JUNK, NAMES, SCHEMAS
from tests.support.services import loopback_service

TEXTS = st.sampled_from(["find", "Find", "find all", "find_all", "é", "猫", "-", " ", "a" * 200, "a\nb\0", "\ud83d"])
ARGUMENTS = SCHEMAS | st.fixed_dictionaries({"x-mcp-header": NAMES | JUNK}) | st.just({"$ref": "#/$defs/Node"})
INPUTS = st.fixed_dictionaries(
    {"properties": st.dictionaries(NAMES | TEXTS, ARGUMENTS, max_size=3)},
    optional={"$defs": st.fixed_dictionaries({"Node": ARGUMENTS}), "required": st.lists(NAMES, max_size=2) | JUNK},
)
HINTS = st.dictionaries(st.sampled_from(["title", "readOnlyHint", "idempotentHint", "destructiveHint"]), JUNK)
TOOLS = st.fixed_dictionaries(
    {"name": TEXTS | JUNK, "inputSchema": INPUTS | SCHEMAS},
    optional={
        "title": TEXTS | JUNK,
        "description": TEXTS | JUNK,
        "annotations": HINTS | JUNK,
        "execution": st.just({"taskSupport": "required"}) | JUNK,
    },
)
PAGES = st.lists(st.lists(TOOLS | JUNK, max_size=3) | JUNK, min_size=1, max_size=2)
# With this tool in every list, an import that fails as a whole is at fault.
SOUND_TOOL = {"name": "sound", "inputSchema": {"properties": {"tenant": {"type": "string"}}}}


@pytest.fixture(scope="module")
def import_tools():
    def answer(exchange):
        message = json.loads(exchange.body)
        result = {"supportedVersions": [STATELESS_VERSION]}
        if message["method"] == "tools/list":
            number = int(message["params"].get("cursor", 0))
            result = {"tools": server.pages[number]}
            if number + 1 < len(server.pages):
                result["nextCursor"] = str(number + 1)
        exchange.reply(200, {"jsonrpc": "2.0", "id": message["id"], "result": result}, Connection="close")

    def import_tools(pages, **fields):
        server.pages, server.requests = pages, []
        return import_service(ServiceDeclaration(name="crm", mcp=server.url, **fields), Path(), None)

    with loopback_service(answer) as server:
        yield import_tools


@given(PAGES, st.sampled_from([{}, {"tenant": "{caller.organisation}"}]))
def test_each_tool_is_imported_with_all_that_is_fixed_or_skipped_with_a_reason(import_tools, pages, fixed):
    imported = import_tools([*pages, [SOUND_TOOL]], fixed=fixed)
    "\n".join(imported.report()).encode()
    capabilities = [ServiceCapability.model_validate_json(each.to_json()) for each in imported.capabilities]
    assert len({capability.capability_key for capability in capabilities}) == len(capabilities)

    tools = [tool for page in pages if isinstance(page, list) for tool in page if isinstance(tool, dict)]
    names = {tool["name"].replace("\ud83d", "\ufffd") for tool in tools if isinstance(tool.get("name"), str)}
    called = {capability.executor.tool.name for capability in capabilities}
    assert "sound" in called
    assert {name.strip() for name in names} <= {name.strip() for name in called | imported.skipped.keys()}

    for capability in capabilities:
        assert capability.input_schema["type"] == "object"
        assert set(capability.executor.fixed_values.values()) == set(fixed.values())
        assert not fixed.keys() & capability.input_schema.get("properties", {}).keys()
        with suppress(UnsafeInput):
            capability.check_request({"a": "1", "b": {"a": [1]}}, CALLER)
        if fixed:
            with pytest.raises(UnsafeInput):
                capability.check_request({"tenant": "rival"}, CALLER)

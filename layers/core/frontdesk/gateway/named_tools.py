"""What the owner adds to the gateway's MCP server: instructions, and the capabilities that have `tools: true`."""

import re
from base64 import b64encode
from contextlib import suppress
from dataclasses import replace
from typing import Any

from frontdesk import trace
from frontdesk.capabilities.declarations import Capability
from frontdesk.capabilities.json_text import byte_size, compact_json
from frontdesk.capabilities.registry import CATALOG_KEY, CatalogState
from frontdesk.capabilities.tools import ExecuteArguments, execute_open_capability
from frontdesk.capabilities.views import Execution
from frontdesk.gateway.context import CallerContext
from frontdesk.mcp.server import Result, describe_effects, text_result
from frontdesk.models import decode_json_string
from frontdesk.paging import MAX_PROGRAM_REPLY_BYTES, decode_offset, encode_cursor, take_within_budget
from frontdesk.problems import Problem

MAX_LIST_BYTES = 3_000_000  # Some clients read only the first page, so it is as large as Lambda allows.
MAX_SHOWN_IMAGE_BYTES = 2_500_000  # For all images of one result.
MAX_ARGUMENT_NAME_CHARS = 64
# Model APIs refuse a whole conversation if one tool's argument has another character in its name.
NOT_IN_AN_ARGUMENT_NAME = re.compile(r"[^a-zA-Z0-9_.-]")


class NamedTools:
    """The capability `orders.list-orders` is the tool `orders_list-orders`. Its key has one dot and no underscore."""

    def __init__(self, context: CallerContext) -> None:
        self.context = context

    def instructions(self) -> str | None:
        return self._catalog_state().instructions

    def list_tools(self, cursor: str | None) -> Result:
        state = self._catalog_state()
        capabilities = self.context.capabilities.catalog.tools(self.context.caller.grants, state)
        listing = f"tools {state.revision}"
        start = 0
        if cursor:
            start = decode_offset(listing, cursor, range(len(capabilities)))
        described = map(self._describe, capabilities[start:])
        tools, has_more = take_within_budget(described, lambda tool: byte_size(compact_json(tool)), MAX_LIST_BYTES)
        page: Result = {"tools": tools}
        if has_more:
            page["nextCursor"] = encode_cursor(listing, start + len(tools))
        return page

    def call_tool(self, name: str, arguments: dict[str, Any]) -> Result | None:
        context = self.context
        key = name.replace("_", ".", 1)
        if not context.caller.may(key):
            return None
        capability = context.capabilities.registry.declared(key, context.reader)
        if capability is None or capability.tool_effects is None:
            return None
        trace.note(operation=execute_open_capability.name)
        is_relayed = capability.executor.kind == "mcp"
        if is_relayed:
            # The server has already shaped its result for a model, and an image is of no use in pieces.
            context = replace(context, max_result_bytes=MAX_PROGRAM_REPLY_BYTES)
        request = ExecuteArguments(capability_key=key, input=_input_for(capability, arguments))
        execution = execute_open_capability.run(context, request)
        return self._present(execution, is_relayed=is_relayed)

    def _catalog_state(self) -> CatalogState:
        return CatalogState.of(self.context.reader.get((self.context.services.access_table, CATALOG_KEY)))

    def _describe(self, capability: Capability) -> Result:
        name = capability.capability_key
        if not self.context.services.settings.dotted_tool_names:
            name = name.replace(".", "_")
        effects = capability.tool_effects or execute_open_capability.effects
        return {
            "name": name,
            "title": capability.display_name,
            "description": capability.description,
            "inputSchema": _tool_schema(capability.input_schema),
            "annotations": describe_effects(effects),
        }

    def _present(self, execution: Execution, *, is_relayed: bool) -> Result:
        """Give the result alone, as the service would. A task is shown as `execute_open_capability` shows it."""
        if execution.task_id:
            return text_result(execute_open_capability.present(execution))
        if not is_relayed:
            blocks = [compact_json(execution.result)]
            if execution.headers:
                blocks.append(compact_json({"headers": execution.headers}))
            return text_result(blocks)
        content = self._with_images_shown(execution.result["content"])
        if "structuredContent" in execution.result and not any(block.get("type") == "text" for block in content):
            content.append({"type": "text", "text": compact_json(execution.result["structuredContent"])})
        return {"content": content}

    def _with_images_shown(self, blocks: list[Result]) -> list[Result]:
        """A file that became an asset is described in text. If it is an image, the model is shown it too."""
        shown = []
        bytes_left = MAX_SHOWN_IMAGE_BYTES
        for block in blocks:
            if block.get("type") != "asset":
                shown.append(block)
                continue
            asset = block.get("asset", {})
            shown.append({"type": "text", "text": compact_json(asset)})
            if asset.get("mimeType", "").startswith("image/"):
                # The job has run, and the text names the asset, so a failure to read it is no reason to fail.
                with suppress(Problem):
                    _, image = self.context.assets.read_file(self.context.asset_scope, asset["assetId"], bytes_left)
                    bytes_left -= len(image)
                    shown.append({"type": "image", "mimeType": asset["mimeType"], "data": b64encode(image).decode()})
        return shown


def _argument_names(schema: dict[str, Any]) -> dict[str, str]:
    """Return the tool's name for each property of the input, such as `page_size_` for `page[size]`."""
    properties = schema.get("properties", {})
    names: dict[str, str] = {}
    for name in properties:
        valid = NOT_IN_AN_ARGUMENT_NAME.sub("_", name)[:MAX_ARGUMENT_NAME_CHARS]
        if valid != name and (not valid or valid in properties or valid in names.values()):
            valid = f"{valid[: MAX_ARGUMENT_NAME_CHARS - 8]}_{len(names)}"
        names[name] = valid
    return names


def _tool_schema(schema: dict[str, Any]) -> dict[str, Any]:
    names = _argument_names(schema)
    # Model APIs refuse these at the top of a schema. The input is still checked against them.
    renamed = {keyword: value for keyword, value in schema.items() if keyword not in {"allOf", "anyOf", "enum"}}
    renamed["properties"] = {names[name]: value for name, value in schema.get("properties", {}).items()}
    if "required" in schema:
        renamed["required"] = [names.get(name, name) for name in schema["required"]]
    return renamed


def _input_for(capability: Capability, arguments: dict[str, Any]) -> dict[str, Any]:
    properties = capability.input_schema.get("properties", {})
    input_names = {argument: name for name, argument in _argument_names(capability.input_schema).items()}
    value = {}
    for argument, given in arguments.items():
        name = input_names.get(argument, argument)
        # Some clients send an object or a list as JSON inside a string.
        if properties.get(name, {}).get("type") in ("object", "array"):
            given = decode_json_string(given)
        value[name] = given
    return value

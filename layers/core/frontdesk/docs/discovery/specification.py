"""The OpenAPI document of the docs routes."""

from frontdesk.docs import api
from frontdesk.docs.discovery.site import LLMS, LLMS_FULL, READABILITY, DiscoverySite
from frontdesk.docs.resources import MARKDOWN
from frontdesk.mcp.messages import BATCHING_VERSION
from frontdesk.mcp.transport import MAX_BATCH
from frontdesk.web.openapi import SCHEMAS, TEXT, Json, openapi_document, responses
from frontdesk.web.routes import JSON

TAGS = {
    "Search": ["searchDocs"],
    "Pages": ["listPages", "getPage"],
    "Navigation": ["getNavigation"],
    "Markdown": ["getPageMarkdown", "getLlmsTxt", "getLlmsFullTxt"],
    "Discovery": ["getAgentReadability"],
    "MCP": ["mcp"],
}
OBJECT: Json = {"type": "object"}
RPC_SCHEMAS: Json = {
    "JsonRpcRequest": {
        "type": "object",
        "properties": {
            "jsonrpc": {"const": "2.0"},
            "id": {"type": ["string", "integer"], "description": "Left out of a notification."},
            "method": TEXT | {"examples": ["tools/list"]},
            "params": {"type": ["object", "null"]},
        },
        "required": ["jsonrpc", "method"],
    },
    "JsonRpcResponse": {
        "type": "object",
        "properties": {
            "jsonrpc": {"const": "2.0"},
            "id": {"type": ["string", "integer", "null"]},
            "result": OBJECT,
            "error": OBJECT | {"properties": {"code": {"type": "integer"}, "message": TEXT}},
        },
        "required": ["jsonrpc", "id"],
    },
}


def openapi(site: DiscoverySite) -> Json:
    title = site.settings.title
    paths = _text_paths()
    if site.mcp_url:
        paths[site.settings.mcp.route] = {"post": _mcp()}
    document = openapi_document(
        f"{title} API",
        "Search and read the docs. A failure is an RFC 9457 problem that says what to try next.",
        site.server or "",
        api.OPERATIONS,
        keyed=site.private,
        paths=paths,
    )
    if site.mcp_url:
        document["components"]["schemas"] |= RPC_SCHEMAS
    entries = [entry for item in document["paths"].values() for entry in item.values()]
    for entry in entries:
        entry["tags"] = [tag for tag, names in TAGS.items() if entry["operationId"] in names]
    return document | {
        "tags": [{"name": tag} for tag in TAGS if site.mcp_url or tag != "MCP"],
        "externalDocs": {"description": title, "url": f"{site.website}/"},
    }


def _text_paths() -> dict[str, Json]:
    def get(name: str, summary: str, answers: Json, *parameters: Json) -> Json:
        answers["307"] = {"description": "The reply is too large to send, and is at the Location for a while."}
        return {"get": {"operationId": name, "summary": summary, "parameters": parameters, "responses": answers}}

    route = {
        "name": "route",
        "in": "path",
        "required": True,
        "schema": api.get_page.input_schema["properties"]["route"],
    }
    return {
        "/{route}.md": get("getPageMarkdown", "Get a page as Markdown", responses(TEXT, MARKDOWN), route),
        LLMS: get("getLlmsTxt", "Get a line for each page", responses(TEXT, "text/plain")),
        LLMS_FULL: get("getLlmsFullTxt", "Get every page in one file", responses(TEXT, "text/plain")),
        READABILITY: get("getAgentReadability", "Get the address of everything for agents", responses(OBJECT)),
    }


def _mcp() -> Json:
    message = {"$ref": f"{SCHEMAS}JsonRpcRequest"}
    reply = {"$ref": f"{SCHEMAS}JsonRpcResponse"}
    about = f"A batch, in protocol version {BATCHING_VERSION} only. A member that is not a request gets its own error."
    batch = {"type": "array", "items": {}, "minItems": 1, "maxItems": MAX_BATCH, "description": about}
    replies = {"oneOf": [reply, {"type": "array", "items": reply}]}
    errors = {str(status): responses(reply, status=status)[str(status)] for status in (400, 404, 413)}
    return {
        "operationId": "mcp",
        "summary": "Call the MCP server",
        "description": "Stateless Streamable HTTP with JSON replies. No handshake is needed first.",
        "requestBody": {"required": True, "content": {JSON: {"schema": {"oneOf": [message, batch]}}}},
        "responses": {"202": {"description": "A notification was accepted."}} | errors | responses(replies),
    }

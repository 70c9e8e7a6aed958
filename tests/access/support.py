import json

from werkzeug.wrappers import Response

from frontdesk.access.holders import HolderId, HolderKind
from frontdesk.web.paths import GATEWAY_MCP
from tests.support.clients import rpc_message

ACME = HolderId.of_organisation("acme")
WEB = HolderId("acme", HolderKind.APP, "web")
ENTRY = "frontdesk-mcp-server"
DOCS = "frontdesk-docs"
RECORDS = "/api/open/v1/capabilities/application-data-service/execute"


def ping(client):
    return client.post(GATEWAY_MCP, json=rpc_message("ping"))


def put_record(client, key="note", value="kept", **fields):
    return client.post(RECORDS, json={"input": {"action": "put", "key": key, "value": value, **fields}})


def problem_of(reply):
    """The problem document, which an MCP route sends as the data of a JSON-RPC error."""
    body = reply.json()
    return body["error"]["data"] if "jsonrpc" in body else body


def outcome(reply):
    """The status, with the problem's code if there is one."""
    return reply.status_code if reply.is_success else (reply.status_code, problem_of(reply)["code"])


def dynamodb_says(document, status=200):
    return Response(json.dumps(document), status, content_type="application/x-amz-json-1.0")


def dynamodb_fails(code, **members):
    return dynamodb_says({"__type": f"com.amazonaws.dynamodb.v20120810#{code}", "message": code, **members}, 400)


def stored_items(gateway):
    return gateway.services.dynamodb.scan(TableName=gateway.services.settings.access_table)["Items"]


def succeed(gateway, *arguments):
    run = gateway.cli(*arguments)
    assert run.status == 0, run.err
    return run.out


def as_json(gateway, *arguments):
    return json.loads(succeed(gateway, *arguments, "--json"))

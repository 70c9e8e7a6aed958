import json

import urllib3
from werkzeug.wrappers import Response

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from frontdesk.access.ledger import ExecutionOutcome
from tests.access.support import as_json, put_record, succeed
from tests.support.capabilities import EXECUTE


def outcomes(gateway, *arguments):
    """The outcome counters that are not zero, summed over every row of `frontdesk usage`."""
    rows = as_json(gateway, "usage", *arguments)
    totals = {outcome.value: sum(row[outcome] for row in rows) for outcome in ExecutionOutcome}
    return {name: total for name, total in totals.items() if total}


def send_writes_twice(action, request):
    """An interceptor that does what botocore does when the answer to a write is lost."""
    if action not in {"PutItem", "UpdateItem", "TransactWriteItems"} or "X-Repeat" in request.headers:
        return None
    send_to_emulator(request)
    return send_to_emulator(request)


def send_to_emulator(request):
    headers = dict(request.headers) | {"X-Repeat": "1"}
    reply = urllib3.request("POST", request.url, headers=headers, body=request.get_data())
    return Response(reply.data, reply.status)


def everything(gateway):
    """Every item of every table, and every object version and open upload of every bucket, as text."""
    outputs, s3 = gateway.admin.stack.outputs, gateway.services.client("s3")
    found = set()
    for name in [name for name in outputs if name.endswith("Table")]:
        for page in gateway.services.dynamodb.get_paginator("scan").paginate(TableName=outputs[name]):
            found |= {f"{name} {json.dumps(item, sort_keys=True)}" for item in page["Items"]}
    for name in [name for name in outputs if name.endswith("Bucket")]:
        listing = s3.list_object_versions(Bucket=outputs[name]) | s3.list_multipart_uploads(Bucket=outputs[name])
        for kind in ("Versions", "DeleteMarkers", "Uploads"):
            found |= {f"{name} {kind} {entry['Key']} {entry.get('VersionId')}" for entry in listing.get(kind, [])}
    return found


def add_customer(gateway, org):
    """Store one of everything for an organisation, and return a client of its app. `job` must be async."""
    grants = ("job", DATA_SERVICE, ASSET_SERVICE)
    client = gateway.client(*grants, org=org, limits={"minute": 99, "month": 99})
    succeed(gateway, "org", "limit", org, "--quota", "99/day")
    put_record(client, value=f"{org} note")
    for action in ({"action": "put", "value": 1}, {"action": "delete"}):
        client.tool(EXECUTE, capabilityKey=DATA_SERVICE, input={"key": "gone"} | action)
    put_record(gateway.client(DATA_SERVICE, org=org, agent="ada"))
    put_record(gateway.client(DATA_SERVICE, org=org, admin=True), scope="team")
    client.tool("frontdesk_create_asset", contentBase64="aGk=", fileName="../kept.txt")
    deleted = client.tool("frontdesk_create_asset", contentBase64="Z29uZQ==", fileName="gone.txt")
    client.tool("frontdesk_delete_asset", assetId=deleted["assetId"])
    client.tool("frontdesk_start_upload", fileName="open.bin", size=10)
    client.tool(EXECUTE, capabilityKey="job", input={"text": org * 50_000}, idempotencyKey="first")
    gateway.work()
    client.tool(EXECUTE, capabilityKey="job", input={"text": "waiting"})
    return client

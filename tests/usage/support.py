import httpx
from werkzeug.wrappers import Response

from frontdesk.access.caller import DATA_SERVICE
from frontdesk.access.ledger import ExecutionOutcome
from tests.access.support import as_json
from tests.support.capabilities import API

RECORDS = f"{API}/capabilities/{DATA_SERVICE}/execute"


def outcomes(gateway, *arguments):
    """The outcome counters that are not zero, summed over every row of `frontdesk usage`."""
    rows = as_json(gateway, "usage", *arguments)
    totals = {outcome.value: sum(row[outcome] for row in rows) for outcome in ExecutionOutcome}
    return {name: total for name, total in totals.items() if total}


def put_record(client, key="note", value="kept", **fields):
    return client.post(RECORDS, json={"input": {"action": "put", "key": key, "value": value, **fields}})


def send_writes_twice(action, request):
    """An interceptor that does what botocore does when the answer to a write is lost."""
    if action not in {"PutItem", "UpdateItem", "TransactWriteItems"} or "X-Repeat" in request.headers:
        return None
    headers = dict(request.headers) | {"X-Repeat": "1"}
    replies = [httpx.post(request.url, headers=headers, content=request.get_data(), trust_env=False) for _ in range(2)]
    return Response(replies[-1].content, replies[-1].status_code)

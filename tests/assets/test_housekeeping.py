"""Finding unfinished uploads, sweeping them, and sharing one organisation's storage totals."""

import json
from base64 import b64encode

import pytest
from werkzeug.wrappers import Response

from frontdesk.access.caller import DATA_SERVICE
from frontdesk.assets.items import upload_key
from frontdesk.tables import Update, calls, sweeping
from tests.assets.support import API, HOUR, MIB, Upload, asset_client, bytes_reserved, create, ok, refusal, start
from tests.support.capabilities import EXECUTE
from tests.support.clients import lambda_event

LAMBDA_EVENT_BYTES = 6 * 2**20


def open_uploads(client, **query):
    return ok(client.get(f"{API}/uploads", params=query))


def test_only_the_domains_unfinished_uploads_are_listed_a_page_at_a_time(gateway, client):
    unfinished = {Upload(client, b"hello").id for _ in range(3)}
    ok(Upload(client, b"done").send().complete())
    ok(Upload(client, b"aborted").abort())
    ok(create(client))
    Upload(asset_client(gateway, app="other"), b"theirs")

    first = open_uploads(client, limit=2)
    second = open_uploads(client, limit=2, cursor=first["nextCursor"])
    uploads = first["uploads"] + second["uploads"]
    assert (sorted(upload["uploadId"] for upload in uploads), "nextCursor" in second) == (sorted(unfinished), False)
    assert uploads[0].keys() == {"uploadId", "fileName", "size", "expiresAt"}
    assert (uploads[0]["fileName"], uploads[0]["size"]) == ("talk.mp4", 5)


def test_an_upload_that_cannot_be_read_does_not_stop_the_sweep(gateway, client, clock):
    damaged, _ = Upload(client, b"damaged"), Upload(client, b"hello")
    gateway.services.work_table.update(Update(upload_key("acme/app/web", damaged.id), {"description": "{", "dueAt": 1}))
    clock.advance(2 * HOUR)
    gateway.sweep()
    assert bytes_reserved(gateway) == len(b"damaged")


def test_a_sweep_that_runs_out_of_time_leaves_the_rest_to_the_next(gateway, client, clock, monkeypatch):
    monkeypatch.setattr(sweeping, "MAX_SWEEP_SECONDS", 0)
    for _ in range(3):
        ok(start(client, 5))
    clock.advance(HOUR + 2)
    reserved = []
    for _ in range(3):
        gateway.sweep()
        reserved.append(bytes_reserved(gateway))
    assert reserved == [10, 5, 0]


def test_calls_outlast_a_burst_of_conflicts_on_their_organisations_totals(gateway, client, monkeypatch):
    monkeypatch.setattr(calls.random, "uniform", lambda shortest, longest: 0)
    cancelled = {"__type": "TransactionCanceledException", "CancellationReasons": [{"Code": "TransactionConflict"}]}
    transactions = []

    def let_every_fifteenth_through(action, request):
        if action != "TransactWriteItems":
            return None
        transactions.append(action)
        return Response(json.dumps(cancelled), 400) if len(transactions) % 15 else None

    data = gateway.client(DATA_SERVICE)
    gateway.emulator.intercept = let_every_fifteenth_through
    ok(client.delete(f"{API}/assets/{ok(create(client))['assetId']}"))
    ok(Upload(client, b"hello").abort())
    data.tool(EXECUTE, capabilityKey=DATA_SERVICE, input={"action": "put", "key": "k", "value": 1})
    # The assets take five transactions, the record one, and counting its execution one more.
    assert (bytes_reserved(gateway), len(transactions)) == (0, 7 * 15)
    assert not any(facts.get("fault") for facts in gateway.log)


@pytest.mark.parametrize(
    ("content_type", "fields", "fits"),
    [
        ("application/json", {"contentBase64": b64encode(bytes(4 * MIB)).decode()}, True),
        ("application/x-www-form-urlencoded", {"contentBase64": b64encode(bytes(4 * MIB)).decode()}, False),
        ("application/x-www-form-urlencoded", {"contentBase64": b64encode(bytes(3_500_000)).decode()}, True),
        ("application/json", {"contentBase64": "aGk=" + "\n" * 2_200_000}, False),
    ],
    ids=["4 MiB as JSON", "4 MiB from curl -d", "3.5 MB from curl -d", "many escapes"],
)
def test_a_request_is_accepted_only_if_it_would_fit_a_lambda_event(client, content_type, fields, fits):
    body = {"fileName": "a.bin"} | fields
    content = json.dumps(body).encode()
    event = lambda_event("POST", f"{API}/assets", body if content_type == "application/json" else content)
    assert (len(json.dumps(event)) < LAMBDA_EVENT_BYTES) == fits

    reply = client.post(f"{API}/assets", content=content, headers={"Content-Type": content_type})
    if fits:
        ok(reply)
    else:
        assert (refusal(reply), "start_upload" in reply.json()["resolution"]) == ((413, "BODY_TOO_LARGE"), True)

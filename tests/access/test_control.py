import json
import time

import pytest

from frontdesk.access.caller import DATA_SERVICE
from frontdesk.access.keys import id_of, primary_key_of
from frontdesk.web.paths import GATEWAY_API, GATEWAY_MCP
from tests.access.support import ACME, ENTRY, WEB, dynamodb_fails, dynamodb_says, outcome, ping, problem_of
from tests.support.clients import rpc_message

DATA = f"{GATEWAY_API}/capabilities/{DATA_SERVICE}"


def calls_for(gateway, request):
    gateway.emulator.calls.clear()
    request()
    return gateway.emulator.calls


@pytest.mark.parametrize("holder", [{}, {"agent": "ada"}, {"admin": True}], ids=str)
def test_authorising_takes_two_round_trips_then_one_and_limits_add_one(gateway, holder):
    plain, limited = gateway.client(**holder), gateway.client(limits={"minute": 9, "month": 99}, **holder)
    assert calls_for(gateway, lambda: ping(plain)) == ["GetItem", "BatchGetItem"]
    assert calls_for(gateway, lambda: ping(limited)) == ["GetItem", "BatchGetItem", "UpdateItem"]
    assert calls_for(gateway, lambda: ping(plain)) == ["BatchGetItem"]
    assert calls_for(gateway, lambda: ping(limited)) == ["BatchGetItem", "UpdateItem"]


def test_a_key_in_use_is_refused_once_its_item_is_gone_and_then_reads_nothing_else(gateway):
    key = gateway.key()
    client = gateway.client_with(key)
    assert outcome(ping(client)) == 200
    gateway.services.access_table.delete(primary_key_of(id_of(key)))
    assert outcome(ping(client)) == (401, "KEY_INVALID")
    assert calls_for(gateway, lambda: ping(client)) == ["GetItem"]


def test_every_read_is_consistent(gateway):
    client, sent = gateway.client(limits={"hour": 5}), {}

    def copy(action, request):
        sent[action] = request.get_json(force=True)

    gateway.emulator.intercept = copy
    assert outcome(ping(client)) == 200
    reads = [sent["GetItem"], *sent["BatchGetItem"]["RequestItems"].values()]
    assert [read["ConsistentRead"] for read in reads] == [True, True, True]


def test_a_refused_caller_causes_no_write_and_is_logged_without_the_key(gateway):
    revoked, no_entry = gateway.key(limits={"hour": 5}), gateway.key(app="rest", mcp=False, limits={"hour": 5})
    gateway.admin.keyring.revoke(gateway.admin.keyring.get(revoked))
    for key, code, calls in [
        (None, "KEY_MISSING", []),
        ("not a key", "KEY_INVALID", []),
        ("sk-frontdesk-" + "a" * 48, "KEY_INVALID", ["GetItem"]),
        (revoked, "KEY_REVOKED", ["GetItem"]),
        (no_entry, "ENTRY_NOT_GRANTED", ["GetItem", "BatchGetItem"]),
    ]:
        assert calls_for(gateway, lambda key=key: ping(gateway.client_with(key))) == calls
        assert gateway.log[-1]["error"] == code
    assert gateway.log[-1]["key_id"] == id_of(no_entry)
    assert "sk-frontdesk" not in json.dumps(gateway.log)


def test_a_key_that_shares_only_its_id_with_a_stored_one_is_refused(gateway):
    key = gateway.key()
    table = gateway.services.access_table
    table.put(table.get(primary_key_of(id_of(key))) | {"digest": id_of(key).ljust(64, "0")})
    assert outcome(ping(gateway.client_with(key))) == (401, "KEY_INVALID")


@pytest.mark.parametrize("header", ["bearer {}", "BEARER  {} ", "Bearer {}"])
def test_the_scheme_may_be_written_in_any_case(gateway, header):
    client = gateway.client_with(None)
    client.headers["Authorization"] = header.format(gateway.key())
    assert outcome(ping(client)) == 200


def test_a_401_says_how_to_send_a_key_and_one_in_the_query_does_not_count(gateway):
    key = gateway.key()
    reply = gateway.client_with(None).post(f"{GATEWAY_MCP}?access_token={key}", json=rpc_message("ping"))
    challenge = f'Bearer resource_metadata="http://localhost/.well-known/oauth-protected-resource{GATEWAY_MCP}"'
    assert (outcome(reply), reply.headers["www-authenticate"]) == ((401, "KEY_MISSING"), challenge)
    assert "Authorization: Bearer" in problem_of(reply)["resolution"]
    assert key not in reply.text + json.dumps(gateway.log)


def test_rest_needs_no_entry_grant_and_refuses_a_capability_with_403(gateway):
    client = gateway.client(DATA_SERVICE, mcp=False)
    assert (outcome(client.get(DATA)), outcome(ping(client))) == (200, (403, "ENTRY_NOT_GRANTED"))
    assert outcome(client.get(f"{GATEWAY_API}/assets")) == (403, "CAPABILITY_NOT_GRANTED")


def test_keys_and_grants_expire_when_read(gateway, clock):
    now = int(time.time())
    client = gateway.client(expires_at=now + 2000)
    gateway.admin.directory.grant(WEB, [ENTRY], now + 1000)
    assert outcome(ping(client)) == 200
    clock.advance(1000)
    assert outcome(ping(client)) == (403, "ENTRY_NOT_GRANTED")
    clock.advance(1000)
    assert outcome(ping(client)) == (401, "KEY_EXPIRED")


@pytest.mark.parametrize(
    ("failing", "earlier_calls"), [("GetItem", 0), ("BatchGetItem", 0), ("BatchGetItem", 1), ("UpdateItem", 1)]
)
def test_nobody_gets_in_while_dynamodb_cannot_answer(gateway, failing, earlier_calls):
    client = gateway.client(limits={"hour": 5})
    for _ in range(earlier_calls):
        assert outcome(ping(client)) == 200
    gateway.emulator.intercept = lambda action, _: action == failing and dynamodb_fails("AccessDeniedException")
    reply = ping(client)
    assert (outcome(reply), reply.headers["retry-after"]) == ((503, "STORAGE_UNAVAILABLE"), "1")
    gateway.emulator.intercept = None
    assert outcome(ping(client)) == 200


@pytest.mark.parametrize(("times", "expected"), [(2, 200), (99, (503, "STORAGE_UNAVAILABLE"))])
def test_keys_that_a_batch_left_unread_are_asked_for_again_and_never_taken_for_absent(gateway, times, expected):
    client = gateway.client()
    gateway.emulator.calls.clear()

    def throttle(action, request):
        if action == "BatchGetItem" and gateway.emulator.calls.count(action) <= times:
            return dynamodb_says({"Responses": {}, "UnprocessedKeys": request.get_json(force=True)["RequestItems"]})
        return None

    gateway.emulator.intercept = throttle
    assert outcome(ping(client)) == expected


def test_an_item_of_a_newer_format_lets_nobody_in(gateway):
    client, table = gateway.client(), gateway.services.access_table
    newer = {"UpdateExpression": "SET v = :v", "ExpressionAttributeValues": {":v": {"N": "3"}}}
    table.client.update_item(TableName=table.name, Key=ACME.primary_key.encode(), **newer)
    assert outcome(ping(client)) == (503, "NEWER_FORMAT")
    assert "newer Frontdesk" in gateway.cli("org", "list").err


def test_no_table_holds_a_key(gateway):
    key = gateway.key(limits={"hour": 5})
    ping(gateway.client_with(key))
    settings = gateway.services.settings
    names = settings.access_table, settings.usage_table, settings.audit_table
    stored = str([gateway.services.dynamodb.scan(TableName=name)["Items"] for name in names])
    assert id_of(key) in stored
    assert key[-48:-4] not in stored


@pytest.mark.parametrize(
    ("change", "ran"),
    [
        (lambda admin, key: admin.keyring.rotate(key, overlap=0), True),
        (lambda admin, key: admin.keyring.revoke(key), False),
        (lambda admin, key: admin.directory.suspend(ACME), False),
    ],
    ids=["rotated", "revoked", "suspended"],
)
def test_a_queued_task_outlives_rotation_but_not_revocation(gateway, offer, change, ran):
    job = offer(mode="async")
    job.start()
    change(gateway.admin, *gateway.admin.keyring.of_organisation("acme"))
    gateway.work()
    assert bool(job.events) is ran

from concurrent.futures import ThreadPoolExecutor

import pytest

from frontdesk.access.caller import DATA_SERVICE
from frontdesk.access.keys import id_of
from frontdesk.access.limits import usage_key
from frontdesk.web.paths import GATEWAY_MCP
from tests.access.support import outcome, ping, put_record, succeed
from tests.support.clients import rpc_message

RATE, QUOTA = (429, "RATE_LIMITED"), (429, "QUOTA_EXCEEDED")

pytestmark = pytest.mark.usefixtures("at")


def outcomes(client, count):
    return [outcome(put_record(client)) for _ in range(count)]


@pytest.mark.parametrize(
    ("period", "refusal", "wait", "next_period"),
    [
        ("second", RATE, 1, "2040-02-28T22:58:11"),
        ("minute", RATE, 50, "2040-02-28T22:59:00"),
        ("hour", RATE, 110, "2040-02-28T23:00:00"),
        ("day", QUOTA, 3710, "2040-02-29T00:00:00"),
        ("month", QUOTA, 3710 + 86_400, "2040-03-01T00:00:00"),
    ],
)
def test_a_limit_holds_until_its_period_ends(gateway, at, period, refusal, wait, next_period):
    at("2040-02-28T22:58:10")
    client = gateway.client(DATA_SERVICE, limits={period: 2})
    assert outcomes(client, 3) == [200, 200, refusal]
    assert put_record(client).headers["retry-after"] == str(wait)
    at(next_period)
    assert outcomes(client, 3) == [200, 200, refusal]


def test_a_refused_call_costs_no_quota_and_no_write(gateway, at):
    client = gateway.client(DATA_SERVICE, limits={"minute": 1, "month": 2})
    assert outcomes(client, 1) == [200]
    gateway.emulator.calls.clear()
    assert outcomes(client, 2) == [RATE, RATE]
    assert "UpdateItem" not in gateway.emulator.calls
    at("2040-12-31T23:01:00")
    assert outcomes(client, 1) == [200]
    at("2040-12-31T23:02:00")
    refused = put_record(client)
    assert (outcome(refused), refused.headers["retry-after"]) == (QUOTA, "3480")
    at("2041-01-01T00:00:00")
    assert outcomes(client, 1) == [200]


def test_parallel_calls_cannot_pass_a_limit(gateway):
    key = gateway.key(DATA_SERVICE, limits={"hour": 5})
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: outcome(ping(gateway.client_with(key))), range(16)))
    assert (results.count(200), results.count(RATE)) == (5, 11)


def test_each_message_of_a_batch_counts(gateway):
    client = gateway.client(DATA_SERVICE, limits={"minute": 5})
    batches = [client.post(GATEWAY_MCP, json=[rpc_message("ping")] * size) for size in (6, 3, 3, 2)]
    assert list(map(outcome, batches)) == [RATE, 200, RATE, 200]
    assert ["at most 5 messages" in reply.text for reply in batches] == [True, False, False, False]


def test_a_limit_put_on_a_key_in_use_holds_from_the_next_call(gateway):
    key = gateway.key(DATA_SERVICE)
    client = gateway.client_with(key)
    assert outcomes(client, 2) == [200, 200]
    succeed(gateway, "key", "limit", id_of(key), "--rate", "1/minute")
    assert outcomes(client, 2) == [200, RATE]


def test_rotation_keeps_the_count_and_another_key_has_its_own(gateway):
    old, other = gateway.key(DATA_SERVICE, limits={"month": 2}), gateway.key(DATA_SERVICE, limits={"month": 2})
    assert outcomes(gateway.client_with(old), 1) == [200]
    new = gateway.admin.keyring.rotate(gateway.admin.keyring.get(old), overlap=60).secret
    assert outcomes(gateway.client_with(new), 2) + outcomes(gateway.client_with(old), 1) == [200, QUOTA, QUOTA]
    assert outcomes(gateway.client_with(other), 1) == [200]


def test_a_changed_limit_holds_from_the_next_call_and_leaves_the_other_alone(gateway):
    key = gateway.key(DATA_SERVICE, limits={"minute": 1, "day": 3})
    client = gateway.client_with(key)
    assert outcomes(client, 2) == [200, RATE]
    succeed(gateway, "key", "limit", id_of(key), "--rate", "none")
    assert outcomes(client, 3) == [200, 200, QUOTA]


def test_counters_of_past_periods_do_not_pile_up(gateway, at):
    key, usage = gateway.key(DATA_SERVICE, limits={"second": 5}), gateway.services.access.usage
    sizes = []
    for minute in range(10, 14):
        at(f"2040-12-31T23:{minute}:00")
        ping(gateway.client_with(key))
        sizes.append(len(usage.get(usage_key(id_of(key)))))
    assert len(set(sizes)) == 1

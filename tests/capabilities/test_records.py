"""application-data-service."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.capabilities import API

SERVICE = "application-data-service"


@pytest.fixture
def data(gateway):
    """Gives a function that runs one action and returns its result, or its refusal's code."""

    def connect(**who):
        client = gateway.client(SERVICE, **who)

        def run(action, **fields):
            reply = client.post(f"{API}/capabilities/{SERVICE}/execute", json={"input": {"action": action} | fields})
            return reply.json()["result" if reply.is_success else "code"]

        return run

    return connect


def test_records_are_put_read_and_deleted_within_one_owner(data):
    web, key = data(), "notes/汉 #1"
    assert web("put", key=key, value={"a": [1, None]})["version"] == 1
    record = data()("get", key=key)  # with another key of the same app
    assert record.items() >= {"owner": "acme/app/web", "key": key, "value": {"a": [1, None]}, "bytes": 14}.items()
    for stranger in (data(app="mobile"), data(agent="ada"), data(admin=True), data(org="rival")):
        assert (stranger("get", key=key), stranger("list")["records"]) == ("RECORD_NOT_FOUND", [])
    assert [web("delete", key=key)["deleted"] for _ in range(2)] == [True, False]


def test_every_key_reads_the_teams_records_and_an_admin_writes_them(data):
    web, admin = data(), data(admin=True)
    admin("put", scope="team", key="tone", value="warm")
    assert (
        web("put", scope="team", key="tone", value="x") == web("delete", scope="team", key="tone") == "ADMIN_KEY_NEEDED"
    )
    assert web("get", scope="team", key="tone")["value"] == "warm"
    assert data(org="rival", admin=True)("get", scope="team", key="tone") == "RECORD_NOT_FOUND"


def test_an_admin_sees_each_owners_totals_and_records(data):
    web, admin = data(), data(admin=True)
    for key, value in [("a", "12345678"), ("b", 1), ("c", 2), ("b", 100)]:
        web("put", key=key, value=value)
    web("delete", key="c")
    admin("put", scope="team", key="t", value=[])
    totals = [(owner["owner"], owner["records"], owner["bytes"]) for owner in admin("summary")["owners"]]
    assert totals == [("acme/app/web", 2, 13), ("acme/team", 1, 2)]
    assert [record["value"] for record in admin("detail", owner="acme/app/web")["records"]] == ["12345678", 100]
    assert admin("get", owner="acme/app/web", key="b")["value"] == 100
    assert admin("put", owner="acme/app/web", key="b", value=0) == "INVALID_INPUT"
    assert web("summary") == web("detail", owner="acme/org") == "ADMIN_KEY_NEEDED"
    rival = data(org="acm", admin=True)
    assert (rival("detail", owner="acme/app/web"), rival("summary")) == ("INVALID_INPUT", {"owners": []})


def test_of_writers_that_expect_one_version_one_wins(data):
    web = data()
    with ThreadPoolExecutor(5) as pool:
        outcomes = list(pool.map(lambda number: web("put", key="k", value=number, ifVersion=0), range(5)))
    assert outcomes.count("VERSION_CONFLICT") == 4
    assert web("delete", key="k", ifVersion=2) == "VERSION_CONFLICT"
    assert data(admin=True)("summary")["owners"][0]["records"] == 1


def test_a_record_that_is_deleted_and_put_again_never_repeats_a_version(data):
    web = data()
    stale = web("put", key="k", value="first")["version"]
    web("delete", key="k")
    assert web("put", key="k", value="stale", ifVersion=stale) == "VERSION_CONFLICT"
    assert web("put", key="k", value="second", ifVersion=0)["version"] == stale + 1
    assert web("put", key="k", value="stale", ifVersion=stale) == "VERSION_CONFLICT"
    assert web("delete", key="k", ifVersion=stale) == "VERSION_CONFLICT"
    assert web("put", key="new", value=1)["version"] == 1
    assert [record["value"] for record in web("list")["records"]] == ["second", 1]


def test_a_version_is_not_repeated_by_a_write_that_a_put_and_a_delete_overtake(gateway, data):
    web = data()

    def overtake(action, request):
        if action == "TransactWriteItems" and b"tombstones#" in request.get_data():
            gateway.emulator.intercept = None
            web("put", key="k", value="quick")
            web("delete", key="k")

    gateway.emulator.intercept = overtake
    assert web("put", key="k", value="slow")["version"] == 2


def test_lists_are_paged_by_count_and_size(data):
    web = data()
    values = {f"k{number}": "x" * 7_000 for number in range(5)} | {"k5": "x" * 200_000, "other": 1}
    for key, value in values.items():
        web("put", key=key, value=value)
    first = web("list", prefix="k")
    rest = web("list", prefix="k", cursor=first["nextCursor"])
    assert [record["key"] for record in first["records"] + rest["records"]] == [*values][:-1]
    assert ("nextCursor" in rest, "value" in rest["records"][-1]) == (False, False)
    assert len(web("list", limit=1)["records"]) == 1
    assert web("list", cursor=first["nextCursor"]) == "INVALID_CURSOR"
    assert web("get", key="k5")["value"] == values["k5"]


def test_a_full_owner_can_only_replace_and_delete(data, monkeypatch):
    monkeypatch.setattr("frontdesk.capabilities.records.MAX_OWNER_RECORDS", 2)
    monkeypatch.setattr("frontdesk.capabilities.records.MAX_OWNER_BYTES", 10)
    web = data()
    assert [web("put", key=key, value=12345)["bytes"] for key in "aba"] == [5, 5, 5]
    assert web("put", key="a", value=123456) == "RECORDS_FULL"
    web("put", key="a", value=1)
    assert web("put", key="c", value=1) == "RECORDS_FULL"
    web("delete", key="b")
    assert web("put", key="c", value=1)["version"] == data(app="mobile")("put", key="c", value=1)["version"] == 1


def test_bad_requests_store_nothing(data):
    web = data()
    assert web("put", key="k") == web("put", key="", value=1) == web("list", key="k") == web("drop") == "INVALID_INPUT"
    assert web("put", key="k", value="x" * 300_000) == "RECORD_TOO_LARGE"
    assert web("list")["records"] == []

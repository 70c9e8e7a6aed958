"""Grants that end in `.*`."""

from hypothesis import given
from hypothesis import strategies as st

from frontdesk.access.grants import common_grants, covers
from tests.support.capabilities import API, declaration, write_file

KEYS = ["orders.list", "orders.refunds.make", "orders-old.list", "orders", "crm.find"]
GRANTS = st.sets(st.sampled_from([*KEYS, "orders.*", "orders.refunds.*", "crm.*"]))


def sync(gateway, folder):
    executor = {"url": "https://127.0.0.1:9/"}
    gateway.cli("capability", "sync", write_file(folder, *(declaration(key, executor=executor) for key in KEYS)))


def usable(client):
    return [key for key in KEYS if client.get(f"{API}/capabilities/{key}").status_code == 200]


@given(GRANTS, GRANTS)
def test_common_grants_cover_what_both_sides_cover(first, second):
    for key in KEYS:
        assert covers(common_grants(first, second), key) == (covers(first, key) and covers(second, key))


def test_a_wildcard_covers_its_prefix_within_the_organisations_cap(gateway, tmp_path):
    sync(gateway, tmp_path)
    client = gateway.client()
    assert gateway.cli("grant", "add", "orders.*", "--org", "acme", "--app", "web", "--with-org").status == 0
    assert usable(client) == ["orders.list", "orders.refunds.make"]
    assert usable(gateway.client(restricted_to=["orders.list", "crm.*"])) == ["orders.list"]
    gateway.cli("grant", "revoke", "orders.*", "--org", "acme")
    gateway.cli("grant", "add", "orders.refunds.*", "crm.find", "--org", "acme")
    assert usable(client) == ["orders.refunds.make"]


def test_a_grant_or_a_revocation_that_would_do_nothing_is_refused(gateway, tmp_path):
    sync(gateway, tmp_path)
    gateway.key("orders.*", "orders.list")
    assert "Did you mean orders.*?" in gateway.cli("grant", "add", "order.*", "--org", "acme").err
    assert gateway.cli("grant", "add", "*", "--org", "acme").status == 1
    assert (
        "has orders.*, which covers orders.list" in gateway.cli("grant", "revoke", "orders.list", "--org", "acme").err
    )
    assert "keeps its separate grants of orders.list" in gateway.cli("grant", "revoke", "orders.*", "--org", "acme").out

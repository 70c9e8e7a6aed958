import getpass
import json

from frontdesk.access.keys import id_of
from tests.access.support import ENTRY, as_json, succeed


def actions(gateway, *options):
    return [record["action"] for record in as_json(gateway, "audit", *options)]


def test_each_admin_change_leaves_one_record(gateway):
    key = as_json(gateway, "key", "create", "--org", "acme", "--agent", "ada", "--grant", ENTRY)
    for command in ("agent suspend ada", "agent resume ada", f"grant revoke {ENTRY}", f"key rotate {key['id']}"):
        succeed(gateway, *command.split())
    records = as_json(gateway, "audit")[::-1]
    assert [(record["action"], record["details"].get("agent")) for record in records] == [
        ("org.create", None),
        ("grant.add", None),
        ("agent.create", "ada"),
        ("grant.add", "ada"),
        ("key.create", "ada"),
        ("agent.suspend", "ada"),
        ("agent.resume", "ada"),
        ("grant.revoke", None),
        ("key.rotate", "ada"),
    ]
    assert {record["actor"] for record in records} == {f"admin:{getpass.getuser()}"}


def test_an_execution_is_recorded_without_its_payload(gateway, offer):
    job = offer()
    job.execute({"card": "4111-1111"})
    key = job.client.headers["authorization"].removeprefix("Bearer ")
    [record] = as_json(gateway, "audit", "--key", key, "--action", "capability.execute")
    assert (record["actor"], record["domain"]) == (f"key:{id_of(key)}", "acme/app/web")
    assert record["details"]["capability"] == "job"
    assert "4111-1111" not in json.dumps(gateway.audit())


def test_a_change_that_cannot_be_recorded_does_not_happen(gateway):
    gateway.key()
    gateway.services.dynamodb.delete_table(TableName=gateway.services.settings.audit_table)
    assert gateway.cli("org", "suspend", "acme").status == 1
    assert as_json(gateway, "org", "list")[0]["status"] == "active"


def test_organisations_are_merged_newest_first_and_can_be_narrowed(gateway, offer, clock):
    succeed(gateway, "org", "create", "globex")
    clock.advance(7200)
    offer()
    succeed(gateway, "org", "suspend", "globex")
    everything = actions(gateway)
    assert everything[:2] + everything[-2:] == ["org.suspend", "key.create", "capability.sync", "org.create"]
    assert actions(gateway, "--org", "globex") == ["org.suspend", "org.create"]
    assert actions(gateway, "--org", "globex", "--since", "1h") == ["org.suspend"]
    assert actions(gateway, "--action", "org", "--limit", "2") == ["org.suspend", "org.create"]
    assert "older records" in gateway.cli("audit", "--limit", "2").err


def test_records_are_gone_after_their_time_though_dynamodb_still_holds_them(gateway, clock):
    succeed(gateway, "org", "create", "acme")
    clock.advance(89 * 86_400)
    assert actions(gateway) == ["org.create"]
    clock.advance(86_400)
    assert actions(gateway) == []


def test_a_callers_text_cannot_steer_the_terminal(gateway):
    gateway.key()
    caller = gateway.services.access.reauthorise(gateway.admin.keyring.of_organisation("acme")[0].id)
    gateway.services.audit.record(caller, "asset.create", name="a\x1b[2J\nforged row")
    assert r"name=a\x1b[2J\nforged row" in succeed(gateway, "audit")

"""A key made with --grant can use only what it names, and making it widens no other key."""

import json
import re
import shlex
import time

import pytest

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from frontdesk.access.docs_guard import docs_guard
from frontdesk.access.keys import digest_of, id_of, primary_key_of
from frontdesk.docs.app import docs_app
from frontdesk.tables import items
from frontdesk.web.paths import GATEWAY_API
from tests.access.support import ACME, DOCS, ENTRY, WEB, as_json, outcome, ping, stored_items, succeed
from tests.support.clients import Client
from tests.support.docs import provider_of
from tests.support.gateway import using_provider

BOTH = [ASSET_SERVICE, DATA_SERVICE]


def create(gateway, *flags):
    return as_json(gateway, "key", "create", *flags)["key"]


def usable(gateway, key):
    """The capabilities that a key can reach. Its listing over MCP must agree with what REST allows."""
    client = gateway.client_with(key)
    allowed = [name for name in BOTH if client.get(f"{GATEWAY_API}/capabilities/{name}").is_success]
    listing = client.tool("frontdesk_list_open_capabilities")["capabilities"]
    assert [capability["capabilityKey"] for capability in listing] == allowed
    assert client.get(f"{GATEWAY_API}/assets").is_success == (ASSET_SERVICE in allowed)
    return allowed


def run_suggested(gateway, message):
    commands = re.findall(r"`frontdesk ([^`]+)`", message)
    assert commands
    for command in commands:
        succeed(gateway, *shlex.split(command))


@pytest.mark.parametrize(
    ("holder", "flags"), [({}, "--app web"), ({"agent": "ada"}, "--agent ada"), ({"admin": True}, "--admin")], ids=str
)
def test_a_key_can_use_only_what_it_names(gateway, holder, flags):
    older = gateway.key(*BOTH, **holder)
    made = as_json(gateway, "key", "create", *flags.split(), "--grant", DATA_SERVICE)
    assert made["grants"] == made["restrictedTo"] == [DATA_SERVICE, ENTRY]
    assert usable(gateway, made["key"]) == [DATA_SERVICE]
    assert usable(gateway, older) == usable(gateway, create(gateway, *flags.split())) == BOTH


@pytest.mark.parametrize("holder", [ACME, WEB], ids=str)
def test_revoking_the_holders_grant_still_cuts_it_off(gateway, holder):
    gateway.key(*BOTH)
    key = create(gateway, "--app", "web", "--grant", DATA_SERVICE)
    gateway.admin.directory.withdraw(holder, [DATA_SERVICE])
    assert usable(gateway, key) == []


def test_the_restriction_holds_on_private_docs(gateway, tmp_path):
    gateway.key(DOCS, DATA_SERVICE)
    docs = docs_app(provider_of(tmp_path, {"index.md": "# Home\n"}), guard=docs_guard(gateway.admin.environment))
    for grant, expected in [(DATA_SERVICE, (403, "ENTRY_NOT_GRANTED")), (DOCS, 200)]:
        key = create(gateway, "--app", "web", "--grant", grant)
        assert outcome(Client(docs, key=key).get("/index.md")) == expected


def test_the_restriction_outlives_rotation_a_change_of_limits_and_the_request(gateway):
    gateway.key(*BOTH)
    old = create(gateway, "--app", "web", "--grant", DATA_SERVICE)
    succeed(gateway, "key", "limit", old, "--rate", "100/minute")
    new = as_json(gateway, "key", "rotate", old)["key"]
    assert usable(gateway, old) == usable(gateway, new) == [DATA_SERVICE]
    assert gateway.services.access.reauthorise(id_of(new)).grants == {DATA_SERVICE, ENTRY}


def test_a_later_grant_says_that_it_does_not_reach_the_key_and_how_to_change_that(gateway):
    key = create(gateway, "--app", "web", "--grant", DATA_SERVICE)
    printed = succeed(gateway, "grant", "add", ASSET_SERVICE, "--app", "web", "--with-org")
    assert usable(gateway, key) == [DATA_SERVICE]
    run_suggested(gateway, printed)
    assert usable(gateway, key) == BOTH


def test_a_key_in_use_can_be_restricted_and_freed_but_never_past_its_holder(gateway):
    key = gateway.key(*BOTH)
    printed = succeed(gateway, "key", "limit", key, "--grant", ASSET_SERVICE, DOCS)
    assert f"cannot use {DOCS} until the app acme/web is granted" in printed
    assert usable(gateway, key) == [ASSET_SERVICE]
    assert gateway.audit()[-1]["details"]["restrictedTo"] == f"{ASSET_SERVICE},{DOCS},{ENTRY}"
    succeed(gateway, "key", "limit", key, "--all-grants")
    assert usable(gateway, key) == BOTH


def test_code_that_knows_only_the_first_format_refuses_restricted_keys_and_no_others(gateway, monkeypatch):
    plain, narrowed, freed = (gateway.key(*BOTH) for _ in range(3))
    made = create(gateway, "--app", "web", "--grant", DATA_SERVICE)
    rotated = as_json(gateway, "key", "rotate", made)["key"]
    for key in (narrowed, freed):
        succeed(gateway, "key", "limit", key, "--grant", DATA_SERVICE)
    succeed(gateway, "key", "limit", freed, "--all-grants")
    assert "restrictedTo" not in gateway.services.access_table.get(primary_key_of(id_of(freed)))

    monkeypatch.setattr(items, "NEWEST_FORMATS", {})
    outcomes = [outcome(ping(gateway.client_with(key))) for key in (plain, freed, made, rotated, narrowed)]
    assert outcomes == [200] * 2 + [(503, "NEWER_FORMAT")] * 3


def test_a_restricted_key_in_format_2_goes_on_working(gateway):
    gateway.key(*BOTH)
    key = "sk-frontdesk-" + "1" * 48
    stored = {"pk": f"key#{id_of(key)}", "sk": "key", "v": 2, "digest": digest_of(key), "lineage": id_of(key)}
    stored |= {"organisation": "acme", "kind": "TEAM_APP_KEY", "subject": "web", "ending": "1111", "createdAt": 1}
    gateway.services.access_table.put(stored | {"limits": {}, "restrictedTo": [DATA_SERVICE, ENTRY]})
    assert usable(gateway, key) == [DATA_SERVICE]


def test_naming_a_capability_that_returns_assets_without_the_asset_grant_says_so(gateway, offer):
    offer(mode="async", outputSchema={"type": "string", "format": "asset-id"})
    gateway.key(ASSET_SERVICE)
    alone = gateway.cli("key", "create", "--app", "web", "--grant", "job", "--json")
    assert "job returns assets" in alone.err
    assert "only if --grant names it" in succeed(gateway, "key", "limit", json.loads(alone.out)["id"], "--grant", "job")
    assert "returns assets" not in succeed(gateway, "key", "create", "--app", "web", "--grant", "job", ASSET_SERVICE)
    succeed(gateway, "app", "create", "mobile")
    assert "job returns assets" in succeed(gateway, "grant", "add", "job", "--app", "mobile")


def test_a_wildcard_over_a_declared_capability_that_returns_assets_says_so(gateway, offer):
    output = {"type": "string", "format": "asset-id"}
    offer(key="media.pack", mode="async", outputSchema=output, executor={"function": "frontdesk-backend-pack"})
    assert f"need {ASSET_SERVICE} too: media.pack." in succeed(gateway, "grant", "add", "media.*", "--org", "acme")


def same_app(gateway):
    return gateway.key()


def same_app_of_a_granted_organisation(gateway):
    key = gateway.key()
    gateway.admin.directory.grant(ACME, [DATA_SERVICE])
    return key


def admin_key(gateway):
    return gateway.key(admin=True)


def capped_app(gateway):
    key = gateway.key(DATA_SERVICE, app="billing")
    gateway.admin.directory.withdraw(ACME, [DATA_SERVICE])
    return key


def restricted_key_that_was_cut_off(gateway):
    key = gateway.key(DATA_SERVICE, restricted_to=[DATA_SERVICE, ENTRY])
    gateway.admin.directory.grant(WEB, [DATA_SERVICE], int(time.time()) - 1)
    return key


@pytest.mark.parametrize(
    ("make_older_key", "flags"),
    [
        (same_app, "--app web --with-org --expires 1h"),
        (same_app_of_a_granted_organisation, "--app web"),
        (admin_key, "--app mobile --with-org"),
        (admin_key, "--admin"),
        (capped_app, "--agent ada --with-org"),
        (capped_app, "--admin"),
        (restricted_key_that_was_cut_off, "--app web"),
    ],
)
def test_a_key_that_would_widen_another_is_refused_with_the_grant_to_add(gateway, make_older_key, flags):
    older = make_older_key(gateway)
    before = stored_items(gateway)
    run = gateway.cli("key", "create", *flags.split(), "--grant", DATA_SERVICE)
    assert (run.status, run.out, stored_items(gateway)) == (1, "", before)
    assert f"`frontdesk grant add {DATA_SERVICE} --org acme" in run.err
    assert id_of(older) in run.err
    assert usable(gateway, older) == []

    run_suggested(gateway, run.err)
    assert usable(gateway, create(gateway, *flags.split(), "--grant", DATA_SERVICE)) == [DATA_SERVICE]


@pytest.mark.parametrize("flags", ["--app staff --with-org", "--admin"])
def test_a_key_that_would_widen_what_people_sign_in_to_is_refused(gateway, flags):
    staff = WEB._replace(name="staff")
    gateway.admin.directory.create(ACME)
    gateway.admin.directory.create(staff)
    if flags == "--admin":  # The app has the grant already, and its organisation caps it.
        gateway.admin.directory.grant(staff, [DATA_SERVICE])
    with using_provider(gateway, "https://login.acme.example"):
        succeed(gateway, "rule", "add", "--email-domain", "acme.example", "--app", "staff")
        before = stored_items(gateway)
        run = gateway.cli("key", "create", *flags.split(), "--grant", DATA_SERVICE)
    assert (run.status, run.out, stored_items(gateway)) == (1, "", before)
    assert "the people who sign in with email-domain=acme.example" in run.err


def test_the_default_grants_of_a_new_app_widen_no_key_either(gateway):
    gateway.key(admin=True)
    assert f"grant add {DOCS} --org acme" in gateway.cli("key", "create", "--app", "mobile", "--with-org").err


def test_a_grant_that_reaches_no_other_working_key_is_made(gateway):
    other_app = gateway.key(app="billing")
    restricted = gateway.key(ASSET_SERVICE, restricted_to=[ASSET_SERVICE, ENTRY])
    succeed(gateway, "key", "revoke", gateway.key())
    key = create(gateway, "--app", "web", "--grant", DATA_SERVICE, "--with-org")
    assert [usable(gateway, one) for one in (key, other_app, restricted)] == [[DATA_SERVICE], [], [ASSET_SERVICE]]

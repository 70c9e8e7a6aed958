"""Signing in at the owner's provider, and the rules that let people in."""

import json
from base64 import urlsafe_b64encode
from dataclasses import replace

import pytest
from joserfc import jwt
from joserfc.jwk import ECKey, OctKey

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from frontdesk.gateway.app import gateway_app
from frontdesk.signin.provider import OidcProvider
from frontdesk.web.paths import GATEWAY_MCP, SIGN_IN_API
from tests.access.support import as_json, outcome, ping, succeed
from tests.signin.provider import ADA, CLIENT_ID, CLIENT_SECRET, running_provider
from tests.signin.support import (
    DOCS_GRANT,
    ORIGIN,
    answer_of,
    error_of,
    query_of,
    site_of,
    submit,
    text_of,
)
from tests.support.capabilities import EXECUTE, GET_TASK
from tests.support.clients import Client
from tests.support.gateway import open_gateway, using_provider
from tests.usage.support import everything

BOB = {"sub": "1002", "email": "bob@acme.example", "email_verified": "true"}
REMOVED = (401, "ACCESS_REMOVED")
RETURN = f"{SIGN_IN_API}/callback"


@pytest.fixture
def provider():
    with running_provider() as running:
        yield running


@pytest.fixture
def gateway(internet, provider):
    with open_gateway(url=ORIGIN) as opened, using_provider(opened, provider.issuer):
        opened.key(DOCS_GRANT, DATA_SERVICE, ASSET_SERVICE)
        yield opened


@pytest.fixture
def site(gateway, private_docs, provider):
    settings = {"OIDC_ISSUER": provider.issuer, "OIDC_CLIENT_ID": CLIENT_ID}
    return site_of(gateway, private_docs, provider=OidcProvider.from_environment(settings, lambda: CLIENT_SECRET))


@pytest.fixture
def rule(gateway):
    return as_json(gateway, "rule", "add", "--email-domain", "@ACME.example", "--app", "web")["id"]


def leave(flow, provider):
    """Press the provider's button, and return the query that the provider would send the browser back with."""
    provider.asked = answer_of(submit(flow.browser, flow.page(), decision="provider"))
    return {"code": "the-providers-code", "state": provider.asked["state"], "iss": provider.issuer}


def visit(flow, provider, claims):
    provider.id_claims = claims
    return flow.browser.get(RETURN, params=leave(flow, provider))


def token_of(site, provider, claims, route=GATEWAY_MCP):
    flow = site.flow(route)
    return flow.exchange(answer_of(visit(flow, provider, claims))["code"]).json()["access_token"]


def test_rules_and_sign_ins_end_with_a_change_of_issuer(gateway, site, private_docs, provider, rule):
    tokens = {route: token_of(site, provider, ADA, route) for route in ("/mcp", GATEWAY_MCP)}
    with running_provider() as other, using_provider(gateway, other.issuer):
        settings = {"OIDC_ISSUER": other.issuer, "OIDC_CLIENT_ID": CLIENT_ID}
        moved = site_of(gateway, private_docs, provider=OidcProvider.from_environment(settings, lambda: CLIENT_SECRET))
        assert "no rule that lets ada@acme.example in" in text_of(visit(moved.flow(), other, ADA))
        assert f"earlier provider, and let nobody in: {rule}" in gateway.cli("rule", "list").err

        succeed(gateway, "rule", "add", "--email-domain", "acme.example", "--app", "web")
        assert moved.ping(token_of(moved, other, ADA)).status_code == 200
        assert [moved.ping(token, route).status_code for route, token in tokens.items()] == [401, 401]


def test_a_rule_needs_a_provider():
    with open_gateway() as gateway:
        gateway.key()
        assert "there is none yet" in gateway.cli("rule", "add", "--group", "staff", "--app", "web").err


def test_a_person_is_named_in_usage_has_a_quota_and_is_exported_and_erased(gateway, site, provider, tmp_path):
    succeed(gateway, "rule", "add", "--email-domain", "acme.example", "--app", "web", "--quota", "2/day")
    ada = site.browser(token_of(site, provider, ADA))
    ada.mcp_route = GATEWAY_MCP
    assert ada.tool(EXECUTE, capabilityKey=DATA_SERVICE, input={"action": "list"})["quotaRemaining"] == 1
    [row] = as_json(gateway, "usage", "--by", "holder")
    assert (row["holderKind"], row["holder"], row["succeeded"]) == ("person", "ada@acme.example", 1)

    succeed(gateway, "org", "export", "acme", "--out", tmp_path / "export")
    assert "ada@acme.example" in (tmp_path / "export/sign-ins.json").read_text(encoding="utf-8")
    succeed(gateway, "org", "erase", "acme", "--yes")
    [left] = everything(gateway)
    assert '"org.erase"' in left


def test_with_no_rule_nobody_gets_in_and_nothing_is_stored(site, provider):
    site.writes()
    page = visit(site.flow(), provider, ADA)
    assert (page.status_code, site.writes()) == (403, [])
    assert "no rule that lets ada@acme.example in" in text_of(page)


def test_a_person_reaches_both_routes_and_a_key_still_works_on_the_page(site, gateway, provider, rule):
    for route in ("/mcp", GATEWAY_MCP):
        assert outcome(site.ping(token_of(site, provider, ADA, route), route)) == 200
    assert outcome(site.ping(site.flow().tokens(gateway.key())["access_token"])) == 200


@pytest.mark.parametrize(
    ("id_claims", "userinfo"),
    [
        (ADA | {"email_verified": False}, {}),
        (ADA | {"email_verified": "false"}, {}),
        ({"sub": "1", "email": "ada@acme.example"}, {}),
        ({"sub": "1", "email": "ada@acme.example"}, {"email": "eve@evil.example", "email_verified": True}),
        ({"sub": "1", "email_verified": True}, {"email": "ada@acme.example"}),
        (ADA | {"email": "eve@evilacme.example"}, {}),
        (ADA | {"email": "eve@sub.acme.example"}, {}),
        (ADA | {"email": "eve@acme.example@evil.example"}, {}),
        (ADA | {"email": ["ada@acme.example"]}, {}),
    ],
)
def test_only_a_verified_address_at_exactly_the_domain_matches(site, provider, rule, id_claims, userinfo):
    provider.userinfo = userinfo
    site.writes()
    assert (visit(site.flow(), provider, id_claims).status_code, site.writes()) == (403, [])


def test_a_letter_that_only_lower_cases_to_ascii_does_not_match(site, gateway, provider):
    succeed(gateway, "rule", "add", "--email", "kim@acme.example", "--app", "web")
    assert visit(site.flow(), provider, ADA | {"email": "\u212aim@acme.example"}).status_code == 403
    assert visit(site.flow(), provider, ADA | {"email": "KIM@acme.example"}).status_code == 303


def test_the_narrowest_rule_wins_and_groups_may_come_from_userinfo(site, gateway, provider, rule):
    for organisation, flags in {"helpers": ["--group", "support"], "chiefs": ["--email", "cy@acme.example"]}.items():
        gateway.key(org=organisation)
        succeed(gateway, "rule", "add", *flags, "--org", organisation, "--app", "web")
    token_of(site, provider, BOB | {"groups": "support-alumni"})
    token_of(site, provider, ADA | {"sub": "1003", "email": "cy@acme.example"})
    provider.userinfo = {"groups": ["support"], "preferred_username": "bob@acme.example"}
    token_of(site, provider, {"sub": "1004"})
    people = {row["organisation"]: row for row in as_json(gateway, "person", "list")}
    assert {organisation: row["name"] for organisation, row in people.items()} == {
        "acme": "bob@acme.example",
        "chiefs": "cy@acme.example",
        "helpers": f"bob@acme.example ({people['helpers']['id']})",
    }


def unsigned(claims):
    parts = [urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in ({"alg": "none"}, claims)]
    return ".".join([*parts, ""])


@pytest.mark.parametrize(
    "spoil",
    [
        {"id_claims": ADA | {"iss": "https://other.example"}},
        {"id_claims": ADA | {"aud": "another-client"}},
        {"id_claims": ADA | {"nonce": "another"}},
        {"id_claims": ADA | {"exp": 1}},
        {"id_claims": ADA | {"sub": ""}},
        {"userinfo": {"sub": "someone-else"}},
        {"sign": unsigned},
        {"sign": lambda claims: jwt.encode({"alg": "ES256", "kid": "1"}, claims, ECKey.generate_key("P-256"))},
        {"sign": lambda claims: jwt.encode({"alg": "HS256", "kid": "1"}, claims, OctKey.import_key(CLIENT_SECRET))},
    ],
)
def test_a_bad_id_token_lets_nobody_in(site, provider, rule, spoil):
    flow = site.flow()
    answer = leave(flow, provider)
    vars(provider).update({"id_claims": ADA} | spoil)
    site.writes()
    assert (flow.browser.get(RETURN, params=answer).status_code, site.writes()) == (502, [])


def test_the_providers_answer_counts_only_in_the_browser_that_consented(site, provider, rule):
    """Otherwise an attacker could consent for their own client, and send the provider's link to a victim."""
    provider.id_claims = ADA
    attacker, victim = site.flow(), site.flow()
    victims_own = leave(victim, provider)
    answer = leave(attacker, provider)
    site.writes()
    refused = [
        site.browser().get(RETURN, params=answer),
        victim.browser.get(RETURN, params=answer),
        victim.browser.get(RETURN, params=victims_own),  # The provider's code belongs to the attacker's request.
        attacker.browser.get(RETURN, params=answer | {"iss": "https://other.example"}),
    ]
    assert ({reply.status_code for reply in refused}, site.writes()) == ({403}, [])


def test_the_providers_answer_counts_once_and_a_refusal_there_is_shown(site, provider, rule):
    flow = site.flow()
    reply = visit(flow, provider, ADA)
    assert query_of(reply.headers["location"])["iss"] == ORIGIN
    assert flow.browser.get(reply.url).status_code == 403
    refusal = leave(flow, provider) | {"code": "", "error": "access_denied"}
    assert "did not sign you in" in text_of(flow.browser.get(RETURN, params=refusal))


def test_each_person_has_their_own_tasks_and_limits_and_is_named(site, gateway, provider, offer):
    job = offer(mode="async")
    succeed(gateway, "rule", "add", "--email-domain", "acme.example", "--app", "web", "--quota", "1/month")
    ada, bob = (gateway.client_with(token_of(site, provider, claims)) for claims in (ADA, BOB))
    task_id = ada.tool(EXECUTE, capabilityKey="job", input={})["taskId"]
    gateway.work()
    assert ada.tool(GET_TASK, capabilityKey="job", taskId=task_id)["status"] == "SUCCEEDED"
    execute = {"name": EXECUTE, "arguments": {"capabilityKey": "job", "input": {}}}
    assert ["quota is 1 call" in str(person.rpc("tools/call", execute)) for person in (ada, bob)] == [True, False]
    for other in (bob, job.client):
        assert "error" in (reply := other.rpc("tools/call", call(task_id))) or reply["result"]["isError"]

    person = as_json(gateway, "person", "list")[0]
    caller = job.events[0]["caller"]
    assert (caller["kind"], caller["subject"], caller["domain"]) == ("PERSON", "ada@acme.example", person["domain"])
    actions = [record["action"] for record in gateway.audit() if record["actor"] == "person:ada@acme.example"]
    assert actions[0] == "signin.create"
    assert len(actions) > 1
    assert "ada@acme.example" in succeed(gateway, "usage", "--by", "holder")


def call(task_id):
    return {"name": GET_TASK, "arguments": {"capabilityKey": "job", "taskId": task_id}}


@pytest.mark.parametrize("removed", ["rule", "person", "key"])
def test_a_removal_ends_the_token_and_the_rights_of_its_task(site, gateway, provider, offer, rule, removed):
    job = offer({"status": "RUNNING"}, mode="async")
    flow, key = site.flow(), gateway.key()
    if removed == "key":
        tokens = flow.tokens(key)
    else:
        tokens = flow.exchange(answer_of(visit(flow, provider, ADA))["code"]).json()
    client = gateway.client_with(tokens["access_token"])
    client.tool(EXECUTE, capabilityKey="job", input={})
    gateway.work()
    task = job.events[0]["task"]
    backend = Client(gateway.app, key=task["token"])
    upload = {"url": f"{task['callbackUrl']}/assets", "json": {"fileName": "a.txt", "contentBase64": "YQ=="}}
    assert backend.post(**upload).is_success

    command = {"rule": ["remove", rule], "person": ["remove", "ADA@acme.example"], "key": ["revoke", key]}[removed]
    succeed(gateway, removed, *command)
    assert (ping(client).status_code, error_of(flow.refresh(tokens))) == (401, (400, "invalid_grant"))
    assert outcome(backend.post(**upload)) == (403, "NOT_GRANTED")


def test_letting_people_back_in_revives_no_old_token_and_keeps_their_domain(site, gateway, provider, rule):
    ada, bob = token_of(site, provider, ADA), token_of(site, provider, BOB)
    succeed(gateway, "person", "remove", "ada@acme.example")
    assert "has removed ada@acme.example" in text_of(visit(site.flow(), provider, ADA))
    assert outcome(site.ping(bob)) == 200
    succeed(gateway, "person", "restore", "ada@acme.example")
    succeed(gateway, "rule", "remove", rule)
    succeed(gateway, "rule", "add", "--email-domain", "acme.example", "--app", "web")
    assert (site.ping(ada).status_code, outcome(site.ping(bob))) == (401, REMOVED)

    before = as_json(gateway, "person", "list")[0]["domain"]
    assert outcome(site.ping(token_of(site, provider, ADA | {"email": "ada.l@acme.example"}))) == 200
    assert as_json(gateway, "person", "list")[0]["domain"] == before


def test_a_person_must_return_to_the_provider_after_a_week(site, provider, rule, clock):
    flow = site.flow()
    tokens = flow.exchange(answer_of(visit(flow, provider, ADA))["code"]).json()
    clock.advance(7 * 86_400 - 600)
    tokens = flow.refresh(tokens).json()
    assert tokens["expires_in"] <= 600
    clock.advance(601)
    assert (site.ping(tokens["access_token"]).status_code, flow.refresh(tokens).status_code) == (401, 400)


@pytest.mark.parametrize(("mode", "statuses"), [("oidc", [200, 200]), ("key", [401, 200]), ("off", [401, 401])])
def test_changing_the_stacks_mode_ends_what_it_no_longer_allows(site, gateway, provider, rule, mode, statuses):
    tokens = [token_of(site, provider, ADA), site.flow().tokens(gateway.key())["access_token"]]
    app = gateway_app(replace(gateway.services, settings=replace(gateway.services.settings, sign_in=mode)))
    assert [ping(Client(app, key=token)).status_code for token in tokens] == statuses


def test_a_persons_token_costs_one_more_round_trip_than_a_key_at_first_and_none_later(site, gateway, provider, rule):
    token = token_of(site, provider, ADA)
    for expected in (3, 1):
        gateway.emulator.calls.clear()
        assert (outcome(site.ping(token)), len(gateway.emulator.calls)) == (200, expected)


def test_erasing_leaves_nothing_of_an_organisations_people(site, gateway, provider, rule):
    token = token_of(site, provider, ADA)
    assert gateway.admin.sign_ins.export("acme")["people"][0]["name"] == "ada@acme.example"
    succeed(gateway, "org", "erase", "acme", "--yes")
    assert gateway.services.dynamodb.scan(TableName=gateway.services.settings.sign_in_table)["Items"] == []
    assert (site.ping(token).status_code, as_json(gateway, "rule", "list")) == (401, [])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--email-domain", "*.acme.example"], "A subdomain needs its own rule"),
        (["--email-domain", "acme.example"], "already sends these people"),
        (["--email", "ada"], "one address"),
        (["--claim", "email=ada@acme.example"], "Use --email"),
        (["--claim", "roles"], "NAME=VALUE"),
        (["--group", " "], "one line"),
        (["--group", "staff", "--app", "wbe"], "There is no app acme/wbe"),
    ],
)
def test_a_rule_that_would_mislead_is_refused(gateway, rule, flags, message):
    run = gateway.cli("rule", "add", "--app", "web", *flags)
    assert (run.status, message in run.err) == (1, True), run.err

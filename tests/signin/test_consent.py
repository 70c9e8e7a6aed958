"""The consent page, with a key."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.signin.support import AUTHORIZE, CALLBACK, ORIGIN, REGISTER, answer_of, query_of, submit, text_of


def test_the_page_names_the_client_and_the_host_and_has_one_password_field(site):
    page = site.flow().page()
    assert "Connect Helper ?" in text_of(page)
    assert "Access goes to client.example" in text_of(page)
    assert len(LexborHTMLParser(page.text).css("input[type=password]")) == 1
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert (page.headers["x-frame-options"], page.headers["cache-control"]) == ("DENY", "no-store")
    name, *attributes = page.headers["set-cookie"].split("; ")
    assert name.startswith("__Host-")
    assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/"} <= set(attributes)


@pytest.mark.parametrize("pasted", ["{}", "  {}\r\n", "Bearer {}", '"{}"', "\ufeff{}\u200b"])
def test_a_pasted_key_gives_a_303_with_the_code_the_state_and_the_issuer(site, key, pasted):
    flow = site.flow()
    reply = submit(flow.browser, flow.page(), key=pasted.format(key))
    answer = answer_of(reply)
    assert answer == {"code": answer["code"], "state": flow.parameters["state"], "iss": ORIGIN}
    assert reply.headers["location"].startswith(f"{CALLBACK}?")
    assert key not in reply.headers["location"]


def test_cancel_tells_the_client_and_names_the_issuer(site):
    flow = site.flow(state=None)
    assert answer_of(submit(flow.browser, flow.page(), decision="cancel")) == {"error": "access_denied", "iss": ORIGIN}


def test_a_key_that_would_not_work_is_refused_with_the_reason_and_the_person_can_try_again(site, gateway, key):
    revoked, without_docs = gateway.key(), gateway.key(app="other")
    gateway.admin.keyring.revoke(gateway.admin.keyring.get(revoked))
    flow = site.flow("/mcp")
    page = flow.page()
    site.writes()
    for wrong, reason in [("guess", "not known"), (revoked, "revoked"), (without_docs, "not granted frontdesk-docs")]:
        page = submit(flow.browser, page, key=wrong)
        assert (page.status_code, reason in text_of(page), wrong in page.text) == (403, True, False)
    assert site.writes() == []
    assert "code" in answer_of(submit(flow.browser, page, key=key))


def test_a_form_from_another_site_browser_or_request_is_refused(site, key):
    flow, other = site.flow(), site.flow()
    page = flow.page()
    other.page()
    proof = LexborHTMLParser(page.text).css_first("[name=proof]").attributes["value"]
    site.writes()
    forged = [
        submit(flow.browser, page, key=key, headers={"Origin": "https://evil.example"}),
        submit(flow.browser, page, key=key, headers={"Origin": "null"}),
        submit(flow.browser, page, key=key, proof=""),
        submit(site.browser(), page, key=key),
        submit(other.browser, page, key=key),
        flow.browser.post(AUTHORIZE, params=other.parameters, data={"proof": proof, "key": key}),
    ]
    assert ({reply.status_code for reply in forged}, site.writes()) == ({403}, [])


def test_a_second_tab_does_not_spoil_the_first(site, key):
    flow = site.flow()
    first = flow.page()
    flow.parameters["state"] = "second"
    flow.page()
    assert "code" in answer_of(submit(flow.browser, first, key=key, headers={"Origin": ORIGIN}))


def test_a_clients_name_stays_text(site):
    name = '<img src=x onerror=alert(1)>\u202e"\n' + "long " * 50
    registered = site.browser().post(REGISTER, json={"client_name": name, "redirect_uris": [CALLBACK]}).json()
    page = site.flow(client_id=registered["client_id"], state='"><script>').page()
    assert LexborHTMLParser(page.text).css("img, script") == []
    assert "\u202e" not in page.text
    assert "<img src=x" in text_of(page)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_challenge": None, "code_challenge_method": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"code_challenge": "short"}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"resource": f"{ORIGIN}/api/open/v1/capabilities"}, "invalid_target"),
        ({"resource": f"{ORIGIN}/mcp#part"}, "invalid_target"),
    ],
)
def test_a_bad_request_is_never_a_redirect_but_links_back_with_the_error(site, change, error):
    page = site.flow(**change).page()
    answer = query_of(LexborHTMLParser(page.text).css_first("a").attributes["href"])
    assert (page.status_code, answer["error"], answer["iss"]) == (400, error, ORIGIN)


@pytest.mark.parametrize(
    "change",
    [
        {"redirect_uri": f"{CALLBACK}/more"},
        {"redirect_uri": f"{CALLBACK}?more"},
        {"redirect_uri": "https://client.example:8443/callback"},
        {"redirect_uri": "https://client.example.evil.example/callback"},
        {"redirect_uri": [CALLBACK, "https://evil.example/"]},
        {"redirect_uri": None},
        {"client_id": "made-up"},
        {"client_id": "client1.e30"},
    ],
)
def test_an_unknown_client_or_a_changed_redirect_leads_nowhere(site, change):
    page = site.flow(**change).page()
    assert (page.status_code, LexborHTMLParser(page.text).css("a, form")) == (400, [])

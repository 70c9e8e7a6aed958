"""A client that signs in by hand, and a browser that fills in the consent page."""

import hashlib
import secrets
from base64 import urlsafe_b64encode
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborHTMLParser

from frontdesk.access.docs_guard import docs_guard
from frontdesk.docs.app import docs_app
from frontdesk.web.paths import GATEWAY_MCP, SIGN_IN_API
from frontdesk_cli.sandbox.sign_in import local_sign_in
from frontdesk_cli.server import route_like_the_stack
from tests.support.clients import Client, rpc_message
from tests.support.gateway import Gateway

ORIGIN = "https://desk.example"
CALLBACK = "https://client.example/callback"
DOCS_GRANT = "frontdesk-docs"
AUTHORIZE, TOKEN, REGISTER, REVOKE = (f"{SIGN_IN_API}/{name}" for name in ["authorize", "token", "register", "revoke"])
READS = {"GetItem", "BatchGetItem", "Query"}


@dataclass
class Site:
    """The three apps behind one origin, in this process."""

    gateway: Gateway
    app: object

    def browser(self, key=None):
        return Client(self.app, base_url=ORIGIN, key=key)

    def flow(self, route=GATEWAY_MCP, **parameters):
        return Flow(self.browser(), ORIGIN + route, parameters)

    def ping(self, token, route=GATEWAY_MCP):
        return self.browser(token).post(route, json=rpc_message("ping"))

    def writes(self):
        """The DynamoDB writes since this was last called."""
        calls = self.gateway.emulator.calls
        found = [call for call in calls if call not in READS]
        calls.clear()
        return found


def site_of(gateway, docs, *, private=True, provider=None):
    guard = docs_guard(gateway.admin.environment) if private else None
    sign_in = local_sign_in(gateway.admin, (lambda: "/mcp") if private else None, provider)
    sign_in = replace(sign_in, record=gateway.log.append, blocking=False)
    docs = docs_app(docs, guard=guard, record=gateway.log.append)
    return Site(gateway, route_like_the_stack(docs, gateway.app, sign_in))


def submit(browser, page, headers=None, **fields):
    """Post the consent page's last form."""
    form = LexborHTMLParser(page.text).css("form")[-1]
    hidden = {element.attributes["name"]: element.attributes["value"] for element in form.css("input[type=hidden]")}
    return browser.post(page.url.join(form.attributes["action"]), data=hidden | fields, headers=headers)


def text_of(page):
    return " ".join(LexborHTMLParser(page.text).css_first("main").text(separator=" ").split())


def query_of(url):
    return dict(parse_qsl(urlsplit(str(url)).query))


def answer_of(reply):
    assert reply.status_code == 303, reply.text
    return query_of(reply.headers["location"])


def error_of(reply):
    return reply.status_code, reply.json().get("error")


def approve(url, key):
    """Open a consent page in a new browser, paste a key, and return where the browser is sent."""
    with Client(url) as browser:
        reply = submit(browser, browser.get(url), key=key)
    assert reply.status_code == 303, reply.text
    return reply.headers["location"]


@dataclass
class Flow:
    """One client's sign-in. `changes` replace parameters of its request, and None leaves one out."""

    browser: Client
    resource: str
    changes: dict = field(default_factory=dict)
    verifier: str = field(default_factory=lambda: secrets.token_urlsafe(48))

    def __post_init__(self):
        challenge = urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest()).decode().rstrip("=")
        self.parameters = {
            "response_type": "code",
            "redirect_uri": CALLBACK,
            "state": "a b&c=d/é",
            "code_challenge": challenge,
            "code_challenge_method": "S256",
            "resource": self.resource,
        } | self.changes
        if "client_id" not in self.parameters:
            registration = {"client_name": "Helper", "redirect_uris": [CALLBACK]}
            self.parameters["client_id"] = self.browser.post(REGISTER, json=registration).json()["client_id"]

    def page(self):
        return self.browser.get(AUTHORIZE, params=_present(self.parameters))

    def code(self, key):
        return answer_of(submit(self.browser, self.page(), key=key))["code"]

    def exchange(self, code, **changes):
        form = {"code": code, "code_verifier": self.verifier, "redirect_uri": self.parameters["redirect_uri"]}
        return self._token("authorization_code", form | changes)

    def refresh(self, tokens, **changes):
        return self._token("refresh_token", {"refresh_token": tokens["refresh_token"]} | changes)

    def tokens(self, key):
        reply = self.exchange(self.code(key))
        assert reply.status_code == 200, reply.text
        return reply.json()

    def _token(self, grant_type, form):
        common = {name: self.parameters[name] for name in ["client_id", "resource"]}
        return self.browser.post(TOKEN, data=_present({"grant_type": grant_type} | common | form))


def _present(parameters):
    return {name: value for name, value in parameters.items() if value is not None}

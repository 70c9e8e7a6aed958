"""The consent page and the error page. They run no script, load nothing, and cannot be framed."""

from functools import cache
from html import escape
from pathlib import Path

from starlette.responses import Response

from frontdesk.problems import Problem
from frontdesk.signin.authorization_request import AuthorizationRequest, ClientRedirect
from frontdesk.signin.errors import OAuthError, oauth_code
from frontdesk.web.content_policy import hash_source
from frontdesk.web.paths import SIGN_IN_API


def consent_page(
    asked: AuthorizationRequest, origin: str, proof: str, provider_host: str | None, refusal: Problem | None
) -> Response:
    """`proof` shows that a form came from this page. `refusal` says why the key that was pasted did not work."""
    client = asked.redirect.client
    source = "The client chose its name, and nobody has checked it."
    if client.publisher:
        source = f"Its name comes from {escape(client.publisher)}."
    body = f"""<p class="server">{escape(origin.partition("//")[2])}</p>
<h1>Connect <bdi>{escape(client.name)}</bdi>?</h1>
<p>It will be able to {asked.resource.ability}.</p>
<div class="host"><span>Access goes to</span><strong>{_destination(asked.redirect)}</strong></div>
<p class="quiet">{source} {_advice(asked.redirect)}</p>"""

    form = f"""<form method="post" action="{SIGN_IN_API}/authorize?{escape(asked.query)}">
<input type="hidden" name="proof" value="{proof}">"""
    key_label = "Your API key"
    connect_class = "primary"
    if provider_host:
        body += f"""{form}
<button class="primary" name="decision" value="provider">Sign in at {escape(provider_host)}</button></form>"""
        key_label = "Or use an API key"
        connect_class = ""

    alert = ""
    if refusal:
        alert = f'<p class="alert" role="alert">{escape(refusal.detail)}</p>'
    body += f"""{form}
<label for="key">{key_label}</label>
<input id="key" name="key" type="password" placeholder="sk-…" autocomplete="off" required>{alert}
<p class="quiet">The client never sees the key.</p>
<div class="buttons"><button class="{connect_class}">Connect</button>
<button name="decision" value="cancel" formnovalidate>Cancel</button></div></form>"""
    return _page("Sign in", body, _status_of(refusal))


def error_page(problem: Problem, redirect: ClientRedirect | None = None) -> Response:
    body = f'<h1>You are not signed in</h1><p class="alert" role="alert">{escape(str(problem))}</p>'
    if redirect:
        answer = {"error": oauth_code(problem)}
        # Only a fault in the client's own request is described to it. Other reasons can name the person.
        if isinstance(problem, OAuthError) and problem.status == 400:
            answer["error_description"] = problem.detail
        body += f'<p><a href="{escape(redirect.with_answer(**answer))}">Go back to {_destination(redirect)}</a></p>'
    return _page("Not signed in", body, _status_of(problem))


def _destination(redirect: ClientRedirect) -> str:
    host = escape(redirect.url.host)
    if _is_local(redirect):
        return f"a program on this device ({host})"
    return host


def _advice(redirect: ClientRedirect) -> str:
    if _is_local(redirect):
        return "Any program on this device can use that name. Go on only if you have just asked yours to sign in."
    return "Go on only if you trust the host that gets access, and have just added this server there yourself."


def _is_local(redirect: ClientRedirect) -> bool:
    return redirect.url.is_loopback or redirect.url.scheme != "https"


def _status_of(problem: Problem | None) -> int:
    if problem is None:
        return 200
    if problem.status == 401:  # That status needs a challenge, and a form is not one.
        return 403
    return problem.status


def _page(title: str, body: str, status: int) -> Response:
    styles = _styles()
    document = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex"><title>{title}</title><style>{styles}</style></head>
<body><main>{body}</main></body></html>"""
    # There is no form-action, since browsers apply it to every later redirect of the client and the provider.
    policy = f"default-src 'none'; style-src {hash_source(styles)}; base-uri 'none'; frame-ancestors 'none'"
    # With "no-referrer", a browser would send the form with "Origin: null".
    headers = {"content-security-policy": policy, "x-frame-options": "DENY", "referrer-policy": "same-origin"}
    return Response(document, status, headers, "text/html")


@cache
def _styles() -> str:
    return Path(__file__).with_name("page.css").read_text(encoding="utf-8")

"""The page and the script as replies. Each is whole in itself, so neither asks for anything more."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from html import escape
from pathlib import Path
from string import Template

from starlette.responses import Response

from frontdesk.docs.connect import KEY_PLACEHOLDER, server_name, setups
from frontdesk.docs.context import DocsContext
from frontdesk.docs.home import sections
from frontdesk.web.request import Request
from frontdesk.wording import counted

SCRIPT = "/connect.js"
PITCH = "Connect your agent, and it will look things up here before it answers."


def page(context: DocsContext, mcp_url: str | None, headers: Mapping[str, str]) -> Response:
    settings, count = context.settings, len(context.release.directory.select(()))
    invitation = f"{counted(count, 'page')}. Each result shows the passage that an agent gets."
    name = server_name(settings.mcp.name or settings.title)
    body, code = _tools(context.origin, name, mcp_url, invitation, keyed=context.private)
    body += sections.doors(settings.site)
    if mcp_url:
        body += sections.embedding(f"{context.origin}{SCRIPT}?name={name}")
    response = _html(settings.title, settings.description or PITCH, body, code)
    response.headers.update(headers)
    return response


def private_page(origin: str, mcp_url: str | None) -> Response:
    """Given nothing of the release, so that it can tell nothing."""
    body, code = _tools(origin, "docs", mcp_url, "The key stays in this tab, and goes only to this server.", keyed=True)
    return _html("Private docs", "These docs need a key. Ask their owner for one.", body, code)


def unpublished_page() -> Response:
    return _html(
        "Nothing is published yet", "Frontdesk is running, and has no docs to serve.", sections.publishing(), ""
    )


def script(request: Request, mcp_url: str, *, keyed: bool) -> Response:
    """Any web page can load a script, so the server's name comes from the query and never from the docs."""
    name = server_name(request.query_params.get("name", ""))
    code = _scoped(["elements.js", "menu.js"], f"addMenuToSite({_menu(name, mcp_url, keyed=keyed)});")
    # Every view of the owner's site asks for it.
    return Response(code, headers={"cache-control": "private, max-age=3600"}, media_type="text/javascript")


def _tools(origin: str, name: str, mcp_url: str | None, invitation: str, *, keyed: bool) -> tuple[str, str]:
    """The menu and the search box, and the code that runs them."""
    body, start = sections.search(origin, invitation, keyed=keyed), "startSearch(document.forms[0]);"
    if mcp_url:
        body = sections.connect(setups(name, mcp_url, KEY_PLACEHOLDER if keyed else None)) + body
        start += f"defineMenu({_menu(name, mcp_url, keyed=keyed)});"
    return body, _scoped(["elements.js", "menu.js", "search.js"], start)


def _menu(name: str, mcp_url: str, *, keyed: bool) -> str:
    note = f"Put your key in place of {KEY_PLACEHOLDER}." if keyed else f"For any other client, the URL is {mcp_url}"
    menu = {
        "setups": [setup._asdict() for setup in setups(name, mcp_url, KEY_PLACEHOLDER if keyed else None)],
        "note": note,
        "styles": _asset("base.css") + _asset("menu.css"),
    }
    return json.dumps(menu).replace("<", "\\u003c")  # It may stand inside a script element.


def _scoped(files: list[str], start: str) -> str:
    """Code that leaves no global name behind."""
    return "\n".join(["(() => {", '"use strict";', *map(_asset, files), start, "})();\n"])


def _html(title: str, description: str, body: str, code: str) -> Response:
    styles = _asset("base.css") + _asset("page.css")
    document = Template(_asset("page.html")).substitute(
        title=escape(title), description=escape(description), sections=body, styles=styles, script=code
    )
    policy = (
        f"default-src 'none'; script-src {_digest(code)}; style-src {_digest(styles)}; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    )
    headers = {"content-security-policy": policy, "referrer-policy": "no-referrer", "vary": "Accept"}
    return Response(document, headers=headers, media_type="text/html")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


@cache
def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")

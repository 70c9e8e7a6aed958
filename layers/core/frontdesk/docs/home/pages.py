"""The page and the script as replies. Each holds its styles and code inline, so it makes no further request."""

import json
from collections.abc import Mapping
from functools import cache
from html import escape
from pathlib import Path
from string import Template

from starlette.responses import Response

from frontdesk.docs.connect import KEY_PLACEHOLDER, server_name, setups
from frontdesk.docs.context import DocsContext
from frontdesk.docs.home import sections
from frontdesk.docs.tools.searching import DEFAULT_HITS
from frontdesk.search.languages import STOP_WORDS
from frontdesk.web.content_policy import hash_source
from frontdesk.web.request import Request
from frontdesk.wording import counted

SCRIPT = "/connect.js"
DEFAULT_DESCRIPTION = "Connect your agent, and it will look things up here before it answers."
DESCRIPTION_WITHOUT_MCP = "Agents can search and read these docs as JSON and Markdown."


def page(context: DocsContext, mcp_url: str | None, headers: Mapping[str, str]) -> Response:
    settings = context.settings
    count = len(context.release.directory.select(()))
    status = f"{counted(count, 'page')}. The best results show the Markdown that an agent gets."
    name = server_name(settings.mcp_name)
    body, code = _menu_and_search(context.origin, name, mcp_url, status, keyed=context.private)
    if context.has_gateway:
        body += sections.gateway(context.origin)
    body += sections.other_links(settings.site)
    description = DESCRIPTION_WITHOUT_MCP
    if mcp_url:
        body += sections.embedding(f"{context.origin}{SCRIPT}?name={name}")
        description = DEFAULT_DESCRIPTION
    response = _html(settings.title, settings.description or description, body, code)
    response.headers.update(headers)
    return response


def private_page(origin: str, mcp_url: str | None) -> Response:
    """This takes no release, so that it cannot reveal anything about the docs."""
    body, code = _menu_and_search(
        origin, "docs", mcp_url, "The key stays in this tab, and goes only to this server.", keyed=True
    )
    body += sections.gateway(origin)  # Only the gateway's keys open private docs, so there is one.
    return _html("Private docs", "These docs need a key. Ask their owner for one.", body, code)


def unpublished_page() -> Response:
    return _html(
        "Nothing is published yet", "Frontdesk is running, and has no docs to serve.", sections.publishing(), ""
    )


def script(request: Request, mcp_url: str, *, keyed: bool) -> Response:
    """Any web page can load a script, so the server's name comes from the query and never from the docs."""
    name = server_name(request.query_params.get("name", ""))
    code = _scoped(["elements.js", "menu.js"], f"addMenuToSite({_menu(name, mcp_url, keyed=keyed)});")
    # Browsers may cache it, since every page of the owner's site loads it.
    return Response(code, headers={"cache-control": "private, max-age=3600"}, media_type="text/javascript")


def _menu_and_search(origin: str, name: str, mcp_url: str | None, status: str, *, keyed: bool) -> tuple[str, str]:
    """Return the HTML of the menu and the search box, and the code that runs them."""
    body = sections.search(origin, status, keyed=keyed)
    options = json.dumps({"limit": DEFAULT_HITS, "stopWords": sorted(STOP_WORDS)})
    start = f"startSearch(document.forms[0], {options});"
    if mcp_url:
        body = sections.connect(setups(name, mcp_url, KEY_PLACEHOLDER if keyed else None)) + body
        start += f"defineMenu({_menu(name, mcp_url, keyed=keyed)});"
        start += 'document.querySelectorAll("#tag").forEach((tag) => tag.after(copyButton(tag)));'
    return body, _scoped(["elements.js", "menu.js", "hits.js", "search.js"], start)


def _menu(name: str, mcp_url: str, *, keyed: bool) -> str:
    note = f"For any other client, the URL is {mcp_url}"
    if keyed:
        note = f"Put your key in place of {KEY_PLACEHOLDER}."
    menu = {
        "setups": [setup._asdict() for setup in setups(name, mcp_url, KEY_PLACEHOLDER if keyed else None)],
        "note": note,
        "styles": _asset("base.css") + _asset("menu.css"),
    }
    return json.dumps(menu).replace("<", "\\u003c")  # Inside a script element, "</script>" would end it.


def _scoped(files: list[str], start: str) -> str:
    """Join scripts inside a function, so that they define no global name."""
    return "\n".join(["(() => {", '"use strict";', *map(_asset, files), start, "})();\n"])


def _html(title: str, description: str, body: str, code: str) -> Response:
    styles = _asset("base.css") + _asset("page.css")
    document = Template(_asset("page.html")).substitute(
        title=escape(title), description=escape(description), sections=body, styles=styles, script=code
    )
    policy = (
        f"default-src 'none'; script-src {hash_source(code)}; style-src {hash_source(styles)}; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    )
    headers = {"content-security-policy": policy, "referrer-policy": "no-referrer", "vary": "Accept"}
    return Response(document, headers=headers, media_type="text/html")


@cache
def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")

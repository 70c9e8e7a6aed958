"""The parts of the page, as HTML. Every argument is text, and is escaped here."""

from collections.abc import Iterable
from html import escape

from frontdesk.docs.connect import ClientSetup
from frontdesk.web.paths import GATEWAY_MCP, GATEWAY_OPENAPI

LINKED_DOCUMENTS = {
    "llms.txt": "A line for each page",
    "llms-full.txt": "Every page in one file",
    "openapi.json": "The JSON API",
}


def connect(setups: Iterable[ClientSetup]) -> str:
    """The menu hides these steps once its script has run. They are for readers that run none."""
    steps = "".join(
        f"<p>{escape(setup.client)}. {escape(setup.step)}:</p><pre>{escape(setup.text)}</pre>" for setup in setups
    )
    return _section("Connect to MCP", f"<frontdesk-connect inline>{steps}</frontdesk-connect>")


def search(origin: str, status: str, *, keyed: bool) -> str:
    controls = "<button hidden>Search</button>"
    if keyed:
        key = '<input name="key" type="password" aria-label="Key" placeholder="Your key" autocomplete="off">'
        controls = f"{key}<button>Search</button>"
    return _section(
        "Search as an agent would",
        f"""<form role="search" data-origin="{escape(origin)}">
<input name="q" type="search" aria-label="Search" placeholder="Ask a question, or paste an error" autocomplete="off">
{controls}
</form>
<p id="status" role="status">{escape(status)}</p>
<ol id="hits"></ol>
<details id="reply" hidden><summary>The reply as JSON</summary><pre tabindex="0"></pre></details>""",
    )


def other_links(site: str | None) -> str:
    links = [(f"/{name}", name, about) for name, about in LINKED_DOCUMENTS.items()]
    if site:
        links.append((f"{site}/", site.partition("//")[2], "The docs for people"))
    items = "".join(
        f'<li><a href="{escape(url)}">{escape(name)}</a> <span class="quiet">{about}</span></li>'
        for url, name, about in links
    )
    return _section("Other ways in", f'<ul class="links">{items}</ul>')


def gateway(origin: str) -> str:
    """It names no capability, because only a key that is granted one may know of it."""
    return _section(
        "Let your agent act",
        f"""<p class="quiet">With a key from the owner, an agent can also use the gateway: its MCP server at
<code>{escape(origin + GATEWAY_MCP)}</code>, or <a href="{GATEWAY_OPENAPI}">its REST API</a>.</p>""",
    )


def embedding(script_url: str) -> str:
    tag = f'<script src="{escape(script_url)}" defer></script>'
    summary = "<summary>Put the Connect menu on your own site</summary>"
    return f'<section><details>{summary}<pre id="tag">{escape(tag)}</pre></details></section>'


def publishing() -> str:
    step = '<p class="quiet">If this is your stack, run this with the folder that holds your Markdown:</p>'
    return _section("Publish your docs", f"{step}<pre>frontdesk publish docs</pre>")


def _section(heading: str, body: str) -> str:
    return f"\n<section>\n<h2>{heading}</h2>\n{body}\n</section>\n"

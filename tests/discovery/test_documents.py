import hashlib
import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest
import yaml

from frontdesk.docs.app import docs_app
from frontdesk.docs.provider import LocalProvider
from frontdesk.hosting.http import http_handler
from tests.discovery.sites import KEY, PAGES, SETTINGS, SITE, client_of, provider_of, require_key, urls_in
from tests.support.clients import Client, lambda_event
from tests.support.tools import ROOT

CARDS = ["/.well-known/mcp/server-card.json", "/mcp/server-card"]
ABOUT_MCP = [*CARDS, "/.well-known/mcp.json", "/connect.js"]
# The manual's table is the list, so a document that it names must exist.
TABLE = re.findall(r"^\| `(/.*?) \|", (ROOT / "docs/discovery.md").read_text(encoding="utf-8"), re.MULTILINE)
PATHS = [path.replace("NAME", "acme-docs") for row in TABLE for path in re.findall(r"/[^`]*", row)]
OTHERS = [path for path in PATHS if path not in ABOUT_MCP]


@pytest.mark.parametrize("path", PATHS)
def test_a_document_can_be_read_from_any_origin_and_revalidated(client, path):
    reply = client.get(path, headers={"Origin": "https://elsewhere.example"})
    assert reply.status_code == 200
    assert reply.headers["access-control-allow-origin"] == "*"
    assert client.get(path, headers={"If-None-Match": reply.headers["etag"]}).status_code == 304
    assert client.head(path).headers["content-type"] == reply.headers["content-type"]
    assert client.post(path).status_code == 405


@pytest.mark.parametrize(
    ("host", "public_url"),
    [
        ("http://localhost:8000", None),
        ("http://[::1]:8000", None),
        ("https://abc123.execute-api.us-east-1.amazonaws.com", None),
        ("https://abc123.execute-api.us-east-1.amazonaws.com", "https://agents.acme.example"),
    ],
)
def test_every_url_handed_out_is_ours_and_opens(acme, host, public_url):
    client, origin = Client(docs_app(acme, public_url=public_url), base_url=host), public_url or host
    urls = {url for path in PATHS if path not in {"/", "/connect.js"} for url in urls_in(client.get(path).text)}
    assert len(urls) > 20
    for url in urls - {f"{origin}/api/docs"}:  # The catalog's anchor is a name for the API.
        assert url.startswith(origin)
        if url == f"{origin}/mcp":
            assert client.rpc("ping")["result"] == {}
        else:
            assert client.get(f"{url}?q=x" if url.endswith("/search") else url).status_code == 200, url


def test_lambda_names_the_gateways_host(acme):
    reply = http_handler(lambda: docs_app(acme))(lambda_event("GET", "/.well-known/mcp.json"), None)
    assert '"url":"https://abc123.execute-api.us-east-1.amazonaws.com/mcp"' in b64decode(reply["body"]).decode()


def test_the_server_card_follows_the_sep(tmp_path):
    client = client_of(tmp_path, settings=f'site = "{SITE}"\n{SETTINGS}', base_url="https://agents.acme.example")
    reply = client.get("/mcp/server-card")
    assert reply.headers["content-type"] == "application/mcp-server-card+json"
    assert reply.json() == {
        "$schema": "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json",
        "name": "example.acme.www/acme-docs",
        "title": "Acme Docs",
        "description": "Search and read the pages of Acme Docs.",
        "version": client.rpc("initialize")["result"]["serverInfo"]["version"],
        "websiteUrl": SITE,
        "remotes": [
            {
                "type": "streamable-http",
                "url": "https://agents.acme.example/mcp",
                "supportedProtocolVersions": ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26"],
            }
        ],
    }


def test_the_well_known_card_agrees_with_the_server(client):
    card = client.get(CARDS[0]).json()
    assert card.items() >= client.get(CARDS[1]).json().items()
    assert card["serverInfo"] == client.rpc("initialize")["result"]["serverInfo"]
    assert card["tools"] == client.rpc("tools/list")["result"]["tools"]
    assert card["transports"] == [{"type": "streamable-http", "endpoint": "http://localhost/mcp"}]


@pytest.mark.parametrize("title", ["文档", 'Élan: \\"a\\" #1 \\u0085 --- b', "Long " * 300, "123", "yes"])
def test_any_title_gives_a_valid_card_and_skill(tmp_path, title):
    client = client_of(tmp_path, {"a.md": "# A"}, f'title = "{title}"\nsite = "https://bücher.example"')
    card = client.get(CARDS[0]).json()
    assert re.fullmatch(r"example\.xn--bcher-kva/[a-z0-9-]{1,64}", card["name"])
    assert max(len(card["title"]), len(card["description"])) <= 100

    (entry,) = client.get("/.well-known/agent-skills/index.json").json()["skills"]
    skill = client.get(entry["url"])
    assert entry["digest"] == f"sha256:{hashlib.sha256(skill.content).hexdigest()}"
    assert yaml.safe_load(skill.text.split("\n---\n")[0]) == {
        "name": entry["name"],
        "description": entry["description"],
    }
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", entry["name"])
    assert len(entry["description"]) <= 1024


def test_the_skill_of_large_docs_is_short_and_covers_every_section(tmp_path):
    pages = {f"{folder}/{number}.md": f"# Page {number}" for folder in ("alpha", "omega") for number in range(150)}
    skill = client_of(tmp_path, pages, "").get("/skill.md").text
    assert "150 of 300 pages" in skill
    assert skill.count("(http://localhost/omega/") == 75


def test_the_catalogs_list_each_way_in(client):
    catalog = client.get("/.well-known/ai-catalog.json")
    assert catalog.headers["content-type"] == "application/ai-catalog+json"
    assert catalog.json() == client.get("/.well-known/ard.json").json()
    assert [entry["identifier"].removeprefix("urn:air:localhost:") for entry in catalog.json()["entries"]] == [
        *("mcp:acme-docs", "skill:acme-docs", "api:docs", "docs:llms-txt")
    ]
    linkset = client.get("/.well-known/api-catalog").json()["linkset"]
    assert {entry["anchor"]: entry["service-desc"][0]["href"] for entry in linkset} == {
        "http://localhost/api/docs": "http://localhost/openapi.json",
        "http://localhost/mcp": "http://localhost/.well-known/mcp.json",
    }


def test_the_sitemap_has_the_current_pages_with_their_dates(client):
    entries = [[field.text for field in url] for url in ElementTree.fromstring(client.get("/sitemap.xml").content)]
    assert ["http://localhost/guides/retries.md", "2026-06-20"] in entries
    assert len(entries) == 7


def test_no_document_names_a_hidden_unindexed_or_draft_page(client):
    everything = "".join(client.get(path).text for path in PATHS)
    assert not re.findall("unlisted|unindexed|unfinished|kumquat", everything, re.IGNORECASE)


def test_the_home_page_links_only_to_what_opens(client, tmp_path):
    links = re.findall(r'<(.*?)>; rel="(.*?)"', client.get("/").headers["link"])
    assert {relation for _, relation in links} == {
        "api-catalog",
        "ai-catalog",
        "service-desc",
        "describedby",
        "alternate",
    }
    assert {client.get(path).status_code for path, _ in links} == {200}
    assert "index.md" not in client_of(tmp_path, {"a.md": "# A"}, "").get("/").headers["link"]


@pytest.mark.parametrize(
    ("pages", "settings"),
    [
        ({"a.md": "# A"}, "[mcp]\nenabled = false"),
        ({"mcp.md": "---\nhidden: true\n---\n# A", "a.md": "# A"}, 'site = "http://localhost"'),
    ],
    ids=["switched off", "a page has its URL"],
)
def test_without_a_server_no_document_names_one(tmp_path, pages, settings):
    client = client_of(tmp_path, pages, settings)
    assert {client.get(path).status_code for path in ABOUT_MCP} == {404}
    for path in OTHERS:
        reply = client.get(path.replace("acme-docs", "docs"))
        assert reply.status_code == 200
        assert not re.findall("/mcp|mcp server|claude mcp", reply.text, re.IGNORECASE), path


def test_a_page_named_like_the_route_on_another_host_leaves_the_server_be(tmp_path):
    client = client_of(tmp_path, {"mcp.md": "# About MCP"}, f'site = "{SITE}"')
    assert client.get("/.well-known/mcp.json").json()["servers"][0]["url"] == "http://localhost/mcp"
    assert client.get("/mcp.md").text.startswith("# About MCP")


def test_the_card_moves_with_the_route_and_shadows_no_page(tmp_path):
    client = client_of(tmp_path, {"spec/server-card.md": "# Cards", "skill.md": "# Skills"}, '[mcp]\nroute = "/ai/v1"')
    assert client.get("/ai/v1/server-card").json()["remotes"][0]["url"] == "http://localhost/ai/v1"
    assert client.get("/mcp/server-card").status_code == 404
    assert client.get("/spec/server-card").text.startswith("# Cards")
    assert client.get("/skill.md").text.startswith("# Skills")


def test_a_new_release_replaces_the_documents(tmp_path):
    provider = provider_of(tmp_path / "first")
    client = Client(docs_app(provider))
    assert "Retries" in client.get("/llms.txt").text
    provider.release = provider_of(tmp_path / "second", {"index.md": PAGES["index.md"]}, "").release
    assert "Retries" not in client.get("/llms.txt").text


def test_without_a_key_private_docs_say_only_how_to_connect(tmp_path):
    provider = provider_of(tmp_path, settings=f'site = "{SITE}"\n{SETTINGS}')
    stranger = Client(docs_app(provider, guard=require_key))
    replies = {path: stranger.get(path) for path in PATHS}
    assert {path for path, reply in replies.items() if reply.status_code != 401} == {"/", "/connect.js", *CARDS}
    for path in ("/", "/connect.js", *CARDS):
        assert "Bearer" in replies[path].text
        assert "http://localhost/mcp" in replies[path].text
        assert not re.findall("acme|webhook", f"{replies[path].text} {replies[path].headers}", re.IGNORECASE)
        assert "public" not in replies[path].headers["cache-control"]


def test_with_a_key_private_docs_describe_themselves_as_private(acme, client):
    assert "Allow: /" in client.get("/robots.txt").text
    holder = Client(docs_app(acme, guard=require_key), key=KEY)
    assert "Disallow: /" in holder.get("/robots.txt").text
    assert holder.get("/agent-readability.json").json()["contentUsage"]["ai-train"] is False
    assert holder.get("/openapi.json").json()["security"] == [{"key": []}]
    assert holder.get(CARDS[1]).json()["remotes"][0]["headers"][0]["name"] == "Authorization"


def test_before_the_first_release_the_page_says_how_to_publish():
    client = Client(docs_app(LocalProvider(None)))
    assert "frontdesk publish" in client.get("/").text
    assert client.get(CARDS[0]).status_code == 503

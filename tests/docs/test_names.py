"""Every name that a reply holds opens the page that it stands for, however awkward the docs are."""

import re
import unicodedata
from urllib.parse import urlsplit

import pytest

from frontdesk.docs.app import docs_app
from frontdesk.web.paths import GATEWAY_PREFIX
from tests.support.clients import Client
from tests.support.docs import client_of, provider_of

NAMES = [
    *("index.md", "c.md", "c#.md", "why.md", "why?.md", "100%.md", "a b.md", "a%20b.md", "a+b (new).md", "[id].md"),
    *("agents.md", "agents.md.md", "package.md", "package.json.md", "Upper.md", "upper.md", "指南/入门.md", "café.md"),
    *("twin.md", "twin/index.md", "01-twin.md", "intro.md", "docs/intro.md", "docs/docs/intro.md"),
    *("api/open/orders.md", "api/docs/search.md", "api/docs/pages/intro.md", "skill.md", "llms.txt.md", "register.md"),
]
SLUGS = {"left.md": "/right", "right.md": "/left"}
GENERATORS = ["markdown", "docusaurus", "mkdocs", "hugo"]
SITES = ["", "https://acme.example", "https://acme.example/docs", "https://acme.example/文档", "http://localhost/docs"]


def pages():
    slugs = {name: f"---\nslug: {slug}\n---\n" for name, slug in SLUGS.items()}
    return {
        name: f"{slugs.get(name, '')}# Page {number}\n\nA parcel.\n\n## Größe & 尺寸\n\nMeasure crate{number}.\n"
        for number, name in enumerate([*NAMES, *SLUGS])
    }


def leaves(nodes):
    for node in nodes:
        yield from leaves(node["children"]) if node["kind"] == "group" else [node]


@pytest.mark.parametrize(
    ("generator", "site"), [*(("markdown", site) for site in SITES), *((name, SITES[2]) for name in GENERATORS[1:])]
)
def test_every_name_opens_its_own_page(tmp_path, generator, site):
    settings = f'generator = "{generator}"\n' + (f'site = "{site}"' if site else "")
    client = client_of(tmp_path, {"frontdesk.toml": settings} | pages())
    listed = client.get("/api/docs/pages.json").json()["pages"]
    page_ids = {node["route"]: node["pageId"] for node in leaves(client.tool("get_navigation")["sidebar"])}

    assert len({page["url"] for page in listed}) == len(listed) == len(pages())
    for page in listed:
        title = f"# {page['title']}\n"
        names = [page[field] for field in ("route", "url", "markdownUrl", "json", "source")]
        for name in [*names, page_ids[page["route"]]]:
            assert client.text("get_page", route=name).startswith(title), name
        assert page["url"].isascii()
        assert client.get(page["markdownUrl"]).text.startswith(title)
        assert client.get(page["json"]).json()["route"] == page["route"]
        assert not urlsplit(page["markdownUrl"]).path.startswith(GATEWAY_PREFIX)

    for hit in client.tool("search_docs", query="measure", limit=20):
        for name in (hit["route"], hit["url"]):
            section = client.text("get_page", route=f"{name}#{hit['anchor']}")
            assert re.fullmatch(rf"## Größe.*crate{hit['title'].split()[1]}\.\n", section, re.DOTALL), name


def test_a_hidden_page_does_not_take_the_url_of_its_listed_twin(tmp_path):
    hidden = {"a.md": "---\nhidden: true\n---\n# Hidden\n", "a/index.md": "# Listed\n"}
    client = client_of(tmp_path, {"frontdesk.toml": 'site = "https://acme.example"'} | hidden)
    (page,) = client.tool("list_pages")

    assert client.text("get_page", route=page["url"]) == "# Listed\n"


def test_a_route_opens_however_its_accents_are_composed(tmp_path):
    client = client_of(tmp_path, {"café.md": "# Café\n"})
    assert client.text("get_page", route=unicodedata.normalize("NFD", "/café")) == "# Café\n"


def test_urls_use_the_public_address_and_not_the_stage_that_was_called(tmp_path):
    app = docs_app(provider_of(tmp_path, {"a.md": "# A\n"}), public_url="https://agents.acme.example/")
    client = Client(app, base_url="https://abc123.execute-api.us-east-1.amazonaws.com")
    (page,) = client.tool("list_pages")

    assert page["url"] == "https://agents.acme.example/a.md"
    assert client.text("get_page", route=page["url"]) == "# A\n"

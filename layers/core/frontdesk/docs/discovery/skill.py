"""An Agent Skill that teaches an agent to consult the docs, and the index that lists it."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest
from typing import Any
from urllib.parse import urlsplit

from frontdesk.content import Page
from frontdesk.docs.discovery.contents import TableOfContents, heading, item, under_heading
from frontdesk.docs.discovery.site import LLMS, LLMS_FULL, OPENAPI, PAGES_API, DiscoverySite, short_name
from frontdesk.docs.tools import TOOLS
from frontdesk.problems import shorten

# The skill stays short, since an agent loads all of it into its context.
MAX_PAGES = 150
MAX_DESCRIPTION_LENGTH = 1024
UNPRINTABLE_IN_YAML = re.compile("[\x7f-\x9f\ufffe\uffff]")


def skill_description(site: DiscoverySite) -> str:
    title = site.settings.title
    about = site.settings.description
    text = f"Look things up in {title}. Use before answering a question or writing code that it covers. {about}"
    return shorten(" ".join(text.split()), MAX_DESCRIPTION_LENGTH)


def skill(site: DiscoverySite) -> str:
    title = site.settings.title
    advice = "These docs may have changed since you were trained. Read the page that covers your task first."
    if site.private:
        advice += " Every request needs a key, sent as `Authorization: Bearer KEY`."
    ways = [*ways_to_read(site), item("llms.txt", site.url(LLMS), "A line for each page.")]
    blocks = [
        f"---\nname: {_yaml(short_name(title))}\ndescription: {_yaml(skill_description(site))}\n---",
        heading(1, title),
        advice,
        *under_heading(2, "How to read", ["\n".join(ways)]),
        *under_heading(2, "Pages", _page_map(site)),
    ]
    return "\n\n".join(blocks) + "\n"


def skill_index(site: DiscoverySite) -> dict[str, Any]:
    entry = {
        "name": short_name(site.settings.title),
        "description": skill_description(site),
        "type": "skill-md",
        "url": urlsplit(site.url(site.skill_path)).path,
        "digest": f"sha256:{hashlib.sha256(skill(site).encode()).hexdigest()}",
    }
    return {"$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json", "skills": [entry]}


def skill_item(site: DiscoverySite) -> str:
    return item(short_name(site.settings.title), site.url(site.skill_path), skill_description(site))


def ways_to_read(site: DiscoverySite) -> Iterator[str]:
    if site.mcp_url:
        yield item("MCP server", site.mcp_url, f"The quickest way. Streamable HTTP, with {', '.join(TOOLS)}.")
    if site.server:
        yield item("JSON API", site.server + PAGES_API, "The list of pages, each with its JSON and Markdown URLs.")
        yield item("OpenAPI", site.url(OPENAPI), "Search and the rest of the JSON API.")
    example = next(iter(site.advertised.values()), None)
    if example:
        yield item("Page Markdown", site.urls.markdown(example), "Any page is at its route with .md added.")
    yield item("llms-full.txt", site.url(LLMS_FULL), "Every page in one file.")


def _page_map(site: DiscoverySite) -> list[str]:
    """List the current docs in the default locale. Large docs give the pages nearest the top of each section."""
    locale = site.settings.locales[0].id
    pages = [page for page in site.advertised.values() if page.locale == locale and not page.version]
    shown = nsmallest(MAX_PAGES, _ranked(pages), key=lambda ranked: ranked[0])
    contents = TableOfContents([page for _, page in shown], site.urls.markdown)
    trees = [tree for tree in site.release.files.navigation if tree.locale == locale and not tree.version]
    blocks = [block for tree in trees for block in contents.sidebar(tree.sidebar, 3)]
    blocks += under_heading(3, "Other", [contents.rest()])
    if len(shown) < len(pages):
        blocks.insert(0, f"These are {len(shown)} of {len(pages):,} pages. Search, or read llms.txt, for the rest.")
    return blocks


def _ranked(pages: list[Page]) -> Iterator[tuple[tuple[int, int], Page]]:
    """Rank each page by depth, then by its place in its folder, so that one big folder cannot fill the list."""
    seen: Counter[str] = Counter()
    for page in pages:
        folder = page.route.rpartition("/")[0]
        seen[folder] += 1
        yield (folder.count("/"), seen[folder]), page


def _yaml(text: str) -> str:
    """Quote text for YAML, which accepts any JSON string."""
    return json.dumps(UNPRINTABLE_IN_YAML.sub("", text), ensure_ascii=False)

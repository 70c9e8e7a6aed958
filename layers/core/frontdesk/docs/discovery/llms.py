"""llms.txt, a line for each page, and llms-full.txt, the pages themselves."""

from collections.abc import Iterator

from frontdesk.docs.discovery.contents import TableOfContents, as_paragraph, heading, item, under_heading
from frontdesk.docs.discovery.site import AI_CATALOG, API_CATALOG, MCP_SERVERS, READABILITY, SKILL_INDEX, DiscoverySite
from frontdesk.docs.discovery.skill import skill_item, ways_to_read
from frontdesk.docs.navigation import Tree
from frontdesk.web.paths import GATEWAY_MCP, GATEWAY_OPENAPI

# Roughly what llms-full.txt adds to each page: its source line and a rule.
FRAME_BYTES = 200
CHUNK_BYTES = 1_000_000


def index(site: DiscoverySite) -> str:
    contents = TableOfContents(site.advertised.values(), site.urls.page)
    blocks = []
    for label, tree in _labelled_trees(site):
        if label:
            blocks += under_heading(2, label, contents.sidebar(tree.sidebar, 3))
        else:
            blocks += contents.sidebar(tree.sidebar, 2)
    blocks += under_heading(2, "Other" if blocks else "Docs", [contents.rest()])
    blocks += under_heading(2, "Agent skills", [skill_item(site)])
    blocks += under_heading(2, "Agent resources", ["\n".join([*ways_to_read(site), *_directories(site)])])
    return "\n\n".join([_header(site), *blocks]) + "\n"


def full_text(site: DiscoverySite) -> Iterator[bytes]:
    """Yield llms-full.txt in chunks. It has the current version's pages in every locale."""
    chunk = bytearray(f"{_header(site)}\n".encode())
    rule = b""
    for number, page in site.advertised.items():
        if page.version:
            continue
        title, _, body = site.markdown(number).partition(b"\n")
        chunk += b"%b\n%b\nSource: %b\n\n%b\n" % (rule, title, site.urls.page(page).encode(), body.strip(b"\n"))
        rule = b"\n---\n"
        if len(chunk) > CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def full_text_size(site: DiscoverySite) -> int:
    sizes = site.release.files.sizes
    return sum(sizes[number] + FRAME_BYTES for number, page in site.advertised.items() if not page.version)


def _header(site: DiscoverySite) -> str:
    header = heading(1, site.settings.title)
    if site.settings.description:
        header += f"\n\n> {as_paragraph(site.settings.description)}"
    return header


def _labelled_trees(site: DiscoverySite) -> Iterator[tuple[str, Tree]]:
    """Yield the current docs, then each archived version. In each, the default locale is first and has no label."""
    settings = site.settings
    trees = {(tree.version, tree.locale): tree for tree in site.release.files.navigation}
    versions = {"": ""} | {version.id: f"{version.label} (archived)" for version in settings.versions}
    locales = {locale.id: locale.label for locale in settings.locales} | {settings.locales[0].id: ""}
    for version, version_label in versions.items():
        for locale, locale_label in locales.items():
            tree = trees.get((version, locale))
            if tree:
                yield ", ".join(filter(None, [locale_label, version_label])), tree


def _directories(site: DiscoverySite) -> Iterator[str]:
    if site.has_gateway:
        yield item("Gateway", site.url(GATEWAY_MCP), "An MCP server that acts in the product. It needs a key.")
        yield item("Gateway API", site.url(GATEWAY_OPENAPI), "The same operations over REST, as OpenAPI.")
    if site.mcp_url:
        yield item("MCP discovery", site.url(MCP_SERVERS), "The server's name and address, as JSON.")
    yield item("Agent skills", site.url(SKILL_INDEX), "The skill above, with its digest.")
    if site.server:
        yield item("API catalog", site.url(API_CATALOG), "Each API and its description (RFC 9727).")
    if site.has_address:
        yield item("AI catalog", site.url(AI_CATALOG), "What agents can use here, for registries.")
    yield item("agent-readability.json", site.url(READABILITY), "The addresses on this list, as JSON.")

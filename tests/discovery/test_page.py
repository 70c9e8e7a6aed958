"""The page at `/` and the script for the owner's site, in Chromium."""

import json
import re
import shutil
from base64 import b64decode
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from starlette.responses import HTMLResponse

from frontdesk.docs.app import docs_app
from tests.discovery.sites import KEY, PAGES, SETTINGS, provider_of, require_key
from tests.support.hosted import hosted
from tests.support.tools import ROOT

pytestmark = pytest.mark.services
expect.set_options(timeout=30_000)

MARKUP = "<img src=x onerror=alert(1)></script><b>"
LONG_WORD = "Unbreakable" * 20
AWKWARD = {
    "markup.md": f"---\ntitle: 'Quince {MARKUP}'\n---\n## `{MARKUP}`\n\nQuince `{MARKUP}` {LONG_WORD}",
    "long.md": "# Long\n\n" + "Filler.\n\n" * 100 + "## The `end`\n\nMedlar.",
    "twins.md": "# Twins\n\n## Errors\n\nFirst.\n\n## Errors\n\nDamson.\n\n## C\n\nPlain.\n\n## C#\n\nGreengage.\n\n"
    "## [Linked](long.md) heading\n\nMulberry.\n",
    "arabic.md": "# دليل API (الجديد)\n\n## 2 خطوات\n\nSloe.\n",
}
HOST_STYLES = "* { color: red; font: 40px serif; letter-spacing: 9px } html { font-size: 4px } button { display: none }"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium")


@pytest.fixture
def page(browser):
    """Fails the test on a script error or a breach of the content security policy."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield page
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    settings = SETTINGS.replace("Acme Docs", f"Acme {MARKUP}").replace("How to", MARKUP)
    return provider_of(
        tmp_path_factory.mktemp("page"), PAGES | AWKWARD, settings.replace("[mcp]", '[mcp]\nname = "Acme"')
    )


@pytest.fixture(scope="module")
def url(provider):
    with hosted(docs_app(provider)) as url:
        yield url


def test_the_page_is_one_request_and_its_menu_works_by_keyboard(page, url):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)
    expect(page.get_by_role("tabpanel")).to_contain_text(f"claude mcp add --transport http acme-docs {url}/mcp")
    for key in ("Tab", "ArrowLeft", "ArrowLeft", "ArrowLeft", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Copied")).to_be_focused()
    assert page.evaluate("navigator.clipboard.readText()") == f"codex mcp add acme-docs --url {url}/mcp"
    assert requests == [f"{url}/"]


def test_the_editors_get_a_file_and_a_link_that_agree(page, url):
    def open_tab(client):
        page.get_by_role("tab", name=client).click()
        link = page.get_by_role("link", name="Install").get_attribute("href")
        return json.loads(page.get_by_role("tabpanel").locator("pre").inner_text()), urlsplit(link).query

    page.goto(url)
    file, query = open_tab("Cursor")
    assert file == {"mcpServers": {"acme-docs": {"url": f"{url}/mcp"}}}
    assert json.loads(b64decode(parse_qs(query)["config"][0])) == {"url": f"{url}/mcp"}
    file, query = open_tab("VS Code")
    assert file == {"servers": {"acme-docs": {"type": "http", "url": f"{url}/mcp"}}}
    assert json.loads(unquote(query)) == {"name": "acme-docs", "type": "http", "url": f"{url}/mcp"}


def test_search_shows_what_the_agent_gets(page, url):
    page.goto(url)
    page.keyboard.press("/")
    page.keyboard.type("spaces")
    hit = page.locator("#hits > li")
    expect(hit.locator(".excerpt mark")).to_have_text(["spaces"])
    expect(page.get_by_role("status")).to_have_text("1 page matches.")
    reply = page.request.get(f"{url}/api/docs/search?q=spaces").json()
    assert hit.locator(".content").text_content() == reply["results"][0]["content"]
    assert json.loads(page.locator("#reply pre").text_content()) == reply

    page.get_by_role("searchbox").fill("medlar kubernetes autoscaling cluster")
    expect(page.locator("#status.weak")).to_contain_text("probably do not cover")
    page.get_by_role("searchbox").fill("zzzzqqqq")
    expect(page.get_by_role("status")).to_have_text("No page matches. Try other words.")
    expect(hit).to_have_count(0)


@pytest.mark.parametrize(
    ("query", "section"),
    [
        ("medlar", "## The `end` Medlar."),
        ("damson", "## Errors Damson."),
        ("greengage", "## C# Greengage."),
        ("mulberry", "## [Linked](/long) heading Mulberry."),
    ],
)
def test_read_opens_the_section_that_matched(page, url, query, section):
    page.goto(f"{url}/#q={query}")
    page.locator("#hits summary").click()
    expect(page.locator("#hits details pre")).to_have_text(section)
    page.get_by_role("button", name="Show the whole page").click()
    expect(page.locator("#hits details pre")).to_have_text(re.compile(r"^# (Long|Twins)"))


def test_with_no_site_a_title_opens_its_section_and_the_address_keeps_it(page, tmp_path):
    pages = AWKWARD | {f"{number}.md": f"# Plum {number}" for number in range(9)}
    with hosted(docs_app(provider_of(tmp_path, pages, "[mcp]\nenabled = false"))) as url:
        page.goto(url)
        expect(page.locator("body")).not_to_contain_text("Connect")
        page.get_by_role("searchbox").fill("plum")
        expect(page.get_by_role("status")).to_have_text("The best 8 pages.")
        page.reload()
        expect(page.locator("#hits > li")).to_have_count(8)

        page.get_by_role("searchbox").fill("damson")
        page.get_by_role("link", name="Twins").click()
        expect(page.locator("#hits details pre")).to_have_text("## Errors Damson.")
        page.reload()
        expect(page.get_by_role("searchbox")).to_have_value("damson")
        expect(page.locator("#hits details pre")).to_have_text("## Errors Damson.")
        expect(page.locator("#hits details pre")).to_be_in_viewport()


def test_old_hits_go_while_a_reply_is_slow(page, url):
    page.goto(f"{url}/?q=medlar")
    expect(page.locator("#hits > li")).to_have_count(1)
    page.route("**/api/docs/search*", lambda route: None)
    page.get_by_role("searchbox").fill("damson")
    expect(page.get_by_role("status")).to_have_text("Searching…")
    expect(page.locator("#hits > li")).to_have_count(0)


def test_a_right_to_left_title_stays_apart_from_its_section(page, url):
    page.goto(f"{url}/#q=sloe")
    expect(page.locator("#hits h3")).to_contain_text("خطوات")
    title, section = (part.bounding_box() for part in page.locator("#hits h3 bdi").all())
    assert title["x"] + title["width"] < section["x"]


def test_the_script_tag_can_be_copied(page, url):
    page.goto(url)
    page.get_by_text("Put the Connect menu on your own site").click()
    page.locator("#tag + button").click()
    expect(page.locator("#tag + button")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").startswith(f'<script src="{url}/connect.js')


def test_docs_text_is_never_html_and_fits_a_phone(page, url):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(url)
    expect(page.locator("h1")).to_have_text(f"Acme {MARKUP}")
    page.get_by_role("searchbox").fill("quince")
    page.locator("#hits summary").click()
    expect(page.locator("#hits pre")).to_contain_text([MARKUP, MARKUP])
    expect(page.locator("img, b")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for tab in page.get_by_role("tab").all():
        tab.scroll_into_view_if_needed()
    for tab in page.get_by_role("tab").all():
        expect(tab).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast(page, url, scheme):
    def luminance(selector, style):
        colour = page.locator(selector).first.evaluate(f"node => getComputedStyle(node).{style}")
        linear = [((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour)]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    page.emulate_media(color_scheme=scheme)
    page.goto(url)
    assert (luminance("html", "backgroundColor") < 0.5) == (scheme == "dark")
    for text, ground in [("h1", "html"), (".lead", "html"), (".links a", "html"), (".card .quiet", ".card")]:
        darker, lighter = sorted([luminance(text, "color"), luminance(ground, "backgroundColor")])
        assert lighter / darker >= 4.5, text  # WCAG AA


def test_private_docs_are_searched_with_a_key_that_is_not_stored(page, provider):
    with hosted(docs_app(provider, guard=require_key)) as url:
        page.goto(url)
        expect(page.get_by_role("tabpanel")).to_contain_text("--header 'Authorization: Bearer YOUR_KEY'")
        searches = []
        page.on("request", lambda request: "/search" in request.url and searches.append(request.url))
        page.get_by_role("searchbox").fill("backoff")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Enter a key")
        page.get_by_label("Key").press_sequentially("bad", delay=250)
        page.get_by_role("button", name="Search").click()
        expect(page.locator("#status.error")).to_contain_text("The key is not valid. Check that you pasted")
        page.get_by_label("Key").fill(f" {KEY} ")
        page.get_by_label("Key").press("Enter")
        page.locator("#hits summary").first.click()
        expect(page.locator("#hits details pre").first).to_contain_text("Webhooks retry with backoff.")
        assert len(searches) == 2
        assert page.context.storage_state() == {"cookies": [], "origins": []}
        assert page.url == f"{url}/#q=backoff"


def owners_site(url, body="", styles=""):
    """On another origin, with overbearing styles and a strict policy."""
    manual = (ROOT / "docs/discovery.md").read_text(encoding="utf-8")
    tag = re.search(r"<script .*", manual)[0].replace("https://agents.acme.example", url)
    policy = f"default-src 'none'; script-src {url}; style-src 'nonce-own'; require-trusted-types-for 'script'"
    document = f'<!doctype html><style nonce="own">{HOST_STYLES}{styles}</style>{tag}{tag}'
    document += f'<h2 class="quiet">Theirs</h2>{body}'
    return hosted(HTMLResponse(document, headers={"content-security-policy": policy}))


def test_one_tag_adds_the_menu_and_neither_side_restyles_the_other(page, url):
    with owners_site(url) as site:
        page.goto(site)
    button = page.get_by_role("button", name="Connect to MCP")
    expect(button).to_have_css("font-size", "14px")
    expect(page.locator("pre")).to_have_css("letter-spacing", "normal")
    expect(page.get_by_text("Theirs")).to_have_css("color", "rgb(255, 0, 0)")
    assert page.evaluate("document.body.offsetHeight === document.querySelector('h2').offsetHeight")
    assert page.evaluate("typeof element") == "undefined"

    button.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(f"claude mcp add --transport http acme-docs {url}/mcp")
    expect(page.get_by_role("tab", name="Claude Code")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(button).to_be_focused()


def test_the_owner_can_place_the_menu_even_for_private_docs(page, provider):
    body = "<frontdesk-connect inline></frontdesk-connect>"
    with hosted(docs_app(provider, guard=require_key)) as url, owners_site(url, body) as site:
        page.goto(site)
    expect(page.get_by_role("tabpanel")).to_contain_text("Bearer YOUR_KEY")
    expect(page.get_by_role("button", name="Connect to MCP")).to_have_count(0)


@pytest.mark.parametrize(
    "layout",
    [
        "body { display: flex; justify-content: space-between; gap: 50px }",
        "body { display: grid; height: 100vh; place-content: center; gap: 50px }",
        "html { display: flex; justify-content: space-around }",
    ],
)
def test_the_button_moves_nothing_on_the_owners_page(page, url, layout):
    with owners_site(url, "<p>Last</p>", layout) as site:
        page.goto(site)
        expect(page.get_by_role("button", name="Connect to MCP")).to_be_visible()
        with_button = page.get_by_text("Last").bounding_box()
        page.route("**/connect.js*", lambda route: route.abort())
        page.reload()
    assert page.get_by_text("Last").bounding_box() == with_button


def test_there_is_always_one_button_in_view(page, url):
    with owners_site(url, styles="body { transform: translateZ(0); height: 5000px }") as site:
        page.goto(site)
    button = page.get_by_role("button", name="Connect to MCP")
    for change, floats in [
        ("document.body.append(document.createElement('frontdesk-connect'))", False),
        ("document.body = document.createElement('body')", True),
        ("document.documentElement.replaceChildren(document.head, document.body)", True),
    ]:
        page.evaluate(f"void ({change})")
        expect(button).to_have_class("floating" * floats)
        expect(button).to_be_in_viewport()


def test_the_dialog_survives_a_drag_and_holds_the_page_still(page, url):
    with owners_site(url, styles="body { height: 5000px }") as site:
        page.goto(site)
    page.get_by_role("button", name="Connect to MCP").click()
    page.locator("pre").hover()
    page.mouse.down()
    page.mouse.move(5, 300)
    page.mouse.up()
    expect(page.get_by_role("dialog")).to_be_visible()

    page.mouse.wheel(0, 500)
    page.get_by_role("tab").first.press("PageDown")
    page.wait_for_timeout(300)  # Scrolling is animated, and nothing signals that it did not start.
    assert page.evaluate("scrollY") == 0
    page.mouse.click(5, 300)
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.mouse.wheel(0, 500)
    page.wait_for_function("() => scrollY > 0")

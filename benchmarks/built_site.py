"""The pages that a site's own generator built, which are the true answer for URLs, anchors, code and prose."""

import re
from collections import Counter
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

# The first of these that a page has holds its content.
CONTENT = ("article .markdown", ".vp-doc", ".sl-markdown-content", "article", "main", "#content", "body")
# Themes add these to the content. In mdBook, `.boring` marks the lines that a sample hides.
DECORATION = "script, style, svg, nav, button, textarea, .sr-only, .lang, .line-numbers-wrapper, .boring, .linenos"
# Generators make these pages from other pages, so no source stands behind them.
GENERATED = re.compile(r"(^|/)(404|print|toc|search|archive|authors|tags|categories|page/\d+)(/|\.html$)")
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


@dataclass(frozen=True)
class BuiltPage:
    file: str
    ids: set[str]
    headings: dict[str, str]  # the text of each heading below the title, by its id
    code: list[str]
    words: Counter


def read_built_site(folder):
    """Each page by its file's path. A redirect is not a page."""
    pages = {}
    for path in sorted(folder.rglob("*.html")):
        document = LexborHTMLParser(path.read_bytes())
        if not document.css_first("meta[http-equiv=refresh i]"):
            file = path.relative_to(folder).as_posix()
            pages[file] = _read_page(file, document)
    return pages


def page_at(pages, url_path):
    """The page that a static host serves at this path, if there is one."""
    path = url_path.removeprefix("/")
    if not path or path.endswith("/"):
        return pages.get(f"{path}index.html")
    return pages.get(path) or pages.get(f"{path}.html") or pages.get(f"{path}/index.html")


def words_of(text):
    return Counter(WORD.findall(text.casefold()))


def code_and_prose(element):
    """The text of each code block, and the words outside them. The blocks are taken out of the element."""
    code = [_code_of(block) for block in element.css("pre")]
    element.strip_tags(["pre"])
    return code, words_of(element.text(separator=" "))


def _read_page(file, document):
    ids = {element.id for element in document.css("[id]")}
    content = next(filter(None, map(document.css_first, CONTENT)))
    # Inner elements go first, so that none is removed after its parent.
    for element in reversed(content.css(DECORATION)):
        element.decompose()
    headings = {heading.id: heading.text().strip() for heading in content.css(":is(h2, h3, h4, h5, h6)[id]")}
    return BuiltPage(file, ids, headings, *code_and_prose(content))


def _code_of(block):
    # Docusaurus and Starlight put each line in an element, with no line break between them.
    lines = block.css(".token-line, .ec-line")
    if lines:
        return "\n".join(line.text().rstrip("\n") for line in lines)
    return block.text().removesuffix("\n")

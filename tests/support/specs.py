"""The examples of the CommonMark and GFM specs, which `.ci/install` provides, and what a reader sees of HTML."""

import gzip
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from tests.support.tools import tool

EXAMPLE_FENCE = "`" * 32
BLOCKS = "blockquote, br, dd, div, dt, h1, h2, h3, h4, h5, h6, hr, li, ol, p, pre, table, td, th, ul"


class Example(NamedTuple):
    number: int
    section: str
    markdown: str
    html: str


class Visible(NamedTuple):
    text: str  # all that lies outside code blocks, with each run of white space as one space
    code: list[str]  # each code block, exactly


def commonmark_examples():
    spec = tool("commonmark/node_modules/commonmark-spec/spec.txt")
    return _examples(spec.read_text(encoding="utf-8"))


def gfm_examples():
    """GFM's spec repeats CommonMark 0.29. The names of its own sections end in "(extension)"."""
    spec = tool("gfm/usr/share/doc/cmark-gfm/spec.txt.gz")
    return _examples(gzip.decompress(spec.read_bytes()).decode())


def _examples(spec):
    number = 0
    section = ""
    # The specs write a tab as an arrow.
    lines = (f"{line}\n" for line in spec.replace("→", "\t").split("\n"))
    for line in lines:
        if line.startswith(f"{EXAMPLE_FENCE} example"):
            number += 1
            markdown = "".join(iter(lines.__next__, ".\n"))
            html = "".join(iter(lines.__next__, f"{EXAMPLE_FENCE}\n"))
            yield Example(number, section, markdown, html)
        elif line.startswith(("# ", "## ")):
            section = line.lstrip("#").strip()


def visible(html):
    """The text and the code blocks of an HTML fragment. An image counts as its alternative text."""
    body = LexborHTMLParser(f"<body>{html}").body
    body.strip_tags(["script", "style"])
    for image in body.css("img"):
        image.insert_before(image.attributes.get("alt") or "")
    code = [block.text() for block in body.css("pre")]
    for block in body.css(BLOCKS):
        block.insert_before(" ")
        block.insert_after(" ")
    body.strip_tags(["pre"])
    return Visible(" ".join(body.text().split()), code)

"""What a page says about itself in its head."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from build_index.readers.html.parsing import attribute, parse_page, words_in

_BODY_START = re.compile(rb"</head>\s*<body\b[^<>]*>", re.IGNORECASE)
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?(?:---|\+\+\+)\r?\n")
_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?[\"']?([^\"']+)", re.IGNORECASE)
_MAX_REDIRECT_DELAY = 10  # seconds; a page that waits longer is meant to be read
_PAGEFIND_BODY = "data-pagefind-body"


class Head(NamedTuple):
    title: str
    language: str
    meta: dict[str, str]  # by name or property, in lower case
    links: dict[str, str]  # by relation
    parent: str  # the link to the page above it
    base: str  # what its links are relative to, if not the page
    redirect: str
    is_noindex: bool
    has_pagefind_body: bool


def read_head(html: bytes, name: str) -> Head:
    document = parse_page(_relevant_part(html), name)
    meta: dict[str, str] = {}
    # A file that starts with front matter is a generator's source, which may be a draft.
    is_noindex = _FRONT_MATTER.match(html) is not None
    for element in document.css("meta[content]"):
        key = attribute(element, "name") or attribute(element, "property") or attribute(element, "http-equiv")
        key = key.strip().lower()
        content = " ".join(attribute(element, "content").split())
        meta.setdefault(key, content)
        if key in {"robots", "x-robots-tag", "googlebot"} and re.search(r"\b(noindex|none)\b(?<!:none)", content, re.I):
            is_noindex = True
    title = document.css_first("title:not(svg title)")
    return Head(
        title=words_in(title) if title else "",
        language=_first_value(document, "html", "lang").strip(),
        meta=meta,
        links={attribute(link, "rel").lower(): attribute(link, "href") for link in document.css("link[rel][href]")},
        parent=_first_value(document, "link[rel=up], a[accesskey=u i]", "href"),
        base=_first_value(document, "base[href]", "href"),
        redirect=_redirect(meta.get("refresh", "")),
        is_noindex=is_noindex,
        has_pagefind_body=document.css_first(f"[{_PAGEFIND_BODY}]") is not None,
    )


def _relevant_part(html: bytes) -> bytes:
    """Every page's head is read before any is compiled, so the body is left off where it can say nothing."""
    body = _BODY_START.search(html)
    if body is None:
        return html
    lowered = html.lower()
    if lowered.find(b"<meta", body.end()) >= 0 or _PAGEFIND_BODY.encode() in lowered:
        return html
    # The link to the page above is often only in the body.
    up = lowered.find(b'accesskey="u"', body.end())
    if up < 0:
        return html[: body.end()]
    start = html.rfind(b"<", body.end(), up)
    end = html.find(b">", up) + 1
    return html[: body.end()] + html[start:end]


def _first_value(document: LexborHTMLParser, selector: str, name: str) -> str:
    element = document.css_first(selector)
    return attribute(element, name) if element else ""


def _redirect(refresh: str) -> str:
    found = _REFRESH.match(refresh)
    if not found or int(found[1]) > _MAX_REDIRECT_DELAY:
        return ""
    return found[2].strip()

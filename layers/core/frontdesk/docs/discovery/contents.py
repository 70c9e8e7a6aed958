"""A table of contents in Markdown, laid out as the navigation is."""

import re
from collections.abc import Callable, Iterable, Iterator

from frontdesk.content import Page
from frontdesk.docs.navigation import NavNode

MAX_HEADING_LEVEL = 6
# Only characters that could be read as markup are escaped: a model should see `get_page`, not `get\_page`.
MARKUP = re.compile(r"[\\\[\]*`<~]|&(?=#?\w{1,32};)|_(?:(?<![^\W_]_)|(?![^\W_]))|#(?=#{0,6}$)")
BLOCK_MARKER = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[#>+-]))")


def as_text(text: str) -> str:
    """Return one line of Markdown that reads as exactly this text."""
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def as_paragraph(text: str) -> str:
    return BLOCK_MARKER.sub(r"\1\\", as_text(text))


def heading(level: int, text: str) -> str:
    return f"{'#' * min(level, MAX_HEADING_LEVEL)} {as_text(text)}"


def item(title: str, url: str, description: str = "") -> str:
    link = f"- [{as_text(title)}]({url.replace('(', '%28').replace(')', '%29')})"
    return f"{link}: {as_text(description)}" if description else link


def under_heading(level: int, label: str, blocks: Iterable[str]) -> list[str]:
    """Return the blocks under a heading, or nothing if they are all empty."""
    filled = [block for block in blocks if block]
    return [heading(level, label), *filled] if filled else []


class TableOfContents:
    """Lists each of its pages once, at the first place that asks for it."""

    def __init__(self, pages: Iterable[Page], url: Callable[[Page], str]) -> None:
        self._unlisted = {page.route: page for page in pages}
        self._url = url

    def sidebar(self, nodes: list[NavNode], level: int) -> list[str]:
        ungrouped = self._items(node.route for node in nodes if node.kind == "page")
        has_docs_group = any(node.kind == "group" and node.label == "Docs" for node in nodes)
        label = "Top level" if has_docs_group else "Docs"
        return [*under_heading(level, label, [ungrouped]), *self._groups(nodes, level)]

    def rest(self) -> str:
        """List the pages that no sidebar had."""
        return self._items(list(self._unlisted))

    def _groups(self, nodes: list[NavNode], level: int) -> Iterator[str]:
        for group in nodes:
            if group.kind == "group":
                children = group.children or []
                pages = self._items([group.route, *(node.route for node in children if node.kind == "page")])
                yield from under_heading(level, group.label, [pages, *self._groups(children, level + 1)])

    def _items(self, routes: Iterable[str | None]) -> str:
        pages = (self._unlisted.pop(route) for route in routes if route in self._unlisted)
        return "\n".join(item(page.title, self._url(page), page.description) for page in pages)
